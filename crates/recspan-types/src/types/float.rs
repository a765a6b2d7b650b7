//! Binary floating-point numbers.

use super::{is_among, trimmed};
use crate::numeral::Numeral;
use crate::{Cause, Floats, Loss, Reading, Refusal, Value};

/// The digits that tell any two floats apart, so that more of them are lost; and those of which
/// every integer is held exactly.
pub(crate) fn digits(bits: u8) -> (usize, usize) {
    if bits == 32 { (9, 7) } else { (17, 15) }
}

pub(crate) fn read(text: &[u8], bits: u8, rules: &Floats) -> Reading<'static> {
    let text = trimmed(text, rules.trims);
    let Some(wide) = parse(text) else {
        return Cause::Spelling.refused();
    };
    let Some(numeral) = Numeral::parse(text) else {
        let is_exact = rules.words.iter().any(|word| word.as_bytes() == text);
        return match is_exact || rules.any_case && is_among(text, rules.words) {
            true => Value::Float(wide).whole(),
            false => Cause::Spelling.refused(),
        };
    };
    let value = if bits == 32 {
        f64::from(wide as f32)
    } else {
        wide
    };
    let Some((before, after)) = numeral.extent() else {
        return Value::Float(value).whole();
    };
    let out_of_range = |is_misread| {
        Err(Refusal {
            cause: Cause::OutOfRange,
            is_misread,
        })
    };
    if value.is_infinite() || bits == 32 && !rules.rounds_into_range && wide.abs() > f32::MAX.into()
    {
        return out_of_range(rules.overflows);
    } else if value == 0.0 {
        return out_of_range(rules.underflows);
    }
    let (most, exact) = digits(bits);
    let is_rounded_integer = numeral.fraction.is_none()
        && numeral.exponent.is_none()
        && before > exact as i32
        && format!("{:.0}", value.abs()).as_bytes()
            != &numeral.whole[numeral.whole.len() - before as usize..];
    Value::Float(value)
        .losing((before + after > most as i32 || is_rounded_integer).then_some(Loss::Digits))
}

pub(super) fn parse(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok()
}

//! Integers of each width.

use super::trimmed;
use crate::numeral::{Numeral, ungroup};
use crate::{Cause, Integers, Number, Reading, Value};

pub(crate) fn read(text: &[u8], bits: u8, is_unsigned: bool, rules: &Integers) -> Reading<'static> {
    let text = trimmed(text, rules.trims);
    let Some(numeral) = Numeral::parse(text) else {
        return match from_code(text).filter(|_| rules.takes_code_forms) {
            Some(plain) => read(&plain, bits, is_unsigned, rules),
            None => Cause::Spelling.refused(),
        };
    };
    if numeral.fraction.is_some() && !rules.takes_point
        || numeral.exponent.is_some() && !rules.takes_exponent
    {
        return Cause::Fraction.refused();
    }
    let is_plain = numeral.fraction.is_none() && numeral.exponent.is_none();
    if rules.reads_octal
        && is_plain
        && text[0] == b'0'
        && numeral.extent().is_some_and(|(before, _)| before > 1)
        && numeral.whole.iter().all(|&digit| digit < b'8')
    {
        return Cause::Spelling.misread();
    }
    let number = if is_plain && numeral.whole.len() <= 18 {
        let size = numeral
            .whole
            .iter()
            .fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        Number::integer(if numeral.is_negative { -size } else { size }.into())
    } else {
        // Engines overflow on the way to a number whose point moves to the left, or far.
        let is_odd = numeral
            .exponent
            .is_some_and(|power| power > 40 || power < 0 && numeral.whole != b"0");
        let (before, after) = numeral.extent().unwrap_or_default();
        if before > rules.most_digits.into() {
            return Cause::OutOfRange.refused();
        } else if !is_plain && (numeral.whole.is_empty() && after <= 0 || numeral.written() > 38)
            || is_odd && after <= 0
        {
            return Cause::Spelling.refused();
        }
        let number = numeral.to_number(0, true).0;
        if after > 0 && fits(&number, bits, is_unsigned) {
            return Cause::Fraction.misread();
        }
        number
    };
    match fits(&number, bits, is_unsigned) && !(is_unsigned && numeral.is_negative && !is_plain) {
        true => Value::Number(number).whole(),
        false => Cause::OutOfRange.refused(),
    }
}

fn fits(number: &Number, bits: u8, is_unsigned: bool) -> bool {
    let (is_negative, size) = match number {
        Number::Short { units, .. } => (*units < 0, Some(units.unsigned_abs())),
        Number::Long {
            is_negative,
            digits,
            magnitude,
        } => {
            let padded = format!(
                "{:0<1$}",
                String::from_utf8_lossy(digits),
                *magnitude as usize
            );
            (*is_negative, padded.parse().ok())
        }
    };
    let most = greatest(bits, is_unsigned);
    size.is_some_and(|size| {
        if is_negative {
            !is_unsigned && size - 1 <= most
        } else {
            size <= most
        }
    })
}

pub(crate) fn greatest(bits: u8, is_unsigned: bool) -> u128 {
    u128::MAX >> (128 - bits + u8::from(!is_unsigned))
}

/// The decimal digits of `1_000` or `0x1F`.
fn from_code(text: &[u8]) -> Option<Vec<u8>> {
    let Some(digits) = text.strip_prefix(b"0x") else {
        return ungroup(text, b'_', b'.');
    };
    digits.iter().all(u8::is_ascii_hexdigit).then_some(())?;
    Some(
        u32::from_str_radix(str::from_utf8(digits).ok()?, 16)
            .ok()?
            .to_string()
            .into_bytes(),
    )
}

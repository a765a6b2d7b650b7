//! A number as it is written: a sign, digits, perhaps a point and an exponent.

use crate::Number;

#[derive(Clone, Copy)]
pub(crate) struct Numeral<'a> {
    pub is_negative: bool,
    pub whole: &'a [u8],
    /// Set if there is a point.
    pub fraction: Option<&'a [u8]>,
    pub exponent: Option<i32>,
}

impl<'a> Numeral<'a> {
    #[inline]
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let (is_negative, text) = sign(text);
        let (whole, mut rest) = digits(text);
        let (mut fraction, mut exponent) = (None, None);
        if let [b'.', after @ ..] = rest {
            let (decimals, after) = digits(after);
            (fraction, rest) = (Some(decimals), after);
        }
        if let [b'e' | b'E', after @ ..] = rest {
            let (is_negative, after) = sign(after);
            let (power, after) = digits(after);
            (1..=6).contains(&power.len()).then_some(())?;
            let power = power
                .iter()
                .fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'));
            (exponent, rest) = (Some(if is_negative { -power } else { power }), after);
        }
        let numeral = Self {
            is_negative,
            whole,
            fraction,
            exponent,
        };
        (rest.is_empty() && (1..1 << 20).contains(&numeral.written())).then_some(numeral)
    }

    /// How many digits it was written with.
    pub fn written(&self) -> usize {
        self.whole.len() + self.fraction.map_or(0, <[u8]>::len)
    }

    fn digits(&self) -> impl DoubleEndedIterator<Item = u8> + use<'a> {
        self.whole
            .iter()
            .chain(self.fraction.unwrap_or_default())
            .copied()
    }

    /// How many of the written digits stand before the point, once the exponent has moved it.
    fn point(&self) -> i32 {
        self.whole.len() as i32 + self.exponent.unwrap_or(0)
    }

    /// The digits that it needs before the point and after it. One of them is negative if zeros
    /// stand between the point and all other digits. `None` for zero.
    pub fn extent(&self) -> Option<(i32, i32)> {
        let leading = self.digits().position(|digit| digit != b'0')? as i32;
        let trailing = self.digits().rev().position(|digit| digit != b'0')? as i32;
        Some((
            self.point() - leading,
            self.written() as i32 - trailing - self.point(),
        ))
    }

    /// The number with `scale` decimals, and how many digits it then has before the point.
    /// Halves are rounded away from zero.
    pub fn to_number(self, scale: u16, rounds: bool) -> (Number, i32) {
        let Some((before, _)) = self.extent() else {
            return (Number::Short { units: 0, scale }, 0);
        };
        let end = self.point() + i32::from(scale);
        let goes_up = rounds && end >= 0 && self.digits().nth(end as usize) >= Some(b'5');
        let kept = self
            .digits()
            .chain(std::iter::repeat(b'0'))
            .take(end.max(0) as usize);
        if before + i32::from(scale) <= 38 {
            let units = kept.fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0'))
                + i128::from(goes_up);
            let length = match goes_up {
                true => units.ilog10() as i32 + 1 - i32::from(scale),
                false => before,
            };
            let units = if self.is_negative { -units } else { units };
            return (Number::Short { units, scale }, length);
        }
        let (mut digits, mut magnitude): (Vec<u8>, _) =
            (kept.skip_while(|&digit| digit == b'0').collect(), before);
        while digits
            .pop_if(|last| *last == if goes_up { b'9' } else { b'0' })
            .is_some()
        {}
        match digits.last_mut() {
            Some(last) => *last += u8::from(goes_up),
            None => (digits, magnitude) = (vec![b'1'], before + 1),
        }
        (
            Number::Long {
                is_negative: self.is_negative,
                digits: digits.into(),
                magnitude,
            },
            magnitude,
        )
    }
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// The number without its marks, if each `mark` starts a group of three digits before the `point`.
pub(crate) fn ungroup(text: &[u8], mark: u8, point: u8) -> Option<Vec<u8>> {
    let (first, mut rest) = digits(sign(text).1);
    (matches!(first, [b'1'..=b'9', ..]) && first.len() <= 3 && rest.first() == Some(&mark))
        .then_some(())?;
    while let Some(after) = rest.strip_prefix(&[mark]) {
        let (group, after) = digits(after);
        rest = (group.len() == 3).then_some(after)?;
    }
    let ends_well = rest.is_empty() || rest[0] == point && digits(&rest[1..]).1.is_empty();
    ends_well.then(|| text.iter().copied().filter(|&byte| byte != mark).collect())
}

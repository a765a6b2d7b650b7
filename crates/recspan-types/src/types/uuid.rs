//! UUIDs.

use crate::{Cause, Reading, Value};

pub(crate) fn read(text: &[u8], is_loose: bool) -> Reading<'static> {
    let inner = match text {
        [b'{', inner @ .., b'}'] if is_loose => inner,
        _ => text,
    };
    // Bit n of `hyphens` stands for one after 4n digits.
    let (mut value, mut digits, mut hyphens) = (0u128, 0, 0u32);
    for &byte in inner {
        match char::from(byte).to_digit(16) {
            Some(digit) if digits < 32 => {
                (value, digits) = (value << 4 | u128::from(digit), digits + 1)
            }
            None if byte == b'-' && digits % 4 == 0 && hyphens >> (digits / 4) == 0 => {
                hyphens |= 1 << (digits / 4)
            }
            _ => return Cause::Spelling.refused(),
        }
    }
    match digits == 32 && (hyphens == 0b11_1100 || is_loose && hyphens & 0b1_0000_0001 == 0) {
        true => Value::Uuid(value).whole(),
        false => Cause::Spelling.refused(),
    }
}

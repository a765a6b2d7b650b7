//! Booleans.

use super::{is_among, trimmed};
use crate::{Booleans, Cause, Reading, Value};

pub(crate) fn read(text: &[u8], rules: &Booleans) -> Reading<'static> {
    let text = trimmed(text, rules.trims);
    match is_among(text, rules.truths) {
        false if !is_among(text, rules.falsehoods) => Cause::Spelling.refused(),
        is_true => Value::Boolean(is_true).whole(),
    }
}

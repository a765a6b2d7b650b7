//! One of a list of labels.

use crate::{Cause, Collation, Reading, Texts, Value};

pub(crate) fn read<'a>(
    text: &'a [u8],
    labels: &[String],
    collation: Collation,
    rules: &Texts,
) -> Reading<'a> {
    if labels.iter().any(|label| label.as_bytes() == text) {
        return Value::Text(text.into()).whole();
    } else if !rules.has_loose_enums {
        return Cause::NotListed.refused();
    }
    let collation = Collation {
        ignores_trailing_spaces: true,
        ..collation
    };
    let folded = collation.fold(text);
    if let Some(label) = labels
        .iter()
        .find(|label| collation.fold(label.as_bytes()) == folded)
    {
        return Value::Text(label.as_bytes().to_vec().into()).whole();
    }
    match str::from_utf8(text).map(str::parse::<usize>) {
        Ok(Ok(number)) if number <= labels.len() => Cause::NotListed.misread(),
        _ => Cause::NotListed.refused(),
    }
}

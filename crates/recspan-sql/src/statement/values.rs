//! The forms that an option's value takes.

use recspan_types::Table;
use sqlparser::tokenizer::Token;

use super::column;
use crate::cursor::Cursor;
use crate::{Flavour, Result};

/// A string, a number or a word.
pub(super) fn value(cursor: &mut Cursor) -> Result<String> {
    if let Some(mut inner) = cursor.group() {
        return inner
            .string()
            .map_or_else(|| inner.expected("a string"), Ok);
    }
    let text = match cursor.peek() {
        Some(Token::Number(text, _)) => text.clone(),
        Some(Token::Word(word)) => word.value.clone(),
        Some(Token::HexStringLiteral(digits)) => match hex::decode(digits).map(String::from_utf8) {
            Ok(Ok(text)) => text,
            _ => return cursor.expected("text"),
        },
        _ => {
            return cursor
                .string()
                .map_or_else(|| cursor.expected("the option's value"), Ok);
        }
    };
    cursor.take(1);
    Ok(text)
}

/// One value, or a list of them.
pub(super) fn values(cursor: &mut Cursor) -> Result<Vec<String>> {
    match cursor.group() {
        Some(list) if list.peek().is_none() => Ok(Vec::new()),
        Some(list) => list.split().iter_mut().map(value).collect(),
        None => value(cursor).map(|value| vec![value]),
    }
}

/// An option whose value may be left out, and is then true.
pub(super) fn flag(cursor: &mut Cursor) -> bool {
    let mut after = *cursor;
    let is_true = match value(&mut after)
        .map(|value| value.to_lowercase())
        .as_deref()
    {
        Ok("true" | "on" | "1" | "match") => true,
        Ok("false" | "off" | "0") => false,
        _ => return true,
    };
    *cursor = after;
    is_true
}

/// `(a, b)`, `ARRAY['a']`, `a, b` or `*`.
pub(super) fn columns(cursor: &mut Cursor, table: &Table) -> Result<Vec<usize>> {
    cursor.eat("array");
    if cursor.eat_token(&Token::Mul) {
        return Ok((0..table.columns.len()).collect());
    } else if let Some(list) = cursor.group() {
        return list
            .split()
            .iter_mut()
            .map(|name| column(name, table))
            .collect();
    }
    let mut columns = vec![column(cursor, table)?];
    let mut after = *cursor;
    while after.eat_token(&Token::Comma)
        && let Ok(next) = column(&mut after, table)
    {
        columns.push(next);
        *cursor = after;
    }
    Ok(columns)
}

/// Most loaders read escapes in a separator themselves, after SQL has had its turn.
pub(super) fn unescaped(text: String, flavour: Flavour) -> Vec<u8> {
    if matches!(flavour, Flavour::Postgres | Flavour::MySql) {
        return text.into_bytes();
    } else if let Some(Ok(byte)) = text
        .strip_prefix('\\')
        .map(|octal| u8::from_str_radix(octal, 8))
    {
        return vec![byte];
    }
    text.replace("\\t", "\t")
        .replace("\\r", "\r")
        .replace("\\n", "\n")
        .into_bytes()
}

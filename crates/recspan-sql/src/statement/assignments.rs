//! The end of MySQL's `LOAD DATA`: `(id, @day) SET day = STR_TO_DATE(NULLIF(@day, ''), '%d.%m.%Y')`.

use recspan_types::{Field, Letters, Table};
use sqlparser::tokenizer::Token;

use super::{Statement, column};
use crate::Result;
use crate::cursor::Cursor;

pub(super) fn read(mut cursor: Cursor, table: &Table, statement: &mut Statement) -> Result<()> {
    let mut variables = Vec::new();
    if let Some(list) = cursor.group().filter(|list| list.peek().is_some()) {
        statement.fields.clear();
        for mut item in list.split() {
            let name = variable(&mut item);
            statement.fields.push(if name.is_some() {
                Field::default()
            } else {
                Field::of(column(&mut item, table)?)
            });
            variables.push(name);
            item.end()?;
        }
    }
    if !cursor.eat("set") {
        return cursor.end();
    }
    for mut assignment in cursor.split() {
        let mut field = Field::of(column(&mut assignment, table)?);
        if !assignment.eat_token(&Token::Eq) {
            return assignment.expected("=");
        }
        let source = expression(assignment, &mut field)
            .and_then(|name| variables.iter().position(|own| own.as_ref() == Some(&name)));
        match source.map(|index| &mut statement.fields[index]) {
            Some(unused) if unused.column.is_none() => *unused = field,
            _ => {
                let text: Vec<_> = assignment.rest.iter().map(ToString::to_string).collect();
                return assignment.error(format!(
                    "recspan does not model the assignment of {}; it knows NULLIF and STR_TO_DATE of a variable, used once",
                    text.concat()
                ));
            }
        }
    }
    Ok(())
}

fn variable(cursor: &mut Cursor) -> Option<String> {
    let mut after = *cursor;
    let is_marked = after.eat_token(&Token::AtSign);
    let name = after.name().ok()?;
    let name = match name.strip_prefix('@') {
        Some("") => after.name().ok()?,
        Some(bare) => bare.to_owned(),
        None => is_marked.then_some(name)?,
    };
    *cursor = after;
    Some(name.to_lowercase())
}

/// Notes in `field` what is done to a variable, and returns its name.
fn expression(mut cursor: Cursor, field: &mut Field) -> Option<String> {
    loop {
        if let Some(name) = variable(&mut cursor) {
            return cursor.peek().is_none().then_some(name);
        }
        let is_date = cursor.eat("str_to_date");
        (is_date || cursor.eat("nullif")).then_some(())?;
        let [inner, mut argument] = cursor.group().filter(|_| cursor.peek().is_none())?.split()[..]
        else {
            return None;
        };
        // A marker may be compared byte for byte, which is how recspan compares it.
        argument.eat("binary|_binary");
        let text = argument.string().filter(|_| argument.peek().is_none())?;
        match is_date {
            true if field.format.is_some() || !field.nulls.is_empty() => return None,
            true => field.format = Some(Letters::MySql.translate(&text)?),
            false => field.nulls.push(text),
        }
        cursor = inner;
    }
}

//! DuckDB's `INSERT INTO t BY NAME SELECT * FROM read_json('file', columns={..})`.

use recspan_types::{Field, Table};
use sqlparser::tokenizer::Token;

use super::{Records, Statement, column};
use crate::Result;
use crate::cursor::Cursor;

pub(crate) const READERS: &str = "read_csv|read_csv_auto|read_json|read_json_auto|read_ndjson";

/// The options of the table function, if the load is an `INSERT` from one.
pub(super) fn call<'a>(
    mut cursor: Cursor<'a>,
    statement: &mut Statement,
) -> Option<Result<Cursor<'a>>> {
    cursor.after(READERS)?;
    let is_by_name = cursor.eat("by name");
    if cursor.eat("select") && !cursor.eat_token(&Token::Mul) || !cursor.eat("from") {
        return Some(cursor.error("recspan models an INSERT from a file only with SELECT *"));
    }
    if !cursor.is_at("read_csv|read_csv_auto") {
        statement.records = Records::Json;
    }
    cursor.eat(READERS);
    let arguments = cursor.group().filter(|_| cursor.peek().is_none());
    let Some(mut arguments) =
        arguments.filter(|arguments| is_by_name && arguments.after("columns").is_some())
    else {
        return Some(cursor.error("recspan models an INSERT from a file only BY NAME, and with columns={..}; or write it as COPY"));
    };
    arguments.skip();
    Some(Ok(arguments))
}

/// `{'id': 'INTEGER'}`. A type unlike the table's would have each value converted twice.
pub(super) fn typed_fields(cursor: &mut Cursor, table: &Table) -> Result<Vec<Field>> {
    let Some(entries) = cursor.group() else {
        return cursor.expected("the columns, in braces");
    };
    let plain = |sql_type: &str| sql_type.to_lowercase().replace(' ', "");
    let field = |mut entry: Cursor| {
        let index = column(&mut entry, table)?;
        let (own, grammar) = (&table.columns[index], entry.context.grammar);
        entry.eat_token(&Token::Colon);
        match entry.string() {
            Some(given) if plain(&given) == plain(&own.sql_type) => Ok(Field::of(index)),
            Some(given) if grammar.data_type(&given.to_lowercase(), &[]) == own.data_type => {
                Ok(Field::of(index))
            }
            _ => entry.error(format!(
                "give {} the type that it has in the table, {}",
                own.name, own.sql_type
            )),
        }
    };
    entries.split().into_iter().map(field).collect()
}

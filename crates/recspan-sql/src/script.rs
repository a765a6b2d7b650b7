//! Cuts a script into statements, and drops what only its client reads.

use std::borrow::Cow;

use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use crate::cursor::{error_at, is_word};
use crate::{Error, Result};

/// The statements, without white space and comments. psql's `\copy` becomes a `COPY`.
pub(crate) fn statements(sql: &str, dialect: &dyn Dialect) -> Result<Vec<Vec<TokenWithSpan>>> {
    let tokens = tokens(&without_frame(sql.trim_start_matches('\u{feff}')), dialect)?;
    let (mut statements, mut rest, mut is_in_routine) = (Vec::new(), &tokens[..], false);
    while let [first, after @ ..] = rest {
        let on_line = || {
            after
                .iter()
                .take_while(|token| token.span.start.line == first.span.start.line)
                .count()
        };
        let is_delimiter = is_word(&first.token, "delimiter");
        if is_delimiter || matches!(first.token, Token::Backslash | Token::Period) {
            let line;
            (line, rest) = after.split_at(on_line());
            if is_delimiter {
                is_in_routine = !matches!(line, [only] if only.token == Token::SemiColon);
            } else if line
                .first()
                .is_some_and(|command| is_word(&command.token, "copy"))
            {
                let end = line.len() - usize::from(line[line.len() - 1].token == Token::SemiColon);
                statements.push(line[..end].to_vec());
            }
            continue;
        }
        if is_in_routine {
            rest = after;
            continue;
        }
        let end = rest
            .iter()
            .position(|token| token.token == Token::SemiColon)
            .unwrap_or(rest.len());
        if end > 0 {
            balance(&rest[..end])?;
            statements.push(rest[..end].to_vec());
        }
        rest = &rest[rest.len().min(end + 1)..];
    }
    Ok(statements)
}

fn tokens(sql: &str, dialect: &dyn Dialect) -> Result<Vec<TokenWithSpan>> {
    // The tokenizer takes all after `FROM STDIN;` for rows. Only a dump with data has any there.
    let has_rows = sql.lines().any(|line| line == "\\.");
    let sql = if has_rows {
        sql.into()
    } else {
        hide_stdin(sql)
    };
    let mut tokens =
        (Tokenizer::new(dialect, &sql).tokenize_with_location()).map_err(|error| Error::At {
            line: error.location.line,
            problem: error.message,
        })?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_) | Token::CopyData { .. }));
    Ok(tokens)
}

/// Turns each `FROM STDIN` into psql's `FROM PSTDIN`.
fn hide_stdin(sql: &str) -> Cow<'_, str> {
    let (lowered, mut sql) = (sql.to_ascii_lowercase(), Cow::from(sql));
    for (at, _) in lowered.rmatch_indices("stdin") {
        let before = lowered[..at].trim_end();
        if before.len() < at && before.ends_with("from") {
            sql.to_mut().insert(at, 'p');
        }
    }
    sql
}

/// Drops what the `mysql` client prints before the answer to `SHOW CREATE TABLE`.
fn without_frame(sql: &str) -> Cow<'_, str> {
    let is_framed = ["+--", "***", "Table\t"]
        .iter()
        .any(|start| sql.trim_start().starts_with(start));
    let Some(start) = sql.find("CREATE TABLE").filter(|_| is_framed) else {
        return sql.into();
    };
    let (frame, table) = sql.split_at(start);
    let table = match frame.ends_with('\t') {
        true => table
            .split("\\\\")
            .map(|part| part.replace("\\n", "\n"))
            .collect::<Vec<_>>()
            .join("\\"),
        false => table.split(" |\n+--").next().unwrap_or(table).to_owned(),
    };
    ("\n".repeat(frame.matches('\n').count()) + &table).into()
}

fn balance(statement: &[TokenWithSpan]) -> Result<()> {
    let mut open = Vec::new();
    for token in statement {
        match token.token {
            Token::LParen => open.push(token),
            Token::RParen if open.pop().is_none() => {
                return Err(error_at(token, "this \")\" closes nothing"));
            }
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |token| {
        Err(error_at(token, "this \"(\" is never closed"))
    })
}

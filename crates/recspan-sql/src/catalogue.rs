//! Sorts a script's statements by what they are about, and picks those of one table.

use recspan_types::DateOrder;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::cursor::{Context, Cursor};
use crate::draft::Draft;
use crate::statement::{self, Statement};
use crate::{Error, Result, Schema};

/// What a statement that does not bear on a table may start with. Anything else is a slip.
const OTHER_VERBS: &str = "analyze|attach|begin|call|checkpoint|cluster|comment|commit|declare|delete|desc|describe|do|drop|\
    end|explain|flush|from|grant|insert|install|list|load|lock|msck|optimize|pragma|put|refresh|reindex|replace|reset|revoke|\
    rollback|security|select|set|show|start|table|truncate|unlock|update|use|vacuum|with";
const MODIFIERS: &str = "or replace|global|local|temporary|temp|unlogged|external|transient|volatile|foreign|constraint";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Table,
    Alteration,
    UniqueIndex,
    Trigger,
    Load,
    Enum,
    Domain,
    FileFormat,
}

/// A statement, from just after the name of its subject.
pub(crate) struct Entry<'a> {
    pub subject: Subject,
    pub name: Vec<String>,
    pub cursor: Cursor<'a>,
    /// The first and the last of the whole statement.
    pub lines: (u64, u64),
}

pub(crate) struct Catalogue<'a> {
    entries: Vec<Entry<'a>>,
    date_order: Option<DateOrder>,
}

/// Whether two names can be of one thing, though one may lack its schema.
fn is_same(one: &[String], other: &[String]) -> bool {
    (one.iter().rev().zip(other.iter().rev()))
        .all(|(one, other)| one.to_lowercase() == other.to_lowercase())
}

impl<'a> Catalogue<'a> {
    pub fn new(statements: &'a [Vec<TokenWithSpan>], context: &'a Context<'a>) -> Result<Self> {
        let mut catalogue = Self {
            entries: Vec::new(),
            date_order: None,
        };
        for tokens in statements {
            let mut cursor = Cursor::new(context, tokens);
            if cursor.eat("set datestyle|set session datestyle|set local datestyle") {
                let style: String = cursor
                    .rest
                    .iter()
                    .map(|token| token.to_string().to_lowercase())
                    .collect();
                let has = |words: &[&str]| words.iter().any(|word| style.contains(word));
                let orders = [
                    (DateOrder::DayFirst, &["dmy", "euro", "german"][..]),
                    (DateOrder::MonthFirst, &["mdy"]),
                    (DateOrder::YearFirst, &["ymd"]),
                ];
                catalogue.date_order = orders
                    .into_iter()
                    .find(|(_, words)| has(words))
                    .map(|(order, _)| order);
            } else if let Some((subject, mut cursor)) = classify(cursor)? {
                cursor.eat("if not exists|if exists");
                cursor.eat("only");
                let name = cursor.path()?;
                let lines = (
                    tokens[0].span.start.line,
                    tokens[tokens.len() - 1].span.end.line,
                );

                if subject != Subject::Load || !is_export(cursor) {
                    catalogue.entries.push(Entry {
                        subject,
                        name,
                        cursor,
                        lines,
                    });
                }
            }
        }
        Ok(catalogue)
    }

    pub fn about(&self, subject: Subject, name: &[String]) -> impl Iterator<Item = &Entry<'a>> {
        (self.entries.iter())
            .filter(move |entry| entry.subject == subject && is_same(&entry.name, name))
    }

    pub fn schema(&self, wanted: Option<&str>) -> Result<Schema> {
        let created = self.choose(wanted)?;
        let mut draft = Draft::new(created, self)?;
        for entry in self
            .entries
            .iter()
            .filter(|entry| is_same(&entry.name, &created.name))
        {
            match entry.subject {
                Subject::Alteration => draft.alter(entry.cursor)?,
                Subject::UniqueIndex => draft.add_index(entry.cursor)?,
                Subject::Trigger => draft.leave_unchecked("what its triggers do".into()),
                _ => {}
            }
        }
        let (table, options) = draft.finish()?;
        let mut statement: Option<Statement> = statement::of_table(options, &table)?;
        for entry in self.about(Subject::Load, &created.name) {
            let next = statement::of_load(entry, &table, self)?;
            if statement.as_ref().is_some_and(|first| {
                *first
                    != Statement {
                        line: first.line,
                        text: first.text.clone(),
                        ..next.clone()
                    }
            }) {
                return entry.cursor.error("this loads the table in another way than an earlier statement; keep one of them");
            }
            statement.get_or_insert(next);
        }
        Ok(Schema {
            table,
            statement,
            date_order: self.date_order,
        })
    }

    fn choose(&self, wanted: Option<&str>) -> Result<&Entry<'a>> {
        let tables: Vec<_> = self.about(Subject::Table, &[]).collect();
        let parts = wanted.map(|name| {
            name.split('.')
                .map(|part| part.trim_matches(['"', '`']).to_owned())
                .collect::<Vec<_>>()
        });
        let fits = |table: &Entry, is_exact: bool| match (wanted, &parts) {
            (Some(name), _) if is_exact => {
                table.name.join(".") == name || table.name.last().is_some_and(|last| last == name)
            }
            (_, Some(parts)) => is_same(&table.name, parts),
            _ => tables.len() == 1 || self.about(Subject::Load, &table.name).next().is_some(),
        };
        for is_exact in [true, false] {
            if let [only] = tables
                .iter()
                .filter(|table| fits(table, is_exact))
                .collect::<Vec<_>>()[..]
            {
                return Ok(only);
            }
        }
        Err(match tables.is_empty() {
            true => Error::NoTable,
            false => Error::WhichTable(tables.iter().map(|table| table.name.join(".")).collect()),
        })
    }
}

/// `COPY .. TO` loads nothing.
fn is_export(mut cursor: Cursor) -> bool {
    cursor.group();
    cursor.is_at("to")
}

/// What a statement is about, and the place of that thing's name.
fn classify(mut cursor: Cursor) -> Result<Option<(Subject, Cursor)>> {
    let found = |subject, cursor: Option<_>| Ok(cursor.map(|cursor| (subject, cursor)));
    if cursor.eat("copy into|copy") {
        return found(
            Subject::Load,
            Some(cursor).filter(|_| matches!(cursor.peek(), Some(Token::Word(_)))),
        );
    } else if cursor.eat("load data") {
        return match cursor.after("into table|into temp table|into|overwrite") {
            None => cursor.expected("INTO and a table"),
            target => found(Subject::Load, target),
        };
    } else if cursor.eat("alter table") {
        return found(Subject::Alteration, Some(cursor));
    } else if cursor.after(statement::duckdb::READERS).is_some() && cursor.eat("insert into") {
        return found(Subject::Load, Some(cursor));
    } else if cursor.eat("alter") || cursor.eat(OTHER_VERBS) {
        return Ok(None);
    } else if !cursor.eat("create") {
        return cursor.expected("an SQL statement, such as CREATE TABLE");
    }
    while cursor.eat(MODIFIERS) {}
    if cursor.eat("table")
        || cursor.eat("view") && cursor.after("using").is_some() && cursor.after("as").is_none()
    {
        found(Subject::Table, Some(cursor))
    } else if cursor.eat("unique index") {
        found(Subject::UniqueIndex, cursor.after("on"))
    } else if cursor.eat("type") {
        found(Subject::Enum, cursor.after("as enum").map(|_| cursor))
    } else if cursor.eat("domain") {
        found(Subject::Domain, Some(cursor))
    } else if cursor.eat("file format") {
        found(Subject::FileFormat, Some(cursor))
    } else {
        found(
            Subject::Trigger,
            cursor
                .after("trigger")
                .and_then(|cursor| cursor.after("insert")?.after("on")),
        )
    }
}

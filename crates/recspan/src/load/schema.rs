//! The table of a load, and the user's own statement for it.

use std::sync::Arc;

use recspan_core::judge::{Kinds, Rulebook};
use recspan_core::{Dialect, Encoding, FileDialect, FindingKind, Format, Framing, Separator};
use recspan_engine::Loader;
use recspan_source::{Message, message};
use recspan_sql::{Leniency, Records, Statement};
use recspan_types::{DataType, DateOrder, Field, Formats, Settings, Target};

use super::{Engine, FileLoad, Load};
use crate::error::{Error, Result};
use crate::text::printable;

const TABLES_IN_A_MESSAGE: usize = 12;

/// A table, and perhaps the statement that loads it, as one engine reads them from SQL.
#[derive(Clone, Debug)]
pub struct Schema {
    engine: &'static Engine,
    source: String,
    read: Arc<recspan_sql::Schema>,
    /// One for each format that the engine loads into a table, once the load's settings are known.
    targets: Vec<(Format, Arc<Target>)>,
}

impl Schema {
    /// Reads `table` from `sql`; with no name, the only table there, or the only one that is
    /// loaded. Errors call the SQL by the name `source`.
    pub fn parse(
        sql: &str,
        source: &str,
        table: Option<&str>,
        engine: &'static Engine,
    ) -> Result<Self> {
        let Some(grammar) = engine.loader(Format::Csv).grammar else {
            let name = engine.name();
            return Err(Error::invalid(
                message!(schema, engine; "{schema} needs an {engine} that has tables, which {name} has not"),
            ));
        };
        let read = recspan_sql::read(sql, table, grammar).map_err(|error| match error {
            recspan_sql::Error::At { line, problem } => at_line(source, line, printable(problem.as_bytes()).into_owned()),
            recspan_sql::Error::NoTable => Error::invalid(format!("{source}: there is no CREATE TABLE with columns in it")),
            recspan_sql::Error::WhichTable(names) => {
                let more = if names.len() > TABLES_IN_A_MESSAGE { " and others" } else { "" };
                let names = names[..names.len().min(TABLES_IN_A_MESSAGE)].join(", ");
                let names = printable(names.as_bytes());
                Error::invalid(message!(table; "{source}: its tables are {names}{more}; name one of them with {table}"))
            }
        })?;
        Ok(Self {
            engine,
            source: source.into(),
            read: read.into(),
            targets: Vec::new(),
        })
    }

    pub(crate) fn statement(&self) -> Option<&Statement> {
        self.read.statement.as_ref()
    }

    /// How the statement cuts fields, unless it leaves that to the file.
    pub(crate) fn dialect(&self) -> Result<Option<Dialect>> {
        let said = |statement: &&Statement| {
            statement.records == Records::Rows
                && (statement.separator.is_some() || statement.quote.or(statement.escape).is_some())
        };
        let Some(statement) = self.statement().filter(said) else {
            return Ok(None);
        };
        let dialect =
            Separator::new(statement.separator.as_deref().unwrap_or(b",")).and_then(|separator| {
                match statement.quote.unwrap_or(Some(b'"')) {
                    Some(quote) => Dialect::new(separator, quote, statement.escape.flatten()),
                    None => Dialect::unquoted(separator, statement.escape.flatten()),
                }
            });
        dialect
            .map(Some)
            .map_err(|error| self.blame(error.to_string()))
    }

    fn blame(&self, problem: impl Into<Message>) -> Error {
        at_line(
            &self.source,
            self.statement().map_or(1, |statement| statement.line),
            problem,
        )
    }

    pub(super) fn target(&self, format: Format) -> Option<&Arc<Target>> {
        self.targets
            .iter()
            .find(|(own, _)| *own == format)
            .map(|(_, target)| target)
    }
}

fn at_line(source: &str, line: u64, problem: impl Into<Message>) -> Error {
    Error::invalid(format!("{source}: line {line}: ")).and(problem)
}

impl Load {
    /// Holds values to the schema's table, for its engine. What the load leaves open is taken from
    /// the schema's statement, so set all else first.
    pub fn with_schema(mut self, mut schema: Schema) -> Result<Self> {
        self.engine = Some(schema.engine);
        let read = schema.read.clone();
        if let Some(statement) = &read.statement {
            self.follow(statement, &schema)?;
        }
        let order = self
            .date_formats()
            .find_map(|(_, format)| DateOrder::of(format));
        let told = read
            .statement
            .as_ref()
            .and_then(|statement| statement.nulls.clone());
        let settings = Settings {
            nulls: Some(self.nulls.clone())
                .filter(|nulls| !nulls.is_empty())
                .or(told),
            date_format: self.date_format.clone(),
            timestamp_format: self.timestamp_format.clone(),
            date_order: None,
        };
        let fields = read.statement.as_ref().map_or_else(
            || Field::all_of(&read.table),
            |statement| statement.fields.clone(),
        );
        for format in [Format::Csv, Format::Text, Format::Jsonl] {
            let Some(grammar) = schema.engine.loader(format).grammar else {
                continue;
            };
            let date_order = order
                .or(read.date_order)
                .filter(|_| grammar.moments.formats == Formats::DayFirst);
            let mut target = Target::new(
                read.table.clone(),
                grammar,
                fields.clone(),
                Settings {
                    date_order,
                    ..settings.clone()
                },
            );
            target.unchecked.extend(
                read.statement
                    .iter()
                    .flat_map(|statement| statement.unchecked.clone()),
            );
            schema.targets.push((format, target.into()));
        }
        self.schema = Some(schema);
        if self.allow.contains(&FindingKind::DuplicateKey) {
            self.leave_keys("since duplicate_key is allowed");
        }
        Ok(self)
    }

    fn follow(&mut self, statement: &Statement, schema: &Schema) -> Result<()> {
        if self.framing.is_none() && !self.jsonl {
            self.jsonl = statement.records == Records::Json;
            // A line end is left to the file, and compared with the statement's afterwards.
            let delimiter = statement
                .terminator
                .as_deref()
                .filter(|bytes| !matches!(*bytes, b"\n" | b"\r\n" | b"\r"));
            let framing = delimiter
                .map(Framing::delimited)
                .transpose()
                .map_err(|error| schema.blame(error.to_string()))?;
            self.framing = match schema.dialect()? {
                Some(dialect) => Some(framing.unwrap_or_default().with_csv(dialect)?),
                None => framing,
            };
        }
        if !self.jsonl {
            self.header = self.header.or(statement.header);
        }
        self.skip_lines = self.skip_lines.or(statement.skip_lines);
        self.skip_footer = self
            .skip_footer
            .or(Some(statement.skip_footer).filter(|&lines| lines > 0));
        self.max_length = self.max_length.or(statement.max_length);
        self.date_format = self.date_format.take().or(statement.date_format.clone());
        self.timestamp_format = self
            .timestamp_format
            .take()
            .or(statement.timestamp_format.clone());
        if let (None, Some(name)) = (self.encoding, &statement.encoding) {
            let named = schema
                .engine
                .loader(Format::Csv)
                .encoding_named(name)
                .or(name.parse::<Encoding>().ok());
            let unknown = || {
                schema.blame(format!(
                    "recspan does not model the encoding {name:?}; `convert` writes UTF-8"
                ))
            };
            self.encoding = Some(named.ok_or_else(unknown)?);
        }
        let allows = |wanted| statement.allows.iter().any(|(fault, _)| *fault == wanted);
        for (fault, option) in &statement.allows {
            let (kind, is_all_of_it) = match fault {
                Leniency::LineBreaks => (FindingKind::NewlineInField, true),
                Leniency::BlankLines => (FindingKind::BlankRecord, true),
                Leniency::NulBytes => (FindingKind::NulByte, true),
                Leniency::JoinedValues => (FindingKind::JoinedJson, true),
                Leniency::LongValues => (FindingKind::FieldTooLong, true),
                Leniency::ShortRows | Leniency::LongRows => (
                    FindingKind::FieldCount,
                    allows(Leniency::ShortRows) && allows(Leniency::LongRows),
                ),
            };
            if !is_all_of_it && !self.allow.contains(&kind) {
                return Err(schema.blame(message!(allow;
                    "recspan does not model {option}, which lets only some ragged rows load; take it out, or pass {allow} {kind} to check none"
                )));
            }
            self.allow.push(kind);
        }
        Ok(())
    }

    /// The load of the files that `convert` writes from those of this one, which no statement or
    /// setting of the user's describes.
    pub(crate) fn of_rewritten(&self) -> Result<Self> {
        let plain = Self {
            nulls: Vec::new(),
            date_format: None,
            timestamp_format: None,
            fields: None,
            ..self.clone()
        };
        let Some(schema) = &self.schema else {
            return Ok(plain);
        };
        let read = recspan_sql::Schema {
            table: schema.read.table.clone(),
            statement: None,
            date_order: None,
        };
        plain.with_schema(Schema {
            read: read.into(),
            targets: Vec::new(),
            ..schema.clone()
        })
    }

    /// The markers of NULL that the options give, or else the user's statement.
    pub(crate) fn told_nulls(&self) -> Vec<String> {
        let target = self
            .schema
            .as_ref()
            .and_then(|schema| schema.target(Format::Csv));
        target
            .and_then(|target| target.settings.nulls.clone())
            .unwrap_or_else(|| self.nulls.clone())
    }

    /// Leaves the table's keys unchecked, and says why.
    pub(crate) fn leave_keys(&mut self, reason: &str) {
        for (_, target) in self
            .schema
            .iter_mut()
            .flat_map(|schema| &mut schema.targets)
        {
            *target = Target::clone(target).without_keys(reason).into();
        }
    }

    /// Whether rows must be compared across all files, in their order.
    pub(crate) fn has_keys(&self) -> bool {
        self.schema
            .iter()
            .flat_map(|schema| &schema.targets)
            .any(|(_, target)| !target.keys.is_empty())
    }

    /// Whether one file's dates may show that the engine swaps day and month in another's.
    pub(crate) fn compares_dates(&self) -> bool {
        let mut targets = self.schema.iter().flat_map(|schema| &schema.targets);
        targets.any(|(_, target)| {
            let has_dates = target
                .table
                .columns
                .iter()
                .any(|column| column.data_type.has_date());
            has_dates
                && target.grammar.moments.formats == Formats::DayFirst
                && target.settings.date_order.is_none()
        })
    }

    /// Has `book` hold a file's values to the table, if there is one.
    pub(super) fn add_table(
        &self,
        book: &mut Rulebook,
        dialect: &FileDialect,
        loader: Option<&Loader>,
    ) -> Result<()> {
        let (Some(schema), Some(loader)) = (&self.schema, loader) else {
            return Ok(());
        };
        let Some(target) = schema.target(dialect.format()) else {
            // A file that is found to be no table has a finding of its own.
            return match self.detects() {
                true => Ok(()),
                false => Err(Error::invalid(
                    message!(schema; "{schema} is for tables and JSON lines"),
                )),
            };
        };
        if loader.loads_json_whole {
            let takes_line = |column: usize| {
                matches!(
                    target.table.columns[column].data_type,
                    DataType::Json { .. }
                )
            };
            return match target.fields[..] {
                [
                    Field {
                        column: Some(only), ..
                    },
                ] if takes_line(only) && target.lacking.is_empty() => Ok(()),
                _ => Err(Error::invalid(format!(
                    "{} loads a line of JSON only whole, into one column of JSON; give the schema a load statement that lists just that column",
                    schema.engine.title
                ))),
            };
        }
        book.hold_to(target.clone());
        book.rejects = book.rejects.without(Kinds::of(&self.allow));
        // A row that is kept once it is repaired holds its key, in `check` as in `clean`.
        book.repairs |= !target.keys.is_empty();
        let is_counted_by_header = book.minds_header();
        if let Some(table) = book.table.as_mut().filter(|_| !is_counted_by_header) {
            table.fields = table.fields.or(Some(target.fields.len() as u64));
        }
        Ok(())
    }
}

impl FileLoad {
    /// The same, but its statement lists only these columns of the table.
    pub fn listing(&self, columns: &[usize]) -> Self {
        let mut load = self.clone();
        for (_, target) in load
            .schema
            .iter_mut()
            .flat_map(|schema| &mut schema.targets)
        {
            Arc::make_mut(target).fields = columns.iter().copied().map(Field::of).collect();
        }
        load
    }

    /// What the table asks of its rows, and recspan does not test. Each is a phrase.
    pub fn unchecked(&self) -> Vec<String> {
        let format = self.dialect.format();
        let Some((schema, target)) = self
            .schema
            .as_ref()
            .and_then(|schema| Some((schema, schema.target(format)?)))
        else {
            return Vec::new();
        };
        let mut phrases = target.unchecked.clone();
        if schema.engine.loader(format).loads_json_whole {
            let has_more = !target.keys.is_empty() || !target.checks.is_empty();
            phrases.extend(has_more.then(|| "the keys and checks".into()));
        } else if !target.keys.is_empty() {
            phrases.push("keys against the rows that the table has already".into());
        }
        phrases
            .iter()
            .map(|phrase| printable(phrase.as_bytes()).into_owned())
            .collect()
    }
}

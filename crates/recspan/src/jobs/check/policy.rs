//! Works out which rules apply, from the engine and from what the user says the files are.

use recspan_core::FindingKind::{self, *};
use recspan_core::judge::{self, JsonRules, Kinds, Rulebook, Table};
use recspan_core::{Dialect, Framing, Unit};

use super::formats::{Evidence, Format, Loader};
use super::{Engine, Limit};
use crate::Shape;
use crate::error::{Error, Result};
use crate::jobs::verify::Opener;

/// What is rejected even with no engine.
const ALWAYS: Kinds = Kinds::of(&[TooLong, PartialRecord]);
const OF_QUOTES: Kinds = Kinds::of(&[UnclosedQuote, StrayQuote]);
const OF_TABLES: Kinds = Kinds::of(&[FieldCount, FieldTooLong, RepeatedHeader]);
const OF_JSON: Kinds = Kinds::of(&[InvalidJson, JoinedJson, JsonLimit]);
/// What gets a note in a table, if no engine says whether it matters.
const NOTED_IN_TABLES: Kinds = Kinds::of(&[
    FieldCount,
    InvalidEncoding,
    NulByte,
    LineEnding,
    BlankRecord,
    RepeatedHeader,
    EndMarker,
]);

/// The rules of one job, and what is needed to explain them.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    pub book: Rulebook,
    pub limit: Limit,
    pub format: Format,
    /// Set if an engine was named.
    pub loader: Option<&'static Loader>,
    pub allows_wrong_format: bool,
}

impl Policy {
    pub fn new(limit: &Limit, framing: &Framing, shape: &Shape) -> Result<Self> {
        let framing = limit.framing(framing)?;
        let format = match framing.dialect() {
            Some(_) if shape.jsonl => {
                return Err(Error::invalid(
                    "--jsonl is for JSON lines, and the other options or the engine read a table",
                ));
            }
            Some(dialect) if dialect.has_quotes() => Format::Csv,
            Some(_) => Format::Text,
            None if shape.jsonl || limit.reads_json() => Format::Json,
            None => Format::Lines,
        };
        let loader = limit
            .named_engine()
            .map(|engine| Loader::of(engine.name(), format));
        let mut book = Rulebook {
            table: table(&framing, shape, loader)?,
            framing,
            length: limit.length(),
            skip_lines: shape.skip_lines,
            recovers: loader.is_some(),
            limits_escapes: loader.is_some(),
            encoding: shape.encoding.unwrap_or_default(),
            json: Some(JsonRules::RFC_8259),
            ..Rulebook::default()
        };
        let mut rejects = asked_for(shape);
        if loader.is_some() || rejects != Kinds::default() {
            rejects = rejects.with(Kinds::of(&[WrongFormat]));
        }
        match loader {
            Some(loader) => {
                (loader.quirks)(&mut book);
                let kinds = loader.rules.iter().map(|rule| Kinds::of(&[rule.0]));
                rejects = kinds.fold(rejects, Kinds::with);
                if loader
                    .max_compressed_bytes
                    .or(loader.max_columns.filter(|_| book.table.is_some()))
                    .is_some()
                {
                    rejects = rejects.with(Kinds::of(&[FileLimit]));
                }
            }
            None if format == Format::Json => book.notes = Kinds::of(&[BlankRecord]),
            None => {
                rejects = rejects.with(OF_QUOTES);
                book.notes = book.table.as_ref().map_or(book.notes, |_| NOTED_IN_TABLES);
            }
        }
        if limit.named_engine().is_some_and(Engine::has_heap) {
            rejects = rejects.with(Kinds::of(&[UnsafeCodec]));
        }
        book.json.take_if(|_| format != Format::Json);
        book.backslash_escapes &= book.framing.without_csv() == Framing::lines();
        if let Some(dialect) = book
            .framing
            .dialect()
            .filter(|dialect| book.backslash_escapes && dialect.escape().is_none())
        {
            book.framing =
                Framing::lines().with_csv(Dialect::unquoted(dialect.separator(), Some(b'\\'))?)?;
        }
        let left_out = cannot_occur(&book, format).with(Kinds::of(&shape.allow));
        book.rejects = rejects.with(ALWAYS).without(left_out);
        book.notes = book.notes.without(left_out).without(book.rejects);
        Ok(Self {
            book,
            limit: *limit,
            format,
            loader,
            allows_wrong_format: shape.allow.contains(&WrongFormat),
        })
    }

    /// Reads a table only to measure it.
    pub fn for_columns(framing: &Framing, shape: &Shape) -> Result<Self> {
        let mut policy = Self::new(&Limit::max_length(u64::MAX), framing, shape)?;
        (policy.book.rejects, policy.book.notes) = Default::default();
        Ok(policy)
    }

    pub fn rejects(&self, kind: FindingKind) -> bool {
        self.book.rejects.has(kind)
    }

    /// What opens the engine's files, if that chooses their codec by their names.
    pub fn opener(&self) -> Option<Opener> {
        match self.limit.named_engine()?.name() {
            "spark" => Some(Opener::SparkSql),
            "hadoop" => Some(Opener::Hadoop),
            _ => None,
        }
    }

    /// The call that the engine's rules hold for, and how they are known.
    pub fn assumption(&self) -> Option<String> {
        let loader = self.loader?;
        let caveat = match loader.evidence {
            Evidence::Run => "",
            Evidence::Read => " (by the makers' documentation; not run)",
        };
        let call = match (self.format, loader.without_quotes) {
            (Format::Text, more) if !more.is_empty() => format!("{}, with {more}", loader.assumes),
            _ => loader.assumes.to_owned(),
        };
        let lacks_header = self.book.table.is_some() && !self.book.has_header();
        let header = if lacks_header {
            ", but with no header"
        } else {
            ""
        };
        let has_escape = self
            .book
            .framing
            .dialect()
            .and_then(Dialect::escape)
            .is_some();
        let escape = match self.format {
            Format::Csv if has_escape => ", and with the file's escape",
            _ => "",
        };
        Some(call + header + escape + caveat)
    }
}

/// The findings that the user's own options call for.
fn asked_for(shape: &Shape) -> Kinds {
    let asked = [
        (shape.jsonl, OF_JSON),
        (
            shape.jsonl || shape.encoding.is_some(),
            Kinds::of(&[InvalidEncoding]),
        ),
        (shape.fields.is_some(), Kinds::of(&[FieldCount])),
        (
            !shape.max_field_lengths.is_empty(),
            Kinds::of(&[FieldTooLong]),
        ),
    ];
    let asked = asked.into_iter().filter(|(is_asked, _)| *is_asked);
    asked.fold(Kinds::default(), |all, (_, kinds)| all.with(kinds))
}

/// The kinds that mean nothing for these records, and so are not said to have been checked.
fn cannot_occur(book: &Rulebook, format: Format) -> Kinds {
    let (framing, table) = (&book.framing, book.table.as_ref());
    let hides_terminators = framing
        .dialect()
        .is_some_and(|dialect| dialect.has_quotes() || dialect.escape().is_some());
    let needs = [
        (!framing.has_terminators(), Kinds::of(&[PartialRecord])),
        (format == Format::Csv, OF_QUOTES),
        (format == Format::Json, OF_JSON),
        (format != Format::Lines, Kinds::of(&[BlankRecord])),
        (table.is_some(), OF_TABLES),
        (
            table.is_some() || book.backslash_escapes,
            Kinds::of(&[EndMarker]),
        ),
        (
            table.is_some_and(|table| table.header),
            Kinds::of(&[RepeatedHeader]),
        ),
        (
            table.is_some_and(|table| !table.field_limits.is_empty()),
            Kinds::of(&[FieldTooLong]),
        ),
        (
            framing.without_csv() == Framing::lines(),
            Kinds::of(&[LineEnding]),
        ),
        (
            hides_terminators || book.backslash_escapes,
            Kinds::of(&[NewlineInField]),
        ),
    ];
    let unmet = needs.into_iter().filter(|(is_met, _)| !is_met);
    unmet.fold(Kinds::default(), |all, (_, kinds)| all.with(kinds))
}

fn table(framing: &Framing, shape: &Shape, loader: Option<&Loader>) -> Result<Option<Table>> {
    if framing.dialect().is_none() {
        let option = match (shape.fields, &shape.max_field_lengths[..]) {
            (None, []) => return Ok(None),
            (None, _) => "--max-field-length",
            _ => "--fields",
        };
        return Err(Error::invalid(format!(
            "{option} is for tables; add --csv or --no-quote"
        )));
    }
    let fields = shape.fields.map(u64::from);
    if fields > Some(Shape::MAX_COLUMNS) {
        return Err(Error::invalid(format!(
            "--fields takes at most {}",
            Shape::MAX_COLUMNS
        )));
    }
    let own = shape
        .max_field_lengths
        .iter()
        .map(|limit| judge::FieldLimit {
            column: limit.column.clone(),
            length: limit.length,
            unit: shape.unit,
            is_engines: false,
        });
    let engines = loader
        .and_then(|loader| loader.max_field_bytes)
        .map(|length| judge::FieldLimit {
            column: None,
            length,
            unit: Unit::Bytes,
            is_engines: true,
        });
    Ok(Some(Table {
        header: shape.header,
        fields,
        field_limits: own.chain(engines).collect(),
        ..Table::default()
    }))
}

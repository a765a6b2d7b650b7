//! Works out which rules apply, from the engine and from how the file is written.

use recspan_core::FindingKind::*;
use recspan_core::judge::{self, Escapes, JsonRules, Kinds, Rulebook, Table};
use recspan_core::{Dialect, FileDialect, Format, Framing, Unit};

use super::formats::Loader;
use super::{Engine, Load};
use crate::error::{Error, Result};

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

pub(super) fn rulebook(
    load: &Load,
    dialect: &FileDialect,
    loader: Option<&Loader>,
) -> Result<Rulebook> {
    let format = dialect.format();
    let mut book = Rulebook {
        table: table(load, dialect, loader)?,
        framing: dialect.framing.clone(),
        length: load.limit().length(),
        skip_lines: dialect.skip_lines,
        skip_footer: dialect.skip_footer,
        limits_escapes: loader.is_some(),
        encoding: dialect.encoding,
        json: Some(JsonRules::RFC_8259),
        ..Rulebook::default()
    };
    let mut rejects = asked_for(load);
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
        None if format == Format::Jsonl => book.notes = Kinds::of(&[BlankRecord]),
        None => {
            rejects = rejects.with(OF_QUOTES);
            book.notes = book.table.as_ref().map_or(book.notes, |_| NOTED_IN_TABLES);
        }
    }
    if load.engine.is_some_and(Engine::has_heap) {
        rejects = rejects.with(Kinds::of(&[UnsafeCodec]));
    }
    book.json.take_if(|_| format != Format::Jsonl);
    if book.framing.without_csv() != Framing::lines() {
        book.escapes = Escapes::Literal;
    }
    if let Some(dialect) = book
        .framing
        .dialect()
        .filter(|dialect| book.escapes == Escapes::Postgres && dialect.escape().is_none())
    {
        book.framing =
            Framing::lines().with_csv(Dialect::unquoted(dialect.separator(), Some(b'\\'))?)?;
    }
    let left_out = cannot_occur(&book, format).with(Kinds::of(&load.allow));
    book.rejects = rejects.with(ALWAYS).without(left_out);
    book.notes = book.notes.without(left_out).without(book.rejects);
    Ok(book)
}

/// The findings that the user's own options call for.
fn asked_for(load: &Load) -> Kinds {
    let asked = [
        (load.jsonl, OF_JSON),
        (
            load.jsonl || load.encoding.is_some(),
            Kinds::of(&[InvalidEncoding]),
        ),
        (load.fields.is_some(), Kinds::of(&[FieldCount])),
        (
            !load.max_field_lengths.is_empty(),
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
        (format == Format::Jsonl, OF_JSON),
        (
            table.is_some() || format == Format::Jsonl,
            Kinds::of(&[BlankRecord]),
        ),
        (table.is_some(), OF_TABLES),
        (
            table.is_some() || book.escapes == Escapes::Postgres,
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
            hides_terminators || book.escapes == Escapes::Postgres,
            Kinds::of(&[NewlineInField]),
        ),
    ];
    let unmet = needs.into_iter().filter(|(is_met, _)| !is_met);
    unmet.fold(Kinds::default(), |all, (_, kinds)| all.with(kinds))
}

fn table(load: &Load, dialect: &FileDialect, loader: Option<&Loader>) -> Result<Option<Table>> {
    if dialect.framing.dialect().is_none() {
        let option = match (load.fields, &load.max_field_lengths[..]) {
            (None, []) => return Ok(None),
            (None, _) => "--max-field-length",
            _ => "--fields",
        };
        return Err(Error::invalid(format!(
            "{option} is for tables; add --csv or --no-quote"
        )));
    }
    let own = load
        .max_field_lengths
        .iter()
        .map(|limit| judge::FieldLimit {
            column: limit.column.clone(),
            length: limit.length,
            unit: load.unit,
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
        header: dialect.header,
        fields: load.fields.map(u64::from),
        field_limits: own.chain(engines).collect(),
        ..Table::default()
    }))
}

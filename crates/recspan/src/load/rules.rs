//! Works out which rules apply, from the engine and from how the file is written.

use recspan_core::FindingKind::*;
use recspan_core::judge::{self, JsonRules, Kinds, Rulebook, Table};
use recspan_core::{FileDialect, Format, Unit};
use recspan_engine::{Call, Loader, Obstacle, Slot};
use recspan_source::{Message, message};

use super::{Limit, Load};
use crate::error::{Error, Result};

/// What is rejected in any file.
const ALWAYS: Kinds = Kinds::of(&[TooLong, PartialRecord]);
const OF_JSON: Kinds = Kinds::of(&[InvalidJson, JoinedJson, JsonLimit]);
/// What is wrong in a table or in JSON lines, if no engine says what it minds.
#[rustfmt::skip]
const MALFORMED: Kinds = Kinds::of(&[
    UnclosedQuote, StrayQuote, FieldCount, InvalidEncoding, NulByte, LineEnding, BlankRecord, RepeatedHeader,
]);
/// What is legal in a table, but trips some engine.
const RISKY: Kinds = Kinds::of(&[NewlineInField, EndMarker]);

pub(super) fn rulebook(
    load: &Load,
    dialect: &FileDialect,
    limit: Limit,
    loader: Option<&Loader>,
) -> Result<Rulebook> {
    let mut book = Rulebook {
        table: table(load, dialect, loader)?,
        framing: dialect.framing.clone(),
        length: limit.length(),
        skip_lines: dialect.skip_lines,
        skip_footer: dialect.skip_footer,
        encoding: dialect.encoding,
        json: dialect.jsonl.then_some(JsonRules::RFC_8259),
        ..Rulebook::default()
    };
    let mut rejects = asked_for(load, dialect, loader);
    match loader {
        Some(loader) => rejects = rejects.with(heed(loader, dialect, &mut book)?),
        None if book.table.is_some() => (rejects, book.notes) = (rejects.with(MALFORMED), RISKY),
        None if dialect.jsonl => rejects = rejects.with(MALFORMED),
        None => {}
    }
    if rejects != Kinds::default() {
        rejects = rejects.with(Kinds::of(&[WrongFormat]));
    }
    let has_field_limit = book
        .table
        .iter()
        .any(|table| !table.field_limits.is_empty());
    let applies = |&kind: &_| {
        book.can_find(kind)
            && !load.allow.contains(&kind)
            && (kind != FieldTooLong || has_field_limit)
    };
    let rejects: Kinds = rejects.with(ALWAYS).iter().filter(applies).collect();
    book.notes = book.notes.without(rejects).iter().filter(applies).collect();
    book.rejects = rejects;
    book.minds_title &= rejects.has(NotARow);
    book.minds_footer &= rejects.has(NotARow);
    Ok(book)
}

/// Has `book` read as `loader` does, and returns what that minds.
fn heed(loader: &Loader, dialect: &FileDialect, book: &mut Rulebook) -> Result<Kinds> {
    loader.instruct(book)?;
    if dialect.skip_lines + dialect.skip_footer > 0 {
        for (_, obstacle) in loader.obstacles(&Call::new(None, dialect)) {
            book.minds_title |= obstacle == Obstacle::Title;
            book.minds_footer |= obstacle == Obstacle::Footer;
        }
    }
    book.watches = (loader.pitfalls(dialect).flat_map(|pitfall| pitfall.signs))
        .copied()
        .collect();
    book.watches.sort_unstable();
    book.watches.dedup();
    let max_columns = loader.max_columns.filter(|_| book.table.is_some());
    let more = [
        (book.minds_title || book.minds_footer, NotARow),
        (
            max_columns.or(loader.max_compressed_bytes).is_some(),
            FileLimit,
        ),
        (true, UnsafeCodec),
        (true, UnsupportedDialect),
    ];
    let more = more
        .into_iter()
        .filter_map(|(applies, kind)| applies.then_some(kind));
    let mut rejects = loader.rejects().with(more.collect());
    // Only an escape can alter a value in a column of text.
    if book.escapes != judge::Escapes::Postgres
        && dialect
            .framing
            .dialect()
            .is_none_or(|table| table.escape().is_none())
    {
        rejects = rejects.without(Kinds::of(&[MisreadValue]));
    }
    if dialect.format() == Format::Lines && rejects.has(FieldCount) {
        book.separator_of_lines = Some(Slot::SEPARATOR_OF_LINES);
        rejects = rejects.with(Kinds::of(&[MisreadValue]));
    }
    Ok(rejects)
}

/// The findings that the user's own options call for, whatever the engine.
fn asked_for(load: &Load, dialect: &FileDialect, loader: Option<&Loader>) -> Kinds {
    let parses_json = loader.is_some_and(|loader| loader.rejects().has(InvalidJson));
    let asked = [
        (
            dialect.jsonl && !parses_json && (load.jsonl || load.engine.is_none()),
            OF_JSON,
        ),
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

fn table(load: &Load, dialect: &FileDialect, loader: Option<&Loader>) -> Result<Option<Table>> {
    if dialect.framing.dialect().is_none() {
        let option = match (load.fields, &load.max_field_lengths[..]) {
            (None, []) => return Ok(None),
            (None, _) => Message::option("max_field_length"),
            _ => Message::option("fields"),
        };
        let advice = message!(csv, no_quote; " is for tables; add {csv} or {no_quote}");
        return Err(Error::invalid(option).and(advice));
    }
    let own = (load.max_field_lengths.iter()).map(|limit| judge::FieldLimit {
        column: limit.column.clone(),
        length: limit.length,
        unit: load.unit,
        is_engines: false,
    });
    let engines =
        (loader.and_then(|loader| loader.max_field_bytes)).map(|length| judge::FieldLimit {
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

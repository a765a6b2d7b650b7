//! Decides, for one file, which of its columns goes where and how it is respelled.

use std::sync::Arc;

use recspan_core::FindingKind::*;
use recspan_core::judge::{Head, Judge, Kinds, Progress, Rulebook};
use recspan_core::{Dialect, Kernel};
use recspan_engine::Column;
use recspan_source::message;
use recspan_types::infer::{Ambiguity, Evidence, Respelling};
use recspan_types::{Field, Fill, Settings, Target};

use super::Conversion;
use super::writer::write_field;
use crate::content::Backlog;
use crate::error::{Error, Result};
use crate::load::FileLoad;
use crate::run::inspect::Reading;
use crate::text::{literal, preview};

/// A pipe's spellings are those of the rows in so many bytes.
const SAMPLE_BYTES: u64 = 2 << 20;
/// The faults that stay in a row when it is written anew.
const LASTING: Kinds = Kinds::of(&[TooLong, FieldTooLong, NewlineInField]);

/// What a column of the new file is filled with.
pub enum Source {
    Column(usize),
    /// As it is to be written.
    Constant(Vec<u8>),
}

pub struct Layout {
    /// How the file is read.
    pub book: Rulebook,
    /// These two are of the file's own columns.
    pub names: Vec<String>,
    pub respellings: Vec<Respelling>,
    /// `None` if each column keeps its place.
    pub order: Option<Vec<Source>>,
    /// The new file's columns, and their places in the table if there is one.
    pub new_names: Vec<Vec<u8>>,
    pub new_places: Vec<usize>,
    /// How NULL is written.
    pub null: Vec<u8>,
    pub most_row_bytes: u64,
}

impl Layout {
    /// The first line of the new file, without its terminator.
    pub fn header(&self) -> Vec<u8> {
        let mut line = Vec::new();
        for name in &self.new_names {
            write_field(name, false, b"", &mut line);
            line.push(b',');
        }
        line.pop();
        line
    }
}

impl Conversion {
    /// Also adds to `load` the rules that the rows must meet in the engine.
    pub(in crate::jobs::clean) fn lay_out(
        &self,
        load: &mut FileLoad,
        content: &mut Backlog,
    ) -> Result<Arc<Layout>> {
        if load.book.table.is_none() {
            return Err(Error::invalid(message!(csv, no_quote;
                "only a table is converted, and this is read as lines; say how it is written with {csv} or {no_quote}, or use `clean`"
            )));
        }
        let (book, engines) = (&mut load.book, &self.output.book);
        book.nulls.markers = self.null_markers(book.framing.dialect().and_then(Dialect::escape));
        let (head, sample) = read_start(book, self.columns.is_none(), content)?;
        let count = head.fields.unwrap_or(0) as usize;
        let (mut names, table) = (self.names_in(&head.names), self.table());
        let places = table.map(|_| self.places_of(&names, count)).transpose()?;
        names.extend(
            (names.len()..count).map(|index| match table.zip(places.as_ref()) {
                Some((table, places)) => table.columns[places[index]].name.clone(),
                None => format!("column{}", index + 1),
            }),
        );
        let respellings = match (&self.columns, &places) {
            (Some(known), _) => (0..count)
                .map(|index| known.of(&names, index, places.as_deref()))
                .collect(),
            (None, Some(places)) => self.choose(&names, &sample, Some(places), None)?,
            (None, None) => vec![Respelling::default(); count],
        };

        book.notes = Kinds::default();
        book.rejects = book.rejects.with(
            engines
                .rejects
                .iter()
                .filter(|&kind| LASTING.has(kind))
                .collect(),
        );
        book.length = engines.length;
        if let (Some(own), Some(engines)) = (&mut book.table, &engines.table) {
            own.field_limits.clone_from(&engines.field_limits);
        }
        let mut layout = Layout {
            book: book.clone(),
            new_names: Column::of_text(names.clone())
                .into_iter()
                .map(|column| column.name.into())
                .collect(),
            names,
            respellings,
            order: None,
            new_places: Vec::new(),
            null: self.null().into(),
            most_row_bytes: if book.rejects.has(TooLong) {
                book.length.bytes
            } else {
                u64::MAX
            },
        };
        if let (Some(usual), Some(places)) = (&engines.target, places) {
            let fields = places.iter().copied().map(Field::of).collect();
            let mut target = Target::new(
                usual.table.clone(),
                usual.grammar,
                fields,
                Settings::default(),
            );
            if count > 0 {
                layout.arrange(&target, &places)?;
            }
            target.keys.retain(|key| usual.keys.contains(key));
            target.respellings.clone_from(&layout.respellings);
            let nulls = book.nulls.clone();
            book.hold_to(Arc::new(target));
            let idle = Kinds::of(&[HeaderMismatch]).with(Kinds::of(&self.allowed));
            (book.nulls, book.rejects) = (nulls, book.rejects.without(idle));
        }
        Ok(Arc::new(layout))
    }

    /// The table's column for each of the file's `count`, which have these names or none.
    fn places_of(&self, names: &[String], count: usize) -> Result<Vec<usize>> {
        let Some(table) = self.table() else {
            return Ok(Vec::new());
        };
        if names.is_empty() {
            let all: Vec<_> = Field::all_of(table)
                .into_iter()
                .flat_map(|field| field.column)
                .collect();
            if count > 0 && all.len() != count {
                return Err(Error::invalid(format!(
                    "the file has {count} columns and no header, and the table has {}",
                    all.len()
                )));
            }
            return Ok(all[..count].to_vec());
        }
        let mut places = Vec::new();
        for name in names {
            let shown = shown(name.as_bytes());
            match self.place_of(name) {
                Some(place) if !places.contains(&place) => places.push(place),
                Some(place) => {
                    return Err(Error::invalid(message!(rename;
                        "'{shown}' is the second column for the table's {}; give one another name with {rename} OLD=NEW",
                        literal(table.columns[place].name.as_bytes())
                    )));
                }
                None => {
                    return Err(Error::invalid(message!(rename;
                        "the table has no column '{shown}', and none is dropped; add it to the table, or give its name there with {rename} OLD=NEW"
                    )));
                }
            }
        }
        Ok(places)
    }
}

impl Layout {
    /// Puts the columns in the table's order, and fills those that the file lacks.
    fn arrange(&mut self, target: &Target, places: &[usize]) -> Result<()> {
        let (mut order, mut names) = (Vec::new(), Vec::new());
        for (index, column) in target.table.columns.iter().enumerate() {
            order.push(match (places.iter().position(|&place| place == index), &column.fill) {
                (Some(own), _) => Source::Column(own),
                (None, Fill::Computed) => continue,
                (None, _) if column.is_nullable => Source::Constant(self.null.clone()),
                (None, Fill::Constant(text)) => {
                    let mut field = Vec::new();
                    write_field(text.as_bytes(), true, &self.null, &mut field);
                    Source::Constant(field)
                }
                (None, Fill::Null) => {
                    return Err(Error::invalid(message!(rename;
                        "the file lacks the column {}, which cannot be NULL; if it has another name there, pass {rename} OLD=NEW",
                        literal(column.name.as_bytes())
                    )));
                }
                // Only the engine can fill it, so the statement leaves it out.
                (None, _) => continue,
            });
            names.push(column.name.clone().into_bytes());
            self.new_places.push(index);
        }
        let stays = |(index, source): (usize, &Source)| matches!(source, Source::Column(own) if *own == index);
        self.order = Some(order).filter(|order| !order.iter().enumerate().all(stays));
        self.new_names = names;
        Ok(())
    }
}

/// The head, and the evidence of the first rows if that is wanted. No byte is released.
fn read_start(
    book: &Rulebook,
    wants_sample: bool,
    content: &mut Backlog,
) -> Result<(Head, Vec<Evidence>)> {
    let book = Rulebook {
        infers_types: wants_sample,
        ..book.clone()
    };
    let mut judge = Judge::new(&book, Kernel::default());
    let is_enough = |judge: &Judge| {
        judge.seam().is_past_head && (!wants_sample || judge.seam().offset >= SAMPLE_BYTES)
    };
    while !is_enough(&judge) && judge.step(&mut Reading::new(content), u64::MAX)? != Progress::Ended
    {
        judge.verdicts.clear();
    }
    Ok((judge.head().clone(), judge.tally.evidence.columns))
}

fn shown(text: &[u8]) -> String {
    preview(&text[..text.len().min(80)], text.len() as u64)
}

pub fn ambiguity_error(
    name: &str,
    ambiguity: &Ambiguity,
    value: &[u8],
    line: Option<u64>,
) -> Error {
    let (name, value) = (shown(name.as_bytes()), shown(value));
    let line = line.map_or(String::new(), |line| format!(" on line {line}"));
    let error = Error::invalid(format!(
        "in the column '{name}', {value}{line} can be read in two ways, and nothing says which; "
    ));
    error.and(match ambiguity {
        Ambiguity::DecimalOrGroup(_) => {
            message!(decimal_comma, decimal_point; "pass {decimal_comma} or {decimal_point}, whichever marks the decimals")
        }
        Ambiguity::DayOrMonth([day, month], false) => {
            message!(date_format; "pass {date_format} '{day}' or '{month}'")
        }
        Ambiguity::DayOrMonth([day, month], true) => {
            message!(timestamp_format; "pass {timestamp_format} '{day}' or '{month}'")
        }
    })
}

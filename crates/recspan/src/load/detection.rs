//! Decides how each file is read: by the options, or by what the sniffer finds.

use recspan_core::judge::Kinds;
use recspan_core::{FileDialect, FindingKind, Format};
use recspan_sniff::{Doubt, Given, Sample, Setting, Sniffed, review, sniff};

use super::{Doubts, FileLoad, Load};
use crate::content::{Backlog, Input};
use crate::error::Result;
use crate::sniffing::Ends;
use crate::text::literal;
use crate::{FilePath, FoundDialect, Row};

impl Load {
    /// Whether the format is left to be found in each file. If not, nothing is guessed.
    pub fn detects(&self) -> bool {
        let is_by_engine = self
            .engine_format()
            .is_some_and(|format| format != Format::Csv);
        self.framing.is_none() && !self.jsonl && !is_by_engine && !self.asks_only_length()
    }

    fn asks_only_length(&self) -> bool {
        let has_other_rule = self.wants_columns
            || self.engine.is_some()
            || self.encoding.is_some()
            || self.min_rows.is_some();
        self.max_length.is_some() && !has_other_rule && !self.has_rule_for_tables()
    }

    fn has_rule_for_tables(&self) -> bool {
        self.fields.is_some() || !self.max_field_lengths.is_empty()
    }

    /// Whether an option makes sense only for a table, so that even one column is read as one.
    pub(super) fn is_meant_as_table(&self) -> bool {
        self.wants_columns
            || self.schema.is_some()
            || self.has_rule_for_tables()
            || self.engine_format() == Some(Format::Csv)
    }

    fn refuses_json(&self) -> bool {
        self.has_rule_for_tables()
            || self
                .engine
                .is_some_and(|engine| !engine.reads(Format::Jsonl))
    }

    pub(super) fn given(&self) -> Given {
        Given {
            is_table: self.is_meant_as_table(),
            header: self.header,
            skip_lines: self.skip_lines,
            skip_footer: self.skip_footer,
            encoding: self.encoding.unwrap_or_default(),
        }
    }

    /// The load of `input`, at whose start `backlog` stands, and what speaks against it.
    pub(crate) fn for_file(
        &self,
        input: &Input,
        backlog: &mut Backlog,
    ) -> Result<(FileLoad, Doubts)> {
        let given = (!self.detects())
            .then(|| self.given_dialect())
            .transpose()?;
        let may_have_footer = self.skip_footer.is_none()
            && given
                .as_ref()
                .is_none_or(|given| given.framing.dialect().is_some());
        let mut ends = Ends::read(input, backlog, may_have_footer)?;
        let mut found = match given {
            Some(dialect) => reviewed(dialect, &ends),
            None => match sniff(&ends.sample(), &self.given()) {
                // A report with a title often has totals too, which is worth a second reading.
                found if may_have_footer && found.dialect.skip_lines > 0 && ends.lacks_end() => {
                    ends.read_to_end(input);
                    sniff(&ends.sample(), &self.given())
                }
                found if found.dialect.jsonl && self.refuses_json() => {
                    reviewed(self.given_table()?, &ends)
                }
                found => found,
            },
        };
        if self.detects() {
            self.suit_table(&mut found.dialect, ends.sample().start)?;
        }
        let load = self.with_dialect(found.dialect)?;
        found.doubts.retain(|doubt| match doubt {
            Doubt::OtherReading {
                setting: Setting::Footer,
                ..
            } => self.skip_footer.is_none(),
            // The engine may see a quote after a space, where the sniffer does not.
            Doubt::OddFirstRow { .. } if load.book.framing != load.dialect.framing => {
                let as_loaded = FileDialect {
                    framing: load.book.framing.clone(),
                    ..load.dialect.clone()
                };
                (review(&ends.sample(), &as_loaded).iter())
                    .any(|doubt| matches!(doubt, Doubt::OddFirstRow { .. }))
            }
            _ => true,
        });
        let mut doubts = Doubts::new(input, &load, &ends, found.doubts);
        if may_have_footer && ends.lacks_end() && load.book.table.is_some() {
            doubts.await_end(&ends.sample());
            backlog.keep_last(Sample::END_BYTES);
        }
        Ok((load, doubts))
    }

    /// The findings that the sniffer and the comparison of files can give, and no rule on records.
    pub(super) fn kinds_of_whole_files(&self, dialect: &FileDialect) -> Kinds {
        let is_table = dialect.framing.dialect().is_some();
        let has_rows = is_table || dialect.jsonl;
        let kinds = [
            (FindingKind::WrongFormat, self.detects() || has_rows),
            (FindingKind::HeaderMismatch, is_table),
            (FindingKind::TooFewRows, has_rows || self.min_rows.is_some()),
        ];
        kinds
            .into_iter()
            .filter_map(|(kind, applies)| applies.then_some(kind))
            .collect()
    }

    /// The settings of a [`FoundDialect`] that are not detected.
    pub(super) fn given_settings(&self) -> Vec<&'static str> {
        let is_fixed = !self.detects();
        let settings = [
            ("format", is_fixed),
            ("separator", is_fixed),
            ("quote", is_fixed),
            ("escape", is_fixed),
            ("header", is_fixed || self.header.is_some()),
            ("skip_lines", is_fixed || self.skip_lines.is_some()),
            ("skip_footer", is_fixed || self.skip_footer.is_some()),
            ("encoding", is_fixed || self.encoding.is_some()),
        ];
        settings
            .into_iter()
            .filter_map(|(name, is_given)| is_given.then_some(name))
            .collect()
    }
}

fn reviewed(dialect: FileDialect, ends: &Ends) -> Sniffed {
    Sniffed {
        doubts: review(&ends.sample(), &dialect),
        dialect,
    }
}

impl FileLoad {
    /// The first row of a file's results.
    pub fn dialect_row(&self, path: &FilePath) -> Row {
        let FileDialect {
            framing,
            header,
            skip_lines,
            skip_footer,
            encoding,
            ..
        } = &self.dialect;
        let fields = framing.dialect();
        let text =
            |bytes: &[u8]| str::from_utf8(bytes).map_or_else(|_| literal(bytes), str::to_owned);
        Row::Dialect(FoundDialect {
            path: path.clone(),
            format: self.dialect.format(),
            separator: fields.map(|fields| text(&fields.separator())),
            quote: fields
                .filter(|_| self.dialect.format() == Format::Csv)
                .map(|fields| text(&[fields.quote()])),
            escape: fields
                .and_then(|fields| fields.escape())
                .map(|escape| text(&[escape])),
            header: fields.map(|_| *header),
            skip_lines: *skip_lines,
            skip_footer: *skip_footer,
            encoding: *encoding,
            given: self.given_settings.clone(),
            framing: self.book.framing.clone(),
            column_types: (self.book.target.iter())
                .flat_map(|target| {
                    let type_of = |column: usize| target.table.columns[column].sql_type.clone();
                    target
                        .fields
                        .iter()
                        .map(move |field| field.column.map(type_of).unwrap_or_default())
                })
                .collect(),
        })
    }
}

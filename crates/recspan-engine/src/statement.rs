//! Fills in a loader's template.

mod place;
mod value;

use recspan_codec::Codec;
use recspan_core::{Dialect, Encoding, Format, Terminator};

use crate::slot::{Clause, Template};
use crate::{Call, Loader, Obstacle, Slot};

/// One template, and the load that it is filled in for.
struct Writer<'a> {
    loader: &'a Loader,
    template: Template,
    call: &'a Call<'a>,
}

impl Loader {
    fn writer<'a>(&'a self, call: &'a Call) -> Writer<'a> {
        let typed = self.typed_template.filter(|_| call.is_typed());
        Writer {
            loader: self,
            template: typed.unwrap_or(self.template),
            call,
        }
    }

    /// The whole call that loads the file. It is empty for a loader that stands for others.
    pub fn statement(&self, call: &Call) -> Result<String, Obstacle> {
        if let Some(&(_, obstacle)) = self.obstacles(call).first() {
            return Err(obstacle);
        }
        let writer = self.writer(call);
        let (mut text, mut names_file) = (String::new(), true);
        for clause in writer.template.clauses() {
            let written = writer.write(clause);
            let is_place = matches!(clause.1, Slot::File | Slot::Folder | Slot::FileName);
            names_file &= !is_place || written.is_some();
            text.extend(written);
        }
        names_file.then_some(text).ok_or(Obstacle::Name)
    }

    /// All that keeps the file from loading, whatever its records. If the loader stands for others,
    /// each obstacle comes with the title of the first engine that meets it.
    pub fn obstacles(&self, call: &Call) -> Vec<(Option<&'static str>, Obstacle)> {
        if self.members.is_empty() {
            let own = self.writer(call).obstacles().into_iter();
            return own.map(|obstacle| (None, obstacle)).collect();
        }
        let mut all: Vec<(_, Obstacle)> = Vec::new();
        for &(title, member) in self.members {
            for obstacle in member.writer(call).obstacles() {
                let is_like = |&(_, met): &(_, Obstacle)| {
                    std::mem::discriminant(&met) == std::mem::discriminant(&obstacle)
                };
                if !all.iter().any(is_like) {
                    all.push((Some(title), obstacle));
                }
            }
        }
        all
    }

    /// The statement's settings for what is unusual in the file's dialect.
    pub fn needed_settings(&self, call: &Call) -> Vec<String> {
        let writer = self.writer(call);
        let unusual = (writer.template.clauses()).filter(|&(_, slot)| writer.is_unusual(slot));
        let written = unusual.filter_map(|clause| writer.write(clause));
        let trimmed = written.map(|text| text.trim_matches([',', ' ']).to_owned());
        trimmed.filter(|text| !text.is_empty()).collect()
    }

    /// How many bytes [`Call::stored`] should have.
    pub fn stored_bytes_needed(&self, codec: Codec) -> usize {
        let own = self
            .codecs
            .refuses
            .iter()
            .map(|stream| stream.shows_within(codec));
        let members = self
            .members
            .iter()
            .map(|(_, loader)| loader.stored_bytes_needed(codec));
        own.chain(members).max().unwrap_or(0)
    }
}

impl Writer<'_> {
    fn write(&self, (text, slot): Clause) -> Option<String> {
        Some(text.replacen("{}", &self.value(slot)?, 1))
    }

    fn table(&self) -> Option<Dialect> {
        self.call.dialect.framing.dialect()
    }

    /// Whether the statement, as it is for this file, tells the loader `setting`.
    fn says(&self, setting: Slot) -> bool {
        let mut slots = self.template.clauses().map(|(_, slot)| slot);
        slots.any(|slot| slot.tells(setting) && self.value(slot).is_some())
    }

    fn obstacles(&self) -> Vec<Obstacle> {
        let (loader, call, dialect) = (self.loader, self.call, self.call.dialect);
        let format = dialect.format();
        if !loader.formats.contains(&format) {
            return vec![Obstacle::Format(format)];
        }
        let (parses, table) = (loader.parses_records(), self.table());
        let delimiter = dialect.framing.delimiter();
        let is_line_end = matches!(delimiter, Some(b"\n" | b"\r\n" | b"\r"));
        let has_title = dialect.skip_lines > 0 && !self.says(Slot::OneLineBeforeRows);
        let has_escape = table.and_then(Dialect::escape).is_some();
        // JSON has a null of its own.
        let nulls = if format == Format::Jsonl {
            0
        } else {
            call.nulls.len()
        };
        let needs = [
            (
                delimiter.is_some() && !is_line_end,
                Slot::Delimiter,
                Obstacle::Delimiter,
            ),
            (
                parses && table.is_some(),
                Slot::Separator,
                Obstacle::Separator,
            ),
            (parses && has_escape, Slot::Escape, Obstacle::Escape),
            (parses && has_title, Slot::Skip, Obstacle::Title),
            (
                parses && dialect.skip_footer > 0,
                Slot::Footer,
                Obstacle::Footer,
            ),
            (nulls == 1, Slot::Null, Obstacle::Null),
            (nulls > 1, Slot::Nulls, Obstacle::Nulls),
            (
                call.date_format.is_some(),
                Slot::DateFormat,
                Obstacle::DateFormat,
            ),
            (
                call.timestamp_format.is_some(),
                Slot::TimestampFormat,
                Obstacle::TimestampFormat,
            ),
        ];
        let unmet = needs
            .into_iter()
            .filter(|&(is_needed, slot, _)| is_needed && !self.says(slot));
        let mut obstacles: Vec<_> = unmet.map(|(_, _, obstacle)| obstacle).collect();
        if !loader.takes_encoding(dialect.encoding) {
            obstacles.push(Obstacle::Encoding(dialect.encoding));
        }
        if loader.loads_json_whole && call.is_typed() && call.columns.len() > 1 {
            obstacles.push(Obstacle::Members);
        }
        obstacles.extend(loader.codecs.obstacle(call));
        obstacles
    }

    /// Whether the loader's default for `slot`, and the habit of most files, are wrong for this one.
    fn is_unusual(&self, slot: Slot) -> bool {
        let (dialect, table) = (self.call.dialect, self.table());
        match slot {
            Slot::Separator => table.map(Dialect::separator).is_some_and(|separator| {
                separator != b',' && separator != self.loader.separators.usual
            }),
            Slot::Quote => table.is_some_and(|table| table.quote() != b'"'),
            Slot::Terminator
                if matches!(dialect.terminator, Some(Terminator::CrLf | Terminator::Cr)) =>
            {
                true
            }
            Slot::Encoding => dialect.encoding != Encoding::Utf8,
            Slot::Footer => true,
            _ if slot.tells(Slot::Escape) => table.and_then(Dialect::escape).is_some(),
            _ if slot.tells(Slot::Delimiter) => dialect.framing.delimiter().is_some(),
            _ if slot.tells(Slot::Skip) => dialect.skip_lines > 0,
            Slot::Codec => true,
            _ => false,
        }
    }
}

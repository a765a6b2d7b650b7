//! One way to load files into an engine.

use recspan_core::judge::{Code, Kinds, Rulebook};
use recspan_core::{Encoding, FindingKind, Format, Framing, Invalid};
use recspan_types::Grammar;

use crate::Pitfall;
use crate::codecs::{Codecs, Opener};
use crate::quirks::Quirks;
use crate::slot::{Slot, Template};

/// One way to load files: what it minds, and what it can be told.
#[derive(Clone, Copy, Debug)]
pub struct Loader {
    pub(crate) formats: &'static [Format],
    /// The faults for which it fails, or silently drops, tears or nulls a row.
    pub(crate) minds: &'static [FindingKind],
    /// The faults that it is assumed to mind, though its maker's pages do not say.
    pub precautions: &'static [FindingKind],
    pub(crate) quirks: Quirks,
    /// The settings that let a record with a fault load.
    pub(crate) cures: &'static [(Case, &'static str)],
    pub(crate) pitfalls: &'static [Pitfall],
    pub max_field_bytes: Option<u64>,
    pub max_columns: Option<u64>,
    pub max_compressed_bytes: Option<u64>,
    /// Of a file in which line breaks are allowed inside quotes.
    pub max_bytes_with_breaks: Option<u64>,
    pub(crate) separators: Separators,
    pub(crate) max_delimiter_bytes: usize,
    /// Those that it reads, with its names for them. Every loader reads UTF-8.
    pub(crate) encodings: &'static [(Encoding, &'static str)],
    pub(crate) codecs: Codecs,
    /// Whether a JSON line is one value, and its members are not matched to columns.
    pub loads_json_whole: bool,
    /// Whether every column must be of text.
    pub takes_only_text: bool,
    /// How it reads typed values, if it loads them.
    pub grammar: Option<&'static Grammar>,
    pub(crate) template: Template,
    /// In place of `template`, if the table and its types are known.
    pub(crate) typed_template: Option<Template>,
    /// Whether the statement for a known table creates it.
    pub defines_table: bool,
    /// The loaders that it stands for, each with its engine's title.
    pub(crate) members: &'static [(&'static str, &'static Loader)],
}

/// The faults that a cure is for.
#[derive(Debug)]
pub(crate) enum Case {
    Any(FindingKind),
    Just(Code),
    TooFewFields,
    TooManyFields,
}

/// The separators that a loader can be told.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separators {
    /// In UTF-8.
    pub max_bytes: usize,
    pub max_characters: usize,
    /// Bytes that it would take for something else.
    pub never: &'static [u8],
    /// What it assumes if it is told none.
    pub usual: u8,
}

impl Separators {
    pub const ANY: Self = Self {
        max_bytes: usize::MAX,
        max_characters: usize::MAX,
        never: b"\0",
        usual: b',',
    };
    pub const ONE_BYTE: Self = Self {
        max_bytes: 1,
        ..Self::ANY
    };
}

impl Loader {
    pub(crate) const PLAIN: Self = Self {
        formats: &[],
        minds: &[],
        precautions: &[],
        quirks: Quirks::NONE,
        cures: &[],
        pitfalls: &[],
        max_field_bytes: None,
        max_columns: None,
        max_compressed_bytes: None,
        max_bytes_with_breaks: None,
        separators: Separators::ONE_BYTE,
        max_delimiter_bytes: usize::MAX,
        encodings: &[],
        codecs: Codecs::NONE,
        loads_json_whole: false,
        takes_only_text: false,
        grammar: None,
        template: Template::EMPTY,
        typed_template: None,
        defines_table: false,
        members: &[],
    };

    /// The kinds of fault in a record that are findings.
    pub fn rejects(&self) -> Kinds {
        self.minds.iter().chain(self.precautions).copied().collect()
    }

    /// How it cuts a file that is written with `framing`.
    pub fn framing(&self, framing: &Framing) -> Result<Framing, Invalid> {
        let is_line_end = matches!(framing.delimiter(), Some(b"\n" | b"\r\n" | b"\r"));
        if !is_line_end || self.takes(Slot::Delimiter) {
            return self.quirks.framing(framing);
        }
        // A loader that cannot be told which line end counts, goes by all of them.
        self.quirks.framing(&match framing.dialect() {
            Some(table) => Framing::lines().with_csv(table)?,
            None => Framing::lines(),
        })
    }

    /// Has `book` read a file as this loader does.
    pub fn instruct(&self, book: &mut Rulebook) -> Result<(), Invalid> {
        book.framing = self.framing(&book.framing)?;
        self.quirks.apply(book);
        Ok(())
    }

    /// The setting that lets a record with this fault load.
    pub fn cure(&self, code: &Code) -> Option<&'static str> {
        let fits = |(case, _): &&(Case, &str)| match case {
            Case::Any(kind) => code.kind() == *kind,
            Case::Just(cured) => code == cured,
            Case::TooFewFields => matches!(code, Code::TooFewFields { .. }),
            Case::TooManyFields => matches!(code, Code::TooManyFields { .. }),
        };
        self.cures.iter().find(fits).map(|&(_, setting)| setting)
    }

    /// Whether its statement has a place for what `slot` says.
    pub fn takes(&self, slot: Slot) -> bool {
        match self.members {
            [] => self.typed_template.unwrap_or(self.template).takes(slot),
            members => members.iter().all(|(_, loader)| loader.takes(slot)),
        }
    }

    /// Whether its statement lists the columns even where no table is known.
    pub fn needs_columns(&self) -> bool {
        self.template.takes(Slot::Definitions) || self.template.takes(Slot::TypeMap)
    }

    /// Whether it can read a file in this encoding.
    pub fn takes_encoding(&self, encoding: Encoding) -> bool {
        match self.members {
            [] => {
                let decodes = self.rejects().has(FindingKind::InvalidEncoding);
                !decodes || encoding == Encoding::Utf8 || self.encoding_name(encoding).is_some()
            }
            members => (members.iter()).all(|(_, loader)| loader.takes_encoding(encoding)),
        }
    }

    /// The last encoding that it has this name for.
    pub fn encoding_named(&self, name: &str) -> Option<Encoding> {
        let mut known = self.encodings.iter();
        known
            .rfind(|(_, own)| own.eq_ignore_ascii_case(name))
            .map(|(encoding, _)| *encoding)
    }

    /// What a statement calls this codec, if it can be told it.
    pub fn codec_word(&self, codec: recspan_codec::Codec) -> Option<&'static str> {
        self.codecs.word(codec)
    }

    pub(crate) fn encoding_name(&self, encoding: Encoding) -> Option<&'static str> {
        let known = self.encodings.iter().find(|(known, _)| *known == encoding);
        known.map(|&(_, name)| name)
    }

    /// What opens its files, if that is Hadoop's code.
    pub fn opener(&self) -> Option<Opener> {
        self.codecs.opener()
    }

    /// Whether it looks inside a record, or only hands it on.
    pub(crate) fn parses_records(&self) -> bool {
        let rejects = self.rejects();
        rejects.has(FindingKind::FieldCount) || rejects.has(FindingKind::InvalidJson)
    }
}

//! The load of one file.

use recspan_core::judge::{Kinds, Rulebook};
use recspan_core::{Dialect, FileDialect, FindingKind, Format};

use super::formats::{self, Evidence, Loader};
use super::{Engine, Limit, Load, Opener, rules};
use crate::error::Result;

/// How one file is read, the rules that it is held to, and what is needed to explain them.
#[derive(Clone, Debug)]
pub(crate) struct FileLoad {
    pub dialect: FileDialect,
    pub book: Rulebook,
    pub limit: Limit,
    /// Set if an engine was named, with its way to load this format.
    pub engine: Option<&'static Engine>,
    pub loader: Option<&'static Loader>,
    pub allows_wrong_format: bool,
    pub(super) given_settings: Vec<&'static str>,
}

impl Load {
    /// The load of a file whose dialect is known.
    pub(crate) fn with_dialect(&self, dialect: FileDialect) -> Result<FileLoad> {
        let format = match dialect.format() {
            Format::Csv => formats::Format::Csv,
            Format::Text => formats::Format::Text,
            Format::Jsonl => formats::Format::Json,
            _ => formats::Format::Lines,
        };
        let loader = self.engine.map(|engine| Loader::of(engine.name(), format));
        let mut book = rules::rulebook(self, &dialect, loader)?;
        let of_files = self
            .kinds_of_whole_files(&dialect)
            .without(Kinds::of(&self.allow));
        book.rejects = book.rejects.with(of_files);
        Ok(FileLoad {
            book,
            given_settings: self.given_settings(),
            dialect,
            limit: self.limit(),
            engine: self.engine,
            loader,
            allows_wrong_format: self.allow.contains(&FindingKind::WrongFormat),
        })
    }

    /// The loader's call that the named engine's rules hold for.
    #[doc(hidden)]
    pub fn assumption(&self) -> Option<String> {
        self.with_dialect(self.given_dialect().ok()?)
            .ok()?
            .assumption()
    }
}

impl FileLoad {
    /// Whether the loader can be told this encoding.
    pub fn takes_encoding(&self, _encoding: recspan_core::Encoding) -> bool {
        true
    }

    pub fn rejects(&self, kind: FindingKind) -> bool {
        self.book.rejects.has(kind)
    }

    /// What opens the engine's files, if that chooses their codec by their names.
    pub fn opener(&self) -> Option<Opener> {
        match self.engine?.name() {
            "spark" => Some(Opener::SparkSql),
            "hadoop" => Some(Opener::Hadoop),
            _ => None,
        }
    }

    /// The call that the engine's rules hold for, and how they are known.
    fn assumption(&self) -> Option<String> {
        let loader = self.loader?;
        let caveat = match loader.evidence {
            Evidence::Run => "",
            Evidence::Read => " (by the makers' documentation; not run)",
        };
        let call = match (self.dialect.format(), loader.without_quotes) {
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
        let escape = match self.dialect.format() {
            Format::Csv if has_escape => ", and with the file's escape",
            _ => "",
        };
        Some(call + header + escape + caveat)
    }
}

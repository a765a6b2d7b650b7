//! The load of one file.

use recspan_core::judge::{Kinds, Rulebook};
use recspan_core::{Encoding, FileDialect, FindingKind};
use recspan_engine::{Loader, Opener};

use super::{Engine, Limit, Load, Schema, rules};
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
    pub(super) schema: Option<Schema>,
    pub(super) allowed: Kinds,
    /// The given limit on a record's length, if it is above the engine's.
    pub(super) raised_limit: Option<u64>,
    pub(super) given_settings: Vec<&'static str>,
}

impl Load {
    /// The load of a file whose dialect is known.
    pub(crate) fn with_dialect(&self, dialect: FileDialect) -> Result<FileLoad> {
        let engine = self
            .engine
            .map(|engine| engine.for_format(dialect.format()));
        let loader = engine.map(|engine| engine.loader(dialect.format()));
        let limit = self.limit_for(engine);
        let mut book = rules::rulebook(self, &dialect, limit, loader)?;
        let of_files = self
            .kinds_of_whole_files(&dialect)
            .without(Kinds::of(&self.allow));
        book.rejects = book.rejects.with(of_files);
        self.add_table(&mut book, &dialect, loader)?;
        Ok(FileLoad {
            book,
            schema: self.schema.clone(),
            given_settings: self.given_settings(),
            dialect,
            limit,
            engine,
            allowed: Kinds::of(&self.allow),
            raised_limit: (self.max_length)
                .filter(|&bytes| engine.is_some_and(|engine| bytes > engine.length.bytes(0))),
            loader,
            allows_wrong_format: self.allow.contains(&FindingKind::WrongFormat),
        })
    }
}

impl FileLoad {
    /// Whether the loader can be told this encoding.
    pub fn takes_encoding(&self, encoding: Encoding) -> bool {
        self.loader
            .is_none_or(|loader| loader.takes_encoding(encoding))
    }

    pub fn rejects(&self, kind: FindingKind) -> bool {
        self.book.rejects.has(kind)
    }

    /// What opens the engine's files, if that chooses their codec by their names.
    pub fn opener(&self) -> Option<Opener> {
        self.loader?.opener()
    }
}

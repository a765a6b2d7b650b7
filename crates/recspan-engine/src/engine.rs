//! A system that loads files.

use recspan_core::Format;

use crate::syntax::Syntax;
use crate::tables::Tables;
use crate::{Length, Loader};

/// A system that loads records, and refuses some or dies on them.
#[derive(Clone, Copy)]
pub struct Engine {
    pub(crate) name: &'static str,
    /// What its makers call it.
    #[doc(hidden)]
    pub title: &'static str,
    pub(crate) evidence: Evidence,
    #[doc(hidden)]
    pub length: Length,
    /// How its SQL spells names and text.
    #[doc(hidden)]
    pub syntax: Syntax,
    /// How it defines a table, if it has SQL.
    #[doc(hidden)]
    pub tables: Option<Tables>,
    pub(crate) loaders: &'static [Loader],
    /// The engines that this name stands for, each for the formats that it loads.
    pub(crate) variants: &'static [Engine],
    /// What a file is read as unless the options say otherwise.
    #[doc(hidden)]
    pub usual_format: Option<Format>,
}

/// How an engine's rules are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// The tests load files into it.
    Run,
    /// From its maker's documentation.
    Read,
}

impl Engine {
    pub(crate) const PLAIN: Self = Self {
        name: "",
        title: "",
        evidence: Evidence::Read,
        length: Length::of(u64::MAX, ""),
        syntax: Syntax::STANDARD,
        tables: None,
        loaders: &[],
        variants: &[],
        usual_format: None,
    };

    /// The name that `--engine` and [`FromStr`](std::str::FromStr) take.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Where its limit on a record's length is known from.
    pub fn source(&self) -> &'static str {
        self.length.source
    }

    /// Whether the tests load files into it. If not, its rules are from its maker's documentation.
    pub fn is_tested(&self) -> bool {
        self.evidence == Evidence::Run
    }

    /// Whether the limit on a record's length follows from the size of a JVM's heap.
    pub fn has_heap(&self) -> bool {
        self.length.follows_heap()
    }

    /// Whether it has a way to load files of this format.
    #[doc(hidden)]
    pub fn reads(&self, format: Format) -> bool {
        self.loader(format).formats.contains(&format)
    }

    /// The engine that this name stands for when a file has this format.
    #[doc(hidden)]
    pub fn for_format(&self, format: Format) -> &Self {
        let variant = self.variants.iter().find(|engine| engine.reads(format));
        variant.or(self.variants.first()).unwrap_or(self)
    }

    /// Its way to load this format. If it has none, the one returned meets an obstacle.
    #[doc(hidden)]
    pub fn loader(&self, format: Format) -> &'static Loader {
        let loaders = self.for_format(format).loaders;
        let reads = |loader: &&Loader| loader.formats.contains(&format);
        loaders.iter().find(reads).unwrap_or(&loaders[0])
    }
}

/// The name alone, since `clean --resume` compares this text between runs.
impl std::fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

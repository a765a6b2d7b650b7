//! The commands.

use std::fmt;
use std::str::FromStr;

use crate::Error;

macro_rules! verbs {
    ($($(#[$doc:meta])* $verb:ident = $name:literal in $set:ident,)*) => {
        /// A command of `recspan`, which is also a function of the Python package.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Verb {
            $($(#[$doc])* $verb,)*
        }

        impl Verb {
            /// Every command, in the order of the help.
            pub const ALL: &[Self] = &[$(Self::$verb),*];

            /// The name that [`FromStr`] takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$verb => $name,)*
                }
            }
        }

        /// Sets of commands, with a bit for each.
        pub(super) mod sets {
            $(pub const $set: u32 = 1 << super::Verb::$verb as u32;)*
            pub const ALL: u32 = $($set)|*;
            /// Those that take paths, and cut the files into records.
            pub const READERS: u32 = ALL & !RESTORE;
            /// Those that hold records to rules.
            pub const JUDGES: u32 = CHECK | CLEAN | CONVERT | REPORT;
            /// Those that plan splits.
            pub const PLANNERS: u32 = SPLITS | VERIFY | REPORT;
            /// Those that need `out`.
            pub const WRITERS: u32 = CLEAN | CONVERT | RESTORE | SHARD | REPORT;
        }
    };
}

verbs! {
    /// Counts records and measures their lengths.
    Stats = "stats" in STATS,
    /// Shows how HDFS stores each file.
    Blocks = "blocks" in BLOCKS,
    /// Shows how a job divides the files among its tasks.
    Splits = "splits" in SPLITS,
    /// Gives the records of a split, or one record.
    Read = "read" in READ,
    /// Tells whether a job reads each record exactly once.
    Verify = "verify" in VERIFY,
    /// Finds the records that would make a load fail.
    Check = "check" in CHECK,
    /// Copies files without those records.
    Clean = "clean" in CLEAN,
    /// Does the same, and writes the rows anew as plain CSV.
    Convert = "convert" in CONVERT,
    /// Joins cleaned files and their quarantine into the originals.
    Restore = "restore" in RESTORE,
    /// Infers a table from every row.
    Schema = "schema" in SCHEMA,
    /// Cuts files between records, into shards that each load alone.
    Shard = "shard" in SHARD,
    /// Writes an HTML page.
    Report = "report" in REPORT,
}

impl Verb {
    pub(super) fn is_in(self, set: u32) -> bool {
        set & 1 << self as u32 != 0
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Verb {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let verb = Self::ALL.iter().find(|verb| verb.name() == name);
        verb.copied()
            .ok_or_else(|| Error::invalid(format!("there is no command {name:?}")))
    }
}

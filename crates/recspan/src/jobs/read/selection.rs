//! Which records of a file to read.

use crate::error::{Error, Result};

/// Which records of a file to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// Every record.
    All,
    /// Those that a split of the stored bytes owns.
    Split {
        /// The offset of the split's first stored byte.
        start: u64,
        /// The split's stored bytes.
        length: u64,
    },
    /// The one with this number, counted from 1.
    Number(u64),
    /// The one that holds this offset of the content, in its value or its terminator.
    At(u64),
    /// The one that holds the first byte of this line. Lines count from 1, and end at LF.
    Line(u64),
    /// One record and its neighbours, from [`Self::with_context`].
    Around(Neighbourhood),
}

/// One record, and how many on either side of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbourhood {
    pub(super) centre: Landmark,
    pub(super) context: u64,
}

/// What one record is known by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Landmark {
    Number(u64),
    Offset(u64),
    Line(u64),
}

impl Selection {
    /// Adds up to `context` records on either side of a selection of one record. Each
    /// [`Record`](crate::Record) then has its `number` and `line`.
    pub fn with_context(self, context: u64) -> Result<Self> {
        let centre = match self {
            Self::Number(number) => Landmark::Number(number),
            Self::At(offset) => Landmark::Offset(offset),
            Self::Line(line) => Landmark::Line(line),
            Self::Around(around) => around.centre,
            Self::All | Self::Split { .. } => {
                return Err(Error::invalid(
                    "context goes around one record; choose it by its line, its number or an offset",
                ));
            }
        };
        Ok(Self::Around(Neighbourhood { centre, context }))
    }
}

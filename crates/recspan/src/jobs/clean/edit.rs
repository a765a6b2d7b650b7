//! What the judge tells the copier.

use std::ops::Range;

use recspan_core::Terminator;

use super::CleanOptions;
use crate::content::Backlog;
use crate::content::Input;
use crate::error::Result;
use crate::load::FileLoad;

/// The reason for removing what follows the last whole record before damage.
pub(super) const CUT_SHORT: &str = "cut_short";

/// What the judge of one file goes by.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub input: &'a Input,
    pub policy: &'a FileLoad,
    pub options: &'a CleanOptions,
}

/// A change to the content. Offsets are those of the original.
pub(super) enum Edit {
    /// Moves bytes to the quarantine.
    Remove {
        range: Range<u64>,
        /// The record that they belong to, from 1.
        number: u64,
        /// The line of the first finding in them, from 1.
        line: u64,
        /// How many lines they touch.
        lines: u64,
        /// The name of a kind of finding, or of another cause.
        reason: &'static str,
    },
    /// Ends a rescued JSON value.
    Terminate { offset: u64, terminator: Terminator },
}

/// Takes the next edits, in order, and an offset before which no later edit falls. It releases the
/// bytes before that offset. The last call gives the end of the content.
pub(super) type HandOver<'a> = dyn FnMut(&[Edit], u64, &mut Backlog) -> Result<()> + 'a;

/// The judge's counts for one file.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Verdicts {
    #[serde(rename = "kept_records")]
    pub kept: u64,
    #[serde(rename = "quarantined_records")]
    pub quarantined: u64,
    #[serde(rename = "rescued_records")]
    pub rescued: u64,
    /// The lines that the quarantined records touch.
    pub quarantined_lines: u64,
}

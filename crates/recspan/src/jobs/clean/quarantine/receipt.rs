//! A receipt is the manifest of one input. It appears just before that input's files do.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::lines::{Bytes, Header, InputLine, Line, Removal, Replacement, short_name};
use super::manifest::ManifestWriter;
use crate::error::Result;
use crate::run::target::Target;

/// The folder of the receipts, in the quarantine.
pub const FOLDER: &str = "receipts";
/// The most bytes of content in one line.
pub const BYTES_PER_LINE: usize = 16 << 10;
/// The most lengths or steps in one.
const RUN_PER_LINE: usize = 1024;

/// Where in the quarantine the receipt for the clean file `name` goes.
pub fn name_for(name: &Path) -> PathBuf {
    format!("{FOLDER}/{}.recspan", short_name(name)).into()
}

/// Notes an input's edits, and like ones as runs.
pub struct Receipt<'a> {
    writer: ManifestWriter<'a>,
    /// The last line, which the next edit may join.
    open: Option<Line>,
    /// The last offset and the bytes, old and new, of an open replacement.
    replaced: (u64, Vec<u8>, Vec<u8>),
}

impl<'a> Receipt<'a> {
    pub fn new(quarantine: &'a Target, header: &Header, input: InputLine) -> Result<Self> {
        Ok(Self {
            writer: ManifestWriter::new(quarantine, name_for(&input.name.path()?), header),
            open: Some(Line::Input(input)),
            replaced: Default::default(),
        })
    }

    pub fn note_heading(&mut self, heading: &[u8]) -> Result<()> {
        let mut pieces = heading.chunks(BYTES_PER_LINE).map(Bytes::of);
        pieces.try_for_each(|text| self.note(Line::Heading { text }))
    }

    pub fn note_removal(&mut self, next: Removal) -> Result<()> {
        if let Some(Line::Removed(run)) = &mut self.open
            && let count = run.lengths.len().max(1) as u64
            && (
                run.offset + run.length,
                run.number + count,
                run.line + count,
            ) == (next.offset, next.number, next.line)
            && (run.lines, next.lines) == (count, 1)
            && run.faults == next.faults
            && run.lacks.is_none()
            && next.lacks.is_none()
            && run.lengths.len() < RUN_PER_LINE
        {
            if run.lengths.is_empty() {
                run.lengths.push(run.length);
            }
            run.lengths.push(next.length);
            (run.length, run.lines) = (run.length + next.length, run.lines + 1);
            return Ok(());
        }
        self.note(Line::Removed(next))
    }

    pub fn note_replacement(
        &mut self,
        offset: u64,
        old: &[u8],
        new: &[u8],
        reason: &'static str,
    ) -> Result<()> {
        let (last, last_old, last_new) = &mut self.replaced;
        let distance = offset - std::mem::replace(last, offset);
        if let Some(Line::Replaced(run)) = &mut self.open
            && (&last_old[..], &last_new[..], &*run.reason) == (old, new, reason)
            && run.steps.len() < RUN_PER_LINE
        {
            match run.steps.last_mut() {
                Some((usual, times)) if *usual == distance => *times += 1,
                _ => run.steps.push((distance, 1)),
            }
            return Ok(());
        }
        old.clone_into(last_old);
        new.clone_into(last_new);
        self.note(Line::Replaced(Replacement {
            offset,
            old: Bytes::of(old),
            new: Bytes::of(new),
            reason: reason.into(),
            steps: Vec::new(),
        }))
    }

    /// Ends it with the line `last`, and tells where the input's lines are.
    pub fn commit(mut self, last: &Line) -> Result<Range<u64>> {
        let open = self.open.iter().chain([last]);
        open.into_iter()
            .try_for_each(|line| self.writer.write(&line.text()))?;
        self.writer.commit()
    }

    fn note(&mut self, line: Line) -> Result<()> {
        let closed = self.open.replace(line);
        closed.map_or(Ok(()), |line| self.writer.write(&line.text()))
    }
}

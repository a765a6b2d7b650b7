//! Makes the judge's edits: copies each byte to the clean file or to the quarantine.

use std::io::Write;

use crc32fast::Hasher;
use recspan_codec::Encoder;
use recspan_core::{BOM, Framing};
use recspan_source::Upload;

use super::changed_meanwhile;
use super::edit::Edit;
use super::lines::{Ending, Insertion, Line};
use super::output::Output;
use crate::content::Backlog;
use crate::error::Result;
use crate::rows::Emit;

/// Like insertions share a line of the manifest, up to this many.
const OFFSETS_PER_LINE: usize = 256;

/// Starts the file of quarantined bytes, which most inputs never need.
type CreateRecords<'a> = Box<dyn Fn() -> Result<Upload> + 'a>;

pub(super) struct Copier<'a> {
    framing: &'a Framing,
    position: u64,
    checksum: Hasher,

    clean: Encoder<Output>,
    /// Whether a reader waits for the clean bytes.
    is_stream: bool,
    kept_bytes: u64,
    last_kept: Option<u8>,
    /// Whether the next kept byte gets a new neighbour.
    at_seam: bool,
    /// Not yet in the manifest.
    insertions: Option<(Insertion, &'a [u8], Vec<u64>)>,

    create_records: CreateRecords<'a>,
    records: Option<Upload>,
    quarantined_bytes: u64,
    quarantined_checksum: Hasher,
}

impl<'a> Copier<'a> {
    pub fn new(
        framing: &'a Framing,
        clean: Encoder<Output>,
        is_stream: bool,
        create_records: CreateRecords<'a>,
    ) -> Self {
        Self {
            framing,
            position: 0,
            checksum: Hasher::new(),
            clean,
            kept_bytes: 0,
            last_kept: None,
            at_seam: false,
            insertions: None,
            create_records,
            is_stream,
            records: None,
            quarantined_bytes: 0,
            quarantined_checksum: Hasher::new(),
        }
    }

    /// Makes `edits`, copies all else up to `decided`, and gives `note` the lines for the manifest.
    pub fn apply(
        &mut self,
        edits: &[Edit],
        decided: u64,
        backlog: &mut Backlog,
        note: &mut Emit<Line>,
    ) -> Result<()> {
        for edit in edits {
            match *edit {
                Edit::Remove {
                    ref range,
                    number,
                    line,
                    lines,
                    reason,
                } => {
                    self.keep_until(range.start, backlog, note)?;
                    self.quarantine_until(range.end, backlog)?;
                    self.note_insertions(note)?;
                    note(Line::Removed {
                        offset: range.start,
                        length: range.end - range.start,
                        number,
                        line,
                        lines,
                        reason: reason.into(),
                    })?;
                }
                Edit::Terminate { offset, terminator } => {
                    self.keep_until(offset, backlog, note)?;
                    self.insert(
                        self.framing.spelling(terminator),
                        Insertion::JsonTerminator,
                        note,
                    )?;
                }
            }
        }
        self.keep_until(decided, backlog, note)?;
        if self.is_stream {
            self.clean.flush()?;
        }
        Ok(())
    }

    /// Adds its figures to `ending`, and returns the quarantined and the clean file, uncommitted.
    pub fn finish(
        mut self,
        ending: &mut Ending,
        note: &mut Emit<Line>,
    ) -> Result<(Option<Upload>, Output)> {
        if self.position != ending.content_bytes {
            return Err(changed_meanwhile());
        }
        self.note_insertions(note)?;
        let mut clean = self.clean.finish()?;
        // A full disk should show before anything is committed.
        clean.flush()?;
        self.records.iter_mut().try_for_each(Write::flush)?;
        ending.content_crc32 = self.checksum.finalize();
        ending.quarantined_crc32 = self.quarantined_checksum.finalize();
        ending.kept_bytes = self.kept_bytes;
        ending.quarantined_bytes = self.quarantined_bytes;
        ending.stored_bytes = clean.bytes;
        Ok((self.records, clean))
    }

    fn keep_until(&mut self, end: u64, backlog: &mut Backlog, note: &mut Emit<Line>) -> Result<()> {
        if end > self.position && std::mem::take(&mut self.at_seam) {
            self.mend_seam(backlog, note)?;
        }
        let reached = backlog.drain(self.position..end, |bytes| {
            self.checksum.update(bytes);
            self.last_kept = bytes.last().copied();
            Ok(self.clean.write_all(bytes)?)
        })?;
        self.kept_bytes += reached - self.position;
        self.move_to(reached, end)
    }

    fn quarantine_until(&mut self, end: u64, backlog: &mut Backlog) -> Result<()> {
        let records = match &mut self.records {
            Some(records) => records,
            none => none.insert((self.create_records)()?),
        };
        let reached = backlog.drain(self.position..end, |bytes| {
            self.checksum.update(bytes);
            self.quarantined_checksum.update(bytes);
            Ok(records.write_all(bytes)?)
        })?;
        self.quarantined_bytes += reached - self.position;
        self.at_seam = true;
        self.move_to(reached, end)
    }

    fn move_to(&mut self, reached: u64, wanted: u64) -> Result<()> {
        self.position = reached;
        if reached < wanted {
            Err(changed_meanwhile())
        } else {
            Ok(())
        }
    }

    /// Keeps the next record from being read differently now that its neighbour is gone.
    fn mend_seam(&mut self, backlog: &mut Backlog, note: &mut Emit<Line>) -> Result<()> {
        if self.framing.record_length().is_some() {
            return Ok(());
        }
        let next = backlog.at(self.position, BOM.len())?;
        match self.last_kept {
            None if next.starts_with(BOM) => self.insert(BOM, Insertion::ProtectiveBom, note),
            Some(b'\r') if next.starts_with(b"\n") && self.framing.delimiter().is_none() => {
                self.insert(b"\n", Insertion::TerminatorChangedToCrlf, note)
            }
            _ => Ok(()),
        }
    }

    fn insert(&mut self, bytes: &'a [u8], reason: Insertion, note: &mut Emit<Line>) -> Result<()> {
        self.clean.write_all(bytes)?;
        self.kept_bytes += bytes.len() as u64;
        self.last_kept = bytes.last().copied();
        let joins = |(earlier_reason, earlier_bytes, offsets): &(Insertion, &[u8], Vec<u64>)| {
            (*earlier_reason, *earlier_bytes) == (reason, bytes) && offsets.len() < OFFSETS_PER_LINE
        };
        if !self.insertions.as_ref().is_some_and(joins) {
            self.note_insertions(note)?;
        }
        self.insertions
            .get_or_insert((reason, bytes, Vec::new()))
            .2
            .push(self.position);
        Ok(())
    }

    fn note_insertions(&mut self, note: &mut Emit<Line>) -> Result<()> {
        let line = |(reason, bytes, offsets)| Line::Inserted {
            offsets,
            hex: hex::encode::<&[u8]>(bytes),
            reason,
        };
        self.insertions.take().map(line).map_or(Ok(()), note)
    }
}

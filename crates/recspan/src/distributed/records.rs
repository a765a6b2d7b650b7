//! Reads the records of a task, with exact boundaries and offsets.

use std::sync::Arc;

use recspan_codec::Codec;
use recspan_source::Source;

use super::wire::Failure;
use super::{File, Purpose, RecordBatch, Scan, Split, Task, Values};
use crate::RecordReader;
use crate::content::Input;
use crate::error::{Error, Result};
use crate::run::job::Job;
use crate::text::counted;

/// Large enough that passing a batch between processes costs little.
const SENT_BATCH_BYTES: usize = 2 << 20;

impl Scan {
    /// The longest record that is given a value, if this scan was made for reading.
    pub fn max_length(&self) -> Option<u64> {
        match self.purpose {
            Purpose::Read { max_length } => Some(max_length),
            _ => None,
        }
    }

    /// The records of `task`, to be taken a batch at a time on the caller's thread.
    pub fn records(&self, task: Task, values: Values) -> Result<Records> {
        let Some(max_length) = self.max_length() else {
            return Err(Error::invalid("this scan was not made for reading"));
        };
        Ok(Records {
            scan: self.clone(),
            splits: task.splits.into_iter(),
            open: None,
            values,
            max_length,
        })
    }

    /// Gives `emit` all records of `task`. It fails at the first file that does.
    pub fn read(&self, task: Task, mut emit: impl FnMut(RecordBatch) -> Result<()>) -> Result<()> {
        let mut records = self.records(task, Values::Short)?;
        let mut batch = RecordBatch::default();
        while records.fill(&mut batch, SENT_BATCH_BYTES)? {
            emit(std::mem::take(&mut batch))?;
        }
        Ok(())
    }
}

/// The records of a task that have not been taken yet.
pub struct Records {
    scan: Scan,
    splits: std::vec::IntoIter<(u64, Result<Split, Failure>)>,
    open: Option<OpenSplit>,
    values: Values,
    max_length: u64,
}

impl Records {
    /// Replaces `batch` with the next records, and tells whether there were any. The batch ends
    /// with the record that takes it to `full_bytes`, or with its split.
    pub fn fill(&mut self, batch: &mut RecordBatch, full_bytes: usize) -> Result<bool> {
        loop {
            let mut open = match self.open.take() {
                Some(open) => open,
                None => match self.splits.next() {
                    Some((_, Ok(split))) => OpenSplit::new(&self.scan, &split)
                        .map_err(|error| split.file.name_in(error))?,
                    Some((_, Err(failure))) => return Err(failure.into()),
                    None => return Ok(false),
                },
            };
            batch.reset(&open.input.path);
            let name_file = |error| open.file.name_in(error);
            while let Some(piece) = open.reader.next_piece().map_err(name_file)? {
                batch.add(&piece, self.values, self.max_length);
                if batch.is_full(full_bytes) {
                    self.open = Some(open);
                    return Ok(true);
                }
            }
            open.check_end(&self.scan).map_err(name_file)?;
            if batch.records > 0 {
                return Ok(true);
            }
        }
    }
}

struct OpenSplit {
    file: File,
    input: Input,
    source: Arc<dyn Source>,
    reader: RecordReader,
}

impl OpenSplit {
    fn new(scan: &Scan, split: &Split) -> Result<Self> {
        let mut job = Job::new(&scan.inputs)?;
        job.cores = 1;
        let input = scan.find(split)?;
        let (source, stored) = (input.entry.open()?, (split.stored.start, split.stored.end));
        let reader = RecordReader::of_open_file(&job, (&input, &source), stored, split.entrance)?;
        Ok(Self {
            file: split.file.clone(),
            input,
            source,
            reader,
        })
    }

    /// Fails if the records that were read are not all that the split holds.
    fn check_end(&self, scan: &Scan) -> Result<()> {
        self.source.check_unchanged()?;
        let content_bytes = match self.input.codec {
            Codec::None => self.input.entry.size(),
            _ => self.reader.position(),
        };
        if let Some((bytes, length)) = content_bytes.zip(scan.measure.framing.record_length())
            && let partial @ 1.. = bytes % length
        {
            return Err(Error::invalid(format!(
                "the content ends {} into a record of {length}; check record_length, or take that off with `clean`",
                counted(partial, "byte")
            )));
        }
        Ok(())
    }
}

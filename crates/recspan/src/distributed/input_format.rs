//! Tasks for splits that Hadoop has planned, as an input format gets them.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::Path;

use recspan_codec::Codec;
use recspan_core::{Checkpoint, State};

use super::{File, Scan, Split, Task};
use crate::RecordReader;
use crate::content::Input;
use crate::error::Result;
use crate::run::job::Job;

impl Scan {
    /// Whether a file of this name is decompressed.
    pub fn decodes(&self, name: &OsStr) -> bool {
        self.codec_of(name) != Codec::None
    }

    /// Whether a file of this name can be read in splits that know nothing of each other.
    pub fn splits_independently(&self, name: &OsStr) -> bool {
        match self.codec_of(name) {
            Codec::None => true,
            Codec::Bzip2 => self.can_start_in_any_block(),
            _ => false,
        }
    }

    /// The task that reads one split. It finds its first record by looking back.
    ///
    /// In bzip2 its offsets count from the split's start, as Hadoop's keys do. True ones would take
    /// decoding all before it.
    pub fn task_for(&self, address: &OsStr, stored: Range<u64>) -> Result<Task> {
        let input = Input::new(self.inputs.storage.entry(address)?, self.inputs.codec);
        let start = stored.start;
        let is_later_block = input.codec == Codec::Bzip2 && start > 0;
        let entrance = (is_later_block && self.can_start_in_any_block())
            .then(|| (start, State::at(&self.measure.framing, start)));
        Ok(self.task(&input, stored, entrance))
    }

    /// The tasks for all `splits` of a file, in order, if they are better planned together.
    ///
    /// In CSV without quotes, a split on its own looks back to the start of the file. Here each
    /// looks back no further than the one before it, so no byte is read twice.
    pub fn tasks_for(&self, address: &OsStr, splits: &[Range<u64>]) -> Result<Option<Vec<Task>>> {
        if splits.len() < 2 || !self.may_look_far_back() || self.decodes(address) {
            return Ok(None);
        }
        let input = Input::new(self.inputs.storage.entry(address)?, self.inputs.codec);
        let (job, source) = (Job::new(&self.inputs)?, input.entry.open()?);
        let entrances = RecordReader::entrances(&job, (&input, &source), splits)?;
        let task = |split: &Range<u64>| {
            self.task(&input, split.clone(), entrances.get(&split.start).copied())
        };
        Ok(Some(splits.iter().map(task).collect()))
    }

    fn codec_of(&self, name: &OsStr) -> Codec {
        (self.inputs.codec).unwrap_or_else(|| Codec::from_path(Path::new(name)))
    }

    fn can_start_in_any_block(&self) -> bool {
        let framing = &self.measure.framing;
        framing.has_terminators() && !framing.depends_on_earlier_bytes()
    }

    /// Such a task is only read, so it needs no place among other splits.
    fn task(&self, input: &Input, stored: Range<u64>, entrance: Option<(u64, State)>) -> Task {
        // Reading takes no more than these two from a checkpoint.
        let entrance = entrance.map(|(offset, state)| {
            let mut checkpoint = Checkpoint::start(&self.measure.framing);
            (checkpoint.offset, checkpoint.state) = (offset, state);
            checkpoint
        });
        let split = Split {
            file: File {
                path: input.path.as_os_str().into(),
                codec: input.codec.name().into(),
                splits: 1,
            },
            address: input.entry.address().into(),
            version: input.entry.version().unwrap_or_default(),
            index: 0,
            stored,
            entrance,
        };
        Task {
            splits: vec![(0, Ok(split))],
        }
    }
}

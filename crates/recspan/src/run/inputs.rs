//! The options that every job takes.

use std::ffi::OsString;
use std::fmt::Debug;
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;

use recspan_codec::Codec;
use recspan_source::{ListOptions, Storage};

use crate::load::Load;
use crate::rows::Retry;
use crate::{FilePath, Progress, Row};

/// The files of a job, and how to read them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inputs {
    /// Files, directories, Hadoop globs and URLs; `-` is standard input.
    pub paths: Vec<OsString>,
    /// Which files of a directory or a glob are taken.
    pub list: ListOptions,
    /// Holds the settings of remote stores, and the connections to them.
    pub storage: Storage,
    /// How the files are written, and what their records must pass.
    pub load: Load,
    /// Overrides each file's extension.
    pub codec: Option<Codec>,
    /// By default one for each core, and at least 8 for remote files.
    pub threads: Option<NonZeroUsize>,
    /// The bytes that a thread takes at a time. By default it follows from the file's size.
    pub segment_size: Option<NonZeroU64>,
    /// Counts the bytes that have been read, and cancels the job.
    pub progress: Progress,
    /// Set if all content is turned into UTF-8 from this.
    pub(crate) transcoding: Option<&'static encoding_rs::Encoding>,
    /// Set by a front that has a command line to advise.
    pub(crate) commands: Option<Arc<dyn Commands>>,
}

/// Spells the commands that advice gives.
pub(crate) trait Commands: Debug + Send + Sync {
    /// The command that follows `retry` on `path` alone.
    fn retry(&self, path: &FilePath, retry: &Retry) -> String;
}

impl Inputs {
    /// The most `threads` that a job takes.
    pub const MAX_THREADS: usize = 1024;

    /// These paths, with nothing said of their load.
    pub fn new(paths: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            list: ListOptions::default(),
            storage: Storage::new(Default::default()),
            load: Load::default(),
            codec: None,
            threads: None,
            segment_size: None,
            progress: Progress::default(),
            transcoding: None,
            commands: None,
        }
    }

    /// Ends the message of a row that suggests options with the whole command to run next.
    pub(crate) fn complete_advice(&self, row: &mut Row) {
        let (path, message, retry) = match row {
            Row::Note(note) => (&note.path, &mut note.message, &note.retry),
            Row::Finding(finding) => (&finding.path, &mut finding.message, &finding.retry),
            _ => return,
        };
        if let (Some(commands), Some(retry)) = (&self.commands, retry) {
            *message += &format!("; run: {}", commands.retry(path, retry));
        }
    }

    /// Lists the files to add up their sizes. It is `None` if one is a pipe.
    pub fn stored_bytes(&self) -> Option<u64> {
        let mut entries = self
            .paths
            .iter()
            .flat_map(|path| self.storage.list(path, &self.list))
            .flatten();
        entries.try_fold(0_u64, |total, entry| total.checked_add(entry.size()?))
    }
}

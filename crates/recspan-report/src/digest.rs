//! What the page shows of the files, in bounded memory however many files and findings there are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use recspan::{
    CheckedFile, Error, Figures, FilePath, FileStats, Finding, FindingKind, Layout, Remedy, Row,
};

use crate::details::{CAUSE_CHARACTERS, Details};
use crate::fixes::Fixes;
use crate::html::shortened;
use crate::reading;
use crate::words::is_of_whole_file;

const TABLE_FILES: usize = 5000;
const NOTABLE_FILES: usize = 24;
/// A map takes a second pass over its file, so few files get one for their size alone.
const NOTABLE_SOUND_FILES: usize = 3;
const ERRORS: usize = 100;
const FILE_PROBLEMS: usize = 10;

/// The gravest thing to say of a file. The gravest of all comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Unreadable,
    /// It is something other than it was read as, so its figures mean nothing.
    Misread,
    Failing,
    /// It has notes.
    Doubtful,
    Empty,
    Passing,
}

impl Status {
    pub fn rank(self) -> u8 {
        self as u8
    }
}

#[derive(Default)]
pub struct Digest {
    /// The rows of the table of files, gravest first once finished.
    pub table: Vec<Listed>,
    /// The files that are shown in full.
    pub notable: Vec<Notable>,
    pub errors: Vec<Error>,
    pub fixes: Fixes,
    /// The first findings on whole files that no layout sums up, and the number of all.
    pub file_problems: (Vec<Finding>, u64),
    pub layouts: Vec<Layout>,
    /// That of the first file that has one.
    pub statement: Option<String>,
    /// What the table asks of its rows, and was not tested.
    pub unchecked: Vec<String>,
    /// What the files were read as, up to a few different ways.
    pub readings: Vec<String>,
    pub total: Option<Figures>,
    by_status: [u64; Status::Passing as usize + 1],
    pub findings: u64,
    /// Whether an open quote makes some file's figures those of fewer, longer records.
    pub has_joined_records: bool,
    pub files_with_findings: u64,
    /// In how many files each kind of finding was looked for.
    pub checked: BTreeMap<FindingKind, u64>,
    remedy: Option<Remedy>,
    /// Whether some record is too long for any setting.
    beyond_remedy: bool,
    current: Details,
}

pub struct Listed {
    pub path: Option<FilePath>,
    pub status: Status,
    pub findings: u64,
    pub cause: String,
    /// An unreadable file has none.
    pub figures: Option<Figures>,
}

pub struct Notable {
    pub stats: FileStats,
    pub status: Status,
    pub details: Details,
}

impl Digest {
    /// All files, readable or not.
    pub fn files(&self) -> u64 {
        self.by_status.iter().sum()
    }

    pub fn files_read(&self) -> u64 {
        self.files() - self.count(Status::Unreadable)
    }

    pub fn count(&self, status: Status) -> u64 {
        self.by_status[status as usize]
    }

    /// Whether the files together have too few rows, which is the one finding to follow the last.
    pub fn lacks_rows(&self) -> bool {
        !self.current.kinds.is_empty()
    }

    /// The kinds that were looked for in records.
    pub fn checked_in_records(&self) -> Vec<FindingKind> {
        self.checked
            .keys()
            .copied()
            .filter(|kind| !kind.is_of_whole_file())
            .collect()
    }

    /// The setting that lets every long record load.
    pub fn remedy(&self) -> Option<&Remedy> {
        self.remedy.as_ref().filter(|_| !self.beyond_remedy)
    }

    /// Takes the next row of the first pass.
    pub fn add(&mut self, row: Row) {
        match row {
            Row::Dialect(dialect) => {
                let reading = reading(&dialect);
                if self.readings.len() < 5 && !self.readings.contains(&reading) {
                    self.readings.push(reading);
                }
                self.fixes.start_file(&dialect);
                self.current.dialect = Some(dialect);
            }
            Row::Layout(layout) => self.layouts.push(layout),
            Row::Finding(finding) => {
                self.fixes.add(&finding);
                if is_of_whole_file(&finding) && !finding.is_of_a_layout {
                    let (first, count) = &mut self.file_problems;
                    first.extend((first.len() < FILE_PROBLEMS).then(|| finding.clone()));
                    *count += 1;
                }
                self.current.add_finding(finding);
            }
            Row::Note(note) => self.current.add_note(note),
            Row::Checked(file) => self.add_checked(file),
            Row::Stats(stats) => self.end_file(*stats),
            Row::Column(column) => {
                if let Some(file) = self.notable.last_mut() {
                    file.details.add_column(column);
                }
            }
            Row::Total(total) => self.total = Some(total.figures),
            Row::Error(error) => {
                self.current = Details::default();
                self.list(Listed {
                    path: error.path.clone(),
                    status: Status::Unreadable,
                    findings: 0,
                    cause: shortened(&error.message, CAUSE_CHARACTERS),
                    figures: None,
                });
                if self.errors.len() < ERRORS {
                    self.errors.push(error);
                }
            }
            _ => {}
        }
    }

    /// Keeps as notable the files with findings or notes, and a few others: the one with the longest
    /// record, tables, and files of several blocks.
    pub fn finish(&mut self, block_size: u64) {
        self.trim_table();
        self.trim_notable();
        let (mut index, mut sound) = (0, 0);
        self.notable.retain(|file| {
            index += 1;
            if file.status != Status::Passing {
                return file.status != Status::Empty;
            }
            let is_worth_showing = index == 1
                || file.stats.figures.bytes > block_size
                || !file.details.columns.is_empty();
            sound += usize::from(is_worth_showing);
            is_worth_showing && sound <= NOTABLE_SOUND_FILES
        });
    }

    fn add_checked(&mut self, file: CheckedFile) {
        self.current.records = file.records;
        if self.unchecked.is_empty() {
            self.unchecked = file.unchecked;
        }
        self.statement = self.statement.take().or(file.statement);
        self.current.is_misread |= file.is_misread;
        for kind in file.checked {
            *self.checked.entry(kind).or_default() += 1;
        }
        self.beyond_remedy |= file.remedy.is_none() && !self.current.oversized.is_empty();
        self.remedy = [self.remedy.take(), file.remedy]
            .into_iter()
            .flatten()
            .max_by_key(|remedy| remedy.setting_value);
    }

    fn end_file(&mut self, mut stats: FileStats) {
        let details = std::mem::take(&mut self.current);
        let findings = details.findings();
        let status = if details.is_misread {
            Status::Misread
        } else if findings > 0 {
            Status::Failing
        } else if details.records == 0 && details.notes.iter().all(|note| note.kind == "no_rows") {
            Status::Empty
        } else if !details.notes.is_empty() {
            Status::Doubtful
        } else {
            Status::Passing
        };
        self.findings += findings;
        self.has_joined_records |=
            details.records > stats.figures.records + stats.figures.empty_records;
        self.files_with_findings += u64::from(findings > 0);
        (stats.figures.longest, stats.figures.histogram) = (Vec::new(), None);
        self.list(Listed {
            path: Some(stats.path.clone()),
            status,
            findings,
            cause: details.cause(),
            figures: Some(stats.figures.clone()),
        });
        // The file must stay last, because its columns are still to come.
        if self.notable.len() >= 2 * NOTABLE_FILES {
            self.trim_notable();
        }
        self.notable.push(Notable {
            stats,
            status,
            details,
        });
    }

    fn list(&mut self, file: Listed) {
        self.by_status[file.status as usize] += 1;
        self.table.push(file);
        if self.table.len() >= 2 * TABLE_FILES {
            self.trim_table();
        }
    }

    fn trim_table(&mut self) {
        self.table.sort_by_key(|file| {
            let longest = file.figures.as_ref().and_then(|figures| figures.max);
            (file.status, Reverse(longest))
        });
        self.table.truncate(TABLE_FILES);
    }

    /// Failing files come first, since they have the most to show, and empty ones last.
    fn trim_notable(&mut self) {
        self.notable.sort_by_key(|file| {
            (
                file.status != Status::Failing,
                file.status == Status::Empty,
                file.status,
                Reverse(file.stats.figures.max),
            )
        });
        self.notable.truncate(NOTABLE_FILES);
    }
}

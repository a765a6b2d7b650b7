//! The headline: all that keeps a run from a plain pass.

use recspan::FindingKind;

use crate::digest::{Digest, Status};
use crate::numbers::{counted, grouped};

pub struct Verdict {
    /// The class that gives its colour.
    pub tone: &'static str,
    pub lines: Vec<String>,
}

impl Verdict {
    pub fn of(digest: &Digest) -> Self {
        let mut lines = Vec::new();
        if digest.findings > 0 {
            let files = match digest.files() {
                1 => "1 file".to_owned(),
                all => format!(
                    "{} of {} files",
                    grouped(digest.files_with_findings),
                    grouped(all)
                ),
            };
            let findings = counted(digest.findings, "finding");
            lines.push(format!("{findings} in {files}"));
        }
        lines.extend(digest.lacks_rows().then(|| "Too few rows".to_owned()));
        let doubts = [
            (Status::Unreadable, "could not be read", "could not be read"),
            (
                Status::Misread,
                "is not what it was read as",
                "are not what they were read as",
            ),
            (Status::Doubtful, "has a warning", "have warnings"),
            (Status::Empty, "is empty", "are empty"),
        ];
        for (status, of_one, of_several) in doubts {
            match digest.count(status) {
                0 => {}
                1 => lines.push(format!("1 file {of_one}")),
                count => lines.push(format!("{} files {of_several}", grouped(count))),
            }
        }
        let (tone, pass) = match digest.checked_in_records()[..] {
            _ if digest.findings > 0 || digest.lacks_rows() => ("bad", None),
            _ if !lines.is_empty() => ("unsure", None),
            [] => ("unsure", Some("Nothing was checked")),
            [FindingKind::TooLong] => (
                "good",
                Some("No record is too long. Nothing else was checked"),
            ),
            _ => ("good", Some("Every record passes")),
        };
        lines.extend(pass.map(str::to_owned));
        Self { tone, lines }
    }
}

/// A file's status in a word, and the class that gives its colour.
pub fn of_file(status: Status) -> (&'static str, &'static str) {
    match status {
        Status::Unreadable => ("unreadable", "bad"),
        Status::Misread => ("misread", "unsure"),
        Status::Failing => ("fails", "bad"),
        Status::Doubtful => ("warning", "unsure"),
        Status::Empty => ("empty", "unsure"),
        Status::Passing => ("passes", "good"),
    }
}

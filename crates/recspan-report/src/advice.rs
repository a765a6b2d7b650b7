//! The `clean` command that deals with a run's findings.

use std::ffi::OsStr;

use recspan::{FindingKind, Inputs, Request, Row, Verb};

use crate::words::means_misread;

const FOLDERS: [&str; 6] = [
    "cleaned",
    "cleaned-2",
    "cleaned-3",
    "../cleaned",
    "../cleaned-2",
    "../cleaned-3",
];
/// A shell's wildcard can give more paths than anyone would read or paste.
const LONGEST_COMMAND: usize = 20_000;

/// Watches the rows of `check` or `report`.
#[derive(Default)]
pub struct Advice {
    all: Needs,
    /// Counts only once the file has ended, and has proved to be what it was read as.
    file: Needs,
    file_is_misread: bool,
}

#[derive(Default)]
struct Needs {
    cleaning: bool,
    separate_json: bool,
}

impl Advice {
    /// Takes the next row.
    pub fn add(&mut self, row: &Row) {
        let kind = match row {
            Row::Finding(finding) => {
                let kind = finding.kind.parse();
                self.file.cleaning |= !kind.is_ok_and(FindingKind::is_of_whole_file);
                finding.kind
            }
            Row::Note(note) => note.kind,
            Row::Checked(_) | Row::Error(_) => {
                let file = std::mem::take(&mut self.file);
                let is_misread = std::mem::take(&mut self.file_is_misread);
                if matches!(row, Row::Checked(_)) && !is_misread {
                    self.all.cleaning |= file.cleaning;
                    self.all.separate_json |= file.separate_json;
                }
                return;
            }
            _ => return,
        };
        self.file_is_misread |= means_misread(kind);
        self.file.separate_json |=
            [FindingKind::JoinedJson.name(), "unseparated_json"].contains(&kind);
    }

    /// The whole command, quoted for a shell, if there is a record for it to take out. Where the
    /// paths are too many to show, `PATH...` stands for them.
    pub fn command(&self, request: &Request) -> Option<String> {
        if !self.all.cleaning {
            return None;
        }
        let mut folders = FOLDERS.into_iter();
        let folder = folders.find(|folder| can_clean_into(folder, &request.inputs) == Some(true));
        let mut more = format!("--out {}", folder.unwrap_or("NEW_FOLDER"));
        if self.all.separate_json {
            more.insert_str(0, "--separate-json ");
        }
        let command = request.command(Verb::Clean, &more);
        if command.len() <= LONGEST_COMMAND {
            return Some(command);
        }
        let mut options = request.options().clone();
        options.paths = vec!["PATH...".into()];
        options.remove("files_from");
        let shorter = Request::new(request.verb(), options).ok()?;
        Some(shorter.command(Verb::Clean, &more))
    }
}

/// `clean` wants two empty folders, outside its inputs.
fn can_clean_into(name: &str, inputs: &Inputs) -> Option<bool> {
    let folder = inputs.storage.folder(OsStr::new(name)).ok()?;
    for folder in [folder.sibling(".quarantine").ok()?, folder] {
        let is_outside = |path: &_| !folder.lies_inside(path).unwrap_or(false);
        let mut paths = inputs.paths.iter().map(AsRef::as_ref);
        if !(folder.is_empty().ok()? && paths.all(is_outside)) {
            return Some(false);
        }
    }
    Some(true)
}

//! The `clean` command that deals with a run's findings.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use recspan::{FindingKind, Inputs, Request, Row, Verb};

use crate::words::{is_of_whole_file, means_misread};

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
    has_offender: bool,
    has_joined_json: bool,
    /// Whether `clean` would refuse a file, or end with no `_SUCCESS`.
    would_fail: bool,
    files: u64,
}

impl Advice {
    /// Takes the next row.
    pub fn add(&mut self, row: &Row) {
        match row {
            Row::Finding(finding) => {
                self.has_offender |= !is_of_whole_file(finding);
                self.would_fail |= is_of_whole_file(finding);
                self.has_joined_json |= finding.kind == FindingKind::JoinedJson.name();
            }
            Row::Note(note) => {
                self.would_fail |= means_misread(note.kind);
                self.has_joined_json |= note.kind == "unseparated_json";
            }
            Row::Checked(file) => {
                self.files += 1;
                self.would_fail |= file.is_beyond_cleaning;
            }
            Row::Error(_) => self.would_fail = true,
            _ => {}
        }
    }

    /// The whole command, quoted for a shell, if there is a record for it to take out and it would
    /// succeed. Where the paths are too many to show, `PATH...` stands for them.
    pub fn command(&self, request: &Request) -> Option<String> {
        if !self.has_offender || self.would_fail {
            return None;
        }
        let request = match self.files > 1 && !have_distinct_names(&request.inputs) {
            true => from_common_folder(request, self.files)?,
            false => request.clone(),
        };
        let mut folders = FOLDERS.into_iter();
        let folder = folders.find(|folder| can_clean_into(folder, &request.inputs) == Some(true));
        let mut more = format!("--out {}", folder.unwrap_or("NEW_FOLDER"));
        if self.has_joined_json {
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
        Some(shorter.command(Verb::Clean, &more)).filter(|command| command.len() <= LONGEST_COMMAND)
    }
}

/// The name that each file's clean copy would get.
fn copy_names(inputs: &Inputs) -> impl Iterator<Item = PathBuf> {
    let entries = inputs
        .paths
        .iter()
        .flat_map(|path| inputs.storage.list(path, &inputs.list));
    entries.flatten().map(|entry| entry.relative().to_owned())
}

fn have_distinct_names(inputs: &Inputs) -> bool {
    let is_one_folder = matches!(&inputs.paths[..], [path] if !has_wildcard(path));
    let mut names = HashSet::new();
    is_one_folder || copy_names(inputs).all(|name| names.insert(name))
}

fn has_wildcard(path: &OsStr) -> bool {
    path.as_encoded_bytes()
        .iter()
        .any(|byte| b"*?[{".contains(byte))
}

/// The same `files`, chosen from the folder above them all, so that their copies keep their
/// subfolders. `day=*/part-0` would else give each the name `part-0`.
fn from_common_folder(request: &Request, files: u64) -> Option<Request> {
    let paths: Option<Vec<_>> = request
        .inputs
        .paths
        .iter()
        .map(|path| path.to_str())
        .collect();
    let paths = paths?;
    let first = paths.first()?;
    let is_shared = |folder: &&str| {
        !has_wildcard(OsStr::new(folder)) && paths.iter().all(|path| path.starts_with(folder))
    };
    let folders = first.match_indices('/').map(|(at, _)| &first[..=at]);
    let folder = folders.take_while(is_shared).last().unwrap_or_default();
    let mut options = request.options().clone();
    options.paths = vec![OsString::from(if folder.is_empty() { "." } else { folder })];
    options.remove("files_from");
    for path in &paths {
        let below = path[folder.len()..].trim_end_matches('/');
        let pattern = if Path::new(path).is_dir() {
            format!("{below}/**")
        } else {
            below.to_owned()
        };
        options.add("include", pattern).ok()?;
    }
    let request = Request::new(request.verb(), options).ok()?;
    (copy_names(&request.inputs).count() as u64 == files).then_some(request)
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

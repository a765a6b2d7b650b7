//! What is said once for many files: those that pass, their notes, and their layouts.

use std::io::{self, Write};

use recspan::{FilePath, Layout, Note};

use super::columns::{Columns, shortened};
use super::numbers::{counted, grouped};

const NAMED_READINGS: usize = 4;
const MOST_NOTES: usize = 100;
const NAMES_WIDTH: usize = 72;

/// The files with no finding, by what they were read as.
#[derive(Default)]
pub struct Passing {
    readings: Vec<(String, u64)>,
    pub files: u64,
    /// Those in which nothing was looked at but the length of records.
    length_only: u64,
}

impl Passing {
    pub fn add(&mut self, reading: &str, is_length_only: bool) {
        self.files += 1;
        self.length_only += u64::from(is_length_only);
        match self.readings.iter().position(|(known, _)| known == reading) {
            Some(index) => self.readings[index].1 += 1,
            None if self.readings.len() < NAMED_READINGS => {
                self.readings.push((reading.to_owned(), 1))
            }
            None => {}
        }
    }

    pub fn line(&self, noun: &str) -> String {
        let mut readings: Vec<_> = (self.readings.iter())
            .map(|(reading, files)| format!("{} as {reading}", grouped(files)))
            .collect();
        let others = self.files - self.readings.iter().map(|(_, files)| files).sum::<u64>();
        readings.extend((others > 0).then(|| format!("{} in other ways", grouped(others))));
        let read = match &self.readings[..] {
            [(only, _)] if only.is_empty() => String::new(),
            [(only, _)] => format!(", read as {only}"),
            _ => format!(", read: {}", readings.join(", ")),
        };
        let caveat = match self.length_only {
            0 => String::new(),
            files if files == self.files => "; only the length of records was checked".to_owned(),
            files => format!(
                "; in {} only the length of records was checked",
                grouped(files)
            ),
        };
        format!(
            "No findings in {}{read}{caveat}.",
            counted(self.files, noun)
        )
    }
}

/// Of each kind, the first file's notes and the number of further files that have one.
#[derive(Default)]
pub struct Notes(Vec<Repeated>);

struct Repeated {
    first: Note,
    is_shown: bool,
    others: u64,
    last_path: FilePath,
}

impl Notes {
    /// Tells whether it is about the first file to have its kind. If so and `shows_first`, the caller
    /// shows it.
    pub fn add(&mut self, note: &Note, shows_first: bool) -> bool {
        let has_room = self.0.len() < MOST_NOTES;
        if let Some(known) = self
            .0
            .iter_mut()
            .find(|known| known.first.kind == note.kind)
            && (known.first.path != note.path || !has_room)
        {
            known.others += u64::from(known.last_path != note.path);
            known.last_path = note.path.clone();
            return false;
        }
        self.0.push(Repeated {
            first: note.clone(),
            is_shown: shows_first,
            others: 0,
            last_path: note.path.clone(),
        });
        true
    }

    /// A line for each kind of which something is still unsaid.
    pub fn lines(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.0.iter().filter_map(
            |Repeated {
                 first,
                 is_shown,
                 others,
                 ..
             }| {
                let text = match (is_shown, others) {
                    (true, 0) => return None,
                    (true, _) => format!(
                        "the like in {}; -v lists them",
                        counted(others, "more file")
                    ),
                    (false, 0) => format!("{}: {}", first.path, first.message),
                    (false, _) => format!(
                        "{}, and the like in {}: {}",
                        first.path,
                        counted(others, "more file"),
                        first.message
                    ),
                };
                Some((first.kind, text))
            },
        )
    }
}

pub fn write_layouts(layouts: &[Layout], output: &mut dyn Write) -> io::Result<()> {
    if layouts.is_empty() {
        return Ok(());
    }
    writeln!(
        output,
        "header_mismatch: the files have {}, so as one table values would land in the wrong columns.",
        counted(layouts.len() as u64, "layout")
    )?;
    let mut columns = Columns::new("  ", &["FILES", "<FIRST", "<LAST", "<COLUMNS"]);
    for layout in layouts {
        let what = match &layout.difference {
            Some(difference) => difference.clone(),
            None if layout.names.is_empty() => {
                format!("{}, with no header", grouped(layout.fields))
            }
            None => shortened(&layout.names.join(", "), NAMES_WIDTH),
        };
        columns.push(
            vec![
                grouped(layout.files),
                layout.path.to_string(),
                layout.last_path.clone(),
                what,
            ],
            output,
        )?;
    }
    columns.flush(output)
}

//! Holds the files of a run together: their headers must agree, and they must have rows.

use std::collections::HashSet;

use recspan_core::{FileDialect, FindingKind, Format};

use crate::error::Result;
use crate::rows::Emit;
use crate::text::{counted, literal};
use crate::{FilePath, Finding, Inputs, Layout, Note, Row};

/// This bounds the memory. Files of any further layout are compared, but not summed up.
const MOST_LAYOUTS: usize = 100;
const NAMES_IN_A_MESSAGE: usize = 6;

/// It is told of each file in order, just before that file's last row.
pub(crate) struct OneTable {
    /// Whether all tables are loaded as one. If not, files that share few names are different tables.
    is_one: bool,
    pub compares: bool,
    min_rows: Option<u64>,
    counts_rows: bool,
    /// The input's path, if there is just one. It may be a folder.
    only_path: Option<FilePath>,
    layouts: Vec<Known>,
    rows: u64,
    files: u64,
    /// The last file so far, if any is a table or JSON lines, or rows were asked for.
    last_with_rows: Option<FilePath>,
}

struct Known {
    columns: Columns,
    dialect: FileDialect,
    /// The first and the last file that have it.
    paths: (FilePath, FilePath),
    files: u64,
    /// The index of the layout that it should have been, and how it differs from that.
    deviation: Option<(usize, String)>,
}

#[derive(Clone)]
struct Columns {
    count: u64,
    /// Empty with no header.
    names: Vec<Vec<u8>>,
}

impl OneTable {
    pub fn new(inputs: &Inputs) -> Self {
        let load = &inputs.load;
        Self {
            is_one: load.wants_columns || load.engine.is_some(),
            // With a schema, each file is held to the table instead.
            compares: load.schema.is_none() && !load.allow.contains(&FindingKind::HeaderMismatch),
            min_rows: load.min_rows,
            counts_rows: !load.allow.contains(&FindingKind::TooFewRows),
            only_path: match &inputs.paths[..] {
                [path] => Some(path.as_os_str().into()),
                _ => None,
            },
            layouts: Vec::new(),
            rows: 0,
            files: 0,
            last_with_rows: None,
        }
    }

    /// Gives the file's findings and notes, and returns how many findings there were. `fields` is
    /// the number of columns, and `rows` leaves out the header.
    pub fn add(
        &mut self,
        path: &FilePath,
        dialect: &FileDialect,
        names: &[Vec<u8>],
        fields: Option<u64>,
        rows: u64,
        emit: &mut Emit,
    ) -> Result<u64> {
        (self.files, self.rows) = (self.files + 1, self.rows + rows);
        let has_rows = matches!(dialect.format(), Format::Csv | Format::Text | Format::Jsonl);
        if has_rows || self.min_rows.is_some() {
            self.last_with_rows = Some(path.clone());
        }
        let mut findings = Vec::new();
        if let Some(count) = fields.filter(|_| self.compares && dialect.framing.dialect().is_some())
        {
            findings.extend(self.compare(path, dialect, count, names, emit)?);
        }
        if self.only_path.as_ref() == Some(path) {
            findings.extend(self.too_few_rows());
        } else if rows == 0 && has_rows {
            emit(Note::row("no_rows", path, 0, "the file has no rows"))?;
        }
        let count = findings.len() as u64;
        findings
            .into_iter()
            .try_for_each(|finding| emit(Row::Finding(finding)))?;
        Ok(count)
    }

    /// Counts a file that is not what it is read as, whose rows nobody knows.
    pub fn add_misread(&mut self) {
        self.counts_rows = false;
    }

    /// Gives what can be said only of all files together.
    pub fn finish(&mut self, emit: &mut Emit) -> Result<()> {
        let deviations: Vec<_> = self
            .layouts
            .iter()
            .map(|known| Some(known.deviation.as_ref()?.0))
            .collect();
        for first in (0..deviations.len()).filter(|&index| deviations.contains(&Some(index))) {
            let others = (0..deviations.len()).filter(|&index| deviations[index] == Some(first));
            for known in [first]
                .into_iter()
                .chain(others)
                .map(|index| &self.layouts[index])
            {
                emit(Row::Layout(Layout {
                    path: known.paths.0.clone(),
                    last_path: known.paths.1.to_string(),
                    files: known.files,
                    fields: known.columns.count,
                    names: known
                        .columns
                        .names
                        .iter()
                        .map(|name| literal(name))
                        .collect(),
                    difference: known.deviation.clone().map(|(_, difference)| difference),
                }))?;
            }
        }
        self.too_few_rows()
            .map_or(Ok(()), |finding| emit(Row::Finding(finding)))
    }

    fn too_few_rows(&mut self) -> Option<Finding> {
        let path = self.last_with_rows.take().filter(|_| self.counts_rows)?;
        let least = Some(self.min_rows.unwrap_or(1)).filter(|&least| self.rows < least)?;
        let subject = match self.files {
            1 => "the file has".to_owned(),
            files => format!("the {files} files together have"),
        };
        let message = match self.min_rows {
            Some(_) => format!(
                "{subject} {}, and --min-rows asks for {least}",
                counted(self.rows, "row")
            ),
            None => format!("{subject} no rows; if that is expected, pass --min-rows 0"),
        };
        Some(Finding::new(FindingKind::TooFewRows, &path, 0, message))
    }

    fn compare(
        &mut self,
        path: &FilePath,
        dialect: &FileDialect,
        count: u64,
        names: &[Vec<u8>],
        emit: &mut Emit,
    ) -> Result<Option<Finding>> {
        let is_same = |known: &Known| {
            let own = &known.columns.names;
            known.columns.count == count
                && own.len() == names.len()
                && own
                    .iter()
                    .zip(names)
                    .all(|(left, right)| is_same_name(left, right))
        };
        let deviation = match self.layouts.iter_mut().find(|known| is_same(known)) {
            Some(known) => {
                (known.files, known.paths.1) = (known.files + 1, path.clone());
                if self.is_one
                    && (known.dialect.framing != dialect.framing
                        || known.dialect.skip_lines != dialect.skip_lines)
                {
                    let message = format!(
                        "its separator, quoting or title is not that of {}, so one statement cannot load both",
                        known.paths.0
                    );
                    emit(Note::row("other_dialect", path, 0, message))?;
                }
                known.deviation.clone()
            }
            None => self.add_layout(
                path,
                dialect,
                Columns {
                    count,
                    names: names.to_vec(),
                },
            ),
        };
        Ok(deviation.map(|(index, difference)| {
            let message = format!(
                "the columns are not those of {}: {difference}. Loaded as one table, values would land in the wrong columns, \
                 and `convert --schema` matches them by name",
                self.layouts[index].paths.0
            );
            Finding {
                line: Some(dialect.skip_lines + 1),
 is_of_a_layout: self.layouts.iter().any(is_same),
                ..Finding::new(FindingKind::HeaderMismatch, path, 0, message)
            }
        }))
    }

    fn add_layout(
        &mut self,
        path: &FilePath,
        dialect: &FileDialect,
        columns: Columns,
    ) -> Option<(usize, String)> {
        let mut firsts = self
            .layouts
            .iter()
            .enumerate()
            .filter(|(_, known)| known.deviation.is_none());
        let first =
            firsts.find(|(_, known)| self.is_one || known.columns.shares_most_names(&columns));
        let deviation =
            first.map(|(index, known)| (index, columns.difference_from(&known.columns)));
        if self.layouts.len() < MOST_LAYOUTS {
            self.layouts.push(Known {
                columns,
                dialect: dialect.clone(),
                paths: (path.clone(), path.clone()),
                files: 1,
                deviation: deviation.clone(),
            });
        }
        deviation
    }
}

/// Letter case and padding move no value to another column.
fn is_same_name(left: &[u8], right: &[u8]) -> bool {
    left.trim_ascii().eq_ignore_ascii_case(right.trim_ascii())
}

impl Columns {
    /// The indices of the names that `other` lacks.
    fn missing_in(&self, other: &Self) -> Vec<usize> {
        let plain = |name: &Vec<u8>| name.trim_ascii().to_ascii_lowercase();
        let others: HashSet<_> = other.names.iter().map(plain).collect();
        (0..self.names.len())
            .filter(|&index| !others.contains(&plain(&self.names[index])))
            .collect()
    }

    /// Different tables often share an `id` or a `date`, so it takes two thirds, or all of the narrower.
    fn shares_most_names(&self, other: &Self) -> bool {
        let shared = self.names.len() - self.missing_in(other).len();
        shared * 3 >= 2 * self.names.len().max(other.names.len()).max(1)
            || shared > 1 && shared == self.names.len().min(other.names.len())
    }

    fn difference_from(&self, first: &Self) -> String {
        match (self.names.is_empty(), first.names.is_empty()) {
            (true, false) => return "it has no header".to_owned(),
            (false, true) => return "it has a header".to_owned(),
            (true, true) => {
                return format!(
                    "it has {}, not {}",
                    counted(self.count, "column"),
                    first.count
                );
            }
            (false, false) => {}
        }
        let (mut added, mut missing) = (self.missing_in(first), first.missing_in(self));
        let renamed: Vec<_> = added
            .extract_if(.., |index| missing.binary_search(index).is_ok())
            .collect();
        missing.retain(|index| renamed.binary_search(index).is_err());
        let others = |columns: &Self, left_out: &[usize]| -> Vec<usize> {
            let is_kept = |index: &usize| {
                left_out.binary_search(index).is_err() && renamed.binary_search(index).is_err()
            };
            (0..columns.names.len()).filter(is_kept).collect()
        };
        let pairs = others(self, &added)
            .into_iter()
            .zip(others(first, &missing));
        let moved: Vec<_> = pairs
            .filter(|&(own, other)| !is_same_name(&self.names[own], &first.names[other]))
            .map(|(own, _)| own)
            .collect();
        let renamings = renamed.iter().take(NAMES_IN_A_MESSAGE);
        let mut parts: Vec<_> = renamings
            .map(|&index| {
                format!(
                    "{} is renamed {}",
                    first.listed(&[index]),
                    self.listed(&[index])
                )
            })
            .collect();
        for (columns, indices, what) in [
            (self, &added, "added"),
            (first, &missing, "missing"),
            (self, &moved, "in another order"),
        ] {
            let verb = if indices.len() == 1 { "is" } else { "are" };
            parts.extend(
                (!indices.is_empty()).then(|| format!("{} {verb} {what}", columns.listed(indices))),
            );
        }
        if parts.is_empty() {
            parts.push(format!(
                "it has {}, not {}",
                counted(self.count, "column"),
                first.count
            ));
        }
        parts.join("; ")
    }

    fn listed(&self, indices: &[usize]) -> String {
        let shown = indices.iter().take(NAMES_IN_A_MESSAGE).map(|&index| {
            let name = &self.names[index];
            format!("'{}'", crate::text::preview(name, name.len() as u64))
        });
        let more = indices.len().saturating_sub(NAMES_IN_A_MESSAGE);
        shown.collect::<Vec<_>>().join(", ")
            + &if more > 0 {
                format!(" and {more} more")
            } else {
                String::new()
            }
    }
}

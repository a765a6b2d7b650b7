//! How many bad records a run may have and still pass.

use std::ops::ControlFlow;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::{Budget, FilePath, FindingKind, Inputs, Row, check};

/// A percentage is rounded to nine decimals, so that 0.29% of 10,000 is 29 and not a little less.
const PARTS_PER_PERCENT: u128 = 1_000_000_000;

/// A budget of rejected records for a whole run. It parses from `100` or `0.1%`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MaxRejects {
    /// This many.
    Records(u64),
    /// This share of all records, from 0 to 100.
    Percent(f64),
}

impl MaxRejects {
    fn allowed_among(self, records: u64) -> u64 {
        match self {
            Self::Records(count) => count,
            Self::Percent(percent) => {
                let parts = (percent.min(100.0) * PARTS_PER_PERCENT as f64).round() as u128;
                (u128::from(records) * parts / (100 * PARTS_PER_PERCENT)) as u64
            }
        }
    }
}

impl FromStr for MaxRejects {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let percent = |number: &str| {
            number
                .parse()
                .ok()
                .filter(|share| (0.0..=100.0).contains(share))
        };
        let parsed = match text.strip_suffix('%') {
            Some(number) => percent(number).map(Self::Percent),
            None => text.parse().ok().map(Self::Records),
        };
        parsed.ok_or_else(|| {
            Error::invalid(
                "give a number of records, such as 100, or a share of up to 100%, such as 0.1%",
            )
        })
    }
}

/// Adds up the rows of `check` or `clean`.
#[derive(Default)]
pub(crate) struct Rejects {
    records: u64,
    rejected: u64,
    /// The rows, and the rejected ones, of the files that lost over half.
    gutted: (u64, u64),
    failed_files: u64,
    salvaged_files: u64,
    /// Those with a finding that is not about one record, and the last of them.
    faulty_files: u64,
    last_faulty: Option<FilePath>,
}

impl Rejects {
    pub fn add(&mut self, row: &Row) {
        let (kept, lost) = match row {
            Row::Finding(finding) => {
                let is_of_file = finding
                    .kind
                    .parse()
                    .is_ok_and(FindingKind::is_of_whole_file);
                if (is_of_file || finding.number.is_none())
                    && self.last_faulty.as_ref() != Some(&finding.path)
                {
                    self.faulty_files += 1;
                    self.last_faulty = Some(finding.path.clone());
                }
                return;
            }
            Row::Checked(file) => {
                let rejected = file.rejected_records.unwrap_or(file.findings);
                (
                    file.records.saturating_sub(rejected),
                    rejected + file.hidden_rows,
                )
            }
            Row::Cleaned(file) => {
                // Nobody knows how many records lay behind the damage.
                self.salvaged_files += u64::from(file.salvaged);
                if file.lost_rows > file.rows {
                    self.gutted.0 += file.rows + file.lost_rows;
                    self.gutted.1 += file.lost_rows;
                }
                (file.kept_records, file.lost_rows)
            }
            Row::Error(_) => return self.failed_files += 1,
            _ => return,
        };
        self.records += kept + lost;
        self.rejected += lost;
    }

    pub fn against(&self, most: MaxRejects) -> Budget {
        let allowed_records = most.allowed_among(self.records);
        let faulty_files = self.failed_files + self.salvaged_files + self.faulty_files;
        Budget {
            records: self.records,
            rejected_records: self.rejected,
            allowed_records,
            faulty_files,
            within: self.rejected <= allowed_records && faulty_files == 0,
        }
    }

    /// With no budget given, `clean` fails if a file lost over half of its rows, or has a finding as
    /// a whole. The figures are those of the files that lost so many.
    pub fn beyond_default(&self) -> Option<Budget> {
        let (records, rejected_records) = self.gutted;
        (rejected_records + self.faulty_files > 0).then_some(Budget {
            records,
            rejected_records,
            allowed_records: records / 2,
            faulty_files: self.faulty_files,
            within: false,
        })
    }
}

/// Like [`check`], and ends with a [`Row::Budget`].
pub fn check_within(
    inputs: &Inputs,
    most: MaxRejects,
    mut sink: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<()> {
    let (mut rejects, mut flow) = (Rejects::default(), ControlFlow::Continue(()));
    check(inputs, |row| {
        rejects.add(&row);
        flow = sink(row);
        flow
    })?;
    if flow.is_continue() {
        _ = sink(Row::Budget(rejects.against(most)));
    }
    Ok(())
}

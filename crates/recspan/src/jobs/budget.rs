//! How many bad records a run may have and still pass.

use std::ops::ControlFlow;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::{Budget, FindingKind, Inputs, Row, check};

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
    faulty_files: u64,
    /// Whether the file whose rows are coming has a finding that is not about one record.
    file_is_faulty: bool,
}

impl Rejects {
    pub fn add(&mut self, row: &Row) {
        let (records, rejected, is_faulty) = match row {
            Row::Finding(finding) => {
                let of_file = [
                    FindingKind::WrongFormat,
                    FindingKind::FileLimit,
                    FindingKind::UnsafeCodec,
                ];
                self.file_is_faulty |= finding.number.is_none()
                    || of_file.iter().any(|kind| kind.name() == finding.kind);
                return;
            }
            Row::Checked(file) => (
                file.records,
                file.rejected_records.unwrap_or(file.findings),
                false,
            ),
            // Nobody knows how many records lay behind the damage.
            Row::Cleaned(file) => (
                file.kept_records + file.quarantined_records,
                file.quarantined_records,
                file.salvaged,
            ),
            Row::Error(_) => (0, 0, true),
            _ => return,
        };
        self.records += records;
        self.rejected += rejected;
        self.faulty_files += u64::from(std::mem::take(&mut self.file_is_faulty) || is_faulty);
    }

    pub fn against(&self, most: MaxRejects) -> Budget {
        let allowed_records = most.allowed_among(self.records);
        Budget {
            records: self.records,
            rejected_records: self.rejected,
            allowed_records,
            faulty_files: self.faulty_files,
            within: self.rejected <= allowed_records && self.faulty_files == 0,
        }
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

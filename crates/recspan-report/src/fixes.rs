//! The list of lines to fix, for whoever sent the files.

use std::collections::BTreeMap;

use askama::Template;
use recspan::{Error, Finding, FindingKind, FoundDialect, Inputs, Quotation, quote_records};

use crate::html::{Message, shortened};
use crate::numbers::{counted, grouped};
use crate::words::is_of_whole_file;

const LISTED: usize = 5000;
const NAME_CHARACTERS: usize = 80;

/// The first findings of a run that are about single records, and the counts of all.
#[derive(Default)]
pub struct Fixes {
    files: Vec<FileFixes>,
    /// How the file whose rows are coming is read.
    next: Option<FoundDialect>,
    listed: usize,
    pub kinds: BTreeMap<FindingKind, u64>,
}

struct FileFixes {
    dialect: FoundDialect,
    findings: Vec<Finding>,
    records: Vec<Option<Quotation>>,
}

#[derive(Template)]
#[template(path = "fix_row.html")]
pub struct FixRow<'a> {
    finding: &'a Finding,
    kind: FindingKind,
    record: Option<&'a Quotation>,
    names_file: bool,
}

impl Fixes {
    pub fn start_file(&mut self, dialect: &FoundDialect) {
        self.next = Some(dialect.clone());
    }

    pub fn add(&mut self, finding: &Finding) {
        let Some(kind) = finding
            .kind
            .parse()
            .ok()
            .filter(|_| !is_of_whole_file(finding))
        else {
            return;
        };
        *self.kinds.entry(kind).or_default() += 1;
        if self.listed == LISTED {
            return;
        }
        self.files.extend(self.next.take().map(|dialect| FileFixes {
            dialect,
            findings: Vec::new(),
            records: Vec::new(),
        }));
        if let Some(file) = self.files.last_mut() {
            file.findings.push(finding.clone());
            self.listed += 1;
        }
    }

    pub fn count(&self) -> u64 {
        self.kinds.values().sum()
    }

    /// Reads the listed records once more.
    pub fn quote(&mut self, inputs: &Inputs) -> Result<(), Error> {
        (self.files.iter_mut()).for_each(|file| file.findings.sort_by_key(|finding| finding.line));
        let wanted: Vec<_> = self
            .files
            .iter()
            .map(|file| (&file.dialect, &file.findings[..]))
            .collect();
        let quoted = quote_records(inputs, &wanted)?;
        (self.files.iter_mut().zip(quoted)).for_each(|(file, records)| file.records = records);
        Ok(())
    }

    pub fn rows(&self, names_file: bool) -> impl Iterator<Item = FixRow<'_>> {
        self.files.iter().flat_map(move |file| {
            file.findings
                .iter()
                .enumerate()
                .filter_map(move |(index, finding)| {
                    Some(FixRow {
                        finding,
                        kind: finding.kind.parse().ok()?,
                        record: file.records.get(index).and_then(Option::as_ref),
                        names_file,
                    })
                })
        })
    }
}

impl FixRow<'_> {
    fn column(&self) -> String {
        match (&self.finding.name, self.finding.column) {
            (Some(name), _) if !name.is_empty() => shortened(name, NAME_CHARACTERS),
            (_, Some(number)) => format!("column {number}"),
            _ => String::new(),
        }
    }

    /// What the kind's own words leave out.
    fn detail(&self) -> Option<Message> {
        use FindingKind::*;
        let Finding {
            fields,
            expected,
            length,
            ..
        } = self.finding;
        Some(Message::sentence(
            &match (self.kind, fields.zip(*expected), length) {
                (_, Some((fields, expected)), _) => format!(
                    "it has {}, not {}",
                    counted(fields, "value"),
                    grouped(expected)
                ),
                (DuplicateKey, ..) => match (self.finding.first_line?, &self.finding.first_path) {
                    (line, Some(path)) if *path != self.finding.path.to_string() => {
                        format!("it is on line {} of {path}", grouped(line))
                    }
                    (line, _) => format!("it is on line {}", grouped(line)),
                },
                (TooLong, _, Some(length)) => format!("it has {}", counted(length, "byte")),
                (
                    NullValue | NulByte | BlankRecord | RepeatedHeader | InvalidEncoding
                    | UnclosedQuote | StrayQuote | NewlineInField | JoinedJson,
                    ..,
                ) => return None,
                _ => self.finding.problem()?,
            },
        ))
    }
}

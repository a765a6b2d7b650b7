//! Finds how a file is written, from its name and a bounded sample. No I/O.
//!
//! [`sniff`] runs these stages, each in a file of its own, and stops at the first that decides:
//!
//! 1. `plain`: the early ways out, for an obvious table, JSON lines or log.
//! 2. `foreign`: not text at all, or a web page.
//! 3. `json`: JSON lines, or one JSON document.
//! 4. `separator`: the reading that gives the most regular rows and the tidiest values.
//! 5. `quoting`: that separator's quote and escape.
//! 6. `title` and `header`: where the table starts.
//! 7. `prose`: whether it is a table after all, or a log or text that must stay lines.
//! 8. `footer`: where it ends.
//!
//! [`review`] holds a dialect that the user gave against the same stages.
//!
//! ```
//! use recspan_sniff::{Given, Sample, sniff};
//!
//! let sample = Sample::whole("sales.csv", b"Sales;;\nid;item;sum\n1;nut;2,5\n2;bolt;3,5\n");
//! let dialect = sniff(&sample, &Given::default()).dialect;
//! assert!(dialect.framing.dialect().is_some_and(|csv| csv.separator() == b';'));
//! assert_eq!((dialect.skip_lines, dialect.header), (1, true));
//! ```
#![deny(missing_docs)]

mod doubt;
mod encoding;
mod footer;
mod foreign;
mod grid;
mod header;
mod json;
mod plain;
mod prose;
mod quoting;
mod review;
mod sample;
mod separator;
mod shape;
mod table;
mod title;
mod value;

use recspan_core::{Encoding, FileDialect};

pub use doubt::{Doubt, Foreign, Setting};
pub use encoding::{EightBit, eight_bit};
pub use footer::sure_footer;
pub use foreign::foreign;
pub use review::review;
pub use sample::Sample;

/// What is known of a file beforehand. No stage overrules it.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// The file is meant as a table, so even one column is one.
    pub is_table: bool,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The lines before the header or the first row.
    pub skip_lines: Option<u64>,
    /// The lines after the last row.
    pub skip_footer: Option<u64>,
    /// It is never guessed.
    pub encoding: Encoding,
}

/// How a file is written, and what speaks against that.
#[derive(Clone, Debug, Default)]
pub struct Sniffed {
    /// The best reading.
    pub dialect: FileDialect,
    /// The gravest is first.
    pub doubts: Vec<Doubt>,
}

/// Finds the dialect of the file that `sample` is from.
pub fn sniff(sample: &Sample, given: &Given) -> Sniffed {
    let mut found = match plain::sniff(sample, given) {
        Some(dialect) => Sniffed {
            dialect,
            doubts: Vec::new(),
        },
        None => run_stages(sample, given),
    };
    let dialect = &mut found.dialect;
    dialect.encoding = given.encoding;
    dialect.skip_lines = given.skip_lines.unwrap_or(dialect.skip_lines);
    dialect.skip_footer = given.skip_footer.unwrap_or(dialect.skip_footer);
    found
}

fn run_stages(sample: &Sample, given: &Given) -> Sniffed {
    let lines = FileDialect::default();
    let foreign = foreign(sample, &lines.framing).or_else(|| foreign::unnamed_binary(sample));
    let text = sample.text().after_lines(given.skip_lines.unwrap_or(0));
    let is_failed_download = |doubt: &Doubt| match doubt {
        Doubt::Markup => !sample.name.is_markup,
        _ => !sample.name.is_log,
    };
    let doubt = (foreign.map(Doubt::NotText))
        .or_else(|| foreign::web_reply(text).filter(is_failed_download));
    if let Some(doubt) = doubt {
        return Sniffed {
            dialect: lines,
            doubts: vec![doubt],
        };
    }
    json::sniff(sample.name, text)
        .or_else(|| table::sniff(sample, given))
        .unwrap_or_else(|| Sniffed {
            dialect: FileDialect {
                terminator: text.usual_terminator(),
                ..lines
            },
            doubts: Vec::new(),
        })
}

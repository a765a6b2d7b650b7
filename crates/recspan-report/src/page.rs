//! The whole page. The parts that grow with the input have budgets, which add up to under 5 MB.

use std::time::SystemTime;

use askama::Template;
use recspan::{
    Error, Figures, FilePath, Finding, FindingKind, Inputs, Layout, Limit, Longest, Planner, Unit,
    printable,
};

use crate::card::Card;
use crate::digest::{Digest, Listed, Status};
use crate::histogram::{self, Bar};
use crate::html::{Excerpt, Message, shortened, within};
use crate::maps::Maps;
use crate::numbers::{counted, decimal, ends, exact_size, grouped, optional, size};
use crate::verdict::{self, Verdict};
use crate::words;

/// The lines to fix come first, and the table of files gets what they leave.
const FIXES_AND_TABLE_BYTES: usize = 3_980_000;
const FIXES_BYTES: usize = 3_300_000;
const CARDS_BYTES: usize = 480_000;
const LIST_BYTES: usize = 80_000;
const STATEMENT_BYTES: usize = 10_000;
const PATHS_BYTES: usize = 1500;
const PATH_CHARACTERS: usize = 160;

/// What the page says of the run itself.
pub struct Run<'a> {
    pub inputs: &'a Inputs,
    pub limit: &'a Limit,
    /// What the figures count.
    pub unit: Unit,
    pub skips_empty: bool,
    pub planner: Planner,
    pub clean_command: Option<String>,
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    run: &'a Run<'a>,
    digest: &'a Digest,
    verdict: Verdict,
    /// `None` unless some file has records that mean something.
    total: Option<&'a Figures>,
    unit: &'static str,
    bars: Vec<Bar>,
    has_drawings: bool,
    paths: Excerpt,
    more_paths: bool,
    /// The first path, for the page's title.
    subject: String,
    written: String,
    file_problems: Excerpt,
    layouts: Excerpt,
    fixes: Excerpt,
    errors: Excerpt,
    cards: Excerpt,
    longest: Excerpt,
    table: Excerpt,
}

#[derive(Template)]
#[template(ext = "html", source = "<code>{{ self.0 }}</code> ")]
struct PathItem(String);

#[derive(Template)]
#[template(path = "file_problem.html")]
struct FileProblem<'a>(&'a Finding);

#[derive(Template)]
#[template(path = "layout_row.html")]
struct LayoutRow<'a>(&'a Layout);

#[derive(Template)]
#[template(
    ext = "html",
    source = "<li>{{ self::printable(self.0.to_string().as_bytes()) }}</li>"
)]
struct ErrorItem<'a>(&'a Error);

#[derive(Template)]
#[template(path = "longest_row.html")]
struct LongestRow<'a> {
    record: &'a Longest,
    unit: &'static str,
}

#[derive(Template)]
#[template(path = "file_row.html")]
struct FileRow<'a> {
    file: &'a Listed,
    /// The index of its card.
    card: Option<usize>,
}

pub fn render(run: &Run, digest: &Digest, maps: &Maps) -> askama::Result<String> {
    let inputs = run.inputs;
    let has_figures = [Status::Failing, Status::Doubtful, Status::Passing]
        .into_iter()
        .any(|status| digest.count(status) > 0);
    let total = digest.total.as_ref().filter(|_| has_figures);
    let unit = words::unit(run.unit);

    // A folder's path is shown without passwords and signed queries.
    let folders = inputs
        .paths
        .iter()
        .flat_map(|path| inputs.storage.folder(path));
    let mut shown_paths = folders
        .map(|folder| shortened(&FilePath::from(folder.path()).to_string(), PATH_CHARACTERS))
        .peekable();
    let subject = shown_paths.peek().cloned().unwrap_or_default();
    let paths = within(PATHS_BYTES, shown_paths.map(PathItem))?;
    let fixes = within(FIXES_BYTES, digest.fixes.rows(digest.files() > 1))?;

    let all_cards = || {
        digest.notable.iter().enumerate().map(|(index, file)| Card {
            index,
            file,
            map: maps.of(index, file),
            skips_empty: run.skips_empty,
        })
    };
    let cards = within(CARDS_BYTES, all_cards())?;
    let shown_files = &digest.notable[..cards.shown as usize];
    let rows = digest.table.iter().map(|file| FileRow {
        file,
        card: shown_files
            .iter()
            .position(|shown| Some(&shown.stats.path) == file.path.as_ref()),
    });

    let longest = total.into_iter().flat_map(|total| &total.longest);
    let bins = total.and_then(|total| total.histogram.as_deref());
    let limit_in_unit = (run.unit == Unit::Bytes).then(|| run.limit.bytes());
    let page = Page {
        run,
        digest,
        verdict: Verdict::of(digest),
        total,
        unit,
        bars: histogram::bars(bins.unwrap_or_default(), limit_in_unit),
        has_drawings: all_cards().any(|card| card.drawing().is_some()),
        more_paths: paths.shown < inputs.paths.len() as u64,
        paths,
        errors: within(LIST_BYTES, digest.errors.iter().map(ErrorItem))?,
        longest: within(
            LIST_BYTES,
            longest.map(|record| LongestRow { record, unit }),
        )?,
        table: within(FIXES_AND_TABLE_BYTES - fixes.html.0.len(), rows)?,
        file_problems: within(LIST_BYTES, digest.file_problems.0.iter().map(FileProblem))?,
        layouts: within(LIST_BYTES, digest.layouts.iter().map(LayoutRow))?,
        written: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        subject,
        fixes,
        cards,
    };
    page.render()
}

impl Page<'_> {
    fn reads_standard_input(&self) -> bool {
        self.run.inputs.paths.iter().any(|path| path == "-")
    }

    /// The files with findings or warnings that have no card.
    fn cards_left_out(&self) -> u64 {
        let remarked = [Status::Misread, Status::Failing, Status::Doubtful];
        let all: u64 = remarked
            .map(|status| self.digest.count(status))
            .iter()
            .sum();
        all.saturating_sub(self.cards.shown)
    }
}

impl FileRow<'_> {
    fn cells(&self) -> [String; 9] {
        let mut cells = std::array::from_fn(|_| "-".to_owned());
        let Some(figures) = &self.file.figures else {
            return cells;
        };
        let [findings, bytes, of_records @ ..] = &mut cells;
        (*findings, *bytes) = (grouped(self.file.findings), grouped(figures.bytes));
        if self.file.status != Status::Misread {
            *of_records = [
                grouped(figures.records),
                grouped(figures.empty_records),
                optional(figures.min),
                decimal(figures.mean),
                optional(figures.p99),
                optional(figures.max),
                ends(figures).to_owned(),
            ];
        }
        cells
    }
}

fn length_tiles(total: &Figures) -> [(&'static str, Option<u64>); 3] {
    [
        ("median length", total.p50),
        ("99th percentile", total.p99),
        ("longest", total.max),
    ]
}

//! The start of a file, cut into rows.

use recspan_core::judge::{JsonParser, JsonRules, QuoteStyle, RowSketch, sketch};
use recspan_core::{BOM, Framing};

/// The first bytes after any BOM and any lines that are skipped.
pub(super) struct Sample<'a> {
    pub bytes: &'a [u8],
    /// Whether the content ends with them.
    pub is_whole: bool,
    quotes: QuoteStyle,
}

impl<'a> Sample<'a> {
    pub fn new(framing: &Framing, bytes: &'a [u8], is_whole: bool, skip_lines: u64) -> Self {
        let bytes = bytes
            .strip_prefix(BOM)
            .filter(|_| framing.may_have_bom())
            .unwrap_or(bytes);
        let mut sample = Self {
            bytes,
            is_whole,
            quotes: QuoteStyle::Strict,
        };
        if skip_lines > 0 {
            let lines = sample.rows(&framing.without_csv());
            let first = usize::try_from(skip_lines)
                .ok()
                .and_then(|skipped| lines.get(skipped));
            sample.bytes = &bytes[first.map_or(bytes.len(), |line| line.value.start)..];
        }
        sample
    }

    /// Cuts rows as an engine with this style does.
    pub fn quoted(self, style: QuoteStyle) -> Self {
        let quotes = style.for_sketch();
        Self { quotes, ..self }
    }

    pub fn rows(&self, framing: &Framing) -> Vec<RowSketch> {
        sketch(&framing.in_style(self.quotes), self.bytes, self.is_whole)
    }

    /// The rows that are not blank.
    pub fn filled_rows(&self, framing: &Framing) -> Vec<RowSketch> {
        let mut rows = self.rows(framing);
        rows.retain(|row| !row.value.is_empty());
        rows
    }

    pub fn value(&self, row: &RowSketch) -> &'a [u8] {
        &self.bytes[row.value.clone()]
    }
}

/// The most common number of fields, the greater if two tie, and the rows that have it.
pub(super) fn usual_fields(rows: &[RowSketch]) -> (u64, usize) {
    let mut counts: Vec<_> = rows.iter().map(|row| row.fields).collect();
    counts.sort_unstable();
    let runs = counts.chunk_by(|left, right| left == right);
    runs.max_by_key(|run| run.len())
        .map_or((0, 0), |run| (run[0], run.len()))
}

/// Whether `bytes` are JSON objects or arrays, of which the last may be cut short unless `is_whole`.
pub(super) fn is_json(bytes: &[u8], is_whole: bool) -> bool {
    let mut parser = JsonParser::new(JsonRules::RFC_8259);
    parser.feed(bytes, 0, |_| {});
    !bytes.trim_ascii().is_empty() && parser.has_only_containers() && (!is_whole || parser.finish())
}

//! The part of the page that shows one file in full.

use askama::Template;
use recspan::{Column, Finding, FindingKind};

use crate::digest::{Notable, Status};
use crate::file_map::FileMap;
use crate::html::Message;
use crate::lanes::Drawing;
use crate::numbers::{counted, grouped, optional, size};
use crate::reading;
use crate::tasks::Tasks;
use crate::words::heading;

const FIELD_COUNTS_NAMED: usize = 8;

#[derive(Template)]
#[template(path = "card.html")]
pub struct Card<'a> {
    /// Its place among the notable files.
    pub index: usize,
    pub file: &'a Notable,
    /// A pipe has none.
    pub map: Option<(&'a FileMap, &'a Tasks)>,
    /// Whether its figures leave blank records out.
    pub skips_empty: bool,
}

impl Card<'_> {
    fn is_misread(&self) -> bool {
        self.file.status == Status::Misread
    }

    /// `None` if there is nothing to draw.
    pub fn drawing(&self) -> Option<Drawing<'_>> {
        let (map, tasks) = self.map?;
        let Notable { details, stats, .. } = self.file;
        let is_cut = map.blocks.len().max(map.splits.len()) > 1;
        (is_cut || !details.oversized.is_empty())
            .then(|| Drawing::new(map, details, tasks, stats.figures.content_bytes))
    }

    /// Whether the check saw other records than the measuring did.
    fn was_recounted(&self) -> bool {
        let figures = &self.file.stats.figures;
        let left_out = if self.skips_empty {
            figures.empty_records
        } else {
            0
        };
        self.file.details.records != figures.records + left_out
    }

    /// The task that owns the finding's record, if the map shows tasks.
    fn task(&self, finding: &Finding) -> Option<u64> {
        self.drawing().and(self.map)?.1.owner(finding.number?)
    }

    fn column_type(&self, column: &Column) -> Option<&str> {
        let types = &self.file.details.dialect.as_ref()?.column_types;
        types.get(column.column as usize - 1).map(String::as_str)
    }

    /// Such as `12 (3.5%)`.
    fn bad_values(&self, column: &Column) -> String {
        let details = &self.file.details;
        let others = details.dialect.as_ref().map_or(0, |dialect| {
            dialect.skip_lines + dialect.skip_footer + u64::from(dialect.header == Some(true))
        });
        let rows = details.records.saturating_sub(others).max(1);
        match details.bad_values.get(&column.column) {
            Some(&count) if count * 1000 < rows => format!("{} (under 0.1%)", grouped(count)),
            Some(&count) => format!(
                "{} ({:.1}%)",
                grouped(count),
                100.0 * count.min(rows) as f64 / rows as f64
            ),
            None => "0".to_owned(),
        }
    }

    /// How many rows have which number of fields, the commonest first.
    fn field_counts(&self) -> Option<String> {
        let mut counts = self.file.stats.field_counts.clone()?;
        counts.sort_by_key(|count| std::cmp::Reverse(count.records));
        let named = counts.iter().take(FIELD_COUNTS_NAMED).map(|count| {
            let rows = counted(count.records, "row");
            format!("{rows} of {}", counted(count.fields, "field"))
        });
        let mut words = named.collect::<Vec<_>>().join(", ");
        if counts.len() > FIELD_COUNTS_NAMED {
            words += ", and rows of other widths";
        }
        Some(words)
    }
}

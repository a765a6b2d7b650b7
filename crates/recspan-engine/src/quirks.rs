//! Where a loader reads otherwise than RFC 4180 and RFC 8259 say.

use recspan_core::judge::{JsonRules, LineEnds, Rulebook};
use recspan_core::{Dialect, Framing, Invalid, QuoteStyle};

/// Most of these are the fields of [`Rulebook`] that have the same names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quirks {
    pub quotes: QuoteStyle,
    pub limits_escapes: bool,
    pub backslash_escapes: bool,
    /// Whether a backslash before a separator makes it data, though the file names no escape.
    pub implies_escape: bool,
    pub line_ends: LineEnds,
    /// Whether a CR is a part of its line.
    pub ends_at_lf_alone: bool,
    pub skips_blank_rows: bool,
    pub misreads_start: bool,
    pub refuses_c1_controls: bool,
    pub json: JsonRules,
}

/// Each line becomes a row.
pub(crate) const ROWS_OF_JSON: JsonRules = JsonRules {
    objects_only: true,
    ..JsonRules::RFC_8259
};

impl Quirks {
    pub const NONE: Self = Self {
        quotes: QuoteStyle::Strict,
        limits_escapes: true,
        backslash_escapes: false,
        implies_escape: false,
        line_ends: LineEnds::AllAlike,
        ends_at_lf_alone: false,
        skips_blank_rows: false,
        misreads_start: false,
        refuses_c1_controls: false,
        json: JsonRules::RFC_8259,
    };

    /// The reading that finds whatever either of the two finds.
    pub fn stricter(self, other: Self) -> Self {
        fn shared<T: PartialEq + Default>(one: T, other: T) -> T {
            if one == other { one } else { T::default() }
        }
        let (one, two) = (self.json, other.json);
        Self {
            quotes: shared(self.quotes, other.quotes),
            limits_escapes: self.limits_escapes || other.limits_escapes,
            backslash_escapes: self.backslash_escapes || other.backslash_escapes,
            implies_escape: self.implies_escape && other.implies_escape,
            line_ends: shared(self.line_ends, other.line_ends),
            ends_at_lf_alone: self.ends_at_lf_alone && other.ends_at_lf_alone,
            skips_blank_rows: self.skips_blank_rows && other.skips_blank_rows,
            misreads_start: self.misreads_start || other.misreads_start,
            refuses_c1_controls: self.refuses_c1_controls || other.refuses_c1_controls,
            json: JsonRules {
                objects_only: one.objects_only || two.objects_only,
                pairs_surrogates: one.pairs_surrogates || two.pairs_surrogates,
                unique_names: one.unique_names || two.unique_names,
                max_string: one.max_string.min(two.max_string),
                max_name: one.max_name.min(two.max_name),
                max_digits: one.max_digits.min(two.max_digits),
                max_depth: one.max_depth.min(two.max_depth),
            },
        }
    }

    /// How the loader cuts a file that is written with `framing`.
    pub fn framing(&self, framing: &Framing) -> Result<Framing, Invalid> {
        let is_lines = framing.without_csv() == Framing::lines();
        let framing = match framing.dialect() {
            None if is_lines && self.ends_at_lf_alone => Framing::delimited(b"\n")?,
            Some(table) if is_lines && self.implies_escape && table.escape().is_none() => {
                // No escape is possible if the separator is a backslash, which is an obstacle.
                let escaped = Dialect::unquoted(table.separator(), Some(b'\\'));
                Framing::lines().with_csv(escaped.unwrap_or(table))?
            }
            _ => framing.clone(),
        };
        // Only this style knows an escape outside quotes.
        let has_escape = framing.dialect().and_then(Dialect::escape).is_some();
        Ok(match has_escape && !self.limits_escapes {
            true => framing.in_style(QuoteStyle::Strict),
            false => framing.in_style(self.quotes),
        })
    }

    /// Sets all but the framing, which `book` must have already.
    pub fn apply(&self, book: &mut Rulebook) {
        let is_lines = book.framing.without_csv() == Framing::lines();
        book.limits_escapes = self.limits_escapes;
        book.backslash_escapes = self.backslash_escapes && is_lines;
        book.line_ends = self.line_ends;
        book.skips_blank_rows = self.skips_blank_rows;
        book.misreads_start = self.misreads_start;
        book.refuses_c1_controls = self.refuses_c1_controls;
        book.json = book.json.map(|_| self.json);
    }
}

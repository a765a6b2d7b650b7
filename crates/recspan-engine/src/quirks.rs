//! Where a loader reads otherwise than RFC 4180 and RFC 8259 say.

use recspan_core::judge::{Bom, Escapes, JsonRules, LineEnds, Rulebook};
use recspan_core::{Dialect, Framing, Invalid, QuoteStyle};

/// [`Rulebook`] explains those that it has too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quirks {
    pub quotes: QuoteStyle,
    pub inner_quotes_are_data: bool,
    pub escapes: Escapes,
    pub limits_escapes: bool,
    /// Whether a backslash before a separator makes it data, though the file names no escape.
    pub implies_escape: bool,
    pub bom: Bom,
    pub refuses_c1_controls: bool,
    pub skips_header_undecoded: bool,
    pub line_ends: LineEnds,
    /// Whether a CR is a part of its line.
    pub ends_at_lf_alone: bool,
    pub takes_lf_after_separator: bool,
    pub needs_end_after_separator: bool,
    pub first_break_sets_terminator: bool,
    pub skips_blank_rows: bool,
    pub reads_lone_blank_as_null: bool,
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
        inner_quotes_are_data: false,
        escapes: Escapes::Literal,
        limits_escapes: true,
        implies_escape: false,
        bom: Bom::Skipped,
        refuses_c1_controls: false,
        skips_header_undecoded: false,
        line_ends: LineEnds::AllAlike,
        ends_at_lf_alone: false,
        takes_lf_after_separator: false,
        needs_end_after_separator: false,
        first_break_sets_terminator: false,
        skips_blank_rows: false,
        reads_lone_blank_as_null: false,
        json: JsonRules::RFC_8259,
    };

    /// The reading that finds whatever either of the two finds.
    pub fn stricter(self, other: Self) -> Self {
        // The default of these is their strictest.
        fn shared<T: PartialEq + Default>(one: T, other: T) -> T {
            if one == other { one } else { T::default() }
        }
        // Only PostgreSQL's escapes count in a file that names none, and others refuse one that does.
        let ranks = [Escapes::Postgres, Escapes::QuotesOnly, Escapes::Mysql];
        let escapes = (ranks.into_iter()).find(|kind| [self.escapes, other.escapes].contains(kind));
        let (one, two) = (self.json, other.json);
        Self {
            quotes: shared(self.quotes, other.quotes),
            inner_quotes_are_data: self.inner_quotes_are_data && other.inner_quotes_are_data,
            escapes: escapes.unwrap_or_default(),
            limits_escapes: self.limits_escapes || other.limits_escapes,
            implies_escape: self.implies_escape && other.implies_escape,
            bom: self.bom.max(other.bom),
            refuses_c1_controls: self.refuses_c1_controls || other.refuses_c1_controls,
            skips_header_undecoded: self.skips_header_undecoded && other.skips_header_undecoded,
            line_ends: shared(self.line_ends, other.line_ends),
            ends_at_lf_alone: self.ends_at_lf_alone && other.ends_at_lf_alone,
            takes_lf_after_separator: self.takes_lf_after_separator
                && other.takes_lf_after_separator,
            needs_end_after_separator: self.needs_end_after_separator
                || other.needs_end_after_separator,
            first_break_sets_terminator: self.first_break_sets_terminator
                || other.first_break_sets_terminator,
            skips_blank_rows: self.skips_blank_rows && other.skips_blank_rows,
            reads_lone_blank_as_null: self.reads_lone_blank_as_null
                || other.reads_lone_blank_as_null,
            json: JsonRules {
                objects_only: one.objects_only || two.objects_only,
                pairs_surrogates: one.pairs_surrogates || two.pairs_surrogates,
                unique_names: one.unique_names || two.unique_names,
                names_ignore_case: one.names_ignore_case || two.names_ignore_case,
                refuses_nul_escape: one.refuses_nul_escape || two.refuses_nul_escape,
                max_string: one.max_string.min(two.max_string),
                max_string_bytes: one.max_string_bytes.min(two.max_string_bytes),
                max_exponent: one.max_exponent.min(two.max_exponent),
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
        Ok(framing.in_style(self.quotes))
    }

    /// Sets all but the framing, which `book` must have already.
    pub fn apply(&self, book: &mut Rulebook) {
        let is_lines = book.framing.without_csv() == Framing::lines();
        book.inner_quotes_are_data = Some(self.inner_quotes_are_data);
        book.escapes = if is_lines {
            self.escapes
        } else {
            Escapes::Literal
        };
        book.limits_escapes = self.limits_escapes;
        book.bom = self.bom;
        book.refuses_c1_controls = self.refuses_c1_controls;
        book.skips_header_undecoded = self.skips_header_undecoded;
        book.line_ends = self.line_ends;
        book.takes_lf_after_separator = self.takes_lf_after_separator;
        book.needs_end_after_separator = self.needs_end_after_separator;
        book.first_break_sets_terminator = self.first_break_sets_terminator;
        book.skips_blank_rows = self.skips_blank_rows;
        book.reads_lone_blank_as_null = self.reads_lone_blank_as_null;
        book.json = book.json.map(|_| self.json);
    }
}

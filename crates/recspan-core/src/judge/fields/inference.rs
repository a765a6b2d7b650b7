//! Gathers the evidence of each column's type from the rows that are kept.

use std::ops::Range;

use recspan_types::infer::{Evidence, Syntax};

use super::{Form, RowRule, Rows, Value};
use crate::judge::{Rulebook, Tally};

struct Inference {
    is_json: bool,
}

pub(super) fn rule(book: &Rulebook) -> Option<Box<dyn RowRule + '_>> {
    let is_json = book.json.is_some();
    (book.infers_types).then(|| Box::new(Inference { is_json }) as _)
}

impl RowRule for Inference {
    fn keep(&mut self, rows: &Rows, kept: Range<usize>, tally: &mut Tally) {
        let table = &mut tally.evidence;
        table.rows += kept.len() as u64;
        if !self.is_json {
            table.widen(rows.columns());
            for (index, column) in table.columns[..rows.columns()].iter_mut().enumerate() {
                for row in kept.clone() {
                    add(column, rows.value(row, index), Syntax::Quoted, || {
                        rows.line(row)
                    });
                }
            }
            return;
        }
        for row in kept {
            let mut likely = 0;
            for (name, value) in rows.members(row) {
                if let Some(index) = table.member(name, likely) {
                    add(&mut table.columns[index], value, Syntax::JsonString, || {
                        rows.line(row)
                    });
                    likely = index + 1;
                }
            }
        }
    }
}

/// `quoted` is what quotes mean in this format.
#[inline(always)]
fn add(column: &mut Evidence, value: Value, quoted: Syntax, line: impl FnOnce() -> u64) {
    let syntax = match value.form {
        Form::Null => return,
        Form::Bare => Syntax::Bare,
        Form::Quoted => quoted,
        Form::Number | Form::Boolean => Syntax::JsonLiteral,
        Form::Object | Form::Array => Syntax::JsonNested,
    };
    if value.is_cut {
        let width = value.width();
        return column.add_giant(value.bytes, syntax, (width.bytes, width.chars), line());
    }
    column.add(value.bytes, syntax, line);
}

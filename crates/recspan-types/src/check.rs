//! The conditions of `CHECK` constraints, in SQL's logic of true, false and unknown.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::types::text::starts_char;
use crate::{Collation, Counts, Number, Value};

/// `IN` and `BETWEEN` are written out as comparisons.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Compare(Operand, Comparison, Operand, Collation),
    IsNull(Operand),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// An index into the table's columns.
    Column(usize),
    /// `None` is NULL.
    Constant(Option<Value<'static>>),
    Length(Box<Operand>, Counts),
    /// A text without the spaces at its start, at its end, or at both.
    Trimmed {
        of: Box<Operand>,
        start: bool,
        end: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Condition {
    /// For a row that has an entry for each column of the table. Only `Some(false)` fails a check.
    pub fn holds(&self, row: &[Option<Value>]) -> Option<bool> {
        match self {
            Self::Compare(left, comparison, right, collation) => {
                let order = match (&*left.value(row)?, &*right.value(row)?) {
                    (Value::Text(left), Value::Text(right)) => {
                        collation.fold(left).cmp(&collation.fold(right))
                    }
                    (left, right) => left.compare(right)?,
                };
                Some(comparison.holds(order))
            }
            Self::IsNull(operand) => Some(operand.value(row).is_none()),
            Self::Not(condition) => condition.holds(row).map(|holds| !holds),
            Self::All(parts) | Self::Any(parts) => {
                let decisive = matches!(self, Self::Any(_));
                let mut outcome = Some(!decisive);
                for part in parts {
                    match part.holds(row) {
                        Some(holds) if holds == decisive => return Some(decisive),
                        Some(_) => {}
                        None => outcome = None,
                    }
                }
                outcome
            }
        }
    }

    /// Adds the columns that it reads.
    pub(crate) fn list_columns(&self, columns: &mut Vec<usize>) {
        match self {
            Self::Compare(left, _, right, _) => {
                columns.extend(left.column().into_iter().chain(right.column()))
            }
            Self::IsNull(operand) => columns.extend(operand.column()),
            Self::Not(condition) => condition.list_columns(columns),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.list_columns(columns))
            }
        }
    }
}

impl Operand {
    fn value<'a>(&'a self, row: &'a [Option<Value<'a>>]) -> Option<Cow<'a, Value<'a>>> {
        let (Self::Length(of, _) | Self::Trimmed { of, .. }) = self else {
            return match self {
                Self::Column(index) => row.get(*index)?.as_ref().map(Cow::Borrowed),
                Self::Constant(value) => value.as_ref().map(Cow::Borrowed),
                _ => None,
            };
        };
        let Value::Text(text) = &*of.value(row)? else {
            return None;
        };
        let count = |count: usize| Value::Number(Number::integer(count as i128));
        Some(Cow::Owned(match *self {
            Self::Trimmed { start, end, .. } => {
                let from = text
                    .iter()
                    .take_while(|&&byte| start && byte == b' ')
                    .count();
                let dropped = text[from..]
                    .iter()
                    .rev()
                    .take_while(|&&byte| end && byte == b' ')
                    .count();
                Value::Text(text[from..text.len() - dropped].to_vec().into())
            }
            Self::Length(_, Counts::Bytes) => count(text.len()),
            _ => count(text.iter().filter(|&&byte| starts_char(byte)).count()),
        }))
    }

    pub fn column(&self) -> Option<usize> {
        match self {
            Self::Column(index) => Some(*index),
            Self::Constant(_) => None,
            Self::Length(of, _) | Self::Trimmed { of, .. } => of.column(),
        }
    }
}

impl Comparison {
    fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

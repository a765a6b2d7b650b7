//! Turns a `CHECK` into a [`Condition`], where recspan is sure to test it as the engine does.

use recspan_types::{
    Collation, Comparison, Condition, Counts, DataType, Grammar, Length, Operand, Reader, Table,
    Value,
};
use sqlparser::ast::{
    self, BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, InTarget,
    UnaryOperator,
};

use crate::Flavour;
use crate::columns::name_and_numbers;
use crate::cursor::Context;

pub(crate) struct Scope<'a> {
    pub table: &'a Table,
    pub padded: &'a [bool],
    /// The column that `VALUE` stands for.
    pub value: Option<&'a str>,
    pub context: &'a Context<'a>,
}

pub(crate) enum Literal {
    Null,
    Boolean(bool),
    Number(String),
    Text(String),
}

/// Something of a row, with its type.
struct Term(Operand, DataType, Collation);

/// Without the brackets around it.
pub(crate) fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

pub(crate) fn literal(expr: &Expr) -> Option<Literal> {
    let of = |value: &ast::Value| match value {
        ast::Value::Null => Some(Literal::Null),
        ast::Value::Boolean(value) => Some(Literal::Boolean(*value)),
        ast::Value::Number(digits, _) => Some(Literal::Number(digits.clone())),
        other => other.clone().into_string().map(Literal::Text),
    };
    match bare(expr) {
        Expr::Value(value) => of(&value.value),
        Expr::TypedString(typed) => of(&typed.value.value),
        Expr::Prefixed { value, .. } => literal(value),
        Expr::Cast {
            expr, data_type, ..
        } => {
            // A cast that rounds or cuts makes another value.
            let (literal, (name, numbers)) = (literal(expr)?, name_and_numbers(data_type));
            let is_whole = !matches!(&literal, Literal::Number(digits) if digits.contains('.') && name.contains("int"));
            (is_whole && numbers?.is_empty()).then_some(literal)
        }
        Expr::UnaryOp {
            op: UnaryOperator::Minus,
            expr,
        } => match literal(expr)? {
            Literal::Number(digits) => Some(Literal::Number(format!("-{digits}"))),
            _ => None,
        },
        _ => None,
    }
}

/// The operands of a chain such as `a AND b AND c`.
fn chain<'a>(expr: &'a Expr, operator: &BinaryOperator, parts: &mut Vec<&'a Expr>) {
    match bare(expr) {
        Expr::BinaryOp { left, op, right } if op == operator => {
            chain(left, operator, parts);
            chain(right, operator, parts);
        }
        other => parts.push(other),
    }
}

fn comparison(operator: &BinaryOperator) -> Option<Comparison> {
    Some(match operator {
        BinaryOperator::Eq => Comparison::Equal,
        BinaryOperator::NotEq => Comparison::Unequal,
        BinaryOperator::Lt => Comparison::Less,
        BinaryOperator::LtEq => Comparison::AtMost,
        BinaryOperator::Gt => Comparison::Greater,
        BinaryOperator::GtEq => Comparison::AtLeast,
        _ => return None,
    })
}

fn negated(condition: Condition, is_negated: bool) -> Condition {
    if is_negated {
        Condition::Not(condition.into())
    } else {
        condition
    }
}

/// The items of `ARRAY[..]`, which is how PostgreSQL prints the list of an `IN`.
fn items(array: &Expr) -> Option<&[Expr]> {
    match bare(array) {
        Expr::Array(array) => Some(&array.elem),
        Expr::Cast { expr, .. } => items(expr),
        _ => None,
    }
}

fn is_text(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Text(_) | DataType::Enum(_))
}

impl Scope<'_> {
    /// The parts of an `AND` that can be tested, and whether that is all of them.
    pub fn translate(&self, expr: &Expr) -> (Option<Condition>, bool) {
        let mut parts = Vec::new();
        chain(expr, &BinaryOperator::And, &mut parts);
        let known: Vec<_> = parts
            .iter()
            .filter_map(|part| self.condition(part))
            .collect();
        let is_whole = known.len() == parts.len();
        (
            (!known.is_empty()).then_some(Condition::All(known)),
            is_whole,
        )
    }

    fn condition(&self, expr: &Expr) -> Option<Condition> {
        let each = |left, comparison, items: &[Expr]| -> Option<Vec<_>> {
            items
                .iter()
                .map(|item| self.compare(left, comparison, item))
                .collect()
        };
        let expr = bare(expr);
        Some(match expr {
            Expr::BinaryOp {
                op: op @ (BinaryOperator::And | BinaryOperator::Or),
                ..
            } => {
                let mut parts = Vec::new();
                chain(expr, op, &mut parts);
                let parts = parts
                    .into_iter()
                    .map(|part| self.condition(part))
                    .collect::<Option<_>>()?;
                if *op == BinaryOperator::And {
                    Condition::All(parts)
                } else {
                    Condition::Any(parts)
                }
            }
            Expr::BinaryOp { left, op, right } => self.compare(left, comparison(op)?, right)?,
            Expr::UnaryOp {
                op: UnaryOperator::Not,
                expr,
            } => negated(self.condition(expr)?, true),
            Expr::IsNull(of) => Condition::IsNull(self.term(of)?.0),
            Expr::IsNotNull(of) => negated(Condition::IsNull(self.term(of)?.0), true),
            Expr::In {
                expr,
                target: InTarget::List(list),
                negated: is_negated,
                ..
            } => negated(
                Condition::Any(each(expr, Comparison::Equal, list)?),
                *is_negated,
            ),
            Expr::AnyOp {
                left,
                compare_op,
                right,
                ..
            } => Condition::Any(each(left, comparison(compare_op)?, items(right)?)?),
            Expr::AllOp {
                left,
                compare_op,
                right,
            } => Condition::All(each(left, comparison(compare_op)?, items(right)?)?),
            Expr::Between {
                expr,
                negated: is_negated,
                low,
                high,
            } => {
                let bounds = vec![
                    self.compare(expr, Comparison::AtLeast, low)?,
                    self.compare(expr, Comparison::AtMost, high)?,
                ];
                negated(Condition::All(bounds), *is_negated)
            }
            _ => match self.term(expr)? {
                Term(column, DataType::Boolean, collation) => Condition::Compare(
                    column,
                    Comparison::Equal,
                    Operand::Constant(Some(Value::Boolean(true))),
                    collation,
                ),
                _ => return None,
            },
        })
    }

    fn compare(&self, left: &Expr, comparison: Comparison, right: &Expr) -> Option<Condition> {
        let (left, right, data_type, collation) = match (self.term(left), self.term(right)) {
            (Some(Term(left, own, collation)), Some(Term(right, other, _))) => {
                let alike: [fn(&DataType) -> bool; 3] =
                    [DataType::is_number, DataType::has_date, is_text];
                (own == other || alike.iter().any(|is| is(&own) && is(&other)))
                    .then_some((left, right, own, collation))?
            }
            (Some(Term(left, own, collation)), None) => {
                (left, self.constant(right, &own)?, own, collation)
            }
            (None, Some(Term(right, own, collation))) => {
                (self.constant(left, &own)?, right, own, collation)
            }
            (None, None) => return None,
        };
        // The order of texts depends on a locale that the schema does not name.
        let is_known = match data_type {
            DataType::Other | DataType::Json { .. } => false,
            _ => {
                !is_text(&data_type)
                    || matches!(comparison, Comparison::Equal | Comparison::Unequal)
            }
        };
        is_known.then_some(Condition::Compare(left, comparison, right, collation))
    }

    /// A literal, as the engine reads it beside something of this type.
    fn constant(&self, expr: &Expr, beside: &DataType) -> Option<Operand> {
        let grammar = self.context.grammar;
        let is_narrow = self.context.flavour == Flavour::DuckDb
            || matches!(
                bare(expr),
                Expr::Cast {
                    data_type: ast::DataType::Real,
                    ..
                }
            );
        let (text, data_type, grammar) = match (literal(expr)?, beside) {
            (Literal::Null, _) => return Some(Operand::Constant(None)),
            (Literal::Boolean(value), DataType::Boolean) => {
                (value.to_string(), DataType::Boolean, &Grammar::PLAIN)
            }
            (Literal::Boolean(value), DataType::Integer { .. }) => {
                (u8::from(value).to_string(), DataType::Numeric, grammar)
            }
            (Literal::Number(text) | Literal::Text(text), &DataType::Float { bits }) => (
                text,
                DataType::Float {
                    bits: if is_narrow { bits } else { 64 },
                },
                grammar,
            ),
            (Literal::Number(text) | Literal::Text(text), _) if beside.is_number() => {
                (text, DataType::Numeric, grammar)
            }
            (Literal::Text(text), _) if is_text(beside) => {
                (text, DataType::Text(Length::Any), grammar)
            }
            (Literal::Text(text), DataType::Timestamp { has_zone: true, .. })
                if !grammar.moments.ends_in_2038 =>
            {
                (text, DataType::timestamptz(6), grammar)
            }
            (Literal::Text(text), DataType::Timestamp { .. }) => {
                (text, DataType::timestamp(6), grammar)
            }
            (Literal::Text(text), DataType::Time { .. }) => {
                (text, DataType::Time { decimals: 6 }, grammar)
            }
            (Literal::Text(text), _) => (text, beside.clone(), grammar),
            _ => return None,
        };
        let loaded = Reader::of(grammar, data_type)
            .read(text.as_bytes())
            .ok()
            .filter(|loaded| loaded.loss.is_none())?;
        Some(Operand::Constant(Some(loaded.value.into_owned())))
    }

    fn term(&self, expr: &Expr) -> Option<Term> {
        let trimmed = |of: &Expr, start, end| {
            let Term(of, data_type, collation) = self.term(of).filter(|term| is_text(&term.1))?;
            Some(Term(
                Operand::Trimmed {
                    of: of.into(),
                    start,
                    end,
                },
                data_type,
                collation,
            ))
        };
        match bare(expr) {
            Expr::Identifier(name) => {
                let name = self
                    .value
                    .map_or_else(|| self.context.name(name), String::from);
                let index = self.table.position(&name)?;
                let (column, mut operand) = (&self.table.columns[index], Operand::Column(index));
                if self.padded[index] {
                    operand = Operand::Trimmed {
                        of: operand.into(),
                        start: false,
                        end: true,
                    };
                }
                Some(Term(operand, column.data_type.clone(), column.collation))
            }
            // PostgreSQL prints the casts that it adds itself, none of which changes a value.
            Expr::Cast {
                expr, data_type, ..
            } => {
                let (Term(operand, own, collation), (name, numbers)) =
                    (self.term(expr)?, name_and_numbers(data_type));
                match self.context.grammar.data_type(&name, &numbers?) {
                    wider @ DataType::Text(Length::Any) if is_text(&own) => Some(Term(
                        operand,
                        wider,
                        Collation {
                            ignores_trailing_spaces: false,
                            ..collation
                        },
                    )),
                    wider @ DataType::Float { bits: 64 } if own.is_number() => {
                        Some(Term(operand, wider, collation))
                    }
                    DataType::Numeric if matches!(own, DataType::Integer { .. }) => {
                        Some(Term(operand, own, collation))
                    }
                    _ => None,
                }
            }
            Expr::Trim {
                expr,
                trim_where: None | Some(ast::TrimWhereField::Both),
                trim_what: None,
                trim_characters: None,
            } => trimmed(expr, true, true),
            Expr::Function(function) => {
                let FunctionArguments::List(list) = &function.args else {
                    return None;
                };
                let [FunctionArg::Unnamed(FunctionArgExpr::Expr(of))] = &list.args[..] else {
                    return None;
                };
                let counts = match &function.name.to_string().to_lowercase().replace('"', "")[..] {
                    "btrim" | "trim" | "main.trim" => return trimmed(of, true, true),
                    "char_length" | "character_length" => Counts::Chars,
                    "octet_length" | "strlen" => Counts::Bytes,
                    "length" | "len" => self.context.grammar.text.length_counts,
                    _ => return None,
                };
                let Term(of, ..) = self.term(of).filter(|term| is_text(&term.1))?;
                // The bytes of a `char(n)` include its padding in some engines.
                let is_padded = of.column().is_some_and(|index| self.padded[index])
                    && self.context.flavour != Flavour::MySql;
                (counts == Counts::Chars || !is_padded).then(|| {
                    Term(
                        Operand::Length(of.into(), counts),
                        DataType::Numeric,
                        Collation::EXACT,
                    )
                })
            }
            _ => None,
        }
    }
}

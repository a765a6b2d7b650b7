//! The types that a column can be found to have, and the ways to write their values.

use super::moment::{self, Layout, Moment};
use super::number::{Marks, Numeral};
use super::shape::{self, BOOLEANS, Shape, Syntax};

/// What a column holds, whatever the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are SQL's")]
pub enum DataType {
    Boolean,
    /// Of up to 64 bits.
    Integer,
    /// Of up to 38 digits.
    Decimal,
    Float,
    Date,
    Time,
    Timestamp,
    Timestamptz,
    Uuid,
    Json,
    Text,
}

impl std::fmt::Display for DataType {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One way to read a column's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling(pub(super) Way);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    /// The index in [`BOOLEANS`].
    Boolean(u8),
    Integer(Marks),
    Decimal(Marks),
    Float(Marks),
    Date(Layout),
    Time,
    Timestamp(Layout),
    Timestamptz(Layout),
    Uuid,
    Json,
    Text,
}

impl Spelling {
    /// Takes every value as it stands.
    pub const TEXT: Self = Self(Way::Text);

    /// What it reads values as.
    pub fn data_type(self) -> DataType {
        match self.0 {
            Way::Boolean(_) => DataType::Boolean,
            Way::Integer(_) => DataType::Integer,
            Way::Decimal(_) => DataType::Decimal,
            Way::Float(_) => DataType::Float,
            Way::Date(_) => DataType::Date,
            Way::Time => DataType::Time,
            Way::Timestamp(_) => DataType::Timestamp,
            Way::Timestamptz(_) => DataType::Timestamptz,
            Way::Uuid => DataType::Uuid,
            Way::Json => DataType::Json,
            Way::Text => DataType::Text,
        }
    }

    /// Appends `value` in the usual spelling: a decimal point and no groups, ISO 8601, `true` or
    /// `false`. Returns false, and appends nothing, if it is not written this way.
    pub fn respell(self, value: &[u8], out: &mut Vec<u8>) -> bool {
        self.respell_if(value, out, |_| true)
    }

    /// The same, for the shapes that are `wanted`.
    pub(super) fn respell_if(
        self,
        value: &[u8],
        out: &mut Vec<u8>,
        wanted: impl Fn(Shape) -> bool,
    ) -> bool {
        if matches!(self.0, Way::Text | Way::Json) {
            out.extend(value);
            return true;
        }
        let value = shape::without_padding(value);
        let shape = shape::scan(value, Syntax::Bare).shape;
        let fits = self.fits(shape) && wanted(shape);
        match (shape, self.marks()) {
            _ if !fits => {}
            (Shape::Boolean(_, truth), _) => out.extend(BOOLEANS[0][usize::from(truth)].as_bytes()),
            (_, Some(marks)) => marks.respell(value, out),
            _ => match moment::scan(value) {
                Some(reading) => {
                    let with_clock = self.data_type() != DataType::Date;
                    reading.in_layout(self.layout()).respell(with_clock, out);
                }
                None => out.extend(value),
            },
        }
        fits
    }

    /// Whether it reads values of this shape, and loses nothing of them.
    pub(super) fn fits(self, shape: Shape) -> bool {
        match (self.0, shape) {
            (Way::Text | Way::Json, _) | (Way::Uuid, Shape::Uuid) => true,
            (Way::Boolean(words), Shape::Boolean(found, _)) => words == found,
            (_, Shape::Number(numeral)) if numeral.has(Numeral::LEADING_ZERO) => false,
            (Way::Integer(marks), Shape::Number(numeral)) => {
                marks.fit(numeral)
                    && (numeral.decimal == 0 || marks.groups(numeral))
                    && !numeral.has(Numeral::EXPONENT | Numeral::BEYOND_64_BITS)
            }
            (Way::Decimal(marks), Shape::Number(numeral)) => {
                marks.fit(numeral) && !numeral.has(Numeral::EXPONENT)
            }
            (Way::Float(marks), Shape::Number(numeral)) => {
                marks.fit(numeral) && !numeral.has(Numeral::BEYOND_DOUBLE)
            }
            (way, Shape::Moment(moment)) if moment.fits(self.layout()) => match way {
                Way::Date(_) => !moment.has(Moment::CLOCK),
                Way::Time | Way::Timestamp(_) => !moment.has(Moment::ZONE),
                Way::Timestamptz(_) => moment.has(Moment::ZONE),
                _ => false,
            },
            _ => false,
        }
    }

    /// Those that may fit values of these shapes, the narrowest first.
    pub(super) fn candidates(shapes: impl Iterator<Item = Shape>) -> Vec<Self> {
        let mut ways = Vec::new();
        for shape in shapes {
            let found = match shape {
                Shape::Number(_) => (Marks::ALL.into_iter())
                    .flat_map(|marks| [Way::Integer(marks), Way::Decimal(marks), Way::Float(marks)])
                    .collect(),
                Shape::Moment(Moment { layout: None, .. }) => vec![Way::Time],
                Shape::Moment(Moment {
                    layout: Some(own), ..
                }) => ([own, own.twin()].into_iter())
                    .flat_map(|layout| {
                        [Way::Date, Way::Timestamp, Way::Timestamptz].map(|way| way(layout))
                    })
                    .collect(),
                Shape::Boolean(words, _) => vec![Way::Boolean(words)],
                Shape::Uuid => vec![Way::Uuid],
                Shape::NullText(..) | Shape::Nested | Shape::Text => continue,
            };
            for way in found.into_iter().map(Self) {
                if !ways.contains(&way) {
                    ways.push(way);
                }
            }
        }
        ways
    }

    pub(super) fn marks(self) -> Option<Marks> {
        match self.0 {
            Way::Integer(marks) | Way::Decimal(marks) | Way::Float(marks) => Some(marks),
            _ => None,
        }
    }

    pub(super) fn layout(self) -> Option<Layout> {
        match self.0 {
            Way::Date(layout) | Way::Timestamp(layout) | Way::Timestamptz(layout) => Some(layout),
            _ => None,
        }
    }

    /// How it is shown, unless it is the usual one. `commonest` is the shape of most values.
    pub(super) fn format(self, commonest: Shape) -> Option<String> {
        match (self.0, self.marks(), commonest) {
            (Way::Boolean(words @ 1..), ..) => {
                let [no, yes] = BOOLEANS[usize::from(words)];
                Some(format!("{yes}/{no}"))
            }
            (way, Some(marks), _) if marks != Marks::USUAL => {
                let group = marks.group.map(char::from).map(String::from);
                let whole = format!("1{}234", group.unwrap_or_default());
                Some(match way {
                    Way::Integer(_) => whole,
                    _ => format!("{whole}{}5", char::from(marks.decimal)),
                })
            }
            (Way::Text | Way::Json, ..) => None,
            (_, _, Shape::Moment(moment)) => {
                let is_iso = self.layout().is_none_or(|layout| layout == Layout::ISO);
                let mut date = self.layout().map(Layout::format).unwrap_or_default();
                if moment.has(Moment::SHORT_YEAR) {
                    date = date.replace("%Y", "%y");
                }
                (!is_iso || moment.is_unusual()).then(|| date + &moment.clock_format())
            }
            _ => None,
        }
    }
}

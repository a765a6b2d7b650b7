//! Chooses the narrowest type that loses nothing of a column.

use super::evidence::{EXAMPLES, Evidence, Example, Extremes, Tally};
use super::moment::{Layout, Moment};
use super::number::Numeral;
use super::shape::{self, NULL_TEXTS, Shape, Syntax};
use super::spelling::{DataType, Spelling, Way};

/// The most that engines give a decimal.
const DECIMAL_DIGITS: usize = 38;
/// With more digits after the point, numbers were measured or computed, and are no money.
const MOST_FIXED_DECIMALS: usize = 9;

/// What the user has said of values that fit two readings.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// `1,200` is a little over one, and `1.200` over a thousand.
    pub decimal_comma: bool,
    /// Whether the day comes before the month.
    pub day_first: Option<bool>,
    /// Whether dates end in a year of two digits, from 1970 to 2069.
    pub short_years: bool,
}

/// Two readings that fit every value, and give different ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ambiguity {
    /// The two formats, with the day first and with the month first, and whether they have a time.
    DayOrMonth([String; 2], bool),
    /// The mark in `1.200` or `1,200` may be a decimal one, or that of thousands.
    DecimalOrGroup(char),
}

/// Why a column does not have the type that most of its values suggest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// All but `count` values are of the type `most`. These are the first few of the others.
    OddValues {
        /// The type of most values.
        most: DataType,
        /// How many are not.
        count: u64,
        /// Whether a value of that type comes before them.
        come_late: bool,
        /// The first of them.
        examples: Vec<Example>,
    },
    /// A number type would drop them.
    LeadingZeros(Example),
    /// Neither a decimal nor a double holds all its numbers.
    TooManyDigits(Example),
    /// They look like dates of this format, with or without a time, but their century is open.
    ShortYears(String, bool, Example),
    /// A guess might change every value.
    Ambiguous(Ambiguity, Example),
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conclusion {
    /// Its type, and how its values are written.
    pub spelling: Spelling,
    /// The spelling in words, unless it is the usual one: `%d.%m.%Y`, `1.234,5`, `yes/no`.
    pub format: Option<String>,
    /// The values that exports write for NULL, whether they are in quotes, and their number. In a
    /// column of text they are values, and in any other they are NULL.
    pub null_texts: Vec<(&'static str, bool, u64)>,
    /// The least and the greatest value, in the usual spelling; of text, the first 80 bytes.
    pub range: Option<[Vec<u8>; 2]>,
    /// The widest value.
    pub max_bytes: u64,
    /// The same, in characters.
    pub max_chars: u64,
    /// The most digits before the decimal mark.
    pub whole_digits: usize,
    /// The most after it, in a number or in seconds.
    pub scale: usize,
    /// Values as they are written: some of each shape, and the extremes. A reader that takes these
    /// takes them all.
    pub witnesses: Vec<Vec<u8>>,
    /// Set if it is wider than most of its values, or two readings fit.
    pub reason: Option<Reason>,
}

/// One conclusion for each column of a table. A column whose every number may have thousands or
/// decimals follows the decimal mark of the others.
pub fn conclude(columns: &[Evidence], hints: &Hints) -> Vec<Conclusion> {
    let all = |mark| -> Vec<_> {
        let conclude = |column: &Evidence| column.conclude(mark, hints);
        columns.iter().map(conclude).collect()
    };
    if hints.decimal_comma {
        return all(Some(b','));
    }
    let alone = all(None);
    let sure = alone
        .iter()
        .filter(|column| column.scale > 0 && !matches!(column.reason, Some(Reason::Ambiguous(..))));
    let mut marks = sure.filter_map(|column| Some(column.spelling.marks()?.decimal));
    match marks.next() {
        Some(mark) if marks.all(|other| other == mark) => all(Some(mark)),
        _ => alone,
    }
}

impl Evidence {
    /// The column, taken as it stands.
    pub fn as_text(&self) -> Conclusion {
        self.read_as(Spelling::TEXT, None)
    }

    fn conclude(&self, decimal_mark: Option<u8>, hints: &Hints) -> Conclusion {
        let total: u64 = self.filled().map(|tally| tally.count).sum();
        if self.filled().any(|tally| tally.shape == Shape::Nested) {
            return self.read_as(Spelling(Way::Json), self.odd_scalars());
        }
        let mut candidates = Spelling::candidates(self.filled().map(|tally| tally.shape));
        candidates.retain(|&spelling| self.is_convinced_of(spelling));
        let is_hinted = |spelling: &Spelling| match (spelling.marks(), spelling.layout()) {
            (Some(marks), _) => Some(marks.decimal) == decimal_mark,
            (_, Some(Layout::DayFirst(_))) => hints.day_first == Some(true),
            (_, Some(Layout::MonthFirst(_))) => hints.day_first == Some(false),
            _ => false,
        };
        let mut fitting = candidates.clone();
        fitting.retain(|&spelling| self.count_of(spelling) == total && self.holds_digits(spelling));
        if let Some(short) = self.filled().find(|tally| tally.shape.has_short_year())
            && !fitting.is_empty()
        {
            let is_named = |spelling: &Spelling| {
                !matches!(
                    spelling.layout(),
                    Some(Layout::DayFirst(_) | Layout::MonthFirst(_))
                )
            };
            let all_short = self.filled().all(|tally| tally.shape.has_short_year());
            let mut told = fitting.iter().filter(|one| is_hinted(one) || is_named(one));
            return match (told.next(), fitting.first()) {
                (Some(&told), _) if hints.short_years && all_short => self.read_as(told, None),
                (_, Some(first)) if all_short => {
                    let format = first.format(self.commonest()).unwrap_or_default();
                    let has_time = first.data_type() != DataType::Date;
                    let reason = Reason::ShortYears(format, has_time, short.examples[0].clone());
                    self.read_as(Spelling::TEXT, Some(reason))
                }
                _ => self.as_text(),
            };
        }
        let ambiguity = self.ambiguity(&fitting);
        if ambiguity.is_some() && fitting.iter().any(is_hinted) {
            fitting.retain(is_hinted);
        } else if let Some(Reason::Ambiguous(kind, _)) = &ambiguity {
            // Every engine reads a point as a decimal one, and such values stay as they are written.
            let has_points = *kind == Ambiguity::DecimalOrGroup('.');
            let spelling = if has_points {
                fitting[0]
            } else {
                Spelling::TEXT
            };
            return self.read_as(spelling, ambiguity);
        }
        let chosen = match fitting[..] {
            [Spelling(Way::Decimal(marks)), float, ..]
                if float.0 == Way::Float(marks) && self.digits(float)[1] > MOST_FIXED_DECIMALS =>
            {
                float
            }
            [first, ..] => first,
            [] => Spelling::TEXT,
        };
        self.read_as(chosen, self.reason(chosen, &candidates, total))
    }

    /// The tallies of all values that may not be NULL.
    fn filled(&self) -> impl Iterator<Item = &Tally> {
        (self.tallies.iter()).filter(|tally| !matches!(tally.shape, Shape::NullText(..)))
    }

    fn fitting(&self, spelling: Spelling) -> impl Iterator<Item = &Tally> {
        self.filled()
            .filter(move |tally| spelling.fits(tally.shape))
    }

    fn count_of(&self, spelling: Spelling) -> u64 {
        self.fitting(spelling).map(|tally| tally.count).sum()
    }

    fn numerals(&self) -> impl Iterator<Item = (Numeral, &Tally)> {
        self.tallies.iter().filter_map(|tally| match tally.shape {
            Shape::Number(numeral) => Some((numeral, tally)),
            _ => None,
        })
    }

    /// False if the values that fit may as well be codes or single letters.
    fn is_convinced_of(&self, spelling: Spelling) -> bool {
        let has = |shape| self.tallies.iter().any(|tally| tally.shape == shape);
        let numerals = || self.numerals().filter(|found| spelling.fits(found.1.shape));
        let is_code = |numeral: Numeral| numeral.has(Numeral::LIKE_A_CODE);
        let has_marks = |numeral: Numeral| numeral.decimal != 0 || numeral.has(Numeral::EXPONENT);
        match spelling.0 {
            Way::Boolean(words @ 1..) => [false, true]
                .map(|truth| Shape::Boolean(words, truth))
                .into_iter()
                .all(has),
            _ => {
                !numerals().any(|found| is_code(found.0))
                    || numerals().any(|found| !is_code(found.0) && has_marks(found.0))
            }
        }
    }

    /// The most digits before and after the decimal mark.
    fn digits(&self, spelling: Spelling) -> [usize; 2] {
        self.fitting(spelling).fold([0; 2], |most, tally| {
            let [whole, scale] = match (spelling.marks(), tally.shape, tally.digits) {
                (Some(marks), Shape::Number(numeral), [whole, scale]) if marks.groups(numeral) => {
                    [whole + scale, 0]
                }
                _ => tally.digits,
            };
            [most[0].max(whole), most[1].max(scale)]
        })
    }

    fn holds_digits(&self, spelling: Spelling) -> bool {
        spelling.data_type() != DataType::Decimal
            || self.digits(spelling).iter().sum::<usize>() <= DECIMAL_DIGITS
    }

    fn ambiguity(&self, fitting: &[Spelling]) -> Option<Reason> {
        let first = *fitting.first()?;
        let (kind, tally) = if let Some(marks) = first.marks() {
            let (numeral, tally) = self
                .numerals()
                .find(|found| found.0.has(Numeral::EITHER_MARK))?;
            let mut others = fitting.iter().filter_map(|other| other.marks());
            others.find(|other| other.groups(numeral) != marks.groups(numeral))?;
            (Ambiguity::DecimalOrGroup(numeral.decimal.into()), tally)
        } else {
            let is_twin = |other: &&Spelling| matches!(other.layout(), Some(Layout::MonthFirst(_)));
            let twin = fitting.iter().find(is_twin)?;
            matches!(first.layout(), Some(Layout::DayFirst(_))).then_some(())?;
            let formats = [
                first.format(self.commonest())?,
                twin.format(self.commonest())?,
            ];
            let has_time = first.data_type() != DataType::Date;
            (
                Ambiguity::DayOrMonth(formats, has_time),
                self.filled().next()?,
            )
        };
        Some(Reason::Ambiguous(kind, tally.examples[0].clone()))
    }

    fn reason(&self, chosen: Spelling, candidates: &[Spelling], total: u64) -> Option<Reason> {
        let first_with = |flag| {
            let found = self.numerals().find(|found| found.0.has(flag));
            found.map(|found| found.1.examples[0].clone())
        };
        let numbers: u64 = self.numerals().map(|found| found.1.count).sum();
        if numbers == total
            && let Some(example) = first_with(Numeral::LEADING_ZERO)
        {
            return Some(Reason::LeadingZeros(example));
        }
        let is_narrower = |spelling: &&Spelling| match chosen.0 {
            Way::Text => self.holds_digits(**spelling),
            _ => {
                spelling.data_type() != chosen.data_type()
                    && (spelling.marks(), spelling.layout()) == (chosen.marks(), chosen.layout())
                    && self.count_of(**spelling) < total
            }
        };
        let narrower = candidates.iter().filter(is_narrower);
        let most = narrower
            .rev()
            .max_by_key(|&&spelling| self.count_of(spelling));
        match most.filter(|&&most| 2 * self.count_of(most) > total) {
            Some(&most) => Some(self.odd_values(most.data_type(), |shape| most.fits(shape))),
            None if numbers == total && chosen == Spelling::TEXT => {
                first_with(Numeral::BEYOND_DOUBLE).map(Reason::TooManyDigits)
            }
            None => None,
        }
    }

    /// Why a JSON member is `json`, if most of its values are not nested.
    fn odd_scalars(&self) -> Option<Reason> {
        let mut scalars = self.clone();
        scalars.tallies.retain(|tally| tally.shape != Shape::Nested);
        (2 * scalars.values() > self.values()).then(|| {
            let most = scalars
                .conclude(None, &Hints::default())
                .spelling
                .data_type();
            self.odd_values(most, |shape| shape != Shape::Nested)
        })
    }

    fn odd_values(&self, most: DataType, fits: impl Fn(Shape) -> bool) -> Reason {
        let odd = || self.filled().filter(|tally| !fits(tally.shape));
        let mut examples: Vec<_> = odd().flat_map(|tally| tally.examples.clone()).collect();
        examples.sort();
        examples.truncate(EXAMPLES);
        Reason::OddValues {
            most,
            count: odd().map(|tally| tally.count).sum(),
            come_late: self.filled().next().is_some_and(|first| fits(first.shape)),
            examples,
        }
    }

    /// The shape that stands for the column: an unusual time, any time, or else the commonest.
    fn commonest(&self) -> Shape {
        let rank = |tally: &&Tally| match tally.shape {
            Shape::Moment(moment) => (moment.has(Moment::CLOCK), moment.is_unusual(), tally.count),
            _ => (false, false, tally.count),
        };
        let most = self.filled().max_by_key(rank);
        most.map_or(Shape::Text, |tally| tally.shape)
    }

    fn read_as(&self, spelling: Spelling, reason: Option<Reason>) -> Conclusion {
        let mut witnesses = Vec::new();
        for tally in self.filled() {
            witnesses.extend(tally.examples.iter().map(|example| example.value.clone()));
            let extremes = tally.extremes.iter().flat_map(Extremes::both);
            witnesses.extend(extremes.map(|(_, value)| value.to_vec()));
        }
        let null_texts = self.tallies.iter().filter_map(|tally| match tally.shape {
            Shape::NullText(at, quoted) => Some((NULL_TEXTS[usize::from(at)], quoted, tally.count)),
            _ => None,
        });
        let is_typed = !matches!(spelling.0, Way::Text | Way::Json);
        let [whole_digits, scale] = if is_typed {
            self.digits(spelling)
        } else {
            [0; 2]
        };
        Conclusion {
            spelling,
            format: spelling.format(self.commonest()),
            null_texts: null_texts.collect(),
            range: self.range(spelling, &witnesses),
            max_bytes: self.max_bytes,
            max_chars: self.max_chars,
            whole_digits,
            scale,
            witnesses,
            reason,
        }
    }

    fn range(&self, spelling: Spelling, witnesses: &[Vec<u8>]) -> Option<[Vec<u8>; 2]> {
        let (mut typed, mut usual) = (Extremes::default(), Vec::new());
        for witness in witnesses {
            usual.clear();
            if spelling.respell(witness, &mut usual) {
                let scanned = shape::scan(&usual, Syntax::Bare);
                let is_true = matches!(scanned.shape, Shape::Boolean(_, true));
                typed.add(scanned.keys[0] + i128::from(is_true), &usual);
            }
        }
        let extremes = match spelling.0 {
            Way::Json | Way::Uuid => return None,
            Way::Text => &self.as_text,
            _ => &typed,
        };
        let mut both = extremes.both().map(|(_, value)| value.to_vec());
        Some([both.next()?, both.next()?])
    }
}

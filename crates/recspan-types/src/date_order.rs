//! The order of a date's three numbers, which is all that PostgreSQL can be told of its format.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

impl DateOrder {
    /// That of a format whose date is three numbers that stand apart, and whose time, if it has
    /// one, is written as usual.
    pub fn of(format: &str) -> Option<Self> {
        let (date, time) = format.split_once([' ', 'T']).unwrap_or((format, "%H:%M"));
        let is_usual = ["%H:%M", "%I:%M"]
            .iter()
            .any(|start| time.starts_with(start));
        match date.split(['-', '/', '.']).collect::<Vec<_>>()[..] {
            _ if !is_usual => None,
            ["%d", "%m", "%Y" | "%y"] => Some(Self::DayFirst),
            ["%m", "%d", "%Y" | "%y"] => Some(Self::MonthFirst),
            ["%Y" | "%y", "%m", "%d"] => Some(Self::YearFirst),
            _ => None,
        }
    }

    /// One format that has this order.
    pub fn format(self) -> &'static str {
        match self {
            Self::DayFirst => "%d/%m/%Y",
            Self::MonthFirst => "%m/%d/%Y",
            Self::YearFirst => "%Y/%m/%d",
        }
    }

    /// As `DateStyle` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::DayFirst => "DMY",
            Self::MonthFirst => "MDY",
            Self::YearFirst => "YMD",
        }
    }
}

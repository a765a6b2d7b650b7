//! Which formats of dates and markers of NULL a loader can be told.

use recspan_core::Format;
use recspan_engine::{Loader, Slot};
use recspan_source::{Message, message};
use recspan_types::{DateOrder, Formats, Grammar, Pattern};

use super::Load;
use crate::error::{Error, Result};

impl Load {
    /// Each with its option.
    pub(super) fn date_formats(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let both = [
            ("date_format", &self.date_format),
            ("timestamp_format", &self.timestamp_format),
        ];
        both.into_iter()
            .filter_map(|(option, format)| Some((option, format.as_deref()?)))
    }

    pub(super) fn validate_formats(&self) -> Result<()> {
        for (option, format) in self.date_formats() {
            let problem = match Pattern::new(format) {
                Ok(pattern) if pattern.has_date() => continue,
                Ok(_) => " needs a year, a month and a day in strftime's letters, as in %d.%m.%Y"
                    .to_owned(),
                Err(letters) => format!(
                    " has {letters}; these are known: %Y %y %m %b %B %d %a %A %H %I %p %M %S %f %z"
                ),
            };
            return Err(Error::invalid(Message::option(option).and(problem)));
        }
        Ok(())
    }

    /// Refuses what the engine could not be told, for a job that leaves values as they are written.
    pub(crate) fn validate_as_told(&self) -> Result<()> {
        let Some(engine) = self.engine.filter(|_| self.schema.is_some()) else {
            let others = [
                ("null", !self.nulls.is_empty()),
                ("table", self.table.is_some()),
            ];
            let others = others
                .into_iter()
                .filter_map(|(option, is_given)| is_given.then_some(option));
            let given = self
                .date_formats()
                .map(|(option, _)| option)
                .chain(others)
                .next();
            return given.map_or(Ok(()), |option| {
                Err(Error::invalid(
                    Message::option(option).and(message!(schema; " needs {schema}")),
                ))
            });
        };
        let (loader, title) = (engine.loader(Format::Text), engine.title);
        let orders: Vec<_> = self
            .date_formats()
            .map(|(_, format)| DateOrder::of(format))
            .collect();
        let is_one_order = orders.windows(2).all(|pair| pair[0] == pair[1]);
        for (option, format) in self.date_formats() {
            let formats = loader.grammar.map(|grammar| grammar.moments.formats);
            if !can_be_told(loader.grammar, format)
                || formats == Some(Formats::DayFirst) && !is_one_order
            {
                let problem = format!(
                    " gives a format that {title} cannot be told; `convert` takes it, and writes ISO dates"
                );
                return Err(Error::invalid(Message::option(option).and(problem)));
            }
        }
        if self.nulls.len() > 1 && !takes_several_nulls(loader) {
            return Err(Error::invalid(
                message!(null; "{title} can be told only one {null}; `convert` takes several"),
            ));
        }
        Ok(())
    }
}

/// Whether an engine can be told to read dates in this format.
pub(crate) fn can_be_told(grammar: Option<&Grammar>, format: &str) -> bool {
    match grammar.map(|grammar| grammar.moments.formats) {
        Some(Formats::DayFirst) => DateOrder::of(format).is_some(),
        Some(Formats::Pattern(letters)) => letters.spell(format).is_some(),
        _ => false,
    }
}

pub(crate) fn takes_several_nulls(loader: &Loader) -> bool {
    loader.takes(Slot::Nulls) || loader.takes(Slot::Assignments)
}

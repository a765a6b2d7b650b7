//! What a row of the table of options becomes.

use std::ffi::OsString;

use recspan_source::Message;

use super::Verb;
use super::table::DEFINITIONS;
use super::values::Value;
use crate::error::{Error, Result};
use crate::printable;

/// How many values an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// It is true or false.
    Flag,
    /// One value.
    One,
    /// It can be repeated.
    Many,
}

/// One option, for a front that builds its own parser or help.
#[derive(Debug)]
#[non_exhaustive]
pub struct Definition {
    /// The Python keyword, such as `max_length`.
    pub name: &'static str,
    /// Its letter on the command line.
    pub short: Option<char>,
    /// One line of help.
    pub help: &'static str,
    /// The heading under which help lists it.
    pub heading: &'static str,
    /// What help calls its value, such as `SIZE`. It is empty for a flag.
    pub value_name: &'static str,
    /// How many values it takes.
    pub arity: Arity,
    /// Whether its value is any bytes, which the command line spells with escapes.
    pub is_literal: bool,
    /// All values that it takes, if they are a closed list.
    pub choices: fn() -> Vec<&'static str>,
    pub(super) verbs: u32,
}

impl Definition {
    /// Every option, in the order of the help.
    pub fn all() -> &'static [Self] {
        DEFINITIONS
    }

    /// The option with this Python keyword.
    pub fn named(name: &str) -> Option<&'static Self> {
        DEFINITIONS.iter().find(|option| option.name == name)
    }

    /// Whether `verb` takes it.
    pub fn is_for(&self, verb: Verb) -> bool {
        verb.is_in(self.verbs)
    }
}

/// The command line's spelling of an option, which is the one that messages use.
pub(super) fn flag(name: &str) -> String {
    Message::option(name).with_flags
}

/// The type of a row: all that was given for one option, parsed.
pub(super) trait Given: Sized {
    const ARITY: Arity;
    type Each: Value;

    fn of(values: Vec<Self::Each>) -> Self;

    fn parse(name: &str, texts: &[OsString]) -> Result<Self> {
        let parse = |text: &OsString| {
            Self::Each::parse(text).map_err(|cause| {
                let shown = if Self::Each::IS_SECRET {
                    String::new()
                } else {
                    format!(" '{}'", printable(text.as_encoded_bytes()))
                };
                let error = Error::invalid(format!("invalid value{shown} for "));
                error.and(Message::option(name)).and(format!(": {cause}"))
            })
        };
        texts.iter().map(parse).collect::<Result<_>>().map(Self::of)
    }
}

impl Given for bool {
    const ARITY: Arity = Arity::Flag;
    type Each = bool;

    fn of(values: Vec<bool>) -> Self {
        values.contains(&true)
    }
}

impl<T: Value> Given for Option<T> {
    const ARITY: Arity = Arity::One;
    type Each = T;

    fn of(mut values: Vec<T>) -> Self {
        values.pop()
    }
}

impl<T: Value> Given for Vec<T> {
    const ARITY: Arity = Arity::Many;
    type Each = T;

    fn of(values: Vec<T>) -> Self {
        values
    }
}

/// Makes `DEFINITIONS`, and `Values` with a typed field for each option, from one table.
macro_rules! options {
    ($($heading:literal {$(
        #[doc = $help:literal]
        $name:ident $(| $short:literal)?: $given:ty $(= $value_name:literal)?, $verbs:expr;
    )*})*) => {
        use $crate::request::{Definition, Options, definition::Given, values::Value};

        pub(super) static DEFINITIONS: &[Definition] = &[$($(Definition {
            name: stringify!($name),
            short: [$(Some($short),)? None][0],
            help: $help.trim_ascii(),
            heading: $heading,
            value_name: concat!($($value_name)?),
            arity: <$given>::ARITY,
            is_literal: <$given as Given>::Each::IS_LITERAL,
            choices: <$given as Given>::Each::choices,
            verbs: $verbs,
        },)*)*];

        /// The parsed value of every option.
        pub(super) struct Values {
            $($(pub $name: $given,)*)*
        }

        impl Values {
            pub fn parse(options: &Options) -> $crate::error::Result<Self> {
                Ok(Self {
                    $($($name: Given::parse(stringify!($name), options.get(stringify!($name)))?,)*)*
                })
            }
        }
    };
}
pub(super) use options;

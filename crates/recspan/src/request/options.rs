//! Options as a front gives them, before they are parsed.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::OsStringExt;

use recspan_source::Message;

use super::definition::flag;
use super::{Arity, Definition, escapes};
use crate::error::{Error, Result};

/// The paths and options of a [`Request`](super::Request), by their Python keywords.
///
/// Every value is kept as text, as a user would write it: `10k`, `true`. A delimiter or a separator
/// is its very bytes, with no escapes.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// Files, directories, Hadoop globs and URLs; for `restore`, the folder that `clean` wrote.
    pub paths: Vec<OsString>,
    values: BTreeMap<&'static str, Vec<OsString>>,
}

impl Options {
    /// Gives an option its value, or one more value if it can be repeated.
    pub fn add(&mut self, name: &str, value: impl Into<OsString>) -> Result<()> {
        let (option, value) = (definition(name)?, value.into());
        if option.arity != Arity::Many {
            self.remove(name);
        }
        // A flag that is off must not count as given, or it could conflict with another option.
        if !(option.arity == Arity::Flag && value.eq_ignore_ascii_case("false")) {
            self.values.entry(option.name).or_default().push(value);
        }
        Ok(())
    }

    /// Like [`Self::add`], for a front in which a delimiter or a separator has the escapes
    /// `\n \r \t \0 \\ \xNN`. It returns a warning if they may not mean what the user thinks.
    pub fn add_escaped(&mut self, name: &str, value: &OsStr) -> Result<Option<String>> {
        let (option, text) = (definition(name)?, value.as_encoded_bytes());
        if !option.is_literal {
            return self.add(name, value).map(|()| None);
        }
        let flag = flag(name);
        let (bytes, warning) = match (escapes::unescape(text), escapes::octal(text)) {
            // `\0` and two digits is a valid delimiter of three bytes, on which scripts may rely.
            (Some(bytes), Some(meant)) if name == "delimiter" => {
                let warning = format!(
                    r"{flag} '{}' is three bytes: a NUL and two digits; for the one byte, write '\x{meant:02x}'",
                    value.display()
                );
                (bytes, Some(warning))
            }
            (_, Some(byte)) => (vec![byte], None),
            (Some(bytes), None) => (bytes, None),
            (None, None) => {
                return Err(Error::invalid(Message::option(name).and(
                    r" has an unknown escape; these are known: \n \r \t \0 \\ \xNN",
                )));
            }
        };
        self.add(name, OsString::from_vec(bytes)).map(|()| warning)
    }

    /// Forgets an option, and returns its values.
    pub fn remove(&mut self, name: &str) -> Vec<OsString> {
        self.values.remove(name).unwrap_or_default()
    }

    /// The values of an option; none if it was not given.
    pub fn get(&self, name: &str) -> &[OsString] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    /// Each value with its option, in the order of the help.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Definition, &OsStr)> {
        Definition::all().iter().flat_map(|option| {
            let values = self.get(option.name).iter();
            values.map(move |value| (option, value.as_os_str()))
        })
    }
}

fn definition(name: &str) -> Result<&'static Definition> {
    Definition::named(name).ok_or_else(|| Error::invalid(format!("there is no option {name:?}")))
}

/// Shows only the names, since values and URLs may hold secrets.
impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.values.keys()).finish()
    }
}

//! Sound files that a loader's defaults would spoil.

use recspan_core::judge::Sign;
use recspan_core::{Dialect, FileDialect};

use crate::Loader;

#[derive(Clone, Copy, Debug)]
pub struct Pitfall {
    /// What the file holds. The first of them is where the harm begins.
    pub signs: &'static [Sign],
    /// It is harmless up to this line.
    pub after_line: u64,
    /// Words that start "without" or "unless": the setting, and what happens then.
    pub warning: &'static str,
}

impl Pitfall {
    pub(crate) const fn at(signs: &'static [Sign], warning: &'static str) -> Self {
        Self {
            signs,
            after_line: 0,
            warning,
        }
    }
}

impl Loader {
    /// Those that a file in this dialect may meet.
    pub fn pitfalls(&self, dialect: &FileDialect) -> impl Iterator<Item = &'static Pitfall> {
        let table = dialect.framing.dialect();
        let (has_quotes, has_escape) = (
            table.is_some_and(Dialect::has_quotes),
            table.and_then(Dialect::escape).is_some(),
        );
        let may_occur = move |sign: &Sign| match sign {
            Sign::Backslash => !has_escape,
            Sign::QuoteAsData => table.is_some() && !has_quotes,
            _ => has_quotes,
        };
        (self.pitfalls.iter()).filter(move |pitfall| pitfall.signs.iter().all(may_occur))
    }
}

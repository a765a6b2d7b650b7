//! Lends a file's content to a judge.

use recspan_core::judge::ByteAccess;

use crate::content::Backlog;
use crate::error::{Error, Result};

pub(crate) struct Reading<'a> {
    pub backlog: &'a mut Backlog,
    /// Asking for a byte from here on makes the judge give up.
    pub limit: u64,
    pub gave_up: bool,
}

impl<'a> Reading<'a> {
    pub fn new(backlog: &'a mut Backlog) -> Self {
        Self {
            backlog,
            limit: u64::MAX,
            gave_up: false,
        }
    }
}

impl ByteAccess for Reading<'_> {
    type Error = Error;

    #[inline]
    fn at(&mut self, offset: u64, wanted: usize) -> Result<&[u8]> {
        if offset.saturating_add(wanted as u64) > self.limit {
            self.gave_up = true;
            return Err(Error::cancelled());
        }
        self.backlog.at(offset, wanted)
    }

    fn is_cut_short(&self) -> bool {
        self.backlog.is_cut_short()
    }
}

//! Joins the summaries of each file's segments, which arrive in order.

use std::sync::Arc;

use recspan_core::Summary;

use super::worker::Scanned;
use super::{Event, Segmented};
use crate::error::{Error, ErrorKind, Result};

#[derive(Default)]
pub(super) struct Merger {
    so_far: Option<Summary>,
    /// The file whose later segments count for nothing.
    failed: Option<Arc<Segmented>>,
}

impl Merger {
    pub fn add(
        &mut self,
        scanned: Scanned,
        report: &mut impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let (input, outcome) = match scanned {
            Scanned::Whole(Ok((input, summary, stored_bytes))) => (input, (summary, stored_bytes)),
            Scanned::Whole(Err(error)) => return fail(error, report),
            Scanned::Segment(file, _)
                if self
                    .failed
                    .as_ref()
                    .is_some_and(|failed| Arc::ptr_eq(failed, &file)) =>
            {
                return Ok(());
            }
            Scanned::Segment(file, next) => match next.and_then(|next| self.merge(&file, next)) {
                Ok(None) => return Ok(()),
                Ok(Some(whole)) => (file.input.clone(), (whole, file.size)),
                Err(error) => {
                    (self.so_far, self.failed) = (None, Some(file));
                    return fail(error, report);
                }
            },
        };
        report(Event::Done {
            input: &input,
            stored_bytes: outcome.1,
            totals: outcome.0.into_totals()?,
        })
    }

    /// Returns the summary of the whole file after its last segment.
    fn merge(&mut self, file: &Segmented, next: Summary) -> Result<Option<Summary>> {
        match &mut self.so_far {
            Some(summary) => summary.merge(&next)?,
            none => *none = Some(next),
        }
        let whole = self.so_far.take_if(|summary| summary.bytes() == file.size);
        if whole.is_some() {
            // Only now have all segments been read.
            file.source.check_unchanged()?;
        }
        Ok(whole)
    }
}

fn fail(error: Error, report: &mut impl FnMut(Event) -> Result<()>) -> Result<()> {
    match error.kind {
        ErrorKind::Cancelled => Err(error),
        _ => report(Event::Failed(error)),
    }
}

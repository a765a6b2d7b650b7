//! The options of a scan that Spark or Hadoop runs.

use std::num::NonZeroU64;

use recspan_source::message;

use super::definition::Given;
use super::values::{PositiveSize, Size};
use super::{Action, Options, Request, Verb};
use crate::Selection;
use crate::distributed::{Purpose, Scan};
use crate::error::{Error, Result};

/// A scan for a cluster, with checked options. Like [`crate::distributed`], it is no stable interface.
#[doc(hidden)]
#[derive(Clone)]
pub struct ClusterRequest {
    /// The steps.
    pub scan: Scan,
    /// The bytes of a task.
    pub split_size: Option<NonZeroU64>,
}

impl ClusterRequest {
    /// Half of what `check` lets pass for Spark's default heap.
    const DEFAULT_MAX_LENGTH: u64 = 16 << 20;

    /// `verb` is `stats`, `check`, `clean` or `read`. Each also takes `split_size`, and `read` takes
    /// `max_length`. There need be no paths, since tasks name their own.
    pub fn new(verb: Verb, mut options: Options) -> Result<Self> {
        let split_size: Option<PositiveSize> =
            Given::parse("split_size", &options.remove("split_size"))?;
        if verb != Verb::Clean && !options.get("max_rejects").is_empty() {
            return Err(Error::invalid(
                message!(max_rejects; "a cluster takes no {max_rejects}; add up rejected_records in its rows"),
            ));
        }
        let mut max_length: Option<Size> = None;
        if verb == Verb::Read {
            max_length = Given::parse("max_length", &options.remove("max_length"))?;
        }
        let Request { inputs, action, .. } = Request::of_any_paths(verb, options)?;
        let purpose = match action {
            Action::Stats(options) => Purpose::Stats(options),
            Action::Check => Purpose::Check,
            Action::Clean(options) if verb == Verb::Clean => Purpose::Clean(options),
            Action::Read {
                selections,
                head: None,
                ..
            } if selections == [Selection::All] => Purpose::Read {
                max_length: max_length.map_or(Self::DEFAULT_MAX_LENGTH, |size| size.0),
            },
            _ => {
                return Err(Error::invalid(
                    "a cluster runs only stats, check, clean, and read of whole files",
                ));
            }
        };
        Ok(Self {
            scan: Scan::new(inputs, purpose)?,
            split_size: split_size.map(|size| size.0),
        })
    }
}

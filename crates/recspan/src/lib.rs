//! Measures, splits, checks and cleans the records of big files, in constant memory.
//!
//! Each job takes [`Inputs`] and streams [`Row`]s to a sink, in the order of the inputs. A file
//! that fails is a [`Row::Error`], and the job goes on. The job itself fails only if its options
//! cannot be used or it is cancelled.
//!
//! ```
//! use std::ops::ControlFlow;
//! use recspan::{Inputs, Row, StatsOptions};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("a.txt");
//! std::fs::write(&path, "ab\r\ncdef")?;
//! let mut longest = None;
//! recspan::stats(&Inputs::new([path]), &StatsOptions::default(), |row| {
//!     if let Row::Stats(file) = row {
//!         longest = file.figures.max;
//!     }
//!     ControlFlow::Continue(())
//! })?;
//! assert_eq!(longest, Some(4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(missing_docs)]

mod content;
#[doc(hidden)]
pub mod distributed;
mod error;
mod jobs;
mod load;
mod path;
mod pool;
mod progress;
mod request;
mod rows;
mod run;
mod sniffing;
mod text;

pub use content::Piece;
pub use error::{Error, ErrorKind};
pub use jobs::budget::{MaxRejects, check_within};
pub use jobs::check::{Quotation, check, quote_records};
pub use jobs::clean::{CleanOptions, ConvertOptions, RestoreOptions, clean, convert, restore};
pub use jobs::layout::{Landmarks, PlanOptions, blocks, map, splits};
pub use jobs::read::{Neighbourhood, RecordReader, Selection};
pub use jobs::schema::schema;
pub use jobs::shard::{ShardOptions, ShardSize, shard};
pub use jobs::stats::{StatsOptions, stats};
pub use jobs::verify::verify;
pub use load::{Engine, FieldLimit, Limit, Load, Schema};
pub use path::FilePath;
pub use progress::Progress;
pub use recspan_codec::{Codec, DecodeErrorKind};
pub use recspan_core::{
    BOM, Dialect, Encoding, FindingKind, Format, Framing, Planner, TerminatorCounts, Unit,
};
pub use recspan_source::{ErrorKind as StorageErrorKind, ListOptions, Storage, StorageOptions};
#[doc(hidden)]
pub use recspan_source::{allow_mapped_reading, discard_unfinished_files};
pub use request::{Action, Arity, ClusterRequest, Definition, Options, Request, Verb};
pub use rows::*;
pub use run::inputs::Inputs;
pub use text::printable;

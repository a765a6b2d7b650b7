//! A load: how files are written, and the engine that will read them.
//!
//! A [`Load`] has only what the user gave. Each file's own [`FileLoad`] fills in the rest.

mod codec;
mod detection;
mod doubts;
mod engine;
mod file;
mod formats;
mod given;
mod limit;
mod rules;

pub(crate) use codec::{Opener, hadoop_extension, misread_codec};
pub(crate) use doubts::Doubts;
pub use engine::Engine;
pub(crate) use file::FileLoad;
pub use given::{FieldLimit, Load};
pub use limit::Limit;

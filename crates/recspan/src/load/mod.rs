//! A load: how files are written, and the engine that will read them.
//!
//! A [`Load`] has only what the user gave. Each file's own [`FileLoad`] fills in the rest.

mod codec;
mod detection;
mod doubts;
mod file;
mod fit;
mod given;
mod limit;
mod rules;
mod schema;
mod statement;
mod told;

pub(crate) use codec::{hadoop_extension, misread_codec};
pub(crate) use doubts::Doubts;
pub(crate) use file::FileLoad;
pub use given::{FieldLimit, Load};
pub use limit::Limit;
pub use recspan_engine::Engine;
pub use schema::Schema;
pub(crate) use statement::{Loading, Opening};
pub(crate) use told::{can_be_told, takes_several_nulls};

impl From<recspan_engine::UnknownEngine> for crate::Error {
    fn from(unknown: recspan_engine::UnknownEngine) -> Self {
        Self::invalid(unknown.to_string())
    }
}

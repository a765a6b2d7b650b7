//! One folder or file for each command.

pub mod budget;
pub mod check;
pub mod clean;
pub mod layout;
pub mod read;
pub(crate) mod schema;
pub mod shard;
pub mod stats;
pub mod verify;

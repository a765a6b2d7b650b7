//! The runners, which spread a job over threads, and the safe writing that jobs share.

pub mod checkpoints;
pub mod inputs;
pub mod inspect;
pub mod job;
pub mod one_table;
pub mod scan;
pub(crate) mod survey;
pub mod target;

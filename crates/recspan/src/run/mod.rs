//! The runners, which spread a job over threads, and the safe writing that jobs share.

pub mod checkpoints;
mod columns;
pub mod inputs;
pub mod inspect;
pub mod job;
mod keys;
pub mod one_table;
pub mod scan;
pub(crate) mod survey;
pub mod target;

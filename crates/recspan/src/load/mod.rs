//! The description of a load.

pub mod shape;

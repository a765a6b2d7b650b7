//! What each engine can load, and the statement that loads it. Internal to recspan.
//!
//! An [`Engine`] is one file of data under `engines/`. It has a [`Loader`] for each format, and a
//! loader has a template for its statement. A setting that the template has no [`Slot`] for cannot
//! be given to the engine, and a file that needs it meets an [`Obstacle`].

mod call;
mod codecs;
mod engine;
mod engines;
mod length;
mod loader;
#[cfg(test)]
mod manual;
mod obstacle;
mod pitfall;
mod quirks;
mod slot;
mod statement;
mod strict;
mod syntax;
mod tables;

pub use call::{Call, Column};
pub use codecs::Opener;
pub use engine::Engine;
pub use engines::UnknownEngine;
pub use length::Length;
pub use loader::Loader;
pub use obstacle::Obstacle;
pub use pitfall::Pitfall;
pub use slot::Slot;
pub use syntax::Syntax;

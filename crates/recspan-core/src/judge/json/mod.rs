//! JSON by RFC 8259, checked without holding or building any value.

mod cursor;
mod names;
mod parser;
mod quick;
mod string;

pub(super) use cursor::{Cursor, Limits, Text};
pub use parser::Parser;
pub(super) use quick::QuickCheck;
pub(super) use string::{StringReader, Token};

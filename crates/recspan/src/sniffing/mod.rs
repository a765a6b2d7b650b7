//! Feeds the sniffer with a file's two ends, and puts into words what suggests that a file's records
//! are not what its owner expects.

mod ends;
mod long_record;
mod record_length;
mod terminators;
mod warnings;
mod words;

pub(crate) use ends::{Ends, file_name};
pub(crate) use long_record::long_record_note;
pub(crate) use record_length::wrong_record_length;
pub(crate) use terminators::{absent_delimiter, odd_line_ends, unended_row};
pub(crate) use warnings::{
    has_data_quotes, unchecked_format, warning, warning_ahead, wrong_delimiter,
};
pub(crate) use words::{Explanation, explain, inner_codec};

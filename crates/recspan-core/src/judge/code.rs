//! The table of problems: for each, its kind of finding, its words and its advice.

use std::fmt;

use recspan_types::Cause;
use serde::{Deserialize, Serialize};

use crate::{Encoding, FindingKind, Terminator, Unit};

macro_rules! codes {
    ($($code:ident $({ $($field:ident: $type:ty),* })? => $kind:ident, ($($words:tt)*) $(, $advice:literal)?;)*) => {
        /// Exactly what is wrong. It displays as words that leave out what an engine would do.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Code {
            $($code $({ $($field: $type),* })?,)*
        }

        impl Code {
            pub fn kind(&self) -> FindingKind {
                match self {
                    $(Self::$code { .. } => FindingKind::$kind,)*
                }
            }

            /// What to do about it with any engine, if the words do not make that plain.
            pub fn advice(&self) -> Option<&'static str> {
                let advice = match self {
                    $(Self::$code { .. } => concat!($($advice)?),)*
                };
                Some(advice).filter(|advice| !advice.is_empty())
            }
        }

        impl fmt::Display for Code {
            #[allow(unused_variables, reason = "some figures are only for rows")]
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$code $({ $($field),* })? => write!(formatter, $($words)*),)*
                }
            }
        }
    };
}

codes! {
    RecordTooLong { length: u64, counted: u64 } => TooLong, ("the record is too long");
    EndsInsideRecord { length: u64 } => PartialRecord, ("the content ends inside a record");

    QuoteNeverCloses => UnclosedQuote,
        ("this quote opens a field that never closes, so the rest of the file is one record"),
        "close it, or double it if it is data";
    QuoteOpensInField => UnclosedQuote,
        ("this quote switches quoting on in the middle of a field, and nothing on its line switches it off"),
        "close it, or double it if it is data";
    QuoteSwallowsRows => UnclosedQuote,
        ("this quote is not closed on its line, and the lines after it look like rows, not like its field"),
        "close it, or double it if it is data";
    QuotesEncloseRows => UnclosedQuote,
        ("this quote is closed only on a later line, and each line between has the fields of a row"),
        "close it, or double it if it is data; if the lines are one value, pass --allow unclosed_quote";
    QuoteClosesRows => UnclosedQuote,
        ("this quote pairs with one on an earlier line, so the rows between load as one value"),
        "quote its field and double it, if it is data";
    TextAfterQuote { opened_before: Option<u64> } => StrayQuote,
        ("this quote closes the field, but text follows it"),
        "either the field was never closed, or this quote should be doubled, or the file needs --escape";
    QuoteInField => StrayQuote, ("a quote stands inside an unquoted field"),
        "quote the field and double the quote, or check --separator";
    QuoteDoubledNotEscaped => StrayQuote,
        ("this quote is doubled, which a loader with an escape does not read as one quote"),
        "put the escape before it, or leave out --escape";
    EscapeOutsideQuotes => StrayQuote,
        ("this escape stands outside quotes, where the loader takes it for data"), "quote the field";
    QuoteBehindBom => StrayQuote, ("the BOM hides this quote, so the header is misread"), "remove the BOM";

    TooFewFields { fields: u64, expected: u64 } => FieldCount,
        ("the row has {fields} field{}, not {expected}", if *fields == 1 { "" } else { "s" });
    TooManyFields { fields: u64, expected: u64 } => FieldCount, ("the row has {fields} fields, not {expected}");
    ValueTooLong { length: u64, limit: u64, unit: Unit } => FieldTooLong,
        ("the value has {length} {}, and the limit is {limit}", units(*unit));

    InvalidByte { byte: u8, encoding: Encoding } => InvalidEncoding,
        (r"the byte \x{byte:02x} is not valid {encoding} here");
    EscapeSpellsInvalidByte => InvalidEncoding, ("this backslash and its digits spell a byte that is not valid UTF-8");
    Bom => InvalidEncoding, ("the loader does not pass over the file's BOM"), "remove the BOM";
    EscapeAltersValue => MisreadValue,
        ("the loader takes this byte for an escape, so the value loads altered"), "double it if it is data";
    SeparatorInLine => MisreadValue, ("the statement has this byte for its separator, so the line is cut here");
    Nul => NulByte, ("this is a NUL byte");
    EscapeSpellsNul => NulByte, ("this backslash and its digits spell a NUL byte");

    OddTerminator { found: Terminator, usual: Terminator } => LineEnding,
        ("this line ends in {}, and the file's lines end in {}", name(*found), name(*usual));
    FirstBreakInQuotes { found: Terminator, usual: Terminator } => LineEnding,
        ("the file's first line break is this {} in quotes, so rows that end in {} are lost", name(*found), name(*usual));
    UnendedAfterSeparator => LineEnding,
        ("the last row ends in an empty field and has no line end, so the loader finds a field too few"),
        "add a line end";
    BreakInField => NewlineInField, ("this line break is inside a field, and a reader of lines tears the row there");
    EscapedLineEnd => NewlineInField, ("a backslash at the end of a line joins the next line to it");

    BlankLine => BlankRecord, ("this line is blank");
    BlankBeforeHeader => BlankRecord, ("this blank line would be taken for the header");
    Title => NotARow, ("the loader cannot be told to skip the lines before the table"), "`clean` sets them aside";
    Footer => NotARow, ("the loader cannot be told to skip the lines after the last row"), "`clean` sets them aside";
    HeaderAgain => RepeatedHeader, ("this row is the header again, as joining files leaves it");

    EndMarkerLine => EndMarker, (r"a line that is just \. ends the data in PostgreSQL 15 to 17, which drop the rows after it; 18 reads it as data");
    EndMarkerInQuotes => EndMarker,
        (r"the next line is just \., which psql 15 to 17 takes for the end of the data even inside quotes; 18 reads it as data");
    EndMarkerEscape => EndMarker, (r"\. marks the end of the data");

    JsonValueExpected => InvalidJson, ("a JSON value should start here");
    JsonNameExpected => InvalidJson, ("a name in double quotes should be here");
    JsonColonExpected => InvalidJson, ("a colon should be here");
    JsonCommaExpected => InvalidJson, ("a comma or a closing bracket should be here");
    JsonBadNumber => InvalidJson, ("this is no JSON number");
    JsonBareWord => InvalidJson, ("the only bare words in JSON are true, false and null");
    JsonBadEscape => InvalidJson, ("JSON has no such escape");
    JsonBadUnicodeEscape => InvalidJson, (r"\u needs four hexadecimal digits");
    JsonControlCharacter => InvalidJson, ("a control character in a string must be escaped");
    JsonUnfinished => InvalidJson, ("the line ends inside a JSON value");
    JsonOverLines => InvalidJson, ("the JSON value goes on in the next line"), "write it on one line, as `jq -c` does";
    JsonNulEscape => InvalidJson, (r"the loader refuses \u0000");
    JsonTrailingText => InvalidJson, ("text follows the JSON value");
    JsonNotObject => InvalidJson, ("this value is no object, so it cannot be a row");
    JsonLoneSurrogate => InvalidJson, (r"a \u escape here is half of a surrogate pair");
    JsonRepeatedName => InvalidJson, ("the object has this name twice");
    JsonValuesJoined { values: u64 } => JoinedJson,
        ("the line holds {values} JSON values, and this is the second"), "`clean` gives each a line";
    JsonTooDeep { limit: u64 } => JsonLimit,
        ("the nesting goes past the limit of {limit} levels here"), "no setting raises that limit";
    JsonNumberTooLong { limit: u64 } => JsonLimit,
        ("a number goes past the limit of {limit} digits here"), "no setting raises that limit";
    JsonNumberTooLarge { exponent: u64 } => JsonLimit,
        ("this number is too large for the loader, whose greatest exponent is {exponent}"), "no setting raises that limit";
    JsonTooManyMembers { limit: u64 } => JsonLimit,
        ("the line has over {limit} members, which are too many to check"), "give each object a line of its own";
    JsonNameTooLong { limit: u64 } => JsonLimit,
        ("a name goes past the limit of {limit} bytes here"), "no setting raises that limit";
    JsonStringTooLong { limit: u64, unit: Unit } => JsonLimit,
        ("a string goes past the limit of {limit} {} here", units(*unit)), "no setting raises that limit";

    ValueRefused { cause: Cause, sql_type: String } => InvalidValue, ("{}", cause.refusal(sql_type));
    ValueMisread { cause: Cause, sql_type: String } => MisreadValue, ("{}", cause.misreading(sql_type));
    ValueTooLongToCheck { limit: u64 } => InvalidValue,
        ("the row's long values take over {limit} bytes, which is more than recspan checks for their type or constraints");
    UnknownMember => InvalidValue, ("the table has no column for this member, which fails the load");
    NullInColumn => NullValue, ("the value is NULL, which the column does not take");
    ColumnLeftOut => NullValue, ("the load leaves out this column, which has no default and takes no NULL"),
        "add it to the load's columns, or give it a default";
    CheckFails { constraint: String, sql: String } => CheckViolation, ("the row fails CHECK ({sql})");
    KeyRepeated { columns: String, first_path: String, first_line: u64, is_same_file: bool } => DuplicateKey,
        ("line {first_line}{} has the same {columns}", if *is_same_file { String::new() } else { format!(" of {first_path}") });
}

fn units(unit: Unit) -> &'static str {
    if unit == Unit::Bytes {
        "bytes"
    } else {
        "characters"
    }
}

fn name(terminator: Terminator) -> &'static str {
    match terminator {
        Terminator::CrLf => "CRLF",
        Terminator::Cr => "a lone CR",
        _ => "LF",
    }
}

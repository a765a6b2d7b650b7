//! The list of rejected rows, for whoever sent the file. It is made to be opened in a spreadsheet.

use std::fmt::Write;
use std::io::{self, BufReader, Read};

use recspan_core::{Encoding, FindingKind};
use recspan_source::Folder;

use super::lines::{InputLine, Removal};
use crate::error::Result;
use crate::rows::Emit;

pub const FILE_NAME: &str = "rejects.csv";
/// Without the BOM, Excel would not take it for UTF-8.
pub const HEADING: &[u8] = "\u{FEFF}path,line,column,kind,reason,row\r\n".as_bytes();
/// Excel's cells hold a little more, counted in UTF-16.
const MAX_CHARACTERS: usize = 32_000;
/// Always more than so many characters take.
const READ_BYTES: u64 = 4 * MAX_CHARACTERS as u64 + 8;

/// Lists the rejects of one input.
pub struct RejectList<'a> {
    quarantine: &'a Folder,
    input: InputLine,
    records: Option<BufReader<Box<dyn Read + Send>>>,
}

impl<'a> RejectList<'a> {
    pub fn new(quarantine: &'a Folder, input: InputLine) -> Self {
        Self {
            quarantine,
            input,
            records: None,
        }
    }

    /// Gives a row for each finding in the next removal.
    pub fn add(&mut self, removal: &Removal, emit: &mut Emit<Vec<u8>>) -> Result<()> {
        let records = match &mut self.records {
            Some(records) => records,
            none => none.insert(BufReader::new(
                self.quarantine
                    .entry(&self.input.records.path()?)?
                    .stream()?,
            )),
        };
        let path = cell(&self.input.path);
        let mut faults: Vec<_> = (removal.faults.iter())
            .map(|fault| {
                let reason = match fault.kind.parse::<FindingKind>() {
                    Ok(kind) => format!(
                        "{} ({}.) {}",
                        kind.meaning(),
                        sentence(&fault.problem),
                        kind.what_to_change()
                    ),
                    Err(_) => sentence(&fault.problem) + ".",
                };
                let cells = [&fault.column[..], &fault.kind, &reason]
                    .map(cell)
                    .join(",");
                (fault.line.unwrap_or(removal.line), cells)
            })
            .collect();
        faults.sort_by_key(|fault| fault.0);
        let alone = [removal.length]
            .into_iter()
            .filter(|_| removal.lengths.is_empty());
        let mut bytes = Vec::new();
        for (index, length) in alone.chain(removal.lengths.iter().copied()).enumerate() {
            bytes.clear();
            records
                .take(length.min(READ_BYTES))
                .read_to_end(&mut bytes)?;
            if length > READ_BYTES {
                io::copy(&mut records.take(length - READ_BYTES), &mut io::sink())?;
            }
            let row = cell(&row_text(&bytes, length, self.input.encoding));
            for (line, cells) in &faults {
                emit(format!("{path},{},{cells},{row}\r\n", line + index as u64).into_bytes())?;
            }
        }
        Ok(())
    }
}

fn sentence(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// A record of `length` bytes that starts with `bytes`. What is no character shows as `\xNN`.
fn row_text(bytes: &[u8], length: u64, encoding: Encoding) -> String {
    let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let decoded = crate::content::to_utf8(bytes, encoding);
    let mut text = String::with_capacity(decoded.len());
    for chunk in decoded.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character.is_control() && !matches!(character, '\t' | '\n' | '\r') {
                true => _ = write!(text, "\\x{:02X}", u32::from(character)),
                false => text.push(character),
            }
        }
        (chunk.invalid().iter()).for_each(|byte| _ = write!(text, "\\x{byte:02X}"));
    }
    let mut units = 0;
    let is_over = |&(_, character): &(usize, char)| {
        units += character.len_utf16();
        units > MAX_CHARACTERS
    };
    if let Some((end, _)) = text.char_indices().find(is_over) {
        text.truncate(end);
        _ = write!(text, " [cut here; the whole row has {length} bytes]");
    }
    text
}

/// Quotes `text` as a field, and puts an apostrophe before whatever could be run as a formula.
fn cell(text: &str) -> String {
    let starts_formula = |piece: &str| {
        piece
            .trim_start_matches([' ', '"', '\t'])
            .starts_with(['=', '+', '-', '@'])
    };
    let is_number = |piece: &str| {
        let digits = piece
            .trim_start_matches(['+', '-'])
            .trim_end_matches([';', '\r', '\n']);
        digits.bytes().all(|byte| b"0123456789.,".contains(&byte))
    };
    let mut field = String::with_capacity(text.len() + 2);
    field.push('"');
    // Where spreadsheets cut at semicolons, they ignore our quotes, and each piece becomes a cell.
    for (index, piece) in text.split_inclusive([';', '\r', '\n']).enumerate() {
        if starts_formula(piece) && (index == 0 || !is_number(piece)) {
            field.push('\'');
        }
        for part in piece.split_inclusive('"') {
            field.push_str(part);
            field.extend(part.ends_with('"').then_some('"'));
        }
    }
    field.push('"');
    field
}

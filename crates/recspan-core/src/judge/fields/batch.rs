//! Makes a batch of the rows that lie whole in a chunk.

use std::ops::Range;

use super::rows::{Cell, Cells, Origin, Store};
use super::{Form, Nulls, Rows};
use crate::judge::Rulebook;
use crate::judge::chunk::Chunk;

/// Buffers that are reused from chunk to chunk.
pub(in crate::judge) struct Batch {
    cells: Cells,
    starts: Vec<u16>,
    bitmap: Vec<u64>,
    /// For each first byte, a bit for the length of each NULL marker that could start so.
    null_lengths: Vec<u64>,
}

#[inline(always)]
fn length_bit(length: usize) -> u64 {
    1 << length.min(63)
}

impl Batch {
    pub fn new(nulls: &Nulls) -> Self {
        let lengths = |byte| {
            let markers = nulls.markers.iter();
            let fitting =
                markers.filter(|marker| marker.first().is_none_or(|&first| first == byte));
            fitting.fold(0, |all, marker| all | length_bit(marker.len()))
        };
        Self {
            cells: Cells::default(),
            starts: Vec::new(),
            bitmap: Vec::new(),
            null_lengths: (0..=u8::MAX).map(lengths).collect(),
        }
    }

    /// Each of `records` must have `columns` fields. The first has this `number`.
    pub fn rows<'a>(
        &'a mut self,
        chunk: &'a Chunk,
        records: Range<usize>,
        (columns, number): (usize, u64),
        book: &Rulebook,
    ) -> Rows<'a> {
        chunk.list_fields(records.clone(), &mut self.bitmap, &mut self.starts);
        self.cells.copy.clear();
        (self.cells.cells).resize(records.len() * columns, Cell::default());
        let has_quoting = chunk.decoded.dropped.within(chunk.span(&records)) > 0;
        chunk.kernel.vectorise(
            #[inline(always)]
            || match has_quoting {
                true => self.fill::<true>(chunk, records.clone(), columns, book),
                false => self.fill::<false>(chunk, records.clone(), columns, book),
            },
        );
        Rows {
            cells: &self.cells,
            texts: [chunk.text(), &self.cells.copy],
            count: records.len(),
            columns,
            first_number: number,
            origin: Origin::Chunk {
                chunk,
                first: records.start,
                starts: &self.starts,
            },
        }
    }

    #[inline(always)]
    fn fill<const HAS_QUOTING: bool>(
        &mut self,
        chunk: &Chunk,
        records: Range<usize>,
        columns: usize,
        book: &Rulebook,
    ) {
        let Cells { cells, copy, .. } = &mut self.cells;
        let gap = chunk.separator_width as u16;
        for (cell, (&start, &next)) in cells
            .iter_mut()
            .zip(self.starts.iter().zip(&self.starts[1..]))
        {
            *cell = Cell {
                start: start.into(),
                length: next.wrapping_sub(start).wrapping_sub(gap),
                ..Cell::default()
            };
        }
        if chunk.shared_terminator_width() != Some(gap.into()) {
            for (last, record) in cells[columns - 1..]
                .iter_mut()
                .step_by(columns)
                .zip(records)
            {
                let width = chunk.terminator_width(record) as u16;
                last.length = last.length.wrapping_add(gap).wrapping_sub(width);
            }
        }
        if !HAS_QUOTING && book.nulls.markers.is_empty() {
            return;
        }

        let (bytes, dropped, quote) = (
            &chunk.bytes[..],
            &chunk.decoded.dropped,
            book.dialect().quote(),
        );
        let null_lengths = &self.null_lengths[..256];
        let may_be_null = |start: usize, length| {
            null_lengths[usize::from(bytes[start])] & length_bit(length) != 0
        };
        let only_empty_is_null = book.nulls.markers.iter().all(Vec::is_empty);
        let mut dropped_before = dropped.before(self.starts[0].into());
        for cell in cells {
            let (start, length) = (cell.start as usize, usize::from(cell.length));
            let (end, mut quoting) = (start + length, 0);
            if HAS_QUOTING {
                quoting = dropped.before(end) - dropped_before;
                dropped_before += quoting;
            }
            if quoting == 0 && only_empty_is_null {
                cell.form = if may_be_null(start, length) {
                    Form::Null
                } else {
                    Form::Bare
                };
                continue;
            }
            let value = match quoting {
                0 if !may_be_null(start, length) => continue,
                0 => &bytes[start..end],
                2 if bytes[start] == quote && dropped.within(start + 1..end - 1) == 0 => {
                    (cell.start, cell.length, cell.form) =
                        (cell.start + 1, cell.length - 2, Form::Quoted);
                    if !(book.nulls.also_quoted && may_be_null(start + 1, length - 2)) {
                        continue;
                    }
                    &bytes[start + 1..end - 1]
                }
                _ => {
                    let from = copy.len();
                    if chunk.unescape(start..end, copy) {
                        cell.form = Form::Quoted;
                    }
                    (cell.start, cell.length, cell.store) =
                        (from as u32, (copy.len() - from) as u16, Store::Copy);
                    &copy[from..]
                }
            };
            cell.form = book
                .nulls
                .form(&bytes[start..end], value, cell.form == Form::Quoted);
            if cell.form == Form::Null {
                cell.length = 0;
            }
        }
    }
}

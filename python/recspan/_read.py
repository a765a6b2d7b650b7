"""The records themselves."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from . import _native
from ._errors import usual_exceptions
from ._options import Path, ReadOptions, keywords
from ._row_classes import SplitRow
from ._rows import exact_path

if TYPE_CHECKING:
    from typing_extensions import Unpack

NativePiece: TypeAlias = tuple[int, int, bytes, bool, tuple[int, int] | None]
"""The fields of a `Piece`, and then its record's number and line if they are known."""


@dataclass(slots=True)
class Record:
    offset: int
    length: int
    """Of the whole record, even if `head` has cut its value short."""
    value: bytes
    """Without the terminator."""


@dataclass(slots=True)
class NumberedRecord(Record):
    """What `read` gives with `line` or `context`."""

    number: int
    line: int
    """The one on which it starts."""


class Piece(NamedTuple):
    """Up to about 256 KiB of one record's value."""

    offset: int
    """The record's."""
    length: int
    """The record's, up to the end of this piece."""
    data: bytes
    is_last: bool


def read(source: Path | SplitRow, **options: Unpack[ReadOptions]) -> Generator[Record, None, None]:
    """The records of a file, of a row from `splits`, or those that the options select.

    Each value is held whole. Where a record may be giant, pass `head` or use `read_pieces`.
    """
    return joined(pieces(start("read", source, options)))


def read_pieces(
    source: Path | SplitRow, **options: Unpack[ReadOptions]
) -> Generator[Piece, None, None]:
    """Like `read`, but in pieces, so that a record's size does not matter."""
    return (Piece(*piece[:4]) for piece in pieces(start("read_pieces", source, options)))


def start(
    function: str, source: Path | SplitRow, options: ReadOptions
) -> _native.Stream[list[NativePiece]]:
    given = keywords(function, ReadOptions, options)
    if isinstance(source, SplitRow):
        if source.type != "split":
            raise ValueError(f"this row is no split: {source!r}")
        given.append(("split", f"{source.start}+{source.length}".encode()))
        source = exact_path(source.path, source.path_hex) or ""
    with usual_exceptions():
        return _native.pieces(os.fsdecode(source), given)


def pieces(
    stream: _native.Stream[list[NativePiece]],
) -> Iterator[NativePiece]:
    with usual_exceptions(), closing(stream):
        for batch in stream:
            yield from batch


def joined(pieces: Iterator[NativePiece]) -> Generator[Record, None, None]:
    earlier: list[bytes] = []
    for offset, length, data, is_last, place in pieces:
        if not is_last:
            earlier.append(data)
            continue
        if earlier:
            data, earlier = b"".join([*earlier, data]), []
        if place is None:
            yield Record(offset, length, data)
        else:
            yield NumberedRecord(offset, length, data, *place)

"""The results. Attributes are the fields of `--format json`.

All rows of a job have one class, so that they make one table. A field that a row's `type` does not
have is None.
"""

import os
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeVar


# These are tuples because Polars ignores the type hints of a row that holds a dataclass.
class Terminators(NamedTuple):
    lf: int
    crlf: int
    cr: int
    custom: int


class Longest(NamedTuple):
    number: int
    offset: int
    length: int
    path: str
    path_hex: str | None = None


class FieldCount(NamedTuple):
    fields: int
    records: int


class Bin(NamedTuple):
    min: int
    max: int
    records: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    type: str
    path: str | None = None

    def __repr__(self) -> str:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        shown = ", ".join(f"{name}={value!r}" for name, value in values if value is not None)
        return f"{type(self).__name__}({shown})"


AnyRow = TypeVar("AnyRow", bound=Row)


def from_json(row_class: type[AnyRow], row: dict[str, Any]) -> AnyRow:
    if "terminators" in row:
        row["terminators"] = Terminators(**row["terminators"])
        own_path = {name: row.get(name) for name in ("path", "path_hex")}
        row["longest"] = [Longest(**own_path | record) for record in row["longest"]]
    if "histogram" in row:
        row["histogram"] = [Bin(**each) for each in row["histogram"]]
    if "field_counts" in row:
        row["field_counts"] = [FieldCount(**each) for each in row["field_counts"]]
    return row_class(**row)


def exact_path(path: str | None, path_hex: str | None) -> str | None:
    """The name that opens a row's file, even if it is not UTF-8."""
    return os.fsdecode(bytes.fromhex(path_hex)) if path_hex else path

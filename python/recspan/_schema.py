"""The table that every row of some files fits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _options
from ._jobs import Errors, run
from ._options import Paths
from ._row_classes import SchemaRow

if TYPE_CHECKING:
    import pyarrow
    from typing_extensions import Unpack


class Schema(list[SchemaRow]):
    """The rows of `schema`, and views of them."""

    @property
    def columns(self) -> list[SchemaRow]:
        return [row for row in self if row.type == "column"]

    @property
    def sql(self) -> str | None:
        """With an engine, the script that creates the table and loads the files."""
        return next((row.sql for row in self if row.type == "table"), None)

    @property
    def null_values(self) -> list[str]:
        """What is NULL in the columns that are not text."""
        return ["", *(text for row in self for text in row.null_texts or [])]

    @property
    def arrow_schema(self) -> pyarrow.Schema:
        """Types that PyArrow reads the file with. A column in an unusual spelling is a string."""
        import pyarrow

        return pyarrow.schema([(column.name, arrow_type(column)) for column in self.columns])


def arrow_type(column: SchemaRow) -> pyarrow.DataType:
    import pyarrow

    if column.format:
        return pyarrow.string()
    if column.data_type == "decimal":
        return pyarrow.decimal128(column.precision, column.scale)
    unit = "ns" if (column.scale or 0) > 6 else "us"
    types = {
        "boolean": pyarrow.bool_(),
        "integer": pyarrow.int64(),
        "float": pyarrow.float64(),
        "date": pyarrow.date32(),
        "time": pyarrow.time64(unit),
        "timestamp": pyarrow.timestamp(unit),
        "timestamptz": pyarrow.timestamp(unit, "UTC"),
    }
    return types.get(column.data_type or "text", pyarrow.string())


def schema(
    paths: Paths, *, errors: Errors = "raise", **options: Unpack[_options.SchemaOptions]
) -> Schema:
    """Each column's type, from every row; with an `engine`, the SQL that loads the files too."""
    return Schema(run("schema", _options.SchemaOptions, SchemaRow, paths, options, errors))

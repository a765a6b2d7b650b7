"""Measures, splits, checks and cleans the records of big files, in constant memory.

Each function is a command of `recspan`, and its keyword options are that command's:
`max_length="1m"` is `--max-length 1m`. `recspan.spark` runs scans on a cluster.
"""

from ._errors import OverBudget, RecspanWarning
from ._jobs import blocks, check, clean, convert, report, restore, shard, splits, stats, verify
from ._native import VERSION as __version__
from ._read import NumberedRecord, Piece, Record, read, read_pieces
from ._row_classes import (
    BlockRow,
    CheckRow,
    CleanRow,
    RestoreRow,
    SchemaRow,
    ShardRow,
    SplitRow,
    StatsRow,
)
from ._rows import Bin, FieldCount, Longest, Row, Terminators
from ._schema import Schema, schema

__all__ = [
    "Bin",
    "BlockRow",
    "CheckRow",
    "CleanRow",
    "FieldCount",
    "Longest",
    "NumberedRecord",
    "OverBudget",
    "Piece",
    "Record",
    "RecspanWarning",
    "RestoreRow",
    "Row",
    "Schema",
    "SchemaRow",
    "ShardRow",
    "SplitRow",
    "StatsRow",
    "Terminators",
    "__version__",
    "blocks",
    "check",
    "clean",
    "convert",
    "read",
    "read_pieces",
    "report",
    "restore",
    "schema",
    "shard",
    "splits",
    "stats",
    "verify",
]

"""The jobs that return rows."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _native, _options
from ._errors import OverBudget, RecspanWarning, usual_exceptions
from ._options import Path, Paths, keywords, path_list
from ._row_classes import BlockRow, CheckRow, CleanRow, RestoreRow, ShardRow, SplitRow, StatsRow
from ._rows import AnyRow, from_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

Errors: TypeAlias = Literal["raise", "rows"]
"""Whether a file that fails raises an exception, or gives an "error" row and lets the job go on."""


def stats(
    paths: Paths, *, errors: Errors = "raise", **options: Unpack[_options.StatsOptions]
) -> list[StatsRow]:
    """Exact statistics of record lengths: a row for each file, and a total after several."""
    return run("stats", _options.StatsOptions, StatsRow, paths, options, errors)


def blocks(
    paths: Paths, *, errors: Errors = "raise", **options: Unpack[_options.BlocksOptions]
) -> list[BlockRow]:
    """How HDFS stores each file, or would."""
    return run("blocks", _options.BlocksOptions, BlockRow, paths, options, errors)


def splits(
    paths: Paths, *, errors: Errors = "raise", **options: Unpack[_options.SplitsOptions]
) -> list[SplitRow]:
    """How a Hadoop or Spark job will divide the files. `read` takes one of these rows."""
    return run("splits", _options.SplitsOptions, SplitRow, paths, options, errors)


def verify(
    paths: Paths, *, errors: Errors = "raise", **options: Unpack[_options.VerifyOptions]
) -> list[CheckRow]:
    """Where Hadoop or Spark would not read each record exactly once."""
    return run("verify", _options.VerifyOptions, CheckRow, paths, options, errors)


def check(
    paths: Paths, *, errors: Errors = "raise", **options: Unpack[_options.CheckOptions]
) -> list[CheckRow]:
    """The records that would make a load fail, and their likely causes."""
    return run("check", _options.CheckOptions, CheckRow, paths, options, errors)


def clean(
    paths: Paths, out: Path, *, errors: Errors = "raise", **options: Unpack[_options.CleanOptions]
) -> list[CleanRow]:
    """Copies the files to `out` without their offending records, which go to a quarantine."""
    rows = run("clean", _options.CleanOptions, CleanRow, paths, options, errors, out)
    return within_budget(rows, errors)


def convert(
    paths: Paths, out: Path, *, errors: Errors = "raise", **options: Unpack[_options.ConvertOptions]
) -> list[CleanRow]:
    """Like `clean`, but writes each table anew, as the plain UTF-8 CSV that an engine loads."""
    rows = run("convert", _options.ConvertOptions, CleanRow, paths, options, errors, out)
    return within_budget(rows, errors)


def within_budget(rows: list[CleanRow], errors: Errors) -> list[CleanRow]:
    if errors == "raise" and rows[-1].within is False:
        raise OverBudget(rows)
    return rows


def restore(
    cleaned: Path,
    out: Path,
    *,
    errors: Errors = "raise",
    **options: Unpack[_options.RestoreOptions],
) -> list[RestoreRow]:
    """Joins the folder that `clean` wrote and its quarantine into the originals, in `out`."""
    return run("restore", _options.RestoreOptions, RestoreRow, cleaned, options, errors, out)


def shard(
    paths: Paths, out: Path, *, errors: Errors = "raise", **options: Unpack[_options.ShardOptions]
) -> list[ShardRow]:
    """Cuts the files between records, by `size` or into `parts`, and writes the shards to `out`."""
    return run("shard", _options.ShardOptions, ShardRow, paths, options, errors, out)


def report(
    paths: Paths, out: Path, *, errors: Errors = "raise", **options: Unpack[_options.ReportOptions]
) -> list[CheckRow]:
    """Writes one HTML page to `out`, and returns each file's count of records and findings."""
    return run("report", _options.ReportOptions, CheckRow, paths, options, errors, out)


def run(
    command: str,
    known: type,
    row_class: type[AnyRow],
    paths: Paths,
    options: Mapping[str, object],
    errors: Errors,
    out: Path | None = None,
) -> list[AnyRow]:
    if errors not in ("raise", "rows"):
        raise ValueError(f"errors must be 'raise' or 'rows', not {errors!r}")
    given = keywords(command, known, options)
    if out is not None:
        given.append(("out", os.fsencode(out)))
    rows = []
    with (
        usual_exceptions(),
        closing(_native.rows(command, path_list(paths), given, errors == "raise")) as stream,
    ):
        for row in (json.loads(text) for batch in stream for text in batch):
            if row["type"] == "note" and command not in ("check", "verify"):
                warnings.warn(f"{row['path']!r}: {row['message']}", RecspanWarning, stacklevel=3)
            elif row["type"] != "outcome":
                rows.append(from_json(row_class, row))
    return rows

"""`clean` on a cluster: executors write whole files, and the driver the manifest and `_SUCCESS`."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyspark.sql import SparkSession

from .._errors import RecspanWarning, usual_exceptions
from .._jobs import Errors, within_budget
from .._options import Path, Paths, SparkCleanOptions
from .._row_classes import CleanRow
from .._rows import from_json
from . import _hadoop
from ._scan import Scan, Task, in_task, located, tasks_in

if TYPE_CHECKING:
    from typing_extensions import Unpack


class WithOut(SparkCleanOptions, total=False):
    out: Path


def clean(
    spark: SparkSession,
    paths: Paths,
    out: Path,
    *,
    errors: Errors = "raise",
    **options: Unpack[SparkCleanOptions],
) -> list[CleanRow]:
    """Writes the folders of `recspan.clean`, and returns its rows. It needs a classic session."""
    if _hadoop.jvm_session(spark) is None:
        raise ValueError("clean needs a classic session, since its driver writes the manifest")
    settings = _hadoop.session_settings(spark)
    given: dict[str, object] = {**options, "out": for_executors(out, settings)}
    if quarantine := options.get("quarantine"):
        given["quarantine"] = for_executors(quarantine, settings)
    scan, named = Scan.of("clean", WithOut, settings, paths, given)
    scan = scan.with_driver_settings()

    def work(batches: Iterator[Any]) -> Iterator[pa.RecordBatch]:
        with usual_exceptions():
            results = [in_task(scan).clean_task(task) for task in tasks_in(batches)]
        yield pa.record_batch({"result": pa.array(results, pa.binary())})

    def schedule(tasks: list[Task]) -> list[bytes]:
        done = located(spark, tasks).mapInArrow(work, "result binary").collect() if tasks else []
        return [bytes(row.result) for row in done]

    with usual_exceptions():
        texts = scan.connect().clean(
            [_hadoop.qualified(path, settings) for path in named], schedule
        )
    rows = []
    for row in map(json.loads, texts):
        if row["type"] == "note":
            warnings.warn(f"{row['path']!r}: {row['message']}", RecspanWarning, stacklevel=2)
        elif row["type"] == "error" and errors == "raise":
            raise OSError(f"{row['path']}: {row['message']}")
        elif row["type"] != "outcome":
            rows.append(from_json(CleanRow, row))
    return within_budget(rows, errors)


def for_executors(folder: Path, settings: dict[str, str]) -> str:
    """They have another working directory."""
    address = _hadoop.qualified(os.fsdecode(folder), settings)
    is_whole = address == "-" or _hadoop.HAS_SCHEME.match(address)
    return address if is_whole else os.path.abspath(address)

"""`stats` and `check` as DataFrames."""

from __future__ import annotations

from collections.abc import Iterator
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, types
from pyspark.sql import functions as F

from .. import _native
from .._options import Paths, SparkCheckOptions, SparkStatsOptions
from .._row_classes import CheckRow, StatsRow
from .._rows import Row
from . import _hadoop, _parts
from ._scan import Scan, in_task

if TYPE_CHECKING:
    from typing_extensions import Unpack

SCALARS = {
    bool: types.BooleanType(),
    int: types.LongType(),
    float: types.DoubleType(),
    str: types.StringType(),
}


def stats(spark: SparkSession, paths: Paths, **options: Unpack[SparkStatsOptions]) -> DataFrame:
    """The rows of `recspan.stats`, in the same order. Errors and warnings are rows too."""
    settings = _hadoop.session_settings(spark)
    scan, paths = Scan.of("stats", SparkStatsOptions, settings, paths, options)
    return finished(_parts.scanned(spark, scan, paths), scan, StatsRow)


def check(spark: SparkSession, paths: Paths, **options: Unpack[SparkCheckOptions]) -> DataFrame:
    """The rows of `recspan.check`, in the same order. A file that fails is an "error" row."""
    settings = _hadoop.session_settings(spark)
    scan, paths = Scan.of("check", SparkCheckOptions, settings, paths, options)
    return finished(_parts.scanned(spark, scan, paths), scan, CheckRow)


def finished(parts: DataFrame, scan: Scan, row_class: type[Row]) -> DataFrame:
    def finish(batches: Any) -> Iterator[pa.RecordBatch]:
        rows = _parts.fed(_native.Finisher(in_task(scan)), batches)
        for batch in _parts.batched(rows, len):
            yield pa.record_batch({"row": pa.array(batch, pa.string())})

    row = F.from_json("row", spark_type(row_class), {"mode": "FAILFAST"})
    return parts.mapInArrow(finish, "row string").select(F.inline(F.array(row)))


def spark_type(annotation: Any) -> Any:
    if annotation in SCALARS:
        return SCALARS[annotation]
    if get_origin(annotation) is list:
        return types.ArrayType(spark_type(get_args(annotation)[0]))
    if get_origin(annotation) is UnionType:
        return spark_type(get_args(annotation)[0])
    columns = get_type_hints(annotation).items()
    return types.StructType([types.StructField(name, spark_type(kind)) for name, kind in columns])

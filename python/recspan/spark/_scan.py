"""One scan's options, in a form that travels to executors, and its plan."""

from __future__ import annotations

import base64
import gc
import json
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession

from .. import _native
from .._errors import RecspanWarning, usual_exceptions
from .._options import Paths, SparkFiles, keywords, path_list
from . import _hadoop

Part: TypeAlias = tuple[int, int, int, bytes]
"""A summary, after the file, split and step by which it sorts."""
Task: TypeAlias = tuple[bytes, list[str]]
"""Some splits, and the hosts that have their bytes."""


@dataclass(frozen=True, repr=False)
class Scan:
    """It holds credentials, so it travels only inside pickled functions, which Spark never logs."""

    command: str
    keywords: tuple[tuple[str, bytes], ...]
    settings: tuple[tuple[str, str], ...]
    """Hadoop's; those among the keywords win."""
    split_size: str | None = None

    @staticmethod
    def of(
        function: str,
        known: type,
        settings: Mapping[str, str],
        paths: Paths,
        options: Mapping[str, object],
    ) -> tuple[Scan, list[str]]:
        """Checks the options of `stats`, `check` or `read`, and gives all paths that they name."""
        given = keywords(function, known, options)
        paths = path_list(paths)
        if not paths and options.get("files_from") is None:
            raise ValueError("no paths were given; name some, or pass files_from")
        with usual_exceptions():
            named = _native.Scan(function, paths, given).paths()
        # Only the driver can read the list of files, or the schema.
        shared = tuple(
            ("schema_text", Path(os.fsdecode(value)).read_bytes())
            if name == "schema"
            else (name, value)
            for name, value in given
            if name != "files_from"
        )
        return Scan(function, shared, tuple(settings.items())), named

    def connect(self) -> _native.Scan:
        own = {"hadoop_conf": dict(self.settings), "split_size": self.split_size}
        given = [*keywords(self.command, SparkFiles, own), *self.keywords]
        with usual_exceptions():
            return _native.Scan(self.command, [], given)

    def with_driver_settings(self) -> Scan:
        """Adds this machine's HADOOP_CONF_DIR and S3 keys, which executors need not have."""
        with usual_exceptions():
            settings = _hadoop.with_environment_keys(self.connect().hadoop_settings())
        return replace(self, settings=tuple(settings.items()))

    def plan(self, paths: Sequence[str]) -> tuple[list[Task], int]:
        """Lists the files, and gives the tasks and the number of splits."""
        paths = [_hadoop.qualified(path, dict(self.settings)) for path in paths]
        with usual_exceptions(), closing(self.connect().plan(paths)) as stream:
            tasks, splits, warning = next(stream)
        if warning:
            warnings.warn(f"tasks have no preferred hosts: {warning}", RecspanWarning, stacklevel=4)
        return tasks, splits

    def summarise(self, task: bytes) -> Iterator[Part]:
        if TaskContext.get() is not None:
            hide_imports_from_collector(len(sys.modules))
        with usual_exceptions(), closing(in_task(self).summarise(task)) as parts:
            yield from parts


@lru_cache(maxsize=4)
def in_task(scan: Scan) -> _native.Scan:
    """Spark reuses its Python workers, so the tasks of a scan can share connections."""
    _hadoop.act_as_spark_user(dict(scan.settings))
    return scan.connect()


@cache
def hide_imports_from_collector(modules_loaded: int) -> None:
    """A worker collects garbage after each task, and walking pandas' and PySpark's objects takes
    longer than scanning a split. This runs only after new imports, so garbage cannot pile up."""
    gc.freeze()


def located(spark: SparkSession, tasks: Sequence[Task]) -> DataFrame:
    """A partition for each task, which prefers the task's hosts. It needs a classic session."""
    jvm: Any = spark.sparkContext._jvm
    # One call builds the Scala collection; py4j would take several for each task.
    mapper = jvm.com.fasterxml.jackson.databind.ObjectMapper()
    mapper.registerModule(jvm.com.fasterxml.jackson.module.scala.DefaultScalaModule())
    sequence, text = "scala.collection.immutable.Seq", "java.lang.String"
    shape = f"{sequence}<scala.Tuple2<{text},{sequence}<{text}>>>"
    pairs = mapper.readValue(
        json.dumps([(base64.b64encode(task).decode(), hosts) for task, hosts in tasks]),
        mapper.getTypeFactory().constructFromCanonical(shape),
    )
    session, encoder = _hadoop.jvm_session(spark), jvm.org.apache.spark.sql.Encoders.STRING()
    rdd = session.sparkContext().makeRDD(pairs, encoder.clsTag())
    frame = DataFrame(session.createDataset(rdd, encoder).toDF(), spark)
    return frame.selectExpr("unbase64(value) AS task")


def tasks_in(batches: Iterator[Any]) -> Iterator[bytes]:
    """The tasks in one partition of `located`."""
    for batch in batches:
        yield from batch.column(0).to_pylist()

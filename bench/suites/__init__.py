"""The suites. Each is a function that takes a `Bench`; its docstring is shown by --help."""

from collections.abc import Callable

from ..context import Bench
from . import cache, codecs, hdfs, jar, jobs, rules, scan, spark, typed, writing

SUITES: dict[str, Callable[[Bench], None]] = {
    "scan": scan.shapes,
    "release": jobs.against_release,
    "rules": rules.tables,
    "detection": rules.detection,
    "json": rules.json_lines,
    "typed": typed.values,
    "convert": typed.convert,
    "typed-memory": typed.tenfold,
    "check-memory": rules.memory,
    "clean": writing.clean,
    "filter": writing.as_filter,
    "clean-gzip": writing.clean_gzip,
    "shard": writing.shard,
    "walks": jobs.walks,
    "cache": cache.run,
    "frames": codecs.many_members,
    "codecs": codecs.run,
    "csv": jobs.csv,
    "read": jobs.read,
    "options": scan.options,
    "hard": scan.hard_inputs,
    "files": scan.small_files,
    "memory": scan.tenfold,
    "hdfs": hdfs.run,
    "spark": spark.prose_on_hdfs,
    "spark-local": spark.local_prose,
    "spark-giants": spark.giants,
    "spark-merge": spark.merge,
    "spark-jar": jar.prose_on_hdfs,
    "spark-jar-local": jar.local_prose,
    "spark-clean": jar.clean,
    "spark-jar-csv": jar.multi_line_csv,
}

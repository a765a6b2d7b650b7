"""The types of keyword options, and their values as text. Rust checks their values."""

import os
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, Literal, TypeAlias, TypedDict

from . import _native

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Paths: TypeAlias = Path | Iterable[Path]
Size: TypeAlias = int | str
"""Bytes, or text with a suffix: "128m" and "1GiB" are binary, "2MB" is decimal."""
Codec: TypeAlias = Literal["none", "gzip", "deflate", "bzip2", "zstd", "xz", "snappy", "lz4"]

LITERAL = {"delimiter", "separator", "quote", "escape"}
REPEATED = set(_native.repeated_options())
PAIRS = {"hadoop_conf", "max_field_length", "rename"}


class Storage(TypedDict, total=False):
    webhdfs: str | None
    hadoop_conf: Mapping[str, object] | None
    anonymous: bool
    instance_credentials: bool
    timeout: float | None


class Threads(TypedDict, total=False):
    threads: int | None
    segment_size: Size | None


class Records(TypedDict, total=False):
    delimiter: str | bytes | None
    record_length: Size | None
    csv: bool
    no_quote: bool
    separator: str | bytes | None
    quote: str | bytes | None
    escape: str | bytes | None


class Files(Records, Storage, total=False):
    include: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    hidden: bool
    files_from: Path | None
    codec: Codec | None


class Layout(TypedDict, total=False):
    lines: bool
    jsonl: bool
    skip_lines: int | None
    skip_footer: int | None
    header: bool
    no_header: bool
    unit: Literal["bytes", "chars"] | None


class Figures(Layout, total=False):
    skip_empty: bool
    top: int | None
    histogram: bool
    trim_padding: bool


class Heap(TypedDict, total=False):
    heap: Size | None


class Typed(TypedDict, total=False):
    table: str | None
    null: str | Iterable[str] | None
    date_format: str | None
    timestamp_format: str | None


class Limit(Heap, Layout, Typed, total=False):
    schema: Path | None
    schema_text: str | None
    max_length: Size | None
    engine: str | None
    fields: int | None
    encoding: str | None
    max_field_length: Size | Iterable[Size] | Mapping[str, Size] | Mapping[int, Size] | None
    min_rows: int | None
    allow: str | Iterable[str] | None


class Blocks(TypedDict, total=False):
    block_size: Size | None
    ownership: bool


class Plan(Blocks, total=False):
    planner: Literal["mapreduce", "mapred", "spark"] | None
    split_size: Size | None
    min_split_size: Size | None
    max_split_size: Size | None
    min_partitions: int | None
    max_partition_bytes: Size | None
    open_cost: Size | None
    parallelism: int | None


class StatsOptions(Files, Threads, Figures, total=False):
    engine: str | None
    columns: bool


class BlocksOptions(Files, Threads, Blocks): ...


class SplitsOptions(Files, Threads, Plan): ...


class VerifyOptions(Files, Threads, Plan, Heap): ...


class Budget(TypedDict, total=False):
    max_rejects: int | str | None


class CheckOptions(Files, Threads, Limit, Budget): ...


class ReportOptions(Files, Threads, Figures, Limit, Plan): ...


class Cleaning(Limit, Budget, total=False):
    quarantine: Path | None
    no_repair: bool
    separate_json: bool
    only_changed: bool
    salvage: bool
    resume: bool
    force: bool
    no_sync: bool


class CleanOptions(Files, Threads, Cleaning): ...


class ConvertOptions(Files, Threads, Limit, Budget, total=False):
    quarantine: Path | None
    decimal_comma: bool
    decimal_point: bool
    rename: str | Iterable[str] | Mapping[str, str] | None
    salvage: bool
    resume: bool
    force: bool
    no_sync: bool


class RestoreOptions(Storage, Threads, total=False):
    quarantine: Path | None
    rejected: bool
    no_sync: bool


class ShardOptions(Files, Threads, total=False):
    size: Size | None
    parts: int | None
    header: bool
    out_codec: Codec | None
    engine: str | None
    lines: bool
    jsonl: bool
    skip_lines: int | None
    skip_footer: int | None
    no_header: bool
    no_sync: bool


class SchemaOptions(Files, Threads, Typed, total=False):
    engine: str | None
    decimal_comma: bool
    jsonl: bool
    header: bool
    no_header: bool
    skip_lines: int | None
    skip_footer: int | None
    fields: int | None
    encoding: str | None
    max_length: Size | None
    allow: str | Iterable[str] | None


class ReadOptions(Files, Threads, total=False):
    split: str | tuple[Size, Size] | list[str | tuple[Size, Size]] | None
    lines: bool
    number: int | None
    line: int | None
    at: Size | None
    context: int | None
    engine: str | None
    jsonl: bool
    skip_lines: int | None
    head: Size | None


class SparkFiles(Files, total=False):
    split_size: Size | None


class SparkStatsOptions(SparkFiles, Figures, total=False):
    engine: str | None
    columns: bool


class SparkCheckOptions(SparkFiles, Limit): ...


class SparkCleanOptions(SparkFiles, Cleaning): ...


class SparkReadOptions(SparkFiles, total=False):
    max_length: Size | None


def path_list(paths: Paths) -> list[str]:
    if isinstance(paths, str | bytes | os.PathLike):
        return [os.fsdecode(paths)]
    # A file is iterable, so its lines would be taken for paths.
    if hasattr(paths, "read"):
        raise TypeError("paths cannot be an open file; pass its name, or a list of names")
    return [os.fsdecode(path) for path in paths]


def keywords(function: str, known: type, options: Mapping[str, object]) -> list[tuple[str, bytes]]:
    """Each value of `options` after its name, which must be one of the TypedDict `known`."""
    given: list[tuple[str, bytes]] = []
    for name, value in options.items():
        if name not in known.__annotations__:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
        if value is None:
            continue
        if known.__annotations__[name] is not bool:
            given += [(name, text) for text in texts(name, value)]
        elif value not in (True, False):
            raise TypeError(f"{name} must be True or False, not {value!r}")
        elif value:
            given.append((name, b"true"))
    return given


def texts(name: str, value: Any) -> Iterator[bytes]:
    """One text for each time that the option is given."""
    if name in LITERAL and isinstance(value, str):
        yield value.encode()
    elif name in PAIRS and isinstance(value, Mapping):
        for key, each in value.items():
            yield os.fsencode(f"{key}={str(each).lower() if isinstance(each, bool) else each}")
    elif name == "split" and isinstance(value, tuple):
        yield "+".join(map(str, value)).encode()
    elif isinstance(value, str | bytes | os.PathLike):
        yield os.fsencode(value)
    elif name in REPEATED and isinstance(value, Iterable):
        for each in value:
            yield from texts(name, each)
    elif name not in LITERAL and isinstance(value, Real) and not isinstance(value, bool):
        yield str(value).removesuffix(".0").encode()
    else:
        raise TypeError(f"{name} cannot be of type {type(value).__name__}")

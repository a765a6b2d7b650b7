"""The class of each job's rows. scripts/row_schemas.py writes this file."""

from dataclasses import dataclass

from ._rows import Bin, FieldCount, Longest, Row, Terminators


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class StatsRow(Row):
    """A "file", its "dialect" or a "column" of it, the "total" after several, or an "error"."""

    files: int | None = None
    bytes: int | None = None
    content_bytes: int | None = None
    unit: str | None = None
    records: int | None = None
    empty_records: int | None = None
    min: int | None = None
    max: int | None = None
    sum: int | None = None
    mean: float | None = None
    stdev: float | None = None
    p50: int | None = None
    p90: int | None = None
    p99: int | None = None
    p999: int | None = None
    terminators: Terminators | None = None
    bom: bool | None = None
    partial_bytes: int | None = None
    longest: list[Longest] | None = None
    histogram: list[Bin] | None = None
    kind: str | None = None
    offset: int | None = None
    message: str | None = None
    path_hex: str | None = None
    field_counts: list[FieldCount] | None = None
    column: int | None = None
    name: str | None = None
    max_bytes: int | None = None
    max_chars: int | None = None
    widest_number: int | None = None
    empty: int | None = None
    format: str | None = None
    separator: str | None = None
    quote: str | None = None
    escape: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    skip_footer: int | None = None
    encoding: str | None = None
    given: list[str] | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class BlockRow(Row):
    """A "block", a "cut" or an "error"."""

    index: int | None = None
    offset: int | None = None
    length: int | None = None
    replication: int | None = None
    id: str | None = None
    hosts: list[str] | None = None
    at: int | None = None
    number: int | None = None
    before: int | None = None
    after: int | None = None
    kind: str | None = None
    message: str | None = None
    path_hex: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class SplitRow(Row):
    """A "split" or an "error"."""

    start: int | None = None
    length: int | None = None
    hosts: list[str] | None = None
    partition: int | None = None
    records: int | None = None
    skipped_bytes: int | None = None
    extra_bytes: int | None = None
    remote_bytes: int | None = None
    kind: str | None = None
    offset: int | None = None
    message: str | None = None
    path_hex: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class CheckRow(Row):
    """A "dialect", a "finding", a "note", their "file", a "layout", a "budget" or an "error"."""

    kind: str | None = None
    number: int | None = None
    offset: int | None = None
    length: int | None = None
    preview: str | None = None
    message: str | None = None
    records: int | None = None
    findings: int | None = None
    setting: str | None = None
    setting_value: int | None = None
    advice: str | None = None
    path_hex: str | None = None
    line: int | None = None
    fields: int | None = None
    expected: int | None = None
    column: int | None = None
    name: str | None = None
    rejected_records: int | None = None
    checked: list[str] | None = None
    allowed_records: int | None = None
    faulty_files: int | None = None
    within: bool | None = None
    format: str | None = None
    separator: str | None = None
    quote: str | None = None
    escape: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    skip_footer: int | None = None
    encoding: str | None = None
    given: list[str] | None = None
    last_path: str | None = None
    files: int | None = None
    names: list[str] | None = None
    difference: str | None = None
    statement: str | None = None
    value: str | None = None
    constraint: str | None = None
    first_path: str | None = None
    first_line: int | None = None
    count: int | None = None
    unchecked: list[str] | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class CleanRow(Row):
    """A "dialect", "respelled", "file", "finding", "layout", "budget" or "error"."""

    out: str | None = None
    quarantine: str | None = None
    kept_records: int | None = None
    kept_bytes: int | None = None
    quarantined_records: int | None = None
    quarantined_bytes: int | None = None
    rescued_records: int | None = None
    kind: str | None = None
    offset: int | None = None
    message: str | None = None
    path_hex: str | None = None
    quarantined_lines: int | None = None
    salvaged: bool | None = None
    resumed: bool | None = None
    records: int | None = None
    rejected_records: int | None = None
    allowed_records: int | None = None
    faulty_files: int | None = None
    within: bool | None = None
    rows: int | None = None
    repaired_records: int | None = None
    dropped_lines: int | None = None
    number: int | None = None
    line: int | None = None
    length: int | None = None
    fields: int | None = None
    expected: int | None = None
    column: int | None = None
    name: str | None = None
    preview: str | None = None
    format: str | None = None
    separator: str | None = None
    quote: str | None = None
    escape: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    skip_footer: int | None = None
    encoding: str | None = None
    given: list[str] | None = None
    last_path: str | None = None
    files: int | None = None
    names: list[str] | None = None
    difference: str | None = None
    value: str | None = None
    constraint: str | None = None
    first_path: str | None = None
    first_line: int | None = None
    statement: str | None = None
    values: int | None = None
    nulls: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class RestoreRow(Row):
    """A "file" or an "error"."""

    content_bytes: int | None = None
    restored_bytes: int | None = None
    kind: str | None = None
    offset: int | None = None
    message: str | None = None
    path_hex: str | None = None
    salvaged: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class SchemaRow(Row):
    """A "dialect", a "finding", a "layout", a "column", the "table", or an "error"."""

    column: int | None = None
    name: str | None = None
    data_type: str | None = None
    sql_type: str | None = None
    format: str | None = None
    nulls: int | None = None
    null_text: str | None = None
    min: str | None = None
    max: str | None = None
    max_bytes: int | None = None
    max_chars: int | None = None
    reason: str | None = None
    reason_line: int | None = None
    precision: int | None = None
    scale: int | None = None
    files: int | None = None
    rows: int | None = None
    left_out: int | None = None
    null_texts: list[str] | None = None
    sql: str | None = None
    path_hex: str | None = None
    separator: str | None = None
    quote: str | None = None
    escape: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    skip_footer: int | None = None
    encoding: str | None = None
    given: list[str] | None = None
    kind: str | None = None
    number: int | None = None
    line: int | None = None
    offset: int | None = None
    length: int | None = None
    fields: int | None = None
    expected: int | None = None
    preview: str | None = None
    message: str | None = None
    last_path: str | None = None
    names: list[str] | None = None
    difference: str | None = None
    value: str | None = None
    constraint: str | None = None
    first_path: str | None = None
    first_line: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class ShardRow(Row):
    """A "dialect", a "shard" or an "error"."""

    out: str | None = None
    records: int | None = None
    content_bytes: int | None = None
    kind: str | None = None
    offset: int | None = None
    message: str | None = None
    path_hex: str | None = None
    format: str | None = None
    separator: str | None = None
    quote: str | None = None
    escape: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    skip_footer: int | None = None
    encoding: str | None = None
    given: list[str] | None = None

"""Runs one query in a peer, and prints its answer and its own time."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Query = Callable[[], dict[str, Any]]

COLUMNS = [f"c{number}" for number in range(8)]
TYPED_NAMES = ["id", "day", "placed", "city", "price", "count", "paid", "note"]


def polars_stats(path: str) -> Query:
    import polars as pl

    length = pl.col("line").str.len_bytes()
    query = pl.scan_lines(path, name="line").select(
        records=pl.len(),
        sum=length.cast(pl.UInt64).sum(),
        min=length.min(),
        max=length.max(),
        mean=length.mean(),
        stdev=length.std(ddof=0),
    )
    return lambda: query.collect(engine="streaming").row(0, named=True)


def polars_widths(path: str) -> Query:
    import polars as pl

    widths = pl.concat_list(pl.all().str.len_bytes().max())
    query = pl.scan_csv(path, infer_schema=False).select(records=pl.len(), widths=widths)
    return lambda: query.collect(engine="streaming").row(0, named=True)


def in_duckdb(sql: str, path: str) -> Query:
    import duckdb

    connection = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
    connection.execute("SET enable_progress_bar = false")

    def run() -> dict[str, Any]:
        [row] = connection.execute(sql, [path]).fetchall()
        return dict(zip((column[0] for column in connection.description), row, strict=True))

    return run


def duckdb_stats(path: str) -> Query:
    sql = """
        SELECT count(*) AS records, sum(n) AS sum, min(n) AS min, max(n) AS max,
               avg(n) AS mean, stddev_pop(n) AS stdev
        FROM (SELECT coalesce(strlen(line), 0) AS n
              FROM read_csv(?, auto_detect = false, header = false, delim = chr(1), quote = '',
                            escape = '', columns = {'line': 'VARCHAR'}))"""
    return in_duckdb(sql, path)


def duckdb_rows(path: str) -> Query:
    sql = """
        SELECT count(*) AS records
        FROM read_csv(?, auto_detect = false, header = false, delim = ',', quote = '"',
                      escape = '"', columns = {'a': 'VARCHAR', 'b': 'VARCHAR', 'c': 'VARCHAR'})"""
    return in_duckdb(sql, path)


def duckdb_widths(path: str) -> Query:
    widths = ", ".join(f"max(strlen({name}))" for name in COLUMNS)
    sql = f"""
        SELECT count(*) AS records, [{widths}] AS widths
        FROM read_csv(?, auto_detect = false, header = true, delim = ',', quote = '"',
                      escape = '"', columns = {dict.fromkeys(COLUMNS, "VARCHAR")})"""
    return in_duckdb(sql, path)


def duckdb_json(path: str) -> Query:
    return in_duckdb("SELECT count(json) AS records FROM read_ndjson_objects(?)", path)


def duckdb_typed(path: str) -> Query:
    types = [
        "BIGINT",
        "DATE",
        "TIMESTAMP",
        "VARCHAR",
        "DECIMAL(10,2)",
        "INTEGER",
        "BOOLEAN",
        "VARCHAR",
    ]
    sql = f"""
        SELECT count(*) AS records, {", ".join(f"count({name})" for name in COLUMNS)}
        FROM read_csv(?, auto_detect = false, header = true, delim = ',', quote = '"',
                      escape = '"', columns = {dict(zip(COLUMNS, types, strict=True))})"""
    return in_duckdb(sql, path)


def duckdb_infer(path: str) -> Query:
    return in_duckdb("SELECT len(Columns) AS columns FROM sniff_csv(?, sample_size = -1)", path)


def duckdb_rewrite(path: str) -> Query:
    target = str(Path(path).with_name("out") / "rewritten.csv").replace("'", "''")
    return in_duckdb(f"COPY (FROM read_csv(?)) TO '{target}'", path)


def polars_typed(path: str) -> Query:
    import polars as pl

    types: list[Any] = [pl.Int64, pl.Date, pl.Datetime, pl.String]
    types += [pl.Decimal(10, 2), pl.Int32, pl.Boolean, pl.String]
    table = pl.scan_csv(path, schema=dict(zip(TYPED_NAMES, types, strict=True)))
    query = table.select(pl.all().null_count(), records=pl.len())
    return lambda: query.collect(engine="streaming").row(0, named=True)


def pyarrow_typed(path: str) -> Query:
    import pyarrow as pa
    from pyarrow import csv

    types = [pa.int64(), pa.date32(), pa.timestamp("s"), pa.string()]
    types += [pa.decimal128(10, 2), pa.int32(), pa.bool_(), pa.string()]
    options = csv.ConvertOptions(column_types=dict(zip(TYPED_NAMES, types, strict=True)))
    return lambda: {"records": csv.read_csv(path, convert_options=options).num_rows}


def in_clickhouse(sql: str, path: str) -> Query:
    from chdb.session import Session

    session = Session()
    session.query(f"SET max_threads = {len(os.sched_getaffinity(0))}")
    session.query("SET input_format_with_names_use_header = 0")
    return lambda: dict(json.loads(session.query(sql, "JSONEachRow", params={"path": path}).data()))


def clickhouse_widths(path: str) -> Query:
    widths = ", ".join(f"max(length({name}))" for name in COLUMNS)
    structure = ", ".join(f"{name} String" for name in COLUMNS)
    source = f"file({{path:String}}, CSVWithNames, '{structure}')"
    return in_clickhouse(f"SELECT count() AS records, [{widths}] AS widths FROM {source}", path)


def clickhouse_json(path: str) -> Query:
    sql = "SELECT countIf(isValidJSON(line)) AS records FROM file({path:String}, LineAsString)"
    return in_clickhouse(sql, path)


QUERIES = {
    "polars-stats": polars_stats,
    "polars-widths": polars_widths,
    "duckdb-stats": duckdb_stats,
    "duckdb-rows": duckdb_rows,
    "duckdb-widths": duckdb_widths,
    "duckdb-json": duckdb_json,
    "duckdb-typed": duckdb_typed,
    "duckdb-infer": duckdb_infer,
    "duckdb-rewrite": duckdb_rewrite,
    "polars-typed": polars_typed,
    "pyarrow-typed": pyarrow_typed,
    "clickhouse-widths": clickhouse_widths,
    "clickhouse-json": clickhouse_json,
}

if __name__ == "__main__":
    run = QUERIES[sys.argv[1]](sys.argv[2])
    start = time.perf_counter()
    answer = run()
    print(json.dumps({**answer, "seconds": time.perf_counter() - start}))

"""The jobs that read values as types: `check --schema`, `schema` and `convert`."""

import csv
import io
import os
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import inputs
from ..context import GB, Bench
from ..measure import Program
from ..programs import DUCKDB, POLARS, PYARROW, check, engine, recspan, rows_of
from .writing import writer

MEMORY_MIB = 48
HEADER = b"id,day,placed,city,price,count,paid,note\n"
TABLE = """CREATE TABLE orders (
  id bigint {key}, day date NOT NULL, placed timestamp, city varchar(20),
  price numeric(10, 2), count integer, paid boolean, note text
);"""
TYPES = ["integer", "date", "timestamp", "text", "decimal", "integer", "boolean", "text"]
ID_DIGITS = 10


def block_of_orders(separator: str = ",") -> list[bytes]:
    """Rows that start with an id of zeros."""
    rng, text = random.Random(7), io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        [
            "0" * ID_DIGITS,
            day,
            f"{day} {rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}",
            city,
            price,
            count,
            rng.choice(["true", "false"]),
            note,
        ]
        for _, day, city, price, count, _, _, note in inputs.table_rows()
    )
    return text.getvalue().encode().splitlines(keepends=True)


def write_orders(path: Path, size: int, separator: str = ",") -> int:
    """Writes a table whose ids all differ and are in no order. Returns its rows."""
    rows = block_of_orders(separator)
    block = np.frombuffer(b"".join(rows), np.uint8).copy()
    starts = np.cumsum([0, *map(len, rows[:-1])])
    repeats = max(1, round(size / len(block)))
    with path.open("wb") as file:
        file.write(HEADER.replace(b",", separator.encode()))
        for repeat in range(repeats):
            numbers = np.arange(repeat * len(rows), (repeat + 1) * len(rows))
            # An odd factor shuffles the numbers below a power of two.
            ids = numbers * 2_654_435_761 % 2**33 + 10 ** (ID_DIGITS - 1)
            for place in range(ID_DIGITS):
                block[starts + ID_DIGITS - 1 - place] = ids // 10**place % 10 + ord("0")
            file.write(block.tobytes())
        os.fsync(file.fileno())
    return repeats * len(rows)


def typed_check(path: Path, rows: int, name: str, key: str = "") -> Program:
    schema = path.with_name("keyed.sql" if key else "plain.sql")
    schema.write_text(TABLE.format(key=key))
    ours = check(path, rows + 1, 0, "--engine", "postgres", "--schema", str(schema))
    return replace(ours, name=name)


def values(bench: Bench) -> None:
    """`check --schema` and `schema` on 1 GB of 8 typed columns"""
    path, report = bench.folder / "orders.csv", bench.report
    rows = write_orders(path, bench.scaled(GB))
    plain = typed_check(path, rows, "`check --schema`")
    keyed = typed_check(path, rows, "the same with a key", "PRIMARY KEY")
    peers = [
        engine(name, f"{name.lower()}-typed", path, {"records": rows})
        for name in (PYARROW, POLARS, DUCKDB)
    ]
    row = bench.race("typed CSV", plain, keyed, *peers)
    report.faster_than_all(row, [peer.name for peer in peers], 4, plain.name)
    report.time_within(row, plain.name, 1.5, ours=keyed.name)
    report.memory_within(row, MEMORY_MIB, plain.name)
    report.memory_within(row, MEMORY_MIB + 32 * rows / 2**20, keyed.name)

    def has_the_types(output: str) -> bool:
        return [column["data_type"] for column in rows_of(output, "column")] == TYPES

    ours = Program("`schema`", recspan("schema", path, "--format", "json"), has_the_types, True)
    peer = engine("DuckDB's `sample_size=-1`", "duckdb-infer", path, {"columns": len(TYPES)})
    row = bench.race("typed CSV", ours, peer)
    report.faster_by(row, peer.name, 15, ours.name)
    report.memory_within(row, MEMORY_MIB, ours.name)


def convert(bench: Bench) -> None:
    """`convert` of the same table with semicolons, beside DuckDB's `COPY (FROM read_csv) TO`"""
    path, right, out = (bench.folder / name for name in ("orders.csv", "right.csv", "out"))
    rows = write_orders(path, bench.scaled(GB), ";")
    write_orders(right, len("".join(map(bytes.decode, block_of_orders()))))

    def is_converted() -> bool:
        with (out / "new/orders.csv").open("rb") as file:
            start = file.read(right.stat().st_size)
            lines = sum(piece.count(b"\n") for piece in iter(lambda: file.read(1 << 24), b""))
        return start == right.read_bytes() and lines + start.count(b"\n") == rows + 1

    command = recspan("convert", path, "--out", out / "new", "--no-sync")
    ours = writer("recspan", command, out, is_converted)
    peer = engine(DUCKDB, "duckdb-rewrite", path, {"Count": rows})
    row = bench.race("typed CSV, `convert`", ours, replace(peer, before=ours.before))
    bench.report.faster_by(row, DUCKDB, 4)
    bench.report.memory_within(row, 64)


def tenfold(bench: Bench) -> None:
    """the memory of `check --schema` on 10 GB"""
    path = bench.folder / "orders.csv"
    ours = typed_check(path, write_orders(path, bench.scaled(10 * GB)), "recspan")
    row = bench.race("typed CSV, 10 GB", replace(ours, once=True))
    bench.report.at_most(f"{row.label}: peak MiB", row.mebibytes(), MEMORY_MIB)

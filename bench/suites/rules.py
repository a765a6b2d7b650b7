"""`check` inside records: fields, bytes and JSON."""

from dataclasses import replace
from pathlib import Path

from .. import inputs, programs
from ..context import Bench
from ..measure import Program
from ..programs import CLICKHOUSE, DUCKDB, POLARS, check, engine, has_fields, rows_of, stats

MEMORY_MIB = 48


def tables(bench: Bench) -> None:
    """every CSV rule, and column widths, on 1 GB of 8 columns in 90-byte rows"""
    with bench.input(inputs.table()) as file:
        widths, data_rows = inputs.table_widths(), file.records - 1

        def has_widths(output: str) -> bool:
            found = [row["max_bytes"] for row in rows_of(output, "column")]
            return found == widths and rows_of(output, "file")[0]["records"] == file.records

        rules = check(file.path, file.records, 0, "--engine", "strict", "--csv")
        columns = stats(file.path, file.lengths, "--csv", "--columns", name="`stats --columns`")
        ours = [replace(rules, name="`check`"), replace(columns, is_right=has_widths)]
        answer = {"records": data_rows, "widths": widths}
        peers = [
            engine(POLARS, "polars-widths", file.path, answer),
            engine(DUCKDB, "duckdb-widths", file.path, answer),
            engine(CLICKHOUSE, "clickhouse-widths", file.path, answer),
            Program(
                "`qsv validate`",
                ["qsv", "validate", "--json", file.path],
                has_fields({"num_records": data_rows, "num_fields": len(widths)}),
            ),
        ]
        row = bench.race(file.name, *ours, *peers)
    for job, factor in zip(ours, (8, 6), strict=True):
        bench.report.faster_than_all(row, [peer.name for peer in peers], factor, job.name)
        bench.report.memory_within(row, MEMORY_MIB, job.name)


def detection(bench: Bench) -> None:
    """`check` with no flags, beside the same with the dialect given"""

    def race(label: str, path: Path, records: int, limit: float) -> None:
        def has_every_record(output: str) -> bool:
            return sum(row["records"] for row in rows_of(output, "file")) == records

        command = programs.recspan("check", path, "--format", "json")
        detected = Program("recspan", command, has_every_record, is_ours=True)
        told = replace(detected, name="`--csv`", command=[*command, "--csv"])
        bench.report.time_within(bench.race(label, detected, told), told.name, limit)

    with bench.input(inputs.table()) as file:
        race("no flags, 1 GB", file.path, file.records, 1.02)
    folder, rows = bench.folder / "days", file.block.splitlines(keepends=True)
    folder.mkdir()
    count = bench.scaled(20_000)
    for number in range(count):
        (folder / f"{number}.csv").write_bytes(b"".join([file.header, *rows[number : number + 50]]))
    race(f"no flags, {count:,} files of 50 rows", folder, 51 * count, 1.15)


def json_lines(bench: Bench) -> None:
    """`check --jsonl` on 1 GB of 300-byte objects"""
    with bench.input(inputs.json_lines()) as file:
        row = bench.race(
            file.name,
            check(file.path, file.records, 0, "--jsonl", "--max-length", "1m"),
            engine(DUCKDB, "duckdb-json", file.path, {"records": file.records}),
            engine(CLICKHOUSE, "clickhouse-json", file.path, {"records": file.records}),
        )
    bench.report.faster_by(row, DUCKDB, 3)
    bench.report.memory_within(row, MEMORY_MIB)


def memory(bench: Bench) -> None:
    """`check` of a 3 GiB field, and with millions of findings"""

    def race(label: str, ours: Program) -> None:
        bench.report.memory_within(bench.race(label, replace(ours, once=True)), MEMORY_MIB)

    path, mebibytes = bench.folder / "field.csv", bench.scaled(3 << 10)
    with path.open("wb") as output:
        output.writelines([b'id,note\n1,"', *[b"x" * (1 << 20)] * mebibytes, b'"\n2,end\n'])
    options = ("--engine", "strict", "--csv", "--max-length", "4g", "--max-field-length", "note=1k")
    race(f"one field of {mebibytes:,} MiB", check(path, 3, 1, *options))
    path.unlink()

    with bench.input(inputs.table(), 256e6, settle=False) as file:
        findings = file.records - 1
        ours = check(file.path, file.records, findings, "--csv", "--max-field-length", "id=5")
        line = programs.shell(f"{programs.quoted(ours.command)} | tail -n 3")
        race(f"{findings:,} findings", replace(ours, command=line))

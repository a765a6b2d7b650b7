"""The jobs that read a plain file, beside `stats` and beside the last release."""

from dataclasses import replace

from .. import inputs, programs
from ..context import Bench, script
from ..inputs import figures
from ..measure import Command, Program
from ..programs import (
    DUCKDB,
    RELEASE,
    check,
    has_fields,
    is_silent,
    quoted,
    recspan,
    rows_of,
    shell,
    stats,
)
from .scan import write_small_files

MEMORY_MIB = 64


def read(bench: Bench) -> None:
    """`read` of all 128 MiB splits of 1 GB"""
    classpath = script("setup", "hadoop")
    with bench.input(inputs.prose()) as file:
        size = bench.scaled(128 << 20)
        splits = [f"{at}+{min(size, file.size - at)}" for at in range(0, file.size, size)]
        ours = quoted(recspan("read", file.path, *(f"--split={split}" for split in splits)))
        compared = shell(f"{ours} | {quoted(['cmp', '-', file.path])}")
        java: Command = ["java", "-cp", classpath, programs.HERE / "ReadSplits.java", file.path]
        totals = has_fields({name: figures(file.lengths)[name] for name in ("records", "sum")})
        hadoop = Program("LineRecordReader", [*java, *splits], totals, once=True)
        row = bench.race(
            file.name,
            Program("recspan", shell(f"exec {ours} >/dev/null"), is_silent, is_ours=True),
            Program("recspan into `cmp`", compared, is_silent, is_ours=True, once=True),
            replace(hadoop, own_time=programs.own_seconds),
        )
    bench.report.faster_by(row, hadoop.name, 5)
    bench.report.note(
        "Hadoop reads the splits in turn, in a warm JVM, and its time is the better of two passes."
        " Both sides discard the records; the run into `cmp` checks them."
    )


def csv(bench: Bench) -> None:
    """`stats --csv` on 1 GB of quoted rows"""
    with bench.input(inputs.quoted_csv()) as file:
        lines = inputs.repeated(map(len, file.block.splitlines()), file.repeats)
        row = bench.race(
            file.name,
            stats(file.path, file.lengths, "--csv"),
            stats(file.path, lines, name="plain `stats`"),
            programs.duckdb_rows(file),
        )
    bench.report.time_within(row, "plain `stats`", 2)
    bench.report.faster_by(row, DUCKDB, 4)
    bench.report.memory_within(row, MEMORY_MIB)
    bench.report.note("DuckDB only counts the rows, and is timed on the query alone.")


def against_release(bench: Bench) -> None:
    """the main jobs beside the last release, to see that none has become slower"""

    def race(label: str, ours: Program) -> None:
        row = bench.race(label, ours, programs.as_released(ours))
        bench.report.time_within(row, RELEASE, 1.05)

    with bench.input(inputs.prose()) as file:
        race("`stats`", stats(file.path, file.lengths))
        race("`check --max-length`", check(file.path, file.records, 0, "--max-length", "1k"))
    with bench.input(inputs.prose(), 100e6) as file:
        places = recspan("read", file.path, "--format", "json")
        counted = Program("recspan", places, lambda rows: rows.count("\n") == file.records, True)
        race("`read --format json`", counted)
    with bench.input(inputs.table()) as file:
        race("`stats --csv`", stats(file.path, file.lengths, "--csv"))
        race("`check --csv`", check(file.path, file.records, 0, "--engine", "postgres", "--csv"))
    with bench.input(inputs.json_lines()) as file:
        race("`check --jsonl`", check(file.path, file.records, 0, "--jsonl"))
    race("`stats` of small files", stats(bench.folder / "tree", write_small_files(bench)))


def walks(bench: Bench) -> None:
    """`verify`, `--ownership` and `report` on one file of 1 GB"""
    with bench.input(inputs.prose()) as file:
        page, split_size = bench.folder / "report.html", f"--split-size={bench.scaled(128 << 20)}"

        def owns_every_record(output: str) -> bool:
            return sum(row["records"] for row in rows_of(output, "split")) == file.records

        jobs = [
            Program(
                "`verify`",
                recspan("verify", file.path, split_size, "--format", "json"),
                has_fields({"records": file.records, "findings": 0}),
            ),
            Program(
                "`splits --ownership`",
                recspan("splits", file.path, split_size, "--ownership", "--format", "json"),
                owns_every_record,
            ),
            Program(
                "`report`",
                recspan("report", file.path, split_size, "--max-length=1k", "--out", page),
                lambda _: f"{file.records:,}" in page.read_text(),
                before=lambda: page.unlink(missing_ok=True),
            ),
        ]
        baseline = stats(file.path, file.lengths, name="`stats`")
        row = bench.race(file.name, baseline, *(replace(job, is_ours=True) for job in jobs))
    for job in jobs:
        bench.report.time_within(row, baseline.name, 1.25, ours=job.name)

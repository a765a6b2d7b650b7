"""recspan and its peers, each with the answer that it has to give."""

import json
import math
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from .context import ROOT, MissingPrerequisite
from .inputs import Input, Lengths, figures
from .measure import THREADS, Command, Program

HERE = Path(__file__).parent
SLOW_PEER_SECONDS = 12
FLOOR, WC, POLARS, DUCKDB = "bare read", "`wc -l`", "Polars", "DuckDB"
CLICKHOUSE, PYARROW, RELEASE = "ClickHouse", "PyArrow", "the last release"
RELEASE_COMMIT = "a7b2593"

AWK_STATS = r"""
NR == 1 { min = length($0) }
{ n = length($0); sum += n; squares += n * n; if (n < min) min = n; if (n > max) max = n }
END {
  printf "{\"records\":%.0f,\"sum\":%.0f,\"min\":%.0f,\"max\":%.0f,", NR, sum, min, max
  printf "\"mean\":%.17g,\"stdev\":%.17g}\n", sum / NR, sqrt(squares / NR - (sum / NR) ^ 2)
}"""


def last_row(output: str) -> dict[str, Any]:
    """The JSON object on the last line; empty if there is none."""
    try:
        return dict(json.loads(output.rstrip().rpartition("\n")[2]))
    except (ValueError, TypeError):
        return {}


def rows_of(output: str, row_type: str) -> list[dict[str, Any]]:
    return [row for row in map(last_row, output.splitlines()) if row.get("type") == row_type]


def has_fields(expected: Mapping[str, object]) -> Callable[[str], bool]:
    """Whole numbers must be equal. Others may differ by rounding."""

    def agrees(found: object, right: object) -> bool:
        if isinstance(right, float) and isinstance(found, int | float):
            return math.isclose(found, right, rel_tol=1e-6)
        return found == right

    def is_right(output: str) -> bool:
        row = last_row(output)
        return all(agrees(row.get(name), right) for name, right in expected.items())

    return is_right


def prints(number: int) -> Callable[[str], bool]:
    return lambda output: output.split()[:1] == [str(number)]


def is_silent(output: str) -> bool:
    return not output


def own_seconds(output: str) -> float:
    return float(last_row(output)["seconds"])


def quoted(command: Command) -> str:
    return shlex.join(map(str, command))


def shell(line: str) -> Command:
    return ["bash", "-o", "pipefail", "-c", line]


def recspan(*arguments: str | Path | int, threads: int = THREADS) -> Command:
    return [os.environ["RECSPAN_BIN"], *arguments, "--threads", threads]


def stats(
    path: str | Path, lengths: Lengths, *options: str, name: str = "recspan", threads: int = THREADS
) -> Program:
    command = recspan("stats", path, *options, "--format", "json", threads=threads)
    return Program(name, command, has_fields(figures(lengths)), is_ours=True)


def check(path: Path, records: int, findings: int, *options: str | int) -> Program:
    command = recspan("check", path, *options, "--format", "json")
    answer = {"records": records, "findings": findings}

    def is_right(output: str) -> bool:
        return [{name: row[name] for name in answer} for row in rows_of(output, "file")] == [answer]

    return Program("recspan", command, is_right, is_ours=True, status=min(findings, 1))


@cache
def build_release() -> str | Path:
    """The last release's binary, from this repository, unless RECSPAN_RELEASE_BIN names it."""
    if named := os.environ.get("RECSPAN_RELEASE_BIN"):
        return named
    folder = ROOT / f".cache/release-{RELEASE_COMMIT}"
    folder.mkdir(parents=True, exist_ok=True)
    archive = ["git", "archive", RELEASE_COMMIT]
    sources = subprocess.run(archive, cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if sources.returncode != 0:
        raise MissingPrerequisite(f"commit {RELEASE_COMMIT} is not in this checkout")
    subprocess.run(["tar", "-x"], input=sources.stdout, cwd=folder, check=True)
    build = ["cargo", "build", "--locked", "--release", "--target-dir", "target"]
    subprocess.run([*build, "--package", "recspan-cli"], cwd=folder, check=True)
    return folder / "target/release/recspan"


def as_released(program: Program) -> Program:
    command = [build_release(), *program.command[1:]]
    return replace(program, name=RELEASE, command=command, is_ours=False)


@cache
def build_floor() -> Path:
    """It uses only the standard library, so it needs no build of the crate."""
    source, binary = ROOT / "crates/recspan-core/examples/floor.rs", ROOT / ".cache/bench/floor"
    subprocess.run(["rustc", "-O", "--edition=2024", source, "-o", binary], check=True)
    return binary


def floor(file: Input) -> Program:
    return Program(FLOOR, [build_floor(), file.path, THREADS], prints(file.size))


def wc_lines(file: Input) -> Program:
    return Program(WC, ["wc", "-l", file.path], prints(file.line_feeds))


def piped_to_wc(name: str, command: Command, file: Input) -> Program:
    line = shell(f"{quoted(command)} | wc -l")
    return Program(name, line, prints(file.line_feeds), needs=[str(command[0])])


def slow(program: Program) -> Program:
    return replace(program, once=True, timeout=SLOW_PEER_SECONDS)


def wc_longest(file: Input) -> Program:
    return slow(Program("`wc -L`", ["wc", "-L", file.path], prints(max(file.lengths))))


def mawk(file: Input, terminator: bytes) -> Program:
    command: Command = ["mawk", "-v", f"RS={terminator.decode()}", AWK_STATS, file.path]
    return slow(Program("mawk", command, has_fields(figures(file.lengths))))


def engine(name: str, query: str, path: Path, expected: Mapping[str, object]) -> Program:
    command: Command = [sys.executable, "-P", HERE / "queries.py", query, path]
    return Program(name, command, has_fields(expected), own_time=own_seconds)


def polars(file: Input) -> Program:
    return engine(POLARS, "polars-stats", file.path, figures(file.lengths))


def duckdb(file: Input) -> Program:
    return slow(engine(DUCKDB, "duckdb-stats", file.path, figures(file.lengths)))


def duckdb_rows(file: Input) -> Program:
    return engine(DUCKDB, "duckdb-rows", file.path, {"records": file.records})

"""`stats` on plain local files."""

import os
import random
from collections import Counter
from dataclasses import replace

from .. import inputs, programs
from ..context import GB, Bench
from ..inputs import Shape
from ..measure import Program
from ..programs import FLOOR, POLARS, WC, stats
from ..report import ratio

MEMORY_MIB = 32


def five_shapes() -> list[Shape]:
    crlf = inputs.prose("prose, CRLF", b"\r\n")
    return [inputs.prose(), crlf, inputs.logs(), inputs.giant_line(), inputs.short_lines()]


def shapes(bench: Bench) -> None:
    """`stats` on 1 GB in the page cache"""
    report, rows = bench.report, []
    for shape in five_shapes():
        with bench.input(shape) as file:
            polars = programs.polars(file)
            racers = [
                stats(file.path, file.lengths),
                programs.floor(file),
                programs.wc_lines(file),
                polars if file.name == "prose" else programs.slow(polars),
            ]
            if file.name == "prose" or not bench.is_quick:
                terminator = b"\r\n" if shape.block.endswith(b"\r\n") else b"\n"
                racers += [programs.duckdb(file), programs.wc_longest(file)]
                racers += [programs.mawk(file, terminator)]
            rows.append(bench.race(file.name, *racers))
    prose, _, logs, giant, _ = rows
    for row, limit in zip(rows, (0.75, 0.9, 0.65, 0.6, 1), strict=True):
        report.time_within(row, WC, limit)
    for row, limit in ((prose, 1.2), (logs, 1.2), (giant, 1.2)):
        report.time_within(row, FLOOR, limit)
    report.faster_by(prose, POLARS, 7)
    for row in rows:
        report.memory_within(row, MEMORY_MIB)


def options(bench: Bench) -> None:
    """custom delimiters and `--unit chars` on 1 GB of prose"""

    def race(label: str, ours: Program, default: Program) -> None:
        row = bench.race(label, ours, replace(default, name="the default"))
        bench.report.time_within(row, "the default", 1.5)

    with bench.input(inputs.prose()) as plain:
        default = stats(plain.path, plain.lengths)
        for option in (("--delimiter", r"\n"), ("--unit", "chars")):
            race(f"`{' '.join(option)}`", stats(plain.path, plain.lengths, *option), default)
        for delimiter in ("</doc>", "||"):
            with bench.input(inputs.prose(terminator=delimiter.encode())) as file:
                ours = stats(file.path, file.lengths, "--delimiter", delimiter)
                race(f"`--delimiter {delimiter}`", ours, default)
    with bench.input(inputs.accented_prose()) as file:
        characters = inputs.repeated(map(len, inputs.bible()), file.repeats)
        ours = stats(file.path, characters, "--unit", "chars")
        race("`--unit chars`, with accents", ours, stats(file.path, file.lengths))


def hard_inputs(bench: Bench) -> None:
    """the worst cases, at two sizes"""
    for shape, flags in (
        (inputs.only("all LF", b"\n"), []),
        (inputs.only("all CR", b"\r"), []),
        (inputs.only("all `|`", b"||"), ["--delimiter", "||"]),
        (inputs.only_quotes(), ["--csv"]),
    ):
        rates = []
        for size in (64e6, 256e6):
            with bench.input(shape, size) as file:
                ours = stats(file.path, file.lengths, *flags)
                label = f"{file.name}, {file.size / 1e6:.0f} MB"
                row = bench.race(label, ours, programs.wc_lines(file))
                rates.append(ratio(row.seconds(), file.size))
        growth = ratio(rates[1], rates[0])
        bench.report.at_most(f"{shape.name}: time for each byte, large over small", growth, 1.25)


def write_small_files(bench: Bench) -> Counter[int]:
    """Fills the folder `tree`, and returns the lengths of its lines."""
    tree, count = bench.folder / "tree", bench.scaled(100_000)
    rng, lengths = random.Random(4), Counter[int]()
    for number in range(count):
        start = rng.randrange(len(inputs.bible()) - 40)
        lines = inputs.bible()[start : start + rng.randint(1, 36)]
        lengths.update(map(len, lines))
        path = tree / f"day={number // 1000:03}" / f"part-{number:06}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"\n".join([*lines, b""]))
    os.sync()
    return lengths


def small_files(bench: Bench) -> None:
    """`stats` on 100,000 files of about 1 kB"""
    tree, count, lengths = bench.folder / "tree", bench.scaled(100_000), write_small_files(bench)

    def counts_every_line(output: str) -> bool:
        rows = (line.split(maxsplit=1) for line in output.splitlines())
        return sum(int(lines) for lines, name in rows if name != "total") == lengths.total()

    find = programs.quoted(["find", tree, "-type", "f", "-print0"])
    line = programs.shell(f"{find} | xargs -0 wc -l")
    peer = Program("`find | xargs wc -l`", line, counts_every_line)
    bench.report.time_within(
        bench.race(f"{count:,} files", stats(tree, lengths), peer), peer.name, 1
    )


def tenfold(bench: Bench) -> None:
    """memory at ten times the size"""
    for shape in [inputs.prose()] if bench.is_quick else five_shapes():
        # Writing takes most of the time, so only the two ends of the range go up to 10 GB.
        large = 10 * GB if shape.name in ("prose", "one giant line") else GB
        peaks = []
        for size in (large / 10, large):
            with bench.input(shape, size, settle=False) as file:
                ours = replace(stats(file.path, file.lengths), once=True)
                row = bench.race(f"{file.name}, {file.size / GB:.3g} GB", ours)
                peaks.append(row.mebibytes())
        bench.report.memory_within(row, MEMORY_MIB)
        growth = ratio(peaks[1], peaks[0])
        bench.report.at_most(f"{shape.name}: peak memory, large over small", growth, 1.25)
    bench.report.note("These files are still being written back, so only the memory counts.")

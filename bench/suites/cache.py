"""`stats` in each state of the page cache, with files mapped and copied."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

from .. import inputs, programs
from ..context import Bench
from ..inputs import Input
from ..measure import Program
from ..programs import FLOOR, stats
from ..report import Row

COPIED = "always `pread`"


def evict(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def racers(file: Input) -> list[Program]:
    ours = [
        replace(stats(file.path, file.lengths), name=name, env=os.environ | {"RECSPAN_MMAP": value})
        for name, value in {"recspan": "", COPIED: "0", "always mapped": "1"}.items()
    ]
    return [*ours, programs.floor(file)]


def run(bench: Bench) -> None:
    """`stats` on 1 GB of prose, by how the page cache was filled"""
    with bench.input(inputs.prose()) as original:
        file = replace(original, path=bench.folder / "prose.txt")

        def race_written(piece: int) -> Row:
            file.path.unlink(missing_ok=True)
            dd = ["dd", f"if={original.path}", f"of={file.path}", f"bs={piece}K", "conv=fsync"]
            subprocess.run([*dd, "status=none"], check=True)
            return bench.race(f"written in {piece:,} KiB pieces", *racers(file))

        small, large = race_written(4), race_written(1024)
        evicting = (replace(each, before=lambda: evict(file.path)) for each in racers(file))
        cold = bench.race("not in the cache", *evicting)
        evict(file.path)
        subprocess.run(["cat", file.path], stdout=subprocess.DEVNULL, check=True)
        from_disk = bench.race("read from the disk", *racers(file))
    for row in (small, large, cold, from_disk):
        bench.report.time_within(row, COPIED, 1.05)
    for row in (large, from_disk):
        bench.report.time_within(row, FLOOR, 1.2)
    bench.report.note("A virtual disk's host may still cache a file that is not in the cache here.")

"""Runs the chosen suites. The exit status is 1 if recspan failed or gave a wrong answer."""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from .context import ROOT, Bench, MissingPrerequisite
from .measure import THREADS, Effort
from .report import TARGET_HEADER, table, with_figures
from .suites import SUITES

FULL, QUICK = Effort(runs=21, seconds=10), Effort(runs=21, seconds=1.2)


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:16}{suite.__doc__}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        epilog=f"suites:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies sizes (default: 1)")
    parser.add_argument("--runs", type=int, help=f"most runs (default: {FULL.runs})")
    parser.add_argument("--quick", action="store_true", help="fewer runs and peers, and no Spark")
    parser.add_argument("--into", type=Path, metavar="PAGE", help="also write the targets there")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite named {min(unknown)}; choose from {', '.join(SUITES)}")
    if arguments.scale <= 0 or (arguments.runs is not None and arguments.runs <= 0):
        parser.error("--scale and --runs must be above 0")
    return arguments


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    return next(names, os.uname().machine)


def run_suite(name: str, bench: Bench) -> None:
    """A suite that breaks does not cost the later ones their run."""
    try:
        SUITES[name](bench)
    except MissingPrerequisite as missing:
        bench.report.note(f"Skipped: {missing}.")
    except Exception:
        bench.faults.append(f"{name}: {traceback.format_exc()}")


def main() -> int:
    arguments = parse_arguments()
    # Children inherit this, so no program gains from a larger machine.
    cores = sorted(os.sched_getaffinity(0))[:THREADS]
    os.sched_setaffinity(0, cores)
    os.environ["LC_ALL"] = "C"
    # Otherwise qsv refuses a table in a file named .txt.
    os.environ["QSV_SKIP_FORMAT_CHECK"] = "1"
    usual = QUICK if arguments.quick else FULL
    effort = Effort(arguments.runs or usual.runs, usual.seconds)

    method = (
        f"{len(cores)} cores of {processor()}, Linux {os.uname().release.split('-')[0]}, scale"
        f" {arguments.scale:g}{', `--quick`' * arguments.quick}. Each program runs {effort.runs}"
        f" times, or until it has used {effort.seconds:g} s."
    )
    print(
        f"# Benchmark\n\n{method} A cell has its median time (`*` marks a single run), its peak"
        " memory and, in brackets, the first column's time over its own.\n"
    )
    names = [name for name in SUITES if not (arguments.quick and name.startswith("spark"))]
    scratch = ROOT / ".cache/bench"
    scratch.mkdir(parents=True, exist_ok=True)
    faults, targets, missed = [], [], []
    with tempfile.TemporaryDirectory(dir=scratch) as shared:
        for name in arguments.suites or names:
            start = time.perf_counter()
            with tempfile.TemporaryDirectory(dir=shared) as folder:
                bench = Bench(Path(folder), arguments.scale, effort, arguments.quick)
                run_suite(name, bench)
            print(f"## {name}: {SUITES[name].__doc__}\n\n{bench.report.markdown()}\n", flush=True)
            print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
            faults += bench.faults
            targets += bench.report.targets
            missed += bench.report.missed
    if arguments.into:
        figures = f"{method}\n\n{table(TARGET_HEADER, targets)}"
        arguments.into.write_text(with_figures(arguments.into.read_text(), figures))
    if missed:
        print(f"## Targets that are missed\n\n{table(TARGET_HEADER, missed)}")
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""What `check` and `clean` promise, held against the real engines on seeded files.

RECSPAN_LONG=1 takes 5,000 damaged files for each format, or 500 for Spark, and a fifth as many
sound ones. RECSPAN_SEED draws other files."""

import csv
import io
import json
import os
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from damage import INSIDE, Sample, damaged, sound
from harness import of_type
from loaders import DuckDb, Load, Spark

LONG = os.environ.get("RECSPAN_LONG") == "1"
SEED = os.environ.get("RECSPAN_SEED", "")
# Each engine's formats, and the damaged files of each in a quick run.
ENGINES = {
    "postgres": ("csv csv-escaped copy json", 120),
    "postgres18": ("csv copy", 80),
    "mysql": ("csv csv-escaped tsv json", 80),
    "duckdb": ("csv csv-escaped tsv json", 120),
    "spark": ("csv csv-escaped tsv json lines", 60),
    "trino": ("csv csv-escaped tsv json", 80),
    "hive": ("csv tsv", 60),
}
FORMATS = [(engine, form) for engine, (forms, _) in ENGINES.items() for form in forms.split()]


@dataclass
class Trial:
    """One file, with the rows of `check` and `clean` about it, and what the engine made of it."""

    path: str
    sample: Sample
    checked: list = field(default_factory=list)
    cleaned: list = field(default_factory=list)
    rejects: set = field(default_factory=set)
    checked_again: list = field(default_factory=list)
    load: Load | None = None
    load_after_clean: Load | None = None

    @property
    def findings(self):
        return of_type(self.checked, "finding")

    @property
    def passes(self):
        return not self.findings and not of_type(self.checked, "error")

    @property
    def clean_path(self):
        return next((row["out"] for row in of_type(self.cleaned, "file")), None)


def rows_by_name(cli, *args):
    """The warnings, which go to standard error, become rows too."""
    done, rows = cli.run(*args, "--format", "json", status=(0, 1, 2)), defaultdict(list)
    for row in map(json.loads, done.stdout.splitlines()):
        rows[Path(row.get("path") or "").name].append(row)
    for name, message in re.findall(r"warning: .*?/(\d{5}): (.*)", done.stderr.decode()):
        # These do not say that sound rows may be among what went.
        if not message.startswith(("more than a tenth", "the last row has no terminator")):
            rows[name].append({"type": "warning", "message": message})
    return rows


def rejects_by_name(path):
    rejects = defaultdict(set)
    if path.exists():
        text = path.read_text("utf-8-sig", errors="replace").replace("\0", "")
        for row in csv.DictReader(io.StringIO(text)):
            rejects[Path(row["path"]).name].add((int(row["line"]), row["kind"]))
    return rejects


def load_as_stated(loader, files):
    """Runs the statement in the rows of `check`, for each {path: (rows, Table)}."""
    tables = {path: table for path, (_, table) in files.items()}
    if isinstance(loader, Spark):
        # A job for each file would take minutes.
        return loader.load_all(tables)
    statements = {
        path: of_type(rows, "file")[0].get("statement") for path, (rows, _) in files.items()
    }
    loads = loader.run_all(
        {path: (text, tables[path]) for path, text in statements.items() if text}
    )
    for path, load in loads.items():
        if isinstance(loader, DuckDb) and tables[path].form == "json" and not load.fault:
            # The statement infers types, and the rows are compared as text.
            loads[path] = loader.load(path, tables[path])
    return {path: loads.get(path, Load(fault="there is no statement")) for path in files}


def run_trials(cli, loader, samples, root):
    """Files that take the same options share a folder, and so a process."""
    folders, trials = {}, defaultdict(list)
    for number, sample in enumerate(samples):
        options = (*loader.options(sample.table), "--allow=header_mismatch", "--skip-footer=0")
        folder = folders.setdefault(options, root / str(len(folders)))
        folder.mkdir(exist_ok=True)
        path = folder / f"{number:05}"
        path.write_bytes(sample.data)
        trials[options].append(Trial(str(path), sample))
    for options, folder in folders.items():
        out = f"{folder}-clean"
        checked = rows_by_name(cli, "check", folder, *options)
        cleaned = rows_by_name(cli, "clean", folder, *options, "--no-sync", "--out", out)
        checked_again = rows_by_name(cli, "check", out, *options)
        rejects = rejects_by_name(Path(f"{out}.quarantine/rejects.csv"))
        for trial in trials[options]:
            name = Path(trial.path).name
            trial.checked, trial.cleaned = checked[name], cleaned[name]
            trial.checked_again, trial.rejects = checked_again[name], rejects[name]
            assert trial.checked and trial.cleaned, f"no row for {trial.path}"
    every = [trial for group in trials.values() for trial in group]
    files = {t.path: (t.checked, t.sample.table) for t in every if t.passes}
    files |= {t.clean_path: (t.checked_again, t.sample.table) for t in every if t.clean_path}
    loads = load_as_stated(loader, files)
    for trial in every:
        trial.load, trial.load_after_clean = loads.get(trial.path), loads.get(trial.clean_path)
    return every


def rows_of(load, sample):
    """Of JSON, only the two members that are strings are compared. Some engines load an empty
    field as text."""
    width = 2 if sample.table.form == "json" else None
    return [tuple(value or None for value in row[:width]) for row in load.rows]


def lost_row(load, sample):
    # A BOM stays with the clean file, and without a header PostgreSQL takes it for data.
    loaded = {(first and first.lstrip("\ufeff"), *rest) for first, *rest in rows_of(load, sample)}
    lost = (row for row in sample.intact_rows if row not in loaded)
    return next((row for row in lost if row not in sample.swallowed_rows), None)


def false_row(load):
    return next((row for row in load.rows if row[0] == INSIDE), None)


def spoilt_row(load, sample):
    """Spark puts U+FFFD for bytes that it cannot decode. Lines may hold any bytes."""
    spoilt = (row for row in load.rows if any("\ufffd" in (value or "") for value in row))
    return next(spoilt, None) if sample.table.form != "lines" else None


def sound_files_pass(trial):
    if trial.sample.damages:
        return None
    if not trial.passes:
        return f"a sound file fails: {trial.checked[0]}"
    # A table has no order.
    if Counter(rows_of(trial.load, trial.sample)) != Counter(trial.sample.intact_rows):
        return f"a sound file loads wrongly: {trial.load.fault}"
    if trial.clean_path is None or Path(trial.clean_path).read_bytes() != trial.sample.data:
        return f"clean changes a sound file: {trial.cleaned}"
    return None


def what_passes_loads(trial):
    load, sample = trial.load, trial.sample
    if not trial.passes:
        return None
    if load.fault:
        return f"the load fails: {load.fault}"
    if row := spoilt_row(load, sample):
        return f"a value is spoilt: {row}"
    if sample.damage_cancels_out:
        return None
    if row := lost_row(load, sample):
        return f"a row is lost: {row}"
    written = sum(any(byte > 0x20 for byte in record.body) for record in sample.records)
    if len(load.rows) < written:
        return f"rows are lost: {len(load.rows)} of {written} load"
    counted = of_type(trial.checked, "file")[0]["records"] - sample.table.header
    if len(load.rows) > counted:
        return f"rows are torn: {len(load.rows)} load, and check counted {counted}"
    return None


def what_is_cleaned_loads(trial):
    load, sample = trial.load_after_clean, trial.sample
    if load is None:
        return None if sample.top_is_damaged else f"clean refuses: {trial.cleaned[-1]}"
    if sample.top_is_damaged and any(
        row.get("expected", sample.table.columns) != sample.table.columns for row in trial.findings
    ):
        # The header now promises another table than the one that the loader was given.
        return None
    if load.fault:
        return f"the load fails: {load.fault}"
    if row := spoilt_row(load, sample):
        return f"a value is spoilt: {row}"
    if again := of_type(trial.checked_again, "finding"):
        return f"the clean file has a finding: {again[0]}"
    counted = of_type(trial.cleaned, "file")[0]["rows"]
    # Spark drops a row that is only white space.
    has_blank_row = any(not record.body.strip() for record in sample.records)
    if counted != len(load.rows) and sample.table.columns > 1 and not has_blank_row:
        return f"the count is wrong: {counted}, and {len(load.rows)} rows load"
    if of_type(trial.cleaned, "warning") or sample.damage_cancels_out:
        return None
    if row := lost_row(load, sample):
        return f"a row is lost without a warning: {row}"
    # A value that lost its opening quote leaves nothing to show that its lines were not rows.
    had_quotes = all(name.startswith("unescaped letter") for name in sample.damages)
    if had_quotes and (row := false_row(load)):
        return f"text from a field became a row without a warning: {row}"
    return None


def check_and_clean_agree(trial):
    if trial.clean_path is None:
        return "clean refuses what check passes" if trial.passes else None
    [checked], [cleaned] = of_type(trial.checked, "file"), of_type(trial.cleaned, "file")
    edited = cleaned["quarantined_records"] + cleaned["repaired_records"] + cleaned["dropped_lines"]
    # Where a loader skips blank lines they are no finding, and are set aside all the same.
    if not cleaned["quarantined_records"] <= checked["rejected_records"] <= edited:
        return f"the counts differ: {checked}, {cleaned}"
    if unknown := trial.rejects - {(row["line"], row["kind"]) for row in trial.findings}:
        return f"check lacks a reject: {unknown}"
    for finding in trial.findings:
        if finding["line"] != trial.sample.data.count(b"\n", 0, finding["offset"]) + 1:
            return f"the line is not that of the offset: {finding}"
    return None


PROMISES = [sound_files_pass, what_passes_loads, what_is_cleaned_loads, check_and_clean_agree]


@pytest.mark.parametrize(("loader", "form"), FORMATS, indirect=["loader"], scope="module")
def test_check_and_clean_keep_their_promises(request, cli, loader, form, tmp_path):
    engine = request.node.callspec.params["loader"]
    count = (500 if engine == "spark" else 5000) if LONG else ENGINES[engine][1]
    rng = random.Random(f"{engine} {form} {SEED}")
    engine = engine.removesuffix("18")
    samples = [sound(rng, form, engine) for _ in range(count // 5)]
    samples += [damaged(rng, form, engine) for _ in range(count)]
    trials = run_trials(cli, loader, samples, tmp_path)

    broken = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: len(trial.sample.damages)):
        for promise in PROMISES:
            if why := promise(trial):
                example = f"{trial.path} {trial.sample.damages}: {why[:400]}"
                broken[promise.__name__, why.partition(":")[0]].append(example)
    if broken:
        lines = [f"{len(all)} x {kind}\n  " + "\n  ".join(all[:6]) for kind, all in broken.items()]
        pytest.fail("\n".join(lines), pytrace=False)

    # A warning or a refusal excuses a file, so they must be rare for the rest to mean anything.
    tally = Counter(
        "refused"
        if not trial.clean_path
        else "warned"
        if of_type(trial.cleaned, "warning")
        else "ok"
        for trial in trials
    )
    print(engine, form, f"{sum(trial.passes for trial in trials)} of {len(trials)} pass;", tally)
    assert tally["ok"] > 0.5 * len(trials)

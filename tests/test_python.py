"""The Python package, held against the command line."""

import dataclasses
import doctest
import gzip
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading

import pandas
import polars
import pytest

import recspan
from framings import FRAMINGS, as_arguments, present, write_samples
from harness import ROOT, of_type, write_files, write_sparse
from recspan import _options

SAMPLES = ROOT / "samples"


def as_json(rows):
    return present([dataclasses.asdict(row) for row in rows])


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("stats", {"histogram": True, "top": 2, "unit": "chars", "skip_empty": True}),
        ("blocks", {"block_size": "16k", "ownership": True}),
        ("splits", {"planner": "spark", "max_partition_bytes": 9000, "ownership": True}),
        ("verify", {"csv": True, "split_size": 500}),
        ("check", {"max_length": "1k"}),
        ("check", {"engine": "spark", "heap": "64k"}),
    ],
)
def test_rows_are_those_of_the_command_line(cli, command, options):
    rows = getattr(recspan, command)(SAMPLES, **options)
    expected = cli.rows(command, SAMPLES, *as_arguments(options), status=(0, 1))
    for row in of_type(expected, "file"):
        for record in row.get("longest", []):
            record["path"] = row["path"]
    assert as_json(rows) == present(expected)
    assert len(rows) > 3


@pytest.mark.parametrize(
    "command",
    [
        "stats",
        "blocks",
        "splits",
        "verify",
        "check",
        "clean",
        "convert",
        "restore",
        "schema",
        "shard",
        "report",
        "read",
    ],
)
def test_keywords_are_the_commands_options(cli, command):
    listed = re.findall(
        r"^  (?:-\w,|   ) --([a-z-]+)( <)?", cli.run(command, "-h").stdout.decode(), re.M
    )
    is_flag = {name.replace("-", "_"): not value for name, value in listed}
    known = getattr(_options, f"{command.title()}Options").__annotations__
    # `verify` and `report` accept `ownership` without listing it.
    apart = {"format", "help", "verbose", "out", "ownership"}
    assert {name: kind is bool for name, kind in known.items() if name not in apart} == {
        name: flag for name, flag in is_flag.items() if name not in apart
    }


def test_shard_and_read_by_line(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b'h\n"a\nb"\nc\n')
    _, *rows = recspan.shard(path, tmp_path / "o", csv=True, header=True, size=8, out_codec="gzip")
    assert [row.records for row in rows] == [2, 2]
    assert [record.value for record in recspan.read(rows[1].out)] == [b"h", b"c"]
    assert list(recspan.read(path, csv=True, line=4, context=1)) == [
        recspan.NumberedRecord(2, 5, b'"a\nb"', number=2, line=2),
        recspan.NumberedRecord(8, 1, b"c", number=3, line=4),
    ]


def test_clean_restore_and_report(tmp_path):
    original = SAMPLES / "events.jsonl"
    [_, cleaned] = recspan.clean(original, tmp_path / "good", max_length="10k")
    assert cleaned.quarantined_records == 1
    assert recspan.check(cleaned.out, max_length="10k")[-1].findings == 0
    [restored] = recspan.restore(tmp_path / "good", out=tmp_path / "back")
    assert restored.content_bytes == original.stat().st_size
    assert (tmp_path / "back/events.jsonl").read_bytes() == original.read_bytes()
    *_, checked = recspan.report(original, tmp_path / "page.html", max_length="10k")
    assert checked.findings == 1
    assert "events.jsonl" in (tmp_path / "page.html").read_text()


def test_paths_of_any_type_and_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (b"--top", b"caf\xe9"):
        with open(name, "wb") as file:
            file.write(b"ab\ncd\n")
    rows = recspan.stats(iter(["--top", b"caf\xe9", tmp_path / "--top"]))
    assert [row.records for row in rows] == [2, 2, 2, 6]
    assert rows[1].path_hex == b"caf\xe9".hex()
    [split] = recspan.splits(b"caf\xe9")
    assert [record.value for record in recspan.read(split)] == [b"ab", b"cd"]
    assert [row.path for row in recspan.stats(".", include=["-*", "x"])] == ["./--top"]


@pytest.mark.parametrize("delimiter", ["\\n", "\n", "é", "-", b"\0\xff"])
def test_a_delimiter_is_literal(tmp_path, delimiter):
    spelled = delimiter if isinstance(delimiter, bytes) else delimiter.encode()
    [path] = write_files(tmp_path, [spelled.join([b"a", b"b\rb", b"c"])])
    assert [r.value for r in recspan.read(path, delimiter=delimiter)] == [b"a", b"b\rb", b"c"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_len": 1}, TypeError, r"check\(\) got an unexpected keyword argument 'max_len'"),
        ({"csv": "no"}, TypeError, "csv must be True or False"),
        ({"max_length": [1]}, TypeError, "max_length cannot be of type list"),
        ({"delimiter": 10}, TypeError, "delimiter cannot be of type int"),
        ({"max_length": "1x"}, ValueError, "^invalid value '1x' for max_length: a size is"),
        ({"max_length": 1, "heap": "1g"}, ValueError, "^max_length cannot be used with heap$"),
        ({"max_length": "--csv"}, ValueError, "^invalid value '--csv' for max_length"),
        ({"threads": 5000}, ValueError, "^threads takes at most"),
        ({"errors": "ignore"}, ValueError, "errors must be"),
    ],
)
def test_bad_options_are_refused_in_pythons_words(options, error, message):
    with pytest.raises(error, match=message):
        recspan.check(SAMPLES, **options)


def test_a_file_that_fails_raises_or_is_a_row(tmp_path):
    absent, cut = tmp_path / "absent", tmp_path / "cut.gz"
    cut.write_bytes(gzip.compress(b"abc\n" * 100)[:-9])
    with pytest.raises(FileNotFoundError) as raised:
        recspan.stats([SAMPLES, absent])
    assert raised.value.filename == str(absent)
    with pytest.raises(OSError, match=r"at byte \d+.*cut\.gz"):
        list(recspan.read(cut))
    rows = recspan.stats([absent, cut, SAMPLES / "server.log"], errors="rows")
    assert [(row.type, row.kind) for row in rows] == [
        ("error", "not_found"),
        ("error", "truncated"),
        ("file", None),
    ]


def test_warnings_point_at_the_caller(tmp_path):
    [path] = write_files(tmp_path, ["ab\ncd\n".encode("utf-16")])
    with pytest.warns(recspan.RecspanWarning, match="UTF-16") as caught:
        [row] = recspan.stats(path)
    assert (row.type, caught[0].filename) == ("file", __file__)


@pytest.mark.parametrize("library", [pandas, polars])
def test_mixed_rows_make_one_table(tmp_path, library):
    # Polars guesses from the first 100 rows, and these differ from the rest.
    write_files(tmp_path, [b""] * 120 + [b"abcdef\n"])
    paths = [tmp_path, tmp_path / "absent"]
    for order in (paths, paths[::-1]):
        rows = recspan.stats(order, errors="rows", histogram=True)
        table = library.DataFrame(rows)
        assert list(table["type"]) == [row.type for row in rows]
        assert (list(table["files"])[-1], list(table["max"])[-1]) == (121, 6)
        assert present(list(table["longest"])[-1][0])["path"] == str(tmp_path / "00120.txt")
        assert "not_found" in list(table["kind"])
    write_files(tmp_path / "full", [b"a\n"] * 120)
    longest = library.DataFrame(recspan.stats(tmp_path / "full"))["longest"]
    assert present(list(longest)[-1][0])["path"] == str(tmp_path / "full/00000.txt")
    table = library.DataFrame(recspan.check(tmp_path, max_length=3))
    assert "abcdef" in list(table["preview"])
    assert len(library.DataFrame(recspan.splits(tmp_path))["hosts"]) == 241


@pytest.mark.parametrize("framing", FRAMINGS)
def test_the_records_of_all_splits_are_the_files(tmp_path, cli, framing):
    options = write_samples(tmp_path, random.Random(1), framing, copies=2)
    for path in sorted(tmp_path.iterdir()):
        splits = recspan.splits(path, split_size=37, **options)
        records = [record for split in splits for record in recspan.read(split, **options)]
        assert records == list(recspan.read(path, **options))
        listed = cli.rows("read", path, *as_arguments(options))
        assert [(r.offset, len(r.value)) for r in records] == [
            (row["offset"], row["length"]) for row in listed
        ]


# The kernel's peak for the process sees Rust's heap as well as Python's.
MEMORY_PROBE = """
import json, re, sys, recspan

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1]) << 10

path, before = sys.argv[1], peak()
size = sum(len(piece.data) for piece in recspan.read_pieces(path, number=2))
cut = [(r.length, r.value.hex()) for r in recspan.read(path, head=2, split=[(0, 1), "1+1g"])]
longest = recspan.stats(path, threads=2)[0].max
print(json.dumps([size, cut, longest, peak() - before]))
"""


def test_a_giant_record_passes_in_bounded_memory(tmp_path):
    giant = 300_000_000
    path = write_sparse(tmp_path / "giant", b"a\nb", giant - 1, b"\nc")
    with python("-c", MEMORY_PROBE, path) as process:
        output, errors = process.communicate()
    assert process.returncode == 0, errors
    size, cut, longest, growth = json.loads(output)
    assert (size, cut, longest) == (giant, [[1, "61"], [giant, "6200"], [1, "63"]], giant)
    assert growth < 48 << 20
    assert next(recspan.read(path, at=5, head="1m")).value == b"b".ljust(1 << 20, b"\0")


def test_an_open_file_is_no_list_of_paths():
    with (SAMPLES / "server.log").open() as file, pytest.raises(TypeError, match="open file"):
        recspan.stats(file)


def test_the_log_goes_to_logging(caplog):
    with caplog.at_level("INFO", "recspan"):
        recspan.stats(SAMPLES)
    assert any(" kernel" in record.getMessage() for record in caplog.records)
    assert {record.name for record in caplog.records} == {"recspan"}


def test_other_threads_run_during_a_call(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    # The scan ends only once Python code in another thread has fed it.
    threading.Timer(0.2, pipe.write_bytes, [b"ab\n"]).start()
    assert recspan.stats(pipe)[0].records == 1


def python(*arguments, **options):
    env = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, *arguments], env=env, **pipes, **options)


@pytest.mark.parametrize(
    ("arguments", "is_exception"),
    [
        (["-c", "import recspan; recspan.stats('-')"], True),
        (["-c", "import recspan; list(recspan.read('-'))"], True),
        (["-m", "recspan", "stats", "-"], False),
    ],
)
def test_ctrl_c_ends_a_scan(arguments, is_exception):
    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with python(*arguments, stdin=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        # More than a pipe holds, so the scan has begun when this returns.
        process.stdin.write(bytes(1 << 20))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
        assert (b"KeyboardInterrupt" in process.stderr.read()) == is_exception


def test_the_package_brings_the_command(cli):
    arguments = ["check", "--max-length", "10k", str(SAMPLES)]
    with python("-m", "recspan", *arguments) as process:
        assert process.communicate()[0] == cli.run(*arguments, status=1).stdout
    assert process.returncode == 1


def test_the_stub_matches_the_native_module():
    with python("-m", "mypy.stubtest", "recspan._native", cwd=ROOT / "python") as process:
        output = process.communicate()
    assert process.returncode == 0, output


def test_the_examples_in_the_docs(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, tried = doctest.testfile("docs/python.md", module_relative=False)
    assert (failed, tried > 10) == (0, True)

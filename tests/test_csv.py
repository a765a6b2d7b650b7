"""Where `--csv` ends records, against Python's csv module."""

import csv
import io
import random
from itertools import pairwise

import pytest

from harness import BOM, between, by_path, random_bytes, write_files

DIALECTS = {
    "default": {},
    "semicolons and apostrophes": {"delimiter": ";", "quotechar": "'"},
    "tabs": {"delimiter": "\t"},
    "backslash": {"escapechar": "\\"},
}
OPTIONS = {"delimiter": "--separator", "quotechar": "--quote", "escapechar": "--escape"}


def parse(data, dialect):
    """Each row's bytes, terminator included. A blank line is a row, as it is a record."""
    lines = data.splitlines(keepends=True)
    reader = csv.reader((line.decode("latin-1") for line in lines), **dialect)
    ends = [reader.line_num for _ in reader]
    return [b"".join(lines[start:end]) for start, end in pairwise([0, *ends])]


def length(row, dialect):
    """Without the terminator. A line end is part of one only if text after it starts a new row."""

    def ended(text):
        return len(parse(text + b"z", dialect)) == 2

    if row.endswith(b"\r\n") and ended(row[:-1]):
        return len(row) - 2
    return len(row) - ended(row)


def python_records(data, dialect):
    """(offset, length) of each row."""
    content = data.removeprefix(BOM)
    records, offset = [], len(data) - len(content)
    for row in parse(content, dialect):
        records.append((offset if records else 0, length(row, dialect)))
        offset += len(row)
    return records


def well_formed(rng, dialect):
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    writer = csv.writer(text, quoting=quoting, **dialect)
    for _ in range(rng.randint(1, 12)):
        pieces = ["word", "é", "x" * 50, *",;\t\"'\\\r\n", "\r\n"]
        writer.writerow("".join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in range(3))
    return text.getvalue().encode()


def malformed(rng, dialect):
    special = [character.encode() for character in [*',"\n', *dialect.values()]]
    data = random_bytes(rng, [*special, *special, b"a", b" ", b"x" * 29, b"\r", b"\r\n"], 40)
    # We honour an escape right after a closing quote, where Python takes it for data.
    return data.replace(b'"\\', b'"a\\')


@pytest.fixture(params=DIALECTS.values(), ids=DIALECTS)
def dialect(request):
    return request.param


@pytest.fixture
def options(dialect):
    return ["--csv", *(word for name, value in dialect.items() for word in (OPTIONS[name], value))]


def seeded_files(folder, dialect, count):
    rng = random.Random(str(dialect))
    makers = rng.choices([well_formed, malformed], weights=[1, 3], k=count)
    contents = [rng.choice([b"", b"", b"", BOM]) + make(rng, dialect) for make in makers]
    return write_files(folder, contents, ".csv")


def test_stats_for_any_segment_size(cli, tmp_path, dialect, options):
    files = seeded_files(tmp_path, dialect, 400)
    expected = {path: python_records(data, dialect) for path, data in files.items()}
    for segment in (1, 2, 7, 64, 65, "1m"):
        rows = cli.rows("stats", tmp_path, *options, "--top", 100, "--segment-size", segment)
        ours = by_path(rows, "file")
        for path, records in expected.items():
            [row] = ours[path]
            listed = sorted((record["offset"], record["length"]) for record in row["longest"])
            assert (row["records"], listed) == (len(records), records), (segment, files[path])


def test_splits_give_whole_records_once(cli, tmp_path, dialect, options):
    rng = random.Random(1)
    for path, data in seeded_files(tmp_path, dialect, 100).items():
        splits = between(range(0, len(data), rng.choice([1, 5, 40])), len(data))
        ours = [record[1:] for record in cli.records(path, splits, *options)]
        assert ours == python_records(data, dialect), data
        arguments = [f"--split={start}+{size}" for start, size in splits]
        assert cli.run("read", path, *arguments, *options).stdout == data


def test_a_file_of_many_buffers(cli, tmp_path, dialect, options):
    rng = random.Random(2)
    data = b"".join(well_formed(rng, dialect) for _ in range(2500))
    [path] = write_files(tmp_path, [data], ".csv")
    expected = python_records(data, dialect)

    splits = between(range(0, len(data), 200_003), len(data))
    assert [record[1:] for record in cli.records(path, splits, *options)] == expected
    for segment in (4099, "300k", "1g"):
        [row] = by_path(cli.rows("stats", path, *options, "--segment-size", segment), "file")[path]
        assert (row["records"], row["sum"]) == (len(expected), sum(size for _, size in expected))
    # Its rows are ragged and end in any way, and by chance some values have the shape of rows.
    allowed = ["--allow", "wrong_format", "--allow", "unclosed_quote"]
    found = cli.findings("check", path, *options, *allowed)
    assert "stray_quote" not in [row["kind"] for rows in found.values() for row in rows]


def test_check_finds_the_quotes_that_python_never_sees_closed(cli, tmp_path):
    files = seeded_files(tmp_path, {}, 400)
    unclosed = {
        path
        for path, data in files.items()
        if parse(data.removeprefix(BOM) + b"\nz", {})[-1] != b"z"
    }
    assert 0 < len(unclosed) < len(files)
    found = cli.findings("check", tmp_path, "--csv", "--allow", "wrong_format")
    kinds = {path: {row["kind"] for row in rows} for path, rows in found.items()}
    # After a misplaced quote `check` recovers, so it may blame an earlier one than Python would.
    misquoted = {path for path in kinds if kinds[path] & {"unclosed_quote", "stray_quote"}}
    assert unclosed <= misquoted < set(files)


def test_verify_flags_exactly_the_files_that_a_line_reader_tears(cli, tmp_path):
    rng = random.Random(5)
    files = write_files(tmp_path, [well_formed(rng, {}) for _ in range(200)], ".csv")
    torn = {path for path, data in files.items() if parse(data, {}) != data.splitlines(True)}
    assert 0 < len(torn) < len(files)
    for plan in ([], ["--split-size", 10]):
        found = cli.findings("verify", tmp_path, "--csv", *plan)
        assert set(found) == torn
        assert {row["kind"] for rows in found.values() for row in rows} == {"split_in_quotes"}

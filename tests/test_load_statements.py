"""The statement that `check` prints, pasted into the real engine, and the files that have none."""

import bz2
import gzip
import json
import lzma
import os
import zlib

import pyarrow
import pytest
import zstandard

from harness import of_type
from loaders import DuckDb, Table, cases

ALL = ["postgres", "postgres18", "mysql", "duckdb", "spark", "trino"]
PG, PG18, MYSQL, DUCKDB, SPARK, TRINO = ALL
CSV, JSON = Table("csv"), Table("json")
PLAIN, ROWS = b"a,b\n1,x\n2,y\n", [("1", "x"), ("2", "y")]


def short(value):
    return repr(value)[:40] if isinstance(value, bytes | list) else None


def write(tmp_path, data, name="rows.csv"):
    (path := tmp_path / name).write_bytes(data)
    return path


def check(cli, loader, path, *options, status=0):
    engine = loader.engine(CSV).removesuffix("-csv")
    done = cli.run(
        "check", "--format=json", "--engine", engine, *options, "--", path, status=status
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def statement_of(rows):
    return of_type(rows, "file")[0].get("statement")


def notes_of(rows):
    return " ".join(r["message"] for r in of_type(rows, "note") if r["kind"] == "needs_setting")


def loaded(loader, path, rows, table=CSV):
    load = loader.paste(path, statement_of(rows), table)
    assert load.fault is None
    return load.rows


def separated(separator):
    return PLAIN.replace(b",", separator)


TITLED = b"Sales in May\n\n" + PLAIN
LATIN = [("1", "café"), ("2", "y")]
INCHES = [("1", '"3 x'), ("2", '4" y')]
# The file, the options, and the rows that it holds.
DIALECTS = cases(
    (ALL, PLAIN, [], ROWS),
    (ALL, b"a;b\r\n1;x\r\n2;y\r\n", [], ROWS),
    (ALL, PLAIN.replace(b"\n", b"\r"), ["--csv"], ROWS),
    (ALL, b"1,x\n2,y\n", ["--csv", "--no-header"], ROWS),
    (
        [PG, MYSQL, DUCKDB, TRINO],
        b"Sales\n1,x\n2,y\n",
        ["--csv", "--no-header", "--skip-lines=1"],
        ROWS,
    ),
    (ALL, b'a\tb\n1\t"3 x\n2\t4" y\n', ["--no-quote"], INCHES),
    (ALL, b"a,b\n1,'x,''z'\n", ["--csv", "--quote='"], [("1", "x,'z")]),
    (ALL, b'a,b\n1,"x\\",\\\\"\n', ["--csv", "--escape=\\"], [("1", 'x",\\')]),
    (
        ALL,
        b'a,b\n"Dock 4\\","N""L"\n1,C:\\new\n',
        ["--csv"],
        [("Dock 4\\", 'N"L'), ("1", "C:\\new")],
    ),
    ([MYSQL], b"a\\\nb,c\n1,x\n2,y\n", ["--csv", "--escape=\\"], ROWS),
    (ALL, separated(b"'"), ["--separator='"], ROWS),
    (ALL, separated(b"\x1f"), [r"--separator=\x1f"], ROWS),
    ([PG, MYSQL, DUCKDB, TRINO], separated(b"\\"), [r"--separator=\\"], ROWS),
    ([MYSQL, DUCKDB, SPARK], separated(b"$$"), ["--separator=$$"], ROWS),
    ([MYSQL, SPARK], separated(b"');--"), ["--separator=');--"], ROWS),
    ([MYSQL, DUCKDB, SPARK, TRINO], separated("§".encode()), ["--separator=§"], ROWS),
    ([MYSQL, SPARK], PLAIN.replace(b"\n", b";"), ["--csv", "--delimiter=;"], ROWS),
    ([MYSQL, DUCKDB, TRINO], TITLED, ["--csv", "--skip-lines=2"], ROWS),
    ([MYSQL], b"sep=;\na;b\r\n1;x\r\n2;y\r\n", ["--separator=;", "--skip-lines=1"], ROWS),
    ([TRINO], PLAIN + b"2 rows\n", ["--csv", "--skip-footer=1"], ROWS),
    ([PG, MYSQL, DUCKDB], b'a,"b\nc"\n1,x\n2,y\n', ["--csv"], ROWS),
    ([PG, MYSQL, DUCKDB, SPARK], b"a,\xe9\n1,caf\xe9\n2,y\n", ["--encoding=latin1"], LATIN),
    ([PG, MYSQL], b"a,b\n1,\x80\n", ["--csv", "--encoding=windows-1252"], [("1", "€")]),
    ([DUCKDB, TRINO], b"""a,"A'}); DROP""\x1b\\"\n1,x\n2,y\n""", ["--csv"], ROWS),
    ([DUCKDB, SPARK, TRINO], b"a,A\n1,x\n2,y\n", ["--csv"], ROWS),
    ([DUCKDB, SPARK, TRINO], b",\n1,x\n2,y\n", ["--csv"], ROWS),
)


@pytest.mark.parametrize(
    ("loader", "data", "options", "rows"), DIALECTS, indirect=["loader"], ids=short
)
def test_the_statement_loads_every_value(cli, loader, tmp_path, data, options, rows):
    path = write(tmp_path, data)
    assert loaded(loader, path, check(cli, loader, path, *options)) == rows


@pytest.mark.parametrize("loader", ALL, indirect=True)
def test_json_lines_and_plain_lines_load(cli, loader, tmp_path):
    path = write(tmp_path, b'{"id":"1","text":"a\\"b,\\\\"}\n', "rows.jsonl")
    row = loaded(loader, path, check(cli, loader, path), JSON)[0][:2]
    # DuckDB's columns are of JSON.
    assert list(map(json.loads, row) if isinstance(loader, DuckDb) else row) == ["1", 'a"b,\\']
    path.unlink()
    path = write(tmp_path, b'one, "two\n\tthree\n', "rows.log")
    rows = loaded(loader, path, check(cli, loader, path, "--lines"), Table("lines", 1))
    assert rows == [('one, "two',), ("\tthree",)]


NAMES = [
    'it\'s "a"; DROP $(x) `y` ${z} é.csv',
    "a[1]*?{b}.csv",
    "back\\slash.csv",
    "-dash",
    "~",
    "./~",
    "a=9/rows.csv",
]
UNSEEN_NAMES = ["line\nbreak\n", "tab\tand\x1b[31m\u202e%s.csv"]


@pytest.mark.parametrize("loader", [PG, MYSQL, DUCKDB, SPARK], indirect=True)
def test_a_name_stays_a_name(cli, loader, tmp_path, monkeypatch):
    write(tmp_path, b"a,b\n3,other\n", "a1xyb.csv")
    (tmp_path / "a=9").mkdir()
    # If ~ were expanded after all, it would lead only to this folder.
    monkeypatch.setenv("HOME", str(tmp_path / "a=9"))
    for name in NAMES + UNSEEN_NAMES:
        path = write(tmp_path, PLAIN, name)
        with monkeypatch.context() as patch:
            # The JVM has a working folder of its own.
            if loader.engine(CSV) != SPARK:
                patch.chdir(tmp_path)
                path = name
            rows = check(cli, loader, path)
            assert loaded(loader, path, rows) == ROWS, name
        # MySQL has no escape for most control characters.
        assert statement_of(rows).isprintable() or loader.engine(CSV) == MYSQL


@pytest.mark.parametrize("loader", [PG], indirect=True)
def test_psql_is_told_a_name_that_is_not_utf8(cli, loader, tmp_path):
    path = write(tmp_path, gzip.compress(PLAIN), os.fsdecode(b"caf\xe9.csv.gz"))
    assert loaded(loader, path, check(cli, loader, path)) == ROWS


def zstd_with_window(bits):
    parameters = zstandard.ZstdCompressionParameters(window_log=bits)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return stream.compress(LARGE) + stream.flush()


# Trino minds the window only in a block that is really compressed.
LARGE = PLAIN + b"".join(b"%d,%d\n" % (n, n * n) for n in range(3000))
COMPRESSED = {
    "gz": gzip.compress(LARGE),
    "GZ": gzip.compress(LARGE),
    "gzip": gzip.compress(LARGE),
    "bz2": bz2.compress(LARGE),
    "joined.bz2": bz2.compress(LARGE[:100]) + bz2.compress(LARGE[100:]),
    "xz": lzma.compress(LARGE),
    "deflate": zlib.compress(LARGE),
    "zst": zstd_with_window(23),
    "zstd": zstd_with_window(23),
    "long.zst": zstd_with_window(24),
    "lz4": pyarrow.compress(LARGE, "lz4", asbytes=True),
}
READS = {
    PG: "gz GZ gzip bz2 joined.bz2 xz",
    MYSQL: "",
    DUCKDB: "gz GZ gzip zst zstd long.zst",
    TRINO: "gz bz2 deflate zst",
}


@pytest.mark.parametrize("loader", READS, indirect=True)
def test_a_codec_passes_only_if_it_loads(cli, loader, tmp_path):
    engine = loader.engine(CSV).removesuffix("-csv")
    plain = statement_of(check(cli, loader, write(tmp_path, LARGE)))
    for extension, data in COMPRESSED.items():
        if engine == PG and "zst" in extension:
            continue  # The tests do not ask for the zstd program.
        path = write(tmp_path, data, f"rows.csv.{extension}")
        if extension in READS[engine].split():
            assert len(loaded(loader, path, check(cli, loader, path))) == 3002, extension
            continue
        rows = check(cli, loader, path, status=1)
        assert [row["kind"] for row in of_type(rows, "finding")] == ["unsafe_codec"], extension
        assert statement_of(rows) is None
        load = loader.paste(path, plain.replace("rows.csv", path.name), CSV)
        assert load.fault or len(load.rows) != 3002, extension


# The engines, the file, the options, and what the note must name.
NEEDED = cases(
    (
        [SPARK],
        b'a,b\n1,x\n2,"y"",z"\n',
        ["--csv"],
        "line 3 has the first doubled quote; without escape=",
    ),
    ([SPARK], b'a,b\n1,"x\\"\n', ["--csv"], "escape="),
    ([SPARK], b'a\tb\n1\t"x\n', ["--no-quote"], "quote=''"),
    ([MYSQL], b'a,b\n"Dock 4\\","NL"\n', ["--csv"], "ESCAPED BY ''"),
    ([MYSQL], b"a,b\r\n1,x\r\n", ["--csv"], r"LINES TERMINATED BY '\r\n'"),
    ([TRINO], b"a,b\n1,C:\\temp\n", ["--csv"], "csv_escape"),
    ([PG], b"a;b\n1;x\n", ["--separator=;"], "DELIMITER ';'"),
    ([DUCKDB], b"a,b\n" + b"1,x\n" * 20_479 + b'2,"y"\n', ["--csv"], "quote and escape"),
)
# What is left of the statement without that setting.
WITHOUT = {
    SPARK: lambda text: text.replace(", escape='\"'", "").replace(", quote=''", ""),
    MYSQL: lambda text: text.replace(" ESCAPED BY ''", "").replace(r"'\r\n'", r"'\n'"),
    TRINO: lambda text: text.replace(r", csv_escape = U&'\0000'", ""),
    PG: lambda text: text.replace(", DELIMITER ';'", ""),
    "duckdb-csv": lambda text: text.partition(", auto_detect")[0] + ", all_varchar=true)",
}


@pytest.mark.parametrize(
    ("loader", "data", "options", "setting"), NEEDED, indirect=["loader"], ids=short
)
def test_a_needed_setting_is_named_and_is_needed(cli, loader, tmp_path, data, options, setting):
    path = write(tmp_path, data)
    rows = check(cli, loader, path, *options)
    assert setting in notes_of(rows)
    without = loader.paste(path, WITHOUT[loader.engine(CSV)](statement_of(rows)), CSV)
    assert without.fault or without.rows != loaded(loader, path, rows)


@pytest.mark.parametrize(
    "engine", [PG, MYSQL, DUCKDB, SPARK, TRINO, "athena", "bigquery", "redshift", "snowflake"]
)
def test_an_ordinary_file_needs_no_setting(cli, tmp_path, engine):
    path = write(tmp_path, b'a,b\n1,"x, y"\n2,""\n')
    rows = cli.rows("check", path, "--engine", engine)
    assert not of_type(rows, "note")
    assert "rows.csv" in statement_of(rows) or engine in ("trino", "athena")


ESCAPED = b'a,b\n1,"x\\"y"\n'
# The engines, the file, the options, and the finding.
UNLOADABLE = cases(
    (["postgres", "spark", "strict"], TITLED, ["--csv", "--skip-lines=2"], "not_a_row"),
    (
        ["postgres", "mysql", "duckdb"],
        PLAIN + b"2 rows\n",
        ["--csv", "--skip-footer=1"],
        "not_a_row",
    ),
    (["duckdb"], b'"Sales\n' + PLAIN, ["--csv", "--skip-lines=1"], "unsupported_dialect"),
    (
        ["postgres", "trino", "bigquery", "strict"],
        separated(b"$$"),
        ["--separator=$$"],
        "unsupported_dialect",
    ),
    (["duckdb"], separated(b"<-:->"), ["--separator=<-:->"], "unsupported_dialect"),
    (
        ["postgres", "duckdb", "trino"],
        PLAIN.replace(b"\n", b";"),
        ["--csv", "--delimiter=;"],
        "unsupported_dialect",
    ),
    (["trino", "athena"], PLAIN, ["--csv", "--encoding=latin1"], "unsupported_dialect"),
    (
        ["bigquery", "duckdb", "spark"],
        PLAIN,
        ["--csv", "--encoding=windows-1252"],
        "unsupported_dialect",
    ),
    (["bigquery", "redshift"], ESCAPED, ["--csv", "--escape=\\"], "unsupported_dialect"),
    (
        ["duckdb", "spark"],
        b"a\tb\n1\tx\\\\y\n",
        ["--no-quote", "--escape=\\"],
        "unsupported_dialect",
    ),
    (["postgres", "snowflake"], b"abcd", ["--record-length=2"], "unsupported_dialect"),
)


@pytest.mark.parametrize(("engine", "data", "options", "kind"), UNLOADABLE, ids=short)
def test_what_no_statement_loads_is_a_finding(cli, tmp_path, engine, data, options, kind):
    rows = cli.rows("check", write(tmp_path, data), "--engine", engine, *options, status=1)
    assert {row["kind"] for row in of_type(rows, "finding")} == {kind}
    assert statement_of(rows) is None


def test_clean_does_not_vouch_for_a_file_that_cannot_load(cli, tmp_path):
    path = write(tmp_path, separated(b"$$"))
    cli.run(
        "clean", path, "--engine=postgres", "--separator=$$", "--out", tmp_path / "out", status=1
    )
    assert not (tmp_path / "out/_SUCCESS").exists()


# The file, the setting that its finding advises, what is then passed, and the rows that load.
CURES = cases(
    ([DUCKDB], b"a,b\n1,x\n2\n", "null_padding=true", ["--allow=field_count"], 2),
    ([DUCKDB], b"a,b\n1,x\n2,y,z\n", "strict_mode=false", ["--allow=field_count"], 2),
    ([DUCKDB], b"a,b\n1,x\r\n2,y\n", "strict_mode=false", ["--allow=line_ending"], 2),
    ([DUCKDB], b'a,"b\nc"\r\n1,x\r\n', "strict_mode=false", ["--allow=line_ending"], 1),
    (
        [DUCKDB],
        b'{"id":1}\n{"id":1}{"id":2}\n',
        "format='unstructured'",
        ["--allow=joined_json"],
        3,
    ),
    (
        [DUCKDB],
        b"a,b\n1," + b"x" * 2_999_998 + b"\n",
        "max_line_size=3000001",
        ["--max-length=3000001"],
        1,
    ),
    ([SPARK], b'a,b\n1,"one\ntwo"\n', "multiLine=True", ["--allow=newline_in_field"], 1),
    ([SPARK], b"a,b\n1,x\ry\n2,z\n", r"lineSep='\n'", [r"--delimiter=\n"], 2),
)


@pytest.mark.parametrize(
    ("loader", "data", "setting", "more", "count"), CURES, indirect=["loader"], ids=short
)
def test_an_advised_setting_goes_into_the_statement(
    cli, loader, tmp_path, data, setting, more, count
):
    path, form = write(tmp_path, data), "--jsonl" if data.startswith(b"{") else "--csv"
    assert setting in of_type(check(cli, loader, path, form, status=1), "finding")[0]["message"]
    rows = check(cli, loader, path, form, *more)
    assert setting in statement_of(rows)
    assert len(loaded(loader, path, rows)) == count


@pytest.mark.parametrize("loader", [PG, PG18], indirect=True)
def test_backslashes_load_as_data_in_the_advised_way(cli, loader, tmp_path):
    values = ["C:\\data", "C:\\2024", "C:\\0", "C:\\"]
    path = write(tmp_path, "".join(f"a\t{value}\n" for value in ["b", *values]).encode())
    rows = check(cli, loader, path, "--no-quote", status=1)
    cure, messages = (
        r"FORMAT csv, QUOTE E'\001'",
        [row["message"] for row in of_type(rows, "finding")],
    )
    assert len(messages) == len(values)
    assert all(cure in message and "encoding" not in message for message in messages)
    load = loader.paste(path, statement_of(rows).replace("FORMAT text", cure), CSV)
    assert [value for _, value in load.rows] == values


def test_more_heap_is_not_advised_for_joined_json(cli, tmp_path):
    path = write(tmp_path, b'{"id":1}\n' + b'{"id":2}' * 2_000_000 + b"\n", "rows.jsonl")
    rows = cli.rows("check", path, "--engine=spark", "--heap=450m", status=1)
    assert "`clean` gives each a line" in of_type(rows, "finding")[0]["message"]
    assert "setting" not in of_type(rows, "file")[0]

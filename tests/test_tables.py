"""`--schema` on whole rows, given the engine's own dump of the table.

The engine is offered a dirty feed one row at a time. `clean` must keep exactly the rows that it
takes, and the clean file must load whole.
"""

import os
import random
from contextlib import suppress

import duckdb
import psycopg
import pymysql
import pytest

from harness import of_type

ROWS = 3000 if os.environ.get("RECSPAN_LONG") == "1" else 300

TABLE = """CREATE TABLE feed (
    n integer NOT NULL,
    id bigint PRIMARY KEY,
    code varchar(4) UNIQUE,
    shop smallint CHECK (shop NOT IN (3, -4)),
    sold date CHECK (sold BETWEEN '2026-03-02' AND '2026-03-27'),
    price decimal(6,2) NOT NULL CHECK (price > 0),
    kind char(3) CHECK (kind IN ('a', 'bb') OR kind IS NULL),
    note varchar(20),
    CONSTRAINT noted CHECK (NOT (price >= 90 AND note IS NULL) AND length(note) <> 2),
    UNIQUE (shop, sold, price)
)"""


def some_row(rng, n, null):
    def mostly(usual, *rare):
        return rng.choice(rare) if rng.random() < 0.08 else usual

    day, price = rng.randint(1, 28), rng.choice([1, 2, 50, 95])
    fields = [
        n,
        mostly(n, f"00{rng.randint(1, n)}", rng.randint(-5, 2 * ROWS), null, "x"),
        mostly(rng.choice([f"{n:x}", null]), "é", "E", "e", "e ", "ß", "ss", "toolong"),
        mostly(rng.randint(1, 2), 3, -4, null, 40000, "+1"),
        mostly(f"2026-03-{day:02}", f"2026/3/{day}", null, "2026-02-30"),
        mostly(price, f"{price}.00", f"{price}.004", "0.001", -1, null, 10000),
        mostly("a", "bb", "c", "A", null),
        mostly('"a, ""b""\nc"', null, "ab", "é", '""'),
    ]
    return ",".join(map(str, fields)) + "\n"


def dump_of(loader):
    if hasattr(loader, "dump_schema"):
        return loader.dump_schema()
    return "\n".join(sql for (sql,) in loader.query("SELECT sql FROM sqlite_master"))


def load(loader, statement, path):
    if statement.startswith("\\copy"):
        assert loader.copy(path, "feed", statement.rpartition(" (")[2][:-1]) is None
    else:
        loader.query(statement)


@pytest.mark.parametrize("loader", ["postgres", "postgres18", "mysql", "duckdb"], indirect=True)
def test_clean_keeps_the_rows_that_the_table_takes(cli, loader, tmp_path):
    engine, rng = type(loader).__name__.lower(), random.Random(5)
    header, path = "n,id,code,shop,sold,price,kind,note\n", tmp_path / "feed.csv"
    rows = [some_row(rng, n, "NULL" if engine == "mysql" else "") for n in range(1, ROWS + 1)]
    path.write_text(header + "".join(rows))
    loader.query(TABLE)
    options = ["--engine", engine, "--schema=-", "--table=feed", "--csv"]
    dump = dump_of(loader).encode()

    checked = cli.rows("check", path, *options, input=dump, status=1)
    out = ["--out", tmp_path / "clean", "--max-rejects=100%", "--no-sync"]
    (cleaned,) = of_type(cli.rows("clean", path, *options, *out, input=dump), "file")
    kinds = {row["kind"] for row in of_type(checked, "finding")}
    assert kinds >= {"invalid_value", "null_value", "duplicate_key", "check_violation"}
    (verdict,) = of_type(checked, "file")
    assert verdict["unchecked"] == ["keys against the rows that the table has already"]

    for row in rows:
        path.write_text(header + row)
        with suppress(AssertionError, psycopg.IntegrityError, pymysql.DatabaseError, duckdb.Error):
            load(loader, verdict["statement"], path)
    taken = [n for (n,) in loader.query("SELECT n FROM feed ORDER BY n")]
    assert {row["number"] - 1 for row in of_type(checked, "finding")} == (
        set(range(1, ROWS + 1)) - set(taken)
    )
    loader.query("DELETE FROM feed")
    path.write_bytes((tmp_path / "clean/feed.csv").read_bytes())
    load(loader, verdict["statement"], path)
    assert [n for (n,) in loader.query("SELECT n FROM feed ORDER BY n")] == taken
    assert cleaned["rows"] == len(taken) > ROWS // 10
    loader.query("DROP TABLE feed")

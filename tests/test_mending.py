"""Dirty deliveries reach real databases, with no other tool than recspan."""

import csv
import gzip
from datetime import date
from decimal import Decimal

import duckdb
import pytest

from harness import of_type
from loaders import ClientError

pytestmark = pytest.mark.parametrize("loader", ["postgres", "duckdb", "mysql"], indirect=True)

ORDERS = """CREATE TABLE orders (
    id integer PRIMARY KEY, town varchar(12) NOT NULL, day date, amount decimal(9,2), paid boolean
);"""


class Database:
    """An empty table of orders, and the options that tell recspan of it."""

    def __init__(self, loader, cli, folder):
        self.loader, self.cli = loader, cli
        self.engine = type(loader).__name__.lower()
        (folder / "orders.sql").write_text(ORDERS)
        self.options = ["--engine", self.engine, "--schema", folder / "orders.sql"]
        loader.query("DROP TABLE IF EXISTS orders")
        loader.query(ORDERS)

    def run(self, statement):
        return (self.loader.query if self.engine == "duckdb" else self.loader.client)(statement)

    def check_and_load(self, folder):
        for file in of_type(self.cli.rows("check", folder, *self.options), "file"):
            self.run(file["statement"])

    def convert_and_load(self, source, out, *options):
        rows = self.cli.rows("convert", source, "--out", out, *self.options, *options)
        files = of_type(rows, "file")
        for file in files:
            self.run(file["statement"])
        assert self.value("count(*)") == sum(file["rows"] for file in files)
        self.cli.run("check", out, *self.options)

    def value(self, expression):
        return self.loader.query(f"SELECT {expression} FROM orders")[0][0]


@pytest.fixture
def database(loader, cli, tmp_path):
    yield Database(loader, cli, tmp_path)
    loader.query("DROP TABLE orders")


def test_a_dirty_feed_loads_and_so_do_its_rejects_once_edited(database, cli, tmp_path):
    lines = [f"{n},Ulm,2026-03-{n % 28 + 1:02},{n}.50,1\n" for n in range(1, 201)]
    lines[10] = lines[10].replace("\n", "\r\n")
    lines[20] = lines[20].replace("Ulm", 'Ulm 3" Ost')
    edits = {
        30: ("31,Ulm,2026-02-30,31.50,1\n", "invalid_value"),
        40: ("41,Ulm,2026-03-01,41.50 EUR,1\n", "invalid_value"),
        50: ("1,Ulm,2026-03-01,51.50,1\n", "duplicate_key"),
        60: ("61,Ulm,2026-03-01,61,50,1\n", "field_count"),
    }
    dirty = [edits.get(index, [line])[0] for index, line in enumerate(lines)]
    header = "id,town,day,amount,paid\n"
    feed = tmp_path / "feed.csv"
    feed.write_bytes("".join([header, *dirty[:100], "\n", header, *dirty[100:]]).encode())

    [file] = of_type(cli.rows("clean", feed, "--out", tmp_path / "out", *database.options), "file")
    database.check_and_load(tmp_path / "out")
    assert database.value("count(*)") == file["rows"] == 196
    assert database.value("max(town)") == 'Ulm 3" Ost'
    with open(tmp_path / "out.quarantine/rejects.csv", encoding="utf-8-sig", newline="") as listed:
        rejects = [(int(row["line"]), row["kind"], row["row"]) for row in csv.DictReader(listed)]
    assert rejects == [(index + 2, kind, line.strip()) for index, (line, kind) in edits.items()]

    cli.run("restore", tmp_path / "out", "--rejected", "--out", tmp_path / "mend")
    text = (tmp_path / "mend/feed.csv").read_text()
    for index, (line, _) in edits.items():
        text = text.replace("\n" + line, "\n" + lines[index])
    (tmp_path / "mend/feed.csv").write_text(text)
    database.check_and_load(tmp_path / "mend")
    assert database.value("sum(amount)") == sum(range(1, 201)) + 100


@pytest.mark.parametrize(
    ("encoding", "separator", "options"),
    [("cp1252", ";", ["--encoding", "windows-1252"]), ("utf-16", "\t", [])],
)
def test_a_german_excel_export_has_the_right_sum(database, tmp_path, encoding, separator, options):
    def german(amount):
        return f"{amount:,}".translate(str.maketrans(",.", ".,"))

    amounts = [Decimal(n * 7919 % 500_000).scaleb(-2) for n in range(1, 3001)]
    rows = [["Umsätze März 2026", "", "", "", ""], ["Nr", "Ort", "Datum", "Betrag", "Bezahlt"]]
    for n, amount in enumerate(amounts, 1):
        town = "Köln" if n % 2 else "Straße, 5 €"
        rows.append([n, town, f"{n % 31 + 1:02}.03.2026", german(amount), "yes" if n % 3 else "no"])
    rows.append(["Summe", "", "", german(sum(amounts)), ""])
    with open(tmp_path / "export.csv", "w", encoding=encoding, newline="") as export:
        csv.writer(export, delimiter=separator).writerows(rows)

    names = ["Nr=id", "Ort=town", "Datum=day", "Betrag=amount", "Bezahlt=paid"]
    renames = [f"--rename={name}" for name in names]
    database.convert_and_load(tmp_path / "export.csv", tmp_path / "out", *renames, *options)
    assert database.value("sum(amount)") == sum(amounts)
    assert database.value("count(*)") == 3000
    assert database.value("count(CASE WHEN paid THEN 1 END)") == 2000
    assert [database.value(f"{end}(town)") for end in ("min", "max")] == ["Köln", "Straße, 5 €"]
    assert [database.value(f"{end}(day)") for end in ("min", "max")] == [
        date(2026, 3, 1),
        date(2026, 3, 31),
    ]


def test_a_folder_whose_columns_drifted_loads_into_one_table(database, tmp_path):
    days = {
        "1.csv": "id,town,amount\n1,Ulm,1.50\n",
        "2-added.csv": "id,town,amount,day\n2,Bonn,2.50,2026-03-02\n",
        "3-swapped.csv": "amount,id,day,town\n3.50,3,,Kiel\n",
        "4-renamed.csv": "ID,city,amount,day\n4,Jena,NA,2026-03-04\n",
    }
    (tmp_path / "in").mkdir()
    for name, text in days.items():
        (tmp_path / "in" / name).write_text(text)
    database.convert_and_load(tmp_path / "in", tmp_path / "out", "--rename", "city=town")
    assert database.loader.query("SELECT * FROM orders ORDER BY id") == [
        (1, "Ulm", None, Decimal("1.50"), None),
        (2, "Bonn", date(2026, 3, 2), Decimal("2.50"), None),
        (3, "Kiel", None, Decimal("3.50"), None),
        (4, "Jena", date(2026, 3, 4), None, None),
    ]


@pytest.mark.parametrize("columns", [["town"], ["town", "note"]])
def test_a_stream_that_failed_loads_nothing(database, cli, tmp_path, columns):
    rows = [",".join(columns), *(",".join([f"t{n}"] * len(columns)) for n in range(50_000))]
    (tmp_path / "cut.gz").write_bytes(gzip.compress("\n".join(rows).encode())[:-20])
    options = ["--engine", database.engine, "--csv"]
    arguments = [tmp_path / "cut.gz", *options, "--out", "-", "--quarantine", tmp_path / "q"]
    stream = cli.run("clean", *arguments, status=2).stdout
    assert len(stream) > 100_000

    database.loader.query("DROP TABLE orders")
    table = f"CREATE TABLE orders ({', '.join(f'{name} text' for name in columns)});"
    database.loader.query(table)
    saved = tmp_path / "saved.csv"
    saved.write_text("\n".join(rows[:2]) + "\n")
    [file] = of_type(cli.rows("check", saved, *options, "--schema-text", table), "file")
    saved.write_bytes(stream)
    with pytest.raises((ClientError, duckdb.Error)):
        database.run(file["statement"])
    assert database.value("count(*)") == 0

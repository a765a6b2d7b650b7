"""The real engines, loading files into text columns.

`run_all` and `paste` execute a statement that recspan has printed. `load` makes a call of its own,
which is how a test shows what goes wrong without that statement."""

import re
import subprocess
from ast import literal_eval
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import psycopg
import pymysql


@dataclass(frozen=True)
class Table:
    """What a loader is told. `form` is csv, tsv (no quotes), copy (PostgreSQL's text format),
    json or lines. In an `escaped` CSV, a backslash stands before a quote in place of doubling it.
    `settings` are more options, in the engine's own spelling."""

    form: str
    columns: int = 2
    header: bool = True
    encoding: str = "utf-8"
    escaped: bool = False
    settings: tuple[str, ...] = ()

    @property
    def has_fields(self):
        return self.form in ("csv", "tsv", "copy")

    @property
    def escape(self):
        return "\\" if self.escaped else '"'

    @property
    def names(self):
        if self.form == "json":
            return ["id", "text", "more"]
        return [f"name{column}" for column in range(self.columns)]


@dataclass
class Load:
    """The rows that arrived. `fault` is the engine's error, or a record that it gave up on."""

    rows: list = field(default_factory=list)
    fault: str | None = None


def cases(*table):
    """One case for each engine that a row names first. They are sorted, to share an engine."""
    each = [(engine, *case) for engines, *case in table for engine in engines]
    return sorted(each, key=lambda case: case[0])


def run_client(command, env, script=None, cwd=None):
    """A database's own program. Returns what it prints, and raises ClientError if it fails."""
    done = subprocess.run(
        command, input=script, env=env, cwd=cwd, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise ClientError(done.stderr)
    return done.stdout


class ClientError(Exception):
    pass


class Loader:
    connection = None

    def close(self):
        if self.connection:
            self.connection.close()

    def load(self, path, table):
        return self.load_all({path: table})[path]

    def load_all(self, tables):
        """{path: Load} for {path: Table}."""
        return {path: self._load(path, table) for path, table in tables.items()}

    def run_all(self, statements):
        """{path: Load} for {path: (statement, Table)}."""
        return {path: self._run(*stated) for path, stated in statements.items()}

    def paste(self, path, statement, table):
        """One statement, by way of the engine's own client if it has one."""
        return self.run_all({path: (statement, table)})[path]

    def options(self, table):
        """The options that tell recspan the same."""
        form = {
            "csv": ["--csv"],
            "tsv": ["--no-quote", "--separator", r"\t"],
            "copy": ["--no-quote"],
            "json": ["--jsonl"],
            "lines": ["--lines"],
        }
        options = ["--engine", self.engine(table), *form[table.form]]
        if table.has_fields and not table.header:
            options += ["--no-header", "--fields", str(table.columns)]
        if table.encoding != "utf-8":
            options += ["--encoding", table.encoding]
        if table.escaped:
            options += ["--escape", table.escape]
        return tuple(options)


class Server(Loader):
    """It loads into a table `t`, and puts each JSON line whole into one column."""

    definition = None

    def close(self):
        if self.definition:
            self.query("DROP TABLE IF EXISTS t")
        super().close()

    def paste(self, path, statement, table):
        self._empty_table(table)
        try:
            self.client(statement + "\n")
        except ClientError as error:
            return Load(fault=str(error))
        return self._loaded(table)

    def _empty_table(self, table):
        columns = [f"{name} {self.text_type}" for name in table.names]
        definition = f"line {self.json_type}" if table.form == "json" else ", ".join(columns)
        if definition == self.definition:
            self.query(self.emptying)
        else:
            self.query("DROP TABLE IF EXISTS t")
            self.query(f"CREATE TABLE t ({definition})")
            self.definition = definition

    def _loaded(self, table):
        if table.form != "json":
            return Load(self.query("SELECT * FROM t"))
        members = ", ".join(self.member.format(name) for name in table.names)
        rows = self.query(f"SELECT line IS NULL, {members} FROM t")
        fault = "a row is NULL" if any(row[0] for row in rows) else None
        return Load([row[1:] for row in rows], fault)


class Postgres(Server):
    text_type, json_type, member = "text", "jsonb", "line->>'{}'"
    emptying = "TRUNCATE t"  # After DELETE, rows would fill the gaps out of order.

    def __init__(self, env):
        self.connection = psycopg.connect(
            hostaddr=env["PGHOST"],
            port=env["PGPORT"],
            user=env["PGUSER"],
            password=env["PGPASSWORD"],
            dbname=env["PGDATABASE"],
            client_encoding="UTF8",
            autocommit=True,
        )
        self.env, self.tables = env, set()

    def engine(self, table):
        return "postgres"

    def query(self, sql):
        cursor = self.connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def client(self, script, cwd=None):
        """Runs a script in psql, as if it were pasted there."""
        command = [self.env["RECSPAN_TEST_PSQL"], "--no-psqlrc", "--set=ON_ERROR_STOP=1"]
        return run_client(command, self.env | {"PGCLIENTENCODING": "UTF8"}, script, cwd)

    def dump_schema(self):
        program = Path(self.env["RECSPAN_TEST_PSQL"]).with_name("pg_dump")
        return run_client([program, "--schema-only"], self.env)

    def _load(self, path, table):
        name, names = self._table(table.names)
        encoding = table.encoding.replace("windows-", "win")
        form = f"csv, ESCAPE '{table.escape}'" if table.form == "csv" else "text"
        options = f"FORMAT {form}, HEADER {table.header}, ENCODING '{encoding}'"
        with self.connection.transaction():
            if fault := self.copy(path, f"{name} ({names})", options):
                return Load(fault=fault)
            query = f"SELECT {names} FROM {name} ORDER BY n"
            return Load(self.connection.execute(query).fetchall())

    def _run(self, statement, table):
        """Does what psql would, which is much quicker than starting it."""
        path, options = re.fullmatch(r"\\copy t FROM '([^']*)' \((.*)\)", statement).groups()
        self._empty_table(table)
        fault = self.copy(path, "t", options)
        return Load(fault=fault) if fault else self._loaded(table)

    def copy(self, path, target, options):
        """The server's error, if any."""
        try:
            with self.connection.cursor().copy(f"COPY {target} FROM STDIN ({options})") as copy:
                copy.write(Path(path).read_bytes())
        except psycopg.DataError as error:
            return str(error)
        return None

    def _table(self, columns):
        """The name of an empty table, and its text columns. `n` keeps the order of the rows."""
        name, names = f"t{len(columns)}", ", ".join(columns)
        if name not in self.tables:
            types = ", ".join(["n serial", *(f"{column} text" for column in columns)])
            self.connection.execute(f"CREATE TEMP TABLE {name} ({types}) ON COMMIT DELETE ROWS")
            self.tables.add(name)
        return name, names


class MySql(Server):
    """In the server's default mode, which is strict."""

    text_type, json_type = "longtext", "json"
    member = "JSON_VALUE(line, '$.{}' RETURNING char(100000))"
    emptying = "DELETE FROM t"

    def __init__(self, env):
        self.connection = pymysql.connect(
            unix_socket=env["MYSQL_UNIX_PORT"], user="root", database="recspan", autocommit=True
        )
        self.env, self.tables = env, set()

    def engine(self, table):
        return "mysql"

    def query(self, sql):
        with self.connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def client(self, script, cwd=None):
        """Runs a script in mysql, as if it were pasted there."""
        return run_client(self._command("mysql"), self.env, script, cwd)

    def dump_schema(self):
        return run_client([*self._command("mysqldump"), "--no-data"], self.env)

    def _run(self, statement, table):
        self._empty_table(table)
        try:
            self.query(statement)
        except pymysql.DatabaseError as error:
            return Load(fault=str(error))
        return self._loaded(table)

    def _command(self, name):
        program = Path(self.env["RECSPAN_TEST_MYSQL"]).with_name(name)
        return [program, "--no-defaults", "-uroot", "--default-character-set=utf8mb4", "recspan"]


class Trino(Loader):
    def __init__(self, oracle):
        self.oracle = oracle

    def engine(self, table):
        return "trino"

    def run_all(self, statements):
        """There is no server, so a statement becomes the properties that it stands for."""
        cases = []
        for path, (statement, _) in statements.items():
            folder, case = self._parse(statement)
            assert Path(path).parent.samefile(folder)
            cases.append(case | {"path": path})
        loads = {}
        for case, answer in zip(cases, self.oracle.ask(cases), strict=True):
            rows, table = answer["rows"], statements[case["path"]][1]
            if table.form == "json":
                names = [name for name, _ in case["columns"]]
                rows = [map(dict(zip(names, row, strict=True)).get, table.names) for row in rows]
            loads[case["path"]] = Load([tuple(row) for row in rows], answer["fault"])
        return loads

    def _parse(self, statement):
        shape = r'CREATE TABLE t \(((?:"(?:[^"]|"")+" varchar(?:, )?)+)\) WITH \((.*)\);'
        columns, properties = re.fullmatch(shape, statement).groups()
        told = {}
        settings = re.findall(r"(\w+) = (?:(\d+)|(U&)?'((?:[^']|'')*)')", properties)
        for name, number, is_unicode, text in settings:
            if is_unicode:
                text = re.sub(r"\\(\w{4}|\\)", unicode_escape, text)
            told[name] = number or text.replace("''", "'")
        folder, form = told.pop("external_location").removeprefix("file://"), told.pop("format")
        names = re.findall(r'"((?:[^"]|"")+)" varchar', columns)
        return folder, {
            "format": form,
            "columns": [[name.replace('""', '"'), "varchar"] for name in names],
            "properties": {HIVE_PROPERTIES[name]: value for name, value in told.items()},
        }


HIVE_PROPERTIES = {
    "csv_separator": "separatorChar",
    "csv_quote": "quoteChar",
    "csv_escape": "escapeChar",
    "textfile_field_separator": "field.delim",
    "textfile_field_separator_escape": "escape.delim",
    "skip_header_line_count": "skip.header.line.count",
    "skip_footer_line_count": "skip.footer.line.count",
}


def unicode_escape(match):
    return "\\" if match[1] == "\\" else chr(int(match[1], 16))


class Hive(Trino):
    """Hive's own SerDes, which Athena's tables name, given what Trino's statement says."""


class DuckDb(Loader):
    def __init__(self):
        self.connection = duckdb.connect(config={"autoinstall_known_extensions": False})

    def engine(self, table):
        return "duckdb-json" if table.form == "json" else "duckdb-csv"

    def query(self, sql):
        return self.connection.execute(sql).fetchall()

    def _load(self, path, table):
        if table.form == "json":
            function, options = "read_json", {"format": "'newline_delimited'"}
        else:
            function = "read_csv"
            delimiter, quote = ("','", "'\"'") if table.form == "csv" else ("'\t'", "''")
            options = {
                "auto_detect": "false",
                "header": table.header,
                "delim": delimiter,
                "quote": quote,
                "escape": f"'{table.escape}'" if table.escaped else quote,
                "encoding": "'latin-1'" if table.encoding == "latin1" else f"'{table.encoding}'",
            }
        options["columns"] = dict.fromkeys(table.names, "VARCHAR")
        options.update(split_settings(table))
        spelled = ", ".join(f"{name} = {value}" for name, value in options.items())
        try:
            query = self.connection.execute(f"FROM {function}(?, {spelled})", [str(path)])
            return Load(query.fetchall())
        except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
            return Load(fault=str(error))

    def _run(self, statement, table):
        try:
            return Load(self.query(statement))
        except duckdb.Error as error:
            return Load(fault=str(error))


class Spark(Loader):
    def __init__(self, session):
        self.session = session
        # Otherwise a long list of paths is listed by a job, and few files share a task.
        session.conf.set("spark.sql.sources.parallelPartitionDiscovery.threshold", 1 << 20)
        session.conf.set("spark.sql.files.openCostInBytes", 1)

    def engine(self, table):
        return "spark"

    def load_all(self, tables):
        """Takes one job for all the files of each kind of table."""
        groups = defaultdict(list)
        for path, table in tables.items():
            groups[table].append(str(path))
        loads = {str(path): Load() for path in tables}
        for table, paths in groups.items():
            rows = self.read(paths, table).select("*", "_metadata.file_path").collect()
            for *values, uri in rows:
                load = loads[uri.removeprefix("file:")]
                if table.form != "lines" and (corrupt := values.pop()) is not None:
                    load.fault = f"corrupt record: {corrupt[:200]!r}"
                load.rows.append(tuple(values))
        return {path: loads[str(path)] for path in tables}

    def _run(self, statement, table):
        return Load([tuple(row) for row in eval(statement, {"spark": self.session}).collect()])

    def read(self, paths, table):
        reader = self.session.read
        settings = {
            name: literal_eval(value) if value.startswith("'") else value
            for name, value in split_settings(table).items()
        }
        if table.form == "lines":
            return reader.options(**settings).text(paths)
        if table.form == "json":
            reader = reader.format("json")
        else:
            tabs = {"sep": "\t", "quote": ""}
            dialect = {"escape": table.escape} if table.form == "csv" else tabs
            encoding = "ISO-8859-1" if table.encoding == "latin1" else table.encoding
            reader = reader.format("csv").options(header=table.header, encoding=encoding, **dialect)
        schema = ", ".join(f"{name} string" for name in [*table.names, "_corrupt_record"])
        return reader.options(**settings).schema(schema).load(paths)


def split_settings(table):
    return dict(map(str.strip, setting.split("=", 1)) for setting in table.settings)

"""The real engines, called as docs/engines.md says, loading files into text columns."""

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

    def options(self, table):
        """The options that tell recspan the same."""
        form = {
            "csv": ["--csv"],
            "tsv": ["--no-quote", "--separator", r"\t"],
            "copy": ["--no-quote"],
            "json": ["--jsonl"],
            "lines": [],
        }
        options = ["--engine", self.engine(table), *form[table.form]]
        if table.has_fields and not table.header:
            options += ["--no-header", "--fields", str(table.columns)]
        if table.encoding != "utf-8":
            options += ["--encoding", table.encoding]
        if table.escaped:
            options += ["--escape", table.escape]
        return tuple(options)


class Postgres(Loader):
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


class MySql(Loader):
    """In the server's default mode, which is strict."""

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

    def _command(self, name):
        program = Path(self.env["RECSPAN_TEST_MYSQL"]).with_name(name)
        return [program, "--no-defaults", "-uroot", "--default-character-set=utf8mb4", "recspan"]


class Trino(Loader):
    def __init__(self, oracle):
        self.oracle = oracle

    def engine(self, table):
        return "trino"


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

"""Fixtures for the suites that hold recspan against real systems."""

import os
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import jar as jar_tools
from harness import ROOT, Cli, Oracle, ReaderOracle, Services, missing


@pytest.fixture(scope="session")
def cli():
    program = Path(os.environ.get("RECSPAN_BIN", ROOT / "target/debug/recspan")).resolve()
    assert program.exists(), f"{program} is missing: run cargo build, or set RECSPAN_BIN"
    return Cli(program)


@pytest.fixture
def public_path():
    """A folder that every user can enter, so that copies of its files are open to them too."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def jar(cli):
    """The jar, around the library that was built with the command."""
    return jar_tools.build(cli.program.parent)


@pytest.fixture(scope="session")
def reader_class_path(jar, tmp_path_factory):
    """For a Reader of tests/jar.py."""
    return jar_tools.reader_class_path(jar, tmp_path_factory.mktemp("classes"))


@pytest.fixture(scope="session")
def oracle():
    """For local files. For hdfs:// paths, open an Oracle of your own once HDFS is up."""
    with Oracle() as running:
        yield running


@pytest.fixture(scope="session")
def services():
    with Services() as running:
        yield running


@pytest.fixture(scope="session")
def hdfs_env(services):
    """The environment for a client of the real HDFS, with RECSPAN_TEST_HDFS and the rest."""
    return services.up("hdfs")


@pytest.fixture(scope="session")
def s3_env(services):
    """The environment for a client of the real S3 server, with RECSPAN_TEST_S3 and the keys."""
    return services.up("s3")


@pytest.fixture(scope="session")
def postgres_env(services):
    """The environment for a client of the real PostgreSQL, with RECSPAN_TEST_PSQL."""
    return services.up("postgres")


@pytest.fixture(scope="session")
def postgres18_env(services):
    """The same for PostgreSQL 18."""
    return services.up("postgres18")


@pytest.fixture(scope="session")
def mysql_env(services):
    """The environment for a client of the real MySQL, with RECSPAN_TEST_MYSQL."""
    return services.up("mysql")


@pytest.fixture(scope="session")
def azure_env(services):
    """The environment for a client of the Azure emulator."""
    return services.up("azure")


@pytest.fixture(scope="session")
def gcs_env(services):
    """The environment for a client of the Google Cloud Storage emulator."""
    return services.up("gcs")


@pytest.fixture(scope="module")
def kerberos():
    """The secured HDFS; kerberos.up("hdfs") gives an environment that holds a ticket."""
    with Services("--kerberos") as running:
        yield running


@pytest.fixture(scope="session")
def spark_env():
    """Sets what any Spark started from this process needs to stay on loopback."""
    if not shutil.which("java"):
        missing("missing prerequisite: Java 17 or later, for Spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PYSPARK_DRIVER_PYTHON", sys.executable)
        patch.setenv("PYTHONPATH", str(ROOT / "python"))
        yield


@pytest.fixture(scope="module")
def spark(spark_env, tmp_path_factory):
    """A local session. It ends with the module, since a process can have only one."""
    from pyspark.sql import SparkSession

    session = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .config("spark.executor.killOnFatalError.depth", 0)  # Outlive an OutOfMemoryError.
        .config("spark.hadoop.fs.defaultFS", "file:///")
        .config("spark.sql.shuffle.partitions", 2)
        .config("spark.sql.warehouse.dir", tmp_path_factory.mktemp("warehouse"))
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
    yield session
    session.stop()


@pytest.fixture(scope="session")
def trino_oracle():
    with ReaderOracle("trino") as running:
        yield running


@pytest.fixture(scope="module")
def hive_oracle():
    with ReaderOracle("hive") as running:
        yield running


@pytest.fixture(scope="module")
def loader(request):
    """The engine of that name, for a test that is parametrised indirectly."""
    import loaders

    kind, needs = {
        "postgres": (loaders.Postgres, ["postgres_env"]),
        "postgres18": (loaders.Postgres, ["postgres18_env"]),
        "mysql": (loaders.MySql, ["mysql_env"]),
        "duckdb": (loaders.DuckDb, []),
        "spark": (loaders.Spark, ["spark"]),
        "trino": (loaders.Trino, ["trino_oracle"]),
        "hive": (loaders.Hive, ["hive_oracle"]),
    }[request.param]
    with closing(kind(*map(request.getfixturevalue, needs))) as engine:
        yield engine


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process has the servers, so a suite that needs them anywhere is marked as a whole.
    Of the loaders only the database servers go there, since that process has a Spark of its own."""
    suites = {item.path for item in items if {"services", "kerberos"} & set(item.fixturenames)}
    for item in items:
        loader = item.callspec.params.get("loader") if hasattr(item, "callspec") else None
        if item.path in suites or loader in ("postgres", "postgres18", "mysql"):
            item.add_marker("servers")


def pytest_pycollect_makeitem(obj):
    """Leaves out the tests that are marked as long, unless RECSPAN_LONG=1."""
    is_long = any(mark.name == "long" for mark in getattr(obj, "pytestmark", []))
    return [] if is_long and os.environ.get("RECSPAN_LONG") != "1" else None


def pytest_terminal_summary(terminalreporter):
    """Names each suite that had tests skipped, and why."""
    skips = Counter(
        (report.fspath, report.longrepr[2].removeprefix("Skipped: "))
        for report in terminalreporter.stats.get("skipped", [])
    )
    for (suite, reason), count in skips.items():
        terminalreporter.line(f"skipped: {count} in {suite}: {reason}", yellow=True)

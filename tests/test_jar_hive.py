"""The jar's old input format under Hive's own readers, which are among PySpark's jars."""

import subprocess
from pathlib import Path

import pyspark

from jar import QUICK_JVM, compile_java


def test_a_table_with_a_header_and_a_footer_loses_no_row(jar, tmp_path):
    rows = [f"row{number}" for number in range(20)]
    (tmp_path / "table").mkdir()
    (tmp_path / "table/a.txt").write_text("\n".join(["name", *rows, "total", ""]))
    jars = sorted(map(str, (Path(pyspark.__file__).parent / "jars").glob("*.jar")))
    class_path = ":".join([str(jar), str(tmp_path), *jars])
    compile_java(["HiveTable"], class_path, tmp_path, lint="all,-classfile,-path")
    properties = ["skip.header.line.count", "1", "skip.footer.line.count", "1"]
    properties += ["recspan.split_size", "40"]
    java = ["java", *QUICK_JVM, "--add-opens=java.base/java.net=ALL-UNNAMED", "-cp", class_path]
    done = subprocess.run(
        [*java, "HiveTable", f"file:{tmp_path}/table", *properties],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert [line.split() for line in done.stdout.splitlines()] == [rows, ["1"]], done.stderr

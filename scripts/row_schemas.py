#!/usr/bin/env python3
"""Writes each front's list of row fields from the structs in crates/recspan/src/rows.

Run it after changing a row. Programs may rely on the order of columns, so a field keeps the place
that it has in the written file, and new ones go last. With --check it writes nothing, and fails if
a file is out of date.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / "python/recspan/_row_classes.py"
SPARK = ROOT / "jvm/src/main/resources/recspan/spark"
CSV = ROOT / "crates/recspan-cli/src/output/csv_columns.txt"

# Each Python class, with its docstring and the structs whose rows it holds besides errors.
CLASSES = {
    "StatsRow": (
        'A "file", its "dialect" or a "column" of it, the "total" after several, or an "error".',
        "FileStats TotalStats Column FoundDialect",
    ),
    "BlockRow": ('A "block", a "cut" or an "error".', "Block Cut"),
    "SplitRow": ('A "split" or an "error".', "Split"),
    "CheckRow": (
        'A "dialect", a "finding", a "note", their "file", a "layout", a "budget" or an "error".',
        "Finding Note CheckedFile Budget FoundDialect Layout",
    ),
    "CleanRow": (
        'A "dialect", "respelled", "file", "finding", "layout", "budget" or "error".',
        "CleanedFile Finding Budget FoundDialect Layout Respelled",
    ),
    "RestoreRow": ('A "file" or an "error".', "RestoredFile"),
    "SchemaRow": (
        'A "dialect", a "finding", a "layout", a "column", the "table", or an "error".',
        "InferredColumn InferredTable FoundDialect Finding Layout",
    ),
    "ShardRow": ('A "dialect", a "shard" or an "error".', "Shard FoundDialect"),
}
SPARK_CLASSES = {"stats": "StatsRow", "check": "CheckRow", "clean": "CleanRow"}
# The structs that `--format csv` prints.
CSV_ROWS = "FileStats Column Block Split Record Finding CheckedFile CleanedFile RestoredFile Shard"
CSV_ROWS += " InferredColumn"

Fields = dict[str, str]
SOURCE = "".join(path.read_text() for path in sorted(ROOT.glob("crates/recspan/src/rows/*.rs")))
ELSEWHERE: dict[str, Fields] = {
    "FilePath": {"path": "str", "path_hex": "str"},
    "Error": {"kind": "str", "path": "str", "path_hex": "str", "offset": "int", "message": "str"},
    "TerminatorCounts": {"lf": "int", "crlf": "int", "cr": "int", "custom": "int"},
}
# Structs that stand inside a row, by the names of their tuples in _rows.py.
NESTED = {
    "TerminatorCounts": "Terminators",
    "Longest": "Longest",
    "Bin": "Bin",
    "FieldCount": "FieldCount",
}
SPARK_SCALARS = {"bool": "boolean", "int": "bigint", "float": "double", "str": "string"}


def fields_of(struct: str) -> Fields:
    """The fields of a struct's JSON, with their Python types."""
    if struct in ELSEWHERE:
        return ELSEWHERE[struct]
    body = re.search(rf"^pub struct {struct} \{{\n(.*?)^\}}", SOURCE, re.M | re.S)
    if not body:
        sys.exit(f"no row is called {struct}")
    fields: Fields = {}
    for attributes, name, rust in re.findall(r"((?: +#\[.*\n)*) +pub (\w+): (.*),", body[1]):
        rust = re.sub(r"^Option<(.*)>$", r"\1", rust)
        if "flatten" in attributes:
            fields |= fields_of(rust)
        elif "serde(skip)" not in attributes:
            renamed = re.search(r'rename = "(\w+)"', attributes)
            fields[renamed[1] if renamed else name] = python_type(rust)
    return fields


def python_type(rust: str) -> str:
    if item := re.fullmatch(r"Vec<(.*)>", rust):
        return f"list[{python_type(item[1])}]"
    if re.fullmatch(r"[ui]\d+|usize", rust):
        return "int"
    # All else, such as an enum, is text in JSON.
    return {"bool": "bool", "f64": "float", **NESTED}.get(rust, "str")


def spark_type(python: str) -> str:
    if item := re.fullmatch(r"list\[(.*)\]", python):
        return f"array<{spark_type(item[1])}>"
    if python in SPARK_SCALARS:
        return SPARK_SCALARS[python]
    inner = fields_of(next(struct for struct, name in NESTED.items() if name == python))
    # Python's tuples end with the path, which only some rows have.
    names = sorted(inner, key=lambda name: name in ELSEWHERE["FilePath"])
    return f"struct<{', '.join(f'{name}:{spark_type(inner[name])}' for name in names)}>"


def in_order(names: list[str], earlier: list[str]) -> list[str]:
    return sorted(names, key=lambda name: earlier.index(name) if name in earlier else len(earlier))


def class_fields(name: str) -> Fields:
    fields: Fields = {}
    for struct in [*CLASSES[name][1].split(), "Error"]:
        for field, kind in fields_of(struct).items():
            if fields.setdefault(field, kind) != kind:
                sys.exit(f"{field} has two types among the rows of {name}")
    del fields["path"]
    written = re.search(rf"^class {name}\(.*?(?=^@|\Z)", PYTHON.read_text(), re.M | re.S)
    earlier = re.findall(r"^    (\w+):", written[0], re.M) if written else []
    return {field: fields[field] for field in in_order(list(fields), earlier)}


def python_classes() -> str:
    text = (
        '"""The class of each job\'s rows. scripts/row_schemas.py writes this file."""\n\n'
        "from dataclasses import dataclass\n\n"
        f"from ._rows import {', '.join(sorted([*NESTED.values(), 'Row']))}\n"
    )
    for name, (docstring, _) in CLASSES.items():
        text += "\n\n@dataclass(frozen=True, slots=True, kw_only=True, repr=False)\n"
        text += f'class {name}(Row):\n    """{docstring}"""\n\n'
        for field, kind in class_fields(name).items():
            text += f"    {field}: {kind} | None = None\n"
    return text


def spark_columns(name: str) -> str:
    fields = {"type": "str", "path": "str"} | class_fields(name)
    return "".join(f"`{field}` {spark_type(kind)}\n" for field, kind in fields.items())


def csv_columns() -> str:
    """A line for each struct. A dot leads into a nested field, and lists are left out."""
    earlier = {line.split()[0]: line.split()[1:] for line in CSV.read_text().splitlines()}
    lines = []
    for struct in CSV_ROWS.split():
        names = []
        for field, kind in fields_of(struct).items():
            if kind in SPARK_SCALARS:
                names.append(field)
            elif kind == NESTED["TerminatorCounts"]:
                names += [f"{field}.{inner}" for inner in ELSEWHERE["TerminatorCounts"]]
        lines.append(" ".join([struct, *in_order(names, earlier.get(struct, []))]) + "\n")
    return "".join(lines)


def main() -> None:
    files = {PYTHON: python_classes(), CSV: csv_columns()}
    files |= {SPARK / f"{job}.ddl": spark_columns(name) for job, name in SPARK_CLASSES.items()}
    stale = {path: text for path, text in files.items() if path.read_text() != text}
    if stale and "--check" in sys.argv:
        names = ", ".join(str(path.relative_to(ROOT)) for path in stale)
        sys.exit(f"out of date: {names}; run scripts/row_schemas.py")
    for path, text in stale.items():
        path.write_text(text)


if __name__ == "__main__":
    main()

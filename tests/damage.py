"""Seeded tables and JSON lines, sound or damaged, that remember which rows are intact."""

import json
import re
from dataclasses import dataclass, field, replace

from harness import BOM
from loaders import Table

# Starts a line inside a quoted value that looks like a row. It must never load as one.
INSIDE = "inside"
WORDS = ["pear", "Main St", "42", "3.14", "O'Brien", "café", "a;b", "#7", "x" * 70, "naïve " * 30]
WIDE_WORDS = ["日本語", "€5", "🙂", "\u2028", "\uffff"]
BAD_UTF8 = [b"\xe9", b"\xff", b"\xc3", b"\x80", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"]
NOISE = [b'"', b'"', b",", b"\t", b" ", b"\\", b"\n", b"\r", b"\0", b".", b"{", b"}", b"\xe9", b"x"]
HIVE_TABLES = ("trino", "hive")
# These take a BOM for a part of the first value.
KEEP_BOM = ("postgres", "mysql")
COPY_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})


@dataclass
class Record:
    """`values` is what must load, or None for a header and for a record that was damaged."""

    body: bytes
    end: bytes
    values: tuple | None = None


@dataclass
class Sample:
    table: Table
    header: Record | None
    records: list
    bom: bytes = b""
    damages: list = field(default_factory=list)
    top_is_damaged: bool = False

    @property
    def data(self):
        records = [self.header, *self.records] if self.header else self.records
        return self.bom + b"".join(record.body + record.end for record in records)

    @property
    def intact_rows(self):
        return [record.values for record in self.records if record.values]

    @property
    def separator(self):
        return b"," if self.table.form == "csv" else b"\t"

    @property
    def damage_cancels_out(self):
        """Whether the damage left another sound file, with fewer rows, as two lost quotes can."""
        if self.header and not self.header.body.strip():
            return True
        bodies = [record.body for record in [self.header, *self.records] if record]
        if self.table.form == "copy":
            return self.table.columns == 1 and any(body.endswith(b"\\") for body in bodies)
        if self.table.form != "csv" or not any(map(self.leaves_quote_open, bodies)):
            return False
        return bool(re.fullmatch(rb"(?:%s)*+" % self.csv_row, self.data.removeprefix(BOM)))

    def leaves_quote_open(self, body):
        if self.table.escaped:
            body = re.sub(rb"(?s)\\.", b"", body)
        return body.count(b'"') % 2 == 1

    @property
    def csv_row(self):
        """A pattern for one sound row of this table, with its terminator."""
        quoted = rb'[^"\\]|\\(?s:.)' if self.table.escaped else rb'[^"]|""'
        value = rb'(?:"(?:%s)*+"|[^",\r\n]*+)' % quoted
        return value + (b"," + value) * (self.table.columns - 1) + rb"(?:\r?\n|\r|\Z)"

    @property
    def swallowed_rows(self):
        """Those that a lost quote and a later one have made the text of a sound row's field."""
        if self.table.form != "csv":
            return []
        data, row, rows = self.data, re.compile(self.csv_row), []
        start = end = len(self.bom)
        for record in filter(None, [self.header, *self.records]):
            if start < end:
                rows.append(record.values)
            elif self.leaves_quote_open(record.body) and (match := row.match(data, start)):
                end = match.end()
            start += len(record.body + record.end)
        return rows


def sound(rng, form, engine):
    """A file as some program would write it, which this engine loads whole."""
    form, escaped = form.removesuffix("-escaped"), form.endswith("-escaped")
    table = Table(form, 1, header=False)
    if table.has_fields:
        variant = rng.random()
        if variant < 0.15:
            table = Table(form, 3, header=False)
        elif variant < 0.25 and engine not in HIVE_TABLES:
            table = Table(form, 3, encoding="latin1")
        else:
            table = Table(form, rng.choice([1, 2, 2, 5, 5]))
    table = replace(table, escaped=escaped)
    end = rng.choice([b"\n", b"\n", b"\r\n"])
    words = WORDS + (WIDE_WORDS if table.encoding == "utf-8" else [])
    if rng.random() < 0.7:
        words = words + awkward_words(table, engine)
    write = writer(rng, table, engine)
    header = None
    if table.header:
        header = Record(write(table.names), end)
    records = []
    for number in range(rng.randint(12, 40) if rng.random() < 0.98 else 2000):
        # DuckDB takes the first line end for the file's kind, even if it is in quotes.
        choices = words if header or number else WORDS
        count = 1 if form == "json" else table.columns - 1
        values = [f"r{number}", *(rng.choice([*choices, None]) for _ in range(count))]
        if form == "lines":
            values = [f"r{number} {rng.choice(choices)}"]
        records.append(Record(write(values), end, tuple(values)))
    # MySQL misses an empty field at the very end.
    if rng.random() < 0.2 and (engine != "mysql" or records[-1].values[-1]):
        records[-1].end = b""
    takes_bom = table.encoding == "utf-8" and (table.header or engine not in KEEP_BOM)
    return Sample(table, header, records, BOM if takes_bom and rng.random() < 0.15 else b"")


def awkward_words(table, engine):
    words = ["a,b", 'a 5" pipe', "C:\\new\\", "\\.", " padded ", 'say "no"']
    if table.form in ("csv", "copy", "json"):
        words += ['"', '""', '",', ',"', "a\tb"]
        if table.form != "csv" or engine not in ("spark", *HIVE_TABLES):
            like_a_row = ",".join([INSIDE] * table.columns)
            words += ["one\ntwo", "one\r\ntwo", "a\rb", "\n", f"Hi\n{like_a_row}\nbye"]
    return words


def writer(rng, table, engine):
    """A function from values to a record's bytes, in one of the usual styles."""
    quote_all, ascii_only = rng.random() < 0.3, rng.random() < 0.5
    separators = rng.choice([(",", ":"), (", ", ": ")])

    # These heed an escape outside quotes too.
    escapes_anywhere = table.escaped and engine in ("mysql", *HIVE_TABLES)
    special = r'[",\r\n\\]' if escapes_anywhere else r'[",\r\n]'

    def csv_field(value):
        if value and (quote_all or re.search(special, value)):
            if table.escaped:
                return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'
            return '"' + value.replace('"', '""') + '"'
        return value or ""

    def write(values):
        if table.form == "csv":
            return ",".join(map(csv_field, values))
        if table.form == "copy":
            return "\t".join(value.translate(COPY_ESCAPES) if value else r"\N" for value in values)
        if table.form == "json":
            members = {"id": values[0], "text": values[1], "more": json_value(rng, 3)}
            line = json.dumps(members, ensure_ascii=ascii_only, separators=separators)
            return line.replace(r"\u0000", r"\u0001") if engine == "postgres" else line
        return "\t".join(value or "" for value in values)

    return lambda values: write(values).encode(table.encoding)


def json_value(rng, depth):
    kind = rng.randrange(4 if depth else 2)
    if kind < 2:
        return rng.choice([None, True, False, 0, -17, 2.5e-30, 10**25, "", "}{", "\0", "🙂", "\\"])
    items = [json_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return items if kind == 2 else dict(zip(["id", "text", "k"], items, strict=False))


def damaged(rng, form, engine):
    """A sound file with one to four faults, sometimes in one record or in neighbours."""
    sample = sound(rng, form, engine)
    kinds = DAMAGE_TO_ANY | DAMAGE_TO[sample.table.form]
    if sample.table.escaped:
        kinds |= DAMAGE_TO_ESCAPES
    index = None
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4])):
        last = len(sample.records) - 1
        near = [min(index + step, last) for step in (0, 1)] if index is not None else []
        index = rng.choice([0, last, *near, *(rng.randint(0, last) for _ in range(6))])
        name = rng.choice(sorted(kinds))
        if sample.header and rng.random() < 0.04 and name not in WHOLE_RECORDS:
            record, name_shown = sample.header, f"{name} in the header"
        else:
            record, name_shown = sample.records[index], f"{name} at {index}"
        kinds[name](rng, sample, record)
        sample.damages.append(name_shown)
        sample.top_is_damaged |= record is sample.header or (not sample.header and index == 0)
    return sample


def rewrite(change):
    """The damage that gives a record the body change(rng, sample, body)."""

    def damage(rng, sample, record):
        record.body, record.values = change(rng, sample, record.body), None

    return damage


def insert(*pieces):
    def change(rng, sample, body):
        at = rng.randint(0, len(body))
        return body[:at] + rng.choice(pieces) + body[at:]

    return rewrite(change)


def append(*pieces):
    return rewrite(lambda rng, sample, body: body + rng.choice(pieces))


def set_field(*values):
    def change(rng, sample, body):
        fields = [b"d%d" % rng.randrange(1000) for _ in range(sample.table.columns)]
        fields[rng.randrange(len(fields))] = rng.choice(values)
        return sample.separator.join(fields)

    return rewrite(change)


def set_member(*values):
    return rewrite(lambda rng, sample, body: b'{"id":"d","text":%s}' % rng.choice(values))


def place_of(sample, record):
    return next(index for index, other in enumerate(sample.records) if other is record)


def add_record(make):
    """The damage that puts the record make(rng, sample) next to another."""

    def damage(rng, sample, record):
        at = place_of(sample, record) + (rng.random() < 0.5 and record.end != b"")
        sample.records.insert(at, Record(make(rng, sample), sample.records[0].end or b"\n"))

    return damage


def add_line(*bodies):
    return add_record(lambda rng, sample: rng.choice(bodies))


def header_again(rng, sample):
    return rng.choice([b"", BOM]) + (sample.header.body if sample.header else b"name0")


def change_end(rng, sample, record):
    record.end = rng.choice([end for end in (b"\n", b"\r\n", b"\r") if end != record.end])
    record.values = None
    if record is not sample.header and record.end == b"\r":
        # Where a lone CR ends nothing, the next record has become a part of this one.
        join_next(rng, sample, record, between=b"\r")


def join_next(rng, sample, record, between=b""):
    at = place_of(sample, record) + 1
    if at < len(sample.records):
        following = sample.records.pop(at)
        record.body, record.end = record.body + between + following.body, following.end
        record.values = None


def cut_file_short(rng, sample, record):
    last = sample.records[-1]
    last.body, last.end, last.values = last.body[: rng.randint(0, len(last.body))], b"", None


def scramble(rng, sample, body):
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(body))
        body = body[:at] + rng.choice([b"", *NOISE]) + body[at + rng.randint(0, 2) :]
    return body


def lose_quote(rng, sample, body):
    at = rng.choice([match.start() for match in re.finditer(b'"', body)] or [0])
    return body[:at] + body[at + 1 :]


def unescaped_letter(rng, sample, body):
    like_a_row = b",".join([INSIDE.encode()] * sample.table.columns)
    return b"d," * (sample.table.columns - 1) + b'"Dear Bob\n%s\nsay "no" bye"' % like_a_row


DAMAGE_TO_ANY = {
    "bad bytes": insert(*BAD_UTF8),
    "NUL": insert(b"\0", b"\0\0\0"),
    "lone CR": insert(b"\r"),
    "torn": insert(b"\n", b"\r\n"),
    "other line end": change_end,
    "joined": join_next,
    "blank line": add_line(b""),
    "white space": add_line(b" ", b"\t", b"  \t", b"\x0c", b"\x1a"),
    "BOM": rewrite(lambda rng, sample, body: BOM + body),
    "cut short": cut_file_short,
    "noise": rewrite(scramble),
}
DAMAGE_TO_TABLES = {
    "extra field": rewrite(lambda rng, sample, body: body + sample.separator + b"extra"),
    "extra empty field": rewrite(lambda rng, sample, body: body + sample.separator),
    "missing field": rewrite(lambda rng, sample, body: body.rpartition(sample.separator)[0]),
    "header again": add_record(header_again),
    "end marker": add_line(b"\\."),
    "footer": add_line(b"Total: 40 rows", b"(40 rows)"),
    "inch mark": set_field(b'2" pipe', b'12"', b'a "b" c'),
}
DAMAGE_TO = {
    "lines": {},
    "tsv": DAMAGE_TO_TABLES | {"backslash": append(b"\\")},
    "copy": DAMAGE_TO_TABLES
    | {
        "backslash": append(b"\\", b"\\.", b"\\\\."),
        "marker in a value": insert(b"\\."),
        "escaped byte": set_field(
            *rb"\0 a\000 \400 \x0 \x00z \xff \377 C:\2024 \xc3\xa9 \303 \xc3x \x41 \101 \xg".split()
        ),
    },
    "csv": DAMAGE_TO_TABLES
    | {
        "unclosed quote": set_field(b'"oops', b'"', b'"a,b'),
        "lost quote": rewrite(lose_quote),
        "stray quote": insert(b'"'),
        "text after a quote": set_field(b'"x"y', b'"say "no" bye"', b'"x,z"y', b'"x\\"y"'),
        "spaced quotes": set_field(
            b' "x"', b'"x" ', b' "x,y"', b'  "x,y"', b'"x"\t', b'"x" "y"', b' "x\ny" '
        ),
        "newline in quotes": set_field(b'"a\nb"', b'"\n\\.\n"', b'"a\r\nb"', b'"a\rb"'),
        "unescaped letter": rewrite(unescaped_letter),
    },
    "json": {
        "cut value": rewrite(lambda rng, sample, body: body[: rng.randint(0, len(body))]),
        "text after": append(b",", b" x", b"}", b"// note", b" 1", b"{"),
        "not an object": add_line(*b'1 "s" null true [] [1] [{"id":"a"},{"id":"b"}] [ ]'.split()),
        "not JSON": set_member(*b"NaN 01 1. +1 'a' tru [1,] {1:2} 1,".split()),
        "bad escape": set_member(rb'"\q"', rb'"\u12"', rb'"\"'),
        "control character": set_member(b'"a\tb"', b'"\x01"', b"\x0c1"),
        "lone surrogate": set_member(rb'"\ud800"', rb'"\udc00x"', rb'"\ud83d\u0041"'),
        "duplicate key": set_member(b'1,"text":2', b'1,"more":[],"id":2', rb'1,"\u0069d":2'),
        "name in capitals": set_member(b'1,"TEXT":2'),
        "odd value": set_member(rb'"\u0000"', b"1e307", b"1e400", b"1e-400", b"1e999999"),
        "long number": set_member(b"1" * 1000, b"1" * 1001, b"0." + b"1" * 1001),
        "long name": set_member(*(b'{"%s":1}' % (b"k" * size) for size in (50_000, 50_001))),
        "deep": set_member(*(b"[" * depth + b"]" * depth for depth in (99, 100, 999, 1000))),
    },
}
DAMAGE_TO_ESCAPES = {
    "doubled quote": set_field(b'"a""b"', b'"a"",b"', b'""""', b'"a""\nb"'),
    "escape outside quotes": set_field(b"a\\,b", b'a\\"b', b'\\"a', b"a\\\nb"),
    "escaped closing quote": set_field(b'"C:\\"'),
    "stray escape": insert(b"\\"),
}
# These add or join records, so they cannot be done to a header.
WHOLE_RECORDS = {"joined", "blank line", "white space", "header again", "end marker", "footer"}

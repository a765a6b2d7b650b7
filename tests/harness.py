"""Drives the programs that the suites compare: recspan, Hadoop's classes and the servers."""

import json
import os
import shlex
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MISSING_PREREQUISITE = 3
BOM = b"\xef\xbb\xbf"


def missing(prerequisite):
    """Skips the test, except in CI, where everything must run."""
    if os.environ.get("CI") == "true":
        pytest.fail(prerequisite, pytrace=False)
    pytest.skip(prerequisite)


def script(name, *args, env=None):
    """Runs one of scripts/ and returns its output."""
    command = [ROOT / "scripts" / name, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    if done.returncode == MISSING_PREREQUISITE:
        missing(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_files(folder, contents, suffix=".txt"):
    """Writes each content to a file of its own, and returns {path: content} in sorted order."""
    folder.mkdir(exist_ok=True)
    files = {str(folder / f"{index:05}{suffix}"): data for index, data in enumerate(contents)}
    for path, data in files.items():
        Path(path).write_bytes(data)
    return files


def write_sparse(path, *parts):
    """Writes the parts in turn; an integer stands for that many NULs, which take no room."""
    with open(path, "wb") as file:
        for part in parts:
            if isinstance(part, int):
                file.seek(part, os.SEEK_CUR)
            else:
                file.write(part)
        file.truncate()
    return path


def random_bytes(rng, pieces, most):
    """Up to `most` of the pieces, drawn at random."""
    return b"".join(rng.choices(pieces, k=rng.randint(0, most)))


def between(cuts, size):
    """The (start, length) of each range that the cuts divide `size` bytes into."""
    edges = sorted({0, size, *(cut for cut in cuts if 0 < cut < size)})
    return [(start, end - start) for start, end in pairwise(edges)] or [(0, 0)]


def delimiter_options(delimiter):
    """The same delimiter, or None for lines, as options of recspan and as fields for Oracle."""
    if delimiter is None:
        return [], {}
    escaped = "".join(f"\\x{byte:02x}" for byte in delimiter)
    return ["--delimiter", escaped], {"delimiterHex": delimiter.hex()}


def of_type(rows, row_type):
    return [row for row in rows if row["type"] == row_type]


def by_path(rows, row_type):
    """The rows of one type for each path; a path without any gives an empty list."""
    grouped = defaultdict(list)
    for row in of_type(rows, row_type):
        grouped[row["path"]].append(row)
    return grouped


class Cli:
    """The recspan binary. `status` is the exit status to expect, or a tuple of those allowed."""

    def __init__(self, program):
        self.program = program

    def run(self, *args, status=0, **options):
        command = [str(self.program), *map(str, args)]
        done = subprocess.run(command, capture_output=True, timeout=300, check=False, **options)
        allowed = status if isinstance(status, tuple) else (status,)
        assert done.returncode in allowed, f"{shlex.join(command)[:500]}\n{done.stderr.decode()}"
        return done

    def rows(self, *args, **options):
        output = self.run(*args, "--format", "json", **options).stdout
        return [json.loads(line) for line in output.splitlines()]

    def records(self, path, splits, *options):
        """(split's start, offset, length) of the records that each (start, length) split owns."""
        arguments = [f"--split={start}+{length}" for start, length in splits]
        rows = of_type(self.rows("read", path, *arguments, *options), "record")
        # Rows name their split only when there are several.
        starts = [row["split_start"] if len(splits) > 1 else splits[0][0] for row in rows]
        return [(at, row["offset"], row["length"]) for at, row in zip(starts, rows, strict=True)]

    def findings(self, *args):
        """The findings of `check` or `verify` for each path; the exit status must agree."""
        done = self.run(*args, "--format", "json", status=(0, 1))
        found = by_path(map(json.loads, done.stdout.splitlines()), "finding")
        assert done.returncode == bool(found)
        return found


class Oracle:
    """Hadoop's own planners, readers and codecs; tests/java/Oracle.java describes a case."""

    def __init__(self, *arguments, env=None):
        script("setup", "hadoop")
        self.process = subprocess.Popen(
            [ROOT / "scripts/services", *arguments, "oracle"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=env,
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()

    def ask(self, cases):
        """The answer to each case, in order."""
        # A second thread writes, or both pipes would fill and block.
        with ThreadPoolExecutor(1) as writer:
            sent = writer.submit(self._send, cases)
            lines = [self.process.stdout.readline() for _ in cases]
            sent.result()
        answers = [json.loads(line) for line in lines]
        for case, answer in zip(cases, answers, strict=True):
            assert "error" not in answer, (case, answer)
        return answers

    def splits(self, cases):
        """The splits of each case."""
        return [answer["splits"] for answer in self.ask(cases)]

    def _send(self, cases):
        for case in cases:
            print(json.dumps(case, default=str), file=self.process.stdin, flush=True)


class ReaderOracle(Oracle):
    """The readers of "trino" or "hive"; tests/trino/TrinoOracle.java describes a case."""

    def __init__(self, engine):
        java = ["java", "--add-opens=java.base/java.net=ALL-UNNAMED"]
        if engine == "trino":
            java = [Path(script("setup", "jdk25").strip()) / "java"]
            java += ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
        java += ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"]
        self.process = subprocess.Popen(
            [*java, "-cp", script("setup", engine).strip(), f"{engine.title()}Oracle"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )


class Services:
    """Starts the servers on first use, and stops them unless they were running before."""

    def __init__(self, *flags):
        self.flags = flags
        self.started_elsewhere = bool(self.run("status"))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if not self.started_elsewhere:
            self.run("down")

    def run(self, *args, env=None):
        """Any command of scripts/services, such as run("hadoop", "fs", "-ls", "/")."""
        return script("services", *self.flags, *args, env=env)

    def up(self, server):
        """Starts a server, such as "s3" or "mysql", and returns its client's environment."""
        env = dict(os.environ)
        for verb, *words in map(shlex.split, self.run("up", server).splitlines()):
            if verb == "export":
                env.update(word.split("=", 1) for word in words)
            else:
                env = {name: value for name, value in env.items() if name not in words}
        return env

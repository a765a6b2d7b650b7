"""`clean` in a pipeline, with the real servers: modes on HDFS, resuming on S3, and PostgreSQL."""

import gzip
import json
import os
import random
import re
import subprocess
import time
from http.server import SimpleHTTPRequestHandler

import pytest

import recspan
from harness import ROOT, of_type
from stores import HdfsFolder, S3Folder, serving

ONE_OFFENDER = b"a\nxx\n"


@pytest.mark.parametrize("scheme", ["url", "web_url"])
def test_no_copy_on_hdfs_is_more_open_than_its_input(cli, hdfs_env, tmp_path, scheme):
    folder = HdfsFolder(hdfs_env)
    url, env = getattr(folder, scheme), hdfs_env | {"HADOOP_USER_NAME": "owner"}
    folder.make_directory("in/shut", permission=700)
    modes = {"open": "644", "own": "600", "team": "640", "other": "640", "shut/a": "644"}
    for name, mode in modes.items():
        folder.put(f"in/{name}", ONE_OFFENDER, permission=mode)
    folder.call("PUT", "in", "SETPERMISSION", permission=755)
    folder.call("PUT", "in/other", "SETOWNER", group="payroll", **{"user.name": "hdfs"})

    def mode_of(name):
        return json.loads(folder.call("GET", name, "GETFILESTATUS"))["FileStatus"]["permission"]

    cli.run("clean", f"{url}/in", "--max-length", 1, "--out", f"{url}/out", env=env)
    cli.run("restore", f"{url}/out", "--out", f"{url}/back", env=env)
    expected = modes | {"other": "600", "shut": "700", "shut/a": "600", "": "755"}
    for top in ["out", "back"]:
        assert {name: mode_of(f"{top}/{name}") for name in expected} == expected
    aside = ["", "manifest.recspan", "records/own.quarantined"]
    assert [mode_of(f"out.quarantine/{name}") for name in aside] == ["700", "600", "600"]
    listing = json.loads(folder.call("GET", "out.quarantine", "LISTSTATUS"))["FileStatuses"]
    assert [file["pathSuffix"] for file in listing["FileStatus"]] == [
        "manifest.recspan",
        "records",
        "rejects.csv",
    ]

    cli.run("clean", f"{url}/in/own", "--out", tmp_path / "down", env=env)
    assert (tmp_path / "down/own").stat().st_mode & 0o777 == 0o600
    cli.run("clean", tmp_path / "down/own", "--out", f"{url}/up", env=env)
    assert (mode_of("up"), mode_of("up/own")) == ("700", "600")

    for _ in range(2):
        cli.run("clean", f"{url}/typo", "--out", f"{url}/again", env=env, status=2)
    cli.run("clean", f"{url}/in", "--out", f"{url}/again", env=env)
    rows = cli.rows("clean", f"{url}/in", "--out", f"{url}/again", "--resume", env=env)
    assert rows[-1]["resumed_files"] == len(modes)
    folder.remove()


def test_a_mode_outlasts_a_store_that_has_none(cli, s3_env, tmp_path):
    bucket, private = S3Folder(s3_env), tmp_path / "a"
    private.write_bytes(ONE_OFFENDER)
    private.chmod(0o600)
    cli.run("clean", private, "--out", f"{bucket.url}/out", env=s3_env)
    cli.run("restore", f"{bucket.url}/out", "--out", tmp_path / "back", env=s3_env)
    assert (tmp_path / "back/a").stat().st_mode & 0o777 == 0o600


def test_kills_on_s3_end_in_the_output_of_an_unbroken_run(cli, s3_env):
    bucket, rng = S3Folder(s3_env), random.Random(3)
    bucket.put_all({f"in/{n % 3}/{n}": b"row\n" * n * 99 + b"too long\n" * n for n in range(15)})

    def stored(prefix):
        listing = bucket.call("GET", "", query=f"list-type=2&prefix={prefix}").decode()
        keys = re.findall("<Key>(.*?)</Key>", listing)
        return {key.removeprefix(prefix): bucket.get(key) for key in keys}

    def clean(out):
        options = ["--max-length=5", "--threads=2", "--resume", f"--out={bucket.url}/{out}"]
        return ["clean", f"{bucket.url}/in", *options]

    start = time.monotonic()
    cli.run(*clean("whole"), env=s3_env)
    duration, expected = time.monotonic() - start, stored("whole")
    assert len(expected) == 15 + 14 + 3
    for out in ["a", "b", "c", "d"]:
        for _ in range(2):
            with subprocess.Popen([cli.program, *clean(out)], env=s3_env) as killed:
                time.sleep(rng.random() * duration * 0.7)
                killed.kill()
            assert killed.returncode in (0, -9)
        finished = [key for key in stored(out) if re.fullmatch(r"/\d/\d+", key)]
        rows = of_type(cli.rows(*clean(out), env=s3_env), "file")
        redone = [row["path"] for row in rows if not row.get("resumed")]
        assert not {f"{bucket.url}/in{key}" for key in finished} & set(redone)
        assert stored(out) == expected

    bucket.put("in/0/0", b"new\n")
    assert b"has changed" in cli.run(*clean("a"), env=s3_env, status=2).stderr


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_a_remote_file_is_fetched_once(cli, tmp_path, name):
    rows = b"1,row\n" * 200_000
    content = b"id,t\n" + rows + b"2," + b"x" * 6_000_000 + b'\n3,"open\n' + rows
    data = gzip.compress(content, 1) if name.endswith(".gz") else content
    sent = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            first, last = re.findall(r"(\d+)-(\d*)", self.headers["Range"] or "0-")[0]
            body = data[int(first) : int(last or len(data)) + 1]
            self.send_response(206 if self.headers["Range"] else 200)
            self.send_header(
                "Content-Range", f"bytes {first}-{int(first) + len(body) - 1}/{len(data)}"
            )
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            sent.append(len(body))
            self.wfile.write(body)

    with serving(Handler) as host:
        options = ["--csv", "--max-length=1k", "--out=-", "--quarantine", tmp_path / "q"]
        assert cli.run("clean", f"http://{host}/{name}", *options).stdout == b"id,t\n" + rows * 2
    # One byte finds the size, another that the file has not changed, and the end shows any footer.
    assert len(data) <= sum(sent) <= len(data) + 2 + 4096


def test_the_documented_load_commits_only_a_whole_stream(cli, postgres_env, tmp_path):
    page = (ROOT / "docs/pipelines.md").read_text()
    (script,) = [part for part in re.findall(r"```bash\n(.*?)```", page, re.S) if "psql" in part]
    psql = postgres_env["RECSPAN_TEST_PSQL"]
    folders = [str(cli.program.parent), os.path.dirname(psql), postgres_env["PATH"]]
    env = postgres_env | {"PATH": ":".join(folders)}

    def ask(query):
        return subprocess.check_output([psql, "-Atc", query], env=env).strip()

    def load(name, stored):
        (tmp_path / name).mkdir()
        (tmp_path / name / "orders.csv.gz").write_bytes(stored)
        subprocess.run(["bash", "-c", script], cwd=tmp_path / name, env=env, check=False)
        return int(ask("SELECT count(*) FROM orders"))

    good = b"id,note\n" + b"".join(b'%d,"one\ntwo"\n' % n for n in range(50_000))
    ask("CREATE TABLE orders (id int, note text)")
    try:
        assert load("cut", gzip.compress(good)[:-5000]) == 0
        assert load("over", gzip.compress(good + b"1,2,3\n" * 51)) == 0
        assert load("within", gzip.compress(good + b"1,2,3\n" * 50)) == 50_000
    finally:
        ask("DROP TABLE orders")


@pytest.mark.filterwarnings("ignore::recspan.RecspanWarning")
def test_python_has_the_budget_and_resumes(tmp_path):
    path, out = tmp_path / "a", tmp_path / "out"
    path.write_bytes(ONE_OFFENDER)
    assert recspan.check(path, max_length=1, max_rejects="50%")[-1].within is True
    assert recspan.check(path, max_length=1, max_rejects=0)[-1].within is False
    with pytest.raises(recspan.OverBudget, match="1 of 2 records") as raised:
        recspan.clean(path, out, max_length=1, max_rejects=0)
    assert raised.value.rows[1].kept_records == 1 and not (out / "_SUCCESS").exists()
    [file] = recspan.clean(path, out, max_length=1, resume=True, no_sync=True)
    assert file.resumed and (out / "_SUCCESS").exists()


def test_python_warns_of_what_was_salvaged(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a\n" * 99, 0)[:-9])
    with pytest.warns(recspan.RecspanWarning, match="not the whole"):
        [_, file] = recspan.clean(tmp_path / "a.gz", tmp_path / "out", salvage=True)
    assert (file.salvaged, file.kept_records) == (True, 98)

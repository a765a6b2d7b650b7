"""One conformance suite: every store gives what the same files give on a local disk."""

import gzip
import random
import re
import shutil
import subprocess
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler
from urllib.parse import quote

import pytest

from harness import of_type
from stores import (
    AzureFolder,
    Folder,
    GcsFolder,
    HdfsFolder,
    S3Folder,
    answering,
    failure,
    figures,
    relay,
    serving,
)

RANDOM = random.Random(5)
TEXT = b"".join(
    RANDOM.randbytes(RANDOM.randrange(90)).hex().encode() + RANDOM.choice([b"\n", b"\r\n"])
    for _ in range(3000)
)
ODD_NAMES = [
    "a b.txt",
    "100%.txt",
    "a%20b.txt",
    "day=1/x+y&z;#.txt",
    "größe/日本語.txt",
    "[1]?.txt",
]
TREE = {
    **{name: b"x" * length + b"\nyz" for length, name in enumerate(ODD_NAMES)},
    "empty.txt": b"",
    "text.txt": TEXT,
    "text.txt.gz": gzip.compress(TEXT),
    # In byte order of the paths, the folder "log" comes between these two files.
    "log.txt": b"1\n",
    "log/a.txt": b"22\n",
    "log/b/c.csv": b"333\n",
    "log0": b"4444\n",
    "_day=1/a.txt": b"7\n",
    "log/a2.txt._COPYING_": b"8",
    "log/_SUCCESS": b"",
    "log/.hidden/d.txt": b"55555\n",
}
# A NameNode and S3 both list 1,000 entries at a time.
MANY = {f"{index:04}": b"x" * index if index % 100 == 0 else b"" for index in range(1010)}
TREE_FILES = {f"tree/{name}": data for name, data in TREE.items()}
FILES = TREE_FILES | {f"many/{name}": data for name, data in MANY.items()}

# Google's emulator takes no upload; test_remote_objects.py sends those to the S3 server.
WRITABLE = ["hdfs", "webhdfs", "swebhdfs", "viewfs", "s3", "azure"]
WITH_FOLDERS = ["local", "gcs", *WRITABLE]
WITH_RANGES = [*WITH_FOLDERS, "http"]
ALL = [*WITH_RANGES, "http_without_ranges"]


def on(stores):
    return pytest.mark.parametrize("store", stores, indirect=True)


@dataclass
class Store:
    root: str
    env: dict | None = None
    folder: Folder | None = None

    def url(self, name):
        return f"{self.root}/{quote(name) if self.root.startswith('http') else name}"


@pytest.fixture
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    root = tmp_path_factory.mktemp("local")
    for name, data in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    (root / "tree/nothing").mkdir()
    return Store(str(root))


@pytest.fixture(scope="module")
def hdfs(hdfs_env):
    folder = HdfsFolder(hdfs_env)
    folder.make_directory("", permission=777)
    folder.put_all(FILES)
    folder.put("tree/text.txt", TEXT, blocksize=16384)
    folder.make_directory("tree/nothing")
    yield Store(folder.url, hdfs_env, folder)
    folder.remove()


@pytest.fixture(scope="module")
def webhdfs(hdfs):
    return Store(hdfs.folder.web_url, hdfs.env, hdfs.folder)


@pytest.fixture(scope="module")
def swebhdfs(hdfs):
    env = hdfs.env | {"SSL_CERT_FILE": hdfs.env["RECSPAN_TEST_CERTIFICATE"]}
    return Store(f"{env['RECSPAN_TEST_SWEBHDFS']}/{hdfs.folder.name}", env, hdfs.folder)


@pytest.fixture(scope="module")
def viewfs(hdfs, tmp_path_factory):
    conf = shutil.copytree(hdfs.env["HADOOP_CONF_DIR"], tmp_path_factory.mktemp("view") / "conf")
    site = conf / "core-site.xml"
    link = f'<property name="fs.viewfs.mounttable.view.link./a/b" value="{hdfs.root}"/>'
    site.write_text(site.read_text().replace("</configuration>", f"{link}</configuration>"))
    return Store("viewfs://view/a/b", hdfs.env | {"HADOOP_CONF_DIR": str(conf)}, hdfs.folder)


def filled(folder, files):
    for marker in ["tree", "tree/log", "tree/nothing"]:
        folder.make_directory(marker)
    folder.put_all(files)
    return Store(folder.url, folder.env, folder)


@pytest.fixture(scope="module")
def s3(s3_env):
    return filled(S3Folder(s3_env), FILES)


@pytest.fixture(scope="module")
def azure(azure_env):
    return filled(AzureFolder(azure_env), TREE_FILES)


@pytest.fixture(scope="module")
def gcs(gcs_env):
    return filled(GcsFolder(gcs_env), TREE_FILES)


@pytest.fixture(scope="module")
def http(s3):
    s3.folder.publish()
    return Store(s3.folder.web_url)


@pytest.fixture(scope="module")
def http_without_ranges(local):
    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=local.root)

    with serving(Handler) as host:
        yield Store(f"http://{host}")


def listed(cli, store, pattern, *options, below="tree/"):
    """The name and size of each file that the pattern finds, in order."""
    rows = of_type(cli.rows("stats", store.url(pattern), *options, env=store.env), "file")
    return [(row["path"].removeprefix(store.url(below)), row["bytes"]) for row in rows]


@on(ALL)
def test_named_files_give_the_same_figures(cli, store, local):
    urls = [store.url(f"tree/{name}") for name in TREE]
    rows = cli.rows("stats", *urls, env=store.env)
    files = of_type(rows, "file")
    assert [row["path"] for row in files] == urls
    assert [(row["bytes"], row["records"]) for row in files] == [
        (len(data), len((TEXT if name.endswith(".gz") else data).splitlines()))
        for name, data in TREE.items()
    ]
    assert figures(rows) == figures(cli.rows("stats", *(local.url(f"tree/{n}") for n in TREE)))


@on(ALL)
def test_segments_change_nothing(cli, store, local):
    options = ["--threads", 3, "--segment-size", 10_007]
    rows = cli.rows("stats", store.url("tree/text.txt"), *options, env=store.env)
    assert figures(rows) == figures(cli.rows("stats", local.url("tree/text.txt")))


@on(WITH_RANGES)
def test_splits_add_up_to_the_file(cli, store):
    def read(start):
        return cli.run("read", store.url("tree/text.txt"), f"--split={start}+70000", env=store.env)

    assert b"".join(read(start).stdout for start in range(0, len(TEXT), 70_000)) == TEXT


@on(ALL)
def test_ownership_is_the_same(cli, store, local):
    def owned(store):
        options = ["--split-size", 50_000, "--ownership"]
        rows = cli.rows("splits", store.url("tree/text.txt"), *options, env=store.env)
        fields = ["start", "length", "records", "skipped_bytes", "extra_bytes"]
        return [[row[field] for field in fields] for row in of_type(rows, "split")]

    assert owned(store) == owned(local)
    assert sum(split[2] for split in owned(store)) == 3000


@on(ALL)
def test_a_missing_file_is_an_error(cli, store):
    for name in ["tree/absent.txt", "tree/log.txt/below", "tree/lo", "tree/*.absent"]:
        error = failure(cli, "stats", store.url(name), env=store.env)
        assert (error["kind"], error["path"]) == ("not_found", store.url(name))


@on(WITH_FOLDERS)
def test_a_directory_is_walked_in_byte_order(cli, store):
    everything = [(name, len(TREE[name])) for name in sorted(TREE, key=str.encode)]
    visible = [file for file in everything if not re.search(r"/[_.]|_COPYING_", file[0])]
    assert listed(cli, store, "tree") == visible
    assert listed(cli, store, "tree/", "--hidden") == everything


@on(WITH_FOLDERS)
def test_globs_and_filters(cli, store):
    cases = {
        ("tree/log*",): ["log.txt", "log/a.txt", "log/b/c.csv", "log0"],
        ("tree/*/?.txt",): ["_day=1/a.txt", "log/a.txt"],
        ("tree/{log/b,größe,absent}/*",): ["größe/日本語.txt", "log/b/c.csv"],
        ("tree/day=[0-9]",): ["day=1/x+y&z;#.txt"],
        ("tree/*%*",): ["100%.txt", "a%20b.txt"],
        ("tree/log/_*",): ["log/_SUCCESS"],
        ("tree/e*",): ["empty.txt"],
        ("tree", "--include", "*.csv"): ["log/b/c.csv"],
        ("tree/log", "--exclude", "b"): ["log/a.txt"],
    }
    for arguments, names in cases.items():
        assert [name for name, _ in listed(cli, store, *arguments)] == names, arguments


# Neither emulator would need a second page for these.
@on(["local", "hdfs", "webhdfs", "swebhdfs", "s3"])
def test_a_long_listing_is_complete(cli, store):
    expected = [(name, len(data)) for name, data in MANY.items()]
    assert listed(cli, store, "many", below="many/") == expected
    assert listed(cli, store, "many/*", below="many/") == expected


@on(["hdfs", "s3"])
def test_an_escaped_name_is_found_unless_a_file_has_that_very_name(cli, store):
    assert listed(cli, store, "tree/100%25.txt") == [("100%.txt", len(TREE["100%.txt"]))]
    assert listed(cli, store, "tree/a%20b.txt") == [("a%20b.txt", len(TREE["a%20b.txt"]))]


@on(["hdfs", "webhdfs", "s3", "azure", "gcs", "http"])
def test_a_file_that_is_replaced_during_a_read_is_an_error(cli, store, s3):
    name, folder = f"replaced-{store.root.split(':')[0]}", store.folder or s3.folder
    folder.put(name, b"old\n" * 1_000_000)
    command = [cli.program, "read", store.url(name)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=store.env, **pipes) as read:
        # It now waits for room in the pipe.
        assert read.stdout.read(4) == b"old\n"
        folder.put(name, b"new\n" * 1_000_000)
        output, errors = read.communicate(timeout=120)
    assert (read.returncode, b"new" in output) == (2, False)
    assert b"changed while it was being read" in errors


def test_viewfs_lists_its_mount_points_beside_the_fallback(cli, hdfs, s3, local):
    table = {
        "link./top/hdfs": hdfs.url("tree/log/b"),
        "link./top/deep/s3": s3.url("tree/log/b"),
        "link./log": local.url("tree/log/b").replace("/", "file:///", 1),
        "linkFallback": hdfs.url("tree"),
    }
    options = [f"--hadoop-conf=fs.viewfs.mounttable.t.{key}={url}" for key, url in table.items()]
    options.append("--hadoop-conf=fs.defaultFS=viewfs://t")
    view = Store("viewfs://", s3.env | hdfs.env)
    found = listed(cli, view, "", *options, "--include=*.csv", "--include=log*", below="")
    names = ["log.txt", "log/c.csv", "log0", "top/deep/s3/c.csv", "top/hdfs/c.csv"]
    assert [name for name, _ in found] == names
    inside = ["--max-length", 9, "--out", hdfs.url("tree/log/b/out"), *options]
    assert b"inside" in cli.run("clean", view.url("top"), *inside, env=view.env, status=2).stderr
    assert "mounttable.typo" in failure(cli, "stats", "viewfs://typo/a", env=view.env)["message"]


ROUTER = b'{"RemoteException":{"exception":"UnsupportedOperationException","message":"no"}}'


@pytest.mark.parametrize("refusal", [(400, {}, ROUTER), (501, {}, b"")])
def test_webhdfs_lists_without_pages_if_it_must(cli, webhdfs, refusal):
    asked = []

    def answer(request):
        if "op=LISTSTATUS_BATCH" not in request.path:
            return relay(request, webhdfs.root)
        asked.append(request.path)
        return refusal

    with answering(answer) as host:
        router = Store(f"webhdfs://{host}/{webhdfs.folder.name}", webhdfs.env)
        assert listed(cli, router, "tree/log") == [("log/a.txt", 3), ("log/b/c.csv", 4)]
    assert len(asked) == 1


def test_http_has_no_directories(cli, http_without_ranges):
    for pattern in ["tree", "tree/", "tree/*.txt"]:
        error = failure(cli, "stats", f"{http_without_ranges.root}/{pattern}", env=None)
        assert "no directories or globs" in error["message"]


@on(WRITABLE)
def test_clean_and_restore_lose_nothing(cli, store, public_path):
    # Both the clean file and the quarantine are sent in several pieces.
    size = 1_100_000 if isinstance(store.folder, HdfsFolder) else 9_000_000
    passing = TEXT * (2 * size // len(TEXT))
    files = {"a b%.txt": passing + b"x" * size + b"\nend", "é=/empty": b"", "c": b"short\n"}
    for name, data in files.items():
        (public_path / name).parent.mkdir(exist_ok=True)
        (public_path / name).write_bytes(data)
    out = store.root.split(":")[0]

    def clean(status):
        options = ["--max-length", 1000, "--out", store.url(f"{out}/clean")]
        return cli.run("clean", public_path, *options, env=store.env, status=status)

    clean(status=0)
    assert store.folder.get(f"{out}/clean/a b%.txt") == passing + b"end"
    written = listed(cli, store, f"{out}/clean", "--hidden", below=f"{out}/clean/")
    assert [name for name, _ in written] == sorted(["_SUCCESS", *files])
    assert b"empty" in clean(status=2).stderr

    cli.run("restore", store.url(f"{out}/clean"), "--out", store.url(f"{out}/back"), env=store.env)
    assert {name: store.folder.get(f"{out}/back/{name}") for name in files} == files


@on(WRITABLE)
def test_shards_are_written_and_walked_in_segments(cli, store, public_path):
    rows = [b'%d,"a\nb"\n' % number for number in range(30_000)]
    (public_path / "t.csv.gz").write_bytes(gzip.compress(b"h\n" + b"".join(rows)))
    out = f"shards-{store.root.split(':')[0]}"
    options = ["--csv", "--header", "--parts", 2, "--out-codec", "none", "--out", store.url(out)]
    cli.run("shard", public_path / "t.csv.gz", *options, env=store.env)
    first, second = (store.folder.get(f"{out}/t-0000{index}.csv") for index in (0, 1))
    assert first + second.removeprefix(b"h\n") == b"h\n" + b"".join(rows)
    assert second.startswith(b"h\n") and store.folder.get(f"{out}/_SUCCESS") == b""

    options = ["--csv", "--segment-size", "20k", "--line", 20_001, "-C", 1]
    found = cli.run("read", store.url(f"{out}/t-00000.csv"), *options, env=store.env)
    assert found.stdout == b"".join(rows[9998:10_001])


@on(["hdfs", "webhdfs", "s3", "azure"])
def test_a_failed_clean_leaves_no_file(cli, store, tmp_path):
    cut = tmp_path / "cut.txt.gz"
    cut.write_bytes(gzip.compress(RANDOM.randbytes(10_000_000), compresslevel=0)[:-1000])
    out = f"failed-{store.root.split(':')[0]}"
    options = ["--max-length", "1m", "--out", store.url(f"{out}/clean")]
    cli.run("clean", cut, *options, env=store.env, status=2)
    left = cli.rows("stats", store.url(out), "--hidden", env=store.env, status=(0, 2))
    assert [row["path"] for row in of_type(left, "file") if "manifest" not in row["path"]] == []
    if isinstance(store.folder, S3Folder):
        assert b"<Key>failed" not in store.folder.call("GET", "", query="uploads=")


def test_output_inside_the_input_is_refused_however_it_is_spelled(cli, hdfs, webhdfs, s3):
    pairs = [(hdfs, webhdfs.url("tree/out")), (s3, s3.url("tree//out").replace("s3:", "s3a:"))]
    for store, out in pairs:
        options = ["--max-length", 10, "--out", out]
        done = cli.run("clean", store.url("tree"), *options, env=store.env, status=2)
        assert b"inside" in done.stderr


def test_http_cannot_be_written_to(cli, http, local):
    options = ["--max-length", 10, "--out", http.url("out")]
    assert b"reading only" in cli.run("clean", local.url("tree/log0"), *options, status=2).stderr


def test_a_copy_of_a_download_has_its_unescaped_name(cli, http, tmp_path):
    url = http.url("tree/größe/日本語.txt") + "?ignored=1"
    cli.run("clean", url, "--max-length", 100, "--out", tmp_path / "out")
    assert (tmp_path / "out/日本語.txt").read_bytes() == TREE["größe/日本語.txt"]

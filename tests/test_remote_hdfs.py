"""A real HDFS: blocks and hosts against Hadoop's own tools, and what happens when it fails."""

import json
import random
import re
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from harness import Oracle, of_type
from stores import HdfsFolder, failure, fetch, figures, serving

MIB = 1 << 20
BIG_SIZE = 454_669_963
RANDOM = random.Random(7)
LINES = b"".join(RANDOM.randbytes(RANDOM.randrange(200)).hex().encode() + b"\n" for _ in range(999))
SMALL = LINES[:20_000]
# With fewer replicas than DataNodes, the blocks differ in their hosts.
LAYOUTS = {"big": (128 * MIB, 3), "one": (1024, 1), "two": (1536, 2), "void": (1024, 3)}


def big_content(start, length):
    start %= len(LINES)
    return (LINES * ((start + length) // len(LINES) + 1))[start : start + length]


@pytest.fixture(scope="module")
def stored(hdfs_env):
    folder = HdfsFolder(hdfs_env)
    big = (big_content(at, min(MIB, BIG_SIZE - at)) for at in range(0, BIG_SIZE, MIB))
    for name, data in {"big": big, "one": SMALL, "two": SMALL, "void": b""}.items():
        block_size, replication = LAYOUTS[name]
        folder.put(name, data, blocksize=block_size, replication=replication)
    yield folder
    folder.remove()


@pytest.fixture
def folder(hdfs_env):
    folder = HdfsFolder(hdfs_env)
    yield folder
    folder.remove()


@pytest.fixture(scope="module")
def fsck(services, stored):
    """The id, length, replication and hosts of each block of each file, as fsck prints them."""
    report = services.run("hadoop", "fsck", f"/{stored.name}", "-files", "-blocks", "-locations")
    files = {}
    for line in report.splitlines():
        if file := re.match(rf"/{stored.name}/(\w+) \d+ bytes", line):
            blocks = files[file[1]] = []
        elif block := re.match(r"\d+\. (\S+) len=(\d+) Live_repl=(\d+)", line):
            hosts = sorted(re.findall(r"DatanodeInfoWithStorage\[([\d.]+):", line))
            blocks.append((block[1], int(block[2]), int(block[3]), hosts))
    return files


@pytest.fixture(scope="module")
def hadoop(hdfs_env):
    with Oracle(env=hdfs_env) as oracle:
        yield oracle


def blocks(cli, url, *options, env):
    rows = of_type(cli.rows("blocks", url, *options, env=env), "block")
    return [(row["id"], row["length"], row["replication"], sorted(row["hosts"])) for row in rows]


def name_nodes(env):
    return env["RECSPAN_TEST_NAMENODES"].split(",")


def without_configuration(env):
    return {name: value for name, value in env.items() if not name.startswith("HADOOP_")}


@pytest.mark.parametrize("name", LAYOUTS)
def test_blocks_match_fsck(cli, stored, fsck, name):
    assert [length for _, length, _, _ in fsck["big"]] == [128 * MIB] * 3 + [52_016_779]
    for root in [stored.url, stored.web_url]:
        assert blocks(cli, f"{root}/{name}", env=stored.env) == fsck[name]


@pytest.mark.parametrize("name", LAYOUTS)
def test_splits_match_get_splits(cli, stored, hadoop, name):
    url = f"{stored.url}/{name}"
    size = 100_000_000 if name == "big" else 2500
    plans = [([], {}), (["--split-size", size], {"splitSize": size})]
    for count in [1, 7, 30]:
        options = ["--planner", "mapred", "--min-partitions", count]
        plans.append((options, {"oldApi": True, "numSplits": count}))

    def described(splits):
        # The NameNode shuffles the replicas for each caller.
        return [(split["start"], split["length"], sorted(split["hosts"])) for split in splits]

    answers = hadoop.splits([{"path": url, "planOnly": True, **case} for _, case in plans])
    for (options, _), expected in zip(plans, answers, strict=True):
        ours = described(of_type(cli.rows("splits", url, *options, env=stored.env), "split"))
        expected = described(expected)
        if name == "two" and "mapred" in options:
            # Hosts that hold equally many bytes of a split are ranked by that shuffle.
            ours, expected = ([(*s[:2], len(s[2])) for s in plan] for plan in (ours, expected))
        assert ours == expected, options


def test_remote_bytes_are_those_in_blocks_on_other_hosts(cli, stored, fsck):
    options = ["--split-size", 2500, "--ownership"]
    splits = of_type(cli.rows("splits", f"{stored.url}/one", *options, env=stored.env), "split")
    for split in splits:
        read = range(split["start"], split["start"] + split["length"] + split["extra_bytes"])
        remote = sum(fsck["one"][offset // 1024][3] != split["hosts"] for offset in read)
        assert split["remote_bytes"] == remote
    assert any(split["remote_bytes"] for split in splits)


def test_every_way_to_name_the_cluster(cli, stored, fsck):
    env, path = stored.env, f"/{stored.name}/one"
    bare = without_configuration(env)
    active = name_nodes(env)[0]
    web = env["RECSPAN_TEST_WEBHDFS"].replace("webhdfs", "http")
    overrides = {
        "fs.defaultFS": "hdfs://other",
        "dfs.ha.namenodes.other": "standby, active",
        "dfs.namenode.rpc-address.other.standby": name_nodes(env)[1],
        "dfs.namenode.rpc-address.other.active": active,
        "dfs.namenode.http-address.other.active": web.replace("http://127.0.0.1", "0.0.0.0"),
    }
    ways = [
        (env, f"hdfs://{path}"),
        (env, f"hdfs:{path}"),
        (env, f"hdfs://{active}{path}"),
        (env, f"webhdfs://recspan{path}"),
        (bare, f"{stored.web_url}/one"),
        (bare, f"hdfs://{active}{path}", "--webhdfs", web),
        (bare, f"hdfs://{path}", *(f"--hadoop-conf={k}={v}" for k, v in overrides.items())),
    ]
    for way, *arguments in ways:
        assert blocks(cli, *arguments, env=way) == fsck["one"], arguments


@pytest.mark.parametrize("web_address", ["unknown", "refused"])
def test_without_a_web_address_offsets_are_right_and_one_warning_says_why(cli, stored, web_address):
    def places(rows):
        return [(row["offset"], row["length"], row["replication"]) for row in rows]

    url = f"hdfs://{name_nodes(stored.env)[0]}/{stored.name}"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        named = ["--webhdfs", f"http://127.0.0.1:{closed.getsockname()[1]}"]
        options = ["--format", "json", *(named if web_address == "refused" else [])]
        done = cli.run("blocks", url, *options, env=without_configuration(stored.env))
    rows = of_type(map(json.loads, done.stdout.splitlines()), "block")
    assert places(rows) == places(of_type(cli.rows("blocks", url, env=stored.env), "block"))
    assert all((row["id"], row["hosts"]) == (None, []) for row in rows)
    assert done.stderr.count(b"--webhdfs") == 1


def test_a_gateway_without_block_ids_still_gives_hosts(cli, stored, fsck):
    name_node = stored.env["RECSPAN_TEST_WEBHDFS"].replace("webhdfs", "http")

    class Gateway(BaseHTTPRequestHandler):
        def do_GET(self):
            refused = "op=GET_BLOCK_LOCATIONS" in self.path
            refusal = b'{"RemoteException": {"exception": "IllegalArgumentException"}}'
            body = refusal if refused else fetch("GET", name_node + self.path)
            self.send_response(400 if refused else 200)
            self.end_headers()
            self.wfile.write(body)

    with serving(Gateway) as host:
        found = blocks(cli, f"{stored.url}/two", "--webhdfs", f"http://{host}", env=stored.env)
    assert found == [(None, *block[1:]) for block in fsck["two"]]


def test_a_standby_on_its_own_is_named_as_the_cause(cli, stored):
    url = f"hdfs://{name_nodes(stored.env)[1]}/{stored.name}/one"
    error = failure(cli, "stats", url, "--timeout", 1, env=without_configuration(stored.env))
    assert "no active NameNode" in error["message"]


def test_a_name_node_that_hangs_is_passed_over(cli, stored, fsck):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        options = [
            "--timeout=2",
            "--hadoop-conf=dfs.ha.namenodes.recspan=hung,nn1,nn2",
            f"--hadoop-conf=dfs.namenode.rpc-address.recspan.hung={address}",
            f"--hadoop-conf=dfs.namenode.http-address.recspan.hung={address}",
        ]
        assert blocks(cli, f"{stored.url}/one", *options, env=stored.env) == fsck["one"]


def test_permissions_follow_the_user_name(cli, folder):
    folder.put("private", b"a\n", permission=600)
    folder.put("closed/file", b"a\n")
    folder.call("PUT", "closed", "SETPERMISSION", permission=700)
    for root in [folder.url, folder.web_url]:
        for name in ["private", "closed", "closed/file"]:
            env = folder.env | {"HADOOP_USER_NAME": "stranger"}
            error = failure(cli, "stats", f"{root}/{name}", env=env)
            assert error["kind"] == "permission_denied"
            assert "user=stranger" in error["message"]
        rows = cli.rows("stats", root, env=folder.env | {"HADOOP_USER_NAME": "owner"})
        assert of_type(rows, "total")[0]["records"] == 2


def test_a_lost_block_is_an_error_at_its_offset(cli, services, folder):
    folder.put("file", SMALL, blocksize=1024)
    services.run("lose-block", f"/{folder.name}/file", 3)
    error = failure(cli, "stats", f"{folder.url}/file", env=folder.env)
    assert error["offset"] == 3 * 1024
    assert "fsck" in error["message"]
    # A DataNode that serves WebHDFS keeps looking for the block, and says nothing meanwhile.
    error = failure(cli, "stats", f"{folder.web_url}/file", "--timeout", 1, env=folder.env)
    assert "fsck" in error["message"]


def test_an_untrusted_certificate_is_refused(cli, stored):
    url = f"{stored.env['RECSPAN_TEST_SWEBHDFS']}/{stored.name}/one"
    assert "SSL_CERT_FILE" in failure(cli, "stats", url, env=stored.env)["message"]


def test_new_files_follow_the_settings(cli, folder, public_path):
    (public_path / "file").write_bytes(SMALL)
    settings = ["dfs.blocksize=8k", "dfs.replication=2", "fs.permissions.umask-mode=027"]
    options = ["--max-length", "1m", *(f"--hadoop-conf={setting}" for setting in settings)]
    for name, root in {"rpc": folder.url, "web": folder.web_url}.items():
        env = folder.env | {"HADOOP_USER_NAME": "owner"}
        cli.run("clean", public_path / "file", "--out", f"{root}/{name}", *options, env=env)
        made = json.loads(folder.call("GET", f"{name}/file", "GETFILESTATUS"))["FileStatus"]
        assert (made["blockSize"], made["replication"], made["permission"]) == (8192, 2, "640")


def start(stack, cli, *arguments, env):
    command = [cli.program, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = stack.enter_context(subprocess.Popen(command, env=env, **pipes))
    stack.callback(process.kill)
    return process


def pause_mid_scan(process):
    """Stops the process once it has connections to DataNodes."""
    sockets = 0
    while sockets < 3:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)
        with suppress(FileNotFoundError):
            links = map(Path.readlink, Path(f"/proc/{process.pid}/fd").iterdir())
            sockets = sum(link.name.startswith("socket:") for link in links)
    process.send_signal(signal.SIGSTOP)


def test_a_file_that_is_replaced_mid_scan_is_an_error(cli, folder):
    content = big_content(0, 60 * MIB)
    folder.put("file", content, replication=1, blocksize=4 * MIB)
    folder.put("other", content.upper(), replication=1)
    with ExitStack() as stack:
        scans = []
        # Small segments make the scans slow enough to be caught.
        for root, segment in [(folder.url, "64k"), (folder.web_url, "2m")]:
            options = ["--threads", 2, "--segment-size", segment]
            scans.append(start(stack, cli, "stats", f"{root}/file", *options, env=folder.env))
            pause_mid_scan(scans[-1])
        destination = f"/{folder.name}/file"
        folder.call("PUT", "other", "RENAME", destination=destination, renameoptions="OVERWRITE")
        for scan in scans:
            scan.send_signal(signal.SIGCONT)
        for scan in scans:
            assert b"changed while it was being read" in scan.communicate(timeout=60)[1]
            assert scan.returncode == 2


def test_stopped_data_nodes_and_a_failover_change_no_result(cli, services, stored, fsck):
    env, urls = stored.env, [f"{root}/big" for root in (stored.url, stored.web_url)]
    expected = figures(cli.rows("stats", urls[0], env=env))
    whole, rest = divmod(BIG_SIZE, len(LINES))
    assert expected[0]["records"] == whole * 999 + len(LINES[:rest].splitlines())
    step = 30 * MIB
    with ExitStack() as stack:
        # A full pipe holds each of these in the middle of the first block.
        readers = [start(stack, cli, "read", url, f"--split=0+{5 * step}", env=env) for url in urls]
        offsets = iter(range(0, BIG_SIZE, step))

        def read_on():
            content = big_content(next(offsets), step)
            for reader in readers:
                got = reader.stdout.read(step)
                assert len(got) == step, reader.stderr.read()
                assert (got == content) is True

        read_on()
        scans = []
        for url in urls:
            scans.append(start(stack, cli, "stats", url, "--format", "json", env=env))
            pause_mid_scan(scans[-1])
        services.run("failover")
        stack.callback(services.run, "failover")
        # Whichever DataNode a reader is using, it is stopped under it.
        for node in range(3):
            with ExitStack() as stopped:
                services.run("stop-datanode", node)
                stopped.callback(services.run, "start-datanode", node)
                read_on()
                for scan in scans if node == 0 else []:
                    scan.send_signal(signal.SIGCONT)
                    output, errors = scan.communicate(timeout=120)
                    assert scan.returncode == 0, errors
                    assert figures([json.loads(output)]) == expected
        read_on()
        assert [reader.wait(timeout=60) for reader in readers] == [0, 0]
        for url in urls:
            assert [row[:2] for row in blocks(cli, url, env=env)] == [b[:2] for b in fsck["big"]]

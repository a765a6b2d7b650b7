"""Credentials and traffic of object stores, against a real S3 server.

Every endpoint here, also each cloud's metadata address, is a server on loopback.
"""

import gzip
import json
import os
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

import pytest

from harness import of_type, write_sparse
from stores import GcsFolder, S3Folder, answering, failure, relay, serving

BIG = (b"x" * 99 + b"\n") * 400_000


@pytest.fixture(scope="module")
def bucket(s3_env):
    bucket = S3Folder(s3_env)
    bucket.put_all({"a.txt": b"one\ntwo\n", "big.txt": BIG})
    return bucket


@pytest.fixture
def keys(s3_env):
    return s3_env["AWS_ACCESS_KEY_ID"], s3_env["AWS_SECRET_ACCESS_KEY"]


@pytest.fixture
def cloud(keys):
    """Stands in for the three metadata services, and for Google's and Azure's stores."""
    asked = []
    role = {"AccessKeyId": keys[0], "SecretAccessKey": keys[1], "Token": ""}
    token = {"access_token": "from-metadata", "expires_in": 3600, "expires_on": "4102444800"}
    credentials = json.dumps(role | token | {"Expiration": "2100-01-01T00:00:00Z"})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            body = "word" if self.path.endswith(("api/token", "credentials/")) else credentials
            self.send_response(403 if self.path.startswith("/store") else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        do_PUT = do_HEAD = do_GET

    with serving(Handler) as host:
        yield host, asked


@pytest.fixture
def bare(s3_env, cloud, tmp_path):
    """An environment with every endpoint, and no credentials."""
    host, _ = cloud
    return {
        "HOME": str(tmp_path),
        "AWS_ENDPOINT_URL": s3_env["AWS_ENDPOINT_URL"],
        "AWS_METADATA_ENDPOINT": f"http://{host}",
        "GOOGLE_BASE_URL": f"http://{host}/store",
        "GCE_METADATA_HOST": host,
        "GCE_METADATA_IP": host,
        "AZURE_STORAGE_ENDPOINT": f"http://{host}/store",
        "AZURE_MSI_ENDPOINT": f"http://{host}/identity",
    }


def records(cli, bucket, *options, env, scheme="s3"):
    (row,) = cli.rows("stats", f"{scheme}://{bucket.name}/a.txt", *options, env=env)
    return row["records"]


def settings(values):
    return [f"--hadoop-conf=fs.s3a.{key}={value}" for key, value in values.items()]


OTHER_CLOUDS = ["gs://bucket/a.txt", "abfss://files@account.dfs.core.windows.net/a.txt"]


@pytest.mark.parametrize("url", ["s3://bucket/a.txt", *OTHER_CLOUDS])
def test_without_credentials_nothing_is_asked_and_the_choices_are_listed(cli, bare, cloud, url):
    blanks = ["AWS_ACCESS_KEY_ID", "GOOGLE_APPLICATION_CREDENTIALS", "AZURE_STORAGE_ACCOUNT_KEY"]
    env = bare | dict.fromkeys(blanks, "") | {"RECSPAN_INSTANCE_CREDENTIALS": "0"}
    error = failure(cli, "stats", url, env=env)
    assert error["kind"] == "credentials"
    assert "--anonymous" in error["message"]
    assert "--instance-credentials" in error["message"]
    assert cloud[1] == []


def test_s3_uses_instance_credentials_when_asked(cli, bucket, bare, cloud):
    assert records(cli, bucket, "--instance-credentials", env=bare) == 2
    assert records(cli, bucket, env=bare | {"RECSPAN_INSTANCE_CREDENTIALS": "1"}) == 2
    assert [path for path, _ in cloud[1]].count("/latest/api/token") == 2


@pytest.mark.parametrize("url", OTHER_CLOUDS)
def test_other_clouds_use_instance_credentials_when_asked(cli, bare, cloud, url):
    error = failure(cli, "stats", url, "--instance-credentials", env=bare)
    assert cloud[1][-1][1] == "Bearer from-metadata"
    assert "from-metadata" not in error["output"]


@pytest.mark.parametrize("url", OTHER_CLOUDS)
def test_other_clouds_send_nothing_when_anonymous(cli, bare, cloud, url):
    assert failure(cli, "stats", url, "--anonymous", env=bare)["kind"] == "permission_denied"
    assert {(path[:6], authorization) for path, authorization in cloud[1]} == {("/store", None)}


def test_anonymous_access(cli, s3_env, bare):
    public = S3Folder(s3_env)
    public.put("a.txt", b"one\ntwo\n")
    error = failure(cli, "stats", f"{public.url}/a.txt", "--anonymous", env=bare)
    assert error["kind"] == "permission_denied"
    public.publish()
    assert records(cli, public, "--anonymous", env=bare) == 2
    assert records(cli, public, env=bare | {"RECSPAN_ANONYMOUS": "1"}) == 2


def test_profiles(cli, bucket, bare, keys, tmp_path):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/credentials").write_text(
        "\ufeff[default]\r\naws_access_key_id = nobody\r\naws_secret_access_key = wrong\r\n"
        f"; a comment\r\n[work]\r\naws_access_key_id={keys[0]}\r\naws_secret_access_key={keys[1]}"
    )
    (tmp_path / ".aws/config").write_text(
        "[profile work]\nregion = us-east-1\nsts =\n  aws_session_token = nested\n"
        "[profile single-sign-on]\nsso_session = company\n"
    )
    assert records(cli, bucket, env=bare | {"AWS_PROFILE": "work"}) == 2
    causes = {"": "InvalidAccessKeyId", "typo": "has no keys", "single-sign-on": "export-cred"}
    for profile, cause in causes.items():
        error = failure(cli, "stats", bucket.url, env=bare | {"AWS_PROFILE": profile})
        assert error["kind"] == "credentials"
        assert cause in error["message"]


def test_hadoop_settings_win_and_a_bucket_s_own_win_over_those(cli, bucket, bare, cloud, keys):
    env = bare | {
        "AWS_ACCESS_KEY_ID": "nobody",
        "AWS_SECRET_ACCESS_KEY": "wrong",
        "AWS_ENDPOINT_URL": f"http://{cloud[0]}/store",
    }
    right = {
        "access.key": keys[0],
        "secret.key": keys[1],
        "endpoint": urlsplit(bucket.web_url).netloc,
        "endpoint.region": "us-east-1",
        "connection.ssl.enabled": "false",
        "path.style.access": "true",
    }
    assert records(cli, bucket, *settings(right), env=env, scheme="s3a") == 2
    own = {f"bucket.{bucket.name}.{key}": value for key, value in right.items()}
    general = {"access.key": "nobody", "secret.key": "wrong", "endpoint": f"http://{cloud[0]}"}
    assert records(cli, bucket, *settings(general | own), env=env, scheme="s3a") == 2
    assert cloud[1] == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"AWS_SECRET_ACCESS_KEY": "hunter2"},
        {"AWS_SESSION_TOKEN": "hunter2"},
        {"AWS_SESSION_TOKEN": "hunter2\nhunter2"},
        {"AWS_SECRET_ACCESS_KEY": ""},
    ],
)
def test_wrong_credentials_are_named_as_the_cause_and_never_shown(cli, bucket, bare, keys, wrong):
    env = bare | {"AWS_ACCESS_KEY_ID": keys[0], "AWS_SECRET_ACCESS_KEY": keys[1]} | wrong
    error = failure(cli, "stats", f"{bucket.url}/a.txt", env=env)
    assert error["kind"] == "credentials"
    assert "hunter2" not in error["output"]
    assert keys[1] not in error["output"]


def test_a_missing_bucket_is_named_as_the_cause(cli, s3_env):
    assert "no such bucket" in failure(cli, "stats", "s3://absent/a.txt", env=s3_env)["message"]


@contextmanager
def counting_relay(url):
    """Gives the URL of a relay to the server, and the sizes of what the server sent through it."""
    sizes = []

    def copy(source, target, sizes):
        with suppress(OSError), target:
            while data := source.recv(1 << 16):
                sizes.append(len(data))
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def accept(listener):
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                server = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port))
                for arguments in [(client, server, []), (server, client, sizes)]:
                    threading.Thread(target=copy, args=arguments, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", sizes


def test_stats_fetches_each_byte_once_and_read_only_what_is_near(cli, bucket):
    url = f"{bucket.url}/big.txt"
    with counting_relay(bucket.web_url) as (counting, sizes):
        env = bucket.env | {"AWS_ENDPOINT_URL": counting}
        assert cli.rows("stats", url, "--threads", 4, env=env)[0]["records"] == 400_000
        assert 0 < sum(sizes) - len(BIG) < 10_000
        sizes.clear()
        assert cli.run("read", url, "--split=1050+200", env=env).stdout == BIG[:200]
        assert sum(sizes) < len(BIG) / 2


def test_a_killed_clean_leaves_nothing_under_the_final_name(cli, bucket, tmp_path):
    source = write_sparse(tmp_path / "long", 1 << 30)
    command = [cli.program, "clean", source, "--max-length", "2g", "--out", f"{bucket.url}/killed"]
    with subprocess.Popen(command, env=bucket.env) as clean:
        while b"<Key>killed/long" not in bucket.call("GET", "", query="uploads="):
            assert clean.poll() is None
        clean.kill()
    listing = bucket.call("GET", "", query="list-type=2&prefix=killed%2F")
    # The hidden file by which a run claims its folder may stay.
    assert listing.count(b"<Key>") == listing.count(b"<Key>killed/.recspan-run-")


def clean_into(cli, out, content, *options, env, tmp_path, name="a.txt", status=0):
    (tmp_path / name).write_bytes(content)
    options = ["--max-length", 1000, "--out", out, *options]
    return cli.run("clean", tmp_path / name, *options, env=env, status=status)


PARTS = BIG[:9_000_000]


@pytest.mark.parametrize(("code", "status"), [("InternalError", 0), ("InvalidPart", 2)])
def test_a_failure_inside_a_200_is_seen(cli, bucket, tmp_path, code, status):
    failures = [f"<?xml version='1.0'?>\n  <Error><Code>{code}</Code></Error>".encode()]

    def answer(request):
        if request.command == "POST" and "uploadId=" in request.path and failures:
            return 200, {}, failures.pop()
        return relay(request, bucket.web_url)

    # The reply to a success holds this name, which has the word in it too.
    with answering(answer) as host:
        env = bucket.env | {"AWS_ENDPOINT_URL": f"http://{host}"}
        out = f"{bucket.url}/{code}"
        done = clean_into(cli, out, PARTS, env=env, tmp_path=tmp_path, status=status)
    assert not failures
    if status:
        assert b"(InvalidPart)" in done.stderr
    else:
        assert bucket.get(f"{code}/a.txt") == PARTS


@pytest.mark.parametrize("was_joined", [True, False])
def test_an_upload_that_is_gone_counts_only_if_its_object_is_there(
    cli, bucket, tmp_path, was_joined
):
    completions = []

    def answer(request):
        if request.command != "POST" or "uploadId=" not in request.path:
            return relay(request, bucket.web_url)
        completions.append(request.path)
        if len(completions) > 1:
            return 404, {}, b"<Error><Code>NoSuchUpload</Code></Error>"
        if was_joined:
            relay(request, bucket.web_url)
        return 503, {}, b""

    with answering(answer) as host:
        env = bucket.env | {"AWS_ENDPOINT_URL": f"http://{host}"}
        out, status = f"{bucket.url}/gone-{was_joined}", 0 if was_joined else 2
        done = clean_into(cli, out, PARTS, env=env, tmp_path=tmp_path, status=status)
    assert len(completions) == 2
    if was_joined:
        assert bucket.get("gone-True/a.txt") == PARTS
    else:
        assert b"no longer has the upload" in done.stderr


def test_sigterm_aborts_an_upload_whose_parts_are_slow(cli, bucket, tmp_path):
    stalled, released, aborts = threading.Event(), threading.Event(), []

    def answer(request):
        if "partNumber=" in request.path:
            stalled.set()
            released.wait(60)
            return 503, {}, b""
        reply = relay(request, bucket.web_url)
        if request.command == "DELETE" and "uploadId=" in request.path:
            aborts.append(reply[0])
        return reply

    (tmp_path / "a.txt").write_bytes(PARTS)
    with answering(answer) as host:
        env = os.environ | bucket.env | {"AWS_ENDPOINT_URL": f"http://{host}"}
        command = [cli.program, "shard", tmp_path / "a.txt", "--parts=1"]
        with subprocess.Popen([*command, "--out", f"{bucket.url}/slow"], env=env) as process:
            assert stalled.wait(60)
            process.terminate()
            assert process.wait(60) == -signal.SIGTERM
        released.set()
    assert aborts == [204]


def test_google_s_upload_is_taken_by_a_server_of_the_same_protocol(cli, s3_env, bare, tmp_path):
    bucket = S3Folder(s3_env)
    bucket.publish("s3:*")
    env = bare | {"GOOGLE_BASE_URL": s3_env["AWS_ENDPOINT_URL"]}
    clean_into(cli, f"gs://{bucket.name}/out", PARTS, "--anonymous", env=env, tmp_path=tmp_path)
    assert (bucket.get("out/a.txt"), bucket.get("out/_SUCCESS")) == (PARTS, b"")


def test_google_s_objects_are_decoded(cli, gcs_env, tmp_path):
    bucket, text = GcsFolder(gcs_env), BIG[:100_000]
    for name in ["in/a.txt", "in/b.txt.gz"]:
        bucket.put(name, gzip.compress(text), contentEncoding="gzip")
    # More than are asked for their encoding at once.
    bucket.put_all({f"in/{number}.txt": text for number in range(20)})
    for pattern, count in [("in", 22), ("in/*", 22), ("in/{a.txt,b.txt.gz}", 2)]:
        rows = cli.rows("stats", f"{bucket.url}/{pattern}", env=gcs_env)
        assert [row["records"] for row in of_type(rows, "file")] == [1000] * count
    cli.run("clean", f"{bucket.url}/in", "--max-length=1k", "--out", tmp_path / "o", env=gcs_env)
    assert (tmp_path / "o/a.txt").read_bytes() == text


@pytest.mark.parametrize(
    ("key", "pattern"),
    [("d/odd/", ""), ("d/odd/", "d/*"), ("d/", "d"), ("/odd", ""), ("/odd", "*")],
)
def test_a_key_with_a_slash_at_an_end_is_named_as_the_cause(cli, gcs_env, key, pattern):
    bucket = GcsFolder(gcs_env)
    bucket.put_all({key: b"lost\n", "d/a.txt": b"read\n"})
    rows = cli.rows("stats", f"{bucket.url}/{pattern}", env=gcs_env, status=2)
    assert [row["path"] for row in of_type(rows, "file")] == [f"{bucket.url}/d/a.txt"]
    (error,) = of_type(rows, "error")
    assert "starts or ends with `/`" in error["message"]

//! Faults that a real server does not produce on demand, over HTTP and S3.
//! In each script, the first request asks for the file's status.
#![cfg(all(feature = "hdfs", feature = "object-stores"))]

mod server;

use std::io::Read;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use recspan_source::{Entry, Error, ErrorKind, Storage, StorageOptions};
use server::Step::*;
use server::{SIZE, Server, Step, content};

const SECRET: &str = "hunter2";
const SCHEMES: [&str; 2] = ["http", "s3"];
const BUSY: Step = Refuse(
    "503 Service Unavailable",
    "<Error><Code>SlowDown</Code></Error>",
);

fn storage(server: SocketAddr, seconds: f32) -> Storage {
    let mut options = StorageOptions::default();
    options.timeout = Some(Duration::from_secs_f32(seconds));
    let endpoint = format!("http://{server}");
    for (key, value) in [
        ("endpoint", &*endpoint),
        ("access.key", "key"),
        ("secret.key", SECRET),
        ("session.token", SECRET),
    ] {
        options
            .hadoop_conf
            .insert(format!("fs.s3a.{key}"), value.into());
    }
    Storage::new(options)
}

fn url(scheme: &str, server: SocketAddr) -> String {
    match scheme {
        "s3" => "s3://bucket/a.txt".into(),
        "http" => format!("http://user:{SECRET}@{server}/a.txt?signature={SECRET}"),
        _ => format!("{scheme}://{server}/a.txt"),
    }
}

fn entry(scheme: &str, server: SocketAddr, seconds: f32) -> Result<Entry, Error> {
    storage(server, seconds).entry(url(scheme, server).as_ref())
}

fn drain(mut reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader
        .read_to_end(&mut bytes)
        .map_err(|error| error.downcast::<Error>().unwrap())?;
    Ok(bytes)
}

fn download(scheme: &str, server: &Server) -> Result<Vec<u8>, Error> {
    drain(entry(scheme, server.address, 1.0)?.stream()?)
}

#[track_caller]
fn assert_fails<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) -> Error {
    let error = result.err().expect("no error");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
    assert!(!format!("{error:?}").contains(SECRET), "{error}");
    error
}

#[test]
fn a_burst_of_503s_changes_nothing() {
    for scheme in SCHEMES {
        let server = Server::start(&[BUSY, BUSY, Serve, BUSY, BUSY, BUSY, Serve]);
        assert!(download(scheme, &server).unwrap() == content());
        // Over HTTP, one more request sees whether the file is still the same.
        assert_eq!(server.requests().len(), 7 + usize::from(scheme == "http"));
    }
}

#[test]
fn endless_503s_end_in_an_error() {
    for scheme in SCHEMES {
        assert_fails(
            download(scheme, &Server::start(&[BUSY])),
            ErrorKind::Network,
            "503",
        );
    }
}

#[test]
fn a_cut_or_stalled_body_is_resumed_where_it_stopped() {
    for scheme in SCHEMES {
        let server = Server::start(&[
            Serve,
            CutAfter(1000),
            StallAfter(70_000),
            CutAfter(0),
            Serve,
        ]);
        let source = entry(scheme, server.address, 1.0).unwrap().open().unwrap();
        assert!(drain(source.range(5..200_000).unwrap()).unwrap() == content()[5..200_000]);
        let asked: Vec<_> = server
            .requests()
            .into_iter()
            .skip(1)
            .flat_map(|request| request.range)
            .collect();
        assert_eq!(asked, [5, 1005, 71_005, 71_005].map(|start| start..200_000));
    }
}

#[test]
fn progress_renews_the_retries() {
    for scheme in SCHEMES {
        assert!(download(scheme, &Server::start(&[CutAfter(SIZE / 10)])).unwrap() == content());
    }
}

#[test]
fn a_body_that_is_always_cut_fails_at_its_offset_and_later_ranges_fail_at_once() {
    for scheme in SCHEMES {
        let server = Server::start(&[Serve, CutAfter(1234), CutAfter(0)]);
        let source = entry(scheme, server.address, 1.0).unwrap().open().unwrap();
        let error = assert_fails(
            drain(source.range(0..5000).unwrap()),
            ErrorKind::Network,
            "broke",
        );
        assert_eq!(error.offset(), Some(1234));
        let requests = server.requests().len();
        assert_fails(
            drain(source.range(5000..6000).unwrap()),
            ErrorKind::Network,
            "broke",
        );
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn a_silent_server_times_out() {
    for scheme in ["http", "s3", "webhdfs", "hdfs"] {
        let server = Server::start(&[Silence]);
        assert_fails(
            entry(scheme, server.address, 0.2),
            ErrorKind::Timeout,
            "--timeout",
        );
    }
}

#[test]
fn a_refused_connection_is_an_error() {
    // An accepted connection keeps its port bound once the listener is gone. The kernel gives such
    // a port to no other listener, and to no client, which could then connect to itself.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = listener.local_addr().unwrap();
    let _both_ends = (
        TcpStream::connect(closed).unwrap(),
        listener.accept().unwrap(),
    );
    drop(listener);
    for scheme in ["http", "s3", "webhdfs", "swebhdfs", "hdfs"] {
        assert_fails(entry(scheme, closed, 0.5), ErrorKind::Network, "refused");
    }
}

#[test]
fn a_file_that_changes_is_an_error() {
    let changes = [
        Replaced,
        Refuse("412 Precondition Failed", ""),
        Refuse("404 Not Found", ""),
    ];
    for scheme in SCHEMES {
        for change in changes {
            let server = Server::start(&[Serve, CutAfter(10), change]);
            let error = assert_fails(download(scheme, &server), ErrorKind::Changed, "changed");
            assert_eq!(error.offset(), Some(10));
            assert_eq!(
                server.requests()[1].head.contains("if-match: \"one\""),
                scheme == "s3"
            );
        }
    }
}

#[test]
fn a_change_after_the_last_request_is_found() {
    for scheme in SCHEMES {
        let server = Server::start(&[Serve, Serve, Serve, Replaced]);
        let source = entry(scheme, server.address, 5.0).unwrap().open().unwrap();
        drain(source.range(0..10).unwrap()).unwrap();
        source.check_unchanged().unwrap();
        assert_fails(source.check_unchanged(), ErrorKind::Changed, "replaced");
    }
    let server = Server::start(&[Serve, Serve, Replaced]);
    assert_fails(download("http", &server), ErrorKind::Changed, "replaced");
}

#[test]
fn a_link_that_expires_during_the_download_is_no_change() {
    let server = Server::start(&[Serve, Serve, Refuse("403 Forbidden", "")]);
    assert!(download("http", &server).unwrap() == content());
}

#[test]
fn a_server_that_ignores_range_is_read_in_one_pass() {
    // A file with a version is asked for it again at the end.
    for (step, size, requests) in [
        (IgnoreRange, Some(SIZE as u64), 2),
        (Chunked { complete: true }, None, 1),
    ] {
        let server = Server::start(&[step]);
        let entry = entry("http", server.address, 5.0).unwrap();
        assert_eq!(entry.size(), size);
        assert_eq!(entry.open().unwrap().size(), None);
        assert!(drain(entry.stream().unwrap()).unwrap() == content());
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn without_range_a_cut_is_resumed_only_if_the_version_is_known() {
    let server = Server::start(&[IgnoreRangeAndCutAfter(100_000), IgnoreRange]);
    assert!(download("http", &server).unwrap() == content());
    let server = Server::start(&[Chunked { complete: false }]);
    assert_fails(
        download("http", &server),
        ErrorKind::Network,
        "cannot be resumed",
    );
}

#[test]
fn a_range_that_is_answered_with_the_whole_file_is_cut_out_of_it() {
    let server = Server::start(&[Serve, IgnoreRange]);
    let source = entry("http", server.address, 5.0).unwrap().open().unwrap();
    assert!(drain(source.range(99_999..200_001).unwrap()).unwrap() == content()[99_999..200_001]);
}

#[test]
fn a_refusal_names_its_cause_and_not_what_the_server_repeats() {
    let body = "<Error><Code>ExpiredToken</Code><Token-0>hunter2</Token-0></Error>";
    let server = Server::start(&[Refuse("403 Forbidden", body)]);
    assert_fails(
        download("s3", &server),
        ErrorKind::Credentials,
        "ExpiredToken",
    );
    assert_fails(
        download("http", &server),
        ErrorKind::PermissionDenied,
        "403",
    );
}

#[test]
fn s3_follows_a_bucket_to_its_region() {
    let moved = Refuse(
        "301 Moved Permanently\r\nx-amz-bucket-region: eu-south-9",
        "",
    );
    let server = Server::start(&[moved, Serve]);
    assert!(download("s3", &server).unwrap() == content());
    assert!(server.requests()[2].head.contains("/eu-south-9/s3/"));
}

#[test]
fn a_web_server_is_not_taken_for_a_name_node() {
    let server = Server::start(&[Serve]);
    assert_fails(download("webhdfs", &server), ErrorKind::Network, "web port");
}

#[test]
fn a_url_is_shown_without_its_secrets() {
    let server = Server::start(&[Serve]);
    let entry = entry("http", server.address, 5.0).unwrap();
    assert_eq!(entry.path(), &*format!("http://{}/a.txt", server.address));
    assert_eq!(entry.address(), &*url("http", server.address));
    let head = &server.requests()[0].head;
    assert!(head.contains(SECRET) && head.contains("authorization: basic"));
}

#[test]
fn a_secret_in_the_wrong_place_is_refused_unseen() {
    let server = Server::start(&[Serve]);
    let (storage, host) = (storage(server.address, 1.0), server.address);
    for url in [
        format!("s3a://key:{SECRET}@bucket/a"),
        format!("s3a://key:{SECRET}/more@bucket/a"),
        format!("s3://bucket/a?X-Amz-Signature={SECRET}"),
        format!("hdfs://user:{SECRET}@{host}/a"),
        format!("webhdfs://{host}/a?delegation={SECRET}"),
        format!("http://localhost:{SECRET}/more@{host}/a"),
    ] {
        assert_fails(storage.entry(url.as_ref()), ErrorKind::InvalidInput, "");
    }
    let unknown = format!("ftp://user:{SECRET}@{host}/a");
    assert_fails(
        storage.entry(unknown.as_ref()),
        ErrorKind::Unsupported,
        "hdfs",
    );
    assert!(server.requests().is_empty());
}

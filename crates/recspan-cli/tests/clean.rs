//! `recspan clean` and `restore`.

mod common;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use common::{Run, Sandbox};
use serde_json::json;

const MANIFEST: &str = "out.quarantine/manifest.recspan";

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|child| child.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// A sandbox in which the file `a` has been cleaned into `out`.
fn cleaned(content: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::with("a", content);
    sandbox
        .run(&format!("clean a --out out {options}"))
        .exits(0);
    sandbox
}

#[test]
fn the_row_that_fails_a_load_goes_to_the_quarantine() {
    let sandbox = Sandbox::with("in/day=1/a.json", "{}\n{\"k\":\"xxxxxxxx\"}\n{}\n");
    assert_eq!(
        sandbox
            .json("clean in --max-length 10 --out out/")
            .exits(0)
            .row("file"),
        json!({"type": "file", "path": "in/day=1/a.json", "out": "out/day=1/a.json",
            "quarantine": "out.quarantine/records/day=1/a.json.quarantined", "rows": 2, "kept_records": 2, "kept_bytes": 6,
            "repaired_records": 0, "dropped_lines": 0,
            "quarantined_records": 1, "quarantined_lines": 1, "quarantined_bytes": 17, "rescued_records": 0})
    );
    assert_eq!(sandbox.read("out/day=1/a.json"), b"{}\n{}\n");
    assert_eq!(
        sandbox.read("out.quarantine/records/day=1/a.json.quarantined"),
        b"{\"k\":\"xxxxxxxx\"}\n"
    );
    assert_eq!(names(&sandbox.path("out")), ["_SUCCESS", "day=1"]);
}

#[test]
fn neighbours_do_not_fuse_and_the_manifest_says_so() {
    let sandbox = cleaned("a\rxxxxxx\n\nb\n", "--max-length 3");
    assert_eq!(sandbox.read("out/a"), b"a\r\n\nb\n");
    assert!(
        String::from_utf8(sandbox.read(MANIFEST))
            .unwrap()
            .contains("terminator_changed_to_crlf")
    );
}

#[test]
fn other_kinds_of_offender_are_taken_out() {
    let clean =
        |content, options| String::from_utf8(cleaned(content, options).read("out/a")).unwrap();
    assert_eq!(clean("\u{FEFF}xxxx\nb\n", "--max-length 3"), "\u{FEFF}b\n");
    assert_eq!(clean("AAAABBBB\n", "--record-length 4"), "AAAABBBB");
    assert_eq!(clean("h,i\n1,\"a\n2,b\n3,c\n", "--csv"), "h,i\n2,b\n3,c\n");
    assert_eq!(
        clean("1,\"a\n2,b\n3,c\n", "--csv --no-header"),
        "2,b\n3,c\n"
    );
    assert_eq!(
        clean(r#"{"a":"}{"}{"a":2}"#, "--max-length 12 --separate-json"),
        "{\"a\":\"}{\"}\n{\"a\":2}"
    );
}

#[test]
fn a_failed_input_leaves_no_file_and_no_success_marker() {
    let sandbox = Sandbox::with("in/a.csv", "a long header\n1\n");
    sandbox.write("in/b.csv", "h\n1\n");
    sandbox.write(
        "in/c.csv.gz",
        b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x09\0\xf6\xffh\n1\n",
    );
    sandbox
        .run("clean in --csv --max-length 5 --out out")
        .fails(&["in/a.csv", "header", "--no-header", "c.csv.gz", "truncated"]);
    assert_eq!(names(&sandbox.path("out")), ["b.csv"]);
    let run = sandbox
        .json("restore out --out back")
        .fails(&["in/a.csv is the only copy"]);
    assert_eq!(run.pick("file", "path"), json!([["back/b.csv"]]));
}

#[test]
fn only_changed_files_can_be_written() {
    let sandbox = Sandbox::with("in/good", "a\n");
    sandbox.write("in/late", "a\n".repeat(2_000_000) + "xx");
    sandbox
        .run("clean in --max-length 1 --only-changed --out out")
        .exits(0);
    assert_eq!(names(&sandbox.path("out")), ["_SUCCESS", "late"]);
    assert!(
        sandbox
            .run("restore out --out back")
            .exits(0)
            .stderr
            .contains("in/good is the original")
    );
    assert!(sandbox.read("back/late") == sandbox.read("in/late"));
}

#[test]
fn odd_names_come_back() {
    let sandbox = Sandbox::new();
    let (long, not_utf8) = ("n".repeat(255), Path::new(OsStr::from_bytes(b"\xff \n*")));
    for name in [Path::new(&long), not_utf8] {
        sandbox.write(Path::new("in").join(name), "a\nxx\n");
    }
    sandbox
        .run("clean in/* --max-length 1 --out out --quarantine q")
        .exits(0);
    sandbox
        .run("restore out --out back")
        .fails(&["no manifest", "--quarantine"]);
    sandbox
        .run("restore out --out back --quarantine q")
        .exits(0);
    for name in [Path::new(&long), not_utf8] {
        assert_eq!(sandbox.read(Path::new("back").join(name)), b"a\nxx\n");
    }
}

#[test]
fn harmful_places_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    ["in/a", "in/_SUCCESS", "other/a", "full/.x", "deep/a/b"]
        .iter()
        .for_each(|name| sandbox.write(name, "a\n"));
    symlink("in", sandbox.path("link")).unwrap();
    let refusals = [
        ("in --out full", "not empty"),
        ("in --out out --quarantine full", "not empty"),
        ("in --out link/out", "inside an input"),
        ("in --out out --quarantine in/q", "inside an input"),
        ("in --out out --quarantine out/q", "inside one another"),
        ("in/a --out other/a", "this is a file"),
        ("in other --out out", "both be written as a"),
        ("in deep --out out", "both be written as a"),
        ("in --hidden --out out", "--exclude _SUCCESS"),
        ("in --out out --csv --separate-json", "not for CSV"),
    ];
    for (arguments, cause) in refusals {
        sandbox.run(&format!("clean {arguments}")).fails(&[cause]);
        assert_eq!(
            names(&sandbox.path("")),
            ["deep", "full", "in", "link", "other"],
            "{arguments}"
        );
        assert_eq!(names(&sandbox.path("in")), ["_SUCCESS", "a"]);
    }
}

#[test]
fn restore_writes_nothing_from_damaged_parts() {
    let records = "out.quarantine/records/a.quarantined";
    let damages = [
        ("out/a", "a\n", "z\n", "checksum"),
        ("out/a", "b\n", "", "shorter"),
        ("out/a", "b\n", "b\nc\n", "longer"),
        (records, "xx", "xy", "checksum"),
        (
            MANIFEST,
            r#""name":"a""#,
            r#""name":"../escaped""#,
            "damaged",
        ),
        (
            MANIFEST,
            r#""version":3"#,
            r#""version":4"#,
            "later release",
        ),
    ];
    for (name, from, to, cause) in damages {
        let sandbox = cleaned("a\nxx\nb\n", "--max-length 1");
        sandbox.write(
            name,
            String::from_utf8(sandbox.read(name))
                .unwrap()
                .replace(from, to),
        );
        sandbox.run("restore out --out back").fails(&[name, cause]);
        assert!(names(&sandbox.path("back")).is_empty());
    }
}

#[test]
fn a_manifest_with_a_right_checksum_still_cannot_lead_outside() {
    for name in ["../a", "/a"] {
        let sandbox = cleaned("a\n", "");
        let manifest = String::from_utf8(sandbox.read(MANIFEST))
            .unwrap()
            .replace(r#""name":"a""#, &format!(r#""name":"{name}""#));
        let body = &manifest[..manifest.find(r#"{"type":"end""#).unwrap()];
        sandbox.write(
            MANIFEST,
            format!(
                "{body}{}\n",
                json!({"type": "end", "crc32": crc32fast::hash(body.as_bytes())})
            ),
        );
        sandbox
            .run("restore out --out deep/back")
            .fails(&["not a path inside"]);
        assert!(sandbox.files("deep").is_empty());
    }
}

#[test]
fn a_write_that_fails_or_kills_leaves_nothing_under_a_final_name() {
    // The limit on a file's size either fails the write, as a full disk does, or kills the process.
    for (trap, status) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let sandbox = Sandbox::with("a", "a\nxx\n".repeat(100) + &"a\n".repeat(1_000_000));
        let script = format!(
            "{trap} ulimit -c 0; ulimit -f 500; exec \"$0\" clean a --max-length 1 --out out"
        );
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_recspan")])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), status);
        for folder in ["out", "out.quarantine/records"] {
            assert!(
                names(&sandbox.path(folder))
                    .iter()
                    .all(|name| status.is_none() && name.starts_with('.'))
            );
        }
        if status.is_some() {
            Run::from(output).fails(&["out/a"]);
        }
    }
}

#[test]
fn a_write_that_fails_on_the_second_thread_fails_the_file() {
    // The limit is in blocks of 512 bytes. It is met in mid-file, and then in the last buffer.
    for blocks in [6000, 15_624] {
        let sandbox = Sandbox::with("a", "abcdefg\n".repeat(1_000_000));
        sandbox
            .shell(&format!(
                "trap '' XFSZ; ulimit -f {blocks}; recspan clean a --threads 2 --out out"
            ))
            .fails(&["out/a", "too large"]);
        assert_eq!(names(&sandbox.path("")), ["a"]);
    }
}

#[test]
fn a_quarantine_of_format_version_1_is_restored() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/quarantine-v1");
    let sandbox = Sandbox::new();
    symlink(fixture, sandbox.path("v1")).unwrap();
    for (folder, files) in [("lines", 4), ("csv", 1), ("fixed", 1)] {
        let run = sandbox
            .json(&format!("restore v1/{folder} --out {folder}"))
            .exits(0);
        assert_eq!(run.rows("file").len(), files);
        for name in names(&sandbox.path(folder)) {
            let content = |path: String| sandbox.run(&format!("read {path}")).exits(0).stdout;
            assert_eq!(
                content(format!("{folder}/{name}")),
                content(format!("v1/original/{folder}/{name}"))
            );
        }
    }
}

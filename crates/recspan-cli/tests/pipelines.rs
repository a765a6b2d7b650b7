//! `clean` as a filter, with a budget, and on damaged files.

mod common;

use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::path::Path;

use common::{Run, Sandbox};
use recspan_codec::{Codec, Container, Encoder};
use serde_json::json;

fn compressed(codec: Codec, content: &[u8]) -> Vec<u8> {
    let mut encoder = Encoder::new(codec, Container::Hadoop, Vec::new()).unwrap();
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

/// Gzip that ends after `content`, in the middle of a block.
fn truncated_gzip(content: &str) -> Vec<u8> {
    [
        b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\xff\xff\0\0",
        content.as_bytes(),
    ]
    .concat()
}

#[test]
fn a_filter_keeps_results_apart_and_can_be_undone() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .pipe(
            b"a\nxx\nb\n",
            "clean - --max-length 1 --out - --quarantine q --format json",
        )
        .exits(0);
    assert_eq!(run.text(), "a\nb\n");
    assert!(
        run.stderr
            .contains(r#""out":"-","quarantine":"q/records/stdin.quarantined""#)
    );
    assert_eq!(
        sandbox.files(""),
        [
            "q/manifest.recspan",
            "q/records/stdin.quarantined",
            "q/rejects.csv"
        ]
    );

    sandbox
        .pipe(b"a\n", "restore - --quarantine q --out back")
        .fails(&["shorter"]);
    sandbox
        .pipe(&run.stdout, "restore - --quarantine q --out back")
        .exits(0);
    assert_eq!(sandbox.read("back/stdin"), b"a\nxx\nb\n");
}

#[test]
fn a_filter_decompresses_and_restore_compresses_again() {
    let sandbox = Sandbox::with("a.gz", compressed(Codec::Gzip, b"a\nxx\n"));
    let run = sandbox
        .run("clean a.gz --max-length 1 --out - --quarantine q")
        .exits(0);
    assert_eq!(run.text(), "a\n");
    sandbox.write("saved.zst", compressed(Codec::Zstd, &run.stdout));
    sandbox
        .run("restore saved.zst --quarantine q --out back")
        .exits(0);
    assert_eq!(sandbox.run("read back/a.gz").exits(0).text(), "a\nxx\n");
}

#[test]
fn a_pipe_is_written_even_if_nothing_in_it_changes() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(b"a\n", "clean - --only-changed --out out")
        .exits(0);
    assert_eq!(sandbox.files("out"), ["_SUCCESS", "stdin"]);
}

#[test]
fn a_filter_that_cannot_work_is_refused() {
    let sandbox = Sandbox::with("in/a", "a\n");
    sandbox.write("in/b", "b\n");
    for (line, cause) in [
        ("clean in/a --out -", "--quarantine"),
        ("clean in --out - --quarantine q", "one input"),
        (
            "clean in/a --out - --quarantine q --resume",
            "--resume needs a folder",
        ),
        (
            "clean in/a --out - --quarantine q --only-changed",
            "--only-changed needs a folder",
        ),
        ("clean in/a --out out --quarantine -", "standard output"),
        (
            "clean in/a --out - --quarantine q >> in/a",
            "never modified",
        ),
        (
            "clean - --out - --quarantine q < in/a >> in/a",
            "never modified",
        ),
        (
            "clean in/a --out - --quarantine q >&-",
            "standard output is closed",
        ),
        (
            "clean in/a --out - --quarantine q 1< in/b",
            "cannot write to standard output",
        ),
    ] {
        sandbox.shell(&format!("recspan {line}")).fails(&[cause]);
        assert_eq!(sandbox.files(""), ["in/a", "in/b"], "{line}");
        assert_eq!(sandbox.read("in/a"), b"a\n");
    }
}

#[test]
fn a_reader_that_goes_away_fails_the_filter() {
    let sandbox = Sandbox::with("a", "a\n".repeat(1_000_000));
    let mut child = sandbox
        .command("clean a --out - --quarantine q")
        .spawn()
        .unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 2])
        .unwrap();
    Run::from(child.wait_with_output().unwrap()).fails(&["incomplete", "do not commit"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_record_from_a_pipe_is_not_held_in_memory() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("clean - --max-length 1k --out - --quarantine q --no-sync");
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    (0..150).for_each(|_| pipe.write_all(&[b'x'; 1 << 20]).unwrap());
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status
        .split_once("VmHWM:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap();
    assert!(peak.parse::<u64>().unwrap() < 64 << 10, "{peak} KiB");
    pipe.write_all(b"\nb\n").unwrap();
    drop(pipe);
    assert_eq!(
        Run::from(child.wait_with_output().unwrap()).exits(0).text(),
        "b\n"
    );
    let records = sandbox.path("q/records/stdin.quarantined");
    assert_eq!(records.metadata().unwrap().len(), (150 << 20) + 1);
}

#[test]
fn a_spill_that_fails_names_the_cure() {
    let sandbox = Sandbox::with("a", "x".repeat(6 << 20));
    sandbox
        .shell("cat a | TMPDIR=absent recspan clean - --out out")
        .fails(&["absent", "TMPDIR"]);
    sandbox
        .shell("TMPDIR=absent recspan clean a --out out")
        .exits(0);
}

#[test]
fn a_budget_is_for_the_whole_run() {
    let sandbox = Sandbox::with("in/a", "xx\n".repeat(29));
    sandbox.write("in/b", "a\n".repeat(10_000 - 29));
    for (most, allowed, status) in [
        ("29", 29, 0),
        ("28", 28, 1),
        ("0.29%", 29, 0),
        ("0.289%", 28, 1),
        ("0", 0, 1),
        ("100%", 10_000, 0),
    ] {
        let budget = json!({"type": "budget", "records": 10_000, "rejected_records": 29,
            "allowed_records": allowed, "faulty_files": 0, "within": status == 0});
        for command in ["check".to_owned(), format!("clean --out {most}")] {
            let run = sandbox.json(&format!("{command} in --max-length 1 --max-rejects {most}"));
            assert_eq!(run.exits(status).row("budget"), budget);
        }
        assert_eq!(sandbox.path(most).join("_SUCCESS").exists(), status == 0);
    }
    sandbox
        .shell("recspan restore 28 --out back && diff -r in back")
        .exits(0);
    sandbox
        .run("clean in --max-length 1 --max-rejects 29 --out 28 --resume")
        .exits(0);
    assert_eq!(sandbox.files("28"), ["_SUCCESS", "a", "b"]);
    sandbox
        .run("clean in/a --max-length 1 --max-rejects 28 --out - --quarantine q")
        .exits(1);
    for wrong in ["-1", "1.5", "101%", "nan%", "%"] {
        sandbox
            .run(&format!("check in --max-rejects={wrong}"))
            .fails(&["0.1%"]);
    }
}

#[test]
fn no_budget_covers_a_whole_file() {
    let sandbox = Sandbox::with("cut.gz", truncated_gzip("a\nb"));
    let budget = |line: &str, status| {
        let run = sandbox
            .json(&format!("{line} --max-rejects 100%"))
            .exits(status);
        assert_eq!(
            run.pick("budget", "faulty_files within"),
            json!([[1, false]])
        );
    };
    budget("check cut.gz", 2);
    budget("clean cut.gz --salvage --out out", 1);
}

#[test]
fn salvage_keeps_only_whole_records() {
    for (readable, options, kept) in [
        ("a\nb\ncu", "", "a\nb\n"),
        ("a\nb\n", "", "a\nb\n"),
        ("a\nb\n", "--only-changed", "a\nb\n"),
        ("cu", "", ""),
        ("a||b|", "--delimiter ||", "a||"),
        ("AABBC", "--record-length 2", "AABB"),
        ("h,i\n1,a\n2,b", "--csv", "h,i\n1,a\n"),
        ("h,i\n1,a\n2,\"b\n3,c\n4,d\n", "--csv", "h,i\n1,a\n"),
        ("h,i\n1,a\n2,\"b\"", "--csv", "h,i\n1,a\n"),
        ("{}\n12", "--jsonl", "{}\n"),
    ] {
        let sandbox = Sandbox::with("a.gz", truncated_gzip(readable));
        let run = sandbox
            .json(&format!("clean a.gz --salvage --out out {options}"))
            .exits(i32::from(kept.is_empty() || readable.ends_with("4,d\n")));
        assert_eq!(run.row("file")["salvaged"], true);
        assert!(
            run.stderr.contains("is truncated at byte")
                && run.stderr.contains("no checksum covered")
        );
        assert_eq!(
            sandbox.shell("gzip -dc out/a.gz").exits(0).text(),
            kept,
            "{readable:?}"
        );

        let run = sandbox.json("restore out --out back").exits(0);
        assert!(run.stderr.contains("not the whole") && run.row("file")["salvaged"] == true);
        assert_eq!(
            sandbox.shell("gzip -dc back/a.gz").exits(0).text(),
            readable
        );
    }
}

#[test]
fn salvage_says_how_far_checksums_reach() {
    let whole = compressed(Codec::Gzip, b"a\nb\n");
    let sandbox = Sandbox::with("a.gz", [whole.clone(), truncated_gzip("c\nd")].concat());
    sandbox.write("sound.gz", whole);
    sandbox.write("text.gz", "not compressed at all\n");
    let run = sandbox
        .json("clean a.gz sound.gz text.gz --salvage --out out")
        .fails(&["what follows byte 4 of the content", "text.gz"]);
    assert_eq!(
        run.pick("file", "kept_records salvaged"),
        json!([[3, true], [2, null]])
    );
}

#[test]
fn a_quarantine_of_format_version_2_is_restored() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/quarantine-v2");
    let sandbox = Sandbox::new();
    symlink(fixture, sandbox.path("v2")).unwrap();
    let run = sandbox.json("restore v2/folder --out folder").fails(&[
        "folder/cut.txt.gz: this is not the whole",
        "in/same.txt is the original",
        "in/text.gz is the only copy",
        "absent: `clean` could not list this",
    ]);
    assert_eq!(run.rows("file").len(), 2);
    assert_eq!(sandbox.read("folder/fused.txt"), b"a\rxxxxxx\n\nb\n");
    assert_eq!(
        sandbox.run("read folder/cut.txt.gz").exits(0).text(),
        "a\nxxxxxx\ncu"
    );

    sandbox
        .run("restore v2/stream.txt --quarantine v2/stream.quarantine --out stream")
        .exits(0);
    assert_eq!(sandbox.read("stream/stdin"), b"a\nxxxxxx\nb\n");
}

#[test]
fn losing_most_rows_fails_and_blames_the_header() {
    let sandbox = Sandbox::with("a", "a,b\n1,2,3\n1,2,3\n1,2,3\n");
    let line = "clean a --engine postgres --csv --fields 2 --out out";
    let run = sandbox.json(line).exits(1);
    assert!(
        run.stderr
            .contains("the header has 2 fields, and most rows have 3")
    );
    assert_eq!(
        run.pick("budget", "records rejected_records within"),
        json!([[3, 3, false]])
    );
    assert_eq!(sandbox.files("out"), ["a"]);

    sandbox.write("half", "a,b\n1,2\n1,2,3\n");
    sandbox
        .run("clean half --engine postgres --csv --out kept")
        .exits(0);
}

#[test]
fn a_failed_stream_ends_in_bytes_that_no_loader_takes() {
    let sandbox = Sandbox::with("cut.gz", truncated_gzip("a\nb"));
    sandbox.write("a", "a\nxx\n");
    let is_spoiled = |run: &Run| {
        run.stdout
            .ends_with(b"\n\"\0\xFF recspan failed, so do not load this")
    };
    assert!(is_spoiled(
        &sandbox.run("clean cut.gz --out - --quarantine q").exits(2)
    ));
    let run = sandbox
        .run("clean a --max-length 1 --max-rejects 0 --out - --quarantine q")
        .exits(1);
    assert!(is_spoiled(&run) && run.stdout.starts_with(b"a\n\0"));
    sandbox
        .pipe(&run.stdout, "restore - --quarantine q --out back")
        .exits(0);
    assert_eq!(sandbox.read("back/a"), b"a\nxx\n");
}

#[test]
fn salvage_keeps_of_a_corrupt_file_only_what_a_checksum_covers() {
    // A stored block, so that the flipped bit decodes to a wrong row.
    let mut flipped = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x04\0\xfb\xffc\ne\n".to_vec();
    flipped.extend(
        [crc32fast::hash(b"c\nd\n"), 4]
            .map(u32::to_le_bytes)
            .concat(),
    );
    let damaged = [compressed(Codec::Gzip, b"a\nb\n"), flipped].concat();
    let sandbox = Sandbox::with("a.gz", &damaged);
    let salvage = "--salvage --out - --quarantine";
    assert_eq!(
        sandbox
            .run(&format!("clean a.gz {salvage} q"))
            .exits(0)
            .text(),
        "a\nb\n"
    );
    let forced = sandbox
        .run(&format!("clean a.gz --force {salvage} r"))
        .exits(0);
    assert_eq!(forced.text(), "a\nb\nc\ne\n");
    sandbox
        .pipe(&damaged, &format!("clean - --codec gzip {salvage} s"))
        .fails(&["save it to a file"]);
}

#[test]
fn the_unended_tail_of_a_growing_file_is_not_kept() {
    for threads in [1, 2] {
        let rows = "1,1234567\n".repeat(400_000);
        let sandbox = Sandbox::with("a", format!("h,i\n{rows}"));
        let append = |text: &str| sandbox.shell(&format!("printf {text} >> a")).exits(0);
        append("2,12");
        let line =
            format!("clean a --csv --threads {threads} --segment-size 64k --out - --quarantine q");
        let mut child = sandbox.command(&line).spawn().unwrap();
        // The full pipe holds it up early in the file.
        child
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut [0; 4])
            .unwrap();
        append("3");
        let run = Run::from(child.wait_with_output().unwrap()).exits(0);
        assert!(run.text() == rows && run.stderr.contains("grew while it was read"));
    }
    let run = Sandbox::with("a", "h,i\n1,2")
        .run("clean a --csv --out out")
        .exits(0);
    assert!(run.stderr.contains("the last row has no terminator"));
}

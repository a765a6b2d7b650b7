//! `shard`: names, output and refusals.

mod common;

use std::os::unix::fs::PermissionsExt;

use common::Sandbox;
use serde_json::json;

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = sandbox.path(folder).read_dir().unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_header_is_repeated_without_its_bom_and_the_title() {
    let sandbox = Sandbox::with("a.csv", "\u{FEFF}id,t\r\n1,\"x\r\ny\"\r\n2,z");
    let run = sandbox
        .json("shard a.csv --csv --header --size 12 --out o")
        .exits(0);
    assert_eq!(
        run.rows("shard"),
        [
            json!({"type": "shard", "path": "a.csv", "out": "o/a-00000.csv", "records": 2, "content_bytes": 19}),
            json!({"type": "shard", "path": "a.csv", "out": "o/a-00001.csv", "records": 2, "content_bytes": 9}),
        ]
    );
    assert_eq!(sandbox.read("o/a-00001.csv"), b"id,t\r\n2,z");
    assert_eq!(
        names(&sandbox, "o"),
        ["_SUCCESS", "a-00000.csv", "a-00001.csv"]
    );

    sandbox.write("b.csv", "\"Sales\n\nid\n1\n2\n");
    sandbox
        .run("shard b.csv --csv --skip-lines 2 --header --parts 2 --out p")
        .exits(0);
    assert_eq!(sandbox.read("p/b-00000.csv"), b"\"Sales\n\nid\n1\n");
    assert_eq!(sandbox.read("p/b-00001.csv"), b"id\n2\n");
}

#[test]
fn shards_keep_their_folders_and_codec_and_are_as_private_as_their_input() {
    let sandbox = Sandbox::with("in/day=1/a.b.txt", "1\n2\n");
    sandbox.write("in/empty", "");
    let private = std::fs::Permissions::from_mode(0o600);
    std::fs::set_permissions(sandbox.path("in/day=1/a.b.txt"), private).unwrap();
    let run = sandbox
        .json("shard in --parts 2 --out-codec gzip --out o")
        .exits(0);
    assert_eq!(
        run.pick("shard", "out records"),
        json!([
            ["o/day=1/a.b-00000.txt.gz", 1],
            ["o/day=1/a.b-00001.txt.gz", 1],
            ["o/empty-00000.gz", 0]
        ])
    );
    let mode = sandbox
        .path("o/day=1/a.b-00001.txt.gz")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
    sandbox
        .run("shard o/day=1/a.b-00001.txt.gz --size 1m --out p")
        .exits(0);
    assert_eq!(
        sandbox.run("read p/a.b-00001-00000.txt.gz").exits(0).text(),
        "2\n"
    );
}

#[test]
fn a_pipe_is_cut_by_size_but_not_into_parts() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(b"a\nb\n", "shard - --parts 2 --out o")
        .fails(&["use --size"]);
    sandbox.pipe(b"a\nb\n", "shard - --size 2 --out o").exits(0);
    assert_eq!(
        names(&sandbox, "o"),
        ["_SUCCESS", "stdin-00000", "stdin-00001"]
    );
}

#[test]
fn a_file_that_fails_leaves_no_shard_and_no_success() {
    let lines: String = (0..200_000).map(|number| format!("{number}\n")).collect();
    let sandbox = Sandbox::with("a", lines);
    sandbox
        .run("shard a --parts 1 --out-codec gzip --out whole")
        .exits(0);
    let gzip = sandbox.read("whole/a-00000.gz");
    sandbox.write("in/cut.gz", &gzip[..gzip.len() - 1000]);
    sandbox.write("in/sound", "1\n");
    let run = sandbox
        .run("shard in --size 100k --out o")
        .fails(&["cut.gz"]);
    assert!(run.text().contains("no _SUCCESS"), "{}", run.text());
    assert_eq!(names(&sandbox, "o"), ["sound-00000"]);
}

#[test]
fn what_could_harm_or_confuse_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::with("in/a.csv", "1\n");
    sandbox.write("other/a.csv", "2\n");
    sandbox.write("giant", vec![b'x'; 5 << 20]);
    for (arguments, words) in [
        ("in --out o", "--size or --parts"),
        ("in --size 1 --parts 1 --out o", "cannot be used with"),
        ("in --parts 100001 --out o", "at most 100000"),
        ("in --size 1 --out in/o", "inside an input"),
        ("in --size 1 --out other", "not empty"),
        (
            "in other --size 1 --out o",
            "both be written as a-00000.csv",
        ),
        ("in --include *.txt --size 1 --out o", "no files"),
        ("typo --size 1 --out o", "typo"),
        ("giant --size 1m --header --out o", "too many for a header"),
    ] {
        sandbox.run(&format!("shard {arguments}")).fails(&[words]);
        assert_eq!(names(&sandbox, ""), ["giant", "in", "other"]);
    }
}

#[test]
fn an_end_that_is_no_whole_record_is_kept_and_warned_of() {
    let sandbox = Sandbox::with("a", "1\n\"2\n3\n");
    let run = sandbox
        .run("shard a --csv --no-header --size 2 --out o")
        .exits(0);
    assert!(
        run.stderr
            .contains("offset 2 has a quote that never closes"),
        "{}",
        run.stderr
    );
    assert_eq!(sandbox.read("o/a-00001"), b"\"2\n3\n");
    let run = sandbox
        .run("shard a --record-length 3 --size 6 --out p")
        .exits(0);
    assert!(
        run.stderr.contains("offset 6 is cut short"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_table_is_found_and_each_shard_has_its_header() {
    let sandbox = Sandbox::with("a.csv", "id,t\n1,\"x\ny\"\n2,z\n");
    let run = sandbox.json("shard a.csv --size 6 --out o").exits(0);
    assert_eq!(run.row("dialect")["format"], "csv");
    assert_eq!(sandbox.read("o/a-00000.csv"), b"id,t\n1,\"x\ny\"\n");
    assert_eq!(sandbox.read("o/a-00001.csv"), b"id,t\n2,z\n");
    sandbox
        .run("shard a.csv --size 6 --no-header --out p")
        .exits(0);
    assert_eq!(sandbox.read("p/a-00002.csv"), b"2,z\n");
}

#[test]
fn every_command_reads_quotes_as_the_engine_does() {
    let rows: String = (1..=1000)
        .map(|id| format!("{id}, \"one\ntwo\"\n"))
        .collect();
    let sandbox = Sandbox::with("a.csv", format!("id,note\n{rows}"));
    let load = "a.csv --csv --engine postgres";
    assert_eq!(
        sandbox.json(&format!("check {load}")).exits(0).row("file")["records"],
        1001
    );
    assert_eq!(
        sandbox.json(&format!("stats {load}")).exits(0).row("file")["records"],
        1001
    );
    let third = sandbox.run(&format!("read {load} --number 3")).exits(0);
    assert_eq!(third.text(), "2, \"one\ntwo\"\n");

    let told = sandbox
        .run(&format!("shard {load} --parts 4 --out told"))
        .exits(0);
    let untold = sandbox
        .run("shard a.csv --csv --parts 4 --out untold")
        .exits(0);
    assert!(told.stderr.is_empty() && untold.stderr.contains("offset 8 has a quote"));
    for folder in ["told", "untold"] {
        let shards = sandbox
            .json(&format!("check {folder} --csv --engine postgres"))
            .exits(0)
            .rows("file");
        let records = shards
            .iter()
            .map(|shard| shard["records"].as_u64().unwrap());
        assert_eq!((shards.len(), records.sum()), (4, 1004));
    }
}

#[test]
fn a_title_and_a_footer_stay_at_the_ends_and_are_no_records() {
    let rows: String = (0..30_000).map(|id| format!("{id:05},x\r")).collect();
    let sandbox = Sandbox::with("a.csv", format!("\"Sales\rid,t\r{rows}\rTotal,\"9\r"));
    let options = "--csv --skip-lines 1 --skip-footer 2 --size 80012";
    let run = sandbox
        .json(&format!("shard a.csv {options} --out o"))
        .exits(0);
    assert_eq!(
        run.pick("shard", "records"),
        json!([[10_001], [10_001], [10_001]])
    );
    assert!(
        sandbox
            .read("o/a-00000.csv")
            .starts_with(b"\"Sales\rid,t\r00000,x\r")
    );
    assert!(
        sandbox
            .read("o/a-00002.csv")
            .ends_with(b"29999,x\r\rTotal,\"9\r")
    );
    assert_eq!(run.stderr, "");
}

#[test]
fn a_quote_in_a_title_means_nothing_to_any_command() {
    let content = b"\"Report\na,b\n1,\"2\n3\"\n4,5\n";
    let sandbox = Sandbox::with("a.csv", content);
    for speed in ["", "--segment-size 3 --threads 2"] {
        let load = format!("--csv --skip-lines 1 {speed}");
        let stats = sandbox
            .json(&format!("stats a.csv --columns {load}"))
            .exits(0);
        let checked = sandbox.json(&format!("check a.csv {load}")).exits(0);
        assert_eq!(
            [
                &stats.row("file")["records"],
                &checked.row("file")["records"]
            ],
            [4, 4]
        );
        assert_eq!(
            sandbox.run(&format!("read a.csv --number 4 {load}")).text(),
            "4,5\n"
        );
        assert_eq!(
            sandbox
                .pipe(content, &format!("read - --number 3 {load}"))
                .text(),
            "1,\"2\n3\"\n"
        );
    }
}

#[test]
fn a_line_is_read_with_the_rest_of_its_row() {
    let sandbox = Sandbox::with("a.csv", "id,t\n1,\"x\ny\"\n2,z\n");
    assert_eq!(sandbox.run("read a.csv --line 3").text(), "1,\"x\ny\"\n");
    assert_eq!(sandbox.run("read a.csv --line 3 --lines").text(), "y\"\n");
    assert_eq!(sandbox.run("read a.csv --at 10").text(), "y\"\n");
    assert_eq!(
        sandbox.json("read a.csv --number 3").row("dialect")["format"],
        "csv"
    );
}

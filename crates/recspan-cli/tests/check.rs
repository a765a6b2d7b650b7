//! `recspan check`, on faults that people have met in the field.

mod common;

use common::{Run, Sandbox};
use serde_json::json;

fn check(content: impl AsRef<[u8]>, options: &str) -> Run {
    Sandbox::with("a", content).json(&format!("check a {options}"))
}

#[track_caller]
fn assert_note(run: &Run, kind: &str, words: &[&str]) {
    let note = run.row("note");
    assert_eq!(note["kind"], kind);
    assert!(
        words
            .iter()
            .all(|word| note["message"].as_str().unwrap().contains(word)),
        "{note}"
    );
}

#[test]
fn a_wrong_delimiter_makes_one_record_and_a_note() {
    let run = check("a\nb\nc\n", "--delimiter ^ --max-length 5").exits(1);
    assert_eq!(
        run.pick("finding", "number length preview"),
        json!([[1, 6, r"a\nb\nc\n"]])
    );
    assert_note(
        &run,
        "delimiter_absent",
        &["'^' never occurs", "LF occurs 3 times"],
    );
    assert_note(
        &check("a\x1eb\x1e", "--max-length 9").exits(0),
        "delimiter_absent",
        &[r"--delimiter '\x1e'"],
    );
    assert!(
        check("one line", "--max-length 9")
            .exits(0)
            .rows("note")
            .is_empty()
    );
}

#[test]
fn a_crash_that_left_nuls_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write_sparse(
        "a",
        2_200_000_005,
        &[(0, b"a\n"), (2_200_000_002, b"\nb\n")],
    );
    let run = sandbox.json("check a --engine spark").exits(1);
    assert_eq!(
        run.pick("finding", "number offset length"),
        json!([[2, 2, 2_200_000_000_u64]])
    );
    assert_note(&run, "nul_run", &["from offset 2"]);
    assert_eq!(
        run.row("file"),
        json!({"type": "file", "path": "a", "records": 3, "findings": 1, "rejected_records": 1,
            "statement": "spark.read.text('a')",
            "checked": ["too_long", "line_ending", "wrong_format", "unsafe_codec", "unsupported_dialect"]})
    );
    assert_eq!(sandbox.run("read a --at 2200000003").text(), "b\n");
}

#[test]
fn limits_count_bytes_and_equal_passes() {
    assert_eq!(
        check("{\"v\":\"éé\"}\n", "--max-length 11")
            .exits(1)
            .pick("finding", "length"),
        json!([[12]])
    );
    check("{\"v\":\"éé\"}\n", "--max-length 12").exits(0);
}

#[test]
fn json_without_separators_is_named() {
    let run = check(r#"{"a":"}{"}{"a":2}"#, "--max-length 12").exits(1);
    let notes = run.rows("note");
    assert_eq!(notes[0]["kind"], "unseparated_json");
    assert!(
        notes[0]["message"]
            .as_str()
            .unwrap()
            .contains("10 and 7 bytes")
    );
    assert!(
        check("[INFO][main] a long line\n", "--max-length 12")
            .rows("note")
            .is_empty()
    );
}

#[test]
fn misplaced_quotes_are_placed() {
    let runaway = check("1,\"a\n2,b\n3,c\n", "--csv --max-length 12 --min-rows 0").exits(1);
    assert_eq!(
        runaway.pick("finding", "kind offset length"),
        json!([["unclosed_quote", 2, null]])
    );
    assert!(runaway.rows("note").is_empty());
    let stray = check("a,b\"\nc,d\ne,f\n", "--csv").exits(1);
    assert_eq!(
        (
            stray.pick("finding", "kind offset"),
            stray.pick("file", "records")
        ),
        (json!([["stray_quote", 3]]), json!([[3]]))
    );
    check(r#"1,"a\"b""#, r"--escape \ --no-header").exits(0);
}

#[test]
fn odd_line_ends_are_notes_only() {
    let run = check("aa\rbb\rcc\r", "").exits(0);
    assert_eq!(run.row("file")["records"], 3);
    assert_note(&run, "cr_only", &["wc -l"]);
    assert_note(
        &check("a\nb\r\nc\n", "").exits(0),
        "mixed_terminators",
        &["2 LF and 1 CRLF"],
    );
}

#[test]
fn utf16_is_named_with_the_delimiter_that_reads_it() {
    let sandbox = Sandbox::with("a", b"\xFF\xFEa\0\r\0\n\0b\0\r\0\n\0");
    assert_note(
        &sandbox.json("check a --lines").exits(0),
        "utf16",
        &["UTF-16", r"--delimiter '\r\0\n\0'"],
    );
    let as_hadoop = sandbox.json("stats a").exits(0);
    assert!(
        as_hadoop.row("file")["records"] == 5
            && as_hadoop.stderr.contains(r"--delimiter '\r\0\n\0'")
    );
    let as_advised = sandbox.json(r"stats a --delimiter \r\0\n\0");
    assert!(as_advised.row("file")["records"] == 2 && as_advised.stderr.is_empty());
    assert_note(
        &check(b"\0a\0b\0\n\0c\0\n", "--lines"),
        "utf16",
        &["UTF-16BE", r"'\0\n'"],
    );
}

#[test]
fn a_wrong_record_length_is_named() {
    let run = check("AAAABBBB\n", "--record-length 4").exits(1);
    assert_eq!(
        (
            run.pick("finding", "kind offset length"),
            run.pick("file", "records")
        ),
        (json!([["partial_record", 8, 1]]), json!([[2]]))
    );
    assert_note(&run, "wrong_record_length", &["line end"]);
    assert_note(
        &check("AAAA\n".repeat(4), "--record-length 4").exits(0),
        "wrong_record_length",
        &["--record-length 5"],
    );
}

#[test]
fn a_wrong_separator_is_named() {
    let cases = [
        ("a;b\n1,5;2,5\n".to_owned(), "--separator ';'"),
        ("a\t\"b\nc\"\nd\te\n".to_owned(), r"--separator '\t'"),
        (format!("Orders\n{}", "a;b\n".repeat(9)), "';'"),
    ];
    for (content, advice) in cases {
        let finding = check(content, "--csv").exits(1).row("finding");
        assert_eq!(finding["kind"], "wrong_format");
        assert!(
            finding["message"].as_str().unwrap().contains(advice),
            "{finding}"
        );
    }
    for (content, options) in [
        ("a;b\n1;2\n", "--separator ;"),
        ("a,b;c\n1,2;3\n", "--csv"),
        ("name\nx;y\n", "--csv"),
    ] {
        assert!(
            check(content, options).exits(0).rows("note").is_empty(),
            "{content}"
        );
    }
}

#[test]
fn each_engine_has_its_own_edge() {
    // The longest second record that passes before an LF, and the setting for one byte more.
    let engines = [
        (
            "spark",
            33_554_432,
            json!(["spark.executor.memory", 1025 << 20]),
        ),
        (
            "hadoop --heap 500m",
            26_214_400,
            json!(["mapreduce.map.java.opts", 501 << 20]),
        ),
        (
            "trino",
            104_857_600,
            json!(["hive.text.max-line-length", 104_857_601]),
        ),
        ("athena", 32_000_000, json!([null, null])),
        ("duckdb-csv", 1_999_999, json!(["max_line_size", 2_000_001])),
        (
            "duckdb-json",
            16_777_216,
            json!(["maximum_object_size", 16_777_217]),
        ),
        ("bigquery", 104_857_600, json!([null, null])),
        ("redshift", 4_000_000, json!([null, null])),
        ("postgres", 1_073_725_439, json!([null, null])),
        ("snowflake", 134_217_728, json!([null, null])),
        ("strict", 1_999_999, json!([null, null])),
    ];
    let sandbox = Sandbox::new();
    for (engine, length, remedy) in engines {
        sandbox.write_sparse(
            "a",
            2 * length + 5,
            &[(0, b"a\n"), (2 + length, b"\n"), (2 * length + 4, b"\n")],
        );
        // A sparse file is all NULs.
        let allowed = "--allow nul_byte --allow invalid_json --allow wrong_format";
        let run = sandbox
            .json(&format!("check a --engine {engine} {allowed}"))
            .exits(1);
        assert_eq!(
            run.pick("finding", "number length"),
            json!([[3, length + 1]]),
            "{engine}"
        );
        assert_eq!(
            run.pick("file", "setting setting_value"),
            json!([remedy]),
            "{engine}"
        );
    }
}

#[test]
fn duckdb_csv_reads_quotes_without_being_told() {
    assert_eq!(
        check("1,\"a\nb\"\n", "--engine duckdb-csv")
            .exits(0)
            .row("file")["records"],
        1
    );
    check("", "--engine redshift --heap 2g").fails(&["--heap is for"]);
    check("", "--heap 1g --max-length 2").fails(&["cannot be used with"]);
}

#[test]
fn the_table_shows_the_first_offenders_and_the_count() {
    let sandbox = Sandbox::with("a", "xx\n".repeat(100_000));
    let run = sandbox.run("check a missing --max-length 1").exits(2);
    assert!(
        run.text()
            .starts_with("a: 100,000 findings in 100,000 records, read as lines\n")
            && run.text().contains("and 99,990 more")
    );
    assert!(run.text().lines().count() < 20);
}

//! What `check` says of faults inside records, and what `clean` does about them.

mod common;

use common::{Run, Sandbox};
use serde_json::{Value, json};

fn check(content: impl AsRef<[u8]>, options: &str) -> Run {
    Sandbox::with("a", content).json(&format!("check a {options}"))
}

/// The clean file, which must pass the same check, and the warnings. Nothing is repaired.
#[track_caller]
fn clean(content: impl AsRef<[u8]>, options: &str) -> (Vec<u8>, String) {
    let sandbox = Sandbox::with("a", content);
    let run = sandbox
        .run(&format!(
            "clean a --out out --no-sync --no-repair --max-rejects 100% {options}"
        ))
        .exits(0);
    let options = options.replace("--separate-json", "");
    sandbox.run(&format!("check out/a {options}")).exits(0);
    (sandbox.read("out/a"), run.stderr)
}

fn messages(run: &Run, row_type: &str) -> String {
    run.pick(row_type, "message").to_string()
}

#[test]
fn each_fault_has_its_kind_line_and_offset() {
    let (postgres, text) = ("--engine postgres --csv", "--engine postgres --no-quote");
    let cases: [(&[u8], &str, Value); 22] = [
        (b"a,b\n1,x,y\n", postgres, json!(["field_count", 2, 4])),
        (
            b"a,b\n1,x\n2",
            "--engine duckdb-csv",
            json!(["field_count", 3, 8]),
        ),
        (
            b"a,b\n1,\xe9\n",
            postgres,
            json!(["invalid_encoding", 2, 6]),
        ),
        (
            b"a,b\n1,\x81\n",
            "--csv --encoding windows-1252",
            json!(["invalid_encoding", 2, 6]),
        ),
        (
            b"a,b\n1,x\0\n",
            "--engine bigquery --csv",
            json!(["nul_byte", 2, 7]),
        ),
        (b"a,b\n1,x\r\n2,y\n", postgres, json!(["line_ending", 2, 7])),
        (
            b"a,b\n1\r2,x\n3,y\n",
            postgres,
            json!(["line_ending", 2, 5]),
        ),
        (b"a,b\n1,x\n\n", postgres, json!(["blank_record", 3, 8])),
        (
            b"\na,b\n1,x\n",
            "--engine duckdb-csv --csv",
            json!(["blank_record", 1, 0]),
        ),
        (
            b"a,b\n1,x\n\\.\n2,y\n",
            postgres,
            json!(["end_marker", 3, 8]),
        ),
        (b"a\tb\n1\tx\\.y\n", text, json!(["end_marker", 2, 7])),
        (
            b"a\tb\n1\t\\303\\251\\\\0\n2\tC:\\2024\n",
            text,
            json!(["invalid_encoding", 3, 22]),
        ),
        (
            b"a,b\n1,x\na,b\n",
            "--engine strict --csv",
            json!(["repeated_header", 3, 8]),
        ),
        (
            b"a,b\n1,x\n\xef\xbb\xbfa,b\n",
            postgres,
            json!(["repeated_header", 3, 8]),
        ),
        (
            b"id,note\n1,\"one\ntwo\"\n",
            "--engine spark --csv",
            json!(["newline_in_field", 2, 14]),
        ),
        (
            b"a,b\n1,2\" pipe\n2,x\n",
            postgres,
            json!(["unclosed_quote", 2, 7]),
        ),
        (
            b"\"a\"\rx\r\n",
            r"--csv --no-header --delimiter \r\n",
            json!(["stray_quote", 1, 2]),
        ),
        (
            b"{\"a\":1}\n{\"a\":\n",
            "--engine duckdb-json",
            json!(["invalid_json", 2, 13]),
        ),
        (
            b"{\"a\":1}{\"a\":2}\n",
            "--engine spark --jsonl",
            json!(["joined_json", 1, 7]),
        ),
        (
            b"a\nb\rc\nd\n",
            "--engine spark",
            json!(["line_ending", 2, 3]),
        ),
        (
            b"1\xfex\n2\n",
            r"--no-quote --separator \xfe --fields 2 --encoding utf-8",
            json!(["field_count", 2, 4]),
        ),
        (
            b"Title \"\n\na,b\n1\n",
            "--csv --skip-lines 2",
            json!(["field_count", 4, 13]),
        ),
    ];
    for (content, options, expected) in cases {
        let run = check(content, options).exits(1);
        assert_eq!(
            run.pick("finding", "kind line offset"),
            json!([expected]),
            "{}",
            content.escape_ascii()
        );
        assert_eq!(
            run.row("file")["rejected_records"]
                .as_u64()
                .map(|count| count > 0),
            Some(true)
        );
        let kind = expected[0].as_str().unwrap();
        let allowed = check(content, &format!("{options} --allow {kind}"));
        assert!(
            allowed
                .rows("finding")
                .iter()
                .all(|finding| finding["kind"] != kind)
        );
    }
}

#[test]
fn sound_files_have_no_finding() {
    let cases: [(&[u8], &str); 9] = [
        (b"a,b\n1, \"x\"\n2,\"x\" \n", "--engine postgres --csv"),
        (b"a,b\n1, \"x,y\"\n2,\"x\" \n", "--engine duckdb-csv"),
        (b"a,b\n1,2\" pipe\n\n", "--engine duckdb-csv"),
        (
            b"\xef\xbb\xbfa,b\r\n1,\"x\ny\"\r\n2,",
            "--engine postgres --csv",
        ),
        (b"a\n\nx\n", "--engine postgres --csv"),
        (
            b"a,b\n1,\xe9\n",
            "--engine postgres --csv --encoding latin1",
        ),
        (
            b"1\x01\"x\n2\x01y\n",
            r"--engine trino --no-quote --separator \x01 --no-header",
        ),
        (b"{}\r\n\n{\"a\":[]}", "--engine duckdb-json"),
        (b"", "--engine strict --csv --min-rows 0"),
    ];
    for (content, options) in cases {
        let notes = check(content, options).exits(0).rows("note");
        let is_expected =
            |note: &Value| note["kind"] == "needs_setting" || note["kind"] == "unended";
        assert!(notes.iter().all(is_expected), "{}", content.escape_ascii());
    }
}

#[test]
fn a_field_is_measured_without_its_quoting() {
    let content = "id,name\n1,\"é\"\"é\"\n22,éééé\n";
    let found = |options| {
        check(content, &format!("--csv {options}")).pick("finding", "number column name length")
    };
    assert_eq!(
        found("--max-field-length name=5"),
        json!([[3, 2, "name", 8]])
    );
    assert_eq!(
        found("--max-field-length 2=3 --unit chars"),
        json!([[3, 2, "name", 4]])
    );
    assert_eq!(
        found("--max-field-length 1 --max-field-length name=8"),
        json!([[3, 1, "id", 2]])
    );
    check(content, "--csv --max-field-length nome=3").fails(&["nome", "name"]);
    check(content, "--lines --fields 2").fails(&["--csv"]);
    let wide = format!("a,b\n1,{}\n", "x".repeat(70_000));
    let run = check(wide, "--engine redshift --csv").exits(1);
    assert_eq!(
        run.pick("finding", "kind length"),
        json!([["field_too_long", 70_000]])
    );
}

#[test]
fn columns_are_measured() {
    let run = Sandbox::with("a", "Title\nid,name\n1,\"é,\"\n22,\"\"\n3\n")
        .json("stats a --csv --columns --skip-lines 1");
    assert_eq!(
        run.pick(
            "column",
            "column name max_bytes max_chars widest_number empty"
        ),
        json!([[1, "id", 2, 2, 4, 0], [2, "name", 3, 2, 3, 1]])
    );
    let counts = json!([{"fields": 1, "records": 1}, {"fields": 2, "records": 3}]);
    assert_eq!(run.row("file")["field_counts"], counts);
    let too_wide = Sandbox::with("a", ",".repeat(100_000));
    too_wide
        .run("stats a --csv --columns")
        .fails(&["100001 fields", "100000"]);
    too_wide
        .run("check a --engine duckdb-csv")
        .fails(&["100001 fields"]);
    let run = check(",".repeat(1600), "--engine postgres --csv --min-rows 0").exits(1);
    assert_eq!(run.row("finding")["kind"], "file_limit");
}

#[test]
fn with_no_engine_what_is_legal_is_a_note_and_stays() {
    let run = check("a,b\n1\n2,x\0\n", "--csv").exits(1);
    assert_eq!(
        run.pick("finding", "kind offset"),
        json!([["field_count", 4], ["nul_byte", 9]])
    );
    let content = "a,b\n1,\"x\ny\"\n2,\"x\ny\"\n";
    let run = check(content, "--csv").exits(0);
    assert_eq!(
        run.pick("note", "kind offset"),
        json!([["newline_in_field", 8]])
    );
    assert!(
        ["2 records", "Spark"]
            .iter()
            .all(|words| messages(&run, "note").contains(words))
    );
    assert_eq!(clean(content, "--csv").0, content.as_bytes());
}

#[test]
fn a_last_row_without_a_terminator_gets_a_note() {
    let notes = |content, options| check(content, options).exits(0).pick("note", "kind offset");
    assert_eq!(notes("a,b\n1,2\n3,45", "--csv"), json!([["unended", 8]]));
    assert_eq!(notes("a,b\n1,2\nTotal", "--csv --skip-footer 1"), json!([]));
    assert_eq!(notes("{}\n{}", "--jsonl"), json!([]));
}

#[test]
fn a_footer_is_skipped_in_a_pipe_and_in_segments() {
    let content = format!(
        "a,b\n{}3\n\"Total\n\nPrinted today\n",
        "1,2\n".repeat(100_000)
    );
    let (sandbox, options) = (Sandbox::with("a", &content), "--csv --skip-footer 3");
    let piped = sandbox.pipe(
        content.as_bytes(),
        &format!("check - {options} --format json"),
    );
    let cut = sandbox.json(&format!("check a {options} --threads 2 --segment-size 20k"));
    for run in [piped, cut] {
        assert_eq!(
            run.pick("finding", "kind line"),
            json!([["field_count", 100_002]])
        );
        assert_eq!(run.row("file")["records"], 100_005);
    }
}

#[test]
fn a_greater_limit_is_not_advised_where_it_cannot_help() {
    let line = format!("{{\"a\":\"{}\"}}\n", "x".repeat(21_000_000));
    let run = check(line, "--engine spark --jsonl --heap 512m").exits(1);
    assert_eq!(
        run.pick("finding", "kind"),
        json!([["json_limit"], ["too_long"]])
    );
    assert!(!run.text().contains("spark.executor.memory"));
}

#[test]
fn text_in_a_field_does_not_become_a_row() {
    let (kept, warnings) = clean("a,b\n1,\"Hi\n42,Main St\nsay \"no\" bye\"\n2,ok\n", "--csv");
    assert!(
        kept == b"a,b\n2,ok\n" && warnings.contains("3 lines went"),
        "{warnings}"
    );
    let letter = "id,t\n1,\"Dear Bob,\nthanks, really\nthe 5\" pipe\nbye\"\n5,e\n";
    for options in ["--csv", "--engine duckdb-csv", "--engine postgres --csv"] {
        assert_eq!(clean(letter, options).0, b"id,t\n5,e\n", "{options}");
    }
    let (kept, _) = clean("a,b\n1,\"one\ntwo\",extra\n2,ok\n", "--engine duckdb-csv");
    assert_eq!(kept, b"a,b\n2,ok\n");
}

#[test]
fn an_open_quote_costs_its_own_line_however_it_is_closed() {
    let rows = "2,ok\n".repeat(500_000);
    for closing in ["3,pipe 12\"\n", "3,\"\nnote\"\n", "3,\",x\"\n"] {
        let content = format!("id,t\n1,\"oops\n{rows}{closing}4,x\n");
        let run = check(&content, "--engine duckdb-csv").exits(1);
        assert_eq!(
            run.pick("finding", "kind line offset"),
            json!([["unclosed_quote", 2, 7]])
        );
        assert!(run.row("file")["records"] == 500_004 && !run.text().contains("max_line_size"));
        let (kept, warnings) = clean(&content, "--engine duckdb-csv");
        assert!(kept == content.replacen("1,\"oops\n", "", 1).as_bytes());
        assert!(warnings.contains("lines 3 to 500003"), "{warnings}");
    }
    // This one is sound CSV and within the limit, so it would load, but as three rows.
    let content = format!("id,t\n1,\"oops\n{rows}3,12\"\n4,x\n");
    let run = check(content, "--engine postgres --csv").exits(1);
    assert_eq!(run.pick("finding", "line"), json!([[2], [500_003]]));
}

#[test]
fn a_sound_row_is_not_lost_without_a_warning() {
    // The open quote pairs with a later one, and leaves a sound record around row 2.
    let paired = "a,b,c\n1,x,\"y\n2,x,y\n3,\"\n\",\"one\ntwo\"\n4,x,y\n";
    let (kept, warnings) = clean(paired, "--engine duckdb-csv");
    assert!(
        kept == b"a,b,c\n4,x,y\n" && warnings.contains("rows may be among those"),
        "{warnings}"
    );

    let rows = "1\n2,\"a\rb\"\n3,c\n";
    let (kept, warnings) = clean(rows, "--engine duckdb-csv --no-header --fields 2");
    assert_eq!(kept, b"3,c\n");
    assert!(
        warnings.contains("would have become the first"),
        "{warnings}"
    );
}

#[test]
fn line_breaks_after_a_runaway_quote_do_not_choose_the_terminator() {
    let rows = "\"1\",\"a\"\n\"2\",\"b\"\n\"3\",\"c\rd\"\n";
    let options = "--engine postgres --csv --no-header";
    let (kept, _) = clean(format!("0,12\"\n{rows}"), options);
    assert_eq!(kept, rows.as_bytes());
}

#[test]
fn a_record_is_judged_as_it_will_stand_in_the_clean_file() {
    let (x, y) = ("x".repeat(1_999_999), "y".repeat(2_000_001));
    let cases = [
        (format!("a\nb\r\n{x}"), ""),
        (format!("h\r{x}\r{y}\n\nz\n"), ""),
        (format!("h\r{y}\n\n{x}"), ""),
        (format!("{y}\n\u{FEFF}{}\n", &x[4..]), "--no-header"),
    ];
    for (content, options) in cases {
        for allowed in ["", "--allow line_ending"] {
            let kept = clean(
                &content,
                &format!("--engine duckdb-csv --csv --min-rows 0 {options} {allowed}"),
            )
            .0;
            assert!(kept.len() < content.len());
        }
    }
}

#[test]
fn joined_json_is_mended_at_any_length() {
    let content = "{\"a\":1}{\"a\":2}\n[INFO] x\n";
    let mended = |options: &str| {
        String::from_utf8(clean(content, &format!("--separate-json {options}")).0).unwrap()
    };
    assert_eq!(mended("--engine spark --jsonl"), "{\"a\":1}\n{\"a\":2}\n");
    assert_eq!(
        mended("--engine spark --lines"),
        "{\"a\":1}\n{\"a\":2}\n[INFO] x\n"
    );
    assert_eq!(mended("--max-length 1k"), content);
}

#[test]
fn one_cause_gets_one_message_and_no_cleaning() {
    let rows = |row: &[u8]| row.repeat(30);
    let mut tar = [&b"a.csv"[..], &[0; 507], b"a,b\n"].concat();
    tar[257..262].copy_from_slice(b"ustar");
    let (csv, jsonl) = ("--engine duckdb-csv --csv", "--engine duckdb-json");
    let cases = [
        (
            [b"a;b\n".to_vec(), rows(b"1,5;x\n")].concat(),
            csv,
            "--separator ';'",
        ),
        (
            [b"Orders, March\n\na,b,c\n".to_vec(), rows(b"1,x,y\n")].concat(),
            csv,
            "--skip-lines 2",
        ),
        (
            [b"a,b\n".to_vec(), rows(b"1,x,\n")].concat(),
            csv,
            "--skip-lines 1",
        ),
        (
            [b"a,b\n".to_vec(), rows(b"1,caf\xe9\n")].concat(),
            csv,
            "--encoding",
        ),
        (
            b"a\tb\n1\t\"x\n2\ty\n3\tz\"\n".to_vec(),
            r"--engine spark --separator \t",
            "--no-quote",
        ),
        (rows(b"a\0,\0b\0\n\0"), csv, "UTF-16"),
        (
            b"\x1f\x8b\x08\0\0\0\0\0\0\x03".to_vec(),
            "--engine spark",
            "--codec gzip",
        ),
        (b"PK\x03\x04\x14\0".to_vec(), csv, "unzip -p"),
        (tar, csv, "tar -xOf"),
        (
            rows(b"\xc8\x85\x93\x93\x96\x40\xf1\xf2\x25"),
            "--engine hadoop",
            "EBCDIC",
        ),
        (rows(b"\0\x09\0\0hello"), "--engine hadoop", "RDW"),
        (b"<!DOCTYPE html>\n<html>404</html>\n".to_vec(), csv, "HTML"),
        (rows(b"{\"a\":1,\"b\":2}\n"), csv, "--jsonl"),
        (rows(b"a,b\n"), jsonl, "--csv"),
        (
            [
                b"{\n".to_vec(),
                rows(b"  \"a\": 1,\n"),
                b"  \"b\": 2\n}\n".to_vec(),
            ]
            .concat(),
            jsonl,
            "document",
        ),
        (
            [b"[".to_vec(), b"{\"a\":1},".repeat(10_000), b"{}]".to_vec()].concat(),
            jsonl,
            "document",
        ),
    ];
    for (content, options, words) in cases {
        let sandbox = Sandbox::with("a", content);
        let run = sandbox.json(&format!("check a {options}")).exits(1);
        assert_eq!(run.row("finding")["kind"], "wrong_format");
        assert!(
            messages(&run, "finding").contains(words) && run.rows("note").is_empty(),
            "{}",
            run.text()
        );
        let way_on = match words {
            "UTF-16" => "recspan convert",
            _ => "--force",
        };
        sandbox
            .run(&format!("clean a --out out {options}"))
            .fails(&[words, way_on]);
        assert!(!sandbox.path("out/a").exists());
    }
    let title = Sandbox::with("a", "Orders\na,b\n1,x\n2,y\n");
    title
        .run("clean a --engine duckdb-csv --csv --out out --force")
        .exits(1);
    assert_eq!(title.read("out/a"), b"Orders\n");
    Sandbox::with("a", b"\xFF\xFEa\0\n\0")
        .run("clean a --out out")
        .fails(&["UTF-16"]);
}

#[test]
fn a_table_that_was_verified_as_lines_gets_the_next_command() {
    let cases = [
        ("a,b\r\n1,\"x\ny\"\r\n", "--csv"),
        ("a;b\n1,5;x\n", "--csv --separator ';'"),
        ("a\tb\n1\t\"x\n", r"--csv --separator '\t'"),
        (
            "1\x01x\n2\x01y\n",
            r"--no-quote --separator '\x01' --no-header",
        ),
        ("{\"a\":1}\n", "--jsonl"),
    ];
    for (content, options) in cases {
        let run = Sandbox::with("a", content).run("verify a").exits(0);
        assert!(
            run.text()
                .contains(&format!("run: recspan check a {options}\n")),
            "{}",
            run.text()
        );
    }
}

#[test]
fn an_escape_counts_only_where_the_engine_reads_it() {
    let findings = |content: &str, engine: &str| {
        let run = check(
            content,
            &format!(r"--engine {engine} --allow unsupported_dialect --csv --escape \"),
        );
        run.pick("finding", "kind line")
    };
    for engine in ["postgres", "duckdb-csv", "spark", "strict"] {
        let sound = "a,b\n\"x\\\",y\",\"C:\\\\\"\n";
        assert_eq!(findings(sound, engine), json!([]), "{engine}");
        let doubled = findings("a,b\n1,\"x\"\"y\"\n", engine);
        assert_eq!(doubled, json!([["stray_quote", 2]]), "{engine}");
        let kind = match engine {
            "strict" => "stray_quote",
            _ => "field_count",
        };
        let outside = findings("a,b\n1,x\\,y\n", engine);
        assert_eq!(outside[0], json!([kind, 2]), "{engine}");
    }
}

#[test]
fn notes_point_at_the_odd_line_end_and_the_mistaken_option() {
    let run = check("0001 PEAR\r\n0002 FI\nG\r\n0003 PLUM\r\n", "").exits(0);
    assert_eq!(
        run.pick("note", "kind offset"),
        json!([["mixed_terminators", 18]])
    );
    assert!(messages(&run, "note").contains(r"--delimiter '\\r\\n'"));
    let run = check("a;b\n1;x\n", "--delimiter ;").exits(0);
    assert!(messages(&run, "note").contains("--separator ';'"));
}

#[test]
fn a_codec_that_the_engine_would_miss_is_a_finding() {
    let sandbox = Sandbox::with("a", "x\n");
    sandbox
        .run("shard a --parts 1 --out-codec xz --out xz")
        .exits(0);
    let run = sandbox.json("check xz --engine spark").exits(1);
    assert_eq!(run.row("finding")["kind"], "unsafe_codec");
    sandbox.run("check xz").exits(0);
}

//! What files are found to be with no options, and the advice on those that are read wrongly.

mod common;

use common::{Run, Sandbox, repository};
use serde_json::{Value, json};

const EXCEL: &str = "Sales;;\nid;item;sum\n1;a;2,5\n2;b;3,5\nTotal;;6,0\n";

fn check(content: impl AsRef<[u8]>, options: &str) -> Run {
    Sandbox::with("a", content).json(&format!("check a {options}"))
}

fn message(row: &Value) -> &str {
    row["message"].as_str().unwrap()
}

/// Runs the command that the message of `row` ends with.
#[track_caller]
fn follow(sandbox: &Sandbox, row: &Value) -> Run {
    let (_, command) = message(row)
        .split_once("; run: ")
        .unwrap_or_else(|| panic!("{row}"));
    sandbox.shell(&format!("{command} --format json"))
}

fn kinds(run: &Run, row_type: &str) -> Vec<String> {
    let rows = run.rows(row_type).into_iter();
    rows.map(|row| row["kind"].as_str().unwrap().to_owned())
        .collect()
}

/// More rows than a sample of a file's start holds.
fn many_rows() -> String {
    (0..9000).map(|id| format!("{id};nut;1,5\n")).collect()
}

#[test]
fn the_broken_sample_fails_with_no_options() {
    let sandbox = Sandbox::with(
        "vendor.csv",
        std::fs::read(repository().join("samples/vendor.csv")).unwrap(),
    );
    let run = sandbox.json("check vendor.csv").exits(1);
    assert_eq!(
        run.pick("finding", "line"),
        json!([[8], [15], [21], [32], [38], [44], [51]])
    );
    let as_lines = sandbox.run("check vendor.csv --lines").exits(0);
    assert!(as_lines.text().contains("only their length was checked"));
}

#[test]
fn the_dialect_is_the_first_row_and_says_what_was_given() {
    let run = check(EXCEL, "").exits(0);
    let first: Value = serde_json::from_str(run.text().lines().next().unwrap()).unwrap();
    let expected = json!({
        "type": "dialect", "path": "a", "format": "csv", "separator": ";", "quote": "\"", "escape": null, "header": true,
        "skip_lines": 1, "skip_footer": 1, "encoding": "utf-8", "given": [],
    });
    assert_eq!(first, expected);
    let settings = "format separator header skip_lines skip_footer";
    for (options, expected) in [
        (
            "--skip-footer 0 --no-header",
            json!(["csv", ";", false, 1, 0]),
        ),
        ("--separator ;", json!(["csv", ";", true, 0, 0])),
        ("--csv", json!(["csv", ",", true, 0, 0])),
        ("--lines", json!(["lines", null, null, 0, 0])),
        ("--max-length 1k", json!(["lines", null, null, 0, 0])),
        ("--engine hadoop", json!(["lines", null, null, 0, 0])),
    ] {
        assert_eq!(
            check(EXCEL, options).pick("dialect", settings),
            json!([expected]),
            "{options}"
        );
    }
    assert_eq!(
        check(EXCEL, "--no-header").row("dialect")["given"],
        json!(["header"])
    );
    assert_eq!(
        check("1,2\n3,4\n", "--header").row("dialect")["header"],
        true
    );
}

#[test]
fn a_title_and_a_total_are_set_aside_however_the_file_comes() {
    let rows = format!("id;item;sum\n{}", many_rows());
    let sandbox = Sandbox::with("a.csv", format!("Sales;;\n{rows}Total;;13500,0\n"));
    sandbox.shell("gzip -k a.csv").exits(0);
    for (index, input) in ["a.csv", "a.csv --segment-size 4k", "a.csv.gz"]
        .into_iter()
        .enumerate()
    {
        let run = sandbox.run(&format!(
            "clean {input} --out - --quarantine q{index} --no-sync"
        ));
        assert!(run.exits(0).text() == rows, "{input}");
    }
    let piped = sandbox.pipe(EXCEL.as_bytes(), "clean - --out - --quarantine q --no-sync");
    assert_eq!(piped.exits(0).text(), "id;item;sum\n1;a;2,5\n2;b;3,5\n");
}

#[test]
fn a_total_that_shows_only_at_the_end_of_a_stream_is_a_finding() {
    let content = format!("id;item;sum\n{}Total;;13500,0\n", many_rows());
    let sandbox = Sandbox::with("a.csv", &content);
    sandbox.shell("gzip a.csv").exits(0);
    let run = sandbox.json("check a.csv.gz").exits(1);
    assert_eq!(
        follow(&sandbox, &run.row("finding"))
            .exits(0)
            .row("dialect")["skip_footer"],
        1
    );
    let piped = sandbox
        .pipe(content.as_bytes(), "check - --format json")
        .exits(1);
    assert!(message(&piped.row("finding")).contains("--skip-footer 1"));
    sandbox.run("clean a.csv.gz --out out --no-sync").exits(1);
    assert!(!sandbox.path("out/_SUCCESS").exists());
    let sound = format!("id;item;sum\n{}", many_rows());
    sandbox.pipe(sound.as_bytes(), "check -").exits(0);
}

#[test]
fn a_last_row_that_may_be_a_total_is_kept_with_a_note() {
    let run = check("firm,n\nShell,5\nEni,7\nTotal,3\n", "").exits(0);
    assert_eq!(
        (kinds(&run, "note"), &run.row("dialect")["skip_footer"]),
        (vec!["footer".to_owned()], &json!(0))
    );
}

#[test]
fn a_record_of_several_lines_is_taken_out_whole() {
    let good = "1,a,x\n".repeat(9);
    let content = [
        b"id,kind,note\n",
        good.as_bytes(),
        &b"7,n,\"Dear sir\nCaf\xe9\"\n".repeat(2),
        good.as_bytes(),
    ]
    .concat();
    let sandbox = Sandbox::with("a", content);
    let run = sandbox.run("check a --engine postgres").exits(1);
    let (_, command) = run
        .text()
        .split_once("To set the offenders aside: ")
        .unwrap();
    sandbox.shell(command).exits(0);
    assert_eq!(
        sandbox.read("cleaned/a"),
        format!("id,kind,note\n{good}{good}").as_bytes()
    );
}

#[test]
fn odd_tables_pass_with_no_options() {
    let nuts = "nut;1;1,50\n".repeat(10);
    for (content, expected) in [
        (format!("sep=;\nitem;n;sum\n{nuts}"), json!(["csv", ";", 1])),
        (
            "a\tb\n1\t3\" x\n2\t4\" y\n".to_owned(),
            json!(["text", "\t", 0]),
        ),
        ("a$$b\n1$$2\n".to_owned(), json!(["csv", "$$", 0])),
        (
            "{\"a\":1}\n{\"a\":2}\n".to_owned(),
            json!(["jsonl", null, 0]),
        ),
    ] {
        let run = check(&content, "").exits(0);
        assert_eq!(
            run.pick("dialect", "format separator skip_lines"),
            json!([expected])
        );
        assert_eq!(kinds(&run, "note"), [""; 0]);
    }
}

#[test]
fn the_advised_reading_passes() {
    let nuts = "nut;1;1,50\n".repeat(10);
    let cases: [(Vec<u8>, &str, &str); 8] = [
        (
            format!("sep=;\nitem;n;sum\n{nuts}").into(),
            "--csv",
            "pass --separator ';' --skip-lines 1;",
        ),
        (
            "\"a\"\t\"b,c\"\n\"1\"\t\"2,3\"\n".into(),
            "--csv --engine postgres",
            r"pass --separator '\t';",
        ),
        (
            "a\tb\n1\t3\" x\n2\t4\" y\n".into(),
            r"--separator \t --engine postgres",
            "pass --no-quote;",
        ),
        ("a$$b\n1$$2\n".into(), "--csv", "pass --separator '$$';"),
        (
            EXCEL.into(),
            "--separator ;",
            "pass --skip-lines 1 --skip-footer 1;",
        ),
        (
            "a;b\n'x;y';1\n'z';2\n".into(),
            "--no-quote",
            "--quote \"'\"",
        ),
        ("{\"a\":1}\n{\"a\":2}\n".into(), "--csv", "pass --jsonl;"),
        // Both hints come in one run.
        (
            [&b"a;b\n"[..], &b"1;caf\xe9\n".repeat(6)].concat(),
            "--csv --engine postgres",
            "--separator ';' --encoding windows-1252",
        ),
    ];
    for (content, options, words) in cases {
        let sandbox = Sandbox::with("it's", content);
        let finding = sandbox
            .json(&format!("check it's {options}"))
            .exits(1)
            .row("finding");
        assert!(
            finding["kind"] == "wrong_format" && message(&finding).contains(words),
            "{finding}"
        );
        follow(&sandbox, &finding).exits(0);
    }
}

#[test]
fn rows_that_are_wrapped_in_quotes_are_named() {
    for options in ["", "--engine postgres --csv"] {
        let finding = check(format!("a,b\n{}", "\"1,2\"\n".repeat(10)), options)
            .exits(1)
            .row("finding");
        assert!(
            message(&finding).contains("wrapped in quotes") && !message(&finding).contains("--")
        );
    }
}

#[test]
fn only_an_encoding_that_cures_the_file_is_advised() {
    let advised = |content: &[u8], engine: &str| {
        let run = check(content, &format!("--engine {engine}")).exits(1);
        let rows = [run.rows("finding"), run.rows("note")].concat();
        let words: String = rows.iter().map(message).collect::<String>().to_lowercase();
        [
            "pass --encoding windows-1252",
            "pass --encoding latin1",
            "convert",
        ]
        .map(|advice| words.contains(advice))
    };
    assert_eq!(
        advised(b"a,b\n1,caf\xe9\n", "postgres"),
        [true, false, false]
    );
    assert_eq!(advised(b"a,b\n1,caf\xe9\n", "duckdb"), [false, true, false]);
    assert_eq!(advised(b"a,b\n1,\x93\n", "duckdb"), [false, false, true]);
    assert_eq!(advised(b"a,b\n1,\x81\n", "postgres"), [false, false, true]);
    assert_eq!(
        advised(b"a,b\n1,caf\xe9\n2,caf\xc3\xa9\n", "postgres"),
        [false; 3]
    );
    assert_eq!(
        advised(b"a\tb\n1\tC:\\2024\n", "postgres --no-quote"),
        [false; 3]
    );
    check(b"a,b\n1,caf\xe9\n", "--engine duckdb --encoding latin1").exits(0);
}

#[test]
fn the_advised_conversion_gives_a_file_that_passes() {
    let utf16 = "\u{FEFF}a;b\n1;caf\u{e9}\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    for (content, row) in [
        (utf16.collect(), "1,caf\u{e9}"),
        (
            [&b"a,b\n"[..], &b"1,\x93\n".repeat(5)].concat(),
            "1,\u{201C}",
        ),
    ] {
        let sandbox = Sandbox::with("a.csv", content);
        let finding = sandbox
            .json("check a.csv --engine duckdb")
            .exits(1)
            .row("finding");
        follow(&sandbox, &finding).exits(0);
        assert!(
            sandbox
                .read("converted/a.csv")
                .starts_with(format!("a,b\n{row}\n").as_bytes())
        );
        sandbox.run("check converted --engine duckdb").exits(0);
    }
}

#[test]
fn each_column_has_its_own_explanation_and_note() {
    let sandbox = Sandbox::with(
        "a.csv",
        "a,b,c,d\nx,2026-13-01,1.55,1.55\n1,2026-01-01,1.55,1.55\n",
    );
    sandbox.write(
        "t.sql",
        "create table t (a int, b date, c numeric(3,1), d numeric(3,1));",
    );
    let run = sandbox
        .run("check a.csv --engine postgres --schema t.sql")
        .exits(1);
    for words in [
        "invalid_value in a at",
        "invalid_value in b at",
        "(lossy_value): c ",
        "(lossy_value): d ",
    ] {
        assert!(run.text().contains(words), "{}", run.text());
    }
}

#[test]
fn another_encoding_hides_no_other_fault() {
    let run = check(
        [&b"a,b\n"[..], &b"1,caf\xe9\n".repeat(9), b"2,x,y\n"].concat(),
        "",
    )
    .exits(1);
    assert_eq!(
        run.pick("finding", "kind line"),
        json!([["wrong_format", 1], ["field_count", 11]])
    );
}

#[test]
fn a_record_length_is_advised_only_on_evidence() {
    let note = |content: String| check(content, "--record-length 41").exits(1).row("note");
    let patterned = note(
        (0..40)
            .map(|id| format!("{id:05}{:<20}{:012}", "nut", id * 7))
            .collect(),
    );
    assert!(
        message(&patterned).ends_with("try --record-length 37"),
        "{patterned}"
    );
    let bare = note("x".repeat(40 * 37));
    assert!(
        message(&bare).ends_with("2, 4, 5, 8, 10, 20, 37, 40, 74, 148, 185, 296, 370, 740"),
        "{bare}"
    );
}

#[test]
fn joined_json_is_first_advised_the_cure_that_loses_nothing() {
    let run = check("{\"a\":1}".repeat(2_500_000), "--engine spark --heap 512m").exits(1);
    assert!(
        kinds(&run, "finding").contains(&"joined_json".to_owned())
            && !run.text().contains("executor.memory")
    );
}

#[test]
fn a_delivery_with_no_rows_does_not_pass() {
    let cases: [(&[u8], &str); 6] = [
        (b"", "too_few_rows"),
        (b"\n\n", "too_few_rows"),
        (b"id,name\n", "too_few_rows"),
        (b"Access Denied", "wrong_format"),
        (b"<html><body>404</body></html>", "wrong_format"),
        (&[0; 5000], "wrong_format"),
    ];
    for (content, kind) in cases {
        for name in ["a", "a.csv"] {
            let sandbox = Sandbox::with(name, content);
            let run = sandbox.json(&format!("check {name}")).exits(1);
            assert!(
                kinds(&run, "finding").contains(&kind.to_owned()),
                "{}",
                run.text()
            );
            assert_ne!(run.row("file")["findings"], 0);
            assert_ne!(
                sandbox
                    .run(&format!("clean {name} --out out --no-sync"))
                    .status,
                0
            );
            assert!(!sandbox.path("out/_SUCCESS").exists());
        }
    }
    check("id,name\n", "--min-rows 0").exits(0);
    Sandbox::with("app.log", "").run("check app.log").exits(0);
    let nothing = Sandbox::with("in/_SUCCESS", "");
    nothing.run("check in").fails(&["no files were found"]);
    nothing
        .run("report in --out page.html")
        .fails(&["no files were found"]);
    nothing
        .shell("recspan check - <&-")
        .fails(&["standard input is closed"]);
}

#[test]
fn rows_are_counted_over_all_files() {
    let sandbox = Sandbox::with("in/part-0.csv", "");
    sandbox.write("in/part-1.csv", "id,n\n1,2\n2,3\n");
    sandbox.write("in/part-2.csv", "id,n\n3,4\n");
    assert_eq!(
        kinds(&sandbox.json("check in --min-rows 3").exits(0), "note"),
        ["no_rows"]
    );
    let run = sandbox.json("check in --min-rows 4").exits(1);
    assert!(message(&run.row("finding")).starts_with("the 3 files together have 3 rows"));
    let text = sandbox
        .run("check in --min-rows 4 --max-rejects 5")
        .exits(1);
    assert!(text.text().contains("Too few rows") && !text.text().contains("No findings"));
}

fn drifting_folder() -> Sandbox {
    let sandbox = Sandbox::new();
    for day in 10..40 {
        let content = match day {
            ..30 => "town,river,km\nBern,Aare,3\n",
            30 => "Town,River,km\nBern,Aare,3\n",
            31..35 => "river,town,km\nAare,Bern,3\n",
            35..39 => "town,river,km,land\nBern,Aare,3,CH\n",
            _ => "town,stream,km\nBern,Aare,3\n",
        };
        sandbox.write(format!("in/{day}.csv"), content);
    }
    sandbox
}

#[test]
fn a_folder_whose_columns_drift_is_summed_up_by_layout() {
    let sandbox = drifting_folder();
    let run = sandbox.json("check in").exits(1);
    assert_eq!(kinds(&run, "finding"), ["header_mismatch"; 9]);
    let layouts = json!([
        ["in/10.csv", "in/30.csv", 21, null],
        [
            "in/31.csv",
            "in/34.csv",
            4,
            "'river', 'town' are in another order"
        ],
        ["in/35.csv", "in/38.csv", 4, "'land' is added"],
        ["in/39.csv", "in/39.csv", 1, "'river' is renamed 'stream'"],
    ]);
    assert_eq!(
        run.pick("layout", "path last_path files difference"),
        layouts
    );
    let text = sandbox.run("check in").exits(1);
    assert!(
        text.text().lines().count() < 12 && text.text().contains("No findings in 21 other files"),
        "{}",
        text.text()
    );
    sandbox.run("check in --allow header_mismatch").exits(0);

    let cleaned = sandbox.json("clean in --out out --no-sync").exits(1);
    assert_eq!(
        cleaned.pick("layout", "path last_path files difference"),
        layouts
    );
    assert!(
        cleaned.rows("file").iter().all(|file| file["rows"] == 1)
            && !sandbox.path("out/_SUCCESS").exists()
    );
}

#[test]
fn files_that_share_few_names_are_one_table_only_for_an_engine() {
    let sandbox = Sandbox::with("in/a.csv", "id,town\n1,Bern\n");
    sandbox.write("in/b.csv", "id,price\n1,2\n");
    sandbox.run("check in").exits(0);
    assert_eq!(
        kinds(
            &sandbox.json("check in --engine postgres").exits(1),
            "finding"
        ),
        ["header_mismatch"]
    );
}

#[test]
fn one_bad_file_and_a_repeated_note_are_not_buried() {
    let sandbox = Sandbox::new();
    (0..200).for_each(|day| {
        sandbox.write(
            format!("in/{day:03}.csv"),
            "firm,n\nShell,5\nEni,7\nTotal,3\n",
        )
    });
    sandbox.write("in/100.csv", "firm,n\nShell,5\nEni,7,8\nBP,2\n");
    let run = sandbox.run("check in").exits(1);
    let verdict = "in/100.csv: 1 finding in 4 records, read as CSV (commas, a header)\n";
    assert!(
        run.text().starts_with(verdict) && run.text().lines().count() < 12,
        "{}",
        run.text()
    );
    assert!(
        run.text()
            .contains("in/000.csv, and the like in 198 more files")
    );
    assert!(sandbox.run("check in -v").text().lines().count() > 400);
    assert!(
        sandbox
            .run("clean in --out out --no-sync")
            .exits(0)
            .stderr
            .lines()
            .count()
            < 5
    );
}

#[test]
fn clean_is_advised_only_in_a_form_that_works() {
    let sandbox = Sandbox::new();
    for day in ["day=1", "day=2"] {
        sandbox.write(format!("lake/{day}/part-0"), "a,b\n1,2\n3,4\n5,6,7\n");
        sandbox.write(format!("lake/{day}/other"), "a,b\n1,2\n");
    }
    for (paths, out) in [
        ("lake/day=*/part-0", "cleaned"),
        ("lake/day=1/part-0 lake/day=2/part-0", "cleaned-2"),
    ] {
        let run = sandbox.run(&format!("check {paths}")).exits(1);
        let (_, command) = run
            .text()
            .split_once("To set the offenders aside: ")
            .unwrap();
        sandbox.shell(command).exits(0);
        assert_eq!(
            sandbox.files(out),
            ["_SUCCESS", "day=1/part-0", "day=2/part-0"]
        );
    }
    for content in ["a,b\0\n1,2\n3,4\n", "a,b\n1,2,3\n1,2,3\n1,2\n"] {
        let run = Sandbox::with("a.csv", content).run("check a.csv").exits(1);
        assert!(!run.text().contains("recspan clean"), "{}", run.text());
    }
}

#[test]
fn help_lists_the_everyday_commands_first() {
    let run = Sandbox::new().run("--help").exits(0);
    let places = ["check", "clean", "stats", "shard", "blocks", "verify"]
        .map(|name| run.text().find(&format!("\n  {name} ")).unwrap());
    assert!(places.is_sorted());
}

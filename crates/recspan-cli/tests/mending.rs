//! What `clean` mends, sets aside and hands back.

mod common;

use std::os::unix::fs::symlink;
use std::path::Path;

use common::Sandbox;
use fastrand::Rng;
use serde_json::json;

const COUNTS: &str = "rows repaired_records dropped_lines quarantined_records";

fn rejects(sandbox: &Sandbox) -> Vec<Vec<String>> {
    let list = sandbox.read("out.quarantine/rejects.csv");
    let text = list.strip_prefix("\u{FEFF}".as_bytes()).unwrap();
    let mut reader = csv::Reader::from_reader(text);
    assert_eq!(
        reader.headers().unwrap(),
        vec!["path", "line", "column", "kind", "reason", "row"]
    );
    let cells =
        |row: csv::Result<csv::StringRecord>| row.unwrap().iter().map(String::from).collect();
    reader.records().map(cells).collect()
}

#[test]
fn what_has_one_repair_is_mended_and_can_be_restored() {
    for (options, dirty, clean, counts) in [
        (
            "--engine postgres --csv",
            "a,b\n1,2\r\n3,4\n",
            "a,b\n1,2\n3,4\n",
            [2, 1, 0, 0],
        ),
        (
            "--engine postgres --csv --no-repair",
            "a,b\n1,2\r\n3,4\n",
            "a,b\n3,4\n",
            [1, 0, 0, 1],
        ),
        (
            "--engine strict --csv",
            "a,b\n1,3\" x\n2,y\n",
            "a,b\n1,\"3\"\" x\"\n2,y\n",
            [2, 1, 0, 0],
        ),
        (
            "--engine postgres --csv --no-header",
            "\u{FEFF}1,2\n3,4\n",
            "1,2\n3,4\n",
            [2, 1, 0, 0],
        ),
        (
            "--engine postgres --csv --no-header",
            "\u{FEFF}1,\0\n3,4\n",
            "3,4\n",
            [1, 0, 0, 1],
        ),
        (
            "--engine spark --jsonl",
            "{\"a\":1} {\"a\":2}\n{}\n",
            "{\"a\":1}\n{\"a\":2}\n{}\n",
            [3, 2, 0, 0],
        ),
        (
            "--engine postgres --csv --max-rejects 0",
            "a,b\n\n1,2\na,b\n\n",
            "a,b\n1,2\n",
            [1, 0, 3, 0],
        ),
        (
            "--engine postgres --csv --skip-lines 1",
            "title\na,b\n1,2\n",
            "a,b\n1,2\n",
            [1, 0, 1, 0],
        ),
        (
            "--engine postgres --csv --skip-footer 1",
            "a,b\n1,2\nTotal,2\n",
            "a,b\n1,2\n",
            [1, 0, 1, 0],
        ),
        (
            "--engine postgres --csv",
            "a,b\n1,2\n1,2,3\r\n",
            "a,b\n1,2\n",
            [1, 0, 0, 1],
        ),
    ] {
        let sandbox = Sandbox::with("a", dirty);
        let run = sandbox
            .json(&format!("clean a --out out {options}"))
            .exits(0);
        assert_eq!(
            String::from_utf8(sandbox.read("out/a")).unwrap(),
            clean,
            "{dirty:?}"
        );
        assert_eq!(run.pick("file", COUNTS), json!([counts]), "{dirty:?}");
        sandbox.run("restore out --out back").exits(0);
        assert_eq!(sandbox.read("back/a"), dirty.as_bytes());
    }
}

#[test]
fn like_edits_are_stored_as_runs() {
    for (options, content, most_bytes) in [
        (
            "--engine postgres --csv",
            "a,b\n1,2\n".to_owned() + &"\n".repeat(50_000),
            1500,
        ),
        ("--engine spark --jsonl", "{} ".repeat(50_000), 1500),
        (
            "--engine postgres --csv",
            "a,b\n".to_owned() + &"1,2\n3,4\r\n".repeat(20_000),
            1500,
        ),
        (
            "--engine postgres --csv",
            "a,b\n1,2\n".to_owned() + &"3,\0\n".repeat(20_000),
            60_000,
        ),
    ] {
        let sandbox = Sandbox::with("a", &content);
        sandbox
            .run(&format!("clean a --out out --max-rejects 100% {options}"))
            .exits(0);
        assert!(sandbox.read("out.quarantine/manifest.recspan").len() < most_bytes);
        sandbox
            .shell("recspan restore out --out back && cmp a back/a")
            .exits(0);
    }
}

#[test]
fn the_list_of_rejects_has_each_finding_with_its_whole_row() {
    let long = "é".repeat(40_000);
    let content = [
        b"id,town\n1,a\n=1+1\nx;=2;-3\n4,\"Caf\xE9\nau lait\"\n5,",
        long.as_bytes(),
        b"\n6,b\0\n",
    ];
    let sandbox = Sandbox::with("-a.csv", content.concat());
    let options = "--engine postgres --csv --max-field-length town=20 --max-rejects 100%";
    sandbox
        .run(&format!("clean {options} --out out -- -a.csv"))
        .exits(0);
    let rows = rejects(&sandbox);
    let cut = format!(
        "5,{} [cut here; the whole row has 80003 bytes]",
        &long[..2 * 31_998]
    );
    let expected = [
        ["3", "field_count", "'=1+1"],
        ["4", "field_count", "x;'=2;-3"],
        ["5", "invalid_encoding", "4,\"Caf\\xE9\nau lait\""],
        ["7", "field_too_long", &cut],
        ["8", "nul_byte", "6,b\\x00"],
    ];
    let found: Vec<_> = rows
        .iter()
        .map(|row| [1, 3, 5].map(|cell| &row[cell][..]))
        .collect();
    assert_eq!(found, expected);
    assert_eq!((&rows[3][0][..], &rows[3][2][..]), ("'-a.csv", "town"));
    assert!(rows[0][4].contains("1 field, not 2"), "{}", rows[0][4]);
}

#[test]
fn rejected_rows_come_back_under_their_header() {
    let sandbox = Sandbox::with(
        "in/a.csv",
        "title\r\nid,n\r\n1,2\r\n3\r\n\r\n4,5\r\n6,7\r\n8,9,0\r\n",
    );
    sandbox.write("in/b.csv", "title\r\nid,n\r\n1,2\r\n");
    sandbox
        .run("clean in --engine postgres --csv --skip-lines 1 --out out")
        .exits(0);
    sandbox
        .shell("rm -r out; recspan restore out --rejected --out mend")
        .exits(0);
    assert_eq!(sandbox.files("mend"), ["a.csv"]);
    assert_eq!(sandbox.read("mend/a.csv"), b"id,n\r\n3\r\n8,9,0\r\n");
}

#[test]
fn a_budget_counts_the_rows_that_a_stretch_holds() {
    let table = format!(
        "a,b\n{}5,\"x\n{}",
        "1,2\n".repeat(5000),
        "1,2,3\n".repeat(95_000)
    );
    let values = "{}\n".repeat(2000) + &"{\"a\":1}".repeat(98_000) + "\n";
    for (content, options) in [(table, "postgres --csv"), (values, "spark --jsonl")] {
        let sandbox = Sandbox::with("a", content);
        for command in ["check", "clean --no-repair --out out"] {
            let run = sandbox.json(&format!(
                "{command} a --engine {options} --max-rejects 0.1%"
            ));
            assert!(run.exits(1).row("budget")["rejected_records"].as_u64() >= Some(95_000));
        }
    }
}

/// Each row has its number, so that the rows that are kept can be told.
#[test]
fn on_success_the_rows_lost_are_within_the_budget() {
    let (mut passed, mut failed) = (0, 0);
    let seeds = if std::env::var_os("RECSPAN_LONG").is_some() {
        5000
    } else {
        120
    };
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let (rows, one_in) = (random.usize(2..200), random.choice([3, 20, 100]).unwrap());
        let mut content = "id,note,n\n".to_owned();
        for id in 0..rows {
            let damaged = [
                "\"open,1\n",
                "a,1,extra\n",
                "\",1\n",
                "a\"b,1\n",
                "\"a\"b,1\n",
                "a,1\r\n",
                "a\n",
            ];
            let sound = ["a,1\n", "\"a,b\",1\n", "\"a\"\"b\",1\n"];
            let choices = if random.usize(..one_in) == 0 {
                &damaged[..]
            } else {
                &sound
            };
            content += &format!("{id},{}", random.choice(choices).unwrap());
        }
        let sandbox = Sandbox::with("a", &content);
        let most = random
            .choice([None, Some(0), Some(2), Some(10), Some(40)])
            .unwrap();
        let budget = most.map_or(String::new(), |most| format!("--max-rejects {most}"));
        let engine = random
            .choice(["postgres", "duckdb-csv", "spark", "strict"])
            .unwrap();
        let run = sandbox.json(&format!(
            "clean a --engine {engine} --csv --no-sync --out out {budget}"
        ));
        if run.status != 0 {
            failed += 1;
            continue;
        }
        passed += 1;
        let clean = sandbox.read("out/a");
        let loaded = csv::Reader::from_reader(&clean[..]).into_records().count();
        assert_eq!(run.row("file")["rows"], loaded, "seed {seed}");
        assert!(
            rows - loaded <= most.unwrap_or(rows / 2),
            "seed {seed}: {content}"
        );
    }
    assert!(
        passed > seeds / 4 && failed > seeds / 10,
        "{passed} {failed}"
    );
}

#[test]
fn a_quarantine_of_format_version_3_is_restored() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/quarantine-v3");
    let sandbox = Sandbox::new();
    symlink(fixture, sandbox.path("v3")).unwrap();
    let script = "recspan restore v3/out --out back && diff -r v3/original back &&
        recspan restore v3/out --rejected --out mend && diff -r v3/rejected mend";
    sandbox.shell(script).exits(0);
}

#[test]
fn a_finding_on_a_whole_file_withholds_success() {
    let sandbox = Sandbox::with("in/1.csv", "town,river\nUlm,Donau\n");
    sandbox.write("in/2.csv", "river,town\nMain,Hanau\n");
    sandbox.write("empty.csv", "town,river\n");
    for (input, kind) in [("in", "header_mismatch"), ("empty.csv", "too_few_rows")] {
        let line =
            format!("clean {input} --engine postgres --max-rejects 100% --out {kind} --resume");
        // The second run has only the manifest to go by.
        for _ in 0..2 {
            let run = sandbox.json(&line).exits(1);
            assert_eq!(run.row("finding")["kind"], kind);
            assert_eq!(run.row("budget")["rejected_records"], 0);
            assert!(!sandbox.path(kind).join("_SUCCESS").exists());
        }
    }
    sandbox
        .run("clean empty.csv --min-rows 0 --out out")
        .exits(0);
}

#[test]
fn check_and_report_warn_of_hidden_names() {
    let sandbox = Sandbox::with("in/a.csv", "a,b\n1,2\n");
    sandbox.write("in/_x.csv", "a,b\n1\n");
    let run = sandbox.json("check in").exits(0);
    assert_eq!(
        run.pick("note", "kind path"),
        json!([["hidden", "in/_x.csv"]])
    );
    let run = sandbox.run("report in --out page.html").exits(0);
    assert!(run.stderr.contains("in/_x.csv: skipped as hidden"));
}

#[test]
fn check_and_clean_agree_on_keys_across_files() {
    let sandbox = Sandbox::with("t.sql", "CREATE TABLE t (id int PRIMARY KEY, n int);");
    for file in 0..4 {
        let rows: String = (0..300)
            .map(|row| {
                format!(
                    "{},1{}\n",
                    file * 250 + row,
                    if row == 260 { "\r" } else { "" }
                )
            })
            .collect();
        sandbox.write(format!("in/{file}.csv"), format!("id,n\n{rows}"));
    }
    sandbox.shell("gzip in/1.csv").exits(0);
    let options = "in --engine postgres --schema t.sql --threads 3 --segment-size 500";
    let found = sandbox
        .json(&format!("check {options}"))
        .exits(1)
        .rows("finding");
    let duplicates = found
        .iter()
        .filter(|finding| finding["kind"] == "duplicate_key");
    let duplicates: Vec<_> = duplicates
        .map(|finding| format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"]))
        .collect();
    assert_eq!(duplicates.len(), 150);
    for _ in 0..2 {
        let run = sandbox
            .json(&format!("clean {options} --out out --resume"))
            .exits(0);
        assert_eq!(
            run.pick("file", "rows kept_records"),
            json!([[300, 301], [250, 251], [250, 251], [250, 251]])
        );
        let listed = rejects(&sandbox)
            .into_iter()
            .map(|row| format!("{}:{}", row[0], row[1]));
        assert_eq!(listed.collect::<Vec<_>>(), duplicates);
    }
}

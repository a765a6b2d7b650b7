//! `schema`. tests/test_schema.py runs its SQL in the real engines.

mod common;

use common::Sandbox;
use serde_json::json;

#[test]
fn a_late_value_is_found_whatever_the_threads() {
    let row = |id| match id {
        9000 => "12B,1.5,\"a\nb\"\n".to_owned(),
        9500 => "1,2,3,4\n".to_owned(),
        _ => format!(
            "{id},{},\"a\n{id}\"\n",
            if id % 7 == 0 { "NA" } else { "3" }
        ),
    };
    let rows: String = (1..=10_000).map(row).collect();
    let sandbox = Sandbox::with("a.csv", format!("id,price,note\n{rows}"));
    let run = sandbox.json("schema a.csv --threads 1").exits(0);
    assert_eq!(
        run.pick(
            "column",
            "name data_type nulls null_text min max reason reason_line"
        ),
        json!([
            [
                "id",
                "text",
                0,
                null,
                "1",
                "9999",
                "integer until line 18,000 (`12B`)",
                18_000
            ],
            [
                "price",
                "decimal",
                1428,
                "NA",
                "1.5",
                "3",
                "integer until line 18,000 (`1.5`)",
                18_000
            ],
            ["note", "text", 0, null, "a\n1", "a\nb", null, null],
        ])
    );
    assert_eq!(
        run.pick("table", "name rows left_out"),
        json!([["a", 9999, 1]])
    );
    assert!(run.stderr.contains("1 row left out"), "{}", run.stderr);
    let in_segments = sandbox.json("schema a.csv --threads 2 --segment-size 5000");
    assert_eq!(in_segments.text(), run.text());
}

#[test]
fn the_flag_that_is_named_settles_two_readings() {
    let sandbox = Sandbox::with("a.csv", "day;sum\n03/04/2026;1,200\n05/01/2026;2,500\n");
    let unsure = sandbox.run("schema a.csv").exits(0);
    assert!(
        unsure.text().contains("--date-format '%d/%m/%Y'")
            && unsure.text().contains("--decimal-comma")
    );
    assert_eq!(
        sandbox.json("schema a.csv").pick("column", "data_type"),
        json!([["text"], ["text"]])
    );
    let told = sandbox.json("schema a.csv --date-format %d/%m/%Y --decimal-comma");
    assert_eq!(
        told.pick("column", "data_type format min reason"),
        json!([
            ["date", "%d/%m/%Y", "2026-01-05", null],
            ["decimal", "1234,5", "1.200", null]
        ])
    );
}

#[test]
fn what_an_engine_cannot_read_stays_text_and_points_to_convert() {
    let sandbox = Sandbox::with("Q1 sales.csv", "sum;ok\n1.200,50;true\n3,10;false\n");
    let run = sandbox
        .shell("recspan schema 'Q1 sales.csv' --engine mysql")
        .exits(0);
    let sql = run.text();
    assert!(
        sql.contains("CREATE TABLE `q1_sales` (\n  `sum` longtext, -- text, since"),
        "{sql}"
    );
    assert_eq!(sql.matches("`convert` rewrites").count(), 2, "{sql}");
}

#[test]
fn a_file_that_no_statement_loads_is_a_finding() {
    let sandbox = Sandbox::with("a.csv", "Sales\na,b\n1,2\n");
    let run = sandbox
        .run("schema a.csv --csv --skip-lines 1 --engine postgres")
        .exits(1);
    assert!(
        run.text().contains("\"a\" bigint") && !run.text().contains("copy"),
        "{}",
        run.text()
    );
    assert!(run.stderr.contains("cannot skip"), "{}", run.stderr);

    sandbox.write("b.jsonl", "{\"a\":1,\"A\":2}\n");
    let run = sandbox.run("schema b.jsonl --engine duckdb").exits(1);
    assert!(run.stderr.contains("stays NULL"), "{}", run.stderr);
}

#[test]
fn a_member_whose_type_changes_is_named_with_its_line() {
    let lines = "{\"a\":1,\"b\":\"7\"}\n{\"a\":2,\"c\":null}\n[]\n{\"b\":\"8\",\"a\":{\"x\":1}}\n";
    let run = Sandbox::with("a.jsonl", lines)
        .json("schema a.jsonl")
        .exits(0);
    assert_eq!(
        run.pick("column", "name data_type nulls reason_line"),
        json!([
            ["a", "json", 0, 4],
            ["b", "text", 1, null],
            ["c", "text", 3, null]
        ])
    );
    assert_eq!(run.row("table")["left_out"], 1);
}

#[test]
fn several_files_are_one_table_and_drift_is_a_finding() {
    let sandbox = Sandbox::with("in/1.csv", "town,n\nUlm,1\nGraz,2\n");
    sandbox.write("in/2.csv", "N,town,km\nx,Linz,1.5\n");
    sandbox.write("in/3.csv", "");
    let run = sandbox.json("schema in --header").exits(1);
    assert_eq!(
        run.pick("finding", "kind path"),
        json!([["header_mismatch", "in/2.csv"]])
    );
    assert_eq!(
        run.pick("column", "name nulls reason"),
        json!([
            ["town", 0, null],
            ["n", 0, "integer until line 2 of in/2.csv (`x`)"],
            ["km", 2, null]
        ])
    );
    assert_eq!(run.row("table")["name"], "in");
}

#[test]
fn one_column_a_pipe_and_a_giant_value_are_tables_too() {
    let sandbox = Sandbox::new();
    let one = sandbox
        .pipe(b"n\n1\n2\n", "schema - --format json")
        .exits(0);
    assert_eq!(
        one.pick("column", "name data_type"),
        json!([["n", "integer"]])
    );
    sandbox.write("a.csv", format!("a,b\n1,{}\n2,3\n", "9".repeat(200_000)));
    let giant = sandbox.json("schema a.csv --csv").exits(0);
    assert_eq!(
        giant.pick("column", "data_type max_bytes"),
        json!([["integer", 1], ["text", 200_000]])
    );
}

#[test]
fn no_table_is_printed_for_what_has_none() {
    let lines: String = (0..10_001).map(|id| format!("{{\"k{id}\":1}}\n")).collect();
    let sandbox = Sandbox::with("a.jsonl", lines);
    sandbox.write("b.csv", "a,b\n1,2\n");
    sandbox.write("empty.csv", "");
    for (arguments, status, words) in [
        ("a.jsonl", 2, "more than 10000 distinct members"),
        ("b.csv missing.csv --engine postgres", 2, "missing.csv"),
        ("b.csv --record-length 4", 2, "--csv"),
        ("b.csv --engine hadoop", 2, "no SQL"),
        ("empty.csv", 1, "no rows"),
    ] {
        let run = sandbox.run(&format!("schema {arguments}")).exits(status);
        assert!(
            run.stderr.contains(words)
                && !run.text().contains("TYPE")
                && !run.text().contains("CREATE"),
            "{}",
            run.stderr
        );
    }
}

//! What a person at a terminal types and sees.

mod common;

use std::fs;
use std::process::Command;

use common::{Run, Sandbox};
use serde_json::json;

#[test]
fn the_verdict_says_what_was_and_was_not_checked() {
    let sandbox = Sandbox::with("a", "ab\n");
    let verdict = "a: no findings in 1 record, read as lines; only their length was checked\n";
    assert_eq!(
        sandbox.run("check a --max-length 5").exits(0).text(),
        verdict
    );
    let run = sandbox.run("check a --max-length 5 -v").exits(0);
    let lines: Vec<_> = run.text().lines().collect();
    assert!(lines[1].starts_with("Checked: record length against the limit of 5 bytes"));
    assert!(lines[2].starts_with("Not checked: types, constraints"));

    let run = Sandbox::with("a", "a,b\n1,2\n")
        .run("check a --csv --engine postgres -v")
        .exits(0);
    assert!(
        run.text()
            .contains("\nJudged for this load:\n  \\copy t FROM ")
    );
    assert!(run.text().contains(", field counts, "));
    assert!(
        run.text()
            .ends_with("\nNot checked: types and constraints.\n")
    );
}

#[test]
fn a_failure_or_an_empty_folder_is_never_called_a_pass() {
    let sandbox = Sandbox::with("a", "ab\n");
    fs::create_dir(sandbox.path("empty")).unwrap();
    for verb in ["check", "verify", "report --out page.html"] {
        let run = sandbox.run(&format!("{verb} a absent")).exits(2);
        assert!(
            run.text()
                .contains("1 file could not be read. No findings in 1 other file")
        );
        assert!(
            !run.text()
                .lines()
                .any(|line| line.starts_with("No findings"))
        );
        assert_eq!(sandbox.run(&format!("{verb} absent")).exits(2).text(), "");
        let run = sandbox.run(&format!("{verb} empty"));
        assert!(run.text().is_empty() && run.stderr.contains("no files were found"));
    }
}

#[test]
fn a_closed_pipe_does_not_make_a_check_pass() {
    let sandbox = Sandbox::with("in/z", "too long\n");
    // Their rows fill the output's buffer before the offender is reached.
    (0..1500).for_each(|number| sandbox.write(format!("in/{number:0100}"), "a\n"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command("check in --max-length 3 --format json");
    assert_eq!(
        command.stdout(writer).output().unwrap().status.code(),
        Some(1)
    );
}

#[test]
fn json_cannot_steer_a_terminal() {
    let sandbox = Sandbox::with("in/é\u{9b}\u{202e}\x7f", "a\n");
    // `script` runs a command on a terminal.
    let output = Command::new("script")
        .args([
            "-qec",
            "\"$PROGRAM\" stats in --format json 2>/dev/null",
            "/dev/null",
        ])
        .env("PROGRAM", env!("CARGO_BIN_EXE_recspan"))
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(r#""in/é\u009b\u202e\u007f""#));
}

#[test]
fn numbers_and_escapes_are_taken_as_people_write_them() {
    let sandbox = Sandbox::with("a", "a\x01b\n".repeat(500));
    assert_eq!(
        sandbox
            .json("read a --at 1,001")
            .exits(0)
            .pick("record", "offset"),
        json!([[1000]])
    );
    let run = sandbox.json(r"stats a --delimiter \001").exits(0);
    assert!(run.stderr.contains(r"write '\x01'"));
    let run = sandbox
        .json(r"stats a --no-quote --separator \001 --columns")
        .exits(0);
    assert_eq!(
        run.row("file")["field_counts"],
        json!([{"fields": 2, "records": 500}])
    );
}

#[test]
fn verbose_logs_the_kernel_on_standard_error() {
    let sandbox = Sandbox::with("a", "ab\n");
    let (quiet, verbose) = (
        sandbox.run("stats a"),
        sandbox.run("stats a -v --hadoop-conf a=secret"),
    );
    assert_eq!((&*quiet.stderr, quiet.text()), ("", verbose.text()));
    assert!(verbose.stderr.contains(" kernel") && !verbose.stderr.contains("secret"));
}

#[test]
fn a_note_ends_with_a_command_that_runs() {
    let sandbox = Sandbox::with("in/it's [1].csv", "id;name\n1;Ann\n2;Bob\n3;Cy\n4;Di\n");
    let run = sandbox
        .json("check in --include *.csv --max-length 1k --no-quote --fields 2 --threads 2")
        .exits(1);
    let note = run.row("finding");
    let (_, command) = note["message"]
        .as_str()
        .unwrap()
        .split_once("; run: recspan ")
        .unwrap();
    assert_eq!(
        command,
        r"check 'in/it'\''s [1].csv' --max-length 1k --fields 2 --csv --separator ';'"
    );
    let output = Command::new("sh")
        .args([
            "-c",
            &format!("\"$0\" {command}"),
            env!("CARGO_BIN_EXE_recspan"),
        ])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(
        Run::from(output)
            .exits(0)
            .text()
            .starts_with("in/it's [1].csv: no findings in 5 records")
    );
}

#[test]
fn findings_show_their_lines_and_each_kind_is_explained_once() {
    let sandbox = Sandbox::with("a", "id,note\n1,\"two\nlines\"\n2\n3,c\n4\n5,e\n6,f\n");
    let run = sandbox.run("check a --csv --fields 2").exits(1);
    let words = |line: &str| {
        line.split_whitespace()
            .take(3)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let table: Vec<_> = run.text().lines().skip(1).take(4).map(words).collect();
    assert_eq!(
        table,
        [
            "KIND LINE RECORD",
            "field_count 4 3",
            "field_count 6 5",
            "field_count at line"
        ]
    );
    assert!(run.text().contains("field_count at line 4 (and 1 more): "));
    let run = sandbox
        .run("check a --csv --fields 2 --format csv")
        .exits(1);
    assert!(run.text().ends_with(",6,1,2,,,,,,\n"));
}

#[test]
fn column_widths_are_the_main_rows_of_csv() {
    let run =
        Sandbox::with("a", "id,name\n1,Zoë\n22,\n").run("stats a --csv --columns --format csv");
    let expected = "path,column,name,max_bytes,max_chars,widest_number,empty,path_hex\n\
        a,1,id,2,2,3,0,\na,2,name,4,3,2,1,\n";
    assert_eq!(run.exits(0).text(), expected);
}

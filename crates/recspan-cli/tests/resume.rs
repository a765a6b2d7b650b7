//! `clean --resume`.

mod common;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::time::Instant;

use common::Sandbox;
use fastrand::Rng;
use serde_json::json;

const CLEAN: &str = "clean in --max-length 5 --threads 3";

/// The inode and the time of each finished file in `out`.
fn finished(sandbox: &Sandbox) -> Vec<(String, u64, i64)> {
    let names = sandbox.files("out").into_iter();
    let names = names.filter(|name| !name.contains(".recspan-") && name != "_SUCCESS");
    let identify = |name: String| {
        let file = fs::metadata(sandbox.path("out").join(&name)).unwrap();
        (name, file.ino(), file.mtime_nsec())
    };
    names.map(identify).collect()
}

#[test]
fn kills_at_any_moment_end_in_the_output_of_an_unbroken_run() {
    let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(1));
    for index in 0..24 {
        let row = |_| {
            if random.u8(..50) == 0 {
                "too long\n"
            } else {
                "row\n"
            }
        };
        let content: String = (0..index * index * 10).map(row).collect();
        sandbox.write(format!("in/{}/{index}", index % 3), content);
    }
    sandbox.shell("gzip in/0/*").exits(0);
    let start = Instant::now();
    let unbroken = sandbox.json(&format!("{CLEAN} --out whole")).exits(0);
    let duration = start.elapsed();

    let rounds = if std::env::var_os("RECSPAN_LONG").is_some() {
        100
    } else {
        8
    };
    for _ in 0..rounds {
        let mut kept = Vec::new();
        for _ in 0..3 {
            let mut command = sandbox.command(&format!("{CLEAN} --out out --resume"));
            let mut child = command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(duration.mul_f64(random.f64() * 0.7));
            child.kill().unwrap();
            assert!(matches!(child.wait().unwrap().code(), None | Some(0)));
            kept.extend(finished(&sandbox));
        }
        let resumed = sandbox
            .json(&format!("{CLEAN} --out out --resume"))
            .exits(0);
        let figures = "path kept_records kept_bytes quarantined_records quarantined_bytes";
        assert_eq!(
            resumed.pick("file", figures),
            unbroken.pick("file", figures)
        );
        let now = finished(&sandbox);
        assert!(kept.iter().all(|file| now.contains(file)));
        sandbox.shell("diff -r whole out && diff -r whole.quarantine out.quarantine && rm -r out out.quarantine").exits(0);
    }
}

/// A run that finished `a` and `b`, and failed on `c.gz`.
fn failed_run() -> Sandbox {
    let sandbox = Sandbox::with("in/a", "a\ntoo long\n");
    sandbox.write("in/b", "b\n");
    sandbox.write("in/c.gz", "c\n");
    sandbox.run(&format!("{CLEAN} --out out")).exits(2);
    sandbox
}

#[test]
fn only_what_failed_or_was_damaged_is_done_again() {
    let sandbox = failed_run();
    sandbox
        .run(&format!("{CLEAN} --out out"))
        .fails(&["not empty", "--resume"]);
    sandbox.shell("echo c | gzip > in/c.gz; : > out/b").exits(0);
    let run = sandbox
        .json(&format!("{CLEAN} --out out --resume"))
        .exits(0);
    assert_eq!(run.pick("file", "resumed"), json!([[true], [null], [null]]));
    assert_eq!(sandbox.files("out"), ["_SUCCESS", "a", "b", "c.gz"]);
    assert_eq!(sandbox.read("out/b"), b"b\n");

    sandbox.write("in/d.gz", "d\n");
    sandbox.run(&format!("{CLEAN} --out out --resume")).exits(2);
    assert_eq!(sandbox.files("out"), ["a", "b", "c.gz"]);
}

#[test]
fn the_same_engine_is_no_change() {
    let sandbox = Sandbox::with("a", "{}\n");
    for engine in ["spark", "hadoop", "duckdb-csv", "duckdb-json", "postgres"] {
        let line = format!("clean a --engine {engine} --min-rows 0 --out {engine} --resume");
        sandbox.run(&line).exits(0);
        assert_eq!(sandbox.json(&line).exits(0).row("file")["resumed"], true);
    }
}

#[test]
fn other_options_inputs_or_folders_are_refused() {
    for (change, options, cause) in [
        ("", "--csv", "other options"),
        ("", "--allow too_long", "other options"),
        ("", "--engine hadoop", "other options"),
        ("", "--only-changed", "other options"),
        ("", "--codec none", "other options"),
        ("", "--exclude a", "in/a: this input has gone"),
        ("rm in/b", "", "in/b: this input has gone"),
        ("echo more >> in/a", "", "in/a: this input has changed"),
        (
            "touch -t 200001010000 in/b",
            "",
            "in/b: this input has changed",
        ),
        (
            "echo mine > out/c.gz",
            "",
            "out/c.gz: the quarantine knows nothing",
        ),
        (
            "",
            "--quarantine other",
            "out/a: the quarantine knows nothing",
        ),
    ] {
        let sandbox = failed_run();
        sandbox.shell(change).exits(0);
        let before = sandbox.files("");
        sandbox
            .run(&format!("{CLEAN} --out out --resume {options}"))
            .fails(&[cause]);
        assert_eq!(sandbox.files(""), before);
    }
}

#[test]
fn another_folder_with_the_same_names_sizes_and_times_is_refused() {
    let sandbox = failed_run();
    let line = "cp -a in other && recspan clean other --max-length 5 --out out --resume";
    sandbox.shell(line).fails(&["another place"]);
    sandbox
        .run("clean ./in/../in --max-length 5 --out out --resume")
        .fails(&["c.gz"]);
    assert_eq!(sandbox.files("out"), ["a", "b"]);
}

#[test]
fn an_input_that_was_shut_since_gets_a_new_copy() {
    let sandbox = failed_run();
    sandbox.shell("rm in/c.gz; chmod 600 in/a").exits(0);
    let run = sandbox
        .json(&format!("{CLEAN} --out out --resume"))
        .exits(0);
    assert_eq!(run.pick("file", "resumed"), json!([[null], [true]]));
    for copy in [
        "out/a",
        "out.quarantine/records/a.quarantined",
        "out.quarantine/rejects.csv",
    ] {
        assert_eq!(
            fs::metadata(sandbox.path(copy)).unwrap().mode() & 0o77,
            0,
            "{copy}"
        );
    }
}

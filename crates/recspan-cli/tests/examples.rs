//! Runs the examples of the README, the docs and `--help`.

mod common;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use common::{Sandbox, repository};

const COMMANDS: [&str; 13] = [
    "stats",
    "blocks",
    "splits",
    "read",
    "verify",
    "check",
    "clean",
    "convert",
    "restore",
    "shard",
    "report",
    "completions",
    "man",
];

fn with_samples() -> Sandbox {
    let sandbox = Sandbox::new();
    symlink(repository().join("samples"), sandbox.path("samples")).unwrap();
    sandbox
}

/// What a terminal would show, and the exit status.
fn shell(sandbox: &Sandbox, line: &str) -> (String, i32) {
    let folder = Path::new(env!("CARGO_BIN_EXE_recspan")).parent().unwrap();
    let script = format!("PATH=\"$0:$PATH\"; exec 2>&1; {line}");
    let output = Command::new("sh")
        .args(["-c", &script])
        .arg(folder)
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    (
        String::from_utf8(output.stdout).unwrap(),
        output.status.code().unwrap(),
    )
}

#[test]
fn the_docs_show_real_output() {
    let docs = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|page| page.unwrap().path());
    let mut examples = 0;
    for page in docs
        .filter(|page| page.extension().is_some_and(|kind| kind == "md"))
        .chain([repository().join("README.md")])
    {
        let (text, sandbox) = (fs::read_to_string(&page).unwrap(), with_samples());
        for block in text
            .split("```console")
            .skip(1)
            .map(|rest| rest.split_once("\n```").unwrap().0)
        {
            for example in block.split("\n$ ").skip(1) {
                let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
                let output = shell(&sandbox, line).0;
                assert!(
                    output.trim_end() == shown.trim_end(),
                    "{}: $ {line}\n{output}",
                    page.display()
                );
                examples += 1;
            }
        }
    }
    assert!(examples > 10);
}

#[test]
fn every_help_has_examples_and_those_on_the_samples_run() {
    let sandbox = with_samples();
    for command in COMMANDS {
        let help = sandbox.run(&format!("{command} --help")).exits(0);
        let examples = help.text().split_once("Examples:\n").unwrap().1;
        for line in examples
            .lines()
            .filter(|line| line.contains("samples") || line.contains("restore cleaned"))
        {
            let (output, status) = shell(&sandbox, line);
            assert!(status < 2 && !output.is_empty(), "{line}\n{output}");
        }
    }
}

#[test]
fn man_pages_and_completions_know_the_options() {
    let sandbox = Sandbox::new();
    sandbox.run("man --out man").exits(0);
    assert!(
        COMMANDS
            .iter()
            .all(|command| sandbox.path(format!("man/recspan-{command}.1")).exists())
    );
    assert!(
        String::from_utf8(sandbox.read("man/recspan-clean.1"))
            .unwrap()
            .contains(r"separate\-json")
    );
    assert!(sandbox.run("man").exits(0).text().contains(".TH recspan 1"));
    for shell in ["bash", "zsh", "fish"] {
        let script = sandbox.run(&format!("completions {shell}")).exits(0);
        assert!(
            script.text().contains("max-partition-bytes") && script.text().contains("duckdb-csv")
        );
    }
}

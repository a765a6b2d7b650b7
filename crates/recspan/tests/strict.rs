//! `strict` rejects whatever any engine rejects.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use fastrand::Rng;
use recspan::{Dialect, Encoding, Engine, FindingKind, Framing, Inputs, Load, Row};

/// The names of the files in `folder` that have a finding.
fn rejected(folder: &Path, load: &Load, engine: &str) -> BTreeSet<String> {
    let mut inputs = Inputs::new([folder]);
    inputs.load = load.clone();
    inputs.load.engine = engine.parse().ok();
    let mut names = BTreeSet::new();
    let collect = |row| {
        match row {
            Row::Checked(file) if file.findings > 0 => _ = names.insert(file.path.to_string()),
            Row::Error(error) => panic!("{error:?}"),
            _ => {}
        }
        ControlFlow::Continue(())
    };
    recspan::check(&inputs, collect).unwrap();
    names
}

#[rustfmt::skip]
const NOISE: &[&[u8]] = &[
    b"\"", b"\"\"", b" \"x\"", b"\"x\" ", b"\"a\nb\"", b"\\", b"\\.", b"\\,", b"\\\t", b"\\N", b"\\d", b"\\2024", b"\\0",
    b",", b"\t", b"\n", b"\r", b"\r\n", b"\0", b"\xE9", b"\x93", b"\xEF\xBB\xBF", b" ", b"a", b"}{", b"\\u0000",
    b"\\ud800", b"\",\"A\":\"", b"\",\"a\":\"", b"\",\"n\":1e400,\"b\":\"",
];

/// A few sound rows, with noise put in or the end cut off.
fn content(random: &mut Rng, load: &Load) -> Vec<u8> {
    let table = load.framing.as_ref().and_then(Framing::dialect);
    let separator = table.map_or(b',', |table| table.separator()[0]);
    let mut content = Vec::new();
    for row in 0..random.u8(1..6) {
        match load.jsonl {
            true => content.extend(br#"{"a":"x"}"#),
            false => content.extend([b'a' + row, separator, b'b']),
        }
        content.push(b'\n');
    }
    for _ in 0..random.u8(..3) {
        let at = random.usize(..=content.len());
        content.splice(at..at, random.choice(NOISE).unwrap().iter().copied());
    }
    if random.u8(..6) == 0 {
        content.truncate(content.len() - random.usize(1..3));
    }
    content
}

fn load(random: &mut Rng, round: usize) -> Load {
    let escape = (random.u8(..5) == 0).then_some(b'\\');
    let table = match round % 5 {
        0 | 1 => Dialect::new(b',', b'"', escape).ok(),
        2 => Dialect::unquoted(random.choice(*b",\t").unwrap(), escape).ok(),
        _ => None,
    };
    let mut load = Load::default();
    load.framing = Some(table.map_or(Framing::lines(), |table| {
        Framing::lines().with_csv(table).unwrap()
    }));
    load.jsonl = round % 5 == 3;
    load.header = table.map(|_| random.bool());
    load.skip_lines = Some(u64::from(random.u8(..6) == 0));
    load.encoding = (random.u8(..8) == 0).then_some(Encoding::Latin1);
    // These are found before any engine is asked.
    load.allow = vec![FindingKind::WrongFormat, FindingKind::HeaderMismatch];
    load.min_rows = Some(0);
    load
}

#[test]
fn strict_rejects_whatever_any_engine_rejects() {
    let mut random = Rng::with_seed(20);
    let (mut passed, mut disputed) = (0, 0);
    for round in 0..10 {
        let (folder, load) = (tempfile::tempdir().unwrap(), load(&mut random, round));
        for number in 0..50 {
            fs::write(
                folder.path().join(number.to_string()),
                content(&mut random, &load),
            )
            .unwrap();
        }
        let strict = rejected(folder.path(), &load, "strict");
        passed += 50 - strict.len();
        // These two are for one format each, and `duckdb` stands for both.
        for engine in Engine::all()
            .iter()
            .filter(|engine| !engine.name().contains('-'))
        {
            let own = rejected(folder.path(), &load, engine.name());
            if let Some(missed) = own.difference(&strict).next() {
                let content = fs::read(missed).unwrap();
                panic!(
                    "only {engine:?} rejects \"{}\" with {load:?}",
                    content.escape_ascii()
                );
            }
            disputed += strict.len() - own.len();
        }
    }
    assert!(
        passed > 50 && disputed > 200,
        "{passed} pass, {disputed} are disputed"
    );
}

#[test]
fn strict_knows_the_escapes_of_copy() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("paths.tsv"), b"id\tpath\n1\tC:\\2024\n").unwrap();
    let mut load = Load::default();
    load.framing = Framing::lines()
        .with_csv(Dialect::unquoted(b'\t', None).unwrap())
        .ok();
    let rejects = |engine| rejected(folder.path(), &load, engine).len();
    assert_eq!(["duckdb", "postgres", "strict"].map(rejects), [0, 1, 1]);
}

//! `clean` and `restore` against a naive model of what is kept.

mod common;

use std::fs;
use std::io::Read;
use std::path::Path;

use common::naive::Rules;
use common::{Case, for_cases, rows};
use fastrand::Rng;
use recspan::{CleanOptions, CleanedFile, Codec, RestoreOptions};
use recspan_codec::Decoder;

fn content_of(path: &Path) -> Vec<u8> {
    let mut content = Vec::new();
    Decoder::new(
        Codec::from_path(path),
        Box::new(fs::File::open(path).unwrap()),
        1,
    )
    .read_to_end(&mut content)
    .unwrap();
    content
}

/// The values that pass, if no quoted field spans lines, so that `clean` has nothing to guess.
fn kept_values(case: &Case, limit: u64) -> Option<Vec<Vec<u8>>> {
    let (parsed, misplaced) = (&case.parsed, case.parsed.misplaced_quotes());
    // Some readers open a field at a quote that follows blanks, so `clean` looks for its end.
    let may_open = |stray: &(usize, usize)| case.content[stray.1 - 1].is_ascii_whitespace();
    if !case.has_a_record_for_each_line() || misplaced.iter().any(may_open) {
        return None;
    }
    let is_sound = |number| {
        misplaced
            .binary_search_by_key(&number, |stray| stray.0)
            .is_err()
    };
    let records = (1..).zip(&parsed.records);
    let kept =
        records.filter(|(number, record)| record.value.len() as u64 <= limit && is_sound(*number));
    Some(kept.map(|(_, record)| record.value.clone()).collect())
}

/// Cleans, checks the promises that always hold, and returns the values in the clean file.
fn clean_and_restore(
    case: &mut Case,
    limit: u64,
    separate_json: bool,
) -> (Vec<Vec<u8>>, CleanedFile) {
    let (out, restored) = (
        case.folder.path().join("out"),
        case.folder.path().join("restored"),
    );
    let (mut inputs, name) = (case.inputs(), case.path.file_name().unwrap());
    let mut options = CleanOptions::new(&out);
    case.judge_as_the_model(&mut inputs, limit);
    options.separate_json = separate_json;
    // Random content can look like some other format.
    (options.force, options.sync) = (true, false);
    (options.repair, options.max_rejects) = (false, "100%".parse().ok());
    let row = only!(
        rows(|sink| recspan::clean(&inputs, &options, sink)),
        Cleaned
    )
    .remove(0);
    assert!(out.join("_SUCCESS").exists());

    let mut restoring = RestoreOptions::new(&out, &restored);
    restoring.sync = false;
    rows(|sink| recspan::restore(&restoring, sink));
    assert!(content_of(&restored.join(name)) == case.content);

    inputs.paths = vec![out.join(name).into()];
    let checked = only!(rows(|sink| recspan::check(&inputs, sink)), Checked).remove(0);
    assert_eq!((checked.findings, checked.records), (0, row.kept_records));
    let clean = content_of(&out.join(name));
    assert_eq!(clean.len() as u64, row.kept_bytes);
    (
        case.rules
            .parse(&clean)
            .records
            .into_iter()
            .map(|record| record.value)
            .collect(),
        row,
    )
}

#[test]
fn the_clean_file_has_exactly_the_kept_records_and_restores_to_the_original() {
    for_cases(800, |mut case| {
        if case.random.u8(..5) == 0 && !case.content.is_empty() {
            case.compress(Codec::Gzip, 100_000);
        }
        let limit = case
            .random
            .choice([0, 1, 2, 3, 5, 8, 20, 100, 20_000])
            .unwrap();
        let (values, _) = clean_and_restore(&mut case, limit, false);
        assert!(
            kept_values(&case, limit).is_none_or(|kept| kept == values),
            "limit {limit}"
        );
    });
}

#[test]
fn runaway_quotes_far_apart_each_cost_one_line() {
    let rows = "2,b\r\n".repeat(60_000);
    let content = format!(
        "1,\"a\r\n{rows}3,\"c\r\n{rows}4,\"d\r\n{rows}5,\"multi\r\nline\"\r\n6,\"e\r\n{rows}"
    );
    for codec in [Codec::None, Codec::Gzip] {
        let mut case = Case::new(
            Rng::with_seed(0),
            Rules {
                csv: true,
                ..Rules::default()
            },
            content.clone().into_bytes(),
        );
        if codec == Codec::Gzip {
            case.compress(codec, 1 << 20);
        }
        let (values, row) = clean_and_restore(&mut case, 100, false);
        assert_eq!((row.quarantined_records, row.quarantined_bytes), (4, 24));
        assert_eq!(values.len(), 240_001);
        assert_eq!(values[180_000], b"5,\"multi\r\nline\"");
    }
}

#[test]
fn json_values_are_rescued_whatever_stands_between_and_after_them() {
    const LIMIT: usize = 14;
    let values = [
        r#"{"a":"}{"}"#,
        "[1,[2]]",
        "{}",
        r#"{"b":"\"\\"}"#,
        r#"{"long":"xxxxxxxxxx"}"#,
    ];
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let (mut content, mut expected) = (
            if random.bool() { "\u{FEFF}" } else { "" }.to_owned(),
            Vec::new(),
        );
        for line in (0..random.usize(1..5)).rev() {
            let count = if seed == 0 {
                30_000
            } else {
                random.usize(1..6)
            };
            let parts: Vec<_> = (0..count).map(|_| random.choice(values).unwrap()).collect();
            let text = parts.join(random.choice(["", "", " \t"]).unwrap())
                + random.choice(["", "", " ", r#"{"cut"#, "text"]).unwrap();
            match text.len() {
                ..=LIMIT => expected.push(text.clone().into_bytes()),
                _ if count > 1 => expected.extend(
                    parts
                        .iter()
                        .filter(|part| part.len() <= LIMIT)
                        .map(|part| part.as_bytes().to_vec()),
                ),
                _ => {}
            }
            content +=
                &(text + ["\n", "\r\n", "\r", ""][random.usize(..3 + usize::from(line == 0))]);
        }
        let mut case = Case::new(random, Rules::default(), content.into_bytes());
        assert!(
            clean_and_restore(&mut case, LIMIT as u64, true).0 == expected,
            "seed {seed}"
        );
    }
}

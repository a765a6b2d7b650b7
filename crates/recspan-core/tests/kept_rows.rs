//! However a file is damaged, each row that is kept or repaired must be one that its writer wrote.

mod judging;

use std::collections::HashSet;

use fastrand::Rng;
use judging::judge;
use recspan_core::FindingKind::*;
use recspan_core::judge::*;
use recspan_core::{Dialect, Framing};

fn seeds() -> std::ops::Range<u64> {
    0..if std::env::var_os("RECSPAN_LONG").is_some() {
        30_000
    } else {
        2000
    }
}

/// The content without its rejected records, and with its repairs made.
fn cleaned(book: &Rulebook, content: &str, random: &mut Rng) -> String {
    let mut splices = Vec::new();
    for verdict in judge(book, content.as_bytes(), random).0 {
        let removal = Splice {
            range: verdict.value.start..verdict.end,
            bytes: Vec::new(),
        };
        let repairs = verdict.faults.into_iter().map(|fault| match fault.repair {
            Some(Repair::Splices(splices)) => Some(splices),
            _ => None,
        });
        splices.extend(
            repairs
                .collect::<Option<Vec<_>>>()
                .map_or(vec![removal], |all| all.concat()),
        );
    }
    let mut bytes = content.as_bytes().to_vec();
    for Splice { range, bytes: new } in splices.into_iter().rev() {
        bytes.splice(range.start as usize..range.end as usize, new);
    }
    assert_eq!(judge(book, &bytes, random).0, [], "{content}");
    String::from_utf8(bytes).unwrap()
}

/// The rows of sound CSV, in which a quote inside an unquoted field is data.
fn rows_of(content: &str) -> Vec<Vec<String>> {
    let (mut rows, mut row, mut field) = (Vec::new(), Vec::new(), String::new());
    let (mut characters, mut is_quoted) = (content.chars().peekable(), false);
    while let Some(character) = characters.next() {
        match character {
            '"' if is_quoted && characters.next_if_eq(&'"').is_none() => is_quoted = false,
            '"' if !is_quoted && field.is_empty() => is_quoted = true,
            ',' | '\n' if !is_quoted => {
                row.push(std::mem::take(&mut field));
                rows.extend((character == '\n').then(|| std::mem::take(&mut row)));
            }
            _ => field.push(character),
        }
    }
    rows
}

/// Those of several lines look more or less like rows of a table with so many `columns`.
fn random_value(columns: usize, random: &mut Rng) -> String {
    let mut lines = |line: &dyn Fn(usize) -> String| {
        Vec::from_iter((900..random.usize(902..906)).map(line)).join("\n")
    };
    let values = [
        lines(&|number| format!("{number} High St{}", ", Leeds".repeat(columns - 1))),
        lines(&|number| format!("{number}{}", ",inner".repeat(columns - 1))),
        "Dear Bob,\nthanks, really\n".to_owned(),
        "he said \"no\", twice".to_owned(),
        "nut, hex".to_owned(),
        String::new(),
    ];
    values
        .get(random.usize(..30))
        .cloned()
        .unwrap_or("bolt".to_owned())
}

#[test]
fn every_kept_row_of_a_table_was_written() {
    let (mut sound, mut kept_sound) = (0, 0);
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let kinds = [
            UnclosedQuote,
            StrayQuote,
            FieldCount,
            LineEnding,
            BlankRecord,
            NulByte,
            NewlineInField,
        ];
        let dialect = Dialect::default().with_style(random.choice(QuoteStyle::ALL).unwrap());
        let book = Rulebook {
            framing: Framing::lines().with_csv(dialect).unwrap(),
            table: Some(Table {
                header: true,
                ..Table::default()
            }),
            rejects: Kinds::of(&kinds[..random.usize(6..=7)]),
            repairs: true,
            ..Rulebook::default()
        };
        let (columns, one_in) = (random.usize(2..5), random.choice([4, 20]).unwrap());
        let header: Vec<_> = (0..columns).map(|column| format!("c{column}")).collect();
        let (mut content, mut written, mut plain) =
            (header.join(",") + "\n", HashSet::from([header]), Vec::new());
        // Two open quotes around a ragged row are a sound value, so no file has both faults.
        let damage = random.choice([0..6, 2..8]).unwrap();
        for id in 0..random.usize(1..40) {
            let mut row: Vec<_> = (1..columns)
                .map(|_| random_value(columns, random))
                .collect();
            row.insert(0, id.to_string());
            let spell = |value: &String| match value.contains(['"', ',', '\n']) {
                true => format!("\"{}\"", value.replace('"', "\"\"")),
                false => value.clone(),
            };
            let (mut fields, at, mut end) = (
                Vec::from_iter(row.iter().map(spell)),
                random.usize(1..columns),
                "\n",
            );
            match Some(random.usize(..8 * one_in)).filter(|kind| damage.contains(kind)) {
                // Only a record's last field of several lines is tried as rows.
                Some(0 | 1) if row.concat().contains('\n') => {}
                Some(0) => fields[at] = "\"hex nut".to_owned(),
                Some(1) => fields[at] = "\"".to_owned(),
                Some(2) => (fields[at], row[at]) = ("12\" pipe".to_owned(), "12\" pipe".to_owned()),
                Some(3) => fields[at] = spell(&format!("\0{}", row[at])),
                Some(4) => end = "\r\n",
                Some(5) => end = "\n\n",
                Some(6) => fields.push("extra".to_owned()),
                Some(7) => _ = fields.remove(at),
                _ => plain.extend((!row.concat().contains('\n')).then(|| row.clone())),
            }
            content = content + &fields.join(",") + end;
            written.insert(row);
        }
        let kept = rows_of(&cleaned(&book, &content, random));
        let invented = kept.iter().find(|row| !written.contains(*row));
        assert_eq!(
            invented,
            None,
            "seed {seed}, {:?}:\n{content}",
            dialect.style()
        );
        sound += plain.len();
        kept_sound += plain.iter().filter(|row| kept.contains(row)).count();
    }
    assert!(100 * kept_sound > 99 * sound, "{kept_sound} of {sound}");
}

#[test]
fn every_kept_json_line_was_written_and_no_sound_one_is_lost() {
    let book = Rulebook {
        json: Some(JsonRules::RFC_8259),
        rejects: Kinds::of(&[InvalidJson, JoinedJson]),
        ..Rulebook::default()
    };
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let (mut content, mut sound) = (String::new(), String::new());
        for id in 0..random.usize(1..12) {
            let items = vec![r#"{"id":7}"#; random.usize(1..4)];
            let line = format!("{{\"id\":{id},\"items\":[{}]}}\n", items.join(","));
            let indent = random.choice(["\n", "\n  ", "\n\t"]).unwrap();
            content += &match random.u8(..10) {
                0 => format!("{}\n", &line[..random.usize(1..line.len() - 1)]),
                1 => format!(
                    "{{\"id\":{id},\"items\":[{indent}{}\n]}}\n",
                    items.join(&format!(",{indent}"))
                ),
                2 => format!(
                    "{:#}\n",
                    serde_json::from_str::<serde_json::Value>(&line).unwrap()
                ),
                _ => {
                    sound += &line;
                    line
                }
            };
        }
        assert_eq!(
            cleaned(&book, &content, random),
            sound,
            "seed {seed}:\n{content}"
        );
    }
}

use fastrand::Rng;
use recspan_core::Format;
use recspan_sniff::{Given, Sample, review, sniff};

use crate::generator::{STYLES_OF_TEXT, Table, text};
use crate::spelled;

const FILES: u64 = 900;

fn found(table: &Table) -> String {
    spelled(
        &sniff(
            &Sample::whole(table.name, table.content().as_bytes()),
            &Given::default(),
        )
        .dialect,
    )
}

/// Some generated files have two fair readings, so a share must be right and not all.
fn assert_share_right(least: f64, tables: impl Iterator<Item = Table>) {
    let (mut count, mut wrong) = (0, Vec::new());
    for table in tables {
        count += 1;
        let found = found(&table);
        if found != table.truth {
            let start: String = table.content().chars().take(260).collect();
            wrong.push(format!(
                "{found:?}, not {:?}, for {} {start:?}",
                table.truth, table.name
            ));
        }
    }
    let share = 1.0 - wrong.len() as f64 / f64::from(count);
    println!("{share:.4} of {count} are right");
    assert!(share >= least, "{}", wrong.join("\n"));
}

#[test]
fn the_whole_dialect_of_a_sound_table_is_found() {
    assert_share_right(
        0.995,
        (0..FILES).map(|seed| Table::new(&mut Rng::with_seed(seed))),
    );
}

#[test]
fn damage_in_the_first_rows_does_not_change_the_dialect() {
    let damaged = (0..FILES).filter_map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let mut table = Table::new(&mut rng);
        (table.rows.len() > 10 && found(&table) == table.truth).then(|| {
            table.damage(&mut rng);
            table
        })
    });
    assert_share_right(0.985, damaged);
}

#[test]
fn the_true_dialect_draws_no_sure_doubt() {
    for seed in 0..FILES / 3 {
        let table = Table::new(&mut Rng::with_seed(seed));
        let content = table.content();
        let sample = Sample::whole(table.name, content.as_bytes());
        let dialect = sniff(&sample, &Given::default()).dialect;
        if spelled(&dialect) == table.truth {
            assert_eq!(review(&sample, &dialect), [], "{content:?}");
        }
    }
}

#[test]
fn logs_and_prose_stay_lines() {
    for seed in 0..FILES / 3 {
        let content = text(
            &mut Rng::with_seed(seed),
            (seed % u64::from(STYLES_OF_TEXT)) as u8,
        );
        for name in ["-", "app.log", "notes.txt"] {
            let found = sniff(&Sample::whole(name, content.as_bytes()), &Given::default());
            assert_eq!(
                (found.dialect.format(), found.doubts),
                (Format::Lines, vec![]),
                "{name} {content:?}"
            );
        }
    }
}

#[test]
fn no_bytes_cause_a_panic() {
    let pieces = [
        ",", ";", "\t", "||", " ", "\"", "'", "\\", "\n", "\n", "\r", "#", "a", "id", "1", "2019",
        "Total", "sep=", "{", "[", "\u{feff}", "é", "\0",
    ];
    for seed in 0..4 * FILES {
        let mut rng = Rng::with_seed(seed);
        let few: Vec<_> = (0..rng.usize(2..10))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect();
        let content: String = (0..rng.usize(..60))
            .map(|_| few[rng.usize(..few.len())])
            .collect();
        let given = Given {
            is_table: rng.bool(),
            skip_lines: rng.choice([None, None, Some(1)]).flatten(),
            ..Given::default()
        };
        for sample in [
            Sample::whole("-", content.as_bytes()),
            Sample::start("t.csv", content.as_bytes()),
        ] {
            let dialect = sniff(&sample, &given).dialect;
            assert!(
                given
                    .skip_lines
                    .is_none_or(|lines| lines == dialect.skip_lines)
            );
            review(
                &sample,
                &recspan_core::FileDialect {
                    skip_lines: 0,
                    header: true,
                    ..dialect
                },
            );
        }
    }
}

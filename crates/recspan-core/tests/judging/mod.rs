//! Runs a judge in every way that must not change its result, and makes inputs for it.
#![allow(dead_code, reason = "each test crate uses a part")]

use fastrand::Rng;
use recspan_core::judge::{ByteAccess, Judge, Progress, RowRule, Rulebook, Tally, Verdict};
use recspan_core::{Invalid, Kernel};

/// Lends as few bytes as it may, or a few more, and none that the judge has let go.
struct Stingy<'a> {
    content: &'a [u8],
    random: Rng,
    extra: usize,
    released: u64,
}

impl ByteAccess for Stingy<'_> {
    type Error = Invalid;

    fn at(&mut self, offset: u64, wanted: usize) -> Result<&[u8], Invalid> {
        assert!(offset >= self.released);
        let rest = &self.content[offset as usize..];
        Ok(&rest[..rest.len().min(wanted + self.random.usize(..=self.extra))])
    }
}

/// The verdicts, the tally and the number of records, which no kernel or way of reading may change.
pub fn judge(book: &Rulebook, content: &[u8], random: &mut Rng) -> (Vec<Verdict>, Tally, u64) {
    judge_with(book, content, random, || None)
}

/// The same, with a rule that reads values.
pub fn judge_with<'r>(
    book: &Rulebook,
    content: &[u8],
    random: &mut Rng,
    rule: impl Fn() -> Option<Box<dyn RowRule + 'r>>,
) -> (Vec<Verdict>, Tally, u64) {
    let mut run = |kernel, extra| {
        let mut judge = Judge::new(book, kernel);
        rule().into_iter().for_each(|rule| judge.add_row_rule(rule));
        let mut access = Stingy {
            content,
            random: random.fork(),
            extra,
            released: 0,
        };
        while judge.step(&mut access, u64::MAX).unwrap() != Progress::Ended {
            access.released = judge.needs_from();
        }
        let records = judge.seam().records;
        (judge.verdicts, judge.tally, records)
    };
    let whole = run(Kernel::default(), 1 << 30);
    for kernel in Kernel::available() {
        let (verdicts, tally, records) = run(kernel, 70);
        let differing = verdicts
            .iter()
            .zip(&whole.0)
            .find(|(left, right)| left != right);
        assert_eq!(differing, None, "{kernel:?}");
        assert_eq!(
            (verdicts.len(), &tally, records),
            (whole.0.len(), &whole.1, whole.2)
        );
    }
    whole
}

pub fn json_value(random: &mut Rng, depth: usize) -> String {
    let space = random.choice(["", "", "", " ", "\t"]).unwrap();
    let string = |random: &mut Rng| {
        let pieces = [
            "a",
            "b",
            "some more text",
            "é",
            r"\n",
            r#"\""#,
            r"\\",
            r"\u00e9",
            r"\ud83d\ude00",
            "{",
            ",",
        ];
        format!(
            "\"{}\"",
            (0..random.usize(..4))
                .map(|_| random.choice(pieces).unwrap())
                .collect::<String>()
        )
    };
    let count = random.usize(..4);
    match random.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => random.choice(["true", "false", "null"]).unwrap().to_owned(),
        1 => random
            .choice(["0", "-1", "12345678901", "1.5", "-0.25e+10", "3E7"])
            .unwrap()
            .to_owned(),
        2 => string(random),
        3 => format!(
            "[{}{space}]",
            (0..count)
                .map(|_| json_value(random, depth - 1))
                .collect::<Vec<_>>()
                .join(",")
        ),
        _ => {
            let members: Vec<_> = (0..count)
                .map(|_| {
                    format!(
                        "{}:{space}{}",
                        string(random),
                        json_value(random, depth - 1)
                    )
                })
                .collect();
            format!("{{{space}{}}}", members.join(","))
        }
    }
}

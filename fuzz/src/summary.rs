//! Stored summaries. The input is one, or two to be merged, without their checksums. Those are
//! added here, so that the parser is reached.

use recspan_core::{Dialect, Framing, Measure, Scanner, Start, Summary};

const CHECKSUM: usize = 4;

fn without_checksum(stored: &[u8]) -> &[u8] {
    &stored[..stored.len() - CHECKSUM]
}

pub fn seeds() -> Vec<Vec<u8>> {
    let fixtures = std::fs::read_dir(crate::in_repository("crates/recspan-core/tests/fixtures"));
    let fixtures = fixtures
        .unwrap()
        .flat_map(|file| std::fs::read(file?.path()));
    let mut seeds: Vec<_> = fixtures
        .map(|stored| without_checksum(&stored).into())
        .collect();
    let text = b"a,b\r\n\"two\nlines\",x\"y\n\n\"open";
    for framing in [
        Framing::lines(),
        Framing::lines().with_csv(Dialect::default()).unwrap(),
    ] {
        let range_at = |start| {
            let mut scanner = Scanner::new(&Measure::new(framing.clone()), Start::At(start));
            scanner.feed(text);
            without_checksum(&scanner.take().to_bytes()).to_vec()
        };
        seeds.push([0, text.len() as u64].map(range_at).concat());
    }
    seeds
}

fn open(input: &[u8]) -> Option<Summary> {
    let summary =
        Summary::from_bytes(&[input, &crc32fast::hash(input).to_le_bytes()].concat()).ok()?;
    let rewritten = summary.to_bytes();
    assert_eq!(
        Summary::from_bytes(&rewritten).unwrap().to_bytes(),
        rewritten
    );
    Some(summary)
}

pub fn check(input: &[u8]) {
    let second = (1..input.len()).find(|&at| input[at..].starts_with(b"RSUM"));
    let (first, second) = input.split_at(second.unwrap_or(input.len()));
    let Some(mut summary) = open(first) else {
        return;
    };
    // Whatever opens has to be usable, or else give an error.
    if let Some(next) = open(second) {
        _ = summary.merge(&next);
    }
    _ = (summary.checkpoint(), summary.exit_state());
    _ = (summary.take_overlong(), summary.take_torn());
    _ = summary.into_totals();
}

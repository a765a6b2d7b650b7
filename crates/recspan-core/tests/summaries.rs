//! Summaries against the naive reader: every kernel, every framing, any cuts, any grouping of merges.

mod naive;

use std::cmp::Reverse;

use fastrand::Rng;
use naive::{Parsed, Rules};
use recspan_core::{
    Checkpoint, Dialect, Framing, Kernel, Measure, Overlong, QuoteStyle, Scanner, Separator, Start,
    Summary, TornRecord, Totals, Unit,
};

fn summarise(measure: &Measure, start: Start, bytes: &[u8]) -> Summary {
    let mut scanner = Scanner::new(measure, start);
    scanner.feed(bytes);
    scanner.finish()
}

/// Cuts the content into ranges of up to `most` bytes, and merges neighbours in random order.
fn scan(
    content: &[u8],
    measure: &Measure,
    kernel: Kernel,
    most: usize,
    random: &mut Rng,
) -> Totals {
    let (mut summaries, mut at) = (Vec::new(), 0);
    while at < content.len() || summaries.is_empty() {
        let unknown = !summaries.is_empty()
            && measure.framing.record_length().is_none()
            && random.u8(..4) == 0;
        let mut scanner = Scanner::with_kernel(
            measure,
            if unknown {
                Start::Unknown
            } else {
                Start::At(at as u64)
            },
            kernel,
        );
        let range = &content[at..content.len().min(at + random.usize(1..=most))];
        for piece in range.chunks(random.usize(most.div_ceil(3)..=most)) {
            scanner.feed(piece);
            if random.u8(..8) == 0 {
                summaries.push(scanner.take());
            }
        }
        let summary = scanner.finish();
        summaries.push(if random.u8(..8) == 0 {
            Summary::from_bytes(&summary.to_bytes()).unwrap()
        } else {
            summary
        });
        at += range.len();
    }
    let (mut taken, mut torn) = (Vec::new(), Vec::new());
    while summaries.len() > 1 {
        let index = random.usize(1..summaries.len());
        let right = summaries.remove(index);
        summaries[index - 1].merge(&right).unwrap();
        taken.extend(summaries[index - 1].take_overlong());
        torn.extend(summaries[index - 1].take_torn());
    }
    let mut totals = summaries.remove(0).into_totals().unwrap();
    totals.overlong.splice(..0, taken);
    totals.torn.splice(..0, torn);
    totals
}

fn assert_figures(totals: &Totals, parsed: &Parsed, measure: &Measure) {
    let length_of = |mut value: &[u8]| {
        while let (true, [rest @ .., b' ']) = (measure.trim_padding, value) {
            value = rest;
        }
        value
            .iter()
            .filter(|&&byte| measure.unit == Unit::Bytes || byte & 0xC0 != 0x80)
            .count() as u64
    };
    let mut ranked: Vec<_> = (1..)
        .zip(&parsed.records)
        .map(|(number, record)| (length_of(&record.value), number, record.offset as u64))
        .collect();
    ranked.sort_by_key(|&(length, ..)| Reverse(length));
    let longest: Vec<_> = totals
        .longest
        .iter()
        .map(|record| (record.length, record.number, record.offset))
        .collect();
    assert_eq!(longest, ranked[..ranked.len().min(measure.top)]);

    let sorted: Vec<_> = ranked.iter().rev().map(|&(length, ..)| length).collect();
    let lengths = &totals.lengths;
    assert_eq!(
        (lengths.count(), lengths.sum()),
        (sorted.len() as u64, sorted.iter().sum())
    );
    assert_eq!(
        (lengths.min(), lengths.max()),
        (sorted.first().copied(), sorted.last().copied())
    );
    assert_eq!(
        lengths.empty(),
        sorted.iter().filter(|&&length| length == 0).count() as u64
    );
    assert_eq!(
        (totals.bom, totals.partial_bytes),
        (parsed.bom, parsed.partial as u64)
    );
    if let Some(mean) = lengths.mean() {
        let variance = sorted
            .iter()
            .map(|&length| (length as f64 - mean).powi(2))
            .sum::<f64>()
            / sorted.len() as f64;
        assert!((lengths.stdev().unwrap() - variance.sqrt()).abs() < 1e-6);
        for per_mille in [500, 900, 990, 999] {
            let exact = sorted[(sorted.len() * usize::from(per_mille)).div_ceil(1000) - 1];
            let allowed = if exact < 4096 { 0 } else { exact / 100 };
            assert!(lengths.quantile(per_mille).unwrap().abs_diff(exact) <= allowed);
        }
    }
    let ended_by = |bytes: &[u8]| {
        parsed
            .records
            .iter()
            .filter(|record| record.terminator == bytes)
            .count() as u64
    };
    let expected = match measure.framing.delimiter() {
        Some(delimiter) => [0, 0, 0, ended_by(delimiter)],
        None => [ended_by(b"\n"), ended_by(b"\r\n"), ended_by(b"\r"), 0],
    };
    let counts = totals.terminators;
    assert_eq!([counts.lf, counts.crlf, counts.cr, counts.custom], expected);
}

fn assert_overlong(totals: &Totals, parsed: &Parsed, limit: u64) {
    let mut long = Vec::new();
    for found in &totals.overlong {
        let record = &parsed.records[found.number as usize - 1];
        assert_eq!(
            (found.offset, found.length),
            (record.offset as u64, record.value.len() as u64)
        );
        let wanted = if Overlong::is_explained(long.len() as u64, found.length) {
            65_536
        } else {
            Overlong::PREVIEW_BYTES
        };
        assert_eq!(
            found.sample[..],
            record.value[..record.value.len().min(wanted)]
        );
        long.push(found.number);
    }
    let over = (1..)
        .zip(&parsed.records)
        .filter(|(_, record)| record.value.len() as u64 > limit);
    assert_eq!(long, over.map(|(number, _)| number).collect::<Vec<u64>>());
}

fn assert_torn(totals: &Totals, rules: &Rules, content: &[u8]) {
    let mut unquoted = rules.clone();
    (unquoted.csv, unquoted.escape) = (false, None);
    let (records, lines) = (
        rules.parse(content).records,
        unquoted.parse(content).records,
    );
    let mut expected: Vec<[usize; 5]> = Vec::new();
    for (before, line) in lines.iter().zip(lines.iter().skip(1)) {
        if let Err(number) = records.binary_search_by_key(&line.offset, |record| record.offset) {
            let tear = line.offset - before.terminator.len();
            match expected.last_mut().filter(|torn| torn[0] == number) {
                Some(torn) => (torn[2], torn[4]) = (torn[2] + 1, line.offset),
                None => expected.push([number, records[number - 1].offset, 1, tear, line.offset]),
            }
        }
    }
    let figures = |torn: &TornRecord| {
        [
            torn.number,
            torn.offset,
            torn.tears,
            torn.first_tear,
            torn.last_line,
        ]
        .map(|n| n as usize)
    };
    assert_eq!(
        totals.torn.iter().map(figures).collect::<Vec<_>>(),
        expected
    );
}

fn line_feeds_in(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u64
}

fn agrees_with_the_naive_reader(seeds: std::ops::Range<u64>, longest: usize, cuts: &[usize]) {
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let rules = Rules::random(random);
        let length = random.usize(..=longest);
        let content = rules.random_content(random, length);
        let mut measure = Measure::new(rules.framing());
        measure.unit = if random.u8(..3) == 0 {
            Unit::Chars
        } else {
            Unit::Bytes
        };
        measure.trim_padding = rules.record_length.is_some() && random.bool();
        measure.top = random.usize(..7);
        measure.flag_longer_than = random.bool().then(|| random.u64(..=longest.isqrt() as u64));
        (measure.count_line_feeds, measure.list_torn) = (random.bool(), random.bool());
        // Shown only if the test fails.
        println!("seed {seed}: {measure:?}");

        let whole = summarise(&measure, Start::At(0), &content)
            .into_totals()
            .unwrap();
        let parsed = rules.parse(&content);
        assert_figures(&whole, &parsed, &measure);
        let line_feeds = if measure.count_line_feeds {
            line_feeds_in(&content)
        } else {
            0
        };
        assert_eq!(
            (whole.records, whole.line_feeds),
            (parsed.records.len() as u64, line_feeds)
        );
        assert_eq!(whole.opening, content[..length.min(Summary::OPENING_BYTES)]);
        if let Some(limit) = measure.flag_longer_than {
            assert_overlong(&whole, &parsed, limit);
        }
        if measure.list_torn {
            assert_torn(&whole, &rules, &content);
        }
        for kernel in Kernel::available() {
            let most = *random.choice(cuts).unwrap();
            assert!(
                scan(&content, &measure, kernel, most, random) == whole,
                "{kernel:?}, ranges up to {most}"
            );
        }
    }
}

#[test]
fn short_content_cut_down_to_single_bytes() {
    agrees_with_the_naive_reader(0..4000, 24, &[1, 2, 5, 30]);
}

#[test]
fn content_across_bitmap_words() {
    agrees_with_the_naive_reader(4000..6000, 400, &[20, 70, 200, 1000]);
}

#[test]
fn content_across_chunks() {
    agrees_with_the_naive_reader(6000..6150, 100_000, &[9000, 40_000, 1_000_000]);
}

#[test]
fn a_part_that_is_off_stays_empty_and_changes_no_other() {
    for seed in 0..500 {
        let random = &mut Rng::with_seed(seed);
        let rules = Rules::random(random);
        let content = rules.random_content(random, 300);
        let mut all = Measure::new(rules.framing());
        (all.flag_longer_than, all.count_line_feeds) = (Some(9), true);
        let mut expected = summarise(&all, Start::At(0), &content)
            .into_totals()
            .unwrap();
        let mut some = all.clone();
        if random.bool() {
            (some.count_lengths, expected.lengths) = Default::default();
        }
        if random.bool() {
            (some.top, expected.longest) = Default::default();
        }
        if random.bool() {
            (some.count_terminators, expected.terminators) = Default::default();
        }
        if random.bool() {
            (some.flag_longer_than, expected.overlong) = Default::default();
        }
        if random.bool() {
            (some.count_line_feeds, expected.line_feeds) = Default::default();
        }
        assert_eq!(
            scan(&content, &some, Kernel::default(), 70, random),
            expected,
            "seed {seed}"
        );
    }
}

#[test]
fn a_checkpoint_tells_the_open_record_and_the_lines_before_it() {
    let mut measure = Measure::bare(Framing::lines().with_csv(Dialect::default()).unwrap());
    measure.count_line_feeds = true;
    let mut summary = summarise(&measure, Start::At(0), b"");
    assert_eq!(
        summary.checkpoint(),
        Some(Checkpoint::start(&measure.framing))
    );
    summary
        .merge(&summarise(&measure, Start::At(0), b"a\rb\n\"c"))
        .unwrap();
    let later = summarise(&measure, Start::At(6), b"\nd");
    assert_eq!(later.checkpoint(), None);
    summary.merge(&later).unwrap();
    let at = summary.checkpoint().unwrap();
    assert_eq!(
        (at.offset, at.record_start, at.records, at.line_feeds),
        (8, 4, 2, 2)
    );
    assert!(at.state.in_quotes());
}

#[test]
fn a_record_over_four_gibibytes_is_measured() {
    let mut scanner = Scanner::new(&Measure::new(Framing::lines()), Start::At(0));
    let piece = vec![b'x'; 1 << 17];
    (0..1 << 15).for_each(|_| scanner.feed(&piece));
    scanner.feed(b"0123456789\nab");
    let totals = scanner.finish().into_totals().unwrap();
    let longest: Vec<_> = totals
        .longest
        .iter()
        .map(|record| (record.offset, record.length))
        .collect();
    assert_eq!(longest, [(0, (1 << 32) + 10), ((1 << 32) + 11, 2)]);
}

#[test]
fn summaries_that_do_not_belong_together_are_refused() {
    let lines = Measure::new(Framing::lines());
    let first = || summarise(&lines, Start::At(0), b"a\nb");
    assert!(
        first()
            .merge(&summarise(&lines, Start::At(4), b"c"))
            .is_err()
    );
    assert!(first().merge(&first()).is_err());
    assert!(
        first()
            .merge(&summarise(
                &Measure::new(Framing::fixed(2).unwrap()),
                Start::At(3),
                b"c"
            ))
            .is_err()
    );
    assert!(summarise(&lines, Start::At(3), b"c").into_totals().is_err());
}

fn fixture_measure() -> Measure {
    let mut measure = Measure::new(Framing::lines().with_csv(Dialect::default()).unwrap());
    measure.flag_longer_than = Some(100);
    measure
}

/// The file's second range, which starts inside a quoted field.
fn fixture_range() -> Vec<u8> {
    [&b"b\"\r\n2,x\"y\n3,\"p\"q\n"[..], &[b'z'; 5000], b"\nend"].concat()
}

const VERSION_1: &[u8] = include_bytes!("fixtures/summary-v1.bin");
/// Its measure counts line feeds too.
const VERSION_2: &[u8] = include_bytes!("fixtures/summary-v2.bin");

fn measure_of_version_2() -> Measure {
    let mut measure = fixture_measure();
    measure.count_line_feeds = true;
    measure
}

const VERSION_3: &[u8] = include_bytes!("fixtures/summary-v3.bin");

fn measure_of_version_3() -> Measure {
    let dialect = Dialect::new(Separator::new(b",,").unwrap(), b'"', None).unwrap();
    let framing = Framing::lines().with_csv(dialect.with_style(QuoteStyle::Padded));
    let mut measure = fixture_measure();
    measure.framing = framing.unwrap();
    measure
}

#[test]
fn a_stored_summary_of_each_version_still_merges() {
    merges_with_a_new_summary(VERSION_1, &fixture_measure());
    merges_with_a_new_summary(VERSION_2, &measure_of_version_2());
    merges_with_a_new_summary(VERSION_3, &measure_of_version_3());
    let stored_again = Summary::from_bytes(VERSION_1).unwrap().to_bytes();
    merges_with_a_new_summary(&stored_again, &fixture_measure());
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_part_from_a_later_release_is_passed_over() {
    let mut bytes = VERSION_2[..VERSION_2.len() - 4].to_vec();
    // The list of five settings starts with tag 1, one byte, `true`.
    let settings = bytes
        .windows(4)
        .position(|four| four == [5, 1, 1, 1])
        .unwrap();
    bytes.splice(settings..=settings, [6, 200, 2, 7, 7]);
    merges_with_a_new_summary(&with_checksum(bytes), &measure_of_version_2());
}

#[test]
fn absurd_numbers_under_a_right_checksum_overflow_nothing() {
    const HUGE: [u8; 10] = [255, 255, 255, 255, 255, 255, 255, 255, 255, 1];
    // Version 1 has no lengths around its parts, so any of its numbers can be made longer.
    let body = &VERSION_1[..VERSION_1.len() - 4];
    let is_filler = |at: usize| body[at..].starts_with(b"zz");
    let places: Vec<_> = (5..body.len()).filter(|&at| !is_filler(at)).collect();
    let mut finished = 0;
    for at in places {
        let bytes = with_checksum([&body[..at], &HUGE, &body[at + 1..]].concat());
        let Ok(stored) = Summary::from_bytes(&bytes) else {
            continue;
        };
        let mut summary = summarise(&fixture_measure(), Start::At(0), b"x\n1,\"");
        let after = summarise(&fixture_measure(), Start::Unknown, &fixture_range());
        if summary
            .merge(&stored)
            .and_then(|()| summary.merge(&after))
            .is_ok()
        {
            let lengths = summary.into_totals().unwrap().lengths;
            assert!(lengths.stdev().is_some() && lengths.quantile(999).is_some());
            finished += 1;
        }
    }
    assert!(finished > 100, "{finished}");
}

fn merges_with_a_new_summary(stored: &[u8], measure: &Measure) {
    let first: &[u8] = match measure.framing.dialect().unwrap().separator().single() {
        Some(_) => b"1,\"a\n",
        None => b",, \"\n",
    };
    let mut summary = summarise(measure, Start::At(0), first);
    summary
        .merge(&Summary::from_bytes(stored).unwrap())
        .unwrap();
    let totals = summary.into_totals().unwrap();
    assert_eq!(
        (
            totals.lengths.count(),
            totals.lengths.max(),
            totals.overlong.len()
        ),
        (5, Some(5000), 1)
    );
    let content = [first, &fixture_range()].concat();
    assert_eq!(
        totals,
        summarise(measure, Start::At(0), &content)
            .into_totals()
            .unwrap()
    );
}

#[test]
fn a_damaged_summary_is_refused() {
    let bytes = summarise(&fixture_measure(), Start::At(0), b"a,\"b\"\n").to_bytes();
    for index in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[index] ^= 4;
        assert!(
            Summary::from_bytes(&flipped).is_err() && Summary::from_bytes(&bytes[..index]).is_err()
        );
    }
}

//! `stats` and `check` against the naive reader, for any threads and segments.

mod common;

use std::cmp::Reverse;
use std::ops::ControlFlow;

use common::{for_cases, rows};
use recspan::{ErrorKind, Inputs, Row, StatsOptions, StorageErrorKind};

#[test]
fn stats_are_those_of_the_naive_reader() {
    for_cases(500, |mut case| {
        let stats =
            |inputs: Inputs| rows(|sink| recspan::stats(&inputs, &StatsOptions::default(), sink));
        let rows = stats(case.inputs());
        assert_eq!(rows, stats(case.inputs()));

        let figures = &only!(rows, Stats)[0].figures;
        let mut records: Vec<_> = (1..)
            .zip(case.owned(0, u64::MAX))
            .map(|(number, (offset, length))| (number, offset, length))
            .collect();
        assert_eq!(figures.records, records.len() as u64);
        assert_eq!(
            figures.sum,
            records.iter().map(|record| record.2).sum::<u64>()
        );
        assert_eq!(
            (figures.bom, figures.partial_bytes),
            (case.parsed.bom, case.parsed.partial as u64)
        );
        records.sort_by_key(|record| Reverse(record.2));
        records.truncate(5);
        let longest: Vec<_> = figures
            .longest
            .iter()
            .map(|record| (record.number, record.offset, record.length))
            .collect();
        assert_eq!(longest, records);
    });
}

#[test]
fn check_finds_what_the_naive_reader_does() {
    for_cases(500, |mut case| {
        let limit = case.random.u64(0..12);
        let mut check = || {
            let mut inputs = case.inputs();
            case.judge_as_the_model(&mut inputs, limit);
            rows(|sink| recspan::check(&inputs, sink))
        };
        let rows = check();
        assert_eq!(rows, check());

        let findings = only!(rows, Finding);
        assert_eq!(only!(rows, Checked)[0].findings, findings.len() as u64);
        // The naive reader follows a runaway quote, where `check` starts again at the next line.
        if !case.has_a_record_for_each_line() {
            assert!(case.parsed.unclosed.is_none() || !findings.is_empty());
            return;
        }
        // From a misplaced quote on, `check` may take several lines for one damaged record.
        let first_stray = case.parsed.misplaced_quotes().first().copied();
        let sound = first_stray.map_or(case.parsed.records.len(), |stray| stray.0 - 1);
        let offsets = |kind| {
            let of_kind = findings.iter().filter(|found| found.kind == kind);
            Vec::from_iter(of_kind.map(|found| found.offset as usize))
        };
        let (sound, rest) = case.parsed.records.split_at(sound);
        let sound_end = rest.first().map_or(usize::MAX, |record| record.offset);
        let too_long = sound
            .iter()
            .filter(|record| record.value.len() as u64 > limit);
        assert_eq!(
            Vec::from_iter(offsets("too_long").into_iter().filter(|at| *at < sound_end)),
            Vec::from_iter(too_long.map(|record| record.offset))
        );
        assert_eq!(
            offsets("stray_quote").first().copied(),
            first_stray.map(|stray| stray.1)
        );
        assert!(offsets("unclosed_quote").is_empty());
        assert_eq!(
            offsets("partial_record").len(),
            usize::from(case.parsed.partial > 0)
        );
    });
}

/// A file of offenders that is far too long to be read before its first finding is taken.
fn offenders() -> (tempfile::TempDir, Inputs) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a"), "xx\n".repeat(1_000_000)).unwrap();
    std::fs::write(folder.path().join("b"), "x\n").unwrap();
    let mut inputs = Inputs::new([folder.path()]);
    (inputs.threads, inputs.load.max_length) = (2.try_into().ok(), Some(1));
    (folder, inputs)
}

#[test]
fn a_file_that_shrinks_during_the_scan_is_an_error_and_the_next_is_still_read() {
    for segment_size in [1 << 20, 1 << 30] {
        let (folder, mut inputs) = offenders();
        inputs.segment_size = segment_size.try_into().ok();
        let (mut shrunk, mut others) = (false, Vec::new());
        let outcome = recspan::check(&inputs, |row| {
            if matches!(row, Row::Finding(_)) && !std::mem::replace(&mut shrunk, true) {
                std::fs::write(folder.path().join("a"), "").unwrap();
            }
            others.extend((!matches!(row, Row::Finding(_) | Row::Dialect(_))).then_some(row));
            ControlFlow::Continue(())
        });
        assert_eq!(outcome, Ok(()));
        let [Row::Error(error), Row::Checked(next)] = &others[..] else {
            panic!("{others:?}")
        };
        assert_eq!(error.kind, ErrorKind::Storage(StorageErrorKind::Changed));
        assert!(error.message.contains("shrank"), "{error}");
        assert_eq!(next.records, 1);
    }
}

#[test]
fn a_sink_that_stops_gets_no_more_and_reading_stops_too() {
    let (_folder, inputs) = offenders();
    let mut taken = 0;
    let outcome = recspan::check(&inputs, |_| {
        taken += 1;
        ControlFlow::Break(())
    });
    assert_eq!((outcome, taken), (Ok(()), 1));
    assert!(inputs.progress.bytes() < 1_000_000);
}

#[test]
fn a_cancelled_job_fails_and_ends_no_file() {
    let (_folder, inputs) = offenders();
    let outcome = recspan::check(&inputs, |row| {
        assert!(matches!(row, Row::Finding(_) | Row::Dialect(_)));
        inputs.progress.cancel();
        ControlFlow::Continue(())
    });
    assert_eq!(outcome.unwrap_err().kind, ErrorKind::Cancelled);
}

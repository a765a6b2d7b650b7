//! Split readers, ownership and `verify` against the naive reader and the rule of anchors.

mod common;

use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;

use common::naive::Rules;
use common::{Case, for_cases, rows};
use recspan::{
    BOM, Codec, Error, Inputs, Landmarks, Load, PlanOptions, Planner, RecordReader, Row, Selection,
};

fn plan(split_size: u64) -> PlanOptions {
    let mut options = PlanOptions::default();
    options.planner = Planner::Mapreduce {
        min_split_size: split_size,
        max_split_size: split_size,
    };
    options
}

fn copy(inputs: &Inputs, selection: Selection) -> Vec<u8> {
    let mut bytes = Vec::new();
    RecordReader::copy(inputs, selection, &mut bytes).unwrap();
    bytes
}

/// The offset and length of each record, and the bytes of all pieces.
fn read(inputs: &Inputs, selection: Selection) -> (Vec<(u64, u64)>, Vec<u8>) {
    drain(RecordReader::open(inputs, selection).unwrap())
}

fn drain(mut reader: RecordReader) -> (Vec<(u64, u64)>, Vec<u8>) {
    let (mut places, mut bytes) = (Vec::new(), Vec::new());
    while let Some(piece) = reader.next_piece().unwrap() {
        bytes.extend(
            [
                if piece.after_bom { BOM } else { b"" },
                piece.bytes,
                piece.terminator.unwrap_or_default(),
            ]
            .concat(),
        );
        places.extend(piece.terminator.map(|_| (piece.offset, piece.length)));
    }
    (places, bytes)
}

/// `offset_of` tells where in the content a split starts.
fn check_splits(case: &mut Case, split_size: u64, offset_of: impl Fn(u64) -> u64) {
    let inputs = case.inputs();
    let (mut copied, mut pieces, mut selections) = (Vec::new(), Vec::new(), Vec::new());
    for split in only!(
        rows(|sink| recspan::splits(&inputs, &plan(split_size), true, sink)),
        Split
    ) {
        let selection = Selection::Split {
            start: split.start,
            length: split.length,
        };
        let (start, end) = (
            offset_of(split.start),
            offset_of(split.start + split.length),
        );
        let (expected, (places, bytes)) = (case.owned(start, end), read(&inputs, selection));
        assert_eq!(places, expected, "{split:?}");
        pieces.extend(bytes);
        selections.push(selection);
        copied.extend(copy(&inputs, selection));

        let owned = split.ownership.unwrap();
        let skipped = expected.first().map_or(end, |(offset, _)| end.min(*offset)) - start;
        let last_end = if expected.is_empty() {
            end
        } else {
            pieces.len() as u64
        };
        assert_eq!(
            (owned.records, owned.skipped_bytes),
            (expected.len() as u64, skipped),
            "{split:?}"
        );
        // A task that meets a partial record reads that too.
        assert!(
            owned.extra_bytes == last_end.saturating_sub(end) || case.parsed.partial > 0,
            "{split:?}"
        );
    }
    assert!(copied == case.content);
    let mut at_once = Vec::new();
    RecordReader::copy_all(&inputs, &selections, &mut at_once).unwrap();
    assert!(at_once == case.content);
    selections.reverse();
    let mut backwards = Vec::new();
    for reader in RecordReader::open_all(&inputs, &selections).unwrap() {
        backwards.splice(..0, drain(reader.unwrap()).0);
    }
    assert_eq!(backwards, case.owned(0, u64::MAX));
    assert!(
        pieces == case.content[..case.content.len() - case.parsed.partial] || case.content == BOM
    );
}

#[test]
fn splits_own_the_records_anchored_in_them_and_together_are_the_file() {
    for_cases(600, |mut case| {
        let split_size = case.piece_size().max(case.content.len() as u64 / 40);
        check_splits(&mut case, split_size, |stored| stored);
    });
}

#[test]
fn bzip2_splits_own_the_blocks_positioned_in_them() {
    for_cases(75, |mut case| {
        if case.rules.record_length.is_some() {
            return;
        }
        let length = case.content.len();
        let streams = case.compress(Codec::Bzip2, length / 5 + 1);
        let size = std::fs::metadata(&case.path).unwrap().len();
        // A stream's block starts after its four bytes of header; the file's first counts as at 0.
        let position = |stream: u64| if stream == 0 { 0 } else { stream + 4 };
        let offset_of = |stored| {
            streams
                .iter()
                .find(|stream| position(stream.0) >= stored)
                .map_or(length as u64, |stream| stream.1)
        };
        let split_size = case.random.u64(size / 8 + 1..=size / 2 + 1);
        check_splits(&mut case, split_size, offset_of);
    });
}

#[test]
fn one_record_is_found_by_number_and_by_any_of_its_offsets() {
    for_cases(400, |mut case| {
        if case.random.u8(..4) == 0 && !case.content.is_empty() {
            case.compress(Codec::Gzip, 50_000);
        }
        let (inputs, places) = (case.inputs(), case.owned(0, u64::MAX));
        let records_end = if places.is_empty() {
            0
        } else {
            (case.content.len() - case.parsed.partial) as u64
        };
        for _ in 0..places.len().min(4) {
            let index = case.random.usize(..places.len());
            let whole = places[index].0..places.get(index + 1).map_or(records_end, |next| next.0);
            let bytes = case.content[whole.start as usize..whole.end as usize].to_vec();
            for selection in [
                Selection::Number(index as u64 + 1),
                Selection::At(case.random.u64(whole)),
            ] {
                assert!(
                    read(&inputs, selection) == (vec![places[index]], bytes.clone()),
                    "{selection:?}"
                );
                assert!(copy(&inputs, selection) == bytes, "{selection:?}");
            }
        }
        assert!(RecordReader::open(&inputs, Selection::Number(places.len() as u64 + 1)).is_err());
        assert!(RecordReader::open(&inputs, Selection::At(records_end)).is_err());
    });
}

/// The number, line, offset and length of each selected record.
fn numbered(inputs: &Inputs, selection: Selection) -> Result<Vec<[u64; 4]>, Error> {
    let (mut reader, mut found) = (RecordReader::open(inputs, selection)?, Vec::new());
    while let Some(record) = reader.next_record()? {
        found.push([
            record.number.unwrap(),
            record.line.unwrap(),
            record.offset,
            record.length,
        ]);
    }
    Ok(found)
}

#[test]
fn a_record_is_found_by_its_line_and_comes_with_its_neighbours() {
    for_cases(400, |mut case| {
        if case.random.u8(..4) == 0 && !case.content.is_empty() {
            case.compress(Codec::Gzip, 50_000);
        }
        let (inputs, content) = (case.inputs(), case.content.clone());
        let line_starts: Vec<_> = (0..content.len() as u64)
            .filter(|&at| at == 0 || content[at as usize - 1] == b'\n')
            .collect();
        let line_of = |offset| line_starts.partition_point(|&start| start <= offset) as u64;
        let records: Vec<_> = (1..)
            .zip(case.owned(0, u64::MAX))
            .map(|(number, (offset, length))| [number, line_of(offset), offset, length])
            .collect();
        let end = (content.len() - case.parsed.partial) as u64;
        for _ in 0..records.len().min(3) {
            let (offset, context) = (case.random.u64(..end), case.random.usize(..4));
            let line = line_of(offset);
            let holding = |offset| records.partition_point(|record| record[2] <= offset) - 1;
            let of_line = holding(line_starts[line as usize - 1]);
            assert_eq!(
                numbered(&inputs, Selection::Line(line)).unwrap(),
                [records[of_line]]
            );
            for (selection, index) in [
                (Selection::Line(line), of_line),
                (Selection::At(offset), holding(offset)),
                (
                    Selection::Number(holding(offset) as u64 + 1),
                    holding(offset),
                ),
            ] {
                let around = selection.with_context(context as u64).unwrap();
                let (first, after) = (index.saturating_sub(context), index + context + 1);
                let expected = &records[first..after.min(records.len())];
                assert_eq!(numbered(&inputs, around).unwrap(), expected, "{around:?}");
                let until = records
                    .get(after)
                    .map_or(content.len(), |next| next[2] as usize);
                let copied = copy(&inputs, around);
                let whole = &content[records[first][2] as usize..until];
                assert!(copied == whole || copied == whole[..whole.len() - case.parsed.partial]);
            }
        }
        let lines = line_starts.len() as u64;
        for beyond in [1, 5] {
            let error = numbered(&inputs, Selection::Line(lines + beyond)).unwrap_err();
            assert!(
                error.message.contains(&format!("has {lines} line")) || lines > 999,
                "{error}"
            );
        }
        let missing = Selection::Number(records.len() as u64 + 1).with_context(2);
        assert!(numbered(&inputs, missing.unwrap()).is_err());
    });
}

#[test]
fn many_splits_in_any_order_take_one_look_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows");
    let content = "1,a row that has no quotes\n".repeat(1 << 20);
    std::fs::write(&path, &content).unwrap();
    let mut inputs = Inputs::new([&path]);
    inputs.load.framing = recspan::Framing::lines().with_csv(Default::default()).ok();
    let (size, length) = (content.len() as u64, 100);
    let split = |index| Selection::Split {
        start: size / 51 * index,
        length,
    };
    let splits: Vec<_> = (1..=50).rev().map(split).collect();
    RecordReader::copy_all(&inputs, &splits, &mut Vec::new()).unwrap();
    // Each reader fills its buffer once.
    let read = inputs.progress.bytes();
    assert!(read <= size + 50 * (256 << 10), "{read}");
}

fn surveyed(inputs: &Inputs) -> Landmarks {
    let mut landmarks = Landmarks::default();
    rows(|sink| landmarks.check_and_measure(inputs, &Default::default(), sink));
    landmarks
}

#[test]
fn a_map_reads_a_surveyed_file_again_only_if_it_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows");
    std::fs::write(&path, "a line\n".repeat(1 << 20)).unwrap();
    let (mut inputs, options) = (Inputs::new([&path]), plan(3 << 20));
    inputs.segment_size = (1 << 19).try_into().ok();
    let landmarks = surveyed(&inputs);
    let records_and_bytes = || {
        let before = inputs.progress.bytes();
        let map = rows(|sink| landmarks.map(&inputs, &options, |_| true, sink));
        let owned = only!(map, Split)
            .into_iter()
            .flat_map(|split| split.ownership);
        let records: u64 = owned.map(|owned| owned.records).sum();
        (records, inputs.progress.bytes() - before)
    };
    let (records, bytes) = records_and_bytes();
    assert!(records == 1 << 20 && bytes < 1 << 20, "{records} {bytes}");
    std::fs::write(&path, "line\n".repeat(1 << 21)).unwrap();
    assert_eq!(records_and_bytes().0, 1 << 21);
}

#[test]
fn cuts_are_the_block_edges_inside_a_records_own_bytes() {
    for_cases(500, |mut case| {
        let (mut inputs, block_size) = (case.inputs(), case.piece_size());
        let mut options = plan(case.piece_size());
        options.block_size = block_size.try_into().unwrap();
        let mut expected = Vec::new();
        for (number, (offset, length)) in (1..).zip(case.owned(0, u64::MAX)) {
            let start = if offset == 0 && case.parsed.bom {
                3
            } else {
                offset
            };
            let edges = ((start + 1).next_multiple_of(block_size)..start + length)
                .step_by(block_size as usize);
            expected.extend(
                edges.map(|at| (at, number, offset, length, at - start, start + length - at)),
            );
        }
        let blocks = rows(|sink| recspan::blocks(&inputs, &options, true, sink));
        let cuts = only!(blocks, Cut);
        assert_eq!(
            cuts.iter()
                .map(|cut| (
                    cut.at, cut.number, cut.offset, cut.length, cut.before, cut.after
                ))
                .collect::<Vec<_>>(),
            expected
        );

        let map = rows(|sink| recspan::map(&inputs, &options, |_| true, sink));
        assert_eq!(only!(map, Cut), cuts);
        inputs.segment_size = (case.piece_size() / 4 + 1).try_into().ok();
        let landmarks = surveyed(&inputs);
        assert_eq!(
            rows(|sink| landmarks.map(&inputs, &options, |_| true, sink)),
            map
        );
        assert_eq!(
            only!(map, Split),
            only!(
                rows(|sink| recspan::splits(&inputs, &options, true, sink)),
                Split
            )
        );
    });
}

#[test]
fn verify_counts_records_and_finds_each_one_that_lines_would_tear() {
    for_cases(500, |mut case| {
        let (inputs, options) = (case.inputs(), plan(case.piece_size()));
        let rows = rows(|sink| recspan::verify(&inputs, &options, Load::DEFAULT_HEAP, sink));
        assert_eq!(
            only!(rows, Checked)[0].records,
            case.parsed.records.len() as u64
        );

        let lines = Rules {
            csv: false,
            escape: None,
            ..case.rules.clone()
        }
        .parse(&case.content)
        .records;
        let starts: Vec<_> = case
            .parsed
            .records
            .iter()
            .map(|record| record.offset)
            .collect();
        let mut torn: Vec<_> = lines
            .iter()
            .filter_map(|line| starts.binary_search(&line.offset).err())
            .map(|number| number as u64)
            .collect();
        torn.dedup();
        let found = only!(rows, Finding)
            .into_iter()
            .filter(|finding| finding.kind == "split_in_quotes");
        assert_eq!(
            found
                .filter_map(|finding| finding.number)
                .collect::<Vec<_>>(),
            torn
        );
    });
}

#[test]
fn verify_finds_the_same_in_segments_as_in_one_walk() {
    for_cases(200, |mut case| {
        let (mut inputs, options) = (case.inputs(), plan(case.piece_size()));
        // The safe limit is some share of the heap, so many of these lines are over it.
        let heap = case.random.u64(1..3000);
        let verify = |inputs: &Inputs| rows(|sink| recspan::verify(inputs, &options, heap, sink));
        let in_segments = verify(&inputs);
        (inputs.threads, inputs.segment_size) = (Some(std::num::NonZeroUsize::MIN), None);
        assert!(in_segments == verify(&inputs));

        let mut unquoted = case.rules.clone();
        (unquoted.csv, unquoted.escape) = (false, None);
        let mut load = Load::default();
        (load.engine, load.heap) = ("hadoop".parse().ok(), Some(heap));
        let limit = load.limit().bytes();
        let lines = unquoted.parse(&case.content).records;
        let long = lines.iter().filter(|line| line.value.len() as u64 > limit);
        let found = only!(in_segments, Finding)
            .into_iter()
            .filter(|one| one.kind == "too_long");
        assert!(
            found
                .map(|one| one.offset)
                .eq(long.map(|line| line.offset as u64))
        );
    });
}

#[test]
fn a_long_line_late_in_a_table_repeats_no_earlier_finding() {
    let rules = Rules {
        csv: true,
        ..Rules::default()
    };
    let torn = "1,\"a\nb\"\n".repeat(3000);
    let content = format!("{torn}{}\n{torn}", "x".repeat(50_000));
    let mut case = Case::new(fastrand::Rng::with_seed(1), rules, content.into_bytes());
    let mut inputs = case.inputs();
    inputs.segment_size = std::num::NonZeroU64::new(5000);
    let rows = rows(|sink| recspan::verify(&inputs, &plan(1 << 20), 100_000, sink));
    let kinds: Vec<_> = only!(rows, Finding).iter().map(|one| one.kind).collect();
    let torn = ["split_in_quotes"; 3000];
    assert!(kinds == [&torn[..], &["too_long"], &torn].concat());
}

#[test]
fn a_split_inside_a_giant_record_reads_little_more_than_itself() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("giant");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(1 << 32)
        .unwrap();
    for delimiter in [&b"\n"[..], b"||"] {
        let mut inputs = Inputs::new([&path]);
        inputs.load.framing = recspan::Framing::delimited(delimiter).ok();
        assert_eq!(
            copy(
                &inputs,
                Selection::Split {
                    start: 1 << 31,
                    length: 1 << 20
                }
            ),
            b""
        );
        assert!(
            (1 << 20..3 << 19).contains(&inputs.progress.bytes()),
            "{}",
            inputs.progress.bytes()
        );
    }
}

/// Rewrites a file once `job` has read a little of it, with this many bytes more.
fn rewritten_in_mid_run(more: usize, job: impl Fn(&Inputs, &mut dyn FnMut()) -> Option<Error>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let content = |row: &str, more| row.repeat((1 << 18) + more);
    for threads in [1, 2] {
        std::fs::write(&path, content("\"old\nrow\"\n", 0)).unwrap();
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        let mut inputs = Inputs::new([&path]);
        inputs.load.framing = recspan::Framing::lines().with_csv(Default::default()).ok();
        inputs.threads = std::num::NonZeroUsize::new(threads);
        let mut new = Some(content("\"new\nrow\"\n", more));
        let mut rewrite = || {
            new.take()
                .map_or((), |new| file.write_all_at(new.as_bytes(), 0).unwrap())
        };
        let error = job(&inputs, &mut rewrite).expect("an error");
        assert_eq!(error.kind.name(), "changed", "{error}");
    }
}

#[test]
fn every_walk_fails_on_a_file_that_is_rewritten_under_it() {
    type Sink<'a> = &'a mut dyn FnMut(Row) -> ControlFlow<()>;
    type Job = fn(&Inputs, Sink) -> Result<(), Error>;
    let jobs: [Job; 2] = [
        |inputs, sink| recspan::splits(inputs, &plan(100), true, sink),
        |inputs, sink| recspan::verify(inputs, &plan(100), Load::DEFAULT_HEAP, sink),
    ];
    for more in [0, 1000] {
        for job in jobs {
            rewritten_in_mid_run(more, |inputs, rewrite| {
                let mut failure = None;
                let outcome = job(inputs, &mut |row| {
                    rewrite();
                    if let Row::Error(error) = row {
                        failure = Some(error);
                    }
                    ControlFlow::Continue(())
                });
                outcome.err().or(failure)
            });
        }
        for selection in [Selection::All, Selection::At(9), Selection::Line(500_000)] {
            rewritten_in_mid_run(more, |inputs, rewrite| {
                let mut reader = RecordReader::open(inputs, selection).unwrap();
                rewrite();
                std::iter::from_fn(|| reader.next_record().transpose()).find_map(Result::err)
            });
        }
    }
}

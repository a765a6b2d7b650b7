//! `shard` against the naive reader.

mod common;

use std::io::Read;
use std::num::{NonZeroU64, NonZeroUsize};

use common::naive::Rules;
use common::{Case, for_cases, rows};
use fastrand::Rng;
use recspan::{BOM, Codec, Dialect, Framing, Inputs, Row, Shard, ShardOptions, ShardSize};
use recspan_codec::Decoder;

fn positive(number: u64) -> NonZeroU64 {
    NonZeroU64::new(number).unwrap()
}

/// Each shard's row and content.
fn shard(
    inputs: &Inputs,
    size: ShardSize,
    set: impl FnOnce(&mut ShardOptions),
) -> Vec<(Shard, Vec<u8>)> {
    let folder = tempfile::tempdir().unwrap();
    let mut options = ShardOptions::new(folder.path(), size);
    options.sync = false;
    set(&mut options);
    let shards = only!(rows(|sink| recspan::shard(inputs, &options, sink)), Shard);
    assert!(
        folder.path().join("_SUCCESS").exists() && shards.is_sorted_by_key(|row| row.out.clone())
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), shards.len() + 1);
    let with_content = |row: Shard| {
        let (file, mut content) = (std::fs::File::open(&row.out).unwrap(), Vec::new());
        let mut decoder = Decoder::new(Codec::from_path(row.out.as_ref()), Box::new(file), 1);
        decoder.read_to_end(&mut content).unwrap();
        assert_eq!(row.content_bytes, content.len() as u64);
        (row, content)
    };
    shards.into_iter().map(with_content).collect()
}

/// A content as the naive reader sees it, after some skipped lines.
struct Table<'a> {
    /// The skipped lines and the header, which start the first shard.
    top: &'a [u8],
    header: &'a [u8],
    /// Each with its terminator, and whether it is a whole record.
    records: Vec<(&'a [u8], bool)>,
}

impl<'a> Table<'a> {
    fn new(case: &'a Case, skipped_lines: usize, has_header: bool) -> Option<Self> {
        let mut as_lines = case.rules.clone();
        (as_lines.csv, as_lines.escape) = (false, None);
        let lines = as_lines.parse(&case.content).records;
        let skipped = match lines.get(skipped_lines) {
            _ if skipped_lines == 0 => 0,
            line => line.map_or(case.content.len(), |line| line.offset),
        };
        let rest = &case.content[skipped..];
        // The naive reader would take a BOM after the skipped lines for the file's.
        if skipped > 0 && rest.starts_with(BOM) || rest == BOM {
            return None;
        }
        let parsed = case.rules.parse(rest);
        let whole = rest.len() - parsed.partial;
        let starts: Vec<_> = parsed
            .records
            .iter()
            .map(|record| record.offset)
            .chain([whole])
            .collect();
        let mut records: Vec<_> = starts
            .windows(2)
            .map(|at| (&rest[at[0]..at[1]], true))
            .collect();
        let header = match has_header && !records.is_empty() {
            true => records.remove(0).0,
            false => b"",
        };
        records.extend((parsed.partial > 0).then(|| (&rest[whole..], false)));
        Some(Self {
            top: &case.content[..skipped + header.len()],
            header: &header[if parsed.bom && has_header {
                BOM.len()
            } else {
                0
            }..],
            records,
        })
    }

    /// Each shard's records and content. `is_full` takes a shard's index, its bytes and the next record's.
    fn cut(&self, is_full: impl Fn(usize, usize, usize) -> bool) -> Vec<(u64, Vec<u8>)> {
        let headers = u64::from(!self.header.is_empty());
        let mut shards = vec![(headers, self.top.to_vec())];
        for (index, &(record, is_whole)) in self.records.iter().enumerate() {
            let last = shards.len() - 1;
            if index > 0 && is_full(last, shards[last].1.len(), record.len()) {
                shards.push((headers, self.header.to_vec()));
            }
            let (records, content) = shards.last_mut().unwrap();
            *records += u64::from(is_whole);
            content.extend(record);
        }
        shards
    }
}

/// Shards a case with random options, and gives `test` the naive table and what was written.
fn for_tables(
    size_of: impl Fn(&mut Case) -> ShardSize,
    test: impl Fn(ShardSize, Table, Vec<(u64, Vec<u8>)>),
) {
    for_cases(400, |mut case| {
        if case.random.u8(..4) == 0 && !case.content.is_empty() {
            case.compress(Codec::Gzip, 50_000);
        }
        let (mut inputs, size) = (case.inputs(), size_of(&mut case));
        let may_skip = case.rules.record_length.is_none() && case.random.u8(..4) == 0;
        let skipped = if may_skip { case.random.usize(1..4) } else { 0 };
        inputs.load.skip_lines = Some(skipped as u64);
        let header = case.random.bool();
        inputs.load.header = Some(header);
        if case.rules.csv {
            // This engine reads quotes as the naive reader does, but takes every line end for one.
            inputs.load.engine = "trino".parse().ok();
            if matches!(case.rules.delimiter.as_deref(), Some(b"\n" | b"\r\n")) {
                return;
            }
        }
        let codec = case
            .random
            .choice([None, None, Some(Codec::None), Some(Codec::Lz4)])
            .unwrap();
        let shards = shard(&inputs, size, |options| options.out_codec = codec);
        if let Some(table) = Table::new(&case, skipped, header) {
            let shards = shards
                .into_iter()
                .map(|(row, content)| (row.records, content));
            test(size, table, shards.collect());
        }
    });
}

#[test]
fn each_shard_takes_the_records_that_fit_and_at_least_one() {
    let size_of = |case: &mut Case| {
        let least = case.content.len() as u64 / 20 + 1;
        ShardSize::Bytes(positive(case.random.u64(least..=12 * least)))
    };
    for_tables(size_of, |size, table, shards| {
        let ShardSize::Bytes(size) = size else {
            unreachable!()
        };
        assert!(
            shards == table.cut(|_, bytes, next| (bytes + next) as u64 > size.get()),
            "{size}"
        );
    });
}

#[test]
fn each_part_ends_with_the_record_that_fills_its_share_of_the_rest() {
    let size_of = |case: &mut Case| ShardSize::Parts(positive(case.random.u64(1..9)));
    for_tables(size_of, |size, table, shards| {
        let ShardSize::Parts(parts) = size else {
            unreachable!()
        };
        let own = |index, bytes| {
            bytes
                - if index == 0 {
                    table.top.len()
                } else {
                    table.header.len()
                }
        };
        let left = std::cell::Cell::new(
            table
                .records
                .iter()
                .map(|record| record.0.len())
                .sum::<usize>(),
        );
        let expected = table.cut(|index, bytes, _| {
            let is_full = own(index, bytes) >= left.get().div_ceil(parts.get() as usize - index);
            left.set(left.get() - if is_full { own(index, bytes) } else { 0 });
            is_full
        });
        assert!(shards == expected, "{parts}");
    });
}

/// Lines of which the first half compress far better than the second.
fn uneven_lines(bytes: usize) -> Case {
    let mut random = Rng::with_seed(1);
    let mut line = |letters: u8| {
        let word: Vec<_> = (0..9).map(|_| b'a' + random.u8(..letters)).collect();
        [word.repeat(3), b"\n".to_vec()].concat()
    };
    let mut half = |letters| {
        (0..2000)
            .flat_map(|_| line(letters))
            .collect::<Vec<_>>()
            .repeat(bytes / 112_000)
    };
    let mut case = Case::new(Rng::with_seed(1), Rules::default(), Vec::new());
    case.content = [half(2), half(26)].concat();
    case
}

#[test]
fn parts_of_a_compressed_file_share_its_stored_bytes_and_take_one_pass() {
    let mut case = uneven_lines(32 << 20);
    let members = case.compress(Codec::Gzip, 1 << 20);
    let size = std::fs::metadata(&case.path).unwrap().len();
    let lengths = [1, 3].map(|threads| {
        let mut inputs = Inputs::new([&case.path]);
        inputs.threads = NonZeroUsize::new(threads);
        let shards = shard(&inputs, ShardSize::Parts(positive(4)), |options| {
            options.out_codec = Some(Codec::None)
        });
        assert_eq!(inputs.progress.bytes(), size);
        let contents: Vec<_> = shards.into_iter().map(|shard| shard.1).collect();
        assert!(
            contents.concat() == case.content && contents.iter().all(|one| one.ends_with(b"\n"))
        );
        contents
            .iter()
            .map(|content| content.len() as u64)
            .collect::<Vec<_>>()
    });
    assert_eq!((lengths[0].len(), &lengths[0]), (4, &lengths[1]));
    let mut end = 0;
    for (quarter, length) in (1..4).zip(&lengths[0]) {
        end += length;
        let stored = members[(end >> 20) as usize].0;
        assert!(
            stored.abs_diff(size * quarter / 4) < size / 10,
            "{lengths:?}"
        );
    }
}

#[test]
fn a_record_that_outgrows_memory_moves_whole_to_the_next_shard() {
    let mut case = Case::new(Rng::with_seed(1), Rules::default(), Vec::new());
    let giant = [&vec![b'x'; 12 << 20][..], b"\n"].concat();
    case.content = [b"h\na\n", &giant[..], b"b\n"].concat();
    case.compress(Codec::Gzip, usize::MAX);
    let mut inputs = Inputs::new([&case.path]);
    inputs.load.header = Some(true);
    let shards = shard(&inputs, ShardSize::Bytes(positive(10 << 20)), |options| {
        options.out_codec = Some(Codec::Zstd);
    });
    let expected = [
        b"h\na\n".to_vec(),
        [b"h\n", &giant[..]].concat(),
        b"h\nb\n".to_vec(),
    ];
    assert!(shards.into_iter().map(|shard| shard.1).eq(expected));
}

#[test]
fn shards_of_a_passing_file_pass() {
    let fields = [
        "a",
        "",
        "\"b,c\"",
        "\"one\ntwo\"",
        " \"one\ntwo\"",
        "\"d\" ",
        "3\" x",
        "e\"f,\ng\"h",
        "\"\"\"\n\"",
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut cut_files = 0;
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let engine = random
            .choice(["postgres", "duckdb-csv", "redshift", "spark", "strict"])
            .unwrap();
        let inputs_of = |content: &[u8], engine: Option<&str>| {
            std::fs::write(folder.path().join("a.csv"), content).unwrap();
            let mut inputs = Inputs::new([folder.path().join("a.csv")]);
            inputs.load.framing = Framing::lines().with_csv(Dialect::default()).ok();
            inputs.load.engine = engine.map(|name| name.parse().unwrap());
            inputs
        };
        // The rows of content that passes.
        let rows_of = |content: &[u8]| {
            let found = rows(|sink| recspan::check(&inputs_of(content, Some(engine)), sink));
            let passes = !found.iter().any(|row| matches!(row, Row::Finding(_)));
            passes.then(|| only!(found, Checked)[0].records - 1)
        };
        let own: Vec<_> = (0..3).map(|_| random.choice(fields).unwrap()).collect();
        let row = |_| format!("{},{}\n", own[random.usize(..3)], own[random.usize(..3)]);
        let content = "id,note\n".to_owned() + &(0..20).map(row).collect::<String>();
        let Some(all) = rows_of(content.as_bytes()) else {
            continue;
        };
        for told in [Some(engine), None] {
            let size = ShardSize::Bytes(positive(random.u64(10..80)));
            let shards = shard(&inputs_of(content.as_bytes(), told), size, |_| ());
            let counts: Option<u64> = shards.iter().map(|shard| rows_of(&shard.1)).sum();
            assert_eq!(counts, Some(all), "seed {seed}, {told:?}");
            cut_files += u32::from(shards.len() > 1);
        }
    }
    assert!(cut_files > 100, "{cut_files}");
}

//! Seeded files, and the naive reader's view of them.
#![allow(dead_code, reason = "each test crate uses a part")]

#[path = "../../../recspan-core/tests/naive/mod.rs"]
pub mod naive;

use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;
use std::path::PathBuf;

use fastrand::Rng;
use naive::{Parsed, Rules};
use recspan::{Codec, Error, Inputs, Row};
use recspan_codec::{Container, Encoder};
use tempfile::TempDir;

pub struct Case {
    pub random: Rng,
    pub rules: Rules,
    pub content: Vec<u8>,
    pub parsed: Parsed,
    pub folder: TempDir,
    pub path: PathBuf,
}

/// Runs `test` on seeded files, of which every 40th is larger than a read buffer.
pub fn for_cases(count: u64, test: impl Fn(Case)) {
    for seed in 0..count {
        let mut random = Rng::with_seed(seed);
        let rules = Rules::random(&mut random);
        let length = random.usize(if seed % 40 == 39 {
            130_000..280_000
        } else {
            0..120
        });
        let content = rules.random_content(&mut random, length);
        println!(
            "seed {seed}: {rules:?} {}",
            content[..length.min(120)].escape_ascii()
        );
        test(Case::new(random, rules, content));
    }
}

impl Case {
    pub fn new(random: Rng, rules: Rules, content: Vec<u8>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("input");
        std::fs::write(&path, &content).unwrap();
        Self {
            random,
            parsed: rules.parse(&content),
            rules,
            content,
            folder,
            path,
        }
    }

    /// With any number of threads, and segments down to one byte.
    pub fn inputs(&mut self) -> Inputs {
        let mut inputs = Inputs::new([&self.path]);
        inputs.load.framing = Some(self.rules.framing());
        inputs.threads = NonZeroUsize::new(self.random.usize(1..4));
        inputs.segment_size = NonZeroU64::new(self.piece_size());
        inputs
    }

    /// Leaves only what the naive reader knows of: lengths and quotes.
    pub fn judge_as_the_model(&self, inputs: &mut Inputs, limit: u64) {
        use recspan::FindingKind::*;
        let load = &mut inputs.load;
        (load.max_length, load.header, load.min_rows) = (Some(limit), Some(false), Some(0));
        // Else the first row would give the count, and a cleaned file may start with another.
        load.fields = NonZeroU64::new(2).filter(|_| self.rules.csv);
        load.allow = vec![
            WrongFormat,
            FieldCount,
            InvalidEncoding,
            NulByte,
            LineEnding,
            BlankRecord,
        ];
    }

    /// Whether no quoted field spans lines, so that no quote can be taken for a runaway.
    pub fn has_a_record_for_each_line(&self) -> bool {
        let lines = Rules {
            csv: false,
            escape: None,
            ..self.rules.clone()
        };
        self.parsed.unclosed.is_none() && lines.parse(&self.content).records == self.parsed.records
    }

    pub fn piece_size(&mut self) -> u64 {
        let length = self.content.len() as u64;
        self.random.u64(1 + length / 130..=1 + length / 2)
    }

    /// Stores the content as one compressed stream for each part of it, and returns where those
    /// start in the file and in the content.
    pub fn compress(&mut self, codec: Codec, part_size: usize) -> Vec<(u64, u64)> {
        let (mut file, mut starts) = (Vec::new(), Vec::new());
        for (index, part) in self.content.chunks(part_size).enumerate() {
            starts.push((file.len() as u64, (index * part_size) as u64));
            let mut encoder = Encoder::new(codec, Container::Hadoop, file).unwrap();
            encoder.write_all(part).unwrap();
            file = encoder.finish().unwrap();
        }
        self.path
            .set_extension(if codec == Codec::Bzip2 { "bz2" } else { "gz" });
        std::fs::write(&self.path, file).unwrap();
        starts
    }

    /// The offset and length of each record whose anchor is in `start..end` of the content.
    pub fn owned(&self, start: u64, end: u64) -> Vec<(u64, u64)> {
        let distance = match (&self.rules.delimiter, self.rules.record_length) {
            (Some(delimiter), _) => delimiter.len() as u64,
            (_, Some(_)) => 0,
            _ => 1,
        };
        let places = self
            .parsed
            .records
            .iter()
            .map(|record| (record.offset as u64, record.value.len() as u64));
        places
            .filter(|(offset, _)| (start..end).contains(&offset.saturating_sub(distance)))
            .collect()
    }
}

/// The rows of a job that has no error.
pub fn rows(
    job: impl FnOnce(&mut dyn FnMut(Row) -> ControlFlow<()>) -> Result<(), Error>,
) -> Vec<Row> {
    let mut rows = Vec::new();
    job(&mut |row| {
        assert!(!matches!(row, Row::Error(_)), "{row:?}");
        rows.push(row);
        ControlFlow::Continue(())
    })
    .unwrap();
    rows
}

/// The contents of the rows of one variant.
#[macro_export]
macro_rules! only {
    ($rows:expr, $variant:ident) => {
        $rows
            .iter()
            .filter_map(|row| {
                if let recspan::Row::$variant(inner) = row {
                    Some(inner.clone())
                } else {
                    None
                }
            })
            .collect::<Vec<_>>()
    };
}

//! `clean` and `restore` of records that are too long to hold in memory, from every kind of input.

mod common;

use std::fs;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;

use common::rows;
use fastrand::Rng;
use recspan::{CleanOptions, Codec, Dialect, Framing, Inputs, RestoreOptions};
use recspan_codec::{Container, Decoder, Encoder};

/// More than is held in memory.
const LIMIT: usize = 5 << 20;

/// A table, and the rows of it that pass. No two stretches of a long row are alike.
fn table(random: &mut Rng) -> (Vec<u8>, Vec<u8>) {
    let mut letters = vec![0; 100_003];
    letters.fill_with(|| random.lowercase() as u8);
    let (mut all, mut kept) = (b"id,text\n".to_vec(), b"id,text\n".to_vec());
    let lengths = [
        LIMIT,
        LIMIT + 1,
        (4 << 20) + random.usize(..600_000),
        2 * LIMIT,
    ];
    for round in 0..4 {
        for _ in 0..random.usize(..3) {
            all.extend(b"1,short\n");
            kept.extend(b"1,short\n");
        }
        let length = lengths[if round == 0 {
            random.usize(..2)
        } else {
            random.usize(..4)
        }];
        let mut row = b"2,\"".to_vec();
        while row.len() < length {
            row.extend(&letters[random.usize(..1000)..]);
            row.push(b'\n');
        }
        row.truncate(length - 1);
        row.extend(if round == 3 && random.bool() {
            &b"\""[..]
        } else {
            b"\"\n"
        });
        all.extend(&row);
        if length <= LIMIT {
            kept.extend(&row);
        }
    }
    (all, kept)
}

fn content_of(path: &Path) -> Vec<u8> {
    let (file, mut content) = (Box::new(fs::File::open(path).unwrap()), Vec::new());
    Decoder::new(Codec::from_path(path), file, 1)
        .read_to_end(&mut content)
        .unwrap();
    content
}

#[test]
fn spilled_records_are_kept_or_quarantined_whole() {
    let seeds = if std::env::var_os("RECSPAN_LONG").is_some() {
        80
    } else {
        8
    };
    for seed in 0..seeds {
        let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let (content, kept) = table(&mut random);
        let name = ["file", "pipe", "a.snappy", "a.gz"][seed as usize % 4];
        println!("seed {seed}: {name}");
        let [path, out, back] = [name, "out", "back"].map(|name| folder.path().join(name));

        let mut inputs = Inputs::new([&path]);
        inputs.load.framing = Framing::lines().with_csv(Dialect::default()).ok();
        inputs.load.max_length = Some(LIMIT as u64);
        inputs.threads = NonZeroUsize::new(if seed / 4 % 2 == 0 { 3 } else { 1 });
        let mut options = CleanOptions::new(&out);
        options.only_changed = content != kept && random.bool();
        options.sync = false;
        let write = || {
            let file = fs::File::create(&path).unwrap();
            let mut encoder =
                Encoder::new(Codec::from_path(&path), Container::Hadoop, file).unwrap();
            std::io::copy(&mut &content[..], &mut encoder).unwrap();
            encoder.finish().unwrap();
        };
        std::thread::scope(|scope| {
            if name == "pipe" {
                assert!(
                    Command::new("mkfifo")
                        .arg(&path)
                        .status()
                        .unwrap()
                        .success()
                );
                scope.spawn(write);
            } else {
                write();
            }
            rows(|sink| recspan::clean(&inputs, &options, sink));
        });
        assert!(content_of(&out.join(name)) == kept);

        let mut options = RestoreOptions::new(&out, &back);
        (options.threads, options.sync) = (inputs.threads, false);
        rows(|sink| recspan::restore(&options, sink));
        assert!(content_of(&back.join(name)) == content);
    }
}

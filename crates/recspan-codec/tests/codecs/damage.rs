//! Truncated, corrupt and misnamed files.

use std::io::{self, Cursor, Read};

use recspan_codec::DecodeErrorKind::{Corrupt, Truncated, WrongFormat};
use recspan_codec::{Codec, Container, Decoder};

use crate::support::*;

#[test]
fn a_cut_at_any_byte_is_an_error_unless_it_falls_between_members() {
    let parts = [text(1, 300), text(2, 200)];
    let content = parts.concat();
    for (codec, container) in FORMATS {
        let [first, second] = parts.each_ref().map(|part| encode(codec, container, part));
        let file = [&first[..], &second].concat();
        let mut unseen = vec![first.len()];
        if (codec, container) == (Codec::Snappy, Container::Standard) {
            // It has no end mark, so its signature alone is a file.
            unseen.extend([10, first.len() + 10]);
        }
        for cut in 1..file.len() {
            let outcome = decode(codec, &file[..cut], 1);
            assert!(content.starts_with(&outcome.content));
            let found = outcome.fault.map(|fault| (fault.kind(), fault.offset()));
            let expected = (!unseen.contains(&cut)).then_some((Truncated, cut as u64));
            assert_eq!(found, expected, "{codec} {container:?} cut at {cut}");
        }
    }
}

#[test]
fn a_cut_sample_fails_alike_on_any_number_of_threads() {
    for (codec, name) in [
        (Codec::Gzip, "sample.txt.gz"),
        (Codec::Bzip2, "sample.txt.bz2"),
        (Codec::Snappy, "sample-bigwrites.txt.snappy"),
        (Codec::Lz4, "sample-bigwrites.txt.lz4"),
    ] {
        let file = sample(name);
        for cut in [file.len() / 2, file.len() - 8] {
            let outcome = decode(codec, &file[..cut], 1);
            assert_eq!(outcome.kind(), Some(Truncated), "{name} cut at {cut}");
            assert!(
                !outcome.content.is_empty(),
                "{name} lost the content before the cut"
            );
            assert!(
                decode(codec, &file[..cut], 3) == outcome,
                "{name} cut at {cut}"
            );
        }
    }
}

#[test]
fn a_flipped_bit_never_changes_checksummed_content_in_silence() {
    let content = text(3, 200);
    for (codec, container) in FORMATS
        .into_iter()
        .filter(|&(codec, kind)| !is_bare(codec, kind))
    {
        let file = encode(codec, container, &content);
        let mut noticed = 0;
        for bit in 0..file.len() * 8 {
            // This makes a Snappy chunk one of metadata, and nothing covers a chunk's type.
            if codec == Codec::Snappy && bit == 10 * 8 + 7 {
                continue;
            }
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            let outcome = decode(codec, &damaged, 1);
            assert!(
                outcome.fault.is_some() || outcome.content == content,
                "{codec}, bit {bit}"
            );
            noticed += usize::from(outcome.fault.is_some());
        }
        assert!(noticed > file.len() * 6, "{codec}");
    }
}

#[test]
fn a_corrupt_chunk_is_named_by_its_offset() {
    for codec in [Codec::Snappy, Codec::Lz4] {
        let block = encode(codec, Container::Hadoop, &text(4, 1000));
        let mut understated = block.clone();
        understated[3] -= 1;
        let outcome = decode(codec, &[&block[..], &understated].concat(), 2);
        assert_eq!(outcome.content, text(4, 1000));
        let fault = outcome.fault.unwrap();
        assert_eq!(
            (fault.kind(), fault.offset()),
            (Corrupt, block.len() as u64 + 4)
        );
    }
}

#[test]
fn bytes_after_the_end_are_an_error() {
    for (codec, container) in FORMATS {
        let file = encode(codec, container, b"a\n");
        let outcome = decode(codec, &[&file[..], b"more text, appended\n"].concat(), 1);
        assert_eq!(outcome.content, b"a\n");
        let offset = outcome.fault.unwrap().offset() as usize;
        assert_eq!(
            offset,
            file.len() + if is_bare(codec, container) { 4 } else { 0 },
            "{codec}"
        );
    }
}

#[test]
fn zeros_between_members_may_be_lost_data() {
    for codec in [Codec::Gzip, Codec::Deflate, Codec::Bzip2, Codec::Zstd] {
        let member = encode(codec, Container::Hadoop, b"a\n");
        let outcome = decode(codec, &[&member[..], &[0; 512], &member].concat(), 1);
        assert_eq!(outcome.kind(), Some(Corrupt), "{codec}");
    }
}

#[test]
fn a_misnamed_file_is_told_what_to_try() {
    for &codec in &Codec::ALL[1..] {
        let advice = |file: &[u8]| {
            let fault = decode(codec, file, 1).fault.unwrap();
            assert_eq!(
                (fault.kind(), fault.offset()),
                (WrongFormat, 0),
                "{codec}: {fault}"
            );
            fault.likely_codec()
        };
        for plain in ["a\n", "id,name\n1,brücke\n", "\u{feff}id,name\r\n"] {
            assert_eq!(advice(plain.as_bytes()), Some(Codec::None));
        }
        for (other, container) in FORMATS {
            if other != codec && !is_bare(other, container) {
                let file = encode(other, container, &text(5, 100));
                assert_eq!(advice(&file), Some(other), "{other} as {codec}");
            }
        }
    }
}

#[test]
fn a_read_error_passes_through_wherever_it_falls() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::TimedOut.into())
        }
    }
    for (codec, container) in FORMATS
        .into_iter()
        .chain([(Codec::None, Container::Hadoop)])
    {
        let file = encode(codec, container, &text(6, 60)).repeat(2);
        for cut in 0..=file.len() {
            let input = Cursor::new(file[..cut].to_vec()).chain(Broken);
            let mut decoder = Decoder::new(codec, Box::new(input), 1 + cut % 2);
            let error = decoder.read_to_end(&mut Vec::new()).unwrap_err();
            assert_eq!(
                error.kind(),
                io::ErrorKind::TimedOut,
                "{codec} at {cut}: {error}"
            );
        }
    }
}

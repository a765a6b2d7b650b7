//! Mapped reading. Allowing it changes the whole process, so this is one test in a process of its
//! own. On a file system that is never mapped it fails: set `TMPDIR` to a local disk.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::Path;

use recspan_source::{Error, ErrorKind, Lender, Storage, StorageOptions, allow_mapped_reading};

const MIB: u64 = 1 << 20;

fn lender(path: &Path, range: Range<u64>) -> Option<Box<dyn Lender>> {
    let entry = Storage::new(StorageOptions::default()).entry(path.as_os_str());
    entry.unwrap().open().unwrap().lender(range)
}

/// The bytes, and how many of them were not copied. `on_mapped` runs before those are touched.
fn read_all(
    mut lender: Box<dyn Lender>,
    mut on_mapped: impl FnMut(),
) -> io::Result<(Vec<u8>, usize)> {
    let (mut all, mut mapped, mut buffer) = (Vec::new(), 0, vec![0; 300_000]);
    let own = buffer.as_ptr();
    let mut keep = |bytes: &[u8]| {
        if bytes.as_ptr() != own {
            mapped += bytes.len();
            on_mapped();
        }
        all.extend_from_slice(bytes);
    };
    while lender.lend(&mut buffer, &mut keep)? > 0 {}
    Ok((all, mapped))
}

#[test]
#[allow(unsafe_code)]
fn mapped_bytes_are_the_files_and_a_cut_under_them_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    let size = 9 * MIB + 1000;
    let content: Vec<u8> = (0..251).collect::<Vec<_>>().repeat(40_000)[..size as usize].into();
    fs::write(&path, &content).unwrap();
    assert!(lender(&path, 0..size).is_none(), "mapped unasked");

    // SAFETY: no other thread of this process reads the environment.
    unsafe { std::env::set_var("RECSPAN_MMAP", "1") };
    allow_mapped_reading();
    for range in [0..size, 1..2, 4 * MIB - 1..8 * MIB + 1, size..size] {
        let (bytes, mapped) = read_all(lender(&path, range.clone()).unwrap(), || ()).unwrap();
        assert!(bytes == content[range.start as usize..range.end as usize]);
        assert_eq!(mapped, bytes.len());
    }

    // Mappings are few, and a reader that gets none copies.
    let mut others: Vec<_> = (0..8).map(|_| lender(&path, 0..size).unwrap()).collect();
    for other in &mut others {
        other.lend(&mut [0], &mut |_| ()).unwrap();
    }
    let (bytes, mapped) = read_all(lender(&path, 0..size).unwrap(), || ()).unwrap();
    assert!(bytes == content && mapped == 0);
    drop(others);

    // The last cut is inside the last page, where no signal comes.
    for left in [0, 5000, 6 * MIB, size - 10] {
        fs::write(&path, &content).unwrap();
        let file = File::options().write(true).open(&path).unwrap();
        let cut = || file.set_len(left).unwrap();
        let error = read_all(lender(&path, 0..size).unwrap(), cut).unwrap_err();
        assert_eq!(
            error.downcast::<Error>().unwrap().kind(),
            ErrorKind::Changed
        );
    }

    // A cut that is grown over before anyone asks for the size.
    fs::write(&path, &content).unwrap();
    let file = File::options().write(true).open(&path).unwrap();
    let outcome = lender(&path, 0..size)
        .unwrap()
        .lend(&mut [0; 4096], &mut |bytes| {
            file.set_len(0).unwrap();
            std::hint::black_box(bytes[1]);
            file.set_len(2 * size).unwrap();
        });
    let error = outcome.unwrap_err().downcast::<Error>().unwrap();
    assert_eq!(error.kind(), ErrorKind::Changed);
}

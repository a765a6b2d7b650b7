//! One module for each fuzz target. Its `check` takes any bytes, and panics if recspan is wrong
//! about them. Its `seeds` are sound inputs to start from.

use std::path::{Path, PathBuf};

pub mod bzip2_blocks;
pub mod glob;
pub mod hadoop_blocks;
pub mod manifest;
mod remote;
pub mod summary;

use recspan_source::{Message, message};
use remote as process;
use remote::fault::ErrorKind;
pub use remote::hadoop_conf;

/// Defines the program of a target. An ordinary build only checks that it compiles.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(
            init: $crate::plant($crate::$name::seeds),
            |input: &[u8]| $crate::$name::check(input)
        );

        #[cfg(not(fuzzing))]
        fn main() {
            eprintln!("this was built without libFuzzer; run scripts/fuzz {}", stringify!($name));
            std::process::exit(2);
        }
    };
}

/// Writes the seeds to the corpus, which is the first folder among libFuzzer's arguments.
pub fn plant(seeds: fn() -> Vec<Vec<u8>>) {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    if let Some(corpus) = arguments.find(|path| path.is_dir()) {
        for (number, seed) in seeds().iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

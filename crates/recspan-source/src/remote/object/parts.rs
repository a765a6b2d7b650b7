//! The sizes of the parts of a multipart upload, whose whole size is not known in advance.

use crate::ErrorKind;
use crate::remote::fault::Fault;

/// The most that S3 allows.
const MAX_PARTS: usize = 10_000;
const FIRST_GROWING_BYTES: usize = 8 << 20;
/// Growing parts double after this many, so that an object can exceed a terabyte.
const PARTS_OF_ONE_SIZE: usize = 1500;
const DEFAULT_EQUAL_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Parts {
    #[default]
    Growing,
    /// Of this many bytes, except for the last.
    Equal(usize),
}

impl Parts {
    /// What the server at `host` takes. `size` is the user's choice for equal parts.
    pub fn for_host(host: &str, size: Option<u64>) -> Self {
        if !host.ends_with(".r2.cloudflarestorage.com") {
            return Self::Growing;
        }
        Self::Equal(size.unwrap_or(DEFAULT_EQUAL_BYTES).clamp(5 << 20, 1 << 30) as usize)
    }

    pub fn size_of(self, index: usize) -> usize {
        match self {
            Self::Growing => FIRST_GROWING_BYTES << (index / PARTS_OF_ONE_SIZE),
            Self::Equal(size) => size,
        }
    }

    /// Fails if there can be no part of this index.
    pub fn check(self, index: usize) -> Result<(), Fault> {
        let message = match self {
            _ if index < MAX_PARTS => return Ok(()),
            Self::Growing => {
                "an object of over 1.2 TiB cannot be written; write to HDFS or a local folder"
                    .into()
            }
            Self::Equal(size) => format!(
                "this store takes {MAX_PARTS} equal parts, which makes {} GiB; raise fs.s3a.multipart.size",
                (size * MAX_PARTS) >> 30
            ),
        };
        Err(Fault::new(ErrorKind::Unsupported, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_r2_gets_equal_parts() {
        let sizes = |parts: Parts| [0, 1500, 9999].map(|index| parts.size_of(index) >> 20);
        let r2 = |size| Parts::for_host("account.eu.r2.cloudflarestorage.com", size);
        assert_eq!(
            sizes(Parts::for_host("s3.example.org", Some(1))),
            [8, 16, 512]
        );
        assert_eq!(sizes(r2(None)), [16; 3]);
        assert_eq!(sizes(r2(Some(64 << 20))), [64; 3]);
        assert!(r2(None).check(9999).is_ok());
        assert!(
            r2(None)
                .check(10_000)
                .unwrap_err()
                .to_string()
                .contains("156 GiB")
        );
    }
}

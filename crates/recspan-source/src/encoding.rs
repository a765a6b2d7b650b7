//! `Content-Encoding`: a compression that belongs to the way a file is served, and not to the file.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use crate::message;
use crate::store::{Location, Reader};
use crate::{Error, ErrorKind};

/// The compression that the header names. Other words, such as the `UTF-8` that uploaders put there
/// by mistake, leave the bytes as they are.
pub(crate) fn of_header(value: &str) -> Option<&'static str> {
    let known = |word: &str| {
        let word = word.trim().to_ascii_lowercase();
        let names = ["gzip", "br", "zstd", "deflate", "compress"];
        names
            .into_iter()
            .find(|&name| name == word.trim_start_matches("x-"))
    };
    value.rsplit(',').find_map(known)
}

/// The file's own bytes, from those that the server sends.
pub(crate) fn decoded(sent: Reader, encoding: &str, file: &Location) -> Result<Reader, Error> {
    let advice = match encoding {
        "gzip" => return Ok(Box::new(Gunzip(MultiGzDecoder::new(sent), file.clone()))),
        "zstd" | "deflate" => message!(codec; "read it with {codec} {encoding}"),
        _ => "download it with `curl --compressed` first".into(),
    };
    let message = crate::Message::from(format!(
        "the server sends this file with Content-Encoding: {encoding}; "
    ))
    .and(advice);
    Err(file.error(ErrorKind::Unsupported, message))
}

struct Gunzip(MultiGzDecoder<Reader>, Location);

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let damaged = |cause| {
                let message = format!(
                    "the server sends this file with Content-Encoding: gzip, but it is not whole gzip data ({cause}); \
                     upload it again, or correct that header"
                );
                self.1.error(ErrorKind::Io, message)
            };
            error.downcast::<Error>().unwrap_or_else(damaged).into()
        })
    }
}

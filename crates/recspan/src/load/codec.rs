//! Tells where an engine, which goes by a file's name, would not decompress it as it should.

use std::path::Path;

use recspan_codec::Codec;
use recspan_core::FindingKind;
use recspan_engine::Opener;

use crate::{FilePath, Finding, Note, Row};

/// A finding if `opener` would take the file called `name` for something that it is not, or a note
/// if it needs a native library. `codec` is what the file was read with, and `opening` what that gave.
pub(crate) fn misread_codec(
    opener: Opener,
    (path, name): (&FilePath, &Path),
    codec: Codec,
    opening: &[u8],
) -> Option<Row> {
    let actual = match codec {
        Codec::None => Codec::sniff(opening).unwrap_or(codec),
        _ => codec,
    };
    let by_name = Codec::as_hadoop_sees(name);
    let is_spark = opener == Opener::SparkSql;
    let own_extension = hadoop_extension(actual).unwrap_or_default();
    let is_spelled_so = name
        .as_os_str()
        .as_encoded_bytes()
        .ends_with(own_extension.as_bytes());
    let is_known_to_spark_4 = by_name == actual
        || matches!(actual, Codec::Gzip | Codec::Zstd) && Codec::from_path(name) == actual;
    let fault = if is_spark && is_known_to_spark_4 && !is_spelled_so {
        "Spark 3.5 does not know this spelling of the extension and reads it as plain bytes (Spark 4.3 reads it right)".to_owned()
    } else if by_name != actual {
        let who = if is_spark {
            "Spark, 3.5 and 4.3 alike,"
        } else {
            "Hadoop"
        };
        format!(
            "{who} goes by its name and reads it as {}",
            kind_of_data(by_name)
        )
    } else {
        let message = match opener {
            Opener::Hadoop => {
                "Hadoop and sc.textFile read zstd only with the native library; see that `hadoop checknative` lists it"
            }
            Opener::SparkSql => {
                "Spark 3.5 reads zstd only with Hadoop's native library, and fails without it (Spark 4.3 needs none); see that `hadoop checknative` lists it"
            }
        };
        return (actual == Codec::Zstd).then(|| Note::row("native_codec", path, 0, message));
    };
    let advice = match hadoop_extension(actual) {
        Some("") => "take the extension off its name".to_owned(),
        Some(extension) => format!("rename it to end in {extension}"),
        None => format!("Hadoop has no {actual} codec, so compress it with gzip or bzip2"),
    };
    let message = format!(
        "the file holds {}, but {fault}; {advice}",
        kind_of_data(actual)
    );
    Some(Row::Finding(Finding::new(
        FindingKind::UnsafeCodec,
        path,
        0,
        message,
    )))
}

/// The extension by which every version of Hadoop knows `codec`, if it has that codec.
pub(crate) fn hadoop_extension(codec: Codec) -> Option<&'static str> {
    let extensions = ["", ".gz", ".deflate", ".bz2", ".zst", ".snappy", ".lz4"];
    extensions
        .into_iter()
        .find(|name| Codec::as_hadoop_sees(Path::new(name)) == codec)
}

fn kind_of_data(codec: Codec) -> String {
    match codec {
        Codec::None => "plain bytes".to_owned(),
        _ => format!("{codec} data"),
    }
}

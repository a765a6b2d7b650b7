//! The kinds of remote URL, and which of them this build has.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::{Error, ErrorKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scheme {
    Hdfs,
    WebHdfs { secure: bool },
    ViewFs,
    S3,
    Gcs,
    Azure,
    Http,
}

impl Scheme {
    /// Fails for a kind that recspan does not know, or that this build lacks.
    pub fn parse(spelled: &str) -> Result<Self, Error> {
        // Any part of the rest of the URL may be a secret.
        let refuse =
            |message: &str| Error::new(ErrorKind::Unsupported, format!("{spelled}://..."), message);
        let scheme = match spelled.to_ascii_lowercase().as_str() {
            "hdfs" => Self::Hdfs,
            "webhdfs" => Self::WebHdfs { secure: false },
            "swebhdfs" => Self::WebHdfs { secure: true },
            "viewfs" => Self::ViewFs,
            "s3" | "s3a" | "s3n" => Self::S3,
            "gs" => Self::Gcs,
            "abfs" | "abfss" | "wasb" | "wasbs" => Self::Azure,
            "http" | "https" => Self::Http,
            "dbfs" => {
                let message = "only Databricks can read DBFS; there, write file:///dbfs/PATH, or use \
                    the URL of the bucket behind it";
                return Err(refuse(message));
            }
            _ => {
                let message = "this kind of URL is not supported; use file, hdfs, webhdfs, \
                    swebhdfs, viewfs, s3, s3a, gs, abfs, abfss, wasb, wasbs, http or https";
                return Err(refuse(message));
            }
        };
        let (feature, is_built) = match scheme {
            Self::Hdfs | Self::WebHdfs { .. } | Self::ViewFs => ("hdfs", cfg!(feature = "hdfs")),
            Self::S3 | Self::Gcs | Self::Azure => {
                ("object-stores", cfg!(feature = "object-stores"))
            }
            Self::Http => ("http", cfg!(feature = "http")),
        };
        if !is_built {
            return Err(refuse(&format!(
                "this build of recspan lacks the Cargo feature `{feature}`; build it again with --features {feature}"
            )));
        }
        Ok(scheme)
    }
}

/// Whether this is a URL of anything but a local file.
pub fn is_remote(pattern: &OsStr) -> bool {
    remote_scheme(pattern).is_some()
}

pub(crate) fn remote_scheme(address: &OsStr) -> Option<&str> {
    scheme_of(address).filter(|scheme| !scheme.eq_ignore_ascii_case("file"))
}

/// The scheme of `SCHEME://...`, or of a short form such as Hadoop's `hdfs:/path`.
pub(crate) fn scheme_of(address: &OsStr) -> Option<&str> {
    let bytes = address.as_bytes();
    let (scheme, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b':')?);
    let scheme = str::from_utf8(scheme).ok()?;
    let well_formed = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let short = matches!(scheme, "file" | "hdfs" | "viewfs" | "dbfs") && rest.starts_with(b":/");
    (short || well_formed && rest.starts_with(b"://")).then_some(scheme)
}

//! Takes a URL apart, keeping its secrets out of what is shown.

use std::ffi::OsStr;

use super::fault::Fault;
use crate::scheme::Scheme;
use crate::store::Location;
use crate::{Error, ErrorKind};

pub(super) struct Address<'a> {
    pub scheme: Scheme,
    /// What is shown before the path.
    pub origin: String,
    pub authority: &'a str,
    pub path: &'a str,
    /// With its password and query.
    pub whole: &'a str,
}

/// Outside HTTP, a `?` is a wildcard; before one of these it is a pasted signed URL.
const QUERY_WORDS: [&str; 5] = ["sig=", "signature=", "token=", "delegation=", "user.name="];

impl<'a> Address<'a> {
    pub fn parse(scheme: Scheme, spelled: &str, address: &'a OsStr) -> Result<Self, Error> {
        // Until the parts are known, any of them may be a secret.
        let invalid = |message: &str| {
            Error::new(ErrorKind::InvalidInput, format!("{spelled}://..."), message)
        };
        let whole = address
            .to_str()
            .ok_or_else(|| invalid("a URL must be UTF-8"))?;
        let rest = &whole[spelled.len() + 1..];
        let (slashes, mut authority, mut path) = match rest.strip_prefix("//") {
            Some(rest) => {
                let (authority, path) =
                    rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
                ("//", authority, path)
            }
            None => ("", "", rest),
        };
        if scheme == Scheme::Http {
            authority = authority.rsplit('@').next().unwrap_or_default();
            path = path.split(['?', '#']).next().unwrap_or_default();
        }
        let host = match authority.split_once('@') {
            Some((container, host)) if scheme == Scheme::Azure && is_name(container) => host,
            _ => authority,
        };
        let well_formed = match scheme {
            Scheme::Hdfs | Scheme::ViewFs => host.is_empty() || is_host(host),
            Scheme::WebHdfs { .. } | Scheme::Http => is_host(host),
            Scheme::S3 | Scheme::Gcs | Scheme::Azure => is_name(host),
        };
        if !well_formed || !(path.is_empty() || path.starts_with('/')) {
            return Err(invalid(match scheme {
                Scheme::Http => {
                    "the host or port is not valid; in a password, write `/`, `?` and `#` as %2F, %3F and %23"
                }
                Scheme::Hdfs | Scheme::ViewFs | Scheme::WebHdfs { .. } => {
                    "expected HOST, HOST:PORT or a name service before the path; a user name goes in HADOOP_USER_NAME"
                }
                Scheme::S3 | Scheme::Gcs => {
                    "expected the name of a bucket before the path; credentials and the endpoint go in the environment"
                }
                Scheme::Azure => {
                    "expected CONTAINER@ACCOUNT.dfs.core.windows.net before the path; credentials go in the environment"
                }
            }));
        }
        let origin = format!("{spelled}:{slashes}{authority}");
        if let Some((before, query)) = path.split_once('?')
            && QUERY_WORDS
                .iter()
                .any(|word| query.to_ascii_lowercase().contains(word))
        {
            let message =
                "only an http or https URL takes a query; put credentials in the environment";
            return Err(Error::new(
                ErrorKind::InvalidInput,
                origin + before,
                message,
            ));
        }
        Ok(Self {
            scheme,
            origin,
            authority,
            path,
            whole,
        })
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-$".contains(c))
}

fn is_host(authority: &str) -> bool {
    reqwest::Url::parse(&format!("http://{authority}/")).is_ok_and(|url| url.path() == "/")
        && !authority.contains('@')
}

/// The host and the port, if any, of `HOST[:PORT]`.
pub(super) fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, Some(port)),
        _ => (authority, None),
    }
}

/// The absolute path with `.`, `..` and doubled slashes resolved, as Hadoop resolves them.
pub(super) fn plain_path(at: &Location) -> Result<String, Fault> {
    let path = at.path().to_str().ok_or_else(|| {
        let message = "this store takes only UTF-8 names; rename the file, or use a local folder";
        Fault::new(ErrorKind::InvalidInput, message)
    })?;
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    Ok(format!("/{}", names.join("/")))
}

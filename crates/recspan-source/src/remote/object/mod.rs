//! S3, Google Cloud Storage and Azure, through `object_store`.

mod aws_profile;
mod azure;
mod azure_settings;
mod bucket;
mod gcs;
mod listing;
mod parts;
mod replies;
mod s3;
mod s3_encryption;
mod s3_settings;
mod writing;

use std::str::FromStr;
use std::time::Duration;

use object_store::{ClientOptions, RetryConfig};

pub(super) use self::azure::azure;
pub(super) use self::gcs::gcs;
pub(super) use self::s3::s3;
use super::fault::Fault;
use crate::message;
use crate::process::variable;
use crate::{ErrorKind, StorageOptions};

fn is_true(text: &str) -> bool {
    ["1", "true", "yes", "on", "y"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word))
}

fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| is_true(&value))
}

fn is_anonymous(options: &StorageOptions) -> bool {
    options.anonymous || is_set("RECSPAN_ANONYMOUS")
}

/// To be called when no credentials were found, since the library would then turn to the cloud's
/// metadata address unasked. `choices` are those of this cloud.
fn require_instance_credentials(
    options: &StorageOptions,
    cloud: &str,
    choices: &str,
) -> Result<(), Fault> {
    if options.instance_credentials || is_set("RECSPAN_INSTANCE_CREDENTIALS") {
        return Ok(());
    }
    let message = message!(instance_credentials, anonymous; "no credentials for {cloud}; {choices}; or pass {instance_credentials} to use this \
         machine's own role, or {anonymous} for public data"
    );
    Err(Fault::new(ErrorKind::Credentials, message))
}

/// The library's settings that the environment holds. Unlike its `from_env`, skips blank ones.
fn settings<K: FromStr>(prefix: &str) -> Vec<(K, String)> {
    let setting = |(name, _): (std::ffi::OsString, _)| {
        let name = name
            .into_string()
            .ok()
            .filter(|name| name.starts_with(prefix))?;
        Some((name.to_ascii_lowercase().parse().ok()?, variable(&name)?))
    };
    std::env::vars_os().filter_map(setting).collect()
}

/// Our own timeouts and retries apply. The library's timeout would cover a whole download.
fn client_options() -> ClientOptions {
    ClientOptions::new()
        .with_timeout_disabled()
        .with_connect_timeout_disabled()
}

fn no_retries() -> RetryConfig {
    RetryConfig {
        max_retries: 0,
        retry_timeout: Duration::ZERO,
        ..RetryConfig::default()
    }
}

/// The library panics on an endpoint that it cannot put in a request.
fn parse_endpoint(text: &str, setting: &str) -> Result<reqwest::Url, Fault> {
    let is_plain = |url: &reqwest::Url| {
        let is_name = |host: &str| {
            host.chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-[]:".contains(c))
        };
        matches!(url.scheme(), "http" | "https")
            && url.host_str().is_some_and(is_name)
            && (url.username(), url.password(), url.query(), url.fragment())
                == ("", None, None, None)
    };
    reqwest::Url::parse(text)
        .ok()
        .filter(is_plain)
        .ok_or_else(|| {
            let message = format!(
                "{setting} must be a URL such as https://HOST:PORT, with no password or query"
            );
            Fault::new(ErrorKind::InvalidInput, message)
        })
}

/// The library panics on a value that it cannot put in a header, too.
fn check_header_text(values: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), Fault> {
    if values
        .into_iter()
        .all(|value| value.as_ref().bytes().all(|byte| byte.is_ascii_graphic()))
    {
        return Ok(());
    }
    let message = "a key, token or region holds a space, a line break or a character that is not ASCII; copy it again";
    Err(Fault::new(ErrorKind::Credentials, message))
}

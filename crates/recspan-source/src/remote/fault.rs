//! A failure that does not yet know its file, and whether another try could help.

use std::error::Error as StdError;
use std::ffi::OsString;
use std::{fmt, io, iter};

use reqwest::StatusCode;

use crate::message;
use crate::store::Location;
use crate::{Error, ErrorKind, Message};

/// How much of a server's own words a message quotes.
const MAX_QUOTED_CHARS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retry {
    Never,
    /// A connection was refused or cut.
    Briefly,
    /// The server is silent, overloaded or failing over.
    Patiently,
}

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub kind: ErrorKind,
    pub message: Message,
    pub retry: Retry,
    last_advice: Message,
}

impl Fault {
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self {
            kind,
            message: message.into(),
            retry: Retry::Never,
            last_advice: Message::default(),
        }
    }

    pub fn broken(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Network, message).retried(Retry::Briefly)
    }

    pub fn busy(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Network, message).retried(Retry::Patiently)
    }

    pub fn not_found() -> Self {
        Self::new(
            ErrorKind::NotFound,
            "no such file or directory; check the path",
        )
    }

    /// `how` completes the sentence of [`Location::changed`].
    pub fn changed(how: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Changed, how)
    }

    pub fn retried(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }

    /// The same advice is not given twice in a row.
    pub fn advised(mut self, advice: impl Into<Message>) -> Self {
        let advice = advice.into();
        if advice != self.last_advice {
            self.message = self.message.and("; ").and(advice.clone());
            self.last_advice = advice;
        }
        self
    }

    /// A reply that is not a success. `detail` is the server's own name for the cause.
    pub fn of_status(status: StatusCode, detail: Option<&str>) -> Self {
        let detail = detail.map_or_else(String::new, |detail| format!(" ({})", quote(detail)));
        let said = format!("the server answered {status}{detail}");
        match status.as_u16() {
            401 => Self::new(ErrorKind::Credentials, said).advised("check the credentials"),
            403 => Self::new(
                ErrorKind::PermissionDenied,
                format!("permission denied: {said}"),
            )
            .advised("check the credentials and what they allow"),
            404 | 410 => Self::new(ErrorKind::NotFound, format!("no such file: {said}"))
                .advised("check the path"),
            412 => Self::changed("it was replaced"),
            408 | 429 | 500 | 502..=504 => Self::busy(said)
                .advised(message!(threads; "try again later, or with fewer {threads}")),
            _ => Self::new(ErrorKind::Network, said),
        }
    }

    /// A request that got no reply, or only part of one. The outer errors hold the URL, which may
    /// be signed, so only the innermost is quoted.
    pub fn of_transport(error: &(dyn StdError + 'static)) -> Self {
        let innermost = causes(error).last().unwrap_or(error);
        let cause = match innermost.downcast_ref::<reqwest::Error>() {
            Some(_) => "the request is not valid".to_owned(),
            None => quote(&innermost.to_string()),
        };
        let request = find::<reqwest::Error>(error);
        if let Some(tls) = find::<rustls::Error>(error) {
            let advice = match tls {
                rustls::Error::InvalidCertificate(_) => {
                    "for a private authority, name its certificate in SSL_CERT_FILE"
                }
                _ => "check that this port speaks HTTPS",
            };
            Self::new(ErrorKind::Network, format!("TLS failed: {cause}")).advised(advice)
        } else if request.is_some_and(reqwest::Error::is_connect) {
            Self::broken(format!("cannot connect: {cause}"))
                .advised("check the address and that the server is running")
        } else if request.is_some_and(|error| error.is_builder() || error.is_redirect()) {
            Self::new(ErrorKind::Network, format!("the request failed: {cause}"))
        } else {
            Self::broken(format!("the connection broke: {cause}"))
        }
    }

    pub fn at(self, location: &Location) -> Error {
        match self.kind {
            ErrorKind::Changed => location.changed(&self.message.with_flags),
            kind => location.error(kind, self.message),
        }
    }

    pub fn named(self, path: impl Into<OsString>) -> Error {
        Error::new(self.kind, path, self.message)
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        Self::of_transport(&error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl StdError for Fault {}

/// Names the file of a failure.
pub(super) fn on<T>(at: &Location, work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Error> {
    work().map_err(|fault| fault.at(at))
}

/// The error and what caused it, outermost first.
pub(super) fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    iter::successors(Some(error), |&error| {
        // The `source` of an I/O error skips the error that it wraps.
        match error
            .downcast_ref::<io::Error>()
            .and_then(io::Error::get_ref)
        {
            Some(wrapped) => Some(wrapped as _),
            None => error.source(),
        }
    })
}

pub(super) fn find<'a, E: StdError + 'static>(
    error: &'a (dyn StdError + 'static),
) -> Option<&'a E> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// The first line of a server's words, without its stack trace or the query of any URL in it.
pub(super) fn quote(text: &str) -> String {
    let line = text.trim_start().lines().next().unwrap_or_default();
    let words = line.split(' ').map(|word| match word.split_once('?') {
        Some((url, query)) if query.contains('=') => url,
        _ => word,
    });
    let line = words.collect::<Vec<_>>().join(" ");
    line.chars()
        .filter(|c| !c.is_control())
        .take(MAX_QUOTED_CHARS)
        .collect()
}

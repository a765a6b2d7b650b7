//! Single files on any web server. Only GET is used, since a signed URL allows nothing else.

use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Buf;
use percent_encoding::percent_decode;
use reqwest::header::{self, HeaderName};
use reqwest::{Client, Response, StatusCode, Url, redirect};

use super::download::{Download, Fetch, UNKNOWN_END, check_same};
use super::fault::{Fault, on};
use super::network::{Body, Network, http_client};
use crate::message;
use crate::process::lock;
use crate::store::{Children, Depth, Kind, Location, Reader, Sink, Status, Store};
use crate::{Error, ErrorKind, Source, WriteOptions, encoding};

fn no_listing() -> crate::Message {
    message!(files_from; "HTTP has no directories or globs, so name each file, or use {files_from}")
}

const LOGIN_PAGE: &str = "the server redirected to a web page, such as a login page, and that page \
    is what was read; use a URL that holds its own credentials, or download the file first";

/// What all URLs share.
pub(super) struct Downloads {
    client: Client,
    network: Network,
    /// The latest reply that ignored Range. It is the whole file, so the reader takes it over.
    unread: Mutex<Option<(Url, Response)>>,
}

impl Downloads {
    pub fn new(network: Network) -> Result<Arc<Self>, Fault> {
        let client = http_client(redirect::Policy::default())?;
        Ok(Arc::new(Self {
            client,
            network,
            unread: Mutex::default(),
        }))
    }

    pub fn store(self: Arc<Self>, url: &str) -> Result<Arc<dyn Store>, Fault> {
        let url = Url::parse(url).map_err(|error| {
            Fault::new(ErrorKind::InvalidInput, format!("not a valid URL: {error}"))
        })?;
        Ok(Arc::new(Http {
            downloads: self,
            url,
        }))
    }

    fn get(&self, url: &Url, range: Option<&Range<u64>>) -> Result<Response, Fault> {
        let mut request = self
            .client
            .get(url.clone())
            .header(header::ACCEPT_ENCODING, "identity");
        if let Some(range) = range {
            request = request.header(
                header::RANGE,
                format!("bytes={}-{}", range.start, range.end - 1),
            );
        }
        let reply = self.network.wait(async { request.send().await })?;
        match reply.status() {
            StatusCode::OK
            | StatusCode::NO_CONTENT
            | StatusCode::PARTIAL_CONTENT
            | StatusCode::RANGE_NOT_SATISFIABLE => Ok(reply),
            status => Err(Fault::of_status(status, None)),
        }
    }

    fn probe(&self, url: &Url) -> Result<Status, Fault> {
        let reply = self.get(url, Some(&(0..1)))?;
        let is_page =
            text(&reply, header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("text/html"));
        let place = |url: &Url| {
            (
                url.host_str().map(str::to_owned),
                url.path().trim_end_matches('/').to_owned(),
            )
        };
        let is_redirected = place(reply.url()) != place(url);
        if is_page && !is_redirected && reply.url().path().ends_with('/') {
            let message = "this is the index page of a directory";
            return Err(Fault::new(ErrorKind::Unsupported, message).advised(no_listing()));
        }
        let mut status = status_of(&reply);
        let is_named_page = [".html", ".htm", ".xhtml"]
            .iter()
            .any(|end| url.path().ends_with(end));
        if is_page && is_redirected && !is_named_page {
            status.warning = Some(LOGIN_PAGE);
        }
        match reply.status() {
            StatusCode::OK => *lock(&self.unread) = Some((url.clone(), reply)),
            StatusCode::RANGE_NOT_SATISFIABLE if status.size > 0 => {
                let message = format!(
                    "the server says that this file has {} bytes, but refuses to send the first; download it with another tool",
                    status.size
                );
                return Err(Fault::new(ErrorKind::Network, message));
            }
            // Only an empty file has no first byte.
            StatusCode::RANGE_NOT_SATISFIABLE => return Ok(Status::of_kind(Kind::File)),
            _ => self.release(reply),
        }
        Ok(status)
    }

    /// Takes the one byte that was asked for, which frees the connection for the next request.
    fn release(&self, reply: Response) {
        _ = self.network.body(reply.bytes_stream()).next();
    }
}

fn text(reply: &Response, name: HeaderName) -> Option<&str> {
    reply.headers().get(name)?.to_str().ok()
}

/// The start and the file's size, each if it is given, from `bytes START-END/SIZE`.
fn content_range(reply: &Response) -> (Option<u64>, Option<u64>) {
    let given = text(reply, header::CONTENT_RANGE).and_then(|text| text.strip_prefix("bytes"));
    let (span, size) = given
        .and_then(|text| text.split_once('/'))
        .unwrap_or_default();
    let start = span.split('-').next().unwrap_or_default();
    (start.trim().parse().ok(), size.trim().parse().ok())
}

fn status_of(reply: &Response) -> Status {
    let whole = matches!(reply.status(), StatusCode::OK | StatusCode::NO_CONTENT);
    let size = if whole {
        reply.content_length()
    } else {
        content_range(reply).1
    };
    let tag = text(reply, header::ETAG).map(|tag| tag.trim_start_matches("W/").to_owned());
    let by_time = || {
        let modified = text(reply, header::LAST_MODIFIED)?;
        Some(format!("{}-{modified}", size.unwrap_or_default()))
    };
    Status {
        size: size.unwrap_or_default(),
        etag: tag.or_else(by_time),
        encoding: text(reply, header::CONTENT_ENCODING)
            .filter(|_| size != Some(0))
            .and_then(encoding::of_header),
        ignores_ranges: whole && size != Some(0),
        ..Status::of_kind(if size.is_some() {
            Kind::File
        } else {
            Kind::Stream
        })
    }
}

struct Http {
    downloads: Arc<Downloads>,
    /// As given, with its password and query.
    url: Url,
}

impl Http {
    fn url(&self, at: &Location) -> Url {
        let mut url = self.url.clone();
        url.set_path(&at.path().to_string_lossy());
        url
    }

    fn download(&self, at: &Location, listed: &Status) -> Download {
        let file = HttpFile {
            downloads: self.downloads.clone(),
            url: self.url(at),
            listed: listed.clone(),
        };
        Download::new(file, at, listed, &self.downloads.network)
    }
}

impl Store for Http {
    fn has_directories(&self) -> bool {
        false
    }

    fn name(&self, file: &Location) -> OsString {
        let escaped = file.path().file_name().unwrap_or("index".as_ref());
        let name: Vec<u8> = percent_decode(escaped.as_bytes()).collect();
        if matches!(&name[..], b"." | b"..") || name.contains(&b'/') || name.contains(&0) {
            return escaped.to_owned();
        }
        OsString::from_vec(name)
    }

    fn address(&self, at: &Location) -> OsString {
        String::from(self.url(at)).into()
    }

    fn canonical(&self, at: &Location) -> Result<PathBuf, Error> {
        Ok(at.shown().into())
    }

    fn status(&self, at: &Location) -> Result<Status, Error> {
        let url = self.url(at);
        let is_pattern = at.path().to_string_lossy().contains(['*', '[', '{']);
        on(at, || {
            match self
                .downloads
                .network
                .about(at)
                .retry(|| self.downloads.probe(&url))
            {
                Err(fault) if fault.kind == ErrorKind::NotFound && is_pattern => {
                    Err(fault.advised(no_listing()))
                }
                other => other,
            }
        })
    }

    fn children(&self, directory: &Location, _: Depth) -> Result<Children, Error> {
        Err(directory.error(ErrorKind::Unsupported, no_listing()))
    }

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error> {
        Ok(self.download(file, listed).whole())
    }

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error> {
        Ok(Arc::new(self.download(file, listed)))
    }

    fn create(&self, file: &Location, _: WriteOptions) -> Result<Box<dyn Sink>, Error> {
        let message = "HTTP is for reading only; write to a local folder, HDFS or an object store";
        Err(file.error(ErrorKind::Unsupported, message))
    }
}

struct HttpFile {
    downloads: Arc<Downloads>,
    url: Url,
    listed: Status,
}

impl Fetch for HttpFile {
    fn fetch(&self, range: Range<u64>) -> Result<Body, Fault> {
        let ranged = !self.listed.ignores_ranges && range.end != UNKNOWN_END;
        if !ranged && range.start > 0 && self.listed.etag.is_none() {
            let message = "the download was cut, and without Range, ETag or Last-Modified it cannot be resumed; run again";
            return Err(Fault::new(ErrorKind::Network, message));
        }
        let unread = lock(&self.downloads.unread).take_if(|(url, _)| !ranged && *url == self.url);
        let reply = match unread {
            Some((_, reply)) => reply,
            None => self.downloads.get(&self.url, ranged.then_some(&range))?,
        };
        let start = match reply.status() {
            StatusCode::RANGE_NOT_SATISFIABLE => return Err(Fault::changed("it shrank")),
            StatusCode::PARTIAL_CONTENT => content_range(&reply).0,
            _ => Some(0),
        };
        check_same(&self.listed, &status_of(&reply))?;
        // A cache may answer any request with the whole file.
        let Some(mut unwanted) = start.and_then(|start| range.start.checked_sub(start)) else {
            let message =
                "the server sent other bytes than those asked for; download the file first";
            return Err(Fault::new(ErrorKind::Network, message));
        };
        let body = self.downloads.network.body(reply.bytes_stream());
        Ok(Box::new(body.map(move |piece| {
            let mut piece = piece?;
            let count = unwanted.min(piece.len() as u64);
            piece.advance(count as usize);
            unwanted -= count;
            Ok(piece)
        })))
    }

    /// A server of plain files goes on sending one that is being rewritten.
    fn check_unchanged(&self) -> Result<(), Fault> {
        if self.listed.etag.is_none() || self.listed.kind == Kind::Stream {
            return Ok(());
        }
        // A link may have expired by now, or be good for one download. That says nothing of the file.
        let Ok(reply) = self.downloads.get(&self.url, Some(&(0..1))) else {
            return Ok(());
        };
        let now = status_of(&reply);
        // A script that makes the file anew for each request dates it by that request.
        let is_generated = self.listed.ignores_ranges
            && text(&reply, header::ETAG).is_none()
            && text(&reply, header::LAST_MODIFIED) == text(&reply, header::DATE)
            && now.size == self.listed.size;
        self.downloads.release(reply);
        if is_generated {
            return Ok(());
        }
        check_same(&self.listed, &now)
    }
}

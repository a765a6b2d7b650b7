//! Calls to the NameNodes' REST interface.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url, header, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::exception::{KERBEROS_ADVICE, of_exception};
use super::{NANOS_PER_MILLI, negotiate};
use crate::process::variable;
use crate::remote::fault::{Fault, Retry};
use crate::remote::network::{Network, http_client};
use crate::store::{Kind, Status};
use crate::{Access, ErrorKind};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.');
/// Room for the blocks of a file of several terabytes.
const MAX_REPLY_BYTES: usize = 256 << 20;

pub(super) type Query<'a> = &'a [(&'a str, &'a str)];

pub(super) struct Web {
    pub network: Network,
    pub client: Client,
    urls: Vec<String>,
    active: AtomicUsize,
    kerberos: AtomicBool,
    user: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FileStatus {
    pub path_suffix: String,
    r#type: String,
    length: u64,
    modification_time: i64,
    block_size: u64,
    replication: u32,
    file_id: Option<u64>,
    /// In octal.
    permission: Option<String>,
    group: Option<String>,
}

impl FileStatus {
    pub fn status(&self) -> Status {
        let mode = self
            .permission
            .as_ref()
            .and_then(|octal| u32::from_str_radix(octal, 8).ok());
        let group = self.group.as_deref().unwrap_or_default();
        Status {
            access: mode.map_or_else(Access::default, |mode| {
                Access::of(mode, group, self.r#type == "DIRECTORY")
            }),
            size: self.length,
            modified: i128::from(self.modification_time) * NANOS_PER_MILLI,
            block_size: Some(self.block_size).filter(|&size| size > 0),
            replication: Some(self.replication).filter(|&count| count > 0),
            identity: self
                .file_id
                .filter(|_| self.r#type == "FILE")
                .map(|id| (0, id)),
            ..Status::of_kind(if self.r#type == "DIRECTORY" {
                Kind::Directory
            } else {
                Kind::File
            })
        }
    }
}

impl Web {
    pub fn new(urls: Vec<String>, network: Network) -> Result<Self, Fault> {
        if urls.is_empty() {
            let message = "the Hadoop configuration has no web address for this name service; \
                set dfs.namenode.http-address or https-address for each NameNode";
            return Err(Fault::new(ErrorKind::InvalidInput, message));
        }
        Ok(Self {
            network,
            client: http_client(redirect::Policy::none())?,
            urls,
            active: AtomicUsize::new(0),
            kerberos: AtomicBool::new(false),
            user: variable("HADOOP_USER_NAME")
                .or_else(|| whoami::username().ok())
                .unwrap_or_default(),
        })
    }

    /// Makes one round of the NameNodes, from the one that answered last.
    pub fn call(&self, method: Method, path: &str, query: Query) -> Result<Response, Fault> {
        let first = self.active.load(Relaxed);
        let mut node = first;
        loop {
            let fault = match self.call_node(&self.urls[node], method.clone(), path, query) {
                Err(fault) if fault.retry != Retry::Never => fault,
                answer => {
                    self.active.store(node, Relaxed);
                    return answer;
                }
            };
            node = (node + 1) % self.urls.len();
            if node == first {
                let may_fail_over = self.urls.len() > 1;
                return Err(if may_fail_over {
                    fault.retried(Retry::Patiently)
                } else {
                    fault
                });
            }
            let (service, next) = (&self.network.subject, node + 1);
            log::info!(
                "{service:?}: failing over to NameNode {next} of {}: {fault}",
                self.urls.len()
            );
        }
    }

    fn call_node(
        &self,
        node: &str,
        method: Method,
        path: &str,
        query: Query,
    ) -> Result<Response, Fault> {
        let path = utf8_percent_encode(path, ESCAPED);
        let mut url = Url::parse_with_params(&format!("{node}/webhdfs/v1{path}"), query).map_err(
            |error| {
                Fault::new(
                    ErrorKind::InvalidInput,
                    format!("the NameNode's web address is not valid: {error}"),
                )
            },
        )?;
        if let Some(user) = variable("HADOOP_PROXY_USER") {
            url.query_pairs_mut().append_pair("doas", &user);
        }
        if !self.kerberos.load(Relaxed) {
            let mut url = url.clone();
            url.query_pairs_mut().append_pair("user.name", &self.user);
            let reply = self.send(self.client.request(method.clone(), url))?;
            let mut offers = reply.headers().get_all(header::WWW_AUTHENTICATE).iter();
            let negotiates = offers.any(|offer| offer.as_bytes().starts_with(b"Negotiate"));
            if !(negotiates && reply.status() == StatusCode::UNAUTHORIZED) {
                return self.checked(reply);
            }
            self.kerberos.store(true, Relaxed);
        }
        let authorization = negotiate::authorization(url.host_str().unwrap_or_default())?;
        let request = self
            .client
            .request(method, url)
            .header(header::AUTHORIZATION, authorization);
        self.checked(self.send(request)?)
    }

    pub fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        self.network.wait(async { request.send().await })
    }

    /// Lets a success or a redirect through.
    pub fn checked(&self, reply: Response) -> Result<Response, Fault> {
        #[derive(Deserialize)]
        struct Exception {
            exception: String,
            message: Option<String>,
        }
        let status = reply.status();
        if status.is_success() || status.is_redirection() {
            return Ok(reply);
        }
        Err(match self.parse::<Exception>(reply, "RemoteException") {
            Ok(thrown) => {
                let message = thrown.message.unwrap_or_default();
                // A standby that is asked to check a token says so inside another exception.
                let standby = message.contains("StandbyException");
                of_exception(
                    if standby {
                        "StandbyException"
                    } else {
                        &thrown.exception
                    },
                    &message,
                )
            }
            Err(_) if status == StatusCode::NOT_FOUND => not_webhdfs(),
            Err(_) if matches!(status.as_u16(), 401 | 403) && self.kerberos.load(Relaxed) => {
                Fault::new(
                    ErrorKind::Credentials,
                    "the server refused the Kerberos ticket",
                )
                .advised(KERBEROS_ADVICE)
            }
            Err(_) => Fault::of_status(status, None),
        })
    }

    /// Makes one round, and reads the one named field of the reply.
    pub fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query,
        field: &str,
    ) -> Result<T, Fault> {
        self.parse(self.call(Method::GET, path, query)?, field)
    }

    pub fn status(&self, path: &str) -> Result<Status, Fault> {
        let found: FileStatus = self.get(path, &[("op", "GETFILESTATUS")], "FileStatus")?;
        Ok(found.status())
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<(), Fault> {
        let query = [
            ("op", "RENAME"),
            ("destination", to),
            ("renameoptions", "OVERWRITE"),
        ];
        let reply = self.call(Method::PUT, from, &query)?;
        // A NameNode answers with nothing. A gateway ignores the option and says whether it worked.
        match self.parse(reply, "boolean") {
            Ok(false) => Err(Fault::new(
                ErrorKind::Io,
                "the server would not rename the finished file; remove any file of this name",
            )),
            _ => Ok(()),
        }
    }

    /// The parser's own errors quote the reply, which may hold tokens.
    fn parse<T: DeserializeOwned>(&self, reply: Response, field: &str) -> Result<T, Fault> {
        let mut bytes = Vec::new();
        for piece in self.network.body(reply.bytes_stream()) {
            bytes.extend_from_slice(&piece?);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(Fault::new(
                    ErrorKind::Unsupported,
                    "the NameNode's reply is over 256 MiB",
                ));
            }
        }
        let fields = serde_json::from_slice::<std::collections::HashMap<String, T>>(&bytes);
        fields
            .ok()
            .and_then(|mut fields| fields.remove(field))
            .ok_or_else(not_webhdfs)
    }
}

pub(super) fn not_webhdfs() -> Fault {
    let message = "the server does not answer as WebHDFS does; check that this is the NameNode's web port, usually 9870";
    Fault::new(ErrorKind::Network, message)
}

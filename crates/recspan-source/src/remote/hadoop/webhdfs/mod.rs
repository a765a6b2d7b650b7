//! `webhdfs://` and `swebhdfs://`: a NameNode redirects each read and write to a DataNode.

mod listing;
mod writing;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use reqwest::{Method, Response, Url, header};

use self::listing::Lister;
use self::writing::{Put, WebUpload};
use super::cluster::Cluster;
use super::conf::NewFiles;
use super::exception::{FSCK_ADVICE, while_creating};
use super::web::{Query, Web, not_webhdfs};
use super::{Conf, blocks, in_path_order, place_of, security, temporary_beside};
use crate::process::lock;
use crate::remote::address::plain_path;
use crate::remote::download::{Download, Fetch, check_same};
use crate::remote::fault::{Fault, Retry, on};
use crate::remote::network::{Body, Network};
use crate::remote::upload;
use crate::store::{Children, Depth, Location, Reader, Sink, Status, Store};
use crate::{Access, BlockLayout, Error, ErrorKind, Source, WriteOptions};

#[derive(Clone)]
pub(in crate::remote) struct WebHdfs(Arc<Shared>);

struct Shared {
    web: Web,
    lister: Lister,
    identity: String,
    new_files: Result<NewFiles, Fault>,
    /// DataNodes that failed us. A NameNode goes on offering one for ten minutes after it died.
    avoided: Mutex<BTreeSet<String>>,
}

impl WebHdfs {
    pub fn new(
        authority: &str,
        secure: bool,
        conf: &Conf,
        network: Network,
    ) -> Result<Self, Fault> {
        security::check_web(conf)?;
        let cluster = Cluster::new(conf, authority);
        Ok(Self(Arc::new(Shared {
            web: Web::new(cluster.named_web_urls(secure), network)?,
            lister: Lister::default(),
            identity: cluster.identity(),
            new_files: conf.new_files(),
            avoided: Mutex::default(),
        })))
    }

    fn download(&self, at: &Location, listed: &Status) -> Result<Download, Error> {
        let file = WebFile {
            store: self.clone(),
            path: on(at, || plain_path(at))?,
            listed: listed.clone(),
        };
        Ok(Download::new(file, at, listed, &self.0.web.network))
    }

    /// Asks a NameNode where to read or write.
    fn direct(&self, method: Method, path: &str, query: Query) -> Result<Response, Fault> {
        let web = &self.0.web;
        let avoided = Vec::from_iter(lock(&self.0.avoided).iter().cloned()).join(",");
        if !avoided.is_empty() {
            let query = [query, &[("excludedatanodes", &avoided)]].concat();
            match web.call(method.clone(), path, &query) {
                // No other DataNode is left, so all get another chance.
                Err(fault) if fault.kind == ErrorKind::Io => lock(&self.0.avoided).clear(),
                answer => return answer,
            }
        }
        web.call(method, path, query)
    }

    /// Avoids this DataNode from now on, if another might do better.
    fn blame(&self, data_node: &Url, fault: Fault) -> Fault {
        if !matches!(
            fault.kind,
            ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Io
        ) {
            return fault;
        }
        // The NameNode looks them up by IP address.
        let addresses = data_node.socket_addrs(|| None).unwrap_or_default();
        lock(&self.0.avoided).extend(addresses.iter().map(|address| address.ip().to_string()));
        let host = data_node.host_str().unwrap_or_default();
        log::info!("avoiding the DataNode {host} from now on: {fault}");
        let retry = if fault.kind == ErrorKind::Io {
            Retry::Briefly
        } else {
            fault.retry
        };
        Fault::new(fault.kind, format!("DataNode {host}: {fault}")).retried(retry)
    }
}

/// Where a redirect leads. On a secured cluster its query holds a token.
fn target(reply: &Response) -> Result<Url, Fault> {
    let location = reply
        .headers()
        .get(header::LOCATION)
        .filter(|_| reply.status().is_redirection());
    let location = location.and_then(|location| str::from_utf8(location.as_bytes()).ok());
    location
        .and_then(|location| reply.url().join(location).ok())
        .ok_or_else(not_webhdfs)
}

impl Store for WebHdfs {
    fn canonical(&self, at: &Location) -> Result<PathBuf, Error> {
        on(at, || {
            Ok((self.0.identity.clone() + &plain_path(at)?).into())
        })
    }

    fn status(&self, at: &Location) -> Result<Status, Error> {
        let web = &self.0.web;
        on(at, || web.network.retry(|| web.status(&plain_path(at)?)))
    }

    fn children(&self, directory: &Location, _: Depth) -> Result<Children, Error> {
        on(directory, || {
            self.0
                .lister
                .list(&self.0.web, &plain_path(directory)?)
                .map(in_path_order)
        })
    }

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error> {
        Ok(self.download(file, listed)?.whole())
    }

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error> {
        Ok(Arc::new(self.download(file, listed)?))
    }

    fn blocks(&self, file: &Location, listed: &Status) -> Result<BlockLayout, Error> {
        let web = &self.0.web;
        on(file, || {
            let path = plain_path(file)?;
            let layout = match web.network.retry(|| blocks::ask(web, &path, listed)) {
                Ok(blocks) => BlockLayout {
                    blocks: Some(blocks),
                    warning: None,
                },
                Err(fault) => blocks::without_hosts(listed, &fault.to_string()),
            };
            check_same(listed, &web.network.retry(|| web.status(&path))?)?;
            Ok(layout)
        })
    }

    fn has_modes(&self, _: &Location) -> bool {
        true
    }

    fn make_folder(&self, folder: &Location, access: Access) -> Result<bool, Error> {
        if folder.find()?.is_some() {
            return Ok(false);
        }
        let (web, mode) = (&self.0.web, access.folder_mode(place_of(folder, access)?));
        on(folder, || {
            let path = plain_path(folder)?;
            let mode = format!("{:o}", mode & self.0.new_files.clone()?.permission);
            let query = [("op", "MKDIRS"), ("permission", &mode)];
            web.network
                .retry(|| web.call(Method::PUT, &path, &query))
                .map_err(while_creating)?;
            Ok(true)
        })
    }

    fn remove(&self, at: &Location) -> Result<(), Error> {
        let web = &self.0.web;
        on(at, || {
            let path = plain_path(at)?;
            web.network
                .retry(|| web.call(Method::DELETE, &path, &[("op", "DELETE")]))
                .map(drop)
        })
    }

    fn create(&self, file: &Location, options: WriteOptions) -> Result<Box<dyn Sink>, Error> {
        let mode = options.access.file_mode(place_of(file, options.access)?);
        on(file, || {
            let path = plain_path(file)?;
            let temporary = temporary_beside(&path);
            let put = self
                .0
                .web
                .network
                .retry(|| Put::start(self, &temporary, mode))?;
            Ok(upload::sink(
                WebUpload {
                    store: self.clone(),
                    put,
                    temporary,
                    path,
                },
                file,
            ))
        })
    }
}

struct WebFile {
    store: WebHdfs,
    path: String,
    listed: Status,
}

impl WebFile {
    fn request(&self, range: Range<u64>) -> Result<Body, Fault> {
        let store = self.store.clone();
        let web = &self.store.0.web;
        let (offset, length) = (
            range.start.to_string(),
            (range.end - range.start).to_string(),
        );
        let query = [("op", "OPEN"), ("offset", &offset), ("length", &length)];
        let reply = store.direct(Method::GET, &self.path, &query)?;
        // A gateway sends the bytes itself.
        if reply.status().is_success() {
            return Ok(web.network.body(reply.bytes_stream()));
        }
        let data_node = target(&reply)?;
        let request = web.client.get(data_node.clone());
        let blame = move |fault| match store.blame(&data_node, fault) {
            fault if fault.retry == Retry::Never => fault,
            fault => fault.advised(FSCK_ADVICE),
        };
        let reply = web
            .send(request)
            .and_then(|reply| web.checked(reply))
            .map_err(&blame)?;
        if !reply.status().is_success() {
            return Err(not_webhdfs());
        }
        let body = web.network.body(reply.bytes_stream());
        Ok(Box::new(body.map(move |piece| piece.map_err(&blame))))
    }
}

impl Fetch for WebFile {
    fn fetch(&self, range: Range<u64>) -> Result<Body, Fault> {
        let body = self.request(range)?;
        // A request names only the path, so it may have opened a newer file.
        self.check_unchanged()?;
        Ok(body)
    }

    fn check_unchanged(&self) -> Result<(), Fault> {
        check_same(&self.listed, &self.store.0.web.status(&self.path)?)
    }
}

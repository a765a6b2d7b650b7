//! `hdfs://`: Hadoop's own protocols, through `hdfs-native`.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use hdfs_native::WriteOptions;
use hdfs_native::file::{FileReader, FileWriter};

use super::blocks::Locator;
use super::cluster::Cluster;
use super::conf::NewFiles;
use super::exception::while_creating;
use super::name_nodes::NameNodes;
use super::{Conf, in_path_order, place_of, security, temporary_beside};
use crate::process::lock;
use crate::remote::address::plain_path;
use crate::remote::download::{Download, Fetch, check_same};
use crate::remote::fault::{Fault, on};
use crate::remote::network::{Body, Network};
use crate::remote::upload::{self, Transfer};
use crate::store::{Children, Depth, Location, Reader, Sink, Status, Store};
use crate::{Access, BlockLayout, Error, ErrorKind, Source};

pub(in crate::remote) struct Hdfs {
    name_nodes: Arc<NameNodes>,
    /// As in the URL, or else in `fs.defaultFS`.
    authority: String,
    identity: String,
    locator: Locator,
    new_files: Result<NewFiles, Fault>,
}

impl Hdfs {
    pub fn new(
        authority: &str,
        web: Option<&str>,
        conf: &Conf,
        network: Network,
    ) -> Result<Self, Fault> {
        security::check_rpc(conf)?;
        let authority = match authority {
            "" => Cluster::default_authority(conf)?,
            named => named,
        };
        let cluster = Cluster::new(conf, authority);
        Ok(Self {
            authority: authority.to_owned(),
            identity: cluster.identity(),
            locator: Locator::new(&cluster, web, conf, &network)?,
            new_files: conf.new_files(),
            name_nodes: Arc::new(NameNodes::new(&cluster, conf, network)),
        })
    }

    fn ask<T>(
        &self,
        at: &Location,
        ask: fn(&NameNodes, &str) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        on(at, || {
            let path = plain_path(at)?;
            self.name_nodes
                .network
                .retry(|| ask(&self.name_nodes, &path))
        })
    }

    fn download(&self, at: &Location, listed: &Status) -> Result<Download, Error> {
        let file = HdfsFile {
            name_nodes: self.name_nodes.clone(),
            path: on(at, || plain_path(at))?,
            listed: listed.clone(),
            reader: Arc::default(),
        };
        Ok(Download::new(file, at, listed, &self.name_nodes.network))
    }
}

impl Store for Hdfs {
    fn address(&self, at: &Location) -> OsString {
        format!("hdfs://{}{}", self.authority, at.path().display()).into()
    }

    fn canonical(&self, at: &Location) -> Result<PathBuf, Error> {
        on(at, || Ok((self.identity.clone() + &plain_path(at)?).into()))
    }

    fn status(&self, at: &Location) -> Result<Status, Error> {
        self.ask(at, NameNodes::status)
    }

    fn children(&self, directory: &Location, _: Depth) -> Result<Children, Error> {
        self.ask(directory, NameNodes::list).map(in_path_order)
    }

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error> {
        Ok(self.download(file, listed)?.whole())
    }

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error> {
        Ok(Arc::new(self.download(file, listed)?))
    }

    fn blocks(&self, file: &Location, listed: &Status) -> Result<BlockLayout, Error> {
        on(file, || {
            let path = plain_path(file)?;
            let unchanged = || {
                let now = self
                    .name_nodes
                    .network
                    .retry(|| self.name_nodes.status(&path))?;
                check_same(listed, &now)
            };
            self.locator.layout(&path, listed, unchanged)
        })
    }

    fn has_modes(&self, _: &Location) -> bool {
        true
    }

    fn make_folder(&self, folder: &Location, access: Access) -> Result<bool, Error> {
        if folder.find()?.is_some() {
            return Ok(false);
        }
        let mode = access.folder_mode(place_of(folder, access)?);
        on(folder, || {
            let (path, mode) = (
                plain_path(folder)?,
                mode & self.new_files.clone()?.permission,
            );
            let make = || {
                self.name_nodes
                    .call(async |client| client.mkdirs(&path, mode, true).await)
            };
            self.name_nodes
                .network
                .retry(make)
                .map_err(while_creating)?;
            Ok(true)
        })
    }

    fn remove(&self, at: &Location) -> Result<(), Error> {
        self.ask(at, |name_nodes, path| {
            name_nodes
                .call(async |client| client.delete(path, false).await)
                .map(drop)
        })
    }

    fn create(
        &self,
        file: &Location,
        options: crate::WriteOptions,
    ) -> Result<Box<dyn Sink>, Error> {
        let mode = options.access.file_mode(place_of(file, options.access)?);
        on(file, || {
            let path = plain_path(file)?;
            let temporary = temporary_beside(&path);
            let new = self.new_files.clone()?;
            let options = WriteOptions {
                block_size: new.block_size,
                replication: new.replication,
                permission: new.permission & mode,
                overwrite: true,
                create_parent: true,
            };
            let name_nodes = self.name_nodes.clone();
            let create =
                || name_nodes.call(async |client| client.create(&temporary, &options).await);
            let writer = name_nodes.network.retry(create).map_err(while_creating)?;
            Ok(upload::sink(
                HdfsUpload {
                    name_nodes,
                    writer,
                    temporary,
                    path,
                },
                file,
            ))
        })
    }
}

struct HdfsFile {
    name_nodes: Arc<NameNodes>,
    path: String,
    listed: Status,
    reader: Arc<Mutex<Opened>>,
}

/// A reader holds the ids of the blocks, which ties all its ranges to one version of the file.
type Opened = Option<Arc<FileReader>>;

impl HdfsFile {
    fn reader(&self) -> Result<Arc<FileReader>, Fault> {
        let mut opened = lock(&self.reader);
        if let Some(reader) = &*opened {
            return Ok(reader.clone());
        }
        let reader = Arc::new(
            self.name_nodes
                .call(async |client| client.read(&self.path).await)?,
        );
        let length = reader.file_length() as u64;
        // The path may have been given to another file since it was listed.
        self.check_unchanged()?;
        // The client would panic on a range past this length.
        if length < self.listed.size {
            return Err(Fault::changed("it is still open for writing"));
        }
        *opened = Some(reader.clone());
        Ok(reader)
    }
}

impl Fetch for HdfsFile {
    fn fetch(&self, range: Range<u64>) -> Result<Body, Fault> {
        let length = (range.end - range.start) as usize;
        let stream = self
            .reader()?
            .read_range_stream(range.start as usize, length);
        let opened = self.reader.clone();
        let body = self.name_nodes.for_data_nodes().body(stream);
        Ok(Box::new(body.inspect(move |piece| {
            if piece.is_err() {
                // The list of replicas may be stale, or the tokens expired.
                *lock(&opened) = None;
            }
        })))
    }

    fn check_unchanged(&self) -> Result<(), Fault> {
        check_same(&self.listed, &self.name_nodes.status(&self.path)?)
    }
}

struct HdfsUpload {
    name_nodes: Arc<NameNodes>,
    writer: FileWriter,
    temporary: String,
    path: String,
}

/// The client cannot start a block when the NameNode offers it a DataNode that has just died.
fn while_writing(fault: Fault) -> Fault {
    match fault.kind {
        ErrorKind::Network => {
            fault.advised("if a DataNode is down, write by webhdfs://, which goes round it")
        }
        _ => fault,
    }
}

impl Transfer for HdfsUpload {
    fn send(&mut self, piece: Bytes) -> Result<(), Fault> {
        let network = self.name_nodes.for_data_nodes();
        network
            .wait(self.writer.write_bytes(piece))
            .map(drop)
            .map_err(while_writing)
    }

    fn finish(&mut self, last: Bytes) -> Result<(), Fault> {
        self.send(last)?;
        let name_nodes = &self.name_nodes;
        name_nodes
            .for_data_nodes()
            .wait(self.writer.close())
            .map_err(while_writing)?;
        name_nodes.network.retry(|| {
            name_nodes.call(async |client| client.rename(&self.temporary, &self.path, true).await)
        })
    }

    fn abandon(&mut self) {
        _ = self
            .name_nodes
            .call(async |client| client.delete(&self.temporary, false).await);
    }
}

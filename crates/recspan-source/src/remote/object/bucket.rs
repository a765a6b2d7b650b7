//! One bucket or container as a store. A directory is a prefix that some key has.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use object_store::list::PaginatedListStore;
use object_store::multipart::MultipartStore;
use object_store::path::Path as Key;
use object_store::{Attribute, GetOptions, GetResult, ObjectMeta, ObjectStore, ObjectStoreExt};

use super::listing::{Listing, slash_at_an_end};
use super::parts::Parts;
use super::replies::right_region;
use super::writing::ObjectUpload;
use crate::process::lock;
use crate::remote::address::plain_path;
use crate::remote::download::{Download, Fetch, check_same};
use crate::remote::fault::{Fault, Retry, on};
use crate::remote::network::{Body, Network};
use crate::remote::upload;
use crate::store::{Children, Depth, Kind, Location, Reader, Sink, Status, Store};
use crate::{Error, ErrorKind, Source, WriteOptions, encoding};

/// Up to this size, a second request to see whether the object was replaced while it arrived would
/// take about as long as the first.
const SMALL_OBJECT_BYTES: u64 = 1 << 20;

pub(super) trait Client: ObjectStore + PaginatedListStore + MultipartStore {}

impl<T: ObjectStore + PaginatedListStore + MultipartStore> Client for T {}

/// Makes a client, for the region that S3 has asked for if it has.
type Connect = Box<dyn Fn(Option<&str>) -> Result<Arc<dyn Client>, Fault> + Send + Sync>;

/// What differs between stores, beyond what the library knows.
#[derive(Default)]
pub(super) struct Rules {
    pub parts: Parts,
    /// Why nothing may be written.
    pub no_writing: Option<Fault>,
    /// An object's `Content-Encoding` is not part of its content, as for Google's own tools.
    pub decodes: bool,
    /// A folder may be marked by an empty object of its own name, with no last slash.
    pub has_folder_objects: bool,
}

#[derive(Clone)]
pub(in crate::remote) struct Bucket(Arc<Shared>);

struct Shared {
    identity: String,
    network: Network,
    rules: Rules,
    connect: Connect,
    client: Mutex<(Arc<dyn Client>, Option<String>)>,
}

impl Bucket {
    pub(super) fn new<C: Client>(
        identity: String,
        network: Network,
        rules: Rules,
        connect: impl Fn(Option<&str>) -> Result<C, Fault> + Send + Sync + 'static,
    ) -> Result<Self, Fault> {
        let connect: Connect = Box::new(move |region| Ok(Arc::new(connect(region)?)));
        let client = Mutex::new((connect(None)?, None));
        Ok(Self(Arc::new(Shared {
            identity,
            network,
            rules,
            connect,
            client,
        })))
    }

    pub(super) fn network(&self) -> &Network {
        &self.0.network
    }

    pub(super) fn rules(&self) -> &Rules {
        &self.0.rules
    }

    /// Makes one try.
    pub(super) fn call<T>(
        &self,
        network: &Network,
        call: impl AsyncFnOnce(&dyn Client) -> object_store::Result<T>,
    ) -> Result<T, Fault> {
        let (client, region) = lock(&self.0.client).clone();
        network
            .runtime
            .block_on(network.limit(call(&*client)))?
            .or_else(|error| {
                let Some(right) =
                    right_region(&error).filter(|&right| Some(right) != region.as_deref())
                else {
                    return Err(error.into());
                };
                *lock(&self.0.client) = ((self.0.connect)(Some(right))?, Some(right.to_owned()));
                let message = format!("the bucket is in {right}; check the endpoint");
                Err(Fault::new(ErrorKind::Network, message).retried(Retry::Briefly))
            })
    }

    pub(super) fn retry<T>(
        &self,
        call: impl AsyncFn(&dyn Client) -> object_store::Result<T>,
    ) -> Result<T, Fault> {
        self.network().retry(|| self.call(self.network(), &call))
    }

    pub(super) fn head(&self, key: &Key) -> Result<Status, Fault> {
        let found = self.retry(async |client| client.get_opts(key, head_only()).await)?;
        Ok(self.status_of_reply(&found))
    }

    /// Makes one try for each key, all at once. Gives no answers if any takes too long.
    pub(super) fn head_all(&self, keys: &[Key]) -> Vec<Result<Status, Fault>> {
        let ask = async |client: &dyn Client| {
            Ok(join_all(keys.iter().map(|key| client.get_opts(key, head_only()))).await)
        };
        let replies = self.call(self.network(), ask).unwrap_or_default();
        let status = |reply: object_store::Result<_>| Ok(self.status_of_reply(&reply?));
        replies.into_iter().map(status).collect()
    }

    fn status_of_reply(&self, reply: &GetResult) -> Status {
        let attribute = |name| reply.attributes.get(&name);
        // Azure keeps an empty object for a directory, if it has a hierarchical name space or
        // Hadoop's older driver made the directory.
        if attribute(Attribute::Metadata("hdi_isfolder".into())).is_some() {
            return Status::of_kind(Kind::Directory);
        }
        Status {
            encoding: attribute(Attribute::ContentEncoding)
                .filter(|_| self.rules().decodes && reply.meta.size > 0)
                .and_then(|value| encoding::of_header(value)),
            ..status_of(&reply.meta)
        }
    }

    fn find(&self, at: &Location) -> Result<Status, Fault> {
        let key = key_of(at)?;
        let is_root = key.as_ref().is_empty();
        let object = match is_root || at.path().to_string_lossy().ends_with('/') {
            true => Err(Fault::not_found()),
            false => self.head(&key),
        };
        match &object {
            Ok(status) if status.size > 0 || status.kind == Kind::Directory => return object,
            Err(fault) if fault.retry != Retry::Never => return object,
            _ => {}
        }
        match (Listing::has_keys(self, &key), object) {
            (Ok(found), _) if found || is_root => Ok(Status::of_kind(Kind::Directory)),
            (Ok(_), object) | (Err(_), object @ Ok(_)) => object,
            // The reply to HEAD has no body, so only the listing says why it was refused.
            (Err(fault), Err(_)) => Err(fault),
        }
    }

    fn download(&self, at: &Location, listed: &Status) -> Result<Download, Error> {
        let object = Object {
            bucket: self.clone(),
            key: on(at, || key_of(at))?,
            listed: listed.clone(),
        };
        Ok(Download::new(object, at, listed, self.network()))
    }
}

fn head_only() -> GetOptions {
    GetOptions {
        head: true,
        ..GetOptions::default()
    }
}

/// `Key::from` would escape `%` and more, and so name another object.
pub(super) fn key_of(at: &Location) -> Result<Key, Fault> {
    Ok(Key::parse(plain_path(at)?).map_err(object_store::Error::from)?)
}

pub(super) fn status_of(meta: &ObjectMeta) -> Status {
    Status {
        size: meta.size,
        // A listing has fractions of a second, and a header does not.
        modified: i128::from(meta.last_modified.timestamp()) * 1_000_000_000,
        // Azure quotes it in a header, but not in a listing.
        etag: meta
            .e_tag
            .as_ref()
            .map(|tag| tag.trim_start_matches("W/").trim_matches('"').to_owned()),
        ..Status::of_kind(Kind::File)
    }
}

impl Store for Bucket {
    fn canonical(&self, at: &Location) -> Result<PathBuf, Error> {
        on(at, || {
            Ok((self.0.identity.clone() + &plain_path(at)?).into())
        })
    }

    fn status(&self, at: &Location) -> Result<Status, Error> {
        on(at, || self.find(at))
    }

    fn children(&self, directory: &Location, depth: Depth) -> Result<Children, Error> {
        let key = on(directory, || key_of(directory))?;
        Ok(Box::new(Listing::start(self, directory, &key, depth)?))
    }

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error> {
        Ok(self.download(file, listed)?.whole())
    }

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error> {
        Ok(Arc::new(self.download(file, listed)?))
    }

    fn remove(&self, at: &Location) -> Result<(), Error> {
        on(at, || {
            let key = key_of(at)?;
            self.retry(async |client| client.delete(&key).await)
        })
    }

    fn create(&self, file: &Location, _: WriteOptions) -> Result<Box<dyn Sink>, Error> {
        if let Some(fault) = &self.rules().no_writing {
            return Err(fault.clone().at(file));
        }
        let key = on(file, || key_of(file))?;
        Ok(upload::sink(ObjectUpload::new(self.clone(), key), file))
    }
}

struct Object {
    bucket: Bucket,
    key: Key,
    listed: Status,
}

impl Object {
    /// The library drops a slash at either end of a listed key, and then asks for another object.
    fn explain(&self, fault: Fault) -> Fault {
        let is_listed_as = |prefix: &String| {
            let first = Listing::first_object(&self.bucket, prefix).unwrap_or_default();
            first.is_some_and(|meta| meta.location == self.key && meta.size == self.listed.size)
        };
        let key = &self.key;
        let is_odd = matches!(fault.kind, ErrorKind::NotFound | ErrorKind::Changed)
            && [format!("{key}/"), format!("/{key}")]
                .iter()
                .any(is_listed_as);
        if is_odd { slash_at_an_end() } else { fault }
    }
}

impl Fetch for Object {
    fn fetch(&self, range: Range<u64>) -> Result<Body, Fault> {
        let options = GetOptions {
            range: Some(range.into()),
            if_match: self.listed.etag.as_ref().map(|tag| format!("\"{tag}\"")),
            ..GetOptions::default()
        };
        let network = self.bucket.network();
        let get = async |client: &dyn Client| client.get_opts(&self.key, options).await;
        let reply = self
            .bucket
            .call(network, get)
            .map_err(|fault| self.explain(fault))?;
        // Not every store that speaks S3 honours the condition.
        check_same(&self.listed, &self.bucket.status_of_reply(&reply))?;
        Ok(network.body(reply.into_stream()))
    }

    fn check_unchanged(&self) -> Result<(), Fault> {
        let head = async |client: &dyn Client| client.get_opts(&self.key, head_only()).await;
        let found = self.bucket.call(self.bucket.network(), head)?;
        check_same(&self.listed, &self.bucket.status_of_reply(&found))
    }

    fn is_read_at_once(&self) -> bool {
        self.listed.size <= SMALL_OBJECT_BYTES
    }
}

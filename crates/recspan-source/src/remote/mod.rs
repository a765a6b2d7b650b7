//! HDFS, object stores and HTTP. Nothing here runs until the first remote address is used.

mod address;
mod conf;
mod download;
mod fault;
#[cfg(feature = "hdfs")]
mod hadoop;
mod http;
mod network;
#[cfg(feature = "object-stores")]
mod object;
mod runtime;
mod upload;

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use percent_encoding::percent_decode_str;

use self::address::Address;
use self::conf::Conf;
use self::fault::Fault;
#[cfg(feature = "hdfs")]
use self::hadoop::{Hdfs, ViewFs, WebHdfs};
use self::http::Downloads;
use self::network::Network;
use crate::local;
use crate::process::lock;
use crate::scheme::{Scheme, remote_scheme};
use crate::store::{Location, Store};
use crate::{Error, StorageOptions};

/// The stores that one [`Storage`](crate::Storage) has used, each with its connections.
pub(crate) struct Remotes {
    options: StorageOptions,
    conf: OnceLock<Result<Conf, Fault>>,
    downloads: OnceLock<Result<Arc<Downloads>, Fault>>,
    stores: Mutex<HashMap<(Scheme, String), Arc<dyn Store>>>,
}

impl Remotes {
    pub fn new(options: StorageOptions) -> Self {
        Self {
            options,
            conf: OnceLock::new(),
            downloads: OnceLock::new(),
            stores: Mutex::default(),
        }
    }

    /// Locates a local path too, since a mount table may lead to one.
    pub fn locate(self: &Arc<Self>, address: &OsStr) -> Result<Location, Error> {
        let Some(scheme) = remote_scheme(address) else {
            return local::locate(address);
        };
        let address = Address::parse(Scheme::parse(scheme)?, scheme, address)?;
        let store = self
            .store(&address)
            .map_err(|fault| fault.named(format!("{}{}", address.origin, address.path)))?;
        let literal = Location::new(store, &address.origin, address.path);
        // Hadoop spells names as they are; Spark's `inputFiles` escapes them.
        let unescaped = percent_decode_str(address.path).decode_utf8_lossy();
        if unescaped != address.path && address.scheme != Scheme::Http {
            let unescaped = literal.with_path(&*unescaped);
            if matches!(literal.find(), Ok(None)) && unescaped.status().is_ok() {
                return Ok(unescaped);
            }
        }
        Ok(literal)
    }

    pub fn hadoop_settings(&self) -> Result<BTreeMap<String, String>, Error> {
        let conf = self
            .conf()
            .map_err(|fault| fault.named("HADOOP_CONF_DIR"))?;
        Ok(conf.values().clone())
    }

    fn conf(&self) -> Result<&Conf, Fault> {
        let conf = self
            .conf
            .get_or_init(|| Conf::load(&self.options.hadoop_conf));
        conf.as_ref().map_err(Fault::clone)
    }

    fn store(self: &Arc<Self>, address: &Address) -> Result<Arc<dyn Store>, Fault> {
        let network = || Network::new(self.options.timeout, &address.origin);
        let authority = address.authority;
        let key = (address.scheme, authority.to_owned());
        let mut stores = lock(&self.stores);
        if let Some(store) = stores.get(&key) {
            return Ok(store.clone());
        }
        let store: Arc<dyn Store> = match address.scheme {
            // Each URL has secrets of its own, so these stores are not shared.
            Scheme::Http => {
                let downloads = self.downloads.get_or_init(|| Downloads::new(network()?));
                return downloads.clone()?.store(address.whole);
            }
            // It holds these remotes, so keeping it here would form a cycle.
            #[cfg(feature = "hdfs")]
            Scheme::ViewFs => {
                let remotes = self.clone();
                let locate = Box::new(move |url: &OsStr| remotes.locate(url));
                return Ok(Arc::new(ViewFs::new(authority, self.conf()?, locate)?));
            }
            #[cfg(feature = "hdfs")]
            Scheme::Hdfs => {
                let web = self.options.webhdfs.as_deref();
                Arc::new(Hdfs::new(authority, web, self.conf()?, network()?)?)
            }
            #[cfg(feature = "hdfs")]
            Scheme::WebHdfs { secure } => {
                Arc::new(WebHdfs::new(authority, secure, self.conf()?, network()?)?)
            }
            #[cfg(feature = "object-stores")]
            Scheme::S3 => Arc::new(object::s3(
                authority,
                &self.options,
                self.conf()?,
                network()?,
            )?),
            #[cfg(feature = "object-stores")]
            Scheme::Gcs => Arc::new(object::gcs(
                authority,
                &self.options,
                self.conf()?,
                network()?,
            )?),
            #[cfg(feature = "object-stores")]
            Scheme::Azure => Arc::new(object::azure(
                authority,
                &self.options,
                self.conf()?,
                network()?,
            )?),
            #[cfg(not(all(feature = "hdfs", feature = "object-stores")))]
            _ => {
                return Err(Fault::new(
                    crate::ErrorKind::Unsupported,
                    "this build lacks the store",
                ));
            }
        };
        stores.insert(key, store.clone());
        Ok(store)
    }
}

impl fmt::Debug for Remotes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.options.fmt(f)
    }
}

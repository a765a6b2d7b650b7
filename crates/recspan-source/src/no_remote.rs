//! Takes the place of the remote stores in a build that has none.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use crate::scheme::{Scheme, remote_scheme};
use crate::store::Location;
use crate::{Error, ErrorKind, StorageOptions, local};

#[derive(Debug)]
pub(crate) struct Remotes(StorageOptions);

impl Remotes {
    pub fn new(options: StorageOptions) -> Self {
        Self(options)
    }

    pub fn locate(&self, address: &OsStr) -> Result<Location, Error> {
        let Some(scheme) = remote_scheme(address) else {
            return local::locate(address);
        };
        Scheme::parse(scheme)?;
        Err(Error::new(
            ErrorKind::Unsupported,
            scheme,
            "this build has no remote stores",
        ))
    }

    /// No store here reads the XML files, so only the overrides are in force.
    pub fn hadoop_settings(&self) -> Result<BTreeMap<String, String>, Error> {
        Ok(self.0.hadoop_conf.clone())
    }
}

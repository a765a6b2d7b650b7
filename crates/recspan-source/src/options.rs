//! The settings of the remote stores.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// How to reach remote stores. What is not set here comes from the environment.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct StorageOptions {
    /// The NameNode's web address, from which block ids and hosts come.
    pub webhdfs: Option<String>,
    /// Send no credentials to object stores. `RECSPAN_ANONYMOUS=1` does the same.
    pub anonymous: bool,
    /// Allow asking the cloud's metadata address for credentials.
    /// `RECSPAN_INSTANCE_CREDENTIALS=1` does the same.
    pub instance_credentials: bool,
    /// How long a server may stay silent; 20 seconds by default.
    pub timeout: Option<Duration>,
    /// Hadoop settings, which override the XML files.
    pub hadoop_conf: BTreeMap<String, String>,
}

impl fmt::Debug for StorageOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StorageOptions")
            .field("anonymous", &self.anonymous)
            .field("instance_credentials", &self.instance_credentials)
            .field("timeout", &self.timeout)
            .field("hadoop_conf", &self.hadoop_conf.keys())
            .finish_non_exhaustive()
    }
}

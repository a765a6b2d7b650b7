//! Calls to the NameNodes by Hadoop's own protocol, and the client that makes them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use hdfs_native::client::FileStatus;
use hdfs_native::{Client, ClientBuilder};

use super::cluster::Cluster;
use super::{Conf, NANOS_PER_MILLI};
use crate::process::lock;
use crate::remote::fault::{Fault, Retry};
use crate::remote::network::Network;
use crate::store::{Kind, Status};
use crate::{Access, ErrorKind};

/// The client times out each DataNode by itself, and goes on to the next; it must get that far.
const DATANODE_TIMEOUTS: u32 = 5;

pub(super) struct NameNodes {
    pub network: Network,
    authority: String,
    failover_ids: Vec<String>,
    settings: BTreeMap<String, String>,
    /// The client, and how many came before it.
    client: Mutex<(Option<Client>, usize)>,
}

impl NameNodes {
    pub fn new(cluster: &Cluster, conf: &Conf, network: Network) -> Self {
        Self {
            network,
            authority: cluster.rpc_authority(),
            failover_ids: cluster
                .failover_ids()
                .into_iter()
                .map(str::to_owned)
                .collect(),
            settings: conf.values().clone(),
            client: Mutex::default(),
        }
    }

    fn client(&self) -> Result<(Client, usize), Fault> {
        let (slot, generation) = &mut *lock(&self.client);
        if let Some(client) = slot {
            return Ok((client.clone(), *generation));
        }
        let mut settings = self.settings.clone();
        let mut ids = self.failover_ids.clone();
        let count = ids.len().max(1);
        ids.rotate_left(*generation % count);
        settings.extend([
            (
                format!("dfs.ha.namenodes.{}", self.authority),
                ids.join(","),
            ),
            // One round of the NameNodes; further rounds follow our own policy.
            (
                "dfs.client.failover.max.attempts".into(),
                (2 * count - 1).to_string(),
            ),
            ("dfs.client.failover.sleep.max.millis".into(), "0".into()),
            (
                "dfs.client.socket-timeout".into(),
                self.network.timeout.as_millis().to_string(),
            ),
        ]);
        let client = ClientBuilder::new()
            .with_url(format!("hdfs://{}", self.authority))
            // The files have been read already, with the includes and variables that it ignores.
            .with_config_dir("/dev/null")
            .with_config(settings)
            .with_io_runtime(self.network.runtime.clone())
            .build()?;
        Ok((slot.insert(client).clone(), *generation))
    }

    /// Makes one try.
    pub fn call<T>(
        &self,
        call: impl AsyncFnOnce(&Client) -> hdfs_native::Result<T>,
    ) -> Result<T, Fault> {
        let (client, generation) = self.client()?;
        self.network.wait(call(&client)).map_err(|fault| {
            if fault.kind == ErrorKind::Timeout {
                // The client never leaves a NameNode that hangs, so a new one starts at the next.
                let mut current = lock(&self.client);
                if current.1 == generation {
                    *current = (None, generation + 1);
                    if self.failover_ids.len() > 1 {
                        let service = &self.network.subject;
                        log::info!("{service:?}: failing over to the next NameNode: {fault}");
                    }
                }
            }
            match fault.retry {
                Retry::Briefly if self.failover_ids.len() > 1 => fault
                    .advised("check that a NameNode of this name service is active")
                    .retried(Retry::Patiently),
                Retry::Briefly => fault.advised(format!(
                    "check that {} is the RPC address of a running NameNode, and that HADOOP_CONF_DIR has the cluster's settings",
                    self.authority
                )),
                _ => fault,
            }
        })
    }

    pub fn status(&self, path: &str) -> Result<Status, Fault> {
        Ok(status_of(
            &self.call(async |client| client.get_file_info(path).await)?,
        ))
    }

    pub fn list(&self, path: &str) -> Result<Vec<(String, Status)>, Fault> {
        let listing = self.client()?.0.list_status_iter(path, false);
        let mut children = Vec::new();
        while let Some(child) = self.call(async |_| listing.next().await.transpose())? {
            // A file lists as itself.
            if child.path == path {
                return Err(Fault::not_found());
            }
            let name = child.path.rsplit('/').next().unwrap_or_default();
            children.push((name.to_owned(), status_of(&child)));
        }
        Ok(children)
    }

    pub fn for_data_nodes(&self) -> Network {
        self.network
            .allowing(self.network.timeout * (DATANODE_TIMEOUTS - 1))
    }
}

fn status_of(status: &FileStatus) -> Status {
    Status {
        size: status.length as u64,
        access: Access::of(status.permission.into(), &status.group, status.isdir),
        modified: i128::from(status.modification_time) * NANOS_PER_MILLI,
        block_size: status.blocksize.filter(|&size| size > 0),
        replication: status.replication.filter(|&count| count > 0),
        ..Status::of_kind(if status.isdir {
            Kind::Directory
        } else {
            Kind::File
        })
    }
}

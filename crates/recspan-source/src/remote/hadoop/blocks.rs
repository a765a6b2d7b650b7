//! Block ids and hosts. The HDFS client keeps them to itself, so they come from WebHDFS.

use std::sync::OnceLock;

use reqwest::Url;
use serde::Deserialize;

use super::Conf;
use super::cluster::Cluster;
use super::web::Web;
use crate::message;
use crate::remote::fault::Fault;
use crate::remote::network::Network;
use crate::store::Status;
use crate::{BlockLayout, ErrorKind, StoredBlock};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LocatedBlocks {
    located_blocks: Vec<LocatedBlock>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LocatedBlock {
    start_offset: u64,
    block: Block,
    locations: Vec<DataNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    block_pool_id: String,
    block_id: i64,
    generation_stamp: i64,
    num_bytes: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DataNode {
    host_name: String,
    network_location: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct BlockLocations {
    block_location: Vec<BlockLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BlockLocation {
    offset: u64,
    length: u64,
    hosts: Vec<String>,
    #[serde(default)]
    topology_paths: Vec<String>,
}

/// Makes one try for the blocks of the listed bytes.
pub(super) fn ask(web: &Web, path: &str, listed: &Status) -> Result<Vec<StoredBlock>, Fault> {
    let with_id = |LocatedBlock {
                       start_offset,
                       block,
                       locations,
                   }| StoredBlock {
        offset: start_offset,
        length: block.num_bytes,
        replication: listed.replication,
        id: Some(format!(
            "{}:blk_{}_{}",
            block.block_pool_id, block.block_id, block.generation_stamp
        )),
        hosts: locations
            .iter()
            .map(|node| node.host_name.clone())
            .collect(),
        racks: locations
            .into_iter()
            .map(|node| node.network_location)
            .collect::<Option<_>>()
            .unwrap_or_default(),
    };
    let rack = |path: &String| Some(path.rsplit_once('/')?.0.to_owned());
    let without_id = |block: BlockLocation| StoredBlock {
        offset: block.offset,
        length: block.length,
        replication: listed.replication,
        id: None,
        hosts: block.hosts,
        racks: block
            .topology_paths
            .iter()
            .map(rack)
            .collect::<Option<_>>()
            .unwrap_or_default(),
    };
    // Only the undocumented operation gives ids, and gateways do not have it.
    let mut blocks: Vec<_> =
        match web.get::<LocatedBlocks>(path, &[("op", "GET_BLOCK_LOCATIONS")], "LocatedBlocks") {
            Ok(found) => found.located_blocks.into_iter().map(with_id).collect(),
            Err(fault)
                if matches!(
                    fault.kind,
                    ErrorKind::InvalidInput | ErrorKind::Unsupported | ErrorKind::Io
                ) =>
            {
                let found: BlockLocations =
                    web.get(path, &[("op", "GETFILEBLOCKLOCATIONS")], "BlockLocations")?;
                found.block_location.into_iter().map(without_id).collect()
            }
            Err(fault) => return Err(fault),
        };
    // A file that is being written has a last block that its size does not count yet.
    blocks.retain(|block| block.offset < listed.size);
    Ok(blocks)
}

/// The blocks that follow from the size, and why no more is known of them.
pub(super) fn without_hosts(listed: &Status, cause: &str) -> BlockLayout {
    let size = listed.block_size.unwrap_or(u64::MAX);
    let block = |index: u64| StoredBlock {
        offset: index * size,
        length: size.min(listed.size - index * size),
        replication: listed.replication,
        ..StoredBlock::default()
    };
    BlockLayout {
        blocks: Some((0..listed.size.div_ceil(size)).map(block).collect()),
        warning: Some(format!("block ids and hosts are missing: {cause}")),
    }
}

/// The web side of a cluster that is read by `hdfs://`.
pub(super) struct Locator {
    urls: Vec<String>,
    network: Network,
    web: OnceLock<Result<Web, Fault>>,
    /// Why the web side is out of reach. The other files do not wait for it again.
    given_up: OnceLock<String>,
}

impl Locator {
    pub fn new(
        cluster: &Cluster,
        named: Option<&str>,
        conf: &Conf,
        network: &Network,
    ) -> Result<Self, Fault> {
        let urls = match named {
            Some(named) => named
                .split(',')
                .map(|url| named_urls(url.trim(), conf))
                .collect::<Result<Vec<_>, _>>()?
                .concat(),
            None => cluster.configured_web_urls(),
        };
        Ok(Self {
            urls,
            network: network.clone(),
            web: OnceLock::new(),
            given_up: OnceLock::new(),
        })
    }

    pub fn layout(
        &self,
        path: &str,
        listed: &Status,
        check_unchanged: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<BlockLayout, Fault> {
        if self.urls.is_empty() {
            let cause = "the NameNode's web address is not in the Hadoop configuration; \
                pass --webhdfs http://NAMENODE:9870, or set HADOOP_CONF_DIR";
            return Ok(without_hosts(listed, cause));
        }
        if let Some(cause) = self.given_up.get() {
            return Ok(without_hosts(listed, cause));
        }
        let fault = match self.network.retry(|| self.ask(path, listed)) {
            Ok(blocks) => {
                return Ok(BlockLayout {
                    blocks: Some(blocks),
                    warning: None,
                });
            }
            Err(fault) => fault,
        };
        let urls = self.urls.join(", ");
        let cause = match fault.kind {
            ErrorKind::Changed | ErrorKind::NotFound => {
                check_unchanged()?;
                format!(
                    "{urls} belongs to another cluster; pass this NameNode's web address in --webhdfs"
                )
            }
            ErrorKind::PermissionDenied | ErrorKind::Io => format!("{urls}: {fault}"),
            _ => self
                .given_up
                .get_or_init(|| format!("{urls}: {fault}; --webhdfs URL names another address"))
                .clone(),
        };
        Ok(without_hosts(listed, &cause))
    }

    fn ask(&self, path: &str, listed: &Status) -> Result<Vec<StoredBlock>, Fault> {
        let web = self
            .web
            .get_or_init(|| Web::new(self.urls.clone(), self.network.clone()));
        let web = web.as_ref().map_err(Fault::clone)?;
        let blocks = ask(web, path, listed)?;
        let now = web.status(path)?;
        if (now.size, now.modified) != (listed.size, listed.modified) {
            return Err(Fault::changed("it was replaced"));
        }
        Ok(blocks)
    }
}

/// What `--webhdfs` names: a NameNode, with its partners if the settings know any.
fn named_urls(named: &str, conf: &Conf) -> Result<Vec<String>, Fault> {
    let invalid = || {
        Fault::new(
            ErrorKind::InvalidInput,
            message!(webhdfs; "{webhdfs} takes a URL such as http://NAMENODE:9870"),
        )
    };
    let (scheme, rest) = named.split_once("://").unwrap_or(("http", named));
    let secure = match scheme.to_ascii_lowercase().as_str() {
        "http" | "webhdfs" => false,
        "https" | "swebhdfs" => true,
        _ => return Err(invalid()),
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    if authority.contains('@') || Url::parse(&format!("http://{authority}")).is_err() {
        return Err(invalid());
    }
    Ok(Cluster::new(conf, authority).named_web_urls(secure))
}

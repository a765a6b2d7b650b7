//! The hosts that each planner prefers for a split.

use std::cmp::Reverse;
use std::ops::Range;

use recspan_core::Planner;
use recspan_source::StoredBlock;

/// The blocks that hold bytes of `range`, and how many each holds.
fn overlaps<'a>(
    blocks: &'a [StoredBlock],
    range: &Range<u64>,
) -> impl Iterator<Item = (&'a StoredBlock, u64)> + use<'a> {
    let Range { start, end } = *range;
    let first = blocks.partition_point(|block| block.offset + block.length <= start);
    let held =
        move |block: &StoredBlock| end.min(block.offset + block.length) - start.max(block.offset);
    blocks[first..]
        .iter()
        .take_while(move |block| block.offset < end)
        .map(move |block| (block, held(block)))
}

pub(crate) fn preferred(
    planner: Planner,
    blocks: &[StoredBlock],
    split: &Range<u64>,
) -> Vec<String> {
    let parts: Vec<_> = overlaps(blocks, split).collect();
    let block = match planner {
        Planner::Mapred { .. } if parts.len() > 1 => return ranked_by_rack(&parts),
        Planner::Spark { .. } => parts.iter().min_by_key(|(_, bytes)| Reverse(bytes)),
        _ => parts.first(),
    };
    block.map_or(Vec::new(), |(block, _)| block.hosts.clone())
}

/// The old API ranks racks, and the hosts in each, by the bytes that they hold. It takes as many
/// hosts as the last block has.
fn ranked_by_rack(parts: &[(&StoredBlock, u64)]) -> Vec<String> {
    let bytes_where = |holds: &dyn Fn(&StoredBlock) -> bool| -> u64 {
        parts
            .iter()
            .filter(|(block, _)| holds(block))
            .map(|(_, bytes)| bytes)
            .sum()
    };
    let mut replicas: Vec<(&String, Option<&String>)> = Vec::new();
    for (block, _) in parts {
        for (index, host) in block.hosts.iter().enumerate() {
            if replicas.iter().all(|(known, _)| *known != host) {
                replicas.push((host, block.racks.get(index)));
            }
        }
    }
    replicas.sort_by_cached_key(|&(host, rack)| {
        let in_rack = bytes_where(&|block| rack.is_none_or(|rack| block.racks.contains(rack)));
        (
            Reverse(in_rack),
            rack,
            Reverse(bytes_where(&|block| block.hosts.contains(host))),
        )
    });
    let wanted = parts.last().map_or(0, |(block, _)| block.hosts.len());
    replicas
        .into_iter()
        .take(wanted)
        .map(|(host, _)| host.clone())
        .collect()
}

/// The bytes of `read` that `host` has to fetch from another.
pub(super) fn remote_bytes(blocks: &[StoredBlock], read: &Range<u64>, host: &String) -> u64 {
    overlaps(blocks, read)
        .filter(|(block, _)| !block.hosts.contains(host))
        .map(|(_, bytes)| bytes)
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(hosts: &[&str]) -> Vec<StoredBlock> {
        let block = |(index, hosts): (u64, &&str)| {
            let mut block = StoredBlock::default();
            (block.offset, block.length) = (index * 100, 100);
            block.hosts = hosts.chars().map(String::from).collect();
            block
        };
        (0..).zip(hosts).map(block).collect()
    }

    #[test]
    fn each_planner_has_its_own_rule_for_a_split_across_blocks() {
        let (blocks, split) = (blocks(&["ab", "cd", "db"]), 90..230);
        let mapred = Planner::Mapred {
            min_split_size: 1,
            min_partitions: 1,
        };
        let spark = Planner::Spark {
            max_partition_bytes: 1,
            open_cost: 1,
            parallelism: 1,
        };
        assert_eq!(preferred(Planner::default(), &blocks, &split), ["a", "b"]);
        assert_eq!(preferred(mapred, &blocks, &split), ["d", "c"]);
        assert_eq!(preferred(spark, &blocks, &split), ["c", "d"]);
        assert_eq!(remote_bytes(&blocks, &split, &"b".to_owned()), 100);
    }
}

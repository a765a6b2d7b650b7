//! Divides files into tasks, and says where each should run.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::ops::Range;

use recspan_codec::Codec;
use recspan_core::{PlannedFile, Planner};

use super::wire::Failure;
use super::{File, Scan, Split, Task, absolute_address};
use crate::PlanOptions;
use crate::content::Input;
use crate::error::{Error, Result};
use crate::jobs::layout::hosts;
use crate::rows::Emit;
use crate::run::job::Job;

/// More than a driver can hold.
const MAX_SPLITS: u64 = 10_000_000;
/// Opening a file takes about as long as scanning this much.
const OPEN_COST: u64 = 1 << 20;
/// How many times longer a stored byte takes when it has to be decoded.
const DECODING_COST: u64 = 8;

/// The tasks of a scan.
#[derive(Default)]
pub struct Plan {
    /// Each with the hosts that have its bytes.
    pub tasks: Vec<(Task, Vec<String>)>,
    /// How many splits the tasks have in all.
    pub splits: u64,
    /// Why hosts are missing.
    pub warning: Option<String>,
}

enum Listed {
    Split(Split, Vec<String>),
    Failed(Error),
    HostsUnknown(String),
}

impl From<Error> for Listed {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Scan {
    /// Lists the files and divides them into tasks. Without a `split_size`, a split is a block.
    pub fn plan(&self, split_size: Option<NonZeroU64>) -> Result<Plan> {
        let job = Job::new(&self.inputs)?;
        let planner = split_size.map_or(Planner::default(), |size| Planner::Mapreduce {
            min_split_size: size.get(),
            max_split_size: size.get(),
        });
        let mut packer = Packer::new(split_size);
        let work = |input, emit: &mut Emit<Listed>| self.cut(planner, &input, true, emit);
        job.each_file(job.files(), work, &mut |listed| packer.add(listed))?;
        Ok(packer.plan)
    }

    /// Packs whole files into tasks. Each has its index in `inputs`.
    pub(super) fn plan_whole(
        &self,
        job: &Job,
        inputs: &[&Input],
        task_size: Option<NonZeroU64>,
    ) -> Result<Plan> {
        let mut packer = Packer::new(task_size);
        let work = |input: &&Input, emit: &mut Emit<Listed>| {
            self.cut(Planner::default(), input, false, emit)
        };
        job.each_file(inputs.iter().map(Ok), work, &mut |listed| {
            packer.add(listed)
        })?;
        Ok(packer.plan)
    }

    fn cut(
        &self,
        planner: Planner,
        input: &Input,
        may_split: bool,
        emit: &mut Emit<Listed>,
    ) -> Result<()> {
        let (Some(size), Some(version)) = (input.entry.size(), input.entry.version()) else {
            let message = "other machines cannot read a pipe or a download of unknown length; save it to a file first";
            return Err(Error::invalid(message).in_file(&input.path));
        };
        let (address, layout) = (absolute_address(input)?, input.entry.blocks()?);
        // Hadoop makes up a small block size for files that are not stored in blocks.
        let block_size = match layout.blocks {
            Some(_) => PlanOptions::default().describe(input, size).block_size,
            None => PlanOptions::default().block_size.get(),
        };
        let plan = |splittable| planner.plan(&[PlannedFile::new(size, block_size, splittable)])[0];
        let mut splits = plan(may_split && input.is_splittable(&self.measure.framing));
        if splits.splits().nth(1).is_some() && input.entry.open()?.size().is_none() {
            splits = plan(false);
        }
        let file = File {
            path: input.path.as_os_str().into(),
            codec: input.codec.name().into(),
            splits: splits.split_at(size).map_or(1, |last| last.partition + 1),
        };
        if file.splits > MAX_SPLITS {
            return Err(too_many().in_file(&input.path));
        }
        if let Some(warning) = layout.warning {
            emit(Listed::HostsUnknown(warning))?;
        }
        let blocks = layout.blocks.unwrap_or_default();
        splits.splits().try_for_each(|planned| {
            let stored: Range<u64> = planned.start..planned.start + planned.length;
            let hosts = hosts::preferred(planner, &blocks, &stored);
            let split = Split {
                file: file.clone(),
                address: address.clone(),
                version: version.clone(),
                index: planned.partition,
                stored,
                entrance: None,
            };
            emit(Listed::Split(split, hosts))
        })
    }
}

fn too_many() -> Error {
    Error::invalid(format!(
        "a scan takes at most {MAX_SPLITS} splits; raise split_size, or name fewer files"
    ))
}

/// Gives each split of a large file a task, and fills others with small files that share a host.
struct Packer {
    plan: Plan,
    task_size: u64,
    files: u64,
    /// For each host, the index of the task being filled and its cost so far.
    open: HashMap<Option<String>, (usize, u64)>,
}

impl Packer {
    fn new(task_size: Option<NonZeroU64>) -> Self {
        Self {
            plan: Plan::default(),
            task_size: task_size.unwrap_or(PlanOptions::default().block_size).get(),
            files: 0,
            open: HashMap::new(),
        }
    }

    fn add(&mut self, listed: Listed) -> Result<()> {
        match listed {
            Listed::HostsUnknown(warning) => self.plan.warning = Some(warning),
            Listed::Failed(error) => self.pack(Err(error.into()), Vec::new(), 0),
            Listed::Split(split, hosts) if split.file.splits == 1 => {
                let is_plain = split.file.codec() == Codec::None;
                let cost = (split.stored.end)
                    .saturating_mul(if is_plain { 1 } else { DECODING_COST })
                    .saturating_add(OPEN_COST);
                self.pack(Ok(split), hosts, cost);
            }
            Listed::Split(split, hosts) => {
                self.files += u64::from(split.index == 0);
                let splits = vec![(self.files - 1, Ok(split))];
                self.plan.tasks.push((Task { splits }, hosts));
            }
        }
        self.plan.splits += 1;
        if self.plan.splits > MAX_SPLITS {
            return Err(too_many());
        }
        Ok(())
    }

    fn pack(&mut self, whole: Result<Split, Failure>, hosts: Vec<String>, cost: u64) {
        let tasks = &mut self.plan.tasks;
        let new = (tasks.len(), 0);
        let open = self.open.entry(hosts.first().cloned()).or_insert(new);
        if open.1.saturating_add(cost) > self.task_size {
            *open = new;
        }
        open.1 = open.1.saturating_add(cost);
        if open.0 == tasks.len() {
            tasks.push((Task::default(), hosts.clone()));
        }
        let (task, preferred) = &mut tasks[open.0];
        preferred.retain(|host| hosts.contains(host));
        task.splits.push((self.files, whole));
        self.files += 1;
    }
}

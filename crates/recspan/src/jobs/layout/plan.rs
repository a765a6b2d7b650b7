//! Lists a job's files and plans their splits.

use std::num::NonZeroU64;

use recspan_codec::Codec;
use recspan_core::{FilePlan, PlannedFile, Planner};

use crate::StoredFile;
use crate::content::Input;
use crate::error::Result;
use crate::run::job::Job;

/// How files are stored and split.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlanOptions {
    /// Whose rules cut the files into splits.
    pub planner: Planner,
    /// For files that are not on HDFS. Those that are have their own.
    pub block_size: NonZeroU64,
}

impl Default for PlanOptions {
    /// Hadoop's `mapreduce` planner, and HDFS's 128 MiB blocks.
    fn default() -> Self {
        Self {
            planner: Planner::default(),
            block_size: const { NonZeroU64::new(128 << 20).unwrap() },
        }
    }
}

pub(crate) struct Planned {
    pub input: Input,
    pub file: StoredFile,
    pub plan: FilePlan,
}

/// Shares a job's threads among files that are read at once, by their sizes.
pub(crate) fn thread_shares(
    job: &Job,
    files: &[Result<Planned>],
) -> impl Fn(&Planned) -> usize + use<> {
    let bytes = |planned: &Planned| u128::from(planned.file.bytes.max(1));
    let total: u128 = files.iter().flatten().map(bytes).sum();
    let (cores, threads) = (job.cores, job.threads);
    move |planned| {
        let all = if planned.file.compressed {
            cores
        } else {
            threads
        };
        // To the nearest, so that files of nearly one size get the same.
        ((all as u128 * bytes(planned) + total / 2) / total).max(1) as usize
    }
}

impl PlanOptions {
    pub(crate) fn describe(&self, input: &Input, bytes: u64) -> StoredFile {
        let own_block_size = input.entry.block_size().filter(|&size| size > 0);
        StoredFile {
            bytes,
            block_size: own_block_size.unwrap_or(self.block_size.get()),
            on_hdfs: own_block_size.is_some(),
            compressed: input.codec != Codec::None,
        }
    }

    /// Plans all files together: how one is split can depend on the sizes of the others.
    pub(crate) fn plan(
        &self,
        job: &Job,
        size_of: impl Fn(&Input) -> Result<u64>,
    ) -> Vec<Result<Planned>> {
        let describe = |input: Input| {
            Ok(Planned {
                file: self.describe(&input, size_of(&input)?),
                input,
                plan: FilePlan::default(),
            })
        };
        let mut files: Vec<_> = job.files().map(|input| input.and_then(describe)).collect();
        let for_planner = |Planned { input, file, .. }: &Planned| {
            PlannedFile::new(
                file.bytes,
                file.block_size,
                input.is_splittable(job.framing()),
            )
        };
        let plans = self
            .planner
            .plan(&files.iter().flatten().map(for_planner).collect::<Vec<_>>());
        files
            .iter_mut()
            .flatten()
            .zip(plans)
            .for_each(|(file, plan)| file.plan = plan);
        files
    }
}

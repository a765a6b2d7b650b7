//! Cuts files between records, into shards that each load alone.

mod cutter;
mod marks;
mod names;
mod writer;

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::thread;

use recspan_codec::{Codec, Container};
use recspan_core::{FindingKind, Summary};

use crate::content::Input;
use crate::content::{Backlog, Content};
use crate::error::{Error, Result};
use crate::rows::Emit;
use crate::run::job::Job;
use crate::run::target::Target;
use crate::{Inputs, Note, Row, sniffing};
use cutter::{Cutter, Leftover, Rule};
use marks::Marks;
use names::ShardNames;
use writer::{Destination, ShardWriter};

/// How large the shards of each input are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShardSize {
    /// At most this many bytes of content, the header's among them, unless one record needs more.
    Bytes(NonZeroU64),
    /// About equal shares of the stored file. There are fewer if its records run out.
    Parts(NonZeroU64),
}

/// How [`shard`] cuts, and where it writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShardOptions {
    /// A new or empty folder.
    pub out: OsString,
    /// How large the shards are.
    pub size: ShardSize,
    /// Repeats each input's first record at the start of its later shards.
    pub header: bool,
    /// How the shards are compressed; by default, as their input is.
    pub out_codec: Option<Codec>,
    /// Whether local files are on the disk before `_SUCCESS` appears. It is on by default.
    pub sync: bool,
}

impl ShardOptions {
    /// The most shards of one input. Up to here, their names sort in the content's order.
    pub const MAX_SHARDS: u64 = 100_000;

    /// Writes shards of `size` to `out`, with no header.
    pub fn new(out: impl Into<OsString>, size: ShardSize) -> Self {
        Self {
            out: out.into(),
            size,
            header: false,
            out_codec: None,
            sync: true,
        }
    }
}

/// Gives a [`Row::Shard`] for each shard, once its input is done. A file that fails leaves none.
/// `_SUCCESS` is written last, and only if every file succeeded and `sink` did not stop the job.
pub fn shard(
    inputs: &Inputs,
    options: &ShardOptions,
    sink: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<()> {
    Job::run(inputs, sink, |job, emit| {
        if matches!(options.size, ShardSize::Parts(parts) if parts.get() > ShardOptions::MAX_SHARDS)
        {
            return Err(Error::invalid(format!(
                "--parts takes at most {}",
                ShardOptions::MAX_SHARDS
            )));
        }
        if inputs.load.skip_lines > Some(0) && !job.framing().has_terminators() {
            return Err(Error::invalid(
                "--skip-lines cannot be used with --record-length",
            ));
        }
        let paths = inputs.paths.iter().map(OsString::as_os_str);
        let mut target = Target::new(
            inputs.storage.folder(&options.out)?,
            "out",
            paths,
            options.sync,
        )?;
        target.require_empty()?;
        let mut files: Vec<_> = job.files().collect();
        job.meter.check()?;
        job.warn_of_hidden("has no shards", emit)?;
        target.admit(&mut files)?;
        names::refuse_clashes(files.iter().flatten(), options.out_codec)?;
        target.claim(false)?;

        let threads = job.decoders_among(files.len());
        let work = |input: Input, emit: &mut Emit| {
            let outcome = shard_file(job, options, (&input, &target), threads, emit);
            outcome.map_err(|error| error.in_file(&input.path))
        };
        let mut succeeded = true;
        job.each_file(files.into_iter(), work, &mut |row| {
            succeeded &= !matches!(row, Row::Error(_));
            emit(row)
        })?;
        job.meter.check()?;
        if succeeded {
            target.succeed()
        } else {
            target.sync()
        }
    })
}

fn shard_file(
    job: &Job,
    options: &ShardOptions,
    (input, target): (&Input, &Target),
    threads: usize,
    emit: &mut Emit,
) -> Result<()> {
    let (rule, decoders) = match (options.size, input.entry.size()) {
        (ShardSize::Bytes(size), _) => (Rule::Size(size.get()), threads),
        // How far several decoders have fetched would differ from run to run.
        (ShardSize::Parts(parts), Some(size)) => (
            Rule::Parts(Marks::new(size, input.codec != Codec::None, parts.get())),
            1,
        ),
        (ShardSize::Parts(_), None) => {
            return Err(Error::invalid(
                "--parts needs the input's size, which is not known ahead; use --size, or save it to a file first",
            ));
        }
    };
    let source = input.entry.open()?;
    let mut backlog = Backlog::new(Content::whole(input, decoders, &job.meter)?, input);
    let opening = backlog.at(0, Summary::OPENING_BYTES)?;
    let opening = &opening[..opening.len().min(Summary::OPENING_BYTES)];
    sniffing::warning(&input.path, input.codec, job.framing(), opening)
        .map_or(Ok(()), &mut *emit)?;
    let skip_lines = job.inputs.load.skip_lines.unwrap_or(0);

    let codec = options.out_codec.unwrap_or(input.codec);
    let to = Destination {
        target,
        input,
        names: ShardNames::new(input, codec),
        codec,
        container: match options.out_codec {
            Some(_) => Container::Hadoop,
            None => backlog.content.container(),
        },
        threads,
    };
    let (outcome, rows) = thread::scope(|scope| {
        let mut writer = ShardWriter::new(scope, &to);
        let cutter = Cutter::new(backlog, job.framing(), rule, &mut writer);
        let leftover = cutter.run(skip_lines, options.header);
        let written = writer.finish().and_then(|()| Ok(source.check_unchanged()?));
        (
            leftover.and_then(|leftover| written.map(|()| leftover)),
            writer.rows,
        )
    });
    let leftover = outcome.inspect_err(|_| {
        // They would pass for all of the input. The last may never have appeared.
        (0..rows.len()).for_each(|index| _ = target.folder.remove(&to.names.of(index)));
    })?;
    leftover.map_or(Ok(()), |leftover| emit(note_of(leftover, input)))?;
    rows.into_iter().map(Row::Shard).try_for_each(emit)
}

fn note_of(leftover: Leftover, input: &Input) -> Row {
    let (kind, offset, fault) = match leftover {
        Leftover::PartialRecord(offset) => (FindingKind::PartialRecord, offset, "is cut short"),
        Leftover::UnclosedQuote(offset) => (
            FindingKind::UnclosedQuote,
            offset,
            "has a quote that never closes, and so takes in the rest of the file",
        ),
    };
    let message = format!(
        "the record at offset {offset} {fault}; it ends the last shard, which may not load, so run `clean` first"
    );
    Note::row(kind.name(), &input.path, offset, message)
}

//! One description of a job, which the command line, Python and the JVM fill in.
//!
//! A front puts text into [`Options`]. [`Request::new`] parses it by the table in `table.rs`, checks
//! it, and makes the settings of the job in `settings.rs`.

mod action;
mod cluster;
mod command;
mod definition;
mod escapes;
mod options;
mod path_list;
mod schema_file;
mod settings;
mod table;
mod values;
mod verb;

use std::ops::ControlFlow;
use std::sync::Arc;

use recspan_core::Kernel;
use recspan_source::Message;
use recspan_source::message;

use crate::error::{Error, Result};
use crate::{Inputs, MaxRejects, RecordReader, Row, Selection};
pub use action::Action;
pub use cluster::ClusterRequest;
pub use definition::{Arity, Definition};
pub use options::Options;
use table::{CONFLICTS, Values};
pub use verb::Verb;

/// A command with checked options, ready to run.
///
/// ```
/// use std::ops::ControlFlow;
/// use recspan::{Options, Request, Row, Verb};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("a.txt");
/// std::fs::write(&path, "ab\ncdef\n")?;
/// let mut options = Options::default();
/// options.add("max_length", "3")?;
/// options.paths.push(path.into());
/// let mut findings = 0;
/// Request::new(Verb::Check, options)?.run(|row| {
///     findings += u64::from(matches!(row, Row::Finding(_)));
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(findings, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Request {
    /// The files, and how to read them.
    pub inputs: Inputs,
    /// What to do with them.
    pub action: Action,
    /// The budget of `check` or `clean`.
    pub max_rejects: Option<MaxRejects>,
    verb: Verb,
    options: Arc<Options>,
}

impl Request {
    /// Parses and checks the options. It reads the list that `files_from` names.
    pub fn new(verb: Verb, options: Options) -> Result<Self> {
        if options.paths.is_empty() && options.get("files_from").is_empty() {
            return Err(Error::invalid(
                message!(files_from; "no paths were given; name some, or pass {files_from}"),
            ));
        }
        let request = Self::of_any_paths(verb, options)?;
        let (version, kernel) = (env!("CARGO_PKG_VERSION"), Kernel::default().name());
        log::info!("{verb}: version {version}, with the {kernel} kernel");
        Ok(request)
    }

    fn of_any_paths(verb: Verb, options: Options) -> Result<Self> {
        if let Some((option, _)) = options.iter().find(|(option, _)| !option.is_for(verb)) {
            return Err(Error::invalid(
                Message::option(option.name).and(format!(" is not an option of {verb}")),
            ));
        }
        let values = Values::parse(&options)?;
        refuse_conflicts(&options)?;
        let mut inputs = values.inputs(&options.paths)?;
        let options = Arc::new(options);
        inputs.commands = Some(options.clone());
        let action = values.action(verb, &inputs)?;
        Ok(Self {
            inputs,
            action,
            max_rejects: values.max_rejects,
            verb,
            options,
        })
    }

    /// The command.
    pub fn verb(&self) -> Verb {
        self.verb
    }

    /// The options, as they were given.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Runs the job, and streams its rows to `sink`.
    pub fn run(&self, sink: impl FnMut(Row) -> ControlFlow<()>) -> Result<()> {
        let inputs = &self.inputs;
        match &self.action {
            Action::Stats(options) => crate::stats(inputs, options, sink),
            Action::Blocks { plan, ownership } => crate::blocks(inputs, plan, *ownership, sink),
            Action::Splits { plan, ownership } => crate::splits(inputs, plan, *ownership, sink),
            Action::Read { selections, .. } => list_records(inputs, selections, sink),
            Action::Verify { plan, heap } => crate::verify(inputs, plan, *heap, sink),
            Action::Check => match self.max_rejects {
                Some(most) => crate::check_within(inputs, most, sink),
                None => crate::check(inputs, sink),
            },
            Action::Clean(options) => crate::clean(inputs, options, sink),
            Action::Restore(options) => crate::restore(options, sink),
            Action::Schema => crate::schema(inputs, sink),
            Action::Shard(options) => crate::shard(inputs, options, sink),
            Action::Report { .. } => Err(Error::invalid(
                "only the command and the Python package write reports",
            )),
        }
    }

    /// The shell command that runs `verb` on the same paths, with those options that it takes.
    ///
    /// `more` is added at the end, and is already quoted: `--out cleaned`. Its options replace their
    /// namesakes. Secrets, Hadoop settings and options that only change the speed are left out.
    pub fn command(&self, verb: Verb, more: &str) -> String {
        let mut options = self.options().clone();
        if verb != self.verb {
            options.remove("out");
        }
        options.command(verb, more)
    }
}

fn refuse_conflicts(options: &Options) -> Result<()> {
    let is_given = |name: &str| !options.get(name).is_empty();
    for (one, others) in CONFLICTS.iter().filter(|(one, _)| is_given(one)) {
        if let Some(other) = others.iter().find(|other| is_given(other)) {
            let (one, other) = (Message::option(one), Message::option(other));
            return Err(Error::invalid(one.and(" cannot be used with ").and(other)));
        }
    }
    Ok(())
}

fn list_records(
    inputs: &Inputs,
    selections: &[Selection],
    mut sink: impl FnMut(Row) -> ControlFlow<()>,
) -> Result<()> {
    for (reader, &selection) in RecordReader::open_all(inputs, selections)?.zip(selections) {
        let mut reader = reader?;
        if reader
            .dialect
            .take()
            .is_some_and(|row| sink(row).is_break())
        {
            return Ok(());
        }
        while let Some(mut record) = reader.next_record()? {
            if let (Selection::Split { start, .. }, 2..) = (selection, selections.len()) {
                record.split_start = Some(start);
            }
            if sink(Row::Record(record)).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

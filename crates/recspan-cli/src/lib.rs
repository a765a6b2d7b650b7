//! The `recspan` command.
//!
//! This is a library only so that the Python package can bring the command.
//! Rust programs use the `recspan` crate; nothing here is a stable interface.
#![doc(hidden)]

mod args;
mod closed_streams;
mod console;
mod logger;
mod manual;
mod output;
mod records;
mod signals;

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::ArgMatches;
use recspan::{Action, RecordReader};
pub use recspan_report::run;

pub use args::{Format, Invocation};
pub use output::Printer;

const FOUND_SOMETHING: u8 = 1;
const FAILED: u8 = 2;

/// Runs the command, and returns its exit status. The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match args::parser().try_get_matches_from(arguments) {
        Ok(matches) => matches.subcommand().map_or(Ok(FAILED), dispatch),
        Err(usage) => {
            _ = usage.print();
            Ok(if usage.use_stderr() { FAILED } else { 0 })
        }
    };
    outcome.unwrap_or_else(|message| {
        console::complain("error", message);
        FAILED
    })
}

fn dispatch((name, matches): (&str, &ArgMatches)) -> Result<u8, String> {
    match name {
        "completions" => matches
            .get_one("shell")
            .map_or(Ok(FAILED), |&shell| manual::completions(shell)),
        "man" => manual::man(matches.get_one("out").map(PathBuf::as_path)),
        _ => print(&Invocation::of(name, matches).map_err(|error| error.to_string())?),
    }
}

fn print(invocation: &Invocation) -> Result<u8, String> {
    let Invocation {
        request,
        format,
        is_verbose,
        warnings,
    } = invocation;
    warnings
        .iter()
        .for_each(|warning| console::complain("warning", warning));
    let mut printer = Printer::new(request, *format, *is_verbose)?;
    let is_for_people = *format == Format::Table;
    if let Action::Read { .. } = request.action
        && let Some(note) = RecordReader::warning(&request.inputs)
    {
        _ = printer.print(note);
    }
    let writes_files = request.options().get("out").len() == 1;
    let _interrupts = writes_files.then(|| signals::Interrupts::cancel(&request.inputs.progress));
    let outcome = match &request.action {
        Action::Read { selections, head } if is_for_people => {
            records::copy(&request.inputs, selections, *head, printer.console())
        }
        // The picture needs all three lanes, whichever one the table is of.
        Action::Blocks {
            plan,
            ownership: true,
        }
        | Action::Splits {
            plan,
            ownership: true,
        } if is_for_people => {
            recspan::map(&request.inputs, plan, |_| true, |row| printer.print(row))
        }
        // Nobody who pipes the output to `head` means to leave the files half written.
        Action::Clean(_) | Action::Restore(_) | Action::Shard(_) => request.run(|row| {
            _ = printer.print(row);
            ControlFlow::Continue(())
        }),
        _ => run(request, |row| printer.print(row)),
    };
    if let Err(error) = outcome {
        printer.fail(error);
    }
    printer.finish()
}

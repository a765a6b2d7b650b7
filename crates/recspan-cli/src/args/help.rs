//! The help that is the command line's own. That of each option is in the library's table.

use clap::{Arg, Command, ValueHint};
use recspan::Verb;

pub const ABOUT: &str = "\
Check, clean, measure and split big record files, in constant memory

check and clean find out whether each file is a table, JSON lines or plain lines, and how it is \
written; options such as --csv or --lines overrule that. A PATH is a file, a directory, a Hadoop \
glob, a URL (hdfs, webhdfs, s3, gs, abfs, http) or - for standard input. A SIZE is a byte count, or \
has a suffix: k, m, g, t and KiB are binary; kB and MB are decimal.

The exit status is 0 if all is well, 1 if something was found or too much was rejected, and 2 after \
an error.";

pub const EXAMPLES: &str = "\
Examples:
  recspan check feed.csv                         what is wrong with it?
  recspan check feed.csv --engine postgres       will it load, and with which statement?
  recspan clean feed.csv --out good              take the bad rows out
  recspan stats logs/                            how long are the records?";

const GROUPS: [&str; 4] = [
    "Check and mend",
    "Read and cut",
    "Hadoop and Spark",
    "Other",
];

/// The index of a command's group, and its rank there.
pub fn place(verb: Verb) -> (usize, u8) {
    match verb {
        Verb::Check => (0, 0),
        Verb::Clean | Verb::Convert => (0, 1),
        Verb::Stats => (0, 2),
        Verb::Read | Verb::Shard => (1, 0),
        Verb::Blocks | Verb::Splits | Verb::Verify => (2, 0),
        _ => (0, 3),
    }
}

/// The first page of help. Clap itself would put all commands under one heading.
pub fn grouped_commands(parser: &Command) -> String {
    let style = parser.get_styles().get_header();
    let group_of = |command: &Command| {
        command
            .get_name()
            .parse()
            .map_or(GROUPS.len() - 1, |verb| place(verb).0)
    };
    let mut page = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (index, heading) in GROUPS.into_iter().enumerate() {
        page += &format!("\n{style}{heading}:{style:#}\n");
        for command in parser
            .get_subcommands()
            .filter(|command| group_of(command) == index)
        {
            let about = command.get_about().map(ToString::to_string);
            page += &format!(
                "  {:12} {}\n",
                command.get_name(),
                about.unwrap_or_default()
            );
        }
    }
    page + &format!("\n{style}Options:{style:#}\n{{options}}{{after-help}}")
}

pub const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  recspan completions bash > ~/.local/share/bash-completion/completions/recspan
  recspan completions zsh > ~/.zfunc/_recspan";

pub const MAN_EXAMPLES: &str = "\
Examples:
  recspan man | man -l -
  recspan man --out ~/.local/share/man/man1";

/// What a command does, and its examples.
pub fn of(verb: Verb) -> (&'static str, &'static str) {
    match verb {
        Verb::Stats => (
            "Count the records, and give exact statistics of their lengths",
            "  recspan stats samples
  recspan stats --histogram --top 10 samples/server.log
  recspan stats --columns samples/orders.csv
  recspan stats --csv --format json 's3://lake/orders/*.csv.gz'",
        ),
        Verb::Blocks => (
            "Show how HDFS stores each file, or would",
            "  recspan blocks hdfs:///raw/events.jsonl
  recspan blocks --block-size 16k --ownership samples/events.jsonl",
        ),
        Verb::Splits => (
            "Show how a Hadoop or Spark job will divide the files among its tasks",
            "  recspan splits hdfs:///raw
  recspan splits --split-size 16k --ownership samples/events.jsonl
  recspan splits --planner spark --parallelism 200 s3://lake/raw",
        ),
        Verb::Read => (
            "Print the records of a split as Hadoop reads them, or one record",
            "  recspan read samples/server.log --split 1k+1k
  recspan read samples/events.jsonl --number 121 --head 200
  recspan read samples/orders.csv --line 40 -C 1
  recspan read samples/events.jsonl --at 30000 --format json",
        ),
        Verb::Verify => (
            "Tell whether Hadoop or Spark will read each record exactly once",
            "  recspan verify --csv samples/orders.csv
  recspan verify --delimiter '||' --planner spark --heap 4g hdfs:///raw",
        ),
        Verb::Check => (
            "Find the records that would make a load fail, and say why",
            "  recspan check samples/vendor.csv
  recspan check --max-length 10k samples
  recspan check --engine postgres --max-field-length item=20 samples/orders.csv
  recspan check --engine spark --heap 4g --format json hdfs:///raw",
        ),
        Verb::Clean => (
            "Mend what has one right repair, and keep the other bad rows in a quarantine",
            "  recspan clean --max-length 10k samples --out cleaned
  recspan clean --engine spark --only-changed hdfs:///raw --out hdfs:///fixed
  recspan clean --csv --engine postgres --max-rejects 0.1% a.csv.gz --out - --quarantine bad",
        ),
        Verb::Convert => (
            "Clean tables, and write them anew as the plain UTF-8 CSV that an engine loads",
            "  recspan convert samples/vendor.csv --out converted
  recspan convert export.csv --encoding windows-1252 --engine postgres --out converted
  recspan convert daily --engine mysql --schema orders.sql --rename Ort=town --out converted",
        ),
        Verb::Restore => (
            "Join cleaned files and their quarantine into the originals",
            "  recspan restore cleaned --out original
  recspan restore s3://lake/good --quarantine s3://lake/bad --out original",
        ),
        Verb::Schema => (
            "Infer each column's type from every row, and print the SQL that loads them",
            "  recspan schema samples/orders.csv
  recspan schema samples/orders.csv --engine postgres > orders.sql",
        ),
        Verb::Shard => (
            "Cut files between records, into shards that each load alone",
            "  recspan shard samples/orders.csv --parts 3 --out orders
  recspan shard s3://lake/big.jsonl.gz --size 256m --out s3://lake/shards",
        ),
        Verb::Report => (
            "Write statistics, findings and maps of the files as one HTML page",
            "  recspan report samples --max-length 10k --block-size 16k --out report.html
  recspan report hdfs:///raw --engine spark --planner spark --out report.html",
        ),
        _ => unreachable!("every command has its help"),
    }
}

/// Rewords an option that means something of its own to `verb`.
pub fn adapted(argument: Arg, verb: Verb, name: &str) -> Arg {
    match (verb, name) {
        (Verb::Report, "out") => argument
            .value_name("FILE.html")
            .value_hint(ValueHint::FilePath)
            .help("The local file to write"),
        (Verb::Clean | Verb::Convert, "out") => argument.help(
            "A new or empty folder: local, on HDFS or in an object store; - is standard output",
        ),
        (Verb::Convert, "encoding") => argument.help(
            "Any encoding, such as windows-1252 or shift_jis; a BOM overrides it [default: utf-8]",
        ),
        (Verb::Convert, "engine") => {
            argument.help("Write for this engine, and leave out the rows that it refuses")
        }
        (Verb::Convert, "null") => argument.help("This stands for NULL in the files"),
        (Verb::Restore, "quarantine") => {
            argument.help("Where the quarantine is, if not in DIR.quarantine")
        }
        (Verb::Shard, "skip_lines") => argument
            .help("The first N lines, such as a title, are not rows; they stay in the first shard"),
        (Verb::Shard, "header") => {
            argument.help("Repeat the first record in each shard, as for a table with a header")
        }
        (Verb::Stats | Verb::Read | Verb::Shard, "engine") => {
            argument.help("Read quotes as this engine does")
        }
        (Verb::Schema, "engine") => {
            argument.help("Print CREATE TABLE and the load statement for this engine")
        }
        (Verb::Schema, "table") => argument.help("The table's name [default: after the input]"),
        (Verb::Blocks, "ownership") => {
            argument.help("Read the files, and list the records that block edges cut")
        }
        // These always read the files. They accept the option so that they take all those of `splits`.
        (Verb::Verify | Verb::Report, "ownership") => argument.hide(true),
        (Verb::Verify, "heap") => {
            argument.help("The heap of the JVM that runs a task [default: 1g]")
        }
        (Verb::Check | Verb::Clean | Verb::Convert, "unit") => {
            argument.help("What --max-field-length counts [default: bytes]")
        }
        _ => argument,
    }
}

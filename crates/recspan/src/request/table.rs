//! Every option of every command, defined once.
//!
//! To add one, add its row here, use its value in `settings.rs`, and add its type to
//! `python/recspan/_options.py`. Help, man pages, completions and parsing all follow from the row.

use std::ffi::OsString;
use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use super::definition::options;
use super::values::{
    Character, EncodingLabel, HadoopSetting, Literal, PlannerName, PositiveSize, Rename, Size,
};
use super::verb::sets::*;
use crate::{Codec, Engine, FieldLimit, FindingKind, MaxRejects, Selection, Unit};

// A row is `name: type = "VALUE NAME", the commands that take it;` under its help. The type is
// `bool` for a flag, `Option` for one value and `Vec` for an option that can be repeated. A short
// flag goes after the name: `context | 'C': ...`.
options! {
    "Options" {
        /// A new or empty folder: local, on HDFS or in an object store
        out: Option<OsString> = "DIR", WRITERS;
        /// A new or empty folder for the other records [default: DIR.quarantine]
        quarantine: Option<OsString> = "DIR", CLEAN | CONVERT | RESTORE;
        /// Quarantine the rows that could be mended without changing a value
        no_repair: bool, CLEAN;
        /// Separate JSON values that were run together even in plain lines, or with --no-repair
        separate_json: bool, CLEAN;
        /// Write only the files that have offenders
        only_changed: bool, CLEAN;
        /// Keep the whole records before the damage in a truncated or corrupt compressed file
        salvage: bool, CLEAN | CONVERT;
        /// Go on after a failed or killed run that had the same options
        resume: bool, CLEAN | CONVERT;
        /// Clean a file that seems to be something else, and salvage what no checksum covers
        force: bool, CLEAN | CONVERT;
        /// Write only the rejected rows of each file, under its header
        rejected: bool, RESTORE;
        /// The most bytes in a shard, before compression; a larger record gets a shard to itself
        size: Option<PositiveSize> = "SIZE", SHARD;
        /// The number of shards for each input
        parts: Option<NonZeroU64> = "N", SHARD;
        /// Compress the shards with this [default: as their input is]
        out_codec: Option<Codec> = "NAME", SHARD;
        /// Do not wait for local files to reach the disk
        no_sync: bool, CLEAN | CONVERT | RESTORE | SHARD;

        /// Leave blank records out of the count and the length figures
        skip_empty: bool, STATS | REPORT;
        /// What lengths count; chars is every byte that is not a UTF-8 continuation byte [default: bytes]
        unit: Option<Unit> = "UNIT", STATS | JUDGES;
        /// How many of the longest records to list [default: 5]
        top: Option<usize> = "N", STATS | REPORT;
        /// Add a histogram of the lengths
        histogram: bool, STATS | REPORT;
        /// Measure each column of a table, and count the fields of its rows
        columns: bool, STATS;
        /// Measure fixed-length records without their trailing spaces
        trim_padding: bool, STATS | REPORT;

        /// Read the files, and tell what each split owns, skips and reads past its end
        ownership: bool, BLOCKS | PLANNERS;

        /// The records that this split owns; give it again for more splits
        split: Vec<Selection> = "START+LENGTH", READ;
        /// The record with this number, counted from 1
        number: Option<u64> = "N", READ;
        /// The record that holds this line, as an editor counts: from 1, and ended by LF
        line: Option<u64> = "N", READ;
        /// The record that holds this offset of the content
        at: Option<Size> = "OFFSET", READ;
        /// With --line, --number or --at: this many records on either side too
        context | 'C': Option<u64> = "N", READ;
        /// Cut each record short after this many bytes
        head: Option<Size> = "SIZE", READ;
    }
    "Rules" {
        /// Find all that this engine refuses, drops or tears [default: only Spark's limit on length]
        engine: Option<&'static Engine> = "NAME", STATS | READ | SHARD | JUDGES | SCHEMA;
        /// A record fails when its length in bytes is greater; it replaces the engine's limit
        max_length: Option<Size> = "SIZE", JUDGES | SCHEMA;
        /// The JVM's heap, from which the limit of spark and hadoop follows [default: 1g]
        heap: Option<PositiveSize> = "SIZE", JUDGES | VERIFY;
        /// The longest value of a column, given by name or number, or else of every column
        max_field_length: Vec<FieldLimit> = "[COLUMN=]SIZE", JUDGES;
        /// The inputs together must have this many rows [default: 1 for tables and JSON lines]
        min_rows: Option<u64> = "N", JUDGES;
        /// Do not report this kind of finding, and keep its records
        allow: Vec<FindingKind> = "KIND", JUDGES | SCHEMA;
        /// A budget of bad records for the whole run; the exit status is 0 within it, and 1 beyond
        max_rejects: Option<MaxRejects> = "N|P%", CHECK | CLEAN | CONVERT;
    }
    "Table" {
        /// SQL with the CREATE TABLE that values must fit, and perhaps its load; - is standard input
        schema: Option<OsString> = "FILE", JUDGES;
        /// That SQL itself, in place of a file
        schema_text: Option<OsString> = "SQL", JUDGES;
        /// The table's name [default: the schema's only table; for `schema`, after the input]
        table: Option<String> = "NAME", JUDGES | SCHEMA;
        /// What the loader will be told is NULL [default: the engine's own]
        null: Vec<String> = "TEXT", JUDGES | SCHEMA;
        /// How dates are written, in strftime's letters
        date_format: Option<String> = "FORMAT", JUDGES | SCHEMA;
        /// How timestamps are written
        timestamp_format: Option<String> = "FORMAT", JUDGES | SCHEMA;
        /// A comma marks decimals and a point thousands, where the values do not tell
        decimal_comma: bool, SCHEMA | CONVERT;
        /// 1.200 is a little over one, and 1,200 over a thousand
        decimal_point: bool, CONVERT;
        /// Give the column OLD of the files the name NEW
        rename: Vec<Rename> = "OLD=NEW", CONVERT;
    }
    "Plan" {
        /// Whose rules cut the files: Hadoop's current API, its old one (and sc.textFile), or Spark SQL [default: mapreduce]
        planner: Option<PlannerName> = "PLANNER", PLANNERS;
        /// The block size to assume for files that are not on HDFS [default: 128m]
        block_size: Option<PositiveSize> = "SIZE", BLOCKS | PLANNERS;
        /// mapreduce: both the least and the greatest split size
        split_size: Option<PositiveSize> = "SIZE", PLANNERS;
        /// mapreduce, mapred: split.minsize, which wins over the block size and the greatest size
        min_split_size: Option<Size> = "SIZE", PLANNERS;
        /// mapreduce: split.maxsize
        max_split_size: Option<PositiveSize> = "SIZE", PLANNERS;
        /// mapred: the splits asked for [default: 2]
        min_partitions: Option<u64> = "N", PLANNERS;
        /// spark: spark.sql.files.maxPartitionBytes [default: 128m]
        max_partition_bytes: Option<PositiveSize> = "SIZE", PLANNERS;
        /// spark: spark.sql.files.openCostInBytes [default: 4m]
        open_cost: Option<Size> = "SIZE", PLANNERS;
        /// spark: the job's cores, or spark.sql.files.minPartitionNum [default: 2]
        parallelism: Option<NonZeroU64> = "N", PLANNERS;
    }
    "Records" {
        /// Plain lines, whatever they look like [default: a table, JSON lines or lines, as each file is found to be]
        lines: bool, STATS | JUDGES | SHARD | READ;
        /// Records end at these 1 to 64 bytes; the escapes are \n \r \t \0 \\ \xNN
        delimiter: Option<Literal> = "TEXT", READERS;
        /// Records have a fixed length
        record_length: Option<PositiveSize> = "SIZE", READERS;
        /// Terminators inside quoted fields are data; --separator, --quote and --escape imply it
        csv: bool, READERS;
        /// Fields are cut at the separator, and a quote is data: TSV, or Hive's text
        no_quote: bool, READERS;
        /// Up to 8 bytes between fields [default: a comma, or a tab with --no-quote]
        separator: Option<Literal> = "TEXT", READERS;
        /// The character around CSV fields [default: "]
        quote: Option<Character> = "CHAR", READERS;
        /// A character that makes the next one data; a doubled quote always is
        escape: Option<Character> = "CHAR", READERS;
        /// Each record is one JSON value
        jsonl: bool, READ | STATS | JUDGES | SHARD | SCHEMA;
        /// The first N lines, such as a title, are not rows; they are not judged, and clean keeps them
        skip_lines: Option<u64> = "N", READ | STATS | JUDGES | SHARD | SCHEMA;
        /// The last N lines, such as totals, are not rows
        skip_footer: Option<u64> = "N", STATS | JUDGES | SHARD | SCHEMA;
        /// The first row of a table names its columns
        header: bool, STATS | JUDGES | SHARD | SCHEMA;
        /// The first row of a table is data
        no_header: bool, STATS | JUDGES | SHARD | SCHEMA;
        /// The fields in a row [default: those in the first row]
        fields: Option<NonZeroU64> = "N", JUDGES | SCHEMA;
        /// What the loader will be told: utf-8, latin1 or windows-1252; nothing is transcoded [default: utf-8]
        encoding: Option<EncodingLabel> = "NAME", JUDGES | SCHEMA;
    }
    "Files" {
        /// Take only the files of a directory or glob that match
        include: Vec<String> = "GLOB", READERS;
        /// Leave out the files and directories that match
        exclude: Vec<String> = "GLOB", READERS;
        /// Keep names that start with an underscore or a dot
        hidden: bool, READERS;
        /// Take more paths from this file, one a line or ended by NUL; - is standard input
        files_from: Option<OsString> = "FILE", READERS;
        /// Decompress with this, whatever the extension
        codec: Option<Codec> = "NAME", READERS;
    }
    "Speed (results never depend on these)" {
        /// Workers [default: one for each core, and at least 8 for remote files]
        threads: Option<NonZeroUsize> = "N", ALL;
        /// The bytes that a worker takes at a time [default: by the file's size]
        segment_size: Option<PositiveSize> = "SIZE", ALL;
    }
    "Remote files" {
        /// The NameNode's web address, for block ids and hosts [default: from the Hadoop configuration]
        webhdfs: Option<String> = "URL", ALL;
        /// A Hadoop setting, which overrides the files in HADOOP_CONF_DIR
        hadoop_conf: Vec<HadoopSetting> = "KEY=VALUE", ALL;
        /// Send no credentials to object stores
        anonymous: bool, ALL;
        /// Ask the cloud's metadata address for credentials
        instance_credentials: bool, ALL;
        /// How long a server may stay silent
        timeout: Option<Duration> = "SECONDS", ALL;
    }
}

/// Each option, with those that cannot be given beside it.
pub(super) const CONFLICTS: &[(&str, &[&str])] = &[
    (
        "record_length",
        &[
            "delimiter",
            "csv",
            "no_quote",
            "separator",
            "quote",
            "escape",
            "jsonl",
        ],
    ),
    (
        "jsonl",
        &["csv", "no_quote", "separator", "quote", "escape", "columns"],
    ),
    (
        "lines",
        &[
            "delimiter",
            "record_length",
            "csv",
            "no_quote",
            "separator",
            "quote",
            "escape",
            "jsonl",
            "columns",
        ],
    ),
    ("no_quote", &["quote"]),
    ("size", &["parts"]),
    ("decimal_comma", &["decimal_point"]),
    ("header", &["no_header"]),
    ("max_length", &["heap"]),
    ("split", &["number", "at", "line", "context"]),
    ("number", &["at", "line"]),
    ("at", &["line"]),
    ("split_size", &["min_split_size", "max_split_size"]),
    ("schema", &["schema_text"]),
    ("anonymous", &["instance_credentials"]),
];

/// Left out of the commands in advice, since they may hold a secret or cannot change a result.
pub(super) const NEVER_REPEATED: &[&str] = &["hadoop_conf", "webhdfs", "threads", "segment_size"];

/// They choose among files, so a command for one file has no use for them.
pub(super) const CHOOSE_FILES: &[&str] = &["include", "exclude", "hidden", "files_from"];

/// Together they spell out a dialect, so advice of another dialect replaces them all.
pub(super) const DESCRIBE_FILES: &[&str] = &[
    "lines",
    "csv",
    "no_quote",
    "separator",
    "quote",
    "escape",
    "jsonl",
    "header",
    "no_header",
    "skip_lines",
    "skip_footer",
];

//! Hadoop's input formats, which hand each record to a mapper. The statement is a job's options.

use super::words::*;

pub(super) const ENGINE: Engine = Engine {
    name: "hadoop",
    title: "Hadoop",
    evidence: Evidence::Run,
    length: Length {
        bound: Bound::Heap {
            shares: 20,
            least_heap: 256 * MIB,
        },
        setting: Some(Setting {
            name: "mapreduce.map.java.opts",
            value: "-Xmx{}m",
            most: u64::MAX,
        }),
        ..Length::of(0, "measured on Hadoop 3.5")
    },
    syntax: Syntax::HIVE,
    loaders: &[LINES, FIXED],
    usual_format: Some(Lines),
    ..Engine::PLAIN
};

pub(super) const LINE_READER: Quirks = Quirks {
    quotes: QuoteStyle::Lenient,
    inner_quotes_are_data: true,
    line_ends: LineEnds::NoLoneCr,
    skips_blank_rows: true,
    ..Quirks::NONE
};

const INPUT_FORMAT: Clause = (
    "-D mapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.",
    Always,
);
const INPUT: Clause = (
    " -D mapreduce.input.fileinputformat.inputdir={}",
    Slot::File,
);

#[rustfmt::skip]
const LINES: Loader = Loader {
    formats: &[Lines, Csv, Text, Jsonl],
    minds: &[UnclosedQuote, LineEnding, NewlineInField],
    quirks: LINE_READER,
    cures: &[
        (Case::Just(Code::OddTerminator { found: Terminator::Cr, usual: Terminator::Lf }), "textinputformat.record.delimiter"),
        (Case::Any(NewlineInField), "recspan's input format"),
    ],
    codecs: Codecs { chosen: Chosen::By(Opener::Hadoop), refuses: &[Stream::StandardFrames] },
    template: Template {
        syntax: Syntax::SHELL,
        paths: Paths::HADOOP,
        clauses: &[&[
            INPUT_FORMAT, ("TextInputFormat", Always), (" -D textinputformat.record.delimiter={}", Slot::Delimiter), INPUT,
        ]],
    },
    ..Loader::PLAIN
};

#[rustfmt::skip]
const FIXED: Loader = Loader {
    formats: &[Fixed],
    template: Template {
        clauses: &[&[
            INPUT_FORMAT, ("FixedLengthInputFormat -D fixedlengthinputformat.record.length={}", Slot::RecordLength), INPUT,
        ]],
        ..LINES.template
    },
    ..LINES
};

//! The engine that rejects whatever any other does. It has no data of its own.

use recspan_core::judge::Kinds;
use recspan_core::{FindingKind, Format};

use crate::quirks::Quirks;
use crate::{Engine, Length, Loader};

const FORMATS: &[Format] = &[
    Format::Csv,
    Format::Text,
    Format::Jsonl,
    Format::Lines,
    Format::Fixed,
];

/// Leaks what it makes, so it is called once.
pub(crate) fn strictest_of(engines: &'static [Engine]) -> Engine {
    let variant = |format: &'static Format| {
        let engines: Vec<_> = engines
            .iter()
            .map(|engine| engine.for_format(*format))
            .collect();
        let members = engines
            .iter()
            .map(|engine| (engine.title, engine.loader(*format)));
        // No heap is so small that it sets the least limit.
        let lengths = engines
            .iter()
            .filter(|engine| !engine.has_heap())
            .map(|engine| engine.length);
        let least = lengths.min_by_key(|length| length.bytes(0));
        Engine {
            name: "strict",
            title: "some engine",
            length: Length {
                setting: None,
                counts_twice: engines.iter().find_map(|engine| engine.length.counts_twice),
                source: "the least of any engine",
                ..least.unwrap_or(Engine::PLAIN.length)
            },
            loaders: vec![loader(format, Vec::leak(members.collect()))].leak(),
            ..Engine::PLAIN
        }
    };
    let variants: &[_] = Vec::leak(FORMATS.iter().map(variant).collect());
    Engine {
        variants,
        ..variants[0]
    }
}

fn loader(format: &'static Format, members: &'static [(&str, &Loader)]) -> Loader {
    let readers = || {
        (members.iter().map(|&(_, loader)| loader)).filter(|loader| loader.formats.contains(format))
    };
    let least = |limit: fn(&Loader) -> Option<u64>| readers().filter_map(limit).min();
    let rejects = readers()
        .map(Loader::rejects)
        .fold(Kinds::default(), Kinds::with);
    Loader {
        formats: std::slice::from_ref(format),
        minds: rejects.iter().collect::<Vec<FindingKind>>().leak(),
        quirks: readers()
            .map(|loader| loader.quirks)
            .reduce(Quirks::stricter)
            .unwrap_or(Quirks::NONE),
        max_field_bytes: least(|loader| loader.max_field_bytes),
        max_columns: least(|loader| loader.max_columns),
        max_compressed_bytes: least(|loader| loader.max_compressed_bytes),
        max_bytes_with_breaks: least(|loader| loader.max_bytes_with_breaks),
        pitfalls: readers()
            .flat_map(|loader| loader.pitfalls)
            .copied()
            .collect::<Vec<_>>()
            .leak(),
        members,
        ..Loader::PLAIN
    }
}

//! Holds the tables of docs/engines.md to the engines' files. A failure prints what they should be.

use recspan_codec::Codec;
use recspan_core::{Dialect, Encoding, FileDialect, FindingKind, Format, Framing, Separator};

use crate::engines::LISTED;
use crate::loader::Case;
use crate::{Call, Engine};

const PAGE: &str = include_str!("../../../docs/engines.md");

fn assert_on_page(rows: impl Iterator<Item = Vec<String>>) {
    let table: String = rows
        .map(|cells| format!("| {} |\n", cells.join(" | ")))
        .collect();
    assert!(
        PAGE.contains(&format!("---|\n{table}\n")),
        "docs/engines.md should have:\n{table}"
    );
}

fn list<T: ToString>(items: impl Iterator<Item = T>) -> String {
    items
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

fn csv(separator: &[u8], escape: Option<u8>) -> FileDialect {
    let table = Dialect::new(Separator::new(separator).unwrap(), b'"', escape).unwrap();
    FileDialect {
        framing: Framing::lines().with_csv(table).unwrap(),
        header: true,
        ..FileDialect::default()
    }
}

fn loads(engine: &Engine, dialect: &FileDialect, codec: Codec) -> bool {
    let name = match codec {
        Codec::None => "a".to_owned(),
        Codec::Gzip => "a.gz".to_owned(),
        Codec::Bzip2 => "a.bz2".to_owned(),
        Codec::Zstd => "a.zst".to_owned(),
        _ => format!("a.{codec}"),
    };
    let (loader, call) = (
        engine.loader(Format::Csv),
        Call::new(Some(name.as_ref()), dialect),
    );
    let is_known = loader.opener().is_none() || Codec::as_hadoop_sees(name.as_ref()) == codec;
    is_known && loader.obstacles(&Call { codec, ..call }).is_empty()
}

#[test]
fn the_manual_says_what_each_engine_can_be_told() {
    let plain = csv(b",", None);
    let settings = [
        ("long separator", csv(b"$$", None)),
        ("escape", csv(b",", Some(b'\\'))),
        (
            "title",
            FileDialect {
                skip_lines: 1,
                ..plain.clone()
            },
        ),
        (
            "footer",
            FileDialect {
                skip_footer: 1,
                ..plain.clone()
            },
        ),
        (
            "delimiter",
            FileDialect {
                framing: Framing::delimited(b";")
                    .unwrap()
                    .with_csv(Dialect::default())
                    .unwrap(),
                ..plain.clone()
            },
        ),
        (
            "latin1",
            FileDialect {
                encoding: Encoding::Latin1,
                ..plain.clone()
            },
        ),
        (
            "windows-1252",
            FileDialect {
                encoding: Encoding::Windows1252,
                ..plain.clone()
            },
        ),
    ];
    assert_on_page(LISTED.iter().map(|engine| {
        let told = settings
            .iter()
            .filter(|(_, dialect)| loads(engine, dialect, Codec::None));
        let codecs = Codec::ALL[1..]
            .iter()
            .filter(|&&codec| loads(engine, &plain, codec));
        vec![
            format!("`{}`", engine.name),
            list(told.map(|(name, _)| name)),
            list(codecs),
        ]
    }));
}

#[test]
fn the_manual_has_each_limit() {
    let figure = |limit: Option<u64>| limit.map(|limit| limit.to_string()).unwrap_or_default();
    let engines = Engine::all()
        .iter()
        .filter(|engine| engine.variants.is_empty() && !engine.has_heap());
    assert_on_page(engines.map(|engine| {
        let (loader, length) = (engine.loader(Format::Csv), engine.length);
        vec![
            format!("`{}`", engine.name),
            length.bytes(0).to_string(),
            length
                .setting
                .map(|setting| format!("`{}`", setting.name))
                .unwrap_or_default(),
            figure(loader.max_field_bytes),
            figure(loader.max_columns),
        ]
    }));
}

#[test]
fn the_manual_says_who_minds_each_fault() {
    use FindingKind::*;
    let of_csv = [
        UnclosedQuote,
        StrayQuote,
        FieldCount,
        InvalidEncoding,
        NulByte,
        LineEnding,
        NewlineInField,
        BlankRecord,
        RepeatedHeader,
        EndMarker,
    ];
    let of_json = [
        InvalidJson,
        JoinedJson,
        InvalidEncoding,
        LineEnding,
        BlankRecord,
    ];
    let cases = (of_csv.map(|kind| ("CSV", Format::Csv, kind)).into_iter())
        .chain(of_json.map(|kind| ("JSON", Format::Jsonl, kind)));
    assert_on_page(cases.map(|(label, format, kind)| {
        let (minding, others): (Vec<_>, Vec<_>) =
            (LISTED.iter()).partition(|engine| engine.loader(format).rejects().has(kind));
        let titles = |engines: &[&Engine]| list(engines.iter().map(|engine| engine.title));
        let engines = match others.len() {
            0 => "All".to_owned(),
            count if count < minding.len() => format!("All but {}", titles(&others)),
            _ => titles(&minding),
        };
        vec![format!("{label}, `{kind}`"), engines]
    }));
}

#[test]
fn the_manual_names_each_cure() {
    let loaders = Engine::all().iter().flat_map(|engine| engine.loaders);
    for (case, cure) in loaders.flat_map(|loader| loader.cures) {
        let kind = match case {
            Case::Any(kind) => *kind,
            Case::Just(code) => code.kind(),
            Case::TooFewFields | Case::TooManyFields => FindingKind::FieldCount,
        };
        let setting = cure
            .split(", which")
            .flat_map(|cure| cure.split(" in place"))
            .next()
            .unwrap();
        let is_named =
            |line: &str| line.contains(kind.name()) && line.replace('`', "").contains(setting);
        assert!(
            PAGE.lines().any(is_named),
            "docs/engines.md lacks {setting} for {kind}"
        );
    }
}

//! What a file was read as, in a reader's words.

use recspan::{Encoding, Format, FoundDialect, printable};

use crate::numbers::counted;

/// Such as `CSV (semicolons, a header, 1 line of title)`.
pub fn reading(dialect: &FoundDialect) -> String {
    let shown = |text: &str| format!("'{}'", printable(text.as_bytes()));
    let name = match dialect.format {
        Format::Csv => "CSV",
        Format::Text => "a table without quotes",
        Format::Jsonl => "JSON lines",
        Format::Fixed => "records of one length",
        _ if dialect.framing.delimiter().is_some() => "delimited records",
        _ => "lines",
    };
    let separator = dialect
        .separator
        .as_deref()
        .map(|separator| match separator {
            "," => "commas".to_owned(),
            ";" => "semicolons".to_owned(),
            "\t" => "tabs".to_owned(),
            "|" => "pipes".to_owned(),
            " " => "spaces".to_owned(),
            other => format!("separator {}", shown(other)),
        });
    let quote = dialect.quote.as_deref().and_then(|quote| match quote {
        "\"" => None,
        "'" => Some("single quotes".to_owned()),
        other => Some(format!("quote {}", shown(other))),
    });
    let skipped =
        |lines, what| (lines > 0).then(|| format!("{} of {what}", counted(lines, "line")));
    let details = [
        separator,
        quote,
        (dialect.escape.as_deref()).map(|escape| format!("escape {}", shown(escape))),
        (dialect.header).map(|header| if header { "a header" } else { "no header" }.to_owned()),
        skipped(dialect.skip_lines, "title"),
        skipped(dialect.skip_footer, "footer"),
        (dialect.encoding != Encoding::Utf8).then(|| dialect.encoding.to_string()),
    ];
    match details.into_iter().flatten().collect::<Vec<_>>().join(", ") {
        details if details.is_empty() => name.to_owned(),
        details => format!("{name} ({details})"),
    }
}

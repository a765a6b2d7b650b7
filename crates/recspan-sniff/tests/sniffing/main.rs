//! The sniffer on written cases and on generated files.

mod cases;
mod generated;
mod generator;

use recspan_core::FileDialect;

/// The whole dialect in a few words, with the defaults left out: `csv ; quote=' skip=1 no-header`.
fn spelled(dialect: &FileDialect) -> String {
    let mut words = vec![format!("{:?}", dialect.format()).to_lowercase()];
    if let Some(fields) = dialect.framing.dialect() {
        words.push(fields.separator().escape_ascii().to_string());
        if fields.has_quotes() && fields.quote() != b'"' {
            words.push(format!("quote={}", char::from(fields.quote())));
        }
        words.extend(fields.escape().map(|_| "escape".to_owned()));
        words.extend((!dialect.header).then(|| "no-header".to_owned()));
    }
    words.extend((dialect.skip_lines > 0).then(|| format!("skip={}", dialect.skip_lines)));
    words.extend((dialect.skip_footer > 0).then(|| format!("footer={}", dialect.skip_footer)));
    words.join(" ")
}

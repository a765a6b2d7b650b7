//! Rendered parts of the page. The templates escape every value that is not an [`Html`].

use std::fmt;

use askama::Template;
use askama::filters::HtmlSafe;
use recspan::printable;

/// What a template gave.
#[derive(Default)]
pub struct Html(pub(crate) String);

impl HtmlSafe for Html {}

impl fmt::Display for Html {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The first items of a list that can be of any length.
pub struct Excerpt {
    pub html: Html,
    pub shown: u64,
}

/// Renders as many `items` as fit in `budget` bytes.
pub fn within(
    budget: usize,
    items: impl Iterator<Item = impl Template>,
) -> askama::Result<Excerpt> {
    let (mut html, mut shown) = (String::new(), 0);
    for item in items {
        let before = html.len();
        item.render_into(&mut html)?;
        if html.len() > budget {
            html.truncate(before);
            break;
        }
        shown += 1;
    }
    Ok(Excerpt {
        html: Html(html),
        shown,
    })
}

/// A message of the library's, with what it has in backticks set as code.
#[derive(Template)]
#[template(path = "message.html")]
pub struct Message {
    text: String,
}

impl HtmlSafe for Message {}

impl Message {
    pub fn new(text: impl fmt::Display) -> Self {
        Self {
            text: printable(text.to_string().as_bytes()).into_owned(),
        }
    }

    /// With a capital letter, but no full stop, which would be copied with a command at its end.
    pub fn sentence(text: &str) -> Self {
        let mut message = Self::new(text);
        if let Some(first) = message.text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        message
    }
}

/// `text`, with `…` for its middle if it has more than `most` characters. A path keeps its name so.
pub fn shortened(text: &str, most: usize) -> String {
    let count = text.chars().count();
    if count <= most {
        return text.to_owned();
    }
    let (start, end) = (
        text.chars().take(most / 2),
        text.chars().skip(count - most / 2),
    );
    start.chain(['…']).chain(end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_escaped_and_never_reworded() {
        let message = Message::sentence("a <b> in 2048 bytes.csv; see `x&y`");
        assert_eq!(
            message.to_string(),
            "A &#60;b&#62; in 2048 bytes.csv; see <code>x&#38;y</code>"
        );
    }
}

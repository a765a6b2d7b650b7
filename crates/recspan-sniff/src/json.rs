//! Tells JSON lines from a JSON document, and both from other text.

use recspan_core::FileDialect;
use recspan_core::judge::{JsonParser, JsonRules};

use crate::sample::{Name, Text};
use crate::{Doubt, Sniffed};

const JUDGED_LINES: usize = 40;

pub(crate) fn sniff(name: Name, text: Text) -> Option<Sniffed> {
    let doubts = match () {
        _ if is_document(text) && !name.is_log => vec![Doubt::JsonDocument],
        _ if is_json_lines(name, text) => Vec::new(),
        _ => return None,
    };
    let dialect = FileDialect {
        jsonl: true,
        terminator: text.usual_terminator(),
        ..FileDialect::default()
    };
    Some(Sniffed { dialect, doubts })
}

/// Whether `bytes` are JSON objects or arrays, of which the last may be cut short unless `is_whole`.
fn is_json(bytes: &[u8], is_whole: bool) -> bool {
    let mut parser = JsonParser::new(JsonRules::RFC_8259);
    parser.feed(bytes, 0, |_| {});
    !bytes.trim_ascii().is_empty() && parser.has_only_containers() && (!is_whole || parser.finish())
}

fn is_json_lines(name: Name, text: Text) -> bool {
    let is_named = name.is_json || name.is_json_lines;
    if memchr::memchr2(b'{', b'[', text.bytes).is_none() {
        return name.is_json_lines || is_named && text.bytes.trim_ascii().is_empty();
    }
    // `[1,2]` could be a row, but a name in quotes after a brace could not.
    let is_value =
        |line: &[u8]| (name.separator.is_none() || line.starts_with(b"{")) && is_json(line, true);
    let opens_object = |line: &[u8]| {
        line.strip_prefix(b"{")
            .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
    };
    let lines: Vec<_> = crate::table::trial(text)
        .filled_lines()
        .take(JUDGED_LINES)
        .collect();
    let values = lines.iter().filter(|line| is_value(line)).count();
    match lines.len() {
        0 => name.is_json_lines || opens_object(text.bytes.trim_ascii_start()),
        // A log may have a stack trace between its objects, which is no damage.
        count if name.is_log => values == count,
        count => {
            let objects = lines.iter().filter(|line| opens_object(line)).count();
            name.is_json_lines
                || is_named && values + objects > 0
                || values.max(objects) * 2 > count
                || values * 2 == count && is_value(lines[0])
        }
    }
}

/// Whether it is values that are spread over many lines, or one array of objects.
pub(crate) fn is_document(text: Text) -> bool {
    let start = text.bytes.trim_ascii_start();
    if !matches!(start, [b'{' | b'[', ..]) {
        return false;
    }
    let lines: Vec<_> = crate::table::trial(text)
        .filled_lines()
        .take(JUDGED_LINES)
        .collect();
    let is_one_array = lines.len() <= 1
        && start.starts_with(b"[")
        && start[1..].trim_ascii_start().starts_with(b"{");
    let is_spread = lines.len() > 2
        && lines.iter().filter(|line| !is_json(line, true)).count() * 2 > lines.len();
    // A value that is printed over many lines can have one too long for the sample.
    let opens_alone = matches!(lines.first(), Some([b'{' | b'['])) && !text.is_whole;
    let is_one_kind = || {
        // One object printed over several lines, among others that are not, is damage to JSON lines.
        let whole_objects = text
            .lines()
            .filter(|(_, line)| line.starts_with(b"{") && is_json(line, true));
        start.starts_with(b"[") || whole_objects.count() < 2
    };
    (is_one_array || is_spread || opens_alone) && is_json(start, text.is_whole) && is_one_kind()
}

/// Whether there are several lines, and none is a JSON value of any sort.
pub(crate) fn has_no_json(text: Text) -> bool {
    let is_other = |line: &[u8]| {
        let mut parser = JsonParser::new(JsonRules::RFC_8259);
        parser.feed(line, 0, |_| {});
        !line.starts_with(b"{") && !parser.finish()
    };
    text.filled_lines().count() > 2 && text.filled_lines().all(is_other)
}

/// Whether it holds objects with names, which no table's row does.
pub(crate) fn has_objects(text: Text) -> bool {
    let start = text.bytes.trim_ascii_start();
    matches!(start, [b'{' | b'[', ..])
        && memchr::memmem::find(start, b"\":").is_some()
        && is_json(start, text.is_whole)
}

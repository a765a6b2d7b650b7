//! The library's names, in a reader's words.

use recspan::{Finding, FindingKind, Note, Planner, Unit};

/// A heading for the findings or the note of one kind.
pub fn heading(kind: &str) -> String {
    if let Ok(kind) = kind.parse::<FindingKind>() {
        return kind.heading().to_owned();
    }
    let known = match kind {
        "unseparated_json" => FindingKind::JoinedJson.heading(),
        "codec_mismatch" => "Compressed, but not named so",
        "not_text" => "Not a text file",
        "utf16" => "UTF-16 text",
        "other_format" => "Text of another format",
        "lossy_value" => "Values that lose detail",
        "needs_setting" => "Setting that the load needs",
        "no_rows" => "No rows",
        "footer" => "Last row that may be a total",
        "unclear_header" => "First row that may be a header, or data",
        "odd_first_row" => "First row unlike the others",
        "native_codec" => "Compression that needs a native library",
        "redirected" => "Web page in place of the file",
        "delimiter_absent" => "Nothing ends a record",
        "mixed_terminators" => "Mixed line endings",
        "cr_only" => "Lines that end in CR alone",
        "nul_run" => "Run of NUL bytes",
        _ => {
            let mut words = kind.replace('_', " ");
            if let Some(first) = words.get_mut(..1) {
                first.make_ascii_uppercase();
            }
            return words;
        }
    };
    known.to_owned()
}

/// Whether taking records out would not mend it.
pub fn is_of_whole_file(finding: &Finding) -> bool {
    finding
        .kind
        .parse()
        .is_ok_and(FindingKind::is_of_whole_file)
}

/// Whether two notes on one file say the same of different records. Those on the whole file or on a
/// column each have something of their own to say.
pub fn is_repeat(known: &Note, note: &Note) -> bool {
    known.kind == note.kind && note.offset > 0 && note.name.is_none()
}

/// Whether a note of this kind says that the file's figures mean nothing.
pub fn means_misread(kind: &str) -> bool {
    ["codec_mismatch", "not_text", "utf16"].contains(&kind)
}

pub fn unit(unit: Unit) -> &'static str {
    if unit == Unit::Bytes {
        "byte"
    } else {
        "character"
    }
}

pub fn planner(planner: Planner) -> &'static str {
    match planner {
        Planner::Mapreduce { .. } => "Hadoop's mapreduce planner",
        Planner::Mapred { .. } => "Hadoop's mapred planner, which sc.textFile uses",
        Planner::Spark { .. } => "Spark SQL's planner",
        _ => "the planner that was chosen",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_finding_has_a_heading_of_its_own() {
        let mut headings: Vec<_> = FindingKind::ALL
            .iter()
            .map(|kind| heading(kind.name()))
            .collect();
        headings.sort();
        headings.dedup();
        assert_eq!(headings.len(), FindingKind::ALL.len());
        assert_eq!(heading("some_later_kind"), "Some later kind");
    }
}

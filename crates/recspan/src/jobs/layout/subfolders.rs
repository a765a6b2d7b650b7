//! Tells when a plan has files that the planner's own job would not read.

use std::path::Path;

use recspan_core::Planner;

use super::Planned;
use crate::error::Result;
use crate::text::counted;
use crate::{Inputs, Note, Row};

/// One note for all files that lie in a subfolder of a folder that was named or matched.
pub(crate) fn subfolder_note(
    inputs: &Inputs,
    planner: Planner,
    files: &[Result<Planned>],
) -> Option<Row> {
    // A file's relative path starts at a glob's first wildcard, and the glob names the folders after it.
    let has_wildcard = |name: &[u8]| name.iter().any(|byte| b"*?[{".contains(byte));
    let glob_depth = |path| {
        let names = Path::new(path).iter();
        names
            .skip_while(|name| !has_wildcard(name.as_encoded_bytes()))
            .count()
    };
    let named_depth = inputs.paths.iter().map(glob_depth).max()?;
    let is_spark = matches!(planner, Planner::Spark { .. });
    let mut below = files.iter().flatten().filter(|file| {
        let folders = file.input.entry.relative().parent().into_iter().flatten();
        let mut folders = folders.skip(named_depth);
        folders.any(|name| !(is_spark && name.as_encoded_bytes().contains(&b'=')))
    });
    let first = below.next()?;
    let outcome = match is_spark {
        true => {
            "Spark SQL passes over subfolders that are not named like day=1, unless recursiveFileLookup is true"
        }
        false => {
            "Hadoop and sc.textFile fail on a subfolder, unless mapreduce.input.fileinputformat.input.dir.recursive is true"
        }
    };
    let count = counted(1 + below.count() as u64, "file");
    let message =
        format!("the plan has {count} from subfolders, starting with this one; {outcome}");
    Some(Note::row("subfolder", &first.input.path, 0, message))
}

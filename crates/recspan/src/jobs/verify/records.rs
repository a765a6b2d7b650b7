//! Reports the lines that are too long for a task, and the CSV records that lines tear apart.

use recspan_core::{FindingKind, Overlong, TornRecord};

use super::{Tasks, task};
use crate::error::Result;
use crate::rows::Emit;
use crate::text::preview;
use crate::{Finding, Limit, Row, sniffing};

/// `LineReader` throws if it has to pass more bytes than an `int` can count.
const MOST_SKIPPED_BYTES: u64 = i32::MAX as u64;

/// Gives the findings in the order in which their lines end, which no cut of the file can change.
pub(super) fn report(
    (overlong, torn): (Vec<Overlong>, Vec<TornRecord>),
    opening: &[u8],
    limit: &Limit,
    tasks: Tasks,
    emit: &mut Emit,
) -> Result<()> {
    let mut emit = |finding| emit(Row::Finding(finding));
    let advice = if !torn.is_empty() && sniffing::has_data_quotes(tasks.framing, opening) {
        "but the quotes look like data, and then the lines are the rows; pass --no-quote"
    } else {
        "read the file with Spark's multiLine=true, which does not split it, or with recspan's data source"
    };
    let mut torn = torn.into_iter().peekable();
    for long in overlong.iter().map(|line| long_line(line, limit, tasks)) {
        while let Some(record) = torn.next_if(|record| record.last_line < long.offset) {
            emit(torn_record(record, advice, tasks))?;
        }
        emit(long)?;
    }
    torn.try_for_each(|record| emit(torn_record(record, advice, tasks)))
}

fn long_line(line: &Overlong, limit: &Limit, tasks: Tasks) -> Finding {
    let (offset, length) = (line.offset, line.length);
    let owner = tasks.owning(offset).map_or("its task".to_owned(), task);
    let too_far = length
        .checked_sub(MOST_SKIPPED_BYTES)
        .and_then(|bytes| tasks.starting_between(offset, offset + bytes));
    let others = too_far.map_or(String::new(), |last| {
        format!(
            ", and so will those after it up to {}, which cannot skip that far",
            task(last)
        )
    });
    let why = limit.explain(length, length);
    let message = format!("{owner} will run out of memory or come close{others}: {why}");
    Finding {
        number: Some(line.number),
        length: Some(length),
        preview: Some(preview(&line.sample, length)),
        ..Finding::new(FindingKind::TooLong, tasks.path, offset, message)
    }
}

fn torn_record(record: TornRecord, advice: &str, tasks: Tasks) -> Finding {
    let under_this_plan = match (tasks.owning(record.offset), tasks.owning(record.last_line)) {
        (Some(first), Some(last)) if first != last => format!(
            ", and under this plan its start goes to {} and its end to {}",
            task(first),
            task(last)
        ),
        _ => String::new(),
    };
    let message = format!(
        "a terminator inside a field makes a line-based job read record {} (at offset {}) as {} rows{under_this_plan}; {advice}",
        record.number,
        record.offset,
        record.tears + 1
    );
    Finding {
        number: Some(record.number),
        ..Finding::new(
            FindingKind::SplitInQuotes,
            tasks.path,
            record.first_tear,
            message,
        )
    }
}

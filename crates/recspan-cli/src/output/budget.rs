//! The sentence on a budget of rejected records.

use recspan::Budget;

use super::numbers::{counted, grouped};

pub fn sentence(budget: &Budget) -> String {
    let verdict = if budget.within { "Within" } else { "Beyond" };
    let faulty = match budget.faulty_files {
        0 => String::new(),
        count => format!(
            " No budget covers a fault of a whole file, as in {}.",
            counted(count, "file")
        ),
    };
    if budget.records == 0 && !budget.within {
        return faulty.trim_start().to_owned();
    }
    format!(
        "{verdict} the budget: {} of {} rejected, and {} allowed.{faulty}",
        grouped(budget.rejected_records),
        counted(budget.records, "record"),
        grouped(budget.allowed_records)
    )
}

//! The longest record that an engine takes.

use recspan_core::judge::Counts;

pub(crate) const MIB: u64 = 1 << 20;
/// No heap is trusted with more: decoding can triple a line, and a Java array ends at 2 GiB.
const MOST_IN_A_JVM: u64 = 512 * MIB;

#[derive(Clone, Copy, Debug)]
pub struct Length {
    pub(crate) bound: Bound,
    pub counts: Counts,
    pub counts_twice: Option<u8>,
    pub(crate) setting: Option<Setting>,
    /// Where the limit is known from.
    pub source: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Bound {
    Bytes(u64),
    /// One part in `shares` of the heap. The engine does not run on less than `least_heap`.
    Heap {
        shares: u64,
        least_heap: u64,
    },
}

/// The setting that raises a bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub name: &'static str,
    /// Its value, in which `{}` counts bytes, or for a heap MiB.
    pub value: &'static str,
    /// The most bytes that the engine accepts for it.
    pub most: u64,
}

impl Length {
    pub(crate) const fn of(bytes: u64, source: &'static str) -> Self {
        Self {
            bound: Bound::Bytes(bytes),
            counts: Counts::Value,
            counts_twice: None,
            setting: None,
            source,
        }
    }

    pub(crate) fn follows_heap(&self) -> bool {
        matches!(self.bound, Bound::Heap { .. })
    }

    /// The most bytes that pass.
    pub fn bytes(&self, heap: u64) -> u64 {
        match self.bound {
            Bound::Bytes(bytes) => bytes,
            Bound::Heap { shares, .. } => (heap / shares).min(MOST_IN_A_JVM),
        }
    }

    /// The least setting that allows a record of `bytes`: its name, its value in bytes, and that
    /// value as the engine spells it.
    pub fn setting_for(&self, bytes: u64) -> Option<(&'static str, u64, String)> {
        let setting = self.setting?;
        let (value, unit) = match self.bound {
            Bound::Bytes(_) => (bytes, 1),
            Bound::Heap { .. } if bytes > MOST_IN_A_JVM => return None,
            Bound::Heap { shares, least_heap } => {
                ((bytes * shares).next_multiple_of(MIB).max(least_heap), MIB)
            }
        };
        let spelled = setting.value.replace("{}", &(value / unit).to_string());
        (value <= setting.most).then_some((setting.name, value, spelled))
    }
}

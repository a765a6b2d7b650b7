//! The longest record that passes.

use std::fmt;

use recspan_core::judge::{Counts, LengthLimit};
use recspan_engine::Engine;

use crate::Remedy;
use crate::text::counted;

/// The longest record that passes. It displays as words for a message.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    bytes: u64,
    /// The engine that the number of bytes comes from, and the heap that it has.
    engine: Option<&'static Engine>,
    heap: u64,
}

impl Limit {
    pub(super) fn max_length(bytes: u64) -> Self {
        Self {
            bytes,
            engine: None,
            heap: 0,
        }
    }

    pub(crate) fn of_engine(engine: &'static Engine, heap: u64) -> Self {
        Self {
            bytes: engine.length.bytes(heap),
            engine: Some(engine),
            heap,
        }
    }

    /// The most bytes that pass, as the engine counts them.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    #[cfg(test)]
    pub(super) fn scaled_to(self, bytes: u64) -> Self {
        Self { bytes, ..self }
    }

    pub(crate) fn length(&self) -> LengthLimit {
        LengthLimit {
            counts_twice: self.engine.and_then(|engine| engine.length.counts_twice),
            bytes: self.bytes,
            counts: self
                .engine
                .map_or(Counts::Value, |engine| engine.length.counts),
        }
    }

    /// The setting that lets a record load of which the engine counts `bytes`.
    pub(crate) fn remedy(&self, bytes: u64) -> Option<Remedy> {
        let (setting, setting_value, spelled) = self.engine?.length.setting_for(bytes)?;
        Some(Remedy {
            setting,
            setting_value,
            advice: format!("{setting}={spelled}"),
        })
    }

    /// Why a record fails, and what to do.
    pub(crate) fn explain(&self, length: u64, engine_bytes: u64) -> String {
        self.explain_or(None, length, engine_bytes)
    }

    /// The same, with `other_cure` in place of a greater limit.
    pub(crate) fn explain_or(
        &self,
        other_cure: Option<&str>,
        length: u64,
        engine_bytes: u64,
    ) -> String {
        let as_counted = if engine_bytes == length {
            String::new()
        } else {
            format!(" ({engine_bytes} as the engine counts)")
        };
        let advice = match (self.remedy(engine_bytes), self.engine) {
            _ if other_cure.is_some() => other_cure.unwrap_or_default().to_owned(),
            (Some(remedy), _) => {
                format!("set {}, or take the record out with `clean`", remedy.advice)
            }
            (None, Some(_)) => {
                "no setting is known to allow that, so take the record out with `clean`".to_owned()
            }
            (None, None) => "`clean` takes the record out".to_owned(),
        };
        format!(
            "{}{as_counted} is over {self}; {advice}",
            counted(length, "byte")
        )
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = counted(self.bytes, "byte");
        let Some(engine) = self.engine else {
            return write!(formatter, "the limit of {bytes}");
        };
        let name = engine.name();
        if engine.has_heap() {
            let heap = self.heap as f64 / f64::from(1 << 20);
            write!(
                formatter,
                "the safe limit of {bytes} for {name} with a {heap}m heap"
            )
        } else {
            write!(
                formatter,
                "{name}'s limit of {bytes} ({})",
                engine.length.source
            )
        }
    }
}

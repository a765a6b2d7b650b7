//! The engine, and the longest record that passes.

use std::fmt;

use recspan_core::judge::{Counts, LengthLimit};
use recspan_core::{Dialect, Framing};

use super::engine::OwnFraming;
use super::{Engine, Policy};
use crate::Inputs;
use crate::Remedy;
use crate::error::Result;
use crate::text::counted;

/// The longest record that passes, and the engine whose other rules apply, if one is named. It
/// displays as words for a message.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    bytes: u64,
    engine: Option<&'static Engine>,
    /// False if the engine only lends its limit on length.
    is_named: bool,
    counts: Counts,
    heap: u64,
}

impl Limit {
    /// Spark's default for an executor.
    pub const DEFAULT_HEAP: u64 = 1 << 30;

    /// A record fails when its length is greater than `bytes`.
    pub fn max_length(bytes: u64) -> Self {
        Self {
            bytes,
            engine: None,
            counts: Counts::Value,
            is_named: false,
            heap: 0,
        }
    }

    /// The engine's own rules. `heap` matters only if [`Engine::has_heap`].
    pub fn of_engine(engine: &'static Engine, heap: u64) -> Self {
        Self {
            bytes: engine.bound.bytes(heap),
            engine: Some(engine),
            is_named: true,
            counts: engine.counts,
            heap,
        }
    }

    /// [`Self::default`], for another heap.
    pub(crate) fn of_heap(heap: u64) -> Self {
        Self {
            is_named: false,
            ..Self::of_engine(Default::default(), heap)
        }
    }

    /// Replaces the limit on length, and keeps the engine's other rules.
    pub fn with_max_length(self, bytes: u64) -> Self {
        Self {
            bytes,
            counts: Counts::Value,
            ..self
        }
    }

    /// The most bytes that pass, as the engine counts them.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// `asked`, with what the engine implies.
    pub fn framing(&self, asked: &Framing) -> Result<Framing> {
        Ok(match self.engine.map(|engine| engine.framing) {
            Some(OwnFraming::Csv) if asked.dialect().is_none() => {
                asked.clone().with_csv(Dialect::default())?
            }
            Some(OwnFraming::LfOnly) if *asked == Framing::lines() => Framing::delimited(b"\n")?,
            _ => asked.clone(),
        })
    }

    /// The loader's call that the named engine's rules hold for, with these inputs' options.
    pub fn assumption(&self, inputs: &Inputs) -> Option<String> {
        Policy::new(self, &inputs.framing, &inputs.shape)
            .ok()?
            .assumption()
    }

    pub(super) fn named_engine(&self) -> Option<&'static Engine> {
        self.engine.filter(|_| self.is_named)
    }

    /// Whether it is [`Self::max_length`].
    pub(crate) fn is_only_length(&self) -> bool {
        self.engine.is_none()
    }

    /// Like [`Self::with_max_length`], but still counted in the engine's way.
    #[cfg(test)]
    pub(crate) fn scaled_to(self, bytes: u64) -> Self {
        Self { bytes, ..self }
    }

    pub(super) fn reads_json(&self) -> bool {
        self.engine
            .is_some_and(|engine| engine.framing == OwnFraming::LfOnly)
    }

    /// The engine that the number of bytes comes from.
    fn origin(&self) -> Option<&'static Engine> {
        self.engine
            .filter(|engine| engine.bound.bytes(self.heap) == self.bytes)
    }

    pub(crate) fn length(&self) -> LengthLimit {
        LengthLimit {
            bytes: self.bytes,
            counts: self.counts,
        }
    }

    /// The setting that lets a record load of which the engine counts `bytes`.
    pub(crate) fn remedy(&self, bytes: u64) -> Option<Remedy> {
        let engine = self.origin()?;
        let setting = engine.setting?;
        let value = engine
            .bound
            .setting_for(bytes)
            .filter(|&value| value <= setting.most)?;
        let advice = format!("{}={}", setting.name, (setting.spell)(value));
        Some(Remedy {
            setting: setting.name,
            setting_value: value,
            advice,
        })
    }

    /// Why a record fails, and what to do.
    pub(crate) fn explain(&self, length: u64, engine_bytes: u64) -> String {
        self.explain_if(true, length, engine_bytes)
    }

    /// The same. A greater limit is advised only if that `may_help`.
    pub(super) fn explain_if(&self, may_help: bool, length: u64, engine_bytes: u64) -> String {
        let as_counted = if engine_bytes == length {
            String::new()
        } else {
            format!(" ({engine_bytes} as the engine counts)")
        };
        let advice = match (self.remedy(engine_bytes), self.origin()) {
            _ if !may_help => {
                "a greater limit would not mend its other fault, so take it out with `clean`"
                    .to_owned()
            }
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

/// Spark's limit on length for its default heap, with no engine's other rules.
impl Default for Limit {
    fn default() -> Self {
        Self::of_heap(Self::DEFAULT_HEAP)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = counted(self.bytes, "byte");
        let Some(engine) = self.origin() else {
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
            write!(formatter, "{name}'s limit of {bytes} ({})", engine.source())
        }
    }
}

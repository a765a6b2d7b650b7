//! The engines' size limits, as one table.

use std::str::FromStr;

use recspan_core::judge::Counts;

use crate::Error;

const MIB: u64 = 1 << 20;
/// No heap is trusted with more: decoding can triple a line, and a Java array ends at 2 GiB.
const MOST_IN_A_JVM: u64 = 512 * MIB;

/// A system that loads records, and refuses some or dies on them.
#[derive(Debug)]
pub struct Engine {
    name: &'static str,
    pub(super) bound: Bound,
    pub(super) counts: Counts,
    pub(super) framing: OwnFraming,
    pub(super) setting: Option<Setting>,
    source: &'static str,
}

/// The most bytes that an engine takes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Bound {
    Bytes(u64),
    /// One part in `shares` of the heap. The engine does not run on less than `least_heap`.
    Heap {
        shares: u64,
        least_heap: u64,
    },
}

/// How an engine cuts records, where that is not Hadoop's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OwnFraming {
    Lines,
    Csv,
    LfOnly,
}

/// The setting that raises a bound.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub name: &'static str,
    pub spell: fn(u64) -> String,
    /// The greatest value that the engine accepts.
    pub most: u64,
}

/// `clean --resume` compares this text between runs, so it leaves out the function's address.
impl std::fmt::Debug for Setting {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

const fn fixed(name: &'static str, bytes: u64, source: &'static str) -> Engine {
    Engine {
        name,
        bound: Bound::Bytes(bytes),
        counts: Counts::Value,
        framing: OwnFraming::Lines,
        setting: None,
        source,
    }
}

const fn setting(name: &'static str, spell: fn(u64) -> String) -> Option<Setting> {
    Some(Setting {
        name,
        spell,
        most: u64::MAX,
    })
}

static ENGINES: [Engine; 11] = [
    Engine {
        bound: Bound::Heap {
            shares: 32,
            least_heap: 450 * MIB,
        },
        setting: setting("spark.executor.memory", |bytes| format!("{}m", bytes / MIB)),
        ..fixed(
            "spark",
            0,
            "measured on Spark 4.3, with two tasks to a heap",
        )
    },
    Engine {
        bound: Bound::Heap {
            shares: 20,
            least_heap: 256 * MIB,
        },
        setting: setting("mapreduce.map.java.opts", |bytes| {
            format!("-Xmx{}m", bytes / MIB)
        }),
        ..fixed("hadoop", 0, "measured on Hadoop 3.5")
    },
    Engine {
        setting: Some(Setting {
            name: "hive.text.max-line-length",
            spell: |bytes| format!("{bytes}B"),
            most: 1_000_000_000,
        }),
        ..fixed("trino", 104_857_600, "100 MiB in Trino's HiveConfig")
    },
    fixed(
        "athena",
        32_000_000,
        "32 MB a row on Athena's limitations page, read as decimal",
    ),
    Engine {
        counts: Counts::ValueAndGap,
        framing: OwnFraming::Csv,
        setting: setting("max_line_size", |bytes| bytes.to_string()),
        ..fixed(
            "duckdb-csv",
            2_000_000,
            "measured on DuckDB 2.0, which counts the terminator before a row",
        )
    },
    Engine {
        framing: OwnFraming::LfOnly,
        setting: Some(Setting {
            name: "maximum_object_size",
            spell: |bytes| bytes.to_string(),
            most: u32::MAX as u64,
        }),
        ..fixed(
            "duckdb-json",
            16_777_216,
            "measured on DuckDB 2.0, which ends a line at LF alone",
        )
    },
    fixed(
        "bigquery",
        104_857_600,
        "BigQuery's quotas page and error text",
    ),
    fixed(
        "redshift",
        4_000_000,
        "4 MB in Redshift's COPY documentation, read as decimal",
    ),
    Engine {
        counts: Counts::ValueAndTerminator,
        ..fixed(
            "postgres",
            (1 << 30) - (16 << 10),
            "measured on PostgreSQL 15, less room for the widest row's header",
        )
    },
    fixed(
        "snowflake",
        16_777_216,
        "Snowflake's default size of a VARCHAR or a VARIANT",
    ),
    Engine {
        counts: Counts::ValueAndGap,
        ..fixed(
            "strict",
            2_000_000,
            "DuckDB's for CSV, the least of any engine",
        )
    },
];

impl Engine {
    /// Every engine that has rules.
    pub fn all() -> &'static [Engine] {
        &ENGINES
    }

    /// The name that `--engine` and [`FromStr`] take.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Where the limit is known from.
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// Whether the limit follows from the size of a JVM's heap.
    pub fn has_heap(&self) -> bool {
        matches!(self.bound, Bound::Heap { .. })
    }
}

/// Spark.
impl Default for &'static Engine {
    fn default() -> Self {
        &ENGINES[0]
    }
}

impl FromStr for &'static Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        ENGINES
            .iter()
            .find(|engine| engine.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names: Vec<_> = ENGINES.iter().map(Engine::name).collect();
                Error::invalid(format!(
                    "unknown engine {name:?}; choose one of {}",
                    names.join(", ")
                ))
            })
    }
}

impl Bound {
    pub fn bytes(self, heap: u64) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Heap { shares, .. } => (heap / shares).min(MOST_IN_A_JVM),
        }
    }

    /// The smallest value of the engine's setting that allows `bytes`.
    pub fn setting_for(self, bytes: u64) -> Option<u64> {
        match self {
            Self::Bytes(_) => Some(bytes),
            Self::Heap { shares, least_heap } => (bytes <= MOST_IN_A_JVM)
                .then(|| (bytes * shares).next_multiple_of(MIB).max(least_heap)),
        }
    }
}

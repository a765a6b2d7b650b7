//! What the name of a type means.

use crate::{DataType, Grammar, Length};

/// The meanings in PostgreSQL, and of the names that it lacks in the engines that have them.
/// A grammar's own names come first.
const COMMON: &[(&str, DataType)] = &[
    ("boolean|bool", DataType::Boolean),
    ("tinyint", DataType::signed(8)),
    ("smallint|int2|smallserial|serial2", DataType::signed(16)),
    ("integer|int|int4|serial|serial4", DataType::signed(32)),
    ("bigint|int8|bigserial|serial8", DataType::signed(64)),
    ("numeric|decimal|dec", DataType::Numeric),
    ("real|float4", DataType::Float { bits: 32 }),
    (
        "double precision|double|float8|float",
        DataType::Float { bits: 64 },
    ),
    (
        "text|string|varchar|character varying|char varying|nvarchar|bpchar",
        DataType::Text(Length::Any),
    ),
    ("char|character|nchar", DataType::Text(Length::Chars(1))),
    ("date", DataType::Date),
    (
        "time|time without time zone",
        DataType::Time { decimals: 6 },
    ),
    (
        "timestamp|timestamp without time zone|datetime|timestamp_ntz",
        DataType::timestamp(6),
    ),
    (
        "timestamptz|timestamp with time zone|timestamp_ltz",
        DataType::timestamptz(6),
    ),
    ("uuid", DataType::Uuid),
    ("json", DataType::Json { is_binary: false }),
    ("jsonb", DataType::Json { is_binary: true }),
];

impl Grammar {
    /// The type with this name, which is in lower case and lacks the numbers in its brackets.
    pub fn data_type(&self, name: &str, numbers: &[u64]) -> DataType {
        let (name, is_unsigned) = name
            .strip_suffix(" unsigned")
            .map_or((name, false), |name| (name, true));
        let mut all = self.type_names.iter().chain(COMMON);
        let Some((_, bare)) = all.find(|(names, _)| names.split('|').any(|own| own == name)) else {
            return DataType::Other;
        };
        let decimal = |precision: u64, scale: u64| match u16::try_from(precision) {
            Ok(precision) if scale <= precision.into() => DataType::Decimal {
                precision,
                scale: scale as u16,
                is_unsigned,
            },
            _ => DataType::Other,
        };
        match (bare, numbers) {
            (&DataType::Integer { bits, .. }, _) if is_unsigned => DataType::unsigned(bits),
            (
                &DataType::Decimal {
                    precision, scale, ..
                },
                [],
            ) => decimal(precision.into(), scale.into()),
            (DataType::Decimal { .. } | DataType::Numeric, &[precision]) => decimal(precision, 0),
            (DataType::Decimal { .. } | DataType::Numeric, &[precision, scale]) => {
                decimal(precision, scale)
            }
            _ if is_unsigned => DataType::Other,
            (_, []) | (DataType::Integer { .. }, [_]) => bare.clone(),
            (DataType::Float { .. }, &[digits]) => DataType::Float {
                bits: if digits <= 24 { 32 } else { 64 },
            },
            (DataType::Text(_), &[length]) => DataType::Text(match self.text.counts {
                crate::Counts::Nothing => Length::Any,
                crate::Counts::Chars => Length::Chars(length),
                crate::Counts::Bytes => Length::Bytes(length),
            }),
            (DataType::Time { .. }, &[decimals @ ..=9]) => DataType::Time {
                decimals: decimals as u8,
            },
            (&DataType::Timestamp { has_zone, .. }, &[decimals @ ..=9]) => DataType::Timestamp {
                decimals: decimals as u8,
                has_zone,
            },
            _ => DataType::Other,
        }
    }
}

//! What a `CREATE TABLE` says.

use crate::{Collation, Condition};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// Without quotes, and after its schema's name if it has one.
    pub name: Vec<String>,
    pub columns: Vec<Column>,
    pub keys: Vec<Key>,
    pub checks: Vec<Check>,
    /// The constraints that recspan does not test, each as a phrase: "the foreign key on shop".
    pub unchecked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub data_type: DataType,
    /// As the schema spells it.
    pub sql_type: String,
    pub is_nullable: bool,
    pub fill: Fill,
    pub collation: Collation,
    pub repertoire: Repertoire,
}

/// What a column holds when the load leaves it out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Fill {
    #[default]
    Null,
    Constant(String),
    /// Something that is not NULL, such as the time or a sequence's next number.
    Unknown,
    /// MySQL's `AUTO_INCREMENT`, which also takes the place of a NULL or a 0.
    Counter,
    /// It is computed from other columns, and no load can give it.
    Computed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataType {
    Boolean,
    Integer {
        bits: u8,
        is_unsigned: bool,
    },
    Decimal {
        precision: u16,
        scale: u16,
        is_unsigned: bool,
    },
    /// PostgreSQL's bare `numeric`, which keeps every digit.
    Numeric,
    Float {
        bits: u8,
    },
    Text(Length),
    Date,
    /// `decimals` are those of the seconds.
    Time {
        decimals: u8,
    },
    Timestamp {
        decimals: u8,
        has_zone: bool,
    },
    Uuid,
    /// Binary JSON is parsed into values, so it refuses more than the grammar does.
    Json {
        is_binary: bool,
    },
    Enum(Vec<String>),
    /// Its values are not checked.
    Other,
}

/// The most that a text may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Any,
    Chars(u64),
    Bytes(u64),
}

/// The characters that a text may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repertoire {
    Any,
    /// Those of up to three bytes in UTF-8, which leaves out emoji.
    BasicPlane,
    Windows1252,
    Ascii,
}

/// A primary key or a unique one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// Indices into the table's columns.
    pub columns: Vec<usize>,
    /// `NULLS NOT DISTINCT`. Otherwise a key with a NULL in it equals no other.
    pub nulls_are_equal: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The constraint's name, or its SQL if it has none.
    pub name: String,
    pub sql: String,
    pub condition: Condition,
}

impl Table {
    /// Those of a key's columns, with commas between them.
    pub fn names_of(&self, key: &Key) -> String {
        let names: Vec<_> = key
            .columns
            .iter()
            .map(|&column| &self.columns[column].name[..])
            .collect();
        names.join(", ")
    }

    /// The index of the column with this name, or else with this name in another letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        let names = || self.columns.iter().map(|column| &column.name);
        let lowered = name.to_lowercase();
        (names().position(|own| own == name))
            .or_else(|| names().position(|own| own.to_lowercase() == lowered))
    }
}

impl Check {
    /// The indices of those that it reads.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns = Vec::new();
        self.condition.list_columns(&mut columns);
        columns
    }
}

impl Column {
    /// One that may be NULL, and has no default.
    pub fn new(name: impl Into<String>, data_type: DataType, sql_type: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            data_type,
            sql_type: sql_type.into(),
            is_nullable: true,
            fill: Fill::Null,
            collation: Collation::default(),
            repertoire: Repertoire::Any,
        }
    }

    /// Whether a load that leaves it out fails.
    pub fn is_required(&self) -> bool {
        !self.is_nullable && self.fill == Fill::Null
    }
}

impl DataType {
    pub const fn signed(bits: u8) -> Self {
        Self::Integer {
            bits,
            is_unsigned: false,
        }
    }

    pub const fn unsigned(bits: u8) -> Self {
        Self::Integer {
            bits,
            is_unsigned: true,
        }
    }

    pub const fn decimal(precision: u16, scale: u16) -> Self {
        Self::Decimal {
            precision,
            scale,
            is_unsigned: false,
        }
    }

    pub const fn timestamp(decimals: u8) -> Self {
        Self::Timestamp {
            decimals,
            has_zone: false,
        }
    }

    pub const fn timestamptz(decimals: u8) -> Self {
        Self::Timestamp {
            decimals,
            has_zone: true,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Self::Integer { .. } | Self::Decimal { .. } | Self::Numeric | Self::Float { .. }
        )
    }

    pub fn has_date(&self) -> bool {
        matches!(self, Self::Date | Self::Timestamp { .. })
    }
}

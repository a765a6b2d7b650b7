//! A row's key in a few bytes, which are equal for keys that the engine finds equal.

use twox_hash::XxHash3_128;

use crate::{Key, Number, Table, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Digest {
    /// The key is one whole number.
    Integer(i64),
    /// Of any other key. An array, since a `u128` would double the size.
    Hash([u64; 2]),
}

/// Keeps its buffer from row to row.
#[derive(Default)]
pub struct KeyEncoder(Vec<u8>);

impl KeyEncoder {
    /// For a row that has an entry for each column of the table. `None` if it equals no other.
    pub fn digest(&mut self, key: &Key, table: &Table, row: &[Option<Value>]) -> Option<Digest> {
        if let [only] = key.columns[..]
            && let Some(Value::Number(Number::Short { units, scale: 0 })) = row[only]
            && let Ok(integer) = i64::try_from(units)
        {
            return Some(Digest::Integer(integer));
        }
        self.0.clear();
        for &column in &key.columns {
            // A column has one scale, or else the least that each value needs, so equal numbers
            // have equal parts.
            match &row[column] {
                None if key.nulls_are_equal => self.add(0, &[]),
                None => return None,
                Some(Value::Boolean(value)) => self.add(1, &[u8::from(*value)]),
                Some(Value::Number(Number::Short { units, scale })) => {
                    self.add(2, &units.to_le_bytes());
                    self.0.extend(scale.to_le_bytes());
                }
                Some(Value::Number(Number::Long {
                    is_negative,
                    digits,
                    magnitude,
                })) => {
                    self.add(3 + u8::from(*is_negative), digits);
                    self.0.extend(magnitude.to_le_bytes());
                }
                Some(Value::Float(value)) if value.is_nan() => self.add(5, &[]),
                // Adding zero turns -0 into 0.
                Some(Value::Float(value)) => self.add(6, &(value + 0.0).to_le_bytes()),
                Some(Value::Text(text)) => self.add(7, &table.columns[column].collation.fold(text)),
                Some(Value::Moment(value)) => self.add(8, &value.to_le_bytes()),
                Some(Value::Uuid(value)) => self.add(9, &value.to_le_bytes()),
            }
        }
        let hash = XxHash3_128::oneshot(&self.0);
        Some(Digest::Hash([hash as u64, (hash >> 64) as u64]))
    }

    fn add(&mut self, tag: u8, bytes: &[u8]) {
        self.0.push(tag);
        self.0.extend((bytes.len() as u32).to_le_bytes());
        self.0.extend_from_slice(bytes);
    }
}

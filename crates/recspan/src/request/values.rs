//! The types of option values, and how each is read from text.

use std::ffi::{OsStr, OsString};
use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use crate::content::encoding_named;
use crate::{Codec, Encoding, Engine, FieldLimit, FindingKind, MaxRejects, Selection, Unit};

/// One value of an option.
pub(super) trait Value: Sized {
    /// Whether it is any bytes, which the command line spells with escapes.
    const IS_LITERAL: bool = false;
    /// Whether an error must not repeat it.
    const IS_SECRET: bool = false;

    /// The error is the cause alone, without the option or the text.
    fn parse(text: &OsStr) -> Result<Self, String>;

    /// All values, if they are a closed list.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

/// A byte count. Bare letters are binary, as in Hadoop.
pub(super) type Size = Bytes<u64>;
pub(super) type PositiveSize = Bytes<NonZeroU64>;

#[derive(Clone, Copy)]
pub(super) struct Bytes<T>(pub T);

/// Any bytes.
pub(super) struct Literal(pub Vec<u8>);

/// One byte.
#[derive(Clone, Copy)]
pub(super) struct Character(pub u8);

/// A key and its value.
pub(super) struct HadoopSetting(pub String, pub String);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PlannerName {
    Mapreduce,
    Mapred,
    Spark,
}

/// Implements [`Value`] for types that are read from UTF-8 by a function.
macro_rules! parsed {
    ($($value:ty => $parse:expr;)*) => {$(
        impl Value for $value {
            fn parse(text: &OsStr) -> Result<Self, String> {
                let parse: fn(&str) -> Result<Self, String> = $parse;
                parse(utf8(text)?)
            }
        }
    )*};
}

/// Implements [`Value`] for types that are chosen by name, in any case, from `(name, value)` pairs.
macro_rules! chosen {
    ($($value:ty => $pairs:expr;)*) => {$(
        impl Value for $value {
            fn parse(text: &OsStr) -> Result<Self, String> {
                let found = $pairs.into_iter().find(|(name, _)| text.eq_ignore_ascii_case(name));
                found
                    .map(|(_, value)| value)
                    .ok_or_else(|| format!("choose one of {}", Self::choices().join(", ")))
            }

            fn choices() -> Vec<&'static str> {
                $pairs.into_iter().map(|(name, _)| name).collect()
            }
        }
    )*};
}

parsed! {
    String => |text| Ok(text.to_owned());
    u64 => count;
    usize => |text| usize::try_from(count(text)?).map_err(|error| error.to_string());
    NonZeroU64 => |text| NonZeroU64::new(count(text)?).ok_or_else(|| "it must be at least 1".into());
    NonZeroUsize => |text| NonZeroU64::parse(text.as_ref())?.try_into().map_err(|_| "it is too large".into());
    Size => |text| size(text).map(Bytes);
    PositiveSize => |text| NonZeroU64::new(size(text)?).map(Bytes).ok_or_else(|| "it must be at least 1 byte".into());
    Duration => seconds;
    MaxRejects => |text| text.parse().map_err(|error: crate::Error| error.message);
    Selection => split;
    FieldLimit => field_limit;
    EncodingLabel => encoding_label;
    Rename => rename;
}

chosen! {
    bool => [("true", true), ("false", false)];
    Unit => [("bytes", Unit::Bytes), ("chars", Unit::Chars)];
    PlannerName => [("mapreduce", Self::Mapreduce), ("mapred", Self::Mapred), ("spark", Self::Spark)];
    Codec => Codec::ALL.iter().map(|&codec| (codec.name(), codec));
    &'static Engine => Engine::all().iter().map(|engine| (engine.name(), engine));
    FindingKind => FindingKind::ALL.iter().map(|&kind| (kind.name(), kind));
}

impl Value for OsString {
    fn parse(text: &OsStr) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl Value for Literal {
    const IS_LITERAL: bool = true;

    fn parse(text: &OsStr) -> Result<Self, String> {
        Ok(Self(text.as_encoded_bytes().to_vec()))
    }
}

impl Value for Character {
    const IS_LITERAL: bool = true;

    fn parse(text: &OsStr) -> Result<Self, String> {
        match *text.as_encoded_bytes() {
            [byte] => Ok(Self(byte)),
            _ => Err(r"give one ASCII character or one byte, such as ';', '\t' or '\xfe'".into()),
        }
    }
}

impl Value for HadoopSetting {
    const IS_SECRET: bool = true;

    fn parse(text: &OsStr) -> Result<Self, String> {
        let (key, value) = utf8(text)?
            .split_once('=')
            .ok_or("a Hadoop setting is KEY=VALUE")?;
        Ok(Self(key.to_owned(), value.to_owned()))
    }
}

fn utf8(text: &OsStr) -> Result<&str, String> {
    text.to_str().ok_or_else(|| "it is not UTF-8".into())
}

/// A whole number, which may be grouped as tables print it: `34,426,520`.
fn count(text: &str) -> Result<u64, String> {
    let (first, groups) = text.split_once(',').unwrap_or((text, ""));
    let is_grouped =
        (1..=3).contains(&first.len()) && groups.split(',').all(|group| group.len() == 3);
    let digits = if is_grouped {
        &text.replace(',', "")
    } else {
        text
    };
    digits
        .parse()
        .map_err(|_| "give a whole number that is not negative and fits in 64 bits".into())
}

fn size(text: &str) -> Result<u64, String> {
    // With a suffix, a comma could as well be a decimal one.
    if text.contains(',')
        && let Ok(bytes) = count(text)
    {
        return Ok(bytes);
    }
    let (number, suffix) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len()),
    );
    let suffix = suffix.trim_start().to_ascii_lowercase();
    let power = |letter: &u8| {
        b"kmgtp"
            .iter()
            .position(|known| known == letter)
            .map(|index| index as u32 + 1)
    };
    let unit = match suffix.as_bytes() {
        [] | [b'b'] => Some(1),
        [letter] | [letter, b'i', b'b'] => power(letter).map(|power| 1024_u128.pow(power)),
        [letter, b'b'] => power(letter).map(|power| 1000_u128.pow(power)),
        _ => None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}").parse::<u128>().ok();
    let (Some(unit), Some(digits), Some(scale)) =
        (unit, digits, 10_u128.checked_pow(fraction.len() as u32))
    else {
        return Err("a size is a number of bytes, or has a suffix: 4096, 128m and 1.5GiB are binary, 2MB is decimal".into());
    };
    let scaled = digits.saturating_mul(unit);
    let bytes = u64::try_from(scaled / scale).map_err(|_| "this size does not fit in 64 bits")?;
    if scaled % scale == 0 {
        Ok(bytes)
    } else {
        Err("this is not a whole number of bytes".into())
    }
}

fn split(text: &str) -> Result<Selection, String> {
    let (start, length) = text
        .split_once('+')
        .ok_or("a split is START+LENGTH, such as 134217728+134217728")?;
    Ok(Selection::Split {
        start: size(start)?,
        length: size(length)?,
    })
}

fn field_limit(text: &str) -> Result<FieldLimit, String> {
    // A column's name may hold `=`, and a size cannot.
    match text.rsplit_once('=') {
        Some(("", _)) => Err("name a column before the =, or give the size alone".into()),
        Some((column, length)) => Ok(FieldLimit::new(Some(column.to_owned()), size(length)?)),
        None => Ok(FieldLimit::new(None, size(text)?)),
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "give a number of seconds above 0, up to 86400".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_suffixes_are_binary_and_si_ones_decimal() {
        let sizes = ["0", "128m", "128M", "1KiB", "2MB", "1kB", "1.5g", "7 b"]
            .map(|text| size(text).unwrap());
        assert_eq!(
            sizes,
            [0, 128 << 20, 128 << 20, 1024, 2_000_000, 1000, 3 << 29, 7]
        );
        for wrong in ["", "m", "-1", "1x", "1.5", "1.2.3", "16777216t", "1e3", "é"] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn numbers_can_be_copied_from_a_table() {
        assert_eq!(
            (size("34,426,520"), count("1,000")),
            (Ok(34_426_520), Ok(1000))
        );
        for wrong in ["1,5", "1,500k", ",100", "1234,567", "1,000,", "1,,000"] {
            assert!(size(wrong).is_err() && count(wrong).is_err(), "{wrong}");
        }
    }
}

/// Any encoding that `convert` reads, and the same among those that a loader can be told.
#[derive(Clone, Debug)]
pub(super) struct EncodingLabel(pub String, pub Option<Encoding>);

fn encoding_label(text: &str) -> Result<EncodingLabel, String> {
    match text.parse::<Encoding>() {
        Ok(own) => Ok(EncodingLabel(own.name().to_owned(), Some(own))),
        Err(_) => encoding_named(text).map(|_| EncodingLabel(text.to_owned(), None)),
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rename(pub String, pub String);

fn rename(text: &str) -> Result<Rename, String> {
    let names = text.rsplit_once('=').filter(|(_, new)| !new.is_empty());
    let rename = names.map(|(old, new)| Rename(old.to_owned(), new.to_owned()));
    rename.ok_or_else(|| "give the name in the file and the new one, as in Ort=town".to_owned())
}

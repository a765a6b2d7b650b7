//! The stored form of a summary: `RSUM`, a version byte, the summary in postcard, and a
//! little-endian CRC-32 of all that.
//!
//! Postcard writes fields by position. Version 1 did so with its four measurements too. Version 2
//! writes each part and its setting under a tag, so a new part needs no new version. Any other
//! change does, with a reader for the old one and a new fixture. Version 3 has a dialect with a
//! style and a long separator, and no list of misplaced quotes.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::overlong::OverlongRecords;
use super::parts::{Parts, Tagged, tagged};
use super::tally::Tally;
use super::{Lane, Measure, Overlong, Reading, Summary};
use crate::{Dialect, Framing, Invalid, QuoteStyle, State};

const MAGIC: &[u8] = b"RSUM";
const VERSION: u8 = 3;
const OVERLONG_TAG: u8 = 4;

impl Summary {
    /// The stored form, which every later release opens.
    pub fn to_bytes<'a>(&'a self) -> Vec<u8> {
        let measure = &self.measure;
        let stored = |tally: &'a Tally| (tally, tally.parts.to_tagged(measure));
        let readings = self.readings.iter();
        let readings = readings.map(|one| (one.entry, one.lead.as_ref().map(stored), one.lane));
        let lanes = self.lanes.iter().map(|one| (one.exit, stored(&one.tally)));
        let body = (
            (&measure.framing, measure.unit, measure.trim_padding),
            measure.tagged_settings(),
            (self.offset, self.bytes, &self.opening),
            readings.collect::<Vec<_>>(),
            lanes.collect::<Vec<_>>(),
        );
        let header = [MAGIC, &[VERSION]].concat();
        let mut bytes = postcard::to_extend(&body, header).expect("a Vec takes any summary");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Opens what [`Self::to_bytes`] gave, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Invalid> {
        let damaged = || Invalid::new("the summary is damaged; scan its range again");
        let (content, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let mut reader = match content.strip_prefix(MAGIC) {
            Some(&[version @ 1..=VERSION, ref rest @ ..]) => Reader { version, rest },
            Some([version, ..]) => {
                return Err(Invalid::new(format!(
                    "the summary has format version {version}, and this release reads up to {VERSION}; upgrade recspan"
                )));
            }
            _ => return Err(Invalid::new("these bytes are not a recspan summary")),
        };
        if crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        reader.summary().ok_or_else(damaged)
    }
}

/// As the bytes of the stored form.
impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bytes().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Summary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&Vec::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

struct Reader<'a> {
    version: u8,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn take<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let value;
        (value, self.rest) = postcard::take_from_bytes(self.rest).ok()?;
        Some(value)
    }

    fn framing(&mut self) -> Option<Framing> {
        if self.version > 2 {
            return self.take();
        }
        let (boundary, dialect): (_, Option<(u8, u8, Option<u8>)>) = self.take()?;
        let dialect = dialect.map(|(separator, quote, escape)| Dialect {
            separator: separator.into(),
            quote,
            escape,
            style: QuoteStyle::Strict,
        });
        Some(Framing { boundary, dialect })
    }

    fn summary(&mut self) -> Option<Summary> {
        let mut measure = Measure::new(self.framing()?.validate().ok()?);
        (measure.unit, measure.trim_padding) = self.take()?;
        match self.version {
            1 => (measure.top, measure.flag_longer_than) = self.take()?,
            _ => measure = measure.with_settings(&self.take()?)?,
        }
        let (offset, bytes, opening) = self.take()?;
        // A few stored bytes can stand for a large tally, so their number is bounded first.
        let states = State::all(&measure.framing).len();
        let mut readings = Vec::new();
        for _ in 0..self.take().filter(|&count| count <= states)? {
            let (entry, has_lead) = self.take()?;
            let lead = if has_lead { Some(self.tally()?) } else { None };
            let lane = self.take()?;
            readings.push(Reading { entry, lead, lane });
        }
        let mut lanes = Vec::new();
        for _ in 0..self.take().filter(|&count| count <= states)? {
            let (exit, tally) = (self.take()?, self.tally()?);
            lanes.push(Lane { exit, tally });
        }
        let lanes_exist = readings.iter().all(|reading| reading.lane < lanes.len());
        lanes_exist.then_some(Summary {
            measure,
            offset,
            bytes,
            opening,
            readings,
            lanes,
        })
    }

    fn tally(&mut self) -> Option<Tally> {
        let mut tally: Tally = self.take()?;
        let parts = &mut tally.parts;
        if self.version == 1 {
            (parts.lengths, parts.longest, parts.terminators) = self.take()?;
            parts.overlong = without_quotes(self.take()?);
            return Some(tally);
        }
        let mut stored: Tagged = self.take()?;
        for part in &mut stored {
            if self.version == 2 && part.0 == OVERLONG_TAG {
                *part = tagged(part.0, &without_quotes(postcard::from_bytes(&part.1).ok()?));
            }
        }
        *parts = Parts::from_tagged(&stored)?;
        Some(tally)
    }
}

/// What versions 1 and 2 list among the overlong records.
#[derive(Deserialize)]
#[expect(dead_code, reason = "the places of quotes are only passed over")]
enum Listed {
    Overlong(Overlong),
    QuoteInField(u64, u64),
    TextAfterQuote(u64, u64, Option<u64>),
    UnclosedQuote(u64, u64),
}

fn without_quotes(stored: (Vec<Listed>, usize, u64, Option<u64>)) -> OverlongRecords {
    let (listed, memory, count, _last_opening_quote) = stored;
    let list = listed.into_iter().filter_map(|listed| match listed {
        Listed::Overlong(record) => Some(record),
        _ => None,
    });
    OverlongRecords {
        list: list.collect(),
        memory,
        count,
    }
}

//! Keys in any order, as 96 bits of their digests. Among 100 million keys, the chance that two
//! share those is under one in 10^13.
//!
//! A key takes under 32 bytes at all times: the table is in many parts, which grow one at a time
//! and by a quarter.

use recspan_types::Digest;

use super::Place;

const PARTS: usize = 256;
const FIRST_SLOTS: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Slot {
    hash: u64,
    more: u32,
    place: Place,
}

#[derive(Clone, Default)]
struct Part {
    /// For each slot, 0 if it is empty, and else some bits of its key. A search reads only these
    /// until one matches, and they stay in the cache where the slots cannot.
    tags: Vec<u8>,
    slots: Vec<Slot>,
    filled: usize,
}

#[derive(Default)]
pub(super) struct Hashed(Vec<Part>);

/// An integer is only stirred, by SplitMix64's reversible steps, so no two of them are confused.
fn bits(digest: Digest) -> (u64, u32) {
    match digest {
        Digest::Hash([hash, more]) => (hash, more as u32),
        Digest::Integer(integer) => {
            let stir =
                |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
            (
                stir(
                    stir(
                        stir(integer as u64, 30, 0xbf58_476d_1ce4_e5b9),
                        27,
                        0x94d0_49bb_1331_11eb,
                    ),
                    31,
                    1,
                ),
                0,
            )
        }
    }
}

impl Hashed {
    pub fn find(&self, digest: Digest) -> Option<Place> {
        let (hash, more) = bits(digest);
        let part = self
            .0
            .get(hash as usize % PARTS)
            .filter(|part| part.filled > 0)?;
        let at = part.slot_for(hash, more);
        (part.tags[at] != 0).then(|| part.slots[at].place)
    }

    /// Has the processor fetch the memory of many keys at once, where a search waits for each.
    pub fn fetch(&self, digests: impl Iterator<Item = Digest>) {
        let mut read = 0;
        for (hash, _) in digests.map(bits) {
            if let Some(part) = self
                .0
                .get(hash as usize % PARTS)
                .filter(|part| part.filled > 0)
            {
                let at = part.home_of(hash);
                read ^= u32::from(part.tags[at]) ^ part.slots[at].more;
            }
        }
        std::hint::black_box(read);
    }

    /// The key must be new.
    pub fn insert(&mut self, digest: Digest, place: Place) {
        let (hash, more) = bits(digest);
        if self.0.is_empty() {
            self.0.resize(PARTS, Part::default());
        }
        let part = &mut self.0[hash as usize % PARTS];
        if part.filled * 20 >= part.slots.len() * 17 {
            let larger = (part.slots.len() * 5 / 4).max(FIRST_SLOTS);
            let tags = std::mem::replace(&mut part.tags, vec![0; larger]);
            let slots = std::mem::replace(&mut part.slots, vec![Slot::default(); larger]);
            let filled = tags.into_iter().zip(slots).filter(|(tag, _)| *tag != 0);
            filled.for_each(|(_, slot)| part.put(slot));
        }
        part.put(Slot { hash, more, place });
        part.filled += 1;
    }
}

fn tag_of(hash: u64) -> u8 {
    ((hash >> 8) as u8).max(1)
}

impl Part {
    fn home_of(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.tags.len() as u128) >> 64) as usize
    }

    /// The slot that has the key, or the empty one where it belongs.
    fn slot_for(&self, hash: u64, more: u32) -> usize {
        let (mut at, tag) = (self.home_of(hash), tag_of(hash));
        let has_key = |slot: Slot| (slot.hash, slot.more) == (hash, more);
        while self.tags[at] != 0 && !(self.tags[at] == tag && has_key(self.slots[at])) {
            at = if at + 1 == self.tags.len() { 0 } else { at + 1 };
        }
        at
    }

    fn put(&mut self, slot: Slot) {
        let at = self.slot_for(slot.hash, slot.more);
        (self.tags[at], self.slots[at]) = (tag_of(slot.hash), slot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_is_found_and_takes_under_32_bytes() {
        let (mut keys, digest) = (Hashed::default(), |place: u64| {
            Digest::Integer(-2 * place as i64)
        });
        for place in 1..=100_000 {
            assert_eq!(keys.find(digest(place)), None);
            keys.insert(digest(place), place);
            if place > 10_000 && place % 1000 == 0 {
                let bytes: usize = keys
                    .0
                    .iter()
                    .map(|part| size_of_val(&part.slots[..]) + part.tags.len())
                    .sum();
                assert!(bytes < 32 * place as usize);
            }
        }
        assert!((1..=100_000).all(|place| keys.find(digest(place)) == Some(place)));
    }
}

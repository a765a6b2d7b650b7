//! Keys in any order, as 96 bits of their digests. Among 100 million keys, the chance that two
//! share those is under one in 10^13.
//!
//! A key takes under 32 bytes at all times: the table is in many parts, which grow one at a time
//! and by a quarter.

use recspan_types::Digest;

use super::Place;

const PARTS: usize = 256;
const FIRST_SLOTS: usize = 16;

/// It is empty if its place is 0.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Slot {
    hash: u64,
    more: u32,
    place: Place,
}

#[derive(Clone, Default)]
struct Part {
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
        Some(part.slots[part.slot_for(hash, more)].place).filter(|&place| place != 0)
    }

    /// The key must be new.
    pub fn insert(&mut self, digest: Digest, place: Place) {
        let (hash, more) = bits(digest);
        self.0.resize(PARTS, Part::default());
        let part = &mut self.0[hash as usize % PARTS];
        if part.filled * 20 >= part.slots.len() * 17 {
            let larger = vec![Slot::default(); (part.slots.len() * 5 / 4).max(FIRST_SLOTS)];
            let old = std::mem::replace(&mut part.slots, larger);
            old.into_iter()
                .filter(|slot| slot.place != 0)
                .for_each(|slot| part.put(slot));
        }
        part.put(Slot { hash, more, place });
        part.filled += 1;
    }
}

impl Part {
    /// The slot that has the key, or the empty one where it belongs.
    fn slot_for(&self, hash: u64, more: u32) -> usize {
        let mut at = ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize;
        while let slot = self.slots[at]
            && slot.place != 0
            && (slot.hash, slot.more) != (hash, more)
        {
            at = if at + 1 == self.slots.len() {
                0
            } else {
                at + 1
            };
        }
        at
    }

    fn put(&mut self, slot: Slot) {
        let at = self.slot_for(slot.hash, slot.more);
        self.slots[at] = slot;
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
                let bytes: usize = keys.0.iter().map(|part| size_of_val(&part.slots[..])).sum();
                assert!(bytes < 32 * place as usize);
            }
        }
        assert!((1..=100_000).all(|place| keys.find(digest(place)) == Some(place)));
    }
}

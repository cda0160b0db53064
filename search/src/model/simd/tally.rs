//! Finds each move's best operands: the search's busiest loop.

use super::planes::{granted, with_loaded};
use super::{Bytes, dispatched};
use crate::model::content::bits;

/// Rows are tallied eight at a time, one to each word of a register.
const BLOCK: usize = 8;

/// For each row (a move's byte map), the values that grant most wishes as its first operand and as
/// its second. A wish is a label that would put a result byte right if it stood in some place.
#[derive(Debug, PartialEq)]
pub(crate) struct Tally {
    /// The bytes that each row takes from each operand. Rows that fill up a block take none.
    takes: Vec<[Bytes; 2]>,
    /// For each value, the bytes where each row grants a wish.
    granted: Vec<Bytes>,
    /// For each block of rows: counting every byte, then only bytes that are not right yet; and for
    /// each operand. An entry is a count shifted left by 8, plus the slot of its value.
    best: Vec<[[Bytes; 2]; 2]>,
}

impl Tally {
    /// `seconds` has the bytes that each row takes from its second operand.
    pub fn new(seconds: &[u64]) -> Self {
        let sides = |block: &[u64]| {
            [u64::MAX, 0].map(|flip| Bytes::from_words(block.iter().map(|second| second ^ flip)))
        };
        let takes = Vec::from_iter(seconds.chunks(BLOCK).map(sides));
        Self { best: vec![[[Bytes([0; 64]); 2]; 2]; takes.len()], granted: Vec::new(), takes }
    }

    /// The room that one value's permutations take.
    pub fn stride(&self) -> usize {
        BLOCK * self.takes.len()
    }

    /// The row's best operands, and the wishes that they grant. One that grants none is left out.
    pub fn row(&self, only_new: bool, row: usize) -> ([u8; 2], u32) {
        let sides = &self.best[row / BLOCK][usize::from(only_new)];
        let [first, second] = [sides[0].word(row % BLOCK), sides[1].word(row % BLOCK)];
        let or_else = |best: u64, other: u64| if best >> 8 == 0 { other } else { best } as u8;
        let operand = or_else(first, second);
        ([operand, or_else(second, operand.into())], ((first >> 8) + (second >> 8)) as u32)
    }
}

dispatched! {
    /// Tallies the `allowed` values. `permuted` has each value as each row permutes it.
    fn tally_rows<V>(permuted: &[Bytes], allowed: u64, planes: &[Bytes], needed: u64, tally: &mut Tally) -> () {
        let (blocks, permuted) = (tally.takes.len(), permuted.as_chunks::<BLOCK>().0);
        tally.granted.resize(tally.granted.len().max(permuted.len()), Bytes([0; 64]));
        // Masks leave the comparisons one by one, and are read back eight at a time only later.
        with_loaded!(planes => for value in bits(allowed) {
            let masks = &mut tally.granted[value * blocks..][..blocks];
            for (masks, held) in masks.iter_mut().zip(&permuted[value * blocks..]) {
                for (mask, held) in masks.0.as_chunks_mut().0.iter_mut().zip(held) {
                    *mask = granted(V::load(held), &planes).to_le_bytes();
                }
            }
        });
        let allowed = if planes.is_empty() { 0 } else { allowed };
        let new = V::load(&Bytes::from_words([!needed; BLOCK]));
        for (block, (best, takes)) in tally.best.iter_mut().zip(&tally.takes).enumerate() {
            let (takes, mut most) = ([V::load(&takes[0]), V::load(&takes[1])], [[V::splat(0); 2]; 2]);
            for value in bits(allowed) {
                let masks = V::load(&tally.granted[value * blocks + block]);
                for side in 0..2 {
                    let taken = masks.and(takes[side]);
                    most[0][side] = most[0][side].keep_most_ones(taken, value as u8);
                    most[1][side] = most[1][side].keep_most_ones(taken.and(new), value as u8);
                }
            }
            for (best, most) in best.iter_mut().zip(most) {
                *best = [most[0].store(), most[1].store()];
            }
        }
    }

    /// Lists the rows whose best operands grant more than `least` wishes, with how many they do.
    fn rows_above<V>(tally: &Tally, only_new: bool, least: u32, found: &mut Vec<(u64, u32)>) -> () {
        found.clear();
        for (block, best) in tally.best.iter().enumerate() {
            let [firsts, seconds] = &best[usize::from(only_new)];
            for row in bits(V::load(firsts).counts_above(V::load(seconds), least).into()) {
                let count = (firsts.word(row) >> 8) + (seconds.word(row) >> 8);
                found.push((count, (BLOCK * block + row) as u32));
            }
        }
    }
}

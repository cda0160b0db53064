//! Vectors for any CPU, eight bytes at a time in ordinary words.

use std::array;

use super::{Bytes, Vector};

const ONES: u64 = 0x0101_0101_0101_0101;
const LOW_BITS: u64 = 0x7f * ONES;

/// The top bit of each byte that is not zero.
#[inline(always)]
fn nonzero(word: u64) -> u64 {
    (((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS
}

impl Vector for Bytes {
    #[inline(always)]
    fn load(bytes: &Bytes) -> Self {
        *bytes
    }

    #[inline(always)]
    fn store(self) -> Bytes {
        self
    }

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        Self([byte; 64])
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u64 {
        let mut different = 0;
        for index in 0..8 {
            let tops = nonzero(self.word(index) ^ other.word(index));
            // The product lines the eight top bits up in its highest byte.
            different |= (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * index);
        }
        !different
    }

    #[inline(always)]
    fn blend(self, other: Self, mask: u64) -> Self {
        let mut blended = self;
        for (index, chunk) in blended.0.as_chunks_mut().0.iter_mut().enumerate() {
            let one_bit_each = ((mask >> (8 * index) & 0xff) * ONES) & 0x8040_2010_0804_0201;
            let taken = (nonzero(one_bit_each) >> 7) * 0xff;
            *chunk = (self.word(index) & !taken | other.word(index) & taken).to_le_bytes();
        }
        blended
    }

    #[inline(always)]
    fn gather(self, index: Self) -> Self {
        let taken: [u8; 64] = array::from_fn(|byte| self.0[usize::from(index.0[byte] & 63)]);
        Self(array::from_fn(|byte| if index.0[byte] < 128 { taken[byte] } else { index.0[byte] }))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self::from_words((0..8).map(|index| self.word(index) & other.word(index)))
    }

    #[inline(always)]
    fn keep_most_ones(self, masks: Self, tag: u8) -> Self {
        let entry = |index| masks.word(index).count_ones() << 8 | u32::from(tag);
        Self::from_words((0..8).map(|index| entry(index).max(self.word(index) as u32).into()))
    }

    #[inline(always)]
    fn counts_above(self, other: Self, least: u32) -> u8 {
        let count = |index| (self.word(index) >> 8) + (other.word(index) >> 8);
        (0..8).fold(0, |above, index| above | u8::from(count(index) > least.into()) << index)
    }
}

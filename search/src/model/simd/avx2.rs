//! Vectors as two AVX2 registers. Only code that was entered after detecting AVX2 names this type.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Bytes, Vector};

#[derive(Clone, Copy)]
pub(super) struct Avx2([__m256i; 2]);

#[inline]
#[target_feature(enable = "avx2")]
fn equal_half(a: __m256i, b: __m256i) -> u64 {
    u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)) as u32)
}

#[inline]
#[target_feature(enable = "avx2")]
fn blend_half(a: __m256i, b: __m256i, mask: u32) -> __m256i {
    const ONES: i64 = 0x0101_0101_0101_0101;
    let byte_of_mask = _mm256_setr_epi64x(0, ONES, 2 * ONES, 3 * ONES);
    let bit_of_byte = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
    let spread = _mm256_shuffle_epi8(_mm256_set1_epi32(mask as i32), byte_of_mask);
    _mm256_blendv_epi8(a, b, _mm256_cmpeq_epi8(_mm256_and_si256(spread, bit_of_byte), bit_of_byte))
}

#[inline]
#[target_feature(enable = "avx2")]
fn gather_half([low, high]: [__m256i; 2], index: __m256i) -> __m256i {
    // A byte shuffle reaches 16 bytes, and gives zero for a negative index. So each quarter of the
    // table is applied as its difference from the one before, to the indices that reach it.
    // Blends would do too, but LLVM makes scalar code of a blend's mask that it hoists from a loop.
    let first = |table| _mm256_permute2x128_si256::<0x00>(table, table);
    let second = |table| _mm256_permute2x128_si256::<0x11>(table, table);
    let quarters = [first(low), second(low), first(high), second(high)];
    let copied = _mm256_min_epi8(index, _mm256_setzero_si256());
    let mut taken = _mm256_xor_si256(copied, _mm256_shuffle_epi8(quarters[0], index));
    for quarter in 1..4 {
        let difference = _mm256_xor_si256(quarters[quarter - 1], quarters[quarter]);
        let within = _mm256_subs_epi8(index, _mm256_set1_epi8(16 * quarter as i8));
        taken = _mm256_xor_si256(taken, _mm256_shuffle_epi8(difference, within));
    }
    taken
}

#[inline]
#[target_feature(enable = "avx2")]
fn keep_most_half(most: __m256i, masks: __m256i, tag: u8) -> __m256i {
    let ones =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    let in_nibble =
        |bytes| _mm256_shuffle_epi8(ones, _mm256_and_si256(bytes, _mm256_set1_epi8(15)));
    let in_byte = _mm256_add_epi8(in_nibble(masks), in_nibble(_mm256_srli_epi16::<4>(masks)));
    let counts = _mm256_slli_epi64::<8>(_mm256_sad_epu8(in_byte, _mm256_setzero_si256()));
    _mm256_max_epu32(most, _mm256_or_si256(counts, _mm256_set1_epi64x(tag.into())))
}

#[inline]
#[target_feature(enable = "avx2")]
fn above_half(a: __m256i, b: __m256i, least: u32) -> u8 {
    let counts = _mm256_add_epi64(_mm256_srli_epi64::<8>(a), _mm256_srli_epi64::<8>(b));
    let above = _mm256_cmpgt_epi64(counts, _mm256_set1_epi64x(least.into()));
    _mm256_movemask_pd(_mm256_castsi256_pd(above)) as u8
}

impl Vector for Avx2 {
    #[inline(always)]
    fn load(bytes: &Bytes) -> Self {
        // SAFETY: both types are 64 bytes in which every bit pattern is valid.
        Self(unsafe { transmute::<[u8; 64], [__m256i; 2]>(bytes.0) })
    }

    #[inline(always)]
    fn store(self) -> Bytes {
        // SAFETY: both types are 64 bytes in which every bit pattern is valid.
        Bytes(unsafe { transmute::<[__m256i; 2], [u8; 64]>(self.0) })
    }

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        // SAFETY: AVX2 was detected.
        Self([unsafe { _mm256_set1_epi8(byte as i8) }; 2])
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u64 {
        // SAFETY: AVX2 was detected.
        unsafe { equal_half(self.0[0], other.0[0]) | equal_half(self.0[1], other.0[1]) << 32 }
    }

    #[inline(always)]
    fn blend(self, other: Self, mask: u64) -> Self {
        // SAFETY: AVX2 was detected.
        Self(unsafe {
            [
                blend_half(self.0[0], other.0[0], mask as u32),
                blend_half(self.0[1], other.0[1], (mask >> 32) as u32),
            ]
        })
    }

    #[inline(always)]
    fn gather(self, index: Self) -> Self {
        // SAFETY: AVX2 was detected.
        Self(unsafe { [gather_half(self.0, index.0[0]), gather_half(self.0, index.0[1])] })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.0, other.0);
        // SAFETY: AVX2 was detected.
        Self(unsafe { [_mm256_and_si256(a, c), _mm256_and_si256(b, d)] })
    }

    #[inline(always)]
    fn keep_most_ones(self, masks: Self, tag: u8) -> Self {
        let ([a, b], [c, d]) = (self.0, masks.0);
        // SAFETY: AVX2 was detected.
        Self(unsafe { [keep_most_half(a, c, tag), keep_most_half(b, d, tag)] })
    }

    #[inline(always)]
    fn counts_above(self, other: Self, least: u32) -> u8 {
        let ([a, b], [c, d]) = (self.0, other.0);
        // SAFETY: AVX2 was detected.
        unsafe { above_half(a, c, least) | above_half(b, d, least) << 4 }
    }
}

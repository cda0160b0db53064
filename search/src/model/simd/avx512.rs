//! Vectors as one AVX-512 register. Only code that was entered after detecting AVX-512 BW, and
//! VBMI and VPOPCNTDQ if the parameter says so, names this type.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Bytes, Vector};

#[derive(Clone, Copy)]
pub(super) struct Avx512<const VBMI: bool>(__m512i);

/// VBMI's byte permute, from byte shuffles of each 16-byte quarter of the table.
#[inline]
#[target_feature(enable = "avx512bw")]
fn permute_by_quarters(table: __m512i, index: __m512i) -> __m512i {
    let odd = _mm512_test_epi8_mask(index, _mm512_set1_epi8(16));
    let upper = _mm512_test_epi8_mask(index, _mm512_set1_epi8(32));
    let half = |first, second| {
        _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(first, index), odd, second, index)
    };
    _mm512_mask_blend_epi8(
        upper,
        half(
            _mm512_shuffle_i32x4::<0x00>(table, table),
            _mm512_shuffle_i32x4::<0x55>(table, table),
        ),
        half(
            _mm512_shuffle_i32x4::<0xaa>(table, table),
            _mm512_shuffle_i32x4::<0xff>(table, table),
        ),
    )
}

/// The ones in each word, without VPOPCNTDQ.
#[inline]
#[target_feature(enable = "avx512bw")]
fn ones_by_nibbles(words: __m512i) -> __m512i {
    let ones =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    let in_nibble =
        |bytes| _mm512_shuffle_epi8(ones, _mm512_and_si512(bytes, _mm512_set1_epi8(15)));
    let in_byte = _mm512_add_epi8(in_nibble(words), in_nibble(_mm512_srli_epi16::<4>(words)));
    _mm512_sad_epu8(in_byte, _mm512_setzero_si512())
}

impl<const VBMI: bool> Vector for Avx512<VBMI> {
    #[inline(always)]
    fn load(bytes: &Bytes) -> Self {
        // SAFETY: both types are 64 bytes in which every bit pattern is valid.
        Self(unsafe { transmute::<[u8; 64], __m512i>(bytes.0) })
    }

    #[inline(always)]
    fn store(self) -> Bytes {
        // SAFETY: both types are 64 bytes in which every bit pattern is valid.
        Bytes(unsafe { transmute::<__m512i, [u8; 64]>(self.0) })
    }

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        // SAFETY: AVX-512 BW was detected.
        Self(unsafe { _mm512_set1_epi8(byte as i8) })
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u64 {
        // SAFETY: AVX-512 BW was detected.
        unsafe { _mm512_cmpeq_epi8_mask(self.0, other.0) }
    }

    #[inline(always)]
    fn blend(self, other: Self, mask: u64) -> Self {
        // SAFETY: AVX-512 BW was detected.
        Self(unsafe { _mm512_mask_blend_epi8(mask, self.0, other.0) })
    }

    #[inline(always)]
    fn gather(self, index: Self) -> Self {
        // SAFETY: AVX-512 BW was detected, and so was VBMI where its instruction is reached.
        unsafe {
            let taken = match VBMI {
                true => _mm512_permutexvar_epi8(index.0, self.0),
                false => permute_by_quarters(self.0, index.0),
            };
            Self(_mm512_mask_blend_epi8(_mm512_movepi8_mask(index.0), taken, index.0))
        }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: AVX-512 BW was detected.
        Self(unsafe { _mm512_and_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn keep_most_ones(self, masks: Self, tag: u8) -> Self {
        // SAFETY: AVX-512 BW was detected, and so was VPOPCNTDQ where its instruction is reached.
        unsafe {
            let ones = if VBMI { _mm512_popcnt_epi64(masks.0) } else { ones_by_nibbles(masks.0) };
            let entry =
                _mm512_or_si512(_mm512_slli_epi64::<8>(ones), _mm512_set1_epi64(tag.into()));
            Self(_mm512_max_epu32(self.0, entry))
        }
    }

    #[inline(always)]
    fn counts_above(self, other: Self, least: u32) -> u8 {
        // SAFETY: AVX-512 BW was detected.
        unsafe {
            let counts =
                _mm512_add_epi64(_mm512_srli_epi64::<8>(self.0), _mm512_srli_epi64::<8>(other.0));
            _mm512_cmpgt_epu64_mask(counts, _mm512_set1_epi64(least.into()))
        }
    }
}

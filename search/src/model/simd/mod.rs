//! The inner loops. Each is written once over [`Vector`], and compiled for every instruction set.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod kernels;
mod planes;
mod portable;
mod tally;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use tally::Tally;

/// One register's worth of bytes. A narrower target uses the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(64))]
pub(crate) struct Bytes(pub [u8; 64]);

impl Bytes {
    /// Words that are not given are zero.
    #[inline(always)]
    fn from_words(words: impl IntoIterator<Item = u64>) -> Self {
        let mut bytes = Self([0; 64]);
        for (chunk, word) in bytes.0.as_chunks_mut().0.iter_mut().zip(words) {
            *chunk = word.to_le_bytes();
        }
        bytes
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[index])
    }
}

/// Holds [`Bytes`] in the host's registers. Masks have one bit for each byte.
trait Vector: Copy {
    fn load(bytes: &Bytes) -> Self;
    fn store(self) -> Bytes;
    fn splat(byte: u8) -> Self;
    fn equal(self, other: Self) -> u64;
    /// `other` where the mask is set, else `self`.
    fn blend(self, other: Self, mask: u64) -> Self;
    /// Byte i is `self[index[i]]` for an index below 64. An index from 128 up is itself copied.
    fn gather(self, index: Self) -> Self;
    fn and(self, other: Self) -> Self;
    /// Each 64-bit word is `count << 8 + tag`. Gives, word by word, the greater of `self` and the
    /// entry made from `tag` and the number of set bits in `masks`.
    fn keep_most_ones(self, masks: Self, tag: u8) -> Self;
    /// The words, one bit each, whose two counts add up to more than `least`.
    fn counts_above(self, other: Self, least: u32) -> u8;
}

/// The host instructions that a search runs on. All give the same results.
///
/// Holding one proves that this CPU has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx512Vbmi,
}

impl Simd {
    /// What this CPU has, from the portable code to the fastest.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let tuned = {
            use std::arch::is_x86_feature_detected as has;
            let avx2 = has!("avx2") && has!("popcnt");
            let avx512 = avx2 && has!("avx512bw");
            let vbmi = avx512 && has!("avx512vbmi") && has!("avx512vpopcntdq");
            [(avx2, Level::Avx2), (avx512, Level::Avx512), (vbmi, Level::Avx512Vbmi)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let tuned = [];
        let levels = [(true, Level::Portable)].into_iter().chain(tuned);
        levels.filter(|&(present, _)| present).map(|(_, level)| Self(level)).collect()
    }

    pub fn fastest() -> Self {
        Self::available().pop().unwrap_or(Self(Level::Portable))
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "AVX-512 BW",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512Vbmi => "AVX-512 VBMI",
        })
    }
}

/// Makes each function, generic over a [`Vector`] named `V`, a method of [`Simd`].
macro_rules! dispatched {
    ($($(#[$doc:meta])* fn $name:ident<$v:ident>($($arg:ident: $type:ty),*) -> $result:ty $body:block)*) => {
        impl super::Simd {$(
            $(#[$doc])*
            #[inline]
            pub(crate) fn $name(self, $($arg: $type),*) -> $result {
                #[inline(always)]
                #[allow(clippy::extra_unused_type_parameters)]
                fn generic<$v: super::Vector>($($arg: $type),*) -> $result $body

                #[inline(never)]
                fn portable($($arg: $type),*) -> $result {
                    generic::<super::Bytes>($($arg),*)
                }
                #[cfg(target_arch = "x86_64")]
                #[target_feature(enable = "avx2,popcnt")]
                fn avx2($($arg: $type),*) -> $result {
                    generic::<super::avx2::Avx2>($($arg),*)
                }
                #[cfg(target_arch = "x86_64")]
                #[target_feature(enable = "avx512bw,popcnt")]
                fn avx512($($arg: $type),*) -> $result {
                    generic::<super::avx512::Avx512<false>>($($arg),*)
                }
                #[cfg(target_arch = "x86_64")]
                #[target_feature(enable = "avx512bw,avx512vbmi,avx512vpopcntdq,popcnt")]
                fn vbmi($($arg: $type),*) -> $result {
                    generic::<super::avx512::Avx512<true>>($($arg),*)
                }

                match self.0 {
                    super::Level::Portable => portable($($arg),*),
                    #[cfg(target_arch = "x86_64")]
                    // SAFETY: this level is only made after detecting AVX2 and POPCNT.
                    super::Level::Avx2 => unsafe { avx2($($arg),*) },
                    #[cfg(target_arch = "x86_64")]
                    // SAFETY: this level is only made after detecting AVX-512 BW too.
                    super::Level::Avx512 => unsafe { avx512($($arg),*) },
                    #[cfg(target_arch = "x86_64")]
                    // SAFETY: this level is only made after detecting VBMI and VPOPCNTDQ too.
                    super::Level::Avx512Vbmi => unsafe { vbmi($($arg),*) },
                }
            }
        )*}
    };
}
use dispatched;

//! The search's inner loops against a loop that only permutes and compares.
#![allow(unsafe_code)]

use std::hint::black_box;

use rand::seq::SliceRandom;

use crate::cases::seeded;
use crate::content::Content;
use crate::simd::{Bytes, Simd, Tally};
use crate::timed;

/// About as many as there are moves that keep half a register's bytes.
const ROWS: usize = 128;
const VALUES: usize = 3;

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn bare_avx512(value: &Bytes, rows: &[Bytes], wanted: &Bytes) -> u64 {
    use std::arch::x86_64::{__m512i, _mm512_cmpeq_epi8_mask, _mm512_permutexvar_epi8};
    // SAFETY: both types are 64 bytes in which every bit pattern is valid.
    let load = |bytes: &Bytes| unsafe { std::mem::transmute::<[u8; 64], __m512i>(bytes.0) };
    let (value, wanted, mut sum) = (load(value), load(wanted), 0u64);
    for row in rows {
        let permuted = _mm512_permutexvar_epi8(load(row), value);
        sum = sum.wrapping_add(_mm512_cmpeq_epi8_mask(permuted, wanted));
    }
    sum
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn bare_avx2(value: &Bytes, rows: &[Bytes], wanted: &Bytes) -> u64 {
    use std::arch::x86_64::*;
    // SAFETY: both types are 64 bytes in which every bit pattern is valid.
    let halves = |bytes: &Bytes| unsafe { std::mem::transmute::<[u8; 64], [__m256i; 2]>(bytes.0) };
    // SAFETY: as above.
    let quarters = unsafe { std::mem::transmute::<[u8; 64], [__m128i; 4]>(value.0) };
    let [a, b, c, d] = quarters.map(|quarter| _mm256_broadcastsi128_si256(quarter));
    let compare = |index, wanted| {
        let from = |low, high| {
            let (low, high) = (_mm256_shuffle_epi8(low, index), _mm256_shuffle_epi8(high, index));
            _mm256_blendv_epi8(low, high, _mm256_slli_epi16::<3>(index))
        };
        let permuted = _mm256_blendv_epi8(from(a, b), from(c, d), _mm256_slli_epi16::<2>(index));
        u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(permuted, wanted)) as u32)
    };
    let (wanted, mut sum) = (halves(wanted), 0u64);
    for row in rows {
        let [low, high] = halves(row);
        sum = sum.wrapping_add(compare(low, wanted[0]) | compare(high, wanted[1]) << 32);
    }
    sum
}

type Bare = fn(&Bytes, &[Bytes], &Bytes) -> u64;

fn bare_loop() -> Option<Bare> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi") {
        // SAFETY: both features were just detected.
        return Some(|value, rows, wanted| unsafe { bare_avx512(value, rows, wanted) });
    } else if is_x86_feature_detected!("avx2") {
        // SAFETY: the feature was just detected.
        return Some(|value, rows, wanted| unsafe { bare_avx2(value, rows, wanted) });
    }
    None
}

/// Millions of registers compared a second, at best.
fn rate<T>(compared: usize, mut pass: impl FnMut() -> T) -> f64 {
    const PASSES: usize = 20_000;
    let round = |_| timed(|| (0..PASSES).for_each(|_| drop(black_box(pass())))).0;
    (compared * PASSES) as f64 / (0..15).map(round).fold(f64::MAX, f64::min) / 1e6
}

pub fn against_bare() {
    let Some(bare) = bare_loop() else { return println!("the bare loop needs AVX2") };
    let (simd, rng) = (Simd::fastest(), &mut seeded(1));
    println!("on {simd}");
    let mut shuffled = |_| {
        let mut bytes = Content::source(0).at;
        bytes.0.shuffle(rng);
        bytes
    };
    let (rows, value, wanted) =
        (Vec::from_iter((0..ROWS).map(&mut shuffled)), shuffled(0), shuffled(0));
    let (moved, rows) = (Vec::from_iter((0..VALUES * ROWS).map(shuffled)), black_box(&rows));
    let plainly = |row: &Bytes| {
        let is_equal = |byte: usize| value.0[usize::from(row.0[byte])] == wanted.0[byte];
        (0..64).map(|byte| u64::from(is_equal(byte)) << byte).sum()
    };
    assert_eq!(bare(&value, rows, &wanted), rows.iter().map(plainly).fold(0, u64::wrapping_add));

    let (mut found, mut tally) = (Vec::new(), Tally::new(&[u64::MAX << 32; ROWS]));
    let (pool, mut kept) = ([0, 1, 2].map(Content::source), [(0, 0); ROWS]);
    let goal = Content { at: wanted, ..pool[0] };
    let bare = rate(ROWS, || bare(&value, black_box(rows), &wanted));
    let chains = || simd.granting_rows(&value, black_box(rows), &[wanted], u64::MAX, 8, &mut found);
    let grafts =
        || simd.tally_rows(black_box(&moved), (1 << VALUES) - 1, &[wanted], 0xff, &mut tally);
    let pieces = || simd.matching_rows(black_box(rows), &wanted, 2, &mut kept);
    let capacity = || simd.most_matched(&pool, black_box(rows), &goal);
    for (name, rate) in [
        ("bare permute and compare", bare),
        ("chains of moves", rate(ROWS, chains)),
        ("grafts", rate(VALUES * ROWS, grafts)),
        ("pieces of a cover", rate(ROWS, pieces)),
        // Its labels take two registers.
        ("exhaustion's filter", rate(2 * pool.len() * ROWS, capacity)),
    ] {
        println!("{name:26}{rate:7.0} million registers/s: {:.2}", rate / bare);
    }
}

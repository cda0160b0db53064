//! Every tuned kernel against its portable twin, and the portable code against plain loops.

use std::array::from_fn;
use std::fmt::Debug;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Bytes, Simd, Tally, Vector};
use crate::model::content::{ANY, Content, UNKNOWN, ZERO};

const ROUNDS: u64 = 300;

/// Bytes below `values`, and now and then a special one. Few values make matches common.
fn plane(rng: &mut ChaCha8Rng, values: u8) -> Bytes {
    Bytes(from_fn(|_| match rng.random_range(0..24) {
        special @ ..3 => [ZERO, UNKNOWN, ANY][special],
        _ => rng.random_range(0..values),
    }))
}

fn planes(rng: &mut ChaCha8Rng, count: usize, values: u8) -> Vec<Bytes> {
    (0..count).map(|_| plane(rng, values)).collect()
}

fn content(rng: &mut ChaCha8Rng) -> Content {
    Content { at: plane(rng, 3), from: plane(rng, 2) }
}

fn agree<T: PartialEq + Debug>(kernels: impl Fn(Simd, &mut ChaCha8Rng) -> T) {
    let levels = Simd::available();
    for seed in 0..ROUNDS {
        let run = |simd| kernels(simd, &mut ChaCha8Rng::seed_from_u64(seed));
        let portable = run(levels[0]);
        levels[1..].iter().for_each(|&simd| assert_eq!(run(simd), portable, "{simd}, seed {seed}"));
    }
}

#[test]
fn portable_vectors_do_what_plain_loops_do() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..ROUNDS {
        let (a, b, index, mask) =
            (plane(rng, 3), plane(rng, 3), plane(rng, 64), rng.random::<u64>());
        assert_eq!(a.equal(b), (0..64).map(|i| u64::from(a.0[i] == b.0[i]) << i).sum::<u64>());
        assert_eq!(a.blend(b, mask).0, from_fn(|i| [a, b][(mask >> i & 1) as usize].0[i]));
        let table = Bytes(rng.random());
        assert_eq!(
            table.gather(index).0,
            index.0.map(|i| *table.0.get(usize::from(i)).unwrap_or(&i))
        );
    }
}

#[test]
fn a_tally_counts_what_plain_loops_do() {
    let (simd, rng) = (Simd::available()[0], &mut ChaCha8Rng::seed_from_u64(1));
    for only_new in [false, true].repeat(20) {
        let seconds = Vec::from_iter((0..11).map(|_| rng.random::<u64>()));
        let (mut tally, needed, mut found) =
            (Tally::new(&seconds), rng.random::<u64>(), Vec::new());
        let (permuted, wishes) = (planes(rng, 3 * tally.stride(), 4), planes(rng, 2, 4));
        let count = |row: usize, value: usize, side: u64| {
            let held = permuted[value * 16 + row].0;
            let is_counted =
                |&i: &usize| seconds[row] >> i & 1 == side && !(only_new && needed >> i & 1 == 1);
            (0..64)
                .filter(is_counted)
                .filter(|&i| wishes.iter().any(|plane| plane.0[i] == held[i]))
                .count() as u64
        };
        let best = |row| (0..2).map(|side| count(row, 0, side).max(count(row, 2, side))).sum();
        let expected = (0..11).map(|row| (best(row), row as u32)).filter(|&(count, _)| count > 14);
        simd.tally_rows(&permuted, 0b101, &wishes, needed, &mut tally);
        simd.rows_above(&tally, only_new, 14, &mut found);
        assert_eq!(found, Vec::from_iter(expected));
    }
}

#[test]
fn kernels_on_contents_agree() {
    agree(|simd, rng| {
        let ([a, b, c], rows, mask) = (from_fn(|_| content(rng)), planes(rng, 5, 64), rng.random());
        (
            [simd.same(&a, &b), simd.find(&a.at, 1), simd.permuted_same(&a, &rows[0], &b)],
            (simd.permuted_mask(mask, &rows[0]), simd.most_matched(&[a, b], &rows, &c)),
            simd.locate(&[a, b], from_fn(|position| c.label(position))),
            [
                simd.blend(&a, &b, mask),
                simd.permute(&a, &b, &rows[0], mask),
                simd.permute(&a, &b, &rows[0], 0),
            ],
            simd.permuted_goal(&a, &rows[0]),
        )
    });
}

#[test]
fn kernels_that_choose_pieces_agree() {
    agree(|simd, rng| {
        let (rows, wanted, open) = (planes(rng, 21, 4), plane(rng, 4), rng.random::<[u64; 2]>());
        let (mut masks, mut found) = (vec![0; rows.len()], vec![(0, 0); rows.len()]);
        simd.compare_rows(&rows, &wanted, &mut masks);
        let count = simd.matching_rows(&rows, &wanted, 12, &mut found);
        found.truncate(count);
        let widest = simd.widest(&mut found, open[0], 6);
        (simd.widest_pair([&masks[1..], &masks], open), masks, count, widest, found)
    });
}

#[test]
fn kernels_on_planes_agree() {
    agree(|simd, rng| {
        let ([a, mut b], index, mask) = (from_fn(|_| plane(rng, 4)), plane(rng, 64), rng.random());
        (
            [simd.equal_planes(&a, &b), simd.pushed(&a, mask, &index, &b)],
            [simd.blend_planes(&a, &b, mask), simd.permute_planes(&a, &b, &index, mask)],
            simd.pulled(&a, mask, &index),
            (simd.overwrite(&mut b, &a, mask), b),
        )
    });
}

#[test]
fn kernels_that_scan_rows_agree() {
    agree(|simd, rng| {
        let (count, layers) = (rng.random_range(1..30), rng.random_range(1..=4));
        let (rows, values, wishes) =
            (planes(rng, count, 64), planes(rng, 3, 64), planes(rng, layers, 64));
        let mut tally = Tally::new(&(0..count).map(|_| rng.random()).collect::<Vec<u64>>());
        let mut permuted = vec![rows[0]; values.len() * tally.stride()];
        for (value, permuted) in values.iter().zip(permuted.chunks_mut(tally.stride())) {
            simd.permute_by_rows(value, &rows, permuted);
        }
        simd.tally_rows(&permuted, rng.random_range(1..8), &wishes, rng.random(), &mut tally);
        let mut found: [Vec<_>; 3] = Default::default();
        simd.rows_above(&tally, false, 3, &mut found[0]);
        simd.rows_above(&tally, true, 1, &mut found[1]);
        simd.granting_rows(&values[0], &rows, &wishes, rng.random(), 1, &mut found[2]);
        (permuted, tally, found)
    });
}

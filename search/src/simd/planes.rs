//! What the search does to labels of a single plane.

use super::{Bytes, Vector, dispatched};
use crate::content::{ANY, bits};

/// Rows are tallied eight at a time, which compilers turn into vector code.
type Block = [u64; 8];

/// For each row, the values that grant most wishes as its first operand and as its second.
#[derive(Debug, PartialEq)]
pub(crate) struct Tally {
    rows: usize,
    /// The bytes that each row takes from its second operand.
    seconds: Vec<Block>,
    granted: Vec<Block>,
    /// Counting every byte, then only those not needed. Each entry is a count, above a value's place.
    best: Vec<[[Block; 2]; 2]>,
}

impl Tally {
    pub fn new(seconds: &[u64]) -> Self {
        let granted = vec![Block::default(); seconds.len().div_ceil(8)];
        let mut padded = granted.clone();
        padded.as_flattened_mut()[..seconds.len()].copy_from_slice(seconds);
        Self {
            rows: seconds.len(),
            seconds: padded,
            best: vec![Default::default(); granted.len()],
            granted,
        }
    }

    /// The row's best operands, and the wishes that they grant. One that grants none is left out.
    pub fn row(&self, only_new: bool, row: usize) -> ([u8; 2], u32) {
        let [first, second] =
            self.best[row / 8][usize::from(only_new)].each_ref().map(|side| side[row % 8]);
        let or_else = |best: u64, other: u64| if best >> 8 == 0 { other } else { best } as u8;
        let operand = or_else(first, second);
        ([operand, or_else(second, operand.into())], ((first >> 8) + (second >> 8)) as u32)
    }
}

/// Where the value holds the label of any plane.
#[inline(always)]
fn granted<V: Vector, const N: usize>(value: V, planes: &[V; N]) -> u64 {
    let mut mask = 0;
    for plane in planes {
        mask |= value.equal(*plane);
    }
    mask
}

/// Evaluates `$body` with from one to four planes held in registers.
macro_rules! with_loaded {
    ($planes:ident => $body:expr) => {
        match $planes {
            [] => {}
            [a] => {
                let $planes = [V::load(a)];
                $body
            }
            [a, b] => {
                let $planes = [V::load(a), V::load(b)];
                $body
            }
            [a, b, rest @ ..] => {
                let $planes =
                    [V::load(a), V::load(b), V::load(&rest[0]), V::load(&rest[rest.len() - 1])];
                $body
            }
        }
    };
}

dispatched! {
    fn equal_planes<V>(a: &Bytes, b: &Bytes) -> u64 {
        V::load(a).equal(V::load(b))
    }

    /// `b` where the mask is set, else `a`.
    fn blend_planes<V>(a: &Bytes, b: &Bytes, mask: u64) -> Bytes {
        V::load(a).blend(V::load(b), mask).store()
    }

    /// Writes the labels where the mask is set, and says where the plane then equals them.
    fn overwrite<V>(plane: &mut Bytes, labels: &Bytes, mask: u64) -> u64 {
        let written = V::load(plane).blend(V::load(labels), mask);
        *plane = written.store();
        written.equal(V::load(labels))
    }

    /// Byte i is byte `index[i]` of `b` where the mask is set, else of `a`.
    fn permute_planes<V>(a: &Bytes, b: &Bytes, index: &Bytes, mask: u64) -> Bytes {
        let index = V::load(index);
        V::load(a).gather(index).blend(V::load(b).gather(index), mask).store()
    }

    /// Permutes the labels in the mask, and says where they are then.
    fn pulled<V>(labels: &Bytes, mask: u64, index: &Bytes) -> (Bytes, u64) {
        let moved = V::splat(ANY).blend(V::load(labels), mask).gather(V::load(index));
        (moved.store(), !moved.equal(V::splat(ANY)))
    }

    /// Where the labels in the mask, permuted, are those of `wanted`.
    fn pushed<V>(labels: &Bytes, mask: u64, index: &Bytes, wanted: &Bytes) -> u64 {
        V::splat(ANY).blend(V::load(labels), mask).gather(V::load(index)).equal(V::load(wanted))
    }

    /// Writes the value as each row permutes it.
    fn permute_by_rows<V>(value: &Bytes, rows: &[Bytes], permuted: &mut [Bytes]) -> () {
        let value = V::load(value);
        for (row, result) in rows.iter().zip(permuted) {
            *result = value.gather(V::load(row)).store();
        }
    }

    /// Lists the rows that permute the value to hold a plane's label in more than `least` of the
    /// `open` bytes, with all the bytes where they do.
    fn granting_rows<V>(value: &Bytes, rows: &[Bytes], planes: &[Bytes], open: u64, least: u32, found: &mut Vec<(u64, u32)>) -> () {
        let value = V::load(value);
        found.clear();
        with_loaded!(planes => for (number, row) in rows.iter().enumerate() {
            let mask = granted(value.gather(V::load(row)), &planes);
            if (mask & open).count_ones() > least {
                std::hint::cold_path();
                found.push((mask, number as u32));
            }
        });
    }

    /// Tallies the `allowed` values. `permuted` has each value as each row permutes it.
    fn tally_rows<V>(permuted: &[Bytes], allowed: u64, planes: &[Bytes], needed: u64, tally: &mut Tally) -> () {
        tally.best.fill(Default::default());
        for value in bits(allowed) {
            let held = &permuted[value * tally.rows..][..tally.rows];
            with_loaded!(planes => for (mask, held) in tally.granted.as_flattened_mut().iter_mut().zip(held) {
                *mask = granted(V::load(held), &planes);
            });
            for ((best, &masks), &seconds) in tally.best.iter_mut().zip(&tally.granted).zip(&tally.seconds) {
                for ([firsts, others], counted) in best.iter_mut().zip([u64::MAX, !needed]) {
                    let entry = |mask: u64| u64::from((mask & counted).count_ones()) << 8 | value as u64;
                    for row in 0..8 {
                        firsts[row] = firsts[row].max(entry(masks[row] & !seconds[row]));
                        others[row] = others[row].max(entry(masks[row] & seconds[row]));
                    }
                }
            }
        }
    }

    /// Lists the rows whose best operands grant more than `least` wishes, with how many they do.
    fn rows_above<V>(tally: &Tally, only_new: bool, least: u32, found: &mut Vec<(u64, u32)>) -> () {
        found.clear();
        for (block, best) in tally.best.iter().enumerate() {
            let [firsts, seconds] = &best[usize::from(only_new)];
            let count = |row: usize| (firsts[row] >> 8) + (seconds[row] >> 8);
            let mut above = 0;
            for row in 0..8 {
                above |= u64::from(count(row) > least.into()) << row;
            }
            for row in bits(above) {
                found.push((count(row), (8 * block + row) as u32));
            }
        }
    }
}

//! What the search does to labels of a single plane.

use super::{Bytes, Vector, dispatched};
use crate::model::content::ANY;

/// Where the value holds the label of any plane.
#[inline(always)]
pub(super) fn granted<V: Vector, const N: usize>(value: V, planes: &[V; N]) -> u64 {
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
pub(super) use with_loaded;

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
}

//! What the search does to whole registers of labels.

use super::{Bytes, Vector, dispatched};
use crate::model::content::{ANY, Content, Goal, Label};

#[inline(always)]
fn planes<V: Vector>(content: &Content) -> [V; 2] {
    [V::load(&content.at), V::load(&content.from)]
}

#[inline(always)]
fn gathered<V: Vector>(content: &Content, index: &Bytes) -> [V; 2] {
    let ([at, from], index) = (planes::<V>(content), V::load(index));
    [at.gather(index), from.gather(index)]
}

#[inline(always)]
fn agreement<V: Vector>(a: [V; 2], b: [V; 2]) -> u64 {
    a[0].equal(b[0]) & a[1].equal(b[1])
}

#[inline(always)]
fn blended<V: Vector>(a: [V; 2], b: [V; 2], mask: u64) -> Content {
    Content { at: a[0].blend(b[0], mask).store(), from: a[1].blend(b[1], mask).store() }
}

dispatched! {
    /// Where two contents hold the same label.
    fn same<V>(a: &Content, b: &Content) -> u64 {
        agreement::<V>(planes(a), planes(b))
    }

    /// Where a plane holds a byte.
    fn find<V>(plane: &Bytes, byte: u8) -> u64 {
        V::load(plane).equal(V::splat(byte))
    }

    /// Where any of the contents holds each of three labels.
    fn locate<V>(contents: &[Content], labels: [Label; 3]) -> [u64; 3] {
        let mut places = [0; 3];
        for (place, label) in places.iter_mut().zip(labels) {
            let wanted = [V::splat(label.at), V::splat(label.from)];
            for content in contents {
                *place |= agreement::<V>(planes(content), wanted);
            }
        }
        places
    }

    /// `b` where the mask is set, else `a`.
    fn blend<V>(a: &Content, b: &Content, mask: u64) -> Content {
        blended::<V>(planes(a), planes(b), mask)
    }

    /// Byte i is byte `index[i]` of `b` where the mask is set, else of `a`.
    fn permute<V>(a: &Content, b: &Content, index: &Bytes, mask: u64) -> Content {
        let first = gathered::<V>(a, index);
        blended::<V>(first, if mask == 0 { first } else { gathered(b, index) }, mask)
    }

    /// Where `value`, permuted, holds the labels of `wanted`.
    fn permuted_same<V>(value: &Content, index: &Bytes, wanted: &Content) -> u64 {
        agreement::<V>(gathered(value, index), planes(wanted))
    }

    /// The most bytes of `wanted` that one row gets right, if each may come from any of the values.
    fn most_matched<V>(values: &[Content], rows: &[Bytes], wanted: &Content) -> u32 {
        let (wanted, mut most) = (planes::<V>(wanted), 0);
        for row in rows {
            let mut matched = 0;
            for value in values {
                matched |= agreement::<V>(gathered(value, row), wanted);
            }
            most = most.max(matched.count_ones());
        }
        most
    }

    /// The goal whose byte i is byte `index[i]` of `wanted`.
    fn permuted_goal<V>(wanted: &Content, index: &Bytes) -> Goal {
        let [at, from] = gathered::<V>(wanted, index);
        let cared = !at.equal(V::splat(ANY));
        Goal { wanted: Content { at: at.store(), from: from.store() }, cared }
    }

    /// Bit i is bit `index[i]` of the mask.
    fn permuted_mask<V>(mask: u64, index: &Bytes) -> u64 {
        let one = V::splat(1);
        V::splat(0).blend(one, mask).gather(V::load(index)).equal(one)
    }

    /// Writes where each row equals the plane.
    fn compare_rows<V>(rows: &[Bytes], plane: &Bytes, masks: &mut [u64]) -> () {
        let plane = V::load(plane);
        for (row, mask) in rows.iter().zip(masks) {
            *mask = V::load(row).equal(plane);
        }
    }

    /// Lists the rows that equal the plane in more than `least` bytes, and where. Gives their count.
    fn matching_rows<V>(rows: &[Bytes], plane: &Bytes, least: u32, found: &mut [(u64, u32)]) -> usize {
        let (plane, mut count) = (V::load(plane), 0);
        for (number, row) in rows.iter().enumerate() {
            let mask = V::load(row).equal(plane);
            found[count] = (mask, number as u32);
            count += usize::from(mask.count_ones() > least);
        }
        count
    }

    /// Drops the masks with at most `least` bits in `open`, and gives the first that has most.
    fn widest<V>(masks: &mut Vec<(u64, u32)>, open: u64, least: u32) -> Option<(u64, u32)> {
        let (mut kept, mut best) = (0, 0);
        let entries = masks.as_mut_slice();
        for index in 0..entries.len() {
            let entry = entries[index];
            let gain = (entry.0 & open).count_ones();
            entries[kept] = entry;
            best = best.max(gain << 24 | (0xff_ffff - kept as u32));
            kept += usize::from(gain > least);
        }
        masks.truncate(kept);
        masks.get(0xff_ffff - (best & 0xff_ffff) as usize).copied()
    }

    /// The first index at which the two lists together have most bits in their open sets.
    fn widest_pair<V>(masks: [&[u64]; 2], open: [u64; 2]) -> usize {
        let mut best = 0;
        for (index, (a, b)) in masks[0].iter().zip(masks[1]).enumerate() {
            let gain = (a & open[0]).count_ones() + (b & open[1]).count_ones();
            best = best.max(gain << 24 | (0xff_ffff - index as u32));
        }
        0xff_ffff - (best & 0xff_ffff) as usize
    }
}

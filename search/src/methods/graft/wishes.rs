//! What a draft asks of the value on some of its edges.

use super::draft::Node;
use crate::model::content::ANY;
use crate::model::simd::{Bytes, Simd};
use crate::model::task::Context;

/// Bytes can reach the result by several ways, so one place can have several wishes.
const MOST_PLANES: usize = 4;

#[derive(Clone)]
pub(super) struct Wishes {
    /// The bytes that reach the result and are right. Their labels are in the first plane.
    pub needed: u64,
    /// At every other place, labels that would put a byte of the result right.
    planes: [Bytes; MOST_PLANES],
    places: [u64; MOST_PLANES],
}

impl Wishes {
    pub const NONE: Self =
        Self { needed: 0, planes: [Bytes([ANY; 64]); MOST_PLANES], places: [0; MOST_PLANES] };

    pub fn planes(&self) -> &[Bytes] {
        &self.planes[..self.places.iter().rposition(|&at| at != 0).map_or(0, |last| last + 1)]
    }

    /// The places that have a wish.
    pub fn open(&self) -> u64 {
        self.places[0] & !self.needed
    }

    pub fn clear(&mut self) {
        for (plane, places) in
            self.planes.iter_mut().zip(&mut self.places).filter(|(_, at)| **at != 0)
        {
            (*plane, *places) = (Bytes([ANY; 64]), 0);
        }
        self.needed = 0;
    }

    /// Takes those bytes as needed. No wish may have been added yet.
    pub fn need(&mut self, simd: Simd, labels: &Bytes, at: u64) {
        if at != 0 {
            simd.overwrite(&mut self.planes[0], labels, at);
            self.needed |= at;
            self.places[0] |= at;
        }
    }

    pub fn wish(&mut self, simd: Simd, labels: &Bytes, at: u64) {
        let mut left = at & !self.needed;
        for (plane, places) in self.planes.iter_mut().zip(&mut self.places) {
            if left == 0 {
                return;
            }
            let free = left & !*places;
            *places |= free;
            left &= !simd.overwrite(plane, labels, free);
        }
    }

    /// Becomes all that the others ask of one value.
    pub fn unite<'a>(&mut self, simd: Simd, others: impl Iterator<Item = &'a Self> + Clone) {
        self.clear();
        others.clone().for_each(|other| self.need(simd, &other.planes[0], other.needed));
        for other in others {
            other.layers().for_each(|(labels, at)| self.wish(simd, labels, at));
        }
    }

    /// Becomes what `node` asks of one operand, when `above` is asked of it.
    pub fn pull(&mut self, context: Context, node: &Node, side: usize, above: &Self) {
        let Context { machine, simd, .. } = context;
        self.clear();
        let Some(step) = node.step.map(|id| &machine.moves[usize::from(id)]) else {
            self.need(simd, &above.planes[0], node.taken[side]);
            return above.layers().for_each(|(labels, at)| self.wish(simd, labels, at));
        };
        if step.takes[side] != 0 {
            let (labels, at) = step.pull(simd, &above.planes[0], above.needed, side);
            self.need(simd, &labels, at);
            for (labels, at) in above.layers() {
                let (labels, at) = step.pull(simd, labels, at, side);
                self.wish(simd, &labels, at);
            }
        }
    }

    fn layers(&self) -> impl Iterator<Item = (&Bytes, u64)> {
        let places = self.places.iter().map(|at| at & !self.needed);
        self.planes.iter().zip(places).filter(|&(_, at)| at != 0)
    }
}

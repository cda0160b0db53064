//! Sets a draft's selects so that wanted bytes get through: first come, first served.

use super::draft::{NODE_ROOM, Node, Slot};
use super::labelling::Labelling;
use crate::model::content::ZERO;
use crate::model::simd::Bytes;

pub(super) struct Router<'a> {
    labelling: &'a Labelling<'a>,
    nodes: &'a [Node],
    /// The nodes' new `taken`.
    pub taken: [[u64; 2]; NODE_ROOM],
    /// Whether a byte may take a side of a select that the node's own `taken` does not give it.
    pub is_free: bool,
}

impl<'a> Router<'a> {
    pub fn new(labelling: &'a Labelling, nodes: &'a [Node]) -> Self {
        Self { labelling, nodes, taken: [[0; 2]; NODE_ROOM], is_free: false }
    }

    /// Makes the slot hold the labels in as many `open` bytes as it can, and says in which.
    pub fn claim(&mut self, slot: Slot, labels: &Bytes, open: u64) -> u64 {
        let (machine, simd) = (self.labelling.context.machine, self.labelling.context.simd);
        if open == 0 {
            return 0;
        }

        let Some(index) = self.labelling.node_at(slot) else {
            return open & simd.equal_planes(&self.labelling.leaves[usize::from(slot)], labels);
        };
        let (node, mut met) = (self.nodes[index], 0);
        let step = node.step.map(|id| &machine.moves[usize::from(id)]);
        for side in 0..2 {
            let got = match step {
                Some(step) if open & step.takes[side] == 0 => 0,
                Some(step) => {
                    let (asked, at) = step.pull(simd, labels, open, side);
                    let given = self.claim(node.args[side], &asked, at);
                    open & step.takes[side] & simd.pushed(&asked, given, &step.index, labels)
                }
                None => {
                    let allowed = if self.is_free { u64::MAX } else { node.taken[side] };
                    self.claim(
                        node.args[side],
                        labels,
                        open & allowed & !met & !self.taken[index][1 - side],
                    )
                }
            };
            self.taken[index][side] |= got;
            met |= got;
        }
        match step.map_or(0, |step| open & step.zeros) {
            0 => met,
            zeros => met | zeros & simd.find(labels, ZERO),
        }
    }
}

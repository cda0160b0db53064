//! A program that gets part of its results right.

use std::hash::BuildHasher;

use lanewright_isa::{MAX_REGISTERS, Value};
use rustc_hash::FxBuildHasher;

use super::ground::Ground;
use crate::content::ZERO;
use crate::machine::MoveId;
use crate::plan::{Plan, Step};
use crate::simd::Bytes;

/// A value's place: the ground's leaves come first, then the nodes.
pub(super) type Slot = u8;

/// As many as a mask has edges for.
pub(super) const MOST_NODES: usize = (64 - MAX_REGISTERS) / 2;
/// Room for the nodes of a draft and of a graft on it.
const NODE_ROOM: usize = MOST_NODES + 5;

/// Edges are numbered for the bits of a mask: first the outputs, then each node's two operands.
pub(super) fn edge(node: usize, side: usize) -> usize {
    MAX_REGISTERS + 2 * node + side
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// `None` for a select.
    pub step: Option<u16>,
    pub args: [Slot; 2],
    /// The bytes that it takes from each operand on their way to the result.
    pub taken: [u64; 2],
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// Each after its operands.
    pub nodes: Vec<Node>,
    pub outputs: [Slot; MAX_REGISTERS],
    /// Each result's bytes that are right.
    pub met: [u64; MAX_REGISTERS],
}

/// Gives some edges a new value, or a select between the old value and the new.
#[derive(Clone, Copy)]
pub(super) struct Graft {
    pub edges: u64,
    pub kept: Option<Slot>,
    /// The first reads `args`, and each other the one before it. The identity fills the rest.
    pub moves: [u16; 4],
    pub args: [Slot; 2],
}

impl Draft {
    /// Gives each result the source that has most of it in place.
    pub fn empty(ground: &Ground) -> Self {
        let mut draft = Self::default();
        for (output, (wanted, _)) in draft.outputs.iter_mut().zip(&ground.results) {
            let in_place = |&source: &usize| {
                ground.context.simd.equal_planes(&ground.leaves[source], wanted).count_ones()
            };
            *output = (0..ground.sources).max_by_key(in_place).unwrap_or(0) as Slot;
        }
        draft.routed(ground)
    }

    pub fn bytes_met(&self) -> u32 {
        self.met.iter().map(|met| met.count_ones()).sum()
    }

    pub fn grafted(&self, ground: &Ground, graft: &Graft) -> Self {
        let mut draft = Self { nodes: Vec::with_capacity(self.nodes.len() + 5), ..*self };
        draft.nodes.extend_from_slice(&self.nodes);
        let mut push = |step, args, taken| {
            draft.nodes.push(Node { step, args, taken });
            (ground.leaves.len() + draft.nodes.len() - 1) as Slot
        };
        let moves = graft.moves.into_iter().filter(|&id| MoveId::from(id) != ground.identity());
        let mut value = moves.fold(graft.args, |args, id| [push(Some(id), args, [0; 2]); 2])[0];
        if let Some(kept) = graft.kept {
            value = push(None, [kept, value], [u64::MAX, 0]);
        }
        let args = draft.nodes[..self.nodes.len()].iter_mut().flat_map(|node| &mut node.args);
        for (edge, slot) in draft.outputs.iter_mut().chain(args).enumerate() {
            if graft.edges >> edge & 1 == 1 {
                *slot = value;
            }
        }
        draft.routed(ground)
    }

    /// Keeps the bytes that are still right on their ways, finds ways for more, and drops the
    /// nodes that then carry nothing.
    fn routed(mut self, ground: &Ground) -> Self {
        let mut router =
            Router { ground, nodes: &self.nodes, taken: [[0; 2]; NODE_ROOM], is_free: false };
        for (result, (wanted, _)) in ground.results.iter().enumerate() {
            self.met[result] = router.claim(self.outputs[result], wanted, self.met[result]);
        }
        router.is_free = true;
        for (result, (wanted, cared)) in ground.results.iter().enumerate() {
            self.met[result] |=
                router.claim(self.outputs[result], wanted, cared & !self.met[result]);
        }
        let taken = router.taken;
        self.nodes.iter_mut().zip(taken).for_each(|(node, taken)| node.taken = taken);
        let (mut nodes, mut placed) = (Vec::with_capacity(self.nodes.len()), [None; NODE_ROOM]);
        let outputs =
            self.outputs.map(|output| self.place(ground, output, &mut nodes, &mut placed));
        Self { nodes, outputs, met: self.met }
    }

    fn place(
        &self,
        ground: &Ground,
        slot: Slot,
        ordered: &mut Vec<Node>,
        placed: &mut [Option<Slot>],
    ) -> Slot {
        let Some(index) = ground.node_at(slot) else { return slot };
        if let Some(known) = placed[index] {
            return known;
        }
        let node = self.nodes[index];
        let args = match node.taken {
            [_, 0] => [node.args[0]; 2],
            [0, _] => [node.args[1]; 2],
            _ => node.args,
        };
        let args = args.map(|arg| self.place(ground, arg, ordered, placed));
        if node.step.is_none() && args[0] == args[1] {
            return *placed[index].insert(args[0]);
        }
        ordered.push(Node { args, ..node });
        *placed[index].insert((ground.leaves.len() + ordered.len() - 1) as Slot)
    }

    /// The same for drafts that differ only in their masks.
    pub fn key(&self) -> u64 {
        let mix = |key, node: &Node| FxBuildHasher.hash_one((key, node.step, node.args));
        self.nodes.iter().fold(u64::from_le_bytes(self.outputs), mix)
    }

    /// What each slot holds.
    pub fn values(&self, ground: &Ground, values: &mut Vec<Bytes>) {
        let (machine, simd) = (ground.context.machine, ground.context.simd);
        values.clone_from(&ground.leaves);
        for node in &self.nodes {
            let [a, b] = node.args.map(|arg| &values[usize::from(arg)]);
            values.push(match node.step.map(|id| &machine.moves[usize::from(id)]) {
                Some(step) => simd.permute_planes(a, b, &step.index, step.takes[1]),
                None => simd.blend_planes(a, b, node.taken[1]),
            });
        }
    }

    pub fn plan(&self, ground: &Ground) -> Plan {
        let value = |slot: Slot| match ground.node_at(slot) {
            Some(node) => Value::Node(node + 1),
            None if usize::from(slot) < ground.sources => Value::Input(slot.into()),
            None => Value::Node(0),
        };
        let step = |node: &Node| match node.step {
            Some(id) => Step::Move(id.into(), node.args.map(value)),
            None => Step::Select(node.taken[1], node.args.map(value)),
        };
        let steps = [Step::Zero].into_iter().chain(self.nodes.iter().map(step));
        Plan {
            steps: steps.collect(),
            outputs: self.outputs[..ground.results.len()].iter().copied().map(value).collect(),
        }
    }
}

/// Sets the selects so that wanted bytes get through, first come, first served.
struct Router<'a> {
    ground: &'a Ground<'a>,
    nodes: &'a [Node],
    taken: [[u64; 2]; NODE_ROOM],
    /// Whether a byte may take a side of a select that the node's own `taken` does not give it.
    is_free: bool,
}

impl Router<'_> {
    /// Makes the slot hold the labels in as many `open` bytes as it can, and says in which.
    fn claim(&mut self, slot: Slot, labels: &Bytes, open: u64) -> u64 {
        let (machine, simd) = (self.ground.context.machine, self.ground.context.simd);
        if open == 0 {
            return 0;
        }

        let Some(index) = self.ground.node_at(slot) else {
            return open & simd.equal_planes(&self.ground.leaves[usize::from(slot)], labels);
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

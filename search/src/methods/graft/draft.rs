//! A program that gets part of its results right.

use std::hash::BuildHasher;

use lanewright_ir::{MAX_REGISTERS, Value};
use rustc_hash::FxBuildHasher;

use super::ground::Ground;
use super::router::Router;
use crate::model::machine::MoveId;
use crate::model::sequence::{Sequence, Step};
use crate::model::simd::Bytes;

/// A value's place: the ground's leaves come first, then the nodes.
pub(super) type Slot = u8;

/// As many as a mask has edges for.
pub(super) const MOST_NODES: usize = (64 - MAX_REGISTERS) / 2;
/// Room for the nodes of a draft and of a graft on it.
pub(super) const NODE_ROOM: usize = MOST_NODES + 5;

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

    /// `None` if the tidy sequence is too long, or does what the ground's drafts cannot.
    pub fn of(ground: &Ground, sequence: &Sequence) -> Option<Self> {
        let (mut draft, mut slots) = (Self::default(), Vec::new());
        let slot = |value, slots: &[Slot]| match value {
            Value::Input(source) => source as Slot,
            Value::Node(node) => slots[node],
        };
        for step in Some(&sequence.steps).filter(|steps| steps.len() < MOST_NODES)? {
            let keeps_lanes =
                |id: MoveId| ground.context.machine.moves[id].keeps_lanes(ground.view.lane);
            let (step, taken, args) = match *step {
                Step::Move(id, args) if keeps_lanes(id) => (Some(id as u16), [0; 2], args),
                Step::Select(mask, args) if ground.can_select => (None, [!mask, mask], args),
                Step::Zero if ground.leaves.len() > ground.sources => {
                    slots.push(ground.sources as Slot);
                    continue;
                }
                _ => return None,
            };
            draft.nodes.push(Node { step, args: args.map(|arg| slot(arg, &slots)), taken });
            slots.push((ground.leaves.len() + draft.nodes.len() - 1) as Slot);
        }
        for (result, (&output, (_, cared))) in
            sequence.outputs.iter().zip(&ground.results).enumerate()
        {
            (draft.outputs[result], draft.met[result]) = (slot(output, &slots), *cared);
        }
        Some(draft.routed(ground)).filter(|draft| draft.bytes_met() == ground.bytes_wanted)
    }

    pub fn ops(&self, ground: &Ground) -> u32 {
        let read = self.nodes.iter().flat_map(|node| node.args).chain(self.outputs);
        let leaves = read.fold(0, |set, slot| set | 1 << slot) & ground.paid_leaves;
        self.nodes.len() as u32 + leaves.count_ones()
    }

    /// The draft with one of a node's operands in that node's place.
    pub fn bypassing(&self, ground: &Ground, node: usize, side: usize) -> Self {
        let (mut draft, slot) = (self.clone(), (ground.leaves.len() + node) as Slot);
        let edges =
            draft.nodes.iter_mut().flat_map(|node| &mut node.args).chain(&mut draft.outputs);
        edges.filter(|edge| **edge == slot).for_each(|edge| *edge = self.nodes[node].args[side]);
        draft.routed(ground)
    }

    /// The same for drafts that get the same bytes right.
    pub fn pattern(&self) -> u64 {
        FxBuildHasher.hash_one(self.met)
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
        let mut router = Router::new(ground, &self.nodes);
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

    pub fn sequence(&self, ground: &Ground) -> Sequence {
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
        Sequence {
            steps: steps.collect(),
            outputs: self.outputs[..ground.results.len()].iter().copied().map(value).collect(),
        }
    }
}

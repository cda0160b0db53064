//! A draft: a program that gets part of its results right.

use std::hash::BuildHasher;

use lanewright_ir::{MAX_REGISTERS, Value};
use rustc_hash::FxBuildHasher;

use super::labelling::Labelling;
use super::router::Router;
use crate::model::machine::MoveId;
use crate::model::sequence::{Sequence, Step};
use crate::model::simd::Bytes;

/// A value's place: the labelling's leaves come first, then the nodes.
pub(super) type Slot = u8;

/// As many nodes as leave one bit of a `u64` for each edge.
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
    pub fn empty(labelling: &Labelling) -> Self {
        let mut draft = Self::default();
        for (output, (wanted, _)) in draft.outputs.iter_mut().zip(&labelling.results) {
            let in_place = |&source: &usize| {
                labelling.context.simd.equal_planes(&labelling.leaves[source], wanted).count_ones()
            };
            *output = (0..labelling.sources).max_by_key(in_place).unwrap_or(0) as Slot;
        }
        draft.routed(labelling)
    }

    /// `None` if the tidy sequence is too long, or does what the labelling's drafts cannot.
    pub fn of(labelling: &Labelling, sequence: &Sequence) -> Option<Self> {
        let (mut draft, mut slots) = (Self::default(), Vec::new());
        let slot = |value, slots: &[Slot]| match value {
            Value::Input(source) => source as Slot,
            Value::Node(node) => slots[node],
        };
        for step in Some(&sequence.steps).filter(|steps| steps.len() < MOST_NODES)? {
            let keeps_lanes =
                |id: MoveId| labelling.context.machine.moves[id].keeps_lanes(labelling.view.lane);
            let (step, taken, args) = match *step {
                Step::Move(id, args) if keeps_lanes(id) => (Some(id as u16), [0; 2], args),
                Step::Select(mask, args) if labelling.can_select => (None, [!mask, mask], args),
                Step::Zero if labelling.leaves.len() > labelling.sources => {
                    slots.push(labelling.sources as Slot);
                    continue;
                }
                _ => return None,
            };
            draft.nodes.push(Node { step, args: args.map(|arg| slot(arg, &slots)), taken });
            slots.push((labelling.leaves.len() + draft.nodes.len() - 1) as Slot);
        }
        for (result, (&output, (_, cared))) in
            sequence.outputs.iter().zip(&labelling.results).enumerate()
        {
            (draft.outputs[result], draft.met[result]) = (slot(output, &slots), *cared);
        }
        Some(draft.routed(labelling)).filter(|draft| draft.bytes_met() == labelling.bytes_wanted)
    }

    pub fn ops(&self, labelling: &Labelling) -> u32 {
        let read = self.nodes.iter().flat_map(|node| node.args).chain(self.outputs);
        let leaves = read.fold(0, |set, slot| set | 1 << slot) & labelling.paid_leaves;
        self.nodes.len() as u32 + leaves.count_ones()
    }

    /// The draft with one of a node's operands in that node's place.
    pub fn bypassing(&self, labelling: &Labelling, node: usize, side: usize) -> Self {
        let (mut draft, slot) = (self.clone(), (labelling.leaves.len() + node) as Slot);
        let edges =
            draft.nodes.iter_mut().flat_map(|node| &mut node.args).chain(&mut draft.outputs);
        edges.filter(|edge| **edge == slot).for_each(|edge| *edge = self.nodes[node].args[side]);
        draft.routed(labelling)
    }

    /// A hash that is equal for drafts that get the same bytes right.
    pub fn pattern(&self) -> u64 {
        FxBuildHasher.hash_one(self.met)
    }

    pub fn bytes_met(&self) -> u32 {
        self.met.iter().map(|met| met.count_ones()).sum()
    }

    pub fn grafted(&self, labelling: &Labelling, graft: &Graft) -> Self {
        let mut draft = Self { nodes: Vec::with_capacity(self.nodes.len() + 5), ..*self };
        draft.nodes.extend_from_slice(&self.nodes);
        let mut push = |step, args, taken| {
            draft.nodes.push(Node { step, args, taken });
            (labelling.leaves.len() + draft.nodes.len() - 1) as Slot
        };
        let moves = graft.moves.into_iter().filter(|&id| MoveId::from(id) != labelling.identity());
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
        draft.routed(labelling)
    }

    /// Chooses all select masks afresh: first for the bytes that were right, then for any others.
    /// Drops the nodes that then carry nothing.
    fn routed(mut self, labelling: &Labelling) -> Self {
        let mut router = Router::new(labelling, &self.nodes);
        for (result, (wanted, _)) in labelling.results.iter().enumerate() {
            self.met[result] = router.claim(self.outputs[result], wanted, self.met[result]);
        }
        router.is_free = true;
        for (result, (wanted, cared)) in labelling.results.iter().enumerate() {
            self.met[result] |=
                router.claim(self.outputs[result], wanted, cared & !self.met[result]);
        }
        let taken = router.taken;
        self.nodes.iter_mut().zip(taken).for_each(|(node, taken)| node.taken = taken);
        let (mut nodes, mut placed) = (Vec::with_capacity(self.nodes.len()), [None; NODE_ROOM]);
        let outputs =
            self.outputs.map(|output| self.place(labelling, output, &mut nodes, &mut placed));
        Self { nodes, outputs, met: self.met }
    }

    fn place(
        &self,
        labelling: &Labelling,
        slot: Slot,
        ordered: &mut Vec<Node>,
        placed: &mut [Option<Slot>],
    ) -> Slot {
        let Some(index) = labelling.node_at(slot) else { return slot };
        if let Some(known) = placed[index] {
            return known;
        }
        let node = self.nodes[index];
        let args = match node.taken {
            [_, 0] => [node.args[0]; 2],
            [0, _] => [node.args[1]; 2],
            _ => node.args,
        };
        let args = args.map(|arg| self.place(labelling, arg, ordered, placed));
        if node.step.is_none() && args[0] == args[1] {
            return *placed[index].insert(args[0]);
        }
        ordered.push(Node { args, ..node });
        *placed[index].insert((labelling.leaves.len() + ordered.len() - 1) as Slot)
    }

    /// A hash that is equal for drafts that differ only in their masks.
    pub fn key(&self) -> u64 {
        let mix = |key, node: &Node| FxBuildHasher.hash_one((key, node.step, node.args));
        self.nodes.iter().fold(u64::from_le_bytes(self.outputs), mix)
    }

    /// What each slot holds.
    pub fn values(&self, labelling: &Labelling, values: &mut Vec<Bytes>) {
        let (machine, simd) = (labelling.context.machine, labelling.context.simd);
        values.clone_from(&labelling.leaves);
        for node in &self.nodes {
            let [a, b] = node.args.map(|arg| &values[usize::from(arg)]);
            values.push(match node.step.map(|id| &machine.moves[usize::from(id)]) {
                Some(step) => simd.permute_planes(a, b, &step.index, step.takes[1]),
                None => simd.blend_planes(a, b, node.taken[1]),
            });
        }
    }

    pub fn sequence(&self, labelling: &Labelling) -> Sequence {
        let value = |slot: Slot| match labelling.node_at(slot) {
            Some(node) => Value::Node(node + 1),
            None if usize::from(slot) < labelling.sources => Value::Input(slot.into()),
            None => Value::Node(0),
        };
        let step = |node: &Node| match node.step {
            Some(id) => Step::Move(id.into(), node.args.map(value)),
            None => Step::Select(node.taken[1], node.args.map(value)),
        };
        let steps = [Step::Zero].into_iter().chain(self.nodes.iter().map(step));
        Sequence {
            steps: steps.collect(),
            outputs: self.outputs[..labelling.results.len()].iter().copied().map(value).collect(),
        }
    }
}

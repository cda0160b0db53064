//! The moves that keep lanes of one size whole. Methods use only these; a bound must allow for all.

use std::sync::OnceLock;

use crate::model::content::{bits, mask_of};
use crate::model::machine::{Machine, MoveId};
use crate::model::pairs::Pairs;
use crate::model::simd::Bytes;
use crate::model::task::Context;

/// The other half of a `lo`/`hi` pair: it reads the operand bytes that its partner does not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sibling {
    pub id: MoveId,
    /// Whether it takes the operands in the opposite order to its partner.
    pub swapped: bool,
}

pub(crate) struct View {
    pub lane: usize,
    /// The identity first.
    pub moves: Vec<MoveId>,
    /// Their indices, side by side for scanning.
    pub rows: Vec<Bytes>,
    /// The bytes that each takes from its second operand.
    pub seconds: Vec<u64>,
    pairs: OnceLock<Pairs>,
    pub siblings: Vec<(MoveId, Sibling)>,
    /// Whether any one lane can be put anywhere by a move and a select.
    pub places_any_lane: bool,
    /// By result lane and operand lane, the move that replaces just that lane, if every pair has
    /// one.
    inserts: Option<Vec<Vec<MoveId>>>,
}

impl View {
    pub fn new(machine: &Machine, lane: usize, only_wide: bool) -> Self {
        let is_kept = |&id: &MoveId| {
            machine.moves[id].keeps_lanes(lane)
                && (machine.moves[id].is_wide(machine.width) || !only_wide)
        };
        let kept = machine.useful.iter().copied().filter(is_kept);
        let moves: Vec<MoveId> = [machine.identity()].into_iter().chain(kept).collect();
        let mut reached = vec![0u64; machine.width];
        for step in moves.iter().map(|&id| &machine.moves[id]) {
            bits(step.takes[0] | step.takes[1]).for_each(|to| reached[to] |= 1 << step.index.0[to]);
        }
        let reaches_all = |from: &u64| from.count_ones() as usize == machine.width / lane;
        Self {
            lane,
            rows: moves.iter().map(|&id| machine.moves[id].index).collect(),
            seconds: moves.iter().map(|&id| machine.moves[id].takes[1]).collect(),
            pairs: OnceLock::new(),
            siblings: siblings(machine, &moves),
            places_any_lane: reached.iter().all(reaches_all)
                && machine.select_bytes.is_some_and(|bytes| bytes <= lane),
            inserts: inserts(machine, &moves, lane),
            moves,
        }
    }

    pub fn pairs(&self, context: Context) -> &Pairs {
        self.pairs.get_or_init(|| Pairs::new(context, self))
    }

    pub fn is_insert(&self, id: MoveId) -> bool {
        self.inserts.iter().flatten().any(|to| to.contains(&id))
    }

    pub fn has_inserts(&self) -> bool {
        self.inserts.is_some()
    }

    /// The move that keeps its first operand but for the lane at byte `to`.
    pub fn insert(&self, to: usize, from: usize) -> Option<MoveId> {
        Some(self.inserts.as_ref()?[to / self.lane][from / self.lane])
    }
}

fn inserts(machine: &Machine, moves: &[MoveId], lane: usize) -> Option<Vec<Vec<MoveId>>> {
    let insert = |to: usize, from: usize| {
        machine.routes(to, from).find(|id| {
            let step = &machine.moves[*id];
            let stays = |byte: &usize| usize::from(step.index.0[*byte]) == *byte;
            step.takes[1] == mask_of(to..to + lane)
                && bits(step.takes[0]).filter(stays).count() == machine.width - lane
                && moves.contains(id)
        })
    };
    let lanes = || (0..machine.width).step_by(lane);
    lanes().map(|to| lanes().map(|from| insert(to, from)).collect()).collect()
}

fn siblings(machine: &Machine, moves: &[MoveId]) -> Vec<(MoveId, Sibling)> {
    let is_half = |&id: &MoveId| {
        machine.moves[id].is_binary() && machine.moves[id].capacity() as usize == machine.width
    };
    let halves: Vec<MoveId> = moves.iter().copied().filter(is_half).collect();
    let mut pairs = Vec::new();
    for &first in &halves {
        for &id in &halves {
            let (a, b) = (&machine.moves[first], &machine.moves[id]);
            for swapped in [false, true] {
                let reads = |operand: usize| b.reads[operand ^ usize::from(swapped)];
                if a.takes == b.takes && a.reads[0] & reads(0) == 0 && a.reads[1] & reads(1) == 0 {
                    pairs.push((first, Sibling { id, swapped }));
                }
            }
        }
    }
    pairs
}

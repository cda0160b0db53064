//! Proposes the actions worth trying on a state, and scores them.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::butterfly::Butterflies;
use super::state::{Action, Change, State};
use crate::methods::cover::{Coverer, Estimate};
use crate::model::content::{Goal, bits};
use crate::model::machine::MoveId;
use crate::model::task::{Context, Task};
use crate::model::view::View;

/// How many pieces of each kind are tried as one side of a select.
const PIECES: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Child {
    pub action: Action,
    pub ops: u32,
    pub selects: u32,
    pub score: u32,
    pub key: u64,
    /// The instructions of its goals' covers, if all are programs.
    pub to_finish: Option<u32>,
}

pub(super) struct Expander<'a> {
    context: Context<'a>,
    task: &'a Task,
    view: &'a View,
    /// A child must be able to finish within this many more instructions.
    room: u32,
    pub coverer: Coverer<'a>,
    estimates: FxHashMap<u64, Estimate>,
    seen: FxHashSet<(u64, u32)>,
    change: Change,
    children: Vec<Child>,
}

impl<'a> Expander<'a> {
    pub fn new(context: Context<'a>, task: &'a Task, view: &'a View, room: u32) -> Self {
        let coverer = Coverer::new(context, view, task.free_zero);
        let (estimates, seen, change, children) = Default::default();
        Self { context, task, view, room, coverer, estimates, seen, change, children }
    }

    pub fn children(&mut self, state: &State) -> Vec<Child> {
        // The dearest goal is likeliest to be the last step. Undoing it first lets its operands
        // merge with the other goals.
        let mut order: Vec<usize> = (0..state.pending.len()).collect();
        order.sort_by_cached_key(|&goal| Reverse(self.estimate(&state.pending[goal].goal).score));
        for &goal in order.iter().take(if order.len() <= 3 { 2 } else { 1 }) {
            self.undo_moves(state, goal);
            self.undo_pairs(state, goal);
            if self.context.machine.select_bytes.is_some() {
                self.split_off_pieces(state, goal);
                self.split_off_moved_pieces(state, goal);
                self.undo_butterflies(state, goal);
            }
        }
        std::mem::take(&mut self.children)
    }

    fn estimate(&mut self, goal: &Goal) -> Estimate {
        *self.estimates.entry(goal.fingerprint()).or_insert_with(|| self.coverer.estimate(goal))
    }

    fn offer(&mut self, state: &State, action: Action) {
        self.coverer.work += 120;
        if self.change.make(self.context, self.task, state, &action).is_none() {
            return;
        }
        let (Change { ops, selects, pending, .. }, key) = (&self.change, self.change.key());
        let mut child =
            Child { action, ops: *ops, selects: *selects, score: 0, key, to_finish: Some(0) };
        self.coverer.work += 60 + 15 * pending.len() as u64;
        if child.ops + pending.len() as u32 > self.room || !self.seen.insert((key, child.ops)) {
            return;
        }
        for pending in pending {
            let estimate = self
                .estimates
                .entry(pending.fingerprint)
                .or_insert_with(|| self.coverer.estimate(&pending.goal));
            child.score += estimate.score;
            child.to_finish =
                child.to_finish.filter(|_| estimate.is_program).map(|ops| ops + estimate.ops);
        }
        self.children.push(child);
    }

    /// Offers the move with each way of merging the goals that it leaves.
    fn offer_merges(&mut self, state: &State, goal: usize, id: MoveId, moved: u64) {
        let step = &self.context.machine.moves[id];
        let reads_two = step.takes.iter().all(|taken| taken & moved != 0);
        let has_others = state.pending.len() > 1 || moved != state.pending[goal].goal.cared;
        for joint in [false, true].into_iter().take(1 + usize::from(reads_two)) {
            for merge in [false, true].into_iter().take(1 + usize::from(has_others)) {
                self.offer(state, Action { goal, id, moved, partner: None, joint, merge });
            }
        }
    }

    fn undo_moves(&mut self, state: &State, index: usize) {
        let Context { machine, simd, .. } = self.context;
        let goal = &state.pending[index].goal;
        let (distinct, copied) =
            (goal.distinct_bytes(), (goal.cared & !goal.zeros(simd)).count_ones());
        for &id in &self.view.moves[1..] {
            let step = &machine.moves[id];
            self.coverer.work += 3;
            // A move that repeats bytes earns its place only by leaving fewer to find.
            let leaves_fewer = || {
                let left = |[a, b]: [Goal; 2]| a.cared.count_ones() + b.cared.count_ones();
                distinct < copied
                    && step.undo(simd, goal).is_some_and(|operands| left(operands) < copied)
            };
            if step.capacity() >= distinct && (!step.repeats_bytes() || leaves_fewer()) {
                self.offer_merges(state, index, id, goal.cared);
            }
        }
    }

    fn undo_pairs(&mut self, state: &State, goal: usize) {
        let moved = state.pending[goal].goal.cared;
        let sources = state.pending[goal].goal.sources();
        let is_related =
            |&other: &usize| other != goal && state.pending[other].goal.sources() & sources != 0;
        for other in (0..state.pending.len()).filter(is_related) {
            for &(id, sibling) in &self.view.siblings {
                let partner = Some((other, sibling));
                self.offer(state, Action { goal, id, moved, partner, joint: false, merge: false });
            }
        }
    }

    fn split(&mut self, state: &State, goal: usize, id: MoveId, part: u64) {
        let cared = state.pending[goal].goal.cared;
        let moved = cared & !self.context.machine.whole_select_lanes(cared & !part);
        if moved != 0 && moved != cared {
            self.offer_merges(state, goal, id, moved);
        }
    }

    fn split_off_pieces(&mut self, state: &State, index: usize) {
        let goal = &state.pending[index].goal;
        for (part, id) in self.coverer.pieces(goal, PIECES) {
            self.split(state, index, id, part);
        }
        for source in bits(goal.sources()) {
            let part = self.context.simd.find(&goal.wanted.from, source as u8);
            self.split(state, index, self.context.machine.identity(), part);
        }
    }

    /// Splits off what a move makes of the widest pieces of its operands.
    fn split_off_moved_pieces(&mut self, state: &State, index: usize) {
        let Context { machine, simd, .. } = self.context;
        let goal = &state.pending[index].goal;
        let mut kinds: [Vec<(u64, MoveId)>; 3] = Default::default();
        for &id in self.view.moves[1..].iter().filter(|&&id| !machine.moves[id].repeats_bytes()) {
            let step = &machine.moves[id];
            let Some(operands) = step.undo(simd, &goal.only(simd, step.takes[0] | step.takes[1]))
            else {
                continue;
            };
            let mut widest = |goal: &Goal| {
                self.estimate(goal).widest.map(|piece| simd.permuted_mask(piece, &step.index))
            };
            if let Some(joint) = operands[0].merged(simd, &operands[1]) {
                let [first, second] = widest(&joint).map(|piece| piece & goal.cared);
                kinds[0].push((first, id));
                kinds[1].push((first | second, id));
            }
            if operands.iter().all(|operand| operand.cared != 0) {
                let [a, b] =
                    [0, 1].map(|operand| widest(&operands[operand])[0] & step.takes[operand]);
                kinds[2].push(((a | b) & goal.cared, id));
            }
            self.coverer.work += 150;
        }
        for mut parts in kinds {
            parts.sort_by_key(|(part, _)| part.count_zeros());
            parts
                .into_iter()
                .take(PIECES)
                .for_each(|(part, id)| self.split(state, index, id, part));
        }
    }

    fn undo_butterflies(&mut self, state: &State, goal: usize) {
        let mut butterflies = Butterflies::new(self.context, self.view, &state.pending[goal].goal);
        for &id in &self.view.moves[1..] {
            if let Some(moved) = butterflies.moved_bytes(&self.context.machine.moves[id]) {
                let joint =
                    self.context.machine.moves[id].takes.iter().all(|taken| taken & moved != 0);
                self.offer(state, Action { goal, id, moved, partner: None, joint, merge: true });
            }
        }
        self.coverer.work += butterflies.work;
    }
}

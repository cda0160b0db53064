//! The values that an exhaustive search has at hand, and what one more instruction makes of them.

use std::ops::{ControlFlow, Range};

use lanewright_ir::Value;

use crate::model::content::{Content, Goal, ZERO, bits};
use crate::model::machine::MoveId;
use crate::model::sequence::Step;
use crate::model::task::Context;

/// A value that depends on a select whose mask is not chosen yet has several contents, here called
/// planes. Each of its bytes may be that of any plane. That allows more than any one mask can give,
/// but never less.
pub(super) struct Pool<'a> {
    context: Context<'a>,
    values: Vec<(Value, Range<usize>)>,
    planes: Vec<Content>,
}

impl<'a> Pool<'a> {
    pub fn new(context: Context<'a>, sources: usize) -> Self {
        let values = (0..sources).map(|source| (Value::Input(source), source..source + 1));
        Self {
            context,
            values: values.collect(),
            planes: (0..sources).map(Content::source).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn value(&self, slot: usize) -> Value {
        self.values[slot].0
    }

    pub fn has_open_masks(&self) -> bool {
        self.planes.len() > self.values.len()
    }

    fn planes(&self, slot: usize) -> &[Content] {
        &self.planes[self.values[slot].1.clone()]
    }

    /// Adds the result of `making` on the values in those slots.
    pub fn push(&mut self, value: Value, making: Making, [a, b]: [usize; 2]) {
        let Context { machine, simd, .. } = self.context;
        let (start, a, b) = (self.planes.len(), self.values[a].1.clone(), self.values[b].1.clone());
        match making {
            Making::Zero => self.planes.push(Content::filled(ZERO)),
            Making::Select => {
                [a, b].into_iter().for_each(|planes| self.planes.extend_from_within(planes))
            }
            Making::Move(id) => {
                for plane in 0..a.len().max(b.len()) {
                    let nth = |planes: &Range<usize>| {
                        &self.planes[(planes.start + plane).min(planes.end - 1)]
                    };
                    self.planes.push(machine.moves[id].apply(simd, nth(&a), nth(&b)));
                }
            }
        }
        self.values.push((value, start..self.planes.len()));
    }

    pub fn pop(&mut self) {
        if let Some((_, planes)) = self.values.pop() {
            self.planes.truncate(planes.start);
        }
    }

    /// The cared-for bytes that this value cannot give.
    #[inline]
    pub fn misses(&self, slot: usize, goal: &Goal) -> u64 {
        let simd = self.context.simd;
        self.planes(slot)
            .iter()
            .fold(goal.cared, |left, plane| left & !simd.same(plane, &goal.wanted))
    }

    /// The most different bytes of the goal that one move on these values can put in place, and the
    /// work that counting them took.
    pub fn most_brought(&self, goal: &Goal) -> (u32, u64) {
        let Context { machine, simd, .. } = self.context;
        let rows = &machine.view(1, true).rows;
        let by_wide_moves = simd.most_matched(&self.planes, rows, &goal.wanted);
        (by_wide_moves.max(machine.narrow_capacity), (rows.len() * (1 + self.planes.len())) as u64)
    }

    /// Lists every step over these values that meets the goal. Gives the work that took.
    pub fn steps_meeting(&self, goal: &Goal, steps: &mut Vec<Step>, most: usize) -> u64 {
        let mut work = 30 + 12 * self.planes.len() as u64;
        let mut found = |step| {
            steps.push(step);
            if steps.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if self.moves_meeting(goal, &mut work, &mut found).is_continue() {
            let _ = self.selects_meeting(goal, &mut found);
        }
        work
    }

    fn moves_meeting(
        &self,
        goal: &Goal,
        work: &mut u64,
        found: &mut impl FnMut(Step) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Context { machine, simd, .. } = self.context;
        let copied = goal.cared & !goal.zeros(simd);
        if copied == 0 {
            if machine.has_zero {
                found(Step::Zero)?;
            }
            return machine.useful.iter().try_for_each(|&id| self.try_move(id, goal, work, found));
        }
        // A move must bring each wanted byte from a place that holds it. Three bytes, far apart,
        // leave hardly any move to try in full.
        let (first, last) = (copied.trailing_zeros() as usize, copied.ilog2() as usize);
        let between = first + (last - first) * 3 / 5;
        let middle = between + (copied >> between).trailing_zeros() as usize;
        let places =
            simd.locate(&self.planes, [first, middle, last].map(|at| goal.wanted.label(at)));
        let (at_middle, at_last) = (machine.column(middle), machine.column(last));
        for from in bits(places[0]) {
            *work += 2 * machine.routes(first, from).len() as u64;
            for id in machine.routes(first, from) {
                let middle_fits = places[1].unbounded_shr(at_middle[id].into());
                if middle_fits & places[2].unbounded_shr(at_last[id].into()) & 1 == 1 {
                    self.try_move(id, goal, work, found)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn try_move(
        &self,
        id: MoveId,
        goal: &Goal,
        work: &mut u64,
        found: &mut impl FnMut(Step) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Context { machine, simd, .. } = self.context;
        let step = &machine.moves[id];
        let (mut firsts, mut seconds) = (0u64, 0u64);
        *work += 8 * self.planes.len() as u64;
        for slot in 0..self.len() {
            let given = |plane| simd.permuted_same(plane, &step.index, &goal.wanted);
            let missed =
                self.planes(slot).iter().fold(goal.cared, |left, plane| left & !given(plane));
            firsts |= u64::from(missed & !step.takes[1] == 0) << slot;
            seconds |= u64::from(missed & step.takes[1] == 0) << slot;
        }
        for a in bits(firsts) {
            for b in bits(if step.is_binary() { seconds } else { 1 << a }) {
                found(Step::Move(id, [self.value(a), self.value(b)]))?;
            }
        }
        ControlFlow::Continue(())
    }

    fn selects_meeting(
        &self,
        goal: &Goal,
        found: &mut impl FnMut(Step) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let machine = self.context.machine;
        if machine.select_bytes.is_none() {
            return ControlFlow::Continue(());
        }
        let missed = |slot| machine.whole_select_lanes(self.misses(slot, goal));
        // One of the two operands gives the first cared-for byte.
        let first = goal.cared & goal.cared.wrapping_neg();
        for a in 0..self.len() {
            let left = missed(a);
            if left & first == 0 {
                for b in (0..self.len()).filter(|&b| b != a && missed(b) & left == 0) {
                    found(Step::Select(left, [self.value(a), self.value(b)]))?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// An instruction, without its operands or mask.
#[derive(Clone, Copy)]
pub(super) enum Making {
    Move(MoveId),
    Select,
    Zero,
}

//! Decides whether a task has any sequence, however long, and finds one if so.
//!
//! It undoes moves breadth-first until one leaves smaller goals, and solves those in turn. Any
//! program has such a move, so a goal that runs out of them has no program.

use std::collections::VecDeque;

use lanewright_ir::Value;
use rustc_hash::FxHashSet;

use crate::model::content::Goal;
use crate::model::machine::MoveId;
use crate::model::meter::Meter;
use crate::model::sequence::{Sequence, Step};
use crate::model::task::{Context, Task};

/// Keeps memory near 100 MB.
const MOST_GOALS: usize = 200_000;

pub(crate) enum Failure {
    /// That result has no program.
    Impossible(usize),
    OutOfWork,
}

pub(crate) fn solve(context: Context, task: &Task, meter: &mut Meter) -> Result<Sequence, Failure> {
    let (lane, sequence) = (task.lane_bytes(context.machine.width), Sequence::default());
    let mut splitter =
        Splitter { context, meter, lane, sequence, refuted: FxHashSet::default(), held: 0 };
    for (result, goal) in task.goals.iter().enumerate() {
        let value = splitter.solve_by_bytes(goal)?.ok_or(Failure::Impossible(result))?;
        splitter.sequence.outputs.push(value);
    }
    Ok(splitter.sequence)
}

struct Splitter<'a, 'b> {
    context: Context<'a>,
    meter: &'a mut Meter<'b>,
    lane: usize,
    sequence: Sequence,
    refuted: FxHashSet<Goal>,
    held: usize,
}

/// A goal, and the moves that take it to the first goal.
type Reached = (Goal, Vec<MoveId>);

impl Splitter<'_, '_> {
    /// A byte that cannot be placed even alone settles the matter quickly.
    fn solve_by_bytes(&mut self, goal: &Goal) -> Result<Option<Value>, Failure> {
        for byte in goal.labels() {
            if self.solve(&[byte].into_iter().collect())?.is_none() {
                return Ok(None);
            }
        }
        self.solve(goal)
    }

    fn solve(&mut self, goal: &Goal) -> Result<Option<Value>, Failure> {
        if self.refuted.contains(goal) {
            return Ok(None);
        }
        let mut seen: FxHashSet<Goal> = [*goal].into_iter().collect();
        let mut queue: VecDeque<Reached> = [(*goal, Vec::new())].into();
        while let Some((reached, moves)) = queue.pop_front() {
            let queued = queue.len();
            let mut enqueue = |next: Goal, id| {
                if seen.insert(next) {
                    queue.push_back((next, [moves.as_slice(), &[id]].concat()));
                }
            };
            if let Some(value) = self.split(&reached, &mut enqueue)? {
                self.held -= (seen.len() - 1).min(self.held);
                let apply = |value, &id: &MoveId| self.sequence.push(Step::Move(id, [value; 2]));
                return Ok(Some(moves.iter().rev().fold(value, apply)));
            }
            self.held += queue.len() - queued;
        }
        self.refuted.extend(seen);
        Ok(None)
    }

    /// Meets the goal from smaller ones, or passes on those of its own size that are one move away.
    fn split(
        &mut self,
        goal: &Goal,
        enqueue: &mut impl FnMut(Goal, MoveId),
    ) -> Result<Option<Value>, Failure> {
        let Context { machine, simd, .. } = self.context;
        if self.meter.is_out() || self.held > MOST_GOALS {
            return Err(Failure::OutOfWork);
        }
        if let Some(source) = Task::source_meeting(simd, goal) {
            return Ok(Some(Value::Input(source)));
        }
        if machine.has_zero && goal.zeros(simd) == goal.cared {
            return Ok(Some(self.sequence.push(Step::Zero)));
        }
        let first = machine.whole_select_lanes(goal.cared & goal.cared.wrapping_neg());
        if machine.select_bytes.is_some() && goal.cared & !first != 0 {
            // If the goal has a program then so has each part of it, so no other split need be tried.
            let parts = [goal.only(simd, !first), goal.only(simd, first)];
            return Ok(self
                .solve_both(parts)?
                .map(|args| self.sequence.push(Step::Select(first, args))));
        }
        let size = |goal: &Goal| goal.cared.count_ones();
        let unmet =
            |goal: &Goal| if Task::source_meeting(simd, goal).is_some() { 0 } else { size(goal) };
        let mut smaller = Vec::new();
        self.meter.charge(80 * machine.useful.len() as u64);
        for &id in &machine.useful {
            match machine.moves[id].undo(simd, goal) {
                Some(operands) if operands.iter().all(|operand| unmet(operand) < size(goal)) => {
                    smaller.push((id, operands))
                }
                Some([a, b]) => enqueue(if a.cared == 0 { b } else { a }, id),
                None => {}
            }
        }
        // Operands that sources meet end the search soonest, and even halves keep it shallow.
        smaller.sort_by_cached_key(|(id, [a, b])| {
            let cuts_lanes = !machine.moves[*id].keeps_lanes(self.lane);
            (cuts_lanes, unmet(a) + unmet(b), unmet(a).max(unmet(b)))
        });
        for (id, operands) in smaller {
            if let Some(args) = self.solve_both(operands)? {
                return Ok(Some(self.sequence.push(Step::Move(id, args))));
            }
        }
        Ok(None)
    }

    fn solve_both(&mut self, [a, b]: [Goal; 2]) -> Result<Option<[Value; 2]>, Failure> {
        let Some(first) = self.solve(&a)? else { return Ok(None) };
        Ok(self.solve(&b)?.map(|second| [first, second]))
    }
}

//! Walks backward through every program of at most some length.
//!
//! The state is a set of pending goals, each to be met by a step of its own. One of them is the
//! last step, so each is tried as that, with every instruction undone on it. `docs/contributing/search.md`
//! gives the argument that this misses no program.

use std::ops::ControlFlow::{self, Break, Continue};

use lanewright_ir::Value;
use rustc_hash::FxHashMap;

use super::masks;
use super::pool::{Making, Pool};
use crate::model::content::{Content, Goal};
use crate::model::machine::MoveId;
use crate::model::meter::Meter;
use crate::model::sequence::{Sequence, Step};
use crate::model::task::{Context, Task};

/// Keeps the memory of one walk near 30 MB.
const MOST_REMEMBERED: usize = 100_000;

#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub goal: Goal,
    /// The step that is to meet it.
    pub step: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    /// As many programs as were asked for have been found.
    Enough,
    OutOfWork,
}

pub(super) type Flow = ControlFlow<Halt>;

/// Takes every `count`th branch at the root, from the `turn`th.
#[derive(Clone, Copy)]
pub(super) struct Shard {
    pub turn: usize,
    pub count: usize,
}

pub(super) struct Walk<'a> {
    pub context: Context<'a>,
    pub task: &'a Task,
    pub meter: Meter<'a>,
    pub pool: Pool<'a>,
    pub partial: Sequence,
    pub found: Vec<Sequence>,
    pub wants_zeros: bool,
    most_found: usize,
    /// Sequences found, repeats included, so that a goal that led to one is not recorded as
    /// refuted.
    hits: usize,
    /// The size of the pool before any step is added to it.
    given: usize,
    /// The share of the root's branches to take. It is `None` below the root.
    shard: Option<Shard>,
    /// Set while `one_comes_first` tests a single goal: a success is then not a solution.
    probing: bool,
    /// Results that still need their finisher.
    unfinished: Vec<Pending>,
    /// For a goal, the most steps known not to be enough from the sources.
    refuted: FxHashMap<Content, usize>,
}

impl<'a> Walk<'a> {
    pub fn new(
        context: Context<'a>,
        task: &'a Task,
        meter: Meter<'a>,
        shard: Shard,
        most_found: usize,
    ) -> Self {
        let (mut pool, mut partial) = (Pool::new(context, task.sources), Sequence::default());
        let wants_zeros = task.wants_zeros(context.simd);
        if task.free_zero && wants_zeros {
            pool.push(partial.push(Step::Zero), Making::Zero, [0, 0]);
        }
        Self {
            context,
            task,
            meter,
            given: pool.len(),
            pool,
            partial,
            found: Vec::new(),
            wants_zeros,
            most_found,
            hits: 0,
            shard: Some(shard),
            probing: false,
            unfinished: Vec::new(),
            refuted: FxHashMap::default(),
        }
    }

    pub fn run(&mut self, ops: usize) -> Flow {
        let results: Vec<Pending> = self
            .task
            .goals
            .iter()
            .map(|&goal| Pending { goal, step: self.partial.open() })
            .collect();
        self.partial.outputs = results.iter().map(|result| Value::Node(result.step)).collect();
        match self.task.finished {
            true => self.group_results(&results, ops),
            false => self.place(&results, &mut Vec::new(), ops),
        }
    }

    /// Tries every way for results to share finishers, and pays for those.
    fn group_results(&mut self, results: &[Pending], ops: usize) -> Flow {
        let Some((next, rest)) = results.split_first() else {
            return self.solve(&mut Vec::new(), ops);
        };
        for index in 0..self.unfinished.len() {
            let group = self.unfinished[index];
            if let Some(goal) = group.goal.merged(self.context.simd, &next.goal) {
                self.partial.steps[next.step] = Step::Same(Value::Node(group.step));
                self.unfinished[index].goal = goal;
                self.group_results(rest, ops)?;
                self.unfinished[index] = group;
            }
        }
        if ops > 0 {
            self.unfinished.push(*next);
            self.group_results(rest, ops - 1)?;
            self.unfinished.pop();
        }
        Continue(())
    }

    /// While a select in the pool has no mask yet, a value may seem to meet a goal and fail once
    /// masks are chosen. So the first value that fits does not excuse trying the others.
    pub fn must_try_everything(&self) -> bool {
        self.pool.has_open_masks() && !self.probing
    }

    /// Gives each new goal to a value at hand, to a pending step, or to a step of its own.
    pub fn place(&mut self, new: &[Pending], pending: &mut Vec<Pending>, ops: usize) -> Flow {
        let Some((next, rest)) = new.split_first() else { return self.solve(pending, ops) };
        self.meter.charge(10 + 5 * (self.pool.len() + pending.len()) as u64);
        for slot in 0..self.pool.len() {
            if self.pool.misses(slot, &next.goal) == 0 {
                self.partial.steps[next.step] = Step::Same(self.pool.value(slot));
                self.place(rest, pending, ops)?;
                if !self.must_try_everything() {
                    return Continue(());
                }
            }
        }
        for index in 0..pending.len() {
            if let Some(goal) = pending[index].goal.merged(self.context.simd, &next.goal) {
                self.partial.steps[next.step] = Step::Same(Value::Node(pending[index].step));
                let unmerged = std::mem::replace(&mut pending[index].goal, goal);
                self.place(rest, pending, ops)?;
                pending[index].goal = unmerged;
            }
        }
        if pending.len() < ops {
            pending.push(*next);
            self.place(rest, pending, ops)?;
            pending.pop();
        }
        Continue(())
    }

    fn solve(&mut self, pending: &mut Vec<Pending>, ops: usize) -> Flow {
        if self.meter.is_out() {
            return Break(Halt::OutOfWork);
        }
        if let Some(result) = self.unfinished.pop() {
            for &id in &self.context.machine.finishers {
                self.undo(id, &result, pending, ops)?;
            }
            self.unfinished.push(result);
            return Continue(());
        }
        match pending.as_slice() {
            [] => self.accept(),
            all if all.len() > ops => Continue(()),
            [only] if ops == 1 => self.first_step(only),
            &[only] if self.pool.len() == self.given => {
                self.solve_from_sources(&only.goal, pending, ops)
            }
            [_] => self.choose_last(pending, ops),
            all => match self.one_comes_first(all, ops)? {
                true => self.choose_last(pending, ops),
                false => Continue(()),
            },
        }
    }

    fn solve_from_sources(&mut self, goal: &Goal, pending: &mut Vec<Pending>, ops: usize) -> Flow {
        self.meter.charge(100);
        // A step reads two values, so n steps read at most n + 1 sources.
        let too_wide = goal.sources().count_ones() as usize > ops + 1;
        if too_wide || self.refuted.get(&goal.wanted).is_some_and(|&tried| tried >= ops) {
            return Continue(());
        }
        let hits = self.hits;
        self.choose_last(pending, ops)?;
        if self.hits == hits && self.shard.is_none() && self.refuted.len() < MOST_REMEMBERED {
            self.refuted.insert(goal.wanted, ops);
        }
        Continue(())
    }

    /// Whether some pending goal can be met alone, with one step set aside for each of the others.
    /// The earliest of them must be, so the state is hopeless otherwise.
    fn one_comes_first(&mut self, pending: &[Pending], ops: usize) -> ControlFlow<Halt, bool> {
        let outer = (self.probing, self.shard.take(), self.pool.len(), self.partial.steps.len());
        self.probing = true;
        let spare = ops - pending.len();
        let flow = pending.iter().try_for_each(|first| match spare {
            0 => self.first_step(first),
            _ => self.solve(&mut vec![*first], spare + 1),
        });
        (self.probing, self.shard) = (outer.0, outer.1);
        (outer.2..self.pool.len()).for_each(|_| self.pool.pop());
        self.partial.steps.truncate(outer.3);
        match flow {
            Break(Halt::OutOfWork) => Break(Halt::OutOfWork),
            _ => Continue(flow.is_break()),
        }
    }

    fn choose_last(&mut self, pending: &mut Vec<Pending>, ops: usize) -> Flow {
        // Shards skip different refuted states, so the turn is restored to keep them in step.
        let (machine, shard) = (self.context.machine, self.shard);
        for index in 0..pending.len() {
            let last = pending.remove(index);
            self.meter.charge(150);
            let distinct = last.goal.distinct_bytes();
            if distinct == 0 && machine.has_zero {
                self.partial.steps[last.step] = Step::Zero;
                self.solve(pending, ops - 1)?;
            }
            let can_hold = |&&id: &&MoveId| machine.moves[id].capacity() >= distinct;
            for &id in machine.by_capacity.iter().take_while(can_hold) {
                self.undo(id, &last, pending, ops - 1)?;
            }
            if machine.select_bytes.is_some() {
                self.undo_select(&last, pending, ops - 1)?;
            }
            pending.insert(index, last);
        }
        self.shard = shard;
        Continue(())
    }

    #[inline]
    fn undo(&mut self, id: MoveId, last: &Pending, pending: &mut Vec<Pending>, ops: usize) -> Flow {
        self.branch(|walk| {
            let step = &walk.context.machine.moves[id];
            walk.meter.charge(35);
            let Some(goals) = step.undo(walk.context.simd, &last.goal) else { return Continue(()) };
            let operands = goals.map(|goal| Pending { goal, step: walk.partial.open() });
            let count = 1 + usize::from(step.is_binary());
            let args = [0, count - 1].map(|operand| Value::Node(operands[operand].step));
            walk.partial.steps[last.step] = Step::Move(id, args);
            walk.place(&operands[..count], pending, ops)?;
            walk.partial.steps.truncate(operands[0].step);
            Continue(())
        })
    }

    /// Follows a branch, unless it is at the root and belongs to another shard.
    #[inline]
    pub fn branch(&mut self, follow: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let Some(Shard { turn, count }) = self.shard.take() else { return follow(self) };
        let flow = if turn == 0 { follow(self) } else { Continue(()) };
        self.shard = Some(Shard { turn: (turn + count - 1) % count, count });
        flow
    }

    fn first_step(&mut self, only: &Pending) -> Flow {
        let most = match self.must_try_everything() {
            true => usize::MAX,
            false if self.probing => 1,
            false => self.most_found,
        };
        let mut steps = Vec::new();
        self.meter.charge(self.pool.steps_meeting(&only.goal, &mut steps, most));
        steps.into_iter().try_for_each(|step| {
            self.partial.steps[only.step] = step;
            self.accept()
        })
    }

    fn accept(&mut self) -> Flow {
        if self.probing {
            return Break(Halt::Enough);
        }
        let mut sequence = self.partial.ordered();
        self.meter.charge(500);
        if self.pool.has_open_masks()
            && !masks::solve(self.context.machine, self.task, &mut sequence, &mut self.meter)
        {
            return if self.meter.is_out() { Break(Halt::OutOfWork) } else { Continue(()) };
        }
        self.hits += 1;
        let sequence = sequence.tidy(self.context, self.task);
        if !self.found.contains(&sequence) {
            self.found.push(sequence);
        }
        if self.hits < self.most_found { Continue(()) } else { Break(Halt::Enough) }
    }
}

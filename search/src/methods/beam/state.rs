//! A program whose last steps are chosen, and the actions that choose more.

use lanewright_ir::Value;

use crate::methods::cover::Coverer;
use crate::model::content::Goal;
use crate::model::machine::MoveId;
use crate::model::sequence::{Sequence, Step};
use crate::model::task::{Context, Task};
use crate::model::view::Sibling;

#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub goal: Goal,
    /// The step that is to meet it.
    pub step: usize,
    pub fingerprint: u64,
}

#[derive(Clone, Default)]
pub(super) struct State {
    pub pending: Vec<Pending>,
    pub partial: Sequence,
}

/// Makes part of a pending goal by a move. A select takes the rest, if any, from a new goal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Action {
    pub goal: usize,
    pub id: MoveId,
    pub moved: u64,
    /// Another pending goal, made whole from the same two operands.
    pub partner: Option<(usize, Sibling)>,
    /// The move's operands are one value.
    pub joint: bool,
    /// New goals join any goal that they agree with.
    pub merge: bool,
}

/// What an action changes. It is reused from one action to the next.
#[derive(Default)]
pub(super) struct Change {
    pub pending: Vec<Pending>,
    pub ops: u32,
    pub selects: u32,
    steps: Vec<(usize, Step)>,
    next_step: usize,
    merged: bool,
}

impl State {
    /// With `merge`, results that agree are one value.
    pub fn start(context: Context, task: &Task, merge: bool) -> Self {
        let mut change = Change::default();
        let outputs =
            task.goals.iter().map(|&goal| change.ask(context, task, goal, merge)).collect();
        Self { pending: Vec::new(), partial: Sequence { steps: Vec::new(), outputs } }.after(change)
    }

    pub fn after(&self, change: Change) -> Self {
        let mut partial = self.partial.clone();
        partial.steps.resize(change.next_step, Step::OPEN);
        change.steps.iter().for_each(|&(index, step)| partial.steps[index] = step);
        Self { pending: change.pending, partial }
    }

    /// Meets every pending goal by its cover.
    pub fn completed(&self, coverer: &mut Coverer) -> Option<Sequence> {
        let mut sequence = self.partial.clone();
        for pending in &self.pending {
            sequence.steps[pending.step] = Step::Same(coverer.build(&pending.goal, &mut sequence)?);
        }
        Some(sequence)
    }
}

impl Change {
    /// Works out the action. It fails if it is impossible, or asks for a merge that does not occur.
    pub fn make(
        &mut self,
        context: Context,
        task: &Task,
        state: &State,
        action: &Action,
    ) -> Option<()> {
        let Context { machine, simd, .. } = context;
        let (target, operands) = (&state.pending[action.goal], action.operands(context, state)?);
        let rest = target.goal.cared & !action.moved;
        let is_done =
            |index| index == action.goal || action.partner.is_some_and(|(other, _)| other == index);
        self.pending.clear();
        self.pending.extend(
            (0..state.pending.len())
                .filter(|&index| !is_done(index))
                .map(|index| state.pending[index]),
        );
        self.steps.clear();
        (self.next_step, self.merged) = (state.partial.steps.len(), false);
        self.selects = u32::from(rest != 0);
        self.ops = self.selects
            + u32::from(action.id != machine.identity())
            + u32::from(action.partner.is_some());

        let unmoved = (rest != 0)
            .then(|| self.ask(context, task, target.goal.only(simd, rest), action.merge));
        let first = self.ask(context, task, operands[0], action.merge);
        let second = match operands[1].cared {
            0 => first,
            _ => self.ask(context, task, operands[1], action.merge),
        };
        let mut made = match action.id == machine.identity() {
            true => Step::Same(first),
            false => Step::Move(action.id, [first, second]),
        };
        if let Some(unmoved) = unmoved {
            made =
                Step::Select(machine.whole_select_lanes(action.moved), [unmoved, self.add(made)]);
        }
        self.steps.push((target.step, made));
        if let Some((partner, Sibling { id, swapped })) = action.partner {
            let args = if swapped { [second, first] } else { [first, second] };
            self.steps.push((state.pending[partner].step, Step::Move(id, args)));
        }
        (action.merge == self.merged).then_some(())
    }

    fn add(&mut self, step: Step) -> Value {
        self.steps.push((self.next_step, step));
        self.next_step += 1;
        Value::Node(self.next_step - 1)
    }

    /// The value that will meet the goal.
    fn ask(&mut self, context: Context, task: &Task, goal: Goal, merge: bool) -> Value {
        let simd = context.simd;
        if let Some(source) = Task::source_meeting(simd, &goal) {
            return Value::Input(source);
        }
        if task.free_zero && goal.zeros(simd) == goal.cared {
            return self.add(Step::Zero);
        }
        // The newest goals are the likeliest to belong with it.
        for other in self.pending.iter_mut().rev().filter(|_| merge) {
            if let Some(goal) = other.goal.merged(simd, &goal) {
                *other = Pending { goal, fingerprint: goal.fingerprint(), ..*other };
                self.merged = true;
                return Value::Node(other.step);
            }
        }
        self.pending.push(Pending { goal, step: self.next_step, fingerprint: goal.fingerprint() });
        self.add(Step::OPEN)
    }

    /// A hash of the pending goals that does not depend on their order.
    pub fn key(&self) -> u64 {
        let mixed = |pending: &Pending| {
            (pending.fingerprint ^ pending.fingerprint >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        self.pending.iter().map(mixed).fold(0, u64::wrapping_add)
    }
}

impl Action {
    /// What the move's operands must hold.
    fn operands(&self, context: Context, state: &State) -> Option<[Goal; 2]> {
        let Context { machine, simd, .. } = context;
        let part = state.pending[self.goal].goal.only(simd, self.moved);
        let mut operands = machine.moves[self.id].undo(simd, &part)?;
        if let Some((partner, sibling)) = self.partner {
            let other = machine.moves[sibling.id].undo(simd, &state.pending[partner].goal)?;
            for (index, operand) in operands.iter_mut().enumerate() {
                *operand = operand.merged(simd, &other[index ^ usize::from(sibling.swapped)])?;
            }
        }
        match self.joint {
            true => Some([operands[0].merged(simd, &operands[1])?, Goal::ANYTHING]),
            false => Some(operands),
        }
    }
}

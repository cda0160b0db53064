//! The shortest plan found for a task, and the shortest that there can be.

use crate::meter::Meter;
use crate::plan::{Plan, content_of};
use crate::task::{Context, Task};

/// Longer than any plan.
pub(crate) const UNBEATEN: u32 = 10_000;

/// What a record tells its watcher.
pub(crate) enum News<'a> {
    /// A tidy plan that is no longer than any before it.
    Plan(&'a Plan),
    Bound(u32),
}

pub(crate) struct Record<'a> {
    context: Context<'a>,
    pub task: &'a Task,
    pub best: Option<Plan>,
    /// Only plans shorter than this are looked for.
    pub to_beat: u32,
    /// No plan on this machine is shorter.
    pub bound: u32,
    /// A low guess at the work of exhausting that length.
    pub next_exhaustion: u64,
    watcher: Option<&'a dyn Fn(News)>,
}

impl<'a> Record<'a> {
    pub fn new(context: Context<'a>, task: &'a Task, watcher: Option<&'a dyn Fn(News)>) -> Self {
        Self { context, task, best: None, to_beat: UNBEATEN, bound: 0, next_exhaustion: 0, watcher }
    }

    pub fn is_settled(&self) -> bool {
        self.to_beat <= self.bound
    }

    pub fn raise_bound(&mut self, bound: u32) {
        if bound > self.bound {
            self.bound = bound;
            self.watcher.inspect(|watcher| watcher(News::Bound(bound)));
        }
    }

    /// Takes a method's plan, if it found one.
    pub fn offer(&mut self, plan: Option<Plan>, meter: &mut Meter) {
        let Some(plan) = plan else { return };
        meter.charge(1_000 + 600 * plan.steps.len() as u64);
        let plan = plan.tidy(self.context, self.task);
        let ops = plan.ops(self.context.machine, self.task);
        if ops > self.to_beat || self.best.as_ref() == Some(&plan) {
            return;
        }
        assert!(self.is_solved_by(&plan), "a search method made a wrong plan: {plan:?}");
        self.watcher.inspect(|watcher| watcher(News::Plan(&plan)));
        (self.to_beat, self.best) = (ops, Some(plan));
    }

    fn is_solved_by(&self, plan: &Plan) -> bool {
        let contents = plan.contents(self.context);
        let mut results = self.task.goals.iter().zip(&plan.outputs);
        results.all(|(goal, &output)| {
            goal.is_met_by(self.context.simd, &content_of(&contents, output))
        })
    }
}

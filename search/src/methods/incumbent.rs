//! The shortest sequence found for a task, and the shortest that there can be.

use crate::model::meter::Meter;
use crate::model::sequence::{Sequence, content_of};
use crate::model::task::{Context, Task};

/// Longer than any sequence.
pub(crate) const UNBEATEN: u32 = 10_000;

/// What an incumbent tells its watcher.
pub(crate) enum News<'a> {
    /// A tidy sequence that is no longer than any before it.
    Sequence(&'a Sequence),
    Bound(u32),
}

pub(crate) struct Incumbent<'a> {
    context: Context<'a>,
    pub task: &'a Task,
    pub best: Option<Sequence>,
    /// Only sequences shorter than this are looked for.
    pub to_beat: u32,
    /// No sequence on this machine is shorter.
    pub bound: u32,
    /// A low guess at the work of exhausting that length.
    pub next_exhaustion: u64,
    watcher: Option<&'a dyn Fn(News)>,
}

impl<'a> Incumbent<'a> {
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

    /// Takes a method's sequence, if it found one.
    pub fn offer(&mut self, sequence: Option<Sequence>, meter: &mut Meter) {
        let Some(sequence) = sequence else { return };
        meter.charge(1_000 + 600 * sequence.steps.len() as u64);
        let sequence = sequence.tidy(self.context, self.task);
        let ops = sequence.ops(self.context.machine, self.task);
        if ops > self.to_beat || self.best.as_ref() == Some(&sequence) {
            return;
        }
        assert!(
            self.is_solved_by(&sequence),
            "a search method made a wrong sequence: {sequence:?}"
        );
        self.watcher.inspect(|watcher| watcher(News::Sequence(&sequence)));
        (self.to_beat, self.best) = (ops, Some(sequence));
    }

    fn is_solved_by(&self, sequence: &Sequence) -> bool {
        let contents = sequence.contents(self.context);
        let mut results = self.task.goals.iter().zip(&sequence.outputs);
        results.all(|(goal, &output)| {
            goal.is_met_by(self.context.simd, &content_of(&contents, output))
        })
    }
}

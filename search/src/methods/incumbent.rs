//! The incumbent of a task: the shortest sequence found so far, kept with the best lower bound.

use crate::bounds::Bound;
use crate::model::meter::Meter;
use crate::model::sequence::{Sequence, content_of};
use crate::model::task::{Context, Task};

/// Longer than any sequence.
pub(crate) const UNBEATEN: u32 = 10_000;

/// What an incumbent tells its listener.
pub(crate) enum Improvement<'a> {
    /// A tidy sequence that is no longer than any before it.
    Sequence(&'a Sequence),
    Bound(Bound),
}

pub(crate) struct Incumbent<'a> {
    context: Context<'a>,
    pub task: &'a Task,
    pub best: Option<Sequence>,
    /// Only sequences shorter than this are looked for.
    pub to_beat: u32,
    /// No sequence on this machine is shorter.
    pub bound: Bound,
    /// A low estimate of the work that exhausting the bound's length takes.
    pub next_exhaustion: u64,
    listener: Option<&'a dyn Fn(Improvement)>,
}

impl<'a> Incumbent<'a> {
    pub fn new(
        context: Context<'a>,
        task: &'a Task,
        listener: Option<&'a dyn Fn(Improvement)>,
    ) -> Self {
        Self {
            context,
            task,
            best: None,
            to_beat: UNBEATEN,
            bound: Bound::default(),
            next_exhaustion: 0,
            listener,
        }
    }

    /// Whether the bound shows that no shorter sequence exists.
    pub fn is_settled(&self) -> bool {
        self.to_beat <= self.bound.ops()
    }

    pub fn raise_bound(&mut self, bound: Bound) {
        if bound > self.bound {
            self.bound = bound;
            self.listener.inspect(|listener| listener(Improvement::Bound(bound)));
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
        self.listener.inspect(|listener| listener(Improvement::Sequence(&sequence)));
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

//! Peephole optimization: solves a window of neighbouring steps afresh, as a task of its own.

use std::ops::Range;

use lanewright_ir::{MAX_REGISTERS, Value};
use rustc_hash::FxHashSet;

use crate::bounds::exhaustion::{Verdict, exhaust};
use crate::methods::incumbent::Incumbent;
use crate::model::content::Goal;
use crate::model::meter::Meter;
use crate::model::sequence::{Sequence, Step};
use crate::model::task::{Context, Task};

const LONGEST: usize = 5;

/// Steps of a sequence as a task of their own, over the values that they read.
struct Window {
    task: Task,
    inputs: Vec<Value>,
    /// The steps that the rest of the sequence needs.
    results: Vec<usize>,
}

pub(crate) fn shorten(context: Context, incumbent: &mut Incumbent, meter: &mut Meter) {
    let mut tried = FxHashSet::default();
    for length in 2..=LONGEST {
        let mut start = 0;
        while let Some(sequence) = incumbent.best.clone().filter(|sequence| {
            length < sequence.steps.len() && start + length <= sequence.steps.len()
        }) {
            if meter.is_out() || incumbent.is_settled() {
                return;
            }
            meter.charge(2_000 + 100 * sequence.steps.len() as u64);
            let window = Window::cut(context, incumbent.task, &sequence, start..start + length);
            if let Some(window) =
                window.filter(|window| tried.insert((window.task.clone(), length)))
            {
                let share = meter.left() / 4;
                let verdict = meter.lend(share, |meter| {
                    exhaust(context, &window.task, length as u32 - 1, 1, meter)
                });
                if let Verdict::Found(shorter) = verdict {
                    incumbent.offer(Some(window.replaced(sequence, &shorter[0])), meter);
                    continue;
                }
            }
            start += 1;
        }
    }
}

impl Window {
    fn cut(
        context: Context,
        task: &Task,
        sequence: &Sequence,
        steps: Range<usize>,
    ) -> Option<Self> {
        let mut inputs = Vec::new();
        let mut rename = |value| match value {
            Value::Node(node) if steps.contains(&node) => Value::Node(node - steps.start),
            _ => {
                Value::Input(inputs.iter().position(|&input| input == value).unwrap_or_else(|| {
                    inputs.push(value);
                    inputs.len() - 1
                }))
            }
        };
        let inner =
            sequence.steps[steps.clone()].iter().map(|step| step.with_args(&mut rename)).collect();
        let contents = Sequence { steps: inner, outputs: Vec::new() }.contents(context);

        // With the window's steps reading nothing, only demands from outside it are left.
        let mut outer = sequence.clone();
        outer.steps[steps.clone()].fill(Step::Zero);
        let demands = outer.demands(context.machine, task);
        let results: Vec<usize> = steps.clone().filter(|&node| demands[node] != 0).collect();
        let goal =
            |&node: &usize| Goal::of(context.simd, &contents[node - steps.start], demands[node]);
        let task = Task::new(inputs.len(), results.iter().map(goal).collect());
        (1..=MAX_REGISTERS).contains(&inputs.len()).then_some(Self { task, inputs, results })
    }

    fn replaced(&self, mut sequence: Sequence, shorter: &Sequence) -> Sequence {
        for (&node, value) in self.results.iter().zip(sequence.splice(shorter, &self.inputs)) {
            sequence.steps[node] = Step::Same(value);
        }
        sequence
    }
}

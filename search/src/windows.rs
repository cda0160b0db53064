//! Shortens a plan by solving a few neighbouring steps afresh.

use std::ops::Range;

use lanewright_isa::{MAX_REGISTERS, Value};
use rustc_hash::FxHashSet;

use crate::content::Goal;
use crate::exact::{Verdict, exhaust};
use crate::meter::Meter;
use crate::plan::{Plan, Step};
use crate::record::Record;
use crate::task::{Context, Task};

const LONGEST: usize = 5;

/// Steps of a plan as a task of their own, over the values that they read.
struct Window {
    task: Task,
    inputs: Vec<Value>,
    /// The steps that the rest of the plan needs.
    results: Vec<usize>,
}

pub(crate) fn shorten(context: Context, record: &mut Record, meter: &mut Meter) {
    let mut tried = FxHashSet::default();
    for length in 2..=LONGEST {
        let mut start = 0;
        while let Some(plan) = record
            .best
            .clone()
            .filter(|plan| length < plan.steps.len() && start + length <= plan.steps.len())
        {
            if meter.is_out() || record.is_settled() {
                return;
            }
            meter.charge(2_000 + 100 * plan.steps.len() as u64);
            let window = Window::cut(context, record.task, &plan, start..start + length);
            if let Some(window) =
                window.filter(|window| tried.insert((window.task.clone(), length)))
            {
                let share = meter.left() / 4;
                let verdict = meter.lend(share, |meter| {
                    exhaust(context, &window.task, length as u32 - 1, 1, meter)
                });
                if let Verdict::Found(shorter) = verdict {
                    record.offer(Some(window.replaced(plan, &shorter[0])), meter);
                    continue;
                }
            }
            start += 1;
        }
    }
}

impl Window {
    fn cut(context: Context, task: &Task, plan: &Plan, steps: Range<usize>) -> Option<Self> {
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
            plan.steps[steps.clone()].iter().map(|step| step.with_args(&mut rename)).collect();
        let contents = Plan { steps: inner, outputs: Vec::new() }.contents(context);

        // With the window's steps reading nothing, only demands from outside it are left.
        let mut outer = plan.clone();
        outer.steps[steps.clone()].fill(Step::Zero);
        let demands = outer.demands(context.machine, task);
        let results: Vec<usize> = steps.clone().filter(|&node| demands[node] != 0).collect();
        let goal =
            |&node: &usize| Goal::of(context.simd, &contents[node - steps.start], demands[node]);
        let task = Task::new(inputs.len(), results.iter().map(goal).collect());
        (1..=MAX_REGISTERS).contains(&inputs.len()).then_some(Self { task, inputs, results })
    }

    fn replaced(&self, mut plan: Plan, shorter: &Plan) -> Plan {
        for (&node, value) in self.results.iter().zip(plan.splice(shorter, &self.inputs)) {
            plan.steps[node] = Step::Same(value);
        }
        plan
    }
}

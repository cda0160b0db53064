//! Removes the steps that a sequence can do without.

use lanewright_ir::Value;

use crate::model::content::Goal;
use crate::model::sequence::{Sequence, Step};
use crate::model::task::{Context, Task};

impl Sequence {
    /// Orders the steps, and drops those whose needed bytes an earlier value holds already.
    pub fn tidy(&self, context: Context, task: &Task) -> Self {
        let mut sequence = self.ordered();
        loop {
            let before = sequence.steps.len();
            sequence.reuse_values(context, task);
            sequence = sequence.ordered();
            if sequence.steps.len() == before {
                return sequence;
            }
        }
    }

    /// Visits the last step first. By a step's turn all its readers have said which bytes they
    /// need, and no earlier step has changed.
    fn reuse_values(&mut self, context: Context, task: &Task) {
        let Context { machine, simd, .. } = context;
        let contents = self.contents(context);
        let mut demands = vec![0; self.steps.len()];
        for (&output, goal) in self.outputs.iter().zip(&task.goals) {
            if let Value::Node(node) = output {
                demands[node] |= goal.cared;
            }
        }
        for node in (0..self.steps.len()).rev() {
            let needed = Goal::of(simd, &contents[node], demands[node]);
            let earlier = || contents[..node].iter().position(|held| needed.is_met_by(simd, held));
            let source = Task::source_meeting(simd, &needed).map(Value::Input);
            let step = &mut self.steps[node];
            if let Some(value) = source.or_else(|| earlier().map(Value::Node)) {
                *step = Step::Same(value);
            }
            let passed_on = step.demands(machine, needed.cared);
            if let Step::Move(_, args) = step {
                // An operand that nothing comes from need not keep another value alive.
                match passed_on {
                    [0, _] => args[0] = args[1],
                    [_, 0] => args[1] = args[0],
                    _ => {}
                }
            }
            for (&arg, bytes) in step.args().iter().zip(passed_on) {
                if let Value::Node(operand) = arg {
                    demands[operand] |= bytes;
                }
            }
        }
    }
}

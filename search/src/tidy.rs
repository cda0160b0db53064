//! Removes the steps that a plan can do without.

use lanewright_isa::Value;

use crate::content::Goal;
use crate::plan::{Plan, Step};
use crate::task::{Context, Task};

impl Plan {
    /// Orders the steps, and drops those whose needed bytes an earlier value holds already.
    pub fn tidy(&self, context: Context, task: &Task) -> Self {
        let mut plan = self.ordered();
        loop {
            let before = plan.steps.len();
            plan.reuse_values(context, task);
            plan = plan.ordered();
            if plan.steps.len() == before {
                return plan;
            }
        }
    }

    /// Goes from the last step to the first, so a step's demands are whole when its turn comes,
    /// and nothing before it has changed.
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

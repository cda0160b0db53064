//! What a program costs on its target, and how to make it cost less without changing its steps.

mod loops;
mod order;
mod polish;
mod schedule;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Circuit, InstructionSet, Limits, Loops, Objective, Op, Problem, Question, Target};

pub use order::peak_live;
pub use schedule::{Bundle, MachineInstruction, Schedule};

/// A program's cost by every measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Cost {
    /// Steps other than `slice` and `concat`: the cost in a loop, with constants hoisted.
    pub ops: u32,
    /// Instructions that put a constant in a register.
    pub constants: u32,
    /// Issue cycles when run once inside other code, constants included.
    pub inline_cycles: u32,
    /// Issue cycles as a leaf function, with its moves, memory traffic and return.
    pub cycles: u32,
    /// The size of that function, before padding.
    pub bytes: u32,
    /// The most vector registers live at once, sources and results included.
    pub vector_registers: u32,
    /// The scalar registers that hold its constants and predicates.
    pub scalar_registers: u32,
    /// The stack that the leaf function takes.
    #[serde(default)]
    pub stack_bytes: u32,
    /// Cycles for 100 trips of a loop whose constants are hoisted.
    #[serde(default)]
    pub throughput: u32,
}

impl Cost {
    /// The measure that `objective` minimizes.
    pub fn by(&self, objective: Objective) -> u32 {
        match objective {
            Objective::Ops => self.ops,
            Objective::InlineCycles => self.inline_cycles,
            Objective::Bytes => self.bytes,
            Objective::Throughput => self.throughput,
        }
    }

    /// Orders programs by the objective, and breaks ties by speed and then the other measures.
    pub fn rank(&self, objective: Objective) -> impl Ord + Copy + use<> {
        [
            self.by(objective),
            self.throughput,
            self.ops,
            self.inline_cycles,
            self.cycles,
            self.bytes,
            self.vector_registers,
            self.scalar_registers,
        ]
    }

    pub fn within(&self, limits: Limits) -> bool {
        self.excess(limits) == 0
    }

    /// How many registers it is over the limits.
    fn excess(&self, limits: Limits) -> u32 {
        let over = |used: u32, limit: Option<u32>| used.saturating_sub(limit.unwrap_or(used));
        over(self.vector_registers, limits.vector_registers)
            + over(self.scalar_registers, limits.scalar_registers)
    }
}

/// What an architecture knows about cost. Every circuit is in canonical terms.
pub trait CostModel: Sync {
    fn cost(&self, problem: &Problem, circuit: &Circuit) -> Cost;

    /// The cost in the caller's registers, for a model in which their names matter.
    fn callers_cost(&self, question: &Question, circuit: &Circuit) -> Cost {
        self.cost(question.problem(), circuit)
    }

    /// See [`Question::copies`].
    fn copies(&self, _: &Question, _: &Circuit) -> usize {
        0
    }

    fn baseline_cost(&self, question: &Question) -> Cost {
        self.callers_cost(question, &question.baseline())
    }

    fn schedule(&self, question: &Question, circuit: &Circuit) -> Schedule;

    fn baseline_schedule(&self, question: &Question) -> Schedule {
        self.schedule(question, &question.baseline())
    }

    /// Adds the loads, the stores and the loops themselves to the `sum` of the bodies' costs, in a
    /// model that has them.
    fn cost_of_loops(&self, _loops: &Loops, _bodies: &[&Circuit], sum: Cost) -> Cost {
        sum
    }

    fn baseline_cost_of_loops(&self, _loops: &Loops, sum: Cost) -> Cost {
        sum
    }

    /// Circuits with the same result and no more steps, whose constants may cost less.
    fn cheaper_constants(&self, _: &Problem, _: &Circuit) -> Vec<Circuit> {
        Vec::new()
    }

    /// Whether `op` would idle if it came first, or straight after `producer`, whose result it
    /// reads. Only a hint for ordering steps.
    fn waits(&self, _: Target, _producer: Option<&Op>, _op: &Op) -> bool {
        false
    }

    /// An order of the steps that may suit its registers better than the general ones do.
    fn own_order(&self, _: Target, _: &Circuit) -> Option<Vec<usize>> {
        None
    }

    /// See [`Problem::cost_floor`].
    fn floor(&self, _: &Problem, _ops_bound: u32) -> u32 {
        0
    }

    /// The floor of the programs that have an instruction which a frugal set drops.
    fn lavish_floor(&self, problem: &Problem, ops_bound: u32) -> u32 {
        self.floor(problem, ops_bound)
    }

    /// The `without` lists that drop instructions with dear constants.
    fn frugal(&self, _: Objective) -> &'static [&'static [&'static str]] {
        &[]
    }
}

fn model(target: Target) -> &'static dyn CostModel {
    target.interface()
}

impl Problem {
    /// The cost of a well-formed circuit, with its steps in the order given.
    pub fn cost(&self, circuit: &Circuit) -> Cost {
        model(self.target()).cost(self, circuit)
    }

    /// The same problem with the objective `ops`, if it has another.
    pub fn by_ops(&self) -> Option<Self> {
        (self.objective != Objective::Ops).then(|| Self {
            objective: Objective::Ops,
            longer: self.longer.iter().filter_map(Self::by_ops).collect(),
            ..self.clone()
        })
    }

    /// No program costs less by the objective, given that none has fewer than `ops_bound` ops.
    pub fn cost_floor(&self, ops_bound: u32) -> u32 {
        match self.objective {
            Objective::Ops => ops_bound,
            _ => model(self.target()).floor(self, ops_bound),
        }
    }

    /// The same, given also that no program of one [frugal](InstructionSet::frugal) set has fewer
    /// than `frugal_bound` ops.
    pub fn frugal_cost_floor(&self, ops_bound: u32, frugal_bound: u32) -> u32 {
        if frugal_bound <= ops_bound {
            return self.cost_floor(ops_bound);
        }
        self.cost_floor(frugal_bound).min(model(self.target()).lavish_floor(self, ops_bound))
    }
}

impl Question {
    /// The cost of a circuit for the canonical problem, as the caller gets it.
    ///
    /// It is never below the bound of the canonical problem, so one stored bound serves every spelling.
    pub fn cost(&self, canonical: &Circuit) -> Cost {
        model(self.target()).callers_cost(self, canonical)
    }

    /// The register copies that it pays for, and that another program of its length may avoid.
    pub fn copies(&self, canonical: &Circuit) -> usize {
        model(self.target()).copies(self, canonical)
    }

    /// The cost of [`baseline`](Self::baseline), lowered as the compiler that it comes from does.
    pub fn baseline_cost(&self) -> Cost {
        model(self.target()).baseline_cost(self)
    }

    /// The leaf function whose `cycles` and `bytes` [`cost`](Self::cost) reports.
    pub fn schedule(&self, canonical: &Circuit) -> Schedule {
        model(self.target()).schedule(self, canonical)
    }

    /// The leaf function that [`baseline_cost`](Self::baseline_cost) measures.
    pub fn baseline_schedule(&self) -> Schedule {
        model(self.target()).baseline_schedule(self)
    }
}

impl InstructionSet {
    /// Narrower sets whose shortest programs may beat this set's under `objective`.
    pub fn frugal(&self, objective: Objective) -> Vec<Self> {
        let mut sets = Vec::new();
        for names in model(self.target()).frugal(objective) {
            let set = self.clone().without(names);
            if set != *self && !sets.contains(&set) {
                sets.push(set);
            }
        }
        sets
    }
}

impl Problem {
    /// No program for its run-time shapes costs less, by the objective.
    pub fn run_time_bound(&self) -> u32 {
        let converts = self.source_carrier != self.result_carrier;
        let ops = self.run_time().map_or(0, |shapes| shapes.least_ops(converts)) as u32;
        if self.objective == Objective::Ops { ops } else { ops.min(1) }
    }
}

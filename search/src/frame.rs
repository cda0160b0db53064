//! Separates a problem into a task and a frame: the conversions that its carriers force.

use lanewright_ir::{Carrier, Conversion, Moves, Problem, Repertoire};

use crate::bounds::counting;
use crate::model::content::{Goal, bits};
use crate::model::simd::Simd;
use crate::model::task::Task;

pub(crate) struct Frame<'a> {
    pub problem: &'a Problem,
    pub task: Task,
    /// The problem's source for each of the task's.
    pub sources: Vec<usize>,
    /// For each result, the source that is it already. The others are the task's goals, in order.
    pub aliases: Vec<Option<usize>>,
    /// The ways from the sources' carrier and to the results', where moves do not work on them.
    pub entry: Option<Conversion>,
    pub exit: Option<Conversion>,
    /// The fewest instructions outside the task's own.
    pub conversions: u32,
}

impl<'a> Frame<'a> {
    pub fn new(problem: &'a Problem, repertoire: &Repertoire, simd: Simd) -> Self {
        let same_carrier = problem.source_carrier() == problem.result_carrier();
        let aliases: Vec<_> =
            problem.results().map(|bytes| problem.alias(bytes).filter(|_| same_carrier)).collect();
        let unmet = problem.results().zip(&aliases).filter(|(_, alias)| alias.is_none());
        let goals = unmet.map(|(bytes, _)| Goal::of_bytes(bytes));
        let (mut task, sources) = Task::new(problem.source_registers(), Vec::new()).part(goals);
        let foreign = |carrier| {
            Some(carrier).filter(|&carrier| carrier != repertoire.carrier && !task.goals.is_empty())
        };
        let (entry, exit) = (foreign(problem.source_carrier()), foreign(problem.result_carrier()));
        let (set, moves) = (problem.instructions(), problem.target().interface::<dyn Moves>());
        task.finished = exit == Some(Carrier::Accumulator);
        let entry = entry.and_then(|from| moves.conversion(set, from, repertoire.carrier));
        let exit = exit.and_then(|to| moves.conversion(set, repertoire.carrier, to));
        let constants = entry.as_ref().map_or(0, |entry| entry.constants.len() as u32);
        task.free_zero = constants > 0;
        let read = bits(task.goals.iter().fold(0, |set, goal| set | goal.sources())).count() as u32;
        let conversions = match (&entry, problem.source_carrier()) {
            (None, _) => 0,
            // With no source to convert, only the constant that stands for zero is made.
            (Some(_), Carrier::Predicate) => {
                let compares =
                    counting::distinct_values(simd, &task.goals.iter().collect::<Vec<_>>());
                read + if read > 0 { constants } else { constants.min(1) } + compares.len() as u32
            }
            // Even a result that may hold anything needs some value on its carrier.
            (Some(_), _) => read.max(task.goals.iter().all(|goal| goal.cared == 0).into()),
        };
        Self { problem, task, sources, aliases, entry, exit, conversions }
    }

    /// Says which conversion the instruction set lacks, if one is needed that it does not have.
    pub fn missing_conversion(&self, repertoire: &Repertoire) -> Option<&'static str> {
        let set = self.problem.instructions();
        let reads = self.task.goals.iter().any(|goal| goal.sources() != 0);
        let finishes = || repertoire.moves.iter().any(|step| step.into_accumulator.is_some());
        let lacks = |conversion: &&Conversion| !set.has(&conversion.op);
        let entry = self.entry.iter().filter(|_| reads).find(lacks);
        let exit = self.exit.iter().filter(|_| !(self.task.finished && finishes())).find(lacks);
        let mut constants = self.entry.iter().flat_map(|entry| &entry.constants);
        let constant = constants.any(|op| !set.has(op)).then_some("a splat");
        entry.map(|it| it.name).or(constant).or(exit.map(|it| it.name))
    }

    /// The task as a problem of its own, on vectors and with no limits.
    pub fn inner(&self) -> Problem {
        let width = self.problem.target().register_bytes();
        Problem {
            source_carrier: Carrier::Vector,
            result_carrier: Carrier::Vector,
            source_registers: self.task.sources,
            bytes: self.task.goals.iter().flat_map(|goal| goal.bytes(width)).collect(),
            limits: Default::default(),
            ..self.problem.clone()
        }
    }

    /// The problem's result register for one of the task's goals.
    pub fn result_of(&self, goal: usize) -> usize {
        (0..self.aliases.len())
            .filter(|&result| self.aliases[result].is_none())
            .nth(goal)
            .unwrap_or(goal)
    }
}

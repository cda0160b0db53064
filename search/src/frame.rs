//! Separates a problem into the conversions that its carriers force, and a task.

use lanewright_isa::{Byte, Carrier, Op, Problem, Repertoire};

use crate::bounds;
use crate::content::{Goal, Label, bits};
use crate::simd::Simd;
use crate::task::Task;

pub(crate) struct Frame<'a> {
    pub problem: &'a Problem,
    pub task: Task,
    /// The problem's source for each of the task's.
    pub sources: Vec<usize>,
    /// For each result, the source that is it already. The others are the task's goals, in order.
    pub aliases: Vec<Option<usize>>,
    /// The carriers to convert from and to, where moves do not work on them.
    pub entry: Option<Carrier>,
    pub exit: Option<Carrier>,
    /// The fewest instructions outside the task's own.
    pub conversions: u32,
}

impl<'a> Frame<'a> {
    pub fn new(problem: &'a Problem, repertoire: &Repertoire, simd: Simd) -> Self {
        let same_carrier = problem.source_carrier() == problem.result_carrier();
        let aliases: Vec<_> =
            problem.results().map(|bytes| problem.alias(bytes).filter(|_| same_carrier)).collect();
        let unmet = problem.results().zip(&aliases).filter(|(_, alias)| alias.is_none());
        let goals = unmet.map(|(bytes, _)| goal_of(bytes));
        let (mut task, sources) = Task::new(problem.source_registers(), Vec::new()).part(goals);
        let foreign = |carrier| {
            Some(carrier).filter(|&carrier| carrier != repertoire.carrier && !task.goals.is_empty())
        };
        let (entry, exit) = (foreign(problem.source_carrier()), foreign(problem.result_carrier()));
        task.free_zero = entry == Some(Carrier::Predicate);
        task.finished = exit == Some(Carrier::Accumulator);

        let read = bits(task.goals.iter().fold(0, |set, goal| set | goal.sources())).count() as u32;
        let conversions = match entry {
            // Two splats and a select for each source, or one splat if none is read; and compares.
            Some(Carrier::Predicate) => {
                let compares =
                    bounds::distinct_values(simd, &task.goals.iter().collect::<Vec<_>>());
                read + 1 + read.min(1) + compares.len() as u32
            }
            // Even a result that may hold anything needs some value on its carrier.
            Some(_) => read.max(task.goals.iter().all(|goal| goal.cared == 0).into()),
            None => 0,
        };
        Self { problem, task, sources, aliases, entry, exit, conversions }
    }

    /// Says which conversion the instruction set lacks, if one is needed that it does not have.
    pub fn missing_conversion(&self, repertoire: &Repertoire) -> Option<&'static str> {
        let set = self.problem.instructions();
        let reads = self.task.goals.iter().any(|goal| goal.sources() != 0);
        let finishes = || repertoire.moves.iter().any(|step| step.into_accumulator.is_some());
        let lacks = [
            (
                self.entry == Some(Carrier::Accumulator) && reads && !set.has(&Op::ToVector {}),
                "to_vector",
            ),
            (
                self.task.finished && !set.has(&Op::ToAccumulator {}) && !finishes(),
                "to_accumulator or a shuffle into one",
            ),
            (self.task.free_zero && reads && !set.has(&Op::SelectBy {}), "select_by"),
            (self.task.free_zero && set.byte_splat(0).is_none(), "a splat"),
            (
                self.task.free_zero && !set.has(&Op::LessThan {}) && !set.has(&Op::IsZero {}),
                "less_than or is_zero",
            ),
        ];
        lacks.into_iter().find(|&(is_missing, _)| is_missing).map(|(_, name)| name)
    }

    /// The problem's result register for one of the task's goals.
    pub fn result_of(&self, goal: usize) -> usize {
        (0..self.aliases.len())
            .filter(|&result| self.aliases[result].is_none())
            .nth(goal)
            .unwrap_or(goal)
    }
}

fn goal_of(bytes: &[Byte]) -> Goal {
    let width = bytes.len() as u32;
    let label = |(position, byte): (usize, &Byte)| match *byte {
        Byte::Source(index) => {
            Some((position, Label { from: (index / width) as u8, at: (index % width) as u8 }))
        }
        Byte::Zero => Some((position, Label::ZERO)),
        Byte::Any => None,
    };
    bytes.iter().enumerate().filter_map(label).collect()
}

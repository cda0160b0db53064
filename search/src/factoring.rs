//! Factors a task through midpoint layouts, with the portfolio as the solver of its parts.

use lanewright_ir::{Circuit, Pick, Problem, Value};

use crate::frame::Frame;
use crate::lookups;
use crate::lowering::Lowering;
use crate::methods::midpoints::{Family, Planner, Reach, Solver};
use crate::methods::portfolio;
use crate::model::meter::Meter;
use crate::model::sequence::{Sequence, Step};
use crate::model::tables::Tables;
use crate::model::task::{Context, Task};

/// Enough for the methods that find structure.
const BROAD_PART_WORK: u64 = 10_000_000;

struct Portfolio<'a> {
    context: Context<'a>,
    tables: &'a Tables,
    part_allowance: u64,
    /// Whether it tries few midpoints by every method, or many by the quick ones.
    is_deep: bool,
}

impl Solver for Portfolio<'_> {
    fn families(&self) -> &'static [Family] {
        if self.is_deep { &[Family::Channels] } else { &[Family::CoarsePlanes] }
    }

    fn solve(&self, problem: &Problem, meter: &mut Meter) -> Vec<Circuit> {
        let frame = Frame::new(problem, &self.tables.repertoire, self.context.simd);
        let factor = |meter: &mut Meter| search(self.context, self.tables, &frame, false, meter);
        let solve = |context, task, meter: &mut Meter| match self.is_deep {
            true => portfolio::solve_factored_part(context, task, &factor, meter),
            false => portfolio::construct(context, task, meter),
        };
        let found = meter.lend(
            self.part_allowance / if self.is_deep && frame.task.goals.len() == 1 { 3 } else { 1 },
            |meter| solve(self.context, &frame.task, meter),
        );
        Vec::from_iter(found.and_then(|sequence| {
            Lowering::new(&frame, &self.tables.repertoire, self.context.machine)
                .circuit_of(&sequence)
        }))
    }
}

/// Counts of registers that are powers of two are left to the algebra.
fn has_planes(task: &Task) -> bool {
    task.goals.len() > 1
        && task.sources > 1
        && !(task.goals.len() * task.sources).is_power_of_two()
        && !task.finished
}

/// A sequence for the frame's task. Shortening it across its seams is left to the caller. If it
/// `goes_deep`, an ample allowance also gives the halves on each side of the channels a whole search.
pub(crate) fn search(
    context: Context,
    tables: &Tables,
    frame: &Frame,
    goes_deep: bool,
    meter: &mut Meter,
) -> Option<Sequence> {
    if !has_planes(&frame.task) || lookups::are_available(&tables.repertoire) {
        return None;
    }
    let pattern = Problem {
        instructions: tables.repertoire.instructions.clone(),
        objective: Default::default(),
        ..frame.inner()
    };
    let allowance = meter.left();
    let broad = Portfolio { context, tables, part_allowance: BROAD_PART_WORK, is_deep: false };
    let mut planner = Planner::new(&broad, &pattern);
    let mut circuit = meter.lend(allowance, |meter| {
        (1..=3)
            .filter_map(|depth| planner.solve(&pattern.bytes, Reach { depth, breadth: 3 }, meter))
            .last()
    })?;
    if goes_deep && allowance > 10 * broad.part_allowance {
        // Each half gets what it would as a request, so that joining two answers does no better.
        let part_allowance = allowance / portfolio::FACTORING_SHARE * 100;
        let deep = Portfolio { part_allowance, is_deep: true, ..broad };
        let found = meter
            .lend(u64::MAX, |meter| Planner::new(&deep, &pattern).factor_once(&pattern, meter));
        circuit = found.filter(|found| found.ops() < circuit.ops()).unwrap_or(circuit);
    }
    let step = |node: &lanewright_ir::Node| {
        let Some(&last) = node.args.last() else { return Some(Step::Zero) };
        let args: [Value; 2] = [node.args[0], last];
        if let Some(id) = tables.repertoire.moves.iter().position(|known| known.op == node.op) {
            return Some(Step::Move(id, args));
        }
        let picks = node.op.picks(pattern.target(), 2)?.into_iter().enumerate();
        Some(Step::Select(
            picks
                .map(|(at, pick)| u64::from(matches!(pick, Pick::Operand { operand: 1, .. })) << at)
                .sum(),
            args,
        ))
    };
    Some(Sequence {
        steps: circuit.nodes.iter().map(step).collect::<Option<_>>()?,
        outputs: circuit.outputs,
    })
}

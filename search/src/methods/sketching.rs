//! Direct ways to solve a problem whose instructions are templates.

use lanewright_ir::{Byte, Circuit, Move, Problem, Value};

use super::algebra;
use super::midpoints::{Family, Solver};
use crate::model::content::Goal;
use crate::model::meter::Meter;
use crate::model::sequence::Step;
use crate::model::simd::Simd;
use crate::model::sketch::{LONGEST, Puzzle, Tier, Walk};
use crate::model::tables::Tables;
use crate::model::task::{Context, Task};

/// With more bit moves than this, the algebra is slower than it is worth.
const MOST_BIT_MOVES: usize = 300;

#[derive(Clone, Copy)]
pub(crate) struct Sketcher<'a> {
    pub tables: &'a Tables,
    pub simd: Simd,
    /// The work that one part may take.
    pub part_allowance: u64,
}

impl Sketcher<'_> {
    pub fn walk(
        &self,
        puzzle: &Puzzle,
        tier: Tier,
        length: usize,
        meter: &mut Meter,
    ) -> Option<Circuit> {
        Walk::new(&self.tables.repertoire, &self.tables.kit, puzzle, tier).run(length, meter).found
    }

    /// Tries each of those lengths in turn, in each tier that can still afford it. The goals' own
    /// lanes come first; narrower ones let shifts and packs in.
    pub fn shortest(
        &self,
        inputs: &[Byte],
        goals: &[Byte],
        lengths: std::ops::Range<usize>,
        meter: &mut Meter,
    ) -> Option<Circuit> {
        let Tables { repertoire, kit, .. } = self.tables;
        let width = repertoire.register_bytes;
        let widest = Puzzle::widest(inputs, goals, width);
        let narrower =
            (widest.size > 1).then(|| Puzzle::new(inputs, goals, width, widest.size / 2)).flatten();
        let tiers = [Tier::Flexible, Tier::Plain, Tier::Essential].map(|tier| (&widest, tier));
        let mut walks = Vec::from_iter(
            tiers
                .into_iter()
                .chain(narrower.iter().map(|it| (it, Tier::Essential)))
                .map(|(puzzle, tier)| Walk::new(repertoire, kit, puzzle, tier)),
        );
        walks.dedup_by_key(|walk| walk.shape_count());
        meter.charge(3_000 + 40 * (inputs.len() + goals.len()) as u64);
        let share = meter.left() / walks.len() as u64;
        let mut left = vec![share; walks.len()];
        for length in lengths.take_while(|&length| length <= LONGEST) {
            for (walk, left) in walks.iter().zip(&mut left).filter(|(_, left)| **left > 0) {
                let before = meter.spent();
                if let Some(found) = meter.lend(*left, |meter| walk.run(length, meter).found) {
                    return Some(found);
                }
                // The next length takes many times as long, and a small part of it seldom finds anything.
                let spent = meter.spent() - before;
                *left = if 4 * spent < *left { *left - spent } else { 0 };
            }
        }
        None
    }

    /// The tables of a machine whose moves include each permutation of index bits that is one instruction.
    fn enlarged(&self) -> &Tables {
        self.tables.enlarged.get_or_init(|| {
            let (mut repertoire, mut meter) =
                (self.tables.repertoire.clone(), Meter::new(u64::MAX, &|| false));
            let (width, target) = (repertoire.register_bytes, repertoire.instructions.target());
            let inputs = Vec::from_iter((0..2 * width as u32).map(Byte::Source));
            let mut found = Vec::new();
            for order in orders(if width < 64 { width.ilog2() as usize + 1 } else { 0 }) {
                let from = |to: usize| {
                    order
                        .iter()
                        .enumerate()
                        .map(|(bit, source)| (to >> bit & 1) << source)
                        .sum::<usize>()
                };
                let halves =
                    if order.last() == Some(&(order.len().wrapping_sub(1))) { 1 } else { 2 };
                for half in (0..halves).filter(|_| !order.is_empty()) {
                    let goal = Vec::from_iter(
                        (half * width..(half + 1) * width).map(|to| inputs[from(to)]),
                    );
                    let circuit = self.walk(
                        &Puzzle::widest(&inputs, &goal, width),
                        Tier::Plain,
                        1,
                        &mut meter,
                    );
                    let Some(node) = circuit.and_then(|mut circuit| circuit.nodes.pop()) else {
                        continue;
                    };
                    let operands = node.args.len();
                    found.extend(node.op.picks(target, operands).map(|picks| Move {
                        op: node.op,
                        operands,
                        picks,
                        into_accumulator: None,
                    }));
                }
            }
            if found.len() <= MOST_BIT_MOVES {
                repertoire.moves.extend(found);
            }
            Box::new(Tables::new(repertoire))
        })
    }

    fn by_algebra(&self, problem: &Problem, meter: &mut Meter) -> Option<Circuit> {
        let (tables, task) = (self.enlarged(), task_of(problem));
        let context = Context::new(tables.machine(), self.simd);
        let sequence = algebra::search(context, &task, 8 * task.goals.len() as u32, meter)?
            .tidy(context, &task);
        let mut circuit = Circuit { nodes: Vec::new(), outputs: sequence.outputs };
        for step in sequence.steps {
            let Step::Move(id, args) = step else { return None };
            let known = tables.repertoire.moves.get(id)?;
            circuit.push(known.op.clone(), &args[..known.operands]);
        }
        Some(circuit)
    }
}

pub(crate) fn task_of(problem: &Problem) -> Task {
    Task::new(problem.source_registers, problem.results().map(Goal::of_bytes).collect())
}

/// Every order of the numbers below `count`.
fn orders(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![Vec::new()], |orders, next| {
        let with_next = |order: &Vec<usize>| {
            Vec::from_iter((0..=next).map(|at| [&order[..at], &[next], &order[at..]].concat()))
        };
        orders.iter().flat_map(with_next).collect()
    })
}

impl Solver for Sketcher<'_> {
    fn families(&self) -> &'static [Family] {
        use Family::*;
        &[Blocks, SortedSources, SortedResults, Halves, Splits, Widened, Planes]
    }

    fn solve(&self, problem: &Problem, meter: &mut Meter) -> Vec<Circuit> {
        if problem.results().len() > 1 {
            return Vec::from_iter(
                meter.lend(4 * self.part_allowance, |meter| self.by_algebra(problem, meter)),
            );
        }
        let (inputs, width) = (Puzzle::sources(problem), self.tables.repertoire.register_bytes);
        let constructed = problem.constructed();
        meter.charge(10_000);
        let longest = constructed.as_ref().map_or(LONGEST, |circuit| circuit.nodes.len().max(1));
        let found = meter.lend(self.part_allowance, |meter| {
            self.shortest(&inputs, &problem.bytes, 1..longest.max(2), meter)
        });
        let is_one_step = found.as_ref().is_some_and(|circuit| circuit.ops() == 1);
        let puzzle = is_one_step.then(|| Puzzle::widest(&inputs, &problem.bytes, width));
        let cheapest = puzzle.and_then(|puzzle| {
            meter.lend(u64::MAX, |meter| {
                self.walk(&puzzle, Tier::Priced(problem.objective()), 1, meter)
            })
        });
        cheapest.or(found).into_iter().chain(constructed).collect()
    }

    fn join(&self, inputs: &[Byte], goals: &[Byte], meter: &mut Meter) -> Option<Circuit> {
        let (width, mut whole) = (self.tables.repertoire.register_bytes, Circuit::default());
        let values = Vec::from_iter((0..inputs.len() / width).map(Value::Input));
        for goal in goals.chunks(width) {
            let step =
                self.walk(&Puzzle::new(inputs, goal, width, 1)?, Tier::Essential, 1, meter)?;
            let outputs = whole.splice(&step, &values);
            whole.outputs.extend(outputs);
        }
        Some(whole)
    }
}

//! Programs for targets with table lookups, where one instruction does any map of a few registers.

use lanewright_ir::{Circuit, Objective, Repertoire, Value};

use crate::bounds::exhaustion::{Verdict, exhaust};
use crate::frame::Frame;
use crate::lowering::Lowering;
use crate::model::content::{Goal, Label, bits};
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};

/// The index that gives zero, or keeps a byte.
const OUTSIDE: u8 = 255;

/// The most values that one instruction reads.
pub(crate) fn fan_in(repertoire: &Repertoire) -> u32 {
    repertoire.lookup_registers.max(repertoire.merging_lookup_registers + 1).max(2) as u32
}

pub(crate) fn are_available(repertoire: &Repertoire) -> bool {
    repertoire.lookup_registers + repertoire.merging_lookup_registers > 0
}

/// How a chain of lookups is cut. Many tables at once take the fewest ops, but few may be faster.
#[derive(Clone, Copy)]
struct Recipe {
    /// The most tables of the first lookup. With none, every lookup merges: into zeros if any are
    /// wanted, and otherwise into a source.
    first: usize,
    /// The most tables of each merging lookup.
    then: usize,
}

const ALL: usize = usize::MAX;
const RECIPES: [Recipe; 5] = [
    Recipe { first: ALL, then: ALL },
    Recipe { first: ALL, then: 1 },
    Recipe { first: 2, then: 1 },
    Recipe { first: 0, then: ALL },
    Recipe { first: 0, then: 1 },
];

/// How one result is made.
#[derive(Clone, Copy)]
enum Way<'a> {
    Plain(&'a Sequence),
    Lookups(Recipe),
}

/// Makes each result by lookups, unless it takes at most `plain_ops` instructions without them.
pub(crate) fn circuit(
    context: Context,
    frame: &Frame,
    repertoire: &Repertoire,
    plain_ops: u32,
    meter: &mut Meter,
) -> Option<Circuit> {
    let join = |joined: Goal, other: &Goal| joined.merged(context.simd, other).unwrap_or(joined);
    let goals = frame.task.goals.iter().map(|&goal| frame.task.goals.iter().fold(goal, join));
    let tasks = Vec::from_iter(goals.map(|goal| Task::new(frame.task.sources, vec![goal])));
    let plain = Vec::from_iter(tasks.iter().map(|alone| {
        (1..=plain_ops).find_map(|ops| match exhaust(context, alone, ops, 1, meter) {
            Verdict::Found(sequences) => sequences.into_iter().next(),
            _ => None,
        })
    }));
    let build = |ways: &[Way]| {
        let mut lowering = Lowering::new(frame, repertoire, context.machine);
        let make = |(alone, &way): (&Task, &Way)| match way {
            Way::Plain(sequence) => Some(lowering.add_sequence(sequence, alone)?[0]),
            Way::Lookups(recipe) => {
                let (goal, lowering) = (&alone.goals[0], &mut lowering);
                Chain { frame, repertoire, goal, lowering }.build(recipe, goal.zeros(context.simd))
            }
        };
        let values = tasks.iter().zip(ways).map(make).collect::<Option<_>>()?;
        lowering.finish(values)
    };

    let (problem, mut tried) = (frame.problem, Vec::new());
    let is_for_speed = problem.objective() == Objective::Throughput;
    // Gives the rank of a circuit that is new, and that is not too long to win.
    let mut rank = |ways: &[Way]| {
        let circuit = build(ways)?;
        let rules_out = |it: &Circuit| *it == circuit || !is_for_speed && it.ops() < circuit.ops();
        let cost = (!tried.iter().any(rules_out)).then(|| problem.cost(&circuit))?;
        tried.push(circuit);
        Some((!cost.within(problem.limits()), cost.rank(problem.objective())))
    };
    let all_by = |recipe| {
        Vec::from_iter(plain.iter().map(|it| it.as_ref().map_or(Way::Lookups(recipe), Way::Plain)))
    };
    let uniform = RECIPES.into_iter().map(all_by).filter_map(|ways| Some((rank(&ways)?, ways)));
    let (mut least, mut best) = uniform.min_by_key(|&(rank, _)| rank)?;
    // Results that are made in different ways can keep different ports busy.
    for result in (0..tasks.len()).rev().filter(|_| is_for_speed) {
        for recipe in RECIPES {
            let mut ways = best.clone();
            ways[result] = Way::Lookups(recipe);
            if let Some(lower) = rank(&ways).filter(|&rank| rank < least) {
                (least, best) = (lower, ways);
            }
        }
    }
    build(&best)
}

struct Chain<'a, 'b> {
    frame: &'a Frame<'a>,
    repertoire: &'a Repertoire,
    goal: &'a Goal,
    lowering: &'a mut Lowering<'b>,
}

impl Chain<'_, '_> {
    /// A start, then lookups that bring in the other sources. `zeros` are the goal's.
    fn build(&mut self, recipe: Recipe, zeros: u64) -> Option<Value> {
        let Repertoire { lookup_registers, merging_lookup_registers, .. } = *self.repertoire;
        let mut rest: Vec<usize> = bits(self.goal.sources()).collect();
        let first =
            Vec::from_iter(rest.drain(..recipe.first.min(lookup_registers).min(rest.len())));
        let mut value = if !first.is_empty() {
            self.lookup(None, &first)?
        } else if zeros != 0 || rest.is_empty() {
            self.lowering.add(self.repertoire.zero.clone()?, &[])?
        } else {
            let settled = rest.iter().position(|&source| self.is_in_place(source));
            let base = settled.map_or(rest[0], |settled| rest.remove(settled));
            self.lowering.source(base)?
        };
        if merging_lookup_registers > 0 {
            return rest
                .chunks(merging_lookup_registers.min(recipe.then))
                .try_fold(value, |kept, tables| self.lookup(Some(kept), tables));
        }
        for tables in rest.chunks(lookup_registers) {
            let theirs =
                self.goal.labels().filter(|(_, label)| tables.contains(&label.from.into()));
            let taken = theirs.fold(0, |mask, (position, _)| mask | 1 << position);
            let args = [value, self.lookup(None, tables)?];
            let select = self.repertoire.select(self.goal.cared & !taken, taken)?;
            value = self.lowering.add(select, &args)?;
        }
        Some(value)
    }

    fn is_in_place(&self, source: usize) -> bool {
        let mut own = self.goal.labels().filter(|(_, label)| usize::from(label.from) == source);
        own.all(|(position, label)| usize::from(label.at) == position)
    }

    fn lookup(&mut self, kept: Option<Value>, tables: &[usize]) -> Option<Value> {
        let width = self.repertoire.register_bytes;
        let mut indices = vec![None; width];
        for (position, Label { from, at }) in self.goal.labels() {
            let table = tables.iter().position(|&source| source == usize::from(from));
            indices[position] = Some(table.map_or(OUTSIDE, |table| (table * width) as u8 + at));
        }
        let op =
            self.frame.problem.instructions().lookup(tables.len(), kept.is_some(), &indices)?;
        let tables = tables.iter().map(|&source| self.lowering.source(source));
        let args = kept.map(Some).into_iter().chain(tables).collect::<Option<Vec<_>>>()?;
        self.lowering.add(op, &args)
    }
}

//! What no program for a problem can cost less than, given the fewest ops that it can have.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{LazyLock, OnceLock};

use lanewright_codegen::ports;
use lanewright_ir::{Byte, Carrier, Objective, Operation, Pick, Problem, Target};

use super::instruction::{Form, Instruction};
use super::row::{Kind, Tie};
use super::timings::{self, Timing};
use super::{NEON, catalogue, is_sve};

pub(super) const INSTRUCTION_BYTES: u32 = 4;
/// The least that a table costs: NEON's load of 8 indices. SVE's address and widening load cost more.
const TABLE_BYTES: u32 = INSTRUCTION_BYTES + 8;

pub(super) fn floor(problem: &Problem, ops_bound: u32) -> u32 {
    match problem.objective() {
        Objective::Ops => ops_bound,
        Objective::Bytes => INSTRUCTION_BYTES * (ops_bound + 1),
        Objective::InlineCycles => cycles(problem, ops_bound),
        Objective::Throughput => throughput(problem, ops_bound),
    }
}

/// The `without` list that drops what may be dear by the objective.
pub(super) fn frugal(objective: Objective) -> &'static [&'static [&'static str]] {
    match objective {
        Objective::Ops => &[],
        Objective::Throughput => &[&["tbl", "tbx"]],
        Objective::Bytes | Objective::InlineCycles => &[&["tbl", "tbx", "bsl"]],
    }
}

/// The floor of the programs that have an instruction which [`frugal`] drops.
pub(super) fn lavish(problem: &Problem, ops_bound: u32) -> u32 {
    let (target, set) = (problem.target(), problem.instructions());
    let has_immediates = !is_sve(target) && set.select(0, 0).is_some();
    match problem.objective() {
        Objective::Ops => ops_bound,
        Objective::Bytes if has_immediates => {
            floor(problem, instructions_with_movi(problem, ops_bound))
        }
        Objective::Bytes => floor(problem, ops_bound.max(1)) + TABLE_BYTES,
        Objective::InlineCycles if has_immediates => {
            let mask = Timing::MASK.on(timings::core(target)).latency;
            (mask + quickest_step(target)).min(quickest_with_table(target))
        }
        Objective::InlineCycles => quickest_with_table(target),
        Objective::Throughput if ops_bound > 1 => throughput(problem, ops_bound),
        Objective::Throughput => {
            one_lookup(problem).into_iter().fold(throughput(problem, 2), u32::min)
        }
    }
}

/// One instruction of each timing form, with its timing.
type Menu = Vec<(Instruction, &'static ports::Timing)>;

fn menu(target: Target) -> &'static Menu {
    static MENUS: LazyLock<HashMap<Target, OnceLock<Menu>>> = LazyLock::new(|| {
        let on_each_cpu = |target: Target| timings::CPUS.map(|cpu| target.on(Some(cpu)));
        NEON.relatives().into_iter().flat_map(on_each_cpu).map(|it| (it, OnceLock::new())).collect()
    });
    let core = timings::core(target);
    MENUS[&target.on(Some(core.name))].get_or_init(|| {
        let mut forms = Vec::new();
        let mut entry = |instruction: Instruction| {
            let timing = Timing::of(&instruction, target);
            let is_new = !instruction.is_run_time() && !forms.contains(&timing);
            forms.extend(is_new.then(|| timing.clone()));
            is_new.then(|| (instruction, timing.on(core)))
        };
        catalogue::samples(target).filter_map(&mut entry).collect()
    })
}

fn is_zero(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Zero { .. })
}

fn wants_zeros(problem: &Problem) -> bool {
    problem.results().flatten().any(|&byte| byte == Byte::Zero)
}

/// The source register and the place there of each byte that a result takes, by its own place.
fn origins(bytes: &[Byte]) -> impl Iterator<Item = (usize, usize, usize)> {
    bytes.iter().enumerate().filter_map(|(to, &byte)| match byte {
        Byte::Source(index) => {
            Some((to, index as usize / bytes.len(), index as usize % bytes.len()))
        }
        Byte::Zero | Byte::Any => None,
    })
}

fn computed(problem: &Problem) -> impl Iterator<Item = &[Byte]> {
    problem.results().filter(|bytes| problem.alias(bytes).is_none())
}

/// Each group of ports must serve the fewest ops, and also the fewest [`joins`].
fn throughput(problem: &Problem, ops_bound: u32) -> u32 {
    let (core, menu) = (timings::core(problem.target()), menu(problem.target()));
    // One register of zeros serves a whole program, and any value does if no zero is wanted.
    let (zeros, joins) = (u32::from(wants_zeros(problem)).min(ops_bound), joins(problem));
    let among = |is_used: &dyn Fn(&Instruction) -> bool| {
        let usable = || menu.iter().filter(|(instruction, _)| is_used(instruction));
        let working = || usable().filter(|(instruction, _)| !is_zero(instruction));
        let any = Vec::from_iter(usable().map(|&(_, timing)| timing));
        let others = Vec::from_iter(working().map(|&(_, timing)| timing));
        let worth = |instruction: &Instruction| instruction.operands().len().max(2) as u32 - 1;
        let joiners = Vec::from_iter(working().map(|(it, timing)| (worth(it), *timing)));
        let by_ops = core.floor(&[(ops_bound - zeros, &others), (zeros, &any)]);
        by_ops.max(core.floor_for_work(joins, &joiners))
    };
    let on_predicates = |instruction: &Instruction| instruction.form() == Form::Predicate;
    if problem.source_carrier() != Carrier::Predicate {
        return among(&|instruction| !on_predicates(instruction));
    }
    // A program that goes through a vector ends in a compare.
    let compare = Timing::of(&Instruction::Cmpne {}, problem.target()).on(core);
    among(&on_predicates).min(among(&|_| true).max(core.throughput([compare])))
}

/// The fewest steps on a machine whose one instruction makes any map of two registers. A lookup
/// that reads k registers does no more than k - 1 of those.
fn joins(problem: &Problem) -> u32 {
    let alone = |bytes: &[Byte]| {
        let sources = BTreeSet::from_iter(origins(bytes).map(|(_, source, _)| source)).len();
        if sources == 1 { 1 } else { sources.saturating_sub(1) }
    };
    let results = Vec::from_iter(computed(problem).map(|bytes| (alone(bytes), bytes)));
    // Of the values that take n steps or more alone, the earliest is made without the others.
    let with_the_harder = |steps: usize| {
        let distinct = |place: usize| {
            let harder = results.iter().filter(|&&(alone, _)| alone >= steps);
            let wanted = harder.map(|(_, bytes)| bytes[place]).filter(|&byte| byte != Byte::Any);
            BTreeSet::from_iter(wanted).len()
        };
        steps - 1 + (0..problem.target().register_bytes()).map(distinct).max().unwrap_or(0)
    };
    let lengths = BTreeSet::from_iter(results.iter().map(|&(alone, _)| alone));
    let counted = lengths.into_iter().filter(|&steps| steps > 0).map(with_the_harder).max();
    (counted.unwrap_or(0) as u32).max(by_entropy(problem))
}

/// Floyd's bound: give each wanted byte to one result, and sum x log2 x over the numbers of bytes
/// that each register holds for each result. A join raises that by at most a register's bytes.
fn by_entropy(problem: &Problem) -> u32 {
    let weight = |count: usize| count as f64 * (count.max(1) as f64).log2();
    let (mut given, mut gain) = (BTreeSet::new(), 0.0);
    for bytes in computed(problem) {
        let mut shares: BTreeMap<usize, usize> = BTreeMap::new();
        for (_, source, _) in origins(bytes).filter(|&(_, source, at)| given.insert((source, at))) {
            *shares.entry(source).or_default() += 1;
        }
        gain += weight(shares.values().sum()) - shares.into_values().map(weight).sum::<f64>();
    }
    // Rounding errors must not lift a whole number to the next.
    (gain / problem.target().register_bytes() as f64 - 1e-6).ceil() as u32
}

/// The throughput of the fastest lookup that has enough tables to be a whole program.
fn one_lookup(problem: &Problem) -> Option<u32> {
    let suffices = |instruction: &Instruction| {
        let row = instruction.row(is_sve(problem.target()));
        let is_merging = row.tie != Tie::Free;
        let makes = |bytes: &[Byte]| {
            let fetched = origins(bytes).filter(|&(to, _, from)| !is_merging || to != from);
            // A merging lookup clears nothing but the high half, in its 64-bit form.
            BTreeSet::from_iter(fetched.map(|(_, source, _)| source)).len() <= row.tables
                && !(is_merging && bytes[..8].contains(&Byte::Zero))
        };
        matches!(row.kind, Kind::Lookup(_)) && computed(problem).all(makes)
    };
    let lookups = menu(problem.target()).iter().filter(|(instruction, _)| suffices(instruction));
    lookups.map(|&(_, timing)| timings::core(problem.target()).throughput([timing])).min()
}

/// The fewest instructions of a program with no table that makes a mask by `movi`. That may stand
/// in for a register of zeros, and neither it nor its select takes a byte to another place.
fn instructions_with_movi(problem: &Problem, ops_bound: u32) -> u32 {
    let moved = problem.results().flat_map(origins).filter(|(to, _, from)| to != from);
    let moved = BTreeSet::from_iter(moved.map(|(to, _, from)| (to, from as u8)));
    let moves_all = |instruction: &Instruction| {
        let (row, width) = (instruction.row(false), problem.target().register_bytes());
        moved.iter().all(|&(to, from)| {
            matches!(row.pick(width, to), Some(Pick::Operand { byte, .. }) if byte == from)
        })
    };
    let movers = match catalogue::fixed(problem.target()) {
        _ if moved.is_empty() => 0,
        fixed if fixed.iter().any(moves_all) => 1,
        _ => 2,
    };
    (ops_bound + 1 - u32::from(wants_zeros(problem))).max(2 + movers)
}

fn least_latency(target: Target, is_wanted: impl Fn(&Instruction) -> bool) -> u32 {
    let wanted = menu(target).iter().filter(|(instruction, _)| is_wanted(instruction));
    wanted.map(|(_, timing)| timing.latency).min().unwrap_or(0)
}

/// The least latency of a step on vectors, zeros apart.
fn quickest_step(target: Target) -> u32 {
    least_latency(target, |it| !is_zero(it) && it.form() != Form::Predicate)
}

/// A load of the indices or the mask, then the step. SVE's address and load take as long.
fn quickest_with_table(target: Target) -> u32 {
    let loads = |it: &Instruction| matches!(it.row(false).kind, Kind::Lookup(_) | Kind::Select(_));
    Timing::LOAD_LITERAL.on(timings::core(target)).latency
        + least_latency(target, |it| loads(it) && it.form() != Form::Predicate)
}

/// Without lookups an op has two operands, so each result is the root of fewer than 2^depth ops.
/// Only a register of zeros, and a select of predicates, is quicker than the quickest step.
fn cycles(problem: &Problem, ops_bound: u32) -> u32 {
    let step = quickest_step(problem.target());
    if problem.source_carrier() == Carrier::Predicate {
        return ops_bound.min(step);
    }
    let zeros = u32::from(wants_zeros(problem));
    let each = ops_bound.saturating_sub(zeros).div_ceil(problem.results().len() as u32);
    let depth = u32::BITS - each.leading_zeros();
    (step * depth).clamp(ops_bound.min(1), quickest_with_table(problem.target()))
}

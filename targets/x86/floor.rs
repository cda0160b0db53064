//! What no program for a problem can cost less than, given the fewest ops that it can have.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use lanewright_codegen::ports::Timing;
use lanewright_ir::{Byte, InstructionSet, Objective, Problem, Target};

use super::{Instruction, Mnemonic, templates, timings};

/// No instruction is shorter. The return takes one byte more.
const LEAST_BYTES: u32 = 4;

/// How far an instruction can take a byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// It has no operand.
    Nothing,
    InPlace,
    InBlock,
    AcrossBlocks,
}

impl Reach {
    pub fn between(to: usize, from: usize) -> Self {
        match to ^ from {
            0 => Self::InPlace,
            1..16 => Self::InBlock,
            _ => Self::AcrossBlocks,
        }
    }
}

/// For each reach, the distinct timings of the instructions that have at least that.
type Menu = [Vec<&'static Timing>; 4];

fn menu(target: Target) -> &'static Menu {
    static MENUS: LazyLock<Mutex<HashMap<Target, &'static Menu>>> = LazyLock::new(Mutex::default);
    let mut menus = MENUS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    menus.entry(target).or_insert_with(|| {
        let mut menu = Menu::default();
        let conversions = ["vpmovm2b", "vpmovb2m"].into_iter().filter_map(Mnemonic::find);
        let conversions = conversions.flat_map(|op| {
            op.row()
                .widths(target)
                .map(move |width| (Instruction::plain(op, width), Reach::InPlace))
        });
        for (instruction, reach) in
            templates::reaches(&InstructionSet::full(target)).chain(conversions)
        {
            let timing = timings::of(&instruction, target);
            menu[..=reach as usize]
                .iter_mut()
                .filter(|it| !it.contains(&timing))
                .for_each(|it| it.push(timing));
        }
        Box::leak(Box::new(menu))
    })
}

pub(super) fn floor(problem: &Problem, ops_bound: u32) -> u32 {
    match problem.objective() {
        Objective::Ops => ops_bound,
        Objective::Bytes => 1 + LEAST_BYTES * ops_bound,
        Objective::Throughput => throughput(problem, ops_bound),
        Objective::InlineCycles => {
            let quickest = farthest(problem).iter().map(|timing| timing.latency).min().unwrap_or(0);
            (throughput(problem, ops_bound) / 100).max(quickest.max(1) * ops_bound.min(1))
        }
    }
}

/// The timings of the instructions that can take a byte as far as the problem needs.
fn farthest(problem: &Problem) -> &'static [&'static Timing] {
    let width = problem.target().register_bytes();
    let reach = |(to, byte): (usize, &Byte)| match *byte {
        Byte::Source(from) => Reach::between(to % width, from as usize % width),
        Byte::Zero | Byte::Any => Reach::Nothing,
    };
    let needed =
        problem.bytes.iter().enumerate().map(reach).max().filter(|&reach| reach > Reach::InPlace);
    &menu(problem.target())[needed.unwrap_or(Reach::Nothing) as usize]
}

/// One op goes as far as any byte must, and at most one other makes zeros: more would add nothing.
fn throughput(problem: &Problem, ops_bound: u32) -> u32 {
    let [any, working, ..] = menu(problem.target());
    let parts = [
        (ops_bound.min(1), farthest(problem)),
        (u32::from(ops_bound > 1), any),
        (ops_bound.saturating_sub(2), working),
    ];
    timings::core(problem.target()).floor(&parts)
}

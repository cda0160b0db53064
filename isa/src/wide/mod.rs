//! Problems with more registers than one search takes, cut into tiles that it does take.
//!
//! A plan is a few stages, each a map from the registers of the stage before. Every stage is cut
//! into tiles, and tiles that move the same bytes are one problem, which is solved once.

mod assemble;
mod bound;
mod construct;
mod lemmas;
mod network;
mod stages;
mod tiling;

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::baseline::whole_lane;
use crate::{Byte, Carrier, Effort, Family, Lane, MAX_REGISTERS, Problem};
use tiling::{Grouping, Plan};

pub use assemble::Assembly;

/// Staging cannot beat tiles that each read fewer registers than this.
const MIN_STAGED_SOURCES: usize = 4;

/// The ways to cut up a wide problem, and the distinct tiles that they use.
#[derive(Clone, Debug)]
pub struct Tiling {
    tiles: Vec<Problem>,
    efforts: Vec<Option<Effort>>,
    /// The first cuts the problem as it stands, in one stage.
    plans: Vec<Plan>,
}

/// A map of lanes between registers. Lane l of register r is source `r * lanes + l`.
#[derive(Clone, Debug)]
struct Stage {
    /// Lanes in a register.
    lanes: usize,
    map: Vec<Lane>,
}

impl Problem {
    /// Whether it has more source or result registers than one search takes.
    pub fn is_wide(&self) -> bool {
        self.source_registers.max(self.results().len()) > MAX_REGISTERS
    }

    /// The problem in the widest lanes that it moves whole.
    fn as_stage(&self) -> Stage {
        let register_bytes = self.target().register_bytes();
        let in_lanes = |width: usize| {
            let lanes = self.bytes.chunks(width).map(|bytes| match whole_lane(bytes)? {
                Byte::Source(first) => Some(Lane::Source(first / width as u32)),
                Byte::Zero => Some(Lane::Zero),
                Byte::Any => Some(Lane::Any),
            });
            Some(Stage { lanes: register_bytes / width, map: lanes.collect::<Option<_>>()? })
        };
        let mut widths = (0..register_bytes.ilog2()).rev().map(|power| 1 << power);
        widths.find_map(in_lanes).expect("a byte is a whole lane")
    }
}

impl Tiling {
    /// More effort adds plans, and takes none away.
    pub fn new(problem: &Problem, effort: Effort) -> Self {
        let whole = problem.as_stage();
        let direct = |grouping| Plan::new(problem, std::slice::from_ref(&whole), grouping);
        let staged = |stages: &[Stage]| Plan::new(problem, stages, Grouping::SameSources);
        let mut plans = vec![direct(Grouping::SameSources), direct(Grouping::Connected)];
        if whole.fan_in().max().is_some_and(|sources| sources >= MIN_STAGED_SOURCES)
            && let Some(transpose) = stages::Transpose::find(&whole)
        {
            plans.extend([2, 4].map(|ways| staged(&transpose.stages(ways))));
        }
        if plans.len() == 2 && network_pays(problem, &whole, effort) {
            plans.extend(network::stages(&whole).map(|stages| staged(&stages)));
        }
        let beyond_reach = |tile: &Problem| tile.is_wide() && tile.constructed().is_none();
        if problem.instructions.left_out().next().is_some()
            && plans[0].tiles.iter().any(beyond_reach)
        {
            plans.push(staged(&stages::in_parts(&whole)));
        }
        plans.dedup();
        Self::ranked(plans, effort)
    }

    /// Numbers the plans' tiles, with those that the most work hangs on first.
    fn ranked(mut plans: Vec<Plan>, effort: Effort) -> Self {
        let mut weights: HashMap<&Problem, (Reverse<usize>, usize)> = HashMap::new();
        for plan in &plans {
            for (tile, uses) in plan.tiles.iter().zip(plan.use_counts()) {
                let rank = weights.len();
                let cared = tile.bytes.iter().filter(|&&byte| byte != Byte::Any).count();
                let (weight, _) = weights.entry(tile).or_insert((Reverse(0), rank));
                *weight = Reverse(uses * cared).min(*weight);
            }
        }
        let mut ranked = Vec::from_iter(weights);
        ranked.sort_unstable_by_key(|&(_, weight)| weight);
        let tiles: Vec<Problem> = ranked.into_iter().map(|(tile, _)| tile.clone()).collect();
        let numbers: HashMap<&Problem, usize> = tiles.iter().zip(0..).collect();
        plans.iter_mut().for_each(|plan| plan.renumber(|tile| numbers[tile]));
        let mut ranks = 0..;
        let efforts = tiles.iter().map(|tile| {
            let rank = tile.is_worth_a_search().then(|| ranks.next())??;
            tile_effort(effort, rank)
                .or_else(|| tile.constructed().is_none().then_some(Effort::Quick))
        });
        Self { efforts: efforts.collect(), tiles, plans }
    }

    /// The distinct tiles of all plans, the most used first.
    pub fn tiles(&self) -> &[Problem] {
        &self.tiles
    }

    /// The effort to search each tile with. One with none is [`constructed`](Problem::constructed).
    pub fn efforts(&self) -> &[Option<Effort>] {
        &self.efforts
    }
}

/// The effort for the tile of that rank, if any. Each effort gives every tile at least as much as
/// the one below does, and bounds the work whatever the number of tiles.
fn tile_effort(effort: Effort, rank: usize) -> Option<Effort> {
    match (effort, rank) {
        (Effort::Thorough, 0..2) => Some(Effort::Thorough),
        (Effort::Thorough, 0..64) | (Effort::Standard, 0..8) => Some(Effort::Standard),
        (Effort::Thorough, 0..8192) | (Effort::Standard, 0..1024) | (_, 0..256) => {
            Some(Effort::Quick)
        }
        _ => None,
    }
}

/// Whether a network should beat the baseline, with few enough middle registers to search each.
/// Table lookups make the baseline short on AArch64, and predicates would convert at every stage.
fn network_pays(problem: &Problem, whole: &Stage, effort: Effort) -> bool {
    let most_registers = match effort {
        Effort::Quick => 32,
        Effort::Standard => 128,
        Effort::Thorough => 2048,
    };
    let registers = network::width(whole);
    let each = 2 * registers.ilog2() as usize + whole.lanes / 2;
    problem.target().family() == Family::Aie
        && problem.source_carrier != Carrier::Predicate
        && registers <= most_registers
        && registers * each < whole.estimate()
}

impl Stage {
    fn registers(&self) -> impl ExactSizeIterator<Item = &[Lane]> {
        self.map.chunks(self.lanes)
    }

    /// The registers that these lanes read, in order of first use.
    fn reads<'a>(&self, lanes: impl IntoIterator<Item = &'a Lane>) -> Vec<usize> {
        let mut registers = Vec::new();
        for lane in lanes {
            if let Lane::Source(index) = *lane
                && !registers.contains(&(index as usize / self.lanes))
            {
                registers.push(index as usize / self.lanes);
            }
        }
        registers
    }

    fn fan_in(&self) -> impl Iterator<Item = usize> {
        self.registers().map(|register| self.reads(register).len())
    }

    /// The register that already holds these lanes. Any register does, if none is cared for.
    fn alias(&self, register: &[Lane]) -> Option<usize> {
        let first = register.iter().find(|&&lane| lane != Lane::Any).map_or(0, |l| l.number());
        let candidate = usize::try_from(first).ok()? / self.lanes;
        let held = (candidate * self.lanes..).map(|index| Lane::Source(index as u32));
        let agrees =
            register.iter().zip(held).all(|(&lane, held)| lane == Lane::Any || lane == held);
        agrees.then_some(candidate)
    }
}

//! Problems with more registers than one search takes, cut into tiles that it does take.
//!
//! A plan is a few stages, each a map from the registers of the stage before. Every stage is cut
//! into tiles, and tiles that move the same bytes are one problem, which is solved once.

mod assemble;

mod network;
mod stages;
mod tiling;

use std::cmp::Reverse;
use std::collections::HashMap;

use lanewright_ir::{Byte, Carrier, Effort, Lane, MAX_REGISTERS, Problem, whole_lane};

use tiling::{Grouping, Plan};

pub use assemble::Assembly;

/// Staging cannot beat tiles that each read fewer registers than this.
const MIN_STAGED_SOURCES: usize = 4;
/// The most distinct parts that are worth searching, in registers that read too many others.
const MAX_PARTS: usize = 128;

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

/// The problem in the widest lanes that it moves whole.
fn as_stage(problem: &Problem) -> Stage {
    let register_bytes = problem.target().register_bytes();
    let in_lanes = |width: usize| {
        let lanes = problem.bytes.chunks(width).map(|bytes| match whole_lane(bytes)? {
            Byte::Source(first) => Some(Lane::Source(first / width as u32)),
            Byte::Zero => Some(Lane::Zero),
            Byte::Any => Some(Lane::Any),
        });
        Some(Stage { lanes: register_bytes / width, map: lanes.collect::<Option<_>>()? })
    };
    let mut widths = (0..register_bytes.ilog2()).rev().map(|power| 1 << power);
    widths.find_map(in_lanes).expect("a byte is a whole lane")
}

impl Tiling {
    /// More effort adds plans, and takes none away.
    pub fn new(problem: &Problem, effort: Effort) -> Self {
        let whole = as_stage(problem);
        let direct = |grouping| Plan::new(problem, std::slice::from_ref(&whole), grouping);
        let staged = |stages: &[Stage]| Plan::new(problem, stages, Grouping::SameSources);
        let mut plans = vec![direct(Grouping::SameSources), direct(Grouping::Connected)];
        let is_staged = whole.fan_in().max().is_some_and(|sources| sources >= MIN_STAGED_SOURCES);
        let transpose = is_staged.then(|| stages::Transpose::find(&whole)).flatten();
        // Some view of a map with no structure often promises a little, by chance.
        let to_beat = transpose.as_ref().map_or(whole.estimate(), stages::Transpose::estimate);
        let network = |effort| {
            let pays = network_pays(problem, &whole, to_beat, effort);
            pays.then(|| network::stages(&whole)).flatten()
        };
        let too_wide = || plans[0].tiles.iter().filter(|tile| tile.is_wide());
        let parts = too_wide().map(|tile| tile.source_registers.div_ceil(MAX_REGISTERS)).sum();
        let parts_pay = (1..=MAX_PARTS).contains(&parts)
            && lacks_lookups(problem)
            && 2 * to_beat > whole.estimate()
            && network(Effort::Quick).is_none();
        let parts_needed = problem.instructions.left_out().next().is_some()
            && too_wide().any(|tile| tile.constructed().is_none());

        plans.extend(transpose.iter().flat_map(|view| [2, 4].map(|n| staged(&view.stages(n)))));
        plans.extend(network(effort).map(|stages| staged(&stages)));
        if parts_pay || parts_needed {
            plans.push(staged(&stages::in_parts(&whole)));
        }
        plans.extend(parts_pay.then(|| staged(&stages::packed(&whole))));
        plans.dedup();
        Self::ranked(plans, cared_bytes(problem), effort)
    }

    /// Numbers the plans' tiles, with those that give the most bytes first.
    fn ranked(mut plans: Vec<Plan>, all_bytes: usize, effort: Effort) -> Self {
        let mut weights: HashMap<&Problem, (Reverse<usize>, usize)> = HashMap::new();
        for plan in &plans {
            for (tile, uses) in plan.tiles.iter().zip(plan.use_counts()) {
                let rank = weights.len();
                let (weight, _) = weights.entry(tile).or_insert((Reverse(0), rank));
                *weight = Reverse(uses * cared_bytes(tile)).min(*weight);
            }
        }
        let mut ranked = Vec::from_iter(weights);
        ranked.sort_unstable_by_key(|&(_, weight)| weight);
        let mut ranks = 0..;
        let efforts = ranked.iter().map(|&(tile, (Reverse(bytes), _))| {
            let rank = is_worth_a_search(tile).then(|| ranks.next())??;
            tile_effort(effort, rank, all_bytes / bytes.max(1))
                .or_else(|| tile.constructed().is_none().then_some(Effort::Quick))
        });
        let efforts = efforts.collect();
        let tiles: Vec<Problem> = ranked.into_iter().map(|(tile, _)| tile.clone()).collect();
        let numbers: HashMap<&Problem, usize> = tiles.iter().zip(0..).collect();
        plans.iter_mut().for_each(|plan| plan.renumber(|tile| numbers[tile]));
        Self { tiles, efforts, plans }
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

fn cared_bytes(problem: &Problem) -> usize {
    problem.bytes.iter().filter(|&&byte| byte != Byte::Any).count()
}

/// The effort, if any, for the tile of that rank, which gives one in so many of the result's bytes.
/// Each effort gives every tile at least as much as the one below does, and bounds the work
/// whatever the number of tiles.
fn tile_effort(effort: Effort, rank: usize, one_in: usize) -> Option<Effort> {
    match (effort, rank, one_in) {
        (Effort::Thorough, 0..2, 0..=8) => Some(Effort::Thorough),
        (Effort::Thorough, 0..64, 0..=128) | (Effort::Standard, 0..8, 0..=16) => {
            Some(Effort::Standard)
        }
        (Effort::Thorough, 0..8192, _) | (Effort::Standard, 0..1024, _) | (_, 0..256, _) => {
            Some(Effort::Quick)
        }
        _ => None,
    }
}

/// With table lookups, the baseline is already close to the bound.
fn lacks_lookups(problem: &Problem) -> bool {
    let indices = vec![Some(0); problem.target().register_bytes()];
    problem.instructions.lookup(1, false, &indices).is_none()
}

/// Whether a network should beat that estimate, with few enough middle registers to search each.
/// Predicates would convert at every stage.
fn network_pays(problem: &Problem, whole: &Stage, to_beat: usize, effort: Effort) -> bool {
    let most_registers = match effort {
        Effort::Quick => 64,
        Effort::Standard => 512,
        Effort::Thorough => 2048,
    };
    let registers = network::width(whole);
    let estimate = 2 * registers * registers.ilog2() as usize + whole.map.len() / 2;
    lacks_lookups(problem)
        && problem.instructions.select(0, 0).is_some()
        && problem.source_carrier != Carrier::Predicate
        && registers <= most_registers
        && estimate < to_beat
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

/// Whether a search takes it, and could do better than one select for each register.
fn is_worth_a_search(tile: &Problem) -> bool {
    !tile.is_wide() && tile.selected().is_none()
}

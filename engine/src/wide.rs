//! A problem too wide for one search: its tiles are solved through the cache, then joined.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use lanewright_ir::{Circuit, Effort, Objective, Problem};
use lanewright_plans::{Assembly, Tiling};
use lanewright_smt::Proof;

use crate::search::checked_proof;
use crate::solution::{Solution, Solved};
use crate::store::Claims;
use crate::terms::Terms;
use crate::{Caller, Engine, Error, ErrorCode, Status, Tile};

/// Tiles that get at least a search's first program, however late it is. A regular shape has no
/// more, and joining baselines in their place would take longer still.
const TILES_PAST_DEADLINE: usize = 16;

/// What became of one tile.
enum Filling {
    Solved(Solved),
    /// The effort does not reach it.
    Constructed,
    /// The deadline passed before its turn.
    Late,
    Infeasible,
}

impl Engine {
    /// Solves a problem of any width.
    pub(crate) async fn solve(
        &self,
        problem: &Problem,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Solved, Error> {
        if !problem.is_wide() {
            return self.solve_whole(problem, terms, caller).await;
        }
        let problem = Arc::new(problem.clone());
        let whole = problem.clone();
        let tiling = self.0.tilers.run(move || Tiling::new(&whole, terms.effort));
        let tiling = self.in_time(terms, tiling).await?;

        let caller = caller.unwatched();
        let tiles = tiling.tiles().iter().zip(tiling.efforts()).enumerate();
        let fills =
            tiles.map(|(rank, (tile, &effort))| self.fill(tile, rank, effort, terms, &caller));
        let fills = stream::iter(Vec::from_iter(fills)).buffered(self.settings().workers.get());
        let fillings: Vec<Filling> = fills.try_collect().await?;

        if fillings.iter().all(|filling| filling.solved().is_none()) && !fillings.is_empty() {
            // Nothing of it is cached, so all of its proof is still to do.
            caller.check_may_search()?;
        }
        let timeout = self.settings().proof_timeout();
        let job = move || join(&problem, &tiling, &fillings, terms.effort, timeout);
        self.in_time(terms, self.0.tilers.run(job)).await?
    }

    async fn fill(
        &self,
        tile: &Problem,
        rank: usize,
        effort: Option<Effort>,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Filling, Error> {
        let Some(effort) = effort else { return Ok(Filling::Constructed) };
        if rank >= TILES_PAST_DEADLINE && self.is_late(terms) && tile.constructed().is_some() {
            return Ok(Filling::Late);
        }
        match self.solve_whole(tile, Terms { effort, ..terms }, caller).await {
            Ok(solved) => Ok(Filling::Solved(solved)),
            Err(error) if error.code == ErrorCode::Infeasible => Ok(Filling::Infeasible),
            Err(error) => Err(error),
        }
    }
}

impl Filling {
    fn solved(&self) -> Option<&Solved> {
        if let Self::Solved(solved) = self { Some(solved) } else { None }
    }

    fn circuit(&self, tile: &Problem) -> Option<Circuit> {
        match self {
            Self::Solved(solved) => Some(solved.solution.circuit.clone()),
            Self::Constructed | Self::Late => tile.constructed(),
            Self::Infeasible => None,
        }
    }
}

/// The cheapest plan's program, checked.
fn join(
    problem: &Problem,
    tiling: &Tiling,
    fillings: &[Filling],
    effort: Effort,
    timeout: Duration,
) -> Result<Solved, Error> {
    let tiles = tiling.tiles();
    let circuits = Vec::from_iter(fillings.iter().zip(tiles).map(|(f, tile)| f.circuit(tile)));
    let (cost, assembly) = cheapest(problem, tiling.assemble(problem, &circuits))?;
    let placed = assembly.uses.iter().filter_map(|(&tile, &uses)| {
        Some((&tiles[tile], circuits[tile].as_ref()?, fillings[tile].solved(), uses))
    });
    let has_unproven = placed.clone().any(|(_, _, solved, _)| solved.is_none());
    let proof = check(problem, &assembly.circuit, has_unproven, timeout)?;

    let tiles = placed.map(|(tile, circuit, solved, uses)| Tile {
        key: tile.key().to_string(),
        source_registers: tile.source_registers(),
        result_registers: tile.results().len(),
        uses,
        ops: circuit.ops(),
        status: solved.map(|one| Status::of(one.solution.cost, one.solution.claims.lower_bound)),
    });
    let tiles = tiles.collect();
    let searched = || fillings.iter().filter_map(Filling::solved);
    let complete = searched().all(|solved| solved.complete)
        && !fillings.iter().any(|filling| matches!(filling, Filling::Late));
    let claims = Claims {
        lower_bound: problem.cost_floor(lanewright_plans::counted_bound(problem)),
        completed: complete.then_some(effort),
        ..Claims::default()
    };
    let (key, problem, circuit) = (problem.key(), problem.clone(), assembly.circuit);
    let solution = Solution { key, problem, circuit, cost, proof, claims, stored: false, tiles };
    let cached = searched().next().is_some() && searched().all(|solved| solved.cached);
    Ok(Solved { complete: solution.satisfies(effort), solution: solution.into(), cached })
}

fn cheapest(
    problem: &Problem,
    assemblies: impl Iterator<Item = Assembly>,
) -> Result<(u32, Assembly), Error> {
    let (objective, limits) = (problem.objective(), problem.limits());
    let costed = assemblies.filter_map(|assembly| {
        // A full cost schedules the whole program, which counting ops can do without.
        if objective == Objective::Ops && limits == Default::default() {
            return Some((assembly.circuit.ops(), assembly));
        }
        let cost = problem.cost(&assembly.circuit);
        cost.within(limits).then(|| (cost.by(objective), assembly))
    });
    costed.min_by_key(|(cost, _)| *cost).ok_or_else(|| {
        let detail = "no tiling was found that keeps to the instruction set (`profile`, `without`) \
                      and the register limits; a flat program holds all its sources in \
                      registers, which `form: loops` need not";
        Error::infeasible(detail, false)
    })
}

/// Follows every byte through the joined program, and proves it too if a tile has no proof yet.
fn check(
    problem: &Problem,
    circuit: &Circuit,
    has_unproven: bool,
    timeout: Duration,
) -> Result<Proof, Error> {
    if has_unproven {
        checked_proof(problem, circuit, timeout)?;
    } else {
        let miswired = |cause| Error::internal("tiles were wired wrongly", cause);
        problem.replay(circuit).map_err(miswired)?;
    }
    Ok(Proof::new("z3 tile by tile, wiring replayed", lanewright_smt::solver_name()))
}

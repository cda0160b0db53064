//! A problem too wide for one search: its tiles are solved through the cache, then joined.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use lanewright_ir::{Circuit, Effort, Objective, Problem, Question};
use lanewright_plans::{Assembly, Tiling};
use lanewright_smt::Proof;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::flight::checked_proof;
use crate::store::Claims;
use crate::{Caller, Engine, Error, ErrorCode, Solution, Solved, Status, Terms};

/// Tiles that get at least a search's first program, however late it is. A regular shape has no
/// more, and joining baselines in their place would take longer still.
const TILES_PAST_DEADLINE: usize = 16;

/// One distinct part of a wide program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tile {
    pub key: String,
    pub source_registers: usize,
    pub result_registers: usize,
    /// How often the program holds it.
    pub uses: usize,
    pub ops: u32,
    /// Absent if the tile was not searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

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
    /// Tiles that are each the cheapest can join into a dearer whole than the shortest tiles do, so
    /// a wide question with another objective than `ops` tries both.
    pub(crate) async fn solve_question(
        &self,
        question: &Question,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Solved, Error> {
        let problem = question.problem();
        let own = self.solve(problem, terms, caller).await?;
        let Some(plain) = problem.is_wide().then(|| problem.by_ops()).flatten() else {
            return Ok(own);
        };
        let plain = match self.solve_wide(&plain, terms, caller).await {
            Err(error) if error.code == ErrorCode::Infeasible => return Ok(own),
            plain => plain?,
        };
        let question = question.clone();
        self.in_time(terms, self.0.tilers.run(move || cheaper(&question, own, &plain))).await
    }

    pub(crate) async fn solve_wide(
        &self,
        problem: &Problem,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Solved, Error> {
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

/// `own`, with the program of `plain` if that costs the caller less by the objective.
fn cheaper(question: &Question, own: Solved, plain: &Solved) -> Solved {
    let cost = |it: &Solved| question.cost(&it.solution.circuit).by(question.problem().objective());
    let is_beaten = cost(plain) < cost(&own);
    own.beside(question, plain, is_beaten)
}

impl Solved {
    /// The outcome of solving `question` both by its objective and, as `plain`, by ops.
    pub(crate) fn beside(self, question: &Question, plain: &Self, is_beaten: bool) -> Self {
        let (cached, complete) = (self.cached && plain.cached, self.complete && plain.complete);
        if !is_beaten {
            return Self { cached, complete, ..self };
        }
        let Solution { circuit, proof, tiles, .. } = Solution::clone(&plain.solution);
        let cost = question.cost(&circuit).by(question.problem().objective());
        let own = Arc::unwrap_or_clone(self.solution);
        let solution = Solution { circuit, proof, tiles, cost, stored: false, ..own };
        Self { solution: solution.into(), cached, complete }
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
        let detail = "no tiling keeps to the instruction set (`profile`, `without`) and the \
                      register limits; a flat program holds all its sources in registers, so \
                      try `form: loops`";
        Error::new(ErrorCode::Infeasible, detail)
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

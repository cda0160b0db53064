//! The loop form: each nest's body is solved like any other problem.

use std::collections::{BTreeMap, BTreeSet};

use lanewright_codegen::{self, DEFAULT_NAME, LoopFunction};
use lanewright_ir::{Address, Circuit, Cost, Loops, Nest, Objective, Program, Question};
use lanewright_request::Request;
use lanewright_smt::Proof;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Answer, Caller, Engine, Error, ErrorCode, Solved, Status, Terms, Tile, blocking};

/// Nested loops around one body: load its sources, run its program, store its result.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Loop {
    /// How often each loop runs, outermost first. With none, the body runs once.
    pub counts: Vec<usize>,
    /// The program's `src0`, `src1` and so on, one register each.
    pub loads: Vec<Address>,
    pub program: Program,
    /// One for each register of the program's result.
    pub stores: Vec<Address>,
    /// Of the body, as are the fields below.
    pub key: String,
    pub cost: Cost,
    pub status: Status,
    pub lower_bound: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiles: Vec<Tile>,
}

impl Engine {
    pub(crate) async fn answer_in_loops(
        &self,
        request: Request,
        caller: &Caller,
    ) -> Result<Answer, Error> {
        let job = move || checked_loops(&request).map(|loops| (request, loops));
        let (request, loops) = self.0.tilers.run(job).await??;
        self.settings().check_size(&request, loops.lanes())?;
        request.check_emit()?;
        let terms = Terms::of(&request, &loops.nests()[0].body);
        let (caller, mut bodies, mut shortest) = (caller.unwatched(), Vec::new(), Vec::new());
        for nest in loops.nests() {
            let terms = Terms { effort: loops.effort(nest, terms.effort), ..terms };
            bodies.push(self.solve(nest.body.problem(), terms, &caller).await?);
            let Some(plain) = nest.body.problem().by_ops() else { continue };
            match self.solve(&plain, terms, &caller).await {
                Err(error) if error.code == ErrorCode::Infeasible => {}
                plain => shortest.push(plain?),
            }
        }
        let job = move || {
            let bodies = cheaper(&loops, request.objective(), bodies, &shortest);
            render(&request, &loops, &bodies)
        };
        self.in_time(terms, blocking(job)).await?
    }
}

fn checked_loops(request: &Request) -> Result<Loops, Error> {
    let loops = Loops::try_from(request)?;
    let replayed = loops.replay(&Question::try_from(request)?);
    replayed.map_err(|cause| Error::internal("loops were wired wrongly", cause))?;
    Ok(loops)
}

/// Bodies that are each the cheapest can make a dearer function than the shortest bodies do.
fn cheaper(
    loops: &Loops,
    objective: Objective,
    bodies: Vec<Solved>,
    shortest: &[Solved],
) -> Vec<Solved> {
    if shortest.len() < bodies.len() {
        return bodies;
    }
    let cost = |bodies| loops.cost(&circuits(bodies)).by(objective);
    let is_beaten = cost(shortest) < cost(&bodies);
    let each = loops.nests().iter().zip(bodies).zip(shortest);
    each.map(|((nest, own), plain)| own.beside(&nest.body, plain, is_beaten)).collect()
}

fn circuits(bodies: &[Solved]) -> Vec<&Circuit> {
    bodies.iter().map(|solved| &solved.solution.circuit).collect()
}

pub(crate) fn render(request: &Request, loops: &Loops, bodies: &[Solved]) -> Result<Answer, Error> {
    let nests = || loops.nests().iter().zip(bodies);
    let answers = Vec::from_iter(nests().map(|(nest, solved)| Answer::bare(&nest.body, solved)));
    let circuits = circuits(bodies);
    let lower_bound = loops.lower_bound(&Vec::from_iter(answers.iter().map(|b| b.lower_bound)));
    let name = request.function_name.as_deref().unwrap_or(DEFAULT_NAME);
    let function =
        LoopFunction::new(name, loops, &circuits, lower_bound)?.pinned(request.is_pinned());
    let cost = function.cost;
    let mut code = BTreeMap::new();
    for &format in BTreeSet::from_iter(&request.emit) {
        code.insert(format, function.text(format)?);
    }
    let status = Status::of(cost.by(request.objective()), lower_bound);
    let complete = answers.iter().all(|body| body.complete);
    let mut unconfirmed = Vec::from_iter(answers.iter().flat_map(|body| body.unconfirmed.clone()));
    unconfirmed.sort();
    unconfirmed.dedup();
    Ok(Answer {
        key: loops.key().to_string(),
        source_map: Vec::new(),
        shape: loops.shape(),
        status,
        lower_bound,
        cached: answers.iter().all(|body| body.cached),
        complete,
        effort: (complete && status != Status::Optimal).then_some(request.effort),
        cost,
        baseline: Some(loops.baseline_cost()),
        program: None,
        tiles: Vec::new(),
        proof: Proof::new("z3 body by body, addresses replayed", &answers[0].proof.solver),
        unconfirmed,
        code,
        loops: loops.nests().iter().zip(&answers).map(Loop::new).collect(),
        ..answers[0].clone()
    })
}

impl Loop {
    fn new((nest, body): (&Nest, &Answer)) -> Self {
        Self {
            counts: nest.counts.clone(),
            loads: nest.loads.clone(),
            program: body.program.clone().expect("a body is flat"),
            stores: nest.stores.clone(),
            key: body.key.clone(),
            cost: body.cost,
            status: body.status,
            lower_bound: body.lower_bound,
            tiles: body.tiles.clone(),
        }
    }
}

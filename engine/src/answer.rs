//! A solution in the caller's terms: the document that every interface returns.

use lanewright_plans::{Frame, Plan};
use std::collections::{BTreeMap, BTreeSet};

use lanewright_codegen::{DEFAULT_NAME, Function, LoopFunction};
use lanewright_ir::{
    Address, Cost, Effort, Format, Nest, Program, Question, ShapeName, SourceRegister,
};
use lanewright_request::Request;
use lanewright_smt::Proof;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::entrant::Entrant;
use crate::solution::Solution;
use crate::trial::Winner;
use crate::{Error, Status, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Versions {
    /// Of the target's instructions and costs.
    pub model: u32,
    pub search: u32,
}

/// A proven program, its cost, and what is known about cheaper ones.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Answer {
    /// Names the canonical problem, and is the same for every spelling of it.
    pub key: String,
    /// The canonical request. Only an answer that was fetched by its key has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Request>,
    /// Which of the caller's registers each canonical source is.
    pub source_map: Vec<SourceRegister>,
    /// The permutation as an expression, if it was given as one or is recognized.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<ShapeName>,
    pub status: Status,
    /// No program in the search space costs less, in the objective's unit.
    pub lower_bound: u32,
    /// The instructions that the status and the bound are true of.
    #[serde(default)]
    pub instruction_set: String,
    pub cached: bool,
    /// False if a deadline or a shutdown cut the search short of its effort.
    pub complete: bool,
    /// The highest effort that has been searched to its end, unless the program is optimal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    pub cost: Cost,
    /// The cost of the same request without a search. An answer fetched by its key has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Cost>,
    /// Every answer has one, but for those in loop form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
    /// The distinct parts that a wide program was joined from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiles: Vec<Tile>,
    /// The answer in loop form.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loops: Vec<Loop>,
    /// If the order was free: lane i of result r holds what was asked for in its lane `order[r][i]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Vec<Vec<usize>>>,
    pub proof: Proof,
    /// Behaviour that the program relies on, and that nobody has confirmed on hardware.
    pub unconfirmed: Vec<String>,
    pub versions: Versions,
    /// The program's text in each format of `emit`.
    pub code: BTreeMap<Format, String>,
}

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

impl Answer {
    pub(crate) fn render(
        request: &Request,
        plan: &dyn Plan,
        winner: &Winner,
    ) -> Result<Self, Error> {
        let mut answer = Self::bare(plan.question(), winner);
        answer.baseline = Some(plan.baseline_cost());
        if request.emit.is_empty() {
            return Ok(answer);
        }
        let name = request.function_name.as_deref().unwrap_or(DEFAULT_NAME);
        let (circuits, bound) = (winner.entrant.circuits(), winner.lower_bound);
        let text: Box<dyn Fn(Format) -> _> = match &winner.entrant.draft.frame {
            Frame::Flat(question) => {
                let function = Function::new(name, question, circuits[0], bound)?;
                let function = function.pinned(request.is_pinned());
                Box::new(move |format| function.text(format))
            }
            Frame::Loops(loops) => {
                let function = LoopFunction::new(name, loops, &circuits, bound)?;
                let function = function.pinned(request.is_pinned());
                Box::new(move |format| function.text(format))
            }
        };
        for &format in BTreeSet::from_iter(&request.emit) {
            answer.code.insert(format, text(format)?);
        }
        Ok(answer)
    }

    /// Without the parts that depend on more than the problem and the caller's registers.
    pub(crate) fn bare(asked: &Question, winner: &Winner) -> Self {
        let Entrant { draft, parts, cost, cached, complete } = &winner.entrant;
        let status = Status::of(cost.by(asked.problem().objective()), winner.lower_bound);
        let doubts = parts.iter().flat_map(|part| part.problem.unconfirmed(&part.circuit));
        let first = &parts[0];
        let mut answer = Self {
            key: draft.key().to_string(),
            request: None,
            source_map: Vec::new(),
            shape: asked.shape(),
            status,
            lower_bound: winner.lower_bound,
            instruction_set: asked.problem().instructions().name(),
            cached: *cached,
            complete: *complete,
            effort: winner.completed.filter(|_| status != Status::Optimal),
            cost: *cost,
            baseline: None,
            program: None,
            tiles: Vec::new(),
            loops: Vec::new(),
            order: draft.order.clone(),
            proof: first.proof.clone(),
            unconfirmed: BTreeSet::from_iter(doubts).into_iter().collect(),
            versions: Versions {
                model: asked.target().model_version(),
                search: first.claims.search_version,
            },
            code: BTreeMap::new(),
        };
        match &draft.frame {
            Frame::Flat(question) => {
                answer.source_map = question.source_map().to_vec();
                answer.program = Some(question.program(&first.circuit));
                answer.tiles.clone_from(&first.tiles);
            }
            Frame::Loops(loops) => {
                answer.proof.method = "z3 body by body, addresses replayed".to_owned();
                let nests = loops.nests().iter().zip(parts);
                answer.loops = nests.map(|(nest, body)| Loop::new(nest, body)).collect();
            }
        }
        answer
    }
}

impl Loop {
    fn new(nest: &Nest, body: &Solution) -> Self {
        let (cost, lower_bound) = (nest.body.cost(&body.circuit), body.claims.lower_bound);
        Self {
            counts: nest.counts.clone(),
            loads: nest.loads.clone(),
            program: nest.body.program(&body.circuit),
            stores: nest.stores.clone(),
            key: body.key.to_string(),
            cost,
            status: Status::of(cost.by(body.problem.objective()), lower_bound),
            lower_bound,
            tiles: body.tiles.clone(),
        }
    }
}

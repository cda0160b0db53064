//! A solution in the caller's terms: the document that every interface returns.

use std::collections::{BTreeMap, BTreeSet};

use lanewright_codegen::{DEFAULT_NAME, Function};
use lanewright_ir::{Cost, Effort, Format, Program, Question, ShapeName, SourceRegister};
use lanewright_request::Request;
use lanewright_smt::Proof;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Loop, Solved, Tile};

/// Whether a cheaper program can exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// The cost equals the lower bound.
    Optimal,
    BestKnown,
}

impl Status {
    pub(crate) fn of(cost: u32, lower_bound: u32) -> Self {
        if cost == lower_bound { Self::Optimal } else { Self::BestKnown }
    }
}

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

impl Answer {
    pub(crate) fn render(
        request: &Request,
        question: &Question,
        solved: &Solved,
    ) -> Result<Self, Error> {
        let mut answer = Self::bare(question, solved);
        answer.baseline = Some(question.baseline_cost());
        if !request.emit.is_empty() {
            let name = request.function_name.as_deref().unwrap_or(DEFAULT_NAME);
            let function =
                Function::new(name, question, &solved.solution.circuit, answer.lower_bound)?
                    .pinned(request.is_pinned());
            for &format in BTreeSet::from_iter(&request.emit) {
                answer.code.insert(format, function.text(format)?);
            }
        }
        Ok(answer)
    }

    /// Without the parts that depend on more than the problem and the caller's registers.
    pub(crate) fn bare(question: &Question, solved: &Solved) -> Self {
        let Solved { solution, cached, complete } = solved;
        let (circuit, claims) = (&solution.circuit, &solution.claims);
        let cost = question.cost(circuit);
        let status = Status::of(cost.by(question.problem().objective()), claims.lower_bound);
        Self {
            key: solution.key.to_string(),
            request: None,
            source_map: question.source_map().to_vec(),
            shape: question.shape(),
            status,
            lower_bound: claims.lower_bound,
            cached: *cached,
            complete: *complete,
            effort: claims.completed.filter(|_| status != Status::Optimal),
            cost,
            baseline: None,
            program: Some(question.program(circuit)),
            tiles: solution.tiles.clone(),
            loops: Vec::new(),
            order: None,
            proof: solution.proof.clone(),
            unconfirmed: question.problem().unconfirmed(circuit),
            versions: Versions {
                model: question.target().model_version(),
                search: claims.search_version,
            },
            code: BTreeMap::new(),
        }
    }
}

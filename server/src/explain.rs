//! `/v1/explain` and `/v1/smtlib`: what a client needs to show a program, and to prove it again.

use std::collections::{BTreeMap, HashMap};

use axum::Json;
use axum::extract::State;
use lanewright_engine::{Candidate, Engine, Error, blocking};
use lanewright_ir::{Program, Question, Routing, Schedule, SourceRegister};
use lanewright_request::Request;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::problem::{JsonBody, Refusal};
use crate::{App, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(explain_program)).routes(routes!(write_smtlib))
}

/// A candidate, as `/v1/verify` takes it, and the case to follow.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `request` and `program`")]
struct ExplainRequest {
    request: Request,
    program: Program,
    order: Option<Vec<Vec<usize>>>,
    nest: Option<usize>,
    /// A value for each of the request's `parameters`. The default is its least.
    arguments: Option<BTreeMap<String, i32>>,
}

#[derive(Serialize, ToSchema)]
struct Explanation {
    #[serde(flatten)]
    routing: Routing,
    /// The program as a leaf function, if following its bytes shows it to be right.
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<Schedule>,
    /// Which of the caller's registers each of the schedule's `sources` holds.
    source_map: Vec<SourceRegister>,
}

/// Says where every byte is after each step of a program, and what issues in each cycle.
///
/// The program must be well formed, but need not be right.
#[utoipa::path(post, path = "/v1/explain", request_body = ExplainRequest, responses(
    (status = OK, description = "Each register, byte by byte", body = Explanation),
))]
async fn explain_program(
    State(app): State<App>,
    JsonBody(body): JsonBody<serde_json::Value>,
) -> Result<Json<Explanation>, Refusal> {
    let asked = crate::verify::with_steps(&app, body).await?;
    Ok(Json(blocking(move || explain(&app.engine, asked)).await??))
}

fn explain(engine: &Engine, asked: ExplainRequest) -> Result<Explanation, Error> {
    let ExplainRequest { request, program, order, nest, arguments } = asked;
    let (mut arguments, declared) = (arguments.unwrap_or_default(), request.parameters.clone());
    let candidate = Candidate { request, program, order, nest };
    let (question, program) = engine.admit_candidate(candidate)?;
    // A loop's body may have only some of the request's parameters.
    let is_own = |name: &str| {
        question.run_time().is_some_and(|it| it.parameters().any(|(own, _)| own == name))
    };
    arguments.retain(|name, _| is_own(name) || !declared.contains_key(name));
    let routing = question.routing_when(&program, &arguments)?;
    let schedule = schedule(&question, &program, &routing);
    Ok(Explanation { routing, schedule, source_map: question.source_map().to_vec() })
}

fn schedule(question: &Question, program: &Program, routing: &Routing) -> Option<Schedule> {
    let written = question.circuit(program).ok()?;
    let circuit = question.in_canonical_terms(&written);
    if question.in_callers_terms(&circuit) != written
        || question.problem().replay(&circuit).is_err()
    {
        return None;
    }
    let mut schedule = question.schedule(&circuit);
    // A schedule numbers the steps, and the caller may have named them.
    let steps = routing.values.iter().filter(|value| value.op.is_some()).enumerate();
    let ids = HashMap::<_, _>::from_iter(steps.map(|(at, step)| (format!("v{at}"), &step.name)));
    for instruction in schedule.bundles.iter_mut().flat_map(|bundle| &mut bundle.instructions) {
        instruction.step =
            instruction.step.take().and_then(|step| ids.get(&step).copied().cloned());
    }
    Some(schedule)
}

/// Writes a program's proof obligation as SMT-LIB.
///
/// A solver answers `unsat` exactly when the program is right for every input.
#[utoipa::path(post, path = "/v1/smtlib", request_body = Candidate, responses(
    (status = OK, description = "A complete script", body = String, content_type = "text/plain"),
))]
async fn write_smtlib(
    State(app): State<App>,
    JsonBody(body): JsonBody<serde_json::Value>,
) -> Result<String, Refusal> {
    let candidate = crate::verify::with_steps(&app, body).await?;
    Ok(app.engine.smtlib(candidate).await?)
}

//! `/v1/explain` and `/v1/smtlib`: what a client needs to show a program, and to prove it again.

use axum::Json;
use axum::extract::State;
use lanewright_isa::{Program, Question, Routing};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::problem::JsonBody;
use super::{App, Routes};
use crate::engine::blocking;
use crate::{Candidate, Error};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(explain_program)).routes(routes!(write_smtlib))
}

#[derive(Serialize, ToSchema)]
struct Explanation {
    #[serde(flatten)]
    routing: Routing,
}

/// Says where every byte is after each step of a program.
///
/// The program must be well formed, but need not be right.
#[utoipa::path(post, path = "/v1/explain", request_body = Candidate, responses(
    (status = OK, description = "Each register, byte by byte", body = Explanation),
))]
async fn explain_program(
    State(app): State<App>,
    JsonBody(candidate): JsonBody<Candidate>,
) -> Result<Json<Explanation>, Error> {
    let (question, program) = app.engine.admit_candidate(candidate)?;
    blocking(move || explain(&question, &program)).await?.map(Json)
}

fn explain(question: &Question, program: &Program) -> Result<Explanation, Error> {
    Ok(Explanation { routing: question.routing(program)? })
}

/// Writes a program's proof obligation as SMT-LIB.
///
/// A solver answers `unsat` exactly when the program is right for every input.
#[utoipa::path(post, path = "/v1/smtlib", request_body = Candidate, responses(
    (status = OK, description = "A complete script", body = String, content_type = "text/plain"),
))]
async fn write_smtlib(
    State(app): State<App>,
    JsonBody(candidate): JsonBody<Candidate>,
) -> Result<String, Error> {
    app.engine.smtlib(candidate).await
}

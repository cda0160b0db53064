//! `/v1/verify`: a verdict on the caller's own program.

use axum::extract::State;
use axum::{Extension, Json};
use lanewright_engine::{Caller, Candidate, Verdict};
use utoipa_axum::routes;

use crate::problem::{JsonBody, Refusal};
use crate::{App, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(verify_program))
}

/// Proves or refutes a program.
#[utoipa::path(post, path = "/v1/verify", request_body = Candidate, responses(
    (status = OK, description = "A proof, or the first wrong lane", body = Verdict),
))]
async fn verify_program(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    JsonBody(candidate): JsonBody<Candidate>,
) -> Result<Json<Verdict>, Refusal> {
    Ok(Json(app.engine.verify(candidate, &caller).await?))
}

//! `/v1/verify`: a verdict on the caller's own program.

use axum::Json;
use axum::extract::State;
use utoipa_axum::routes;

use super::problem::JsonBody;
use super::{App, Routes};
use crate::{Caller, Candidate, Error, Verdict};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(verify_program))
}

/// Proves or refutes a program.
#[utoipa::path(post, path = "/v1/verify", request_body = Candidate, responses(
    (status = OK, description = "A proof, or the first wrong lane", body = Verdict),
))]
async fn verify_program(
    State(app): State<App>,
    caller: Caller,
    JsonBody(candidate): JsonBody<Candidate>,
) -> Result<Json<Verdict>, Error> {
    Ok(Json(app.engine.verify(candidate, &caller).await?))
}

//! `/v1/verify`: a verdict on the caller's own program.

use axum::extract::State;
use axum::{Extension, Json};
use lanewright_engine::{Caller, Candidate, Verdict};
use serde_json::Value;
use utoipa_axum::routes;

use crate::problem::{JsonBody, Refusal};
use crate::{App, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(verify_program))
}

/// Reads a body whose `program` may be text.
pub(crate) async fn with_steps<T: serde::de::DeserializeOwned + Send + 'static>(
    app: &App,
    body: Value,
) -> Result<T, lanewright_engine::Error> {
    Ok(app
        .engine
        .read(move || lanewright_ir::json::from_value(&lanewright_read::with_steps(body)?))
        .await??)
}

/// Proves or refutes a program.
///
/// The `program` may also be a string that holds assembly, or IR with the target's intrinsics.
#[utoipa::path(post, path = "/v1/verify", request_body = Candidate, responses(
    (status = OK, description = "A proof, or the first wrong lane", body = Verdict),
))]
async fn verify_program(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    JsonBody(body): JsonBody<Value>,
) -> Result<Json<Verdict>, Refusal> {
    let candidate = with_steps(&app, body).await?;
    Ok(Json(app.engine.verify(candidate, &caller).await?))
}

//! `/v1/sequences`: a request in, an answer out.

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderName, HeaderValue};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use lanewright_engine::{Answer, Caller};
use lanewright_request::Request;
use utoipa_axum::routes;

use crate::middleware::Routine;
use crate::problem::{Body, Refusal};
use crate::{App, Routes};

const STORED: HeaderName = HeaderName::from_static("lanewright-stored");

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(find_sequence)).routes(routes!(get_sequence))
}

/// Finds a proven program for a permutation.
#[utoipa::path(post, path = "/v1/sequences", request_body = Request, responses(
    (status = OK, description = "The best program known", body = Answer,
        headers(("lanewright-stored" = bool, description = "Whether the cache holds it"))),
))]
async fn find_sequence(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Body(request): Body,
) -> Result<impl IntoResponse, Refusal> {
    let reply = app.engine.answer_json(&request, &caller).await?;
    let headers = [
        (CONTENT_TYPE, HeaderValue::from_static("application/json")),
        (STORED, HeaderValue::from_static(if reply.stored { "true" } else { "false" })),
    ];
    Ok((headers, reply.repeated.then_some(Extension(Routine)), reply.json))
}

/// Gives a stored answer in canonical terms, and never searches.
#[utoipa::path(get, path = "/v1/sequences/{key}",
    params(("key" = String, Path, description = "An answer's `key`")),
    responses((status = OK, description = "The answer, with its `request`", body = Answer)),
)]
async fn get_sequence(
    State(app): State<App>,
    key: Result<Path<String>, PathRejection>,
) -> Result<Json<Answer>, Refusal> {
    Ok(Json(app.engine.stored_answer(key?.parse()?).await?))
}

//! `/v1/read`: the permutations in a text, as requests.

use axum::Json;
use axum::extract::State;
use lanewright_engine::{Error, ErrorCode};
use lanewright_ir::checkpoint;
use lanewright_read::{Item, Language, Options, Place, language_of, read};
use lanewright_request::Request;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::problem::{JsonBody, Refusal};
use crate::{App, Routes};

/// The reply lists every lane, and a line of text can stand for 65,535 of them.
const MAX_REPLY_LANES: usize = 1 << 20;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(read_permutations))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `text`")]
struct ReadRequest {
    /// A whole file, or a part of one.
    text: String,
    /// Told from the text if it is not given.
    language: Option<Language>,
    /// Report each region of operations that only move lanes as one permutation.
    #[serde(default)]
    fuse: bool,
    /// Request fields, such as `target`, for the permutations that do not state them.
    #[serde(default)]
    #[schema(value_type = Object)]
    defaults: Map<String, Value>,
}

#[derive(Serialize, ToSchema)]
struct ReadResponse {
    language: Language,
    items: Vec<ReadItem>,
    /// How many operations seem to move lanes, and were not understood.
    not_understood: usize,
}

/// A permutation, with either its request or the reason why it has none.
#[derive(Serialize, ToSchema)]
struct ReadItem {
    #[serde(flatten)]
    place: Place,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<Request>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    /// What the text's own instructions cost by the request's objective, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    written_cost: Option<u32>,
}

/// Finds the permutations in LLVM IR, MLIR, Loom, Halide, assembly, JSON or typed masks. It never searches.
#[utoipa::path(post, path = "/v1/read", request_body = ReadRequest, responses(
    (status = OK, description = "Each permutation, in order", body = ReadResponse),
))]
async fn read_permutations(
    State(app): State<App>,
    JsonBody(body): JsonBody<ReadRequest>,
) -> Result<Json<ReadResponse>, Refusal> {
    Ok(Json(app.engine.clone().read(move || respond(&app, body)).await??))
}

fn respond(app: &App, body: ReadRequest) -> Result<ReadResponse, Error> {
    let language = body.language.unwrap_or_else(|| language_of(&body.text));
    let mut options = Options::default();
    (options.language, options.fuse, options.defaults) = (Some(language), body.fuse, body.defaults);
    options.max_lanes = Some(MAX_REPLY_LANES);
    let limit = app.settings.max_batch;
    let reading = read(body.text.as_bytes(), &options);
    let not_understood = reading.not_understood.unwrap_or(0);
    let found: Vec<Item> = reading.flatten().take(limit + 1).collect();
    if found.len() > limit {
        let detail = format!("holds more than {limit} permutations");
        return Err(Error::new(ErrorCode::TooLarge, detail).at("text"));
    }
    let checked = |item: Item| {
        checkpoint();
        let place = Place::from(&item);
        let request = item.request.map_err(Error::from);
        let admitted = request.and_then(|request| Ok((app.engine.admit(&request)?, request)));
        let written_cost = item
            .written
            .zip(admitted.as_ref().ok())
            .and_then(|(written, (question, _))| written.cost(question));
        ReadItem {
            place,
            written_cost,
            error: admitted.as_ref().err().cloned(),
            request: admitted.ok().map(|(_, request)| request),
        }
    };
    Ok(ReadResponse { language, not_understood, items: found.into_iter().map(checked).collect() })
}

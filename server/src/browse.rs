//! `/v1/cache`: pages of the cache's rows, and its totals.

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use lanewright_engine::store::{Browse, Entry, Statistics, Store};
use lanewright_engine::{Error, ErrorCode, Status, blocking};
use lanewright_ir::{Question, ShapeName};
use lanewright_request::Request;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::problem::Refusal;
use crate::readable::readable;
use crate::{App, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(list_rows)).routes(routes!(get_statistics))
}

#[derive(Serialize, ToSchema)]
struct CachePage {
    /// The rows that pass the filters, on all pages.
    total: u64,
    rows: Vec<CacheRow>,
}

#[derive(Serialize, ToSchema)]
struct CacheRow {
    key: String,
    /// The canonical request.
    request: Request,
    /// A request with the same key, in the widest lanes and with no padding.
    readable: Request,
    /// What `readable` is, if it is recognized.
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<ShapeName>,
    status: Status,
    ops: u32,
    /// By the request's objective.
    cost: u32,
    lower_bound: u32,
    hits: u64,
    /// When it was last improved, in seconds since 1970.
    updated_at: u64,
}

impl From<Entry> for CacheRow {
    fn from(entry: Entry) -> Self {
        let readable = readable(&entry.problem);
        Self {
            shape: Question::try_from(&readable).ok().and_then(|question| question.shape()),
            readable,
            key: entry.key.to_string(),
            request: Request::from(&entry.problem),
            status: if entry.is_optimal() { Status::Optimal } else { Status::BestKnown },
            ops: entry.circuit.ops(),
            cost: entry.cost,
            lower_bound: entry.claims.lower_bound,
            hits: entry.hits,
            updated_at: entry.updated_at,
        }
    }
}

fn store(app: &App) -> Result<&Store, Error> {
    let absent = || Error::new(ErrorCode::StoreUnavailable, "there is no cache; see /readyz");
    app.engine.store().ok_or_else(absent)
}

/// Lists the cache's rows: filtered, sorted, and a page at a time.
#[utoipa::path(get, path = "/v1/cache", params(Browse), responses(
    (status = OK, description = "One page", body = CachePage),
))]
async fn list_rows(
    State(app): State<App>,
    browse: Result<Query<Browse>, QueryRejection>,
) -> Result<Json<CachePage>, Refusal> {
    let page = store(&app)?.browse(&browse?.0).await?;
    let rows = blocking(move || page.entries.into_iter().map(CacheRow::from).collect()).await?;
    Ok(Json(CachePage { total: page.total, rows }))
}

/// Gives the cache's totals, and how many programs have each length.
#[utoipa::path(get, path = "/v1/cache/statistics", responses(
    (status = OK, description = "The totals", body = Statistics),
))]
async fn get_statistics(State(app): State<App>) -> Result<Json<Statistics>, Refusal> {
    Ok(Json(store(&app)?.statistics().await?))
}

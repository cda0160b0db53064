//! `/healthz` and `/readyz`: whether the process is alive, and whether all is well with it.

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use lanewright_engine::{Error, ErrorCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::middleware::Routine;
use crate::problem::Refusal;
use crate::{App, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(check_liveness)).routes(routes!(check_readiness))
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
}

const HEALTHY: (Extension<Routine>, Json<Health>) =
    (Extension(Routine), Json(Health { status: "ok" }));

/// Succeeds while the process runs.
#[utoipa::path(get, path = "/healthz", responses((status = OK, description = "Alive", body = Health)))]
async fn check_liveness() -> impl IntoResponse {
    HEALTHY
}

/// Succeeds while the cache works, and otherwise says what is wrong with it.
#[utoipa::path(get, path = "/readyz", responses((status = OK, description = "Ready", body = Health)))]
async fn check_readiness(State(app): State<App>) -> Result<impl IntoResponse, Refusal> {
    let unavailable = |detail: String| Error::new(ErrorCode::StoreUnavailable, detail);
    if let Some(fault) = app.engine.store_fault() {
        return Err(unavailable(fault.to_string()).into());
    }
    if let Some(store) = app.engine.store() {
        store.probe().await.map_err(|cause| unavailable(cause.to_string()))?;
    }
    Ok(HEALTHY)
}

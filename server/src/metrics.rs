//! `/metrics`: counts and times in Prometheus's text format.

use std::sync::LazyLock;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use lanewright_engine::ErrorCode;
use lanewright_ir::Effort;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use strum::VariantArray;
use utoipa_axum::routes;

use crate::middleware::Routine;
use crate::{App, Routes};

const SECONDS: [f64; 11] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];
const UPKEEP_PERIOD: Duration = Duration::from_secs(5);

const COUNTERS: [(&str, &str); 7] = [
    ("lanewright_cache_hits_total", "Problems answered from the cache"),
    ("lanewright_cache_misses_total", "Problems that the cache could not answer"),
    ("lanewright_shared_searches_total", "Requests that joined a search in flight"),
    ("lanewright_abandoned_searches_total", "Searches stopped because nobody was waiting"),
    ("lanewright_cancelled_jobs_total", "Other work that was stopped because nobody was waiting"),
    ("lanewright_store_errors_total", "Reads and writes of the cache that failed"),
    ("lanewright_beaten_bounds_total", "Lower bounds that a proven program has beaten"),
];

static PROMETHEUS: LazyLock<PrometheusHandle> = LazyLock::new(|| {
    let builder = PrometheusBuilder::new().set_buckets(&SECONDS).expect("there are buckets");
    let recorder = builder.build_recorder();
    let handle = recorder.handle();
    if metrics::set_global_recorder(recorder).is_err() {
        tracing::warn!("the process has a metrics recorder already, so /metrics is empty");
    }
    declare();
    handle
});

/// Makes every series exist from the start, at zero.
fn declare() {
    for (name, help) in COUNTERS {
        describe_counter!(name, help);
        counter!(name).increment(0);
    }
    describe_counter!("lanewright_refusals_total", "Error responses, by code");
    for code in ErrorCode::VARIANTS {
        counter!("lanewright_refusals_total", "code" => <&str>::from(code)).increment(0);
    }
    describe_counter!("lanewright_searches_total", "Searches started, by effort");
    describe_histogram!("lanewright_search_seconds", "The time of each search, by effort");
    for effort in Effort::VARIANTS {
        counter!("lanewright_searches_total", "effort" => effort.to_string()).increment(0);
        let _ = histogram!("lanewright_search_seconds", "effort" => effort.to_string());
    }
    describe_histogram!("lanewright_proof_seconds", "The time of each proof");
    let _ = histogram!("lanewright_proof_seconds");
    describe_gauge!("lanewright_running_jobs", "Searches and proofs that are running, by pool");
    describe_gauge!("lanewright_queued_jobs", "Searches and proofs that are waiting, by pool");
}

/// Starts recording. The future folds samples into buckets, lest they pile up between scrapes.
pub(crate) fn record() -> impl Future<Output = ()> {
    let prometheus = &*PROMETHEUS;
    async {
        loop {
            tokio::time::sleep(UPKEEP_PERIOD).await;
            prometheus.run_upkeep();
        }
    }
}

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(get_metrics))
}

/// Gives counts and times for Prometheus.
#[utoipa::path(get, path = "/metrics", responses(
    (status = OK, description = "Prometheus text", body = String),
))]
async fn get_metrics(State(app): State<App>) -> impl IntoResponse {
    for (pool, running, queued) in app.engine.load() {
        gauge!("lanewright_running_jobs", "pool" => pool.to_owned()).set(running as f64);
        gauge!("lanewright_queued_jobs", "pool" => pool.to_owned()).set(queued as f64);
    }
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], Extension(Routine), PROMETHEUS.render())
}

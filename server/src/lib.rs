//! The HTTP service. Each resource is a module that returns its own routes.

mod access;
mod atlas;
mod batch;
mod browse;
mod examples;
mod explain;
mod health;
mod listener;
mod metrics;
mod middleware;
mod openapi;
mod origin;
mod page;
mod problem;
mod read;
mod readable;
mod sequences;
mod settings;
mod stream;
mod targets;
mod token;
mod verify;

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use lanewright_engine::Engine;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;

pub use settings::HttpSettings;
pub use token::Token;

type App = Arc<AppState>;
type Routes = OpenApiRouter<App>;

/// What every handler can reach.
struct AppState {
    engine: Engine,
    settings: HttpSettings,
    rates: access::Rates,
    checks_host: bool,
}

/// Routes that need a token if the service has any. Their handlers can take a `Caller`.
fn guarded_routes() -> Routes {
    let resources = [
        sequences::routes(),
        batch::routes(),
        stream::routes(),
        verify::routes(),
        read::routes(),
        explain::routes(),
        browse::routes(),
        metrics::routes(),
    ];
    resources.into_iter().fold(Routes::new(), Routes::merge)
}

/// Routes that neither search nor show anything from the cache.
fn open_routes() -> Routes {
    let resources = [health::routes(), targets::routes(), atlas::routes(), page::routes()];
    resources.into_iter().fold(Routes::new(), Routes::merge)
}

fn router(app: &App) -> Router {
    let (router, api) = Routes::with_openapi(openapi::Preamble::openapi())
        .merge(guarded_routes().route_layer(from_fn_with_state(app.clone(), access::guard)))
        .merge(open_routes())
        .split_for_parts();
    let router = router
        .route("/openapi.json", openapi::route(api))
        .fallback(problem::no_route)
        .method_not_allowed_fallback(problem::wrong_method);
    middleware::apply(router.with_state(app.clone()), app)
}

/// Serves until the engine is told to [drain](Engine::drain), and open requests are answered.
pub async fn serve(
    listener: TcpListener,
    engine: Engine,
    settings: HttpSettings,
) -> io::Result<()> {
    // On an open network the service's names are unknown, and a token already stops other sites.
    let needs_no_token = settings.tokens.is_empty() || settings.anonymous_reads;
    let is_local = listener.local_addr()?.ip().is_loopback();
    let checks_host = (is_local && needs_no_token) || !settings.allowed_hosts.is_empty();
    let rates = access::Rates::new();
    let app = Arc::new(AppState { engine, settings, rates, checks_host });

    let _recording = AbortOnDropHandle::new(tokio::spawn(metrics::record()));
    listener::accept_until_drained(listener, router(&app), &app.settings, app.engine.draining())
        .await;
    Ok(())
}

//! The layers around every route, outermost first.

use std::time::Instant;

use axum::Router;
use axum::body::HttpBody;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::HeaderValue;
use axum::http::header::{
    CONNECTION, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use lanewright_engine::{Error, ErrorCode};
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyDeadlineLayer;
use tracing::Instrument;

use crate::problem::{BodyRead, Refusal};
use crate::{App, origin};

/// Marks a response as too common to log, except at the debug level.
#[derive(Clone, Copy)]
pub(crate) struct Routine;

pub(crate) fn apply(router: Router, app: &App) -> Router {
    let header =
        |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    let panicked = |_| Refusal(Error::internal("the request failed", "a panic")).into_response();
    router.layer(
        ServiceBuilder::new()
            .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
            .layer(PropagateRequestIdLayer::x_request_id())
            .layer(header(X_FRAME_OPTIONS, "DENY"))
            .layer(header(CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"))
            .layer(header(X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .layer(from_fn(log))
            .layer(from_fn(announce_close))
            .layer(from_fn_with_state(app.clone(), origin::guard))
            .layer(CatchPanicLayer::custom(panicked))
            .layer(DefaultBodyLimit::max(app.settings.max_body_bytes))
            .layer(RequestBodyDeadlineLayer::new(app.settings.client_timeout())),
    )
}

/// An unread body can end its connection. A client that is not told would send its next request there.
async fn announce_close(mut request: Request, next: Next) -> Response {
    let read = (!request.body().is_end_stream())
        .then(|| request.extensions_mut().get_or_insert_default::<BodyRead>().clone());
    let mut response = next.run(request).await;
    if read.is_some_and(|read| read.0.get().is_none()) {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// Logs the path and never the query or the other headers, where a token could be.
async fn log(request: Request, next: Next) -> Response {
    let id = request.headers().get("x-request-id").and_then(|id| id.to_str().ok());
    let span = tracing::error_span!("request", request_id = id);
    let (method, uri, started) = (request.method().clone(), request.uri().clone(), Instant::now());
    let response = next.run(request).instrument(span.clone()).await;

    let (path, status) = (uri.path(), response.status().as_u16());
    let code = response.extensions().get::<ErrorCode>().map(<&str>::from);
    let seconds = started.elapsed().as_secs_f64();
    span.in_scope(|| match response.extensions().get() {
        Some(Routine) => tracing::debug!(%method, path, status, seconds, "answered"),
        None => tracing::info!(%method, path, status, code, seconds, "answered"),
    });
    response
}

//! The web page, embedded in the binary.

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use lanewright_engine::{Error, ErrorCode};
use rust_embed::Embed;
use utoipa_axum::routes;

use crate::Routes;
use crate::middleware::Routine;
use crate::problem::Refusal;

/// Its own files only: no inline script or style, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

#[derive(Embed)]
#[folder = "page"]
struct Files;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(get_page)).route("/assets/{*path}", get(get_asset))
}

/// Gives the web page.
///
/// Its query takes a request's fields, as in `/?target=aie2p&element=i16&mask=1,0,1`.
#[utoipa::path(get, path = "/", responses(
    (status = OK, description = "The page", body = String, content_type = "text/html"),
))]
async fn get_page() -> Result<Response, Refusal> {
    file("index.html")
}

async fn get_asset(path: Result<Path<String>, PathRejection>) -> Result<Response, Refusal> {
    file(&path?)
}

fn file(path: &str) -> Result<Response, Refusal> {
    let missing = || Error::new(ErrorCode::NotFound, format!("the page has no file {path:?}"));
    let file = Files::get(path).ok_or_else(missing)?;
    let headers = [
        (CONTENT_TYPE, file.metadata.mimetype()),
        (CONTENT_SECURITY_POLICY, POLICY),
        (CACHE_CONTROL, "no-cache"),
        (REFERRER_POLICY, "same-origin"),
    ];
    Ok((headers, axum::Extension(Routine), file.data).into_response())
}

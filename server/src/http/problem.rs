//! Failures as problem documents, and request bodies that fail as them.

use std::error::Error as _;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::extract::{FromRequest, Request};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use tower_http::timeout::TimeoutError;

use super::App;
use crate::{Error, ErrorCode};

pub(super) const PROBLEM_JSON: &str = "application/problem+json";

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let code = self.code;
        metrics::counter!("lanewright_refusals_total", "code" => <&str>::from(code)).increment(1);
        let status = StatusCode::from_u16(code.status()).expect("every code has a valid status");
        let mut response = (status, [(CONTENT_TYPE, PROBLEM_JSON)], Json(self)).into_response();
        let extra = match code.status() {
            401 => Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            429 | 503 => Some((RETRY_AFTER, HeaderValue::from_static("1"))),
            _ => None,
        };
        response.headers_mut().extend(extra);
        response.extensions_mut().insert(code);
        response
    }
}

impl From<PathRejection> for Error {
    fn from(rejection: PathRejection) -> Self {
        Self::new(ErrorCode::InvalidRequest, rejection.body_text())
    }
}

impl From<QueryRejection> for Error {
    fn from(rejection: QueryRejection) -> Self {
        let text = rejection.body_text();
        let cause = text.split_once(": ").map_or(text.as_str(), |(_preamble, cause)| cause);
        match cause.split_once(": ") {
            Some((field, detail)) => Self::new(ErrorCode::InvalidRequest, detail).at(field),
            None => Self::new(ErrorCode::InvalidRequest, cause),
        }
    }
}

pub(super) async fn no_route(uri: Uri) -> Error {
    let detail = format!("there is no route {}; /openapi.json lists them", uri.path());
    Error::new(ErrorCode::NotFound, detail)
}

pub(super) async fn wrong_method(method: Method, uri: Uri) -> Error {
    Error::new(ErrorCode::MethodNotAllowed, format!("{} does not take {method}", uri.path()))
}

/// A request's body, within the limits of size and time.
pub(super) struct Body(pub Bytes);

impl FromRequest<App> for Body {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self, Error> {
        let limit = app.settings.max_body_bytes;
        let declared = request.headers().get(CONTENT_LENGTH);
        if declared.and_then(|length| length.to_str().ok()?.parse().ok()) > Some(limit) {
            return Err(too_large(limit));
        }
        let bytes = Bytes::from_request(request, app).await;
        bytes.map(Self).map_err(|rejection| unreadable(&rejection, limit))
    }
}

fn too_large(limit: usize) -> Error {
    Error::new(ErrorCode::TooLarge, format!("the body is over the limit of {limit} bytes"))
}

fn unreadable(rejection: &BytesRejection, limit: usize) -> Error {
    let mut causes = std::iter::successors(rejection.source(), |&cause| cause.source());
    if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE {
        too_large(limit)
    } else if causes.any(|cause| cause.is::<TimeoutError>()) {
        Error::new(ErrorCode::RequestTimeout, "the body arrived too slowly")
    } else {
        Error::new(ErrorCode::InvalidRequest, rejection.body_text())
    }
}

/// A JSON body, whatever its content type says, refused with the field at fault.
pub(super) struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for JsonBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self, Error> {
        let Body(bytes) = Body::from_request(request, app).await?;
        Ok(Self(lanewright_isa::from_json(&bytes)?))
    }
}

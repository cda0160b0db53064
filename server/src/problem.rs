//! Failures as problem documents, and request bodies that fail as them.

use std::error::Error as _;
use std::sync::{Arc, OnceLock};

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::extract::{FromRequest, Request};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use lanewright_engine::store::StoreError;
use lanewright_engine::{Error, ErrorCode};
use lanewright_ir::RequestError;
use serde::de::DeserializeOwned;
use tower_http::timeout::TimeoutError;

use crate::App;

pub(crate) const PROBLEM_JSON: &str = "application/problem+json";

/// An error on its way to becoming a response.
pub(crate) struct Refusal(pub Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = self.0.code;
        metrics::counter!("lanewright_refusals_total", "code" => <&str>::from(code)).increment(1);
        let status = StatusCode::from_u16(code.status()).expect("every code has a valid status");
        let mut response = (status, [(CONTENT_TYPE, PROBLEM_JSON)], Json(self.0)).into_response();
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

impl From<PathRejection> for Refusal {
    fn from(rejection: PathRejection) -> Self {
        Self(Error::new(ErrorCode::InvalidRequest, rejection.body_text()))
    }
}

impl From<QueryRejection> for Refusal {
    fn from(rejection: QueryRejection) -> Self {
        type Placed = serde_path_to_error::Error<serde::de::value::Error>;
        let mut causes = std::iter::successors(rejection.source(), |&cause| cause.source());
        let error = |detail| Error::new(ErrorCode::InvalidRequest, detail);
        Self(match causes.find_map(|cause| cause.downcast_ref::<Placed>()) {
            Some(placed) if placed.path().iter().len() == 0 => error(placed.inner().to_string()),
            Some(placed) => error(placed.inner().to_string()).at(&placed.path().to_string()),
            None => error(rejection.body_text()),
        })
    }
}

pub(crate) async fn no_route(uri: Uri) -> Refusal {
    let detail = format!("there is no route {}; /openapi.json lists them", uri.path());
    Refusal(Error::new(ErrorCode::NotFound, detail))
}

pub(crate) async fn wrong_method(method: Method, uri: Uri) -> Refusal {
    Refusal(Error::new(
        ErrorCode::MethodNotAllowed,
        format!("{} does not take {method}", uri.path()),
    ))
}

/// Travels with a request that has a body, and is set once all of that has been read.
#[derive(Clone, Default)]
pub(crate) struct BodyRead(pub Arc<OnceLock<()>>);

/// A request's body, within the limits of size and time.
pub(crate) struct Body(pub Bytes);

impl FromRequest<App> for Body {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &App) -> Result<Self, Refusal> {
        let limit = app.settings.max_body_bytes;
        let declared = request.headers().get(CONTENT_LENGTH);
        if declared.and_then(|length| length.to_str().ok()?.parse().ok()) > Some(limit) {
            return Err(too_large(limit).into());
        }
        let read = request.extensions().get::<BodyRead>().cloned();
        let bytes = Bytes::from_request(request, app).await;
        let bytes = bytes.map_err(|rejection| unreadable(&rejection, limit))?;
        if let Some(BodyRead(read)) = read {
            read.get_or_init(|| ());
        }
        Ok(Self(bytes))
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
pub(crate) struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for JsonBody<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &App) -> Result<Self, Refusal> {
        let Body(bytes) = Body::from_request(request, app).await?;
        Ok(Self(lanewright_request::from_json(&bytes)?))
    }
}

impl From<RequestError> for Refusal {
    fn from(error: RequestError) -> Self {
        Self(error.into())
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self(error.into())
    }
}

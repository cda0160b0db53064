//! Every way that a request can fail, under codes that callers can rely on.

use lanewright_ir::{RequestError, RequestFault};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The kind of a failure.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    InvalidRequest,
    Unauthorized,
    Forbidden,
    /// No such route.
    NotFound,
    CacheMiss,
    MethodNotAllowed,
    /// The client sent its body too slowly.
    RequestTimeout,
    TooLarge,
    /// No program was found within the instruction set and the limits. See `proven`.
    Infeasible,
    RateLimited,
    Internal,
    Busy,
    /// The search was cut short before it had any program.
    Interrupted,
    SolverTimeout,
    StoreUnavailable,
}

impl ErrorCode {
    /// The HTTP status.
    pub fn status(self) -> u16 {
        match self {
            Self::InvalidRequest => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound | Self::CacheMiss => 404,
            Self::MethodNotAllowed => 405,
            Self::RequestTimeout => 408,
            Self::TooLarge => 413,
            Self::Infeasible => 422,
            Self::RateLimited => 429,
            Self::Internal => 500,
            Self::Busy | Self::Interrupted | Self::SolverTimeout | Self::StoreUnavailable => 503,
        }
    }
}

/// A failure. As JSON it is an RFC 9457 problem document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(into = "ProblemDocument")]
#[error("{}{detail}", field.as_ref().map_or(String::new(), |field| format!("{field}: ")))]
pub struct Error {
    pub code: ErrorCode,
    pub field: Option<String>,
    pub detail: String,
    /// For `infeasible`: whether no program exists, or only none was found.
    pub proven: Option<bool>,
}

impl Error {
    pub fn new(code: ErrorCode, detail: impl Into<String>) -> Self {
        Self { code, field: None, detail: detail.into(), proven: None }
    }

    pub(crate) fn infeasible(detail: impl Into<String>, proven: bool) -> Self {
        Self { proven: Some(proven), ..Self::new(ErrorCode::Infeasible, detail) }
    }

    /// Blames `field`, or the part of it that is already blamed.
    pub fn at(mut self, field: &str) -> Self {
        self.field = Some(self.field.map_or(field.to_owned(), |part| format!("{field}.{part}")));
        self
    }

    /// A fault of ours. The cause goes to the log and not to the caller.
    pub fn internal(what: &str, cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "{what}");
        Self::new(ErrorCode::Internal, format!("{what}; the log has the cause"))
    }
}

impl From<RequestError> for Error {
    fn from(error: RequestError) -> Self {
        let code = match error.fault {
            RequestFault::TooLarge => ErrorCode::TooLarge,
            RequestFault::Invalid => ErrorCode::InvalidRequest,
        };
        let field = Some(error.field).filter(|field| !field.is_empty());
        Self { code, field, detail: error.detail, proven: None }
    }
}

/// An RFC 9457 problem document.
#[derive(Serialize, ToSchema)]
struct ProblemDocument {
    /// Always `about:blank`: `code` tells problems apart.
    r#type: &'static str,
    title: &'static str,
    status: u16,
    code: ErrorCode,
    /// The path of the field at fault, such as `mask` or `program.steps[2]`.
    field: Option<String>,
    detail: String,
    /// Only with `infeasible`: true if no program exists, and false if one may but none was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    proven: Option<bool>,
}

impl From<Error> for ProblemDocument {
    fn from(Error { code, field, detail, proven }: Error) -> Self {
        let status = code.status();
        let reason = http::StatusCode::from_u16(status).map(|code| code.canonical_reason());
        let title = reason.ok().flatten().unwrap_or_default();
        Self { r#type: "about:blank", title, status, code, field, detail, proven }
    }
}

impl utoipa::PartialSchema for Error {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        ProblemDocument::schema()
    }
}

impl ToSchema for Error {
    fn schemas(schemas: &mut Vec<(String, utoipa::openapi::RefOr<utoipa::openapi::Schema>)>) {
        ProblemDocument::schemas(schemas);
    }
}

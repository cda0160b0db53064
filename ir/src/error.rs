//! Why a request cannot be answered as it is written.

use std::fmt::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestFault {
    Invalid,
    /// Well formed, but past a stated limit.
    TooLarge,
}

/// A fault in a request: the field that holds it (empty for the whole document), and its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}{}{detail}", if field.is_empty() { "" } else { ": " })]
pub struct RequestError {
    pub fault: RequestFault,
    pub field: String,
    pub detail: String,
}

impl RequestError {
    pub fn invalid(field: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { fault: RequestFault::Invalid, field: field.into(), detail: detail.into() }
    }

    pub fn too_large(field: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { fault: RequestFault::TooLarge, field: field.into(), detail: detail.into() }
    }
}

/// The valid choices, for a message.
pub fn choices<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

//! Why a cache cannot be opened, read or written.

use std::io::ErrorKind;

use super::{FORMAT, Location};

/// A fault, and the cache that has it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{location}: {fault}")]
pub struct StoreError {
    pub location: String,
    pub fault: StoreFault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreFault {
    #[error("there is no cache here")]
    Missing,
    #[error("the cache's file was deleted or replaced while it was open")]
    Replaced,
    #[error("not a lanewright cache ({0}); it was left untouched")]
    Foreign(String),
    #[error("the cache is corrupt ({0}); it was left untouched")]
    Corrupt(String),
    #[error(
        "the cache has the newer format {0}, and this lanewright reads format {FORMAT}; \
         it was left untouched"
    )]
    Newer(i64),
    #[error("the cache is read-only")]
    ReadOnly,
    #[error("the cache is locked by another process")]
    Locked,
    #[error("the disk is full")]
    Full,
    #[error("the disk fails, or cannot be written: {0}")]
    Disk(String),
    #[error("the program cannot be stored: {0}")]
    Unfit(String),
    #[error("{0}")]
    Unavailable(String),
}

impl StoreError {
    /// Whether the cache itself is unusable, so that trying again later cannot help.
    pub fn is_refusal(&self) -> bool {
        matches!(self.fault, StoreFault::Foreign(_) | StoreFault::Corrupt(_) | StoreFault::Newer(_))
    }

    /// Whether it can end by itself, as a lock or an outage does.
    pub fn may_pass(&self) -> bool {
        matches!(self.fault, StoreFault::Locked | StoreFault::Replaced | StoreFault::Unavailable(_))
    }
}

impl StoreFault {
    pub(super) fn at(self, location: &Location) -> StoreError {
        StoreError { location: location.to_string(), fault: self }
    }
}

impl From<sqlx::Error> for StoreFault {
    fn from(error: sqlx::Error) -> Self {
        if matches!(error, sqlx::Error::PoolTimedOut) {
            return Self::Unavailable("the database is busy or cannot be reached".to_owned());
        }
        let Some(cause) = error.as_database_error() else {
            return Self::Unavailable(error.to_string());
        };
        let (code, message) = (cause.code().unwrap_or_default(), cause.message().to_owned());
        if cause.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
            super::sqlite::fault(&code, message)
        } else {
            super::postgres::fault(&code, message)
        }
    }
}

impl From<std::io::Error> for StoreFault {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::Full,
            ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => Self::ReadOnly,
            _ => Self::Disk(error.to_string()),
        }
    }
}

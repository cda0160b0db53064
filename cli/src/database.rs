//! What commands do about a cache that fails: answer without it, or wait for it.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::TypedValueParser;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use lanewright_engine::store::{Location, Store, StoreError, StoreFault, StoreOptions};

use crate::exit::Failure;

/// The inner error is a disk that takes no writes, which must not stop answers. It is logged.
pub async fn open_if_possible(
    location: &Location,
    options: &StoreOptions,
) -> Result<Result<Store, StoreError>, Failure> {
    match Store::open(location, options).await {
        Ok(store) => Ok(Ok(store)),
        Err(error) if is_local(&error) => {
            tracing::error!("{error}; answering without a cache");
            Ok(Err(error))
        }
        Err(error) => Err(error.into()),
    }
}

/// Whether it is a fault of this machine's disk, and not of the cache.
pub fn is_local(error: &StoreError) -> bool {
    use StoreFault::{Disk, Full, Locked, ReadOnly};
    matches!(error.fault, Full | Locked | ReadOnly | Disk(_))
}

/// How long a lock or an outage may last before a long-running command gives up.
const PATIENCE: Duration = Duration::from_secs(60);

/// Tries again through the faults that pass, such as a lock or a database's restart.
pub async fn patiently<T, Attempt>(mut attempt: impl FnMut() -> Attempt) -> Result<T, StoreError>
where
    Attempt: Future<Output = Result<T, StoreError>>,
{
    let started = Instant::now();
    loop {
        match attempt().await {
            Err(error) if error.may_pass() && started.elapsed() < PATIENCE => {
                tracing::warn!("{error}; trying again");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            result => return result,
        }
    }
}

/// Parses `--db`. clap's own message for a bad value repeats it, password and all.
#[derive(Clone)]
pub struct Unechoed;

impl TypedValueParser for Unechoed {
    type Value = Location;

    fn parse_ref(
        &self,
        _: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Location, clap::Error> {
        let Some(text) = value.to_str() else { return Ok(PathBuf::from(value).into()) };
        text.parse::<Location>().map_err(|cause| {
            let mut error = clap::Error::new(ErrorKind::ValueValidation);
            let flag = flag.map(ToString::to_string).unwrap_or_default();
            error.insert(ContextKind::InvalidArg, ContextValue::String(flag));
            error.insert(ContextKind::Custom, ContextValue::String(cause.to_string()));
            error
        })
    }
}

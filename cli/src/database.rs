//! Opening the cache for a command that can answer without it.

use lanewright_server::store::{Location, Store, StoreError, StoreFault, StoreOptions};

use crate::exit::Failure;

/// The inner error is a disk that takes no writes, which must not stop answers. It is logged.
pub async fn open_if_possible(
    location: &Location,
    options: &StoreOptions,
) -> Result<Result<Store, StoreError>, Failure> {
    match Store::open(location, options).await {
        Ok(store) => Ok(Ok(store)),
        Err(error) => match error.fault {
            StoreFault::Full | StoreFault::Locked | StoreFault::ReadOnly => {
                tracing::error!("{error}; answering without a cache");
                Ok(Err(error))
            }
            _ => Err(error.into()),
        },
    }
}

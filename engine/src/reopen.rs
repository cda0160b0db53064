//! A cache that would not open at the start is tried again, so that no restart is needed.

use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use crate::Engine;
use crate::store::{Location, Store, StoreError, StoreOptions};

const PAUSE: Duration = Duration::from_secs(1);

impl Engine {
    /// For an engine that has no store because of `fault`: opens it in the background once it can.
    pub fn open_store_later(&self, location: Location, options: StoreOptions, fault: StoreError) {
        *self.unopened() = Some(fault);
        let engine = self.clone();
        self.0.tasks.spawn(async move {
            engine.draining().run_until_cancelled(engine.reopen(&location, &options)).await
        });
    }

    /// Why the store has not opened yet.
    pub fn store_fault(&self) -> Option<StoreError> {
        self.unopened().clone()
    }

    async fn reopen(&self, location: &Location, options: &StoreOptions) {
        let store = loop {
            tokio::time::sleep(PAUSE).await;
            let error = match Store::open(location, options).await {
                Ok(store) => break store,
                Err(error) => error,
            };
            if self.unopened().replace(error.clone()).is_none_or(|last| last.fault != error.fault) {
                tracing::error!("{error}; answering without a cache");
            }
            if error.is_refusal() {
                return;
            }
        };
        self.0.store.get_or_init(|| store);
        *self.unopened() = None;
        tracing::info!(db = %location, "the cache is open");
    }

    fn unopened(&self) -> MutexGuard<'_, Option<StoreError>> {
        self.0.unopened.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Carries on with the file that is at the cache's path now, once the open one is gone.

use std::sync::{Arc, PoisonError};

use super::database::Database;
use super::{Store, StoreFault};

impl Store {
    /// A number that changes when another file takes the cache's place, and none until that file
    /// is open. What was read under one number says nothing of what is stored under the next.
    pub fn generation(&self) -> Option<u64> {
        let database = self.database();
        database.writer.check().is_ok().then_some(database.generation)
    }

    pub(super) fn database(&self) -> Arc<Database> {
        self.0.database.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Gives false once the store is closed.
    pub(super) async fn renew_if_replaced(&self) -> bool {
        let closed = self.0.closed.lock().await;
        let (old, location) = (self.database(), self.location());
        if *closed || old.is_in_place() {
            return !*closed;
        }
        if !old.is_closed() {
            tracing::error!("{}", StoreFault::Replaced.at(location));
        }
        let opened = match old.close().await {
            Ok(()) => Database::open(location, &self.0.options).await,
            Err(fault) => Err(fault),
        };
        let fault = opened.as_ref().err().cloned();
        let mut last_fault = self.0.unopened.lock().unwrap_or_else(PoisonError::into_inner);
        match opened {
            Ok(new) => {
                let new = Arc::new(Database { generation: old.generation + 1, ..new });
                *self.0.database.write().unwrap_or_else(PoisonError::into_inner) = new;
                tracing::warn!("{location}: carrying on with the file that is there now");
            }
            Err(new) if *last_fault != fault => tracing::error!("{}", new.at(location)),
            Err(_) => {}
        }
        *last_fault = fault;
        true
    }

    /// Why no file has been opened in place of the one that is gone, if that has been tried.
    pub(super) fn unopened(&self) -> Option<StoreFault> {
        self.0.unopened.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

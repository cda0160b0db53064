//! The engine's use of the store. A failing store costs searches, never answers.

use std::sync::Arc;

use bytes::Bytes;
use lanewright_ir::{Effort, Key, Problem};
use lanewright_smt::Proven;

use crate::solution::Solution;
use crate::store::{Claims, StoreError};
use crate::{Engine, Error, ErrorCode};

impl From<StoreError> for Error {
    fn from(cause: StoreError) -> Self {
        metrics::counter!("lanewright_store_errors_total").increment(1);
        tracing::error!(%cause, "the cache failed");
        Self::new(ErrorCode::StoreUnavailable, "the cache cannot be used; the log has the cause")
    }
}

impl Engine {
    /// The stored solution. A copy in memory is enough if it satisfies `effort`.
    pub(crate) async fn look_up(
        &self,
        key: Key,
        problem: &Problem,
        effort: Effort,
    ) -> Result<Option<Arc<Solution>>, Error> {
        let Some(store) = self.store() else { return Ok(None) };
        let generation = store.generation();
        let recent = generation.and_then(|generation| self.0.memory.solution(generation, key));
        if let Some(recent) = recent.filter(|known| known.satisfies(effort)) {
            return Ok(Some(recent));
        }
        Ok(store.get(problem).await?.map(|entry| self.0.memory.remember(generation, entry.into())))
    }

    /// The answer last given to this very text, if the store still holds its row.
    pub(crate) fn rendered(&self, request: &[u8]) -> Option<(Arc<Solution>, Bytes)> {
        self.0.memory.rendered(request, || self.store()?.generation())
    }

    /// Stores a proven program, and gives the row, which may hold a better one.
    pub(crate) async fn keep(
        &self,
        problem: &Problem,
        proven: &Proven,
        claims: Claims,
    ) -> Option<Arc<Solution>> {
        let store = self.store().filter(|store| !store.is_read_only())?;
        let generation = store.generation();
        let stored = store.put(problem, proven, claims).await.map_err(Error::from).ok()?;
        Some(self.0.memory.remember(generation, stored.entry.into()))
    }

    pub(crate) fn note_request(&self, key: Key, problem: &Problem) {
        if let Some(store) = self.store() {
            store.note_request(key, problem);
        }
    }
}

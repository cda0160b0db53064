//! Who is asking, and what they want to hear while they wait.

use std::sync::Arc;

use lanewright_ir::Effort;
use lanewright_search::Standing;
use serde::Serialize;
use utoipa::ToSchema;

use crate::flight::Held;
use crate::{Error, ErrorCode};

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Progress {
    /// The cost of the best program so far, by the request's objective.
    pub cost: u32,
    pub lower_bound: u32,
    /// The highest effort that has run to its end.
    pub completed: Option<Effort>,
}

impl From<&Standing> for Progress {
    fn from(&Standing { cost, lower_bound, completed, .. }: &Standing) -> Self {
        Self { cost, lower_bound, completed }
    }
}

/// The rights of one request's sender, and its interest in progress.
#[derive(Clone)]
pub struct Caller {
    may_search: bool,
    watcher: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) held: Held,
}

impl Caller {
    /// May start searches and proofs, and so write to the cache.
    pub fn trusted() -> Self {
        Self { may_search: true, watcher: None, held: Held::default() }
    }

    /// May only read the cache.
    pub fn reader() -> Self {
        Self { may_search: false, ..Self::trusted() }
    }

    /// Calls `watcher`, which must not block, whenever its answer so far improves.
    pub fn watching(self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// For the parts of a problem, whose progress is not the whole's.
    pub(crate) fn unwatched(&self) -> Self {
        Self { watcher: None, ..self.clone() }
    }

    /// Searches for no problem twice, whether or not the cache keeps the result.
    pub fn searching_once(self) -> Self {
        Self { held: self.held.or_new(), ..self }
    }

    pub fn may_search(&self) -> bool {
        self.may_search
    }

    pub fn check_may_search(&self) -> Result<(), Error> {
        let detail = "only cached answers are served without a bearer token";
        self.may_search.then_some(()).ok_or_else(|| Error::new(ErrorCode::Unauthorized, detail))
    }

    pub(crate) fn is_watching(&self) -> bool {
        self.watcher.is_some()
    }

    pub(crate) fn report(&self, progress: Progress) {
        self.watcher.iter().for_each(|watcher| watcher(progress));
    }
}

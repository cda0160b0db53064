//! One search, shared by every caller that wants it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use lanewright_ir::{Effort, Key};
use lanewright_search::Standing;
use tokio::sync::watch;
use tokio_util::sync::DropGuard;

use crate::Error;
use crate::solution::Solution;

/// Searches with equal routes give equal results, so they are run once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub key: Key,
    pub effort: Effort,
    /// Whether the result goes into the cache.
    pub keep: bool,
}

#[derive(Default)]
pub(crate) struct State {
    pub best: Option<Standing>,
    pub result: Option<Result<Arc<Solution>, Error>>,
}

/// A caller's hold on a search, which stops when the last hold is dropped.
pub(crate) struct Flight {
    pub state: watch::Receiver<State>,
    pub _stop: DropGuard,
}

pub(crate) type Flights = Mutex<HashMap<Route, Weak<Flight>>>;

impl Flight {
    pub async fn result(&self, report: impl Fn(&Standing)) -> Result<Arc<Solution>, Error> {
        let ended = |state: &State| {
            state.best.iter().for_each(&report);
            state.result.is_some()
        };
        let result = self.state.clone().wait_for(ended).await.map(|state| state.result.clone());
        result.ok().flatten().unwrap_or_else(|| Err(Error::internal("a search failed", "a panic")))
    }

    pub fn best(&self) -> Option<Standing> {
        self.state.borrow().best.clone()
    }
}

/// The searches that one batch or plan has joined. Holding on to them keeps their results for its
/// duplicates, even where no cache does. The default holds none.
#[derive(Clone, Default)]
pub(crate) struct Held(Option<Arc<Mutex<HeldFlights>>>);

type HeldFlights = HashMap<Route, Arc<Flight>>;

impl Held {
    /// Bounds the memory of a batch whose wide requests have many tiles each.
    const MOST: usize = 16_384;

    pub fn join(&self, route: Route, join: impl FnOnce() -> Arc<Flight>) -> Arc<Flight> {
        match self.flights().filter(|held| held.len() < Self::MOST || held.contains_key(&route)) {
            Some(mut held) => held.entry(route).or_insert_with(join).clone(),
            None => join(),
        }
    }

    /// These, or new ones if these hold nothing.
    pub fn or_new(&self) -> Self {
        Self(Some(self.0.clone().unwrap_or_default()))
    }

    /// Lets a search stop, unless another request is waiting for it.
    pub fn release(&self, route: Route) {
        if let Some(mut held) = self.flights() {
            held.remove(&route);
        }
    }

    fn flights(&self) -> Option<MutexGuard<'_, HeldFlights>> {
        self.0.as_ref().map(|held| held.lock().expect("no panic holds this lock"))
    }
}

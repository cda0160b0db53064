//! Recent rows and their rendered answers, so that a repeated request costs two hash lookups.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use lanewright_ir::Key;
use moka::Expiry;
use moka::ops::compute::Op;
use moka::sync::Cache;

use crate::solution::Solution;

/// Another process may improve a row, so it is read again soon unless it is already optimal.
const BEST_KNOWN_LIFETIME: Duration = Duration::from_secs(2);
const OPTIMAL_LIFETIME: Duration = Duration::from_secs(60);
/// What the cache itself spends on each entry.
const ENTRY_BYTES: usize = 256;

/// The store's generation, and a key. A row of a file that has been replaced is never found again.
type Row = (u64, Key);

pub(crate) struct Memory {
    solutions: Cache<Row, Arc<Solution>>,
    /// By the request's JSON text.
    rendered: Cache<Box<[u8]>, Rendered>,
}

/// An answer's JSON, which holds for as long as `solution` is the one in memory.
#[derive(Clone)]
struct Rendered {
    key: Key,
    solution: Weak<Solution>,
    json: Bytes,
}

struct Lifetime;

impl Expiry<Row, Arc<Solution>> for Lifetime {
    fn expire_after_create(&self, _: &Row, new: &Arc<Solution>, _: Instant) -> Option<Duration> {
        Some(if new.is_optimal() { OPTIMAL_LIFETIME } else { BEST_KNOWN_LIFETIME })
    }
}

fn weight(bytes: usize) -> u32 {
    (bytes + ENTRY_BYTES).try_into().unwrap_or(u32::MAX)
}

impl Memory {
    pub fn new(bytes: u64) -> Self {
        let solutions = Cache::builder()
            .max_capacity(bytes / 2)
            .weigher(|_, solution: &Arc<Solution>| weight(solution.weight()))
            .expire_after(Lifetime);
        let rendered = Cache::<Box<[u8]>, Rendered>::builder()
            .max_capacity(bytes / 2)
            .weigher(|request, answer| weight(request.len() + answer.json.len()));
        Self { solutions: solutions.build(), rendered: rendered.build() }
    }

    pub fn solution(&self, generation: u64, key: Key) -> Option<Arc<Solution>> {
        self.solutions.get(&(generation, key))
    }

    /// Keeps a stored row, unless a slow reader brings one that has since been improved.
    pub fn remember(&self, generation: Option<u64>, solution: Solution) -> Arc<Solution> {
        let new = Arc::new(solution);
        let Some(generation) = generation else { return new };
        self.solutions.entry((generation, new.key)).and_compute_with(|old| match old {
            Some(old) if old.value().cost < new.cost => Op::Nop,
            _ => Op::Put(new.clone()),
        });
        new
    }

    pub fn rendered(
        &self,
        request: &[u8],
        generation: impl FnOnce() -> Option<u64>,
    ) -> Option<(Arc<Solution>, Bytes)> {
        let rendered = self.rendered.get(request)?;
        let current = self.solution(generation()?, rendered.key)?;
        (Arc::as_ptr(&current) == rendered.solution.as_ptr()).then_some((current, rendered.json))
    }

    pub fn remember_rendered(&self, request: &[u8], solution: &Arc<Solution>, json: Bytes) {
        let rendered = Rendered { key: solution.key, solution: Arc::downgrade(solution), json };
        self.rendered.insert(request.into(), rendered);
    }
}

//! How often the inputs ask for each problem. A file of misses has a line for each time.

use std::collections::{BTreeMap, HashSet};

use lanewright_ir::{Key, Problem};

/// Only a problem that comes again is kept whole.
#[derive(Default)]
pub struct Repeats {
    seen: HashSet<Key>,
    /// In key order, so that two workers lock rows in the same order.
    repeated: BTreeMap<Key, (Problem, u64)>,
}

impl Repeats {
    pub fn count(&mut self, key: Key, problem: &Problem) {
        if !self.seen.insert(key) {
            self.repeated.entry(key).or_insert_with(|| (problem.clone(), 1)).1 += 1;
        }
    }

    /// For a problem that has been repeated before.
    pub fn count_again(&mut self, key: Key) {
        self.repeated.entry(key).and_modify(|(_, times)| *times += 1);
    }

    pub fn take(&mut self) -> Vec<(Problem, u64)> {
        std::mem::take(self).repeated.into_values().collect()
    }
}

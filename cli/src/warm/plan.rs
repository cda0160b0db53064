//! Which requests become jobs: the valid ones of this shard, each problem once.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use lanewright_isa::{Effort, Key, Question};
use lanewright_server::store::Job;

use super::inputs::Item;
use super::report::Report;

/// Split by key, so that all spellings of a problem fall in one shard, whatever the inputs' order.
#[derive(Clone, Copy)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    fn holds(self, key: Key) -> bool {
        let first = key.as_bytes().first_chunk().expect("a key has 32 bytes");
        u64::from_be_bytes(*first) % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(i, n)| (i.trim().parse(), n.trim().parse()));
        match numbers {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err("write I/N with I from 1 to N, such as 1/4"),
        }
    }
}

pub struct Planner {
    shard: Shard,
    /// Overrides each request's own.
    effort: Option<Effort>,
    planned: HashMap<Key, Effort>,
    report: Arc<Report>,
}

impl Planner {
    pub fn new(shard: Shard, effort: Option<Effort>, report: Arc<Report>) -> Self {
        Self { shard, effort, planned: HashMap::new(), report }
    }

    /// Reports an item that gives no job.
    pub fn plan(&mut self, Item { origin, request }: Item) -> Option<Job> {
        let checked = request.and_then(|request| {
            Ok((Question::new(&request).map_err(|cause| cause.to_string())?, request.effort))
        });
        let (question, own_effort) =
            checked.map_err(|cause| self.report.fail(&origin, cause)).ok()?;
        let (problem, effort) = (question.problem(), self.effort.unwrap_or(own_effort));
        self.admit(problem.key(), effort).then(|| Job {
            problem: problem.clone(),
            effort,
            baseline_ops: question.baseline().ops(),
            origin,
        })
    }

    pub fn admit(&mut self, key: Key, effort: Effort) -> bool {
        if !self.shard.holds(key) {
            self.report.count(|summary| &mut summary.other_shards);
            return false;
        }
        if self.planned.get(&key) >= Some(&effort) {
            self.report.count(|summary| &mut summary.duplicates);
            return false;
        }
        self.planned.insert(key, effort);
        true
    }
}

//! Which jobs the requests become: the searches behind the valid ones, each once, in this shard.

use lanewright_plans::Plan;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::str::FromStr;
use std::sync::Arc;

use lanewright_engine::store::Job;
use lanewright_ir::{Effort, Key, Problem, Question, RequestError};
use lanewright_request::Request;

use super::inputs::Item;
use super::repeats::Repeats;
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
    /// Hashes of the requests that have been split, which can take seconds each. One that has come
    /// again has the keys of its parts.
    split: HashMap<u64, Option<Vec<Key>>>,
    pub repeats: Repeats,
    report: Arc<Report>,
}

impl Planner {
    pub fn new(shard: Shard, effort: Option<Effort>, report: Arc<Report>) -> Self {
        let (planned, split, repeats) = Default::default();
        Self { shard, effort, planned, split, repeats, report }
    }

    /// Reports an item that gives no job.
    pub fn plan(&mut self, Item { origin, request, is_written }: Item) -> Vec<Job> {
        let jobs = request.and_then(|request| {
            self.jobs(request, &origin, is_written).map_err(|cause| cause.to_string())
        });
        jobs.map_err(|cause| self.report.fail(&origin, cause)).unwrap_or_default()
    }

    fn jobs(
        &mut self,
        mut request: Request,
        origin: &str,
        is_written: bool,
    ) -> Result<Vec<Job>, RequestError> {
        request.effort = self.effort.unwrap_or(request.effort);
        let plan = lanewright_plans::plan(&request, Question::try_from(&request)?)?;
        let question = plan.question();
        if !plan.is_direct() || question.problem().is_wide() {
            return Ok(self.parts(&request, &*plan, origin, is_written));
        }
        let (problem, effort) = (question.problem(), request.effort);
        let key = self.note(problem, is_written);
        Ok(Vec::from_iter(self.admit(key, effort).then(|| {
            let mut job = Job::new(problem.clone(), effort, origin.to_owned());
            job.baseline_ops = question.baseline().ops();
            job
        })))
    }

    /// The jobs for a request that is answered from several rows: tiles, loop bodies or orders.
    fn parts(
        &mut self,
        request: &Request,
        plan: &dyn Plan,
        origin: &str,
        is_written: bool,
    ) -> Vec<Job> {
        let hash = self.split.hasher().hash_one(format!("{request:?}"));
        if self.split.contains_key(&hash) {
            self.report.count(|summary| &mut summary.duplicates);
            if is_written {
                self.note_parts_again(hash, plan, request.effort);
            }
            return Vec::new();
        }
        let parts = plan.searches(request.effort);
        self.split.insert(hash, None);
        let count = parts.len();
        self.report.split_in(count);
        let jobs = parts.into_iter().zip(1..).filter_map(|((problem, effort), number)| {
            let key = self.note(&problem, is_written);
            self.admit(key, effort)
                .then(|| Job::new(problem, effort, format!("{origin}: part {number} of {count}")))
        });
        jobs.collect()
    }

    /// Counts a request for a problem of this shard, and gives the problem's key.
    fn note(&mut self, problem: &Problem, is_written: bool) -> Key {
        let key = problem.key();
        if is_written && self.shard.holds(key) {
            self.repeats.count(key, problem);
        }
        key
    }

    fn note_parts_again(&mut self, hash: u64, plan: &dyn Plan, effort: Effort) {
        if let Some(keys) = &self.split[&hash] {
            keys.iter().for_each(|&key| self.repeats.count_again(key));
        } else {
            let keys =
                plan.searches(effort).iter().map(|(part, _)| self.note(part, true)).collect();
            self.split.insert(hash, Some(keys));
        }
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

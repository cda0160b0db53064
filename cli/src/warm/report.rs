//! Progress and failures on standard error, and the summary on standard output.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lanewright_engine::store::{Entry, Job};
use serde::Serialize;

use crate::exit::{self, Failure, Outcome, print_json};
use crate::meter::Meter;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Summary {
    pub new: u64,
    /// A cheaper program or a higher bound was found.
    pub improved: u64,
    /// Searched again, and found no better.
    pub unchanged: u64,
    /// Not searched, since the row had enough effort already.
    pub cached: u64,
    pub duplicates: u64,
    pub other_shards: u64,
    pub queued: u64,
    failed: u64,
    /// This and the rest are over the first four counts.
    optimal: u64,
    ops: u64,
    baseline_ops: u64,
    saved_ops: i64,
    #[serde(skip)]
    faults: u64,
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { new, improved, optimal, failed, ops, baseline_ops, saved_ops, .. } = self;
        write!(f, "{new} new, {improved} improved, {optimal} optimal, {failed} failed")?;
        let others = [
            (self.unchanged, "unchanged"),
            (self.cached, "already cached"),
            (self.duplicates, "duplicates"),
            (self.other_shards, "in other shards"),
            (self.queued, "queued"),
        ];
        for (count, label) in others.into_iter().filter(|&(count, _)| count > 0) {
            write!(f, ", {count} {label}")?;
        }
        write!(
            f,
            "\n{saved_ops} instructions saved against the baseline ({ops} for {baseline_ops})"
        )
    }
}

pub struct Report {
    summary: Mutex<Summary>,
    meter: Meter,
    /// Once it is set, progress is that of the shared queue and not of this process.
    draining: AtomicBool,
}

impl Report {
    pub fn start() -> Arc<Self> {
        let (summary, draining) = Default::default();
        Arc::new(Self { summary, meter: Meter::start("warming"), draining })
    }

    /// Adds to the total, if the number is known.
    pub fn expect(&self, items: Option<u64>) {
        if let Some(items) = items.filter(|_| !self.draining.load(Ordering::Relaxed)) {
            self.meter.expect(items);
        }
    }

    /// An item has turned out to be this many. One that has none needs no search.
    pub fn split_in(&self, parts: usize) {
        match parts.checked_sub(1) {
            Some(more) => self.meter.discover(more as u64),
            None => self.count(|summary| &mut summary.cached),
        }
    }

    pub fn queue_holds(&self, jobs: u64) {
        if !self.draining.swap(true, Ordering::Relaxed) {
            self.meter.restart();
        }
        self.meter.set_remaining(jobs);
    }

    /// Counts an item as dealt with.
    pub fn count(&self, counter: impl FnOnce(&mut Summary) -> &mut u64) {
        *counter(&mut self.summary()) += 1;
        if !self.draining.load(Ordering::Relaxed) {
            self.meter.advance(1);
        }
    }

    pub fn answered(
        &self,
        job: &Job,
        entry: &Entry,
        counter: impl FnOnce(&mut Summary) -> &mut u64,
    ) {
        self.count(|summary| {
            summary.optimal += u64::from(entry.is_optimal());
            summary.ops += u64::from(entry.circuit.ops());
            summary.baseline_ops += u64::from(job.baseline_ops);
            summary.saved_ops += i64::from(job.baseline_ops) - i64::from(entry.circuit.ops());
            counter(summary)
        });
    }

    /// A request that is bad, or has no answer.
    pub fn fail(&self, origin: &str, cause: impl Display) {
        self.meter.say(format_args!("{origin}: {cause}"));
        self.count(|summary| &mut summary.failed);
    }

    /// A request that failed through no fault of its own.
    pub fn fault(&self, origin: &str, cause: impl Display) {
        self.summary().faults += 1;
        self.fail(origin, cause);
    }

    pub fn finish(&self, json: bool) -> Outcome {
        self.meter.conclude();
        let summary = *self.summary();
        if json {
            print_json(&summary)?;
        } else {
            writeln!(io::stdout(), "{summary}")?;
        }
        match (summary.faults, summary.failed) {
            (0, 0) => Ok(ExitCode::SUCCESS),
            (0, _) => Ok(exit::NO.into()),
            (faults, _) => Err(Failure::fault(format!("{faults} searches or proofs broke down"))),
        }
    }

    fn summary(&self) -> MutexGuard<'_, Summary> {
        self.summary.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

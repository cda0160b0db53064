//! `lanewright warm`: inputs -> plan (validate, shard, deduplicate) -> sift -> workers -> the cache.
//!
//! Everything streams, and each answer is committed as it is found. So memory holds only the keys
//! seen so far, and the cache itself is the record from which a killed run resumes.

mod families;
mod inputs;
mod plan;
mod queue;
mod repeats;
mod report;
mod worker;

use std::num::NonZeroUsize;
use std::sync::Arc;

use lanewright_engine::store::{Job, Location, Store, StoreOptions};
use lanewright_engine::{Engine, EngineSettings};
use lanewright_ir::{Effort, Key};
use lanewright_request::TargetName;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Mutex, mpsc};

use crate::database::patiently;
use crate::exit::{Failure, Outcome};
use inputs::Inputs;
use plan::{Planner, Shard};
use queue::QueueFlags;
use report::Report;
use worker::Worker;

/// How far reading may run ahead of searching.
const BACKLOG: usize = 256;

#[derive(clap::Args)]
#[command(mut_args(inputs::hide_unused_flag))]
pub struct Args {
    /// The cache: a SQLite file, which is created if missing, or a postgres:// URL
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true, default_value = "lanewright.db")]
    #[arg(value_parser = crate::database::Unechoed)]
    db: Location,
    /// Searches to run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Do only part I of N, counted from 1; the parts do not overlap
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Search the recorded misses and the best_known rows, the most requested first; with
    /// --target, only that target's
    #[arg(long)]
    improve: bool,
    /// Memory for running searches, in MiB; fewer run at once if they would not fit [default: no limit]
    #[arg(long, value_name = "MIB", env = "LANEWRIGHT_SEARCH_MEMORY_MIB")]
    search_memory_mib: Option<u32>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    queue: QueueFlags,
}

pub async fn run(args: Args) -> Outcome {
    args.check()?;
    let options = StoreOptions {
        must_exist: args.inputs.is_empty() && !args.db.is_shared(),
        ..StoreOptions::default()
    };
    let [mut terminate, mut interrupt] =
        [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?];
    let store = crate::cache::open(&args.db, &options).await?;
    let (settings, report) = (args.settings(), Report::start());
    let worker = Worker::new(Engine::new(None, settings)?, store.clone(), report.clone());
    let ended = tokio::select! {
        ended = args.warm(&worker) => ended,
        _ = terminate.recv() => args.queue.stopped(),
        _ = interrupt.recv() => args.queue.stopped(),
    };
    store.close().await;
    let status = report.finish(args.json);
    ended.and(status)
}

impl Args {
    fn check(&self) -> Result<(), Failure> {
        if self.inputs.is_empty() && !self.improve && !self.db.is_shared() {
            return Err(Failure::bad_input("nothing to do: give files, --family or --improve"));
        }
        self.queue.check(&self.db)?;
        self.inputs.check()
    }

    fn settings(&self) -> EngineSettings {
        let mut settings = EngineSettings::default();
        let jobs = self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into()));
        settings.workers = jobs.unwrap_or(settings.workers);
        settings.search_memory_mib = self.search_memory_mib.unwrap_or(u32::MAX);
        settings.queue = u32::MAX >> 4;
        settings
    }

    async fn warm(&self, worker: &Worker) -> Result<(), Failure> {
        self.count_in_background(worker.report.clone());
        let [(sender, planned), (undone, receiver)] = [BACKLOG; 2].map(mpsc::channel);
        let receiver = Arc::new(Mutex::new(receiver));
        let is_shared = self.db.is_shared();
        let working = worker.on_each_core(|worker| {
            let receiver = receiver.clone();
            async move {
                let next = async || receiver.lock().await.recv().await;
                while let Some(job) = next().await {
                    if is_shared {
                        worker.enqueue(&job).await?
                    } else {
                        worker.answer(&job).await?
                    }
                }
                Ok(())
            }
        });
        tokio::try_join!(self.feed(worker, sender), worker.sift(planned, undone), working)?;
        if is_shared { self.queue.drain(worker).await } else { Ok(()) }
    }

    /// The total is only for the progress report, so the work does not wait for it.
    fn count_in_background(&self, report: Arc<Report>) {
        let inputs = self.inputs.clone();
        std::thread::spawn(move || report.expect(inputs.count()));
    }

    async fn feed(&self, worker: &Worker, sender: mpsc::Sender<Job>) -> Result<(), Failure> {
        let effort = self.inputs.request.effort;
        let mut planner = Planner::new(self.shard, effort, worker.report.clone());
        let (inputs, jobs) = (self.inputs.clone(), sender.clone());
        let reading = tokio::task::spawn_blocking(move || {
            let mut items = inputs.items().peekable();
            if items.peek().is_none() && !inputs.is_empty() {
                crate::exit::warn("the inputs hold no permutation");
            }
            let mut planned = items.flat_map(|item| planner.plan(item));
            planned.try_for_each(|job| jobs.blocking_send(job).ok());
            planner
        });
        let mut planner = reading.await.map_err(Failure::fault)?;
        let repeats = planner.repeats.take();
        if !repeats.is_empty() {
            patiently(|| worker.store.raise_counts(&repeats)).await?;
        }
        if !self.improve {
            return Ok(());
        }
        let (effort, keys) = improvable(&worker.store, effort, self.inputs.request.target).await?;
        worker.report.expect(Some(keys.len() as u64));
        for key in keys {
            match patiently(|| worker.store.job(&key, effort)).await? {
                Some(job) if planner.admit(key, effort) => drop(sender.send(job).await),
                Some(_) => {}
                None => worker.report.count(|summary| &mut summary.unchanged),
            }
        }
        Ok(())
    }
}

/// With no effort given, it is the lowest that leaves something to do, so that a killed run resumes
/// at the same one.
async fn improvable(
    store: &Store,
    given: Option<Effort>,
    target: Option<TargetName>,
) -> Result<(Effort, Vec<Key>), Failure> {
    let short_of = |effort| patiently(move || store.improvable(effort, target));
    let effort = given.unwrap_or(Effort::Standard);
    match short_of(effort).await? {
        keys if keys.is_empty() && given.is_none() => {
            Ok((Effort::Thorough, short_of(Effort::Thorough).await?))
        }
        keys => Ok((effort, keys)),
    }
}

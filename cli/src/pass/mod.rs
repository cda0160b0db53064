//! `lanewright pass`: the process that the plugin asks, one line of JSON each way.
//!
//! For each function the plugin `open`s a trial, unless a verdict is remembered. It asks for `plan`s
//! for the regions, fetches each `program`, has the versions `judge`d, and `close`s with its verdict.

mod assembly;
mod judge;
mod plans;
mod programs;
mod verdicts;

use std::path::PathBuf;
use std::process::ExitCode;

use lanewright_codegen::{Printer, Service, Subtarget};
use lanewright_ir::{Effort, Key};
use lanewright_request::CacheUse;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::exit::{Failure, Outcome, print_json};
use crate::plugin::{cache_directory, fingerprint};
use crate::solver::{Solver, SolverFlags, ignore_empty_variable};
use judge::{Judge, Versions};
use plans::Region;
use programs::Programs;
use verdicts::{Verdict, Verdicts};

#[derive(clap::Args)]
#[command(mut_args = ignore_empty_variable)]
pub struct Args {
    /// The fingerprint of the plugin's sources
    #[arg(long)]
    sources: String,
    /// The directory of the plugin's llc and llvm-mca
    #[arg(long)]
    llvm_tools: PathBuf,
    #[arg(long, env = "LANEWRIGHT_EFFORT", default_value = "quick")]
    effort: Effort,
    #[arg(long, env = "LANEWRIGHT_CACHE", default_value = "use")]
    cache: CacheUse,
    #[command(flatten)]
    solver: SolverFlags,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    Open { subtarget: Subtarget, for_size: bool },
    Plan(Vec<Option<Region>>),
    Program(String),
    Judge(Versions),
    Close(Value),
}

/// The function in hand.
struct Trial {
    key: Key,
    service: Service,
    triple: String,
    for_size: bool,
    /// The programs that its verdict depends on.
    asked: Vec<String>,
}

struct Session<'a> {
    args: &'a Args,
    programs: Programs<'a>,
    verdicts: Verdicts,
    trial: Option<Trial>,
}

pub async fn run(mut args: Args) -> Outcome {
    if args.sources != fingerprint() {
        return Err(Failure::bad_input(
            "the plugin is from another version of lanewright; run `lanewright plugin` again",
        ));
    }
    let directory = cache_directory()?;
    let verdicts = Verdicts::new(directory.join("verdicts"));
    args.solver.db.get_or_insert_with(|| directory.join("pass.db").into());
    let solver = Solver::open(&args.solver).await?;
    let mut session =
        Session { args: &args, programs: Programs::new(&solver), verdicts, trial: None };
    let mut outcome = Ok(ExitCode::SUCCESS);
    for line in std::io::stdin().lines() {
        if let Err(failure) = async { print_json(&session.reply(&line?).await?) }.await {
            outcome = Err(failure);
            break;
        }
    }
    solver.close().await;
    outcome
}

impl Session<'_> {
    async fn reply(&mut self, line: &str) -> Result<Value, Failure> {
        Ok(match (serde_json::from_str(line).map_err(Failure::bad_input)?, &mut self.trial) {
            (Question::Open { subtarget, for_size }, _) => {
                self.open(line, subtarget, for_size).await?
            }
            (Question::Program(name), _) => self.programs.describe(&name).await?,
            (Question::Plan(regions), Some(trial)) => {
                let terms = plans::Terms {
                    service: &trial.service,
                    for_size: trial.for_size,
                    effort: self.args.effort,
                    cache: self.args.cache,
                };
                let each = Vec::from_iter(regions.iter().map(|region| {
                    region.iter().flat_map(|it| it.plans(&terms)).collect::<Vec<_>>()
                }));
                let names =
                    Vec::from_iter(each.iter().flatten().flat_map(plans::Plan::programs).cloned());
                self.programs.fetch(&names).await?;
                trial.asked.extend(names);
                json!({"offers": Vec::from_iter(each.into_iter().map(|plans| self.programs.offer(plans)))})
            }
            (Question::Judge(versions), Some(trial)) => {
                let judge = Judge {
                    tools: &self.args.llvm_tools,
                    triple: &trial.triple,
                    models: &trial.service.models,
                    for_size: trial.for_size,
                };
                json!({"outcomes": judge.outcomes(&versions)})
            }
            (Question::Close(rulings), Some(trial)) => {
                trial.asked.sort_unstable();
                trial.asked.dedup();
                let (asked, answers) = (trial.asked.clone(), self.programs.digest(&trial.asked));
                self.verdicts.remember(trial.key, &Verdict { asked, answers, rulings });
                json!({})
            }
            (Question::Plan(_) | Question::Judge(_) | Question::Close(_), None) => {
                return Err(Failure::bad_input("no trial is open"));
            }
        })
    }

    /// A verdict stands while the programs that it was reached on are still the answers, so the
    /// output depends on the cache or the service, and not on what was compiled before.
    async fn open(
        &mut self,
        line: &str,
        subtarget: Subtarget,
        for_size: bool,
    ) -> Result<Value, Failure> {
        let mut families = lanewright_targets::families();
        let Some(service) =
            families.find_map(|target| target.interface::<dyn Printer>().service(&subtarget))
        else {
            return Ok(json!({}));
        };
        let Args { sources, llvm_tools, effort, cache, .. } = self.args;
        let key = Key::of_text(&format!(
            "{} {sources} {} {effort} {cache} {line}",
            env!("CARGO_PKG_VERSION"),
            llvm_tools.display()
        ));
        if let Some(verdict) = self.verdicts.recall(key) {
            self.programs.fetch(&verdict.asked).await?;
            if self.programs.digest(&verdict.asked) == verdict.answers {
                return Ok(json!({"verdict": verdict.rulings}));
            }
        }
        let register_bytes =
            Vec::from_iter(service.targets.iter().map(|target| target.register_bytes()));
        let target = json!({"has_model": !service.models.is_empty(), "pricing_features": service.pricing_features, "register_bytes": register_bytes});
        self.trial =
            Some(Trial { key, service, triple: subtarget.triple, for_size, asked: Vec::new() });
        Ok(json!({"target": target}))
    }
}

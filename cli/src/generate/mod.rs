//! `lanewright generate`: a manifest of named permutations in, one source file and a lockfile out.

mod files;
mod lock;
mod manifest;
mod module;
mod pin;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use futures_util::{StreamExt, stream};
use lanewright_engine::Caller;
use lanewright_ir::Format;

use crate::exit::{Failure, NO, Outcome, warn};
use crate::request_flags::RequestFlags;
use crate::solver::{Solver, SolverFlags, is_baseline_miss};
use lock::Lock;
use manifest::Entry;
use pin::Pin;

/// Request flags that only make sense for one permutation.
const PER_ENTRY: [&str; 4] = ["mask", "shape", "results", "function_name"];

#[derive(clap::Args)]
#[command(mut_args = |flag| {
    let hidden = PER_ENTRY.contains(&flag.get_id().as_str());
    if hidden { flag.hide(true) } else { flag }
})]
pub struct Args {
    /// Requests that each have a `name`, as JSON or JSON Lines; request flags give their defaults
    manifest: PathBuf,
    /// The file to write; its extension stands in for --emit [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The lockfile [default: the manifest's path, ending in .lock]
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// Look for better programs for these entries, or for all
    #[arg(long, value_name = "NAMES", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(conflicts_with_all = ["check", "locked"])]
    update: Option<Vec<String>>,
    /// Fail if the lockfile would change
    #[arg(long)]
    locked: bool,
    /// Write nothing, and fail if the lockfile or the output would change
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    request: RequestFlags,
    #[command(flatten)]
    solver: SolverFlags,
}

pub async fn run(mut args: Args) -> Outcome {
    args.output.take_if(|path| path == Path::new("-"));
    let lock_path = args.lock.clone().unwrap_or_else(|| args.manifest.with_extension("lock"));
    files::check_distinct([&args.manifest, &lock_path].into_iter().chain(&args.output))?;
    let format = args.format()?;
    let entries = args.entries(format)?;
    let lock = Lock::read(&lock_path, &entries, args.update == Some(Vec::new()))?;
    let pinned = entries.iter().map(|entry| match lock.pin(entry) {
        Err(_) if args.updates(entry) => Ok(None),
        pin => pin,
    });
    let mut pinned = Failure::all_or(pinned)?;
    let mut difference = lock.difference(&entries);
    for (entry, pin) in entries.iter().zip(&mut pinned) {
        if pin.take_if(|pin| !pin.is_confirmed()).is_some() {
            difference.get_or_insert(format!("{} relies on unconfirmed behaviour", entry.name));
        }
    }
    if let Some(difference) = difference.as_ref().filter(|_| args.check || args.locked) {
        return Ok(stale(&lock_path, difference));
    }
    let pins = args.complete(&entries, pinned).await?;
    let code = module::text(format, &entries, &pins)?;
    if difference.is_some() || args.update.is_some() {
        files::replace(&lock_path, &lock::text(&entries, &pins))?;
    }
    match &args.output {
        Some(path) if !args.check => files::replace(path, &code)?,
        Some(path) if !files::holds(path, &code) => {
            return Ok(stale(path, "it is not what the lockfile gives"));
        }
        None if !args.check => std::io::stdout().write_all(code.as_bytes())?,
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn format(&self) -> Result<Format, Failure> {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        match (self.request.emit.as_slice(), extension.map(str::to_lowercase).as_deref()) {
            (&[format], _) => Ok(format),
            ([], Some("h" | "hh" | "hpp" | "hxx" | "inc")) => Ok(Format::Cpp),
            ([], Some("mlir")) => Ok(Format::Mlir),
            ([], Some("ll")) => Ok(Format::Llvm),
            ([], Some("loom")) => Ok(Format::Loom),
            ([], Some("s")) => Ok(Format::Asm),
            // Only the lockfile is checked, and every target has this format.
            ([], _) if self.check && self.output.is_none() => Ok(Format::Llvm),
            _ => Err(Failure::bad_input(
                "give one --emit format, or an --output that ends in .h, .mlir, .ll, .loom or .s",
            )),
        }
    }

    fn entries(&self, format: Format) -> Result<Vec<Entry>, Failure> {
        let defaults = self.request.fields();
        if let Some(field) = PER_ENTRY.iter().find(|&&field| defaults.contains_key(field)) {
            return Err(Failure::bad_input(format!(
                "`{field}` belongs in the manifest, not in a flag"
            )));
        }
        let entries = manifest::read(&self.manifest, defaults, format)?;
        let is_unknown = |name: &&String| entries.iter().all(|entry| entry.name != **name);
        match self.update.iter().flatten().find(is_unknown) {
            Some(name) => {
                Err(Failure::bad_input(format!("--update: the manifest has no {name:?}")))
            }
            None => Ok(entries),
        }
    }

    fn updates(&self, entry: &Entry) -> bool {
        self.update.as_ref().is_some_and(|names| names.is_empty() || names.contains(&entry.name))
    }

    /// Solves what is new or to be updated. If nothing is, no cache or service is opened.
    async fn complete(
        &self,
        entries: &[Entry],
        pinned: Vec<Option<Pin>>,
    ) -> Result<Vec<Pin>, Failure> {
        if self.update.is_none() && pinned.iter().all(Option::is_some) {
            return Ok(pinned.into_iter().flatten().collect());
        }
        let solver = Solver::open(&self.solver).await?;
        let solving = entries.iter().zip(pinned).map(async |(entry, pinned)| match pinned {
            Some(pin) if !self.updates(entry) => Ok(pin),
            old => solve(&solver, entry, old).await,
        });
        // It goes on past a refusal, so that one run reports, and records, every miss.
        let solved: Vec<_> = stream::iter(solving).buffered(solver.width()).collect().await;
        solver.close().await;
        Failure::all_or(solved)
    }
}

async fn solve(solver: &Solver, entry: &Entry, old: Option<Pin>) -> Result<Pin, Failure> {
    let answer = solver.answer(&entry.request, &Caller::trusted()).await?;
    let answer = answer.map_err(|error| Failure::from(error).at(&entry.place))?;
    let is_miss = is_baseline_miss(&entry.request, &answer);
    let new = Pin::of_answer(entry, &answer).map_err(|cause| {
        Failure::fault(format!("the answer is wrong: {cause}")).at(&entry.place)
    })?;
    let objective = entry.request.objective();
    let (change, pin) = match old {
        None => (format!("locked at {} {objective}", new.cost), new),
        Some(old) => {
            if new.cost < old.lower_bound {
                let (name, bound) = (&entry.name, old.lower_bound);
                warn(format_args!("{name}: a proven program beats the locked bound of {bound}"));
            }
            let (before, pin) = (old.cost, old.updated(new));
            (format!("{before} -> {} {objective}", pin.cost), pin)
        }
    };
    let origin = if is_miss { "; a cache miss gave the baseline" } else { "" };
    writeln!(std::io::stderr(), "{}: {change}{origin}", entry.name).ok();
    Ok(pin)
}

fn stale(path: &Path, why: &str) -> ExitCode {
    let advice = "run this command without --check or --locked";
    writeln!(std::io::stderr(), "{} is stale: {why}; {advice}", path.display()).ok();
    ExitCode::from(NO)
}

//! `lanewright cache`, and the other commands that work on a cache's rows.

pub mod adopt;
pub mod export;
pub mod import;
mod line;
mod offer;
mod prune;
mod reprove;
mod statistics;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lanewright_engine::store::{Location, Store, StoreFault, StoreOptions};

use crate::exit::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The cache: a SQLite file or a postgres:// URL
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true, default_value = "lanewright.db")]
    #[arg(global = true)]
    #[arg(value_parser = crate::database::Unechoed)]
    db: Location,
    /// Print the statistics as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show totals, and how long the programs are (the default)
    Stats,
    /// Check the whole file, and prove every program again
    Verify(reprove::Args),
    /// Delete rows, and give their space back
    Prune(prune::Args),
    /// Copy the cache to one SQLite file, which works from a read-only folder
    Snapshot {
        /// It must not exist yet
        file: PathBuf,
    },
}

pub async fn run(Args { db, json, action }: Args) -> Outcome {
    let action = action.unwrap_or(Action::Stats);
    if json && !matches!(action, Action::Stats) {
        return Err(Failure::bad_input("--json applies only to `cache stats`"));
    }
    let options = StoreOptions {
        must_exist: true,
        check_integrity: matches!(action, Action::Verify(_)),
        read_only: match &action {
            Action::Stats | Action::Snapshot { .. } => true,
            Action::Verify(args) => !args.delete,
            Action::Prune(_) => false,
        },
        ..StoreOptions::default()
    };
    let store = open(&db, &options).await?;
    let outcome = match action {
        Action::Stats => statistics::show(&store, json).await,
        Action::Verify(args) => reprove::run(&store, args).await,
        Action::Prune(args) => prune::run(&store, args).await,
        Action::Snapshot { file } => snapshot(&store, &file).await,
    };
    store.close().await;
    outcome
}

/// A cache that must exist and does not is a mistyped path.
pub async fn open(db: &Location, options: &StoreOptions) -> Result<Store, Failure> {
    Store::open(db, options).await.map_err(|error| match error.fault {
        StoreFault::Missing => Failure::bad_input(error),
        _ => error.into(),
    })
}

async fn snapshot(store: &Store, file: &Path) -> Outcome {
    let refusal = |cause| Err(Failure::bad_input(format!("{}: {cause}", file.display())));
    if file.exists() {
        return refusal("it exists already");
    }
    if !std::path::absolute(file)?.parent().is_some_and(Path::is_dir) {
        return refusal("there is no such folder");
    }
    let rows = store.snapshot(file).await?;
    writeln!(io::stdout(), "{rows} rows copied to {}", file.display())?;
    Ok(ExitCode::SUCCESS)
}

/// Runs proofs on every core, and gives their results in order.
fn in_parallel<T: Send + 'static>(
    proofs: impl Iterator<Item = impl FnOnce() -> T + Send + 'static>,
) -> impl futures_util::Stream<Item = Result<T, Failure>> + Unpin {
    use futures_util::{StreamExt, TryStreamExt};
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let running = futures_util::stream::iter(proofs).map(tokio::task::spawn_blocking);
    running.buffered(2 * cores).map_err(Failure::fault)
}

//! `lanewright cache prune`

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use lanewright_engine::store::{Cap, Prune, Status, Store};
use lanewright_request::TargetName;

use crate::exit::Outcome;
use crate::request_flags::choice;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The rows that match every filter go, and then as many more as the caps need.
#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Args {
    /// Rows for this target
    #[arg(long, value_parser = choice::<TargetName>(), ignore_case = true)]
    target: Option<TargetName>,
    /// Rows with this status
    #[arg(long, value_parser = choice::<Status>(), ignore_case = true)]
    status: Option<Status>,
    /// Rows that were asked for at most this often
    #[arg(long, value_name = "N")]
    max_hits: Option<u64>,
    /// Rows that have not improved for this long
    #[arg(long, value_name = "DAYS")]
    older_than: Option<u32>,
    /// Then keep at most this many rows, dropping the cheapest to recompute
    #[arg(long, value_name = "N")]
    max_rows: Option<u64>,
    /// The same, for this size
    #[arg(long, value_name = "MIB")]
    max_mib: Option<u32>,
}

pub async fn run(store: &Store, args: Args) -> Outcome {
    let mut filter = Prune::default();
    (filter.target, filter.status, filter.max_hits) = (args.target, args.status, args.max_hits);
    filter.older_than = args.older_than.map(|days| DAY * days);
    let matched = if filter == Prune::default() { 0 } else { store.prune(&filter).await? };
    let cap = Cap { rows: args.max_rows, bytes: args.max_mib.map(|mib| u64::from(mib) << 20) };
    let deleted = matched + store.evict(cap).await?;
    let left = store.statistics().await?.rows;
    writeln!(io::stdout(), "{deleted} rows deleted, {left} left")?;
    store.compact().await?;
    Ok(ExitCode::SUCCESS)
}

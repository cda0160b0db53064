//! The `lanewright` command. Each subcommand is a module with its `Args` and a `run`.

mod cache;
mod completions;
mod database;
mod declarations;
mod engine_flags;
mod exit;
mod generate;
mod logging;
mod meter;
mod pass;
mod plugin;
mod request_flags;
mod serve;
mod solve;
mod solver;
mod verify;
mod warm;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use exit::{Failure, Outcome};

/// Finds the shortest instruction sequence for a vector permutation, and proves it with Z3.
#[derive(Parser)]
#[command(name = "lanewright", version, after_help = exit::STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the HTTP service and its web page
    Serve(Box<serve::Args>),
    /// Find a program for a permutation
    Solve(Box<solve::Args>),
    /// Prove or refute a program of your own
    Verify(verify::Args),
    /// Turn a manifest of named permutations into one source file, with a lockfile
    Generate(Box<generate::Args>),
    /// Print the path of the LLVM pass plugin, and build it first if need be
    Plugin(plugin::Args),
    /// Answer the pass plugin, which starts this itself
    #[command(hide = true)]
    Pass(Box<pass::Args>),
    /// Fill a cache from files, families of permutations, or its own misses
    Warm(Box<warm::Args>),
    /// Write a cache's answers to standard output, as JSON Lines
    Export(cache::export::Args),
    /// Prove exported answers again, and merge them into a cache
    Import(cache::import::Args),
    /// Show a cache's statistics, or check, prune or copy it
    Cache(cache::Args),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Args),
}

async fn run(command: Command) -> Outcome {
    if !matches!(command, Command::Serve(_)) {
        logging::warnings_only();
    }
    match command {
        Command::Serve(args) => serve::run(*args).await,
        Command::Solve(args) => solve::run(*args).await,
        Command::Verify(args) => verify::run(args).await,
        Command::Generate(args) => generate::run(*args).await,
        Command::Plugin(args) => plugin::run(&args),
        Command::Pass(args) => pass::run(*args).await,
        Command::Warm(args) => warm::run(*args).await,
        Command::Export(args) => cache::export::run(args).await,
        Command::Import(args) => cache::import::run(args).await,
        Command::Cache(args) => cache::run(args).await,
        Command::Completions(args) => completions::run(&args),
    }
}

fn start() -> Outcome {
    let command = Cli::try_parse().map_err(Failure::usage)?.command;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.enable_all().max_blocking_threads(MAX_BLOCKING_THREADS).build()?;
    let outcome = runtime.block_on(run(command));
    runtime.shutdown_background();
    outcome
}

/// They render answers, which takes a core each, so more would only hold more memory.
const MAX_BLOCKING_THREADS: usize = 64;

fn main() -> ExitCode {
    start().unwrap_or_else(Failure::report)
}

//! `lanewright completions`

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Outcome {
    // The generator panics if its output is closed, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "lanewright", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

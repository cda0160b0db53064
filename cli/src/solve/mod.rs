//! `lanewright solve`

mod code;
mod composition;
mod file;
mod listing;
mod progress;
mod summary;

use std::io::Write;
use std::process::ExitCode;

use lanewright_engine::Answer;
use lanewright_ir::Question;
use lanewright_request::Request;

use crate::exit::{Failure, Outcome, print_json};
use crate::request_flags::RequestFlags;
use crate::solver::{Solver, SolverFlags};
use progress::Spinner;

#[derive(clap::Args)]
pub struct Args {
    /// Print the whole answer as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: file::FileFlags,
    #[command(flatten)]
    request: RequestFlags,
    #[command(flatten)]
    solver: SolverFlags,
}

pub async fn run(args: Args) -> Outcome {
    if let Some(path) = &args.input.file {
        return file::run(&args, path).await;
    }
    let request = args.request.request()?;
    let solver = Solver::open(&args.solver).await?;
    let spinner = Spinner::start();
    let answer = solver.answer(&request, &spinner.caller()).await;
    drop(spinner);
    let printed = answer.and_then(|answer| args.print(&request, &answer?));
    solver.close().await;
    printed.map(|()| ExitCode::SUCCESS)
}

impl Args {
    fn print(&self, request: &Request, answer: &Answer) -> Result<(), Failure> {
        if self.json {
            return print_json(answer);
        }
        let text = if request.emit.is_empty() {
            listing::listing(request, &Question::try_from(request)?, answer)
        } else {
            let texts = request.emit.iter().filter_map(|format| answer.code.get(format));
            texts.map(String::as_str).collect::<Vec<_>>().join("\n")
        };
        Ok(std::io::stdout().write_all(text.as_bytes())?)
    }
}

//! `lanewright solve FILE`: an answer, or a refusal, for each permutation in a file.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lanewright_engine::{Answer, Error, ErrorCode};
use lanewright_read::{Item, Language, Options, Place};
use lanewright_request::Request;
use serde::Serialize;

use super::code::Code;
use super::{Args, Spinner};
use crate::exit::{Failure, NO, Outcome, print_json};
use crate::request_flags::choice;
use crate::solver::Solver;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading a file")]
pub struct FileFlags {
    /// LLVM IR, MLIR, Loom, Halide, JSON or typed masks; - is standard input. The request flags
    /// fill in what the file does not state
    #[arg(conflicts_with_all = ["mask", "shape", "results"])]
    pub file: Option<PathBuf>,
    /// The file's language [default: told from its name, or else from its text]
    #[arg(long, requires = "file", value_parser = choice::<Language>(), ignore_case = true)]
    language: Option<Language>,
    /// Answer a chain of shuffles as one permutation
    #[arg(long, requires = "file")]
    fuse: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    place: &'a Place,
    #[serde(flatten)]
    answer: Option<&'a Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

#[derive(Default)]
struct Tally {
    answered: usize,
    refused: usize,
    /// Refusals that are no fault of the file: a miss, or an infeasible request.
    declined: usize,
}

pub async fn run(args: &Args, path: &Path) -> Outcome {
    let name = if path == "-" { "<stdin>".into() } else { path.to_string_lossy() };
    let unreadable = |cause: io::Error| Failure::bad_input(format!("{name}: {cause}"));
    let items = lanewright_read::read(open(path).map_err(unreadable)?, &options(args, path));
    let solver = Solver::open(&args.solver).await?;
    let tally = answer_each(args, &solver, &name, items.map(|item| item.map_err(unreadable))).await;
    solver.close().await;
    tally?.outcome(&name)
}

async fn answer_each(
    args: &Args,
    solver: &Solver,
    name: &str,
    items: impl Iterator<Item = Result<Item, Failure>>,
) -> Result<Tally, Failure> {
    let (mut tally, mut code) = (Tally::default(), Code::default());
    for item in items {
        let item = item?;
        let place = Place::from(&item);
        let outcome = match item.request {
            Ok(mut request) => {
                if !args.json && !request.emit.is_empty() {
                    code.name(&mut request);
                }
                let answer = solver.answer(&request, &Spinner::start().caller()).await?;
                answer.map(|answer| (request, answer))
            }
            Err(error) => Err(error.into()),
        };
        let label = format!("{name}:{place}");
        if args.json {
            let (answer, error) = (outcome.as_ref().ok().map(|(_, a)| a), outcome.as_ref().err());
            print_json(&Line { place: &place, answer, error })?;
        }
        match outcome {
            Ok((request, answer)) => {
                if !args.json {
                    write!(io::stdout(), "{}", if tally.answered == 0 { "" } else { "\n" })?;
                    print(args, &label, &place, &request, &answer, &mut code)?;
                }
                tally.answered += 1;
            }
            Err(error) => tally.refuse(&label, &error)?,
        }
    }
    Ok(tally)
}

fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) })
}

fn options(args: &Args, path: &Path) -> Options {
    let mut options = Options::default();
    options.language = args.input.language.or_else(|| Language::of_path(path));
    options.defaults = args.request.fields();
    options.fuse = args.input.fuse;
    options
}

fn print(
    args: &Args,
    label: &str,
    place: &Place,
    request: &Request,
    answer: &Answer,
    code: &mut Code,
) -> Result<(), Failure> {
    let mut out = io::stdout();
    if !request.emit.is_empty() {
        return Ok(out.write_all(code.text(label, place, request, answer).as_bytes())?);
    }
    writeln!(out, "{label}")?;
    for (source, operand) in place.operands.iter().enumerate() {
        writeln!(out, "src{source} is {operand}")?;
    }
    args.print(request, answer)
}

impl Tally {
    /// A fault of the disk, the network or the solver ends the run.
    fn refuse(&mut self, label: &str, error: &Error) -> Result<(), Failure> {
        match error.code {
            ErrorCode::InvalidRequest | ErrorCode::TooLarge => self.refused += 1,
            ErrorCode::CacheMiss | ErrorCode::Infeasible => self.declined += 1,
            _ => return Err(Failure::fault(format!("{label}: {error}"))),
        }
        Ok(writeln!(io::stderr(), "{label}: {error}")?)
    }

    fn outcome(&self, name: &str) -> Outcome {
        match (self.answered, self.refused, self.declined) {
            (0, 0, 0) => writeln!(io::stderr(), "{name} holds no permutation")?,
            (_, 0, 0) => {}
            (0, _, 0) => return Err(Failure::bad_input(format!("nothing in {name} can be used"))),
            _ => return Ok(ExitCode::from(NO)),
        }
        Ok(ExitCode::SUCCESS)
    }
}

//! `lanewright solve FILE`: an answer, or a refusal, for each permutation in a file.

use super::summary::{Comparison, Summary};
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
    /// LLVM IR or MIR, MLIR, Loom, Halide, assembly, JSON or typed masks; - is standard input. The request flags
    /// fill in what the file does not state
    #[arg(conflicts_with_all = ["mask", "shape", "results"])]
    pub file: Option<PathBuf>,
    /// The file's language [default: told from its name, or else from its text]
    #[arg(long, requires = "file", value_parser = choice::<Language>(), ignore_case = true)]
    language: Option<Language>,
    /// Answer each region of operations that only move lanes as one permutation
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
    #[serde(skip_serializing_if = "Option::is_none")]
    written: Option<Comparison>,
}

#[derive(Default)]
struct Tally {
    answered: usize,
    refused: usize,
    /// Refusals that are no fault of the file: a miss, or an infeasible request.
    declined: usize,
    summary: Summary,
}

pub async fn run(args: &Args, path: &Path) -> Outcome {
    let name = if path == "-" { "<stdin>".into() } else { path.to_string_lossy() };
    let unreadable = |cause: io::Error| Failure::bad_input(format!("{name}: {cause}"));
    let items = lanewright_read::read(open(path).map_err(unreadable)?, &options(args, path));
    let (solver, not_understood) = (Solver::open(&args.solver).await?, items.not_understood);
    let tally = answer_each(args, &solver, &name, items.map(|item| item.map_err(unreadable))).await;
    solver.close().await;
    let tally = tally?;
    if let Some(count) = not_understood {
        writeln!(
            io::stderr(),
            "{name}: {}",
            tally.summary.line(tally.refused, count, args.input.fuse)
        )?;
    }
    tally.outcome(&name)
}

/// The parts of a region, if their answers are cheaper together than its own.
async fn cheaper_parts(solver: &Solver, item: &mut Item) -> Result<Option<Vec<Item>>, Failure> {
    let cost = async |item: &Item| {
        let Ok(request) = &item.request else { return Ok::<_, Failure>(None) };
        let answer = solver
            .answer(&Request { emit: Vec::new(), ..request.clone() }, &Spinner::start().caller())
            .await?;
        Ok(answer.ok().map(|answer| (answer.cost.by(request.objective()), answer.status)))
    };
    let (mut best, mut least) =
        match if item.apart.is_empty() { return Ok(None) } else { cost(item).await? } {
            Some((_, lanewright_engine::Status::Optimal)) => return Ok(None),
            joint => (None, joint.map_or(u32::MAX, |(cost, _)| cost)),
        };
    'ways: for parts in std::mem::take(&mut item.apart) {
        let mut sum = 0;
        for part in &parts {
            sum = cost(part).await?.map_or(u32::MAX, |(cost, _)| sum + cost);
            if sum >= least {
                continue 'ways;
            }
        }
        (best, least) = (Some(parts), sum);
    }
    Ok(best)
}

async fn answer_each(
    args: &Args,
    solver: &Solver,
    name: &str,
    items: impl Iterator<Item = Result<Item, Failure>>,
) -> Result<Tally, Failure> {
    let (mut tally, mut code) = (Tally::default(), Code::default());
    for item in items {
        let mut item = item?;
        for item in cheaper_parts(solver, &mut item).await?.unwrap_or(vec![item]) {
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
            let label = format!("{}:{place}", place.file.as_deref().unwrap_or(name));
            let written = outcome.as_ref().ok().and_then(|(request, answer)| {
                Comparison::new(item.written.as_ref()?, request, answer)
            });
            if args.json {
                let (answer, error) =
                    (outcome.as_ref().ok().map(|(_, a)| a), outcome.as_ref().err());
                print_json(&Line { place: &place, answer, error, written })?;
            }
            match outcome {
                Ok((request, answer)) => {
                    if !args.json {
                        write!(io::stdout(), "{}", if tally.answered == 0 { "" } else { "\n" })?;
                        print(args, &label, &place, &request, &answer, &mut code)?;
                        if let Some(written) = written.filter(|_| request.emit.is_empty()) {
                            writeln!(io::stdout(), "yours     {written}")?;
                        }
                    }
                    tally.summary.add(&request, &answer, written);
                    tally.answered += 1;
                }
                Err(error) => tally.refuse(&label, &error)?,
            }
        }
    }
    Ok(tally)
}

fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) })
}

fn options(args: &Args, path: &Path) -> Options {
    Options {
        language: args.input.language.or_else(|| Language::of_path(path)),
        defaults: args.request.fields(),
        fuse: args.input.fuse,
        ..Options::default()
    }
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

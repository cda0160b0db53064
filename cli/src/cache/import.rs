//! `lanewright import`

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use futures_util::TryStreamExt;
use lanewright_engine::store::{Change, Claims, Location, Store, StoreFault, StoreOptions};
use lanewright_ir::json::from_line;
use lanewright_ir::{Question, RequestError};
use lanewright_read::lines;
use lanewright_smt::DEFAULT_TIMEOUT;
use serde::Serialize;

use super::line::Line;
use super::offer::Offer;
use crate::exit::{self, Failure, Outcome, print_json};
use crate::meter::Meter;

#[derive(clap::Args)]
pub struct Args {
    /// What `export` wrote; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The cache: a SQLite file, which is created if missing, or a postgres:// URL
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true, default_value = "lanewright.db")]
    #[arg(value_parser = crate::database::Unechoed)]
    db: Location,
    /// Also take each line's lower bound and effort, which cannot be proven again
    #[arg(long)]
    trust_bounds: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    new: u64,
    improved: u64,
    unchanged: u64,
    refused: u64,
}

struct Import {
    store: Store,
    trust_bounds: bool,
    meter: Meter,
    summary: Summary,
}

pub async fn run(Args { files, db, trust_bounds, json }: Args) -> Outcome {
    let inputs = files.iter().map(|path| open(path)).collect::<Result<Vec<_>, _>>()?;
    let store = Store::open(&db, &StoreOptions::default()).await?;
    let meter = Meter::start("importing");
    let mut import = Import { store, trust_bounds, meter, summary: Summary::default() };
    let ended = import.all(inputs).await;
    import.store.close().await;
    import.meter.finish();
    let Summary { new, improved, unchanged, refused } = import.summary;
    if json {
        print_json(&import.summary)?;
    } else {
        let counts = format!("{new} new, {improved} improved, {unchanged} unchanged");
        writeln!(io::stdout(), "{counts}, {refused} refused")?;
    }
    ended.map(|()| if refused == 0 { ExitCode::SUCCESS } else { exit::NO.into() })
}

type NumberedLine = (usize, Result<String, RequestError>);

/// A file's name and its lines.
type Input = (String, Box<dyn Iterator<Item = io::Result<NumberedLine>>>);

/// Refuses a whole file that is no export, which would fail on every line for other reasons.
fn open(path: &Path) -> Result<Input, Failure> {
    let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
    let refusal = |cause: &dyn Display| Failure::bad_input(format!("{name}: {cause}"));
    let input: Box<dyn Read + Send> = match path {
        _ if path == "-" => Box::new(io::stdin()),
        _ if path.is_dir() => return Err(refusal(&"it is a folder")),
        _ => Box::new(File::open(path).map_err(|cause| refusal(&cause))?),
    };
    let mut lines = lines(input).peekable();
    match lines.peek() {
        None => exit::warn(format_args!("{name} is empty")),
        Some(Ok((_, Ok(first)))) if first.contains('\0') => {
            return Err(refusal(&"it is not text; give what `lanewright export` writes"));
        }
        Some(Ok((_, Ok(first)))) if first.trim() == "{" || first.trim().starts_with('[') => {
            return Err(refusal(&"it is not JSON Lines; put each object on a line of its own"));
        }
        Some(_) => {}
    }
    Ok((name, Box::new(lines)))
}

impl Import {
    async fn all(&mut self, inputs: Vec<Input>) -> Result<(), Failure> {
        let trusted = self.trust_bounds;
        for (name, lines) in inputs {
            let mut proofs = super::in_parallel(
                lines.map(|line| move || line.map(|(number, text)| (number, prove(text, trusted)))),
            );
            while let Some(line) = proofs.try_next().await? {
                let (number, offer) =
                    line.map_err(|cause| Failure::fault(format!("{name}: {cause}")))?;
                self.take(offer, format!("{name}:{number}")).await?;
            }
        }
        Ok(())
    }

    async fn take(
        &mut self,
        offer: Result<(Offer, Claims), String>,
        place: String,
    ) -> Result<(), Failure> {
        let change = match offer {
            Ok((offer, claims)) => match offer.store(&self.store, claims).await {
                Ok(stored) => Ok(stored.change),
                Err(error) if matches!(error.fault, StoreFault::Unfit(_)) => {
                    Err(error.fault.to_string())
                }
                Err(error) => return Err(error.into()),
            },
            Err(cause) => Err(cause),
        };
        match change {
            Ok(Change::New) => self.summary.new += 1,
            Ok(Change::Improved) => self.summary.improved += 1,
            Ok(Change::Unchanged) => self.summary.unchanged += 1,
            Err(cause) => {
                self.summary.refused += 1;
                self.meter.say(format_args!("{place}: {cause}"));
            }
        }
        self.meter.advance(1);
        Ok(())
    }
}

fn prove(text: Result<String, RequestError>, trusted: bool) -> Result<(Offer, Claims), String> {
    let line: Line = text.and_then(|text| from_line(&text)).map_err(|cause| cause.to_string())?;
    let question =
        Question::try_from(&line.request).map_err(|cause| format!("request: {cause}"))?;
    let key = question.problem().key().to_string();
    if line.key.as_ref().is_some_and(|stated| !stated.eq_ignore_ascii_case(&key)) {
        return Err(format!("key: it is not that of the request, which is {key}"));
    }
    let offer = Offer::prove(&question, &line.program, DEFAULT_TIMEOUT)
        .map_err(|cause| format!("program: {cause}"))?;
    Ok((offer, line.claims(trusted, question.target().model_version())))
}

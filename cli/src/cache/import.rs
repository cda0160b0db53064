//! `lanewright import`

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use futures_util::TryStreamExt;
use lanewright_formats::read::lines;
use lanewright_isa::{Question, RequestError, from_json};
use lanewright_server::store::{Change, Claims, Location, Store, StoreFault, StoreOptions};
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

type Input = (String, Box<dyn Read + Send>);

fn open(path: &Path) -> Result<Input, Failure> {
    let name = path.display().to_string();
    match File::open(path) {
        _ if path == "-" => Ok(("<stdin>".to_owned(), Box::new(io::stdin()))),
        Ok(_) if path.is_dir() => Err(Failure::bad_input(format!("{name}: it is a folder"))),
        Ok(file) => Ok((name, Box::new(file))),
        Err(cause) => Err(Failure::bad_input(format!("{name}: {cause}"))),
    }
}

impl Import {
    async fn all(&mut self, inputs: Vec<Input>) -> Result<(), Failure> {
        let trusted = self.trust_bounds;
        for (name, input) in inputs {
            let mut proofs = super::in_parallel(
                lines(input)
                    .map(|line| move || line.map(|(number, text)| (number, prove(text, trusted)))),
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
    let line = text.and_then(|text| from_json::<Line>(text.as_bytes()));
    // serde counts lines from the start of this one.
    let line =
        line.map_err(|cause| cause.to_string().replace(" at line 1 column ", " at column "))?;
    let question = Question::new(&line.request).map_err(|cause| format!("request: {cause}"))?;
    let key = question.problem().key().to_string();
    if line.key.as_ref().is_some_and(|stated| !stated.eq_ignore_ascii_case(&key)) {
        return Err(format!("key: it is not that of the request, which is {key}"));
    }
    let offer =
        Offer::prove(&question, &line.program).map_err(|cause| format!("program: {cause}"))?;
    Ok((offer, line.claims(trusted, question.target().model_version())))
}

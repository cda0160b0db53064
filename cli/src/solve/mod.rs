//! `lanewright solve`

mod listing;
mod progress;

use std::io::Write;
use std::process::ExitCode;

use lanewright_isa::{Question, Request};
use lanewright_server::store::{Location, StoreOptions};
use lanewright_server::{Answer, Engine, EngineSettings};

use crate::database;
use crate::exit::{Failure, Outcome, print_json};
use crate::request_flags::RequestFlags;
use progress::Spinner;

#[derive(clap::Args)]
pub struct Args {
    /// The cache to read and add to: a SQLite file or a postgres:// URL [default: none]
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true)]
    db: Option<Location>,
    /// Print the whole answer as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    request: RequestFlags,
}

pub async fn run(args: Args) -> Outcome {
    let request = args.request.request()?;
    let engine = args.engine().await?;
    let spinner = Spinner::start();
    let answer = engine.answer(&request, &spinner.caller()).await;
    drop(spinner);
    let printed = answer.map_err(Failure::from).and_then(|answer| args.print(&request, &answer));
    engine.close().await;
    printed.map(|()| ExitCode::SUCCESS)
}

impl Args {
    async fn engine(&self) -> Result<Engine, Failure> {
        let store = match &self.db {
            Some(db) => database::open_if_possible(db, &StoreOptions::default()).await?.ok(),
            None => None,
        };
        Ok(Engine::new(store, EngineSettings::default())?)
    }

    fn print(&self, request: &Request, answer: &Answer) -> Result<(), Failure> {
        if self.json {
            return print_json(answer);
        }
        let text = if request.emit.is_empty() {
            listing::listing(&Question::new(request)?, answer)
        } else {
            let texts = request.emit.iter().filter_map(|format| answer.code.get(format));
            texts.map(String::as_str).collect::<Vec<_>>().join("\n")
        };
        Ok(std::io::stdout().write_all(text.as_bytes())?)
    }
}

//! `lanewright export`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use lanewright_engine::store::{Location, Store, StoreOptions};

use super::line::Line;
use crate::exit::{self, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The cache: a SQLite file or a postgres:// URL
    #[arg(long, env = "LANEWRIGHT_DB", hide_env_values = true, default_value = "lanewright.db")]
    #[arg(value_parser = crate::database::Unechoed)]
    db: Location,
}

pub async fn run(args: Args) -> Outcome {
    let options = StoreOptions { read_only: true, ..StoreOptions::default() };
    let store = super::open(&args.db, &options).await?;
    let outcome = export(&store).await;
    store.close().await;
    outcome
}

async fn export(store: &Store) -> Outcome {
    let (mut scan, mut status) = (store.scan(), ExitCode::SUCCESS);
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout());
    while let Some(page) = scan.next_page().await? {
        for row in page {
            match row {
                Ok(entry) => {
                    serde_json::to_writer(&mut output, &Line::from(&entry))
                        .map_err(io::Error::from)?;
                    writeln!(output)?;
                }
                Err(damage) => {
                    writeln!(io::stderr(), "{}: {damage}; left out", store.location()).ok();
                    status = exit::NO.into();
                }
            }
        }
    }
    output.flush()?;
    Ok(status)
}

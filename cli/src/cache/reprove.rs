//! `lanewright cache verify`

use std::io::{self, Write};
use std::process::ExitCode;

use futures_util::TryStreamExt;
use lanewright_engine::store::{Damage, Entry, Store};
use lanewright_smt::{DEFAULT_TIMEOUT, NotProven, prove};

use crate::exit::{self, Failure, Outcome};
use crate::meter::Meter;

#[derive(clap::Args)]
pub struct Args {
    /// Delete the rows that are damaged or refuted
    #[arg(long)]
    pub delete: bool,
}

enum Finding {
    Proven,
    Damaged(Damage),
    Unproven(Box<Entry>, NotProven),
}

fn examine(row: Result<Entry, Damage>) -> Finding {
    match row {
        Ok(entry) => match prove(&entry.problem, &entry.circuit, DEFAULT_TIMEOUT) {
            Ok(_) => Finding::Proven,
            Err(cause) => Finding::Unproven(entry.into(), cause),
        },
        Err(damage) => Finding::Damaged(damage),
    }
}

pub async fn run(store: &Store, Args { delete }: Args) -> Outcome {
    let meter = Meter::start("proving");
    meter.expect(store.statistics().await?.rows);
    let (mut scan, mut proven, mut bad) = (store.scan(), 0, 0);
    while let Some(page) = scan.next_page().await? {
        let mut findings = super::in_parallel(page.into_iter().map(|row| || examine(row)));
        while let Some(finding) = findings.try_next().await? {
            meter.advance(1);
            *if matches!(finding, Finding::Proven) { &mut proven } else { &mut bad } += 1;
            settle(store, &meter, finding, delete).await?;
        }
    }
    meter.finish();
    writeln!(io::stdout(), "{proven} proven, {bad} {}", if delete { "deleted" } else { "bad" })?;
    Ok(if bad == 0 || delete { ExitCode::SUCCESS } else { exit::NO.into() })
}

async fn settle(
    store: &Store,
    meter: &Meter,
    finding: Finding,
    delete: bool,
) -> Result<(), Failure> {
    match finding {
        Finding::Proven => {}
        Finding::Unproven(entry, cause @ NotProven::Unknown(_)) => {
            return Err(Failure::fault(format!("row {}: {cause}", entry.key)));
        }
        Finding::Unproven(entry, cause) => {
            meter.say(format_args!("row {} is refuted: {cause}", entry.key));
            if delete {
                store.remove(&entry).await?;
            }
        }
        Finding::Damaged(damage) => {
            meter.say(&damage);
            if delete {
                store.remove_damaged(&damage).await?;
            }
        }
    }
    Ok(())
}

//! `lanewright verify --store`

use std::io::{self, Write};
use std::time::Duration;

use lanewright_engine::Candidate;
use lanewright_engine::store::{Claims, Entry, Location, Store, StoreFault, StoreOptions};
use lanewright_ir::Question;

use super::offer::Offer;
use crate::exit::Failure;

/// Stores a right program if it beats the cache's own, and says which it was.
pub async fn adopt(db: &Location, candidate: Candidate, timeout: Duration) -> Result<(), Failure> {
    let question = candidate.question()?;
    let offer = Offer::prove(&question, &candidate.program, timeout).map_err(Failure::fault)?;
    let store = Store::open(db, &StoreOptions::default()).await?;
    let outcome = offer_to(&store, &question, &offer).await;
    store.close().await;
    Ok(writeln!(io::stderr(), "{}", outcome?)?)
}

async fn offer_to(store: &Store, question: &Question, offer: &Offer) -> Result<String, Failure> {
    if !offer.is_confirmed() {
        return Ok("not stored: no answer may rely on unconfirmed behaviour".to_owned());
    }
    let (problem, offered) = (question.problem(), offer.rank());
    let rank = |entry: &Entry| (entry.cost, entry.circuit.ops());
    let kept = |held: Entry| {
        let (objective, cost) = (problem.objective(), offered.0);
        format!(
            "not stored: the cache's program is no worse ({objective}: {}, yours {cost})",
            held.cost
        )
    };
    if let Some(held) = store.get(problem).await?.filter(|held| rank(held) <= offered) {
        return Ok(kept(held));
    }
    let claims = Claims { work: Claims::IRREPLACEABLE, ..Claims::default() };
    match offer.store(store, claims).await {
        Ok(stored) if rank(&stored.entry) < offered => Ok(kept(stored.entry)),
        Ok(stored) => Ok(format!("stored under {}", stored.entry.key)),
        Err(error) if matches!(error.fault, StoreFault::Unfit(_)) => {
            Err(Failure::bad_input(error.fault))
        }
        Err(error) => Err(error.into()),
    }
}

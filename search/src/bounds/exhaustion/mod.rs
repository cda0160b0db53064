//! Exhaustive search: finds a program of a given length, or proves that there is none.
//!
//! Each cut removes only what cannot succeed:
//!
//! - A move that another subsumes. The other gives every byte that it does.
//! - A move that holds fewer different bytes than the goal wants.
//! - A select's operand, by the same count. With one step left, the bytes that no single move
//!   brings must all be in it.
//! - More pending goals than steps, since each needs a step of its own.
//! - A state in which no pending goal can come first. The earliest is made without the others,
//!   from the steps that they leave over.
//! - A goal that has failed before at this length. It is recorded only when it is alone, with
//!   nothing but the sources in the pool.
//!
//! While a select with no mask yet is in the pool, no choice stands in for another.

mod masks;
mod pool;
mod selects;

mod walk;

use super::Bound;
use std::ops::ControlFlow::Break;

use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};
use walk::{Halt, Shard, Walk};

/// Work below which a walk is not worth cutting into shards.
const SHARDED_FROM: u64 = 2_000_000_000;
const SHARDS: usize = 64;
/// Shards that run between two looks at the meter. It is fixed, so threads change no result.
const ROUND: usize = 16;

pub(crate) enum Verdict {
    /// Tidy sequences of at most that length.
    Found(Vec<Sequence>),
    /// Every sequence is longer.
    Impossible(Bound),
    /// The meter ran out first.
    Undecided,
}

/// Looks for up to `most` sequences of at most `ops` steps.
pub(crate) fn exhaust(
    context: Context,
    task: &Task,
    ops: u32,
    most: usize,
    meter: &mut Meter,
) -> Verdict {
    let count = if ops > 3 && meter.left() >= SHARDED_FROM { SHARDS } else { 1 };
    let shards: Vec<Shard> = (0..count).map(|turn| Shard { turn, count }).collect();
    for round in shards.chunks(ROUND) {
        let quota = meter.left() / round.len() as u64;
        let walks = context.map(round, |&shard| {
            let mut walk = Walk::new(context, task, meter.part(quota), shard, most);
            let cut_short = walk.run(ops as usize) == Break(Halt::OutOfWork);
            (walk.found, cut_short, walk.meter.spent())
        });
        meter.charge(walks.iter().map(|(.., spent)| spent).sum());
        let cut_short = walks.iter().any(|&(_, cut_short, _)| cut_short);
        let found: Vec<Sequence> = walks.into_iter().flat_map(|(found, ..)| found).collect();
        if !found.is_empty() {
            return Verdict::Found(found);
        }
        if cut_short {
            return Verdict::Undecided;
        }
    }
    Verdict::Impossible(Bound(ops + 1))
}

//! Searches over drafts: programs that get part of their results right. Each step grafts a move or
//! a select
//! onto any edge, reading any value that the program already has.

mod beam;
mod chains;
mod draft;
mod labelling;
mod neighbourhood;
mod proposer;
mod router;
mod shortlist;
mod wishes;

use crate::methods::incumbent::Incumbent;
use crate::methods::widening::widen;
use crate::model::meter::Meter;
use crate::model::task::Context;
use crate::model::view::View;
use beam::Beam;
use draft::{Draft, MOST_NODES};
use labelling::Labelling;

pub(crate) use neighbourhood::search_neighbourhoods;

/// Bounds a beam's memory: its width times the length to beat.
const MOST_DRAFTS: usize = 400_000;
/// The work that chains of moves may take, for each draft of a beam's width.
const CHAIN_WORK: u64 = 100_000;

/// Grows programs from nothing. Those of up to `pairs_to` instructions try two moves at a time too.
pub(crate) fn search(
    context: Context,
    view: &View,
    pairs_to: u32,
    incumbent: &mut Incumbent,
    meter: &mut Meter,
) {
    let Some(labelling) = Labelling::new(context, view, incumbent.task) else { return };
    let limit = |incumbent: &Incumbent| incumbent.to_beat.min(MOST_NODES as u32);
    widen(
        MOST_DRAFTS / limit(incumbent).max(1) as usize,
        incumbent,
        meter,
        |width, incumbent, meter| {
            let mut beam =
                Beam::new(&labelling, Draft::empty(&labelling), width, limit(incumbent), pairs_to);
            meter.lend(meter.left().min(width as u64 * CHAIN_WORK), |meter| {
                beam.propose_chains(meter)
            });
            for whole in beam.run(meter) {
                incumbent.offer(Some(whole.sequence(&labelling)), meter);
            }
            let is_out_of_reach = incumbent.to_beat > limit(incumbent)
                && 4 * beam.most_met() < 3 * labelling.bytes_wanted;
            beam.was_full && !is_out_of_reach
        },
    );
}

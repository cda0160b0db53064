//! Searches over programs that get part of their results right. Each step grafts a move or a select
//! onto any edge, reading any value that the program already has.

mod beam;
mod draft;
mod ground;
mod regrowth;
mod router;
mod scout;
mod shortlist;
mod stems;
mod wishes;

use crate::methods::incumbent::Incumbent;
use crate::methods::widening::widen;
use crate::model::meter::Meter;
use crate::model::task::Context;
use crate::model::view::View;
use beam::Beam;
use draft::{Draft, MOST_NODES};
use ground::Ground;

pub(crate) use regrowth::regrow;

/// Bounds a beam's memory: its width times the length to beat.
const MOST_DRAFTS: usize = 400_000;
/// The work that chains of moves may take, for each draft of a beam's width.
const STEM_WORK: u64 = 100_000;

/// Grows programs from nothing. Those of up to `keen_to` instructions try two moves at a time too.
pub(crate) fn search(
    context: Context,
    view: &View,
    keen_to: u32,
    incumbent: &mut Incumbent,
    meter: &mut Meter,
) {
    let Some(ground) = Ground::new(context, view, incumbent.task) else { return };
    let limit = |incumbent: &Incumbent| incumbent.to_beat.min(MOST_NODES as u32);
    widen(
        MOST_DRAFTS / limit(incumbent).max(1) as usize,
        incumbent,
        meter,
        |width, incumbent, meter| {
            let mut beam =
                Beam::new(&ground, Draft::empty(&ground), width, limit(incumbent), keen_to);
            meter.lend(meter.left().min(width as u64 * STEM_WORK), |meter| beam.plant_stems(meter));
            for whole in beam.run(meter) {
                incumbent.offer(Some(whole.sequence(&ground)), meter);
            }
            let is_out_of_reach = incumbent.to_beat > limit(incumbent)
                && 4 * beam.most_met() < 3 * ground.bytes_wanted;
            beam.was_full && !is_out_of_reach
        },
    );
}

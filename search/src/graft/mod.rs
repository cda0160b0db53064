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

use crate::meter::Meter;
use crate::record::Record;
use crate::task::Context;
use crate::view::View;
use crate::widening::widen;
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
    record: &mut Record,
    meter: &mut Meter,
) {
    let Some(ground) = Ground::new(context, view, record.task) else { return };
    let limit = |record: &Record| record.to_beat.min(MOST_NODES as u32);
    widen(MOST_DRAFTS / limit(record).max(1) as usize, record, meter, |width, record, meter| {
        let mut beam = Beam::new(&ground, Draft::empty(&ground), width, limit(record), keen_to);
        meter.lend(meter.left().min(width as u64 * STEM_WORK), |meter| beam.plant_stems(meter));
        for whole in beam.run(meter) {
            record.offer(Some(whole.plan(&ground)), meter);
        }
        let is_out_of_reach =
            record.to_beat > limit(record) && 4 * beam.most_met() < 3 * ground.bytes_wanted;
        beam.was_full && !is_out_of_reach
    });
}

//! Cuts a few instructions out of the best program, and grows it back another way.
//!
//! A program that comes back as long as it was takes the old one's place, so the search drifts
//! until one comes back shorter.

use super::beam::Beam;
use super::draft::Draft;
use super::ground::Ground;
use crate::methods::incumbent::Incumbent;
use crate::model::meter::Meter;
use crate::model::task::Context;
use crate::model::view::View;

/// Programs that drift side by side. It is fixed, so threads change no result.
const DRIFTERS: u64 = 4;
/// Tries that each makes between two looks at the meter.
const TRIES: u64 = 4;
/// A cut takes out one of so many counts of instructions, from two up.
const CUT_SIZES: usize = 5;
/// The least harmful of so many cuts is taken, which leaves the most to build on.
const CUTS_TRIED: usize = 3;
/// Many narrow beams do better here than a few wide ones.
const WIDTH: usize = 8;

pub(crate) fn regrow(context: Context, view: &View, incumbent: &mut Incumbent, meter: &mut Meter) {
    let Some(ground) = Ground::new(context, view, incumbent.task) else { return };
    let alone = Ground { context: Context { is_parallel: false, ..context }, ..ground };
    let Some(best) = incumbent.best.as_ref().and_then(|sequence| Draft::of(&alone, sequence))
    else {
        return;
    };
    let mut drifters: Vec<(Draft, Dice)> =
        (0..DRIFTERS).map(|seed| (best.clone(), Dice(seed))).collect();
    while !meter.is_out() && !incumbent.is_settled() {
        let quota = meter.left() / DRIFTERS;
        let drift = |(draft, dice): &(Draft, Dice)| {
            let (mut dice, mut meter) = (*dice, meter.part(quota));
            let draft = (0..TRIES).fold(draft.clone(), |draft, _| {
                try_once(&alone, &draft, &mut dice, &mut meter).unwrap_or(draft)
            });
            (meter.spent(), (draft, dice))
        };
        let spent: Vec<u64>;
        (spent, drifters) = context.map(&drifters, drift).into_iter().unzip();
        meter.charge(spent.iter().sum());
        let shortest =
            drifters.iter().map(|(draft, _)| draft).min_by_key(|draft| draft.ops(&alone)).cloned();
        if let Some(shortest) = shortest.filter(|draft| draft.ops(&alone) < incumbent.to_beat) {
            incumbent.offer(Some(shortest.sequence(&alone)), meter);
            drifters.iter_mut().for_each(|(draft, _)| draft.clone_from(&shortest));
        }
    }
}

fn try_once(ground: &Ground, whole: &Draft, dice: &mut Dice, meter: &mut Meter) -> Option<Draft> {
    let (ops, mut cut) = (whole.ops(ground), whole.clone());
    let shortened_by = 2 + dice.roll(CUT_SIZES) as u32;
    meter.charge(1_000);
    while cut.ops(ground) + shortened_by > ops && !cut.nodes.is_empty() {
        let cuts = (0..CUTS_TRIED)
            .map(|_| cut.bypassing(ground, dice.roll(cut.nodes.len()), dice.roll(2)));
        cut = cuts.max_by_key(Draft::bytes_met)?;
        meter.charge(400 * u64::from(ops));
    }
    if cut.bytes_met() == ground.bytes_wanted {
        return Some(cut);
    }
    let mut beam = Beam::new(ground, cut, WIDTH, ops + 1, 0);
    beam.seen.insert(whole.key());
    beam.run(meter).into_iter().min_by_key(|draft| draft.ops(ground))
}

/// A fixed sequence of choices that look random.
#[derive(Clone, Copy)]
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % sides
    }
}

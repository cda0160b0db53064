//! Large-neighbourhood search: removes a few steps from the incumbent, and repairs it by grafts.
//!
//! A repair of the same length replaces the old program, so the search walks among equally long
//! programs until one repair is shorter.

use super::beam::Beam;
use super::draft::Draft;
use super::labelling::Labelling;
use crate::methods::incumbent::Incumbent;
use crate::model::meter::Meter;
use crate::model::task::Context;
use crate::model::view::View;

/// Independent walks. The count is fixed, so threads change no result.
const WALKERS: u64 = 4;
/// Tries that each makes between two looks at the meter.
const TRIES: u64 = 4;
/// A cut takes out one of so many counts of instructions, from two up.
const CUT_SIZES: usize = 5;
/// The least harmful of so many cuts is taken, which leaves the most to build on.
const CUTS_TRIED: usize = 3;
/// Many narrow beams do better here than a few wide ones.
const WIDTH: usize = 8;

pub(crate) fn search_neighbourhoods(
    context: Context,
    view: &View,
    incumbent: &mut Incumbent,
    meter: &mut Meter,
) {
    let Some(labelling) = Labelling::new(context, view, incumbent.task) else { return };
    let alone = Labelling { context: Context { is_parallel: false, ..context }, ..labelling };
    let Some(best) = incumbent.best.as_ref().and_then(|sequence| Draft::of(&alone, sequence))
    else {
        return;
    };
    let mut walkers: Vec<(Draft, Lcg)> =
        (0..WALKERS).map(|seed| (best.clone(), Lcg(seed))).collect();
    while !meter.is_out() && !incumbent.is_settled() {
        let quota = meter.left() / WALKERS;
        let walk = |(draft, random): &(Draft, Lcg)| {
            let (mut random, mut meter) = (*random, meter.part(quota));
            let draft = (0..TRIES).fold(draft.clone(), |draft, _| {
                try_once(&alone, &draft, &mut random, &mut meter).unwrap_or(draft)
            });
            (meter.spent(), (draft, random))
        };
        let spent: Vec<u64>;
        (spent, walkers) = context.map(&walkers, walk).into_iter().unzip();
        meter.charge(spent.iter().sum());
        let shortest =
            walkers.iter().map(|(draft, _)| draft).min_by_key(|draft| draft.ops(&alone)).cloned();
        if let Some(shortest) = shortest.filter(|draft| draft.ops(&alone) < incumbent.to_beat) {
            incumbent.offer(Some(shortest.sequence(&alone)), meter);
            walkers.iter_mut().for_each(|(draft, _)| draft.clone_from(&shortest));
        }
    }
}

fn try_once(
    labelling: &Labelling,
    whole: &Draft,
    random: &mut Lcg,
    meter: &mut Meter,
) -> Option<Draft> {
    let (ops, mut cut) = (whole.ops(labelling), whole.clone());
    let shortened_by = 2 + random.below(CUT_SIZES) as u32;
    meter.charge(1_000);
    while cut.ops(labelling) + shortened_by > ops && !cut.nodes.is_empty() {
        let cuts = (0..CUTS_TRIED)
            .map(|_| cut.bypassing(labelling, random.below(cut.nodes.len()), random.below(2)));
        cut = cuts.max_by_key(Draft::bytes_met)?;
        meter.charge(400 * u64::from(ops));
    }
    if cut.bytes_met() == labelling.bytes_wanted {
        return Some(cut);
    }
    let mut beam = Beam::new(labelling, cut, WIDTH, ops + 1, 0);
    beam.seen.insert(whole.key());
    beam.run(meter).into_iter().min_by_key(|draft| draft.ops(labelling))
}

/// A linear congruential generator, which gives the same choices on every machine.
#[derive(Clone, Copy)]
struct Lcg(u64);

impl Lcg {
    fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }
}

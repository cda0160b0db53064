//! The portfolio: which methods run on a task, in what order, and on what share of the allowance.

use crate::bounds::exhaustion::{Verdict, exhaust};
use crate::bounds::{counting, entropy};
use crate::methods::incumbent::Incumbent;
use crate::methods::{algebra, beam, graft, network, parts, peephole, perfect_shuffles};
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};

/// Equally short sequences to collect, for the cost model to choose from.
const ALTERNATIVES: usize = 12;
/// Drafts longer than this seldom gain from two moves at a time, which is slow to try.
const PAIRS_TO: u32 = 4;
/// An incumbent this far above its bound gets the whole of an allowance that is ample.
const FULL_GAP: u32 = 5;
/// Where every length up to this is promised, the next gets so much work too, if that would settle the task.
pub(crate) const LAST_PROMISED_LENGTH: u32 = 4;
const FURTHER_EXHAUSTION: u64 = 130_000_000_000;

/// In hundredths of an allowance.
pub(crate) const FACTORING_SHARE: u64 = 60;
const AMPLE_HUNDREDTH: u64 = 5_000_000;

/// Solves a task that another method has cut out.
pub(crate) fn solve_part(context: Context, task: &Task, meter: &mut Meter) -> Option<Sequence> {
    solve_factored_part(context, task, &|_| None, meter)
}

/// The same, where `factor` looks for a sequence by way of other layouts.
pub(crate) fn solve_factored_part(
    context: Context,
    task: &Task,
    factor: &dyn Fn(&mut Meter) -> Option<Sequence>,
    meter: &mut Meter,
) -> Option<Sequence> {
    let mut incumbent = Incumbent::new(context, task, None);
    improve(context, &mut incumbent, 0, factor, meter);
    incumbent.best
}

/// Solves it by only the methods that find structure, which are quick to fail.
pub(crate) fn construct(context: Context, task: &Task, meter: &mut Meter) -> Option<Sequence> {
    let mut incumbent = Incumbent::new(context, task, None);
    let mut shares = Shares { hundredth: meter.left() / 100, incumbent: &mut incumbent, meter };
    find_structure(context, &mut shares, 3);
    if task.goals.len() == 1 {
        let view = context.machine.view(task.lane_bytes(context.machine.width), true);
        shares.spend(10, |incumbent, meter| graft::search(context, view, 0, incumbent, meter));
    }
    incumbent.best
}

fn find_structure(context: Context, shares: &mut Shares, exhaustion_share: u64) {
    let (task, Context { machine, simd, .. }) = (shares.incumbent.task, context);
    shares.incumbent.raise_bound(counting::by_counting(simd, task, 2));
    shares.incumbent.raise_bound(entropy::by_entropy(task, machine.width, 2));
    let whole = machine.view(task.lane_bytes(machine.width), false);
    for merge in [false, true].into_iter().take(task.goals.len()) {
        shares.incumbent.offer(beam::cover(context, task, whole, merge), shares.meter);
    }
    shares.spend(exhaustion_share, |incumbent, meter| deepen(context, incumbent, 3, meter));
    shares.try_for_sequence(15, |to_beat, meter| algebra::search(context, task, to_beat, meter));
    shares.try_for_sequence(25, |to_beat, meter| {
        perfect_shuffles::search(context, task, to_beat, meter)
    });
}

/// Every length up to `exhaust_to` is settled, whatever work that takes. `factor` looks for a
/// sequence by way of other layouts.
pub(crate) fn improve(
    context: Context,
    incumbent: &mut Incumbent,
    exhaust_to: u32,
    factor: &dyn Fn(&mut Meter) -> Option<Sequence>,
    meter: &mut Meter,
) {
    let (task, Context { machine, simd, .. }) = (incumbent.task, context);
    let lane = task.lane_bytes(machine.width);
    // Moves that spread a few bytes far outnumber the others, and seldom help a one-to-one map.
    let (wide, whole) = (machine.view(lane, true), machine.view(lane, false));
    let has_repeats = task.has_repeats(simd);
    let fitting = if has_repeats { whole } else { wide };
    let mut shares = Shares { hundredth: meter.left() / 100, incumbent, meter };
    find_structure(context, &mut shares, 20);
    // An incumbent that is near its bound seldom improves, and when it does, it does so early.
    let hundredth = shares.hundredth;
    if hundredth > AMPLE_HUNDREDTH {
        let gap = shares.incumbent.to_beat.saturating_sub(shares.incumbent.bound.ops());
        shares.hundredth = shares.hundredth * u64::from(gap.clamp(1, FULL_GAP)).pow(2)
            / u64::from(FULL_GAP).pow(2);
    }
    let groups = parts::independent_groups(task);
    if groups.len() > 1 {
        shares.try_for_sequence(70, |_, meter| parts::solve_groups(context, task, &groups, meter));
        shares.hundredth /= 3;
    }
    if shares.incumbent.to_beat > 8 {
        shares.try_for_sequence(FACTORING_SHARE, |_, meter| factor(meter));
    }
    if has_repeats {
        shares.spend(10, |incumbent, meter| graft::search(context, whole, 0, incumbent, meter));
    }
    shares.spend(25, |incumbent, meter| graft::search(context, wide, 0, incumbent, meter));
    shares.spend(15, |incumbent, meter| graft::search(context, wide, PAIRS_TO, incumbent, meter));
    if groups.len() < task.goals.len() && shares.incumbent.to_beat > 3 * task.goals.len() as u32 {
        let each: Vec<Vec<usize>> = (0..task.goals.len()).map(|result| vec![result]).collect();
        shares.try_for_sequence(25, |_, meter| parts::solve_groups(context, task, &each, meter));
    }
    shares.spend(8, |incumbent, meter| network::search(context, incumbent, meter));
    shares.spend(30, |incumbent, meter| beam::search(context, fitting, incumbent, meter));
    shares.spend(20, |incumbent, meter| {
        graft::search_neighbourhoods(context, wide, incumbent, meter)
    });
    shares.spend(3, |incumbent, meter| peephole::shorten(context, incumbent, meter));
    shares.spend(u64::MAX, |incumbent, meter| deepen(context, incumbent, exhaust_to, meter));
    if exhaust_to == LAST_PROMISED_LENGTH
        && shares.incumbent.to_beat == LAST_PROMISED_LENGTH + 2
        && !shares.incumbent.is_settled()
    {
        shares.meter.lend(FURTHER_EXHAUSTION, |meter| {
            deepen(context, shares.incumbent, exhaust_to + 1, meter)
        });
    }
    // An exhaustion that would settle the task is worth far more than one that lifts the bound.
    let would_settle = shares.incumbent.to_beat == shares.incumbent.bound.ops() + 1;
    if would_settle {
        shares.hundredth = hundredth;
    }
    shares.spend(if would_settle { 150 } else { 10 }, |incumbent, meter| {
        deepen(context, incumbent, u32::MAX, meter)
    });
}

/// Runs methods on so many hundredths of an allowance each, until the task is settled.
struct Shares<'a, 'b, 'c> {
    hundredth: u64,
    incumbent: &'a mut Incumbent<'b>,
    meter: &'a mut Meter<'c>,
}

impl Shares<'_, '_, '_> {
    fn spend(&mut self, share: u64, method: impl FnOnce(&mut Incumbent, &mut Meter)) {
        if !self.incumbent.is_settled() && !self.meter.is_stopped() {
            let allowance = self.hundredth.max(1).saturating_mul(share);
            self.meter.lend(allowance, |meter| method(self.incumbent, meter));
        }
    }

    fn try_for_sequence(
        &mut self,
        share: u64,
        method: impl FnOnce(u32, &mut Meter) -> Option<Sequence>,
    ) {
        self.spend(share, |incumbent, meter| {
            incumbent.offer(method(incumbent.to_beat, meter), meter)
        });
    }
}

/// Exhausts one length after another, up to `longest`, while the next looks affordable.
fn deepen(context: Context, incumbent: &mut Incumbent, longest: u32, meter: &mut Meter) {
    while !incumbent.is_settled()
        && incumbent.bound.ops() <= longest
        && incumbent.next_exhaustion <= meter.left()
    {
        let before = meter.spent();
        let verdict = exhaust(context, incumbent.task, incumbent.bound.ops(), 1, meter);
        incumbent.next_exhaustion = meter.spent() - before;
        match verdict {
            Verdict::Found(sequences) => {
                sequences.into_iter().for_each(|sequence| incumbent.offer(Some(sequence), meter))
            }
            Verdict::Impossible(bound) => {
                incumbent.raise_bound(bound);
                incumbent.next_exhaustion *= u64::from(bound.ops()).pow(3).min(100);
            }
            Verdict::Undecided => return incumbent.next_exhaustion *= 2,
        }
    }
}

/// Shows the incumbent's listener other sequences as short as its best.
pub(crate) fn offer_alternatives(
    context: Context,
    incumbent: &mut Incumbent,
    factor: usize,
    meter: &mut Meter,
) {
    if let Verdict::Found(sequences) =
        exhaust(context, incumbent.task, incumbent.to_beat, factor * ALTERNATIVES, meter)
    {
        sequences.into_iter().for_each(|sequence| incumbent.offer(Some(sequence), meter));
    }
}

#[cfg(test)]
mod tests {
    use lanewright_ir::{Carrier, InstructionSet};

    use super::*;
    use crate::model::content::Label;
    use crate::model::simd::Simd;
    use crate::model::tables::Tables;

    /// A thorough search is too long for a test, so this gives one a small allowance.
    #[test]
    fn threads_change_neither_the_sequence_nor_the_work() {
        let set = InstructionSet::full(lanewright_targets::all()[0]);
        let tables = Tables::of(&set, Carrier::Vector, || set.repertoire());
        let lane = |byte: usize| (byte / 4).pow(3) % 17 % 16;
        let label = |byte| (byte, Label { from: 0, at: (4 * lane(byte) + byte % 4) as u8 });
        let task = Task::new(1, vec![(0..64).map(label).collect()]);
        let outcome = |is_parallel| {
            let context =
                Context { is_parallel, ..Context::new(tables.machine(), Simd::fastest()) };
            let (mut incumbent, mut meter) =
                (Incumbent::new(context, &task, None), Meter::new(100_000_000, &|| false));
            improve(context, &mut incumbent, 3, &|_| None, &mut meter);
            (incumbent.best, incumbent.bound.ops(), meter.spent())
        };
        let alone = outcome(false);
        assert_eq!(alone.1, 4);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert_eq!(pool.install(|| outcome(true)), alone);
    }
}

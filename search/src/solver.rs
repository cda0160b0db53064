//! Spends an allowance of work on a task: which methods run, in what order, on what share.

use crate::exact::{Verdict, exhaust};
use crate::meter::Meter;
use crate::plan::Plan;
use crate::record::Record;
use crate::task::{Context, Task};
use crate::{algebra, beam, bounds, graft, network, parts, riffles, windows};

/// Equally short plans to collect, for the cost model to choose from.
const ALTERNATIVES: usize = 12;
/// Drafts longer than this seldom gain from two moves at a time, which is slow to try.
const KEEN_TO: u32 = 4;

/// Solves a task that another method has cut out.
pub(crate) fn solve_part(context: Context, task: &Task, meter: &mut Meter) -> Option<Plan> {
    let mut record = Record::new(context, task, None);
    improve(context, &mut record, 0, meter);
    record.best
}

/// Every length up to `exhaust_to` is settled, whatever work that takes.
pub(crate) fn improve(context: Context, record: &mut Record, exhaust_to: u32, meter: &mut Meter) {
    let (task, Context { machine, simd, .. }) = (record.task, context);
    let lane = task.lane_bytes(machine.width);
    // Moves that spread a few bytes far outnumber the others, and seldom help a one-to-one map.
    let (wide, whole) = (machine.view(lane, true), machine.view(lane, false));
    let has_repeats = task.has_repeats(simd);
    let fitting = if has_repeats { whole } else { wide };
    record.raise_bound(bounds::by_counting(simd, task, 2));
    for share in [false, true].into_iter().take(task.goals.len()) {
        record.offer(beam::cover(context, task, whole, share), meter);
    }

    let mut shares = Shares { hundredth: meter.left() / 100, record, meter };
    shares.spend(20, |record, meter| deepen(context, record, 3, meter));
    shares.try_for_plan(15, |to_beat, meter| algebra::search(context, task, to_beat, meter));
    shares.try_for_plan(25, |to_beat, meter| riffles::search(context, task, to_beat, meter));
    let groups = parts::independent_groups(task);
    if groups.len() > 1 {
        shares.try_for_plan(70, |_, meter| parts::solve_groups(context, task, &groups, meter));
        shares.hundredth /= 3;
    }
    if has_repeats {
        shares.spend(10, |record, meter| graft::search(context, whole, 0, record, meter));
    }
    shares.spend(25, |record, meter| graft::search(context, wide, 0, record, meter));
    shares.spend(15, |record, meter| graft::search(context, wide, KEEN_TO, record, meter));
    if groups.len() < task.goals.len() && shares.record.to_beat > 3 * task.goals.len() as u32 {
        let each: Vec<Vec<usize>> = (0..task.goals.len()).map(|result| vec![result]).collect();
        shares.try_for_plan(25, |_, meter| parts::solve_groups(context, task, &each, meter));
    }
    shares.spend(8, |record, meter| network::search(context, record, meter));
    shares.spend(30, |record, meter| beam::search(context, fitting, record, meter));
    shares.spend(20, |record, meter| graft::regrow(context, wide, record, meter));
    shares.spend(3, |record, meter| windows::shorten(context, record, meter));
    shares.spend(u64::MAX, |record, meter| deepen(context, record, exhaust_to, meter));
    // An exhaustion that would settle the task is worth far more than one that lifts the bound.
    let would_settle = shares.record.to_beat == shares.record.bound + 1;
    shares.spend(if would_settle { 150 } else { 10 }, |record, meter| {
        deepen(context, record, u32::MAX, meter)
    });
}

/// Runs methods on so many hundredths of an allowance each, until the task is settled.
struct Shares<'a, 'b, 'c> {
    hundredth: u64,
    record: &'a mut Record<'b>,
    meter: &'a mut Meter<'c>,
}

impl Shares<'_, '_, '_> {
    fn spend(&mut self, share: u64, method: impl FnOnce(&mut Record, &mut Meter)) {
        if !self.record.is_settled() && !self.meter.is_stopped() {
            let allowance = self.hundredth.max(1).saturating_mul(share);
            self.meter.lend(allowance, |meter| method(self.record, meter));
        }
    }

    fn try_for_plan(&mut self, share: u64, method: impl FnOnce(u32, &mut Meter) -> Option<Plan>) {
        self.spend(share, |record, meter| record.offer(method(record.to_beat, meter), meter));
    }
}

/// Exhausts one length after another, up to `longest`, while the next looks affordable.
fn deepen(context: Context, record: &mut Record, longest: u32, meter: &mut Meter) {
    while !record.is_settled() && record.bound <= longest && record.next_exhaustion <= meter.left()
    {
        let before = meter.spent();
        let verdict = exhaust(context, record.task, record.bound, 1, meter);
        record.next_exhaustion = meter.spent() - before;
        match verdict {
            Verdict::Found(plans) => {
                plans.into_iter().for_each(|plan| record.offer(Some(plan), meter))
            }
            Verdict::Impossible => {
                record.raise_bound(record.bound + 1);
                record.next_exhaustion *= u64::from(record.bound).pow(3).min(100);
            }
            Verdict::Undecided => return record.next_exhaustion *= 2,
        }
    }
}

/// Shows the record's watcher other plans as short as its best.
pub(crate) fn vary(context: Context, record: &mut Record, keenness: usize, meter: &mut Meter) {
    if let Verdict::Found(plans) =
        exhaust(context, record.task, record.to_beat, keenness * ALTERNATIVES, meter)
    {
        plans.into_iter().for_each(|plan| record.offer(Some(plan), meter));
    }
}

#[cfg(test)]
mod tests {
    use lanewright_isa::{Carrier, InstructionSet, Target, TargetName};

    use super::*;
    use crate::content::Label;
    use crate::simd::Simd;
    use crate::tables::Tables;

    /// A thorough search is too long for a test, so this gives one a small allowance.
    #[test]
    fn threads_change_neither_the_plan_nor_the_work() {
        let set = InstructionSet::full(Target::new(TargetName::Aie2p, None).unwrap());
        let tables = Tables::of(&set, Carrier::Vector, || set.repertoire());
        let lane = |byte: usize| (byte / 4).pow(3) % 17 % 16;
        let label = |byte| (byte, Label { from: 0, at: (4 * lane(byte) + byte % 4) as u8 });
        let task = Task::new(1, vec![(0..64).map(label).collect()]);
        let outcome = |is_parallel| {
            let context =
                Context { is_parallel, ..Context::new(tables.machine(), Simd::fastest()) };
            let (mut record, mut meter) =
                (Record::new(context, &task, None), Meter::new(100_000_000, &|| false));
            improve(context, &mut record, 4, &mut meter);
            (record.best, record.bound, meter.spent())
        };
        let alone = outcome(false);
        assert_eq!(alone.1, 5);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert_eq!(pool.install(|| outcome(true)), alone);
    }
}

//! Spends an allowance of work on a task: which methods run, in what order, on what share.

use crate::exact::{Verdict, exhaust};
use crate::meter::Meter;
use crate::plan::Plan;
use crate::record::Record;
use crate::task::{Context, Task};
use crate::{algebra, beam, bounds, network, parts, riffles, windows};

/// Equally short plans to collect, for the cost model to choose from.
const ALTERNATIVES: usize = 12;
/// The least by which one more step multiplies the work of an exhaustion.
const GROWTH: u64 = 25;

/// Solves a task that another method has cut out.
pub(crate) fn solve_part(context: Context, task: &Task, meter: &mut Meter) -> Option<Plan> {
    let mut record = Record::new(context, task, None);
    improve(context, &mut record, 0, meter);
    record.best
}

/// Every length up to `exhaust_to` is settled, whatever work that takes.
pub(crate) fn improve(context: Context, record: &mut Record, exhaust_to: u32, meter: &mut Meter) {
    let (task, whole) = (record.task, meter.left());
    let view = context.machine.view(task.lane_bytes(context.machine.width));
    record.raise_bound(bounds::by_counting(context.simd, task, 2));
    for share in [false, true].into_iter().take(task.goals.len()) {
        record.offer(beam::cover(context, task, view, share), meter);
    }
    let mut spend =
        |record: &mut Record, allowance: u64, method: &dyn Fn(&mut Record, &mut Meter)| {
            if !record.is_settled() && !meter.is_stopped() {
                meter.lend(allowance, |meter| method(record, meter));
            }
            meter.left()
        };
    spend(record, whole / 5, &|record, meter| deepen(context, record, 3, meter));
    spend(record, whole / 5, &|record, meter| {
        record.offer(algebra::search(context, task, record.to_beat, meter), meter)
    });
    spend(record, whole / 4, &|record, meter| {
        record.offer(riffles::search(context, task, record.to_beat, meter), meter)
    });
    let groups = parts::independent_groups(task);
    if groups.len() > 1 {
        spend(record, whole / 2, &|record, meter| {
            record.offer(parts::solve_groups(context, task, &groups, meter), meter)
        });
    }
    if groups.len() < task.goals.len() {
        let each: Vec<Vec<usize>> = (0..task.goals.len()).map(|result| vec![result]).collect();
        spend(record, whole / 5, &|record, meter| {
            record.offer(parts::solve_groups(context, task, &each, meter), meter)
        });
    }
    spend(record, whole / 10, &|record, meter| network::search(context, record, meter));
    spend(record, u64::MAX / 2, &|record, meter| deepen(context, record, exhaust_to, meter));
    let left =
        spend(record, whole / 30, &|record, meter| beam::search(context, view, record, meter));
    let left = spend(record, left / 3, &|record, meter| deepen(context, record, u32::MAX, meter));
    let left =
        spend(record, left * 9 / 10, &|record, meter| beam::search(context, view, record, meter));
    spend(record, left.max(whole / 20), &|record, meter| windows::shorten(context, record, meter));
}

/// Exhausts one length after another, up to `longest`.
fn deepen(context: Context, record: &mut Record, longest: u32, meter: &mut Meter) {
    while !record.is_settled() && record.bound <= longest {
        let before = meter.spent();
        match exhaust(context, record.task, record.bound, 1, meter) {
            Verdict::Found(plans) => {
                plans.into_iter().for_each(|plan| record.offer(Some(plan), meter))
            }
            Verdict::Impossible => record.raise_bound(record.bound + 1),
            Verdict::Undecided => return,
        }
        if (meter.spent() - before).saturating_mul(GROWTH) > meter.left() {
            return;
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

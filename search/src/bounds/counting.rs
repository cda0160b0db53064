//! Lower bounds by counting.

use super::Bound;
use crate::model::content::{Goal, bits};
use crate::model::simd::Simd;
use crate::model::task::Task;

/// The largest set of goals of which no two can be one value.
pub(crate) fn distinct_values<'a>(simd: Simd, goals: &[&'a Goal]) -> Vec<&'a Goal> {
    let clash = |a: usize, b: usize| a == b || !goals[a].agrees_with(simd, goals[b]);
    let clashes: Vec<u64> = (0..goals.len())
        .map(|a| (0..goals.len()).filter(|&b| clash(a, b)).fold(0, |set, b| set | 1 << b))
        .collect();
    let sets = (0..1u64 << goals.len()).filter(|&set| bits(set).all(|a| set & !clashes[a] == 0));
    bits(sets.max_by_key(|set| set.count_ones()).unwrap_or(0)).map(|index| goals[index]).collect()
}

/// The fewest steps of any sequence in which no instruction reads more than `fan_in` values.
pub(crate) fn by_counting(simd: Simd, task: &Task, fan_in: u32) -> Bound {
    // Each step joins at most `fan_in` values into one, and a goal's sources must all be joined.
    let alone =
        |goal: &Goal| goal.sources().count_ones().saturating_sub(1).div_ceil(fan_in - 1).max(1);
    let needs_a_step = |goal: &&Goal| task.finished || !task.is_free(simd, goal);
    let goals: Vec<&Goal> = task.goals.iter().filter(needs_a_step).collect();
    let values = distinct_values(simd, &goals);
    // Of the values that take at least n steps alone, the earliest is made without the others.
    let with_the_harder = |steps: u32| {
        steps - 1 + values.iter().filter(|&&other| alone(other) >= steps).count() as u32
    };
    let together = values.iter().map(|&goal| with_the_harder(alone(goal)));
    Bound(together.chain(goals.iter().map(|&goal| alone(goal))).max().unwrap_or(0))
}

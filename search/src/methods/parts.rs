//! Solves groups of results on their own. Groups that are the same map are solved once.

use lanewright_ir::Value;
use rustc_hash::FxHashMap;

use crate::methods::portfolio::solve_part;
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};

/// Groups of results that share no source with the others.
pub(crate) fn independent_groups(task: &Task) -> Vec<Vec<usize>> {
    linked(task.goals.iter().map(|goal| goal.sources()))
}

/// The same, given the sources of each result, one bit each.
pub(crate) fn linked(each: impl Iterator<Item = u64>) -> Vec<Vec<usize>> {
    let mut groups: Vec<(u64, Vec<usize>)> = Vec::new();
    for (result, own) in each.enumerate() {
        let (mut sources, mut results) = (own, vec![result]);
        for (theirs, others) in groups.extract_if(.., |(theirs, _)| *theirs & own != 0) {
            sources |= theirs;
            results.extend(others);
        }
        results.sort_unstable();
        groups.push((sources, results));
    }
    groups.into_iter().map(|(_, results)| results).collect()
}

pub(crate) fn solve_groups(
    context: Context,
    task: &Task,
    groups: &[Vec<usize>],
    meter: &mut Meter,
) -> Option<Sequence> {
    let parts: Vec<_> = groups
        .iter()
        .map(|results| task.part(results.iter().map(|&result| task.goals[result])))
        .collect();
    let mut solved: FxHashMap<&Task, Option<Sequence>> =
        parts.iter().map(|(part, _)| (part, None)).collect();
    let share = meter.left() / solved.len() as u64;
    let mut sequence =
        Sequence { steps: Vec::new(), outputs: vec![Value::Input(0); task.goals.len()] };
    for (results, (part, sources)) in groups.iter().zip(&parts) {
        let known = solved.get_mut(part)?;
        if known.is_none() {
            *known = meter.lend(share, |meter| solve_part(context, part, meter));
        }
        let inputs: Vec<Value> = sources.iter().copied().map(Value::Input).collect();
        for (&result, value) in results.iter().zip(sequence.splice(known.as_ref()?, &inputs)) {
            sequence.outputs[result] = value;
        }
    }
    Some(sequence)
}

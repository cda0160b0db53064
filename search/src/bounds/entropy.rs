//! Floyd's entropy bound: one step can bring only so many of a result's bytes together.
//!
//! `docs/contributing/search.md` gives the argument.

use lanewright_ir::{Byte, Moves, Problem};
use rustc_hash::FxHashSet;

use super::Bound;
use crate::model::content::Label;
use crate::model::task::Task;

/// Far above the rounding error of the sums, so that rounding never raises a bound.
const MARGIN: f64 = 1e-6;

/// No program for the problem, of any width, has fewer instructions.
pub fn entropy_bound(problem: &Problem) -> u32 {
    if problem.run_time().is_some() {
        return 0;
    }
    let target = problem.target();
    let source = |byte: &Byte| match *byte {
        Byte::Source(index) => Some(index as usize),
        Byte::Zero | Byte::Any => None,
    };
    let results = problem.results().map(|bytes| bytes.iter().filter_map(source).collect());
    let fan_in = target.interface::<dyn Moves>().fan_in(target);
    fewest_steps(results, target.register_bytes(), fan_in as u32)
}

/// The bound for registers of `width` bytes, if no instruction reads more than `fan_in` values.
pub(crate) fn by_entropy(task: &Task, width: usize, fan_in: u32) -> Bound {
    let source = |(_, label): (usize, Label)| {
        (label != Label::ZERO).then(|| usize::from(label.from) * width + usize::from(label.at))
    };
    let results = task.goals.iter().map(|goal| goal.labels().filter_map(source).collect());
    Bound(fewest_steps(results, width, fan_in))
}

/// Each result lists the bytes that it wants, numbered through the sources laid end to end.
fn fewest_steps(results: impl Iterator<Item = Vec<usize>>, width: usize, fan_in: u32) -> u32 {
    let potential = |count: usize| count as f64 * (count as f64).log2();
    let (mut assigned, mut rise) = (FxHashSet::default(), 0.0);
    for mut bytes in results {
        bytes.retain(|byte| !assigned.contains(byte));
        bytes.sort_unstable();
        bytes.dedup();
        let by_source = || bytes.chunk_by(|a, b| a / width == b / width).map(<[usize]>::len);
        // Bytes from a single source add nothing, so they are left for a later result.
        if by_source().count() > 1 {
            rise += potential(bytes.len()) - by_source().map(potential).sum::<f64>();
            assigned.extend(bytes);
        }
    }
    (rise / (width as f64 * f64::from(fan_in.max(2)).log2()) - MARGIN).ceil() as u32
}

//! Lower bounds on cycles and bytes, from a lower bound on ops.
//!
//! They rest on one fact: only broadcasts and carrier moves take no constant, and from the sources
//! those make nothing but *plain* values, which are a source or one lane of it repeated.

use lanewright_ir::{Byte, Carrier, Problem};

use super::convention::Convention;
use super::machine::Operand;
use super::timeline::RETURN_CYCLES;

/// Results compared with each other. Leaving some out only weakens the bound.
const COMPARED_RESULTS: usize = 64;

/// Every op takes a cycle of the one vector slot. No constant is loaded before the first cycle, so
/// an op in that cycle makes a plain value, and each other value needs a later cycle of its own.
/// With predicate sources no op can issue in the first cycle at all: there is no vector to read
/// until a splat has made one from a constant.
pub(super) fn inline_cycles(problem: &Problem, ops: u32) -> u32 {
    if is_v2(problem) {
        return ops;
    }
    let late = match problem.source_carrier {
        Carrier::Predicate => ops,
        _ => distinct_worked_results(problem),
    };
    ops.max(late + u32::from(late > 0))
}

/// A bundle takes at least 2 bytes, and 2 more for each instruction in it. The vector slot is used
/// once for each op, and once for each result register, because those are not the sources'
/// registers. The last such use needs one more cycle to land. There is a `ret`, and a load of a
/// constant unless every result is plain.
pub(super) fn bytes(problem: &Problem, ops: u32) -> u32 {
    if is_v2(problem) {
        return 2 * RETURN_CYCLES.max(ops) + 2 * (ops + 1);
    }
    let results = problem.results().len() as u32;
    let (operations, copies_and_stores) = match Convention::new(problem, None).result(0) {
        Operand::Whole(_) => (ops.max(results), 0),
        Operand::Address(..) => (ops, results),
        _ => (ops, 0),
    };
    let cycles = RETURN_CYCLES.max(inline_cycles(problem, ops) + 1).max(operations + 1);
    let constants = u32::from(distinct_worked_results(problem) > 0);
    2 * cycles + 2 * (operations + copies_and_stores + constants + 1)
}

/// The size of a set of result registers of which none is plain, and no two can be one value.
fn distinct_worked_results(problem: &Problem) -> u32 {
    let clash = |a: &[Byte], b: &[Byte]| {
        a.iter().zip(b).any(|(&a, &b)| a != b && a != Byte::Any && b != Byte::Any)
    };
    let mut distinct: Vec<&[Byte]> = Vec::new();
    for bytes in problem.results().take(COMPARED_RESULTS).filter(|bytes| !is_plain(bytes)) {
        if distinct.iter().all(|other| clash(other, bytes)) {
            distinct.push(bytes);
        }
    }
    distinct.len() as u32
}

/// Whether the bytes can be one aligned lane repeated. A whole source is a lane of 64 bytes.
fn is_plain(bytes: &[Byte]) -> bool {
    [1, 2, 4, 8, 16, 64].into_iter().any(|width| {
        let cared = bytes.iter().zip(0..).filter(|(byte, _)| **byte != Byte::Any);
        let mut lanes = cared.map(|(&byte, at): (&Byte, u32)| match byte {
            Byte::Source(index) if index % width == at % width => Some(index / width),
            _ => None,
        });
        lanes.next().is_none_or(|first| first.is_some() && lanes.all(|lane| lane == first))
    })
}

/// Some of the further instructions take no constant, or another slot, so those arguments fail.
fn is_v2(problem: &Problem) -> bool {
    problem.instructions.edition() == lanewright_ir::Profile::V2
}

/// The slots that its steps can issue in.
pub(super) fn slots(problem: &Problem) -> u32 {
    if is_v2(problem) { 2 + u32::from(problem.source_carrier == Carrier::Predicate) } else { 1 }
}

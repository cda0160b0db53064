//! A lower bound that counts, and so holds at any size. The bounds of tiles do not add up.

use std::collections::BTreeSet;

use lanewright_ir::{Byte, Moves, Problem};

/// No program has fewer instructions than this.
pub fn counted_bound(problem: &Problem) -> u32 {
    let converts = problem.source_carrier != problem.result_carrier;
    let computed: Vec<&[Byte]> =
        problem.results().filter(|bytes| converts || problem.alias(bytes).is_none()).collect();
    let width = problem.target().register_bytes();

    // Registers that want different bytes in one place are different values, each some
    // instruction's result.
    let distinct = |place: usize| {
        let wanted = computed.iter().map(|bytes| bytes[place]);
        wanted.filter(|&byte| byte != Byte::Any).collect::<BTreeSet<_>>().len()
    };
    let joining = |results: &[&[Byte]]| {
        let registers = results.iter().copied().flatten().filter_map(|byte| match byte {
            Byte::Source(index) => Some(*index as usize / width),
            _ => None,
        });
        joining_bound(problem, registers.collect::<BTreeSet<_>>().len(), results.len())
    };
    let bounds = (0..width).map(distinct).chain(computed.chunks(1).map(joining));
    (bounds.fold(joining(&computed), usize::max) as u32)
        .max(lanewright_search::entropy_bound(problem))
}

/// The instructions that it takes to draw on so many sources for so many results. Each source
/// is an operand somewhere, and so is each of the n instructions that is not a result:
/// `operands * n >= sources + n - results`.
pub(crate) fn joining_bound(problem: &Problem, sources: usize, results: usize) -> usize {
    let operands = problem.target().interface::<dyn Moves>().fan_in(problem.target());
    sources.saturating_sub(results).div_ceil(operands - 1)
}

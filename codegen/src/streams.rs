//! The pointers that assembly for a nest of loops needs: one for each buffer and pace.

use std::collections::BTreeMap;

use lanewright_ir::{Address, Nest};

/// Addresses in one buffer that move together: the buffer's number, and their steps.
pub type Stream<'a> = (usize, &'a [i64]);

/// The results' buffer is numbered after the sources'.
pub fn stream(address: &Address, sources: usize) -> Stream<'_> {
    (address.source.unwrap_or(sources), &address.steps)
}

/// The streams that move, each with the lowest register that it reaches on the first trip.
pub fn streams(nest: &Nest, sources: usize) -> BTreeMap<Stream<'_>, usize> {
    let mut starts = BTreeMap::new();
    let moves = |address: &&Address| address.steps.iter().any(|&step| step != 0);
    for address in nest.loads.iter().chain(&nest.stores).filter(moves) {
        let start = starts.entry(stream(address, sources)).or_insert(address.register);
        *start = address.register.min(*start);
    }
    starts
}

/// The registers by which a stream moves at the end of a trip of that loop, once the loop inside it
/// has run to its end.
pub fn advance(steps: &[i64], counts: &[usize], level: usize) -> i64 {
    steps[level] - steps.get(level + 1).map_or(0, |step| step * counts[level + 1] as i64)
}

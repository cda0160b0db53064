//! Exhaustive search over sketches, for instruction sets whose constants are too many to list.

use lanewright_ir::{Circuit, Problem};

use super::Bound;
use crate::model::meter::Meter;
use crate::model::sketch::{Puzzle, Tier, Walk};
use crate::model::tables::Tables;

pub(crate) enum Verdict {
    Found(Circuit),
    /// Every program is longer.
    Impossible(Bound),
    Undecided,
}

/// Settles whether a program is as short as the bound. No result of the problem may be a source.
pub(crate) fn exhaust(
    tables: &Tables,
    problem: &Problem,
    bound: Bound,
    meter: &mut Meter,
) -> Verdict {
    let width = tables.repertoire.register_bytes;
    let puzzle = Puzzle::new(&Puzzle::sources(problem), &problem.bytes, width, 1)
        .expect("a byte is a whole lane");
    let length = bound.ops().max(1);
    let walked = Walk::new(&tables.repertoire, &tables.kit, &puzzle, Tier::Essential)
        .exact()
        .run(length as usize, meter);
    match walked.found {
        Some(circuit) => Verdict::Found(circuit),
        None if walked.is_complete => Verdict::Impossible(Bound(length + 1)),
        None => Verdict::Undecided,
    }
}

//! A lower bound on the cost of any program for the same permutation, looped or not.

use std::collections::HashMap;

use super::{Address, Loops};
use crate::{Byte, Objective};

impl Loops {
    /// No program costs less by the objective, given the bound of each nest's body.
    ///
    /// Those do not add up, since other loops might share more. But a body that is the whole
    /// problem has its bound, and one that needs an instruction shows that the whole does.
    pub fn lower_bound(&self, bodies: &[u32]) -> u32 {
        match (self.nests.as_slice(), self.nests[0].body.problem().objective) {
            _ if !self.is_exact => 0,
            ([only], _) if only.counts.is_empty() => bodies[0],
            (_, Objective::Ops) => self.counted_bound().max(bodies.iter().any(|&n| n > 0).into()),
            _ => 0,
        }
    }

    /// Registers that want different source bytes in one place are different values, and each that
    /// moves a byte is some instruction's result.
    fn counted_bound(&self) -> u32 {
        // By place in the result, source, and place in the source: how many registers that reads.
        let mut wanted: HashMap<_, usize> = HashMap::new();
        let width = self.nests[0].body.target().register_bytes();
        for nest in &self.nests {
            let problem = nest.body.problem();
            let converts = problem.source_carrier != problem.result_carrier;
            let reach = Vec::from_iter(nest.loads.iter().map(|load| load.reach(&nest.counts)));
            for bytes in problem.results().filter(|bytes| converts || moves_a_byte(bytes)) {
                for (place, &byte) in bytes.iter().enumerate() {
                    let Byte::Source(index) = byte else { continue };
                    let load = nest.body.source_map()[index as usize / width].source;
                    let key = (place, nest.loads[load].source, index as usize % width);
                    let registers = wanted.entry(key).or_default();
                    *registers = reach[load].max(*registers);
                }
            }
        }
        let mut distinct = vec![0; width];
        wanted.into_iter().for_each(|((place, ..), registers)| distinct[place] += registers);
        distinct.into_iter().fold(0, usize::max) as u32
    }
}

/// Two loads can be one register on some trip, so bytes that stay in place may need no instruction.
fn moves_a_byte(bytes: &[Byte]) -> bool {
    bytes.iter().enumerate().any(|(place, &byte)| match byte {
        Byte::Source(index) => index as usize % bytes.len() != place,
        constant => constant == Byte::Zero,
    })
}

impl Address {
    /// It visits at least so many registers: a loop counts if it steps past all the shorter ones.
    fn reach(&self, counts: &[usize]) -> usize {
        let steps = self.steps.iter().map(|step| step.unsigned_abs() as usize);
        let mut loops = Vec::from_iter(steps.zip(counts));
        loops.sort_unstable();
        let (mut registers, mut span) = (1, 0);
        for (step, count) in loops {
            if step > span {
                (registers, span) = (registers * count, span + step * (count - 1));
            }
        }
        registers
    }
}

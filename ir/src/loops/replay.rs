//! Runs loops on the names of bytes, and compares what they store with the flat problem.
//!
//! It trusts nothing of how the loops were found: every address of every trip is computed, and the
//! bytes that a body moves are those of the problem that its program is proven against.

use super::{Address, Loops, Nest};
use crate::{Byte, Question, SourceRegister, checkpoint};

/// The first place where loops do not do what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miswired {
    #[error("nest {nest} reaches outside its buffers")]
    Outside { nest: usize },
    #[error("result register {register} is not stored exactly once")]
    Coverage { register: usize },
    #[error("byte {byte} of result register {register} comes from the wrong place")]
    Byte { register: usize, byte: usize },
}

impl Loops {
    /// Checks that right bodies make these loops answer `whole`, the same request in flat form.
    pub fn replay(&self, whole: &Question) -> Result<(), Miswired> {
        replay(&self.nests, whole)
    }
}

fn replay(nests: &[Nest], whole: &Question) -> Result<(), Miswired> {
    let (width, sources) = (whole.target().register_bytes(), whole.sources());
    let wanted = Vec::from_iter(whole.problem().results());
    let mut stores = vec![0; wanted.len()];
    for (number, nest) in nests.iter().enumerate() {
        let outside = Miswired::Outside { nest: number };
        for trip in 0..nest.trips() {
            checkpoint();
            let load = |load: &Address| {
                let source = load.source.filter(|&source| source < sources.count())?;
                let register = load.on(trip, &nest.counts, sources.registers.length(source))?;
                Some(SourceRegister { source, register })
            };
            let loaded = nest.loads.iter().map(load).collect::<Option<Vec<_>>>().ok_or(outside)?;
            for (store, got) in nest.stores.iter().zip(nest.body.problem().results()) {
                let register = store.on(trip, &nest.counts, wanted.len()).ok_or(outside)?;
                stores[register] += 1;
                let is_wrong = |(&got, &wanted): (&Byte, &Byte)| match (got, wanted) {
                    (Byte::Source(got), Byte::Source(wanted)) => {
                        let (got, wanted) = (got as usize, wanted as usize);
                        let read = loaded[nest.body.source_map()[got / width].source];
                        (read, got % width) != (whole.source_map()[wanted / width], wanted % width)
                    }
                    _ => wanted != Byte::Any && got != wanted,
                };
                if let Some(byte) = got.iter().zip(wanted[register]).position(is_wrong) {
                    return Err(Miswired::Byte { register, byte });
                }
            }
        }
    }
    let register = stores.iter().position(|&times| times != 1);
    register.map_or(Ok(()), |register| Err(Miswired::Coverage { register }))
}

impl Address {
    /// Its register on that trip of the loops, if a buffer of so many `registers` has it.
    fn on(&self, mut trip: usize, counts: &[usize], registers: usize) -> Option<usize> {
        let mut register = self.register as i64;
        for (step, count) in self.steps.iter().zip(counts).rev() {
            register += step * (trip % count) as i64;
            trip /= count;
        }
        usize::try_from(register).ok().filter(|&register| register < registers)
    }
}

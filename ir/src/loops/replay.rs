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

/// What a byte of the results' buffer holds: a byte of one of the caller's registers, or else zero or anything.
type Held = Result<(SourceRegister, usize), Byte>;

fn replay(nests: &[Nest], whole: &Question) -> Result<(), Miswired> {
    let (width, sources) = (whole.target().register_bytes(), whole.sources());
    let wanted = Vec::from_iter(whole.problem().results());
    let mut memory: Vec<Option<Vec<Held>>> = vec![None; wanted.len()];
    for (number, nest) in nests.iter().enumerate() {
        let outside = Miswired::Outside { nest: number };
        for trip in 0..nest.trips() {
            checkpoint();
            // A register that is read back may be stored once more.
            let load = |load: &Address| match load.source {
                None => memory[load.on(trip, &nest.counts, wanted.len())?].take(),
                Some(source) => {
                    let register = load.on(
                        trip,
                        &nest.counts,
                        (source < sources.count()).then(|| sources.registers.length(source))?,
                    )?;
                    Some(
                        (0..width)
                            .map(|byte| Ok((SourceRegister { source, register }, byte)))
                            .collect(),
                    )
                }
            };
            let loaded = nest.loads.iter().map(load).collect::<Option<Vec<_>>>().ok_or(outside)?;
            let held = |&byte: &Byte| match byte {
                Byte::Source(at) => {
                    loaded[nest.body.source_map()[at as usize / width].source][at as usize % width]
                }
                _ => Err(byte),
            };
            for (store, bytes) in nest.stores.iter().zip(nest.body.problem().results()) {
                let register = store.on(trip, &nest.counts, wanted.len()).ok_or(outside)?;
                if memory[register].replace(bytes.iter().map(held).collect()).is_some() {
                    return Err(Miswired::Coverage { register });
                }
            }
        }
    }
    let is_wrong = |(&got, &wanted): (&Held, &Byte)| match wanted {
        Byte::Source(at) => {
            got != Ok((whole.source_map()[at as usize / width], at as usize % width))
        }
        _ => wanted != Byte::Any && got != Err(wanted),
    };
    memory.iter().zip(wanted).enumerate().try_for_each(|(register, (got, wanted))| {
        let byte = got
            .as_ref()
            .ok_or(Miswired::Coverage { register })?
            .iter()
            .zip(wanted)
            .position(is_wrong);
        byte.map_or(Ok(()), |byte| Err(Miswired::Byte { register, byte }))
    })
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

//! Runs loops on the names of bytes, and compares what they store with the flat problem.
//!
//! It trusts nothing of how the loops were found: every address of every trip is computed, and the
//! bytes that a body moves are those of the problem that its program is proven against.

use std::collections::HashMap;
use std::hash::Hash;

use super::{Address, Loops, Nest};
use crate::{Byte, Case, Lane, Question, checkpoint};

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
    /// Checks that right bodies make these loops answer `whole`, the same request in flat form, at
    /// every vector length and for every value of its parameters.
    pub fn replay(&self, whole: &Question) -> Result<(), Miswired> {
        for (length, whole) in whole.lengths().enumerate() {
            let bodies = self.nests.iter().map(|nest| nest.body.lengths().nth(length));
            let bodies = bodies.collect::<Option<Vec<_>>>().ok_or(Miswired::Outside { nest: 0 })?;
            match whole.run_time() {
                None => self.replay_bytes(whole, &bodies)?,
                Some(shapes) => {
                    shapes.cases().try_for_each(|case| self.replay_case(whole, &case, &bodies))?
                }
            }
        }
        Ok(())
    }

    fn replay_bytes(&self, whole: &Question, bodies: &[&Question]) -> Result<(), Miswired> {
        let (width, sources) = (whole.target().register_bytes(), whole.sources());
        let trip = |nest: usize, loaded: Vec<Name>| {
            let input = |input: usize| bodies[nest].source_map()[input].source;
            let name = |&byte: &Byte| match byte {
                Byte::Source(at) => {
                    loaded[input(at as usize / width) * width + at as usize % width]
                }
                Byte::Zero => Name::Zero,
                Byte::Any => Name::Any,
            };
            bodies[nest].problem().bytes.iter().map(name).collect()
        };
        let wanted = whole.problem().bytes.iter().map(|&byte| match byte {
            Byte::Source(at) => {
                let input = sources.input(whole.source_map()[at as usize / width]);
                Name::Source(input * width + at as usize % width)
            }
            Byte::Zero => Name::Zero,
            Byte::Any => Name::Any,
        });
        self.run(whole, width, trip, &Vec::from_iter(wanted))
    }

    /// Follows whole lanes, since gathers move them.
    fn replay_case(
        &self,
        whole: &Question,
        case: &Case,
        bodies: &[&Question],
    ) -> Result<(), Miswired> {
        let shapes = whole.run_time().expect("it has a case");
        let (lanes, mut names) = (shapes.register_lanes(), Gathers::default());
        let sources =
            (0..whole.source_lanes().total()).map(|lane| Name::Source(shapes.place(lane)));
        let wanted = names.results(case, sources.collect(), lanes);
        let own_case = |(nest, body): (&Nest, &&Question)| match body.run_time() {
            Some(shapes) => {
                shapes.case_of(self.positions(nest).iter().map(|&at| case.arguments[at]).collect())
            }
            None => {
                Case { arguments: Vec::new(), gathers: Vec::new(), masks: body.masks().to_vec() }
            }
        };
        let cases = Vec::from_iter(self.nests.iter().zip(bodies).map(own_case));
        self.run(whole, lanes, |nest, loaded| names.results(&cases[nest], loaded, lanes), &wanted)
    }

    /// Registers have `width` names. `trip` gives what a nest's body makes of its loads.
    fn run(
        &self,
        whole: &Question,
        width: usize,
        mut trip: impl FnMut(usize, Vec<Name>) -> Vec<Name>,
        wanted: &[Name],
    ) -> Result<(), Miswired> {
        let (sources, results) = (whole.sources(), wanted.len() / width);
        let mut memory: Vec<Option<Vec<Name>>> = vec![None; results];
        for (number, nest) in self.nests.iter().enumerate() {
            let outside = Miswired::Outside { nest: number };
            for turn in 0..nest.trips() {
                checkpoint();
                // A register that is read back may be stored once more.
                let load = |load: &Address| match load.source {
                    None => memory[load.on(turn, &nest.counts, results)?].take(),
                    Some(source) => {
                        let length =
                            (source < sources.count()).then(|| sources.registers.length(source))?;
                        let input = sources.registers.start(source)
                            + load.on(turn, &nest.counts, length)?;
                        Some((input * width..(input + 1) * width).map(Name::Source).collect())
                    }
                };
                let loaded =
                    nest.loads.iter().map(load).collect::<Option<Vec<_>>>().ok_or(outside)?;
                for (store, names) in
                    nest.stores.iter().zip(trip(number, loaded.concat()).chunks(width))
                {
                    let register = store.on(turn, &nest.counts, results).ok_or(outside)?;
                    if memory[register].replace(names.to_vec()).is_some() {
                        return Err(Miswired::Coverage { register });
                    }
                }
            }
        }
        let size = whole.target().register_bytes() / width;
        let is_wrong = |(got, wanted): (&Name, &Name)| *wanted != Name::Any && got != wanted;
        memory.iter().zip(wanted.chunks(width)).enumerate().try_for_each(
            |(register, (got, wanted))| {
                let got = got.as_ref().ok_or(Miswired::Coverage { register })?;
                let wrong = got.iter().zip(wanted).position(is_wrong);
                wrong.map_or(Ok(()), |at| Err(Miswired::Byte { register, byte: at * size }))
            },
        )
    }
}

/// What a byte or a lane holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    /// Its place among the source registers, end to end.
    Source(usize),
    Zero,
    Any,
    /// Numbered by [`Gathers`].
    Gathered(usize),
}

/// Gives gathered lanes the same name exactly when they have the same table and the same index.
#[derive(Default)]
struct Gathers {
    tables: HashMap<Vec<Name>, usize>,
    lanes: HashMap<Pick, usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Pick {
    Entry { table: usize, index: Name },
    Nibble { byte: Name, half: usize },
}

fn number<T: Eq + Hash>(known: &mut HashMap<T, usize>, item: T) -> usize {
    let next = known.len();
    *known.entry(item).or_insert(next)
}

impl Gathers {
    /// The lanes of a case's results, in whole registers of so many, given those of its sources.
    fn results(&mut self, case: &Case, mut known: Vec<Name>, lanes: usize) -> Vec<Name> {
        let named = |known: &[Name], mask: &[Lane]| {
            Vec::from_iter(mask.iter().map(|&lane| match lane {
                Lane::Source(at) => known[at as usize],
                Lane::Zero => Name::Zero,
                Lane::Any => Name::Any,
            }))
        };
        for gather in &case.gathers {
            let (entries, indices) = (named(&known, &gather.table), named(&known, &gather.indices));
            let table = number(&mut self.tables, entries.clone());
            known.extend(indices.into_iter().enumerate().map(|(at, index)| {
                let pick = match gather.is_nibbles {
                    true => Pick::Nibble { byte: entries[at / 2], half: at % 2 },
                    false => Pick::Entry { table, index },
                };
                Name::Gathered(number(&mut self.lanes, pick))
            }));
        }
        let mut results = Vec::new();
        for mask in &case.masks {
            results.extend(named(&known, mask));
            results.resize(results.len().next_multiple_of(lanes), Name::Any);
        }
        results
    }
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

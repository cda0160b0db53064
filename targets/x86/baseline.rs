//! What a compiler falls back on: the finest lookup that the processor has for each source, joined
//! by ors or write masks. SSE2 has no lookup, so it shifts and masks for each distance.

use std::collections::BTreeSet;

use lanewright_ir::{Baseline, Byte, Carrier, Circuit, Problem, SharedSteps, Value, whole_lane};

use super::level::Level;
use super::{Instruction, X86};

/// For each lane of a result, the source register and the lane there that it takes, if any.
type Origins = Vec<Option<(usize, usize)>>;

impl Baseline for X86 {
    fn build(&self, problem: &Problem, lane_bytes: usize) -> Option<Circuit> {
        let (level, width) = (Level::of(problem.target()), problem.target().register_bytes());
        let mut builder = Builder { problem, level, width, steps: SharedSteps::default() };
        for bytes in problem.results() {
            let output = builder.result(bytes, lane_bytes)?;
            builder.steps.circuit.outputs.push(output);
        }
        Some(builder.steps.circuit)
    }
}

struct Builder<'a> {
    problem: &'a Problem,
    level: Level,
    width: usize,
    steps: SharedSteps,
}

fn mask_where(origins: &Origins, is_set: impl Fn(usize, (usize, usize)) -> bool) -> u64 {
    let lanes =
        origins.iter().enumerate().filter(|&(at, origin)| origin.is_some_and(|it| is_set(at, it)));
    lanes.map(|(at, _)| 1 << at).sum()
}

impl Builder<'_> {
    fn named(&self, name: &str) -> Instruction {
        Instruction::named(name, self.width)
    }

    fn source(&mut self, register: usize) -> Value {
        match self.problem.source_carrier {
            Carrier::Predicate => {
                self.steps.push(self.named("vpmovm2b"), &[Value::Input(register)])
            }
            _ => Value::Input(register),
        }
    }

    fn result(&mut self, bytes: &[Byte], size: usize) -> Option<Value> {
        let lanes = bytes.chunks(size).map(whole_lane).collect::<Option<Vec<_>>>()?;
        if let Some(source) = self.problem.alias(bytes) {
            return Some(Value::Input(source));
        }
        let origins = |entries: &[Byte], size: usize| -> Origins {
            let origin = |&entry: &Byte| match entry {
                Byte::Source(index) => {
                    Some((index as usize / bytes.len(), index as usize % bytes.len() / size))
                }
                Byte::Zero | Byte::Any => None,
            };
            entries.iter().map(origin).collect()
        };
        let has_zeros = bytes.contains(&Byte::Zero);
        let vector = match self.level {
            _ if self.width == 16
                && !self
                    .problem
                    .instructions
                    .has(&self.named("pshufb").with_table(|_| 0).into()) =>
            {
                self.shift_and_mask(&origins(bytes, 1), has_zeros)
            }
            Level::Sse2 | Level::Sse41 | Level::Avx2 => self.shuffle_blocks(&origins(bytes, 1)),
            Level::Avx512 if size == 1 => self.shuffle_words(&origins(bytes, 1)),
            // At 128 bits there is no lookup of wider lanes in one table.
            Level::Avx512 | Level::Vbmi if size > 2 && self.width == 16 => self.look_up(
                &origins(&Vec::from_iter(bytes.chunks(2).filter_map(whole_lane)), 2),
                has_zeros,
            ),
            Level::Avx512 | Level::Vbmi => self.look_up(&origins(&lanes, size), has_zeros),
        };
        let vector = vector.unwrap_or_else(|| self.steps.push(Instruction::named("pxor", 16), &[]));
        Some(match self.problem.result_carrier {
            Carrier::Predicate => self.steps.push(self.named("vpmovb2m"), &[vector]),
            _ => vector,
        })
    }

    fn join(&mut self, so_far: Option<Value>, part: Value) -> Value {
        so_far.map_or(part, |so_far| self.steps.push(self.named("por"), &[so_far, part]))
    }

    fn shift_and_mask(&mut self, origins: &Origins, has_zeros: bool) -> Option<Value> {
        let group =
            |at: usize, (source, from): (usize, usize)| (source, from as isize - at as isize);
        let groups = BTreeSet::from_iter(
            origins.iter().enumerate().filter_map(|(at, &it)| Some(group(at, it?))),
        );
        let mut joined = None;
        for &(source, distance) in &groups {
            let mut part = self.source(source);
            if distance != 0 {
                let shift = self.named(if distance > 0 { "psrldq" } else { "pslldq" });
                part = self.steps.push(shift.with_imm(distance.unsigned_abs()), &[part]);
            }
            if has_zeros || groups.len() > 1 {
                let taken =
                    mask_where(origins, |at, origin| group(at, origin) == (source, distance));
                part = self.steps.push(
                    self.named("pand").with_table(|at| 0xff * (taken >> at & 1) as usize),
                    &[part],
                );
            }
            joined = Some(self.join(joined, part));
        }
        joined
    }

    /// A `pshufb` of each source, and of each with its halves swapped if bytes cross them.
    fn shuffle_blocks(&mut self, origins: &Origins) -> Option<Value> {
        let group = |at: usize, (source, from): (usize, usize)| (source, from / 16 != at / 16);
        let groups = BTreeSet::from_iter(
            origins.iter().enumerate().filter_map(|(at, &it)| Some(group(at, it?))),
        );
        groups.into_iter().fold(None, |joined, (source, crosses)| {
            let mut table = self.source(source);
            if crosses {
                table = self.steps.push(self.named("vpermq").with_imm(0x4e), &[table]);
            }
            let taken =
                |at: usize| origins[at].filter(|&origin| group(at, origin) == (source, crosses));
            let shuffle =
                self.named("pshufb").with_table(|at| taken(at).map_or(0x80, |(_, from)| from % 16));
            let part = self.steps.push(shuffle, &[table]);
            Some(self.join(joined, part))
        })
    }

    /// Fetches the words that hold the even bytes, and those that hold the odd, and picks from each.
    fn shuffle_words(&mut self, origins: &Origins) -> Option<Value> {
        [0, 1].into_iter().fold(None, |kept, parity| {
            let words = origins
                .iter()
                .skip(parity)
                .step_by(2)
                .map(|origin| origin.map(|(source, from)| (source, from / 2)));
            let Some(words) = self.look_up(&words.collect(), false) else { return kept };
            let index = |at: usize| {
                origins[at]
                    .filter(|_| at % 2 == parity)
                    .map_or(0x80, |(_, from)| at % 16 / 2 * 2 + from % 2)
            };
            let shuffle = self.named("pshufb").with_table(index);
            Some(match kept {
                Some(kept) => self.steps.push(
                    shuffle.with_mask(mask_where(origins, |at, _| at % 2 == parity), false),
                    &[kept, words],
                ),
                None => self.steps.push(shuffle, &[words]),
            })
        })
    }

    /// One lookup in the first two sources, and a merging one for each of the rest.
    fn look_up(&mut self, origins: &Origins, has_zeros: bool) -> Option<Value> {
        let (lanes, size) = (origins.len(), (self.width / origins.len()).ilog2() as usize);
        let sources = Vec::from_iter(BTreeSet::from_iter(
            origins.iter().flatten().map(|&(source, _)| source),
        ));
        let (first, rest) = sources.split_at(sources.len().min(2));
        [first].into_iter().filter(|first| !first.is_empty()).chain(rest.chunks(1)).fold(
            None,
            |kept, tables| {
                let names = [
                    ["vpermb", "vpermw", "vpermd", "vpermq_table"],
                    ["vpermt2b", "vpermt2w", "vpermt2d", "vpermt2q"],
                ];
                let index = |(source, from)| {
                    Some(tables.iter().position(|&table| table == source)? * lanes + from)
                };
                let mut lookup = self
                    .named(names[tables.len() - 1][size])
                    .with_table(|at| origins[at].and_then(index).unwrap_or(0));
                if has_zeros || kept.is_some() {
                    lookup = lookup.with_mask(
                        mask_where(origins, |_, origin| index(origin).is_some()),
                        kept.is_none(),
                    );
                }
                let args = Vec::from_iter(
                    kept.into_iter().chain(tables.iter().map(|&table| self.source(table))),
                );
                Some(self.steps.push(lookup, &args))
            },
        )
    }
}

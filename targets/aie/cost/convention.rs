//! Where a function's sources arrive and its results leave, and the real names of its registers.
//!
//! Code is generated for numbered slots: the results first, then the sources that the problem
//! reads, then the rest. A caller's spelling only decides which register each slot is, so it cannot
//! change the cost.

use lanewright_ir::{Carrier, MAX_REGISTERS, Problem, Question};

use super::machine::{Generation, Operand, RESULT_POINTER, Register, SOURCE_POINTER};

/// Vector registers in the order in which single ones are passed.
const VECTORS: [u32; 12] = [0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11];
/// The accumulators that `vshuffle` can write, likewise. 2n and 2n + 1 make a 1024-bit one.
const AIE2_ACCUMULATORS: [u32; 16] = [0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15];
const AIE2P_ACCUMULATORS: [u32; 16] = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
/// A predicate is passed as a 64-bit integer: r1:r0 to r7:r6.
const PREDICATES: [u32; 4] = [0, 1, 2, 3];

pub(super) const CARRIERS: [Carrier; 3] =
    [Carrier::Vector, Carrier::Predicate, Carrier::Accumulator];

pub(super) fn passing_order(generation: Generation, carrier: Carrier) -> &'static [u32] {
    match (carrier, generation) {
        (Carrier::Vector, _) => &VECTORS,
        (Carrier::Accumulator, Generation::Aie2) => &AIE2_ACCUMULATORS,
        (Carrier::Accumulator, Generation::Aie2p) => &AIE2P_ACCUMULATORS,
        (Carrier::Predicate, _) => &PREDICATES,
    }
}

pub(super) fn bytes_in_memory(carrier: Carrier) -> i32 {
    if carrier == Carrier::Predicate { 8 } else { 64 }
}

/// The register, or for a predicate the pair, in a slot.
pub(super) fn slot_operand(carrier: Carrier, slot: u32) -> Operand {
    match carrier {
        Carrier::Vector => Operand::Whole(Register::Vector(slot)),
        Carrier::Accumulator => Operand::Whole(Register::Accumulator(slot)),
        Carrier::Predicate => Operand::Pair(2 * slot),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Convention<'a> {
    pub problem: &'a Problem,
    /// The caller's spelling, if known. It lays out a wide vector's sources in memory.
    question: Option<&'a Question>,
    sources_in_registers: bool,
    results_in_registers: bool,
    /// Where a loop's body finds its sources, and leaves its results.
    addresses: Option<[&'a [Operand]; 2]>,
}

impl<'a> Convention<'a> {
    pub(super) fn new(problem: &'a Problem, question: Option<&'a Question>) -> Self {
        let room = |carrier| passing_order(problem.target().into(), carrier).len();
        let (sources, results) = (problem.source_registers, problem.results().len());
        let shared = (0..sources)
            .filter(|&input| problem.input_carrier(input) == problem.result_carrier)
            .count();
        let sources_in_registers = sources <= MAX_REGISTERS.min(room(problem.source_carrier));
        let results_in_registers = sources_in_registers
            && results <= MAX_REGISTERS
            && results + shared <= room(problem.result_carrier);
        Self { problem, question, sources_in_registers, results_in_registers, addresses: None }
    }

    /// For code that loads each source and stores each result.
    pub(super) fn at(problem: &'a Problem, sources: &'a [Operand], results: &'a [Operand]) -> Self {
        Self {
            problem,
            question: None,
            sources_in_registers: false,
            results_in_registers: false,
            addresses: Some([sources, results]),
        }
    }

    /// Whether a result is stored over that place.
    pub(super) fn overwrites(&self, place: Operand) -> bool {
        self.addresses.is_some_and(|[_, results]| results.contains(&place))
    }

    /// The slots of `carrier` that hold results.
    fn result_slots(&self, carrier: Carrier) -> usize {
        let there = self.results_in_registers && carrier == self.problem.result_carrier;
        if there { self.problem.results().len() } else { 0 }
    }

    pub(super) fn result(&self, register: usize) -> Operand {
        if let Some([_, results]) = self.addresses {
            return results[register];
        }
        let carrier = self.problem.result_carrier;
        if self.results_in_registers {
            return slot_operand(carrier, register as u32);
        }
        Operand::Address(RESULT_POINTER, register as i32 * bytes_in_memory(carrier))
    }

    pub(super) fn source(&self, input: usize) -> Operand {
        if let Some([sources, _]) = self.addresses {
            return sources[input];
        }
        let carrier = self.problem.input_carrier(input);
        if self.sources_in_registers {
            let before =
                (0..input).filter(|&other| self.problem.input_carrier(other) == carrier).count();
            return slot_operand(carrier, (self.result_slots(carrier) + before) as u32);
        }
        let wide = self.question.filter(|_| self.problem.source_registers > MAX_REGISTERS);
        let position = wide.map_or(input, |question| callers_position(question, input));
        Operand::Address(SOURCE_POINTER, position as i32 * bytes_in_memory(carrier))
    }

    /// The real register in each slot of `carrier`.
    pub(super) fn registers(&self, question: &Question, carrier: Carrier) -> Vec<u32> {
        let generation = question.target().into();
        let inputs = (0..self.problem.source_registers).filter(|&input| {
            self.sources_in_registers && self.problem.input_carrier(input) == carrier
        });
        let read: Vec<usize> = inputs.map(|input| callers_position(question, input)).collect();
        let results = self.result_slots(carrier);

        let mut registers = as_declared(question, carrier, results, &read).unwrap_or_else(|| {
            let order = passing_order(generation, carrier);
            let rank = |position: &usize| read.iter().filter(|&other| other < position).count();
            let sources = read.iter().map(|position| order[results + rank(position)]);
            order[..results].iter().copied().chain(sources).collect()
        });
        for register in passing_order(generation, carrier) {
            if !registers.contains(register) {
                registers.push(*register);
            }
        }
        registers
    }
}

/// Where a canonical source is among the caller's registers, laid end to end.
fn callers_position(question: &Question, input: usize) -> usize {
    question.sources().input(question.source_map()[input])
}

/// The registers of the results, then of the sources at the positions `read`, when every result
/// and source is passed as the compiler would pass it. `None` if they do not all fit.
fn as_declared(
    question: &Question,
    carrier: Carrier,
    results: usize,
    read: &[usize],
) -> Option<Vec<u32>> {
    let mut file = Passing { generation: question.target().into(), carrier, taken: 0 };
    let mut registers = Vec::new();
    if results > 0 {
        for size in question.registers_of_results() {
            registers.extend(file.pass(size)?);
        }
    }
    let mut sources = Vec::new();
    let mut sizes = question.sources().registers.lengths().enumerate();
    while read.iter().any(|&position| position >= sources.len()) {
        let (source, size) = sizes.next()?;
        sources.extend(if question.sources().carrier_of(source) == carrier {
            file.pass(size)?
        } else {
            vec![0; size]
        });
    }
    registers.extend(read.iter().map(|&position| sources[position]));
    Some(registers)
}

/// Hands out one carrier's registers to the values of a signature.
struct Passing {
    generation: Generation,
    carrier: Carrier,
    taken: u32,
}

impl Passing {
    /// A value too wide for any register class is passed one register at a time.
    fn pass(&mut self, size: usize) -> Option<Vec<u32>> {
        let starts: &[u32] = match (self.carrier, self.generation, size) {
            (Carrier::Vector, _, 2) => &[4, 6, 8, 10],
            (Carrier::Accumulator, Generation::Aie2, 2) => &AIE2_ACCUMULATORS[..8],
            (Carrier::Accumulator, Generation::Aie2p, 2) => &[0, 4, 8, 12, 2, 6, 10, 14],
            (Carrier::Accumulator, Generation::Aie2p, 3 | 4) => &AIE2P_ACCUMULATORS[..4],
            _ => {
                let singles = passing_order(self.generation, self.carrier);
                return (0..size).map(|_| self.take(singles, 1)).collect();
            }
        };
        let start = self.take(starts, size.next_power_of_two())?;
        Some((start..start + size as u32).collect())
    }

    fn take(&mut self, starts: &[u32], width: usize) -> Option<u32> {
        let span = |start: u32| ((1 << width) - 1) << start;
        let start = *starts.iter().find(|&&start| self.taken & span(start) == 0)?;
        self.taken |= span(start);
        Some(start)
    }
}

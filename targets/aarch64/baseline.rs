//! What a compiler falls back on: table lookups, or without them one insertion for each lane.
//!
//! Predicates are expanded to vectors first, and compared with zero afterwards.

use lanewright_ir::SharedSteps;
use std::collections::BTreeSet;

use lanewright_ir::{
    Baseline, Byte, Carrier, Circuit, InstructionSet, Op, Problem, Value, whole_lane,
};

use super::constants::{self, OUTSIDE};
use super::{Aarch64, Form, Instruction, is_sve};

impl Baseline for Aarch64 {
    fn build(&self, problem: &Problem, lane_bytes: usize) -> Option<Circuit> {
        let mut builder = Builder { problem, steps: SharedSteps::default() };
        for result in 0..problem.results().len() {
            let lengths = [problem].into_iter().chain(problem.longer());
            let lengths: Vec<&[Byte]> =
                lengths.filter_map(|length| length.results().nth(result)).collect();
            let output = builder.result(&lengths, lane_bytes)?;
            builder.steps.circuit.outputs.push(output);
        }
        Some(builder.steps.circuit)
    }
}

struct Builder<'a> {
    problem: &'a Problem,
    steps: SharedSteps,
}

impl Builder<'_> {
    fn source(&mut self, register: usize) -> Value {
        match self.problem.source_carrier {
            Carrier::Predicate => self.steps.push(Instruction::Cpy {}, &[Value::Input(register)]),
            _ => Value::Input(register),
        }
    }

    /// One result register, given its bytes at each vector length that the program must serve.
    fn result(&mut self, lengths: &[&[Byte]], lane_bytes: usize) -> Option<Value> {
        let lanes = lengths[0].chunks(lane_bytes).map(whole_lane).collect::<Option<Vec<_>>>()?;
        let read = lengths
            .iter()
            .flat_map(|bytes| bytes.iter().filter_map(|&byte| register(byte, bytes.len())));
        let registers = Vec::from_iter(read.collect::<BTreeSet<_>>());
        let held = registers.first().copied().unwrap_or(0);
        let in_place = |bytes: &&[Byte]| {
            let here = (held * bytes.len()..).map(|index| Byte::Source(index as u32));
            bytes.iter().zip(here).all(|(&byte, here)| byte == Byte::Any || byte == here)
        };
        if lengths.iter().all(in_place) {
            return Some(Value::Input(held));
        }
        let carrier = self.problem.result_carrier;
        if registers.is_empty() {
            return Some(self.steps.push(Instruction::Zero { form: Form::of(carrier) }, &[]));
        }
        let everything = InstructionSet::full(self.problem.target());
        let lookups = plan_lookups(self.problem.instructions(), lengths, &registers);
        // Nothing but a lookup is sure to scale.
        let scaling =
            || plan_lookups(&everything, lengths, &registers).filter(|_| lengths.len() > 1);
        let vector = match lookups.or_else(scaling) {
            Some(lookups) => self.look_up(lookups)?,
            None if is_sve(self.problem.target()) => self.select_lanes(&lanes, lane_bytes)?,
            None => self.insert_lanes(&lanes, lane_bytes),
        };
        Some(match carrier {
            Carrier::Predicate => self.steps.push(Instruction::Cmpne {}, &[vector]),
            _ => vector,
        })
    }

    fn look_up(&mut self, lookups: Vec<(Op, &[usize])>) -> Option<Value> {
        lookups.into_iter().fold(None, |kept, (op, tables)| {
            let tables = tables.iter().map(|&register| self.source(register));
            let args: Vec<Value> = kept.into_iter().chain(tables).collect();
            Some(self.steps.push(op, &args))
        })
    }

    /// The register and the lane that hold a source byte.
    fn place(&mut self, index: u32, lane_bytes: usize) -> (Value, u8) {
        let width = self.problem.target().register_bytes();
        (self.source(index as usize / width), (index as usize % width / lane_bytes) as u8)
    }

    /// Starts from the source register that has the most lanes in place.
    fn insert_lanes(&mut self, lanes: &[Byte], lane_bytes: usize) -> Value {
        let bits = lane_bytes as u8 * 8;
        let missing = |register: usize| {
            let held = move |lane: usize| {
                Byte::Source(((register * lanes.len() + lane) * lane_bytes) as u32)
            };
            (0..lanes.len())
                .filter(move |&lane| lanes[lane] != Byte::Any && lanes[lane] != held(lane))
        };
        let registers = 0..self.problem.source_registers;
        let start = registers.min_by_key(|&register| missing(register).count()).unwrap_or(0);
        missing(start).fold(Value::Input(start), |so_far, to| match lanes[to] {
            Byte::Source(index) => {
                let (source, from) = self.place(index, lane_bytes);
                self.steps.push(Instruction::Ins { bits, to: to as u8, from }, &[so_far, source])
            }
            _ => self.steps.push(Instruction::InsZero { bits, lane: to as u8 }, &[so_far]),
        })
    }

    fn select_lanes(&mut self, lanes: &[Byte], lane_bytes: usize) -> Option<Value> {
        let (target, bits) = (self.problem.target(), lane_bytes as u8 * 8);
        let (mut composed, mut filled) = (None, 0);
        for &lane in lanes.iter().collect::<BTreeSet<_>>() {
            let spread = match lane {
                Byte::Source(index) => {
                    let (source, lane) = self.place(index, lane_bytes);
                    self.steps.push(Instruction::Dup { bits, lane, form: Form::Full }, &[source])
                }
                Byte::Zero => self.steps.push(Instruction::Zero { form: Form::Full }, &[]),
                _ => continue,
            };
            let takers =
                (0..target.register_bytes()).filter(|byte| lanes[byte / lane_bytes] == lane);
            let taken: u64 = takers.map(|byte| 1 << byte).sum();
            let select = constants::select(target, Carrier::Vector, filled, taken)?;
            composed =
                Some(composed.map_or(spread, |so_far| self.steps.push(select, &[so_far, spread])));
            filled |= taken;
        }
        composed
    }
}

/// One `tbl`, then a `tbx` for each further group of registers, if the set has them.
fn plan_lookups<'r>(
    set: &InstructionSet,
    lengths: &[&[Byte]],
    mut registers: &'r [usize],
) -> Option<Vec<(Op, &'r [usize])>> {
    let mut lookups = Vec::new();
    while !registers.is_empty() {
        let merging = !lookups.is_empty();
        let most = constants::most_tables(set.target(), merging).min(registers.len());
        let (op, tables) = (1..=most).rev().find_map(|count| {
            let tables = &registers[..count];
            let indices = lengths
                .iter()
                .flat_map(|bytes| bytes.iter().map(|&byte| index(byte, tables, bytes.len())));
            Some((set.lookup(count, merging, &indices.collect::<Vec<_>>())?, tables))
        })?;
        registers = &registers[tables.len()..];
        lookups.push((op, tables));
    }
    Some(lookups)
}

fn register(byte: Byte, width: usize) -> Option<usize> {
    if let Byte::Source(index) = byte { Some(index as usize / width) } else { None }
}

/// The index that fetches `byte` from those registers, or is out of range if they lack it.
fn index(byte: Byte, tables: &[usize], width: usize) -> Option<u8> {
    match byte {
        Byte::Source(index) => {
            let table = tables.iter().position(|&register| register == index as usize / width);
            Some(table.map_or(OUTSIDE, |table| (table * width + index as usize % width) as u8))
        }
        Byte::Zero => Some(OUTSIDE),
        _ => None,
    }
}

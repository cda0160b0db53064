//! Lowers loops to one leaf function, with the sources end to end at `p1` and the results at `p0`.
//!
//! Addresses that step together share a pointer. Where each pointer is on the first trip is known
//! here, so none has to keep the start of its area.

use std::ops::Range;

use lanewright_ir::{Address, Bundle, Circuit, Cost, Loops, Nest, Problem, canonical_name};

use super::machine::GATHER_POINTER;
use super::run_time::RunTimeCode;

use super::convention::{Convention, bytes_in_memory};
use super::encoding::{Style, smallest_load};
use super::frame;
use super::listing::Names;
use super::lower::Lowering;
use super::machine::{
    Generation, MachineOp, Operand, POINTERS, RESULT_POINTER, Register, SCRATCH_POINTER,
    SOURCE_POINTER, Unit,
};
use super::memory::Memory;
use super::scalars::Leftovers;
use super::timeline::Timeline;

/// Bundles that run straight through.
#[derive(Clone, Debug)]
pub struct Block {
    /// A block that is jumped to has one.
    pub label: Option<String>,
    pub bundles: Vec<Bundle>,
}

/// The function called `name` whose `cycles` and `bytes` [`Loops::cost`] reports on AIE.
pub fn schedule_loops(loops: &Loops, bodies: &[&Circuit], name: &str) -> Vec<Block> {
    let question = &loops.nests()[0].body;
    let names = Names::new(question, Convention::at(question.problem(), &[], &[]), name);
    let block = |(number, run): (usize, Run)| Block {
        label: run.is_target.then(|| names.label(number)),
        bundles: names.bundles(run.timeline),
    };
    LoopCode::new(loops, bodies, Style::Lanewright)
        .runs
        .into_iter()
        .enumerate()
        .map(block)
        .collect()
}

/// A block under construction.
struct Run {
    timeline: Timeline,
    trips: usize,
    is_target: bool,
}

/// A load or a store, in bytes from where the function's `pointer` starts.
#[derive(Clone)]
struct Access {
    pointer: u32,
    offset: i32,
    /// One for each loop around it, outermost first.
    steps: Vec<i32>,
}

/// A nest's body, and its accesses: one for each source, then one for each result.
struct Body<'a> {
    problem: &'a Problem,
    circuit: &'a Circuit,
    accesses: Vec<Access>,
}

/// The accesses that share a pointer, by the lowest of them.
struct Cursor {
    register: u32,
    lowest: Access,
}

pub(super) struct LoopCode {
    generation: Generation,
    style: Style,
    runs: Vec<Run>,
    memory: Memory,
    leftovers: Leftovers,
    constants: u32,
    scalar_registers: u32,
    /// The run-time parameters, which stay in the first registers.
    parameters: u32,
    /// The first pointer that a cursor may take.
    first_spare: u32,
}

impl LoopCode {
    pub(super) fn new(loops: &Loops, bodies: &[&Circuit], style: Style) -> Self {
        let generation = loops.nests()[0].body.target().into();
        let spilled = |(nest, circuit): (&Nest, &&Circuit)| {
            RunTimeCode::new(nest.body.problem(), circuit).spilled_bytes
        };
        let gathered = loops.nests().iter().zip(bodies).map(spilled).max().unwrap_or(0);
        let mut code = Self {
            generation,
            style,
            runs: Vec::new(),
            memory: Memory::new(generation),
            leftovers: Leftovers::default(),
            constants: 0,
            scalar_registers: 0,
            parameters: loops.parameters().len() as u32,
            first_spare: if gathered > 0 { GATHER_POINTER } else { SCRATCH_POINTER } + 1,
        };
        code.begin(1, false);
        let (timeline, memory) = code.timeline();
        memory.reserve_for_gathers(timeline, gathered);
        for (nest, circuit) in loops.nests().iter().zip(bodies) {
            let accesses = accesses(loops, nest);
            let (mut problem, circuit) =
                (nest.body.problem().clone(), &numbered(loops, nest, circuit));
            // A limit cuts the constants' registers short, and parameters take the first of them.
            if code.parameters > 0 {
                problem.limits.scalar_registers = None;
            }
            code.nest(&nest.counts, &Body { problem: &problem, circuit, accesses });
        }
        let mut last = code.runs.pop().expect("there is always a block");
        frame::release(&mut last.timeline, code.memory.stack_bytes());
        let timeline =
            last.timeline.finish().expect("a return that is added last comes late enough");
        code.runs.push(Run { timeline, ..last });
        frame::reserve(&mut code.runs[0].timeline, code.memory.stack_bytes());
        code
    }

    /// Corrects the sum of the bodies' costs.
    pub(super) fn cost(&self, sum: Cost) -> Cost {
        let cycles = |run: &Run| (run.trips * run.timeline.bundle_sizes().len()) as u32;
        Cost {
            constants: self.constants,
            cycles: self.runs.iter().map(cycles).sum(),
            bytes: self.runs.iter().flat_map(|run| run.timeline.bundle_sizes()).sum(),
            scalar_registers: sum.scalar_registers.max(self.scalar_registers),
            stack_bytes: self.memory.stack_bytes(),
            ..sum
        }
    }

    /// One for each depth of loop: the registers that constants are the least likely to want.
    fn counters(&self) -> Range<u32> {
        if self.generation == Generation::Aie2 { 8..12 } else { 20..24 }
    }

    fn timeline(&mut self) -> (&mut Timeline, &mut Memory) {
        let run = self.runs.last_mut().expect("there is always a block");
        (&mut run.timeline, &mut self.memory)
    }

    fn begin(&mut self, trips: usize, is_target: bool) {
        self.runs.push(Run { timeline: Timeline::new(self.generation, 0), trips, is_target });
    }

    /// Unrolls outer loops for as long as there are too few counters or pointers.
    fn nest(&mut self, counts: &[usize], body: &Body) {
        match cursors(&body.accesses, self.first_spare)
            .filter(|_| counts.len() <= self.counters().len())
        {
            Some(cursors) => self.rolled(counts, body, &cursors),
            None => {
                for trip in 0..counts[0] as i32 {
                    let on_trip = |access: &Access| Access {
                        pointer: access.pointer,
                        offset: access.offset + trip * access.steps[0],
                        steps: access.steps[1..].to_vec(),
                    };
                    let accesses = body.accesses.iter().map(on_trip).collect();
                    self.nest(&counts[1..], &Body { accesses, ..*body });
                }
            }
        }
    }

    fn rolled(&mut self, counts: &[usize], body: &Body, cursors: &[Cursor]) {
        let address = |access: &Access| {
            let cursor = cursors.iter().find(|cursor| cursor.lowest.moves_with(access));
            Operand::Address(cursor.expect("each access has a cursor").register, access.offset)
        };
        let addresses = Vec::from_iter(body.accesses.iter().map(address));
        let (sources, results) = addresses.split_at(body.problem.source_registers);
        let convention = Convention::at(body.problem, sources, results);
        let lowering = Lowering::new(convention, body.circuit, self.style)
            .sparing(self.counters())
            .sparing(0..self.parameters);

        let leftovers = self.leftovers;
        // Run-time code takes any register to compute in.
        let may_hoist = !counts.is_empty()
            && self.style == Style::Lanewright
            && body.problem.run_time().is_none();
        let (timeline, memory) = self.timeline();
        for Cursor { register, lowest } in cursors.iter().rev().filter(|_| !counts.is_empty()) {
            if *register != lowest.pointer {
                let operands = [*register, lowest.pointer].map(Register::Pointer);
                timeline.hoist(MachineOp::new("mov", Unit::Move, &operands.map(Operand::Whole)));
                memory.moved[*register as usize] = memory.moved[lowest.pointer as usize];
            }
            memory.point(timeline, *register, lowest.offset);
        }
        let hoisted = may_hoist.then(|| lowering.hoist(timeline, &leftovers)).flatten();
        // A later trip would not find what the body has overwritten.
        let at_entry = if counts.is_empty() { leftovers } else { Leftovers::default() };
        let mut scalars = hoisted.clone().unwrap_or_else(|| lowering.scalars(&at_entry));
        let mut registers = 0;
        self.repeat(counts, 0, cursors, &mut |timeline, memory| {
            registers = lowering.trip(timeline, &mut scalars, memory);
            if hoisted.is_none() {
                scalars.restore(timeline);
            }
        });
        if hoisted.is_some() {
            scalars.restore(self.timeline().0);
        }
        self.leftovers = scalars.leftovers();
        self.constants += scalars.loads;
        self.scalar_registers = self.scalar_registers.max(registers + self.parameters);
    }

    /// The loops from `depth` inward, and the body.
    fn repeat(
        &mut self,
        counts: &[usize],
        depth: usize,
        cursors: &[Cursor],
        trip: &mut dyn FnMut(&mut Timeline, &mut Memory),
    ) {
        let Some(&count) = counts.get(depth) else {
            let (timeline, memory) = self.timeline();
            return trip(timeline, memory);
        };
        let counter = Operand::scalar(self.counters().start + depth as u32);
        let (starts, outer_trips) = (self.memory.moved, counts[..depth].iter().product::<usize>());
        let (timeline, memory) = self.timeline();
        timeline.hoist(smallest_load(counter, count as i32));
        timeline.drain();
        memory.modifier = None;

        let label = Operand::Label(self.runs.len());
        self.begin(outer_trips * count, true);
        let decrement = [counter, counter, Operand::Immediate(-1)];
        self.timeline().0.hoist(MachineOp::new("add", Unit::Alu, &decrement));
        self.repeat(counts, depth + 1, cursors, trip);

        let (timeline, memory) = self.timeline();
        for Cursor { register, lowest } in cursors {
            let (start, step) = (starts[*register as usize], lowest.steps[depth]);
            memory.point(timeline, *register, start + step);
            memory.moved[*register as usize] = start + count as i32 * step;
        }
        timeline.close(MachineOp::new("jnz", Unit::Branch, &[counter, label]));
        self.begin(outer_trips, false);
    }
}

impl Access {
    fn moves_with(&self, other: &Self) -> bool {
        self.pointer == other.pointer && self.steps == other.steps
    }
}

/// A body's circuit, with its parameters numbered as the function's are.
fn numbered(loops: &Loops, nest: &Nest, circuit: &Circuit) -> Circuit {
    let (positions, mut circuit) = (loops.positions(nest), circuit.clone());
    for node in &mut circuit.nodes {
        if let Some(position) = node.op.amount().map(|amount| positions[amount.position()]) {
            node.op = node.op.with_parameter(canonical_name(position));
        }
    }
    circuit
}

fn accesses(loops: &Loops, nest: &Nest) -> Vec<Access> {
    let problem = nest.body.problem();
    let access = |address: &Address| {
        let (pointer, carrier) = match address.source {
            Some(_) => (SOURCE_POINTER, problem.source_carrier),
            None => (RESULT_POINTER, problem.result_carrier),
        };
        let before = loops.sources().registers.start(address.source.unwrap_or(0));
        let size = bytes_in_memory(carrier);
        let steps = address.steps.iter().map(|&step| step as i32 * size).collect();
        Access { pointer, offset: (before + address.register) as i32 * size, steps }
    };
    let loads = nest.body.source_map().iter().map(|input| &nest.loads[input.source]);
    loads.chain(&nest.stores).map(access).collect()
}

/// The first cursor of each area has the area's own pointer. `None` if there are too few others.
fn cursors(accesses: &[Access], first_spare: u32) -> Option<Vec<Cursor>> {
    let mut spare = first_spare..POINTERS;
    let mut cursors: Vec<Cursor> = Vec::new();
    for access in accesses {
        if let Some(cursor) = cursors.iter_mut().find(|cursor| cursor.lowest.moves_with(access)) {
            cursor.lowest.offset = cursor.lowest.offset.min(access.offset);
            continue;
        }
        let is_taken = cursors.iter().any(|cursor| cursor.register == access.pointer);
        let register = if is_taken { spare.next()? } else { access.pointer };
        cursors.push(Cursor { register, lowest: access.clone() });
    }
    Some(cursors)
}

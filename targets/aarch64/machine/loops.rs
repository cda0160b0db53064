//! The loop form: a pointer for each buffer and pace, a counter for each loop, and the constants
//! loaded once before them.

use lanewright_codegen::streams::{Stream, advance, stream, streams};
use std::collections::{BTreeMap, HashSet};

use lanewright_ir::{Address, Circuit, Limits, Loops, Nest};

use super::lowering::Lowering;
use super::masks::Masks;
use super::memory::Memory;
use super::pointers::{Pitch, Pointers, Variable};
use super::registers::{Content, File, Register};
use super::{Line, MachineCode, Passing, frame};
use crate::aarch64::Instruction;
use crate::aarch64::constants::Ptrue;
use crate::aarch64::timings::Timing;

/// How many vector registers may be given over to constants, if the body fits in the rest.
const HOISTED_VECTORS: [usize; 4] = [24, 16, 8, 0];
const HOISTED_PREDICATES: [usize; 3] = [1, 2, 3];
/// The local labels below this one are the tables'.
const FIRST_LABEL: usize = 2;

impl MachineCode {
    /// Lowers loops to a function that takes a pointer to each source, one to the results, and
    /// then any parameters.
    /// Each nest has a well-formed circuit over its loads.
    pub fn of_loops(loops: &Loops, bodies: &[Circuit]) -> Self {
        let (target, sources) = (loops.nests()[0].body.target(), loops.sources());
        let variables = |nest: &Nest| streams(nest, sources.count()).len() + nest.counts.len();
        let most = loops.nests().iter().map(variables).max().unwrap_or(0);
        let pointers = Pointers::new(sources.count() + 1, loops.parameters().len(), most);
        let (mut memory, mut lines, mut fits) = (Memory::default(), Vec::new(), pointers.fit());
        memory.is_scalable = loops.nests()[0].body.problem().is_scalable();
        for (nest, body) in loops.nests().iter().zip(bodies) {
            let walk = Walk::new(nest, sources.count(), &pointers);
            let parameter = |position| pointers.argument(sources.count() + 1 + position);
            let parameters = loops.positions(nest).into_iter().map(parameter).collect();
            let own =
                memory.for_nest(walk.places(&nest.loads), walk.places(&nest.stores), parameters);
            let lowering = walk.lower(body, &own);
            fits &= !lowering.registers.overflowed;
            lines.extend(lowering.hoisted);
            lines.extend(walk.around(lowering.lines, memory.pitch(walk.file(), target)));
            memory = lowering.memory;
        }
        let (lines, saved_bytes) = frame::enclose(target, lines, &[]);
        let (lines, stack_bytes) = (pointers.enclose(lines), saved_bytes + pointers.bytes);
        Self { lines, tables: memory.tables, passing: Passing::Memory, stack_bytes, fits }
    }
}

/// One nest's way through memory.
struct Walk<'a> {
    nest: &'a Nest,
    sources: usize,
    pointers: &'a Pointers,
    /// Each stream's pointer, and the register at which that starts.
    streams: BTreeMap<Stream<'a>, (Variable, usize)>,
    /// Outermost first.
    counters: Vec<Variable>,
}

impl<'a> Walk<'a> {
    fn new(nest: &'a Nest, sources: usize, pointers: &'a Pointers) -> Self {
        let depth = nest.counts.len();
        let counters = (0..depth).rev().map(|number| pointers.variable(number)).collect();
        let streams = (depth..).zip(streams(nest, sources));
        let streams = streams.map(|(n, (stream, start))| (stream, (pointers.variable(n), start)));
        Self { nest, sources, pointers, streams: streams.collect(), counters }
    }

    fn file(&self) -> File {
        File::of(self.nest.body.sources().carrier)
    }

    fn places(&self, addresses: &[Address]) -> Vec<(Variable, usize)> {
        let place = |address| {
            let stream = stream(address, self.sources);
            let still = (self.pointers.argument(stream.0), 0);
            let (pointer, start) = self.streams.get(&stream).copied().unwrap_or(still);
            (pointer, address.register - start)
        };
        addresses.iter().map(place).collect()
    }

    /// Hoists as many constants as leave the body enough registers.
    fn lower(&self, body: &Circuit, memory: &Memory) -> Lowering {
        let is_limited = self.nest.body.problem().limits() != Limits::default();
        // A lookup by computed indices takes whichever consecutive registers suit it.
        let may_hoist =
            !is_limited && !self.counters.is_empty() && self.nest.body.run_time().is_none();
        let masks = Masks::under(self.nest.body.problem().objective());
        let attempt = |vectors: usize| {
            let mut lowering =
                Lowering::new(self.nest.body.target(), self.file(), body, masks, &[]);
            lowering.memory = memory.clone();
            if vectors > 0 && may_hoist {
                let size = File::Vector.size();
                let vectors = size - vectors.min(vector_constants(body))..size;
                let predicates = HOISTED_PREDICATES.map(|number| File::Predicate.register(number));
                let vectors = vectors.map(|number| File::Vector.register(number));
                vectors.chain(predicates).for_each(|register| lowering.registers.reserve(register));
            }
            lowering.run(body, Passing::Memory);
            lowering
        };
        let [more @ .., none] = HOISTED_VECTORS;
        let fitting = more.into_iter().map(attempt).find(|lowering| !lowering.registers.overflowed);
        fitting.unwrap_or_else(|| attempt(none))
    }

    fn around(&self, body: Vec<Line>, pitch: Pitch) -> Vec<Line> {
        let counts = &self.nest.counts;
        let plain = |text| Line::new(text, Timing::ADDRESS, None, &[]);
        let mut lines = Vec::new();
        for (&(buffer, _), &(pointer, start)) in &self.streams {
            lines.extend(pointer.set_to_sum(self.pointers.argument(buffer), start as i64, pitch));
        }
        for (level, (counter, &count)) in self.counters.iter().zip(counts).enumerate() {
            lines.extend(counter.set(count));
            lines.push(Line { is_label: true, ..plain(format!("{}:", FIRST_LABEL + level)) });
        }
        lines.extend(body);
        for (level, counter) in self.counters.iter().enumerate().rev() {
            for (&(_, steps), &(pointer, _)) in &self.streams {
                lines.extend(pointer.set_to_sum(pointer, advance(steps, counts, level), pitch));
            }
            lines.extend(counter.count_down());
            lines.push(plain(format!("b.ne {}b", FIRST_LABEL + level)));
        }
        lines
    }
}

fn vector_constants(body: &Circuit) -> usize {
    use Instruction::{Bsl, Tbl, Tbx};
    let instructions = body.nodes.iter().map(|node| node.op.get::<Instruction>());
    let loading = instructions.filter(|known| matches!(known, Tbl(_) | Tbx(_) | Bsl { .. }));
    loading.collect::<HashSet<_>>().len()
}

impl Lowering {
    /// A register that is given this constant before the loops, while any is left for that.
    pub fn hoist(&mut self, content: &Content, file: File) -> Option<Register> {
        match content {
            // A `movi` is one of the body's ops.
            Content::Value(_) | Content::Mask(_) => return None,
            Content::Table(table) if table.lane_bits > 8 => {
                self.hoist(&Content::Ptrue(Ptrue::ALL), File::Predicate)?;
            }
            _ => {}
        }
        let register = self.registers.reserved_for(content, file)?;
        if !self.registers.holds(register, content) {
            let (body_length, base) = (self.lines.len(), self.memory.base.take());
            self.fill(register, content.clone());
            self.hoisted.extend(self.lines.drain(body_length..));
            self.memory.base = base;
        }
        Some(register)
    }
}

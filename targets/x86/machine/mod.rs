//! Turns a circuit into a leaf function for System V: registers, copies, spills, constants and all.
//!
//! Costs are read off this code and the assembly emitter prints it, so the two cannot disagree.

mod allocator;
mod line;
mod loops;
pub(super) mod step;

use std::collections::HashMap;

use lanewright_codegen::Passing;
use lanewright_ir::{Byte, Carrier, Circuit, Problem, Sources, Target};

use super::timings;
use allocator::Allocator;
use line::{ARGUMENTS, File, Pointer};
pub(super) use line::{Line, Memory, Register, TABLES_LABEL};
pub(super) use step::{Slot, assembly, sample, tied_operand};

/// Predicates always come through memory.
pub(super) fn most_arguments(carrier: Carrier) -> usize {
    if carrier == Carrier::Predicate { 0 } else { 8 }
}

/// Parameters follow any pointers.
fn parameter_registers(carrier: Carrier) -> impl Iterator<Item = Pointer> {
    let pointers = if most_arguments(carrier) == 0 { 2 } else { 0 };
    ARGUMENTS.into_iter().skip(pointers).map(Pointer::Register)
}

/// The names of the registers in which parameters arrive.
pub(super) fn parameter_places(carrier: Carrier) -> impl Iterator<Item = String> {
    parameter_registers(carrier).map(|register| register.low_half().replace('%', ""))
}

/// Constants in memory, each a whole register.
#[derive(Default)]
pub(super) struct Tables {
    pub all: Vec<Vec<u8>>,
    numbers: HashMap<Vec<u8>, usize>,
}

impl Tables {
    fn number(&mut self, mut bytes: Vec<u8>, target: Target) -> usize {
        bytes.resize(target.register_bytes(), 0);
        *self.numbers.entry(bytes).or_insert_with_key(|bytes| {
            self.all.push(bytes.clone());
            self.all.len() - 1
        })
    }
}

pub(super) struct MachineCode {
    target: Target,
    passing: Passing,
    file: File,
    pub lines: Vec<Line>,
    /// What frees the stack and returns.
    pub ending: Vec<Line>,
    pub tables: Tables,
    pub stack_bytes: usize,
    /// The registers that hold results when it returns.
    results: Vec<Register>,
}

impl MachineCode {
    /// Lowers a well-formed circuit for the problem, which reads those sources.
    pub fn new(problem: &Problem, sources: &Sources, circuit: &Circuit) -> Self {
        let passing =
            Passing::within(most_arguments(sources.carrier), sources, circuit.outputs.len());
        let (target, mut tables) = (problem.target(), Tables::default());
        let mut allocator = Allocator::new(target, sources.carrier, circuit, &mut tables, 0);
        let mut results = Vec::new();
        match passing {
            Passing::Registers => {
                let is_wanted = |bytes: &[Byte]| {
                    problem.run_time().is_some() || bytes.iter().any(|&byte| byte != Byte::Any)
                };
                let wanted = (0..circuit.outputs.len())
                    .filter(|&at| problem.results().nth(at).is_none_or(is_wanted));
                results = wanted.map(Register::vector).collect();
                allocator.run_in_registers(&results);
            }
            Passing::Memory => {
                allocator.run_in_memory(&|at| (Pointer::Register(ARGUMENTS[0]), at), &|at| {
                    (Pointer::Register(ARGUMENTS[1]), at)
                });
            }
        }
        let (lines, stack_bytes) = (allocator.lines, allocator.stack_bytes);
        let code = Self {
            target,
            passing,
            file: File::of(sources.carrier),
            lines,
            ending: Vec::new(),
            tables,
            stack_bytes,
            results,
        };
        code.framed()
    }

    fn framed(mut self) -> Self {
        if self.stack_bytes > 0 {
            self.lines
                .insert(0, Line::add("subq", self.stack_bytes as i64, Pointer::Register("rsp")));
            self.ending.push(Line::add("addq", self.stack_bytes as i64, Pointer::Register("rsp")));
        }
        if self.passing == Passing::Memory && self.target.register_bytes() > 16 {
            self.ending.push(Line::scalar("vzeroupper".to_owned(), 3));
        }
        self.ending.push(Line::scalar("ret".to_owned(), 1));
        self
    }

    /// Where that register of the sources, which are buffer 0, or of the results is.
    pub fn place(&self, buffer: usize, number: usize) -> String {
        match self.passing {
            Passing::Registers => {
                Register::vector(number).name(self.target.register_bytes())[1..].to_owned()
            }
            Passing::Memory => {
                format!("{}(%{})", number * self.file.bytes(self.target), ARGUMENTS[buffer])
            }
        }
    }

    pub fn bytes(&self) -> u32 {
        let code: u32 =
            self.lines.iter().chain(&self.ending).map(|line| line.bytes(self.target)).sum();
        code + (self.tables.all.len() * self.target.register_bytes()) as u32
    }

    /// The tables, and the write masks that it sets up.
    pub fn constants(&self) -> u32 {
        (self.tables.all.len()
            + self.lines.iter().filter(|line| matches!(line, Line::SetMask { .. })).count())
            as u32
    }

    /// The cycle in which each line before the ending starts, and the cycle by which it has finished.
    /// A line waits only for its dispatch and its operands, as on a core that runs out of order.
    pub fn times(&self) -> Vec<(u32, u32)> {
        let (mut ready, width) = ([[0; 32]; 2], timings::core(self.target).dispatch_width);
        let time = |(index, line): (u32, &Line)| {
            let start = line
                .reads()
                .map(|it| ready[it.file as usize][it.number])
                .fold(index / width, u32::max);
            let end = start + line.timing(self.target).latency.max(1);
            line.writes().inspect(|it| ready[it.file as usize][it.number] = end);
            (start, end)
        };
        (0..).zip(&self.lines).map(time).collect()
    }

    /// The most vector registers that are live at once, and the most mask registers. A value on the
    /// stack counts as the register that it lacks.
    pub fn live_registers(&self) -> [u32; 2] {
        let mut live = [self.results.iter().map(|it| 1u32 << it.number).sum(), 0];
        let mut most = live.map(u32::count_ones);
        for line in self.lines.iter().rev() {
            line.writes().inspect(|it| live[it.file as usize] &= !(1 << it.number));
            line.reads().for_each(|it| live[it.file as usize] |= 1 << it.number);
            most = [0, 1].map(|file| most[file].max(live[file].count_ones()));
        }
        [most[0] + (self.stack_bytes / self.target.register_bytes()) as u32, most[1]]
    }
}

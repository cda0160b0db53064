//! Turns a circuit into a leaf function: registers, copies, constants and all.
//!
//! Costs are read off this code and the assembly emitter prints it, so the two cannot disagree.

mod frame;
mod loops;
mod lowering;
mod masks;
mod memory;
mod operands;
mod pointers;
mod registers;
mod run_time;

mod timing;

use lanewright_codegen::Passing;
use std::collections::BTreeSet;

use lanewright_ir::{Byte, Carrier, Circuit, Problem, Sources, Target};

use super::timings::Timing;
use masks::Masks;
use registers::{File, Register};

/// How many registers of that carrier the calling convention passes each way.
pub fn most_arguments(carrier: Carrier) -> usize {
    File::of(carrier).arguments()
}

/// One machine instruction.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub text: String,
    /// The circuit's node that it is an op of, unless it is a copy, a load or a `ptrue`.
    pub node: Option<usize>,
    is_label: bool,
    reads: Vec<Register>,
    writes: Option<Register>,
    pub timing: Timing,
}

impl Line {
    fn new(text: String, timing: Timing, writes: Option<Register>, reads: &[Register]) -> Self {
        Self { text, node: None, is_label: false, reads: reads.to_vec(), writes, timing }
    }
}

/// A leaf function in GNU syntax.
#[derive(Clone, Debug)]
pub struct MachineCode {
    pub(super) lines: Vec<Line>,
    pub(super) tables: Vec<Vec<u8>>,
    pub(super) passing: Passing,
    pub(super) stack_bytes: usize,
    fits: bool,
}

impl MachineCode {
    /// The local label at which its lines expect its tables.
    pub const TABLES_LABEL: &str = "1";

    /// Lowers a well-formed circuit for the problem, which reads those sources.
    pub fn new(problem: &Problem, sources: &Sources, circuit: &Circuit) -> Self {
        let is_wanted = |result: usize| {
            let lengths = [problem].into_iter().chain(problem.longer());
            let mut bytes = lengths.filter_map(|length| length.results().nth(result)).flatten();
            problem.run_time().is_some() || bytes.any(|&byte| byte != Byte::Any)
        };
        let masks = Masks::under(problem.objective());
        lowering::lower(problem.target(), sources, circuit, masks, is_wanted)
    }

    /// Its instructions and labels, down to the return.
    pub fn text(&self) -> String {
        let indented =
            |line: &Line| format!("{}{}\n", if line.is_label { "" } else { "\t" }, line.text);
        self.lines.iter().map(indented).collect()
    }

    /// The constants that follow the code, end to end.
    pub fn tables(&self) -> &[Vec<u8>] {
        &self.tables
    }

    /// False if it needs more registers than the target has; its lines are then no use.
    pub fn fits(&self) -> bool {
        self.fits
    }

    pub(super) fn bytes(&self) -> usize {
        4 * self.lines.iter().filter(|line| !line.is_label).count()
            + self.tables.iter().map(Vec::len).sum::<usize>()
    }

    /// The most vector registers that are live at once, and the most of the other kinds.
    pub(super) fn live_registers(&self) -> (usize, usize) {
        let (mut live, mut vectors, mut others) = (BTreeSet::new(), 0, 0);
        for line in self.lines.iter().rev() {
            if let Some(written) = &line.writes {
                live.remove(written);
            }
            // Pointers to the caller's buffers hold no constant, and a limit must not depend on them.
            let is_counted = |register: &Register| {
                self.passing == Passing::Registers || !memory::is_pointer(*register)
            };
            live.extend(line.reads.iter().copied().filter(is_counted));
            let count = live.iter().filter(|register| register.file == File::Vector).count();
            (vectors, others) = (vectors.max(count), others.max(live.len() - count));
        }
        (vectors, others)
    }
}

/// The name of argument register `number` of that carrier.
pub(super) fn argument_name(target: Target, carrier: Carrier, number: usize) -> String {
    Register { file: File::of(carrier), number }.name(target)
}

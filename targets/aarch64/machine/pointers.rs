//! Pointers and counters, which live in general registers until those run out.

use std::ops::Range;

use super::Line;
use super::registers::{File, Register};
use crate::aarch64::timings::Timing;

const ARGUMENT_REGISTERS: usize = 8;
/// Scratch registers that no other part of a function uses.
const SCRATCH: Range<usize> = 10..17;
/// Holds a variable from the stack, or a far address, for one instruction.
pub(super) const TEMPORARY: Register = Register { file: File::Scalar, number: 9 };
/// Points at a table.
pub(super) const TABLES: Register = Register { file: File::Scalar, number: 8 };
/// Holds a run-time amount, and is then no scratch register.
pub(super) const AMOUNT: Register = Register { file: File::Scalar, number: 10 };
/// Points at the variables on the stack, above which lie the arguments there.
const FRAME: Register = Register { file: File::Scalar, number: 17 };
/// How far past its base a load of 8 bytes reaches.
const FRAME_REACH: usize = 8 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variable {
    /// The number of a general register.
    Register(usize),
    /// An offset from [`FRAME`].
    Stack(usize),
}

fn arithmetic(text: String, writes: Register, reads: &[Register]) -> Line {
    Line::new(text, Timing::ADDRESS, Some(writes), reads)
}

/// How far apart the registers in a buffer lie.
#[derive(Clone, Copy)]
pub(super) enum Pitch {
    Bytes(i64),
    /// The size of a register of that file, whatever the vector length.
    Scalable(File),
}

impl Pitch {
    /// Moves a pointer by so many registers. Gives the register that then has it. A long way at an
    /// unknown length overwrites [`TABLES`].
    pub fn add(
        self,
        lines: &mut Vec<Line>,
        to: Register,
        mut from: Register,
        registers: i64,
    ) -> Register {
        let file = match self {
            Self::Bytes(bytes) => return add(lines, to, from, registers * bytes),
            Self::Scalable(_) if registers == 0 => return from,
            Self::Scalable(file) => file,
        };
        let (short, scale) = if file == File::Vector { ("addvl", 3) } else { ("addpl", 0) };
        if (-32..32).contains(&registers) {
            let text = format!("{short} x{}, x{}, #{registers}", to.number, from.number);
            lines.push(arithmetic(text, to, &[from]));
            return to;
        }
        let mnemonic = if registers < 0 { "sub" } else { "add" };
        let digits = (0..16).step_by(4).map(|shift| (shift, registers.abs() >> shift & 15));
        for (shift, digit) in digits.filter(|&(_, digit)| digit > 0) {
            let count = format!("cntd x{}, all, mul #{digit}", TABLES.number);
            let operands = format!("x{}, x{}, x{}", to.number, from.number, TABLES.number);
            let sum = format!("{mnemonic} {operands}, lsl #{}", shift + scale);
            lines.extend([arithmetic(count, TABLES, &[]), arithmetic(sum, to, &[from, TABLES])]);
            from = to;
        }
        from
    }
}

/// Adds an amount of under 2^24, in halves of 12 bits. Gives the register that has the sum.
fn add(lines: &mut Vec<Line>, to: Register, mut from: Register, amount: i64) -> Register {
    let (mnemonic, size) = (if amount < 0 { "sub" } else { "add" }, amount.abs());
    for part in [size & !0xfff, size & 0xfff].into_iter().filter(|&part| part > 0) {
        let text = format!("{mnemonic} x{}, x{}, #{part}", to.number, from.number);
        lines.push(arithmetic(text, to, &[from]));
        from = to;
    }
    from
}

impl Variable {
    /// The register that it is worked on in.
    fn register(self) -> Register {
        if let Self::Register(number) = self { File::Scalar.register(number) } else { TEMPORARY }
    }

    pub fn read(self, lines: &mut Vec<Line>) -> Register {
        if let Self::Stack(offset) = self {
            let text = format!("ldr x{}, [x{}, #{offset}]", TEMPORARY.number, FRAME.number);
            lines.push(Line::new(text, Timing::LOAD, Some(TEMPORARY), &[FRAME]));
        }
        self.register()
    }

    fn written(self, from: Register, mut lines: Vec<Line>) -> Vec<Line> {
        match self {
            Self::Register(number) if number == from.number => {}
            Self::Register(number) => {
                let text = format!("mov x{number}, x{}", from.number);
                lines.push(arithmetic(text, self.register(), &[from]));
            }
            Self::Stack(offset) => {
                let text = format!("str x{}, [x{}, #{offset}]", from.number, FRAME.number);
                lines.push(Line::new(text, Timing::STORE, None, &[from, FRAME]));
            }
        }
        lines
    }

    /// For a count of under 2^16.
    pub fn set(self, count: usize) -> Vec<Line> {
        let register = self.register();
        let line = arithmetic(format!("mov x{}, #{count}", register.number), register, &[]);
        self.written(register, vec![line])
    }

    pub fn set_to_sum(self, other: Self, registers: i64, pitch: Pitch) -> Vec<Line> {
        let mut lines = Vec::new();
        let from = other.read(&mut lines);
        let sum = pitch.add(&mut lines, self.register(), from, registers);
        self.written(sum, lines)
    }

    /// Leaves the flags saying whether it has reached zero.
    pub fn count_down(self) -> Vec<Line> {
        let mut lines = Vec::new();
        let register = self.read(&mut lines);
        lines.push(arithmetic(
            format!("subs x{0}, x{0}, #1", register.number),
            register,
            &[register],
        ));
        self.written(register, lines)
    }
}

/// Where a function keeps its pointer arguments and its own variables.
pub(super) struct Pointers {
    arguments: usize,
    free: Vec<usize>,
    /// Taken from the stack for variables.
    pub bytes: usize,
}

impl Pointers {
    pub fn new(pointers: usize, parameters: usize, variables: usize) -> Self {
        let arguments = pointers + parameters;
        let scratch = SCRATCH.filter(|&number| parameters == 0 || number != AMOUNT.number);
        let free: Vec<usize> = (arguments..ARGUMENT_REGISTERS).chain(scratch).collect();
        let bytes = (8 * variables.saturating_sub(free.len())).next_multiple_of(16);
        Self { arguments, free, bytes }
    }

    pub fn argument(&self, number: usize) -> Variable {
        let on_stack = |slot| Variable::Stack(self.bytes + 8 * slot);
        number.checked_sub(ARGUMENT_REGISTERS).map_or(Variable::Register(number), on_stack)
    }

    pub fn variable(&self, number: usize) -> Variable {
        let on_stack = || Variable::Stack(8 * (number - self.free.len()));
        self.free.get(number).map_or_else(on_stack, |&number| Variable::Register(number))
    }

    fn frame_bytes(&self) -> usize {
        self.bytes + 8 * self.arguments.saturating_sub(ARGUMENT_REGISTERS)
    }

    pub fn fit(&self) -> bool {
        self.frame_bytes() <= FRAME_REACH
    }

    /// Makes room on the stack for a function, which ends in its return.
    pub fn enclose(&self, mut function: Vec<Line>) -> Vec<Line> {
        if self.frame_bytes() == 0 {
            return function;
        }
        let adjust = |mnemonic: &'static str| {
            let parts = [self.bytes & !0xfff, self.bytes & 0xfff].into_iter().filter(|&n| n > 0);
            let text = move |part| format!("{mnemonic} sp, sp, #{part}");
            parts.map(move |part| Line::new(text(part), Timing::ADDRESS, None, &[]))
        };
        let (mark, ret) =
            (arithmetic(format!("mov x{}, sp", FRAME.number), FRAME, &[]), function.pop());
        adjust("sub").chain([mark]).chain(function).chain(adjust("add")).chain(ret).collect()
    }
}

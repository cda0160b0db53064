//! Brings the operands of a run-time step to registers.

use lanewright_ir::{Amount, Arithmetic, Value};

use super::Line;
use super::lowering::Lowering;
use super::registers::{Content, File, Register};

use crate::aarch64::timings::Timing;

use super::pointers::AMOUNT;

impl Lowering {
    /// Sends the indices in hand to a high register, since tables want the ones next to the sources.
    pub fn keep_clear_of_tables(&mut self) {
        let registers = (0..File::Vector.size()).rev().map(|number| File::Vector.register(number));
        let mut unsaved = registers.take_while(|register| !register.is_callee_saved(self.target));
        if let Some(register) = unsaved.find(|&register| self.registers.is_free(register)) {
            self.hints.entry(Value::Node(self.now)).or_insert(register);
        }
    }

    /// The scalar register that holds an amount.
    pub fn amount(&mut self, amount: &Amount, bits: u8) -> Register {
        let mut from = self.memory.parameter(amount.position()).read(&mut self.lines);
        let spelt = amount.steps().map(|(operation, constant)| match operation {
            Arithmetic::ShiftLeft => ("lsl", constant),
            Arithmetic::Add if constant < 0 => ("sub", -constant),
            Arithmetic::Add => ("add", constant),
            Arithmetic::And => ("and", constant),
        });
        let mut steps = Vec::from_iter(spelt);
        if steps.is_empty() && bits == 64 {
            // The caller need not have cleared the register's upper half.
            steps.push(("add", 0));
        }
        for (mnemonic, constant) in steps {
            let text = format!("{mnemonic} w{}, w{}, #{constant}", AMOUNT.number, from.number);
            self.lines.push(Line::new(text, Timing::SCALAR, Some(AMOUNT), &[from]));
            from = AMOUNT;
        }
        from
    }

    /// Pins consecutive registers that hold these values in this order, as indices that are
    /// computed cannot be renumbered.
    pub fn fill_in_order(&mut self, values: &[Value]) -> Vec<Register> {
        let window = |first: usize| (first..).map(|at| File::Vector.register(at)).zip(values);
        let lines = |(register, &value): (Register, &Value)| {
            let (unsaved, ..) = self.registers.reluctance(register);
            match self.registers.holds(register, &Content::Value(value)) {
                true => 0,
                false => {
                    1 + usize::from(!self.registers.is_free(register)) + 2 * usize::from(unsaved)
                }
            }
        };
        let firsts = 0..=File::Vector.size() - values.len();
        let first =
            firsts.min_by_key(|&first| window(first).map(lines).sum::<usize>()).unwrap_or(0);
        let pinned =
            Vec::from_iter(window(first).map(|(register, _)| self.registers.pin(register)));
        for (register, &value) in window(first) {
            if !self.registers.holds(register, &Content::Value(value)) {
                self.vacate(register);
                self.fill(register, Content::Value(value));
            }
        }
        pinned
    }
}

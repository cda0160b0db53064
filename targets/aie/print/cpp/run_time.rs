//! The steps that take run-time operands, in C++.

use lanewright_codegen::parameters;
use lanewright_ir::{Carrier, Operation};

use super::{Cpp, Expression, WORDS, lanes_type};
use crate::aie::Instruction;

impl Cpp<'_> {
    pub(super) fn run_time_step(
        &mut self,
        id: &str,
        op: &Instruction,
        args: &[Expression],
    ) -> Expression {
        let amount =
            op.amount().map(|amount| amount.expression(&parameters::spelt(&amount.parameter)));
        let amount = amount.unwrap_or_default();
        let pair = |of: &str| format!("{}, {}", args[0].cast(of), args[1].cast(of));
        let (type_name, text) = match *op {
            Instruction::ShiftBy { .. } => {
                (WORDS, format!("shift_bytes({}, {amount})", pair(WORDS)))
            }
            Instruction::SelectIf { .. } => (
                lanes_type(16),
                format!("sel({}, ({amount}) != 0 ? ~0u : 0u)", pair(lanes_type(16))),
            ),
            Instruction::BroadcastBy { bits, .. } => {
                (lanes_type(bits), super::broadcast(self.question.target(), &args[0], bits, amount))
            }
            Instruction::LoadLane { bits, lane, table_lanes } => {
                return self.load_lane(id, args, bits, lane.into(), table_lanes);
            }
            _ => unreachable!("{op:?} takes no run-time operand on AIE"),
        };
        let value = Expression { text, type_name: type_name.into(), carrier: Carrier::Vector };
        self.define(id, value)
    }

    /// An array of those registers, which the compiler keeps in memory. It is defined once.
    fn spill(&mut self, registers: &[Expression], type_name: &str) -> String {
        let names = Vec::from_iter(registers.iter().map(|register| register.text.as_str()));
        let name = format!("{}_as_{type_name}", names.join("_"));
        let values = Vec::from_iter(registers.iter().map(|register| register.cast(type_name)));
        let definition = format!("const {type_name} {name}[] = {{{}}};", values.join(", "));
        if !self.body.contains(&definition) {
            self.line(&definition);
        }
        name
    }

    fn load_lane(
        &mut self,
        id: &str,
        args: &[Expression],
        bits: u8,
        lane: usize,
        table_lanes: u16,
    ) -> Expression {
        let (type_name, each) = (lanes_type(bits), 512 / usize::from(bits.min(32)));
        let table = self.spill(&args[2..], type_name);
        let indices = format!("{}[0]", self.spill(&args[1..2], type_name));
        let index = match bits {
            16 => format!("(unsigned short){indices}[{lane}]"),
            64 => format!("{indices}[{}] != 0 ? -1 : {indices}[{}]", 2 * lane + 1, 2 * lane),
            _ => format!("{indices}[{lane}]"),
        };
        self.line(&format!("const unsigned {id}_index = {index};"));
        self.line(&format!("{type_name} {id} = {};", args[0].cast(type_name)));
        let words = match bits {
            64 => [0, 1].map(|at| (2 * lane + at, format!("(2 * {id}_index + {at})"))).into(),
            _ => vec![(lane, format!("{id}_index"))],
        };
        for (to, from) in words {
            let word = format!("{table}[{from} / {each}][{from} % {each}]");
            self.line(&format!("{id}[{to}] = {id}_index < {table_lanes} ? {word} : 0;"));
        }
        Expression { text: id.to_owned(), type_name: type_name.into(), carrier: Carrier::Vector }
    }
}

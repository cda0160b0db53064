//! What the rest of lanewright asks of an instruction, answered from its row.

use lanewright_ir::{Amount, Carrier, Label, Operation, Pick, Target};
use strum::EnumMessage;

use super::instruction::Form;
use super::instruction::Instruction::{self, *};
use super::row::Slot;
use super::{catalogue, is_sve, semantics};

// NEON's row and SVE's agree on an instruction's form and on its carriers.
impl Instruction {
    pub fn form(&self) -> Form {
        self.row(false).form
    }

    pub fn operands(&self) -> &'static [Carrier] {
        let row = self.row(false);
        let carriers = match row.operands {
            [_, ..] if row.carrier(Slot::Operand(0)) == Carrier::Predicate => {
                &[Carrier::Predicate; 6]
            }
            _ => &[Carrier::Vector; 6],
        };
        &carriers[..row.operands.len()]
    }
}

impl Operation for Instruction {
    fn name(&self) -> &'static str {
        self.into()
    }

    fn summary(&self) -> &'static str {
        self.get_documentation().expect("every instruction is documented")
    }

    fn check(&self, target: Target) -> Result<(), String> {
        catalogue::check(self, target)
    }

    fn needs(&self) -> Vec<String> {
        Vec::from_iter(catalogue::name(self))
    }

    fn operand_carriers(&self, _: usize) -> &'static [Carrier] {
        self.operands()
    }

    fn result_carrier(&self) -> Carrier {
        self.row(false).carrier(Slot::Result)
    }

    fn picks(&self, target: Target, _: usize) -> Option<Vec<Pick>> {
        let (row, width) = (self.row(is_sve(target)), target.register_bytes());
        (0..width).map(|at| row.pick(width, at)).collect()
    }

    fn compute(&self, target: Target, args: &[&[Label]], amount: u32) -> Vec<Label> {
        let width = target.register_bytes();
        semantics::compute(self, args, amount.into(), width)
            .unwrap_or_else(|| vec![Label::Unknown; width])
    }

    fn describe(&self, _: Target) -> String {
        match self {
            Index { bits, start, step } => format!("bits {bits}, start {start}, step {step}"),
            _ => self.fields_in_words(),
        }
    }

    fn amount(&self) -> Option<&Amount> {
        if let Index { start, .. } = self { Some(start) } else { None }
    }

    fn amount_mut(&mut self) -> Option<&mut Amount> {
        if let Index { start, .. } = self { Some(start) } else { None }
    }

    fn is_run_time(&self) -> bool {
        matches!(self, Index { .. } | Sub(_) | Orr(_) | Uqshl { .. } | TblBy(_) | TbxBy(_))
    }
}

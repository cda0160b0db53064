//! The steps that take run-time operands, in Loom's Low IR.

use crate::aie::print::walk::StepPrinter;
use lanewright_codegen::{Function, parameters};
use lanewright_ir::{Amount, Arithmetic, Operation, SelectMask};

use super::Loom;
use crate::aie::Instruction;

/// The note for a function whose gathers stay in registers.
pub(super) fn note(function: &Function) -> Option<String> {
    let gathers = function
        .circuit
        .nodes
        .iter()
        .any(|node| matches!(node.op.get(), Instruction::LoadLane { .. }));
    gathers.then(|| "note: load_lane extracts from registers here, so its cost differs".to_owned())
}

impl Loom<'_> {
    pub(super) fn run_time_step(&mut self, id: &str, op: &Instruction, args: &[String]) -> String {
        let amount = op.amount().map(|amount| self.amount(amount)).unwrap_or_default();
        let instruction = match (op, args) {
            (Instruction::ShiftBy { .. }, [a, b]) => format!("vshift {a}, {b}, {amount}"),
            (Instruction::SelectIf { .. }, [a, b]) => {
                self.select_unless(format!("eqz {amount}"), a, b)
            }
            (Instruction::BroadcastBy { bits, .. }, [a]) => {
                format!(
                    "vbcst.{bits} {}",
                    self.shared(format!("vextract.{bits}.reg {a}, {amount}"))
                )
            }
            (&Instruction::LoadLane { bits, lane, table_lanes }, _) => {
                return self.load_lane(id, args, bits, lane.into(), table_lanes.into());
            }
            _ => unreachable!("{op:?} takes no run-time operand on AIE"),
        };
        self.define(id, &instruction)
    }

    fn with_constant(&mut self, mnemonic: &str, value: &str, constant: i32) -> String {
        let constant = self.scalar(constant);
        self.shared(format!("{mnemonic} {value}, {constant}"))
    }

    fn amount(&mut self, amount: &Amount) -> String {
        let parameter = format!("%{}", parameters::spelt(&amount.parameter));
        amount.steps().fold(parameter, |value, (operation, constant)| {
            let mnemonic = match operation {
                Arithmetic::ShiftLeft => "lshl",
                Arithmetic::Add => "add.rr",
                Arithmetic::And => "and",
            };
            self.with_constant(mnemonic, &value, constant)
        })
    }

    /// The instruction that gives `a` if the compare holds, and else `b`.
    fn select_unless(&mut self, compare: String, a: &str, b: &str) -> String {
        let holds = self.shared(compare);
        format!("vsel.32 {a}, {b}, {}", self.shared(format!("select.mask {holds}, -1")))
    }

    fn load_lane(&mut self, id: &str, args: &[String], bits: u8, lane: i32, limit: i32) -> String {
        let (unit, indices) = (bits.min(32), &args[1]);
        let (words, each) = (i32::from(bits / unit), 512 / i32::from(bits));
        let index = self.shared(format!("vextract.{unit}.imm {indices}, {}", words * lane));
        let mut outside = self.with_constant("geu", &index, limit);
        if words == 2 {
            let high = self.shared(format!("vextract.32.imm {indices}, {}", 2 * lane + 1));
            let high = self.shared(format!("nez {high}"));
            outside = self.shared(format!("or {outside}, {high}"));
        }
        let keep = self.with_constant("add.rr", &outside, -1);
        let holder = (1..).zip(&args[3..]).fold(args[2].clone(), |earlier, (number, register)| {
            let first = self.scalar(number * each);
            let select = self.select_unless(format!("ltu {index}, {first}"), &earlier, register);
            self.shared(select)
        });
        let mut place = self.with_constant("and", &index, each - 1);
        (0..words).fold(args[0].clone(), |so_far, word| {
            if words == 2 {
                place = self.with_constant(["lshl", "add.rr"][word as usize], &place, 1);
            }
            let value = self.shared(format!("vextract.{unit}.reg {holder}, {place}"));
            let value = self.shared(format!("and {value}, {keep}"));
            let spread = self.shared(format!("vbcst.{unit} {value}"));
            let select =
                Instruction::Select { bits: unit, mask: SelectMask(1 << (words * lane + word)) };
            let name = if word + 1 == words { id.to_owned() } else { format!("{id}_part") };
            self.step(&name, &select, &[so_far, spread])
        })
    }
}

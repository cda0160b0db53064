//! Prints a lowered function in the caller's registers.

use lanewright_ir::{Bundle, MachineInstruction, Question, Schedule};

use super::convention::{CARRIERS, Convention};
use super::machine::{Generation, MachineOp, Operand, Register};
use super::timeline::Timeline;

pub(super) fn schedule(
    question: &Question,
    convention: Convention,
    timeline: Timeline,
) -> Schedule {
    let (names, problem) = (Names::new(question, convention, ""), question.problem());
    let sources = (0..problem.source_registers).map(|input| convention.source(input));
    let results = (0..problem.results().len()).map(|register| convention.result(register));
    Schedule {
        sources: sources.map(|place| names.operand(place)).collect(),
        results: results.map(|place| names.operand(place)).collect(),
        bundles: names.bundles(timeline),
    }
}

/// The real register in each slot.
pub(super) struct Names<'a> {
    function: &'a str,
    generation: Generation,
    vectors: Vec<u32>,
    predicates: Vec<u32>,
    accumulators: Vec<u32>,
}

fn side(bit: u32) -> char {
    if bit & 1 == 0 { 'l' } else { 'h' }
}

impl<'a> Names<'a> {
    /// The name of the `function` keeps its labels apart from others in a file.
    pub(super) fn new(question: &Question, convention: Convention, function: &'a str) -> Self {
        let [vectors, predicates, accumulators] =
            CARRIERS.map(|carrier| convention.registers(question, carrier));
        Self { function, generation: question.target().into(), vectors, predicates, accumulators }
    }

    pub(super) fn label(&self, block: usize) -> String {
        format!(".L{}_{block}", self.function)
    }

    pub(super) fn bundles(&self, timeline: Timeline) -> Vec<Bundle> {
        let empty = |bytes| Bundle { bytes, instructions: Vec::new() };
        let mut bundles: Vec<Bundle> = timeline.bundle_sizes().map(empty).collect();
        let mut issued = timeline.issued;
        issued.extend(timeline.returns_at.map(|cycle| (cycle, MachineOp::ret())));
        issued.sort_by_key(|(cycle, instruction)| (*cycle, instruction.unit.slots()));
        for (cycle, instruction) in issued {
            bundles[cycle as usize].instructions.push(self.instruction(&instruction));
        }
        bundles
    }

    fn instruction(&self, instruction: &MachineOp) -> MachineInstruction {
        let operands: Vec<String> =
            instruction.operands().iter().map(|&operand| self.operand(operand)).collect();
        MachineInstruction {
            slot: instruction.unit.slot_name().to_owned(),
            text: format!("{} {}", instruction.mnemonic, operands.join(", ")),
            step: instruction.node.map(|node| format!("v{node}")),
        }
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Whole(register) => self.register(register),
            Operand::Half(Register::Accumulator(slot), half) => {
                let number = self.accumulators[slot as usize];
                format!("am{}{}{}", side(number), side(half), number / 2)
            }
            Operand::Half(register, half) => {
                self.register(register).replacen('x', &format!("w{}", side(half)), 1)
            }
            Operand::Pair(low) => format!("r{}:r{}", self.scalar(low + 1), self.scalar(low)),
            Operand::Immediate(value) => format!("#{value}"),
            Operand::Address(pointer, offset) => format!("[p{pointer}, #{offset}]"),
            Operand::Indexed(pointer, offset) => format!("[p{pointer}, dj{offset}]"),
            Operand::Moved(pointer) => format!("[p{pointer}]"),
            Operand::Label(block) => format!("#{}", self.label(block)),
            Operand::Fixed(name) => name.to_owned(),
        }
    }

    fn register(&self, register: Register) -> String {
        match register {
            Register::Vector(slot) => format!("x{}", self.vectors[slot as usize]),
            Register::Accumulator(slot) => {
                match (self.accumulators[slot as usize], self.generation) {
                    (number, Generation::Aie2) => format!("bm{}{}", side(number), number / 2),
                    (number, Generation::Aie2p) => {
                        format!("bm{}{}{}", side(number / 2), side(number), number / 4)
                    }
                }
            }
            Register::Scalar(number) => format!("r{}", self.scalar(number)),
            Register::Pointer(number) => format!("p{number}"),
            Register::Offset(number) => format!("dj{number}"),
            Register::Modifier => "m0".to_owned(),
            Register::Step(number) => format!("s{number}"),
            Register::Unpacking if self.generation == Generation::Aie2 => "crUnpackSign".to_owned(),
            Register::Unpacking => "crunpacksize".to_owned(),
            Register::Scratch => unreachable!("memory is named by an address"),
        }
    }

    /// The low registers follow the predicates that they hold.
    fn scalar(&self, number: u32) -> u32 {
        self.predicates.get(number as usize / 2).map_or(number, |pair| 2 * pair + number % 2)
    }
}

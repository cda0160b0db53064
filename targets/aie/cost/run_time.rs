//! Lowers the steps that take run-time operands, with the scalar code that feeds them.

use std::collections::HashMap;

use lanewright_ir::{Amount, Arithmetic, Circuit, Node, Problem, Value};

use super::encoding::{Class, smallest_load};
use super::machine::{GATHER_POINTER, Generation, MachineOp, Operand, Register, Unit};
use super::scalars::Scalars;
use super::timeline::Timeline;
use crate::aie::Instruction;
use crate::aie::recipes::parameter_registers;

/// `dj0` to `dj7`. Taking them in turn lets the loads of neighbouring lanes overlap.
const OFFSET_REGISTERS: u32 = 8;
/// What `add` takes as an immediate.
const ADDENDS: std::ops::Range<i32> = -64..64;

pub(super) struct RunTimeCode<'a> {
    problem: &'a Problem,
    /// The offset of each list of registers that a gather spills, and whether it is there yet.
    areas: HashMap<&'a [Value], (i32, bool)>,
    pub spilled_bytes: i32,
    offsets_taken: u32,
    /// Numbers each amount, and each select mask made from one.
    tags: HashMap<(&'a Amount, bool), usize>,
}

/// The table and the indices of a `load_lane`.
fn spilled(node: &Node) -> impl Iterator<Item = &[Value]> {
    let lists = matches!(node.op.get(), Instruction::LoadLane { .. })
        .then(|| [&node.args[2..], &node.args[1..2]]);
    lists.into_iter().flatten()
}

fn alu(timeline: &mut Timeline, mnemonic: &'static str, operands: &[Operand]) {
    timeline.hoist(MachineOp::new(mnemonic, Unit::Alu, operands));
}

/// `to = from <operation> constant`, with the constant as an immediate where there is such a form.
fn apply(
    timeline: &mut Timeline,
    scalars: &mut Scalars,
    [to, from]: [Operand; 2],
    (operation, constant): (Arithmetic, i32),
) {
    let (mnemonic, operand) = match operation {
        Arithmetic::ShiftLeft if constant == 1 => ("add", from),
        Arithmetic::Add if ADDENDS.contains(&constant) => ("add", Operand::Immediate(constant)),
        Arithmetic::Add => ("add", scalars.word(timeline, Class::Any, constant)),
        Arithmetic::ShiftLeft => ("lshl", scalars.word(timeline, Class::Any, constant)),
        Arithmetic::And => ("and", scalars.word(timeline, Class::Any, constant)),
    };
    alu(timeline, mnemonic, &[to, from, operand]);
}

fn by_width(bits: u8, mnemonics: [&'static str; 4]) -> &'static str {
    mnemonics[(bits / 8).ilog2() as usize]
}

impl<'a> RunTimeCode<'a> {
    pub(super) fn new(problem: &'a Problem, circuit: &'a Circuit) -> Self {
        let (mut areas, mut spilled_bytes) = (HashMap::new(), 0);
        for values in circuit.nodes.iter().flat_map(spilled) {
            areas.entry(values).or_insert_with(|| {
                let offset = spilled_bytes;
                spilled_bytes += 64 * values.len() as i32;
                (offset, false)
            });
        }
        Self { problem, areas, spilled_bytes, offsets_taken: 0, tags: HashMap::new() }
    }

    /// Stores what a step reads from memory, unless an earlier step has. Gives its other operands.
    pub(super) fn spill(
        &mut self,
        timeline: &mut Timeline,
        node: &'a Node,
        mut register_of: impl FnMut(&mut Timeline, Value) -> Operand,
    ) -> &'a [Value] {
        for values in spilled(node) {
            if self.areas[values].1 {
                continue;
            }
            let mut offset = self.areas[values].0;
            self.areas.insert(values, (offset, true));
            for &value in values {
                let parts = match (register_of(timeline, value), self.problem.target().into()) {
                    (Operand::Whole(register), Generation::Aie2) => {
                        vec![Operand::Half(register, 0), Operand::Half(register, 1)]
                    }
                    (whole, _) => vec![whole],
                };
                for &part in &parts {
                    let address = self.address(timeline, Operand::Immediate(offset));
                    timeline.hoist(MachineOp::new("vst", Unit::Store, &[part, address]));
                    offset += 64 / parts.len() as i32;
                }
            }
        }
        if spilled(node).next().is_some() { &node.args[..1] } else { &node.args }
    }

    /// The place that lies `offset`, a constant or a scalar register, into the spilled bytes.
    fn address(&mut self, timeline: &mut Timeline, offset: Operand) -> Operand {
        let number = self.offsets_taken % OFFSET_REGISTERS;
        let register = Operand::Whole(Register::Offset(number));
        self.offsets_taken += 1;
        timeline.hoist(match offset {
            Operand::Immediate(bytes) => smallest_load(register, bytes),
            _ => MachineOp::new("mov", Unit::Move, &[register, offset]),
        });
        Operand::Indexed(GATHER_POINTER, number)
    }

    /// Adds all of a step but its last instruction, and gives that.
    pub(super) fn prepare(
        &mut self,
        timeline: &mut Timeline,
        scalars: &mut Scalars,
        node: &'a Node,
        [result, a, b]: [Operand; 3],
    ) -> MachineOp {
        let permute =
            |mnemonic, operands: &[Operand]| MachineOp::new(mnemonic, Unit::Permute, operands);
        match node.op.get() {
            Instruction::ShiftBy { bytes } => {
                permute("vshift", &[result, a, b, self.amount(timeline, scalars, bytes)])
            }
            Instruction::SelectIf { amount } => {
                permute("vsel.16", &[result, a, b, self.mask(timeline, scalars, amount)])
            }
            Instruction::BroadcastBy { bits, lane } => {
                let widths = ["vextbcst.8", "vextbcst.16", "vextbcst.32", "vextbcst.64"];
                permute(by_width(*bits, widths), &[result, a, self.amount(timeline, scalars, lane)])
            }
            &Instruction::LoadLane { bits, lane, table_lanes } => {
                let words = self.load(timeline, scalars, node, (bits, lane, table_lanes));
                let mnemonic =
                    by_width(bits, ["vinsert.8", "vinsert.16", "vinsert.32", "vinsert.32"]);
                let mut insertion: Option<MachineOp> = None;
                for (at, &word) in (words.len() as i32 * i32::from(lane)..).zip(&words) {
                    let so_far = if insertion.is_some() { result } else { a };
                    insertion.into_iter().for_each(|earlier| timeline.operate(earlier));
                    scalars.release();
                    // `vinsert` takes its lane in the register that holds a fused shuffle's mode.
                    let place = scalars.word(timeline, Class::FusedMode, at);
                    insertion = Some(permute(mnemonic, &[result, so_far, place, word]));
                }
                insertion.expect("a lane has a word")
            }
            op => unreachable!("{op:?} takes no run-time operand on AIE"),
        }
    }

    fn tag(&mut self, amount: &'a Amount, is_mask: bool) -> usize {
        let next = self.tags.len();
        *self.tags.entry((amount, is_mask)).or_insert(next)
    }

    fn amount(
        &mut self,
        timeline: &mut Timeline,
        scalars: &mut Scalars,
        of: &'a Amount,
    ) -> Operand {
        let parameter =
            Operand::scalar(parameter_registers(self.problem).start + of.position() as u32);
        let tag = self.tag(of, false);
        if let Some(known) =
            scalars.computed(tag).or(of.steps().next().is_none().then_some(parameter))
        {
            return known;
        }
        let to = scalars.temporary(timeline, Class::Any, Some(tag), false);
        of.steps().fold(parameter, |from, step| {
            apply(timeline, scalars, [to, from], step);
            scalars.loads += 1;
            to
        })
    }

    /// All ones unless the amount is zero.
    fn mask(&mut self, timeline: &mut Timeline, scalars: &mut Scalars, of: &'a Amount) -> Operand {
        let tag = self.tag(of, true);
        scalars.computed(tag).unwrap_or_else(|| {
            let amount = self.amount(timeline, scalars, of);
            let mask = scalars.temporary(timeline, Class::Mask, Some(tag), false);
            alu(timeline, "eqz", &[mask, amount]);
            alu(timeline, "add", &[mask, mask, Operand::Immediate(-1)]);
            scalars.loads += 2;
            mask
        })
    }

    /// The words of one gathered lane. An index that is out of range reads the table's first lane,
    /// which is then cleared.
    fn load(
        &mut self,
        timeline: &mut Timeline,
        scalars: &mut Scalars,
        node: &'a Node,
        (bits, lane, table_lanes): (u8, u8, u16),
    ) -> Vec<Operand> {
        let (size, overlap) = (i32::from(bits / 8), self.problem.limits.scalar_registers.is_none());
        let [table, indices] = [&node.args[2..], &node.args[1..2]].map(|list| self.areas[list].0);
        let mut read = |timeline: &mut Timeline, scalars: &mut Scalars, offset| {
            let to = scalars.temporary(timeline, Class::Any, None, overlap);
            let mnemonic = by_width(bits, ["lda.u8", "lda.u16", "lda", "lda"]);
            let address = self.address(timeline, offset);
            timeline.hoist(MachineOp::new(mnemonic, Unit::Load, &[to, address]));
            to
        };
        let place = indices + i32::from(lane) * size;
        let index = read(timeline, scalars, Operand::Immediate(place));
        let keep = scalars.temporary(timeline, Class::Any, None, overlap);
        let limit = scalars.word(timeline, Class::Any, table_lanes.into());
        alu(timeline, "geu", &[keep, index, limit]);
        if bits == 64 {
            let high = read(timeline, scalars, Operand::Immediate(place + 4));
            alu(timeline, "nez", &[high, high]);
            alu(timeline, "or", &[keep, keep, high]);
        }
        alu(timeline, "add", &[keep, keep, Operand::Immediate(-1)]);
        alu(timeline, "and", &[index, index, keep]);
        if size > 1 {
            apply(timeline, scalars, [index; 2], (Arithmetic::ShiftLeft, size.ilog2() as i32));
        }
        let word = |&advance: &i32| {
            if advance != 0 {
                apply(timeline, scalars, [index; 2], (Arithmetic::Add, advance));
            }
            let word = read(timeline, scalars, index);
            alu(timeline, "and", &[word, word, keep]);
            word
        };
        [table, 4][..if bits == 64 { 2 } else { 1 }].iter().map(word).collect()
    }
}

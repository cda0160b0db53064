//! Copies a value between registers and memory.

use super::convention::bytes_in_memory;
use super::encoding::{SHORT, long_load, short_loads};
use super::machine::{Generation, Instruction, Operand, Register, SCRATCH_POINTER, Unit};
use super::timeline::Timeline;
use crate::Carrier;

pub(super) struct Memory {
    generation: Generation,
    /// How far each pointer has moved from the start of its area.
    moved: [i32; 3],
    modifier: Option<i32>,
    /// Offsets in the scratch area that are free again, and the end of those ever used.
    free_cells: Vec<i32>,
    scratch_bytes: i32,
}

impl Memory {
    pub(super) fn new(generation: Generation) -> Self {
        Self { generation, moved: [0; 3], modifier: None, free_cells: Vec::new(), scratch_bytes: 0 }
    }

    /// Room for a spilled value. The stack grows upward, so a leaf may use what lies above `sp`.
    pub(super) fn take_cell(&mut self, timeline: &mut Timeline) -> Operand {
        if self.scratch_bytes == 0 {
            let pointer = Operand::Whole(Register::Pointer(SCRATCH_POINTER));
            timeline.hoist(Instruction::new("mov", Unit::Move, &[pointer, Operand::Fixed("sp")]));
        }
        let offset = self.free_cells.pop().unwrap_or_else(|| {
            let end = self.scratch_bytes;
            self.scratch_bytes += bytes_in_memory(Carrier::Vector);
            end
        });
        Operand::Address(SCRATCH_POINTER, offset)
    }

    /// Notes that the value kept at `home` is dead.
    pub(super) fn forget(&mut self, home: Operand) {
        if let Operand::Address(SCRATCH_POINTER, offset) = home {
            self.free_cells.push(offset);
        }
    }

    /// Copies a value. At most one of the two places is in memory.
    pub(super) fn copy(&mut self, timeline: &mut Timeline, to: Operand, from: Operand) {
        match (to, from) {
            _ if to == from => {}
            (Operand::Address(pointer, offset), value) => {
                self.access(timeline, Unit::Store, value, pointer, offset);
            }
            (value, Operand::Address(pointer, offset)) => {
                self.access(timeline, Unit::Load, value, pointer, offset);
            }
            (Operand::Pair(to), Operand::Pair(from)) => {
                for word in 0..2 {
                    timeline.place(&Instruction::copies(to + word, from + word), timeline.frontier);
                }
            }
            _ => timeline.operate(Instruction::new("vmov", Unit::Permute, &[to, from])),
        }
    }

    /// AIE2 moves 256 bits at a time, and a predicate is two words.
    fn access(
        &mut self,
        timeline: &mut Timeline,
        unit: Unit,
        value: Operand,
        pointer: u32,
        offset: i32,
    ) {
        let ([load, store], size, parts): (_, _, &[Operand]) = match (value, self.generation) {
            (Operand::Pair(low), _) => (["lda", "st"], 4, &[low, low + 1].map(Operand::scalar)),
            (Operand::Whole(register), Generation::Aie2) => {
                (["vlda", "vst"], 32, &[0, 1].map(|half| Operand::Half(register, half)))
            }
            _ => (["vlda", "vst"], 64, &[value]),
        };
        let mnemonic = if unit == Unit::Load { load } else { store };
        for (index, &part) in (0..).zip(parts) {
            let address = self.reach(timeline, pointer, offset + index * size, size);
            timeline.hoist(Instruction::new(mnemonic, unit, &[part, address]));
        }
    }

    /// An address for `size` bytes. If the offset does not fit the instruction, the pointer moves
    /// so that the next accesses in the same direction will.
    fn reach(&mut self, timeline: &mut Timeline, pointer: u32, offset: i32, size: i32) -> Operand {
        let steps = if self.generation == Generation::Aie2 { 32 } else { 8 };
        let (lowest, highest) = (-steps * size, (steps - 1) * size);
        let relative = offset - self.moved[pointer as usize];
        if relative % size == 0 && (lowest..=highest).contains(&relative) {
            return Operand::Address(pointer, relative);
        }
        let edge = if relative > 0 { lowest } else { highest };
        let (distance, modifier) = (relative - edge, Operand::Whole(Register::Modifier));
        if self.modifier.replace(distance) != Some(distance) {
            let [short, _] = short_loads(modifier, distance);
            let fits = SHORT.contains(&distance);
            timeline.hoist(if fits { short } else { long_load(modifier, distance) });
        }
        timeline.hoist(Instruction::new("padda", Unit::Lda, &[Operand::Moved(pointer), modifier]));
        self.moved[pointer as usize] += distance;
        Operand::Address(pointer, edge)
    }
}

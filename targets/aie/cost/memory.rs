//! Copies a value between registers and memory.

use lanewright_ir::Carrier;

use super::convention::bytes_in_memory;
use super::encoding::smallest_load;
use super::machine::{
    GATHER_POINTER, Generation, MachineOp, Operand, POINTERS, Register, SCRATCH_POINTER, Unit,
};
use super::timeline::Timeline;

/// The distances that `padda` takes as an immediate on both generations, in steps of 64.
const NEAR: std::ops::RangeInclusive<i32> = -512..=448;

pub(super) struct Memory {
    generation: Generation,
    /// How far each pointer has moved from the start of its area.
    pub moved: [i32; POINTERS as usize],
    /// What `m0` is known to hold.
    pub modifier: Option<i32>,
    /// Offsets from `sp` that are free again, and the bytes of all those taken.
    free_cells: Vec<i32>,
    scratch_bytes: i32,
    /// The bytes at the top of the frame that gathers use.
    reserved: i32,
    /// The most that spilled values have ever taken.
    peak_bytes: i32,
}

fn point_at_stack(timeline: &mut Timeline, pointer: u32) {
    let operands = [Operand::Whole(Register::Pointer(pointer)), Operand::Fixed("sp")];
    timeline.hoist(MachineOp::new("mov", Unit::Move, &operands));
}

impl Memory {
    pub(super) fn new(generation: Generation) -> Self {
        let (moved, free_cells) = Default::default();
        Self {
            generation,
            moved,
            modifier: None,
            free_cells,
            scratch_bytes: 0,
            reserved: 0,
            peak_bytes: 0,
        }
    }

    pub(super) fn stack_bytes(&self) -> u32 {
        (self.reserved + self.peak_bytes).cast_unsigned()
    }

    /// Gives up the scratch area, so that the next spill sets its pointer again.
    pub(super) fn clear_scratch(&mut self) {
        self.free_cells.clear();
        (self.scratch_bytes, self.moved[SCRATCH_POINTER as usize]) = (0, 0);
    }

    /// Sets the top of the frame aside for gathers, and points at the start of that.
    pub(super) fn reserve_for_gathers(&mut self, timeline: &mut Timeline, bytes: i32) {
        self.reserved = bytes;
        if bytes > 0 {
            point_at_stack(timeline, GATHER_POINTER);
            self.point(timeline, GATHER_POINTER, -bytes);
        }
    }

    /// Room for a spilled value. Cells go down from `sp`, since the frame's size is not yet known.
    pub(super) fn take_cell(&mut self, timeline: &mut Timeline) -> Operand {
        if self.scratch_bytes == 0 {
            point_at_stack(timeline, SCRATCH_POINTER);
        }
        let offset = self.free_cells.pop().unwrap_or_else(|| {
            self.scratch_bytes += bytes_in_memory(Carrier::Vector);
            self.peak_bytes = self.peak_bytes.max(self.scratch_bytes);
            -(self.reserved + self.scratch_bytes)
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
                    timeline.place(&MachineOp::copies(to + word, from + word), timeline.frontier);
                }
            }
            _ => timeline.operate(MachineOp::new("vmov", Unit::Permute, &[to, from])),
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
            timeline.hoist(MachineOp::new(mnemonic, unit, &[part, address]));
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
        self.point(timeline, pointer, offset - edge);
        Operand::Address(pointer, edge)
    }

    /// Moves a pointer to that offset in its area.
    pub(super) fn point(&mut self, timeline: &mut Timeline, pointer: u32, offset: i32) {
        let distance = offset - std::mem::replace(&mut self.moved[pointer as usize], offset);
        let by = match distance {
            0 => return,
            _ if distance % 64 == 0 && NEAR.contains(&distance) => Operand::Immediate(distance),
            _ => Operand::Whole(Register::Modifier),
        };
        if by != Operand::Immediate(distance) && self.modifier.replace(distance) != Some(distance) {
            timeline.hoist(smallest_load(by, distance));
        }
        timeline.hoist(MachineOp::new("padda", Unit::Lda, &[Operand::Moved(pointer), by]));
    }
}

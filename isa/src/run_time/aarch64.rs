//! AArch64's recipes: work out a vector of indices, and look it up.

use super::construct::{Builder, Window};
use crate::aarch64::{Constants, Instruction, Tables};
use crate::{Lane, Op, TargetName, Value};

impl Builder<'_, '_> {
    /// The bytes that an index counts. NEON looks up nothing but bytes.
    fn unit(&self) -> usize {
        if self.instructions().target().name() == TargetName::Sve { self.lane_bytes() } else { 1 }
    }

    fn register_units(&self) -> usize {
        self.instructions().target().register_bytes() / self.unit()
    }

    fn constants(&self, lanes: Vec<u8>) -> Constants {
        Constants { bits: 8 * self.unit() as u8, lanes }
    }

    pub(super) fn look_up_window(&mut self, window: &Window) -> Option<Vec<Lane>> {
        let (lanes, units) = (self.register_lanes(), self.lane_bytes() / self.unit());
        let register = |offsets: &[usize]| {
            let first = offsets.iter().min()? / lanes;
            let last = (window.highest + offsets.iter().max()?) / lanes;
            let starts = offsets.iter().map(|offset| (offset - first * lanes) * units);
            let offsets = Vec::from_iter(starts.flat_map(|start| start..start + units));
            let indices = self.indices(window, &offsets)?;
            self.look_up(&window.registers[first..=last], indices)
        };
        let registers = window.offsets.chunks(lanes).map(register).collect::<Option<_>>()?;
        Some(self.adopt(registers, 0..window.offsets.len()))
    }

    /// A vector whose first lanes are the window's position plus each offset.
    fn indices(&mut self, window: &Window, offsets: &[usize]) -> Option<Value> {
        let (bits, position) =
            (8 * self.unit() as u8, window.position(self.lane_bytes() / self.unit()));
        let index = |offset: usize, step: i8| {
            let mut start = Box::new(position.clone());
            start.plus += offset as i16;
            if bits == 8 {
                start.plus %= 256;
            }
            Op::from(Instruction::Index { bits, start, step })
        };
        let stride = offsets.get(1).map_or(0, |&second| second as i64 - offsets[0] as i64);
        let in_step = offsets.windows(2).all(|pair| pair[1] as i64 - pair[0] as i64 == stride);
        // Only a rotation has a mask, and its first offset in each register is 0.
        let ramp =
            i8::try_from(stride).ok().filter(|_| in_step).map(|step| index(offsets[0], step));
        if let Some(ramp) = ramp.filter(|ramp| self.instructions().has(ramp)) {
            return Some(self.push(ramp, &[]));
        }
        // Constants are subtracted: from the position itself where bytes wrap, else from the top.
        let top = if bits == 8 { 0 } else { *offsets.iter().max()? };
        let distance = |&offset: &usize| match bits {
            8 => Some((offset as u8).wrapping_neg()),
            _ => u8::try_from(top - offset).ok(),
        };
        let mut lanes = offsets.iter().map(distance).collect::<Option<Vec<_>>>()?;
        lanes.resize(self.register_units(), 0);
        let repeated = self.push(index(top, 0), &[]);
        Some(self.push(Instruction::Sub(self.constants(lanes)), &[repeated]))
    }

    pub(super) fn gather_by_lookup(
        &mut self,
        mut table: Vec<Lane>,
        indices: &[Lane],
    ) -> Option<Vec<Value>> {
        table.resize(table.len().next_multiple_of(self.register_lanes()), Lane::Zero);
        let (tables, registers) = (self.lay_out(&table)?, self.lay_out(indices)?);
        let gather = |indices| {
            let indices = self.in_units(indices)?;
            self.look_up(&tables, indices)
        };
        registers.into_iter().map(gather).collect()
    }

    /// On NEON, a shift puts each lane's first byte index in its top byte, or saturates to an index
    /// that is past every table. That byte is then spread over the lane.
    fn in_units(&mut self, indices: Value) -> Option<Value> {
        let size = self.lane_bytes() as u8;
        if self.unit() == self.lane_bytes() {
            return Some(indices);
        }
        let shift = Instruction::Uqshl { bits: 8 * size, by: 8 * size - 8 + size.ilog2() as u8 };
        let shifted = self.push(shift, &[indices]);
        let tops = Vec::from_iter((0..16).map(|byte| Some(byte | (size - 1))));
        let spread = self.push(self.instructions().lookup(1, false, &tops)?, &[shifted]);
        let within = self.constants((0..16).map(|byte| byte % size).collect());
        Some(self.push(Instruction::Orr(within), &[spread]))
    }

    /// One `tbl`, then a `tbx` for each further group of registers.
    fn look_up(&mut self, tables: &[Value], indices: Value) -> Option<Value> {
        let (bits, each) = (8 * self.unit() as u8, self.register_units());
        if bits == 8 && tables.len() * each > 256 {
            return None;
        }
        let (mut done, mut kept) = (0, None);
        while done < tables.len() {
            let op = |count: usize| {
                let lookup = if kept.is_some() { Instruction::TbxBy } else { Instruction::TblBy };
                Op::from(lookup(Tables { tables: count as u8, bits }))
            };
            let count = (1..=tables.len() - done).rfind(|&n| self.instructions().has(&op(n)))?;
            let (op, mut args) = (op(count), Vec::from_iter(kept));
            args.extend(&tables[done..done + count]);
            args.push(match u8::try_from(done * each).ok()? {
                0 => indices,
                passed => {
                    self.push(Instruction::Sub(self.constants(vec![passed; each])), &[indices])
                }
            });
            (done, kept) = (done + count, Some(self.push(op, &args)));
        }
        kept
    }
}

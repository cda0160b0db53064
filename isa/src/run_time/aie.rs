//! AIE's recipes: selects pick whole registers, and a shift or a broadcast works within them.

use super::construct::{Builder, Window};
use crate::{Lane, Op, Value};

impl Builder<'_, '_> {
    pub(super) fn shift_window(&mut self, window: &Window) -> Vec<Lane> {
        let (size, lanes) = (self.lane_bytes(), self.register_lanes());
        let within = |units: usize| match window.position(units) {
            position if window.highest < lanes => Box::new(position),
            position => Box::new(position.masked(lanes * units - 1)),
        };
        let last = window.offsets.iter().max().copied().unwrap_or(0);
        let broadcast = Op::BroadcastBy { bits: 8 * size as u8, lane: within(1) };
        if last == 0 && self.instructions().has(&broadcast) {
            let holder = self.register_at(window, 1, 0, 0);
            let spread = self.push(broadcast, &[holder]);
            return self.adopt(vec![spread], (0..window.offsets.len()).map(|at| at % lanes));
        }
        let can_be_zero = window.lowest == 0 || window.highest >= lanes;
        let shift = |register: usize| {
            let low = self.register_at(window, size, register, 0);
            let high = match register + 1 < window.registers.len() {
                true => self.register_at(window, size, register + 1, 0),
                false => low,
            };
            let shifted = self.push(Op::ShiftBy { bytes: within(size) }, &[low, high]);
            // Nobody has confirmed what a shift by 0 gives, so that result is thrown away.
            match can_be_zero {
                true => self.push(Op::SelectIf { amount: within(size) }, &[low, shifted]),
                false => shifted,
            }
        };
        let shifted = (0..=last / lanes).map(shift).collect();
        self.adopt(shifted, window.offsets.iter().copied())
    }

    /// The register that lies `ahead` of the one that holds the position, by one select for each
    /// bit of that one's number from `bit` up.
    fn register_at(&mut self, window: &Window, units: usize, ahead: usize, bit: u32) -> Value {
        let (lanes, step) = (self.register_lanes(), 1 << bit);
        if step > window.highest / lanes || ahead + step >= window.registers.len() {
            return window.registers[ahead];
        }
        let choices = [ahead, ahead + step].map(|at| self.register_at(window, units, at, bit + 1));
        if choices[0] == choices[1] {
            return choices[0];
        }
        let amount = Box::new(window.position(units).masked(step * lanes * units));
        self.push(Op::SelectIf { amount }, &choices)
    }

    pub(super) fn spill_and_load(
        &mut self,
        table: &[Lane],
        indices: &[Lane],
    ) -> Option<Vec<Value>> {
        let (tables, registers) = (self.lay_out(table)?, self.lay_out(indices)?);
        let (bits, table_lanes) = (8 * self.lane_bytes() as u8, table.len() as u16);
        let counts = indices.chunks(self.register_lanes()).map(|lanes| lanes.len() as u8);
        let fill = |(indices, count): (Value, u8)| {
            (0..count).fold(indices, |so_far, lane| {
                let args = [&[so_far, indices], &tables[..]].concat();
                self.push(Op::LoadLane { bits, lane, table_lanes }, &args)
            })
        };
        Some(registers.into_iter().zip(counts).map(fill).collect())
    }

    /// Its bytes are 0 or 1. Without a compare of two vectors, one with zero is done twice.
    pub(super) fn leave_as_predicate(&mut self, vector: Value) -> Value {
        let [one, zero] = [1, 0].map(|value| self.push(Op::Splat { bits: 8, value }, &[]));
        if self.instructions().has(&Op::LessThan {}) {
            return self.push(Op::LessThan {}, &[zero, vector]);
        }
        let clear = self.push(Op::IsZero {}, &[vector]);
        let inverse = self.push(Op::SelectBy {}, &[zero, one, clear]);
        self.push(Op::IsZero {}, &[inverse])
    }
}

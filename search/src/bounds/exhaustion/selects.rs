//! Undoes a select without trying masks.
//!
//! Its earlier operand is made forward, in every way that fits. It gives whatever it can, and the
//! later operand is asked for the rest.

use std::ops::ControlFlow::{Break, Continue};

use lanewright_ir::Value;

use super::pool::Making;
use super::walk::{Flow, Halt, Pending, Walk};
use crate::model::machine::MoveId;
use crate::model::sequence::Step;

impl Walk<'_> {
    /// `ops` is what is left after the select itself.
    pub(super) fn undo_select(
        &mut self,
        select: &Pending,
        pending: &mut Vec<Pending>,
        ops: usize,
    ) -> Flow {
        for slot in 0..self.pool.len() {
            self.branch(|walk| walk.select_from(slot, select, pending, false, ops))?;
        }
        self.grow_operand(select, pending, true, ops)
    }

    /// Makes the value in `slot` the select's earlier operand. If the pool has `grown`, it may
    /// meet pending goals too, so they are placed afresh.
    fn select_from(
        &mut self,
        slot: usize,
        select: &Pending,
        pending: &mut Vec<Pending>,
        grown: bool,
        ops: usize,
    ) -> Flow {
        let rest = self.context.machine.whole_select_lanes(self.pool.misses(slot, &select.goal));
        if select.goal.cared & !rest == 0 && !self.must_try_everything() {
            return Continue(());
        }
        let later =
            Pending { goal: select.goal.only(self.context.simd, rest), step: self.partial.open() };
        self.partial.steps[select.step] =
            Step::Select(rest, [self.pool.value(slot), Value::Node(later.step)]);
        if grown && !pending.is_empty() {
            self.place(&[&[later], pending.as_slice()].concat(), &mut Vec::new(), ops)?;
        } else {
            self.place(&[later], pending, ops)?;
        }
        self.partial.steps.truncate(later.step);
        Continue(())
    }

    /// Adds each possible next step to the pool. One step must remain for the later operand.
    fn grow_operand(
        &mut self,
        select: &Pending,
        pending: &mut Vec<Pending>,
        is_first: bool,
        ops: usize,
    ) -> Flow {
        if ops < 2 {
            return Continue(());
        }
        let (machine, slots) = (self.context.machine, self.pool.len());
        // With one step left after this one, the bytes that it cannot bring must all be in this one.
        let mut least_capacity = 0;
        if ops == 2 {
            let (brought, work) = self.pool.most_brought(&select.goal);
            self.meter.charge(work);
            least_capacity = select.goal.distinct_bytes().saturating_sub(brought);
        }
        let can_hold = |&&id: &&MoveId| machine.moves[id].capacity() >= least_capacity;
        let moves = machine.by_capacity.iter().take_while(can_hold).map(|&id| Making::Move(id));
        let zero = (self.wants_zeros && machine.has_zero).then_some(Making::Zero);
        for making in zero.into_iter().chain([Making::Select]).chain(moves) {
            if self.meter.is_out() {
                return Break(Halt::OutOfWork);
            }
            for a in 0..if matches!(making, Making::Zero) { 1 } else { slots } {
                let seconds = match making {
                    Making::Select => a + 1..slots,
                    Making::Move(id) if machine.moves[id].is_binary() => 0..slots,
                    _ => a..a + 1,
                };
                for b in seconds {
                    // The steps that make a value can be ordered so that it reads the one before it.
                    let is_operand = is_first || a.max(b) == slots - 1;
                    if is_operand || ops > 2 {
                        self.branch(|walk| {
                            walk.add_to_pool(making, [a, b]);
                            if is_operand {
                                walk.select_from(slots, select, pending, true, ops - 1)?;
                            }
                            walk.grow_operand(select, pending, false, ops - 1)?;
                            walk.pool.pop();
                            walk.partial.steps.pop();
                            Continue(())
                        })?;
                    }
                }
            }
        }
        Continue(())
    }

    fn add_to_pool(&mut self, making: Making, slots: [usize; 2]) {
        let args = slots.map(|slot| self.pool.value(slot));
        let value = self.partial.push(match making {
            Making::Move(id) => Step::Move(id, args),
            Making::Select => Step::Select(0, args),
            Making::Zero => Step::Zero,
        });
        self.meter.charge(40);
        self.pool.push(value, making, slots);
    }
}

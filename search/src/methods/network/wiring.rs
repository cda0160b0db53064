//! Turns a routed network into steps.

use lanewright_ir::Value;

use super::routing::Token;
use super::skeleton::{Direction, Layer, Skeleton, Switch};
use crate::methods::bit_moves::BitMoves;
use crate::model::machine::Machine;
use crate::model::sequence::{Sequence, Step};

pub(super) struct Wiring<'a> {
    machine: &'a Machine,
    table: &'a BitMoves,
    lane: usize,
    sequence: Sequence,
    /// For each token, the index of its first byte, and its coordinates.
    places: Vec<(usize, u16)>,
}

impl<'a> Wiring<'a> {
    pub fn new(
        machine: &'a Machine,
        lane: usize,
        registers: Vec<Value>,
        places: Vec<(usize, u16)>,
    ) -> Self {
        let sequence = Sequence { steps: Vec::new(), outputs: registers };
        Self { machine, table: machine.bit_moves(), lane, sequence, places }
    }

    /// Its outputs are all the registers.
    pub fn finish(self) -> Sequence {
        self.sequence
    }

    /// Goes in through every stage, and out through the first `outer`. If another pass follows,
    /// its first stage does the work of this one's last.
    pub fn pass(&mut self, skeleton: &Skeleton, tokens: &[Token], outer: usize, is_last: bool) {
        let mut level = 0;
        for layer in &skeleton.layers {
            match layer {
                Layer::Switch(switch) => self.switch(switch, switch.there),
                Layer::Stage(direction) => {
                    self.stage(direction, level, tokens, |token| {
                        if level < outer { token.via } else { token.to }
                    });
                    level += 1;
                }
            }
        }
        for layer in skeleton.layers.iter().rev() {
            match layer {
                Layer::Switch(switch) => self.switch(switch, switch.back),
                Layer::Stage(direction) => {
                    level -= 1;
                    if level < outer && (is_last || level > 0) {
                        self.stage(direction, level, tokens, |token| token.to);
                    }
                }
            }
        }
    }

    fn switch(&mut self, switch: &Switch, number: usize) {
        let (step, register_bits) = (&self.table.moves[number], self.table.register_bits);
        let partner =
            if step.is_exchange() { 1 << (switch.pairing_bit - register_bits) } else { 0 };
        for first in (0..self.sequence.outputs.len()).filter(|register| register & partner == 0) {
            let registers = [first, first | partner];
            let operands = registers.map(|register| self.sequence.outputs[register]);
            for (register, value) in
                registers.into_iter().zip(self.sequence.splice(&step.sequence, &operands))
            {
                self.sequence.outputs[register] = value;
            }
        }
        for (index, _) in &mut self.places {
            *index = switch.moved(step, register_bits, *index);
        }
    }

    /// Adds one stage, which sets bit `level` of each token's coordinates to that bit of `aim`.
    fn stage(
        &mut self,
        direction: &Direction,
        level: usize,
        tokens: &[Token],
        aim: impl Fn(&Token) -> u16,
    ) {
        let (width, before) = (self.machine.width, self.sequence.outputs.clone());
        let mut crossing = vec![0; before.len()];
        for token in tokens {
            let (index, coordinates) = &mut self.places[usize::from(token.number)];
            if (*coordinates ^ aim(token)) >> level & 1 == 1 {
                (*index, *coordinates) = (*index ^ direction.xor, *coordinates ^ 1 << level);
                crossing[*index / width] |= (u64::MAX >> (64 - self.lane)) << (*index % width);
            }
        }
        for (register, mask) in crossing.into_iter().enumerate().filter(|&(_, mask)| mask != 0) {
            let partner = match direction.step {
                Some(number) => {
                    self.sequence.splice(&self.table.moves[number].sequence, &[before[register]])[0]
                }
                None => before[register ^ (direction.xor / width)],
            };
            self.sequence.outputs[register] =
                self.sequence.push(Step::Select(mask, [before[register], partner]));
        }
    }
}

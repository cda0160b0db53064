//! Gives a function's vectors, accumulators and predicates their registers.
//!
//! A result is written straight into the register that it leaves in. When registers run out, the
//! value whose next use is furthest away goes to memory.

use lanewright_ir::{Carrier, Circuit, Value};

use super::convention::{CARRIERS, Convention, passing_order, slot_operand};
use super::machine::{Generation, Operand};
use super::memory::Memory;
use super::timeline::Timeline;
use crate::aie::recipes::parameter_registers;

/// On AIE2, predicates are passed in r0-r7 but can only be worked on in high pairs.
fn aie2_predicate_pairs(circuit: &Circuit) -> [Operand; 2] {
    let needs_r29 = circuit
        .nodes
        .iter()
        .any(|node| matches!(node.op.get(), crate::aie::Instruction::InsertZero { .. }));
    if needs_r29 { [24, 26] } else { [28, 30] }.map(Operand::Pair)
}

/// Who reads each value, with inputs numbered first and then nodes.
pub(super) struct Uses {
    /// Pairs of a value and a step that reads it, sorted.
    reads: Vec<(usize, usize)>,
    /// Pairs of a value and a result register that it is, sorted.
    results: Vec<(usize, usize)>,
}

fn paired_with(pairs: &[(usize, usize)], value: usize) -> &[(usize, usize)] {
    let start = pairs.partition_point(|pair| pair.0 < value);
    &pairs[start..][..pairs[start..].partition_point(|pair| pair.0 == value)]
}

impl Uses {
    pub(super) fn new(circuit: &Circuit, inputs: usize) -> Self {
        let steps = circuit.nodes.iter().enumerate();
        let reads = steps
            .flat_map(|(step, node)| node.args.iter().map(move |arg| (arg.number(inputs), step)));
        let results = circuit.outputs.iter().map(|value| value.number(inputs)).zip(0..);
        let mut uses = Self { reads: reads.collect(), results: results.collect() };
        uses.reads.sort_unstable();
        uses.results.sort_unstable();
        uses
    }

    /// The first step from `step` on that reads the value.
    fn next(&self, value: usize, step: usize) -> Option<usize> {
        let at = self.reads.partition_point(|&read| read < (value, step));
        self.reads.get(at).filter(|read| read.0 == value).map(|read| read.1)
    }

    fn last(&self, value: usize) -> Option<usize> {
        paired_with(&self.reads, value).last().map(|read| read.1)
    }
}

struct Slot {
    carrier: Carrier,
    register: Operand,
    value: Option<usize>,
    /// The step that will write a result here.
    wanted_at: Option<usize>,
    /// It holds a finished result, or a parameter.
    locked: bool,
    touched: bool,
}

pub(super) struct Values<'a> {
    convention: Convention<'a>,
    circuit: &'a Circuit,
    uses: &'a Uses,
    slots: Vec<Slot>,
    /// For each value, a place outside the slots that holds it.
    homes: Vec<Option<Operand>>,
    memory: &'a mut Memory,
}

impl<'a> Values<'a> {
    /// Takes in the sources, and copies those that are results as they stand.
    pub(super) fn enter(
        convention: Convention<'a>,
        circuit: &'a Circuit,
        uses: &'a Uses,
        memory: &'a mut Memory,
        timeline: &mut Timeline,
    ) -> Self {
        let inputs = convention.problem.source_registers;
        let generation = convention.problem.target().into();
        let mut values = Self {
            convention,
            circuit,
            uses,
            slots: empty_slots(generation, circuit),
            homes: vec![None; inputs + circuit.nodes.len()],
            memory,
        };
        let parameters = parameter_registers(convention.problem);
        for slot in &mut values.slots {
            slot.locked = matches!(slot.register, Operand::Pair(low) if parameters.contains(&low));
        }
        for (register, &output) in circuit.outputs.iter().enumerate() {
            if let Some(slot) = values.slot_of_register(convention.result(register)) {
                values.slots[slot].wanted_at = Some(output.number(inputs).saturating_sub(inputs));
            }
        }
        for input in 0..inputs {
            match values.slot_of_register(convention.source(input)) {
                Some(slot) => values.fill(slot, input),
                None => values.homes[input] = Some(convention.source(input)),
            }
        }
        for input in 0..inputs {
            values.deliver(timeline, input, 0);
            values.drop_if_dead(input, 0);
        }
        values
    }

    fn number(&self, value: Value) -> usize {
        value.number(self.convention.problem.source_registers)
    }

    fn carrier(&self, value: usize) -> Carrier {
        let problem = self.convention.problem;
        match value.checked_sub(problem.source_registers) {
            Some(node) => self.circuit.nodes[node].op.result_carrier(),
            None => problem.input_carrier(value),
        }
    }

    fn slot_of(&self, value: usize) -> Option<usize> {
        self.slots.iter().position(|slot| slot.value == Some(value))
    }

    fn slot_of_register(&self, register: Operand) -> Option<usize> {
        self.slots.iter().position(|slot| slot.register == register)
    }

    fn fill(&mut self, slot: usize, value: usize) {
        (self.slots[slot].value, self.slots[slot].touched) = (Some(value), true);
    }

    /// The register in which `step` reads an operand.
    pub(super) fn operand(&mut self, timeline: &mut Timeline, arg: Value, step: usize) -> Operand {
        self.resident(timeline, self.number(arg), step)
    }

    fn resident(&mut self, timeline: &mut Timeline, value: usize, step: usize) -> Operand {
        if let Some(slot) = self.slot_of(value) {
            return self.slots[slot].register;
        }
        // The register that has been idle longest lets the load start soonest.
        let idle_from = |slot: &Slot| slot.register.registers()[0].map(|r| timeline.free_from(r));
        let free = self.free_slot(value, idle_from);
        let slot = free.unwrap_or_else(|| self.evict(timeline, value, step));
        let home = self.homes[value].expect("a live value is in a register or has a home");
        self.memory.copy(timeline, self.slots[slot].register, home);
        self.homes[value].take_if(|home| self.convention.overwrites(*home));
        self.fill(slot, value);
        self.slots[slot].register
    }

    /// The register that `step` writes. Its operands must have theirs already, but for the first `waiting`.
    pub(super) fn result(
        &mut self,
        timeline: &mut Timeline,
        step: usize,
        waiting: usize,
    ) -> Operand {
        let value = self.number(Value::Node(step));
        for &arg in &self.circuit.nodes[step].args[waiting..] {
            self.drop_if_dead(self.number(arg), step + 1);
        }
        let leaves_in = paired_with(&self.uses.results, value).first();
        let slot = leaves_in
            .and_then(|&(_, register)| self.slot_of_register(self.convention.result(register)))
            .or_else(|| self.free_slot(value, |slot| self.reluctance(timeline, slot)))
            .unwrap_or_else(|| self.evict(timeline, value, step + 1));
        self.vacate(timeline, slot);
        self.fill(slot, value);
        self.slots[slot].register
    }

    pub(super) fn set_aside(&mut self, timeline: &mut Timeline, value: Value) {
        if let Some(slot) = self.slot_of(self.number(value)) {
            self.vacate(timeline, slot);
        }
    }

    /// The register of an operand that `step` reads once it has written its result.
    pub(super) fn late_operand(
        &mut self,
        timeline: &mut Timeline,
        arg: Value,
        step: usize,
    ) -> Operand {
        let written =
            self.slot_of(self.number(Value::Node(step))).expect("it has just been written");
        self.slots[written].locked = true;
        let register = self.operand(timeline, arg, step);
        self.slots[written].locked = false;
        self.drop_if_dead(self.number(arg), step + 1);
        register
    }

    /// Prefers registers already in use, unless a store has yet to read them.
    fn reluctance(&self, timeline: &Timeline, slot: &Slot) -> (u32, bool) {
        let free_from = slot.register.registers()[0].map_or(0, |r| timeline.free_from(r));
        (free_from.saturating_sub(timeline.frontier + 1), !slot.touched && slot.wanted_at.is_none())
    }

    /// Follows `step`'s instruction: sends its value wherever else it must go.
    pub(super) fn retire(&mut self, timeline: &mut Timeline, step: usize) {
        let value = self.number(Value::Node(step));
        self.deliver(timeline, value, step + 1);
        self.drop_if_dead(value, step + 1);
    }

    fn deliver(&mut self, timeline: &mut Timeline, value: usize, step: usize) {
        for &(_, register) in paired_with(&self.uses.results, value) {
            let from = match self.homes[value] {
                Some(pair @ Operand::Pair(_)) => pair,
                _ => self.resident(timeline, value, step),
            };
            let to = self.convention.result(register);
            if let Some(slot) = self.slot_of_register(to) {
                if to != from {
                    self.vacate(timeline, slot);
                }
                self.slots[slot].locked = true;
            }
            self.memory.copy(timeline, to, from);
        }
    }

    fn drop_if_dead(&mut self, value: usize, step: usize) {
        if self.uses.next(value, step).is_none() {
            if let Some(slot) = self.slot_of(value) {
                self.slots[slot].value = None;
            }
            if let Some(home) = self.homes[value].take() {
                self.memory.forget(home);
            }
        }
    }

    fn usable(&self, value: usize) -> impl Iterator<Item = (usize, &Slot)> {
        let carrier = self.carrier(value);
        self.slots.iter().enumerate().filter(move |(_, s)| s.carrier == carrier && !s.locked)
    }

    /// An empty slot; if possible, one that no result needs while the value lives.
    fn free_slot<K: Ord>(&self, value: usize, key: impl Fn(&Slot) -> K) -> Option<usize> {
        let last_use = self.uses.last(value);
        let in_the_way = |slot: &Slot| slot.wanted_at.is_some() && slot.wanted_at < last_use;
        let free = self.usable(value).filter(|(_, slot)| slot.value.is_none());
        free.min_by_key(|(_, slot)| (in_the_way(slot), key(slot))).map(|(index, _)| index)
    }

    /// Empties a slot for `value`. The operands of `step` are wanted soonest, so they stay.
    fn evict(&mut self, timeline: &mut Timeline, value: usize, step: usize) -> usize {
        let next_use = |slot: &Slot| self.uses.next(slot.value?, step);
        let furthest = self.usable(value).max_by_key(|(_, slot)| next_use(slot));
        let (slot, _) = furthest.expect("results leave room for the operands of one step");
        self.vacate(timeline, slot);
        slot
    }

    fn vacate(&mut self, timeline: &mut Timeline, slot: usize) {
        if let Some(value) = self.slots[slot].value.take()
            && self.homes[value].is_none()
        {
            let cell = self.memory.take_cell(timeline);
            self.memory.copy(timeline, cell, self.slots[slot].register);
            self.homes[value] = Some(cell);
        }
    }
}

fn empty_slots(generation: Generation, circuit: &Circuit) -> Vec<Slot> {
    let mut slots = Vec::with_capacity(32);
    for carrier in CARRIERS {
        let empty = |register| Slot {
            carrier,
            register,
            value: None,
            wanted_at: None,
            locked: false,
            touched: false,
        };
        if (carrier, generation) == (Carrier::Predicate, Generation::Aie2) {
            slots.extend(aie2_predicate_pairs(circuit).map(empty));
        } else {
            let count = passing_order(generation, carrier).len() as u32;
            slots.extend((0..count).map(|slot| empty(slot_operand(carrier, slot))));
        }
    }
    slots
}

//! Bundles under construction. Instructions are added in program order, each in a cycle that keeps
//! its distance from the ones before it; the hardware never waits.

use std::ops::Range;

use super::machine::{
    ALU, BOTH_HALVES, Generation, LONG, MachineOp, POINTERS, Register, Slots, Unit, bundle_bytes,
};
use super::ports::{Bookings, Ports, bookings};

/// How far an instruction may move up from the end. It bounds the work for each one.
const REACH: u32 = 20;
/// `ret` and its five delay slots.
pub(in crate::aie) const RETURN_CYCLES: u32 = 6;

#[derive(Clone, Copy, Default)]
struct Timing {
    /// The first cycle in which the last value written can be read through the bypass.
    bypassed: u32,
    /// The first in which anything can read it.
    landed: u32,
    last_read: u32,
}

#[derive(Clone, Copy, Default)]
struct Cycle {
    slots: Slots,
    ports: Ports,
}

/// A place for an instruction. Of two, the lesser is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    /// The cycles by which it holds up the instruction that needs it.
    pub delay: u32,
    /// The bytes that it adds to its bundle.
    pub growth: u32,
    pub cycle: std::cmp::Reverse<u32>,
}

#[derive(Clone)]
pub(super) struct Timeline {
    pub generation: Generation,
    cycles: Vec<Cycle>,
    /// By file, register and half.
    timings: [Vec<[Timing; 2]>; 4],
    pub issued: Vec<(u32, MachineOp)>,
    /// The cycle after the last vector operation. Those keep their order.
    pub frontier: u32,
    /// The first cycle by which every result has landed.
    pub end: u32,
    pub returns_at: Option<u32>,
}

fn position(register: Register) -> (usize, usize) {
    match register {
        Register::Vector(number) => (0, number as usize),
        Register::Accumulator(number) => (1, number as usize),
        Register::Scalar(number) => (2, number as usize),
        Register::Modifier => (3, 0),
        Register::Unpacking => (3, 1),
        Register::Scratch => (3, 2),
        Register::Step(number) => (3, 3 + number as usize),
        Register::Offset(number) => (3, 7 + (POINTERS + number) as usize),
        Register::Pointer(number) => (3, 7 + number as usize),
    }
}

fn grown<T: Clone + Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize(index + 1, T::default());
    }
    &mut items[index]
}

fn are_free(cycles: &[Cycle], issue: u32, bookings: Bookings) -> bool {
    bookings.into_iter().all(|(delay, ports)| {
        cycles.get((issue + delay) as usize).is_none_or(|cycle| cycle.ports & ports == 0)
    })
}

fn occupy(cycles: &mut Vec<Cycle>, issue: u32, unit: Unit, bookings: Bookings) {
    grown(cycles, issue as usize).slots |= unit.slots();
    for (delay, ports) in bookings {
        grown(cycles, (issue + delay) as usize).ports |= ports;
    }
}

impl Timeline {
    pub(super) fn new(generation: Generation, steps: usize) -> Self {
        Self {
            generation,
            cycles: Vec::with_capacity(2 * steps + RETURN_CYCLES as usize),
            timings: Default::default(),
            issued: Vec::with_capacity(2 * steps + 4),
            frontier: 0,
            end: 0,
            returns_at: None,
        }
    }

    fn timings(&self, register: Register, halves: Range<usize>) -> &[Timing] {
        let (file, index) = position(register);
        self.timings[file].get(index).map_or(&[], |both| &both[halves])
    }

    fn timings_mut(&mut self, register: Register, halves: Range<usize>) -> &mut [Timing] {
        let (file, index) = position(register);
        &mut grown(&mut self.timings[file], index)[halves]
    }

    fn cycle(&self, cycle: u32) -> Cycle {
        self.cycles.get(cycle as usize).copied().unwrap_or_default()
    }

    /// The first cycle in which a register may be overwritten.
    pub(super) fn free_from(&self, register: Register) -> u32 {
        let halves = self.timings(register, BOTH_HALVES).iter();
        halves.map(|timing| timing.last_read.max(timing.landed)).max().unwrap_or(0)
    }

    /// The first cycle that the instruction's registers allow.
    fn earliest(&self, instruction: &MachineOp) -> u32 {
        let mut cycle = self.end.saturating_sub(REACH);
        let bypass = matches!(instruction.unit, Unit::Permute | Unit::Compare);
        instruction.for_each_read(|register, halves| {
            for timing in self.timings(register, halves) {
                cycle = cycle.max(if bypass { timing.bypassed } else { timing.landed });
            }
        });
        // A load does not issue ahead of the write that it replaces, though it lands after it. That
        // of a scalar does not issue beside it either.
        instruction.for_each_write(|register, halves| {
            let is_load = instruction.unit == Unit::Load && matches!(register, Register::Scalar(_));
            let lead = if is_load { 1 } else { instruction.unit.latency().min(2) };
            for timing in self.timings(register, halves) {
                cycle = cycle.max(timing.last_read).max((timing.landed + 1).saturating_sub(lead));
            }
        });
        cycle
    }

    /// The bytes that it would add to that cycle's bundle, if it can issue there.
    fn growth(&self, cycle: u32, instruction: &MachineOp) -> Option<u32> {
        let (slots, unit) = (self.cycle(cycle).slots, instruction.unit);
        if slots & unit.slots() != 0
            || !are_free(&self.cycles, cycle, bookings(self.generation, instruction))
        {
            return None;
        }
        let bytes = |slots| bundle_bytes(self.generation, slots);
        Some(bytes(slots | unit.slots())? - bytes(slots)?)
    }

    fn first_fit(&self, instruction: &MachineOp, not_before: u32) -> u32 {
        let mut cycle = self.earliest(instruction).max(not_before);
        while self.growth(cycle, instruction).is_none() {
            cycle += 1;
        }
        cycle
    }

    /// The cycle in which a vector operation would issue now.
    pub(super) fn turn(&self, operation: &MachineOp) -> u32 {
        self.first_fit(operation, self.frontier)
    }

    /// Adds a vector operation after those before it.
    pub(super) fn operate(&mut self, operation: MachineOp) {
        let cycle = self.turn(&operation);
        self.put(cycle, operation);
        self.frontier = cycle + 1;
    }

    /// Adds an instruction as early as it can go.
    pub(super) fn hoist(&mut self, instruction: MachineOp) {
        self.hoist_to(0, instruction);
    }

    /// The same, but no earlier than that cycle.
    pub(super) fn hoist_to(&mut self, cycle: u32, instruction: MachineOp) {
        self.put(self.first_fit(&instruction, cycle), instruction);
    }

    /// Adds a bundle before all others.
    pub(super) fn prepend(&mut self, instruction: MachineOp) {
        self.postpone(1);
        self.put(0, instruction);
    }

    /// The best place for any of `forms`, whose result is wanted in cycle `due`.
    pub(super) fn spot(&self, forms: &[MachineOp], due: u32) -> (Spot, MachineOp) {
        let best_for = |form: &MachineOp| {
            let first = self.first_fit(form, due.saturating_sub(REACH));
            let at = |cycle: u32| {
                let (delay, growth) = ((cycle + 1).saturating_sub(due), self.growth(cycle, form)?);
                Some(Spot { delay, growth, cycle: std::cmp::Reverse(cycle) })
            };
            Some(((first..due.max(first + 1)).filter_map(at).min()?, *form))
        };
        let spots = forms.iter().filter_map(best_for);
        spots.min_by_key(|(spot, _)| (spot.delay, spot.growth)).expect("each form fits somewhere")
    }

    /// Adds the best of `forms` in its best place, and gives the cycle by which its result is due.
    pub(super) fn place(&mut self, forms: &[MachineOp], due: u32) -> u32 {
        let (spot, form) = self.spot(forms, due);
        self.put(spot.cycle.0, form);
        due + spot.delay
    }

    fn put(&mut self, cycle: u32, instruction: MachineOp) {
        let unit = instruction.unit;
        occupy(&mut self.cycles, cycle, unit, bookings(self.generation, &instruction));
        instruction.for_each_read(|register, halves| {
            for timing in self.timings_mut(register, halves) {
                timing.last_read = timing
                    .last_read
                    .max(cycle + if unit == Unit::Unpack { unit.latency() } else { 0 });
            }
        });
        let landed = cycle + unit.latency();
        instruction.for_each_write(|register, halves| {
            let bypass = !matches!(unit, Unit::Load | Unit::Unpack)
                && matches!(register, Register::Vector(_));
            let bypassed = if bypass { cycle + 1 } else { landed };
            for timing in self.timings_mut(register, halves) {
                (timing.bypassed, timing.landed) = (bypassed, landed);
            }
        });
        self.end = self.end.max(landed);
        self.issued.push((cycle, instruction));
    }

    /// Puts `ret` in that cycle.
    pub(super) fn return_at(&mut self, cycle: u32) {
        grown(&mut self.cycles, cycle as usize).slots |= ALU;
        self.returns_at = Some(cycle);
    }

    /// Makes it a function. If `ret` was placed too early for the code, there is none.
    pub(super) fn finish(mut self) -> Option<Self> {
        let returns_at = self.returns_at.unwrap_or_else(|| self.add_return());
        let length = returns_at + RETURN_CYCLES;
        (self.end <= length).then(|| {
            self.cycles.resize(length as usize, Cycle::default());
            self
        })
    }

    /// Finds `ret` its slot: in idle cycles before short code, else in a new bundle if need be.
    fn add_return(&mut self) -> u32 {
        self.postpone(RETURN_CYCLES.saturating_sub(self.end));
        let cycle = self.make_room(self.end - RETURN_CYCLES, &MachineOp::ret());
        self.return_at(cycle);
        cycle
    }

    /// Ends it with a jump, in whose delay slots every result lands.
    pub(super) fn close(&mut self, jump: MachineOp) {
        let earliest = self.end.saturating_sub(RETURN_CYCLES).max(self.earliest(&jump));
        let cycle = self.make_room(earliest, &jump);
        self.put(cycle, jump);
        self.cycles.resize((cycle + RETURN_CYCLES) as usize, Cycle::default());
    }

    /// Ends it once every result has landed.
    pub(super) fn drain(&mut self) {
        self.cycles.resize(self.end as usize, Cycle::default());
    }

    /// The first cycle from `cycle` on that has room for a jump, or can be given some.
    fn make_room(&mut self, mut cycle: u32, jump: &MachineOp) -> u32 {
        while self.growth(cycle, jump).is_none() {
            cycle += 1;
            if self.open(cycle) {
                break;
            }
        }
        cycle
    }

    /// Inserts an empty bundle. That only lengthens distances, but can push an instruction onto a
    /// port that an earlier one is yet to use, in which case nothing changes and it gives false.
    fn open(&mut self, at: u32) -> bool {
        let moved = |cycle: u32| cycle + u32::from(cycle >= at);
        let mut cycles = Vec::with_capacity(self.cycles.len() + RETURN_CYCLES as usize);
        for (cycle, instruction) in &self.issued {
            let bookings = bookings(self.generation, instruction);
            if !are_free(&cycles, moved(*cycle), bookings) {
                return false;
            }
            occupy(&mut cycles, moved(*cycle), instruction.unit, bookings);
        }
        self.issued.iter_mut().for_each(|(cycle, _)| *cycle = moved(*cycle));
        (self.cycles, self.end) = (cycles, self.end + 1);
        true
    }

    /// Inserts empty bundles before all others.
    fn postpone(&mut self, count: u32) {
        self.cycles.splice(..0, std::iter::repeat_n(Cycle::default(), count as usize));
        let cycles = self.issued.iter_mut().map(|(cycle, _)| cycle).chain(&mut self.returns_at);
        cycles.for_each(|cycle| *cycle += count);
        self.end += count;
    }

    /// The circuit's first node to issue in `cycle` or later, and when it does.
    pub(super) fn node_from(&self, cycle: u32) -> Option<(u32, usize)> {
        let mut later = self.issued.iter().filter(|(at, _)| *at >= cycle);
        later.find_map(|(at, instruction)| Some((*at, instruction.node?)))
    }

    pub(super) fn is_long(&self, cycle: u32) -> bool {
        self.cycle(cycle).slots & LONG != 0
    }

    pub(super) fn bundle_sizes(&self) -> impl ExactSizeIterator<Item = u32> {
        let bytes = |cycle: &Cycle| bundle_bytes(self.generation, cycle.slots);
        self.cycles.iter().map(move |cycle| bytes(cycle).expect("only legal bundles are formed"))
    }

    /// Whether some bundle is larger than its instructions would be in the tightest formats.
    pub(super) fn has_loose_bundle(&self) -> bool {
        let tightest = self.cycles.iter().map(|cycle| 2 + 2 * (cycle.slots & !LONG).count_ones());
        self.bundle_sizes().zip(tightest).any(|(bytes, tightest)| bytes > tightest)
    }
}

#[cfg(test)]
mod tests {
    use super::super::machine::Operand;
    use super::*;

    #[test]
    fn room_for_the_return_pushes_nothing_onto_a_booked_port() {
        let mut timeline = Timeline::new(Generation::Aie2p, 0);
        let writing = |register, mnemonic, unit, from| {
            MachineOp::new(mnemonic, unit, &[Operand::scalar(register), from])
        };
        timeline.hoist(writing(0, "lda", Unit::Load, Operand::Address(1, 0)));
        timeline.hoist_to(1, writing(1, "movx", Unit::Alu, Operand::Immediate(0)));
        // A cycle later it would meet the load on their port.
        timeline.hoist_to(5, writing(2, "mova", Unit::Lda, Operand::Immediate(0)));
        let function = timeline.finish().unwrap();
        assert_eq!((function.issued[2].0, function.returns_at), (5, Some(2)));
    }
}

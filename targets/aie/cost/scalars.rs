//! Keeps constants in scalar registers: as few as will do, and none loaded while it is held.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::encoding::{Class, Constant, Encoding, FUSED_MODE, Style, long_load, short_loads};
use super::machine::{Generation, MachineOp, Operand, Register};
use super::timeline::{Spot, Timeline};

const NEVER: u32 = u32::MAX;
/// For a word that may be wanted again, but less urgently than any step's constant.
const SOMETIME: u32 = NEVER - 1;
/// The cycles over which the loads of neighbouring gathered lanes can overlap.
const OVERLAP: u32 = 20;
/// AIE2's mask registers are callee-saved. Each is kept in the register this far below it.
const SAVE_DISTANCE: u32 = 4;

/// A constant of one step, and the next step to want each of its words.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub constant: Constant,
    next_use: [u32; 2],
}

/// Looks ahead from each step's constants.
pub(super) fn needs(
    constants: impl DoubleEndedIterator<Item = [Option<Constant>; 2]> + ExactSizeIterator,
    style: Style,
) -> Vec<[Option<Need>; 2]> {
    let mut wanted_by: HashMap<i32, u32> = HashMap::new();
    let look_ahead = |(step, constants): (usize, [Option<Constant>; 2])| {
        let next_use = |word| wanted_by.get(&word).copied().unwrap_or(NEVER);
        let need = |constant: Constant| Need { constant, next_use: constant.words.map(next_use) };
        let needs = constants.map(|constant| constant.map(need));
        for constant in constants.iter().flatten().filter(|constant| reused(constant, style)) {
            wanted_by.extend(constant.words().iter().map(|&word| (word, step as u32)));
        }
        needs
    };
    let mut needs: Vec<_> = constants.enumerate().rev().map(look_ahead).collect();
    needs.reverse();
    needs
}

fn reused(constant: &Constant, style: Style) -> bool {
    style == Style::Lanewright || constant.class != Class::Pair
}

/// The registers that may hold constants. Any prefix long enough for one step's constants has a
/// register of every class that the steps need, so a limit on registers just cuts it short.
pub(super) fn pool(
    generation: Generation,
    needs: &[[Option<Need>; 2]],
    (predicates, computed_masks): (bool, bool),
    limit: Option<u32>,
) -> Vec<u32> {
    let wants = |class| needs.iter().flatten().flatten().any(|need| need.constant.class == class);
    let mask = computed_masks || wants(Class::Mask);
    let (pair, fused) = (wants(Class::Pair), wants(Class::FusedMode));
    // Predicates travel in r0-r7, and on AIE2 are worked on in r28-r31, or r24-r27 if a step needs r29.
    let low = if predicates { 0..0 } else { 0..8 };
    let pairs = if !predicates {
        24..32
    } else if fused {
        28..32
    } else {
        24..28
    };
    let ranges = match generation {
        Generation::Aie2p if fused => [28..32, 16..28, low, 0..0],
        Generation::Aie2p if mask => [16..32, low, 0..0, 0..0],
        Generation::Aie2p => [low, 16..32, 0..0, 0..0],
        // Run-time code has no limit, and saves a register only for a mask.
        Generation::Aie2 if computed_masks => [low, pairs, 8..12, 16..20],
        Generation::Aie2 if fused => [28..32, 16..if mask { 20 } else { 16 }, low, 8..12],
        Generation::Aie2 if mask => [16..20, pairs, low, 8..12],
        Generation::Aie2 if pair => [pairs, low, 8..12, 0..0],
        Generation::Aie2 => [low, pairs, 8..16, 0..0],
    };
    let wants_both = |needs: &[Option<Need>; 2]| {
        needs[1].is_some() && needs[0].is_some_and(|it| it.constant.class == Class::Pair)
    };
    let at_once = match generation {
        Generation::Aie2 if fused && mask => 5,
        _ if needs.iter().any(wants_both) => 4,
        _ => 1 + u32::from(pair || fused),
    };
    let length = limit.map_or(usize::MAX, |limit| limit.max(at_once) as usize);
    ranges.into_iter().flatten().take(length).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Constant(i32),
    /// Worked out at run time. It has a tag if it may be asked for again.
    Computed(Option<usize>),
}

#[derive(Clone, Copy)]
struct Held {
    word: Word,
    next_use: u32,
    /// The instruction being placed reads it.
    pinned: bool,
}

/// The constant in each register, between one stretch of code and the next.
pub(super) type Leftovers = [Option<i32>; 32];

/// What taking a register for a constant would cost, the weightiest first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Price {
    loads_any: bool,
    /// How soon the most urgent constant that it displaces is wanted again.
    displaces: Option<Reverse<u32>>,
    delay: u32,
    bytes: u32,
    new_registers: u32,
}

#[derive(Clone)]
pub(super) struct Scalars<'a> {
    encoding: Encoding,
    pool: &'a [u32],
    /// Whether callee-saved registers must be preserved.
    in_function: bool,
    held: [Option<Held>; 32],
    pub loads: u32,
}

impl<'a> Scalars<'a> {
    pub(super) fn new(encoding: Encoding, pool: &'a [u32], in_function: bool) -> Self {
        Self { encoding, pool, in_function, held: [None; 32], loads: 0 }
    }

    /// What the registers hold once [`restore`](Self::restore) has run.
    pub(super) fn leftovers(&self) -> Leftovers {
        std::array::from_fn(|register| match self.held[register]?.word {
            Word::Constant(word) if !self.is_saved(register as u32) => Some(word),
            _ => None,
        })
    }

    /// Starts with those of the `leftovers` that some step wants.
    pub(super) fn inheriting(mut self, leftovers: &Leftovers, needs: &[[Option<Need>; 2]]) -> Self {
        let is_wanted = |word: &i32| {
            needs.iter().flatten().flatten().any(|need| need.constant.words().contains(word))
        };
        for &register in self.pool {
            let word = leftovers[register as usize].filter(is_wanted).map(Word::Constant);
            self.held[register as usize] =
                word.map(|word| Held { word, next_use: SOMETIME, pinned: false });
        }
        self
    }

    pub(super) fn registers_used(&self) -> u32 {
        self.held.iter().flatten().count() as u32
    }

    /// Has a constant in registers by cycle `due`, which it puts back if it must. They stay
    /// untouched until [`release`](Self::release). `None` if all that would do are taken.
    pub(super) fn load(
        &mut self,
        timeline: &mut Timeline,
        need: Need,
        due: &mut u32,
    ) -> Option<Operand> {
        let constant = need.constant;
        let base = self.choose(timeline, constant, *due)?;
        // A long load delays the step, which leaves more room for a short one.
        let mut words = [0, 1];
        let words = &mut words[..constant.words().len()];
        words.sort_by_key(|&index| !self.encoding.is_long(constant, index));
        for &index in words.iter() {
            let (register, word) = (base + index as u32, Word::Constant(constant.words[index]));
            if !self.holds(register, constant, index) {
                self.save(timeline, register, due.saturating_sub(1));
                let (_, load) = self.spot(timeline, register, constant, index, *due);
                *due = timeline.place(&[load], *due);
                self.loads += 1;
            }
            self.held[register as usize] = Some(Held { word, next_use: NEVER, pinned: true });
        }
        for (&word, next_use) in constant.words().iter().zip(need.next_use) {
            let holders =
                self.held.iter_mut().flatten().filter(|held| held.word == Word::Constant(word));
            holders.for_each(|held| held.next_use = next_use);
        }
        Some(if constant.class == Class::Pair {
            Operand::Pair(base)
        } else {
            Operand::scalar(base)
        })
    }

    /// A constant of run-time code, loaded as early as it can be. It stays until `release`.
    pub(super) fn word(&mut self, timeline: &mut Timeline, class: Class, word: i32) -> Operand {
        let need = Need { constant: Constant { class, words: [word, 0] }, next_use: [SOMETIME; 2] };
        self.load(timeline, need, &mut 0).expect("run-time code has the whole pool")
    }

    /// The register that still holds the computed word with that tag. It stays until `release`.
    pub(super) fn computed(&mut self, tag: usize) -> Option<Operand> {
        let mut holders =
            (0..).zip(&mut self.held).filter_map(|(at, held)| Some((at, held.as_mut()?)));
        let (register, held) = holders.find(|(_, held)| held.word == Word::Computed(Some(tag)))?;
        held.pinned = true;
        Some(Operand::scalar(register))
    }

    /// A register to compute a word in, which stays until `release`. To `overlap` with earlier code
    /// it takes one that has been idle for long, even if that adds to those in use.
    pub(super) fn temporary(
        &mut self,
        timeline: &mut Timeline,
        class: Class,
        tag: Option<usize>,
        overlap: bool,
    ) -> Operand {
        let held = |register: u32| self.held[register as usize];
        let open = self.pool.iter().copied().filter(|&register| {
            class.admits(self.encoding.generation, register)
                && register != FUSED_MODE
                && held(register).is_none_or(|held| !held.pinned)
        });
        let price = |&register: &u32| {
            let idle_from = timeline.free_from(Register::Scalar(register));
            let wait = if overlap { (idle_from + OVERLAP).saturating_sub(timeline.end) } else { 0 };
            let wanted = held(register).is_some_and(|held| held.next_use != NEVER);
            (wanted, self.needs_saving(register), wait, held(register).is_none())
        };
        let register = open.min_by_key(price).expect("run-time code has the whole pool");
        self.save(timeline, register, 0);
        let next_use = tag.map_or(NEVER, |_| SOMETIME);
        self.held[register as usize] =
            Some(Held { word: Word::Computed(tag), next_use, pinned: true });
        Operand::scalar(register)
    }

    fn save(&self, timeline: &mut Timeline, register: u32, due: u32) {
        if self.needs_saving(register) {
            timeline.place(&MachineOp::copies(register - SAVE_DISTANCE, register), due);
        }
    }

    pub(super) fn release(&mut self) {
        self.held.iter_mut().flatten().for_each(|held| held.pinned = false);
    }

    /// Gives the callee-saved registers their values back.
    pub(super) fn restore(&self, timeline: &mut Timeline) {
        let used = |&&register: &&u32| self.held[register as usize].is_some();
        for &register in self.pool.iter().filter(used).filter(|&&register| self.is_saved(register))
        {
            timeline.place(&MachineOp::copies(register, register - SAVE_DISTANCE), timeline.end);
        }
    }

    fn is_saved(&self, register: u32) -> bool {
        self.in_function
            && self.encoding.generation == Generation::Aie2
            && (16..24).contains(&register)
    }

    fn needs_saving(&self, register: u32) -> bool {
        self.is_saved(register) && self.held[register as usize].is_none()
    }

    fn holds(&self, register: u32, constant: Constant, index: usize) -> bool {
        reused(&constant, self.encoding.style)
            && self.held[register as usize]
                .is_some_and(|held| held.word == Word::Constant(constant.words[index]))
    }

    fn choose(&self, timeline: &Timeline, constant: Constant, due: u32) -> Option<u32> {
        let width = constant.class.width();
        let admitted = |&base: &u32| {
            constant.class.admits(self.encoding.generation, base)
                && (width == 1 || self.pool.contains(&(base + 1)))
        };
        // Untouched registers are all alike, but for whether they must be saved.
        let mut untouched_seen = [false; 2];
        let distinct = |&base: &u32| {
            let untouched = (base..base + width).all(|at| self.held[at as usize].is_none());
            let seen = &mut untouched_seen[usize::from(self.is_saved(base))];
            !untouched || !std::mem::replace(seen, true)
        };
        let candidates = self.pool.iter().copied().filter(admitted).filter(distinct);
        let priced = |base| Some((self.price(timeline, base, constant, due)?, base));
        candidates.filter_map(priced).min_by(|a, b| a.0.cmp(&b.0)).map(|(_, base)| base)
    }

    fn price(&self, timeline: &Timeline, base: u32, constant: Constant, due: u32) -> Option<Price> {
        let mut price = Price::default();
        for (index, register) in (base..base + constant.class.width()).enumerate() {
            if self.holds(register, constant, index) {
                continue;
            }
            match self.held[register as usize] {
                Some(Held { pinned: true, .. }) => return None,
                Some(Held { next_use: NEVER, .. }) => {}
                Some(held) => price.displaces = price.displaces.max(Some(Reverse(held.next_use))),
                None => price.new_registers += 1,
            }
            let (spot, _) = self.spot(timeline, register, constant, index, due);
            // The pool starts with a saved register only when some mask will need one anyway.
            let extra_save = self.needs_saving(register) && register != self.pool[0];
            price.loads_any = true;
            price.delay += spot.delay;
            price.bytes += spot.growth + if extra_save { 4 } else { 0 };
        }
        Some(price)
    }

    /// The smallest instruction that puts one word of a constant in `register`, and its place.
    fn spot(
        &self,
        timeline: &Timeline,
        register: u32,
        constant: Constant,
        index: usize,
        due: u32,
    ) -> (Spot, MachineOp) {
        let (to, word) = (Operand::scalar(register), constant.words[index]);
        if !self.encoding.is_long(constant, index) {
            return timeline.spot(&short_loads(to, word), due);
        }
        match self.pool.iter().find(|&&other| self.holds(other, constant, index)) {
            Some(&holder) => timeline.spot(&MachineOp::copies(register, holder), due),
            None => timeline.spot(&[long_load(to, word)], due),
        }
    }
}

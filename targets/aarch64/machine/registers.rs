//! The register files, and what each register holds as a function is lowered.

use std::collections::BTreeMap;
use std::ops::Range;

use lanewright_ir::{Carrier, Target, Value};

use crate::aarch64::constants::Ptrue;
use crate::aarch64::is_sve;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum File {
    Vector,
    Predicate,
    Scalar,
}

impl File {
    pub fn of(carrier: Carrier) -> Self {
        if carrier == Carrier::Predicate { Self::Predicate } else { Self::Vector }
    }

    pub fn size(self) -> usize {
        if self == Self::Predicate { 16 } else { 32 }
    }

    /// How many of its registers the calling convention passes values in.
    pub fn arguments(self) -> usize {
        self.size() / 4
    }

    pub fn register(self, number: usize) -> Register {
        Register { file: self, number }
    }

    /// Bytes in one of its registers.
    pub fn bytes(self, target: Target) -> usize {
        target.register_bytes() / if self == Self::Predicate { 8 } else { 1 }
    }

    fn callee_saved(self, target: Target) -> Range<usize> {
        match self {
            Self::Vector if is_sve(target) => 8..24,
            Self::Vector => 8..16,
            Self::Predicate => 4..16,
            Self::Scalar => 19..29,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Register {
    pub file: File,
    pub number: usize,
}

impl Register {
    pub fn name(self, target: Target) -> String {
        let letter = match self.file {
            File::Vector if is_sve(target) => 'z',
            File::Vector => 'v',
            File::Predicate => 'p',
            File::Scalar => 'x',
        };
        format!("{letter}{}", self.number)
    }

    pub fn is_callee_saved(self, target: Target) -> bool {
        self.file.callee_saved(target).contains(&self.number)
    }
}

/// Bytes that are loaded from beside the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Table {
    pub file: File,
    pub bytes: Vec<u8>,
    /// Each byte is widened to a lane of this size.
    pub lane_bits: u8,
    /// It holds one table for each vector length, the shortest first.
    pub scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Value(Value),
    Table(Table),
    Ptrue(Ptrue),
    /// Ones in those bytes of each half.
    Mask(u8),
}

#[derive(Clone, Default)]
struct Slot {
    content: Option<Content>,
    /// It is the home of a value that is still needed. Other content is only a cache.
    is_home: bool,
    /// The instruction in hand needs it.
    pinned: bool,
    /// It is kept for one constant throughout a loop.
    reserved: bool,
}

pub(super) struct Registers {
    target: Target,
    /// The registers that results leave in, which temporaries avoid.
    results: Vec<Register>,
    /// Each file has one slot past its end, which is handed out once the file is full.
    slots: [Vec<Slot>; 2],
    homes: BTreeMap<Value, Register>,
    pub overflowed: bool,
}

impl Registers {
    pub fn new(target: Target, results: Vec<Register>) -> Self {
        let slots =
            [File::Vector, File::Predicate].map(|file| vec![Slot::default(); file.size() + 1]);
        Self { target, results, slots, homes: BTreeMap::new(), overflowed: false }
    }

    fn slot(&self, register: Register) -> &Slot {
        &self.slots[register.file as usize][register.number]
    }

    fn slot_mut(&mut self, register: Register) -> &mut Slot {
        &mut self.slots[register.file as usize][register.number]
    }

    pub fn home(&self, value: Value) -> Option<Register> {
        self.homes.get(&value).copied()
    }

    /// The value whose home it is.
    pub fn owner(&self, register: Register) -> Option<Value> {
        match self.slot(register) {
            &Slot { content: Some(Content::Value(value)), is_home: true, .. } => Some(value),
            _ => None,
        }
    }

    pub fn holds(&self, register: Register, content: &Content) -> bool {
        self.slot(register).content.as_ref() == Some(content)
    }

    pub fn is_free(&self, register: Register) -> bool {
        let slot = self.slot(register);
        !slot.is_home && !slot.pinned && !slot.reserved
    }

    pub fn reserve(&mut self, register: Register) {
        self.slot_mut(register).reserved = true;
    }

    pub fn is_reserved(&self, register: Register) -> bool {
        self.slot(register).reserved
    }

    /// The reserved register that holds `content`, or else the next that is empty.
    pub fn reserved_for(&self, content: &Content, file: File) -> Option<Register> {
        let suits =
            |slot: &Slot| slot.reserved && slot.content.as_ref().is_none_or(|c| c == content);
        self.slots[file as usize].iter().rposition(suits).map(|number| file.register(number))
    }

    /// Lower is better: saving it costs code, and results or cached constants may want it.
    pub fn reluctance(&self, register: Register) -> (bool, bool, bool) {
        let unsaved =
            register.is_callee_saved(self.target) && self.slot(register).content.is_none();
        let caches = match &self.slot(register).content {
            Some(Content::Value(Value::Node(_))) | None => false,
            Some(_) => !self.slot(register).is_home,
        };
        (unsaved, self.results.contains(&register), caches)
    }

    /// The best free register among the first `limit` of the file.
    pub fn spare(&mut self, file: File, limit: usize) -> Register {
        let free = (0..limit)
            .map(|number| file.register(number))
            .filter(|&register| self.is_free(register));
        free.min_by_key(|&register| self.reluctance(register)).unwrap_or_else(|| {
            self.overflowed = true;
            file.register(file.size())
        })
    }

    pub fn write(&mut self, register: Register, content: Content) {
        self.slot_mut(register).content = Some(content);
    }

    /// Makes `register`, which has just been given `value`, its home.
    pub fn settle(&mut self, value: Value, register: Register) {
        self.release(value);
        self.write(register, Content::Value(value));
        self.slot_mut(register).is_home = true;
        self.homes.insert(value, register);
    }

    pub fn release(&mut self, value: Value) {
        if let Some(home) = self.homes.remove(&value) {
            self.slot_mut(home).is_home = false;
        }
    }

    pub fn pin(&mut self, register: Register) -> Register {
        self.slot_mut(register).pinned = true;
        register
    }

    pub fn unpin_all(&mut self) {
        self.slots.iter_mut().flatten().for_each(|slot| slot.pinned = false);
    }
}

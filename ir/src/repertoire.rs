//! An instruction set as a search sees it: byte maps, with no target's names in the way.

use crate::{Carrier, Circuit, Instance, InstructionSet, Op, Pick, Problem, Target, Template};

/// An instruction with a fixed byte map.
#[derive(Clone, Debug)]
pub struct Move {
    pub op: Op,
    /// 1 or 2.
    pub operands: usize,
    pub picks: Vec<Pick>,

    /// The same move writing an accumulator, if it can.
    pub into_accumulator: Option<Op>,
}

/// What an instruction set can do to bytes.
#[derive(Clone, Debug)]
pub struct Repertoire {
    pub register_bytes: usize,
    /// The carrier that its moves work on.
    pub carrier: Carrier,
    /// In order of preference. Two of them may have the same map. None is unconfirmed on hardware.
    pub moves: Vec<Move>,
    /// If there are any, they are all its instructions, and `moves` only repeats some of them.
    pub templates: Vec<Template>,
    /// The narrowest lane that a select can take from either operand, if there is a select.
    pub select_bytes: Option<usize>,
    /// Makes a register of zeros from no operand.
    pub zero: Option<Op>,
    /// The most tables of one [lookup](InstructionSet::lookup), or 0 if there is none.
    pub lookup_registers: usize,
    /// The same for a merging lookup.
    pub merging_lookup_registers: usize,
    /// If programs can also move bytes on another carrier, the fewest ops that such a program
    /// has. Exhausting this repertoire proves no higher bound.
    pub detour_ops: Option<u32>,
    pub instructions: InstructionSet,
}

/// How a register goes from one carrier to another.
pub struct Conversion {
    pub op: Op,
    /// Its operands before the register, each made from nothing. If there are any on the way from
    /// a predicate, the first is what a clear lane becomes.
    pub constants: Vec<Op>,
    /// For a message that it is missing.
    pub name: &'static str,
}

/// What a family's instructions offer a search.
pub trait Moves: Sync {
    /// What the set can do to the bytes of sources on that carrier.
    fn repertoire(&self, set: &InstructionSet, sources: Carrier) -> Repertoire;

    /// See [`Repertoire::select`].
    fn select(&self, _: &InstructionSet, _: Carrier, _first: u64, _second: u64) -> Option<Op> {
        None
    }

    /// See [`InstructionSet::lookup`].
    fn lookup(&self, _: Target, _tables: usize, _merging: bool, _: &[Option<u8>]) -> Option<Op> {
        None
    }

    /// The instruction that one of the repertoire's templates becomes.
    fn instantiate(&self, _: &InstructionSet, _: &Instance) -> Option<Op> {
        None
    }

    /// The way between the repertoire's carrier and another. The set may lack its instructions.
    fn conversion(&self, _: &InstructionSet, _from: Carrier, _to: Carrier) -> Option<Conversion> {
        None
    }

    /// A circuit that moves the bytes on another carrier than the repertoire's. See [`Repertoire::detour_ops`].
    fn detour(&self, _: &Problem) -> Option<Circuit> {
        None
    }

    /// The most registers whose bytes one instruction moves.
    fn fan_in(&self, target: Target) -> usize;

    /// The behaviour, unconfirmed on hardware, that the circuit's result depends on, in words.
    fn unconfirmed(&self, _: &Problem, _: &Circuit) -> Vec<String> {
        Vec::new()
    }

    /// What is particular to the programs that its bounds speak of, in a sentence or two.
    fn search_space(&self) -> &'static str {
        ""
    }
}

impl Repertoire {
    /// One with no instructions, for a family to add its own to.
    pub fn empty(set: &InstructionSet) -> Self {
        Self {
            register_bytes: set.target().register_bytes(),
            carrier: Carrier::Vector,
            moves: Vec::new(),
            templates: Vec::new(),
            select_bytes: None,
            zero: None,
            lookup_registers: 0,
            merging_lookup_registers: 0,
            detour_ops: None,
            instructions: set.clone(),
        }
    }

    /// A select on its carrier that takes the bytes in `first` from its first operand, and those in
    /// `second` from its second; each has one bit a byte. Other bytes go to making its mask cheap.
    pub fn select(&self, first: u64, second: u64) -> Option<Op> {
        let set = &self.instructions;
        set.target().interface::<dyn Moves>().select(set, self.carrier, first, second)
    }
}

impl Problem {
    /// What its instruction set can do to its sources.
    pub fn repertoire(&self) -> Repertoire {
        self.target().interface::<dyn Moves>().repertoire(&self.instructions, self.source_carrier)
    }

    /// See [`Moves::unconfirmed`].
    pub fn unconfirmed(&self, circuit: &Circuit) -> Vec<String> {
        self.target().interface::<dyn Moves>().unconfirmed(self, circuit)
    }
}

impl InstructionSet {
    /// What it can do to vectors.
    pub fn repertoire(&self) -> Repertoire {
        self.target().interface::<dyn Moves>().repertoire(self, Carrier::Vector)
    }

    /// [`Repertoire::select`], for vectors.
    pub fn select(&self, first: u64, second: u64) -> Option<Op> {
        self.target().interface::<dyn Moves>().select(self, Carrier::Vector, first, second)
    }

    /// A lookup whose result byte i is byte `indices[i]` of its tables laid end to end, or anything
    /// for `None`. Index 255 gives zero; or, `merging`, byte i of an operand before the tables.
    pub fn lookup(&self, tables: usize, merging: bool, indices: &[Option<u8>]) -> Option<Op> {
        let target = self.target();
        target
            .interface::<dyn Moves>()
            .lookup(target, tables, merging, indices)
            .filter(|op| self.has(op))
    }
}

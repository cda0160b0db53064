//! The moves that only permute and complement the bits of a byte's index.

use lanewright_ir::Value;

use crate::bounds::exhaustion::{Verdict, exhaust};
use crate::model::content::{Goal, Label, bits};
use crate::model::machine::{Machine, MoveId};
use crate::model::meter::Meter;
use crate::model::moves::Move;
use crate::model::sequence::{Sequence, Step};
use crate::model::simd::Simd;
use crate::model::task::{Context, Task};

/// Index bits of eight 64-byte registers.
pub(crate) const MOST_BITS: usize = 9;

/// Where a bit of one index comes from in another. The low bit of the code complements it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bit(u8);

impl Bit {
    const CONSTANT: u8 = 15;

    pub fn copy_of(bit: usize, flipped: bool) -> Self {
        Self((bit as u8) << 1 | u8::from(flipped))
    }

    pub fn constant(value: bool) -> Self {
        Self::copy_of(Self::CONSTANT.into(), value)
    }

    /// `None` for a constant.
    pub fn source(self) -> Option<usize> {
        (self.0 >> 1 != Self::CONSTANT).then_some(usize::from(self.0 >> 1))
    }

    /// Also a constant's value.
    pub fn is_flipped(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn flipped_if(self, flip: bool) -> Self {
        Self(self.0 ^ u8::from(flip))
    }

    pub fn value(self, index: usize) -> usize {
        (index >> (self.0 >> 1) ^ usize::from(self.0)) & 1
    }
}

/// Each bit of a result's index, in terms of the source's.
pub(crate) type BitMap = [Bit; MOST_BITS];

/// Explains pairs of result and source indices, if every bit that varies in one is a bit of the other.
pub(crate) fn fit(pairs: &[(usize, usize)]) -> Option<BitMap> {
    let &(first_to, first_from) = pairs.first()?;
    let mut unused =
        pairs.iter().fold(0, |varying, (_, from)| varying | (from ^ first_from)) as u64;
    let mut map = BitMap::default();
    for (bit, entry) in map.iter_mut().enumerate() {
        let explains =
            |guess: &Bit| pairs.iter().all(|&(to, from)| guess.value(from) == to >> bit & 1);
        let copies = bits(unused)
            .map(|source| Bit::copy_of(source, (first_to >> bit ^ first_from >> source) & 1 == 1));
        *entry =
            [Bit::constant(first_to >> bit & 1 == 1)].into_iter().chain(copies).find(explains)?;
        unused &= !entry.source().map_or(0, |source| 1 << source);
    }
    (unused == 0).then_some(map)
}

/// Rearranges one register, or two.
#[derive(Clone, Debug)]
pub(crate) struct BitMove {
    /// Over the bits of a register, and for two registers the next bit too.
    pub map: BitMap,
    /// With one input and one output, or two of each.
    pub sequence: Sequence,
}

impl BitMove {
    pub fn is_exchange(&self) -> bool {
        self.sequence.outputs.len() == 2
    }

    pub fn ops_per_register(&self) -> u32 {
        (self.sequence.steps.len() / self.sequence.outputs.len()) as u32
    }

    pub fn keeps_lanes(&self, lane: usize) -> bool {
        (0..lane.ilog2() as usize).all(|bit| self.map[bit] == Bit::copy_of(bit, false))
    }
}

pub(crate) struct BitMoves {
    /// Bits that number a register's bytes.
    pub register_bits: usize,
    pub moves: Vec<BitMove>,
}

impl BitMoves {
    pub fn new(machine: &Machine) -> Self {
        let whole = |&id: &MoveId| {
            let step = &machine.moves[id];
            !step.repeats_bytes() && step.capacity() as usize == machine.width
        };
        let candidates: Vec<MoveId> = machine.useful.iter().copied().filter(whole).collect();
        let singles = candidates.iter().filter_map(|&id| single(machine, id));
        let pairs =
            candidates.iter().flat_map(|&low| candidates.iter().map(move |&high| [low, high]));
        let exchanges = pairs.filter_map(|halves| exchange(machine, halves));
        let complements = (1..machine.width).filter_map(|mask| complement(machine, mask));
        let mut moves: Vec<BitMove> = Vec::new();
        for found in singles.chain(exchanges).chain(complements) {
            if moves.iter().all(|known| known.map != found.map) {
                moves.push(found);
            }
        }
        Self { register_bits: machine.width.ilog2() as usize, moves }
    }
}

fn single(machine: &Machine, id: MoveId) -> Option<BitMove> {
    let step = &machine.moves[id];
    let pairs: Vec<_> = (0..machine.width).map(|to| (to, step.index.0[to].into())).collect();
    let sequence = Sequence {
        steps: vec![Step::Move(id, [Value::Input(0); 2])],
        outputs: vec![Value::Node(0)],
    };
    Some(BitMove { map: step.joint_inverse.and_then(|_| fit(&pairs))?, sequence })
}

fn exchange(machine: &Machine, halves: [MoveId; 2]) -> Option<BitMove> {
    let (width, [low, high]) = (machine.width, halves.map(|id| &machine.moves[id]));
    let from = |step: &Move, to: usize| {
        usize::from(step.index.0[to]) + (step.takes[1] >> to & 1) as usize * width
    };
    let is_pair = low.is_binary() && low.takes == high.takes && low.reads[0] & high.reads[0] == 0;
    if !is_pair || from(low, 0) > from(high, 0) {
        return None;
    }
    let pairs: Vec<_> =
        (0..2 * width).map(|to| (to, from([low, high][to / width], to % width))).collect();
    let steps = halves.map(|id| Step::Move(id, [Value::Input(0), Value::Input(1)])).into();
    Some(BitMove {
        map: fit(&pairs)?,
        sequence: Sequence { steps, outputs: vec![Value::Node(0), Value::Node(1)] },
    })
}

/// Complements those bits of the index, if two instructions can.
fn complement(machine: &Machine, mask: usize) -> Option<BitMove> {
    let pairs: Vec<_> = (0..machine.width).map(|to| (to, to ^ mask)).collect();
    let goal: Goal =
        pairs.iter().map(|&(to, from)| (to, Label { from: 0, at: from as u8 })).collect();
    let context = Context::new(machine, Simd::fastest());
    let mut meter = Meter::new(u64::MAX, &|| false);
    match exhaust(context, &Task::new(1, vec![goal]), 2, 1, &mut meter) {
        Verdict::Found(mut sequences) => {
            Some(BitMove { map: fit(&pairs)?, sequence: sequences.pop()? })
        }
        _ => None,
    }
}

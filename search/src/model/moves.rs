//! One instruction with a fixed byte map: applying it to values, and undoing it on goals.

use lanewright_ir::Pick;

use crate::model::content::{ANY, Content, Goal, UNKNOWN, ZERO, bits, keeps_lanes, mask_of};
use crate::model::simd::{Bytes, Simd};

#[derive(Clone, Debug)]
pub(crate) struct Move {
    /// For each result byte, the operand's byte that it copies, or `ZERO` or `UNKNOWN`.
    pub index: Bytes,
    /// The result bytes that come from each operand.
    pub takes: [u64; 2],
    pub zeros: u64,
    /// The bytes of each operand that it reads.
    pub reads: [u64; 2],
    /// Where each operand's bytes go, if none goes to two places.
    inverse: Option<[Bytes; 2]>,
    /// Where the bytes go when both operands are one value, if none goes to two places.
    pub joint_inverse: Option<Bytes>,
}

impl Move {
    pub fn new(picks: &[Pick]) -> Self {
        let (mut index, mut takes, mut reads) = (Bytes([UNKNOWN; 64]), [0u64; 2], [0u64; 2]);
        let (mut inverse, mut joint) = ([Bytes([ANY; 64]); 2], Bytes([ANY; 64]));
        for (position, &pick) in picks.iter().enumerate() {
            match pick {
                Pick::Operand { operand, byte } => {
                    let (operand, read) = (usize::from(operand), usize::from(byte));
                    index.0[position] = byte;
                    takes[operand] |= 1 << position;
                    reads[operand] |= 1 << read;
                    inverse[operand].0[read] = position as u8;
                    joint.0[read] = position as u8;
                }
                Pick::Constant(0) => index.0[position] = ZERO,
                _ => {}
            }
        }
        let copied = (takes[0] | takes[1]).count_ones();
        Self {
            index,
            takes,
            zeros: mask_of((0..64).filter(|&position| index.0[position] == ZERO)),
            reads,
            inverse: (reads[0].count_ones() + reads[1].count_ones() == copied).then_some(inverse),
            joint_inverse: ((reads[0] | reads[1]).count_ones() == copied).then_some(joint),
        }
    }

    pub fn identity(width: usize) -> Self {
        let picks = (0..width as u8).map(|byte| Pick::Operand { operand: 0, byte });
        Self::new(&picks.collect::<Vec<_>>())
    }

    pub fn is_binary(&self) -> bool {
        self.takes[1] != 0
    }

    pub fn repeats_bytes(&self) -> bool {
        self.inverse.is_none()
    }

    /// The result bytes whose content is known.
    pub fn defined(&self) -> u64 {
        self.takes[0] | self.takes[1] | self.zeros
    }

    /// The most different source bytes that its result can hold.
    pub fn capacity(&self) -> u32 {
        self.reads[0].count_ones() + self.reads[1].count_ones()
    }

    /// Whether its result can hold at least half a register of different bytes.
    pub fn is_wide(&self, width: usize) -> bool {
        2 * self.capacity() as usize >= width
    }

    /// Whether it gives the same byte as `other` wherever `other` gives a known one.
    pub fn subsumes(&self, other: &Self) -> bool {
        let within = |a: u64, b: u64| a & !b == 0;
        within(other.takes[0], self.takes[0])
            && within(other.takes[1], self.takes[1])
            && bits(other.defined()).all(|byte| self.index.0[byte] == other.index.0[byte])
    }

    pub fn keeps_lanes(&self, lane: usize) -> bool {
        let whole = |start: usize| {
            let taken = (self.takes[1] >> start) & (u64::MAX >> (64 - lane));
            taken == 0 || taken.count_ones() as usize == lane
        };
        keeps_lanes(&self.index, lane) && (0..64).step_by(lane).all(whole)
    }

    pub fn apply(&self, simd: Simd, a: &Content, b: &Content) -> Content {
        simd.permute(a, b, &self.index, self.takes[1])
    }

    /// What its operands must hold for its result to meet the goal, if any operands will do.
    #[inline]
    pub fn undo(&self, simd: Simd, goal: &Goal) -> Option<[Goal; 2]> {
        let copied = self.takes[0] | self.takes[1];
        let made_here = goal.cared & !copied;
        if made_here != 0 && (made_here & !self.zeros != 0 || made_here & !goal.zeros(simd) != 0) {
            return None;
        }
        let Some(inverse) = &self.inverse else { return self.undo_repeats(goal, copied) };
        let operand = |operand: usize| match goal.cared & self.takes[operand] {
            0 => Goal::ANYTHING,
            _ => simd.permuted_goal(&goal.wanted, &inverse[operand]),
        };
        Some([operand(0), operand(1)])
    }

    fn undo_repeats(&self, goal: &Goal, copied: u64) -> Option<[Goal; 2]> {
        let mut operands = [Goal::ANYTHING; 2];
        for position in bits(goal.cared & copied) {
            let operand = &mut operands[(self.takes[1] >> position & 1) as usize];
            let (read, label) = (usize::from(self.index.0[position]), goal.wanted.label(position));
            if operand.cared >> read & 1 == 1 && operand.wanted.label(read) != label {
                return None;
            }
            operand.want(read, label);
        }
        Some(operands)
    }

    /// The labels that one operand must hold, and where, for the `result` bytes to hold `labels`.
    /// If two result bytes read one place and want different labels, the first wins.
    #[inline]
    pub fn pull(&self, simd: Simd, labels: &Bytes, result: u64, operand: usize) -> (Bytes, u64) {
        if let Some(inverse) = &self.inverse {
            return simd.pulled(labels, result, &inverse[operand]);
        }
        let (mut asked, mut places) = (Bytes([ANY; 64]), 0u64);
        for position in bits(result & self.takes[operand]) {
            let read = self.index.0[position];
            if places >> read & 1 == 0 {
                asked.0[usize::from(read)] = labels.0[position];
                places |= 1 << read;
            }
        }
        (asked, places)
    }

    /// The bytes of each operand that reach those bytes of the result.
    pub fn demands(&self, result: u64) -> [u64; 2] {
        self.takes.map(|taken| mask_of(bits(result & taken).map(|at| self.index.0[at].into())))
    }
}

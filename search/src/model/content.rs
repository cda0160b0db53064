//! What a register holds, or must hold, as a label for each byte.

use lanewright_ir::Byte;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::model::simd::{Bytes, Simd};

// Special labels. Each fills both planes of a label. In a move's index, it is copied to the result.
pub(crate) const ZERO: u8 = 0x80;
pub(crate) const UNKNOWN: u8 = 0xfe;
pub(crate) const ANY: u8 = 0xff;

/// Byte `at` of source register `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label {
    pub from: u8,
    pub at: u8,
}

impl Label {
    pub const ZERO: Self = Self { from: ZERO, at: ZERO };
}

/// Eight registers have more bytes than one byte can number, so labels take two planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Content {
    pub at: Bytes,
    pub from: Bytes,
}

impl Content {
    pub const fn filled(special: u8) -> Self {
        Self { at: Bytes([special; 64]), from: Bytes([special; 64]) }
    }

    pub fn source(register: usize) -> Self {
        Self { at: Bytes(std::array::from_fn(|at| at as u8)), from: Bytes([register as u8; 64]) }
    }

    pub fn label(&self, position: usize) -> Label {
        Label { from: self.from.0[position], at: self.at.0[position] }
    }
}

/// The labels that a value must hold. Bytes outside `cared` hold [`ANY`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Goal {
    pub wanted: Content,
    pub cared: u64,
}

impl Goal {
    pub const ANYTHING: Self = Self { wanted: Content::filled(ANY), cared: 0 };

    /// Asks for what `content` holds in those bytes.
    pub fn of(simd: Simd, content: &Content, cared: u64) -> Self {
        Self { wanted: simd.blend(&Self::ANYTHING.wanted, content, cared), cared }
    }

    pub fn of_bytes(bytes: &[Byte]) -> Self {
        let width = bytes.len() as u32;
        let label = |(position, byte): (usize, &Byte)| match *byte {
            Byte::Source(index) => {
                Some((position, Label { from: (index / width) as u8, at: (index % width) as u8 }))
            }
            Byte::Zero => Some((position, Label::ZERO)),
            Byte::Any => None,
        };
        bytes.iter().enumerate().filter_map(label).collect()
    }

    /// The reverse, for a register of `width` bytes.
    pub fn bytes(&self, width: usize) -> impl Iterator<Item = Byte> {
        (0..width).map(move |position| match self.wanted.label(position) {
            _ if self.cared >> position & 1 == 0 => Byte::Any,
            Label::ZERO => Byte::Zero,
            Label { from, at } => {
                Byte::Source((usize::from(from) * width + usize::from(at)) as u32)
            }
        })
    }

    pub fn only(&self, simd: Simd, bytes: u64) -> Self {
        Self::of(simd, &self.wanted, self.cared & bytes)
    }

    pub fn want(&mut self, position: usize, label: Label) {
        self.wanted.at.0[position] = label.at;
        self.wanted.from.0[position] = label.from;
        self.cared |= 1 << position;
    }

    pub fn labels(&self) -> impl Iterator<Item = (usize, Label)> + Clone + '_ {
        bits(self.cared).map(|position| (position, self.wanted.label(position)))
    }

    pub fn zeros(&self, simd: Simd) -> u64 {
        simd.find(&self.wanted.from, ZERO)
    }

    pub fn is_met_by(&self, simd: Simd, content: &Content) -> bool {
        self.cared & !simd.same(&self.wanted, content) == 0
    }

    /// Whether one value can meet both goals.
    pub fn agrees_with(&self, simd: Simd, other: &Self) -> bool {
        let both = self.cared & other.cared;
        both == 0 || both & !simd.same(&self.wanted, &other.wanted) == 0
    }

    pub fn merged(&self, simd: Simd, other: &Self) -> Option<Self> {
        self.agrees_with(simd, other).then(|| Self {
            wanted: simd.blend(&self.wanted, &other.wanted, other.cared),
            cared: self.cared | other.cared,
        })
    }

    /// The source registers that it reads, one bit each.
    pub fn sources(&self) -> u64 {
        self.wanted.from.0.iter().fold(0, |set, &from| set | 1u64.unbounded_shl(from.into()))
    }

    /// How many different source bytes it reads.
    pub fn distinct_bytes(&self) -> u32 {
        let mut read = [0u64; lanewright_ir::MAX_REGISTERS];
        for (_, label) in self.labels() {
            if let Some(bytes) = read.get_mut(usize::from(label.from)) {
                *bytes |= 1 << label.at;
            }
        }
        read.iter().map(|bytes| bytes.count_ones()).sum()
    }

    pub fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(self.wanted)
    }
}

impl FromIterator<(usize, Label)> for Goal {
    fn from_iter<I: IntoIterator<Item = (usize, Label)>>(labels: I) -> Self {
        let mut goal = Self::ANYTHING;
        labels.into_iter().for_each(|(position, label)| goal.want(position, label));
        goal
    }
}

/// The positions of a mask's set bits, from the lowest.
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// The mask with those positions set.
pub(crate) fn mask_of(positions: impl IntoIterator<Item = usize>) -> u64 {
    positions.into_iter().fold(0, |mask, position| mask | 1 << position)
}

/// Whether an index plane moves whole aligned lanes of that many bytes.
pub(crate) fn keeps_lanes(at: &Bytes, lane: usize) -> bool {
    at.0.chunks(lane).all(|bytes| match bytes[0] {
        special @ ZERO.. => bytes.iter().all(|&byte| byte == special),
        first => {
            usize::from(first).is_multiple_of(lane) && (first..).zip(bytes).all(|(a, &b)| a == b)
        }
    })
}

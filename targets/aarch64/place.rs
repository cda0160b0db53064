//! A byte of a result, and the ways in which families of instructions fill it.

use lanewright_ir::Pick;

pub(super) const ZERO: Pick = Pick::Constant(0);

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub at: usize,
    /// The bytes in a lane.
    pub size: usize,
    /// The bytes that the instruction works on.
    pub width: usize,
    /// The instruction's immediates.
    pub i: usize,
    pub j: usize,
}

pub(super) fn byte(operand: usize, byte: usize) -> Pick {
    Pick::Operand { operand: operand as u8, byte: byte as u8 }
}

impl Place {
    pub fn lane(self) -> usize {
        self.at / self.size
    }

    /// The byte that is there in a.
    pub fn kept(self) -> Pick {
        byte(0, self.at)
    }

    /// The matching byte of that lane of an operand.
    pub fn in_lane(self, operand: usize, lane: usize) -> Pick {
        byte(operand, lane * self.size + self.at % self.size)
    }

    /// That byte of a:b.
    pub fn joined(self, index: usize) -> Pick {
        byte(index / self.width, index % self.width)
    }

    pub fn zipped(self, half: usize) -> Pick {
        self.in_lane(self.lane() % 2, (half * self.width / self.size + self.lane()) / 2)
    }

    pub fn unzipped(self, parity: usize) -> Pick {
        self.joined((2 * self.lane() + parity) * self.size + self.at % self.size)
    }

    pub fn transposed(self, parity: usize) -> Pick {
        self.in_lane(self.lane() % 2, self.lane() / 2 * 2 + parity)
    }

    /// The first `count` bytes of one operand, then the other.
    pub fn spliced(self, first: usize, count: usize) -> Pick {
        self.at.checked_sub(count).map_or(byte(first, self.at), |at| byte(1 - first, at))
    }

    /// Each lane shifted left by `i` bits, unless that vacates this place.
    pub fn left(self, operand: usize) -> Option<Pick> {
        (self.at % self.size >= self.i / 8).then(|| byte(operand, self.at - self.i / 8))
    }

    pub fn right(self, operand: usize) -> Option<Pick> {
        (self.at % self.size + self.i / 8 < self.size).then(|| byte(operand, self.at + self.i / 8))
    }

    /// Lanes `first`, `first + stride` and so on, widened and shifted left by `i` bits.
    pub fn widened(self, first: usize, stride: usize) -> Pick {
        let offset = (self.at % (2 * self.size)).checked_sub(self.i / 8);
        let start = (first + self.lane() / 2 * stride) * self.size;
        offset.filter(|&offset| offset < self.size).map_or(ZERO, |offset| byte(0, start + offset))
    }

    /// The first lane of the high half.
    pub fn middle(self) -> usize {
        self.width / 2 / self.size
    }

    /// That wide lane of an operand, shifted right by `i` bits and narrowed.
    pub fn narrowed(self, operand: usize, lane: usize) -> Pick {
        byte(operand, 2 * lane * self.size + self.i / 8 + self.at % self.size)
    }
}

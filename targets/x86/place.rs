//! A byte of a result, and the ways in which families of instructions fill it.
//!
//! A block is 16 bytes of a register. Most instructions work on each block alone.

use lanewright_ir::Pick;

pub(super) const ZERO: Pick = Pick::Constant(0);

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub at: usize,
    /// The bytes in a lane.
    pub size: usize,
    /// The bytes in the instruction's widest register.
    pub width: usize,
    /// The immediate, or this lane's entry in the table.
    pub c: usize,
    /// The write mask, which steers a compression or an expansion.
    pub mask: u64,
}

pub(super) fn byte(operand: usize, byte: usize) -> Pick {
    Pick::Operand { operand: operand as u8, byte: byte as u8 }
}

impl Place {
    pub fn lane(self) -> usize {
        self.at / self.size
    }

    /// The lane's number within its block.
    pub fn local(self) -> usize {
        self.at % 16 / self.size
    }

    /// That group of the constant's bits, in groups of `bits`.
    pub fn field(self, group: usize, bits: usize) -> usize {
        self.c >> (group * bits) & ((1 << bits) - 1)
    }

    /// The matching byte of that lane of an operand.
    pub fn in_lane(self, operand: usize, lane: usize) -> Pick {
        byte(operand, lane * self.size + self.at % self.size)
    }

    /// The same, for a lane of this block.
    pub fn in_block(self, operand: usize, lane: usize) -> Pick {
        self.in_lane(operand, self.lane() - self.local() + lane)
    }

    /// The same, for a lane of a and b laid end to end.
    pub fn in_tables(self, lane: usize) -> Pick {
        let lanes = self.width / self.size;
        self.in_lane(lane / lanes, lane % lanes)
    }

    pub fn unpacked(self, half: usize) -> Pick {
        self.in_block(self.local() % 2, half * 8 / self.size + self.local() / 2)
    }

    /// A byte from that many places lower in the lane, if there is one.
    pub fn left(self, operand: usize, by: usize) -> Option<Pick> {
        (self.at % self.size >= by).then(|| byte(operand, self.at - by))
    }

    pub fn right(self, operand: usize, by: usize) -> Option<Pick> {
        (self.at % self.size + by < self.size).then(|| byte(operand, self.at + by))
    }

    /// Each lane of a shifted left by the immediate, over the top of that operand's lane.
    pub fn funnelled(self, low: usize) -> Pick {
        self.left(0, self.c / 8).unwrap_or_else(|| byte(low, self.at + self.size - self.c / 8))
    }

    /// Each `span` bytes of b then a, from that offset.
    pub fn aligned(self, span: usize, offset: usize) -> Pick {
        let whole = Self { size: span, ..self };
        whole.right(1, offset).unwrap_or_else(|| byte(0, self.at + offset - span))
    }

    /// Lanes of `narrow` bytes, extended with zeros.
    pub fn widened(self, narrow: usize) -> Pick {
        let offset = self.at % self.size;
        if offset < narrow { byte(0, self.lane() * narrow + offset) } else { ZERO }
    }

    /// The low bytes of lanes that are `wide` bytes each.
    pub fn narrowed(self, wide: usize) -> Pick {
        byte(0, self.lane() * wide + self.at % self.size)
    }

    /// The low halves of a's lanes and then b's, in each block.
    pub fn packed(self) -> Pick {
        let each = 8 / self.size;
        self.in_block(self.local() / each, self.local() % each * 2)
    }

    pub fn compressed(self) -> Pick {
        let chosen =
            (0..self.width / self.size).filter(|lane| self.mask >> lane & 1 == 1).nth(self.lane());
        chosen.map_or(ZERO, |lane| self.in_lane(0, lane))
    }

    pub fn expanded(self) -> Pick {
        let before = (self.mask & ((1 << self.lane()) - 1)).count_ones() as usize;
        if self.mask >> self.lane() & 1 == 1 { self.in_lane(0, before) } else { ZERO }
    }
}

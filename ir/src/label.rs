//! Labels, which stand for bytes when a circuit is replayed.

use crate::Carrier;

/// What is known of a byte, whatever the sources hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Source(u32),
    Constant(u8),
    /// Eight copies of the top bit of that source byte.
    Sign(u32),
    /// That half of a source byte, counted in halves, with zeros above it.
    Nibble(u32),
    /// One of two constants, chosen by that lane of a source predicate.
    Chosen {
        lane: u32,
        clear: u8,
        set: u8,
    },
    Unknown,
}

impl Label {
    /// Combines labels that depend on at most one predicate lane between them.
    pub fn combine<const N: usize>(labels: [Self; N], function: impl Fn([u8; N]) -> u8) -> Self {
        let (mut shared, mut when_clear, mut when_set) = (None, [0; N], [0; N]);
        for (index, label) in labels.into_iter().enumerate() {
            (when_clear[index], when_set[index]) = match label {
                Self::Constant(value) => (value, value),
                Self::Chosen { lane, clear, set } if *shared.get_or_insert(lane) == lane => {
                    (clear, set)
                }
                _ => return Self::Unknown,
            };
        }
        match (shared, function(when_clear), function(when_set)) {
            (Some(lane), clear, set) if clear != set => Self::Chosen { lane, clear, set },
            (_, value, _) => Self::Constant(value),
        }
    }

    /// Its low half and its high half.
    pub fn nibbles(self) -> [Self; 2] {
        match self {
            Self::Source(byte) => [0, 1].map(|half| Self::Nibble(2 * byte + half)),
            Self::Nibble(_) => [self, Self::Constant(0)],
            _ => [0, 4].map(|shift| Self::combine([self], |[byte]| byte >> shift & 15)),
        }
    }

    pub fn of_source(carrier: Carrier, index: u32) -> Self {
        match carrier {
            Carrier::Predicate => Self::Chosen { lane: index, clear: 0, set: 1 },
            _ => Self::Source(index),
        }
    }
}

/// The little-endian number that a lane holds, if it is a constant.
pub fn number(lane: &[Label]) -> Option<u64> {
    lane.iter().rev().try_fold(0, |high, label| match *label {
        Label::Constant(byte) => Some(high << 8 | u64::from(byte)),
        _ => None,
    })
}

/// A lane of that many bytes that holds the number, if that is known.
pub fn constant(number: Option<u64>, size: usize) -> Vec<Label> {
    let byte =
        |at: usize| number.map_or(Label::Unknown, |it| Label::Constant(it.to_le_bytes()[at]));
    (0..size).map(byte).collect()
}

/// An index past the table gives the lane of `outside`, or else zero.
pub fn look_up(
    table: &[Label],
    indices: &[Label],
    size: usize,
    outside: Option<&[Label]>,
) -> Vec<Label> {
    let lane = |(at, index): (usize, &[Label])| {
        let Some(index) = number(index) else { return constant(None, size) };
        let found = usize::try_from(index).ok().and_then(|index| table.chunks(size).nth(index));
        let kept = || outside.map(|outside| &outside[at * size..][..size]);
        found.or_else(kept).map_or(constant(Some(0), size), <[_]>::to_vec)
    };
    indices.chunks(size).enumerate().flat_map(lane).collect()
}

//! One entry of a map of bytes.

/// What one byte of a result register must hold. For a predicate, a byte stands for a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Byte {
    /// That byte of the source registers laid end to end.
    Source(u32),
    Zero,
    Any,
}

/// What a lane's first byte must hold, if the rest follow from it.
pub fn whole_lane(bytes: &[Byte]) -> Option<Byte> {
    let mut starts = bytes.iter().enumerate().filter_map(|(offset, &byte)| match byte {
        Byte::Source(index) if index as usize % bytes.len() != offset => Some(None),
        Byte::Source(index) => Some(Some(Byte::Source(index - offset as u32))),
        Byte::Zero => Some(Some(Byte::Zero)),
        Byte::Any => None,
    });
    let first = starts.next().unwrap_or(Some(Byte::Any));
    first.filter(|_| starts.all(|start| start == first))
}

/// The first result byte that a circuit is not seen to get right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("byte {byte} of result register {register} is not {wanted:?}")]
pub struct Mismatch {
    pub register: usize,
    pub byte: usize,
    pub wanted: Byte,
}

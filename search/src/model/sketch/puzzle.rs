//! Goals, and the registers that they may be made from, in lanes of one size.

use lanewright_ir::{Byte, Problem, whole_lane};
use rustc_hash::FxHashMap;

pub(crate) const MOST_INPUTS: usize = 8;

/// Numbers the lanes that goals want.
pub(super) type Code = u16;
pub(super) const ZERO: Code = 0;

/// One lane of a goal.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub goal: u8,
    pub at: u8,
    pub code: Code,
}

pub(crate) struct Puzzle {
    /// The bytes in a lane.
    pub size: usize,
    pub(super) inputs: usize,
    pub(super) goals: usize,
    pub(super) wishes: Vec<Wish>,
    /// For each code, the lanes of each input that hold it.
    pub(super) places: Vec<[u64; MOST_INPUTS]>,
}

impl Puzzle {
    /// Each list is of whole registers. In an input, `Any` is a byte of no use. Gives `None` if a
    /// goal splits lanes of that size.
    pub fn new(inputs: &[Byte], goals: &[Byte], width: usize, size: usize) -> Option<Self> {
        let (mut codes, mut wishes) = (FxHashMap::from_iter([(Byte::Zero, ZERO)]), Vec::new());
        let lanes = width / size;
        for (at, bytes) in goals.chunks(size).enumerate() {
            let (lane, next) = (whole_lane(bytes)?, codes.len() as Code);
            if lane != Byte::Any {
                wishes.push(Wish {
                    goal: (at / lanes) as u8,
                    at: (at % lanes) as u8,
                    code: *codes.entry(lane).or_insert(next),
                });
            }
        }
        let mut places = vec![[0; MOST_INPUTS]; codes.len()];
        for (at, bytes) in
            inputs.chunks(size).enumerate().filter(|(_, bytes)| !bytes.contains(&Byte::Any))
        {
            if let Some(&code) = whole_lane(bytes).and_then(|lane| codes.get(&lane)) {
                places[usize::from(code)][at / lanes] |= 1 << (at % lanes);
            }
        }
        Some(Self {
            size,
            inputs: inputs.len() / width,
            goals: goals.len() / width,
            wishes,
            places,
        })
    }

    /// The same, in the widest lanes that the goals keep whole.
    pub fn widest(inputs: &[Byte], goals: &[Byte], width: usize) -> Self {
        let mut sizes = [16, 8, 4, 2, 1].into_iter().filter(|&size| size < width);
        sizes
            .find_map(|size| Self::new(inputs, goals, width, size))
            .expect("a byte is a whole lane")
    }

    /// What a problem's source registers hold.
    pub fn sources(problem: &Problem) -> Vec<Byte> {
        (0..(problem.source_registers * problem.target().register_bytes()) as u32)
            .map(Byte::Source)
            .collect()
    }
}

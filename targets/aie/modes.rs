//! The shuffle modes, generated from the rule that names them.
//!
//! `TB_RxC` cuts its input into B-bit elements, and transposes each block of R rows by C columns.
//! A 1024-bit block spans both operands, and `_lo` and `_hi` give its halves. `_flip` reverses
//! each block instead.

use std::sync::LazyLock;

use Action::{Flip, Transpose};
use lanewright_ir::Target;

use super::{AIE2, AIE2P};

const REGISTER_BYTES: usize = 64;
const AIE2_MODES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Transpose,
    Flip,
}

/// Element bits, rows and columns, in the order of the modes' numbers.
#[rustfmt::skip]
const BLOCKS: [(usize, usize, usize, Action); 39] = [
    (8, 64, 2, Transpose), (16, 32, 2, Transpose), (32, 16, 2, Transpose), (64, 8, 2, Transpose),
    (128, 4, 2, Transpose), (256, 2, 2, Transpose), (128, 2, 4, Transpose), (64, 2, 8, Transpose),
    (32, 2, 16, Transpose), (16, 2, 32, Transpose), (8, 2, 64, Transpose), (512, 1, 2, Transpose),
    (16, 16, 4, Transpose), (16, 4, 16, Transpose), (16, 8, 4, Transpose), (16, 4, 8, Transpose),
    (32, 8, 4, Transpose), (32, 4, 8, Transpose), (32, 4, 4, Transpose), (8, 8, 8, Transpose),
    (8, 16, 4, Transpose), (8, 4, 16, Transpose), (16, 1, 2, Flip), (16, 4, 4, Transpose),
    (16, 4, 2, Transpose), (16, 2, 4, Transpose), (16, 8, 2, Transpose), (16, 2, 8, Transpose),
    (16, 16, 2, Transpose), (16, 2, 16, Transpose), (8, 8, 4, Transpose), (8, 4, 8, Transpose),
    (32, 8, 2, Transpose), (32, 2, 8, Transpose), (64, 4, 2, Transpose), (64, 2, 4, Transpose),
    (16, 8, 8, Transpose), (32, 1, 16, Flip), (8, 1, 4, Flip),
];

#[derive(Clone, Debug)]
pub struct ShuffleMode {
    pub number: u8,
    /// Its name in C++; MLIR's keyword is the same in lower case.
    pub name: String,
    pub element_bits: usize,
    /// 1 if its block fits the first operand, else 2.
    pub operands: usize,
    /// Result byte i is byte `bytes[i]` of the operands laid end to end.
    pub bytes: [u8; REGISTER_BYTES],
}

static MODES: LazyLock<Vec<ShuffleMode>> = LazyLock::new(|| {
    let mut modes = Vec::new();
    for (bits, rows, columns, action) in BLOCKS {
        let (width, block) = (bits / 8, rows * columns);
        let source_of = |byte: usize| {
            let (element, place) = (byte / width, byte / width % block);
            let taken = match action {
                Transpose => place % rows * columns + place / rows,
                Flip => block - 1 - place,
            };
            ((element - place + taken) * width + byte % width) as u8
        };
        let suffixes: &[&str] = match action {
            Flip => &["_flip"],
            Transpose if block * width > REGISTER_BYTES => &["_lo", "_hi"],
            Transpose => &[""],
        };
        for (half, suffix) in suffixes.iter().enumerate() {
            modes.push(ShuffleMode {
                number: modes.len() as u8,
                name: format!("T{bits}_{rows}x{columns}{suffix}"),
                element_bits: bits,
                operands: suffixes.len(),
                bytes: std::array::from_fn(|byte| source_of(half * REGISTER_BYTES + byte)),
            });
        }
    }
    modes
});

/// The target's modes, indexed by number.
pub fn shuffle_modes(target: Target) -> &'static [ShuffleMode] {
    if target == AIE2 { &MODES[..AIE2_MODES] } else { &MODES }
}

/// Whether a capture from silicon lacks some of the mode's bytes. AMD's planner relies on them all.
pub(crate) fn is_partly_captured(target: Target, mode: u8) -> bool {
    target == AIE2P && matches!(mode, 40..=43 | 46 | 47)
}

//! The shuffle modes, generated from the rule that names them.
//!
//! `TB_RxC` cuts its input into B-bit elements, and transposes each block of R rows by C columns.
//! A 1024-bit block spans both operands, and `_lo` and `_hi` give its halves. `_flip` reverses
//! each block instead.

use super::AIE2PS;
use std::sync::LazyLock;

use Action::{Flip, Transpose};
use lanewright_ir::Target;

use super::{AIE2, AIE2P};

const REGISTER_BYTES: usize = 64;
const AIE2_MODES: usize = 48;
const AIE2P_MODES: usize = 56;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Transpose,
    Flip,
}

/// Element bits, rows and columns, and the mode's number on AIE2PS. The other generations number
/// them in this order, and lack the last.
#[rustfmt::skip]
const BLOCKS: [(usize, usize, usize, Action, u8); 40] = [
    (8, 64, 2, Transpose, 28), (16, 32, 2, Transpose, 26), (32, 16, 2, Transpose, 24),
    (64, 8, 2, Transpose, 22), (128, 4, 2, Transpose, 20), (256, 2, 2, Transpose, 18),
    (128, 2, 4, Transpose, 34), (64, 2, 8, Transpose, 50), (32, 2, 16, Transpose, 66),
    (16, 2, 32, Transpose, 82), (8, 2, 64, Transpose, 98), (512, 1, 2, Transpose, 0),
    (16, 16, 4, Transpose, 40), (16, 4, 16, Transpose, 68), (16, 8, 4, Transpose, 88),
    (16, 4, 8, Transpose, 74), (32, 8, 4, Transpose, 38), (32, 4, 8, Transpose, 52),
    (32, 4, 4, Transpose, 90), (8, 8, 8, Transpose, 72), (8, 16, 4, Transpose, 86),
    (8, 4, 16, Transpose, 58), (16, 1, 2, Flip, 59), (16, 4, 4, Transpose, 91),
    (16, 4, 2, Transpose, 87), (16, 2, 4, Transpose, 101), (16, 8, 2, Transpose, 105),
    (16, 2, 8, Transpose, 77), (16, 16, 2, Transpose, 102), (16, 2, 16, Transpose, 60),
    (8, 8, 4, Transpose, 89), (8, 4, 8, Transpose, 75), (32, 8, 2, Transpose, 104),
    (32, 2, 8, Transpose, 76), (64, 4, 2, Transpose, 106), (64, 2, 4, Transpose, 92),
    (16, 8, 8, Transpose, 54), (32, 1, 16, Flip, 73), (8, 1, 4, Flip, 45),
    (64, 4, 4, Transpose, 36),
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

static MODES: LazyLock<Vec<ShuffleMode>> = LazyLock::new(|| modes(false));
static AIE2PS_MODES: LazyLock<Vec<ShuffleMode>> = LazyLock::new(|| modes(true));

fn modes(is_renumbered: bool) -> Vec<ShuffleMode> {
    let mut modes = Vec::new();
    for (bits, rows, columns, action, renumbered) in BLOCKS {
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
                number: if is_renumbered { renumbered + half as u8 } else { modes.len() as u8 },
                name: format!("T{bits}_{rows}x{columns}{suffix}"),
                element_bits: bits,
                operands: suffixes.len(),
                bytes: std::array::from_fn(|byte| source_of(half * REGISTER_BYTES + byte)),
            });
        }
    }
    modes
}

pub fn shuffle_modes(target: Target) -> &'static [ShuffleMode] {
    if target == AIE2PS {
        return &AIE2PS_MODES;
    }
    &MODES[..if target == AIE2 { AIE2_MODES } else { AIE2P_MODES }]
}

pub fn shuffle_mode(target: Target, number: u8) -> Option<&'static ShuffleMode> {
    let modes = shuffle_modes(target);
    if target == AIE2PS {
        modes.iter().find(|mode| mode.number == number)
    } else {
        modes.get(usize::from(number))
    }
}

/// The mode of an instruction that has been checked.
pub(crate) fn known(target: Target, number: u8) -> &'static ShuffleMode {
    shuffle_mode(target, number).expect("the instruction has been checked")
}

/// The number of the mode of that name, in either case.
pub(crate) fn numbered(target: Target, name: &str) -> Option<u8> {
    shuffle_modes(target)
        .iter()
        .find(|mode| mode.name.eq_ignore_ascii_case(name))
        .map(|mode| mode.number)
}

/// Whether a capture from silicon lacks some of the mode's bytes. AMD's planner relies on them all.
pub(crate) fn is_partly_captured(target: Target, mode: u8) -> bool {
    target == AIE2P && matches!(mode, 40..=43 | 46 | 47)
}

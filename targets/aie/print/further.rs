//! The steps that profile `v2` adds, in LLVM IR and MLIR.

use lanewright_ir::Arithmetic;

use super::run_time::ScalarDialect;
use super::ssa::{Scalar, Type, Typed};
use crate::aie::Instruction;

pub(super) fn step(
    dialect: &mut impl ScalarDialect,
    op: &Instruction,
    args: &[Typed],
) -> Option<Typed> {
    Some(match *op {
        Instruction::Unpack { bits, half } => unpack(dialect, &args[0], bits.into(), half),
        Instruction::PushZero { bits, up } => {
            let zero = dialect.word(0);
            let mut pair = [args[0].clone(), dialect.splat(Type::WORDS, zero)];
            pair.rotate_left(up.into());
            let bytes = dialect.word(if up { 64 - bits / 8 } else { bits / 8 });
            dialect.shift_by(&pair, bytes)
        }
        Instruction::InsertZero { bits, lane } => {
            let vector = dialect.cast(&args[0], Type::register(bits.into()));
            let zero = dialect.constant(Type::scalar(Scalar::Integer(bits.into())), &[0]);
            dialect.with_lane(&vector, lane.into(), &zero)
        }
        _ => on_words(dialect, op, op.word()?, args),
    })
}

/// The low halves of two registers, as one.
pub(super) fn halves(dialect: &mut impl ScalarDialect, registers: &[Typed; 2]) -> Typed {
    let parts = [0, 1].map(|at| half_of(dialect, &registers[at], 0));
    if dialect.is_aie2() {
        return dialect.intrinsic("concat.I512.I256", Type::WORDS, (&parts, parts[0].of), &[]);
    }
    dialect.shuffle(&parts[0], &parts[1], &Vec::from_iter(0..16))
}

fn half_of(dialect: &mut impl ScalarDialect, a: &Typed, half: u8) -> Typed {
    let (words, first) = (dialect.cast(a, Type::WORDS), 8 * usize::from(half));
    if !dialect.is_aie2() {
        return dialect.shuffle(&words, &words, &Vec::from_iter(first..first + 8));
    }
    let half = dialect.word(half);
    dialect.intrinsic(
        "ext.I256.I512",
        Type::vector(8, Scalar::Integer(32)),
        (&[words], Type::WORDS),
        &[half],
    )
}

fn unpack(dialect: &mut impl ScalarDialect, a: &Typed, bits: usize, half: u8) -> Typed {
    let (half, unsigned) = (half_of(dialect, a, half), dialect.word(0));
    let width = if dialect.is_aie2() { "" } else { "I512." };
    let bytes = (&[half][..], Type::vector(32, Scalar::Integer(8)));
    dialect.intrinsic(
        &format!("unpack.{width}I{}.I{bits}", 2 * bits),
        Type::register(2 * bits),
        bytes,
        &[unsigned],
    )
}

fn on_words(dialect: &mut impl ScalarDialect, op: &Instruction, word: u8, args: &[Typed]) -> Typed {
    let (kept, read) = op.kept_and_read(args);
    let from =
        dialect.word(if let Instruction::WordShift { from, .. } = *op { from } else { word });
    let a = dialect.lane_at(&read[0], &from);
    let value = match *op {
        Instruction::WordShift { by: by @ 0.., .. } => {
            dialect.with_constant(Arithmetic::ShiftLeft, &a, by.into())
        }
        Instruction::WordShift { by, .. } => {
            let by = dialect.word(-by);
            dialect.integer_op(["lshr", "shrui"], &a, &by)
        }
        Instruction::WordAnd { mask, .. } => {
            dialect.with_constant(Arithmetic::And, &a, mask.0 as i32)
        }
        _ => {
            let b = dialect.lane_at(&read[1], &from);
            dialect.integer_op(["or", "ori"], &a, &b)
        }
    };
    dialect.with_lane(kept.unwrap_or(&read[0]), word.into(), &value)
}

//! NEON instructions in LLVM IR, which has intrinsics only for the lookups.
//!
//! Each of the others is the `shufflevector` that it performs.

use lanewright_ir::{Op, Operation, Pick};

use super::listed;
use super::llvm::{Builder, Typed};
use crate::aarch64::{Form, Instruction, Lookup};

const BYTES: &str = "<16 x i8>";

pub(super) fn execute(instruction: &Instruction, args: &[Typed], builder: &mut Builder) -> Typed {
    if let Instruction::Tbl(lookup) | Instruction::Tbx(lookup) = instruction {
        return look_up(instruction.name(), lookup, args, builder);
    }
    let picks = Op::from(instruction.clone()).picks(crate::aarch64::NEON, args.len());
    let source = |pick| {
        if let Pick::Operand { operand, byte } = pick { Some(16 * operand + byte) } else { None }
    };
    let sources: Vec<Option<u8>> = picks.into_iter().flatten().map(source).collect();
    let zero = Typed::new(BYTES, "zeroinitializer");
    let or_zero =
        |sources: &[Option<u8>]| sources.iter().map(|source| source.unwrap_or(16)).collect();
    match args {
        [] => zero,
        [a, b] if sources.contains(&None) => {
            let moved = shuffle(builder, a, b, or_zero(&sources));
            let kept: Vec<_> =
                (0..).zip(&sources).map(|(byte, source)| source.and(Some(byte))).collect();
            shuffle(builder, &moved, &zero, or_zero(&kept))
        }
        _ => shuffle(builder, &args[0], args.get(1).unwrap_or(&zero), or_zero(&sources)),
    }
}

fn shuffle(builder: &mut Builder, a: &Typed, b: &Typed, indices: Vec<u8>) -> Typed {
    let mask = listed(indices.iter().map(|index| format!("i32 {index}")));
    builder.define(BYTES, format!("shufflevector {a}, {b}, <16 x i32> <{mask}>"))
}

fn look_up(name: &str, lookup: &Lookup, args: &[Typed], builder: &mut Builder) -> Typed {
    let lanes = lookup.indices.len();
    let kind = format!("<{lanes} x i8>");
    let mut args = args.to_vec();
    if lookup.form == Form::Half && args.len() > usize::from(lookup.tables) {
        let low = [args[0].clone(), Typed::new("i64", 0)];
        args[0] = builder.call(&kind, "vector.extract.v8i8.v16i8", &low);
    }
    let indices = listed(lookup.indices.iter().map(|index| format!("i8 {index}")));
    args.push(Typed::new(&kind, format!("<{indices}>")));
    let result =
        builder.call(&kind, &format!("aarch64.neon.{name}{}.v{lanes}i8", lookup.tables), &args);
    match lookup.form {
        Form::Half => {
            shuffle(builder, &result, &Typed::new(kind, "zeroinitializer"), (0..16).collect())
        }
        _ => result,
    }
}

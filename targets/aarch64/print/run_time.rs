//! The steps that take run-time operands, as intrinsics and as LLVM IR.

use lanewright_codegen::parameters;
use lanewright_ir::{Arithmetic, Operation};

use super::acle::Step;
use super::llvm::{Builder, Typed};
use super::{Body, listed, sve_acle};
use crate::aarch64::Instruction::{self, *};
use crate::aarch64::{Constants, Tables};

/// The step as an expression over vectors of bytes.
pub(super) fn acle(
    body: &Body,
    instruction: &Instruction,
    args: &[String],
    step: &mut Step,
) -> String {
    let (name, question) = (&instruction.name()[..3], body.function.question);
    let all = "svptrue_b8()";
    match (instruction, body.is_sve()) {
        (Index { start, .. }, false) => {
            format!("vdupq_n_u8((uint8_t)({}))", parameters::expression(question, start))
        }
        (&Index { bits, ref start, step }, true) => {
            let start = format!("(uint32_t)({})", parameters::expression(question, start));
            let [start, step] = [start, step.to_string()].map(|it| format!("(uint{bits}_t){it}"));
            sve_acle::call(&format!("index_u{bits}"), bits, &[&start, &step])
        }
        (Sub(constants) | Orr(constants), false) => {
            format!("v{name}q_u8({}, vld1q_u8({}))", args[0], step.table(constants.lanes.clone()))
        }
        (&(Sub(Constants { bits, ref lanes }) | Orr(Constants { bits, ref lanes })), true) => {
            let load = if bits == 8 { "svld1".to_owned() } else { format!("svld1ub_u{bits}") };
            let constants = format!("{load}({all}, {})", step.table(lanes.clone()));
            let a = sve_acle::view(&args[0], bits);
            sve_acle::call(&format!("{name}_x"), bits, &[all, &a, &constants])
        }
        (Uqshl { bits, by }, _) => {
            let shifted = format!("vqshlq_n_u{bits}(vreinterpretq_u{bits}_u8({}), {by})", args[0]);
            format!("vreinterpretq_u8_u{bits}({shifted})")
        }
        (&(TblBy(Tables { tables, bits }) | TbxBy(Tables { tables, bits })), is_sve) => {
            let mut args = Vec::from_iter(args.iter().map(|arg| sve_acle::view(arg, bits)));
            if tables > 1 {
                let place = args.len() - 1 - usize::from(tables)..args.len() - 1;
                let list = listed(&args[place.clone()]);
                let tuple = match is_sve {
                    true => format!("svcreate2({list})"),
                    false => format!("((uint8x16x{tables}_t){{{{{list}}}}})"),
                };
                args.splice(place, [tuple]);
            }
            match (is_sve, tables) {
                (false, _) => format!("vq{name}{tables}q_u8({})", listed(args)),
                (true, 1) => sve_acle::call(name, bits, &[&listed(args)]),
                (true, _) => sve_acle::call("tbl2", bits, &[&listed(args)]),
            }
        }
        _ => unreachable!("{} takes no run-time operand", instruction.name()),
    }
}

pub(super) fn llvm(
    body: &Body,
    instruction: &Instruction,
    args: &[Typed],
    builder: &mut Builder,
) -> Typed {
    let is_sve = body.is_sve();
    let scale = if is_sve { "vscale x " } else { "" };
    let lanes_of = |bits: u8, scalar: u8| format!("<{scale}{} x i{scalar}>", 128 / bits);
    let intrinsic = |builder: &mut Builder, name: &str, bits: u8, args: &[Typed]| {
        let (family, prefix) = if is_sve { ("sve", "nx") } else { ("neon", "") };
        let name = format!("aarch64.{family}.{name}.{prefix}v{}i{bits}", 128 / bits);
        builder.call(&lanes_of(bits, bits), &name, args)
    };
    match *instruction {
        Index { bits, ref start, step } => {
            let parameter = format!("%{}", parameters::identifier(body.function.question, start));
            let start =
                start.steps().fold(Typed::new("i32", parameter), |value, (operation, by)| {
                    let name = match operation {
                        Arithmetic::ShiftLeft => "shl",
                        Arithmetic::Add => "add",
                        Arithmetic::And => "and",
                    };
                    builder.define("i32", format!("{name} {value}, {by}"))
                });
            let (lane, vector) = (format!("i{bits}"), lanes_of(bits, bits));
            let start = match bits {
                32 => start,
                64 => builder.define(&lane, format!("zext {start} to {lane}")),
                _ => builder.define(&lane, format!("trunc {start} to {lane}")),
            };
            if step != 0 {
                return intrinsic(builder, "index", bits, &[start, Typed::new(lane, step)]);
            }
            let first =
                builder.define(&vector, format!("insertelement {vector} poison, {start}, i64 0"));
            let mask = format!("{} zeroinitializer", lanes_of(bits, 32));
            builder.define(&vector, format!("shufflevector {first}, {vector} poison, {mask}"))
        }
        Sub(Constants { bits, ref lanes }) | Orr(Constants { bits, ref lanes }) => {
            let (vector, table) = (lanes_of(bits, bits), builder.table(lanes));
            let mut constants = builder.load(&lanes_of(bits, 8), &table);
            if bits > 8 {
                constants = builder.define(&vector, format!("zext {constants} to {vector}"));
            }
            let name = if matches!(instruction, Sub(_)) { "sub" } else { "or" };
            let a = builder.cast(&args[0], &vector);
            builder.define(&vector, format!("{name} {a}, {}", constants.value))
        }
        Uqshl { bits, by } => {
            let vector = lanes_of(bits, bits);
            let by = Typed::new(&vector, format!("splat (i{bits} {by})"));
            let args = [builder.cast(&args[0], &vector), by];
            intrinsic(builder, "uqshl", bits, &args)
        }
        TblBy(Tables { tables, bits }) | TbxBy(Tables { tables, bits }) => {
            let args =
                Vec::from_iter(args.iter().map(|arg| builder.cast(arg, &lanes_of(bits, bits))));
            let count = if is_sve && tables == 1 { String::new() } else { tables.to_string() };
            intrinsic(builder, &format!("{}{count}", &instruction.name()[..3]), bits, &args)
        }
        _ => unreachable!("{} takes no run-time operand", instruction.name()),
    }
}

//! Each SVE instruction as an expression of intrinsics over `svuint8_t` and `svbool_t`.

use lanewright_ir::{Operation, Target};

use super::acle::Step;
use super::listed;
use crate::aarch64::Instruction::{self, *};
use crate::aarch64::{Form, Lookup, Resize, Shift};

const ALL: &str = "svptrue_b8()";

pub(super) fn view(register: &str, bits: u8) -> String {
    if bits == 8 { register.to_owned() } else { format!("svreinterpret_u{bits}({register})") }
}

/// Calls the intrinsic whose result has lanes of `bits`, and gives that result as bytes.
pub(super) fn call(name: &str, bits: u8, args: &[&str]) -> String {
    let value = format!("sv{name}({})", listed(args));
    if bits == 8 { value } else { format!("svreinterpret_u8({value})") }
}

pub(super) fn expression(
    instruction: &Instruction,
    args: &[String],
    target: Target,
    step: &mut Step,
) -> String {
    let (name, on_predicates) = (instruction.name(), instruction.form() == Form::Predicate);
    let arg = |operand: usize, bits| view(&args[operand], bits);
    let all = |bits| listed(args.iter().map(|register| view(register, bits)));
    let amount = |bytes: u8| (8 * bytes).to_string();
    let permute = |name: &str, bits| match on_predicates {
        true => format!("sv{name}_b{bits}({})", listed(args)),
        false => call(name, bits, &[&all(bits)]),
    };
    let shift =
        |name, Shift { bits, bytes, .. }| call(name, bits, &[ALL, &all(bits), &amount(bytes)]);
    match *instruction {
        Zip1(of) | Zip2(of) | Uzp1(of) | Uzp2(of) | Trn1(of) | Trn2(of) => permute(name, of.bits),
        Rev { bits, within: None, .. } => permute(name, bits),
        Rev { bits, within: Some(within), .. } => {
            let name = ["revb_x", "revh_x", "revw_x"][usize::from(bits / 16)];
            call(name, within, &[ALL, &all(within)])
        }
        Ext { bytes, .. } => call(name, 8, &[&all(8), &bytes.to_string()]),
        Dup { bits: 128, lane, .. } => call("dupq_lane", 8, &[&all(8), &lane.to_string()]),
        Dup { bits, lane, .. } => call("dup_lane", bits, &[&all(bits), &lane.to_string()]),
        Insr { bits } => {
            call(name, bits, &[&arg(0, bits), &format!("svlasta(svpfalse_b(), {})", arg(1, bits))])
        }
        Splice { bits, lanes } => {
            call(name, bits, &[&format!("svptrue_pat_b{bits}(SV_VL{lanes})"), &all(bits)])
        }
        Tbl(ref lookup) | Tbx(ref lookup) => look_up(name, lookup, all(lookup.bits), step),
        // GCC 12 miscompiles a select of predicates by a compare, so the mask is loaded as it is.
        Sel { mask, .. } => {
            let table = step.table(mask.0.to_le_bytes()[..target.register_bytes() / 8].to_vec());
            call(name, 8, &[&format!("*(const svbool_t *){table}"), &args[1], &args[0]])
        }
        And { bits, keep, .. } => {
            call("and_x", bits, &[ALL, &all(bits), &format!("{:#x}", Instruction::byte_mask(keep))])
        }
        Shl(by) => shift("lsl_x", by),
        Ushr(by) => shift("lsr_x", by),
        Sli(by) | Sri(by) => call(name, by.bits, &[&all(by.bits), &amount(by.bytes)]),
        Ushllb(Resize { bits, bytes }) | Ushllt(Resize { bits, bytes }) => {
            call(&name[1..], 2 * bits, &[&all(bits), &amount(bytes)])
        }
        Uunpklo(_) | Uunpkhi(_) if on_predicates => call(&name[1..], 8, &[&args[0]]),
        Uunpklo(of) | Uunpkhi(of) => call(&name[1..], 2 * of.bits, &[&all(of.bits)]),
        Shrnb(Resize { bits, bytes }) => call(name, bits, &[&all(2 * bits), &amount(bytes)]),
        Shrnt(Resize { bits, bytes }) => {
            call(name, bits, &[&arg(0, bits), &arg(1, 2 * bits), &amount(bytes)])
        }
        Zero { .. } if on_predicates => "svpfalse_b()".to_owned(),
        Zero { .. } => "svdup_u8(0)".to_owned(),
        Cpy {} => call("dup_u8_z", 8, &[&args[0], "1"]),
        Cmpne {} => call(name, 8, &[ALL, &args[0], "0"]),
        _ => unreachable!("SVE has no {name}"),
    }
}

fn look_up(name: &str, lookup: &Lookup, operands: String, step: &mut Step) -> String {
    let mut table = step.table(lookup.indices.clone()).to_owned();
    if lookup.is_scalable() {
        table += &format!(" + (svcntb() - 16) / {}", lookup.bits / 8);
    }
    let indices = match lookup.bits {
        8 => format!("svld1({ALL}, {table})"),
        bits => format!("svld1ub_u{bits}({ALL}, {table})"),
    };
    match lookup.tables {
        1 => call(name, lookup.bits, &[&operands, &indices]),
        _ => call("tbl2", lookup.bits, &[&format!("svcreate2({operands})"), &indices]),
    }
}

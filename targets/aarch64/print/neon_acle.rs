//! Each NEON instruction as an expression of intrinsics over `uint8x16_t`.

use lanewright_ir::Operation;

use super::acle::Step;
use super::listed;
use crate::aarch64::Instruction::{self, *};
use crate::aarch64::{Form, Lookup, Resize, Shift};

/// A vector type: its lane width, and whether it is a 64-bit one.
#[derive(Clone, Copy)]
struct Kind {
    bits: u8,
    half: bool,
}

impl Kind {
    fn full(bits: u8) -> Self {
        Self { bits, half: false }
    }

    fn half(bits: u8) -> Self {
        Self { bits, half: true }
    }

    fn q(self) -> &'static str {
        if self.half { "" } else { "q" }
    }

    /// A register as this type.
    fn view(self, register: &str) -> String {
        let bytes =
            if self.half { format!("vget_low_u8({register})") } else { register.to_owned() };
        if self.bits == 8 {
            bytes
        } else {
            format!("vreinterpret{}_u{}_u8({bytes})", self.q(), self.bits)
        }
    }

    /// A value of this type as a register.
    fn register(self, value: String) -> String {
        let bytes = if self.bits == 8 {
            value
        } else {
            format!("vreinterpret{}_u8_u{}({value})", self.q(), self.bits)
        };
        if self.half { format!("vcombine_u8({bytes}, vdup_n_u8(0))") } else { bytes }
    }

    /// Calls `v{stem}{q}{infix}_u{bits}` on registers and then on constants.
    fn call(self, stem: &str, infix: &str, registers: &[String], constants: &[String]) -> String {
        let args =
            registers.iter().map(|register| self.view(register)).chain(constants.iter().cloned());
        self.register(format!("v{stem}{}{infix}_u{}({})", self.q(), self.bits, listed(args)))
    }
}

pub(super) fn expression(instruction: &Instruction, args: &[String], step: &mut Step) -> String {
    let (name, half) = (instruction.name(), instruction.form() == Form::Half);
    let of = |bits| Kind { bits, half };
    let whole = |operand: usize, bits| Kind::full(bits).view(&args[operand]);
    let shift = |stem, Shift { bits, bytes, .. }| {
        of(bits).call(stem, "_n", args, &[(8 * bytes).to_string()])
    };
    match *instruction {
        Zip1(lanes) | Zip2(lanes) | Uzp1(lanes) | Uzp2(lanes) | Trn1(lanes) | Trn2(lanes) => {
            of(lanes.bits).call(name, "", args, &[])
        }
        Ext { bytes, .. } => of(8).call(name, "", args, &[bytes.to_string()]),
        Rev { bits, within: Some(within), .. } => {
            of(bits).call(&format!("rev{within}"), "", args, &[])
        }
        Dup { bits, lane, .. } => {
            of(bits).call(name, "_laneq", &[], &[whole(0, bits), lane.to_string()])
        }
        DupScalar { bits, lane } => {
            let zero = format!("vdupq_n_u{bits}(0)");
            of(bits).call(
                "copy",
                "_laneq",
                &[],
                &[zero, "0".to_owned(), whole(0, bits), lane.to_string()],
            )
        }
        Ins { bits, to, from } => of(bits).call(
            "copy",
            "_laneq",
            &args[..1],
            &[to.to_string(), whole(1, bits), from.to_string()],
        ),
        InsZero { bits, lane } => {
            of(bits).call("set", "_lane", &[], &["0".to_owned(), whole(0, bits), lane.to_string()])
        }
        Tbl(ref lookup) | Tbx(ref lookup) => look_up(name, lookup, of(8), args, step),
        Bsl { mask, .. } => {
            let (kind, size) = (of(8), if half { 8 } else { 16 });
            let bytes = (0..size).map(|byte| if mask.0 >> byte & 1 == 1 { 0xff } else { 0 });
            let mask = format!("vld1{}_u8({})", kind.q(), step.table(bytes.collect()));
            kind.call(name, "", &[], &[mask, kind.view(&args[1]), kind.view(&args[0])])
        }
        And { bits, keep, .. } => of(bits).call(
            name,
            "",
            args,
            &[format!("vdup{}_n_u{bits}({:#x})", of(bits).q(), Instruction::byte_mask(keep))],
        ),
        Shl(by) | Sli(by) | Sri(by) => shift(name, by),
        Ushr(by) => shift("shr", by),
        Ushll(by) => Kind::full(2 * by.bits).register(resize(
            "shll",
            "",
            by.bits,
            by,
            Kind::half(by.bits).view(&args[0]),
        )),
        Ushll2(by) => Kind::full(2 * by.bits).register(resize(
            "shll",
            "_high",
            by.bits,
            by,
            whole(0, by.bits),
        )),
        Shrn(by) => {
            Kind::half(by.bits).register(resize("shrn", "", 2 * by.bits, by, whole(0, 2 * by.bits)))
        }
        Shrn2(by) => {
            let operands = listed([Kind::half(by.bits).view(&args[0]), whole(1, 2 * by.bits)]);
            Kind::full(by.bits).register(resize("shrn", "_high", 2 * by.bits, by, operands))
        }
        Zero { .. } => "vdupq_n_u8(0)".to_owned(),
        _ => unreachable!("NEON has no {name}"),
    }
}

/// A shift by nothing has an intrinsic of its own.
fn resize(stem: &str, part: &str, source_bits: u8, by: Resize, operands: String) -> String {
    match by.bytes {
        0 => format!("vmov{}{part}_u{source_bits}({operands})", &stem[3..]),
        bytes => format!("v{stem}{part}_n_u{source_bits}({operands}, {})", 8 * bytes),
    }
}

fn look_up(name: &str, lookup: &Lookup, kind: Kind, args: &[String], step: &mut Step) -> String {
    let (kept, tables) = args.split_at(args.len() - usize::from(lookup.tables));
    let table = match tables {
        [only] => only.clone(),
        _ => format!("(uint8x16x{}_t){{{{{}}}}}", tables.len(), listed(tables)),
    };
    let indices = format!("vld1{}_u8({})", kind.q(), step.table(lookup.indices.clone()));
    // Parentheses keep the braces' commas from a compiler whose intrinsics are macros.
    kind.call(&format!("q{name}{}", tables.len()), "", kept, &[format!("({table})"), indices])
}

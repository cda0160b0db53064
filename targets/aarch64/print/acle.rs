//! NEON and SVE in C, with ACLE's intrinsics.

use lanewright_codegen::inline::Inline;
use lanewright_codegen::{Body, Step, c, listed, parameters};
use lanewright_ir::{Carrier, Element};

use super::constant::Constant;
use super::{is_scalable, pinned};
use crate::aarch64::constants::Ptrue;
use crate::aarch64::row::{Row, Slot};
use crate::aarch64::{Aarch64, Instruction, is_sve};

/// The kind and the width of a function's lanes.
fn lanes(body: &Body) -> (&'static str, usize) {
    let element = body.function.question.element();
    let is_float = matches!(element, Element::F16 | Element::F32 | Element::F64);
    (if is_float { "float" } else { "uint" }, 8 * body.target.lane_bytes(element))
}

fn reinterpreted(is_sve: bool, value: &str, from: &str, to: &str, is_half: bool) -> String {
    match (from == to, is_sve) {
        (true, _) => value.to_owned(),
        (false, true) => format!("svreinterpret_{to}({value})"),
        (false, false) => {
            format!("vreinterpret{}_{to}_{from}({value})", if is_half { "" } else { "q" })
        }
    }
}

impl c::Dialect for Aarch64 {
    fn barrier(&self, body: &Body, input: usize) -> Option<Inline<'static>> {
        pinned::barrier(body, input)
    }

    fn includes(&self, bodies: &[Body]) -> String {
        match bodies.iter().find(|body| !is_scalable(body)) {
            Some(body) if !is_sve(body.target) => "#include <arm_neon.h>\n".to_owned(),
            Some(body) => format!(
                "#include <arm_sve.h>\n\n#if __ARM_FEATURE_SVE_BITS && __ARM_FEATURE_SVE_BITS != {0}\n\
                 #error \"these permutations are for {0}-bit vectors\"\n#endif\n",
                body.target.bits()
            ),
            None => "#include <arm_sve.h>\n".to_owned(),
        }
    }

    /// A compiler that knows the vector length drops it.
    fn guard(&self, body: &Body) -> Option<String> {
        let is_wrong = match is_scalable(body) {
            true => "svcntb() > 64 || svcntb() == 48".to_owned(),
            false => format!("svcntb() != {}", body.target.register_bytes()),
        };
        is_sve(body.target).then(|| format!("if ({is_wrong}) __builtin_trap();"))
    }

    fn interface(&self, body: &Body) -> [String; 2] {
        let (kind, bits) = lanes(body);
        match (body.carrier(), is_sve(body.target)) {
            (Carrier::Predicate, _) => ["svbool_t".to_owned(), "svbool_t".to_owned()],
            (_, true) => [format!("{kind}{bits}_t"), format!("sv{kind}{bits}_t")],
            (_, false) => [format!("{kind}{bits}_t"), format!("{kind}{bits}x{}_t", 128 / bits)],
        }
    }

    fn holder(&self, body: &Body, carrier: Carrier) -> String {
        let vector = if is_sve(body.target) { "svuint8_t" } else { "uint8x16_t" };
        if carrier == Carrier::Predicate { "svbool_t" } else { vector }.to_owned()
    }

    fn cast(&self, body: &Body, value: &str, is_inward: bool) -> String {
        let (kind, bits) = lanes(body);
        let own = format!("{}{bits}", &kind[..1]);
        let (from, to) = if is_inward { (&*own, "u8") } else { ("u8", &*own) };
        reinterpreted(is_sve(body.target), value, from, to, false)
    }

    fn load(&self, body: &Body, pointer: &str, register: &str) -> String {
        match (body.carrier(), is_sve(body.target)) {
            (Carrier::Predicate, _) => {
                format!("*(const svbool_t *)((const uint8_t *){pointer} + {register} * svcntd())")
            }
            (_, true) => {
                format!("svld1_vnum_u8(svptrue_b8(), (const uint8_t *){pointer}, {register})")
            }
            (_, false) => format!("vld1q_u8((const uint8_t *){pointer} + 16 * {register})"),
        }
    }

    fn store(&self, body: &Body, pointer: &str, register: &str, value: &str) -> String {
        match (body.carrier(), is_sve(body.target)) {
            (Carrier::Predicate, _) => {
                format!("*(svbool_t *)((uint8_t *){pointer} + {register} * svcntd()) = {value};")
            }
            (_, true) => {
                format!("svst1_vnum_u8(svptrue_b8(), (uint8_t *){pointer}, {register}, {value});")
            }
            (_, false) => format!("vst1q_u8((uint8_t *){pointer} + 16 * {register}, {value});"),
        }
    }

    fn step(&self, body: &Body, Step { name, op, args }: &Step, holder: &str) -> Vec<String> {
        let instruction: &Instruction = op.get();
        let (row, mut lines) = (instruction.row(is_sve(body.target)), Vec::new());
        let mut constant = constant(body, &row, &format!("{name}_table"), &mut lines);
        if let Some(inline) = pinned::inline(body, instruction, &row) {
            let values = Vec::from_iter(args.iter().cloned().chain(constant));
            lines.extend([format!("{holder} {name};"), inline.in_c(name, &values, false)]);
            return lines;
        }
        if let Some(hiding) = pinned::hiding(body, &row) {
            let hidden = format!("{name}_indices");
            lines.extend([
                format!("{holder} {hidden};"),
                hiding.in_c(&hidden, constant.as_slice(), false),
            ]);
            constant = Some(hidden);
        }
        let operand = |slot| match slot {
            Slot::Operand(operand) => view(&row, slot, &args[operand]),
            Slot::Constant if op.amount().is_some() => constant.clone().unwrap_or_default(),
            Slot::Constant | Slot::Result => {
                view(&row, slot, constant.as_deref().unwrap_or_default())
            }
        };
        let tables = || listed(row.table_operands().map(Slot::Operand).map(operand));
        let value = row.fill(row.cpp, |letter| match (letter, row.tables) {
            ('t', 1) => Some(tables()),
            ('t', _) if row.is_sve => Some(format!("svcreate2({})", tables())),
            // Parentheses keep the braces' commas from a compiler whose intrinsics are macros.
            ('t', count) => Some(format!("((uint8x16x{count}_t){{{{{}}}}})", tables())),
            _ => row.slot(letter).map(operand),
        });
        lines.push(format!("{holder} {name} = {};", as_register(&row, &value)));
        lines
    }
}

/// The suffix of the type that an instruction sees there, and whether that is half a register.
fn seen(row: &Row, slot: Slot) -> (String, bool) {
    let (bits, is_half) = row.typed_lanes(slot);
    (format!("u{}", if row.carrier(slot) == Carrier::Predicate { 8 } else { bits }), is_half)
}

fn view(row: &Row, slot: Slot, register: &str) -> String {
    let (suffix, is_half) = seen(row, slot);
    let bytes = if is_half { format!("vget_low_u8({register})") } else { register.to_owned() };
    reinterpreted(row.is_sve, &bytes, "u8", &suffix, is_half)
}

fn as_register(row: &Row, result: &str) -> String {
    let (suffix, is_half) = seen(row, Slot::Result);
    let bytes = reinterpreted(row.is_sve, result, &suffix, "u8", is_half);
    if is_half { format!("vcombine_u8({bytes}, vdup_n_u8(0))") } else { bytes }
}

/// An expression for the row's constant. The table that it reads is added to `lines`.
fn constant(body: &Body, row: &Row, table: &str, lines: &mut Vec<String>) -> Option<String> {
    Some(match Constant::of(row, body.target)? {
        Constant::Lanes { bytes, bits, is_scalable } => {
            lines.push(c::table(table, 2, &bytes));
            let part = if is_scalable {
                format!(" + (svcntb() - 16) / {}", bits / 8)
            } else {
                String::new()
            };
            match (row.is_sve, bits) {
                (false, _) => format!("vld1q_u8({table})"),
                (true, 8) => format!("svld1(svptrue_b8(), {table}{part})"),
                (true, _) => {
                    format!("svreinterpret_u8(svld1ub_u{bits}(svptrue_b8(), {table}{part}))")
                }
            }
        }
        // GCC 12 miscompiles a select of predicates by a compare, so the mask is loaded as it is.
        Constant::Predicate(bytes) => {
            lines.push(c::table(table, 2, &bytes));
            format!("*(const svbool_t *){table}")
        }
        Constant::Ptrue(Ptrue { lanes: None, .. }) => "svptrue_b8()".to_owned(),
        Constant::Ptrue(Ptrue { bits, lanes: Some(lanes) }) => {
            format!("svptrue_pat_b{bits}(SV_VL{lanes})")
        }
        Constant::Amount(amount) => {
            format!(
                "(uint{}_t)(uint32_t)({})",
                row.bits,
                parameters::expression(body.function.question, amount)
            )
        }
    })
}

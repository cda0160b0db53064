//! x86 in C, with Intel's intrinsics.

use lanewright_codegen::{Body, Step, c, fill, parameters};
use lanewright_ir::{Carrier, Element, Operation};

use super::pinned;
use crate::x86::level::Level;
use crate::x86::row::Domain;
use crate::x86::{Instruction, X86};

/// What an intrinsic for registers of that many bytes starts with.
fn prefix(bytes: usize) -> &'static str {
    ["_mm_", "_mm256_", "_mm512_"][bytes / 32]
}

fn domain(body: &Body) -> Domain {
    match body.function.question.element() {
        Element::F32 => Domain::Single,
        Element::F64 => Domain::Double,
        _ => Domain::Integer,
    }
}

fn recast(value: &str, bytes: usize, from: Domain, to: Domain) -> String {
    let suffix = |domain| match domain {
        Domain::Integer => format!("si{}", 8 * bytes),
        Domain::Single => "ps".to_owned(),
        Domain::Double => "pd".to_owned(),
    };
    if from == to {
        value.to_owned()
    } else {
        format!("{}cast{}_{}({value})", prefix(bytes), suffix(from), suffix(to))
    }
}

/// The low part of an integer vector, or the vector extended with zeros.
fn resize(value: &str, from: usize, to: usize) -> String {
    let verb = if to > from { "zext" } else { "cast" };
    if from == to {
        value.to_owned()
    } else {
        format!("{}{verb}si{}_si{}({value})", prefix(from.max(to)), 8 * from, 8 * to)
    }
}

/// A call of the instruction's intrinsic. `view` gives a whole register as one of that many bytes.
pub(super) fn intrinsic(
    instruction: &Instruction,
    args: &[String],
    constant: &str,
    view: &dyn Fn(&str, usize) -> String,
) -> String {
    let (row, width) = (instruction.row(), instruction.width());
    let spellings = Vec::from_iter(row.cpp.split('|'));
    let spelling =
        spellings[if instruction.mask.is_some() { 2 } else { width / 32 }.min(spellings.len() - 1)];
    let (kept, args) = args.split_at(instruction.merges().into());
    let call = fill(spelling, |letter| match letter {
        'a' if row.operand_carrier() == Carrier::Predicate => args[0].clone(),
        'a' => view(&args[0], row.register_bytes(1, width)),
        'b' => view(&args[1], row.register_bytes(2, width)),
        'e' => view(&args[2], width),
        'c' if instruction.amount.is_some() => constant.to_owned(),
        'c' => view(constant, width),
        _ => format!("{:#x}", instruction.imm.unwrap_or(0)),
    });
    let call = match (instruction.mask, kept) {
        (None, _) => call,
        (Some(mask), []) => format!("maskz_{}", call.replacen('(', &format!("({mask}, "), 1)),
        (Some(mask), [kept, ..]) => {
            format!(
                "mask_{}",
                call.replacen(
                    '(',
                    &format!("({}, {mask}, ", view(kept, row.register_bytes(0, width))),
                    1
                )
            )
        }
    };
    prefix(width).to_owned() + &call
}

impl c::Dialect for X86 {
    fn includes(&self, _: &[Body]) -> String {
        "#include <immintrin.h>\n#include <stdint.h>\n".to_owned()
    }

    /// It compiles under any flags, and is inlined into callers that have its features.
    fn attributes(&self, body: &Body) -> String {
        format!("__attribute__((target(\"{}\"))) ", Level::of(body.target).features().join(","))
    }

    fn interface(&self, body: &Body) -> [String; 2] {
        let (bits, lane) =
            (body.target.bits(), 8 * body.target.lane_bytes(body.function.question.element()));
        match (body.carrier(), domain(body)) {
            (Carrier::Predicate, _) => [(); 2].map(|()| self.holder(body, Carrier::Predicate)),
            (_, Domain::Integer) => [format!("uint{lane}_t"), format!("__m{bits}i")],
            (_, Domain::Single) => ["float".to_owned(), format!("__m{bits}")],
            (_, Domain::Double) => ["double".to_owned(), format!("__m{bits}d")],
        }
    }

    fn holder(&self, body: &Body, carrier: Carrier) -> String {
        match carrier {
            Carrier::Predicate => format!("__mmask{}", body.target.register_bytes()),
            _ => format!("__m{}i", body.target.bits()),
        }
    }

    fn cast(&self, body: &Body, value: &str, is_inward: bool) -> String {
        let (from, to) = if is_inward {
            (domain(body), Domain::Integer)
        } else {
            (Domain::Integer, domain(body))
        };
        recast(value, body.target.register_bytes(), from, to)
    }

    fn load(&self, body: &Body, pointer: &str, register: &str) -> String {
        let (prefix, bits) = (prefix(body.target.register_bytes()), body.target.bits());
        match body.carrier() {
            Carrier::Predicate => format!("{pointer}[{register}]"),
            _ => format!("{prefix}loadu_si{bits}((const __m{bits}i *){pointer} + {register})"),
        }
    }

    fn store(&self, body: &Body, pointer: &str, register: &str, value: &str) -> String {
        let (prefix, bits) = (prefix(body.target.register_bytes()), body.target.bits());
        match body.carrier() {
            Carrier::Predicate => format!("{pointer}[{register}] = {value};"),
            _ => format!("{prefix}storeu_si{bits}((__m{bits}i *){pointer} + {register}, {value});"),
        }
    }

    fn step(&self, body: &Body, Step { name, op, args }: &Step, holder: &str) -> Vec<String> {
        let (instruction, whole, bits): (&Instruction, _, _) =
            (op.get(), body.target.register_bytes(), body.target.bits());
        let (row, table) = (instruction.row(), pinned::table(instruction, body.target));
        let mut lines = Vec::from_iter(
            table.as_ref().map(|bytes| c::table(&format!("{name}_table"), whole, bytes)),
        );
        let table = table
            .map(|_| format!("{}load_si{bits}((const __m{bits}i *){name}_table)", prefix(whole)));
        let constant = table.or(op.amount().map(|amount| {
            format!("(int)({})", parameters::expression(body.function.question, amount))
        }));
        if body.function.is_pinned && pinned::is_worth_pinning(instruction) {
            let mask = instruction.mask.map(|mask| format!("(__mmask64){mask}"));
            let values = Vec::from_iter(args.iter().cloned().chain(constant).chain(mask));
            lines.extend([
                format!("{holder} {name};"),
                pinned::inline(instruction, body.target, "$").in_c(name, &values, true),
            ]);
            return lines;
        }
        let view = |value: &str, bytes| {
            recast(&resize(value, whole, bytes), bytes, Domain::Integer, row.domain)
        };
        let mut value = intrinsic(instruction, args, &constant.unwrap_or_default(), &view);
        if instruction.result_carrier() == Carrier::Vector {
            let bytes = row.register_bytes(0, instruction.width());
            value = resize(&recast(&value, bytes, row.domain, Domain::Integer), bytes, whole);
        }
        lines.push(format!("{holder} {name} = {value};"));
        lines
    }
}

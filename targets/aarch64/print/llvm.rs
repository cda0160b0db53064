//! NEON and SVE in LLVM IR.

use lanewright_codegen::Body;
use lanewright_codegen::inline::Inline;
use lanewright_codegen::listed;
use lanewright_codegen::llvm::{Builder, Dialect, Typed};
use lanewright_ir::{Carrier, Op};

use super::constant::Constant;
use super::{is_scalable, pinned};
use crate::aarch64::row::{Argument, Ir, Row, Slot, View};
use crate::aarch64::{Aarch64, Form, Instruction, is_sve};

const PREDICATE: &str = "<vscale x 16 x i1>";

/// One `scalar` for each lane of a register that is that wide.
fn lanes_of(is_sve: bool, bits: u8, scalar: u8) -> String {
    format!("<{}{} x i{scalar}>", if is_sve { "vscale x " } else { "" }, 128 / bits)
}

impl Dialect for Aarch64 {
    fn barrier(&self, body: &Body, input: usize) -> Option<Inline<'static>> {
        pinned::barrier(body, input)
    }

    fn triple(&self) -> &'static str {
        "aarch64-unknown-linux-gnu"
    }

    fn attributes(&self, body: &Body) -> String {
        let scale = body.target.register_bytes() / 16;
        let longest = if is_scalable(body) { 16 } else { scale };
        match is_sve(body.target) {
            true => format!(" vscale_range({scale},{longest}) \"target-features\"=\"+sve2\""),
            false => String::new(),
        }
    }

    fn guard(&self, body: &Body, builder: &mut Builder) {
        if is_scalable(body) {
            let scale = builder.call("i32", "vscale.i32", &[]);
            let is_served = builder.define("i1", format!("icmp ule {scale}, 4"));
            builder.require(&is_served);
        }
    }

    fn register_type(&self, body: &Body, bytes: usize, scalar: &str) -> String {
        format!("<{}{} x {scalar}>", if is_sve(body.target) { "vscale x " } else { "" }, 16 / bytes)
    }

    fn step(&self, body: &Body, op: &Op, args: &[Typed], builder: &mut Builder) -> Typed {
        let instruction: &Instruction = op.get();
        let row = instruction.row(is_sve(body.target));
        let register = match op.result_carrier() {
            Carrier::Predicate => PREDICATE.to_owned(),
            _ => lanes_of(row.is_sve, 8, 8),
        };
        if let Some(inline) = pinned::inline(body, instruction, &row) {
            let constant = constant(body, &row, builder).map(|it| whole_predicate(builder, it));
            return inline.in_llvm(builder, &register, &[args, constant.as_slice()].concat());
        }
        match row.llvm {
            Ir::Shuffle if args.is_empty() => Typed::new(register, "zeroinitializer"),
            Ir::Shuffle => {
                builder.pick(&op.picks(body.target, args.len()).expect("it is a map"), args)
            }
            Ir::Splat | Ir::Plain(_) | Ir::Call(..) => {
                let mut constant = constant(body, &row, builder);
                if let Some(hiding) = pinned::hiding(body, &row) {
                    constant = Some(hiding.in_llvm(builder, &register, constant.as_slice()));
                }
                let result = typed_step(&row, args, constant, builder);
                match row.typed_lanes(Slot::Result) {
                    (_, true) => {
                        let zeros = Typed::new(&result.kind, "zeroinitializer");
                        builder.shuffle(&result, &zeros, &Vec::from_iter(0..16))
                    }
                    (_, false) => whole_predicate(builder, result),
                }
            }
        }
    }
}

/// A predicate of wide lanes as one of bytes. Any other value stays as it is.
fn whole_predicate(builder: &mut Builder, value: Typed) -> Typed {
    match value.kind.strip_prefix("<vscale x ").and_then(|rest| rest.strip_suffix(" x i1>")) {
        None | Some("16") => value,
        Some(lanes) => {
            let name = format!("aarch64.sve.convert.to.svbool.nxv{lanes}i1");
            builder.call(PREDICATE, &name, std::slice::from_ref(&value))
        }
    }
}

fn type_in(row: &Row, slot: Slot) -> String {
    match (row.carrier(slot), row.typed_lanes(slot)) {
        (Carrier::Predicate, _) if row.view(slot) == View::Wide => lanes_of(true, 16, 1),
        (Carrier::Predicate, _) => PREDICATE.to_owned(),
        (_, (bits, true)) => format!("<{} x i{bits}>", 64 / bits),
        (_, (bits, false)) => lanes_of(row.is_sve, bits, bits),
    }
}

fn view(row: &Row, slot: Slot, value: &Typed, builder: &mut Builder) -> Typed {
    if row.form == Form::Half && row.view(slot) == View::Own {
        return builder.shuffle(value, value, &Vec::from_iter(0..8));
    }
    builder.cast(value, &type_in(row, slot))
}

/// A step that is not a `shufflevector`, on operands of its own types.
fn typed_step(row: &Row, args: &[Typed], constant: Option<Typed>, builder: &mut Builder) -> Typed {
    let views = args.iter().enumerate().map(|(at, arg)| view(row, Slot::Operand(at), arg, builder));
    let (operands, kind) = (Vec::from_iter(views), type_in(row, Slot::Result));
    let constant = constant.map(|value| match row.view(Slot::Constant) {
        View::Own => view(row, Slot::Constant, &value, builder),
        _ => value,
    });
    let (lane, immediate) = (format!("i{}", row.bits), row.immediates[0]);
    match row.llvm {
        Ir::Call(name, arguments) => {
            let argument = |argument: &Argument| match argument {
                Argument::Operands => operands.clone(),
                Argument::FirstOperand => operands[..1].to_vec(),
                Argument::FirstLaneOfB => {
                    vec![builder.define(&lane, format!("extractelement {}, i64 0", operands[1]))]
                }
                Argument::Constant => Vec::from_iter(constant.clone()),
                Argument::I32 => vec![Typed::new("i32", immediate)],
                Argument::I64 => vec![Typed::new("i64", immediate)],
                Argument::Lane => vec![Typed::new(&lane, immediate)],
                Argument::Lanes => vec![Typed::new(&kind, format!("splat ({lane} {immediate})"))],
            };
            let arguments = Vec::from_iter(arguments.iter().flat_map(argument));
            builder.call(&kind, &row.fill(name, |_| None), &arguments)
        }
        Ir::Plain(text) => {
            let text = row.fill(text, |letter| match (letter, row.slot(letter)) {
                ('C', _) => constant.as_ref().map(|it| it.value.clone()),
                (_, Some(Slot::Operand(operand))) => Some(operands[operand].to_string()),
                (_, slot) => slot.and(constant.as_ref()).map(Typed::to_string),
            });
            builder.define(&kind, text)
        }
        Ir::Splat | Ir::Shuffle => {
            let first = builder
                .define(&kind, format!("insertelement {kind} poison, {}, i64 0", listed(constant)));
            let mask = lanes_of(row.is_sve, row.bits, 32);
            builder.define(
                &kind,
                format!("shufflevector {first}, {kind} poison, {mask} zeroinitializer"),
            )
        }
    }
}

fn constant(body: &Body, row: &Row, builder: &mut Builder) -> Option<Typed> {
    Some(match Constant::of(row, body.target)? {
        Constant::Lanes { bytes, .. } if !row.is_sve => Typed::bytes(&bytes),
        Constant::Lanes { bytes, bits, is_scalable } => {
            let (narrow, mut address) = (lanes_of(true, bits, 8), builder.table(&bytes));
            if is_scalable {
                address = builder
                    .define("ptr", format!("getelementptr i8, {address}, i64 -{}", 128 / bits));
                address =
                    builder.define("ptr", format!("getelementptr {narrow}, {address}, i64 1"));
            }
            let (mut lanes, wide) = (builder.load(&narrow, &address), lanes_of(true, bits, bits));
            if bits > 8 {
                lanes = builder.define(&wide, format!("zext {lanes} to {wide}"));
            }
            builder.cast(&lanes, &lanes_of(true, 8, 8))
        }
        Constant::Predicate(bytes) => {
            let table = builder.table(&bytes);
            builder.load(PREDICATE, &table)
        }
        Constant::Ptrue(ptrue) => {
            let pattern = ptrue
                .lanes
                .map_or(31, |lanes| if lanes <= 8 { lanes.into() } else { 5 + lanes.ilog2() });
            let name = format!("aarch64.sve.ptrue.nxv{}i1", 128 / row.bits);
            builder.call(&lanes_of(true, row.bits, 1), &name, &[Typed::new("i32", pattern)])
        }
        Constant::Amount(amount) => {
            let (value, lane) =
                (builder.amount(body.function.question, amount), format!("i{}", row.bits));
            match row.bits {
                32 => value,
                64 => builder.define(&lane, format!("zext {value} to {lane}")),
                _ => builder.define(&lane, format!("trunc {value} to {lane}")),
            }
        }
    })
}

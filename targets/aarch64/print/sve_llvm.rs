//! SVE instructions in LLVM IR, on scalable vectors.

use lanewright_ir::{Operation, Target};

use super::Body;
use super::llvm::{Builder, Typed};
use crate::aarch64::Instruction::{self, *};
use crate::aarch64::{Form, Lookup};

const PREDICATE: &str = "<vscale x 16 x i1>";

pub(super) fn attributes(body: &Body) -> String {
    let scale = body.target.register_bytes() / 16;
    let longest = scale << body.function.question.longer().len();
    format!(" vscale_range({scale},{longest}) \"target-features\"=\"+sve2\"")
}

/// A vector of lanes that wide, or of one `scalar` for each such lane.
fn lanes_of(bits: u8, scalar: u8) -> String {
    format!("<vscale x {} x i{scalar}>", 128 / bits)
}

fn vector(bits: u8) -> String {
    lanes_of(bits, bits)
}

fn splat(bits: u8, value: u64) -> Typed {
    Typed::new(vector(bits), format!("splat (i{bits} {value})"))
}

fn amount(bytes: u8) -> Typed {
    Typed::new("i32", 8 * bytes)
}

impl Builder {
    fn views(&mut self, args: &[Typed], bits: u8) -> Vec<Typed> {
        args.iter().map(|arg| self.cast(arg, &vector(bits))).collect()
    }

    /// Calls the intrinsic that is overloaded on lanes of `bits`, and whose result has `result`.
    fn sve(&mut self, name: &str, bits: u8, result: u8, args: &[Typed]) -> Typed {
        self.call(&vector(result), &format!("aarch64.sve.{name}.nxv{}i{bits}", 128 / bits), args)
    }

    /// The same, on `args` and then on `rest`, where all lanes have one width.
    fn uniform(&mut self, name: &str, bits: u8, args: &[Typed], rest: &[Typed]) -> Typed {
        let args = [&self.views(args, bits), rest].concat();
        self.sve(name, bits, bits, &args)
    }

    fn with_splat(&mut self, operation: &str, bits: u8, arg: &Typed, value: u64) -> Typed {
        let arg = self.cast(arg, &vector(bits));
        self.define(&arg.kind, format!("{operation} {arg}, {}", splat(bits, value).value))
    }

    /// The first `lanes` lanes, or all of them.
    fn ptrue(&mut self, bits: u8, lanes: Option<u8>) -> Typed {
        let pattern =
            lanes.map_or(31, |lanes| if lanes <= 8 { lanes.into() } else { 5 + lanes.ilog2() });
        self.call(
            &lanes_of(bits, 1),
            &format!("aarch64.sve.ptrue.nxv{}i1", 128 / bits),
            &[Typed::new("i32", pattern)],
        )
    }

    fn look_up(&mut self, name: &str, lookup: &Lookup, args: &[Typed]) -> Typed {
        let (bits, narrow) = (lookup.bits, lanes_of(lookup.bits, 8));
        let mut address = self.table(&lookup.indices);
        if lookup.is_scalable() {
            address =
                self.define("ptr", format!("getelementptr i8, {address}, i64 -{}", 128 / bits));
            address = self.define("ptr", format!("getelementptr {narrow}, {address}, i64 1"));
        }
        let mut indices = self.load(&narrow, &address);
        if bits > 8 {
            indices = self.define(&vector(bits), format!("zext {indices} to {}", vector(bits)));
        }
        self.uniform(if lookup.tables == 2 { "tbl2" } else { name }, bits, args, &[indices])
    }
}

pub(super) fn execute(
    instruction: &Instruction,
    args: &[Typed],
    target: Target,
    builder: &mut Builder,
) -> Typed {
    let on_predicates = instruction.form() == Form::Predicate;
    match *instruction {
        Zero { .. } => Typed::new(
            if on_predicates { PREDICATE.to_owned() } else { vector(8) },
            "zeroinitializer",
        ),
        Sel { mask, .. } => {
            let table = builder.table(&mask.0.to_le_bytes()[..target.register_bytes() / 8]);
            let active = builder.load(PREDICATE, &table);
            builder.define(&args[0].kind, format!("select {active}, {}, {}", args[1], args[0]))
        }
        Rev { bits: 8, within: None, .. } if on_predicates => {
            builder.call(PREDICATE, "vector.reverse.nxv16i1", args)
        }
        _ if on_predicates => on_predicate(instruction, args, builder),
        _ => on_vector(instruction, args, builder),
    }
}

fn on_predicate(instruction: &Instruction, args: &[Typed], builder: &mut Builder) -> Typed {
    let name = instruction.name();
    let bits = match *instruction {
        Zip1(of) | Zip2(of) | Uzp1(of) | Uzp2(of) | Trn1(of) | Trn2(of) => of.bits,
        Rev { bits, .. } => bits,
        _ => {
            let wide = builder.call(
                &lanes_of(16, 1),
                &format!("aarch64.sve.p{}.nxv16i1", &name[1..]),
                args,
            );
            return builder.call(PREDICATE, "aarch64.sve.convert.to.svbool.nxv8i1", &[wide]);
        }
    };
    let suffix = if bits == 8 { "nxv16i1".to_owned() } else { format!("b{bits}") };
    builder.call(PREDICATE, &format!("aarch64.sve.{name}.{suffix}"), args)
}

fn on_vector(instruction: &Instruction, args: &[Typed], builder: &mut Builder) -> Typed {
    let name = instruction.name();
    match *instruction {
        Zip1(of) | Zip2(of) | Uzp1(of) | Uzp2(of) | Trn1(of) | Trn2(of) => {
            builder.uniform(name, of.bits, args, &[])
        }
        Ext { bytes, .. } => builder.uniform(name, 8, args, &[Typed::new("i32", bytes)]),
        Rev { bits, within: None, .. } => {
            let args = builder.views(args, bits);
            builder.call(&vector(bits), &format!("vector.reverse.nxv{}i{bits}", 128 / bits), &args)
        }
        Rev { bits, within: Some(within), .. } => {
            let rest = [builder.ptrue(within, None), builder.cast(&args[0], &vector(within))];
            builder.uniform(["revb", "revh", "revw"][usize::from(bits / 16)], within, args, &rest)
        }
        Dup { bits: 128, lane, .. } => {
            builder.uniform("dupq.lane", 8, args, &[Typed::new("i64", lane)])
        }
        Dup { bits, lane, .. } => builder.uniform("tbl", bits, args, &[splat(bits, lane.into())]),
        Insr { bits } => {
            let from = builder.cast(&args[1], &vector(bits));
            let first =
                builder.define(&format!("i{bits}"), format!("extractelement {from}, i64 0"));
            builder.uniform(name, bits, &args[..1], &[first])
        }
        Splice { bits, lanes } => {
            let args = [vec![builder.ptrue(bits, Some(lanes))], builder.views(args, bits)].concat();
            builder.sve(name, bits, bits, &args)
        }
        Tbl(ref lookup) | Tbx(ref lookup) => builder.look_up(name, lookup, args),
        And { bits, keep, .. } => {
            builder.with_splat(name, bits, &args[0], Instruction::byte_mask(keep))
        }
        Shl(by) => builder.with_splat(name, by.bits, &args[0], 8 * u64::from(by.bytes)),
        Ushr(by) => builder.with_splat("lshr", by.bits, &args[0], 8 * u64::from(by.bytes)),
        Sli(by) | Sri(by) => builder.uniform(name, by.bits, args, &[amount(by.bytes)]),
        Ushllb(by) | Ushllt(by) => {
            let args = [builder.cast(&args[0], &vector(by.bits)), amount(by.bytes)];
            builder.sve(name, 2 * by.bits, 2 * by.bits, &args)
        }
        Uunpklo(of) | Uunpkhi(of) => {
            let args = builder.views(args, of.bits);
            builder.sve(name, 2 * of.bits, 2 * of.bits, &args)
        }
        Shrnb(by) | Shrnt(by) => {
            let (kept, wide) = args.split_at(args.len() - 1);
            let args = [
                builder.views(kept, by.bits),
                builder.views(wide, 2 * by.bits),
                vec![amount(by.bytes)],
            ];
            builder.sve(name, 2 * by.bits, by.bits, &args.concat())
        }
        Cpy {} => builder.define(&vector(8), format!("zext {} to {}", args[0], vector(8))),
        Cmpne {} => builder.define(PREDICATE, format!("icmp ne {}, zeroinitializer", args[0])),
        _ => unreachable!("SVE has no {name}"),
    }
}

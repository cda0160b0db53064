//! Scalar code in MLIR.

use crate::aie::print::intrinsics::Dialect;
use crate::aie::print::run_time::{ScalarDialect, Spill};
use crate::aie::print::ssa::{Type, Typed};
use lanewright_ir::Carrier;

use super::{Mlir, spelt};

fn memref(of: Type) -> String {
    spelt(of).replacen("vector", "memref", 1)
}

impl Mlir<'_> {
    fn index(&mut self, word: &Typed) -> String {
        self.body.share(Type::I32, format!("arith.index_cast {} : i32 to index", word.name)).name
    }
}

impl ScalarDialect for Mlir<'_> {
    fn integer_op(&mut self, [_, name]: [&str; 2], a: &Typed, b: &Typed) -> Typed {
        self.body.share(Type::I32, format!("arith.{name} {}, {} : i32", a.name, b.name))
    }

    fn mask_if(&mut self, compare: &str, a: &Typed, b: &Typed) -> Typed {
        let holds = format!("arith.cmpi {compare}, {}, {} : i32", a.name, b.name);
        let holds = self.body.share(Type::I32, holds).name;
        self.body.share(Type::I32, format!("arith.extsi {holds} : i1 to i32"))
    }

    fn lane_at(&mut self, vector: &Typed, lane: &Typed) -> Typed {
        let (of, lane) = (Type::scalar(vector.of.scalar), self.index(lane));
        let types = format!("{} from {}", spelt(of), spelt(vector.of));
        self.body.define(of, &format!("vector.extract {}[{lane}] : {types}", vector.name))
    }

    fn with_lane(&mut self, vector: &Typed, lane: usize, value: &Typed) -> Typed {
        let types = format!("{} into {}", spelt(value.of), spelt(vector.of));
        let insert = format!("vector.insert {}, {}[{lane}] : {types}", value.name, vector.name);
        self.body.define(vector.of, &insert)
    }

    fn splat(&mut self, of: Type, scalar: Typed) -> Typed {
        let types = format!("{} to {}", spelt(scalar.of), spelt(of));
        self.body.define(of, &format!("vector.broadcast {} : {types}", scalar.name))
    }

    fn resize(&mut self, value: &Typed, to: Type) -> Typed {
        let name = if to == Type::I32 { "extui" } else { "trunci" };
        let types = format!("{} to {}", spelt(value.of), spelt(to));
        self.body.define(to, &format!("arith.{name} {} : {types}", value.name))
    }

    fn spill(&mut self, registers: &[Typed]) -> Spill {
        let (each, of) = (registers[0].of, registers[0].of.times(registers.len()));
        let aligned = format!("{{alignment = {}}}", self.alignment(Carrier::Vector));
        let allocation = format!("memref.alloca() {aligned} : {}", memref(of));
        let name = self.body.allocate(of, &allocation).name;
        for (at, register) in registers.iter().enumerate() {
            let offset = self.arith(format!("constant {}", at * each.lane_count()));
            let types = format!("{}, {}", memref(of), spelt(each));
            let address = format!("{name}[{offset}] {aligned} : {types}");
            self.body.line(format!("vector.store {}, {address}", register.name));
        }
        Spill { name, of }
    }

    fn reload(&mut self, Spill { name, of }: &Spill, lane: &Typed) -> Typed {
        let load = format!("memref.load {name}[{}] : {}", self.index(lane), memref(*of));
        self.body.define(Type::scalar(of.scalar), &load)
    }

    fn shift_by(&mut self, pair: &[Typed], bytes: Typed) -> Typed {
        let args = [self.casts(pair, Type::WORDS), vec![bytes]].concat();
        self.aievec("shift", &args, "isAcc = false", Type::WORDS)
    }

    fn select_halves(&mut self, pair: &[Typed], mask: Typed) -> Typed {
        self.select(pair, Type::register(16), mask)
    }
}

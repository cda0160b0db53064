//! Scalar code in LLVM IR.

use crate::aie::print::intrinsics::Dialect;
use crate::aie::print::run_time::{ScalarDialect, Spill};
use crate::aie::print::ssa::{Type, Typed};
use lanewright_ir::Carrier;

use super::{Llvm, operand, spelt};

impl Llvm<'_> {
    fn element(&mut self, of: Type, array: &str, index: &str) -> String {
        let element = format!("getelementptr inbounds {}, ptr {array}, i32 {index}", spelt(of));
        self.body.define(of, &element).name
    }
}

impl ScalarDialect for Llvm<'_> {
    fn integer_op(&mut self, [name, _]: [&str; 2], a: &Typed, b: &Typed) -> Typed {
        self.body.share(Type::I32, format!("{name} {}, {}", operand(a), b.name))
    }

    fn mask_if(&mut self, compare: &str, a: &Typed, b: &Typed) -> Typed {
        let holds =
            self.body.share(Type::I32, format!("icmp {compare} {}, {}", operand(a), b.name));
        self.body.share(Type::I32, format!("sext i1 {} to i32", holds.name))
    }

    fn lane_at(&mut self, vector: &Typed, lane: &Typed) -> Typed {
        let extract = format!("extractelement {}, {}", operand(vector), operand(lane));
        self.body.define(Type::scalar(vector.of.scalar), &extract)
    }

    fn with_lane(&mut self, vector: &Typed, lane: usize, value: &Typed) -> Typed {
        let insert = format!("insertelement {}, {}, i32 {lane}", operand(vector), operand(value));
        self.body.define(vector.of, &insert)
    }

    fn splat(&mut self, of: Type, scalar: Typed) -> Typed {
        let first = self.gather(of, &[scalar]);
        self.shuffle(&first, &first, &vec![0; of.lane_count()])
    }

    fn resize(&mut self, value: &Typed, to: Type) -> Typed {
        let name = if to == Type::I32 { "zext" } else { "trunc" };
        self.body.define(to, &format!("{name} {} to {}", operand(value), spelt(to)))
    }

    fn spill(&mut self, registers: &[Typed]) -> Spill {
        let (each, count) = (registers[0].of, registers.len());
        let align = self.alignment(Carrier::Vector);
        let array =
            self.body.allocate(each, &format!("alloca [{count} x {}], align {align}", spelt(each)));
        for (at, register) in registers.iter().enumerate() {
            let address = self.element(each, &array.name, &at.to_string());
            self.body.line(format!("store {}, ptr {address}, align {align}", operand(register)));
        }
        Spill { name: array.name, of: each.times(count) }
    }

    fn reload(&mut self, spill: &Spill, lane: &Typed) -> Typed {
        let of = Type::scalar(spill.of.scalar);
        let address = self.element(of, &spill.name, &lane.name);
        self.body.define(of, &format!("load {}, ptr {address}", spelt(of)))
    }
}

//! x86 in LLVM IR.

use lanewright_codegen::Body;
use lanewright_codegen::llvm::{Builder, Dialect, Typed};
use lanewright_ir::{Carrier, Op};

use super::pinned;
use crate::x86::level::Level;
use crate::x86::{Instruction, X86};

impl Dialect for X86 {
    fn triple(&self) -> &'static str {
        "x86_64-unknown-linux-gnu"
    }

    /// Without a least width, LLVM may split 512-bit vectors in two.
    fn attributes(&self, body: &Body) -> String {
        let features = Level::of(body.target).features().join(",+");
        format!(
            " \"min-legal-vector-width\"=\"{}\" \"target-features\"=\"+{features}\"",
            body.target.bits()
        )
    }

    fn register_type(&self, body: &Body, bytes: usize, scalar: &str) -> String {
        format!("<{} x {scalar}>", body.target.register_bytes() / bytes)
    }

    /// Unpinned, a byte map is a `shufflevector`, and only the packs and the like stay assembly.
    fn step(&self, body: &Body, op: &Op, args: &[Typed], builder: &mut Builder) -> Typed {
        let instruction: &Instruction = op.get();
        let is_pinned = body.function.is_pinned && pinned::is_worth_pinning(instruction);
        if let Some(picks) = op.picks(body.target, args.len()).filter(|_| !is_pinned) {
            return builder.pick(&picks, args);
        }
        let kind = self.register_type(
            body,
            1,
            if op.result_carrier() == Carrier::Predicate { "i1" } else { "i8" },
        );
        if op.name() == "por"
            && !is_pinned
            && instruction.mask.is_none()
            && instruction.width() == body.target.register_bytes()
        {
            return builder.define(&kind, format!("or {}, {}", args[0], args[1].value));
        }
        let mut values = args.to_vec();
        values.extend(pinned::table(instruction, body.target).map(|bytes| Typed::bytes(&bytes)));
        values.extend(op.amount().map(|amount| builder.amount(body.function.question, amount)));
        values.extend(instruction.mask.map(|mask| Typed::new("i64", mask.0.cast_signed())));
        pinned::inline(instruction, body.target, "$$").in_llvm(builder, &kind, &values)
    }
}

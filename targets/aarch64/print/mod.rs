//! Printers for NEON and SVE.

mod acle;
mod asm;
mod constant;
mod llvm;
mod pinned;

use super::timings::CPUS;
use super::{NEON, SVE256, SVE512};
use lanewright_codegen::{Service, Subtarget};
use std::collections::BTreeMap;

use lanewright_codegen::{self as codegen, Body, Function, LoopFunction, Looped, Printer};
use lanewright_ir::{Format, Op, RequestError, Target};

use super::machine::most_arguments;
use super::row::Ir;
use super::{Aarch64, Instruction, is_sve};

fn body<'a>(function: &'a Function<'a>) -> Body<'a> {
    let (problem, target) = (function.question.problem(), function.question.target());
    let needs = match problem.is_scalable() {
        true => "Needs SVE2 with 128-, 256- or 512-bit vectors. A check that its cost leaves out \
                 traps on any other."
            .to_owned(),
        false => format!("Needs SVE2 with {}-bit vectors.", target.bits()),
    };
    Body::new(function, most_arguments(problem.source_carrier()), is_sve(target).then_some(needs))
}

fn is_scalable(body: &Body) -> bool {
    body.function.question.problem().is_scalable()
}

impl Printer for Aarch64 {
    fn formats(&self, _: Target) -> &'static [Format] {
        &[Format::Llvm, Format::Cpp, Format::Asm]
    }

    fn module(&self, format: Format, functions: &[Function]) -> Result<String, RequestError> {
        let bodies = Vec::from_iter(functions.iter().map(body));
        match format {
            Format::Asm => asm::module(&bodies),
            Format::Llvm => Ok(codegen::llvm::module(self, &bodies)),
            _ => Ok(codegen::c::module(self, &bodies)),
        }
    }

    fn loops(&self, format: Format, function: &LoopFunction) -> Result<String, RequestError> {
        let looped = Looped::new(function, body);
        match format {
            Format::Asm => asm::loops(&looped),
            Format::Llvm => Ok(codegen::llvm::loops(self, &looped)),
            _ => Ok(codegen::c::loops(self, &looped)),
        }
    }

    fn service(&self, subtarget: &Subtarget) -> Option<Service> {
        if !["aarch64", "arm64"].contains(&subtarget.architecture()) || !subtarget.has("neon") {
            return None;
        }
        let tuned = [&subtarget.tune_cpu, &subtarget.cpu]
            .into_iter()
            .find(|cpu| !["", "generic"].contains(&cpu.as_str()));
        let cpu =
            CPUS.into_iter().find(|cpu| tuned.is_some_and(|tuned| tuned == cpu)).unwrap_or(CPUS[0]);
        // At 128 bits, fixed-length code is NEON's.
        let is_fixed = |sve: &Target| {
            subtarget.has("sve2") && subtarget.vscale == Some(sve.register_bytes() / 16)
        };
        let sve = [SVE512, SVE256].into_iter().filter(is_fixed).map(|sve| sve.on(Some(CPUS[0])));
        Some(Service {
            targets: sve.chain([NEON.on(Some(cpu))]).collect(),
            models: vec![tuned.map_or(cpu, String::as_str).to_owned()],
            ..Service::default()
        })
    }

    fn decoder(&self) -> Option<&'static dyn lanewright_codegen::decode::Decoder> {
        Some(&Aarch64)
    }

    fn spellings(&self, target: Target, op: &Op) -> BTreeMap<Format, String> {
        let row = op.get::<Instruction>().row(is_sve(target));
        let cpp = row.fill(row.cpp, |letter| match letter {
            'a' | 'b' => Some(letter.into()),
            'c' => Some("constant".into()),
            't' => Some("tables".into()),
            _ => None,
        });
        let llvm = match row.llvm {
            Ir::Shuffle if row.operands.is_empty() => "zeroinitializer".to_owned(),
            Ir::Shuffle | Ir::Splat => "shufflevector".to_owned(),
            Ir::Plain(text) => text.split(" $").next().unwrap_or_default().to_owned(),
            Ir::Call(name, _) => format!("llvm.{}", row.fill(name, |_| None)),
        };
        BTreeMap::from([(Format::Asm, row.sample()), (Format::Cpp, cpp), (Format::Llvm, llvm)])
    }
}

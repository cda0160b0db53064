//! Links emitted functions to a driver, runs them on random data, and checks what they give.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use lanewright_codegen::{Function, Passing, module};
use lanewright_ir::{Byte, Carrier, Element, Format, Target};
use lanewright_targets::aarch64::{NEON, most_arguments};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::cases::Case;

pub const SOURCE_BYTES: usize = 1 << 16;
/// Room for each case: eight results, then what is left in the callee-saved registers.
const CASE_BYTES: usize = 32 * 64;

pub fn run(folder: &Path, command: &str) -> Vec<u8> {
    let mut words = command.split(' ');
    let mut process = Command::new(words.next().unwrap());
    let data = File::open(folder.join("data")).unwrap();
    let output = process.args(words).current_dir(folder).stdin(data).output().expect(command);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command}: {}\n{errors:.3000}", output.status);
    output.stdout
}

impl Case {
    fn on_predicates(&self) -> bool {
        self.question.sources().carrier == Carrier::Predicate
    }

    fn passing(&self) -> Passing {
        Passing::within(
            most_arguments(self.question.sources().carrier),
            self.question.sources(),
            self.circuit.outputs.len(),
        )
    }

    /// Loads or stores those registers, each at its own number's place.
    fn transfer(&self, mnemonic: &str, base: &str, numbers: std::ops::Range<usize>) -> String {
        let line = |n| match (self.question.target() == NEON, self.on_predicates()) {
            (true, _) => format!("{mnemonic} q{n}, [{base}, #16 * {n}]\n"),
            (_, true) => format!("{mnemonic} p{n}, [{base}, #{n}, mul vl]\n"),
            (_, false) => format!("{mnemonic} z{n}, [{base}, #{n}, mul vl]\n"),
        };
        numbers.map(line).collect()
    }

    /// The registers that it must leave alone and whose places no result takes.
    fn preserved(&self) -> std::ops::Range<usize> {
        let first = if self.on_predicates() { self.circuit.outputs.len().max(4) } else { 8 };
        first..if self.question.target() == NEON || self.on_predicates() { 16 } else { 24 }
    }

    /// Calls it with the sources at x19, and leaves its results at x20.
    fn call(&self, name: &str, format: Format) -> String {
        let pointers = "mov x0, x19\nmov x1, x20\n";
        if format == Format::Cpp {
            return format!("{pointers}bl call_{name}\n");
        }
        let results =
            if self.passing() == Passing::Registers { self.circuit.outputs.len() } else { 0 };
        let before = self.transfer("ldr", "x19", 0..self.preserved().end);
        let after = self.transfer("str", "x20", 0..results)
            + &self.transfer("str", "x20", self.preserved());
        format!("{before}{pointers}bl {name}\n{after}")
    }

    fn c_caller(&self, name: &str) -> String {
        let (element, target) = (self.question.element(), self.question.target());
        let bits = 8 * target.lane_bytes(element);
        let kind = if matches!(element, Element::F16 | Element::F32 | Element::F64) {
            "float"
        } else {
            "uint"
        };
        let (vector, size) = match (target == NEON, self.on_predicates()) {
            (true, _) => (format!("{kind}{bits}x{}_t", 128 / bits), 16),
            (_, true) => ("svbool_t".to_owned(), target.register_bytes() / 8),
            (_, false) => (format!("sv{kind}{bits}_t"), target.register_bytes()),
        };
        let at = |base: &str, n: usize| format!("({vector} *)({base} + {})", n * size);
        let sources = self.question.sources();
        let sources = || (0..sources.registers.total()).map(|n| format!("*{}", at("in", n)));
        let call = match (self.passing(), self.circuit.outputs.len()) {
            (Passing::Memory, _) => format!("{name}((void *)in, (void *)out)"),
            (_, 1) => {
                format!("*{} = {name}({})", at("out", 0), sources().collect::<Vec<_>>().join(", "))
            }
            (_, results) => {
                let args: Vec<_> = sources().chain((0..results).map(|n| at("out", n))).collect();
                format!("{name}({})", args.join(", "))
            }
        };
        format!("void call_{name}(char *in, char *out) {{ {call}; }}\n")
    }

    fn check(&self, format: Format, data: &[u8], got: &[u8]) -> Result<(), String> {
        let width = self.question.target().register_bytes();
        let read = |bytes: &[u8], at: usize| {
            if self.on_predicates() { bytes[at / 8] >> (at % 8) & 1 } else { bytes[at] }
        };
        for (at, &byte) in self.question.problem().results().flatten().enumerate() {
            let wanted = match byte {
                Byte::Source(index) => {
                    let from = self.question.source_map()[index as usize / width];
                    let source = self.question.sources().input(from);
                    read(data, source * width + index as usize % width)
                }
                Byte::Zero => 0,
                _ => continue,
            };
            if read(got, at) != wanted {
                return Err(format!("byte {} of result {} is wrong", at % width, at / width));
            }
        }
        let kept = if self.question.target() == NEON { 8 } else { width };
        let is_lost =
            |n: &usize| (n * width..n * width + kept).any(|at| read(got, at) != read(data, at));
        match self.preserved().find(is_lost).filter(|_| format == Format::Asm) {
            Some(number) => Err(format!("callee-saved register {number} is wrong")),
            None => Ok(()),
        }
    }
}

/// Reads the sources to x19, makes each call with that much room at x20, and prints all the rooms.
pub fn driver(calls: impl ExactSizeIterator<Item = String>, room: usize) -> String {
    let total = calls.len() * room;
    let calls: String = calls.map(|call| format!("{call}add x20, x20, #{room}\n")).collect();
    format!(
        ".globl _start\n_start:\nadrp x19, sources\nadrp x20, results\n\
         mov x0, #0\nmov x1, x19\nmov x2, #{SOURCE_BYTES}\nmov x8, #63\nsvc #0\n{calls}\
         mov x0, #1\nadrp x1, results\nsub x2, x20, x1\nmov x8, #64\nsvc #0\n\
         mov x0, #0\nmov x8, #93\nsvc #0\n\
         .bss\n.p2align 12\nsources: .space {SOURCE_BYTES}\nresults: .space {total}\n"
    )
}

pub fn assert_runs(target: Target, format: Format, cases: &[Case]) {
    assert_runs_as(target, format, true, cases);
    if format != Format::Asm {
        assert_runs_as(target, format, false, cases);
    }
}

fn assert_runs_as(target: Target, format: Format, is_pinned: bool, cases: &[Case]) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let run = |command: &str| run(folder.path(), command);
    let names: Vec<_> = (0..cases.len()).map(|index| format!("f{index}")).collect();
    let named = || names.iter().zip(cases);
    let functions = named().map(|(name, case)| {
        Function::new(name, &case.asked, &case.circuit, 0).map(|it| it.pinned(is_pinned))
    });
    let functions = functions.collect::<Result<Vec<_>, _>>().unwrap();
    let mut data = vec![0; SOURCE_BYTES];
    ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut data);
    write("data", &data);
    write("code", module(format, &functions).unwrap().as_bytes());
    write(
        "driver.s",
        driver(named().map(|(name, case)| case.call(name, format)), CASE_BYTES).as_bytes(),
    );
    let callers = named().map(|(name, case)| case.c_caller(name));
    write("callers.c", format!("#include \"code\"\n{}", callers.collect::<String>()).as_bytes());

    // Random programs have dead steps.
    let c_flags = "-march=armv8-a+sve2 -ffreestanding -fno-strict-aliasing -Wall -Wextra -Werror -Wno-unused-variable -Wno-unused-but-set-variable callers.c";
    run(&match format {
        Format::Asm => "aarch64-linux-gnu-as -o code.o code".to_owned(),
        Format::Llvm => "llc-22 -O1 -filetype=obj -o code.o code".to_owned(),
        _ => format!("aarch64-linux-gnu-gcc -Og -c -o code.o {c_flags}"),
    });
    if format == Format::Cpp {
        run(
            "clang-22 --target=aarch64-linux-gnu -march=armv8-a+sve2 -ffreestanding -fsyntax-only -xc++-header code",
        );
    }
    run("aarch64-linux-gnu-as -march=armv8-a+sve2 -o driver.o driver.s");
    run("aarch64-linux-gnu-ld -o program driver.o code.o");
    let got = run(&format!(
        "qemu-aarch64 -cpu max,sve-default-vector-length={} program",
        target.register_bytes()
    ));
    assert_eq!(got.len(), cases.len() * CASE_BYTES);
    for ((case, function), got) in cases.iter().zip(&functions).zip(got.chunks(CASE_BYTES)) {
        if let Err(cause) = case.check(format, &data, got) {
            panic!("{target:?}: {cause}\n{}", function.text(format).unwrap());
        }
    }
}

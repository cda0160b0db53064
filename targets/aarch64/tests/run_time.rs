//! Runs programs with run-time operands, each on its own data and parameters.

use std::collections::HashSet;
use std::fs;

use calls::{Call, calls, looped_calls, scalable_calls};
use lanewright_codegen::{Function, LoopFunction};
use lanewright_ir::{Carrier, Format, Target};
use lanewright_targets::aarch64::{NEON, SVE256};

use super::TARGETS;
use crate::run_time_cases as calls;

/// Room for the results of one call.
const CALL_BYTES: usize = 32 * 64;

/// Calls function `index`, and leaves its results at x20.
fn call(index: usize, call: &Call, format: Format) -> String {
    let (target, carrier) = (call.question.target(), call.question.sources().carrier);
    let transfer = |mnemonic: &str, base: &str, n: usize| match (target, carrier) {
        _ if target == NEON => format!("{mnemonic} q{n}, [{base}, #16 * {n}]\n"),
        (_, Carrier::Predicate) => format!("{mnemonic} p{n}, [{base}, #{n}, mul vl]\n"),
        _ => format!("{mnemonic} z{n}, [{base}, #{n}, mul vl]\n"),
    };
    let sources = Vec::from_iter(call.packed_sources());
    let mut text = format!(
        ".data\ndata{index}: .byte {}\n.text\n",
        format!("{:?}", sources.concat()).trim_matches(['[', ']'])
    );
    text += &format!("adrp x19, data{index}\nadd x19, x19, :lo12:data{index}\n");
    if call.loops.is_some() {
        return text + &call_loops(index, call);
    }
    text.extend((0..sources.len()).map(|n| transfer("ldr", "x19", n)));
    for (n, value) in call.arguments.iter().enumerate() {
        // The upper half of an `int`'s register may hold anything.
        text += &format!("mov w{n}, #{value}\nmovk x{n}, #0xbad, lsl #32\n");
    }
    let results = 0..call.results.len();
    let pointer =
        |n| format!("add x{}, x20, #{}\n", call.arguments.len() + n, n * sources[0].len());
    text.extend(results.clone().map(pointer));
    text += &format!("bl f{index}\n");
    if format != Format::Cpp || results.len() == 1 {
        text.extend(results.map(|n| transfer("str", "x20", n)));
    }
    text + &format!("add x20, x20, #{CALL_BYTES}\n")
}

/// The same for loops, whose sources are at x19. Arguments past the eighth go on the stack.
fn call_loops(index: usize, call: &Call) -> String {
    let (registers, width) = (&call.question.sources().registers, call.sources[0].len());
    let source = |n| format!("mov x9, #{}\nadd x9, x19, x9\n", registers.start(n) * width);
    let number = |value| format!("mov w9, #{value}\nmovk x9, #0xbad, lsl #32\n");
    let arguments = (0..registers.count()).map(source).chain(["mov x9, x20\n".to_owned()]);
    let passed =
        arguments.chain(call.arguments.iter().map(number)).enumerate().map(|(at, set)| match at {
            ..8 => format!("{set}mov x{at}, x9\n"),
            _ => format!("{set}str x9, [sp, #{}]\n", 8 * (at - 8)),
        });
    format!(
        "sub sp, sp, #64\n{}bl f{index}\nadd sp, sp, #64\nadd x20, x20, #{CALL_BYTES}\n",
        String::from_iter(passed)
    )
}

fn text(name: &str, call: &Call, format: Format) -> String {
    match &call.loops {
        Some((loops, bodies)) => {
            LoopFunction::new(name, loops, &Vec::from_iter(bodies), 0).unwrap().text(format)
        }
        None => Function::new(name, &call.asked, &call.circuit, 0).unwrap().text(format),
    }
    .unwrap()
}

fn assert_runs(target: Target, format: Format, calls: &[Call]) {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str| crate::shell(folder.path(), command);
    let texts = Vec::from_iter(
        calls.iter().enumerate().map(|(at, call)| text(&format!("f{at}"), call, format)),
    );
    let mut seen = HashSet::new();
    let is_new = |line: &&str| {
        !(line.starts_with("declare") || line.starts_with("target"))
            || seen.insert(line.to_string())
    };
    let lines = Vec::from_iter(texts.iter().flat_map(|text| text.lines()).filter(is_new));
    fs::write(folder.path().join("code"), lines.join("\n") + "\n").unwrap();
    let driver = format!(
        ".text\n.globl _start\n_start:\nadrp x20, results\n{}\
         mov x0, #1\nadrp x1, results\nsub x2, x20, x1\nmov x8, #64\nsvc #0\n\
         mov x0, #0\nmov x8, #93\nsvc #0\n.bss\n.p2align 12\nresults: .space {}\n",
        String::from_iter(calls.iter().enumerate().map(|(at, it)| call(at, it, format))),
        calls.len() * CALL_BYTES,
    );
    fs::write(folder.path().join("driver.s"), driver).unwrap();
    run(match format {
        Format::Asm => "cp code code.s",
        Format::Llvm => "llc-22 -O1 -no-integrated-as -o code.s code",
        _ => {
            "echo '#include \"code\"' | aarch64-linux-gnu-gcc -Og -S -o code.s -march=armv8-a+sve2 \
             -ffreestanding -fkeep-inline-functions -Wall -Wextra -Werror -xc -"
        }
    });
    run("aarch64-linux-gnu-as -march=armv8-a+sve2 -o code.o code.s driver.s");
    run("aarch64-linux-gnu-ld -o program code.o");
    let length = target.register_bytes();
    let got = run(&format!("qemu-aarch64 -cpu max,sve-default-vector-length={length} program"));
    assert_eq!(got.len(), calls.len() * CALL_BYTES);
    for ((call, text), got) in calls.iter().zip(&texts).zip(got.chunks(CALL_BYTES)) {
        let read = |at: usize| match call.question.sources().carrier {
            Carrier::Predicate => got[at / 8] >> (at % 8) & 1,
            _ => got[at],
        };
        let mut wanted = call.results.iter().flatten().enumerate();
        let wrong = wanted.position(|(at, byte)| byte.is_some_and(|byte| byte != read(at)));
        assert_eq!(wrong, None, "{:?}\n{text}", call.arguments);
    }
}

#[test]
fn assembly_runs() {
    TARGETS.into_iter().for_each(|target| assert_runs(target, Format::Asm, &calls(target, 5)));
}

#[test]
fn intrinsics_and_llvm_ir_run() {
    for target in [NEON, SVE256] {
        let calls = calls(target, 2);
        assert_runs(target, Format::Cpp, &calls);
        assert_runs(target, Format::Llvm, &calls);
    }
}

#[test]
fn loops_run_in_every_format() {
    for target in [NEON, SVE256] {
        let calls = looped_calls(target, 2, true);
        [Format::Asm, Format::Cpp, Format::Llvm]
            .into_iter()
            .for_each(|it| assert_runs(target, it, &calls));
    }
}

#[test]
fn scalable_code_runs_at_every_length() {
    for target in SVE256.lengths() {
        let calls = scalable_calls(target, 2);
        [Format::Asm, Format::Cpp, Format::Llvm]
            .into_iter()
            .for_each(|it| assert_runs(target, it, &calls));
    }
}

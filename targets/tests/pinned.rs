//! Pinned code keeps its program through an optimizing compiler, which still inlines it and still
//! hoists its constants.

use std::fs;

use lanewright_codegen::{Function, module};
use lanewright_ir::{Byte, Circuit, Format, InstructionSet, Objective, Question, Target, Value};
use lanewright_targets::{aarch64, x86};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::planted::{asking, by_kind, random_steps, vector_instructions};

const PROGRAMS: usize = 30;

/// With nine sources, a function takes pointers. Every step is stored, so none is dead.
fn programs(target: Target) -> Vec<(Question, Circuit)> {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    let mut ops = vector_instructions(target);
    ops.retain(|op| !op.operand_carriers(2).is_empty());
    let (kinds, width) = (by_kind(ops), target.register_bytes());
    let program = |_| {
        let mut circuit = random_steps(target, &kinds, 2, rng.random_range(2..=5), rng);
        circuit.outputs = (0..circuit.nodes.len()).map(Value::Node).collect();
        let bytes =
            (0..circuit.nodes.len() * width).map(|at| Byte::Source((at % (2 * width)) as u32));
        let question = asking(&InstructionSet::full(target), Objective::Ops, 9, bytes);
        let tidy = question.problem().tidy(&circuit);
        (question, tidy)
    };
    (0..PROGRAMS).map(program).collect()
}

/// The instructions of a function's loop, which its last backward branch closes.
fn loop_body<'a>(assembly: &'a str, name: &str) -> Vec<&'a str> {
    let text = assembly.split(&format!("\n{name}:")).nth(1).unwrap().split(".size").next().unwrap();
    let lines = Vec::from_iter(
        text.lines()
            .map(|line| line.split("//").next().unwrap().split("# ").next().unwrap().trim()),
    );
    let label_of = |end: usize| {
        let label = format!("{}:", lines[end].split_whitespace().last()?);
        lines[..end].iter().position(|&line| line == label).map(|start| &lines[start..end])
    };
    let body =
        (0..lines.len()).rev().find_map(label_of).unwrap_or_else(|| panic!("no loop in {text}"));
    body.iter()
        .copied()
        .filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()))
        .collect()
}

fn is_step(line: &str) -> bool {
    let (mnemonic, operands) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    if line.contains('%') {
        let is_whole_move = ["movdq", "movaps", "movups"]
            .iter()
            .any(|it| mnemonic.trim_start_matches('v').starts_with(it));
        return line.contains("mm") && (!is_whole_move || line.contains('{'));
    }
    let is_vector = operands.trim_start().starts_with(['v', 'z', 'b', 'h', 's', 'd'])
        && !operands.contains("sp");
    let is_copy = mnemonic == "fmov"
        || ["mov", "movprfx", "orr"].contains(&mnemonic)
            && !line.contains(['[', '/'])
            && operands.matches(['v', 'z']).count() > 1;
    is_vector && !is_copy && !mnemonic.starts_with("ld") && !mnemonic.starts_with("st")
}

/// How many of the programs come through the command with exactly their own steps in the loop.
fn survivors(target: Target, format: Format, is_pinned: bool, compiler: &str) -> usize {
    let (folder, programs) = (tempfile::tempdir().unwrap(), programs(target));
    let names = Vec::from_iter((0..PROGRAMS).map(|at| format!("f{at}")));
    let functions = names.iter().zip(&programs).map(|(name, (question, circuit))| {
        Function::new(name, question, circuit, 0).unwrap().pinned(is_pinned)
    });
    let code = module(format, &Vec::from_iter(functions)).unwrap();
    let attributes = code
        .lines()
        .find_map(|line| line.split_once(") nounwind ").filter(|_| line.starts_with("define")))
        .map_or("{", |(_, rest)| rest);
    let caller = |name: &String| match format {
        Format::Cpp => format!(
            "void run_{name}(const uint8_t *restrict in, uint8_t *restrict out, long n) {{ do {name}(in, out), in += 1024, out += 1024; while (--n); }}\n"
        ),
        _ => format!(
            "define void @run_{name}(ptr noalias %in, ptr noalias %out, i64 %n) {attributes}\nentry:\nbr label %top\ntop:\n\
             %at = phi i64 [0, %entry], [%next, %top]\n%from = getelementptr i8, ptr %in, i64 %at\n%to = getelementptr i8, ptr %out, i64 %at\n\
             call void @{name}(ptr %from, ptr %to)\n%next = add i64 %at, 1024\n%more = icmp ne i64 %next, %n\n\
             br i1 %more, label %top, label %end\nend:\nret void\n}}\n"
        ),
    };
    let file = if format == Format::Cpp { "code.c" } else { "code.ll" };
    fs::write(
        folder.path().join(file),
        code.clone() + &names.iter().map(caller).collect::<String>(),
    )
    .unwrap();
    let assembly = String::from_utf8(crate::shell(
        folder.path(),
        &format!("{compiler} -O3 -w -ffreestanding -fno-unroll-loops -S -o - {file}"),
    ))
    .unwrap();
    let survives = |(name, (_, circuit)): &(&String, &(Question, Circuit))| {
        let body = loop_body(&assembly, &format!("run_{name}"));
        let reloads = |line: &&str| {
            line.contains("(%rip)")
                || line.starts_with("adrp")
                || line.starts_with("call")
                || line.starts_with("bl\t")
        };
        let is_intact = body.iter().filter(|line| is_step(line)).count() == circuit.nodes.len()
            && !body.iter().any(reloads);
        assert!(is_intact || !is_pinned, "{compiler} {format}: {circuit:?}\n{}", body.join("\n"));
        is_intact
    };
    names.iter().zip(&programs).filter(survives).count()
}

fn assert_kept(target: Target, clang: &str, gcc: &str) {
    for (format, compiler) in [(Format::Cpp, clang), (Format::Llvm, clang), (Format::Cpp, gcc)] {
        assert_eq!(survivors(target, format, true, compiler), PROGRAMS);
    }
    assert!(survivors(target, Format::Cpp, false, clang) < PROGRAMS, "{target:?} needs no pinning");
}

#[test]
fn x86_programs_survive() {
    for (cpu, bytes) in
        [("x86-64", 16), ("x86-64-v2", 16), ("x86-64-v3", 32), ("icelake-server", 64)]
    {
        assert_kept(
            x86::on(cpu, bytes),
            &format!("clang-22 -march={cpu}"),
            &format!("gcc -march={cpu}"),
        );
    }
}

#[test]
fn aarch64_programs_survive() {
    for (target, flags) in
        [(aarch64::NEON, ""), (aarch64::SVE256, "-march=armv8-a+sve2 -msve-vector-bits=256")]
    {
        assert_kept(
            target,
            &format!("clang-22 --target=aarch64-linux-gnu {flags}"),
            &format!("aarch64-linux-gnu-gcc {flags}"),
        );
    }
}

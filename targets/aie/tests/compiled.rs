//! Compiles the C++, LLVM IR and MLIR with the host's tools, and runs them on modelled intrinsics.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use lanewright_codegen::module;
use lanewright_ir::{Carrier, Format, Target};
use lanewright_targets::aie::{AIE2, shuffle_modes};

use super::intrinsics::{on_the_host, signature};
use super::programs::{Case, cases};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/aie/tests/model");
const CASES: u64 = 60;
const LOOPS: usize = 20;
/// Three sources and three results at most.
const SLOTS: usize = 6;
const SLOT_BYTES: usize = 4096;

fn run(directory: &Path, command: &str) -> Vec<u8> {
    let mut words = command.split_whitespace();
    let mut tool = Command::new(words.next().unwrap());
    tool.args(words).current_dir(directory);
    if let Ok(input) = File::open(directory.join("input")) {
        tool.stdin(input);
    }
    let output = tool.output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Builds the driver around `header`, with `objects` linked in, and checks every case.
fn drive(directory: &Path, cases: &[Case], format: Format, header: &str, objects: &str) {
    let runs: Vec<String> = cases.iter().map(|case| format!("run_{}", case.name)).collect();
    // The model numbers the modes in the order of their blocks, on every generation.
    let modes = shuffle_modes(cases[0].question.target()).iter().enumerate();
    let modes =
        String::from_iter(modes.map(|(number, mode)| format!("#define {} {number}\n", mode.name)));
    let header = format!("{modes}{header}\nvoid (*CASES[])(Slot *) = {{{}}};\n", runs.join(", "));
    fs::write(directory.join("cases.h"), header).unwrap();
    for file in ["aie.h", "intrinsics.h", "driver.cpp"] {
        fs::copy(Path::new(MODEL).join(file), directory.join(file)).unwrap();
    }
    fs::create_dir_all(directory.join("aie_api")).unwrap();
    fs::copy(Path::new(MODEL).join("aie_api/aie.hpp"), directory.join("aie_api/aie.hpp")).unwrap();
    let generation = cases[0].question.target().to_string().to_uppercase();
    let command = format!(
        "clang++-22 -std=c++17 -Wall -Wextra -Werror -Wno-psabi -Wno-unused-variable \
         -Wno-override-module -flax-vector-conversions=none -fno-strict-aliasing -I. \
         -D{generation} -DSLOTS={SLOTS} -DSLOT_BYTES={SLOT_BYTES} driver.cpp {objects} -o driver"
    );
    run(directory, &command);

    let mut input = vec![0xee; cases.len() * SLOTS * SLOT_BYTES];
    for (case, slots) in cases.iter().zip(input.chunks_mut(SLOTS * SLOT_BYTES)) {
        for (source, slot) in case.sources.iter().zip(slots.chunks_mut(SLOT_BYTES)) {
            slot[..source.concat().len()].copy_from_slice(&source.concat());
        }
    }
    fs::write(directory.join("input"), input).unwrap();
    let output = run(directory, "./driver");
    assert_eq!(output.len(), cases.len() * SLOTS * SLOT_BYTES);
    for (case, slots) in cases.iter().zip(output.chunks(SLOTS * SLOT_BYTES)) {
        let size =
            if case.question.problem().result_carrier() == Carrier::Predicate { 8 } else { 64 };
        let slots = slots.chunks(SLOT_BYTES).skip(case.sources.len());
        let results = slots.zip(case.question.registers_of_results());
        let registers = results.flat_map(|(slot, count)| slot.chunks(size).take(count));
        let text = case.text(format);
        case.check(&registers.map(<[u8]>::to_vec).collect::<Vec<_>>(), &text);
    }
}

fn each_target(format: Format, test: impl Fn(&Path, &[Case], String)) {
    let is_cpp = matches!(format, Format::Cpp | Format::AieApi);
    for &target in &["aie2", "aie2p", "aie2ps"][..2 + usize::from(is_cpp)] {
        let (directory, mut cases) = (tempfile::tempdir().unwrap(), cases(target, CASES));
        cases.extend(super::run_time::cases(target, 2));
        cases.push(super::programs::paired_case(target));
        let is_spelt = |case: &Case| {
            format != Format::AieApi
                || [case.question.sources().carrier, case.question.problem().result_carrier()]
                    == [Carrier::Vector; 2]
        };
        cases.retain(is_spelt);
        let mut text = module(format, &Vec::from_iter(cases.iter().map(Case::function))).unwrap();
        for case in super::loops::cases(target, LOOPS).into_iter().filter(is_spelt) {
            for line in case.text(format).lines() {
                let declares = line.starts_with("declare") || line.starts_with("func.func private");
                if !(declares && text.contains(line)) {
                    text += &format!("{line}\n");
                }
            }
            cases.push(case);
        }
        test(directory.path(), &cases, text);
    }
}

#[test]
fn cpp_runs() {
    run_cpp(Format::Cpp);
}

#[test]
fn cpp_on_the_aie_api_runs() {
    run_cpp(Format::AieApi);
}

fn run_cpp(format: Format) {
    each_target(format, |directory, cases, text| {
        let runner = |Case { name, .. }: &Case| {
            format!("void run_{name}(Slot *slots) {{ call({name}, slots); }}\n")
        };
        drive(
            directory,
            cases,
            format,
            &(text + &cases.iter().map(runner).collect::<String>()),
            "",
        );
    });
}

#[test]
fn llvm_ir_assembles_and_runs() {
    each_target(Format::Llvm, |directory, cases, text| {
        fs::write(directory.join("emitted.ll"), &text).unwrap();
        run(directory, "llvm-as-22 emitted.ll");
        run_ir(directory, cases, Format::Llvm, &text);
    });
}

#[test]
fn mlir_verifies_and_runs() {
    each_target(Format::Mlir, |directory, cases, text| {
        fs::write(directory.join("emitted.mlir"), &text).unwrap();
        run(directory, "mlir-opt-22 --allow-unregistered-dialect emitted.mlir");
        let target = cases[0].question.target();
        fs::write(directory.join("calls.mlir"), aievec_as_calls(target, &text)).unwrap();
        let passes = "--convert-scf-to-cf --convert-cf-to-llvm \
            --convert-vector-to-llvm --convert-arith-to-llvm --finalize-memref-to-llvm \
            --convert-func-to-llvm=use-bare-ptr-memref-call-conv --convert-ub-to-llvm \
            --reconcile-unrealized-casts";
        run(directory, &format!("mlir-opt-22 {passes} calls.mlir -o lowered.mlir"));
        let ir = run(directory, "mlir-translate-22 --mlir-to-llvmir lowered.mlir");
        run_ir(directory, cases, Format::Mlir, &String::from_utf8(ir).unwrap());
    });
}

/// Checks each aievec op's types as its verifier would, and turns it into a call of the model.
fn aievec_as_calls(target: Target, text: &str) -> String {
    let mut declarations = std::collections::BTreeSet::new();
    let mut lowered = String::new();
    for (index, line) in text.replace("ui32", "i32").lines().enumerate() {
        let Some((result, rest)) = line.split_once(" = \"aievec.") else {
            lowered += &format!("{line}\n");
            continue;
        };
        let (op, rest) = rest.split_once("\"(").unwrap();
        let (args, rest) = rest.split_once(')').unwrap();
        let (attribute, signature) = rest.rsplit_once(" : (").unwrap();
        let (types, returns) = signature.split_once(") -> ").unwrap();
        let bits = returns.split(['i', '>']).nth(1).unwrap();
        let (callee, constant) = match op {
            // On any target it lowers to AIE2's intrinsic.
            "shuffle" if target == AIE2 => {
                let keyword = attribute.split(['[', ']']).nth(1).unwrap();
                let mut modes = shuffle_modes(target).iter();
                let mode = modes.find(|mode| mode.name.to_lowercase() == keyword).unwrap();
                assert!(keyword.starts_with(&format!("t{bits}_")), "{line}");
                assert_eq!(types, vec![returns; mode.operands].join(", "));
                ("vshuffle".to_owned(), mode.number)
            }
            "shift" if attribute == " {isAcc = false}" => ("vshift".to_owned(), 0),
            "sel" if bits != "8" => (format!("vsel{bits}"), 0),
            "broadcast_scalar" if types == format!("i{bits}") => (format!("vbroadcast{bits}"), 0),
            "ext" => ("ext.".to_owned(), u8::from(attribute == " {index = 1 : i8}")),
            "concat" => ("concat.".to_owned(), 0),
            "cast" => ("same".to_owned(), 0),
            _ => panic!("aievec has no {line}"),
        };
        let mut args: Vec<(&str, &str)> = args.split(", ").zip(types.split(", ")).collect();
        let constant_name = format!("%k{index}");
        if args.len() == 1 && op == "shuffle" {
            args.push(args[0]);
        }
        args.insert(if op == "shift" { 2 } else { args.len() }, (&constant_name, "i32"));
        let (args, types): (Vec<_>, Vec<_>) = args.into_iter().unzip();
        let callee = format!("@aievec.{callee}.as{bits}");
        let signature = format!("({}) -> {returns}", types.join(", "));
        lowered += &format!("  {constant_name} = arith.constant {constant} : i32\n");
        lowered += &format!("{result} = func.call {callee}({}) : {signature}\n", args.join(", "));
        declarations.insert(format!("func.func private {callee}{signature}\n"));
    }
    lowered + &declarations.into_iter().collect::<String>()
}

/// A function that calls a defined one on the driver's slots.
fn runner(definition: &str) -> String {
    let (returns, name, types) = signature(definition);
    let mut body: String = (0..SLOTS)
        .map(|at| format!("%s{at} = getelementptr [{SLOT_BYTES} x i8], ptr %slots, i32 {at}\n"))
        .collect();
    let mut args = Vec::new();
    for (at, of) in types.iter().enumerate() {
        if of != "ptr" {
            body += &format!("%a{at} = load {of}, ptr %s{at}\n");
        }
        args.push(format!("{of} %{}{at}", if of == "ptr" { 's' } else { 'a' }));
    }
    let call = format!("call {returns} @{name}({})\n", args.join(", "));
    match returns.strip_prefix("{ ") {
        _ if returns == "void" => body += &call,
        None => body += &format!("%r = {call}store {returns} %r, ptr %s{}\n", types.len()),
        Some(members) => {
            body += &format!("%r = {call}");
            for (at, of) in members.trim_end_matches(" }").split(", ").enumerate() {
                body += &format!("%r{at} = extractvalue {returns} %r, {at}\n");
                body += &format!("store {of} %r{at}, ptr %s{}\n", types.len() + at);
            }
        }
    }
    format!("define void @run_{name}(ptr %slots) {{\n{body}ret void\n}}\n")
}

/// The backend splits a vector access that claims less than a register's alignment.
fn assert_aligned(target: Target, ir: &str) {
    let accesses = ir.lines().filter(|line| line.contains("load <") || line.contains("store <"));
    let is_aligned = |line: &&str| match line.contains("<2 x i32>") {
        true => line.ends_with("align 4"),
        false => line.ends_with(if target == AIE2 { "align 32" } else { "align 64" }),
    };
    let (aligned, others): (Vec<_>, Vec<_>) = accesses.partition(is_aligned);
    assert!(!aligned.is_empty() && others.is_empty(), "{others:?}");
}

fn run_ir(directory: &Path, cases: &[Case], format: Format, ir: &str) {
    let target = cases[0].question.target();
    assert_aligned(target, ir);
    let runners =
        String::from_iter(ir.lines().filter(|line| line.starts_with("define")).map(runner));
    fs::write(
        directory.join("program.ll"),
        on_the_host(target.name(), &format!("{ir}\n{runners}")),
    )
    .unwrap();
    let declare = |case: &Case| format!("extern \"C\" void run_{}(Slot *);\n", case.name);
    drive(directory, cases, format, &cases.iter().map(declare).collect::<String>(), "program.ll");
}

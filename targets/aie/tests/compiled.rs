//! Compiles the C++, LLVM IR and MLIR with the host's tools, and runs them on modelled intrinsics.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use lanewright_codegen::module;
use lanewright_ir::{Carrier, Format, Target};
use lanewright_targets::aie::{AIE2, shuffle_modes};

use super::programs::{Case, cases};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/aie/tests/model");
const CASES: u64 = 60;
const LOOPS: usize = 20;
/// Three sources and three results at most.
const SLOTS: usize = 6;
const SLOT_BYTES: usize = 4096;

/// The backend's intrinsics that the emitters may call. V8, V16 and V32 are registers of such
/// lanes, P is a pair of words, and `*` stands for both generations.
const INTRINSICS: &str = "
    V32 *.vshuffle(V32, V32, i32)
    V32 *.vshift.I512.I512(V32, V32, i32, i32)
    V8 *.vsel8(V8, V8, P)
    V16 *.vsel16(V16, V16, i32)
    V32 *.vsel32(V32, V32, i32)
    P *.vlt8(V8, V8, i32)
    P *.veqz8(V8)
    V8 aie2.vextract.broadcast8.I512(V8, i32)
    V16 aie2.vextract.broadcast16.I512(V16, i32)
    V32 aie2.vextract.broadcast32.I512(V32, i32)
    P aie2.vextract.elem64.I512(V32, i32, i32)
    V8 aie2.vbroadcast8.I512(i32)
    V16 aie2.vbroadcast16.I512(i32)
    V32 aie2.vbroadcast32.I512(i32)
    V32 aie2.vbroadcast64.I512(P)
    V32 aie2.ext.I512.I1024(<32 x i32>, i32)
    <32 x i32> aie2.concat.I1024.I512(V32, V32)
    <8 x i64> aie2.ext.512.1024.acc(<16 x i64>, i32)
    <16 x i64> aie2.concat.1024.512.acc(<8 x i64>, <8 x i64>)
    <8 x i32> aie2.ext.I256.I512(V32, i32)
    V32 aie2.concat.I512.I256(<8 x i32>, <8 x i32>)
    V8 aie2.unpack.I8.I4(<32 x i8>, i32)
    V16 aie2.unpack.I16.I8(<32 x i8>, i32)
    V8 aie2p.unpack.I512.I8.I4(<32 x i8>, i32)
    V16 aie2p.unpack.I512.I16.I8(<32 x i8>, i32)
    V32 aie2p.vextract.broadcast128.I512(V32, i32)
    <32 x bfloat> aie2p.vbroadcast32.bf512(<2 x bfloat>)
    <32 x bfloat> aie2p.vbroadcast64.bf512(<4 x bfloat>)
";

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
let modes = String::from_iter(modes.map(|(number, mode)| format!("#define {} {number}\n", mode.name)));
let header = format!("{modes}{header}\nvoid (*CASES[])(Slot *) = {{{}}};\n", runs.join(", "));
    fs::write(directory.join("cases.h"), header).unwrap();
    for file in ["aie.h", "driver.cpp"] {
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
let is_spelt = |case: &Case| format != Format::AieApi || [case.question.sources().carrier, case.question.problem().result_carrier()] == [Carrier::Vector; 2];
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
fn cpp_runs() { run_cpp(Format::Cpp); }

#[test]
fn cpp_on_the_aie_api_runs() { run_cpp(Format::AieApi); }

fn run_cpp(format: Format) {
each_target(format, |directory, cases, text| {
        let runner = |Case { name, .. }: &Case| {
            format!("void run_{name}(Slot *slots) {{ call({name}, slots); }}\n")
        };
        drive(
            directory,
            cases, format, &(text + &cases.iter().map(runner).collect::<String>()),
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

/// The return type, name and parameter types in a `define` or a `declare`.
fn signature(line: &str) -> (String, String, Vec<String>) {
    let line = line.replace(" inreg", "").replace(" noalias", "");
    let (returns, rest) = line.split_once(' ').unwrap().1.split_once(" @").unwrap();
    let (name, parameters) = rest.split_once('(').unwrap();
    let parameters = parameters.split(')').next().unwrap().split(", ");
    let types = parameters.map(|it| it.split(" %").next().unwrap().to_owned());
    (returns.to_owned(), name.to_owned(), types.collect())
}

fn assert_is_intrinsic(target: Target, returns: &str, name: &str, types: &[String]) {
    let spelt =
        [("V8", "<64 x i8>"), ("V16", "<32 x i16>"), ("V32", "<16 x i32>"), ("P", "<2 x i32>")];
    let known =
        spelt.iter().fold(INTRINSICS.replace('*', &target.to_string()), |text, (short, long)| {
            text.replace(short, long)
        });
    let declared = format!("{returns} {name}({})", types.join(", "));
    assert!(name.starts_with(&format!("{target}.")), "{declared}");
    assert!(known.lines().any(|line| line.trim() == declared), "{declared}");
}

/// Defines a declared intrinsic as a call of the driver's model of it.
fn modelled(target: Target, declaration: &str) -> String {
    let (returns, name, types) = signature(declaration);
    if let Some(name) = name.strip_prefix("model.") {
        assert_is_intrinsic(target, &returns, name, &types);
    }
    let operation = name.trim_start_matches("model.").split_once('.').unwrap().1;
    let parameters: Vec<String> =
        (0..).zip(&types).map(|(at, of)| format!("{of} %a{at}")).collect();
    let cells =
        ["out", "p0", "p1", "p2", "p3"].map(|it| format!("%{it} = alloca i1024, align 128\n"));
    let stores = (0..).zip(&parameters).map(|(at, it)| format!("store {it}, ptr %p{at}\n"));
    format!(
        "@name.{name} = private constant [{} x i8] c\"{operation}\\00\"\n\
         define {returns} @{name}({}) {{\n{}{}\
         call void @intrinsic(ptr @name.{name}, ptr %out, ptr %p0, ptr %p1, ptr %p2, ptr %p3)\n\
         %value = load {returns}, ptr %out\nret {returns} %value\n}}\n",
        operation.len() + 1,
        parameters.join(", "),
        cells.concat(),
        stores.collect::<String>(),
    )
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
    let mut program = String::new();
    for line in ir.replace("@llvm.aie", "@model.aie").replace(" inreg", "").lines() {
        program += &match line.split(' ').next() {
            Some("declare") => modelled(target, line),
            Some("define") => format!("{}{line}\n", runner(line)),
            _ => format!("{line}\n"),
        };
    }
    program += "declare void @intrinsic(ptr, ptr, ptr, ptr, ptr, ptr)\n";
    // The host would round bfloats on their way through its registers; AIE only moves their bits.
    fs::write(directory.join("program.ll"), program.replace("bfloat", "i16")).unwrap();
    let declare = |case: &Case| format!("extern \"C\" void run_{}(Slot *);\n", case.name);
    drive(directory, cases, format, &cases.iter().map(declare).collect::<String>(), "program.ll");
}

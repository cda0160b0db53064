//! Builds emitted AArch64 code with real toolchains, and runs it under QEMU.

mod cases;
mod definitions;
mod loops;
mod machine;
mod model;
mod run_time;
mod scalable;
mod timings;

use lanewright_ir::{Carrier, Format, Target};
use lanewright_targets::aarch64::{NEON, SVE128, SVE256, SVE512};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use cases::Case;

const TARGETS: [Target; 4] = [NEON, SVE128, SVE256, SVE512];

fn carriers(target: Target) -> &'static [Carrier] {
    if target == NEON { &[Carrier::Vector] } else { &[Carrier::Vector, Carrier::Predicate] }
}

/// Every instruction, then `programs` random programs and some baselines on each carrier.
fn assert_all_run(format: Format, programs: usize) {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    for target in TARGETS {
        let mut all: Vec<Case> = Vec::new();
        for &carrier in carriers(target) {
            all.extend(cases::every_instruction(target, carrier, &mut rng));
            all.extend((0..programs).map(|_| cases::random_program(target, carrier, &mut rng)));
            all.extend(cases::baselines(target, carrier, &mut rng));
        }
        machine::assert_runs(target, format, &all);
    }
}

#[test]
fn assembly_runs() {
    assert_all_run(Format::Asm, 300);
}

#[test]
fn selects_by_immediates_run() {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    let all = Vec::from_iter((0..300).map(|_| cases::immediate_selects(&mut rng)));
    machine::assert_runs(NEON, Format::Asm, &all);
}

#[test]
fn intrinsics_run() {
    assert_all_run(Format::Cpp, 10);
}

#[test]
fn llvm_ir_runs() {
    assert_all_run(Format::Llvm, 10);
}

#[test]
fn scalable_code_runs_at_every_length() {
    for format in [Format::Asm, Format::Cpp, Format::Llvm] {
        for &target in &TARGETS[1..] {
            machine::assert_runs(target, format, &cases::scalable(target));
        }
    }
}

#[test]
#[should_panic(expected = "is wrong")]
fn a_wrong_program_is_caught() {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    let mut case = cases::every_instruction(NEON, Carrier::Vector, &mut rng).remove(0);
    case.circuit.outputs.reverse();
    machine::assert_runs(NEON, Format::Asm, &[case]);
}

/// Its tables end at 512 bits.
#[test]
fn scalable_code_traps_at_any_longer_length() {
    let case = &cases::scalable(SVE128)[0];
    let function = lanewright_codegen::Function::new("f", &case.asked, &case.circuit, 0).unwrap();
    for (format, build) in [
        (Format::Asm, "aarch64-linux-gnu-as -o f.o code"),
        (Format::Llvm, "llc-22 -filetype=obj -o f.o code"),
        (
            Format::Cpp,
            "sed 's/static inline//' code | aarch64-linux-gnu-gcc -O2 -march=armv8-a+sve2 -ffreestanding -c -o f.o -xc -",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("code"), function.text(format).unwrap()).unwrap();
        std::fs::write(
            folder.path().join("start.s"),
            ".globl _start\n_start: bl f\nmov x0, #0\nmov x8, #93\nsvc #0\n",
        )
        .unwrap();
        let link =
            "aarch64-linux-gnu-as -o start.o start.s && aarch64-linux-gnu-ld -o run start.o f.o";
        let each = "for bytes in 64 128 256; do qemu-aarch64 -cpu max,sve-default-vector-length=$bytes run && echo ran || echo trapped; done";
        let printed =
            crate::shell(folder.path(), &format!("ulimit -c 0 && {build} && {link} && {each}"));
        assert_eq!(printed, b"ran\ntrapped\ntrapped\n", "{format}");
    }
}

#[test]
fn clang_takes_sve_loops_of_broadcasts_pinned_or_not() {
    use lanewright_search::{Options, Outcome, search};
    let request = r#"{"target": "sve", "vector_bits": 128, "element": "i32", "source_lanes": 4, "results": [[1, 1, 1, 1], [0, 1, 0, 1]]}"#;
    let loops =
        lanewright_ir::Loops::try_from(&lanewright_request::Request::from_json(request).unwrap())
            .unwrap();
    let Outcome::Found(found) =
        search(loops.nests()[0].body.problem(), &Options::new(lanewright_ir::Effort::Quick))
    else {
        panic!()
    };
    for is_pinned in [true, false] {
        let function = lanewright_codegen::LoopFunction::new("f", &loops, &[&found.best], 0)
            .unwrap()
            .pinned(is_pinned);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(
            folder.path().join("f.c"),
            function.text(Format::Cpp).unwrap().replace("static inline", ""),
        )
        .unwrap();
        crate::shell(
            folder.path(),
            "clang-22 --target=aarch64-linux-gnu -march=armv8-a+sve2 -ffreestanding -O2 -c f.c",
        );
    }
}

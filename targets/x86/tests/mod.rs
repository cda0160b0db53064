//! Builds emitted x86 code with real toolchains, runs it on random bytes, and compares what it gives
//! with the definitions that Z3 is given.

mod cases;
mod machine;
mod search;
mod timings;

use lanewright_ir::{Format, Target};
use lanewright_targets::x86::on;

use machine::{Build, Processor, assert_runs};

/// Every level, and AVX-512 on narrower registers too.
const TARGETS: [Target; 6] = [
    on("x86-64", 16),
    on("x86-64-v2", 16),
    on("x86-64-v3", 32),
    on("x86-64-v4", 64),
    on("znver4", 64),
    on("znver4", 16),
];

fn assert_all_run(build: Build, targets: &[Target], programs: usize) {
    for &target in targets {
        let mut all = cases::every_instruction(target);
        all.extend(cases::random_programs(target, programs));
        all.extend(cases::run_time(target, if build.format == Format::Asm { 3 } else { 1 }));
        all.extend(cases::loops(target));
        assert_runs(target, build, Processor::for_level(target), &all);
    }
}

#[test]
fn assembly_runs_and_has_its_stated_size() {
    assert_all_run(Build { format: Format::Asm, is_pinned: true }, &TARGETS, 200);
}

#[test]
fn c_runs_pinned_or_not() {
    for is_pinned in [true, false] {
        assert_all_run(
            Build { format: Format::Cpp, is_pinned },
            &[TARGETS[1], TARGETS[2], TARGETS[4]],
            5,
        );
    }
}

#[test]
fn llvm_ir_runs_pinned_or_not() {
    for is_pinned in [true, false] {
        assert_all_run(
            Build { format: Format::Llvm, is_pinned },
            &[TARGETS[1], TARGETS[2], TARGETS[4]],
            5,
        );
    }
}

/// A machine that lacks AVX-512 depends on the emulator, so every machine tries it.
#[test]
fn avx512_runs_under_the_emulator() {
    let target = TARGETS[4];
    assert_runs(
        target,
        Build { format: Format::Asm, is_pinned: true },
        Processor::Bochs,
        &cases::every_instruction(target),
    );
}

#[test]
#[should_panic(expected = "is wrong")]
fn a_wrong_program_is_caught() {
    let mut case = cases::every_instruction(TARGETS[0]).remove(1);
    case.circuits[0].outputs.reverse();
    assert_runs(
        TARGETS[0],
        Build { format: Format::Asm, is_pinned: true },
        Processor::for_level(TARGETS[0]),
        &[case],
    );
}

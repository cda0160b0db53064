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

//! The processors' ports, as LLVM 22's `llvm-mca` gives them.

use std::sync::{LazyLock, OnceLock};

use lanewright_codegen::ports::{Core, Timing};
use lanewright_ir::Target;

use super::level::{CPUS, Level, cpu_number};
use super::machine::{Line, Memory, Register, sample};
use super::{Instruction, Mnemonic};

static CORES: LazyLock<Vec<Core>> = LazyLock::new(|| Core::all_in(include_str!("timings.txt")));

pub(super) fn core(target: Target) -> &'static Core {
    &CORES[cpu_number(target)]
}

/// Its timing's name, and the name of the same with no write mask, which is meant if it has none.
fn forms(instruction: &Instruction) -> [String; 2] {
    let plain = format!("{} {}", instruction.row().name, instruction.bits);
    [plain.clone() + ["", " zeroing", " merging"][masking(instruction)], plain]
}

fn masking(instruction: &Instruction) -> usize {
    usize::from(instruction.mask.is_some()) + usize::from(instruction.merges())
}

pub(super) fn of(instruction: &Instruction, target: Target) -> &'static Timing {
    type ByWidth = [[OnceLock<&'static Timing>; 3]; 3];
    static KNOWN: LazyLock<Vec<Vec<ByWidth>>> = LazyLock::new(|| {
        CPUS.iter().map(|_| Mnemonic::all().map(|_| ByWidth::default()).collect()).collect()
    });
    let (op, width) = (instruction.op, instruction.width());
    KNOWN[cpu_number(target)][usize::from(op.0)][width / 32][masking(instruction)].get_or_init(
        || {
            let [own, plain] = forms(instruction);
            core(target).find(&own).unwrap_or_else(|| core(target).timing(&plain))
        },
    )
}

/// What a function does besides its steps, timed as on the processor's widest registers.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Chore {
    Copy,
    Load,
    Store,
    Mask,
    Scalar,
}

impl Chore {
    pub fn on(self, target: Target) -> &'static Timing {
        core(target).timing(self.into())
    }
}

/// Every instruction of a target, under the form that it is timed by.
pub fn timed_instructions(target: Target) -> Vec<(String, String)> {
    let (low, high, memory) = (Register::vector(0), Register::vector(1), Memory::Stack(0));
    let text = |line: Line| line.text(target);
    let mut chores = vec![
        (Chore::Copy, text(Line::Copy { to: low, from: high })),
        (Chore::Load, text(Line::Load { to: low, from: memory })),
        (Chore::Store, text(Line::Store { from: low, to: memory })),
        (Chore::Scalar, "addl $1, %eax".to_owned()),
    ];
    chores.extend(
        (Level::of(target) >= Level::Avx512).then(|| (Chore::Mask, "kmovq %rax, %k1".to_owned())),
    );
    let steps =
        Instruction::samples(target).into_iter().filter(|it| it.imm.is_none_or(|imm| imm <= 24));
    let steps =
        steps.map(|instruction| (forms(&instruction)[0].clone(), sample(&instruction, target)));
    steps
        .chain(chores.into_iter().map(|(chore, text)| (<&str>::from(chore).to_owned(), text)))
        .collect()
}

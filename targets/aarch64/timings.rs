//! The processors' ports, as LLVM 22's `llvm-mca` gives them.

use std::borrow::Cow;
use std::sync::LazyLock;

use lanewright_codegen::ports::{self, Core};
use lanewright_ir::{Operation, Target};

use super::instruction::{Form, Instruction};
use super::{catalogue, is_sve};

/// The first is the default, and the only one that has SVE.
pub(super) const CPUS: [&str; 4] = ["neoverse-v2", "neoverse-n1", "cortex-a55", "apple-m1"];

static CORES: LazyLock<Vec<Core>> = LazyLock::new(|| Core::all_in(include_str!("timings.txt")));

pub(super) fn core(target: Target) -> &'static Core {
    let name = target.cpu().unwrap_or(CPUS[0]);
    CORES.iter().find(|core| core.name == name).expect("every CPU has its timings")
}

/// A kind of pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Unit {
    Vector,
    Memory,
    Integer,
}

/// Instructions that take the same time on every processor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Timing {
    form: Cow<'static, str>,
    pub unit: Unit,
}

impl Timing {
    // What a function does besides its steps. Each is named by one instruction of its kind.
    pub const COPY: Self = Self::like("mov v0.16b, v1.16b", Unit::Vector);
    pub const MASK: Self = Self::like("movi v0.2d, #0xff", Unit::Vector);
    pub const ADDRESS: Self = Self::like("adr x0, #8", Unit::Integer);
    pub const SCALAR: Self = Self::like("add w0, w1, #1", Unit::Integer);
    pub const RETURN: Self = Self::like("ret", Unit::Integer);
    pub const LOAD: Self = Self::like("ldr q0, [x0]", Unit::Memory);
    pub const LOAD_LITERAL: Self = Self::like("ldr q0, #8", Unit::Memory);
    pub const STORE: Self = Self::like("str q0, [x0]", Unit::Memory);
    pub const PTRUE: Self = Self::like("ptrue p0.b", Unit::Integer);
    pub const COPY_PREDICATE: Self = Self::like("mov p0.b, p1.b", Unit::Integer);
    pub const LOAD_PREDICATE: Self = Self::like("ldr p0, [x0]", Unit::Memory);

    const fn like(instruction: &'static str, unit: Unit) -> Self {
        Self { form: Cow::Borrowed(instruction), unit }
    }

    pub fn of(instruction: &Instruction, target: Target) -> Self {
        let row = instruction.row(is_sve(target));
        let mut form = format!("{target} {}", instruction.name());
        let mnemonic = row.fill(row.asm.split(' ').next().unwrap_or_default(), |_| None);
        if mnemonic != instruction.name() {
            form += &format!(" as {mnemonic}");
        }
        if row.tables > 0 {
            form += &format!(" of {}", row.tables);
        }
        let (suffix, unit) = match row.form {
            Form::Full if row.bits == 64 && instruction.amount().is_some() => (" 64", Unit::Vector),
            Form::Full => ("", Unit::Vector),
            Form::Half if row.bits == 64 => (" scalar", Unit::Vector),
            Form::Half => (" half", Unit::Vector),
            Form::Predicate => (" predicate", Unit::Integer),
        };
        Self { form: (form + suffix).into(), unit }
    }

    pub fn on(&self, core: &'static Core) -> &'static ports::Timing {
        core.timing(&self.form)
    }
}

/// Every instruction of a target, under the form that it is timed by.
pub fn timed_instructions(target: Target) -> Vec<(String, String)> {
    use Timing as T;
    let general =
        [T::COPY, T::MASK, T::ADDRESS, T::SCALAR, T::RETURN, T::LOAD, T::LOAD_LITERAL, T::STORE];
    let predicates = [T::PTRUE, T::COPY_PREDICATE, T::LOAD_PREDICATE];
    let others = general.into_iter().chain(predicates.into_iter().filter(|_| is_sve(target)));
    let steps = catalogue::samples(target).map(|instruction| {
        (T::of(&instruction, target).form.into_owned(), instruction.row(is_sve(target)).sample())
    });
    steps.chain(others.map(|timing| (timing.form.to_string(), timing.form.into_owned()))).collect()
}

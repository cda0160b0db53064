//! The processors, and the sets of instructions that they have.

use lanewright_ir::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Sse2,
    /// With SSSE3.
    Sse41,
    Avx2,
    /// F, BW, DQ and VL.
    Avx512,
    /// With VBMI2.
    Vbmi,
}

pub(super) const CPUS: [(&str, Level); 9] = [
    ("x86-64", Level::Sse2),
    ("x86-64-v2", Level::Sse41),
    ("x86-64-v3", Level::Avx2),
    ("x86-64-v4", Level::Avx512),
    ("skylake", Level::Avx2),
    ("skylake-avx512", Level::Avx512),
    ("icelake-server", Level::Vbmi),
    ("znver3", Level::Avx2),
    ("znver4", Level::Vbmi),
];

/// Where a target's processor is in [`CPUS`].
pub(super) fn cpu_number(target: Target) -> usize {
    CPUS.iter().position(|&(cpu, _)| Some(cpu) == target.cpu()).expect("an x86 target has a CPU")
}

impl Level {
    pub fn of(target: Target) -> Self {
        CPUS[cpu_number(target)].1
    }

    pub fn register_bytes(self) -> usize {
        match self {
            Self::Sse2 | Self::Sse41 => 16,
            Self::Avx2 => 32,
            Self::Avx512 | Self::Vbmi => 64,
        }
    }

    /// As GCC and LLVM name them. Each implies those of the levels below.
    pub fn features(self) -> &'static [&'static str] {
        const ALL: &[&str] =
            &["avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "avx512vbmi2"];
        match self {
            Self::Sse2 => &["sse2"],
            Self::Sse41 => &["sse4.1"],
            Self::Avx2 => &["avx2"],
            Self::Avx512 => &ALL[..4],
            Self::Vbmi => ALL,
        }
    }
}

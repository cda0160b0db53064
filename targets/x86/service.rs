//! Which x86 target suits a function that LLVM is compiling.

use lanewright_codegen::{Service, Subtarget};

use super::level::{CPUS, Level};
use super::on;

pub(super) fn service(subtarget: &Subtarget) -> Option<Service> {
    let has = |level: &Level| level.features().iter().all(|feature| subtarget.has(feature));
    let level = CPUS.iter().map(|&(_, level)| level).filter(has).max()?;
    // Amid AVX code, SSE's encodings can stall the processor.
    if subtarget.architecture() != "x86_64" || level < Level::Avx2 && subtarget.has("avx") {
        return None;
    }
    let is_generic = |cpu: &str| cpu.is_empty() || cpu == "generic" || cpu.starts_with("x86-64");
    let tuned = [&subtarget.tune_cpu, &subtarget.cpu].into_iter().find(|cpu| !is_generic(cpu));
    let nearness = |&(cpu, _): &(&str, Level)| match tuned {
        Some(tuned) => {
            (cpu != tuned, cpu.starts_with("znver") != tuned.starts_with("znver"), is_generic(cpu))
        }
        None => (false, false, !is_generic(cpu)),
    };
    let (cpu, _) = CPUS.into_iter().filter(|&(_, own)| own == level).min_by_key(nearness)?;
    let widest = level.register_bytes().min(subtarget.vector_bits as usize / 8).max(16);
    // Code for a level runs on both makers' processors, and must not be slower on either.
    let both = [cpu, if level < Level::Avx512 { "znver3" } else { "znver4" }];
    Some(Service {
        targets: [64, 32, 16]
            .into_iter()
            .filter(|&bytes| bytes <= widest)
            .map(|bytes| on(cpu, bytes))
            .collect(),
        models: tuned.map_or(both.map(str::to_owned).into(), |cpu| vec![cpu.clone()]),
        pricing_features: if level < Level::Avx2 { "+avx2" } else { "" },
        ..Service::default()
    })
}

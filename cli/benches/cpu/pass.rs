//! Plain C, built with and without the pass.

use crate::harness::checkout;
use crate::toolchain::{Toolchain, succeed};
use crate::{LIBRARY, cycles, median, seconds, summarize};

const KERNELS: &str = "examples/pass/kernels.c";

pub fn kernels() {
    let (tools, source) = (Toolchain::new(), std::fs::read_to_string(checkout(KERNELS)).unwrap());
    let names = source.lines().filter_map(|line| line.strip_prefix("void ")?.split('(').next());
    let names = Vec::from_iter(names);
    tools.write("kernels.c", &source);
    for level in ["x86-64", "x86-64-v3"] {
        let build = format!("{LIBRARY} -march={level} kernels.c -o");
        tools.run(&format!("clang-22 {build} before.so"));
        succeed(&mut tools.clang(&format!("{build} after.so")));
        let speedups = Vec::from_iter(
            cycles(&tools, 512, &names).iter().map(|[before, after]| before / after),
        );
        names
            .iter()
            .zip(&speedups)
            .for_each(|(name, speedup)| println!("{level:10}{name:22}{speedup:6.2}"));
        summarize(&speedups);
    }
}

pub fn compile_time() {
    let tools = Toolchain::new();
    for file in [KERNELS, "cli/benches/cpu/timer.c"] {
        let build = format!("-O3 -march=x86-64-v3 -c {} -o out.o", checkout(file).display());
        let plain = || seconds(&mut tools.command(&format!("clang-22 {build}")));
        let cold = seconds(&mut tools.clang(&build)) / plain();
        let warm = median((0..21).map(|_| seconds(&mut tools.clang(&build)) / plain()).collect());
        println!("{file:28}over plain clang: cold {cold:.1}, warm {warm:.2}");
    }
}

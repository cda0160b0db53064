//! Code that is run and timed on this x86 processor: `cargo bench --bench cpu`.
//!
//! Arguments name the parts to run. It needs AVX2, and the tools that `scripts/test` installs.

#[allow(dead_code)]
#[path = "../../tests/cli/harness.rs"]
mod harness;
#[allow(dead_code)]
#[path = "../../tests/cli/pass/toolchain.rs"]
mod toolchain;

mod answers;
mod pass;

use toolchain::{Toolchain, succeed};

const PARTS: [(&str, fn()); 4] = [
    ("answers", answers::against_clang),
    ("llc", answers::against_llc),
    ("pass", pass::kernels),
    ("compile", pass::compile_time),
];

const LIBRARY: &str = "-O3 -falign-loops=64 -shared -fPIC";

/// The cycles of a call of each kernel in `before.so`, and in `after.so`.
fn cycles(tools: &Toolchain, items: usize, names: &[&str]) -> Vec<[f64; 2]> {
    tools.write("timer.c", include_str!("timer.c"));
    tools.run("clang-22 -O2 timer.c -o timer");
    let printed = tools.run(&format!("./timer ./before.so ./after.so {items} {}", names.join(" ")));
    let pair =
        |line: &str| <[&str; 2]>::from(line.split_once(' ').unwrap()).map(|it| it.parse().unwrap());
    printed.stdout.lines().map(pair).collect()
}

fn summarize(speedups: &[f64]) {
    let mean = speedups.iter().product::<f64>().powf(1.0 / speedups.len() as f64);
    let least = speedups.iter().copied().fold(f64::MAX, f64::min);
    println!("geometric mean {mean:.2}, least {least:.2}\n");
}

fn seconds(command: &mut std::process::Command) -> f64 {
    let started = std::time::Instant::now();
    succeed(command);
    started.elapsed().as_secs_f64()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn main() {
    let asked = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let names = PARTS.map(|(name, _)| name);
    assert!(asked.iter().all(|part| names.contains(&part.as_str())), "the parts are {names:?}");
    for (name, run) in PARTS {
        if asked.is_empty() || asked.iter().any(|part| part == name) {
            println!("\n## {name}");
            run();
        }
    }
}

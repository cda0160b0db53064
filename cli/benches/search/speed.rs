//! Whole searches on each SIMD path, and on one and two threads.

use lanewright_ir::Effort::{Quick, Standard, Thorough};
use lanewright_ir::Element::{I8, I16, I32};
use lanewright_request::Request;
use lanewright_search::{Options, Simd};
use lanewright_targets::aie::{AIE2, AIE2P};

use crate::cases::{scramble, seeded};
use crate::lengths::transpose;
use crate::{found, timed};

/// Problems that take a search its whole allowance.
fn mix() -> Vec<(&'static str, Request)> {
    let rng = &mut seeded(1);
    let mix = vec![
        ("random i32x16", scramble(AIE2P, I32, 16, rng)),
        ("random i16x32", scramble(AIE2P, I16, 32, rng)),
        ("random i8x64", scramble(AIE2, I8, 64, rng)),
        ("interleave 3", transpose(AIE2P, I32, 3, 16)),
        ("transpose 3x5", transpose(AIE2, I32, 3, 5)),
    ];
    // Tables are built once for a process, so that is not timed.
    mix.iter().for_each(|(_, request)| drop(found(request, &Options::new(Quick))));
    mix
}

/// Times each request under each of the options, and prints how much faster than the first each is.
fn compare(requests: &[(&str, Request)], columns: &[(String, Options)]) {
    let print = |name: &str, seconds: &[f64]| {
        let cell = |each: &f64| format!("{each:9.2} s{:6.2}x", seconds[0] / each);
        println!("{name:18}{}", String::from_iter(seconds.iter().map(cell)));
    };
    println!(
        "{:18}{}",
        "",
        String::from_iter(columns.iter().map(|(name, _)| format!("{name:>18}")))
    );
    let mut totals = vec![0.0; columns.len()];
    for (name, request) in requests {
        let run = |(_, options): &(_, Options)| timed(|| found(request, options));
        let (seconds, answers): (Vec<_>, Vec<_>) = columns.iter().map(run).unzip();
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{name}: the answers differ");
        totals.iter_mut().zip(&seconds).for_each(|(total, each)| *total += each);
        print(name, &seconds);
    }
    print("all", &totals);
}

pub fn simd_paths() {
    let on = |simd: Simd| {
        let mut options = Options::new(Standard);
        options.simd = simd;
        (simd.to_string(), options)
    };
    compare(&mix(), &Vec::from_iter(Simd::available().into_iter().map(on)));
}

pub fn threads() {
    let on = |threads| {
        let mut options = Options::new(Thorough);
        options.threads = threads;
        (format!("threads: {threads}"), options)
    };
    compare(&mix(), &[1, 2].map(on));
}

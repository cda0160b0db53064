//! How long the programs are.

use lanewright_ir::Carrier::Accumulator;
use lanewright_ir::Effort::{Quick, Standard};
use lanewright_ir::Element::{F32, I8, I16, I32, I64};
use lanewright_ir::{Effort, Element, Target};
use lanewright_request::Request;
use lanewright_search::{Options, Standing};
use lanewright_targets::aie::{AIE2, AIE2P};

use crate::cases::{planted, question, request, scramble, seeded};
use crate::{found, timed};

const PLANTED_PROGRAMS: usize = 100;

fn on_all_cores(request: &Request, effort: Effort) -> Standing {
    let mut options = Options::new(effort);
    options.threads = std::thread::available_parallelism().unwrap().get();
    found(request, &options)
}

pub fn transpose(target: Target, element: Element, rows: i64, columns: i64) -> Request {
    let mask = (0..rows * columns).map(|lane| lane % rows * columns + lane / rows);
    request(target, element, (rows * columns) as usize, mask)
}

fn permutations(target: Target) -> Vec<(&'static str, Request)> {
    let map = |element, lanes: i64, from: &dyn Fn(i64) -> i64| {
        request(target, element, lanes as usize, (0..lanes).map(from))
    };
    let reverse = |element, lanes| map(element, lanes, &|lane| lanes - 1 - lane);
    let mut accumulated = transpose(target, F32, 8, 8);
    accumulated.carrier = Some(Accumulator);
    let mut all = vec![
        ("reverse i8x16", reverse(I8, 16)),
        ("reverse i8x64", reverse(I8, 64)),
        ("reverse i8x128", reverse(I8, 128)),
        ("reverse i16x32", reverse(I16, 32)),
        ("reverse i32x16", reverse(I32, 16)),
        ("reverse i64x8", reverse(I64, 8)),
        ("transpose i8 4x4", transpose(target, I8, 4, 4)),
        ("transpose i8 16x16", transpose(target, I8, 16, 16)),
        ("transpose i16 8x8", transpose(target, I16, 8, 8)),
        ("transpose i32 3x5", transpose(target, I32, 3, 5)),
        ("transpose f32 8x8", transpose(target, F32, 8, 8)),
        ("RGB split i8x192", transpose(target, I8, 64, 3)),
        ("RGB merge i8x192", transpose(target, I8, 3, 64)),
        ("RGBA split i8x256", transpose(target, I8, 64, 4)),
        ("interleave 3 of i32x16", transpose(target, I32, 3, 16)),
        ("interleave 5 of i32x16", transpose(target, I32, 5, 16)),
        ("bit reversal i16x64", map(I16, 64, &|lane| ((lane as u8).reverse_bits() >> 2).into())),
        ("byte swap of i32x16", map(I8, 64, &|lane| lane ^ 3)),
    ];
    all.extend((target == AIE2P).then_some(("transpose f32 8x8, accumulators", accumulated)));
    all
}

pub fn well_known() {
    println!("{:40}{:>9}{:>7}{:>9}{:>7}", "", "baseline", "quick", "standard", "bound");
    for target in [AIE2P, AIE2] {
        for (name, request) in permutations(target) {
            let [quick, standard] = [Quick, Standard].map(|effort| on_all_cores(&request, effort));
            let (baseline, bound) = (question(&request).baseline().ops(), standard.lower_bound);
            let name = format!("{target} {name}");
            println!("{name:40}{baseline:9}{:7}{:9}{bound:7}", quick.cost, standard.cost);
        }
    }
}

pub fn planted_programs() {
    println!("{PLANTED_PROGRAMS} random programs of each length on aie2p, at standard effort");
    for steps in 1..=6 {
        let rng = &mut seeded(steps as u64);
        let (mut matched, mut proven) = (0, 0);
        for round in 0..PLANTED_PROGRAMS {
            let request = planted(AIE2P, steps, 1 + round % 2, 1, rng);
            let Standing { cost, lower_bound, .. } = on_all_cores(&request, Standard);
            assert!(lower_bound <= steps as u32, "a false bound for {request:?}");
            matched += usize::from(cost <= steps as u32);
            proven += usize::from(cost == lower_bound);
        }
        println!("{steps} steps: {matched:3} matched or beaten, {proven:3} proven shortest");
    }
}

pub fn random_maps() {
    println!(
        "{:18}{:>6}{:>9}{:>7}{:>5}{:>9}",
        "aie2p", "maps", "baseline", "mean", "most", "seconds"
    );
    for (element, lanes) in [(I32, 16), (I16, 32), (I8, 64), (I8, 128)] {
        for (effort, count) in [(Quick, 50), (Standard, 20)] {
            let rng = &mut seeded(lanes as u64);
            let requests = Vec::from_iter((0..count).map(|_| scramble(AIE2P, element, lanes, rng)));
            let length = |request| on_all_cores(request, effort).cost;
            let (seconds, lengths) = timed(|| Vec::from_iter(requests.iter().map(length)));
            let mean = f64::from(lengths.iter().sum::<u32>()) / f64::from(count);
            let (most, each) = (lengths.iter().max().unwrap(), seconds / f64::from(count));
            let baseline = question(&requests[0]).baseline().ops();
            let name = format!("{element}x{lanes} {effort}");
            println!("{name:18}{count:6}{baseline:9}{mean:7.1}{most:5}{each:9.3}");
        }
    }
}

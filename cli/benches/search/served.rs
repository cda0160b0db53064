//! What a running service takes: the time of an uncached answer, and memory.

use std::process::Command;

use lanewright_ir::Effort::{Quick, Standard, Thorough};
use lanewright_ir::Element::{I8, I16, I32};
use lanewright_request::Request;
use lanewright_targets::aie::AIE2P;
use serde_json::{Value, json};

use crate::cases::{planted, scramble, seeded};
use crate::harness::{Run, Server};
use crate::lengths::transpose;
use crate::{median, timed};

const ONE_SHUFFLE: &str = "define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 3, i32 6, i32 0, i32 5>
  ret <4 x i32> %r
}";

fn body(request: &Request, effort: impl ToString) -> Value {
    let mut body = json!(request);
    body["effort"] = json!(effort.to_string());
    body
}

pub fn against_llc() {
    let (server, module) = (Server::start(&[]), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&module, ONE_SHUFFLE).unwrap();
    let mut llc = Command::new("llc-22");
    llc.args(["-O3", "-mtriple=aarch64-linux-gnu", "-o", "-"]).arg(module.path());
    let rng = &mut seeded(1);
    let short = (0..120).map(|round| planted(AIE2P, 1 + round % 6, 1 + round / 6 % 2, 1, rng));
    let mut groups = vec![("planted, 1 to 6 steps".to_owned(), Vec::from_iter(short))];
    for (element, lanes) in [(I32, 16), (I16, 32), (I8, 64)] {
        let maps = (0..40).map(|_| scramble(AIE2P, element, lanes, rng));
        groups.push((format!("random {element}x{lanes}"), maps.collect()));
    }
    let print = |name: &str, samples: &[(f64, f64)]| {
        let (ours, theirs) = samples.iter().copied().unzip();
        let [ours, theirs] = [ours, theirs].map(|seconds| 1e3 * median(seconds));
        println!("{name:24}{ours:7.2} ms against {theirs:5.2} ms: {:.2}", ours / theirs);
    };
    let mut all = Vec::new();
    for (name, requests) in groups {
        let first = all.len();
        for request in requests {
            let (ours, answer) = timed(|| server.answer(&body(&request, Quick)));
            let (theirs, status) = timed(|| Run::of(&mut llc).status);
            assert_eq!((status, &answer["proof"]["result"]), (0, &json!("equivalent")));
            all.extend((answer["cached"] == false).then_some((ours, theirs)));
        }
        print(&name, &all[first..]);
    }
    print("all", &all);
}

pub fn peak_memory() {
    let rng = &mut seeded(1);
    let requests = [
        ("random i32x16", scramble(AIE2P, I32, 16, rng)),
        ("random i8x128", scramble(AIE2P, I8, 128, rng)),
        ("random i32x128", scramble(AIE2P, I32, 128, rng)),
        ("random i8x512", scramble(AIE2P, I8, 512, rng)),
        ("transpose i8 32x16", transpose(AIE2P, I8, 32, 16)),
    ];
    println!("{:20}{:>9}{:>9}{:>9}", "MiB, whole process", "quick", "standard", "thorough");
    for (name, request) in requests {
        let peaks = [Quick, Standard, Thorough].map(|effort| {
            let server = Server::start(&[]);
            server.answer(&body(&request, effort));
            format!("{:9.0}", server.peak_mib())
        });
        println!("{name:20}{}", peaks.concat());
    }
}

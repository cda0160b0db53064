//! Wide vectors: how time grows with the lanes of a regular shape, and the memory that a random
//! mask takes at each effort.
//!
//! The argument `growth` or `memory` runs one part. `BENCH_LANES` is the size of the random mask,
//! and the most lanes in a shape.

#[allow(dead_code)]
#[path = "../tests/cli/harness.rs"]
mod harness;

use std::time::Instant;

use lanewright_engine::EngineSettings;
use lanewright_ir::Question;
use lanewright_request::{MAX_LANES, Request};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use harness::Server;

/// Every size is a multiple of this, so that both sizes of a shape have the same edges.
const GRAIN: usize = 3072;

/// A regular shape with about so many lanes in its sources or its result, whichever has more.
fn regular(name: &str, lanes: usize) -> Value {
    let (element, source_lanes, shape) = match name {
        "reverse" => ("i8", lanes - 1, "reverse(src0)".to_owned()),
        "rotate" => ("i16", lanes, "rotate(src0, 77)".to_owned()),
        "zext" => ("i8", lanes / 4, "zext(src0, 4)".to_owned()),
        "interleave" => ("i16", lanes, format!("transpose(src0, 2, {})", lanes / 2)),
        "planes" => ("i8", lanes, format!("transpose(src0, {}, 3)", lanes / 3)),
        _ => ("i32", lanes, format!("transpose(src0, 64, {})", lanes / 64)),
    };
    json!({
        "target": "aie2p", "element": element, "source_lanes": source_lanes, "shape": shape,
        "effort": "quick"
    })
}

/// It has a client of its own, since a thorough answer can outlast the tests' patience.
fn timed(server: &Server, request: &Value) -> (f64, Value) {
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let (url, body) = (format!("{}/v1/sequences", server.url), request.to_string());
    let started = Instant::now();
    let answer = client.post(url).send(body).unwrap().into_body().into_with_config().read_to_vec();
    (started.elapsed().as_secs_f64(), serde_json::from_slice(&answer.unwrap()).unwrap())
}

/// The median seconds of each request. They take turns, so that drift slows both alike.
fn medians(server: &Server, requests: &[Value; 2], rounds: usize) -> [f64; 2] {
    let round = |_| requests.each_ref().map(|request| timed(server, request).0);
    let samples = Vec::from_iter((0..rounds).map(round));
    [0, 1].map(|size| {
        let mut seconds = Vec::from_iter(samples.iter().map(|round| round[size]));
        seconds.sort_by(f64::total_cmp);
        seconds[rounds / 2]
    })
}

fn growth(most_lanes: usize) {
    let server = Server::start(&[]);
    let small = (most_lanes / 10 / GRAIN).max(1) * GRAIN;
    println!("{small} against {} lanes, in ms at quick effort", 10 * small);
    println!("{:18}{:>27}{:>27}{:>9}", "", "with searches", "tiles cached", "ops");
    for name in ["reverse", "rotate", "zext", "interleave", "planes", "transpose"] {
        for form in ["loops", "flat"] {
            let mut requests = [small, 10 * small].map(|lanes| regular(name, lanes));
            requests.iter_mut().for_each(|request| request["form"] = json!(form));
            let [_, large] = requests.each_ref().map(|request| server.answer(request));
            let rounds = if form == "flat" { 9 } else { 51 };
            let cached = medians(&server, &requests, rounds);
            requests.iter_mut().for_each(|request| request["cache"] = json!("bypass"));
            let cells = [medians(&server, &requests, rounds / 3), cached]
                .map(|[a, b]| format!("{:10.2}{:10.2}{:6.2}x", a * 1e3, b * 1e3, b / a));
            println!("{name:12}{form:6}{}{:>9}", cells.concat(), large["cost"]["ops"].to_string());
        }
    }
}

fn memory(lanes: usize) {
    let mut mask = Vec::from_iter(0..lanes);
    mask.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    let budget = f64::from(EngineSettings::default().search_memory_mib);
    println!("a random one-to-one map of i8x{lanes}, with a budget of {budget} MiB");
    for effort in ["quick", "standard", "thorough"] {
        let server = Server::start(&[]);
        let request = json!({"target": "aie2p", "element": "i8", "mask": mask, "effort": effort});
        let (seconds, answer) = timed(&server, &request);
        let peak = server.peak_mib();
        replay(&request, &answer);
        let (ops, baseline) = (&answer["cost"]["ops"], &answer["baseline"]["ops"]);
        println!(
            "{effort:9}{seconds:6.1} s, peak {peak:4.0} MiB, {:.2} of the budget; \
             {ops} ops against the baseline's {baseline}",
            peak / budget
        );
    }
}

fn replay(request: &Value, answer: &Value) {
    let question = Question::try_from(&Request::from_json(&request.to_string()).unwrap()).unwrap();
    let program = serde_json::from_value(answer["program"].clone()).unwrap();
    let canonical = |input| question.source_map().iter().position(|at| at.register == input);
    let circuit = question.circuit(&program).unwrap();
    question.problem().replay(&circuit.with_inputs(|input| canonical(input).unwrap())).unwrap();
}

fn main() {
    let lanes = std::env::var("BENCH_LANES").map_or(MAX_LANES, |n| n.parse().expect("BENCH_LANES"));
    let asked = |part: &str| std::env::args().any(|word| word == part);
    if !asked("memory") {
        growth(lanes);
    }
    if !asked("growth") {
        memory(lanes);
    }
}

//! NEON answers against `llc-22 -O3`: every four-lane mask, then random masks of other shapes.
//!
//! `BENCH_SHARDS` takes only one in so many four-lane masks, and `BENCH_MASKS` is how many random
//! masks each shape has.

#[allow(dead_code)]
#[path = "../tests/cli/harness.rs"]
mod harness;
#[path = "../tests/cli/llc.rs"]
mod llc;

use std::cmp::Ordering::{Equal, Greater, Less};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

const WARM: &str =
    "warm --family masks --lanes 4 --sources 2 --dont-care --target neon --element i32";
const WITHOUT_CONSTANTS: [&str; 2] = ["--without", "tbl,tbx,bsl"];

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// Our cost and LLVM's, for each request.
fn pairs(answers: &[Value], theirs: &[Value], measure: &str) -> Vec<(u64, u64)> {
    let figure = |cost: &Value| cost[measure].as_u64().unwrap();
    answers
        .iter()
        .zip(theirs)
        .map(|(ours, theirs)| (figure(&ours["cost"]), figure(theirs)))
        .collect()
}

fn print_row(name: &str, measure: &str, answers: &[Value], theirs: &[Value]) {
    let pairs = pairs(answers, theirs, measure);
    let (ours, theirs) = pairs.iter().fold((0, 0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
    let [ahead, level, behind] =
        [Less, Equal, Greater].map(|order| pairs.iter().filter(|(a, b)| a.cmp(b) == order).count());
    let optimal = answers.iter().filter(|answer| answer["status"] == "optimal").count();
    let masks = pairs.len();
    println!(
        "| {name} | {masks} | {measure} | {ours} | {theirs} | {ahead} | {level} | {behind} | {optimal} |"
    );
}

/// Warms a cache with no loaded constants allowed. Gives the requests that it then has answers to.
fn four_lane_table() -> (Vec<Value>, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let (db, shard) = (folder.path().join("cache.db"), format!("1/{}", setting("BENCH_SHARDS", 1)));
    let flags = [WITHOUT_CONSTANTS, ["--db", db.to_str().unwrap()]].concat();
    let warm = Vec::from_iter(WARM.split(' ').chain(["--json", "--shard", &shard]));
    println!("warm: {}\n", harness::run(&[&warm[..], &flags].concat()).json());
    let requests = Vec::from_iter(llc::four_lane_requests());
    let answers = llc::answers(&requests, &[&flags[..], &["--cache", "only"]].concat());
    requests.into_iter().zip(answers).filter(|(_, answer)| answer["error"].is_null()).unzip()
}

fn compare(name: &str, requests: &[Value], theirs: &[Value]) {
    let folder = tempfile::tempdir().unwrap();
    let db = folder.path().join("cache.db");
    for objective in ["ops", "bytes"] {
        let flags = ["--objective", objective, "--db", db.to_str().unwrap()];
        print_row(name, objective, &llc::answers(requests, &flags), theirs);
    }
}

fn main() {
    let (requests, answers) = four_lane_table();
    let theirs = llc::costs(&requests);
    let lengths = pairs(&answers, &theirs, "ops");
    println!("| Ops | lanewright | llc-22 |\n|--:|--:|--:|");
    for ops in 0..=lengths.iter().map(|&(ours, theirs)| ours.max(theirs)).max().unwrap() {
        let ours = lengths.iter().filter(|pair| pair.0 == ops).count();
        println!("| {ops} | {ours} | {} |", lengths.iter().filter(|pair| pair.1 == ops).count());
    }

    println!(
        "\n| Shape | Masks | Objective | lanewright | llc-22 | Ahead | Level | Behind | Optimal |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|--:|--:|");
    print_row("four lanes, no constants", "ops", &answers, &theirs);
    compare("four lanes", &requests, &theirs);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (element, lanes) in [("i16", 8), ("i8", 32), ("i32", 16)] {
        let random = |_| {
            let mut mask = Vec::from_iter(0..lanes);
            mask.shuffle(&mut rng);
            llc::request(element, 1, &mask)
        };
        let requests = Vec::from_iter((0..setting("BENCH_MASKS", 10)).map(random));
        compare(&format!("random {element}x{lanes}"), &requests, &llc::costs(&requests));
    }
}

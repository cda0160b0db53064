//! What LLVM makes of NEON permutations, counted by the rules of `cost.ops` and `cost.bytes`.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Run, run_with_input};

/// Instructions that a loop would hoist, or that are not the permutation's own.
const NOT_OPS: [&str; 4] = ["ret", "adrp", "add", "ldr"];
const DATA_BYTES: [(&str, u64); 4] = [(".byte", 1), (".hword", 2), (".word", 4), (".xword", 8)];

pub fn request(element: &str, sources: usize, mask: &[i64]) -> Value {
    json!({"target": "neon", "element": element, "source_lanes": mask.len(), "sources": sources, "mask": mask})
}

/// The 6,561 entries of LLVM's perfect-shuffle table.
pub fn four_lane_requests() -> impl Iterator<Item = Value> {
    (0..9_i64.pow(4)).map(|n| request("i32", 2, &[729, 81, 9, 1].map(|place| n / place % 9 - 1)))
}

/// Our answer to each request, or its error, given those flags of `solve`.
pub fn answers(requests: &[Value], flags: &[&str]) -> Vec<Value> {
    let lines: String = requests.iter().map(|request| format!("{request}\n")).collect();
    let run = run_with_input(&[&["solve", "-", "--json"], flags].concat(), lines);
    let answers =
        Vec::from_iter(run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()));
    assert_eq!(answers.len(), requests.len(), "{}", run.stderr);
    answers
}

/// The `ops` and the `bytes` of `llc-22 -O3` for each request.
pub fn costs(requests: &[Value]) -> Vec<Value> {
    let module = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&module, requests.iter().enumerate().map(function).collect::<String>()).unwrap();
    let flags = ["-O3", "-mtriple=aarch64-linux-gnu", "-o", "-"];
    let run = Run::of(Command::new("llc-22").args(flags).arg(module.path()));
    let costs = Vec::from_iter(run.stdout.split("-- Begin function").skip(1).map(cost));
    assert_eq!(costs.len(), requests.len(), "{}", run.stderr);
    costs
}

fn function((number, request): (usize, &Value)) -> String {
    let lane = |lane: &Value| if lane == -1 { "i32 poison".into() } else { format!("i32 {lane}") };
    let mask = Vec::from_iter(request["mask"].as_array().unwrap().iter().map(lane));
    let (lanes, mask) = (mask.len(), mask.join(", "));
    let vector = format!("<{lanes} x {}>", request["element"].as_str().unwrap());
    format!(
        "define {vector} @f{number}({vector} %a, {vector} %b) nounwind {{
           %r = shufflevector {vector} %a, {vector} %b, <{lanes} x i32> <{mask}>
           ret {vector} %r
         }}\n"
    )
}

fn cost(assembly: &str) -> Value {
    let (mut ops, mut bytes) = (0, 0);
    for line in assembly.lines().filter_map(|line| line.strip_prefix('\t')) {
        let name = line.split_whitespace().next().unwrap_or_default();
        if name.starts_with(char::is_alphabetic) {
            let is_copy = name == "mov" && line.contains(".16b");
            ops += u64::from(!is_copy && !NOT_OPS.contains(&name));
            bytes += 4;
        }
        bytes += DATA_BYTES.iter().find(|&&(known, _)| known == name).map_or(0, |&(_, size)| size);
    }
    json!({"ops": ops, "bytes": bytes})
}

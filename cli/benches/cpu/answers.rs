//! Answers under `throughput`, beside what LLVM makes of the same masks.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::harness::Server;
use crate::toolchain::Toolchain;
use crate::{LIBRARY, cycles, median, seconds, summarize};

/// Small enough for the first-level cache.
const BYTES: usize = 6144;

/// A name, a lane's bytes, and the rows and columns to transpose. With none, a register's lanes.
const SHAPES: [(&str, usize, Option<usize>, Option<usize>); 12] = [
    ("transpose_8x8_i32", 4, Some(8), Some(8)),
    ("transpose_8x8_i16", 2, Some(8), Some(8)),
    ("transpose_4x4_i64", 8, Some(4), Some(4)),
    ("transpose_16x8_i8", 1, Some(16), Some(8)),
    ("split_2_i8", 1, None, Some(2)),
    ("split_3_i8", 1, None, Some(3)),
    ("split_4_i8", 1, None, Some(4)),
    ("split_4_i16", 2, None, Some(4)),
    ("split_3_i32", 4, None, Some(3)),
    ("merge_3_i8", 1, Some(3), None),
    ("merge_4_i16", 2, Some(4), None),
    ("merge_3_i32", 4, Some(3), None),
];

/// Each shape's name, the bytes in a lane, and its mask.
fn masks(register_bytes: usize) -> impl Iterator<Item = (&'static str, usize, Vec<usize>)> {
    SHAPES.into_iter().map(move |(name, width, rows, columns)| {
        let [rows, columns] = [rows, columns].map(|side| side.unwrap_or(register_bytes / width));
        (name, width, (0..rows * columns).map(|lane| lane % rows * columns + lane / rows).collect())
    })
}

fn request(cpu: &str, width: usize, mask: &[usize]) -> Value {
    json!({"target": "x86", "cpu": cpu, "element": format!("i{}", 8 * width), "mask": mask})
}

/// A loop over blocks of `bytes`, which stays a loop.
fn kernel(name: &str, bytes: usize, body: &str) -> String {
    format!(
        "void {name}(const char *restrict in, char *restrict out, unsigned long size) {{
        _Pragma(\"nounroll\") for (const char *end = in + size; in < end; in += {bytes}, out += {bytes}) {{ {body} }} }}\n"
    )
}

fn shuffled_by_clang(width: usize, mask: &[usize]) -> String {
    let (bytes, mask) = (width * mask.len(), format!("{mask:?}").replace(['[', ']'], ""));
    format!(
        "typedef __INT{}_TYPE__ Block __attribute__((ext_vector_type({}))); Block block;
        __builtin_memcpy(&block, in, {bytes}); block = __builtin_shufflevector(block, block, {mask});
        __builtin_memcpy(out, &block, {bytes});",
        8 * width,
        bytes / width
    )
}

fn call(function: &str, registers: usize, register_bytes: usize) -> String {
    if registers > lanewright_ir::MAX_REGISTERS {
        return format!("{function}((const void *)in, (void *)out);");
    }
    let kind = format!("__m{}i", 8 * register_bytes);
    let sources = (0..registers).map(|at| format!("(({kind} *)in)[{at}]"));
    let results = (0..registers).map(|at| format!("({kind} *)out + {at}"));
    format!("{function}({});", Vec::from_iter(sources.chain(results)).join(", "))
}

/// The levels that this processor runs, and it itself if it is modelled.
fn cpus(tools: &Toolchain, server: &Server) -> Vec<(String, usize)> {
    let version = tools.run("llc-22 --version").stdout;
    let host = version.split("Host CPU: ").nth(1).unwrap().lines().next().unwrap();
    let is_modelled = server.post("/v1/sequences", &request(host, 1, &[0])).status == 200;
    let widest = if is_x86_feature_detected!("avx512bw") { 64 } else { 32 };
    let host = is_modelled.then(|| (host.to_owned(), widest));
    let levels = [("x86-64".into(), 16), ("x86-64-v3".into(), 32), ("x86-64-v4".into(), 64)];
    levels.into_iter().filter(|&(_, bytes)| bytes <= widest).chain(host).collect()
}

pub fn against_clang() {
    let (tools, server) = (Toolchain::new(), Server::start(&[]));
    for (cpu, register_bytes) in cpus(&tools, &server) {
        let (mut before, mut after, mut modelled) = (String::new(), String::new(), Vec::new());
        for (name, width, mask) in masks(register_bytes) {
            let (mut request, bytes) = (request(&cpu, width, &mask), width * mask.len());
            let function = format!("{name}_block");
            (request["emit"], request["function_name"]) = (json!(["cpp"]), json!(function));
            let answer = server.answer(&request);
            before += &kernel(name, bytes, &shuffled_by_clang(width, &mask));
            let ours =
                kernel(name, bytes, &call(&function, bytes / register_bytes, register_bytes));
            write!(after, "{}{ours}", answer["code"]["cpp"].as_str().unwrap()).unwrap();
            let trips = (BYTES / bytes) as f64;
            modelled.push(answer["cost"]["throughput"].as_f64().unwrap() / 100.0 * trips);
        }
        for (name, text) in [("before", before), ("after", after)] {
            tools.write(&format!("{name}.c"), &text);
            tools.run(&format!("clang-22 {LIBRARY} -march={cpu} {name}.c -o {name}.so"));
        }
        let names = SHAPES.map(|(name, ..)| name);
        let (mut speedups, mut errors) = (Vec::new(), Vec::new());
        println!("{cpu:22}{:>10}{:>20}", "speed-up", "measured / model");
        for ((name, [theirs, ours]), model) in
            names.iter().zip(cycles(&tools, BYTES, &names)).zip(modelled)
        {
            println!("{name:22}{:10.2}{:20.2}", theirs / ours, ours / model);
            speedups.push(theirs / ours);
            errors.push((model / ours - 1.0).abs());
        }
        println!("the model's median error is {:.0}%", 100.0 * median(errors));
        summarize(&speedups);
    }
}

pub fn against_llc() {
    let (tools, server) = (Toolchain::new(), Server::start(&[]));
    for (cpu, register_bytes) in [("x86-64", 16), ("x86-64-v3", 32), ("x86-64-v4", 64)] {
        let ratio = |(name, width, mask): (&str, usize, Vec<usize>)| {
            tools.write(
                "one.c",
                &kernel(name, width * mask.len(), &shuffled_by_clang(width, &mask)),
            );
            tools.run(&format!("clang-22 -O3 -march={cpu} -S -emit-llvm one.c"));
            let mut request = request(cpu, width, &mask);
            (request["effort"], request["cache"]) = (json!("quick"), json!("bypass"));
            let started = std::time::Instant::now();
            server.answer(&request);
            started.elapsed().as_secs_f64() / seconds(&mut tools.command("llc-22 -O3 one.ll"))
        };
        let median = median(masks(register_bytes).map(ratio).collect());
        println!("{cpu:12}an uncached quick answer, over llc on the same mask: {median:.2}");
    }
}

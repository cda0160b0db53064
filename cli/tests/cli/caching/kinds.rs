//! Every kind of request, on its way from a build's miss to another machine's cache.

use serde_json::{Value, json};

use super::{Cache, lines, parsed, with};

/// Records the requests' misses, warms them, ships the cache, and finds every answer in the copy.
fn assert_the_build_loop_answers(requests: &[Value]) {
    let (night, copy) = (Cache::empty(), Cache::new());
    let build = |cache: &Cache, flags: &str| {
        cache.write("build.jsonl", lines(requests));
        let run = cache.run(&format!("solve build.jsonl --effort quick --json {flags}"));
        let answers = parsed(&run.stdout);
        assert!(run.status == 0 && answers.len() == requests.len(), "{run:?}");
        answers
    };
    let day = build(&night, "--cache only --on-miss baseline --record-misses misses.jsonl");
    assert!(day.iter().all(|answer| answer["cached"] == false));
    assert_eq!(night.json("warm misses.jsonl --effort quick")["new"], night.rows());
    assert_eq!(night.json("warm --improve --effort quick")["new"], 0);

    copy.write("night.jsonl", night.export());
    copy.json("import night.jsonl --trust-bounds");
    assert_eq!(copy.export(), night.export());
    for (hit, searched) in build(&copy, "--cache only").iter().zip(build(&copy, "--cache bypass")) {
        assert_eq!(hit["cached"], true, "{hit}");
        for field in ["program", "loops", "order", "status", "lower_bound"] {
            assert_eq!(hit[field], searched[field], "{field}");
        }
    }
}

fn swap(target: &str, element: &str) -> Value {
    json!({"target": target, "element": element, "mask": [1, 0]})
}

fn shaped(target: &str, lanes: u32, shape: &str) -> Value {
    json!({"target": target, "element": "i32", "source_lanes": lanes, "shape": shape})
}

#[test]
fn carriers_objectives_and_instruction_sets() {
    assert_the_build_loop_answers(&[
        swap("aie2p", "i1"),
        with(swap("aie2p", "f32"), "carrier", "accumulator"),
        with(swap("aie2p", "i64"), "result_carrier", "accumulator"),
        with(swap("aie2p", "i16"), "objective", "bytes"),
        with(swap("aie2p", "i16"), "max_vector_registers", 4),
        with(swap("aie2", "i8"), "profile", "loom"),
        with(swap("neon", "i16"), "without", json!(["tbl"])),
        with(swap("sve", "i16"), "vector_bits", 256),
        with(shaped("sve", 4, "reverse(src0)"), "scalable", true),
        with(
            shaped("aie2", 16, "rotate(src0, n)"),
            "parameters",
            json!({"n": {"min": 0, "max": 3}}),
        ),
        with(shaped("neon", 4, "gather(src0, src1)"), "sources", 2),
    ]);
}

#[test]
fn tiles_loop_bodies_and_free_orders() {
    assert_the_build_loop_answers(&[
        shaped("aie2p", 256, "reverse(src0)"),
        shaped("neon", 64, "transpose(src0, 8, 8)"),
        with(shaped("aie2p", 1 << 15, "deinterleave(src0, 2, 1)"), "form", "loops"),
        with(shaped("neon", 12, "slice(src0, 0, 3, 4)"), "order", "any"),
        with(with(shaped("aie2", 189, "reverse(src0)"), "form", "loops"), "objective", "bytes"),
        with(
            with(shaped("neon", 80, "slice(src0, 0, 2, 40)"), "order", "any"),
            "objective",
            "bytes",
        ),
    ]);
}

#[test]
fn a_wide_request_is_split_once_and_its_parts_are_counted() {
    let cache = Cache::new();
    let reversal = shaped("neon", 64, "reverse(src0)");
    let moves = shaped("neon", 64, "rotate(src0, 4)");
    cache.write("in.jsonl", lines(&[reversal.clone(), reversal, moves]));
    let summary = cache.json("warm in.jsonl --effort quick");
    assert_eq!(["new", "duplicates", "cached"].map(|count| &summary[count]), [&json!(1); 3]);
}

#[test]
fn verify_stores_a_free_order_as_the_order_chosen_and_refuses_a_wide_program() {
    let cache = Cache::new();
    let offer = |request: Value| {
        cache.write("request.json", request.to_string());
        let answer = cache.json("solve request.json --effort quick --cache bypass");
        let mine =
            json!({"request": request, "program": answer["program"], "order": answer["order"]});
        cache.write("mine.json", mine.to_string());
        cache.run("verify mine.json --store")
    };
    let wide = offer(shaped("neon", 64, "reverse(src0)"));
    assert!(wide.status == 2 && wide.stderr.contains("tile by tile"), "{wide:?}");
    let free = offer(with(shaped("neon", 4, "reverse(src0)"), "order", "any"));
    assert!(free.status == 0 && free.stderr.starts_with("stored"), "{free:?}");
    assert_eq!(cache.json("solve request.json --cache only")["cost"]["ops"], 0);
}

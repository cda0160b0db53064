//! Sources that are splats or on two carriers, and a file's own code beside its answer.

use serde_json::json;

use crate::harness::{Server, run};

#[test]
fn any_lane_of_a_splat_will_do() {
    let server = Server::start(&[]);
    let request = |lane: fn(usize) -> usize| json!({"target": "aie2p", "element": "i16", "sources": [{"lanes": 32}, {"lanes": 32, "splat": true}], "mask": Vec::from_iter((0..16).flat_map(|at| [at, 32 + lane(at)]))});
    let [answer, other] =
        [server.answer(&request(|at| at * at % 32)), server.answer(&request(|_| 5))];
    assert_eq!(
        (&answer["cost"]["ops"], &answer["status"], &answer["key"]),
        (&json!(1), &json!("optimal"), &other["key"])
    );
    let verdict = |mode: &str| {
        let program = json!({"steps": [{"id": "v", "op": "shuffle", "mode": mode, "args": ["src0", "src1"]}], "result": "v"});
        server.post("/v1/verify", &json!({"request": request(|_| 9), "program": program})).json["result"].clone()
    };
    assert_eq!(["T16_2x32_lo", "T16_2x32_hi"].map(verdict), ["equivalent", "different"]);
}

#[test]
fn sources_may_be_on_two_carriers() {
    let server = Server::start(&[]);
    let request = json!({"target": "aie2p", "element": "i32", "sources": [{"lanes": 40, "carrier": "accumulator"}, {"lanes": 8}], "shape": "concat(src0, src1)", "result_carrier": "accumulator", "emit": ["asm", "cpp"]});
    let answer = server.answer(&request);
    assert_eq!((&answer["cost"]["ops"], &answer["status"]), (&json!(2), &json!("optimal")));
    assert!(answer["code"]["cpp"].as_str().unwrap().contains("(v64acc32 src0, v16int32 src1)"));
    for program in [&answer["program"], &answer["code"]["asm"]] {
        assert_eq!(
            server.post("/v1/verify", &json!({"request": request, "program": program})).json["result"],
            "equivalent"
        );
    }
}

#[test]
fn a_file_of_instructions_is_told_whether_it_can_be_improved() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("code.s");
    let code = "long:\nrev64 v0.4s, v0.4s\next v0.16b, v0.16b, v0.16b, #8\nret\nshort:\nzip1 v0.4s, v0.4s, v1.4s\ntbl v1.16b, {v2.16b}, v3.16b\nret\n";
    std::fs::write(&file, code).unwrap();
    let ran = run(&["solve", file.to_str().unwrap(), "--target", "neon"]);
    assert!(
        ran.stdout.contains("2 by ops, beside 1 here: yours can be improved")
            && ran.stdout.contains("yours cannot be improved"),
        "{ran:?}"
    );
    assert!(
        ran.stderr.contains("2 regions, 2 distinct problems")
            && ran.stderr.contains("3 before and 2 after")
            && ran.stderr.contains("1 vector operation that"),
        "{ran:?}"
    );
}

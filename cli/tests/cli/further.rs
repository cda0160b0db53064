//! AIE's profile `v2`, its run-time recipes, and AIE2PS.

use serde_json::{Value, json};

use crate::harness::Server;

fn asked(target: &str, element: &str, lanes: usize, shape: &str, profile: &str) -> Value {
    json!({"target": target, "element": element, "source_lanes": lanes, "shape": shape, "profile": profile})
}

#[test]
fn one_further_instruction_does_what_two_did() {
    let server = Server::start(&[]);
    let aligned = Vec::from_iter((1..5).chain(16..28));
    for request in [
        asked("aie2p", "u8", 32, "zext(src0, 2)", "v1"),
        asked("aie2", "i32", 4, "gather(src0, [0, 1, zero, 3])", "v1"),
        json!({"target": "aie2p", "element": "i16", "mask": Vec::from_iter((1..32).chain([-2]))}),
        json!({"target": "aie2", "element": "i32", "sources": 2, "mask": aligned}),
    ] {
        let mut further = request.clone();
        further["profile"] = json!("v2");
        let (v1, v2) = (server.answer(&request), server.answer(&further));
        assert_eq!(
            (&v1["cost"]["ops"], &v2["cost"]["ops"], &v2["status"]),
            (&json!(2), &json!(1), &json!("optimal")),
            "{request}"
        );
        assert!(
            v1["instruction_set"].as_str().unwrap().ends_with("profile v1")
                && v2["instruction_set"].as_str().unwrap().ends_with("profile v2")
        );
        assert_ne!(v1["key"], v2["key"]);
    }
}

#[test]
fn four_bit_lanes_are_widened_only_in_v2() {
    let server = Server::start(&[]);
    let answer = server.answer(&asked("aie2p", "i4", 128, "zext(src0, 2)", "v2"));
    assert_eq!((&answer["cost"]["ops"], &answer["status"]), (&json!(2), &json!("optimal")));
    assert_eq!(
        server.answer(&asked("aie2", "u4", 64, "zext(reverse(src0), 4)", "v2"))["proof"]["result"],
        "equivalent"
    );
    assert_eq!(
        server.post("/v1/sequences", &asked("aie2p", "i4", 64, "zext(src0, 2)", "v1")).status,
        400
    );
}

#[test]
fn predicates_move_in_scalars() {
    let server = Server::start(&[]);
    for (shape, ops) in
        [("slice(src0, 32, 1, 32)", 1), ("rotate(src0, 32)", 2), ("slice(src0, 31, 1, 33)", 4)]
    {
        assert_eq!(
            server.answer(&asked("aie2p", "i1", 64, shape, "v2"))["cost"]["ops"],
            ops,
            "{shape}"
        );
    }
}

#[test]
fn an_unpack_issues_beside_a_permute() {
    let request = json!({"target": "aie2p", "element": "i8", "source_lanes": 32, "profile": "v2", "objective": "throughput", "results": ["zext(src0, 2)", "rotate(src0, 1)"]});
    let cost = &Server::start(&[]).answer(&request)["cost"];
    assert!(cost["throughput"].as_u64() < cost["ops"].as_u64().map(|ops| 100 * ops), "{cost}");
}

#[test]
fn a_run_time_rotation_is_one_op_and_a_small_gather_needs_no_memory() {
    let server = Server::start(&[]);
    let mut rotation = asked("aie2p", "i8", 64, "rotate(src0, n)", "v1");
    rotation["parameters"] = json!({"n": {"min": 0, "max": 63}});
    assert_eq!(server.answer(&rotation)["cost"]["ops"], 1);
    for (element, lanes) in [("i8", 64), ("i16", 32)] {
        let [small, large] = [16, lanes].map(|entries| {
            let mut request = asked(
                "aie2p",
                element,
                lanes,
                &format!("gather(slice(src0, 0, 1, {entries}), src1)"),
                "v1",
            );
            request["sources"] = json!(2);
            server.answer(&request)
        });
        assert!(
            2 * small["cost"]["cycles"].as_u64().unwrap()
                <= large["cost"]["cycles"].as_u64().unwrap(),
            "{}",
            small["cost"]
        );
        assert_eq!(
            (&small["cost"]["stack_bytes"], &small["unconfirmed"]),
            (&json!(0), &large["unconfirmed"])
        );
    }
}

#[test]
fn other_names_of_a_width_share_its_keys() {
    let server = Server::start(&[]);
    let key =
        |element| server.answer(&asked("aie2p", element, 8, "reverse(src0)", "v1"))["key"].clone();
    assert_eq!(["u8", "cint16", "cfloat"].map(key), ["i8", "i32", "i64"].map(key));
}

#[test]
fn aie2ps_has_its_own_numbers_and_a_new_pair_of_modes() {
    let mut request = asked("aie2ps", "i64", 16, "transpose(src0, 4, 4)", "v1");
    request["emit"] = json!(["cpp"]);
    let answer = Server::start(&[]).answer(&request);
    let modes = Vec::from_iter(
        answer["program"]["steps"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|step| step["mode"].as_u64()),
    );
    let code = answer["code"]["cpp"].as_str().unwrap();
    assert_eq!(modes, [36, 37]);
    assert!(code.contains("T64_4x4_hi") && code.contains("__AIE_ARCH__ != 22"), "{code}");
}

#[test]
fn sources_of_half_a_register_share_registers() {
    let server = Server::start(&[]);
    let mut request = asked(
        "aie2p",
        "bf16",
        16,
        "interleave(src0, src1, src2, src3, src4, src5, src6, src7)",
        "v2",
    );
    request["sources"] = json!(8);
    let answer = server.answer(&request);
    assert_eq!(
        (&answer["cost"]["ops"], &answer["program"]["steps"][0]["op"]),
        (&json!(8), &json!("halves"))
    );
    let mut candidate = json!({"request": request, "program": answer["program"]});
    assert_eq!(server.post("/v1/verify", &candidate).json["result"], "equivalent");
    assert_eq!(server.post("/v1/explain", &candidate).status, 200);
    candidate["program"]["steps"][0]["args"] = json!(["src1", "src0"]);
    assert_eq!(server.post("/v1/verify", &candidate).json["field"], "program.steps[0]");
}

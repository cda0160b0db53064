//! Loops with several periods in a body, with none, and in several passes.

use serde_json::{Value, json};

use crate::harness::Server;

fn looped(element: &str, lanes: usize, shape: &str) -> Value {
    json!({"target": "aie2p", "element": element, "source_lanes": lanes, "shape": shape, "form": "loops"})
}

#[test]
fn a_transpose_fits_the_register_file_in_passes() {
    let server = Server::start(&[]);
    for (rows, columns, most) in [(32, 32, 160), (24, 32, 232), (64, 96, 960)] {
        let mut request =
            looped("bf16", rows * columns, &format!("transpose(src0, {rows}, {columns})"));
        request["max_vector_registers"] = json!(12);
        let cost = &server.answer(&request)["cost"];
        assert!(
            cost["vector_registers"].as_u64() <= Some(12) && cost["ops"].as_u64() <= Some(most),
            "{rows} by {columns}: {cost}"
        );
    }
}

#[test]
fn two_periods_of_three_channels_share_a_body() {
    let mut request = looped("i8", 5 * 192, "");
    request["results"] =
        json!([0, 1, 2].map(|channel| format!("deinterleave(src0, 3, {channel})")));
    request["shape"] = Value::Null;
    let answer = Server::start(&[]).answer(&request);
    assert_eq!(answer["loops"][0]["loads"].as_array().unwrap().len(), 6);
    assert!(answer["cost"]["ops"].as_u64() <= Some(2 * 42 + 28), "{}", answer["cost"]);
}

#[test]
fn a_body_that_does_not_change_runs_once() {
    let answer = Server::start(&[]).answer(&looped("i16", 32, "broadcast(src0, 5, 4096)"));
    assert_eq!((&answer["cost"]["ops"], &answer["status"]), (&json!(1), &json!("optimal")));
}

#[test]
fn entropy_proves_a_wide_transpose_shortest() {
    let mut request = looped("f32", 256, "transpose(src0, 16, 16)");
    request["form"] = json!("flat");
    let answer = Server::start(&[]).answer(&request);
    assert_eq!((&answer["cost"]["ops"], &answer["status"]), (&json!(64), &json!("optimal")));
}

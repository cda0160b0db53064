use serde_json::{Value, json};

use crate::harness::{Server, lanewright, wait_until};

const SEARCHES: &str = "lanewright_searches_total{effort=\"quick\"}";

pub fn answers(server: &Server, requests: &[Value]) -> Vec<Value> {
    let reply = server.post("/v1/batch", &json!({"requests": requests}));
    assert_eq!(reply.status, 200, "{}", reply.text);
    reply.json["answers"].as_array().unwrap().clone()
}

fn request(element: &str, mask: &[i32]) -> Value {
    json!({"target": "aie2p", "element": element, "mask": mask, "effort": "quick"})
}

#[test]
fn answers_come_in_order_and_a_bad_item_fails_alone() {
    let server = Server::start(&[]);
    let mut requests = [[1, 0], [0, 9], [1, 1], [0, 0], [0, 1]].map(|mask| request("i16", &mask));
    requests[2]["carier"] = json!("vector");
    requests[3]["cache"] = json!("only");
    let found = answers(&server, &[&requests[..], &[json!(7)]].concat());
    let codes: Vec<_> = found.iter().map(|item| item["error"]["code"].as_str()).collect();
    let bad = Some("invalid_request");
    assert_eq!(codes, [None, bad, bad, Some("cache_miss"), None, bad]);
    assert_eq!(found[2]["error"]["field"], "carier");
    for index in [0, 4] {
        assert_eq!(found[index]["program"], server.answer(&requests[index])["program"]);
    }
    assert!(answers(&server, &[]).is_empty());
}

#[test]
fn every_spelling_of_a_problem_shares_one_search_even_with_no_cache() {
    let server = Server::start(&["--workers", "1", "--queue", "1"]);
    let mut spellings =
        [request("i16", &[1, 0]), request("i8", &[2, 3, 0, 1]), request("f16", &[3, 2])];
    spellings[2]["sources"] = json!(2);
    spellings.iter_mut().for_each(|request| request["cache"] = json!("bypass"));
    let requests: Vec<Value> = spellings.iter().cycle().take(120).cloned().collect();
    let found = answers(&server, &requests);
    assert_eq!(server.metric(SEARCHES), 1.0);
    assert!(found.iter().all(|answer| answer["key"] == found[0]["key"]));
    assert_eq!(found[119]["source_map"], json!([{"source": 1, "register": 0}]));
}

#[test]
fn a_batch_does_not_fill_the_queue() {
    let server = Server::start(&["--workers", "1", "--queue", "1"]);
    let requests: Vec<Value> = (0..16).map(|lane| request("i32", &[lane; 16])).collect();
    for (lane, answer) in answers(&server, &requests).iter().enumerate() {
        assert_eq!(answer["cost"]["ops"], 1, "lane {lane}: {answer}");
    }
}

#[test]
fn a_deadline_ends_a_batchs_searches() {
    let server = Server::spawn(lanewright().arg("serve").env("LANEWRIGHT_FAULT", "stall"));
    let mut stalled = request("i8", &[5, 3, 0, 7, 1, 6, 2, 4, 4]);
    (stalled["effort"], stalled["deadline_ms"]) = (json!("thorough"), json!(200));
    for answer in answers(&server, &vec![stalled; 5]) {
        assert_eq!(answer["proof"]["result"], "equivalent", "{answer}");
    }
    let running = "lanewright_running_jobs{pool=\"thorough\"}";
    wait_until("the search has stopped", || server.metric(running) == 0.0);
}

#[test]
fn a_malformed_or_oversized_batch_is_refused_whole() {
    let server = Server::start(&["--max-batch", "2"]);
    let three = json!({"requests": vec![request("i8", &[0]); 3]});
    assert_eq!(server.post("/v1/batch", &three).problem(), (413, "too_large"));
    for body in [json!({}), json!({"requests": 1}), json!({"requests": [], "effort": "quick"})] {
        assert_eq!(server.post("/v1/batch", &body).problem(), (400, "invalid_request"), "{body}");
    }
}

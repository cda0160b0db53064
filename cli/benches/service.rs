//! The service under load on loopback: cache hits against `/healthz`, hits while thorough searches
//! fill the pool, and memory over a long mix of requests. It needs `wrk`.
//!
//! `BENCH_SECONDS` is the length of each `wrk` run, and `BENCH_REQUESTS` the length of the mix.

#[allow(dead_code)]
#[path = "../tests/cli/harness.rs"]
mod harness;

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use lanewright_ir::Question;
use lanewright_request::Request;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use harness::{Run, Server, wait_until};

const CACHED_REQUESTS: u64 = 64;
const ROUNDS: usize = 3;
const CLIENTS: usize = 8;
const MEMORY_SAMPLES: usize = 10;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// A random one-to-one map of `lanes` lanes, the same for the same seed.
fn scramble(seed: u64, element: &str, lanes: u32, effort: &str) -> Value {
    let mut mask: Vec<u32> = (0..lanes).collect();
    mask.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    json!({"target": "aie2p", "element": element, "mask": mask, "effort": effort})
}

fn cached(index: u64) -> Value {
    scramble(index, "i64", 8, "quick")
}

/// Requests a second. Both routes go through the same script, so the client's cost is the same.
fn wrk(server: &Server, method: &str, path: &str, bodies: &[Value]) -> f64 {
    let format = |body: &Value| format!("wrk.format('{method}', nil, nil, [[{body} ]]),");
    let requests = match bodies {
        [] => format!("wrk.format('{method}')"),
        _ => bodies.iter().map(format).collect(),
    };
    let script = tempfile::NamedTempFile::new().unwrap();
    let lua = format!(
        "local all, sent = nil, 0
        function init() all = {{{requests}}} end
        function request() sent = sent + 1; return all[sent % #all + 1] end"
    );
    std::fs::write(&script, lua).unwrap();
    let flags = format!("-t1 -c32 -d{}s {}{path} -s", setting("BENCH_SECONDS", 5), server.url);
    let report = Run::of(Command::new("wrk").args(flags.split(' ')).arg(script.path())).stdout;
    assert!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "{report}");
    let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:"));
    rate.expect("wrk reports a rate").trim().parse().unwrap()
}

fn median(mut rates: [f64; ROUNDS]) -> f64 {
    rates.sort_by(f64::total_cmp);
    rates[ROUNDS / 2]
}

fn throughput(server: &Server) {
    let requests: Vec<Value> = (0..CACHED_REQUESTS).map(cached).collect();
    requests.iter().for_each(|request| drop(server.answer(request)));
    let hits = || wrk(server, "POST", "/v1/sequences", &requests);
    // The two take turns, so that a busy moment slows both.
    let rounds = [(); ROUNDS].map(|()| (wrk(server, "GET", "/healthz", &[]), hits()));
    let (health, idle) = (median(rounds.map(|it| it.0)), median(rounds.map(|it| it.1)));

    let cores = std::thread::available_parallelism().unwrap().get() as u64;
    let begin = |seed| server.begin(&scramble(seed, "i8", 128, "thorough"));
    let searches: Vec<_> = (0..2 * cores + 2).map(begin).collect();
    let is_full = || server.metric(r#"lanewright_queued_jobs{pool="thorough"}"#) > 0.0;
    wait_until("thorough searches fill the pool", is_full);
    let busy = hits();
    assert!(is_full(), "the searches ended before the measurement did");
    drop(searches);

    println!("/healthz                {health:8.0} requests/s");
    let (of_health, of_idle) = (idle / health, busy / idle);
    println!(
        "cached, idle            {idle:8.0} requests/s, {of_health:.2} of /healthz (goal: 0.5)"
    );
    println!("cached, with searches   {busy:8.0} requests/s, {of_idle:.2} of idle (goal: 0.25)");
}

/// Sends one request of the mix, and replays its answer if it should have one.
fn send_mixed(server: &Server, number: usize) {
    let mut rng = ChaCha8Rng::seed_from_u64(number as u64);
    let mut request = cached(rng.random_range(0..CACHED_REQUESTS));
    let mut refusal = None;
    match rng.random_range(0..100) {
        0..2 => request = scramble(rng.random(), "i32", 16, "quick"),
        2..5 => (request["mask"][0], refusal) = (json!(99), Some(400)),
        5..10 => {
            request = scramble(rng.random(), "i8", 64, "quick");
            (request["cache"], refusal) = (json!("only"), Some(404));
        }
        // A text never seen before, for a known problem.
        10..50 => request["deadline_ms"] = json!(600_000 + number),
        _ => {}
    }
    let reply = server.post("/v1/sequences", &request);
    assert_eq!(reply.status, refusal.unwrap_or(200), "{request}: {}", reply.text);
    if refusal.is_none() {
        let question =
            Question::try_from(&Request::from_json(&request.to_string()).unwrap()).unwrap();
        let program = serde_json::from_value(reply.json["program"].clone()).unwrap();
        // One source register is canonical as it stands.
        question.problem().replay(&question.circuit(&program).unwrap()).unwrap();
    }
}

fn soak(server: &Server) {
    let step = setting("BENCH_REQUESTS", 100_000) / MEMORY_SAMPLES;
    for sample in 0..MEMORY_SAMPLES {
        let (next, end) = (AtomicUsize::new(sample * step), (sample + 1) * step);
        let numbers = || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        std::thread::scope(|scope| {
            for _ in 0..CLIENTS {
                scope.spawn(|| {
                    numbers().take_while(|&n| n < end).for_each(|n| send_mixed(server, n))
                });
            }
        });
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        println!("after {end:6} mixed requests, none wrong: {} resident", resident.trim());
    }
}

fn main() {
    throughput(&Server::start(&[]));
    soak(&Server::start(&[]));
}

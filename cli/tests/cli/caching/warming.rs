use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use serde_json::json;

use super::{BINARY, Background, Cache, candidate, lines, parsed, request, requests, with};
use crate::harness::{Run, Server, run_with_input, wait_until};

#[test]
fn each_problem_is_searched_once_and_a_second_run_searches_nothing() {
    let cache = Cache::new();
    let respelt = with(with(request(3), "element", "f32"), "cache", "only");
    cache.write("in.jsonl", lines(&[requests(5), vec![respelt]].concat()));
    let first = cache.json("warm in.jsonl --jobs 2");
    assert_eq!((&first["new"], &first["duplicates"]), (&json!(5), &json!(1)));

    let server = Server::start(&["--db", &cache.db]);
    let answers = requests(5).into_iter().map(|asked| server.answer(&with(asked, "cache", "only")));
    let answers: Vec<_> = answers.collect();
    let ops =
        |part: &str| answers.iter().map(|one| one[part]["ops"].as_i64().unwrap()).sum::<i64>();
    let (saved, optimal) = (
        ops("baseline") - ops("cost"),
        answers.iter().filter(|one| one["status"] == "optimal").count(),
    );
    assert_eq!((&first["saved_ops"], &first["optimal"]), (&json!(saved), &json!(optimal)));

    let second = cache.run("warm in.jsonl").stdout;
    let counts = format!("0 new, 0 improved, {optimal} optimal, 0 failed, 5 already cached");
    assert!(second.starts_with(&counts), "{second}");
    assert!(second.contains(&format!("\n{saved} instructions saved")), "{second}");
}

#[test]
fn a_bad_line_is_named_and_the_rest_go_on() {
    let cache = Cache::new();
    let no_way = json!(["shuffle", "shift", "select", "broadcast", "broadcast_shuffle"]);
    let bad = [with(request(1), "carier", "vector"), with(request(2), "without", no_way)];
    cache.write("in.jsonl", format!("{}\n\n{{oops\n{}{}\n", request(0), lines(&bad), request(3)));
    let run = cache.run("warm in.jsonl");
    assert_eq!((run.status, cache.rows()), (1, 2), "{run:?}");
    for part in ["in.jsonl:3: broken JSON", "in.jsonl:4: carier", "in.jsonl:5: "] {
        assert!(run.stderr.contains(part), "no {part:?} in {}", run.stderr);
    }
    assert!(run.stdout.contains("3 failed"), "{run:?}");
}

#[test]
fn folders_compiler_text_and_standard_input_are_read() {
    let cache = Cache::new();
    let shuffle = "%r = shufflevector <2 x i16> %a, <2 x i16> poison, <2 x i32> <i32 1, i32 1>\n";
    cache.write("src/deep/kernel.ll", shuffle);
    cache.write("src/more.jsonl", lines(&requests(2)));
    cache.write("src/notes.txt", "not read");
    cache.write("src/.git/broken.json", "not read");
    assert_eq!(cache.json("warm src --target aie2 --effort quick")["new"], 3);
    let flags = ["warm", "-", "--db", &cache.db, "--target", "neon", "--element", "i32", "--json"];
    assert_eq!(run_with_input(&flags, "\u{feff}1,0,3,2\r\n0,0,0,0\r\n").json()["new"], 2);
}

#[test]
fn what_would_spoil_a_whole_run_is_refused_before_a_cache_is_made() {
    let cache = Cache::new();
    cache.write("in.jsonl", lines(&requests(1)));
    cache.write("empty/notes.txt", "");
    for (flags, cause) in [
        ("--jobs 1", "nothing to do"),
        ("in.jsonl missing.jsonl", "missing.jsonl"),
        ("empty", "empty: no file"),
        ("in.jsonl --shard 0/2", "I from 1"),
        ("in.jsonl --shard 3/2", "I from 1"),
        ("in.jsonl --jobs 0", "--jobs"),
        ("in.jsonl --emit asm", "--emit does not apply"),
        ("in.jsonl --follow", "postgres"),
        ("--family rotations", "--target"),
        ("--family rotations --target aie2 --without warp", "warp"),
        ("--family rotations --target aie2 --element i8 --carrier accumulator", "cannot hold"),
        ("--family masks --target aie2", "--lanes"),
        ("--family masks --target aie2 --lanes 64", "64^64"),
    ] {
        let run = cache.run(&format!("warm {flags}"));
        assert!(run.status == 2 && run.stderr.contains(cause), "{flags}: {run:?}");
    }
    assert!(!std::fs::exists(&cache.db).unwrap());
}

#[test]
fn shards_do_not_overlap_and_merge_into_the_whole() {
    let (whole, merged) = (Cache::warmed(24), Cache::new());
    let mut keys = BTreeSet::new();
    for index in 1..=3 {
        let shard = Cache::new();
        shard.write("in.jsonl", lines(&requests(24)));
        assert_ne!(shard.json(&format!("warm in.jsonl --jobs 1 --shard {index}/3"))["new"], 0);
        assert!(parsed(&shard.export()).iter().all(|line| keys.insert(line["key"].to_string())));
        merged.write("shard.jsonl", shard.export());
        merged.json("import shard.jsonl --trust-bounds");
    }
    assert_eq!(merged.export(), whole.export());
}

#[test]
fn a_killed_run_resumes_where_it_was() {
    let cache = Cache::new();
    let stalls = with(request(3), "effort", "thorough");
    cache.write("in.jsonl", lines(&[requests(3), vec![stalls, request(4)]].concat()));
    let run =
        Background::start(cache.command("warm in.jsonl -j 1").env("LANEWRIGHT_FAULT", "stall"));
    wait_until("three rows are stored", || cache.rows() == 3);
    drop(run);
    let resumed = cache.json("warm in.jsonl --effort quick");
    assert_eq!((&resumed["cached"], &resumed["new"]), (&json!(3), &json!(2)));
}

/// Warms one line and then stalls on the next, with standard error as `shell` arranges it.
/// Gives how the run ended once its progress has shown `progress` and it has been told to stop.
fn stopped_after(shell: &str, progress: &str) -> (Option<i32>, String) {
    let cache = Cache::new();
    cache.write("in.jsonl", lines(&[request(1), with(request(3), "effort", "thorough")]));
    let warm = format!("echo $$ >pid; exec '{BINARY}' warm in.jsonl -j 1 --db cache.db");
    let mut command = Command::new("sh");
    command.args(["-c", shell, &warm]).current_dir(&cache.folder).stdin(Stdio::piped());
    command.env("LANEWRIGHT_FAULT", "stall").env("TERM", "xterm").env("SHELL", "/bin/sh");
    let log = cache.write("log", "");
    let mut run = Background::start(&mut command);
    let shown = || String::from_utf8_lossy(&std::fs::read(&log).unwrap()).into_owned();
    wait_until("progress shows", || shown().contains(progress));
    let mut kill = Command::new("sh");
    assert_eq!(Run::of(kill.args(["-c", "kill $(cat pid)"]).current_dir(&cache.folder)).status, 0);
    (run.0.wait().unwrap().code(), shown())
}

#[test]
fn a_log_gets_plain_lines_and_a_stopped_run_still_ends_with_its_summary() {
    let (status, log) = stopped_after(r#"exec sh -c "$0" >log 2>&1"#, "warming: 1 of 2, about ");
    assert!(status == Some(3) && !log.contains(['\r', '\x1b']), "{log}");
    assert!(log.contains("1 new, 0 improved") && log.contains("the same command resumes"), "{log}");
}

#[test]
fn a_terminal_gets_a_bar_with_the_time_left() {
    let (_, screen) = stopped_after(r#"exec script -qefc "stty cols 80; $0" log"#, " 1/2, ");
    assert!(screen.contains('█') && screen.contains(" left"), "{screen}");
}

#[test]
fn improving_takes_the_next_effort_and_keeps_to_a_target() {
    let cache = Cache::new();
    cache.write("rough.jsonl", lines(&[candidate(5, 1)]));
    cache.json("import rough.jsonl");
    assert_eq!(cache.run("solve --target neon --element i8 --mask 1,0 --cache only").status, 1);
    let neon = cache.json("warm --improve --target neon");
    assert_eq!((&neon["new"], &neon["improved"]), (&json!(1), &json!(0)));
    assert_eq!(cache.json("warm --improve")["improved"], 1);
    assert_eq!(cache.json("cache")["optimal"], 2);
}

#[test]
fn shards_may_run_at_once_on_one_new_file() {
    let cache = Cache::new();
    cache.write("in.jsonl", lines(&requests(24)));
    let shard = |index| cache.json(&format!("warm in.jsonl --shard {index}/4"))["new"].as_u64();
    let searched = std::thread::scope(|scope| {
        [1, 2, 3, 4].map(|index| scope.spawn(move || shard(index))).map(|run| run.join().unwrap())
    });
    assert_eq!((searched.into_iter().sum(), cache.rows()), (Some(24), 24));
}

#[test]
fn a_search_that_breaks_down_fails_only_its_own_line() {
    let cache = Cache::new();
    cache.write("in.jsonl", lines(&[with(request(3), "effort", "thorough"), request(4)]));
    let run = Run::of(cache.command("warm in.jsonl").env("LANEWRIGHT_FAULT", "panic"));
    assert!(run.status == 3 && run.stderr.contains("in.jsonl:1: "), "{run:?}");
    assert_eq!(cache.rows(), 1);
}

#[test]
fn a_days_misses_become_the_nights_work_beside_a_live_server() {
    let cache = Cache::new();
    cache.write("rough.jsonl", lines(&[candidate(5, 1)]));
    cache.json("import rough.jsonl");
    let server = Server::start(&["--db", &cache.db]);
    let only = |number| with(request(number), "cache", "only");
    for number in [1, 2, 2, 2, 3, 3] {
        assert_eq!(server.post("/v1/sequences", &only(number)).status, 404);
    }
    wait_until("the misses are written", || cache.sql("SELECT sum(hits) FROM misses") == "6");
    let night = cache.json("warm --improve --effort quick --jobs 1");
    assert_eq!((&night["new"], &night["improved"]), (&json!(3), &json!(1)));
    assert_eq!(cache.sql("SELECT hits FROM sequences ORDER BY id"), "0\n3\n2\n1");
    assert_eq!(cache.json("cache")["misses"], 0);
    assert_eq!(server.answer(&only(2))["cached"], true);
    wait_until("the hit is written", || cache.sql("SELECT max(hits) FROM sequences") == "4");
}

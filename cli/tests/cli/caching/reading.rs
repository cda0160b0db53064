//! Commands that only read a cache, and `solve -` as a co-process.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Background, Cache, lines, request, with};
use crate::harness::{Run, lanewright};

const MASK: &str = "--target aie2p --element i16 --mask 1,0,1 --effort quick";

#[test]
fn a_mistyped_cache_is_an_error_and_nothing_is_created() {
    let cache = Cache::at("folder/typo.db".to_owned());
    let only = with(with(request(1), "cache", "only"), "on_miss", "baseline");
    cache.write("only.jsonl", lines(&[with(only.clone(), "name", "f"), with(only, "name", "g")]));
    cache.write("plain.jsonl", lines(&[with(request(1), "name", "f")]));
    for command in [
        &format!("solve {MASK} --cache only"),
        &format!("solve {MASK} --cache only --on-miss baseline --record-misses misses.jsonl"),
        "solve plain.jsonl --cache only --on-miss baseline",
        "solve only.jsonl --json",
        "generate plain.jsonl -o out.h --cache only --on-miss baseline",
        "generate only.jsonl -o out.h",
        "export",
        "cache stats",
        "cache verify",
        "cache snapshot copy.db",
        "warm --improve",
    ] {
        let run = cache.run(command);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{command}: {run:?}");
        assert_eq!(run.stderr, "error: folder/typo.db: there is no cache here\n", "{command}");
        assert_eq!(std::fs::read_dir(&cache.folder).unwrap().count(), 2, "{command}");
    }
}

#[test]
fn with_no_db_only_reads_the_file_that_warm_fills_and_a_miss_says_that_it_is_one() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: String| Run::of(lanewright().current_dir(&folder).args(words.split(' ')));
    let miss = run(format!("solve {MASK} --cache only --on-miss baseline"));
    assert!(miss.stdout.contains("a cache miss, so this is the baseline"), "{miss:?}");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    run(format!("warm {MASK} --json")).json();
    assert_eq!(run(format!("solve {MASK} --json --cache only")).json()["cached"], true);
    assert_eq!(run(format!("solve {MASK} --json")).json()["cached"], false);
}

#[test]
fn solve_answers_each_line_before_the_next_is_written() {
    let dialogues = [
        [r#"{"mask": [1, 0]}"#, r#"{"mask": [1,, 0]}"#, r#"{"mask": [1, 1]}"#],
        [r#"{"mask": nonsense}"#, r#"{"mask": [1, 0]}"#, "{"],
        ["0", "nonsense", "[1, 0]"],
    ];
    for dialogue in dialogues {
        let mut command = lanewright();
        command.args("solve - --json --target neon --element i8 --effort quick".split(' '));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut solver = Background(command.spawn().unwrap());
        let (output, (sender, replies)) = (solver.0.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|line| sender.send(line))
        });
        for (line, number) in dialogue.iter().zip(1..) {
            solver.0.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
            let reply = replies.recv_timeout(Duration::from_secs(120)).expect(line).unwrap();
            assert_eq!(serde_json::from_str::<Value>(&reply).unwrap()["line"], number);
        }
    }
}

#[test]
fn warm_keeps_the_counts_of_repeated_misses_however_often_it_runs() {
    let cache = Cache::new();
    let wide =
        json!({"target": "neon", "element": "i32", "source_lanes": 64, "shape": "reverse(src0)"});
    let asked = [1, 2, 2, 3, 2, 3].map(request);
    cache.write("misses.jsonl", lines(&asked) + &lines(&vec![wide; 4]));
    for _ in 0..2 {
        cache.json("warm misses.jsonl --effort quick");
        assert_eq!(cache.sql("SELECT hits FROM sequences ORDER BY hits"), "0\n2\n3\n4");
        assert_eq!(cache.json("cache")["misses"], 0);
    }
}

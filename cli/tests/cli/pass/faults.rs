//! The pass never breaks a build, and takes its programs from wherever `solve` would.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use super::toolchain::{Toolchain, succeed};
use crate::harness::{Run, Server, checkout, lanewright};

const FLAGS: &str = "-O3 -march=x86-64-v3 -Werror -S split.c -o -";

/// With the first two of the example kernels.
fn with_source() -> Toolchain {
    let tools = Toolchain::new();
    let kernels = std::fs::read_to_string(checkout("examples/pass/kernels.c")).unwrap();
    tools.write("split.c", kernels.split("void drop_alpha").next().unwrap());
    tools
}

fn plain(tools: &Toolchain) -> String {
    tools.run(&format!("clang-22 {FLAGS}")).stdout
}

#[track_caller]
fn warns_once(clang: &mut Command, cause: &str) -> String {
    let run = succeed(clang);
    assert!(run.stderr.starts_with("warning: lanewright: "), "{}", run.stderr);
    assert!(run.stderr.lines().count() == 1 && run.stderr.contains(cause), "{}", run.stderr);
    run.stdout
}

#[test]
fn without_an_answer_it_warns_once_and_compiles_as_before() {
    let tools = with_source();
    let plain = plain(&tools);
    let on_path = |script: &str| {
        tools.write("bin/lanewright", &format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(tools.path("bin/lanewright"), PermissionsExt::from_mode(0o755))
            .unwrap();
    };
    let clang = || {
        let mut clang = tools.clang(FLAGS);
        clang.env("PATH", tools.path("bin"));
        clang
    };
    std::fs::create_dir(tools.path("bin")).unwrap();
    assert!(warns_once(&mut clang(), "cannot run `lanewright`") == plain);
    on_path("exit 1");
    assert!(warns_once(&mut clang(), "ended without a reply") == plain);
    on_path("echo '{broken'");
    assert!(warns_once(&mut clang(), "unreadable reply") == plain);
    on_path("exec /bin/sleep 600");
    let mut impatient = clang();
    assert!(warns_once(impatient.env("LANEWRIGHT_PASS_TIMEOUT_MS", "200"), "no reply") == plain);
    assert!(warns_once(tools.clang(FLAGS).env("LANEWRIGHT_DB", "split.c"), "split.c") == plain);
}

#[test]
fn a_cache_that_cannot_be_written_or_a_service_that_is_down_costs_one_warning() {
    let tools = with_source();
    let mut server = Server::start(&[]);
    server.stop();
    let local = warns_once(tools.clang(FLAGS).env("LANEWRIGHT_SERVER", &server.url), &server.url);
    assert!(local != plain(&tools));
    warns_once(tools.clang(FLAGS).env("XDG_CACHE_HOME", tools.path("split.c")), "split.c");
}

#[test]
fn a_service_gives_the_programs() {
    let (tools, server) = (with_source(), Server::start(&[]));
    let run = succeed(tools.clang(FLAGS).env("LANEWRIGHT_SERVER", &server.url));
    assert!(run.stderr.is_empty() && run.stdout != plain(&tools), "{}", run.stderr);
    assert!(server.metric("lanewright_cache_misses_total") > 0.0);
}

#[test]
fn parallel_jobs_share_a_cold_cache() {
    let tools = with_source();
    let start =
        |_| tools.clang(FLAGS).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let outputs = [(); 3].map(start).map(|job| job.wait_with_output().unwrap());
    let warm = succeed(&mut tools.clang(FLAGS)).stdout;
    for output in outputs {
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert!(output.status.success() && output.stdout == warm.as_bytes());
    }
}

#[test]
fn misses_feed_a_snapshot_that_gives_the_same_bytes_each_time() {
    let tools = with_source();
    let build = |db: &str, verdicts: &str| {
        let mut clang = tools.clang(FLAGS);
        clang.env("LANEWRIGHT_DB", db).env("LANEWRIGHT_CACHE", "only");
        clang.env("LANEWRIGHT_RECORD_MISSES", "misses.jsonl");
        succeed(clang.env("XDG_CACHE_HOME", tools.path(verdicts))).stdout
    };
    tools.run("lanewright import /dev/null --db cache.db");
    build("cache.db", "day");
    tools.run("lanewright warm misses.jsonl --db cache.db");
    tools.run("lanewright cache snapshot snapshot.db --db cache.db");
    let snapshot = std::fs::read(tools.path("snapshot.db")).unwrap();
    let first = build("snapshot.db", "day");
    assert!(first != plain(&tools));
    assert!(first == build("snapshot.db", "day") && first == build("snapshot.db", "elsewhere"));
    assert!(snapshot == std::fs::read(tools.path("snapshot.db")).unwrap());
}

#[test]
fn a_file_with_no_shuffles_starts_no_process() {
    let tools = Toolchain::new();
    tools.write("sum.c", "int add(int a, int b) { return a + b; }");
    assert_eq!(succeed(tools.clang("-O3 -c sum.c").env("PATH", "")).stderr, "");
}

#[test]
fn a_missing_package_is_named() {
    let run = Run::of(lanewright().arg("plugin").env("PATH", ""));
    assert!(run.status == 3 && run.stderr.contains("llvm-22-dev"), "{run:?}");
}

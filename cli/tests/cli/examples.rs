//! The projects in `examples/`, run as the manual describes them.

use std::fs::File;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{Server, checkout, compile_cpp, lanewright};
use crate::pass::toolchain::{Toolchain, succeed};

#[track_caller]
fn output(command: &mut Command) -> String {
    succeed(command).stdout
}

#[test]
fn the_cmake_project_builds_from_its_lockfile_and_runs() {
    let build = TempDir::new().unwrap();
    let tool = |name: &str| {
        let mut command = Command::new(name);
        command.current_dir(&build);
        command
    };
    let binary = concat!("-DLANEWRIGHT=", env!("CARGO_BIN_EXE_lanewright"));
    let settings = [binary, "-DCMAKE_TOOLCHAIN_FILE=aarch64.cmake"];
    output(tool("cmake").arg(checkout("examples/cmake")).args(settings));
    output(tool("cmake").args(["--build", "."]));
    assert_eq!(output(tool("ctest").arg("--verbose")).matches(": right").count(), 3);
}

#[test]
fn the_python_client_prints_a_line_for_each_permutation() {
    let server = Server::start(&["--token", "secret"]);
    let mut client = Command::new("python3");
    client.arg(checkout("examples/python/client.py")).arg(&server.url).env("no_proxy", "127.0.0.1");
    let printed = output(client.env("LANEWRIGHT_TOKEN", "secret"));
    let starts =
        ["swap_pairs: ", "even_lanes: 1 ops, optimal", "out_of_range: refused (invalid_request)"];
    assert_eq!(printed.lines().count(), starts.len(), "{printed}");
    assert!(printed.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{printed}");
}

#[test]
fn the_lowering_pass_uses_what_was_warmed_from_its_misses() {
    let (pass, build) = (compile_cpp("examples/lowering/lower.cpp"), TempDir::new().unwrap());
    let kernel = checkout("examples/lowering/kernel.ir");
    let lower = || {
        let mut command = Command::new(&pass);
        command.current_dir(&build).args(["cache.db", "misses.jsonl"]);
        output(command.stdin(File::open(&kernel).unwrap()))
    };
    assert_eq!(lower(), std::fs::read_to_string(&kernel).unwrap());
    let warm = ["warm", "misses.jsonl", "--db", "cache.db", "--effort", "quick"];
    output(lanewright().current_dir(&build).args(warm));
    let lowered = lower();
    for line in [
        "%pairs.v0 = aie.shuffle %a %b mode=16",
        "%pairs = copy %pairs.v0",
        "%last.s0_1 = aie.slice %wide register=1",
        "%last.v0 = aie.broadcast %last.s0_1 bits=32 lane=15",
    ] {
        assert!(lowered.contains(line), "no {line} in\n{lowered}");
    }
}

#[test]
fn completions_know_commands_flags_and_choices() {
    for shell in ["bash", "zsh", "fish"] {
        let script = output(lanewright().args(["completions", shell]));
        assert!(["generate", "record-misses", "aie2p"].iter().all(|word| script.contains(word)));
    }
}

#[test]
fn an_unpacked_archive_serves_and_solves_with_its_own_z3() {
    let tools = Toolchain::new();
    let mut check = tools.command("bash");
    check
        .arg(checkout("scripts/check-install"))
        .env("LANEWRIGHT_BINARY", env!("CARGO_BIN_EXE_lanewright"));
    let printed = output(check.arg("archive"));
    assert!(printed.contains("serves and solves") && printed.contains("pass works"), "{printed}");
}

#[test]
fn the_cmake_project_with_the_pass_builds_and_runs() {
    let tools = Toolchain::new();
    succeed(tools.command("cmake -DCMAKE_C_COMPILER=clang-22").arg(checkout("examples/pass")));
    assert!(tools.run("cmake --build .").stderr.contains("remark: vectorized loop"));
    assert_eq!(tools.run("./planes").stdout, "right\n");
}

#[test]
fn the_cargo_project_builds_with_the_pass_and_runs() {
    let tools = Toolchain::new();
    succeed(tools.command("cp -r").arg(checkout("examples/cargo")).arg("project"));
    let mut cargo =
        tools.command("bash cargo-with-pass run --release --offline --target-dir target");
    let run =
        succeed(cargo.current_dir(tools.path("project")).env("RUSTFLAGS", "-Wlinker-messages"));
    assert_eq!(run.stdout, "right\n");
    assert!(run.stderr.contains("replaced shuffles"), "{}", run.stderr);
}

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{Run, lanewright};

const MANIFEST: &str = r#"# Two kernels' shuffles.
{"name": "spread", "element": "i16", "mask": [1, 0, 1]}
{"name": "flip", "element": "i32", "shape": "reverse(src1)", "source_lanes": 4, "sources": 2}
"#;
const BASELINE: &str = "--cache only --on-miss baseline";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("m.jsonl", MANIFEST);
        project
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from), "{}", self.read(name));
        self.write(name, &self.read(name).replace(from, to));
    }

    fn run(&self, words: &str) -> Run {
        Run::of(lanewright().current_dir(&self.0).args(words.split_whitespace()))
    }

    #[track_caller]
    fn generate(&self, flags: &str, status: i32) -> Run {
        let run = self.run(&format!("generate m.jsonl --target aie2p --effort quick {flags}"));
        assert_eq!(run.status, status, "{flags}: {run:?}");
        run
    }
}

#[test]
fn one_module_holds_every_function() {
    let project = Project::new();
    for output in ["out/p.h", "p.mlir", "p.ll"] {
        project.generate(&format!("-o {output}"), 0);
        let text = project.read(output);
        assert!(text.contains("spread") && text.contains("flip"), "{text}");
    }
    assert_eq!(project.generate("--emit llvm -o -", 0).stdout, project.read("p.ll"));
    let assembled = Run::of(Command::new("llvm-as-22").current_dir(&project.0).arg("p.ll"));
    assert_eq!(assembled.status, 0, "{assembled:?}");
}

#[test]
fn only_an_update_changes_a_locked_program_and_never_for_the_worse() {
    let project = Project::new();
    project.generate(&format!("-o p.h {BASELINE}"), 0);
    let (first, lock) = (project.read("p.h"), project.read("m.lock"));

    project.generate("-o better.h --lock other.lock --db cache.db", 0);
    assert_ne!(project.read("better.h"), first);
    project.generate("-o again.h --db cache.db", 0);
    // A manifest is no cache, so opening it as one would fail.
    let offline = project.generate("--emit cpp --db m.jsonl --require-server", 0);
    assert_eq!((&offline.stdout, offline.stderr.as_str()), (&first, ""));
    assert_eq!((project.read("again.h"), project.read("m.lock")), (first, lock.clone()));

    project.generate("-o p.h --db cache.db --update=spread", 0);
    let now = project.read("m.lock");
    let kept: Vec<bool> = lock.lines().zip(now.lines()).map(|(old, new)| old == new).collect();
    assert_eq!(kept, [true, true, false], "the heading, flip, spread");
    let flag_first = "generate --update m.jsonl --target aie2p --effort quick -o p.h --db cache.db";
    assert_eq!(project.run(flag_first).status, 0);
    project.generate(&format!("-o p.h --update {BASELINE}"), 0);
    assert_eq!(project.read("p.h"), project.read("better.h"));
}

#[test]
fn a_new_name_or_spelling_keeps_its_program() {
    let project = Project::new();
    project.generate("-o p.h", 0);
    let lock = project.read("m.lock");
    project.edit("m.jsonl", "spread", "widen");
    project.edit("m.jsonl", "reverse(src1)", "reverse(src0)");
    project.generate("-o p.h --cache only", 0);
    assert_eq!(project.read("m.lock"), lock.replace("spread", "widen"));
}

#[test]
fn check_fails_on_each_kind_of_staleness_and_writes_nothing() {
    let project = Project::new();
    project.generate("-o p.h --check", 1);
    assert_eq!(project.0.path().read_dir().unwrap().count(), 1);
    project.generate("-o p.h", 0);
    for (file, from, to, cause) in [
        ("p.h", "spread", "sproad", "p.h is stale"),
        ("m.jsonl", "[1, 0, 1]", "[1, 0, 0]", "spread has changed"),
        ("m.jsonl", "\"flip\"", "\"flop\"", "flop is not in it"),
        ("m.jsonl", "{\"name\": \"flip", "#{\"name\": \"flip", "the manifest lacks"),
        ("m.jsonl", "i32", "f32", "p.h is stale"),
    ] {
        project.generate("-o p.h --check", 0);
        project.edit(file, from, to);
        let run = project.generate("-o p.h --check", 1);
        assert!(run.stderr.contains(cause), "{run:?}");
        for lock_only in ["-o other.h --locked", "--check"] {
            project.generate(lock_only, i32::from(!cause.contains("p.h")));
        }
        project.edit(file, to, from);
    }
    for file in ["m.jsonl", "m.lock", "p.h"] {
        project.edit(file, "\n", "\r\n");
    }
    project.generate("-o p.h --check", 0);
}

#[test]
fn a_file_is_replaced_whole_or_left_alone() {
    let project = Project::new();
    let inode = || project.0.path().join("p.h").metadata().unwrap().ino();
    project.generate("-o p.h", 0);
    let (first, text, lock) = (inode(), project.read("p.h"), project.read("m.lock"));
    project.generate("-o p.h", 0);
    project.edit("m.jsonl", "[1, 0, 1]", "[1, 0, 0]");
    assert!(project.generate("-o p.h --cache only", 1).stderr.contains("m.jsonl:2"));
    assert_eq!((inode(), project.read("p.h"), project.read("m.lock")), (first, text, lock));
    project.generate("-o p.h", 0);
    assert_ne!(inode(), first);
    project.generate("-o ./m.jsonl --emit cpp", 2);
}

#[test]
fn a_damaged_lockfile_is_refused_until_it_is_updated() {
    let project = Project::new();
    for (from, to, cause) in [
        ("\"lane\":0", "\"lane\":2", "fails its check"),
        ("\"lower_bound\":0", "\"lower_bound\":99", "below its lower bound"),
        ("{\"name\":\"spread", "<<<<<<< ours\n{\"name\":\"spread", "m.lock:3: broken JSON"),
    ] {
        project.write("m.lock", "");
        project.generate(&format!("-o p.h {BASELINE}"), 0);
        project.edit("m.lock", from, to);
        let run = project.generate("-o p.h", 2);
        assert!(run.stderr.contains(cause), "{run:?}");
        project.generate("-o p.h --update", 0);
        project.generate("-o p.h --check", 0);
    }
    for other in ["{\"lanewright_lock\":2}\n", "version = 4\n"] {
        project.write("m.lock", other);
        project.generate("-o p.h --update", 2);
        assert_eq!(project.read("m.lock"), other);
    }
}

#[test]
fn every_bad_entry_is_reported_with_its_line() {
    let project = Project::new();
    let bad = [
        r#"{"element": "i8", "mask": [0]}"#,
        r#"{"name": "flip", "element": "i8", "mask": [0]}"#,
        r#"{"name": "a b", "element": "i8", "mask": [0]}"#,
        r#"{"name": "far", "element": "i8", "mask": [7]}"#,
        r#"{"name": "older", "target": "aie2", "element": "i8", "mask": [0]}"#,
    ];
    project.write("m.jsonl", &(MANIFEST.to_owned() + &bad.join("\n")));
    let run = project.generate("-o p.h", 2);
    let places: Vec<_> = run.stderr.lines().map(|line| line.split(':').nth(2).unwrap()).collect();
    assert_eq!(places, ["4", "5", "6", "7", "8"], "{run:?}");
    assert_eq!(project.0.path().read_dir().unwrap().count(), 1);
}

#[test]
fn another_target_does_not_take_over_the_lockfile() {
    let project = Project::new();
    project.generate("-o p.h", 0);
    let lock = project.read("m.lock");
    let other = "generate m.jsonl --target aie2 --effort quick -o q.h";
    let run = project.run(other);
    assert!(run.status == 2 && run.stderr.contains("it is for aie2p"), "{run:?}");
    assert_eq!(project.run(&format!("{other} --lock aie2.lock")).status, 0);
    assert_eq!(project.read("m.lock"), lock);
}

#[test]
fn one_run_reports_and_records_every_miss() {
    let project = Project::new();
    let run = project.generate("-o p.h --cache only --record-misses misses.jsonl", 1);
    assert!(run.stderr.contains("m.jsonl:2") && run.stderr.contains("m.jsonl:3"), "{run:?}");
    assert_eq!(project.run("warm misses.jsonl --db cache.db --effort quick").status, 0);
    project.generate("-o p.h --cache only --db cache.db", 0);
}

/// Locks these entries, and checks that the lockfile alone gives the code that `solve` prints.
#[track_caller]
fn assert_locks(target: &str, entries: &[&str]) -> Project {
    let (project, flags) = (Project::new(), format!("{target} --effort quick --emit llvm"));
    let named = |(index, fields)| format!("{{\"function_name\": \"f{index}\", {fields}}}\n");
    project.write("m.jsonl", &entries.iter().enumerate().map(named).collect::<String>());
    let first = project.run(&format!("generate m.jsonl {flags} --db cache.db"));
    assert_eq!(first.status, 0, "{first:?}");
    let again = project.run(&format!("generate m.jsonl {flags} --locked --cache only"));
    assert_eq!(again.stdout, first.stdout, "{}", again.stderr);

    let solved = project.run(&format!("solve m.jsonl {flags} --db cache.db"));
    assert_eq!(solved.status, 0, "{solved:?}");
    let body = |text: &str| {
        let lines = text.lines().filter(|line| line.starts_with([' ', ';']));
        lines.filter(|line| !line.starts_with("; from ")).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(body(&first.stdout), body(&solved.stdout));
    project
}

#[test]
fn wide_shapes_and_several_results_are_locked() {
    assert_locks(
        "--target aie2p",
        &[
            r#""element": "i32", "shape": "reverse(src0)", "source_lanes": 160"#,
            r#""element": "i4", "mask": [2, 3, 0, 1]"#,
            r#""element": "i1", "mask": [1, 0]"#,
            r#""element": "i32", "results": [[17], [0]], "source_lanes": 32, "objective": "bytes""#,
        ],
    );
    let scalable = r#""element": "i32", "shape": "reverse(src0)", "source_lanes": 4"#;
    assert_locks("--target sve --scalable", &[scalable]);
}

#[test]
fn a_free_order_is_locked_with_its_program_and_only_while_it_is_free() {
    let entry = r#""element": "i32", "mask": [3, 1, 2, 0], "order": "any""#;
    let project = assert_locks("--target aie2p", &[entry]);
    assert!(project.read("m.lock").contains(r#""order":[[3,1,2,0]]"#));
    for stricter in [r#""any", "order_lanes": 2"#, r#""fixed""#] {
        project.edit("m.jsonl", r#""any""#, stricter);
        project.generate("-o p.h --locked", 1);
        project.edit("m.jsonl", stricter, r#""any""#);
    }
    project.edit("m.lock", "[[3,1,2,0]]", "[[3,3,2,0]]");
    assert!(project.generate("-o p.h", 2).stderr.contains("order: is not one that"));
}

#[test]
fn files_saved_on_windows_under_a_licence_line_give_the_same_code() {
    let project = Project::new();
    let clean = project.generate("--emit cpp", 0).stdout;
    for file in ["m.jsonl", "m.lock"] {
        let text = format!("\u{feff}# MIT\r\n{}\r\n", project.read(file).replace('\n', "\r\n"));
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        std::fs::write(project.0.path().join(file), bytes).unwrap();
    }
    assert_eq!(project.generate("--emit cpp --cache only", 0).stdout, clean);
    let lock = std::fs::read(project.0.path().join("m.lock")).unwrap();
    assert!(lock.starts_with(&[0xff, 0xfe]), "a lockfile with nothing to change is left alone");
}

#[test]
fn loops_share_a_module_with_flat_functions() {
    let project = Project::new();
    let looped = r#"{"name": "back", "element": "i64", "shape": "reverse(src0)", "source_lanes": 800, "form": "loops"}"#;
    project.write("m.jsonl", &[looped, &looped.replace("back", "twin"), MANIFEST].join("\n"));
    project.generate("-o p.ll", 0);
    project.generate("-o p.mlir --locked", 0);
    assert_eq!(project.read("p.ll").matches("\ndefine ").count(), 4);
    for check in ["llvm-as-22 p.ll", "mlir-opt-22 --allow-unregistered-dialect p.mlir"] {
        let run = Run::of(Command::new("sh").current_dir(&project.0).args(["-c", check]));
        assert_eq!(run.status, 0, "{run:?}");
    }
    project.edit("m.jsonl", "800", "1600");
    project.generate("-o p.ll --check", 1);
}

#[test]
fn loops_keep_their_tables_apart() {
    let project = Project::new();
    let looped = r#"{"name": "greens", "element": "i8", "shape": "deinterleave(src0, 3, 1)", "source_lanes": 960, "form": "loops"}"#;
    project.write("m.jsonl", &[looped, &looped.replace("greens", "twin")].join("\n"));
    let run = project.run("generate m.jsonl --target sve --vector-bits 256 --effort quick -o p.ll");
    assert_eq!(run.status, 0, "{run:?}");
    assert!(project.read("p.ll").matches("private unnamed_addr constant").count() >= 2);
    let assembled = Run::of(Command::new("llvm-as-22").current_dir(&project.0).arg("p.ll"));
    assert_eq!(assembled.status, 0, "{assembled:?}");
}

#[test]
fn run_time_operands_are_locked_for_their_range() {
    let entries = [
        r#""element": "i32", "shape": "rotate(src1, by)", "source_lanes": 16, "sources": 2, "parameters": {"by": {"min": 1, "max": 7}}"#,
        r#""element": "i32", "shape": "gather(src1, src0)", "source_lanes": 4, "sources": 2"#,
    ];
    assert_locks("--target neon", &entries[1..]);
    let project = assert_locks("--target aie2p", &entries);
    project.edit("m.jsonl", "by", "amount");
    project.generate("-o p.h --locked", 0);
    project.edit("m.jsonl", "\"max\": 7", "\"max\": 8");
    project.generate("-o p.h --locked", 1);
}

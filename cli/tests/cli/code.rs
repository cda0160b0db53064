//! Code as the command prints it.

use std::process::Command;

use serde_json::json;

use crate::harness::{Run, Server, run, run_with_input};

const FORMATS: [&str; 5] = ["loom", "mlir", "llvm", "cpp", "asm"];

fn solve(flags: &str) -> Run {
    run(&Vec::from_iter(format!("solve --effort quick {flags}").split(' ')))
}

#[track_caller]
fn assert_accepts(tool: &str, text: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut words = tool.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let checked = Run::of(command.args(words).arg(file.path()).args(["-o", "/dev/null"]));
    assert_eq!(checked.status, 0, "{}\n{text}", checked.stderr);
}

#[test]
fn the_command_and_the_route_give_the_same_code_in_both_forms() {
    let server = Server::start(&[]);
    for form in ["flat", "loops"] {
        let answer = server.answer(&json!({
            "target": "aie2p", "element": "f32", "source_lanes": 160, "shape": "reverse(src0)",
            "effort": "quick", "form": form, "emit": FORMATS, "function_name": "mirror",
        }));
        let heading =
            format!("cycles {}, bytes {}", answer["cost"]["cycles"], answer["cost"]["bytes"]);
        let texts = FORMATS.map(|format| answer["code"][format].as_str().unwrap());
        assert!(texts.iter().all(|text| text.contains(&heading) && text.contains("mirror:")));
        let request = "--target aie2p --element f32 --source-lanes 160 --shape reverse(src0)";
        let code = format!("--form {form} --emit {} --function-name mirror", FORMATS.join(","));
        assert_eq!(solve(&format!("{request} {code}")).stdout, texts.join("\n"));
    }
}

#[test]
fn the_code_for_a_whole_file_is_one_module() {
    let requests = [
        json!({"mask": [3, 2, 1, 0], "name": "a\nret void \\"}),
        json!({"mask": [1, 0, 3, 2], "function_name": "permute_2"}),
        json!({"mask": [1, 0, 3, 2]}),
        json!({"mask": [1, 2, 3, 3]}),
    ];
    let file = requests.map(|request| request.to_string()).join("\n");
    for (target, format, tool) in [
        ("aie2", "llvm", "llvm-as-22"),
        ("aie2", "mlir", "mlir-opt-22 --allow-unregistered-dialect"),
        ("neon", "llvm", "llvm-as-22"),
        ("neon", "asm", "aarch64-linux-gnu-as"),
    ] {
        let flags =
            format!("solve - --effort quick --element i8 --target {target} --emit {format}");
        let solved = run_with_input(&Vec::from_iter(flags.split(' ')), &file);
        assert_eq!(solved.status, 0, "{}", solved.stderr);
        assert_accepts(tool, &solved.stdout);
        for part in [" permute:", " permute_2:", " permute_3:", " permute_4:", "from \"<stdin>:4\""]
        {
            assert!(solved.stdout.contains(part), "no {part} in {}", solved.stdout);
        }
    }
}

#[test]
fn a_bad_name_or_a_missing_format_is_bad_input() {
    for (flags, message) in [
        ("--emit cpp --function-name f(){}", "function_name"),
        ("--emit cpp --function-name shuffle", "Peano"),
        ("--emit llvm --function-name a*/b --form loops", "function_name"),
        ("--emit loom", "aie2 has no loom format"),
        ("--emit loom --form loops", "aie2 has no loom format"),
    ] {
        let refused = solve(&format!("--target aie2 --element i8 --mask 1,0 {flags}"));
        assert_eq!((refused.status, refused.stdout.as_str()), (2, ""), "{flags}");
        assert!(refused.stderr.contains(message), "{}", refused.stderr);
    }
}

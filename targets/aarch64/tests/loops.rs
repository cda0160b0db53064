//! The loop form, called from C and checked against the flat form's masks.

use std::fs;

use lanewright_codegen::LoopFunction;
use lanewright_ir::{Carrier, Format, Lane, Loops, Question, Target};
use lanewright_request::Request;
use lanewright_targets::aarch64::{NEON, SVE256};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::machine::{SOURCE_BYTES, driver, run};

/// For each function's results.
const ROOM: usize = 1 << 16;

fn requests(target: Target) -> Vec<Request> {
    let woven = |count| Vec::from_iter((0..count).map(|n| format!("src{n}"))).join(", ");
    let planes = [0, 1, 2].map(|index| format!("deinterleave(src0, 3, {index})"));
    let mut all = vec![
        json!({"element": "i8", "source_lanes": 65_001, "shape": "reverse(src0)"}),
        json!({"element": "f32", "source_lanes": 14_700, "shape": "transpose(src0, 100, 147)"}),
        json!({"element": "i64", "source_lanes": 3072, "shape": "permute(src0, [4, 16, 3, 16], [2, 3, 0, 1])"}),
        json!({"element": "i8", "source_lanes": 1920, "results": planes}),
        json!({"element": "i16", "source_lanes": 640, "sources": 3, "shape": "zext(rotate(src1, 5), 2)", "without": ["tbl"]}),
        json!({"element": "i32", "sources": [{"lanes": 3}, {"lanes": 400}, {"lanes": 90}], "shape": "concat(reverse(src1), src2, src0)"}),
        // Its pointers and its arguments overflow onto the stack.
        json!({"element": "i64", "source_lanes": 32, "sources": 11, "shape": format!("interleave({})", woven(11))}),
    ];
    if target != NEON {
        all.push(json!({"element": "i1", "source_lanes": 1000, "shape": "rotate(src0, 77)"}));
        all.extend([
json!({"scalable": true, "element": "i8", "source_lanes": 16_000, "shape": "reverse(src0)"}),
json!({"scalable": true, "element": "i16", "source_lanes": 2400, "results": planes}),
json!({"scalable": true, "element": "i32", "source_lanes": 1600, "shape": "rotate(src0, 5)"}),
json!({"scalable": true, "element": "i1", "source_lanes": 1600, "shape": "reverse(src0)"}),
]);
    }
    let request = |mut fields: Value| {
        fields["form"] = json!("loops");
        let bits = target.vector_bits().filter(|_| fields["scalable"] != true);
        (fields["target"], fields["vector_bits"]) = (json!(target.name()), json!(bits));
        Request::from_json(&fields.to_string()).unwrap()
    };
    all.into_iter().map(request).collect()
}

fn text(request: &Request, name: &str, format: Format) -> String {
    let loops = Loops::try_from(request).unwrap();
    assert!(loops.nests().iter().any(|nest| nest.trips() > 1), "{request:?}");
    let bodies = Vec::from_iter(loops.nests().iter().map(|nest| nest.body.baseline()));
    LoopFunction::new(name, &loops, &Vec::from_iter(&bodies), 0).unwrap().text(format).unwrap()
}

/// The bits in a lane, and in a register.
fn bits(question: &Question) -> (usize, usize) {
    let target = question.target();
    let each = if question.sources().carrier == Carrier::Predicate { 1 } else { 8 };
    (each * target.lane_bytes(question.element()), each * target.register_bytes())
}

/// Where a source starts, in bytes. They lie in reverse, so that none is found from another.
fn start(question: &Question, source: usize) -> usize {
    let registers = &question.sources().registers;
    (registers.total() - registers.range(source).end) * bits(question).1 / 8
}

fn caller(question: &Question, name: &str, format: Format) -> String {
    let count = question.sources().count();
    let declaration = match format {
        Format::Cpp => format!("#include \"{name}\""),
        _ => format!("void {name}({}void *);", "void *, ".repeat(count)),
    };
    let source = |source| format!("(void *)(in + {}), ", start(question, source));
    let sources: String = (0..count).map(source).collect();
    format!(
        "{declaration}\nvoid call_{name}(char *in, char *out) {{ {name}({sources}(void *)out); }}\n"
    )
}

fn check(question: &Question, data: &[u8], got: &[u8]) -> Result<(), String> {
    let ((lane_bits, register_bits), lanes) = (bits(question), question.source_lanes());
    let read = |bytes: &[u8], at: usize| {
        (at..at + lane_bits)
            .fold(0, |lane, bit| lane << 1 | u64::from(bytes[bit / 8] >> (bit % 8) & 1))
    };
    let mut first = 0;
    for (result, mask) in question.masks().iter().enumerate() {
        for (place, &lane) in mask.iter().enumerate() {
            let wanted = match lane {
                Lane::Source(index) => {
                    let (source, lane) = lanes.locate(index as usize);
                    read(&data[start(question, source)..], lane * lane_bits)
                }
                _ => 0,
            };
            if read(got, first + place * lane_bits) != wanted {
                return Err(format!("lane {place} of result {result} is wrong"));
            }
        }
        first += (mask.len() * lane_bits).next_multiple_of(register_bits);
    }
    let is_clean = got[first / 8..].iter().all(|&byte| byte == 0);
    is_clean.then_some(()).ok_or("it wrote past its results".to_owned())
}

fn assert_loops_run(target: Target, format: Format) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let run = |command: &str| run(folder.path(), command);
    let mut data = vec![0; SOURCE_BYTES];
    ChaCha8Rng::seed_from_u64(2).fill_bytes(&mut data);
    write("data", &data);

    let requests = requests(target);
    let question = |request| {
        let asked = Question::try_from(request).unwrap();
        asked.lengths().find(|it| it.target() == target).unwrap().clone()
    };
    let questions = Vec::from_iter(requests.iter().map(question));
    let (mut callers, mut objects) = (String::new(), "driver.o callers.o".to_owned());
    for (index, (request, question)) in requests.iter().zip(&questions).enumerate() {
        let name = format!("f{index}");
        write(&name, text(request, &name, format).as_bytes());
        callers += &caller(question, &name, format);
        let tool = match format {
            Format::Asm => "aarch64-linux-gnu-as",
            Format::Llvm => "llc-22 -O1 -filetype=obj",
            _ => continue,
        };
        run(&format!("{tool} -o {name}.o {name}"));
        objects += &format!(" {name}.o");
    }
    write("callers.c", callers.as_bytes());
    let call = |index| format!("mov x0, x19\nmov x1, x20\nbl call_f{index}\n");
    write("driver.s", driver((0..requests.len()).map(call), ROOM).as_bytes());
    run(
        "aarch64-linux-gnu-gcc -Og -c -march=armv8-a+sve2 -ffreestanding -fno-strict-aliasing -Wall -Wextra -Werror callers.c driver.s",
    );
    run(&format!("aarch64-linux-gnu-ld -o program {objects}"));
    let length = target.register_bytes();
    let got = run(&format!("qemu-aarch64 -cpu max,sve-default-vector-length={length} program"));
    assert_eq!(got.len(), requests.len() * ROOM);
    for ((request, question), got) in requests.iter().zip(&questions).zip(got.chunks(ROOM)) {
        if let Err(cause) = check(question, &data, got) {
            panic!("{target:?}: {cause}\n{:.6000}", text(request, "f", format));
        }
    }
}

#[test]
fn assembly_runs() {
    super::TARGETS.into_iter().for_each(|target| assert_loops_run(target, Format::Asm));
}

#[test]
fn intrinsics_and_llvm_ir_run() {
    for format in [Format::Cpp, Format::Llvm] {
        assert_loops_run(NEON, format);
        assert_loops_run(SVE256, format);
    }
}

#[test]
fn tables_are_loaded_before_the_loop() {
    for target in super::TARGETS {
        let code = text(&requests(target)[3], "planes", Format::Asm);
        let (before, inside) = code.split_once("\n2:\n").unwrap();
        assert!(
            before.contains(" 1f") && inside.contains("\ttbl ") && !inside.contains(" 1f"),
            "{code}"
        );
    }
}

//! Code that is given to be verified. Its steps must be all that it does.

use lanewright_ir::{Format, Program, Question};
use lanewright_read::with_steps;
use lanewright_request::Request;
use serde_json::{Value, json};

use crate::instructions::{emitted, machines};

/// Whether the text is right for the request, or why it is refused.
fn judged(request: &Value, text: &str) -> Result<bool, String> {
    let candidate = with_steps(json!({"request": request, "program": text}));
    let program = candidate.map_err(|error| error.detail)?["program"].take();
    let program: Program = serde_json::from_value(program).unwrap();
    let request: Request = serde_json::from_value(request.clone()).unwrap();
    let question = Question::try_from(&request).unwrap();
    let circuit = question.circuit(&program).map_err(|error| error.to_string())?;
    Ok(question.problem().replay(&question.in_canonical_terms(&circuit)).is_ok())
}

#[track_caller]
fn assert_refused(request: &Value, text: &str, cause: &str) {
    let outcome = judged(request, text);
    assert!(outcome.as_ref().is_err_and(|it| it.contains(cause)), "{text}\n{outcome:?}");
}

#[test]
fn a_program_to_verify_may_be_text() {
    let request = json!({"target": "aie2p", "element": "i32", "source_lanes": 16, "sources": 2, "mask": [16, 0]});
    let asm = "mova r0, #16\nvshuffle x0, x4, x2, r0\nret lr";
    let llvm = "define <16 x i32> @f(<16 x i32> %a, <16 x i32> %b) {\n%r = call <16 x i32> @llvm.aie2p.vshuffle(<16 x i32> %b, <16 x i32> %a, i32 16)\n}";
    for text in [asm, llvm] {
        let candidate = with_steps(json!({"request": request, "program": text})).unwrap();
        assert_eq!(
            candidate["program"]["steps"],
            json!([{"id": "v0", "op": "shuffle", "mode": 16, "args": ["src1", "src0"]}])
        );
    }
}

#[test]
fn emitted_assembly_is_right_for_its_request() {
    for machine in machines() {
        for (request, _, format, text) in emitted(&machine, 18) {
            if format == Format::Asm {
                assert_eq!(judged(&json!(request), &text), Ok(true), "{machine}\n{text}");
            }
        }
    }
}

#[test]
fn assembly_that_does_more_than_its_steps_is_refused() {
    let neon = json!({"target": "neon", "element": "i32", "mask": [1, 0, 3, 2]});
    let swap = "rev64 v0.4s, v0.4s";
    for right in [
        format!("bti c\n{swap}\nret"),
        format!("{swap}\n.Ltmp0:\nmov v1.16b, v0.16b\nmov v0.16b, v1.16b"),
        format!("str q0, [sp, #-16]!\nmovi v0.2d, #0\nldr q0, [sp], #16\n{swap}"),
        format!("{swap}\nzip2 v1.2d, v0.2d, v7.2d\nzip1 v0.2d, v0.2d, v1.2d"),
    ] {
        assert_eq!(judged(&neon, &right), Ok(true), "{right}");
    }
    for (text, cause) in [
        ("null".to_owned(), "line 1: cannot follow `null`"),
        (format!("add v0.4s, v0.4s, v1.4s\n{swap}"), "line 1: cannot follow `add`"),
        (format!("{swap}\nbl other"), "line 2: cannot follow `bl`"),
        (format!("{swap}\n.inst 0x4ea08400"), "line 2: cannot follow `.inst`"),
        (format!("{swap}\n.word 0x4ea08400"), "line 2: cannot follow `.word`"),
        (format!(".rept 2\n{swap}\n.endr"), "line 1: cannot follow `.rept`"),
        (format!("ret\n{swap}"), "line 2 comes after the return"),
        ("rev64 v0.4s, v5.4s".to_owned(), "sources arrive in [v0]"),
        (format!("fmov d0, d0\n{swap}"), "from no source"),
        (format!("{swap}\nmov v1.8b, v0.8b\nmov v0.16b, v1.16b"), "from no source"),
        (format!("{swap}\nstr d0, [sp]\nldr q0, [sp]"), "from no source"),
        (format!("{swap}\nstr q0, [sp]\nstur q1, [sp, #4]\nldr q0, [sp]"), "stores over"),
    ] {
        assert_refused(&neon, &text, cause);
    }

    let lookup = |page| {
        let table = ".LCPI0_0:\n.byte 4,5,6,7,0,1,2,3,12,13,14,15,8,9,10,11";
        format!("{table}\nf:\n{page}\nldr q1, [x8, :lo12:.LCPI0_0]\ntbl v0.16b, {{v0.16b}}, v1.16b")
    };
    assert_eq!(judged(&neon, &lookup("adrp x8, .LCPI0_0")), Ok(true));
    assert_refused(&neon, &lookup("adrp x9, .LCPI0_0"), "cannot follow `ldr`");

    let mask = [1, 0, 3, 2, 5, 4, 7, 6];
    let avx = json!({"target": "x86", "cpu": "x86-64-v3", "element": "i32", "mask": mask});
    let swap = "vpshufd $177, %ymm0, %ymm0";
    let framed = format!("endbr64\npushq %rbp\nmovq %rsp, %rbp\n{swap}\npopq %rbp\nretq");
    assert_eq!(judged(&avx, &framed), Ok(true));
    assert_refused(&avx, &format!("{swap}\nvzeroall"), "cannot follow `vzeroall`");
    assert_refused(&avx, &format!("{swap}\nvzeroupper"), "from no source");
    assert_refused(&avx, &format!("{swap}\nvmovdqa %xmm0, %xmm0"), "from no source");

    let sve = json!({"target": "sve", "vector_bits": 256, "element": "i32", "mask": mask});
    let spilled = |pattern| {
        format!(
            "ptrue p0.d\nrevw z0.d, p0/m, z0.d\nstr z0, [sp]\nptrue p1.s{pattern}\nld1w {{z0.s}}, p1/z, [sp]"
        )
    };
    assert_eq!(judged(&sve, &spilled("")), Ok(true));
    assert_refused(&sve, &spilled(", vl4"), "from no source");

    let aie = json!({"target": "aie2p", "element": "i32", "mask": [1, 0]});
    let late = |nops| format!("mova r0, #4\nret lr\n{}vshift x0, x2, x2, r0", "nop\n".repeat(nops));
    assert_eq!(judged(&aie, &late(4)), Ok(false));
    assert_refused(&aie, &late(5), "line 8 comes after the return");
}

#[test]
fn a_store_over_part_of_another_is_refused_on_every_family() {
    let identity = |mut request: Value| {
        (request["element"], request["mask"]) = (json!("i32"), json!([0, 1, 2, 3, 4, 5, 6, 7]));
        request
    };
    let nops = "nop\n".repeat(7);
    for (machine, spill, over, reload) in [
        (
            json!({"target": "sve", "vector_bits": 256}),
            "str z0, [sp]",
            "str q1, [sp, #16]",
            "ldr z0, [sp]",
        ),
        (
            json!({"target": "x86", "cpu": "x86-64-v3"}),
            "vmovdqu %ymm0, -32(%rsp)",
            "vextracti128 $1, %ymm1, -16(%rsp)",
            "vmovdqu -32(%rsp), %ymm0",
        ),
        (
            json!({"target": "aie2p"}),
            "vst x2, [sp, #-64]",
            "st r0, [sp, #-60]",
            &format!("vlda x0, [sp, #-64]\n{nops}"),
        ),
    ] {
        let request = identity(machine);
        assert_eq!(judged(&request, &format!("{spill}\n{reload}")), Ok(true), "{spill}");
        assert_refused(&request, &format!("{spill}\n{over}\n{reload}"), "stores over");
    }
}

#[test]
fn x86_constants_are_as_wide_as_their_moves() {
    let mask = Vec::from_iter((0..16).map(|lane| if lane == 15 { 31 } else { lane }));
    let request = json!({"target": "x86", "cpu": "x86-64-v4", "vector_bits": 512, "element": "i32", "source_lanes": 16, "sources": 2, "mask": mask});
    let blend = |moves| format!("{moves}, %k1\nvmovdqa32 %zmm1, %zmm0 {{%k1}}");
    assert_eq!(judged(&request, &blend("movw $-32768, %ax\nkmovd %eax")), Ok(true));
    assert_eq!(judged(&request, &blend("movl $32768, %eax\nkmovb %eax")), Ok(false));
    assert_refused(&request, &blend("movl $32768, %eax\nmovb $1, %al\nkmovd %eax"), "line 4");

    let request = json!({"target": "x86", "cpu": "x86-64", "element": "i64", "mask": [-2, 1]});
    let cleared =
        ".LC:\n.quad -1, 0\nf:\nmovdqa .LC(%rip), %xmm1\npandn %xmm0, %xmm1\nmovdqa %xmm1, %xmm0";
    assert_eq!(judged(&request, cleared), Ok(true));
}

#[test]
fn ir_must_lead_from_its_parameters_to_what_it_returns() {
    const V: &str = "<16 x i32>";
    let request = |last| {
        let mask = Vec::from_iter((1..16).chain([last]));
        json!({"target": "aie2p", "element": "i32", "source_lanes": 16, "mask": mask})
    };
    let shift = |a, b| {
        format!("%r = call {V} @llvm.aie2p.vshift.I512.I512({V} {a}, {V} {b}, i32 0, i32 4)")
    };
    let function = |body, result| format!("define {V} @f({V} %a) {{\n{body}\nret {V} {result}\n}}");
    let (turn, rotation) = (shift("%a", "%a"), request(0));
    assert_eq!(judged(&rotation, &function(turn.clone(), "%r")), Ok(true));
    assert_eq!(judged(&rotation, &turn), Ok(true));

    let zeroed = function(shift("%a", "zeroinitializer"), "%r");
    assert_eq!(judged(&rotation, &zeroed), Ok(false));
    assert_eq!(judged(&request(-2), &zeroed), Ok(true));
    let poisoned = function(shift("%a", "poison"), "%r");
    assert_refused(&rotation, &poisoned, "from no source");
    assert_eq!(judged(&request(-1), &poisoned), Ok(true));

    let before = format!("%x = add {V} %a, %a\n{}", shift("%x", "%x"));
    let after = format!("{turn}\n%s = add {V} %r, %r");
    assert_refused(&rotation, &before, "line 1 does more than move lanes");
    assert_refused(&rotation, &function(before, "%r"), "line 2 does more than move lanes");
    assert_refused(&rotation, &after, "not all that it returns");
    assert_refused(&rotation, &function(after, "%s"), "not all that it returns");
    assert_refused(&rotation, &function(turn, "%a"), "not all that it returns");
    assert_refused(&rotation, &function(shift("%b", "%b"), "%r"), "no parameter");
}

//! The example kernels, built with and without the pass, and run.

use super::toolchain::{Toolchain, succeed};
use crate::harness::checkout;

const AARCH64: &str = "--target=aarch64-linux-gnu -static -fuse-ld=lld";

pub fn with_kernels() -> Toolchain {
    let tools = Toolchain::new();
    for file in ["examples/pass/kernels.c", "cli/tests/cli/pass/guarded.c"] {
        std::fs::copy(checkout(file), tools.path(file.rsplit('/').next().unwrap())).unwrap();
    }
    tools
}

/// Gives the compiler's remarks.
#[track_caller]
fn agrees_with_plain_code(flags: &str, emulator: &str) -> String {
    let (tools, build) = (with_kernels(), format!("{flags} kernels.c guarded.c -o"));
    tools.run(&format!("clang-22 {build} plain"));
    let remarks = succeed(&mut tools.clang(&format!("-Rpass=lanewright {build} passed"))).stderr;
    let [plain, passed] =
        ["plain", "passed"].map(|name| tools.run(&format!("{emulator} ./{name}")));
    assert_eq!(plain.stdout.lines().count(), 8);
    assert_eq!(passed.stdout, plain.stdout, "{flags}");
    assert!(!remarks.contains("warning"), "{remarks}");
    remarks
}

#[test]
fn loops_that_llvm_leaves_scalar_are_vectorized() {
    let remarks = agrees_with_plain_code("-O3 -march=x86-64", "qemu-x86_64 -cpu qemu64");
    assert!(remarks.contains("kernels.c:6:3: remark: vectorized loop at width 16"), "{remarks}");
    // LLVM makes a `memcpy` of this loop's inner one.
    assert!(remarks.contains("kernels.c:16:3: remark: vectorized loop"), "{remarks}");
    assert!(remarks.contains("replaced shuffles"), "{remarks}");
}

#[test]
fn shuffles_are_replaced_with_avx2() {
    let remarks = agrees_with_plain_code("-O3 -march=x86-64-v3", "qemu-x86_64 -cpu max");
    assert!(remarks.contains("replaced shuffles") && remarks.contains("cycles on"), "{remarks}");
}

#[test]
fn shuffles_are_replaced_with_neon() {
    let flags = format!("-O3 -mcpu=neoverse-v2+nosve {AARCH64}");
    let remarks = agrees_with_plain_code(&flags, "qemu-aarch64");
    assert!(remarks.contains("replaced shuffles"), "{remarks}");
}

#[test]
fn fixed_length_sve_gives_the_same_output() {
    let flags = format!("-O3 -march=armv9-a -msve-vector-bits=256 {AARCH64}");
    agrees_with_plain_code(&flags, "qemu-aarch64 -cpu max,sve-default-vector-length=32");
}

#[test]
fn lld_runs_the_pass_in_both_kinds_of_lto() {
    let tools = with_kernels();
    tools.run("clang-22 -O3 kernels.c guarded.c -o plain");
    for kind in ["thin", "full"] {
        let mut link =
            tools.command("clang-22 -O3 -march=x86-64-v3 -fuse-ld=lld kernels.c guarded.c");
        link.args([format!("-flto={kind}"), format!("-Wl,--load-pass-plugin={}", tools.plugin)]);
        let linked = succeed(link.arg("-Wl,-mllvm,-pass-remarks=lanewright"));
        assert!((linked.stdout + &linked.stderr).contains("replaced shuffles"), "{kind}");
        assert_eq!(
            tools.run("qemu-x86_64 -cpu max a.out").stdout,
            tools.run("qemu-x86_64 plain").stdout
        );
    }
}

#[test]
fn debug_information_is_valid_and_changes_no_instruction() {
    let tools = with_kernels();
    let code = |flags: &str| {
        let flags = format!("-O3 -march=x86-64-v3 -fverify-intermediate-code {flags} -c kernels.c");
        succeed(&mut tools.clang(&flags));
        tools.run("llvm-objdump-22 -d kernels.o").stdout
    };
    assert!(code("") == code("-g"));
    tools.run("llvm-dwarfdump-22 --verify kernels.o");
}

#[test]
fn code_for_size_only_shrinks() {
    let tools = Toolchain::new();
    let columns = Vec::from_iter((0..64).map(|lane| (lane % 8 * 8 + lane / 8).to_string()));
    let tile = "typedef short Tile __attribute__((vector_size(128)));";
    let body = format!("*out = __builtin_shufflevector(*in, *in, {});", columns.join(","));
    tools.write("tile.c", &format!("{tile}\nvoid transpose(Tile *in, Tile *out) {{ {body} }}"));
    let size = || {
        let table = tools.run("llvm-size-22 tile.o").stdout;
        table.split_whitespace().find_map(|word| word.parse::<u32>().ok()).unwrap()
    };
    tools.run("clang-22 -Os -c tile.c");
    let before = size();
    let remarks = succeed(&mut tools.clang("-Os -Rpass=lanewright -c tile.c")).stderr;
    assert!(remarks.contains("tile.c:2:") && remarks.contains(" bytes"), "{remarks}");
    assert!(size() < before);
}

#[test]
fn the_plugin_works_with_llvm_19() {
    let tools = Toolchain::of_release(19);
    let lanes = Vec::from_iter((0..64).map(|lane| format!("i32 {}", lane % 8 * 8 + lane / 8)));
    let function = format!(
        "target triple = \"x86_64-linux-gnu\"
        define void @transpose(ptr %tile) \"target-cpu\"=\"x86-64-v3\" {{
          %rows = load <64 x float>, ptr %tile
          %columns = shufflevector <64 x float> %rows, <64 x float> poison, <64 x i32> <{}>
          store <64 x float> %columns, ptr %tile
          ret void
        }}",
        lanes.join(", ")
    );
    tools.write("tile.ll", &function);
    let mut opt =
        tools.command("opt-19 -passes=lanewright -pass-remarks=lanewright tile.ll -o tile.bc");
    let remarks = succeed(opt.arg("-load-pass-plugin").arg(&tools.plugin)).stderr;
    assert!(remarks.contains("replaced shuffles"), "{remarks}");
    tools.run("llc-19 -filetype=obj tile.bc");
}

//! Random functions that move lanes, run before and after the pass.

use std::fmt::Write;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::aie_intrinsics::on_the_host;
use super::toolchain::{Toolchain, succeed};
use crate::harness::checkout;

const FUNCTIONS: usize = 12;
/// Each load and store has this many bytes to itself.
const SLOT: usize = 256;

/// A vector, and which of its bytes are poison.
#[derive(Clone)]
struct Vector {
    name: String,
    width: usize,
    poison: Vec<bool>,
}

impl Vector {
    fn lanes(&self) -> usize {
        self.poison.len() / self.width
    }

    fn kind(&self) -> String {
        format!("<{} x i{}>", self.lanes(), 8 * self.width)
    }

    fn typed(&self) -> String {
        format!("{} {}", self.kind(), self.name)
    }
}

struct Function<'a> {
    rng: &'a mut ChaCha8Rng,
    text: String,
    values: Vec<Vector>,
    stores: usize,
}

impl Function<'_> {
    fn define(&mut self, width: usize, poison: Vec<bool>, by: impl Fn(&str) -> String) -> Vector {
        let value = Vector { name: format!("%v{}", self.values.len()), width, poison };
        writeln!(self.text, "  {} = {}", value.name, by(&value.kind())).unwrap();
        self.values.push(value.clone());
        value
    }

    fn shuffle(&mut self, a: &Vector) -> Vector {
        let alike = Vec::from_iter(self.values.iter().filter(|other| other.kind() == a.kind()));
        let mut b = (*alike.choose(self.rng).unwrap()).clone();
        let constants = Vec::from_iter(
            (0..a.lanes()).map(|lane| format!("i{} {}", 8 * a.width, lane as i64 % 3 - 1)),
        );
        match self.rng.random_range(0..8) {
            0 => (b.name, b.poison) = ("zeroinitializer".into(), vec![false; a.poison.len()]),
            1 => {
                (b.name, b.poison) =
                    (format!("<{}>", constants.join(", ")), vec![false; a.poison.len()])
            }
            _ => {}
        }
        let lanes = [16, 24, 32, 48, 64].choose(self.rng).unwrap() / a.width;
        let (stride, is_regular) = (self.rng.random_range(2..6), self.rng.random_bool(0.7));
        let both = [&a.poison[..], &b.poison].concat();
        let (mut mask, mut poison) = (Vec::new(), Vec::new());
        for lane in 0..lanes {
            let from = if is_regular {
                lane * stride + lane * stride / (2 * a.lanes())
            } else {
                self.rng.random_range(0..256)
            } % (2 * a.lanes());
            let is_poison = self.rng.random_bool(0.05);
            mask.push(if is_poison { "i32 poison".into() } else { format!("i32 {from}") });
            poison.extend(vec![is_poison || both[from * a.width]; a.width]);
        }
        let (operands, mask) = (format!("{}, {}", a.typed(), b.typed()), mask.join(", "));
        self.define(a.width, poison, |_| {
            format!("shufflevector {operands}, <{lanes} x i32> <{mask}>")
        })
    }

    fn step(&mut self) {
        let a = self.values.choose(self.rng).unwrap().clone();
        match self.rng.random_range(0..8) {
            0 => {
                let width = 1 << self.rng.random_range(0..4);
                let lanes =
                    a.poison.chunks(width).flat_map(|lane| vec![lane.contains(&true); width]);
                self.define(width, lanes.collect(), |kind| {
                    format!("bitcast {} to {kind}", a.typed())
                });
            }
            1 => {
                drop(self.define(a.width, a.poison.clone(), |_| {
                    format!("add {}, {}", a.typed(), a.name)
                }))
            }
            _ => {
                let shuffled = self.shuffle(&a);
                if self.rng.random_bool(0.6) {
                    self.store(&shuffled);
                }
            }
        }
    }

    /// Poison lanes may differ between the two versions, so they are cleared first.
    fn store(&mut self, value: &Vector) {
        let (slot, mut stored) = (self.stores, value.clone());
        if value.poison.contains(&true) {
            let keep = value.poison.chunks(value.width).map(|lane| format!("i1 {}", !lane[0]));
            let keep = format!("<{} x i1> <{}>", value.lanes(), Vec::from_iter(keep).join(", "));
            let select =
                |kind: &str| format!("select {keep}, {}, {kind} zeroinitializer", value.typed());
            stored = self.define(value.width, vec![false; value.poison.len()], select);
        }
        // Some stores overwrite what was loaded, so no load may move past them.
        let buffer = if self.rng.random_bool(0.2) { "%in" } else { "%out" };
        writeln!(self.text, "  %to{slot} = getelementptr i8, ptr {buffer}, i32 {}", slot * SLOT)
            .unwrap();
        writeln!(self.text, "  store {}, ptr %to{slot}, align 1", stored.typed()).unwrap();
        self.stores += 1;
    }
}

fn module(seed: u64, preamble: &str, attributes: &str) -> String {
    let (rng, mut text) = (&mut ChaCha8Rng::seed_from_u64(seed), format!("{preamble}\n"));
    for number in 0..FUNCTIONS {
        let (width, bytes) = (1 << rng.random_range(0..3), *[16, 32, 48, 64].choose(rng).unwrap());
        let mut function = Function { rng, text: String::new(), values: Vec::new(), stores: 0 };
        for slot in 0..2 {
            writeln!(
                function.text,
                "  %from{slot} = getelementptr i8, ptr %in, i32 {}",
                slot * SLOT
            )
            .unwrap();
            function.define(width, vec![false; bytes], |kind| {
                format!("load {kind}, ptr %from{slot}, align 1")
            });
        }
        (0..4).for_each(|_| function.step());
        let last = function.values.last().unwrap().clone();
        function.store(&last);
        writeln!(
            text,
            "define void @f{number}(ptr %in, ptr %out) {attributes} {{\n{}  ret void\n}}",
            function.text
        )
        .unwrap();
    }
    text
}

fn driver() -> String {
    let each = |form: &str| {
        String::from_iter((0..FUNCTIONS).map(|number| form.replace('#', &number.to_string())))
    };
    let (declarations, calls) = (each("void f#(void *, void *);"), each("run(f#);"));
    format!(
        "#include <stdio.h>\n{declarations}
        static void run(void (*f)(void *, void *)) {{
          unsigned char memory[16 * {SLOT}];
          for (unsigned i = 0; i < sizeof memory; i++) memory[i] = i * 2654435761U >> 13;
          f(memory, memory + 8 * {SLOT});
          for (unsigned i = 0; i < sizeof memory; i++) printf(\"%02x\", memory[i]);
          puts(\"\");
        }}
        int main(void) {{ {calls} }}"
    )
}

/// Writes `before.ll` and `after.ll`, and gives the number of regions that were replaced.
fn transform(tools: &Toolchain, module: &str) -> usize {
    tools.write("driver.c", &driver());
    tools.write("before.ll", module);
    let mut opt = tools
        .command("opt-22 -passes=lanewright -pass-remarks=lanewright -S before.ll -o after.ll");
    let remarks = succeed(opt.arg("-load-pass-plugin").arg(&tools.plugin)).stderr;
    assert!(!remarks.contains("warning"), "{remarks}");
    remarks.matches("replaced shuffles").count()
}

#[track_caller]
fn both_agree(tools: &Toolchain, flags: &str, emulator: &str) {
    let [before, after] = ["before", "after"].map(|name| {
        tools.run(&format!("clang-22 -O1 -w {flags} {name}.ll driver.c -o {name}"));
        tools.run(&format!("{emulator} {name}")).stdout
    });
    assert_eq!(before.lines().count(), FUNCTIONS);
    let wrong = before.lines().zip(after.lines()).position(|(before, after)| before != after);
    assert_eq!(wrong, None, "{}", tools.read("before.ll"));
}

fn seed() -> u64 {
    std::env::var("FUZZ_SEED").map_or(0, |seed| seed.parse().unwrap())
}

#[test]
fn x86_code_computes_the_same() {
    let (tools, mut replaced) = (Toolchain::new(), 0);
    for (round, attributes) in [
        r#""target-cpu"="x86-64""#,
        r#""target-cpu"="x86-64-v3""#,
        r#"optsize "target-cpu"="x86-64-v2""#,
    ]
    .into_iter()
    .enumerate()
    {
        let module =
            module(3 * seed() + round as u64, r#"target triple = "x86_64-linux-gnu""#, attributes);
        replaced += transform(&tools, &module);
        both_agree(&tools, "--target=x86_64-linux-gnu", "qemu-x86_64 -cpu max");
    }
    assert!(replaced > FUNCTIONS / 2, "{replaced}");
}

#[test]
fn aarch64_code_computes_the_same() {
    let tools = Toolchain::new();
    for attributes in
        [r#""target-features"="+neon""#, r#"vscale_range(2,2) "target-features"="+sve2""#]
    {
        let module = module(seed(), r#"target triple = "aarch64-linux-gnu""#, attributes);
        assert!(transform(&tools, &module) > 0, "{attributes}");
        let emulator = "qemu-aarch64 -cpu max,sve-default-vector-length=32";
        both_agree(&tools, "--target=aarch64-linux-gnu -static -fuse-ld=lld", emulator);
    }
}

#[test]
fn a_big_endian_module_is_left_alone() {
    let module =
        module(0, r#"target triple = "aarch64_be-linux-gnu""#, r#""target-features"="+neon""#);
    assert_eq!(transform(&Toolchain::new(), &module), 0);
}

/// This LLVM has no AIE backend, so the module names its chip as a CPU, and runs on modelled intrinsics.
#[test]
fn aie_code_computes_the_same() {
    let tools = Toolchain::new();
    let model = checkout("targets/aie/tests/model");
    for chip in ["aie2", "aie2p"] {
        assert!(transform(&tools, &module(seed(), "", &format!(r#""target-cpu"="{chip}""#))) > 0);
        assert!(tools.read("after.ll").contains(&format!("@llvm.{chip}.vshuffle")));
        for name in ["before.ll", "after.ll"] {
            tools.write(
                name,
                &on_the_host(chip, &tools.read(name).replace(r#""target-cpu""#, r#""chip""#)),
            );
        }
        let mut compile =
            tools.command(&format!("clang++-22 -w -c -x c++ -D{} -o model.o", chip.to_uppercase()));
        succeed(compile.arg(model.join("intrinsics.h")));
        both_agree(&tools, "model.o", "qemu-x86_64");
    }
}

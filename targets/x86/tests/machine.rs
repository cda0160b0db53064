//! Links emitted functions to a driver, and runs them on a processor that has their level and no more.

use std::fmt::Write;
use std::fs;

use lanewright_codegen::{Function, LoopFunction, listed};
use lanewright_ir::{Carrier, Element, Format, Target};

use super::cases::Case;
use crate::shell;

#[derive(Clone, Copy)]
pub struct Build {
    pub format: Format,
    pub is_pinned: bool,
}

#[derive(Clone, Copy)]
pub enum Processor {
    Native,
    /// It traps what its model lacks.
    Qemu(&'static str),
    Bochs,
}

impl Processor {
    pub fn for_level(target: Target) -> Self {
        let has = |flag: &str| {
            fs::read_to_string("/proc/cpuinfo").unwrap().split_whitespace().any(|it| it == flag)
        };
        match target.cpu().unwrap() {
            "x86-64" => Self::Qemu("qemu64"),
            "x86-64-v2" => Self::Qemu("Nehalem"),
            "x86-64-v3" if !has("avx2") => Self::Qemu("Haswell"),
            "x86-64-v3" => Self::Native,
            _ if has("avx512_vbmi2") => Self::Native,
            _ => Self::Bochs,
        }
    }
}

impl Case {
    fn text(&self, name: &str, build: Build) -> String {
        let text = match &self.loops {
            Some(loops) => LoopFunction::new(name, loops, &Vec::from_iter(&self.circuits), 0)
                .unwrap()
                .pinned(build.is_pinned)
                .text(build.format),
            None => Function::new(name, &self.question, &self.circuits[0], 0)
                .unwrap()
                .pinned(build.is_pinned)
                .text(build.format),
        };
        text.unwrap()
    }

    fn register_bytes(&self) -> usize {
        self.question.target().register_bytes()
            / if self.question.sources().carrier == Carrier::Predicate { 8 } else { 1 }
    }

    /// Its source and result registers, if they are not passed in memory.
    fn registers(&self, format: Format) -> Option<[usize; 2]> {
        let counts =
            [self.sources.len(), self.results.len()].map(|bytes| bytes / self.register_bytes());
        let is_mask = self.question.sources().carrier == Carrier::Predicate;
        (self.loops.is_none()
            && counts.iter().all(|&count| count <= 8)
            && !(is_mask && format == Format::Asm))
            .then_some(counts)
    }

    /// The offsets of the pointers to its sources.
    fn starts(&self) -> Vec<usize> {
        let registers = &self.question.sources().registers;
        (0..if self.loops.is_some() { registers.count() } else { 1 })
            .map(|source| registers.start(source) * self.register_bytes())
            .collect()
    }

    /// `call_NAME(in, out)` in C.
    fn c_caller(&self, name: &str, format: Format) -> String {
        let (bits, size) = (self.question.target().bits(), self.register_bytes());
        let kind = match self.question.element() {
            Element::I1 => format!("__mmask{}", bits / 8),
            Element::F32 => format!("__m{bits}"),
            _ => format!("__m{bits}i"),
        };
        let numbers = self.arguments.iter().map(i32::to_string);
        let at = |buffer: &'static str, count: usize| {
            Vec::from_iter((0..count).map(|n| format!("({kind} *)({buffer} + {})", n * size)))
        };
        let sources =
            |count| at("in", count).into_iter().map(|it| format!("*{it}")).chain(numbers.clone());
        let call = match self.registers(format) {
            Some([count, 1]) => format!("*({kind} *)out = {name}({})", listed(sources(count))),
            Some([count, results]) => {
                format!("{name}({})", listed(sources(count).chain(at("out", results))))
            }
            None => {
                let pointers =
                    self.starts().into_iter().map(|start| format!("(void *)(in + {start})"));
                format!(
                    "{name}({})",
                    listed(pointers.chain(["(void *)out".to_owned()]).chain(numbers))
                )
            }
        };
        let declaration =
            if format == Format::Cpp { String::new() } else { format!("void {name}();\n") };
        format!("{declaration}void call_{name}(char *in, char *out) {{ {call}; }}\n")
    }

    /// The same for assembly that takes registers.
    fn assembly_caller(&self, name: &str, [sources, results]: [usize; 2]) -> String {
        let size = self.register_bytes();
        let (mover, stem) =
            [("movdqu", "xmm"), ("vmovdqu", "ymm"), ("vmovdqu64", "zmm")][size / 32];
        let mut text = format!(".text\n.globl call_{name}\ncall_{name}:\npush %rsi\n");
        text.extend((0..sources).map(|n| format!("{mover} {}(%rdi), %{stem}{n}\n", n * size)));
        text.extend(
            self.arguments
                .iter()
                .zip(["edi", "esi"])
                .map(|(value, register)| format!("mov ${value}, %{register}\n")),
        );
        text += &format!("call {name}\npop %rsi\n");
        text.extend((0..results).map(|n| format!("{mover} %{stem}{n}, {}(%rsi)\n", n * size)));
        text + "ret\n"
    }

    /// The same in LLVM IR, from the function's own signature.
    fn llvm_caller(&self, name: &str, code: &str, [sources, results]: [usize; 2]) -> String {
        let define = code.lines().find(|line| line.starts_with("define")).unwrap();
        let (returned, rest) = define["define ".len()..].split_once(" @").unwrap();
        let (kind, attributes) =
            (rest.split(['(', '%']).nth(1).unwrap().trim(), rest.split_once(')').unwrap().1);
        let mut text = format!("define void @call_{name}(ptr %in, ptr %out){attributes}\n");
        text.extend((0..sources).map(|n| format!("%p{n} = getelementptr {kind}, ptr %in, i64 {n}\n%a{n} = load {kind}, ptr %p{n}, align 1\n")));
        let args = (0..sources)
            .map(|n| format!("{kind} %a{n}"))
            .chain(self.arguments.iter().map(|value| format!("i32 {value}")));
        text += &format!("%r = call {returned} @{name}({})\n", listed(args));
        for n in 0..results {
            let value = if results == 1 {
                format!("freeze {kind} %r")
            } else {
                format!("extractvalue {returned} %r, {n}")
            };
            text += &format!(
                "%r{n} = {value}\n%q{n} = getelementptr {kind}, ptr %out, i64 {n}\nstore {kind} %r{n}, ptr %q{n}, align 1\n"
            );
        }
        text + "ret void\n}\n"
    }
}

/// `run_all` fills `results`. `_start` also prints them, and `emulated` halts instead.
fn driver(cases: &[&Case], rooms: &[usize]) -> String {
    let total: usize = rooms.iter().sum();
    let mut text = format!(
        ".globl _start, emulated, results\n_start:\ncall run_all\nmov $1, %eax\nmov $1, %edi\nmov $results, %esi\nmov ${total}, %edx\nsyscall\n\
         mov $60, %eax\nxor %edi, %edi\nsyscall\nemulated:\ncall run_all\nhlt\nrun_all:\npush %rbp\n"
    );
    for at in 0..cases.len() {
        writeln!(
            text,
            "mov $sources{at}, %edi\nmov $results + {}, %esi\ncall call_f{at}",
            rooms[..at].iter().sum::<usize>()
        )
        .unwrap();
    }
    text += "pop %rbp\nret\n.data\n";
    text.extend(
        cases.iter().enumerate().map(|(at, case)| {
            format!(".p2align 6\nsources{at}: .byte {}\n", listed(&case.sources))
        }),
    );
    text + &format!(
        ".p2align 6\nresults: .space {total}\n.section .note.GNU-stack,\"\",@progbits\n"
    )
}

pub fn assert_runs(target: Target, build: Build, processor: Processor, cases: &[Case]) {
    // Bochs gets the write mask of `vpmultishiftqb` wrong, so only a processor can check that.
    let is_misread = |node: &lanewright_ir::Node| {
        node.op.name() == "vpmultishiftqb" && node.op.fields().contains_key("mask")
    };
    let can_run = |case: &&Case| {
        !matches!(processor, Processor::Bochs)
            || !case.circuits.iter().flat_map(|it| &it.nodes).any(is_misread)
    };
    let cases = &Vec::from_iter(cases.iter().filter(can_run));
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let run = |command: &str| shell(folder.path(), command);
    let (mut code, mut callers) = (String::new(), String::new());
    for (at, case) in cases.iter().enumerate() {
        let name = format!("f{at}");
        let text = case.text(&name, build);
        code += &text;
        match (build.format, case.registers(build.format)) {
            (Format::Asm, Some(counts)) => code += &case.assembly_caller(&name, counts),
            (Format::Llvm, Some(counts)) => code += &case.llvm_caller(&name, &text, counts),
            _ => callers += &case.c_caller(&name, build.format),
        }
    }
    let cpu = target.cpu().unwrap().replace("znver4", "icelake-server");
    // Random programs have dead steps.
    let c_flags = format!(
        "-march={cpu} -fno-pic -fno-strict-aliasing -fno-stack-protector -Wall -Wextra -Werror -Wno-unused-variable -Wno-unused-but-set-variable -Wno-uninitialized -Wno-maybe-uninitialized"
    );
    write(
        "callers.c",
        &if build.format == Format::Cpp { code.clone() + &callers } else { callers },
    );
    let triple = "target triple = \"x86_64-unknown-linux-gnu\"\n";
    write(
        "code",
        &if build.format == Format::Llvm {
            triple.to_owned() + &code.replace(triple, "")
        } else {
            code
        },
    );
    run(match build.format {
        Format::Asm => "as -o code.o code",
        Format::Llvm => "llc-22 -O1 -filetype=obj -o code.o code",
        _ => "as -o code.o /dev/null",
    });
    if build.format == Format::Cpp {
        run("clang-22 -fsyntax-only -xc++ -w code");
    }
    // A gap after each case's results shows any that writes past them.
    let rooms =
        Vec::from_iter(cases.iter().map(|case| case.results.len().next_multiple_of(64) + 64));
    write("driver.s", &driver(cases, &rooms));
    run(&format!(
        "gcc -Og -c {c_flags} callers.c driver.s && ld -z noexecstack -o program driver.o callers.o code.o"
    ));
    let got = run(&match processor {
        Processor::Native => "./program".to_owned(),
        Processor::Qemu(model) => format!("qemu-x86_64 -cpu {model} program"),
        Processor::Bochs => format!(
            "{0}/../target/emulator/bin/python {0}/x86/tests/emulate.py program {1}",
            env!("CARGO_MANIFEST_DIR"),
            rooms.iter().sum::<usize>()
        ),
    });
    let mut rest = &got[..];
    for (case, room) in cases.iter().zip(rooms) {
        let own = rest.split_off(..room).unwrap();
        let wanted = case.results.iter().copied().chain(std::iter::repeat(Some(0)));
        if let Some(at) =
            own.iter().zip(wanted).position(|(&got, wanted)| wanted.is_some_and(|it| it != got))
        {
            panic!(
                "{target:?}: byte {at} is wrong for {:?}\n{:.6000}",
                case.arguments,
                case.text("f", build)
            );
        }
    }
    if build.format == Format::Asm {
        assert_sizes(cases, &String::from_utf8(run("nm -S -t d code.o")).unwrap());
    }
}

fn assert_sizes(cases: &[&Case], symbols: &str) {
    for (at, case) in cases.iter().enumerate() {
        let line = symbols.lines().find(|line| line.ends_with(&format!(" T f{at}"))).unwrap();
        let text = case.text("f", Build { format: Format::Asm, is_pinned: true });
        let tables = text.matches(".byte").count() * case.question.target().register_bytes();
        let size = line.split(' ').nth(1).unwrap().parse::<usize>().unwrap() + tables;
        assert!(text.contains(&format!(", bytes {size},")), "it has {size} bytes\n{text:.6000}");
    }
}

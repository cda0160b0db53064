//! Reads Low IR back, checks its register classes, and runs it.

use std::collections::HashMap;

use lanewright_ir::Format;
use lanewright_targets::aie::AIE2P;

use super::programs::Case;
use super::simulator::{arithmetic, permute};

/// A register class, and the bytes of a value in it.
type Value = (&'static str, Vec<u8>);

/// The class that a type names, its bytes per unit, and its units.
fn class(text: &str) -> (&'static str, usize, usize) {
    let inner = text.trim_start_matches("reg<aie2p.").trim_end_matches('>');
    let (name, units) = inner.split_once(" x").unwrap_or((inner, "1"));
    let known = [("vec256", 32), ("mbms", 64), ("elpredicate", 8), ("er", 4)];
    let (name, size) = known.into_iter().find(|known| known.0 == name).unwrap();
    (name, size, units.parse().unwrap())
}

fn has_type(value: &Value, text: &str) -> bool {
    let (name, size, units) = class(text);
    value.0 == name && value.1.len() == size * units
}

fn word(bytes: &[u8]) -> i32 {
    i32::from_le_bytes(bytes.try_into().unwrap())
}

fn scalar(class: &'static str, word: i32) -> Value {
    (class, word.to_le_bytes().into())
}

fn instruction(text: &str, values: &HashMap<String, Value>) -> Value {
    if let Some(rest) = text.strip_prefix("concat(") {
        let (names, types) = rest.split_once(") : (").unwrap();
        let (types, whole) = types.split_once(") -> ").unwrap();
        let parts: Vec<&Value> = names.split(", ").map(|name| &values[name]).collect();
        assert!(types.split(", ").zip(&parts).all(|(text, part)| has_type(part, text)));
        let joined = (parts[0].0, parts.iter().flat_map(|part| part.1.clone()).collect());
        assert!(has_type(&joined, whole));
        return joined;
    }
    let (mnemonic, rest) = text.split_once(' ').unwrap();
    if mnemonic == "slice" {
        let (name, rest) = rest.split_once('[').unwrap();
        let (unit, types) = rest.split_once("] : ").unwrap();
        let (from, to) = types.split_once(" -> ").unwrap();
        assert!(has_type(&values[name], from));
        let (class, size, units) = class(to);
        let start = unit.parse::<usize>().unwrap() * size;
        return (class, values[name].1[start..][..size * units].to_vec());
    }
    let operand = |text: &str| match text.parse::<i32>() {
        Ok(literal) => ("literal", literal.to_le_bytes().to_vec()),
        Err(_) => values[text].clone(),
    };
    let (classes, args): (Vec<_>, Vec<_>) = rest.split(", ").map(operand).unzip();
    let run = |mnemonic: &str| permute(AIE2P, mnemonic, &args);
    let short = || (-1024..1024).contains(&rest.parse::<i32>().unwrap());
    match (mnemonic, classes.join(" ").as_str()) {
        ("mova.i32", "literal") if short() => ("er", args.concat()),
        ("mov.i32", "literal") if !short() => ("er", args.concat()),
        ("predicate.constant.low32", "literal") => ("low32", args.concat()),
        ("predicate.complete.zero.high32", "low32 literal") if args[1] == [0; 4] => {
            ("elpredicate", args.concat())
        }
        ("predicate.complete.constant.high32", "low32 literal") => ("elpredicate", args.concat()),
        ("and" | "or" | "lshl" | "geu" | "ltu", "er er") | ("eqz" | "nez", "er") => {
            ("er", arithmetic(mnemonic, &args).unwrap())
        }
        ("select.mask", "er literal") => ("ers16", arithmetic("add", &args).unwrap()),
        (_, "vec256 literal" | "vec256 er") if mnemonic.starts_with("vextract.") => {
            let (bits, form) = mnemonic["vextract.".len()..].split_once('.').unwrap();
            assert_eq!(form, if classes[1] == "er" { "reg" } else { "imm" });
            let size = bits.parse::<usize>().unwrap() / 8;
            let mut lane = args[0].chunks(size).nth(word(&args[1]) as usize).unwrap().to_vec();
            lane.resize(size.max(4), 0);
            (if size == 8 { "er x2" } else { "er" }, lane)
        }
        ("vsel.32", "vec256 vec256 ers16")
        | ("vbcst.64", "er x2")
        | ("vshuffle" | "vshift", "vec256 vec256 er")
        | ("vsel.8", "vec256 vec256 elpredicate")
        | ("vextbcst.8" | "vextbcst.16" | "vextbcst.32" | "vextbcst.64", "vec256 literal")
        | ("vbcst.8" | "vbcst.16" | "vbcst.32", "er") => ("vec256", run(mnemonic)),
        ("vsel.16.mask64" | "vsel.32.mask64", "vec256 vec256 low32") => {
            ("vec256", run(mnemonic.trim_end_matches(".mask64")))
        }
        ("vbroadcast.bf16x8.to.bf16x32", "vec256 literal") => ("vec256", run("vextbcst.128")),
        ("vlt.u8x64", "vec256 vec256") => ("elpredicate", run("vlt.8")),
        ("add.rr", "er er") => scalar("er", word(&args[0]) + word(&args[1])),
        ("lt", "er er") => scalar("er", (word(&args[0]) < word(&args[1])).into()),
        ("mov.address-index", "er") => ("edj", args.concat()),
        ("mov.modifier", "er") => ("em", args.concat()),
        ("padda.modifier", "copied em") => scalar("ep", word(&args[0]) + word(&args[1])),
        ("vmov.accumulator512.to.vector512", "mbms") => ("vec256", args.concat()),
        ("vmov.vector512.to.accumulator512", "vec256") => ("mbms", args.concat()),
        _ => panic!("Loom has no {text} on {classes:?}"),
    }
}

fn interpret(case: &Case, text: &str) -> Vec<Vec<u8>> {
    let mut lines = text.lines().filter(|line| !line.starts_with("//")).map(str::trim);
    let header = lines.next().unwrap().split_once(&format!("@{}(", case.name)).unwrap().1;
    let (parameters, returns) = header.trim_end_matches(") asm {").split_once(") -> (").unwrap();
    let mut values = HashMap::new();
    let mut sources = case.sources.iter().map(|source| source.iter()).peekable();
    for (name, text) in parameters.split(", ").map(|it| it.split_once(": ").unwrap()) {
        let (class, size, units) = class(text);
        let held = (size * units / case.sources[0][0].len()).max(1);
        let registers = sources.peek_mut().into_iter().flat_map(|source| source.take(held));
        let mut bytes: Vec<u8> = registers.flatten().copied().collect();
        sources.next_if(|source| source.len() == 0);
        bytes.resize(size * units, 0xee);
        values.insert(name.to_owned(), (class, bytes));
    }
    for (name, text) in lines.clone().filter_map(|line| line.split_once(" = ")) {
        let value = instruction(text, &values);
        assert!(values.insert(name.to_owned(), value).is_none(), "{name} is defined twice");
    }
    let names = lines.find_map(|line| line.strip_prefix("return ")).unwrap().split(", ");
    let mut returned = names.zip(returns.split(", ")).flat_map(|(name, text)| {
        assert!(has_type(&values[name], text));
        values[name].1.chunks(if values[name].0 == "elpredicate" { 8 } else { 64 })
    });
    let is_accumulator = returns.contains("mbms");
    let result = |size: usize| {
        let padding = usize::from(is_accumulator && size == 3);
        let registers: Vec<_> = returned.by_ref().take(size + padding).collect();
        registers.into_iter().take(size).map(<[u8]>::to_vec)
    };
    case.question.registers_of_results().flat_map(result).collect()
}

/// Each buffer has this much of the address space.
const BUFFER_BYTES: i32 = 1 << 20;

/// The register class that a load or a store moves, and its place among the buffers.
fn access(
    form: &str,
    operands: &str,
    values: &HashMap<String, Value>,
) -> (&'static str, [usize; 2]) {
    let (pointer, offset) = operands.split_once(", ").unwrap();
    let (class, offset) = match (form, values[pointer].0) {
        ("acc", "ep") if offset == "0" => ("mbms", 0),
        ("512.i8x64.index", "ep") if values[offset].0 == "edj" => {
            ("vec256", word(&values[offset].1))
        }
        _ => panic!("Loom has no {form} on {operands}"),
    };
    let address = word(&values[pointer].1) + offset;
    assert_eq!(address % 64, 0);
    (class, [address / BUFFER_BYTES, address % BUFFER_BYTES / 64].map(|it| it as usize))
}

/// The values or arguments in `^block(%a: type, ...)`.
fn block_values(text: &str) -> impl Iterator<Item = &str> {
    let list = text.split(['(', ')']).nth(1).unwrap().split_terminator(", ");
    list.map(|value| value.strip_suffix(": reg<aie2p.er>").unwrap())
}

/// A jump back forgets what the loop defined, so that no value is used outside its scope.
fn interpret_loops(case: &Case, text: &str) -> Vec<Vec<u8>> {
    let lines = Vec::from_iter(text.lines().filter(|it| !it.starts_with("//")).map(str::trim));
    let block = |label: &str| {
        let label = label.split('(').next();
        lines.iter().position(|line| line.split(['(', ':']).next() == label).unwrap()
    };
    let (sources, arguments) = case.sources.split_at(case.question.sources().count());
    let mut buffers = sources.to_vec();
    buffers.extend(case.question.registers_of_results().map(|size| vec![Vec::new(); size]));
    let (mut values, mut scopes, mut at) = (HashMap::<String, Value>::new(), HashMap::new(), 1);
    let parameters = block_values(lines[0].split_once('@').unwrap().1).zip(arguments);
    values.extend(parameters.map(|(name, value)| (name.to_owned(), scalar("er", word(&value[0])))));
    while lines[at] != "return" {
        let (name, text) = lines[at].split_once(" = ").unwrap_or(("", lines[at]));
        let (mnemonic, rest) = text.split_once(' ').unwrap();
        let mut defined = Vec::new();
        match mnemonic.split_once('.').unwrap_or((mnemonic, "")) {
            ("low", "br") => {
                let (to, passed) = (block(rest), block_values(rest).map(|it| values[it].clone()));
                defined.extend(block_values(lines[to]).zip(passed));
                if to > at {
                    scopes.insert(to, values.clone());
                }
                (values, at) = (scopes[&to].clone(), to);
            }
            ("low", "cond_br") => {
                let words = Vec::from_iter(rest.split([',', ' ']).filter(|it| !it.is_empty()));
                at = block(words[if word(&values[words[0]].1) == 0 { 2 } else { 1 }]);
            }
            ("resource<native_pointer>", _) => {
                let index: i32 = rest.split([' ', ',']).nth(2).unwrap().parse().unwrap();
                defined.push((name, scalar("ep", index * BUFFER_BYTES)));
            }
            ("copy", _) => {
                defined.push((name, ("copied", values[rest.split(' ').next().unwrap()].1.clone())));
            }
            ("vlda", form) => {
                let (class, [buffer, register]) = access(form, rest, &values);
                defined.push((name, (class, buffers[buffer][register].clone())));
            }
            ("vst", form) => {
                let (value, address) = rest.split_once(", ").unwrap();
                let (class, [buffer, register]) = access(form, address, &values);
                assert_eq!(values[value].0, class);
                buffers[buffer][register] = values[value].1.clone();
            }
            _ => defined.push((name, instruction(text, &values))),
        }
        for (name, value) in defined {
            assert!(values.insert(name.to_owned(), value).is_none(), "{name} is defined twice");
        }
        at += 1;
    }
    buffers.split_off(sources.len()).concat()
}

#[test]
fn loops_run() {
    for case in super::loops::cases("aie2p", 50).iter().filter(|it| it.sources[0][0].len() == 64) {
        let text = case.text(Format::Loom);
        case.check(&interpret_loops(case, &text), &text);
    }
}

#[test]
fn random_programs_run() {
    for case in super::programs::cases_of("aie2p", 200, false)
        .into_iter()
        .chain(super::run_time::cases("aie2p", 5))
    {
        let text = case.text(Format::Loom);
        case.check(&interpret(&case, &text), &text);
    }
}

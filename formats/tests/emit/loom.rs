//! Reads Low IR back, checks its register classes, and runs it.

use std::collections::HashMap;

use lanewright_isa::{Format, Target};

use crate::programs::{Case, cases};
use crate::simulator::permute;

/// A register class, and the bytes of a value in it.
type Value = (&'static str, Vec<u8>);

/// The class that a type names, its bytes per unit, and its units.
fn class(text: &str) -> (&'static str, usize, usize) {
    let inner = text.trim_start_matches("reg<aie2p.").trim_end_matches('>');
    let (name, units) = inner.split_once(" x").unwrap_or((inner, "1"));
    let known = [("vec256", 32), ("mbms", 64), ("elpredicate", 8)];
    let (name, size) = known.into_iter().find(|known| known.0 == name).unwrap();
    (name, size, units.parse().unwrap())
}

fn has_type(value: &Value, text: &str) -> bool {
    let (name, size, units) = class(text);
    value.0 == name && value.1.len() == size * units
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
    let run = |mnemonic: &str| permute(Target::AIE2P, mnemonic, &args);
    let short = || (-1024..1024).contains(&rest.parse::<i32>().unwrap());
    match (mnemonic, classes.join(" ").as_str()) {
        ("mova.i32", "literal") if short() => ("er", args.concat()),
        ("mov.i32", "literal") if !short() => ("er", args.concat()),
        ("predicate.constant.low32", "literal") => ("low32", args.concat()),
        ("predicate.complete.zero.high32", "low32 literal") if args[1] == [0; 4] => {
            ("elpredicate", args.concat())
        }
        ("predicate.complete.constant.high32", "low32 literal") => ("elpredicate", args.concat()),
        ("vshuffle" | "vshift", "vec256 vec256 er")
        | ("vsel.8", "vec256 vec256 elpredicate")
        | ("vextbcst.8" | "vextbcst.16" | "vextbcst.32" | "vextbcst.64", "vec256 literal")
        | ("vbcst.8" | "vbcst.16" | "vbcst.32", "er") => ("vec256", run(mnemonic)),
        ("vsel.16.mask64" | "vsel.32.mask64", "vec256 vec256 low32") => {
            ("vec256", run(mnemonic.trim_end_matches(".mask64")))
        }
        ("vbroadcast.bf16x8.to.bf16x32", "vec256 literal") => ("vec256", run("vextbcst.128")),
        ("vlt.u8x64", "vec256 vec256") => ("elpredicate", run("vlt.8")),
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
    let mut registers = case.sources.iter().flatten();
    for (name, text) in parameters.split(", ").map(|it| it.split_once(": ").unwrap()) {
        let (class, size, units) = class(text);
        let held = (size * units / case.sources[0][0].len()).min(case.sources[0].len());
        let mut bytes: Vec<u8> = registers.by_ref().take(held).flatten().copied().collect();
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

#[test]
fn random_programs_run() {
    for case in cases("aie2p", 200) {
        let text = case.function().text(Format::Loom).unwrap();
        case.check(&interpret(&case, &text), &text);
    }
}

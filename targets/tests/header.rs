//! Writes the tables of `include/lanewright.hpp` from the instruction rows.
//! After a change to a target, run this test with `UPDATE_EXPECT=1`.

use std::collections::{BTreeMap, BTreeSet};

use lanewright_ir::{
    AnyOp, Carrier, Catalogue, Element, InstructionSet, Limits, Moves, Objective, Op, Problem,
    Profile, Target, Value as Register,
};
use serde_json::{Value, json};
use strum::VariantArray;

const HEADER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../include/lanewright.hpp");
const START: &str =
    "// The tables below are generated from the instruction rows.\n// clang-format off\n";
const END: &str = "// clang-format on\n";

/// Every target that has its own instructions or registers.
fn machines() -> Vec<Target> {
    let lengths = |target: Target| {
        [128, 256, 512]
            .into_iter()
            .filter_map(move |bits| target.choose(Some(bits), target.cpu()).ok())
    };
    let mut all = Vec::new();
    for machine in lanewright_targets::all().iter().copied().flat_map(lengths) {
        all.extend((!all.contains(&machine)).then_some(machine));
    }
    all
}

/// Such as `0-3,8,half`.
fn ranges(values: &BTreeSet<String>) -> String {
    let numbers =
        Vec::from_iter(BTreeSet::from_iter(values.iter().filter_map(|it| it.parse::<u64>().ok())));
    let run = |run: &[u64]| {
        if run.len() == 1 {
            run[0].to_string()
        } else {
            format!("{}-{}", run[0], run[run.len() - 1])
        }
    };
    let words = values.iter().filter(|it| it.parse::<u64>().is_err()).cloned();
    Vec::from_iter(numbers.chunk_by(|a, b| a + 1 == *b).map(run).chain(words)).join(",")
}

/// Such as `shift select:8,16`.
fn names(all: impl IntoIterator<Item = String>) -> String {
    let mut families: BTreeMap<(String, bool), BTreeSet<String>> = BTreeMap::new();
    for name in all {
        let (family, variant) = name
            .split_once(':')
            .map_or((&*name, None), |(family, variant)| (family, Some(variant.to_owned())));
        families.entry((family.to_owned(), variant.is_some())).or_default().extend(variant);
    }
    let word = |((family, _), variants): ((String, bool), BTreeSet<String>)| {
        if variants.is_empty() { family } else { format!("{family}:{}", ranges(&variants)) }
    };
    Vec::from_iter(families.into_iter().map(word)).join(" ")
}

/// A string literal, in pieces that keep lines short.
fn literal(text: &str) -> String {
    let pieces = Vec::from_iter(
        text.as_bytes().chunks(88).map(|piece| format!("\"{}\"", str::from_utf8(piece).unwrap())),
    );
    if pieces.is_empty() { "\"\"".to_owned() } else { pieces.join("\n     ") }
}

fn machine_line(target: Target) -> String {
    let elements =
        [Element::I1, Element::I32].into_iter().flat_map(|element| target.carriers(element));
    let profile = |&profile: &Profile| {
        let set = InstructionSet::new(target, profile, &[]).ok()?;
        Some(format!("{{\"{profile}\", {}}}", literal(&names(set.left_out().map(str::to_owned)))))
    };
    let cpus = target
        .cpu()
        .map_or_else(|| ["none"].into_iter().chain(target.cpus()).collect(), |cpu| vec![cpu]);
    format!(
        "    {{\"{target}\", \"{}\", \"{}\", {}, {}, {}, {}, \"{}\",\n     {},\n     {},\n     {{{}}}}},\n",
        target.relatives()[0],
        cpus.join(" "),
        target.bits(),
        target.choose(None, target.cpu()).is_ok_and(|usual| usual == target),
        target.model_version(),
        target.lane_bytes(Element::Index),
        Vec::from_iter(elements.map(Carrier::to_string)).join(" "),
        literal(&names(InstructionSet::full(target).names())),
        literal(&names(target.interface::<dyn Catalogue>().further_entries(target))),
        Vec::from_iter(Profile::VARIANTS.iter().filter_map(profile)).join(", "),
    )
}

/// What a sample's field stands for. A mask, a value or a table stands for all that the target takes.
fn values(target: Target, op: &Op, name: &str, value: &Value) -> String {
    let takes = |other: Value| {
        let mut written = json!(AnyOp::from(op));
        written[name] = other;
        target
            .interface::<dyn Catalogue>()
            .parse(target, written)
            .is_ok_and(|op| op.check(target).is_ok())
    };
    let widest = |spell: fn(u64) -> Value| {
        (0..64).map(|bits| u64::MAX >> bits).find(|&ones| takes(spell(ones))).unwrap()
    };
    match value {
        Value::Array(table) => {
            let entries = (0..256)
                .filter(|&entry| takes(json!(vec![entry; table.len()])))
                .map(|entry| entry.to_string());
            format!("[{}/{}", table.len(), ranges(&entries.collect()).replace(',', "/"))
        }
        _ if name == "mask" => format!("0-{}", widest(|ones| json!(format!("{ones:#x}")))),
        _ if name == "value" => format!("0-{}", widest(|ones| json!(ones))),
        _ => value.to_string().replace('"', ""),
    }
}

/// Columns by name, each with the values that it may have. Those of `COLUMNS` are not fields.
type Form = BTreeMap<String, BTreeSet<String>>;
const COLUMNS: [&str; 5] = [" machines", " ops", " signatures", " needs", " confirmed"];

fn form(machine: usize, target: Target, op: &Op, open: &mut BTreeMap<String, String>) -> Form {
    let initial = |carrier: &Carrier| carrier.to_string().remove(0);
    let signature = |count| {
        format!(
            "{}>{}",
            String::from_iter(op.operand_carriers(count).iter().map(initial)),
            initial(&op.result_carrier())
        )
    };
    let fields = op.fields();
    let need = |name: String| match name.split_once(':') {
        Some((family, variant)) => fields
            .iter()
            .find(|(field, value)| {
                *field
                    == match family {
                        "shuffle" => "mode",
                        "shift_align" => "step",
                        _ => "bits",
                    }
                    && *value == variant
            })
            .map_or(name.clone(), |(field, _)| format!("{family}:{field}")),
        None if name == op.name() => "op".to_owned(),
        None => name,
    };
    let mut circuit = lanewright_ir::Circuit::default();
    let result = circuit.push(op.clone(), vec![Register::Input(0); op.operand_carriers(2).len()]);
    circuit.outputs.push(result);
    let problem = Problem {
        instructions: InstructionSet::full(target),
        source_carrier: Carrier::Vector,
        result_carrier: Carrier::Vector,
        source_registers: 1,
        bytes: vec![lanewright_ir::Byte::Zero; target.register_bytes()],
        objective: Objective::Ops,
        limits: Limits::default(),
        longer: Vec::new(),
        run_time: None,
        vector_sources: Vec::new(),
    };
    let columns = [
        vec![machine.to_string()],
        vec![op.name().to_owned()],
        vec![Vec::from_iter(BTreeSet::from([1, 2, 3].map(signature))).join(" ")],
        vec![Vec::from_iter(op.needs().into_iter().map(need)).join(" ")],
        vec![
            target.interface::<dyn Moves>().unconfirmed(&problem, &circuit).is_empty().to_string(),
        ],
    ];
    let field = |(name, value): (&String, &Value)| {
        let key = format!(
            "{machine} {} {:?} {:?} {name} {}",
            op.name(),
            fields.get("bits"),
            fields.get("form"),
            if name == "mask" { "".into() } else { value.to_string() }
        );
        (
            name.clone(),
            vec![open.entry(key).or_insert_with(|| values(target, op, name, value)).clone()],
        )
    };
    let all = COLUMNS.map(str::to_owned).into_iter().zip(columns).chain(fields.iter().map(field));
    all.map(|(name, values)| (name, values.into_iter().collect())).collect()
}

/// Joins the forms that differ in that column alone.
fn merged(forms: Vec<Form>, column: &str) -> Vec<Form> {
    let mut joined: BTreeMap<(Form, bool), BTreeSet<String>> = BTreeMap::new();
    for mut form in forms {
        let values = form.remove(column);
        joined.entry((form, values.is_some())).or_default().extend(values.into_iter().flatten());
    }
    let whole = |((mut form, has_it), values): ((Form, bool), _)| {
        form.extend(has_it.then_some((column.to_owned(), values)));
        form
    };
    joined.into_iter().map(whole).collect()
}

fn form_line(mut form: Form) -> String {
    let [machines, ops, signatures, needs, confirmed] =
        COLUMNS.map(|column| Vec::from_iter(form.remove(column).unwrap()));
    let machines: u64 = machines.iter().map(|number| 1 << number.parse::<u32>().unwrap()).sum();
    let fields =
        Vec::from_iter(form.iter().map(|(name, values)| format!("{name}={}", ranges(values))))
            .join(" ");
    let [ops, fields] = [ops.join(" "), fields].map(|text| literal(&text));
    format!(
        "    {{{machines:#x}, {ops}, \"{}\", {fields}, \"{}\", {}}},\n",
        signatures[0], needs[0], confirmed[0]
    )
}

#[test]
fn the_headers_tables_are_those_of_the_rows() {
    let (machines, mut forms, mut open) = (machines(), Vec::new(), BTreeMap::new());
    for (number, &target) in machines.iter().enumerate() {
        let samples = target
            .interface::<dyn Catalogue>()
            .samples(target)
            .into_iter()
            .filter(|op| !op.is_run_time());
        let mut own = Vec::from_iter(samples.map(|op| form(number, target, &op, &mut open)));
        let mut columns = Vec::from_iter(BTreeSet::from_iter(
            own.iter().flat_map(Form::keys).filter(|it| !it.starts_with(' ')).cloned(),
        ));
        // A width decides the ranges of the other fields, so it is joined last.
        columns.sort_by_key(|column| column == "bits");
        for column in columns {
            own = merged(own, &column);
        }
        forms.extend(own);
    }
    let forms = merged(merged(forms, " machines"), " ops");
    let tables = format!(
        "inline const std::vector<Target> &targets() {{\n  static const std::vector<Target> all = {{\n{}  }};\n  return all;\n}}\n\n\
         inline const std::vector<Form> &forms() {{\n  static const std::vector<Form> all = {{\n{}  }};\n  return all;\n}}\n",
        String::from_iter(machines.iter().copied().map(machine_line)),
        String::from_iter(forms.into_iter().map(form_line)),
    );
    let header = std::fs::read_to_string(HEADER).unwrap();
    let (before, rest) = header.split_once(START).unwrap();
    expect_test::expect_file![HEADER]
        .assert_eq(&[before, START, &tables, END, rest.split_once(END).unwrap().1].concat());
}

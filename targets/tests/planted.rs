//! Random programs on any target, and the questions that they answer.

use std::collections::BTreeMap;

use lanewright_ir::{
    AnyOp, Byte, Carrier, Catalogue, Circuit, Element, InstructionSet, Label, Lane, Limits,
    Objective, Op, Problem, Question, Spans, Target, Value,
};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::json;

/// The samples that take and give vectors, with no run-time operand.
pub fn vector_instructions(target: Target) -> Vec<Op> {
    let mut all = target.interface::<dyn Catalogue>().samples(target);
    all.retain(|op| {
        !op.is_run_time()
            && op.result_carrier() == Carrier::Vector
            && op.operand_carriers(2).iter().all(|&it| it == Carrier::Vector)
    });
    all
}

/// Instructions that differ only in their numbers, side by side.
pub fn by_kind(ops: Vec<Op>) -> Vec<Vec<Op>> {
    let mut kinds: BTreeMap<String, Vec<Op>> = BTreeMap::new();
    for op in ops {
        let fields = op.fields();
        kinds
            .entry(format!(
                "{} {:?} {:?}",
                op.name(),
                fields.get("bits"),
                Vec::from_iter(fields.keys())
            ))
            .or_default()
            .push(op);
    }
    kinds.into_values().collect()
}

/// The instruction with its table shuffled and its mask thinned, if it stays valid.
pub fn varied(target: Target, op: &Op, rng: &mut impl Rng) -> Op {
    let mut written = json!(AnyOp::from(op));
    for (name, value) in written.as_object_mut().unwrap() {
        if let Some(table) = value.as_array_mut() {
            table.shuffle(rng);
        } else if name == "mask" {
            *value = json!(format!(
                "{:#x}",
                u64::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap()
                    & rng.random::<u64>()
            ));
        }
    }
    let changed = target.interface::<dyn Catalogue>().parse(target, written).unwrap();
    if changed.check(target).is_ok() { changed } else { op.clone() }
}

/// A circuit with no outputs, whose steps mostly read recent values.
pub fn random_steps(
    target: Target,
    kinds: &[Vec<Op>],
    sources: usize,
    steps: usize,
    rng: &mut impl Rng,
) -> Circuit {
    let (mut circuit, mut values) =
        (Circuit::default(), Vec::from_iter((0..sources).map(Value::Input)));
    for _ in 0..steps {
        let op = varied(target, kinds.choose(rng).unwrap().choose(rng).unwrap(), rng);
        let operand =
            |_| *values[if rng.random() { values.len() - 1 } else { 0 }..].choose(rng).unwrap();
        let args = Vec::from_iter(op.operand_carriers(2).iter().map(operand));
        values.push(circuit.push(op, args));
    }
    circuit
}

/// Asks for those bytes of whole source registers.
pub fn asking(
    set: &InstructionSet,
    objective: Objective,
    sources: usize,
    bytes: impl IntoIterator<Item = Byte>,
) -> Question {
    let pattern = Problem {
        instructions: set.clone(),
        source_carrier: Carrier::Vector,
        result_carrier: Carrier::Vector,
        source_registers: 1,
        bytes: Vec::new(),
        objective,
        limits: Limits::default(),
        longer: Vec::new(),
        run_time: None,
        vector_sources: Vec::new(),
    };
    let lane = |byte| match byte {
        Byte::Source(index) => Lane::Source(index),
        Byte::Zero => Lane::Zero,
        Byte::Any => Lane::Any,
    };
    Question::of_masks(
        &pattern,
        Element::I8,
        Spans::equal(sources, set.target().register_bytes()),
        vec![bytes.into_iter().map(lane).collect()],
    )
}

/// Asks for all that is known of what the circuit does to that many sources.
pub fn planted(
    target: Target,
    objective: Objective,
    sources: usize,
    circuit: &Circuit,
) -> Question {
    let labels = Vec::from_iter((0..(sources * target.register_bytes()) as u32).map(Label::Source));
    let values = circuit.run(target, &labels, &[]);
    let bytes =
        circuit.outputs.iter().flat_map(|output| &values[output.number(sources)]).map(|label| {
            match *label {
                Label::Source(index) => Byte::Source(index),
                Label::Constant(0) => Byte::Zero,
                _ => Byte::Any,
            }
        });
    asking(&InstructionSet::full(target), objective, sources, bytes)
}

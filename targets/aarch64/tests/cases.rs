//! Circuits to run, each with the request that the model says it answers.

use lanewright_ir::{Carrier, Circuit, Op, Pick, Question, Repertoire, Target, Value};
use lanewright_request::from_json;
use lanewright_targets::aarch64::NEON;
use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::json;

pub struct Case {
    /// What the code is emitted for.
    pub asked: Question,
    /// The same at the vector length that it runs at.
    pub question: Question,
    /// In canonical terms.
    pub circuit: Circuit,
}

fn question(
    target: Target,
    element: &str,
    sources: usize,
    mask: &[i64],
    without: &[&str],
    objective: &str,
) -> Question {
    let request = json!({
        "target": target.name(), "vector_bits": target.vector_bits(), "cpu": target.cpu(), "element": element,
        "source_lanes": target.register_bytes() / target.lane_bytes(element.parse().unwrap()),
        "sources": sources, "mask": mask, "without": without, "objective": objective,
    });
    Question::try_from(&from_json(request.to_string().as_bytes()).unwrap()).unwrap()
}

fn bytes_of(carrier: Carrier) -> &'static str {
    if carrier == Carrier::Predicate { "i1" } else { "i8" }
}

fn repertoire(target: Target, carrier: Carrier) -> Repertoire {
    question(target, bytes_of(carrier), 1, &[0], &[], "ops").problem().repertoire()
}

/// Asks for whatever the circuit does to that many sources.
fn planted(
    target: Target,
    carrier: Carrier,
    sources: usize,
    circuit: &Circuit,
    objective: &str,
) -> Case {
    let width = target.register_bytes();
    let label = |values: &[Vec<i64>], value: Value, byte: usize| match value {
        Value::Input(input) => (input * width + byte) as i64,
        Value::Node(node) => values[node][byte],
    };
    let mut values = Vec::new();
    for node in &circuit.nodes {
        let picked = |pick| match pick {
            Pick::Operand { operand, byte } => {
                label(&values, node.args[usize::from(operand)], byte.into())
            }
            _ => -2,
        };
        let bytes =
            node.op.picks(target, node.args.len()).unwrap().into_iter().map(picked).collect();
        values.push(bytes);
    }
    let bytes = circuit.outputs.iter().flat_map(|&value| (0..width).map(move |byte| (value, byte)));
    let mask: Vec<i64> = bytes.map(|(value, byte)| label(&values, value, byte)).collect();
    let question = question(target, bytes_of(carrier), sources, &mask, &[], objective);
    let number =
        |input| question.source_map().iter().position(|at| at.source == input).unwrap_or(0);
    Case { circuit: circuit.with_inputs(number), asked: question.clone(), question }
}

/// Lookups of every size, lane width and form; selects with and without a pattern; and zero.
fn with_random_constants(target: Target, repertoire: &Repertoire, rng: &mut impl Rng) -> Vec<Op> {
    let (set, width) = (lanewright_ir::InstructionSet::full(target), target.register_bytes());
    let mut ops = vec![repertoire.zero.clone().unwrap()];
    let masks = [
        rng.random(),
        0x5555 * 0x0001_0001_0001_0001,
        !(0x0303 * 0x0001_0001_0001_0001),
        0xfff,
        !0xf,
    ];
    ops.extend(masks.map(|mask: u64| repertoire.select(!mask, mask).unwrap()));
    for (merging, most) in
        [(false, repertoire.lookup_registers), (true, repertoire.merging_lookup_registers)]
    {
        for (tables, (size, bytes)) in (1..=most).flat_map(|n| {
            [(1, width), (1, 8), (2, width), (4, width), (8, width)].map(|shape| (n, shape))
        }) {
            let lane = |_| {
                let start = rng.random_range(0..=tables * width / size) * size;
                (start..start + size)
                    .map(move |byte| Some(if byte < tables * width { byte as u8 } else { 255 }))
            };
            let indices: Vec<_> = (0..bytes / size).flat_map(lane).collect();
            ops.push(set.lookup(tables, merging, &indices).unwrap());
        }
    }
    ops
}

/// Each result of each case is one instruction on the sources.
pub fn every_instruction(target: Target, carrier: Carrier, rng: &mut impl Rng) -> Vec<Case> {
    let repertoire = repertoire(target, carrier);
    let mut ops = with_random_constants(target, &repertoire, rng);
    ops.extend(repertoire.moves.into_iter().map(|known| known.op));
    let sources = if carrier == Carrier::Predicate { 4 } else { 5 };
    let case = |ops: &[Op]| {
        let mut circuit = Circuit::default();
        for op in ops {
            let first = rng.random_range(0..sources);
            let args =
                (0..op.operand_carriers(0).len()).map(|arg| Value::Input((first + arg) % sources));
            let result = circuit.push(op.clone(), args.collect::<Vec<_>>());
            circuit.outputs.push(result);
        }
        planted(target, carrier, sources, &circuit, "ops")
    };
    ops.chunks(if carrier == Carrier::Predicate { 4 } else { 8 }).map(case).collect()
}

/// Any graph at all: shared and dead values, repeated results, and too many sources for registers.
pub fn random_program(target: Target, carrier: Carrier, rng: &mut impl Rng) -> Case {
    let (sources, longest) =
        (rng.random_range(1..=9), if carrier == Carrier::Predicate { 8 } else { 20 });
    let mut circuit = random_steps(target, carrier, sources, rng.random_range(0..longest), rng);
    let inputs = (0..sources.min(8)).map(|input| Value::Input(sources - 1 - input));
    let values = Vec::from_iter(inputs.chain((0..circuit.nodes.len()).map(Value::Node)));
    let recent = &values[circuit.nodes.len() / 2..];
    circuit.outputs = (0..rng.random_range(1..=8)).map(|_| *recent.choose(rng).unwrap()).collect();
    planted(target, carrier, sources, &circuit, ["ops", "bytes"].choose(rng).unwrap())
}

/// A few steps, of which the last one or two are the results.
pub fn short_program(
    target: Target,
    carrier: Carrier,
    objective: &str,
    rng: &mut impl Rng,
) -> Case {
    let (sources, steps) = (rng.random_range(1..=4), rng.random_range(1..=3));
    let mut circuit = random_steps(target, carrier, sources, steps, rng);
    circuit.outputs = (0..steps).rev().take(rng.random_range(1..=2)).map(Value::Node).collect();
    planted(target, carrier, sources, &circuit, objective)
}

fn random_steps(
    target: Target,
    carrier: Carrier,
    sources: usize,
    steps: usize,
    rng: &mut impl Rng,
) -> Circuit {
    let repertoire = repertoire(target, carrier);
    let special = with_random_constants(target, &repertoire, rng);
    let mut values: Vec<Value> =
        (0..sources.min(8)).map(|input| Value::Input(sources - 1 - input)).collect();
    let mut circuit = Circuit::default();
    for _ in 0..steps {
        let op = if rng.random_bool(0.3) {
            special.choose(rng).unwrap()
        } else {
            &repertoire.moves.choose(rng).unwrap().op
        };
        let args: Vec<_> =
            op.operand_carriers(0).iter().map(|_| *values.choose(rng).unwrap()).collect();
        values.push(circuit.push(op.clone(), args));
    }
    circuit
}

/// NEON selects among sources, zeros and each other, by a few masks that `movi` can make.
pub fn immediate_selects(rng: &mut impl Rng) -> Case {
    let repertoire = repertoire(NEON, Carrier::Vector);
    let masks = [0x101, 0x101, 1].map(|halves| (0xff * halves, rng.random_range(0..256) * halves));
    let mut circuit = Circuit::default();
    let zero = circuit.push(repertoire.zero.clone().unwrap(), []);
    let mut values = vec![zero, Value::Input(0), Value::Input(1)];
    for _ in 0..rng.random_range(1..6) {
        let &(cared, mask) = masks.choose(rng).unwrap();
        let args = [(); 2].map(|()| *values.choose(rng).unwrap());
        values.push(circuit.push(repertoire.select(cared ^ mask, mask).unwrap(), args));
    }
    circuit.outputs = values.into_iter().rev().take(rng.random_range(1..=4)).collect();
    planted(NEON, Carrier::Vector, 2, &circuit, "bytes")
}

/// They use every element type's signature, and fill the register file.
pub fn baselines(target: Target, carrier: Carrier, rng: &mut impl Rng) -> Vec<Case> {
    let shapes: &[(&str, usize, usize, &[&str])] = match carrier {
        Carrier::Predicate => &[("i1", 1, 1, &[]), ("i1", 4, 4, &[]), ("i1", 8, 8, &[])],
        _ => &[
            ("i8", 8, 8, &[]),
            ("f16", 2, 1, &[]),
            ("bf16", 1, 2, &[]),
            ("f32", 3, 3, &[]),
            ("f64", 8, 8, &["tbl"]),
            ("i32", 600, 1, &["tbl"]),
        ],
    };
    let case = |&(element, sources, results, without): &(&str, usize, usize, &[&str])| {
        let each = target.register_bytes() / target.lane_bytes(element.parse().unwrap());
        let lanes = (sources * each) as i64;
        let first = lanes - (sources.min(8) * each) as i64;
        let lane = |_| {
            Some(rng.random_range(first - 2..lanes))
                .map(|at| if at < first { at - first } else { at })
        };
        let mask: Vec<i64> = (0..results * each).filter_map(lane).collect();
        let question = question(target, element, sources, &mask, without, "ops");
        Case { circuit: question.baseline(), asked: question.clone(), question }
    };
    shapes.iter().map(case).collect()
}

/// The same code at whichever length `target` has.
pub fn scalable(target: Target) -> Vec<Case> {
    let requests = [
        json!({"element": "i8", "source_lanes": 16, "shape": "reverse(src0)"}),
        json!({"element": "i16", "source_lanes": 32, "shape": "zext(reverse(deinterleave(src0, 4, 1)), 4)"}),
        json!({"element": "f32", "source_lanes": 4, "sources": 3, "shape": "interleave(src2, src0, src1)"}),
        json!({"element": "i1", "source_lanes": 16, "shape": "rotate(src0, 3)"}),
    ];
    let case = |mut request: serde_json::Value| {
        (request["target"], request["scalable"]) = (json!("sve"), json!(true));
        let asked =
            Question::try_from(&from_json(request.to_string().as_bytes()).unwrap()).unwrap();
        let here = asked.longer().iter().find(|longer| longer.target() == target).unwrap_or(&asked);
        Case { circuit: asked.baseline(), question: here.clone(), asked }
    };
    requests.map(case).into()
}

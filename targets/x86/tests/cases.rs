//! Functions to run, each with its inputs and the results to expect.

use lanewright_ir::{
    Byte, Circuit, InstructionSet, Lane, Loops, Objective, Question, Target, Value,
};
use lanewright_request::Request;
use lanewright_smt::Definitions;
use lanewright_smt::bits::{Ast, BV, join, lanes};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::planted::{asking, by_kind, random_steps, varied, vector_instructions};

pub struct Case {
    pub question: Question,
    pub loops: Option<Loops>,
    /// One, or in loop form one for each nest.
    pub circuits: Vec<Circuit>,
    pub arguments: Vec<i32>,
    /// Whole registers, end to end.
    pub sources: Vec<u8>,
    pub results: Vec<Option<u8>>,
}

/// Many are zero or all ones, so that packs both fit and saturate.
fn random_bytes(count: usize, rng: &mut impl Rng) -> Vec<u8> {
    (0..count)
        .map(|_| [0, 0xff, rng.random(), rng.random(), rng.random()][rng.random_range(0..5)])
        .collect()
}

/// Runs the circuit by Z3's definitions. Its question only gives it a signature.
fn defined(target: Target, sources: usize, circuit: Circuit, rng: &mut impl Rng) -> Case {
    let width = target.register_bytes();
    let data = random_bytes(sources * width, rng);
    let register = |bytes: &[u8]| {
        join(&Vec::from_iter(bytes.iter().map(|&byte| BV::from_u64(byte.into(), 8)))).simplify()
    };
    let mut values = Vec::from_iter(data.chunks(width).map(register));
    for node in &circuit.nodes {
        let args = Vec::from_iter(node.args.iter().map(|arg| values[arg.number(sources)].clone()));
        values.push(
            target
                .interface::<dyn Definitions>()
                .define(&node.op, &args, 0, target)
                .unwrap()
                .simplify(),
        );
    }
    let words =
        circuit.outputs.iter().flat_map(|output| lanes(&values[output.number(sources)], 64));
    let results =
        words.flat_map(|word| word.simplify().as_u64().unwrap().to_le_bytes()).map(Some).collect();
    let bytes =
        (0..circuit.outputs.len() * width).map(|at| Byte::Source((at % sources * width) as u32));
    let question = asking(&InstructionSet::full(target), Objective::Ops, sources, bytes);
    Case {
        question,
        loops: None,
        circuits: vec![circuit],
        arguments: Vec::new(),
        sources: data,
        results,
    }
}

/// Two of each kind, each a result of its own.
pub fn every_instruction(target: Target) -> Vec<Case> {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let kinds = by_kind(vector_instructions(target));
    let ops = Vec::from_iter(
        kinds
            .iter()
            .flat_map(|kind| [kind; 2])
            .map(|kind| varied(target, kind.choose(rng).unwrap(), rng)),
    );
    let case = |ops: &[lanewright_ir::Op]| {
        let mut circuit = Circuit::default();
        for op in ops {
            let first = rng.random_range(0..3);
            let result = circuit.push(
                op.clone(),
                Vec::from_iter(
                    (0..op.operand_carriers(0).len()).map(|arg| Value::Input((first + arg) % 3)),
                ),
            );
            circuit.outputs.push(result);
        }
        defined(target, 3, circuit, rng)
    };
    ops.chunks(8).map(case).collect()
}

/// Any graph at all: dead and shared values, repeated results, and more values than registers.
pub fn random_programs(target: Target, count: usize) -> Vec<Case> {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let kinds = by_kind(vector_instructions(target));
    let case = |at: usize| {
        let (sources, steps) = (
            rng.random_range(1..=10),
            if at.is_multiple_of(20) { 160 } else { rng.random_range(0..16) },
        );
        let mut circuit = random_steps(target, &kinds, sources, steps, rng);
        let values =
            Vec::from_iter((0..sources).map(Value::Input).chain((0..steps).map(Value::Node)));
        circuit.outputs =
            (0..rng.random_range(1..=9)).map(|_| *values.choose(rng).unwrap()).collect();
        defined(target, sources, circuit, rng)
    };
    (0..count).map(case).collect()
}

pub fn run_time(target: Target, each: usize) -> Vec<Case> {
    let case = |call: crate::run_time_cases::Call| {
        let results = match call.question.sources().carrier == lanewright_ir::Carrier::Vector {
            true => call.results.concat(),
            false => call
                .results
                .concat()
                .chunks(8)
                .map(|lanes| lanes.iter().rev().try_fold(0, |high, &lane| Some(high << 1 | lane?)))
                .collect(),
        };
        let sources = call.packed_sources().flatten().collect();
        let (loops, circuits) = call.loops.unzip();
        Case {
            question: call.question,
            loops,
            circuits: circuits.unwrap_or(vec![call.circuit]),
            arguments: call.arguments,
            sources,
            results,
        }
    };
    let looped = crate::run_time_cases::looped_calls(target, each.min(2), true);
    crate::run_time_cases::calls(target, each).into_iter().chain(looped).map(case).collect()
}

pub fn loops(target: Target) -> Vec<Case> {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let woven = Vec::from_iter((0..11).map(|source| format!("src{source}"))).join(", ");
    let requests = [
        json!({"element": "i8", "source_lanes": 1001, "shape": "reverse(src0)"}),
        json!({"element": "f32", "source_lanes": 1536, "shape": "transpose(src0, 32, 48)"}),
        json!({"element": "i8", "source_lanes": 768, "results": ["deinterleave(src0, 3, 0)", "deinterleave(src0, 3, 2)"]}),
        // Its pointers and its arguments overflow onto the stack.
        json!({"element": "i64", "source_lanes": 32, "sources": 11, "shape": format!("interleave({woven})")}),
    ];
    let case = |request| {
        let request = Request::from_json(&crate::for_target(target, request).to_string()).unwrap();
        let (question, loops) =
            (Question::try_from(&request).unwrap(), Loops::try_from(&request).unwrap());
        let (width, size) = (target.register_bytes(), target.lane_bytes(question.element()));
        let sources = random_bytes(question.sources().registers.total() * width, rng);
        let mut results = Vec::new();
        for mask in question.masks() {
            for lane in mask {
                let Lane::Source(index) = *lane else { unreachable!() };
                let (source, lane) = question.source_lanes().locate(index as usize);
                results.extend(
                    sources[question.sources().registers.start(source) * width + lane * size..]
                        [..size]
                        .iter()
                        .copied()
                        .map(Some),
                );
            }
            results.resize(results.len().next_multiple_of(width), None);
        }
        let circuits = loops.nests().iter().map(|nest| nest.body.baseline()).collect();
        Case { question, loops: Some(loops), circuits, arguments: Vec::new(), sources, results }
    };
    requests.map(case).into()
}

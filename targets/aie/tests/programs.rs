//! Random programs over every op and carrier, with data to run them on and the results to expect.

use lanewright_codegen::{Function, LoopFunction};
use lanewright_ir::Operation;
use lanewright_ir::{
    Carrier, Circuit, Cost, Format, Loops, Node, Pick, Question, SelectMask, Target, Value,
};
use lanewright_targets::aie::{Instruction, shuffle_modes};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::question;

/// A register as it lies in memory: 64 bytes, or 8 for a predicate.
pub type Register = Vec<u8>;
/// A register's 64 lanes. `None` is a lane that the program leaves undefined.
pub type Lanes = Vec<Option<u8>>;

pub struct Case {
    pub name: String,
    pub question: Question,
    pub circuit: Circuit,
    /// The same question in loop form, and its bodies, which then stand in for `circuit`.
    pub loops: Option<(Loops, Vec<Circuit>)>,
    /// The registers of each source.
    pub sources: Vec<Vec<Register>>,
    /// The results, if they are known without running the circuit.
    pub wanted: Option<Vec<Lanes>>,
}

pub fn cases(target: &str, count: u64) -> Vec<Case> {
    cases_of(target, count, true)
}

pub fn cases_of(target: &str, count: u64, is_v2_too: bool) -> Vec<Case> {
    let case = |seed| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let question =
            random_question(rng, target, if seed % 3 == 2 && is_v2_too { "v2" } else { "v1" });
        let circuit = random_circuit(rng, &question);
        Case::new(format!("case{seed}"), question, circuit)
    };
    (0..count).map(case).collect()
}

impl Case {
    pub fn new(name: String, question: Question, circuit: Circuit) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(circuit.ops().into());
        let shape = question.sources();
        let size = if shape.carrier == Carrier::Predicate { 8 } else { 64 };
        let mut byte = || if rng.random_bool(0.1) { 0 } else { rng.random() };
        let mut register = || (0..size).map(|_| byte()).collect();
        let source = |registers| (0..registers).map(|_| register()).collect();
        let sources = shape.registers.lengths().map(source).collect();
        Self { name, question, circuit, loops: None, sources, wanted: None }
    }

    pub fn function(&self) -> Function<'_> {
        Function::new(&self.name, &self.question, &self.circuit, 0).unwrap()
    }

    fn loop_function(&self) -> Option<LoopFunction<'_>> {
        let (loops, bodies) = self.loops.as_ref()?;
        Some(LoopFunction::new(&self.name, loops, &Vec::from_iter(bodies), 0).unwrap())
    }

    pub fn text(&self, format: Format) -> String {
        self.loop_function()
            .map_or_else(|| self.function().text(format), |it| it.text(format))
            .unwrap()
    }

    pub fn cost(&self) -> Cost {
        self.loop_function().map_or_else(|| self.function().cost, |it| it.cost)
    }

    /// Compares the result's registers with what the program's definition gives.
    pub fn check(&self, results: &[Register], text: &str) {
        let wanted = match (&self.wanted, &self.loops) {
            (Some(wanted), _) => wanted.clone(),
            (_, None) => outputs(&self.question, &self.circuit, &self.sources),
            (_, Some((loops, bodies))) => super::loops::outputs(loops, bodies, &self.sources),
        };
        assert_eq!(results.len(), wanted.len(), "{text}");
        for (register, (got, wanted)) in results.iter().zip(wanted).enumerate() {
            let got = lanes(got);
            let agrees = (0..64).all(|lane| wanted[lane].is_none_or(|byte| byte == got[lane]));
            assert!(agrees, "{} register {register}: {got:?} is not {wanted:?}\n{text}", self.name);
        }
    }
}

pub fn outputs(question: &Question, circuit: &Circuit, sources: &[Vec<Register>]) -> Vec<Lanes> {
    let mut nodes: Vec<Lanes> = Vec::new();
    let value = |nodes: &[Lanes], value: &Value| match *value {
        Value::Input(input) => {
            let at = question.source_map()[input];
            lanes(&sources[at.source][at.register]).into_iter().map(Some).collect()
        }
        Value::Node(node) => nodes[node].clone(),
    };
    for node in &circuit.nodes {
        let args: Vec<Lanes> = node.args.iter().map(|arg| value(&nodes, arg)).collect();
        nodes.push(evaluate(question.target(), node, &args));
    }
    circuit.outputs.iter().map(|output| value(&nodes, output)).collect()
}

fn lanes(register: &[u8]) -> Vec<u8> {
    match register.len() {
        8 => (0..64).map(|lane| register[lane / 8] >> (lane % 8) & 1).collect(),
        _ => register.to_vec(),
    }
}

fn evaluate(target: Target, node: &Node, args: &[Lanes]) -> Lanes {
    let picks = node.op.picks(target, args.len());
    let lane = |at: usize| match (node.op.get(), picks.as_ref().map(|picks| picks[at])) {
        (_, Some(Pick::Operand { operand, byte })) => args[operand as usize][byte as usize],
        (_, Some(Pick::Constant(value))) => Some(value),
        (&Instruction::Unpack { half, .. }, None) => {
            Some(args[0][32 * half as usize + at / 2]? >> (at % 2 * 4) & 15)
        }
        (&Instruction::WordOr { word }, _) if at / 32 == usize::from(word) => {
            Some(args[args.len() - 2][at]? | args[args.len() - 1][at]?)
        }
        (Instruction::WordOr { .. }, _) if args.len() == 3 => args[0][at],
        (Instruction::SelectBy {}, _) => args[usize::from(args[2][at]?)][at],
        (Instruction::LessThan {}, _) => Some((args[0][at]? < args[1][at]?).into()),
        (Instruction::IsZero {}, _) => Some((args[0][at]? == 0).into()),
        _ => None,
    };
    (0..64).map(lane).collect()
}

/// Only its signature matters: the circuit need not compute its mask.
fn random_question(rng: &mut ChaCha8Rng, target: &str, profile: &str) -> Question {
    let elements = [
        ("i1", 64),
        ("i1", 64),
        ("i8", 64),
        ("f8E4M3", 64),
        ("i16", 32),
        ("bf16", 32),
        ("f16", 32),
        ("i32", 16),
        ("f32", 16),
        ("index", 16),
        ("i64", 8),
        ("f64", 8),
    ];
    let &(element, per_register) = elements.choose(rng).unwrap();
    let mut carrier = || match per_register {
        _ if element == "i1" => "predicate",
        8 | 16 if rng.random() => "accumulator",
        _ => "vector",
    };
    let (carrier, result_carrier) = (carrier(), carrier());
    let sizes = [1, 1, 1, 2, 2, 3, 4, 8];
    let sources = Vec::from_iter((0..rng.random_range(1..=3)).map(|_| *sizes.choose(rng).unwrap()));
    let mut read: Vec<usize> = (0..sources.iter().sum()).collect();
    let sources = Vec::from_iter(sources.iter().map(|size| json!({"lanes": size * per_register})));
    read.shuffle(rng);
    read.truncate(rng.random_range(2..=8));
    let count = *[1, 1, 2, 3].choose(rng).unwrap();
    let mut result = || {
        let registers = (*sizes.choose(rng).unwrap()).min(8 / count);
        (0..registers * per_register).map(|at| read[at % read.len()] * per_register).collect()
    };
    let results: Vec<Vec<usize>> = (0..count).map(|_| result()).collect();
    let mut request = json!({
        "target": target, "element": element, "carrier": carrier, "result_carrier": result_carrier,
        "sources": sources, "results": results, "profile": profile,
    });
    if rng.random_bool(0.2) {
        request["max_scalar_registers"] = json!(rng.random_range(2..8));
    }
    question(request)
}

fn random_word(rng: &mut ChaCha8Rng) -> u32 {
    let edges = [0, 3, 1023, 1024, -1, -1024, -1025, 0x5555_5555, i32::MIN];
    if rng.random_bool(0.7) { edges.choose(rng).unwrap().cast_unsigned() } else { rng.random() }
}

fn random_op(rng: &mut ChaCha8Rng, target: Target) -> Instruction {
    let (bits, wide) = (8 << rng.random_range(0..3), 8u8 << rng.random_range(0..5));
    let lane = rng.random_range(0..512 / u16::from(wide)) as u8;
    let mode = shuffle_modes(target).choose(rng).unwrap().number;
    let words = u64::from(random_word(rng)) << 32 | u64::from(random_word(rng));
    let (word, narrow) = (rng.random_range(0..2), wide.min(64));
    match rng.random_range(0..26) {
        18 | 19 => Instruction::Unpack { bits: 4 << rng.random_range(0..2), half: word },
        20 => Instruction::PushZero { bits: narrow, up: rng.random() },
        21 => Instruction::InsertZero { bits: narrow, lane },
        22 => Instruction::WordShift {
            word,
            from: rng.random_range(0..2),
            by: rng.random_range(-31..32),
        },
        23 => Instruction::WordAnd { word, mask: SelectMask(words >> 32) },
        24 => Instruction::WordOr { word },
        25 => Instruction::ShiftAlign {
            step: rng.random_range(1..=4),
            bytes: rng.random_range(32..64),
        },
        0..3 => Instruction::Shuffle { mode, into: None },
        3 => Instruction::Shuffle { mode, into: Some(Carrier::Accumulator) },
        4 => Instruction::Shift { bytes: rng.random_range(1..64) },
        5 => Instruction::ShiftAlign { step: 3, bytes: rng.random_range(16..64) },
        6..10 => Instruction::Select {
            bits,
            mask: SelectMask(words & u64::MAX >> (64 - 512 / bits as u32)),
        },
        10 => Instruction::Broadcast { bits: wide, lane },
        11 => Instruction::BroadcastShuffle { bits: wide, lane, mode },
        12 => Instruction::Splat { bits, value: words as u32 & u32::MAX >> (32 - bits) },
        13 => Instruction::SelectBy {},
        14 => Instruction::LessThan {},
        15 => Instruction::IsZero {},
        16 => Instruction::ToVector {},
        _ => Instruction::ToAccumulator {},
    }
}

struct Builder<'a> {
    question: &'a Question,
    circuit: Circuit,
    /// Every value, and whether anything reads it.
    values: Vec<(Value, bool)>,
}

impl Builder<'_> {
    fn push(&mut self, op: Instruction, args: &[Value]) -> Value {
        let value = self.circuit.push(op, args);
        self.values.push((value, false));
        value
    }

    fn carrier(&self, value: Value) -> Carrier {
        self.question.problem().carrier_of(&self.circuit, value)
    }

    fn converted(&mut self, value: Value, to: Carrier) -> Value {
        self.values.iter_mut().find(|(known, _)| *known == value).unwrap().1 = true;
        let splat = |value| Instruction::Splat { bits: 8, value };
        let next = match (self.carrier(value), to) {
            (from, _) if from == to => return value,
            (Carrier::Accumulator, _) => self.push(Instruction::ToVector {}, &[value]),
            (Carrier::Predicate, _) => {
                let [clear, set] = [0x21, 0x9c].map(|byte| self.circuit.push(splat(byte), []));
                self.push(Instruction::SelectBy {}, &[clear, set, value])
            }
            (_, Carrier::Accumulator) => self.push(Instruction::ToAccumulator {}, &[value]),
            _ => {
                let middle = self.circuit.push(splat(0x80), []);
                self.push(Instruction::LessThan {}, &[middle, value])
            }
        };
        self.converted(next, to)
    }

    /// Often a value that nothing reads yet, so that most steps reach the result.
    fn operand(&mut self, rng: &mut ChaCha8Rng, carrier: Carrier) -> Value {
        let unread: Vec<_> = self.values.iter().filter(|(_, read)| !read).collect();
        let fresh = unread.choose(rng).copied().filter(|_| rng.random_bool(0.6));
        let value = fresh.or(self.values.choose(rng)).unwrap().0;
        self.converted(value, carrier)
    }
}

pub fn random_circuit(rng: &mut ChaCha8Rng, question: &Question) -> Circuit {
    let problem = question.problem();
    let values = (0..problem.source_registers()).map(|input| (Value::Input(input), false));
    let mut builder = Builder { question, circuit: Circuit::default(), values: values.collect() };
    for _ in 0..*[0, 1, 2, 3, 5, 8, 20, 70].choose(rng).unwrap() {
        let op = random_op(rng, question.target());
        if problem.instructions().has(&op.clone().into()) {
            let carriers = op.operand_carriers(rng.random_range(1..=3));
            let args: Vec<Value> = carriers.iter().map(|&of| builder.operand(rng, of)).collect();
            builder.push(op, &args);
        }
    }
    for _ in problem.results() {
        let output = builder.operand(rng, problem.result_carrier());
        builder.circuit.outputs.push(output);
    }
    builder.circuit
}

#[test]
fn the_cases_use_every_op() {
    for target in ["aie2", "aie2p"] {
        let cases = cases(target, 60);
        let nodes = cases.iter().flat_map(|case| &case.circuit.nodes);
        let names: std::collections::HashSet<_> = nodes.map(|node| node.op.name()).collect();
        assert_eq!(names.len(), 17, "{names:?}");
    }
}

/// Three sources of half a register, two of which share one.
pub fn paired_case(target: &str) -> Case {
    let mask = Vec::from_iter((0..24).rev());
    let apart = question(
        json!({"target": target, "element": "i32", "source_lanes": 8, "sources": 3, "mask": mask, "profile": "v2"}),
    );
    let paired = apart.paired().unwrap();
    let mut case = Case::new("paired".to_owned(), apart.clone(), apart.baseline());
    case.wanted = Some(outputs(&apart, &case.circuit, &case.sources));
    Case { circuit: paired.baseline(), question: paired, ..case }
}

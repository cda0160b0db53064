//! Where every byte of a program is after each step, so that a client can draw any target's
//! programs without knowing what its instructions mean.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use crate::replay::{Label, execute};
use crate::{Circuit, Lane, Node, Op, Pick, Program, Question, RequestError, Value};

/// The most registers that a routing describes: sources, steps and results together.
const MAX_VALUES: usize = 1024;

/// A program's registers, byte by byte. For a predicate, a byte stands for a lane.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Routing {
    pub register_bytes: usize,
    pub lane_bytes: usize,
    /// The source registers that are read, then each step but `slice` and `concat`.
    pub values: Vec<RoutedValue>,
    /// The registers of the result.
    pub results: Vec<RoutedResult>,
}

/// One register's content.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RoutedValue {
    /// A step's `id`, or a source register such as `src0` or `src0.1`.
    pub name: String,
    /// The instruction that makes it. A source has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<&'static str>,
    /// The instruction's constant operands, in words.
    pub constants: String,
    /// Indices into `values`.
    pub operands: Vec<usize>,
    pub bytes: Vec<RoutedByte>,
}

/// What a byte holds. With neither `source` nor `constant`, nothing is known of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RoutedByte {
    /// That byte of the sources' lanes laid end to end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant: Option<u8>,
    /// The operand's byte that it was taken from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<BytePlace>,
}

/// A byte of one of a routing's `values`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct BytePlace {
    pub value: usize,
    pub byte: usize,
}

/// What one result register should hold, and which value is given for it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RoutedResult {
    /// Which of the request's results it is part of.
    pub result: usize,
    pub first_lane: usize,
    /// Its part of the mask.
    pub lanes: Vec<Lane>,
    /// An index into `values`.
    pub value: usize,
}

/// Runs steps on labels, and notes where each byte came from.
struct Router<'a> {
    question: &'a Question,
    labels: Vec<Vec<Label>>,
    values: Vec<RoutedValue>,
    numbers: BTreeMap<Value, usize>,
}

impl Router<'_> {
    fn push(&mut self, value: Value, labels: Vec<Label>, routed: RoutedValue) {
        self.numbers.insert(value, self.values.len());
        self.labels.push(labels);
        self.values.push(routed);
    }

    fn add_input(&mut self, input: usize) {
        let (target, sources) = (self.question.target(), self.question.sources());
        let width = target.register_bytes();
        let source_bytes =
            self.question.source_lanes() * target.lane_bytes(self.question.element());
        let (source, register) = (input / sources.registers_each, input % sources.registers_each);
        let label = |offset: usize| match offset < source_bytes {
            true => Label::of_source(sources.carrier, (source * source_bytes + offset) as u32),
            false => Label::Unknown,
        };
        let labels: Vec<Label> = (register * width..(register + 1) * width).map(label).collect();
        let name = match sources.registers_each {
            1 => format!("src{source}"),
            _ => format!("src{source}.{register}"),
        };
        let bytes = labels.iter().map(|&label| content(label)).collect();
        let routed =
            RoutedValue { name, op: None, constants: String::new(), operands: Vec::new(), bytes };
        self.push(Value::Input(input), labels, routed);
    }

    fn add_step(&mut self, index: usize, node: &Node, name: &str) {
        let target = self.question.target();
        let operands: Vec<usize> = node.args.iter().map(|arg| self.numbers[arg]).collect();
        let labels = execute(node, target, |arg, byte| self.labels[self.numbers[&arg]][byte]);
        let picks = node.op.picks(target, operands.len());
        let route = |(byte, &label): (usize, &Label)| {
            let held = content(label);
            let from = match picks.as_ref().map(|picks| picks[byte]) {
                Some(Pick::Operand { operand, byte }) => {
                    Some(BytePlace { value: operands[usize::from(operand)], byte: byte.into() })
                }
                Some(_) => None,
                // A compare, or a select by a predicate, keeps a lane in its place.
                None => operands.iter().map(|&value| BytePlace { value, byte }).find(|place| {
                    held.source.is_some()
                        && self.values[place.value].bytes[byte].source == held.source
                }),
            };
            RoutedByte { from, ..held }
        };
        let bytes = labels.iter().enumerate().map(route).collect();
        let (op, constants) = (Some(node.op.name()), node.op.describe(target));
        let routed = RoutedValue { name: name.to_owned(), op, constants, operands, bytes };
        self.push(Value::Node(index), labels, routed);
    }

    fn finish(self, circuit: &Circuit) -> Routing {
        let target = self.question.target();
        let (register_bytes, lane_bytes) =
            (target.register_bytes(), target.lane_bytes(self.question.element()));
        let per_register = register_bytes / lane_bytes;
        let parts = self.question.masks().iter().enumerate().flat_map(|(result, mask)| {
            mask.chunks(per_register).enumerate().map(move |(part, lanes)| (result, part, lanes))
        });
        let results = parts.zip(&circuit.outputs).map(|((result, part, lanes), output)| {
            let (first_lane, value) = (part * per_register, self.numbers[output]);
            RoutedResult { result, first_lane, lanes: lanes.to_vec(), value }
        });
        Routing { register_bytes, lane_bytes, results: results.collect(), values: self.values }
    }
}

fn content(label: Label) -> RoutedByte {
    let unknown = RoutedByte::default();
    match label {
        Label::Source(index) | Label::Chosen { lane: index, .. } => {
            RoutedByte { source: Some(index as usize), ..unknown }
        }
        Label::Constant(value) => RoutedByte { constant: Some(value), ..unknown },
        Label::Unknown => unknown,
    }
}

impl Question {
    /// Follows the bytes through any well-formed program, whether or not it answers the question.
    pub fn routing(&self, program: &Program) -> Result<Routing, RequestError> {
        let circuit = self.circuit(program).map_err(|error| {
            RequestError::invalid(format!("program.{}", error.place), error.detail)
        })?;
        let read = circuit.nodes.iter().flat_map(|node| &node.args).chain(&circuit.outputs);
        let inputs: BTreeSet<usize> = read
            .filter_map(|value| if let Value::Input(input) = *value { Some(input) } else { None })
            .collect();
        let values = inputs.len() + circuit.nodes.len() + circuit.outputs.len();
        if values > MAX_VALUES {
            let detail = format!("it has {values} registers to follow; the limit is {MAX_VALUES}");
            return Err(RequestError::too_large("program", detail));
        }
        let mut router = Router {
            question: self,
            labels: Vec::new(),
            values: Vec::new(),
            numbers: BTreeMap::new(),
        };
        inputs.into_iter().for_each(|input| router.add_input(input));
        let is_free = |op: &Op| matches!(op, Op::Slice { .. } | Op::Concat {});
        let steps = program.steps.iter().filter(|step| !is_free(&step.op));
        for (index, (node, step)) in circuit.nodes.iter().zip(steps).enumerate() {
            router.add_step(index, node, &step.id);
        }
        Ok(router.finish(&circuit))
    }
}

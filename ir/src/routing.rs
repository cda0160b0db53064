//! Where every byte of a program is after each step, so that a client can draw any target's
//! programs without knowing what its instructions mean.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Case, Circuit, Label, Lane, Node, Op, Pick, Program, Question, RequestError, RunTimeShapes,
    Step, Value,
};

/// The most registers that a routing describes: sources, steps and results together.
const MAX_VALUES: usize = 1024;

/// Which of the replay's sets of indices a gather is shown with. This one scatters them.
const SAMPLE_INDICES: u64 = 7;

/// A program's registers, byte by byte. For a predicate, a byte stands for a lane.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Routing {
    pub register_bytes: usize,
    pub lane_bytes: usize,
    /// The source registers that are read, then each step but `slice` and `concat`.
    pub values: Vec<RoutedValue>,
    /// The registers of the result.
    pub results: Vec<RoutedResult>,
    /// Whether a run-time gather was given made-up indices, which show as constants.
    pub sample_indices: bool,
}

/// One register's content.
#[derive(Clone, Debug, Serialize, ToSchema)]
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
    /// For a question with run-time operands, the case that is followed.
    case: Option<Case>,
    /// In that case, its source registers end to end.
    given: Vec<Label>,
    labels: Vec<Vec<Label>>,
    values: Vec<RoutedValue>,
    numbers: BTreeMap<Value, usize>,
}

impl<'a> Router<'a> {
    fn new(question: &'a Question, case: Option<Case>) -> Self {
        let given = question.run_time().zip(case.as_ref()).map(|(shapes, case)| {
            let plain = (0..shapes.sources().registers.total())
                .flat_map(|input| source_labels(question, input));
            let keep_index = |(sampled, plain)| match sampled {
                Label::Constant(_) => sampled,
                _ => plain,
            };
            shapes.inputs(case, SAMPLE_INDICES).into_iter().zip(plain).map(keep_index).collect()
        });
        let given = given.unwrap_or_default();
        Self { question, case, given, labels: vec![], values: vec![], numbers: BTreeMap::new() }
    }

    fn push(&mut self, value: Value, labels: Vec<Label>, routed: RoutedValue) {
        self.numbers.insert(value, self.values.len());
        self.labels.push(labels);
        self.values.push(routed);
    }

    fn add_input(&mut self, input: usize) {
        let given = self.given.chunks(self.question.target().register_bytes()).nth(input);
        let labels = given.map_or_else(|| source_labels(self.question, input), <[_]>::to_vec);
        let name = match self.question.sources().part(input) {
            (source, None) => format!("src{source}"),
            (source, Some(register)) => format!("src{source}.{register}"),
        };
        let bytes = labels.iter().map(|&label| content(label)).collect();
        let routed =
            RoutedValue { name, op: None, constants: String::new(), operands: Vec::new(), bytes };
        self.push(Value::Input(input), labels, routed);
    }

    fn add_step(&mut self, index: usize, node: &Node, step: &Step) {
        let target = self.question.target();
        let operands: Vec<usize> = node.args.iter().map(|arg| self.numbers[arg]).collect();
        let chosen = self.run_time_picks(&node.op, &operands);
        let args = Vec::from_iter(operands.iter().map(|&value| &self.labels[value][..]));
        let labels = match &chosen {
            Some(picks) => Vec::from_iter(picks.iter().map(|pick| pick.label(&args))),
            None => node.op.run(target, &args, &[]),
        };
        let picks = chosen.or_else(|| node.op.picks(target, operands.len()));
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
        let (op, constants) = (Some(node.op.name()), step.written.describe(target));
        let routed = RoutedValue { name: step.id.clone(), op, constants, operands, bytes };
        self.push(Value::Node(index), labels, routed);
    }

    /// What a run-time step does in this case, found by running it on its operands' places.
    fn run_time_picks(&self, op: &Op, operands: &[usize]) -> Option<Vec<Pick>> {
        let width = self.question.target().register_bytes();
        let places = |(operand, &value): (usize, &usize)| {
            let place = |(byte, &label): (usize, &Label)| match label {
                Label::Constant(_) => label,
                _ => Label::Source((operand * width + byte) as u32),
            };
            Vec::from_iter(self.labels[value].iter().enumerate().map(place))
        };
        let arguments = &self.case.as_ref().filter(|_| op.is_run_time())?.arguments;
        let args = Vec::from_iter(operands.iter().enumerate().map(places));
        let moved = op.run(
            self.question.target(),
            &Vec::from_iter(args.iter().map(Vec::as_slice)),
            arguments,
        );
        let pick = |label| match label {
            Label::Source(at) => {
                let (operand, byte) = (at as usize / width, at as usize % width);
                Pick::Operand { operand: operand as u8, byte: byte as u8 }
            }
            Label::Constant(value) => Pick::Constant(value),
            _ => Pick::Unknown,
        };
        Some(moved.into_iter().map(pick).collect())
    }

    /// The results' masks in the case that is followed, over the sources' lanes alone.
    fn masks(&self) -> Vec<Vec<Lane>> {
        let Some((shapes, case)) = self.question.run_time().zip(self.case.as_ref()) else {
            return self.question.masks().to_vec();
        };
        let (size, held) = (shapes.lane_bytes(), shapes.lanes(case, &self.given));
        let source_lanes = shapes.source_lanes().total();
        let lane = |&lane: &Lane| match lane {
            Lane::Source(gathered) if gathered as usize >= source_lanes => {
                let bytes = &held[gathered as usize * size..][..size];
                match content(bytes[0]).source {
                    Some(byte) => Lane::Source((byte / size) as u32),
                    None if bytes.iter().all(|&byte| byte == Label::Constant(0)) => Lane::Zero,
                    None => Lane::Any,
                }
            }
            _ => lane,
        };
        case.masks.iter().map(|mask| mask.iter().map(lane).collect()).collect()
    }

    fn finish(self, circuit: &Circuit) -> Routing {
        let target = self.question.target();
        let (register_bytes, lane_bytes) =
            (target.register_bytes(), target.lane_bytes(self.question.element()));
        let per_register = register_bytes / lane_bytes;
        let masks = self.masks();
        let parts = masks.iter().enumerate().flat_map(|(result, mask)| {
            mask.chunks(per_register).enumerate().map(move |(part, lanes)| (result, part, lanes))
        });
        let results = parts.zip(&circuit.outputs).map(|((result, part, lanes), output)| {
            let (first_lane, value) = (part * per_register, self.numbers[output]);
            RoutedResult { result, first_lane, lanes: lanes.to_vec(), value }
        });
        let results = results.collect();
        let sample_indices = self.case.is_some_and(|case| !case.gathers.is_empty());
        Routing { register_bytes, lane_bytes, results, values: self.values, sample_indices }
    }
}

/// One of the caller's registers, numbered by the bytes of the sources' lanes laid end to end.
fn source_labels(question: &Question, input: usize) -> Vec<Label> {
    let (target, sources) = (question.target(), question.sources());
    let width = target.register_bytes();
    let (source, register) = sources.registers.locate(input);
    let (lanes, lane_bytes) =
        (question.source_lanes().range(source), target.lane_bytes(question.element()));
    let label = |offset: usize| match offset < lanes.len() * lane_bytes {
        true => Label::of_source(sources.carrier, (lanes.start * lane_bytes + offset) as u32),
        false => Label::Unknown,
    };
    (register * width..(register + 1) * width).map(label).collect()
}

/// The case that has those arguments. A parameter with none takes its least value.
fn case_of(
    shapes: Option<&RunTimeShapes>,
    arguments: &BTreeMap<String, i32>,
) -> Result<Option<Case>, RequestError> {
    let parameters = BTreeMap::from_iter(shapes.into_iter().flat_map(RunTimeShapes::parameters));
    for (name, value) in arguments {
        let detail = match parameters.get(name.as_str()) {
            None => "is not in the request's `parameters`".to_owned(),
            Some(range) if (range.min..=range.max).contains(value) => continue,
            Some(range) => format!("{value} is outside {}..{}", range.min, range.max),
        };
        return Err(RequestError::invalid(format!("arguments.{name}"), detail));
    }
    let values = parameters.iter().map(|(&name, range)| *arguments.get(name).unwrap_or(&range.min));
    let values = Vec::from_iter(values);
    Ok(shapes.and_then(|shapes| shapes.cases().find(|case| case.arguments == values)))
}

fn content(label: Label) -> RoutedByte {
    let unknown = RoutedByte::default();
    match label {
        Label::Source(index) | Label::Chosen { lane: index, .. } => {
            RoutedByte { source: Some(index as usize), ..unknown }
        }
        Label::Constant(value) => RoutedByte { constant: Some(value), ..unknown },
        Label::Nibble(half) => RoutedByte { source: Some(half as usize / 2), ..unknown },
        Label::Sign(_) | Label::Unknown => unknown,
    }
}

impl Question {
    /// Follows the bytes through any well-formed program, whether or not it answers the question.
    pub fn routing(&self, program: &Program) -> Result<Routing, RequestError> {
        self.routing_when(program, &BTreeMap::new())
    }

    /// The same when its parameters have those values. One that has none takes its least.
    pub fn routing_when(
        &self,
        program: &Program,
        arguments: &BTreeMap<String, i32>,
    ) -> Result<Routing, RequestError> {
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
        let mut router = Router::new(self, case_of(self.run_time(), arguments)?);
        inputs.into_iter().for_each(|input| router.add_input(input));
        let steps = program.instructions().map(|(_, step)| step);
        for (index, (node, step)) in circuit.nodes.iter().zip(steps).enumerate() {
            router.add_step(index, node, step);
        }
        Ok(router.finish(&circuit))
    }
}

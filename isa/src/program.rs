//! Programs as callers read and write them, and their translation to and from circuits.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::choices;
use crate::op::AnyOp;
use crate::{Carrier, Circuit, InstructionSet, Op, SourceRegister, Spans, Target, Value};

/// Nested `concat`s double a value's size, so a short program could otherwise exhaust memory.
const MAX_NAMED_REGISTERS: usize = 1 << 22;

/// Named steps over the sources `src0`, `src1`, and so on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Program {
    pub steps: Vec<Step>,
    /// The value that holds the result's lanes, from its first byte on.
    pub result: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Step {
    pub id: String,
    #[serde(flatten)]
    #[schema(value_type = AnyOp)]
    pub op: Op,
    #[serde(default)]
    pub args: Vec<String>,
}

/// The sources that a program is given. Its inputs are their registers, laid end to end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sources {
    pub registers: Spans,
    pub carrier: Carrier,
}

impl Sources {
    pub fn count(&self) -> usize {
        self.registers.count()
    }

    /// The number of the input that a register is.
    pub fn input(&self, SourceRegister { source, register }: SourceRegister) -> usize {
        self.registers.start(source) + register
    }

    pub fn register(&self, input: usize) -> SourceRegister {
        let (source, register) = self.registers.locate(input);
        SourceRegister { source, register }
    }

    /// Which register of its source an input is, unless that source has only one.
    pub fn part(&self, input: usize) -> (usize, Option<usize>) {
        let (source, register) = self.registers.locate(input);
        (source, (self.registers.length(source) > 1).then_some(register))
    }

    fn inputs_of(&self, source: usize) -> impl Iterator<Item = Value> {
        self.registers.range(source).map(Value::Input)
    }
}

/// An ill-formed program: the place, such as `steps[2]`, and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {detail}")]
#[non_exhaustive]
pub struct ProgramError {
    pub place: String,
    pub detail: String,
}

type Registers = (Carrier, Vec<Value>);

impl Program {
    /// Writes a circuit out, adding the free steps that take sources apart and join the result.
    pub fn from_circuit(circuit: &Circuit, sources: &Sources) -> Self {
        if let (Some(&Value::Input(first)), []) =
            (circuit.outputs.first(), circuit.nodes.as_slice())
            && let source = sources.register(first).source
            && sources.inputs_of(source).eq(circuit.outputs.iter().copied())
        {
            return Self { steps: Vec::new(), result: format!("src{source}") };
        }
        let name = |value: &Value| match *value {
            Value::Input(input) => match sources.part(input) {
                (source, None) => format!("src{source}"),
                (source, Some(register)) => format!("s{source}_{register}"),
            },
            Value::Node(node) => format!("v{node}"),
        };
        let read = circuit.nodes.iter().flat_map(|node| &node.args).chain(&circuit.outputs);
        let slices =
            read.collect::<std::collections::BTreeSet<_>>().into_iter().filter_map(|value| {
                let &Value::Input(input) = value else { return None };
                let (source, register) = sources.part(input);
                let op = Op::Slice { register: register? as u32 };
                Some(Step { id: name(value), op, args: vec![format!("src{source}")] })
            });
        let instructions = circuit.nodes.iter().enumerate().map(|(index, node)| Step {
            id: name(&Value::Node(index)),
            op: node.op.clone(),
            args: node.args.iter().map(name).collect(),
        });
        let mut steps: Vec<Step> = slices.chain(instructions).collect();
        if let [only] = circuit.outputs.as_slice() {
            return Self { steps, result: name(only) };
        }
        let (result, args) = ("result".to_owned(), circuit.outputs.iter().map(name).collect());
        steps.push(Step { id: result.clone(), op: Op::Concat {}, args });
        Self { steps, result }
    }

    /// Checks the program, and gives the circuit of its first `result_registers` result registers.
    pub(crate) fn to_circuit(
        &self,
        instructions: &InstructionSet,
        sources: &Sources,
        result_carrier: Carrier,
        result_registers: usize,
    ) -> Result<Circuit, ProgramError> {
        let given = |source: usize| sources.inputs_of(source).collect();
        let mut values: HashMap<String, Registers> = (0..sources.count())
            .map(|s| (format!("src{s}"), (sources.carrier, given(s))))
            .collect();
        let mut circuit = Circuit::default();
        let mut room = MAX_NAMED_REGISTERS;
        for (index, step) in self.steps.iter().enumerate() {
            let value = step
                .evaluate(&values, instructions, &mut circuit, room)
                .map_err(|detail| ProgramError { place: format!("steps[{index}]"), detail })?;
            room = room.saturating_sub(value.1.len());
            values.insert(step.id.clone(), value);
        }
        let detail = match values.remove(&self.result) {
            None => format!("{:?} is not defined", self.result),
            Some((carrier, _)) if carrier != result_carrier => {
                format!("its carrier is {carrier}, but the request asks for {result_carrier}")
            }
            Some((_, registers)) if registers.len() < result_registers => {
                format!("it has {} of the {result_registers} registers asked for", registers.len())
            }
            Some((_, mut registers)) => {
                registers.truncate(result_registers);
                circuit.outputs = registers;
                return Ok(circuit);
            }
        };
        Err(ProgramError { place: "result".to_owned(), detail })
    }

    /// One line for each step, with modes by name.
    pub fn listing(&self, target: Target) -> String {
        let id_width = self.steps.iter().map(|step| step.id.len()).max().unwrap_or(0);
        let call = |step: &Step| format!("{} {}", step.op.name(), step.args.join(", "));
        let call_width = self.steps.iter().map(|step| call(step).len()).max().unwrap_or(0);
        let lines = self.steps.iter().map(|step| {
            let (id, constants) = (&step.id, step.op.describe(target));
            format!("{id:id_width$} = {:call_width$}  {constants}", call(step))
                .trim_end()
                .to_owned()
        });
        lines.chain([format!("return {}", self.result)]).map(|line| line + "\n").collect()
    }
}

impl Step {
    fn evaluate(
        &self,
        values: &HashMap<String, Registers>,
        instructions: &InstructionSet,
        circuit: &mut Circuit,
        room: usize,
    ) -> Result<Registers, String> {
        if values.contains_key(&self.id) {
            return Err(format!("{:?} is defined twice", self.id));
        }
        let find = |name| values.get(name).ok_or_else(|| format!("{name:?} is not defined"));
        let args = self.args.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        match (&self.op, args.as_slice()) {
            (&Op::Slice { register }, [(carrier, registers)]) => {
                let taken = registers.get(register as usize).ok_or_else(|| {
                    format!("register {register} is outside 0..{}", registers.len() - 1)
                })?;
                Ok((*carrier, vec![*taken]))
            }
            (Op::Slice { .. }, _) => Err("slice takes one operand".to_owned()),
            (Op::Concat {}, []) => Err("concat takes at least one operand".to_owned()),
            (Op::Concat {}, [(carrier, _), ..]) => {
                if args.iter().any(|(other, _)| other != carrier) {
                    return Err("concat mixes carriers".to_owned());
                }
                if args.iter().map(|(_, registers)| registers.len()).sum::<usize>() > room {
                    return Err(format!("the values hold over {MAX_NAMED_REGISTERS} registers"));
                }
                Ok((*carrier, args.iter().flat_map(|(_, registers)| registers).copied().collect()))
            }
            (op, _) => {
                instructions.check(op)?;
                let wanted = op.operand_carriers(args.len());
                let given = args.iter().map(|(carrier, _)| carrier);
                if !given.clone().eq(wanted) {
                    let (wanted, given) = (choices(wanted), choices(given));
                    return Err(format!("{} takes ({wanted}), not ({given})", op.name()));
                }
                if args.iter().any(|(_, registers)| registers.len() > 1) {
                    return Err(format!("{} takes single registers; slice first", op.name()));
                }
                let args: Vec<Value> = args.iter().map(|(_, registers)| registers[0]).collect();
                Ok((op.result_carrier(), vec![circuit.push(op.clone(), args)]))
            }
        }
    }
}

//! Programs as callers read and write them, and their translation to and from circuits.

use crate::RequestError;
use crate::json::from_value;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::choices;
use crate::{Carrier, Catalogue, Circuit, InstructionSet, Op, Sources, Target, Value};

/// Nested `concat`s double a value's size, so a short program could otherwise exhaust memory.
const MAX_NAMED_REGISTERS: usize = 1 << 22;
/// No instruction has more constants.
const MAX_FIELDS_TRIED: usize = 8;

/// Named steps over the sources `src0`, `src1`, and so on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub steps: Vec<Step>,
    /// The value that holds the result's lanes, from its first byte on.
    pub result: String,
}

/// One instruction, or one of the two free steps: `slice` and `concat`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    pub id: String,
    #[serde(flatten)]
    pub written: AnyOp,
    #[serde(default)]
    pub args: Vec<String>,
}

/// Any target's op, as it is written. It gets a meaning only in a request's instruction set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AnyOp {
    pub op: String,
    /// Its constant operands.
    #[serde(flatten)]
    pub fields: serde_json::Map<String, serde_json::Value>,
}

/// The steps that every target has. They are never part of a circuit.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum FreeOp {
    /// One register of a value.
    Slice { register: u32 },
    /// Its operands' registers in order.
    Concat {},
}

/// What a step means on its target.
pub enum Action {
    Free(FreeOp),
    Instruction(Op),
}

impl AnyOp {
    /// The instruction may still be one that the target lacks. An error names the constant at
    /// fault, if one is.
    pub fn action(&self, target: Target) -> Result<Action, RequestError> {
        self.parse(target).map_err(|mut error| {
            // serde loses the path inside a tagged enum, but the fault goes with its field.
            let is_at_fault = |name: &&String| {
                let mut rest = self.clone();
                rest.fields.remove(*name);
                rest.parse(target).err().is_none_or(|other| other.field == **name)
            };
            if error.field == "op" {
                error.field.clear();
            } else if error.field.is_empty() {
                let culprit = self.fields.keys().take(MAX_FIELDS_TRIED).find(is_at_fault);
                error.field = culprit.cloned().unwrap_or_default();
            }
            error
        })
    }

    fn parse(&self, target: Target) -> Result<Action, RequestError> {
        let written = serde_json::to_value(self).expect("a step is plain data");
        match self.op.as_str() {
            "slice" | "concat" => from_value(&written).map(Action::Free),
            _ => {
                target.interface::<dyn Catalogue>().parse(target, written).map(Action::Instruction)
            }
        }
    }

    /// Its constant operands in words. It is empty if the step is ill formed.
    pub fn describe(&self, target: Target) -> String {
        match self.action(target) {
            Ok(Action::Instruction(op)) => op.describe(target),
            Ok(Action::Free(FreeOp::Slice { register })) => format!("register {register}"),
            Ok(Action::Free(FreeOp::Concat {})) | Err(_) => String::new(),
        }
    }
}

impl From<&Op> for AnyOp {
    fn from(op: &Op) -> Self {
        Self { op: op.name().to_owned(), fields: op.fields() }
    }
}

impl From<FreeOp> for AnyOp {
    fn from(op: FreeOp) -> Self {
        serde_json::to_value(op).and_then(Self::deserialize).expect("a step is plain data")
    }
}

/// An ill-formed program: the place, such as `steps[2]`, and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {detail}")]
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
                let written = FreeOp::Slice { register: register? as u32 }.into();
                Some(Step { id: name(value), written, args: vec![format!("src{source}")] })
            });
        let instructions = circuit.nodes.iter().enumerate().map(|(index, node)| Step {
            id: name(&Value::Node(index)),
            written: (&node.op).into(),
            args: node.args.iter().map(name).collect(),
        });
        let mut steps: Vec<Step> = slices.chain(instructions).collect();
        if let [only] = circuit.outputs.as_slice() {
            return Self { steps, result: name(only) };
        }
        let (result, args) = ("result".to_owned(), circuit.outputs.iter().map(name).collect());
        steps.push(Step { id: result.clone(), written: FreeOp::Concat {}.into(), args });
        Self { steps, result }
    }

    /// Checks the program, and gives the circuit of its first `result_registers` result registers.
    pub fn to_circuit(
        &self,
        instructions: &InstructionSet,
        sources: &Sources,
        result_carrier: Carrier,
        result_registers: usize,
    ) -> Result<Circuit, ProgramError> {
        let given = |source: usize| sources.inputs_of(source).collect();
        let mut values: HashMap<String, Registers> = (0..sources.count())
            .map(|s| (format!("src{s}"), (sources.carrier_of(s), given(s))))
            .collect();
        let mut circuit = Circuit::default();
        let mut room = MAX_NAMED_REGISTERS;
        for (index, step) in self.steps.iter().enumerate() {
            let action = step.written.action(instructions.target()).map_err(|error| {
                let dot = if error.field.is_empty() { "" } else { "." };
                let place = format!("steps[{index}]{dot}{}", error.field);
                ProgramError { place, detail: error.detail }
            })?;
            let value = step
                .evaluate(action, &values, instructions, &mut circuit, room)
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
        let call = |step: &Step| format!("{} {}", step.written.op, step.args.join(", "));
        let call_width = self.steps.iter().map(|step| call(step).len()).max().unwrap_or(0);
        let lines = self.steps.iter().map(|step| {
            let (id, constants) = (&step.id, step.written.describe(target));
            format!("{id:id_width$} = {:call_width$}  {constants}", call(step))
                .trim_end()
                .to_owned()
        });
        lines.chain([format!("return {}", self.result)]).map(|line| line + "\n").collect()
    }

    /// The steps that are instructions, each with its position.
    pub fn instructions(&self) -> impl Iterator<Item = (usize, &Step)> {
        let steps = self.steps.iter().enumerate();
        steps.filter(|(_, step)| !matches!(step.written.op.as_str(), "slice" | "concat" | "halves"))
    }
}

impl Step {
    fn evaluate(
        &self,
        action: Action,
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
        match (action, args.as_slice()) {
            (Action::Free(FreeOp::Slice { register }), [(carrier, registers)]) => {
                let taken = registers.get(register as usize).ok_or_else(|| {
                    format!("register {register} is outside 0..{}", registers.len() - 1)
                })?;
                Ok((*carrier, vec![*taken]))
            }
            (Action::Free(FreeOp::Slice { .. }), _) => Err("slice takes one operand".to_owned()),
            (Action::Free(FreeOp::Concat {}), []) => {
                Err("concat takes at least one operand".to_owned())
            }
            (Action::Free(FreeOp::Concat {}), [(carrier, _), ..]) => {
                if args.iter().any(|(other, _)| other != carrier) {
                    return Err("concat mixes carriers".to_owned());
                }
                if args.iter().map(|(_, registers)| registers.len()).sum::<usize>() > room {
                    return Err(format!("the values hold over {MAX_NAMED_REGISTERS} registers"));
                }
                Ok((*carrier, args.iter().flat_map(|(_, registers)| registers).copied().collect()))
            }
            (Action::Instruction(op), _) => {
                instructions.check(&op)?;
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

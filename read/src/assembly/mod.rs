//! Straight-line assembly, and Loom's Low IR. The target's decoder says what each line does.

pub(crate) mod listing;

use std::collections::{HashMap, HashSet};

use lanewright_codegen::decode::{Cell, Decoder, Held, Machine, Tables};
use lanewright_ir::{Carrier, Circuit, Program, Question, Target, Value};

use crate::flow::{Flow, Operand, Permutation, shortened};
use listing::Function;

/// Longer than any pipeline.
const DRAIN_LINES: usize = 8;

/// A function, once its lines have been run.
pub(crate) struct Ran<'a> {
    pub name: Option<&'a str>,
    pub machine: Machine<'a>,
    decoder: &'static dyn Decoder,
    /// The line on which each basic block after the first starts.
    blocks: Vec<usize>,
    /// In Low IR, what it takes and what it returns.
    pub signature: Option<[Vec<&'a str>; 2]>,
}

/// The steps whose results are in registers or in memory, by their places.
fn held(machine: &Machine) -> Vec<(Cell, usize)> {
    let steps = machine.cells.iter().filter_map(|(cell, held)| {
        if let Held::Result(step, _) = *held { Some((cell.clone(), step)) } else { None }
    });
    let mut held = Vec::from_iter(steps);
    held.sort();
    held
}

fn is_stack((base, _): &Cell) -> bool {
    base.contains("sp.") || base.contains("bp.")
}

impl<'a> Ran<'a> {
    pub fn new(
        function: &Function<'a>,
        target: Target,
        decoder: &'static dyn Decoder,
        tables: &'a Tables,
    ) -> Self {
        let (mut machine, mut blocks) = (Machine::new(target, tables), Vec::new());
        let last =
            function.lines.iter().rposition(|(_, line)| line.is_some()).map_or(0, |at| at + 1);
        for (at, line) in &function.lines[..last] {
            lanewright_ir::checkpoint();
            machine.line = *at;
            if let Some(line) = line {
                decoder.run(&mut machine, line);
                machine.tick();
            }
            if line.is_none() || std::mem::take(&mut machine.has_branched) {
                // Another path may bring other values. Constants stay, since loops keep their tables so.
                held(&machine).iter().for_each(|(cell, _)| {
                    if cell.0.starts_with('[') {
                        machine.escape(cell)
                    }
                });
                let changing = |(cell, held): (&Cell, &Held)| {
                    matches!(held, Held::Result(..) | Held::Input(_)).then(|| cell.clone())
                };
                for cell in Vec::from_iter(machine.cells.iter().filter_map(changing)) {
                    if cell.0.starts_with('[') {
                        machine.cells.remove(&cell);
                    } else {
                        machine.set(cell.clone(), machine.unknown(&cell));
                    }
                }
                blocks.push(*at);
            }
        }
        (0..DRAIN_LINES).for_each(|_| machine.tick());
        machine.cells.retain(|_, held| !matches!(held, Held::Address(_)));
        Self { name: function.name, machine, decoder, blocks, signature: None }
    }

    /// Where the question's sources arrive and its results leave, in the order of its problem.
    fn places(&mut self, question: &Question) -> Option<[Vec<String>; 2]> {
        let Some([parameters, returned]) = self.signature.clone() else {
            let schedule = question.schedule(&question.baseline());
            return Some([schedule.sources, schedule.results]);
        };
        let (width, mut count) = (question.target().register_bytes() as i64, 0);
        // Gives one register of a value a name of its own.
        let mut part = |value: &str, register: usize| {
            count += 1;
            let own = format!("%part {count}");
            for offset in [0, width / 2] {
                self.machine.set(
                    (own.clone(), offset),
                    self.machine.get(&(value.to_owned(), register as i64 * width + offset)),
                );
            }
            own
        };
        let mut registers = |values: &[&str], sizes: Vec<usize>| {
            let (mut values, mut all) =
                (values.iter().map(|it| it.split(':').next().unwrap_or_default()), Vec::new());
            for size in sizes {
                let first = values.next()?;
                let is_whole = first.starts_with("%src") || first.starts_with("%result");
                for register in 0..size {
                    all.push(if is_whole || register == 0 {
                        part(first, register)
                    } else {
                        part(values.next()?, 0)
                    });
                }
            }
            Some(all)
        };
        let all = registers(&parameters, question.sources().registers.lengths().collect())?;
        let sources = question
            .source_map()
            .iter()
            .map(|&at| all[question.sources().input(at)].clone())
            .collect();
        Some([sources, registers(&returned, question.registers_of_results().collect())?])
    }

    /// The function as a program for that question, if it keeps to the target's way of passing.
    pub fn program(&mut self, question: &Question) -> Option<Program> {
        let ([sources, results], problem) = (self.places(question)?, question.problem());
        let outputs = results
            .iter()
            .map(|place| self.decoder.read(&mut self.machine, place, problem.result_carrier()))
            .collect::<Option<_>>()?;
        let cells = self.signature.is_none().then(|| std::mem::take(&mut self.machine.cells));
        let read = |(input, place): (usize, &String)| {
            Some((
                self.decoder.read(&mut self.machine, place, problem.input_carrier(input))?,
                input,
            ))
        };
        let inputs = HashMap::<_, _>::from_iter(sources.iter().enumerate().filter_map(read));
        self.machine.cells.extend(cells.into_iter().flatten());
        let (circuit, mut zeros) =
            (Circuit { outputs, ..self.machine.circuit.clone() }, Circuit::default());
        // Zeros may have been made as a constant is. Any other register that is no source holds nothing of use.
        let clears = |(cell, ..): &(Cell, Carrier, usize)| {
            cell.0
                .split_once(" holding ")
                .is_some_and(|(_, bytes)| !bytes.contains(|it| ('1'..='9').contains(&it)))
        };
        let input = |(number, origin)| match inputs.get(&Value::Input(number)) {
            Some(&input) => Some(Value::Input(input)),
            None if clears(origin) => Some(zeros.push(problem.repertoire().zero?, [])),
            None => Some(Value::Input(0)),
        };
        let inputs =
            self.machine.inputs.iter().enumerate().map(input).collect::<Option<Vec<_>>>()?;
        zeros.outputs = zeros.splice(&circuit, &inputs);
        Some(question.program(&live(&zeros)))
    }

    /// Adds its steps to a file's operations.
    pub fn add_to(&self, flow: &mut Flow) {
        let Machine { circuit, steps, inputs, target, .. } = &self.machine;
        flow.function = self.name.map(shortened);
        (0..self.machine.not_understood).for_each(|_| flow.miss());
        let mut order = Vec::from_iter(inputs.iter().map(|input| &input.0));
        order.sort();
        let mut operands = Vec::new();
        for (cell @ (name, offset), carrier, made_on) in inputs {
            let (place, bytes) = name.split_once(" holding ").unwrap_or((name, "1"));
            let is_zero = !bytes.contains(|it| ('1'..='9').contains(&it));
            let value = flow.define(
                is_zero.then_some(crate::flow::Constant::Splat(crate::flow::Scalar::Bits(0))),
            );
            (flow.value_mut(value).made_on, flow.value_mut(value).rank) =
                (*made_on, order.partition_point(|&other| other < cell));
            let place = self.decoder.register_name(place, self.machine.widest).replace(".0]", "]");
            let name = if *offset == 0 { place } else { format!("{place}+{offset}") };
            let lanes = if *carrier == Carrier::Predicate {
                target.register_bytes() / 8
            } else {
                self.machine.widest
            };
            operands.push(Operand {
                value,
                name: shortened(&name),
                lanes,
                carrier: Some(*carrier),
            });
        }
        let first_block = flow.block + 1;
        for (node, (line, bytes, place)) in circuit.nodes.iter().zip(steps) {
            flow.block = first_block + self.blocks.partition_point(|start| start < line);
            let args =
                node.args.iter().map(|arg| operands[arg.number(inputs.len())].clone()).collect();
            let [value] = flow.push(
                *line,
                Some(place.clone()),
                Ok(Permutation::step(node.op.clone(), *target, None, args, *bytes)),
            )[..] else {
                return;
            };
            operands.push(Operand { value, name: shortened(place), lanes: *bytes, carrier: None });
            if flow.is_full() {
                return;
            }
        }
        let made = &operands[inputs.len()..];
        for &(step, line) in &self.machine.escapes {
            flow.line = line;
            flow.escape(made[step].value);
        }
        // Results leave in memory, or in the registers up to the last one that holds what no step reads.
        let read = HashSet::<_>::from_iter(circuit.nodes.iter().flat_map(|node| &node.args));
        let (stored, mut kept): (Vec<_>, Vec<_>) = held(&self.machine)
            .into_iter()
            .filter(|(cell, _)| !is_stack(cell))
            .partition(|(cell, _)| cell.0.starts_with('['));
        let is_last = |step: &usize| {
            !read.contains(&Value::Node(*step))
                && flow.value(made[*step].value).escapes_on.is_none()
        };
        let first_of_each = HashMap::<_, _>::from_iter(
            kept.iter().enumerate().rev().map(|(at, (_, step))| (*step, at)),
        );
        kept.truncate(
            first_of_each
                .iter()
                .filter(|(step, _)| is_last(step) && stored.is_empty() && self.signature.is_none())
                .map(|(_, at)| at + 1)
                .max()
                .unwrap_or(0),
        );
        flow.line = usize::MAX;
        for (rank, (_, step)) in [stored, kept].concat().iter().enumerate().rev() {
            flow.escape(made[*step].value);
            flow.value_mut(made[*step].value).rank = rank;
        }
    }
}

/// The circuit without the steps that no result needs.
fn live(circuit: &Circuit) -> Circuit {
    let mut needed = HashSet::<_>::from_iter(circuit.outputs.iter().copied());
    for (at, node) in circuit.nodes.iter().enumerate().rev() {
        if needed.contains(&Value::Node(at)) {
            needed.extend(&node.args);
        }
    }
    let (mut kept, mut values) = (Circuit::default(), HashMap::new());
    let renamed = |values: &HashMap<Value, Value>, all: &[Value]| {
        Vec::from_iter(all.iter().map(|it| *values.get(it).unwrap_or(it)))
    };
    for (at, node) in
        circuit.nodes.iter().enumerate().filter(|(at, _)| needed.contains(&Value::Node(*at)))
    {
        values.insert(Value::Node(at), kept.push(node.op.clone(), renamed(&values, &node.args)));
    }
    Circuit { outputs: renamed(&values, &circuit.outputs), ..kept }
}

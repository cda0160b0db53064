//! A function of assembly as a program for one question, by the target's way of passing values.

use std::collections::{HashMap, HashSet};

use lanewright_codegen::decode::Cell;
use lanewright_ir::{Carrier, Circuit, Program, Question, Value};

use super::Ran;
use crate::provenance::keeps_to_sources;

impl Ran<'_> {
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

    /// The error says why it is no program for that question, right or wrong.
    pub fn program(&mut self, question: &Question) -> Result<Program, String> {
        let problem = question.problem();
        let [sources, results] =
            self.places(question).ok_or("it takes or returns too few registers")?;
        let elsewhere = || {
            format!(
                "a result has bytes that come from no source; sources arrive in [{}], and results leave in [{}]",
                sources.join(", "),
                results.join(", ")
            )
        };
        let outputs = results
            .iter()
            .map(|place| self.decoder.read(&mut self.machine, place, problem.result_carrier()))
            .collect::<Option<_>>()
            .ok_or_else(elsewhere)?;
        let partial_reads = self.machine.partial_reads.clone();
        let cells = self.signature.is_none().then(|| std::mem::take(&mut self.machine.cells));
        let read = |(input, place): (usize, &String)| {
            Some((
                self.decoder.read(&mut self.machine, place, problem.input_carrier(input))?,
                input,
            ))
        };
        let inputs = HashMap::<_, _>::from_iter(sources.iter().enumerate().filter_map(read));
        self.machine.cells.extend(cells.into_iter().flatten());
        self.machine.partial_reads.clone_from(&partial_reads);
        if self.machine.has_overlapping_stores() {
            return Err("it stores over a part of another value".to_owned());
        }

        // Zeros may have been made as a constant is. Any other register that is no source is unknown.
        let clears = |(cell, ..): &(Cell, Carrier, usize)| {
            cell.0
                .split_once(" holding ")
                .is_some_and(|(_, bytes)| !bytes.contains(|it| ('1'..='9').contains(&it)))
        };
        let (mut whole, unknown) = (Circuit::default(), problem.source_registers());
        let input = |(number, origin)| match inputs.get(&Value::Input(number)) {
            Some(&input) => Value::Input(input),
            None => (clears(origin).then(|| problem.repertoire().zero).flatten())
                .map_or(Value::Input(unknown), |zero| whole.push(zero, [])),
        };
        let inputs = Vec::from_iter(self.machine.inputs.iter().enumerate().map(input));
        let first = whole.nodes.len();
        whole.outputs = whole.splice(&Circuit { outputs, ..self.machine.circuit.clone() }, &inputs);
        let partial_reads = Vec::from_iter(partial_reads.into_iter().map(|mut read| {
            read.step += first;
            read.value = match read.value {
                Value::Input(number) => inputs[number],
                Value::Node(step) => Value::Node(first + step),
            };
            read
        }));
        if !keeps_to_sources(problem, &whole, &partial_reads) {
            return Err(elsewhere());
        }
        let whole = whole.with_inputs(|input| if input == unknown { 0 } else { input });
        Ok(question.program(&live(&whole)))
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

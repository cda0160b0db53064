//! Straight-line assembly, and Loom's Low IR. The target's decoder says what each line does.

pub(crate) mod listing;
mod program;

use std::collections::{HashMap, HashSet};

use lanewright_codegen::decode::{Cell, Decoder, Held, Machine, Tables};
use lanewright_ir::{Carrier, Target, Value};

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
    /// Why it may do more than its steps say, from the first line that gives a reason.
    pub doubt: Option<String>,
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
        // How many more lines run, once it has returned.
        let (mut doubt, mut lines_left) = (None, None::<usize>);
        let last =
            function.lines.iter().rposition(|(_, line)| line.is_some()).map_or(0, |at| at + 1);
        for (at, line) in &function.lines[..last] {
            lanewright_ir::checkpoint();
            machine.line = *at;
            if let Some(line) = line {
                decoder.run(&mut machine, line);
                machine.tick();
                if lines_left == Some(0) {
                    doubt.get_or_insert_with(|| format!("line {at} comes after the return"));
                }
                lines_left = lines_left.map(|lines| lines.saturating_sub(1));
                for mnemonic in machine.passed_over.drain(..) {
                    if ["ret", "retq"].contains(&&*mnemonic) {
                        lines_left.get_or_insert(decoder.delay_slots());
                    } else if !decoder.inert().contains(&&*mnemonic) {
                        let mnemonic = shortened(&mnemonic);
                        doubt.get_or_insert_with(|| {
                            format!("line {at}: cannot follow `{mnemonic}`")
                        });
                    }
                }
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
        Self { name: function.name, machine, decoder, blocks, doubt, signature: None }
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

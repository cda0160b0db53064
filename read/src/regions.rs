//! Finds the regions of a file: results that other code reads, joined where they share a source.

use std::collections::{BTreeSet, HashMap, HashSet};

use lanewright_ir::{Carrier, Circuit, Label, Program, Sources, Spans, Value};

use crate::flow::{Flow, Kind, Operand, Operation, Permutation, ValueId};
use crate::request::Asker;
use crate::trace::{Trace, Tracer};
use crate::{Item, Options, Written};

/// Keeps a region within what one request may have.
const MAX_REGION_LANES: usize = 65_535;

/// A value to report, and the number of the operation that makes it.
pub(crate) type Root = (usize, ValueId);

/// A region's instructions, and how it meets the code around it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Steps {
    /// Its input after the last source stands for each operand that is neither a source nor zeros.
    pub circuit: Circuit,
    /// Which of its function's parameters each source is.
    pub parameters: Vec<Option<usize>>,
    /// A line on which other code makes one of its sources.
    pub fed_on: Option<usize>,
    /// The first line on which other code reads its first result.
    pub read_on: Option<usize>,
    /// Whether its first result is that of the text's last permutation.
    pub is_last: bool,
}

impl Steps {
    /// The program in which each source has that number. Source 0 stands in for unknown operands.
    pub fn program_over(&self, numbers: &[usize]) -> Program {
        let circuit = self.circuit.with_inputs(|input| numbers.get(input).copied().unwrap_or(0));
        let registers = Spans::equal(numbers.iter().max().map_or(1, |last| last + 1), 1);
        let sources = Sources { registers, carrier: Carrier::Vector, vectors: Vec::new() };
        Program::from_circuit(&circuit, &sources)
    }

    fn program(&self) -> Program {
        self.program_over(&Vec::from_iter(0..self.parameters.len()))
    }
}

pub(crate) struct Regions<'a> {
    pub tracer: Tracer<'a>,
    options: &'a Options,
    /// The operation that makes each traced value.
    makers: HashMap<ValueId, usize>,
    pub items: Vec<(usize, Item)>,
    /// The function of each instruction that does more than move lanes.
    pub computing: Vec<Option<std::rc::Rc<str>>>,
}

#[derive(Default)]
struct Region {
    roots: Vec<Root>,
    lanes: usize,
    last_source: usize,
    first_use: usize,
}

impl<'a> Regions<'a> {
    pub fn find(flow: &'a Flow, options: &'a Options) -> Self {
        let mut found = Self {
            tracer: Tracer::new(flow),
            options,
            makers: HashMap::new(),
            items: Vec::new(),
            computing: Vec::new(),
        };
        let mut needed = HashSet::new();
        for (number, operation) in flow.operations.iter().enumerate() {
            lanewright_ir::checkpoint();
            found.visit(number, operation, &mut needed);
            if flow.check_room(found.tracer.pieces).is_err() {
                break;
            }
        }
        let roots = found.roots(needed);
        for region in found.join(roots) {
            found.items.push((region[0].0, found.report(&region)));
        }
        found.items.sort_by_key(|(number, _)| *number);
        found
    }

    fn permutation(&self, number: usize) -> &'a Permutation {
        self.tracer.flow.operations[number].permutation.as_ref().expect("it was traced")
    }

    fn visit(&mut self, number: usize, operation: &'a Operation, needed: &mut HashSet<ValueId>) {
        let traces = operation
            .permutation
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|it| self.tracer.trace(it, &operation.results));
        match traces {
            Err(error) => self.items.push((number, Item::of(operation, Err(error)))),
            Ok(traces) if traces.is_empty() => {
                needed.extend(self.permutation(number).operands.iter().map(|it| it.value))
            }
            Ok(traces) if self.tracer.flow.setting.fuse => {
                self.makers.extend(operation.results.iter().map(|&result| (result, number)));
                self.tracer.traced.extend(operation.results.iter().copied().zip(traces));
            }
            Ok(traces) if traces.iter().all(Trace::is_permutation) => {
                let item = alone(&self.tracer, self.options, operation, &traces);
                self.items.push((number, item));
            }
            Ok(_) => self.computing.push(operation.function.clone()),
        }
    }

    /// The values that other code reads. One that is no permutation of vectors hands that on to its operands.
    fn roots(&mut self, mut needed: HashSet<ValueId>) -> Vec<Root> {
        let (flow, mut roots) = (self.tracer.flow, Vec::new());
        for (number, operation) in flow.operations.iter().enumerate().rev() {
            for result in operation.results.iter().rev() {
                let (value, Some(trace)) = (flow.value(*result), self.tracer.traced.get(result))
                else {
                    continue;
                };
                if value.read_by_permutation
                    && value.escapes_on.is_none()
                    && !needed.contains(result)
                {
                    continue;
                }
                let permutation = self.permutation(number);
                let is_read = |origin| matches!(origin, Some(Label::Source(_)));
                let is_constant =
                    permutation.kind != Kind::Shuffle && !trace.pieces(trace.bits).any(is_read);
                if trace.moves_lanes
                    && trace.is_permutation()
                    && !permutation.gives_scalar
                    && !is_constant
                {
                    roots.push((number, *result));
                } else {
                    needed.extend(permutation.operands.iter().map(|operand| operand.value));
                    self.computing.extend(
                        (!trace.is_permutation() && !permutation.operands.is_empty())
                            .then(|| operation.function.clone()),
                    );
                }
            }
        }
        roots.reverse();
        roots
    }

    pub fn sources_read(&self, trace: &Trace) -> BTreeSet<usize> {
        trace
            .pieces(trace.bits)
            .filter_map(|it| {
                if let Some(Label::Source(bit)) = it {
                    Some(self.tracer.source_of(bit))
                } else {
                    None
                }
            })
            .collect()
    }

    /// Results join if they are in one block and share a source, as long as all their sources exist
    /// before the first of them is used. One call can then make them all.
    fn join(&self, roots: Vec<Root>) -> Vec<Vec<Root>> {
        let (flow, mut regions, mut latest) =
            (self.tracer.flow, Vec::<Region>::new(), HashMap::new());
        // Where each region has gone, since later results can link two.
        let mut merged: Vec<usize> = Vec::new();
        for root @ (number, value) in roots {
            let (trace, operation) = (&self.tracer.traced[&value], &flow.operations[number]);
            let sources = self.sources_read(trace);
            let made = |&source: &usize| flow.value(self.tracer.sources[source].operand.value);
            let first_use = flow.value(value).escapes_on.unwrap_or(usize::MAX);
            let last_source = sources.iter().map(|it| made(it).made_on).max().unwrap_or(0);
            let lanes = (trace.length
                + sources
                    .iter()
                    .map(|&it| self.tracer.sources[it].bits)
                    .sum::<usize>()
                    .min(trace.length))
                / trace.bits;
            let mut own = Region { roots: vec![root], lanes, last_source, first_use };
            let carrier =
                self.permutation(number).result_carrier.filter(|it| *it != Carrier::Vector);
            for source in sources.into_iter().filter(|it| {
                made(it).constant.is_none()
                    && !self.tracer.is_splat(self.tracer.sources[*it].operand.value)
            }) {
                let Some(mut other) =
                    latest.insert((source, operation.block, carrier), regions.len())
                else {
                    continue;
                };
                let start = other;
                while merged.get(other).is_some_and(|&next| next != other) {
                    other = merged[other];
                }
                let Some(region) = regions.get_mut(other) else { continue };
                merged[start] = other;
                if own.last_source.max(region.last_source) < own.first_use.min(region.first_use)
                    && own.lanes + region.lanes <= MAX_REGION_LANES
                {
                    let mut region = std::mem::take(region);
                    region.roots.append(&mut own.roots);
                    own = Region {
                        roots: region.roots,
                        lanes: own.lanes + region.lanes,
                        last_source: own.last_source.max(region.last_source),
                        first_use: own.first_use.min(region.first_use),
                    };
                    merged[other] = regions.len();
                }
            }
            merged.push(regions.len());
            regions.push(own);
        }
        let sorted = |mut region: Region| {
            region.roots.sort_by_key(|&(number, value)| (flow.value(value).rank, number));
            region.roots
        };
        regions.into_iter().map(sorted).filter(|roots| !roots.is_empty()).collect()
    }

    /// The operations that go into those results, in order.
    pub fn operations_of(&self, roots: &[Root]) -> BTreeSet<usize> {
        let (mut all, mut pending) =
            (BTreeSet::new(), Vec::from_iter(roots.iter().map(|root| root.0)));
        while let Some(number) = pending.pop() {
            if all.insert(number) {
                pending.extend(
                    self.permutation(number)
                        .operands
                        .iter()
                        .filter_map(|operand| self.makers.get(&operand.value)),
                );
            }
        }
        all
    }

    /// The target's own instructions among them, if no others would take any.
    pub fn written_ops(&self, operations: &BTreeSet<usize>) -> Option<u32> {
        let kinds = || operations.iter().map(|&number| &self.permutation(number).kind);
        let steps = kinds().filter(|kind| matches!(kind, Kind::Step(..))).count();
        (steps > 0 && kinds().all(|kind| matches!(kind, Kind::Step(..) | Kind::Glue)))
            .then_some(steps as u32)
    }

    fn report(&self, roots: &[Root]) -> Item {
        let (flow, operations) = (self.tracer.flow, self.operations_of(roots));
        let mut item = self.ask(roots, &operations);
        let alone = |&number: &usize| {
            let (operation, mut tracer) = (&flow.operations[number], Tracer::new(flow));
            let permutation = self.permutation(number);
            let traces = tracer.trace(permutation, &operation.results).ok()?;
            let is_plain = matches!(permutation.kind, Kind::Shuffle | Kind::Glue | Kind::Step(..))
                && !permutation.gives_scalar;
            (is_plain && !traces.is_empty() && traces.iter().all(Trace::is_permutation))
                .then(|| alone(&tracer, self.options, operation, &traces))
        };
        if roots.len() > 1 {
            item.apart.push(roots.chunks(1).map(|root| self.ask(root, &BTreeSet::new())).collect());
        }
        if operations.len() > roots.len() {
            item.apart.extend(operations.iter().map(alone).collect::<Option<Vec<_>>>());
        }
        item
    }

    fn ask(&self, roots: &[Root], operations: &BTreeSet<usize>) -> Item {
        let (flow, traces) = (
            self.tracer.flow,
            Vec::from_iter(roots.iter().map(|(_, value)| &self.tracer.traced[value])),
        );
        let mut sources = Vec::from_iter(BTreeSet::from_iter(
            traces.iter().flat_map(|trace| self.sources_read(trace)),
        ));
        let (operation, permutation) = (&flow.operations[roots[0].0], self.permutation(roots[0].0));
        if operations.len() == 1 {
            sources = operands_kept(&self.tracer, permutation, &sources);
        }
        sources.sort_by_key(|&source| flow.value(self.tracer.sources[source].operand.value).rank);
        let asker = Asker { tracer: &self.tracer, options: self.options, sources: &sources };
        let mut item = asker.item(operation, permutation, &traces);
        let mut names =
            Vec::from_iter(roots.iter().filter_map(|root| flow.operations[root.0].name.as_deref()));
        names.dedup();
        item.name = Some(names.join(", ")).filter(|name| !name.is_empty());
        if let Some(ops) = self.written_ops(operations) {
            let operations = operations.iter().map(|&it| &flow.operations[it]);
            let results = Vec::from_iter(roots.iter().map(|root| root.1));
            item.steps = steps(&self.tracer, operations, &sources, &results);
            item.written = Some(Written { ops, program: item.steps.as_ref().map(Steps::program) });
        }
        item
    }
}

/// A lone operation keeps the operands that it does not read, so that the program takes what it takes.
fn operands_kept(tracer: &Tracer, permutation: &Permutation, read: &[usize]) -> Vec<usize> {
    let (read, mut seen): (HashSet<_>, _) = (read.iter().collect(), HashSet::new());
    let numbered = permutation.operands.iter().map(|operand| {
        (tracer.known_number(permutation, operand), tracer.flow.value(operand.value))
    });
    numbered
        .filter(|(source, value)| {
            (value.constant.is_none() || read.contains(source)) && seen.insert(*source)
        })
        .map(|(source, _)| source)
        .collect()
}

/// One operation as a request of its own.
fn alone(tracer: &Tracer, options: &Options, operation: &Operation, traces: &[Trace]) -> Item {
    let permutation = operation.permutation.as_ref().expect("it was traced");
    let origins = traces.iter().flat_map(|trace| trace.pieces(trace.bits));
    let read = Vec::from_iter(origins.filter_map(|it| {
        if let Some(Label::Source(bit)) = it { Some(tracer.source_of(bit)) } else { None }
    }));
    let sources = operands_kept(tracer, permutation, &read);
    let item = Asker { tracer, options, sources: &sources }.item(
        operation,
        permutation,
        &Vec::from_iter(traces),
    );
    let written = || {
        let steps = steps(tracer, [operation].into_iter(), &sources, &operation.results);
        Written { ops: 1, program: steps.as_ref().map(Steps::program) }
    };
    Item { written: matches!(permutation.kind, Kind::Step(..)).then(written), ..item }
}

/// The operations over those sources, if each is an instruction on whole registers.
fn steps<'a>(
    tracer: &Tracer,
    operations: impl Iterator<Item = &'a Operation>,
    sources: &[usize],
    results: &[ValueId],
) -> Option<Steps> {
    let flow = tracer.flow;
    let sources = Vec::from_iter(sources.iter().map(|&it| tracer.sources[it].operand.value));
    let inputs = sources.iter().copied().zip((0..).map(Value::Input));
    let (mut values, mut circuit) = (HashMap::<_, _>::from_iter(inputs), Circuit::default());
    for operation in operations {
        let Ok(Permutation { kind: Kind::Step(op, _), operands, .. }) = &operation.permutation
        else {
            return None;
        };
        let arg = |operand: &Operand| {
            *values.entry(operand.value).or_insert_with(|| match flow.zero_for(operand) {
                Some(zero) => circuit.push(zero, []),
                None => Value::Input(sources.len()),
            })
        };
        let args = Vec::from_iter(operands.iter().map(arg));
        values.insert(operation.results[0], circuit.push(op.clone(), args));
    }
    circuit.outputs = results.iter().map(|result| values[result]).collect();
    let sources = || sources.iter().map(|&source| flow.value(source));
    Some(Steps {
        circuit,
        parameters: sources().map(|source| source.parameter).collect(),
        fed_on: sources().map(|source| source.made_on).find(|&line| line > 0),
        read_on: flow.value(results[0]).escapes_on,
        is_last: flow.operations.last().is_some_and(|last| last.results.contains(&results[0])),
    })
}

//! One pass over the circuit, which gives each value a register and spends few copies on it.

use crate::aarch64::row::{Tie, letter};
use std::collections::BTreeMap;

use lanewright_ir::{Circuit, Node, Sources, Target, Value};

use super::masks::Masks;
use super::memory::Memory;
use super::registers::{Content, File, Register, Registers};
use super::{Line, MachineCode, Passing, frame};
use crate::aarch64::timings::Timing;
use crate::aarch64::{Instruction, is_sve};

pub(super) struct Lowering {
    pub target: Target,
    /// The file of the sources and the results.
    pub file: File,
    pub masks: Masks,
    /// What is carried out for each node, until it has been.
    steps: Vec<Option<Node>>,
    pub registers: Registers,
    pub memory: Memory,
    pub lines: Vec<Line>,
    /// The lines that go before the loops, if it is their body.
    pub hoisted: Vec<Line>,
    /// The node in hand.
    pub now: usize,
    /// The last node that reads each value; results that leave in registers outlast them all.
    last_reads: BTreeMap<Value, usize>,
    /// The register that a value must end up in, as a result or as what a result overwrites.
    pub hints: BTreeMap<Value, Register>,
}

/// A result that is not wanted is left as whatever its register holds.
pub(super) fn lower(
    target: Target,
    sources: &Sources,
    circuit: &Circuit,
    masks: Masks,
    is_wanted: impl Fn(usize) -> bool,
) -> MachineCode {
    let (passing, file) = (
        Passing::within(super::most_arguments(sources.carrier), sources, circuit.outputs.len()),
        File::of(sources.carrier),
    );
    let returned =
        (0..circuit.outputs.len()).filter(|&at| passing == Passing::Registers && is_wanted(at));
    let returned = Vec::from_iter(returned.map(|at| (file.register(at), circuit.outputs[at])));
    let mut lowering = Lowering::new(target, file, circuit, masks, &returned);
    lowering.run(circuit, passing);
    lowering.place_results(&returned);
    let results = Vec::from_iter(returned.iter().map(|&(place, _)| place));
    let Lowering { lines, memory, registers, .. } = lowering;
    let (lines, stack_bytes) = frame::enclose(target, lines, &results);
    MachineCode { lines, tables: memory.tables, passing, stack_bytes, fits: !registers.overflowed }
}

impl Lowering {
    pub fn new(
        target: Target,
        file: File,
        circuit: &Circuit,
        masks: Masks,
        returned: &[(Register, Value)],
    ) -> Self {
        let steps = masks.steps(circuit);
        let nodes = steps.iter().enumerate().filter_map(|(at, node)| Some((at, node.as_ref()?)));
        let reads =
            nodes.clone().flat_map(|(at, node)| node.args.iter().map(move |&arg| (arg, at)));
        let last_reads: BTreeMap<_, _> =
            reads.chain(returned.iter().map(|&(_, value)| (value, usize::MAX))).collect();
        let mut hints =
            BTreeMap::from_iter(returned.iter().rev().map(|&(place, value)| (value, place)));
        for (index, node) in nodes.rev() {
            let overwrites = node.op.get::<Instruction>().row(is_sve(target)).tie != Tie::Free;
            if let Some(&hint) = hints.get(&Value::Node(index))
                && overwrites
                && last_reads[&node.args[0]] == index
            {
                hints.insert(node.args[0], hint);
            }
        }
        let registers = Registers::new(target, returned.iter().map(|&(place, _)| place).collect());
        let (memory, lines, hoisted) = (Memory::default(), Vec::new(), Vec::new());
        Self {
            target,
            file,
            masks,
            steps,
            registers,
            memory,
            lines,
            hoisted,
            now: 0,
            last_reads,
            hints,
        }
    }

    pub fn run(&mut self, circuit: &Circuit, passing: Passing) {
        let mut stores: BTreeMap<Value, Vec<usize>> = BTreeMap::new();
        match passing {
            Passing::Registers => self.receive_sources(),
            Passing::Memory => {
                for (at, &value) in circuit.outputs.iter().enumerate() {
                    stores.entry(value).or_default().push(at);
                }
            }
        }
        if self.memory.works_in_place() {
            // A store may overwrite a source, so each is loaded once and for all.
            for value in Vec::from_iter(self.last_reads.keys().copied()) {
                if let Value::Input(number) = value {
                    self.load_source(self.file.register(number), number);
                }
            }
            self.receive_sources();
        }
        for (&value, places) in stores.range(..Value::Node(0)) {
            self.store(value, places);
        }
        for (index, node) in std::mem::take(&mut self.steps).into_iter().enumerate() {
            lanewright_ir::checkpoint();

            let Some(node) = node else { continue };
            let (instruction, value) = (node.op.get(), Value::Node(index));
            self.now = index;
            self.execute(instruction, &node.args);
            self.store(value, stores.get(&value).map_or(&[], Vec::as_slice));
            self.release_dead(&[value]);
        }
    }

    fn receive_sources(&mut self) {
        for &value in self.last_reads.keys() {
            if let Value::Input(number) = value {
                self.registers.settle(value, self.file.register(number));
            }
        }
    }

    /// Whether nothing after the node in hand needs it in a register.
    pub fn dies(&self, value: Value) -> bool {
        self.registers.home(value).is_none()
            || self.last_reads.get(&value).is_none_or(|&last| last <= self.now)
    }

    pub fn release_dead(&mut self, values: &[Value]) {
        for &value in values {
            if self.dies(value) {
                self.registers.release(value);
            }
        }
    }

    /// Pins a register that holds `content`, among the first `limit` of its file.
    pub fn fetch(&mut self, content: Content, file: File, limit: usize) -> Register {
        let home =
            if let Content::Value(value) = content { self.registers.home(value) } else { None };
        let mut registers = (0..limit).map(|number| file.register(number));
        let found =
            home.or_else(|| registers.find(|&register| self.registers.holds(register, &content)));
        let register = found.or_else(|| self.hoist(&content, file)).unwrap_or_else(|| {
            let register = self.registers.spare(file, limit);
            self.fill(register, content);
            register
        });
        self.registers.pin(register)
    }

    /// Puts `content` in a register that is free.
    pub fn fill(&mut self, register: Register, content: Content) {
        match &content {
            &Content::Value(value) => match (self.registers.home(value), value) {
                (Some(home), _) => self.copy(register, home),
                (None, Value::Input(input)) => self.load_source(register, input),
                (None, Value::Node(_)) => unreachable!("a node keeps its home while it is needed"),
            },
            Content::Table(table) => self.load_table(register, table),
            &Content::Mask(bytes) => {
                let text =
                    format!("movi v{}.2d, #{:#x}", register.number, Instruction::byte_mask(bytes));
                let line = Line::new(text, Timing::MASK, Some(register), &[]);
                self.lines.push(Line { node: Some(self.now), ..line });
            }
            Content::Ptrue(ptrue) => {
                let pattern = ptrue.lanes.map(|lanes| format!(", vl{lanes}")).unwrap_or_default();
                let text = format!("ptrue p{}.{}{pattern}", register.number, letter(ptrue.bits));
                self.lines.push(Line::new(text, Timing::PTRUE, Some(register), &[]));
            }
        }
        self.registers.write(register, content);
    }

    pub fn copy(&mut self, to: Register, from: Register) {
        let (lanes, timing) = match to.file {
            File::Predicate => ("b", Timing::COPY_PREDICATE),
            _ if is_sve(self.target) => ("d", Timing::COPY),
            _ => ("16b", Timing::COPY),
        };
        let text =
            format!("mov {}.{lanes}, {}.{lanes}", to.name(self.target), from.name(self.target));
        self.lines.push(Line::new(text, timing, Some(to), &[from]));
    }

    /// The register that `value` is bound for, if that is free.
    pub fn free_hint(&self, value: Value) -> Option<Register> {
        self.hints.get(&value).copied().filter(|&hint| self.registers.is_free(hint))
    }

    /// Gives the value whose home this is, if any, another.
    pub fn vacate(&mut self, register: Register) {
        if let Some(value) = self.registers.owner(register) {
            let file = register.file;
            let home =
                self.free_hint(value).unwrap_or_else(|| self.registers.spare(file, file.size()));
            self.copy(home, register);
            self.registers.settle(value, home);
        }
    }

    /// If the register that the node in hand is bound for holds a value that must move anyway,
    /// moves it now.
    pub fn make_room(&mut self) {
        if let Some(&hint) = self.hints.get(&Value::Node(self.now))
            && let Some(owner) = self.registers.owner(hint)
            && !self.dies(owner)
            && self.free_hint(owner).is_some()
        {
            self.vacate(hint);
        }
    }

    /// A free register for the result of the node in hand.
    pub fn destination(&mut self, file: File) -> Register {
        let hint = self.free_hint(Value::Node(self.now));
        hint.unwrap_or_else(|| self.registers.spare(file, file.size()))
    }

    /// Moves the results to their registers, breaking cycles through a spare one.
    fn place_results(&mut self, results: &[(Register, Value)]) {
        let mut pending = results.to_vec();
        while !pending.is_empty() {
            let is_done = |&(place, value): &(Register, Value)| {
                self.registers.holds(place, &Content::Value(value))
            };
            let next = pending.iter().position(is_done);
            let next = next
                .or_else(|| pending.iter().position(|&(place, _)| self.registers.is_free(place)));
            let (place, value) = pending.remove(next.unwrap_or(0));
            if !self.registers.holds(place, &Content::Value(value)) {
                self.vacate(place);
                self.fill(place, Content::Value(value));
            }
            self.registers.settle(value, place);
            self.registers.pin(place);
        }
    }
}

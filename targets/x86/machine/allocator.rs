//! One pass over a circuit, which gives each value a register. When there is none left, it evicts
//! what is needed last.

use std::collections::HashMap;

use lanewright_ir::{Arithmetic, Carrier, Circuit, Node, Target, Value};

use super::line::{File, Line, Memory, Pointer, Register};
use super::step::{Step, tied_operand};
use super::{Tables, parameter_registers};
use crate::x86::Instruction;
use crate::x86::level::Level;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Content {
    Value(Value),
    Table(usize),
    Mask(u64),
}

/// Gives the pointer, and the number of registers past it, of a source or a result.
pub type Places<'a> = &'a dyn Fn(usize) -> (Pointer, usize);

pub struct Allocator<'a> {
    target: Target,
    carrier: Carrier,
    circuit: &'a Circuit,
    /// Each node's table and write mask.
    constants: Vec<[Option<Content>; 2]>,
    held: [Vec<Option<Content>>; 2],
    /// For each file, one bit a register: those that the step in hand needs, and those kept for a loop.
    pinned: [u32; 2],
    reserved: [u32; 2],
    /// The steps that have yet to read each content, the soonest last.
    readers: HashMap<Content, Vec<usize>>,
    /// The register that a value must end up in, as a result or as what a result overwrites.
    hints: HashMap<Value, usize>,
    spilled: HashMap<Value, usize>,
    free_slots: Vec<usize>,
    sources: Option<Places<'a>>,
    /// Whether results are stored over sources, which then cannot be loaded a second time.
    works_in_place: bool,
    /// Where each run-time parameter is.
    pub parameters: Vec<Pointer>,
    pub lines: Vec<Line>,
    pub stack_bytes: usize,
}

impl<'a> Allocator<'a> {
    /// Spills go above the first `stack_bytes` of the frame.
    pub fn new(
        target: Target,
        carrier: Carrier,
        circuit: &'a Circuit,
        tables: &mut Tables,
        stack_bytes: usize,
    ) -> Self {
        let instructions = || circuit.nodes.iter().map(|node| node.op.get::<Instruction>());
        let constants = Vec::from_iter(instructions().map(|it| {
            let table = (!it.table.is_empty())
                .then(|| Content::Table(tables.number(it.table_bytes(), target)));
            [table, it.mask.map(|mask| Content::Mask(mask.0))]
        }));
        let mut readers: HashMap<_, Vec<_>> = HashMap::new();
        for (at, node) in circuit.nodes.iter().enumerate().rev() {
            for content in node
                .args
                .iter()
                .copied()
                .map(Content::Value)
                .chain(constants[at].into_iter().flatten())
            {
                readers.entry(content).or_default().push(at);
            }
        }
        let has_all =
            Level::of(target) >= Level::Avx512 && !instructions().any(|it| it.row().is_vex_only);
        Self {
            target,
            carrier,
            circuit,
            constants,
            readers,
            stack_bytes,
            held: [vec![None; if has_all { 32 } else { 16 }], vec![None; 8]],
            pinned: [0; 2],
            // k0 cannot be a write mask.
            reserved: [0, 1],
            hints: HashMap::new(),
            spilled: HashMap::new(),
            free_slots: Vec::new(),
            sources: None,
            parameters: parameter_registers(carrier).collect(),
            works_in_place: false,
            lines: Vec::new(),
        }
    }

    /// Loads constants into registers that nothing else will use, leaving enough for the steps.
    pub fn hoist(&mut self) -> Vec<Line> {
        let mut next = [self.held[0].len(), self.held[1].len()];
        for (file, content) in self
            .constants
            .clone()
            .into_iter()
            .flat_map(|[table, mask]| [(File::Vector, table), (File::Mask, mask)])
        {
            let left = if file == File::Vector { 8 } else { 3 };
            if let Some(content) =
                content.filter(|&it| self.find(it).is_none() && next[file as usize] > left)
            {
                next[file as usize] -= 1;
                self.fill(Register { file, number: next[file as usize] }, content);
                self.reserved[file as usize] |= 1 << next[file as usize];
            }
        }
        std::mem::take(&mut self.lines)
    }

    /// Source i arrives in register i, and result i leaves in it if it is among `results`.
    pub fn run_in_registers(&mut self, results: &[Register]) {
        let circuit = self.circuit;
        let returned =
            Vec::from_iter(results.iter().map(|&place| (place, circuit.outputs[place.number])));
        for &(place, value) in returned.iter().rev() {
            self.readers.entry(Content::Value(value)).or_default().insert(0, usize::MAX);
            self.hints.insert(value, place.number);
        }
        for (at, node) in circuit.nodes.iter().enumerate().rev() {
            let dies = |operand: usize| self.readers[&Content::Value(node.args[operand])][0] == at;
            if let Some(tied) =
                tied_operand(node.op.get(), self.target, dies).filter(|&it| dies(it))
                && let Some(&hint) = self.hints.get(&Value::Node(at))
            {
                self.hints.insert(node.args[tied], hint);
            }
        }
        for number in 0..8 {
            self.held[0][number] = Some(Content::Value(Value::Input(number)))
                .filter(|it| self.readers.contains_key(it));
        }
        circuit.nodes.iter().enumerate().for_each(|(at, node)| self.execute(at, node));
        self.place_results(returned);
    }

    /// Loads each source when it is first read, and stores each result as soon as it is made.
    pub fn run_in_memory(&mut self, sources: Places<'a>, results: Places) {
        let (circuit, mut stores) = (self.circuit, HashMap::<Value, Vec<usize>>::new());
        self.sources = Some(sources);
        let inputs =
            circuit.nodes.iter().flat_map(|node| &node.args).filter_map(|&arg| {
                if let Value::Input(at) = arg { Some(sources(at)) } else { None }
            });
        let stored = Vec::from_iter(
            (0..circuit.outputs.len().min(lanewright_ir::MAX_REGISTERS)).map(results),
        );
        self.works_in_place = inputs.into_iter().any(|place| stored.contains(&place));
        for (at, &value) in circuit.outputs.iter().enumerate() {
            match value {
                Value::Input(_) => self.store(value, results(at)),
                Value::Node(_) => stores.entry(value).or_default().push(at),
            }
        }
        for (at, node) in circuit.nodes.iter().enumerate() {
            self.execute(at, node);
            stores
                .get(&Value::Node(at))
                .into_iter()
                .flatten()
                .for_each(|&result| self.store(Value::Node(at), results(result)));
        }
    }

    fn store(&mut self, value: Value, place: (Pointer, usize)) {
        let from = self.fetch(Content::Value(value), File::of(self.carrier));
        let to = self.address(place);
        self.lines.push(Line::Store { from, to });
        self.pinned = [0; 2];
    }

    fn address(&mut self, (pointer, register): (Pointer, usize)) -> Memory {
        let base = if let Pointer::Register(name) = pointer { name } else { "rax" };
        if pointer != Pointer::Register(base) {
            self.lines.push(Line::assign(Pointer::Register(base), pointer));
        }
        Memory::Buffer(base, register * File::of(self.carrier).bytes(self.target))
    }

    fn next_use(&self, content: Content) -> Option<usize> {
        self.readers.get(&content)?.last().copied()
    }

    fn content(&self, register: Register) -> Option<Content> {
        self.held[register.file as usize][register.number]
    }

    fn find(&self, content: Content) -> Option<Register> {
        [File::Vector, File::Mask].into_iter().find_map(|file| {
            let number =
                self.held[file as usize].iter().rposition(|&held| held == Some(content))?;
            Some(Register { file, number })
        })
    }

    /// Makes sure that what the register holds can be had again, if it is still needed.
    fn save(&mut self, register: Register) {
        let content = self.held[register.file as usize][register.number].take();
        let Some(content @ Content::Value(value)) = content else { return };
        let is_in_memory = self.spilled.contains_key(&value)
            || matches!(value, Value::Input(_)) && self.sources.is_some() && !self.works_in_place;
        if self.next_use(content).is_some() && !is_in_memory && self.find(content).is_none() {
            let slot = self.free_slots.pop().unwrap_or_else(|| {
                self.stack_bytes += self.target.register_bytes();
                self.stack_bytes - self.target.register_bytes()
            });
            self.spilled.insert(value, slot);
            self.lines.push(Line::Store { from: register, to: Memory::Stack(slot) });
        }
    }

    /// An empty register: the hinted one if it can, and one that no result wants if not.
    fn spare(&mut self, file: File, hint: Option<usize>) -> Register {
        let taken = self.pinned[file as usize] | self.reserved[file as usize];
        let wanted = if self.sources.is_none() { self.circuit.outputs.len() } else { 0 };
        let reluctance = |&number: &usize| {
            let next_use = self.held[file as usize][number].and_then(|it| self.next_use(it));
            (next_use.map(std::cmp::Reverse), Some(number) != hint, number < wanted)
        };
        let number = (0..self.held[file as usize].len())
            .filter(|number| taken >> number & 1 == 0)
            .min_by_key(reluctance);
        let register =
            Register { file, number: number.expect("a step needs fewer registers than there are") };
        self.save(register);
        register
    }

    fn fill(&mut self, to: Register, content: Content) {
        let line = match (self.find(content), content) {
            (Some(from), _) => Line::Copy { to, from },
            (None, Content::Table(number)) => Line::Load { to, from: Memory::Table(number) },
            (None, Content::Mask(mask)) => {
                self.lines.push(match u32::try_from(mask) {
                    Ok(_) => Line::scalar(format!("movl ${mask:#x}, %eax"), 5),
                    Err(_) => Line::scalar(format!("movabsq ${mask:#x}, %rax"), 10),
                });
                Line::SetMask { to }
            }
            (None, Content::Value(value)) => match (value, self.sources) {
                (Value::Input(input), Some(sources)) if !self.spilled.contains_key(&value) => {
                    Line::Load { to, from: self.address(sources(input)) }
                }
                _ => Line::Load { to, from: Memory::Stack(self.spilled[&value]) },
            },
        };
        self.lines.push(line);
        self.held[to.file as usize][to.number] = Some(content);
    }

    fn pin(&mut self, register: Register) -> Register {
        self.pinned[register.file as usize] |= 1 << register.number;
        register
    }

    fn fetch(&mut self, content: Content, file: File) -> Register {
        let register = self.find(content).unwrap_or_else(|| {
            let register = self.spare(file, None);
            self.fill(register, content);
            register
        });
        self.pin(register)
    }

    /// Puts `content` in that very register, and moves what was there if it is still needed.
    fn force(&mut self, register: Register, content: Content) -> Register {
        self.pin(register);
        if self.content(register) != Some(content) {
            if let Some(old @ Content::Value(value)) =
                self.content(register).filter(|&it| self.next_use(it).is_some())
            {
                let home = self.spare(register.file, self.hints.get(&value).copied());
                self.fill(home, old);
            }
            self.held[register.file as usize][register.number] = None;
            self.fill(register, content);
        }
        register
    }

    fn execute(&mut self, at: usize, Node { op, args }: &Node) {
        lanewright_ir::checkpoint();
        let (instruction, [table, mask]): (&Instruction, _) = (op.get(), self.constants[at]);
        // Without AVX, this blend reads its table from register 0.
        let is_implicit = op.name() == "pblendvb" && Level::of(self.target) < Level::Avx2;
        let implicit =
            table.filter(|_| is_implicit).map(|table| self.force(Register::vector(0), table));
        let file = File::of(instruction.row().operand_carrier());
        args.iter()
            .filter_map(|&arg| self.find(Content::Value(arg)))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|held| _ = self.pin(held));
        let mut registers =
            Vec::from_iter(args.iter().map(|&arg| self.fetch(Content::Value(arg), file)));
        let table_register =
            implicit.or_else(|| table.map(|table| self.fetch(table, File::Vector)));
        let mask_register = mask.map(|mask| self.fetch(mask, File::Mask));
        for content in args.iter().copied().map(Content::Value).chain(table).chain(mask) {
            self.readers.get_mut(&content).and_then(Vec::pop);
        }
        let dies =
            Vec::from_iter(args.iter().map(|&arg| self.next_use(Content::Value(arg)).is_none()));
        let hint = self.hints.get(&Value::Node(at)).copied();
        let result = match tied_operand(instruction, self.target, |operand| dies[operand]) {
            Some(tied) => {
                registers.swap(0, tied);
                if !dies[tied] {
                    let copy = self.spare(file, hint);
                    self.lines.push(Line::Copy { to: copy, from: registers[0] });
                    registers[0] = copy;
                }
                registers[0]
            }
            None => {
                self.pinned = [0; 2];
                self.spare(File::of(op.result_carrier()), hint)
            }
        };
        for (arg, _) in args.iter().zip(dies).filter(|(_, dies)| *dies) {
            self.free_slots.extend(self.spilled.remove(arg));
        }
        self.work_out_amount(instruction);
        self.held[result.file as usize][result.number] = Some(Content::Value(Value::Node(at)));
        self.pinned = [0; 2];
        self.lines.push(Line::Step(Step {
            node: at,
            op: op.clone(),
            result,
            args: registers,
            table: table_register,
            mask: mask_register,
        }));
    }

    fn work_out_amount(&mut self, instruction: &Instruction) {
        let Some(amount) = &instruction.amount else { return };
        self.lines.push(Line::read_parameter(self.parameters[amount.position()]));
        self.lines.extend(amount.steps().map(|(operation, by)| {
            let (mnemonic, bytes) = match operation {
                Arithmetic::ShiftLeft => ("shll", 2 + u32::from(by > 1)),
                Arithmetic::Add => ("addl", if i8::try_from(by).is_ok() { 3 } else { 5 }),
                Arithmetic::And => ("andl", if i8::try_from(by).is_ok() { 3 } else { 5 }),
            };
            Line::scalar(format!("{mnemonic} ${by}, %eax"), bytes)
        }));
    }

    /// Fills first the registers that hold nothing else that is needed.
    fn place_results(&mut self, mut pending: Vec<(Register, Value)>) {
        while !pending.is_empty() {
            let is_done = |&(place, value): &(Register, Value)| {
                self.content(place) == Some(Content::Value(value))
            };
            let is_free = |&(place, _): &(Register, Value)| {
                self.content(place).and_then(|it| self.next_use(it)).is_none()
            };
            let next =
                pending.iter().position(is_done).or_else(|| pending.iter().position(is_free));
            let (place, value) = pending.remove(next.unwrap_or(0));
            self.force(place, Content::Value(value));
            self.readers.get_mut(&Content::Value(value)).and_then(Vec::pop);
        }
    }
}

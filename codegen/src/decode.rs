//! The way back from a family's assembly and intrinsics to its instructions.

use std::collections::{BTreeSet, HashMap};

use lanewright_ir::{Carrier, Circuit, Op, Target, Value};

/// A register, or a place in memory: a name or a base address, and an offset in bytes.
pub type Cell = (String, i64);

/// The base of the addresses of a file's tables.
pub const TABLES: &str = "tables";

pub trait Decoder: Sync {
    /// Text that only its assembly has.
    fn marks(&self) -> &'static [&'static str];

    /// The bytes of a `.word`.
    fn word_bytes(&self) -> usize {
        4
    }

    /// The instructions that need not be followed, since they change no value.
    fn inert(&self) -> &'static [&'static str] {
        &[]
    }

    /// How many lines still run after a return.
    fn delay_slots(&self) -> usize {
        0
    }

    /// What people call the register that a cell of that name is, when so many bytes are in use.
    fn register_name(&self, cell: &str, _bytes: usize) -> String {
        unpadded(cell)
    }

    /// Runs one line, without its label and its comment.
    fn run(&self, machine: &mut Machine, line: &str);

    /// What a register or an address holds, named as schedules name them.
    fn read(&self, machine: &mut Machine, place: &str, carrier: Carrier) -> Option<Value>;

    /// The register that an operand of inline assembly could be in, given its constraint, the
    /// letter that modifies it and its size; and that register's cell.
    fn inline_register(
        &self,
        _: Target,
        _number: usize,
        _constraint: &str,
        _modifier: Option<char>,
        _bytes: usize,
    ) -> Option<(String, Cell)> {
        None
    }

    /// What a call of an intrinsic or an operation of the family's dialect does.
    fn intrinsic(
        &self,
        target: Target,
        name: &str,
        args: &[Argument],
        result_bytes: usize,
    ) -> Option<Decoded>;
}

/// An operand of an intrinsic, or an attribute of an operation.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub bytes: usize,
    pub constant: Option<Vec<u8>>,
    pub keyword: Option<String>,
}

impl Argument {
    pub fn number(&self) -> Option<u64> {
        self.constant.as_deref().map(little_endian)
    }
}

pub enum Decoded {
    /// An instruction on those arguments.
    Step(Op, Vec<usize>),
    /// No instruction need be: each byte of the result, among those of these arguments end to end.
    Wiring(Vec<usize>, Vec<usize>),
}

/// The number in the first eight bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |high, &low| high << 8 | u64::from(low))
}

/// A number as assemblers write it, with any `#` or `$` before it.
pub fn number(text: &str) -> Option<i64> {
    let text = text.trim().trim_start_matches(['#', '$']);
    let (sign, digits) =
        text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |digits| (-1, digits));
    let size = digits
        .strip_prefix("0x")
        .map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    Some(size.ok()?.cast_signed().wrapping_mul(sign))
}

/// A mnemonic, and its operands split at the commas that no bracket holds.
pub fn split(instruction: &str) -> (&str, Vec<&str>) {
    let (mnemonic, rest) =
        instruction.trim().split_once(char::is_whitespace).unwrap_or((instruction.trim(), ""));
    let mut depth = 0;
    let operands = rest.split(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == ',' && depth == 0
    });
    (mnemonic, operands.map(str::trim).filter(|it| !it.is_empty()).collect())
}

/// What a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    /// A step's result, from that byte on.
    Result(usize, i64),
    /// What that cell held before the code ran, or what other code has put there.
    Input(Cell),
    Constant(Vec<u8>),
    Address(Cell),
}

/// An operand of which only the first `bytes` are that value's.
#[derive(Clone, Copy)]
pub struct PartialRead {
    /// The step that reads it. One past the last step stands for the results.
    pub step: usize,
    pub value: Value,
    pub bytes: usize,
}

/// A file's tables, end to end.
#[derive(Default)]
pub struct Tables {
    pub bytes: Vec<u8>,
    /// Each definition of each label: its line, and where it points.
    pub labels: HashMap<String, Vec<(usize, usize)>>,
}

/// Follows values through registers and memory, and collects the instructions that move lanes.
pub struct Machine<'a> {
    pub target: Target,
    pub tables: &'a Tables,
    /// The line being run.
    pub line: usize,
    pub circuit: Circuit,
    /// For each step: its line, the bytes of its result that the code looks at, and where it went.
    pub steps: Vec<(usize, usize, String)>,
    /// For each input: where it came from, its carrier, and the line on which other code made it.
    pub inputs: Vec<(Cell, Carrier, usize)>,
    /// The steps that other code reads, each with the line on which it does.
    pub escapes: Vec<(usize, usize)>,
    /// The widest vector register that a step has named, in bytes.
    pub widest: usize,
    /// How many instructions seemed to move lanes, and were not followed.
    pub not_understood: usize,
    /// The mnemonics that were not followed, since this was last emptied.
    pub passed_over: Vec<String>,
    /// The cells that hold only so many of their value's first bytes.
    partial: HashMap<Cell, usize>,
    pub partial_reads: Vec<PartialRead>,
    /// Whether the last line ended a basic block.
    pub has_branched: bool,
    pub cells: HashMap<Cell, Held>,
    numbers: HashMap<Cell, usize>,
    /// Where each store starts, and the bytes that it may write.
    stores: BTreeSet<(Cell, usize)>,
    /// Writes that land after so many more lines.
    pending: Vec<(u32, Cell, Held)>,
}

impl<'a> Machine<'a> {
    pub fn new(target: Target, tables: &'a Tables) -> Self {
        let (circuit, steps, inputs, escapes, cells, numbers, pending) = Default::default();
        Self {
            target,
            tables,
            line: 0,
            circuit,
            steps,
            inputs,
            escapes,
            widest: 0,
            not_understood: 0,
            passed_over: Vec::new(),
            partial: HashMap::new(),
            partial_reads: Vec::new(),
            stores: BTreeSet::new(),
            has_branched: false,
            cells,
            numbers,
            pending,
        }
    }

    pub fn get(&self, cell: &Cell) -> Held {
        self.cells.get(cell).cloned().unwrap_or_else(|| Held::Input(cell.clone()))
    }

    pub fn set(&mut self, cell: Cell, held: Held) {
        self.partial.remove(&cell);
        self.cells.insert(cell, held);
    }

    /// Copies so many `bytes` between registers or memory, or with `None` a whole register.
    pub fn copy(&mut self, from: &Cell, to: Cell, bytes: Option<usize>) {
        let held = self.load(from, bytes.unwrap_or(self.target.register_bytes()));
        let kept = bytes.into_iter().chain(self.partial.get(from).copied()).min();
        self.set(to.clone(), held);
        self.partial.extend(kept.map(|bytes| (to, bytes)));
    }

    pub fn keep_only(&mut self, cell: Cell, bytes: usize) {
        self.partial.entry(cell).and_modify(|kept| *kept = bytes.min(*kept)).or_insert(bytes);
    }

    /// Notes that so many bytes may be written from a cell on, if that is in memory.
    pub fn note_write(&mut self, cell: &Cell, bytes: usize) {
        self.stores.extend(cell.0.starts_with('[').then(|| (cell.clone(), bytes)));
    }

    /// Memory is followed by where each value starts, so such stores are not followed rightly.
    pub fn has_overlapping_stores(&self) -> bool {
        let mut pairs = self.stores.iter().zip(self.stores.iter().skip(1));
        pairs.any(|(((base, start), bytes), ((next_base, next), _))| {
            base == next_base && (1..*bytes as u64).contains(&next.abs_diff(*start))
        })
    }

    /// Adds to the address that a register holds.
    pub fn advance(&mut self, register: Cell, by: i64) {
        let (base, start) = self.address(&register);
        self.set(register, Held::Address((base, start.wrapping_add(by))));
    }

    /// For a pipeline that does not wait: until the write lands, the cell keeps its old content.
    pub fn set_after(&mut self, lines: u32, cell: Cell, held: Held) {
        self.pending.push((lines, cell, held));
    }

    /// Ends a line.
    pub fn tick(&mut self) {
        self.pending.iter_mut().for_each(|(lines, ..)| *lines -= 1);
        self.cells.extend(
            self.pending
                .extract_if(.., |(lines, ..)| *lines == 0)
                .map(|(_, cell, held)| (cell, held)),
        );
    }

    /// So many bytes at an address.
    pub fn load(&self, address: &Cell, size: usize) -> Held {
        let table = usize::try_from(address.1)
            .ok()
            .and_then(|start| self.tables.bytes.get(start..)?.get(..size));
        table
            .filter(|_| address.0 == TABLES)
            .map_or_else(|| self.get(address), |bytes| Held::Constant(bytes.to_vec()))
    }

    /// The address that a register holds.
    pub fn address(&self, register: &Cell) -> Cell {
        match self.get(register) {
            Held::Address(address) => address,
            Held::Input((name, offset)) => (format!("[{name}.{offset}]"), 0),
            _ => (format!("[{}]", register.0), 0),
        }
    }

    /// The address of a label, such as `1f+64` or `.LCPI0_1`.
    pub fn symbol(&self, text: &str) -> Option<Cell> {
        let (name, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let next = || {
            let all = self.tables.labels.get(name.strip_suffix('f')?)?;
            all.get(all.partition_point(|(line, _)| *line <= self.line))
        };
        let &(_, start) = self.tables.labels.get(name).map_or_else(next, |all| all.first())?;
        Some((TABLES.to_owned(), number(offset).unwrap_or(0).wrapping_add(start as i64)))
    }

    /// The bytes that are held, if they are the same whatever the inputs are.
    pub fn constant(&self, held: &Held) -> Option<Vec<u8>> {
        match held {
            Held::Constant(bytes) => Some(bytes.clone()),
            &Held::Result(step, 0) if self.circuit.nodes[step].args.is_empty() => {
                let picks = self.circuit.nodes[step].op.picks(self.target, 0)?.into_iter();
                picks
                    .map(|pick| {
                        if let lanewright_ir::Pick::Constant(byte) = pick {
                            Some(byte)
                        } else {
                            None
                        }
                    })
                    .collect()
            }
            _ => None,
        }
    }

    /// A whole register as an operand. A constant is an input too, under the name of its `cell`.
    pub fn value(&mut self, held: Held, cell: &Cell, carrier: Carrier) -> Option<Value> {
        let value = self.whole_value(held, cell, carrier)?;
        // A predicate has a bit for each byte of a vector.
        let scale = if carrier == Carrier::Predicate { 8 } else { 1 };
        let read = |bytes| PartialRead { step: self.steps.len(), value, bytes: scale * bytes };
        self.partial_reads.extend(self.partial.get(cell).map(read));
        Some(value)
    }

    fn whole_value(&mut self, held: Held, cell: &Cell, carrier: Carrier) -> Option<Value> {
        let origin = match held {
            Held::Result(step, 0) => {
                return Some(Value::Node(step))
                    .filter(|_| self.circuit.nodes[step].op.result_carrier() == carrier);
            }
            Held::Input(origin) => origin,
            Held::Constant(bytes) => (format!("{} holding {bytes:?}", cell.0), 0),
            Held::Result(..) | Held::Address(_) => return None,
        };
        let made_on = origin
            .0
            .rsplit_once(" on line ")
            .and_then(|(_, line)| line.trim_end_matches(".0]").parse().ok());
        let number = *self.numbers.entry(origin.clone()).or_insert_with(|| {
            self.inputs.push((origin, carrier, made_on.unwrap_or(0)));
            self.inputs.len() - 1
        });
        Some(Value::Input(number)).filter(|_| self.inputs[number].1 == carrier)
    }

    /// The value in a register or at an address.
    pub fn value_at(&mut self, cell: &Cell, carrier: Carrier) -> Option<Value> {
        self.value(self.load(cell, self.target.register_bytes()), cell, carrier)
    }

    /// Adds a step, if the target has it, and gives its number. It writes so many `bytes` of `place`.
    pub fn push(
        &mut self,
        op: impl Into<Op>,
        args: Vec<Value>,
        place: &str,
        bytes: usize,
    ) -> Option<usize> {
        let op = op.into();
        (op.check(self.target).is_ok() && op.operand_carriers(args.len()).len() == args.len())
            .then_some(())?;
        self.circuit.push(op, args);
        self.steps.push((self.line, bytes, place.to_owned()));
        self.widest = self.widest.max(bytes);
        Some(self.steps.len() - 1)
    }

    /// Notes that other code reads a cell.
    pub fn escape(&mut self, cell: &Cell) {
        if let Held::Result(step, _) = self.get(cell) {
            self.escapes.push((step, self.line));
        }
    }

    /// What other code leaves in a cell.
    pub fn unknown(&self, (name, offset): &Cell) -> Held {
        Held::Input((format!("{name} on line {}", self.line), *offset))
    }

    /// Runs an instruction that is not followed: it may read all those cells, and writes some.
    pub fn pass_over(&mut self, mnemonic: &str, read: &[Cell], written: &[Cell]) {
        self.not_understood += usize::from(seems_to_move_lanes(mnemonic));
        self.passed_over.push(mnemonic.to_owned());
        read.iter().for_each(|cell| self.escape(cell));
        written.iter().for_each(|cell| self.set(cell.clone(), self.unknown(cell)));
    }
}

/// Whether the name of an instruction or an intrinsic is that of a permute.
pub fn seems_to_move_lanes(name: &str) -> bool {
    const STEMS: &str = "shuf perm unpck unpack pack blend align broadcast bcst compress expand gather insert extract tbl tbx zip uzp trn dup splice compact vsel vshift vpush movzx movhl movlh vsli vsri";
    !name.starts_with("movzx") && STEMS.split(' ').any(|stem| name.contains(stem))
}

/// A cell's name without the zero that makes one-digit numbers sort first.
pub fn unpadded(cell: &str) -> String {
    let digits = cell.find(|it: char| it.is_ascii_digit()).unwrap_or(cell.len());
    match cell.as_bytes()[digits..] {
        [b'0', b'0'..=b'9', ..] => format!("{}{}", &cell[..digits], &cell[digits + 1..]),
        _ => cell.to_owned(),
    }
}

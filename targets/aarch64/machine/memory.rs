//! Loads of tables, and of sources that arrive in memory; stores of results that leave there.

use std::collections::HashMap;

use lanewright_ir::Value;

use super::lowering::Lowering;
use super::pointers::{Pitch, TABLES, TEMPORARY, Variable};
use super::registers::{Content, File, Register, Table};
use super::{Line, MachineCode};
use crate::aarch64::constants::Ptrue;
use crate::aarch64::is_sve;
use crate::aarch64::row::letter;
use crate::aarch64::timings::Timing;

const SOURCES: Variable = Variable::Register(0);
const RESULTS: Variable = Variable::Register(1);

/// A pointer, and a number of registers past it.
type Place = (Variable, usize);

#[derive(Clone, Default)]
pub(super) struct Memory {
    pub tables: Vec<Vec<u8>>,
    offsets: HashMap<Vec<u8>, isize>,
    end: isize,
    /// The offset that `TABLES` points at.
    pub base: Option<isize>,
    /// In a loop, the place of each source and each result. Elsewhere they lie in a row.
    loads: Vec<Place>,
    stores: Vec<Place>,
    parameters: Vec<Variable>,
    pub is_scalable: bool,
}

impl Memory {
    /// The same tables, for another nest of loops.
    pub fn for_nest(
        &self,
        loads: Vec<Place>,
        stores: Vec<Place>,
        parameters: Vec<Variable>,
    ) -> Self {
        Self { base: None, loads, stores, parameters, ..self.clone() }
    }

    /// Outside loops, parameter i arrives in `w`i.
    pub fn parameter(&self, position: usize) -> Variable {
        self.parameters.get(position).copied().unwrap_or(Variable::Register(position))
    }

    pub fn pitch(&self, file: File, target: lanewright_ir::Target) -> Pitch {
        if self.is_scalable {
            Pitch::Scalable(file)
        } else {
            Pitch::Bytes(file.bytes(target) as i64)
        }
    }

    fn offset(&mut self, bytes: &[u8]) -> isize {
        *self.offsets.entry(bytes.to_vec()).or_insert_with(|| {
            self.tables.push(bytes.to_vec());
            self.end += bytes.len() as isize;
            self.end - bytes.len() as isize
        })
    }
}

/// Whether a function that is not in loop form keeps the address of a buffer there.
pub(super) fn is_pointer(register: Register) -> bool {
    let is_argument = [SOURCES, RESULTS].contains(&Variable::Register(register.number));
    register.file == File::Scalar && is_argument || register == TEMPORARY
}

fn label(offset: isize) -> String {
    match offset {
        0 => format!("{}f", MachineCode::TABLES_LABEL),
        _ => format!("{}f{offset:+}", MachineCode::TABLES_LABEL),
    }
}

fn scaled(base: Register, steps: isize) -> String {
    match steps {
        0 => format!("[x{}]", base.number),
        _ => format!("[x{}, #{steps}, mul vl]", base.number),
    }
}

fn load_timing(file: File) -> Timing {
    if file == File::Predicate { Timing::LOAD_PREDICATE } else { Timing::LOAD }
}

impl Lowering {
    pub fn load_table(&mut self, register: Register, table: &Table) {
        let offset = self.memory.offset(&table.bytes);
        if !is_sve(self.target) {
            let text = format!(
                "ldr {}{}, {}",
                letter(table.bytes.len() as u8 * 8),
                register.number,
                label(offset)
            );
            return self.lines.push(Line::new(text, Timing::LOAD_LITERAL, Some(register), &[]));
        }
        let (address, name) = (self.address_table(offset, table), register.name(self.target));
        let line = if table.lane_bits == 8 {
            Line::new(
                format!("ldr {name}, {address}"),
                load_timing(table.file),
                Some(register),
                &[TABLES],
            )
        } else {
            let all = self.fetch(Content::Ptrue(Ptrue::ALL), File::Predicate, 8);
            let text = format!(
                "ld1b {{{name}.{}}}, p{}/z, {address}",
                letter(table.lane_bits),
                all.number
            );
            Line::new(text, Timing::LOAD, Some(register), &[TABLES, all])
        };
        self.lines.push(line);
    }

    /// SVE's offsets count in table lengths. A scalable table's parts are 1, 2 and 4 units long,
    /// so each lies one of its own lengths past the unit before the first.
    fn address_table(&mut self, offset: isize, table: &Table) -> String {
        let size = table.bytes.len() as isize;
        let steps = self.memory.base.filter(|base| !table.scalable && (offset - base) % size == 0);
        if let Some(steps @ -8..8) = steps.map(|base| (offset - base) / size) {
            return scaled(TABLES, steps);
        }
        let base = if table.scalable { offset - size / 7 } else { offset };
        self.memory.base = Some(base);
        self.lines.push(Line::new(
            format!("adr x{}, {}", TABLES.number, label(base)),
            Timing::ADDRESS,
            Some(TABLES),
            &[],
        ));
        scaled(TABLES, table.scalable.into())
    }

    pub fn load_source(&mut self, register: Register, input: usize) {
        let place = self.memory.loads.get(input).copied().unwrap_or((SOURCES, input));
        let (text, base) = self.access("ldr", register, place);
        self.lines.push(Line::new(text, load_timing(register.file), Some(register), &[base]));
    }

    /// Writes a value to those places among the results.
    pub fn store(&mut self, value: Value, places: &[usize]) {
        for &place in places {
            let register = self.fetch(Content::Value(value), self.file, self.file.size());
            let place = self.memory.stores.get(place).copied().unwrap_or((RESULTS, place));
            let (text, base) = self.access("str", register, place);
            self.lines.push(Line::new(text, Timing::STORE, None, &[register, base]));
            self.registers.unpin_all();
        }
    }

    fn access(
        &mut self,
        mnemonic: &str,
        register: Register,
        (pointer, place): Place,
    ) -> (String, Register) {
        // The registers that a load or a store can reach from one address.
        let reach = if is_sve(self.target) { 256 } else { 4096 };
        let (near, far) = (place % reach, place / reach * reach);
        let start = pointer.read(&mut self.lines);
        let pitch = self.memory.pitch(register.file, self.target);
        let base = pitch.add(&mut self.lines, TEMPORARY, start, far as i64);
        if self.memory.is_scalable && far > 0 {
            self.memory.base = None;
        }
        let text = match is_sve(self.target) {
            true => format!(
                "{mnemonic} {}, {}",
                register.name(self.target),
                scaled(base, near as isize)
            ),
            false => format!("{mnemonic} q{}, [x{}, #{}]", register.number, base.number, 16 * near),
        };
        (text, base)
    }
}

impl Memory {
    pub fn works_in_place(&self) -> bool {
        self.loads.iter().any(|load| self.stores.contains(load))
    }
}

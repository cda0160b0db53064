//! Brings one instruction's operands and constants to registers that it can use.

use lanewright_ir::{Operation, SelectMask, Value};

use super::Line;
use super::lowering::Lowering;
use super::registers::{Content, File, Register, Table};
use crate::aarch64::constants::{OUTSIDE, Ptrue};
use crate::aarch64::row::{Extra, Kind, Row, Slot, Tie};
use crate::aarch64::timings::Timing;
use crate::aarch64::{Form, Instruction, Lookup, is_sve};

/// Most instructions can be governed only by p0 to p7.
const GOVERNING: usize = 8;

#[derive(Default)]
pub(super) struct Operands {
    pub args: Vec<Register>,
    /// The indices, the mask, the governing predicate or the amount.
    pub constant: Option<Register>,
}

impl Lowering {
    pub fn execute(&mut self, instruction: &Instruction, args: &[Value]) {
        let mut row = instruction.row(is_sve(self.target));
        if instruction.is_run_time() && row.tables == 0 {
            self.keep_clear_of_tables();
        }
        let mut operands = self.gather(&mut row, args);
        let (tie, asm) = self.encoding(&row, args, &operands);
        let result = match tie {
            Tie::Operand(operand) => {
                operands.args[operand] = self.overwritable(args[operand], operands.args[operand]);
                self.release_dead(args);
                operands.args[operand]
            }
            Tie::Constant => {
                self.release_dead(args);
                operands.constant.expect("a select has a mask")
            }
            Tie::Free | Tie::Pair => {
                self.make_room();
                self.release_dead(args);
                self.registers.unpin_all();
                self.destination(File::of(row.carrier(Slot::Result)))
            }
        };
        self.registers.unpin_all();
        self.registers.settle(Value::Node(self.now), result);

        let text = row.assembly(asm, |slot, letter| {
            let register = match slot {
                Slot::Result => result,
                Slot::Operand(operand) => operands.args[operand],
                Slot::Constant => operands.constant.expect("its row names a constant"),
            };
            letter
                .map_or_else(|| register.name(self.target), |it| format!("{it}{}", register.number))
        });
        let reads: Vec<_> = operands.args.iter().copied().chain(operands.constant).collect();
        let line = Line::new(text, Timing::of(instruction, self.target), Some(result), &reads);
        self.lines.push(Line { node: Some(self.now), ..line });
    }

    /// It may widen the lanes of a select, so that `ptrue` can make the predicate.
    fn gather(&mut self, row: &mut Row, args: &[Value]) -> Operands {
        let vector =
            |this: &mut Self, content| this.fetch(content, File::Vector, File::Vector.size());
        if let Kind::Lookup(lookup) = row.kind {
            return self.gather_lookup(lookup, args);
        }
        let window = match row.tables {
            0 => Vec::new(),
            _ => self.fill_in_order(&args[row.table_operands()]),
        };
        let fetch = |(operand, &arg): (usize, &Value)| {
            if let Some(table) = row.table_operands().position(|table| table == operand) {
                return window[table];
            }
            let file = File::of(row.carrier(Slot::Operand(operand)));
            self.fetch(Content::Value(arg), file, file.size())
        };
        let mut operands =
            Operands { args: args.iter().enumerate().map(fetch).collect(), constant: None };

        operands.constant = match (row.kind, row.extra) {
            (Kind::Select(mask), _) if row.is_sve => {
                Some(self.gather_predicate(mask.0, row, &mut operands))
            }
            (Kind::Select(mask), _) => Some(self.gather_mask(mask, row.form, args, &operands)),
            (_, Some(Extra::Ptrue(ptrue))) => {
                Some(self.fetch(Content::Ptrue(ptrue), File::Predicate, GOVERNING))
            }
            (_, Some(Extra::Ones(bytes))) => Some(vector(self, Content::Mask(bytes))),
            (_, Some(Extra::Lanes(constants))) => {
                let (bytes, lane_bits) = (constants.lanes.clone(), constants.bits);
                let table = Table { file: File::Vector, bytes, lane_bits, scalable: false };
                Some(vector(self, Content::Table(table)))
            }
            (_, Some(Extra::Amount(amount))) => Some(self.amount(amount, row.bits)),
            (_, None) => None,
        };
        operands
    }

    /// The encoding that suits the registers in which the operands are.
    fn encoding(&self, row: &Row, args: &[Value], operands: &Operands) -> (Tie, &'static str) {
        let wanted = match (row.kind, &operands.args[..]) {
            (Kind::Select(_), _) if !row.is_sve => {
                self.select_victim(args, operands).map_or(Tie::Constant, Tie::Operand)
            }
            (_, [a, b]) if b.number == a.number + 1 => Tie::Pair,
            _ => row.tie,
        };
        row.encodings().find(|&(tie, _)| tie == wanted).unwrap_or((row.tie, row.asm))
    }

    /// `bit` and `bif` overwrite an operand. Where that would cost a copy, `bsl` takes the mask.
    fn select_victim(&self, args: &[Value], operands: &Operands) -> Option<usize> {
        let hint = self.hints.get(&Value::Node(self.now)).copied();
        let dying = (0..2).filter(|&operand| self.dies(args[operand]));
        match dying.clone().find(|&operand| hint == Some(operands.args[operand])) {
            None if hint.is_some_and(|hint| self.registers.owner(hint).is_none()) => None,
            in_place => in_place.or(dying.min()),
        }
    }

    /// A register that holds `value`, now in `register`, and that may be overwritten.
    fn overwritable(&mut self, value: Value, register: Register) -> Register {
        if self.dies(value) {
            return register;
        }
        if self.hints.get(&Value::Node(self.now)) == Some(&register) {
            self.vacate(register);
            return register;
        }
        self.make_room();
        let copy = self.destination(register.file);
        self.copy(copy, register);
        copy
    }

    fn gather_mask(
        &mut self,
        mask: SelectMask,
        form: Form,
        args: &[Value],
        operands: &Operands,
    ) -> Register {
        let size = if form == Form::Half { 8 } else { 16 };
        let bytes = (0..size).map(|byte| if mask.0 >> byte & 1 == 1 { 0xff } else { 0 }).collect();
        let table = Table { file: File::Vector, bytes, lane_bits: 8, scalable: false };
        let content = self.masks.immediate(mask, form).map_or(Content::Table(table), Content::Mask);
        if self.select_victim(args, operands).is_some() {
            return self.fetch(content, File::Vector, File::Vector.size());
        }
        self.make_room();
        let register = self.destination(File::Vector);
        self.fill(register, content);
        self.registers.pin(register)
    }

    /// Leaves the operand that active lanes take last.
    fn gather_predicate(&mut self, mask: u64, row: &mut Row, operands: &mut Operands) -> Register {
        let (target, file, form) = (self.target, File::Predicate, row.form);
        let inverse = mask ^ u64::MAX >> (64 - target.register_bytes());
        let patterns = Ptrue::all(target)
            .flat_map(|ptrue| ptrue.selects(target, form).map(move |use_| (ptrue, use_)));
        let content = match patterns
            .into_iter()
            .find(|&(_, (_, active))| active == mask || active == inverse)
        {
            Some((ptrue, (bits, active))) => {
                row.bits = bits;
                if active != mask {
                    operands.args.reverse();
                }
                Content::Ptrue(ptrue)
            }
            None => {
                let bytes = mask.to_le_bytes()[..file.bytes(target)].to_vec();
                Content::Table(Table { file, bytes, lane_bits: 8, scalable: false })
            }
        };
        self.fetch(content, file, file.size())
    }

    /// Tables may lie in their window in any order, since the indices can be renumbered to match.
    fn gather_lookup(&mut self, lookup: &Lookup, args: &[Value]) -> Operands {
        let (kept, tables) = args.split_at(args.len() - usize::from(lookup.tables));
        let size = File::Vector.size();
        let mut window = self.fill_window(tables);
        let first = window.iter().map(|register| register.number).min().unwrap_or(0);
        let renumber = |(lanes, indices): (usize, &[u8])| {
            let moved = |&index: &u8| match window.get(usize::from(index) / lanes) {
                Some(table) => ((table.number - first) * lanes + usize::from(index) % lanes) as u8,
                None => OUTSIDE,
            };
            indices.iter().map(moved).collect::<Vec<_>>()
        };
        let bytes = lookup.by_length(self.target).flat_map(renumber).collect();
        let table = Table {
            file: File::Vector,
            bytes,
            lane_bits: lookup.bits,
            scalable: lookup.is_scalable(),
        };
        let mut args: Vec<_> =
            kept.iter().map(|&kept| self.fetch(Content::Value(kept), File::Vector, size)).collect();
        window.sort();
        args.extend(window);
        Operands { args, constant: Some(self.fetch(Content::Table(table), File::Vector, size)) }
    }

    /// Pins consecutive registers that hold these values, and gives each value's.
    fn fill_window(&mut self, values: &[Value]) -> Vec<Register> {
        let last = |first| File::Vector.register(first + values.len() - 1);
        let firsts = (0..=File::Vector.size() - values.len())
            .take_while(|&first| !self.registers.is_reserved(last(first)));
        let windows = firsts.map(|first| self.match_window(first, values));
        let price = |window: &Vec<(Register, bool)>| {
            let missing =
                window.iter().filter(|(_, is_held)| !is_held).map(|&(register, _)| register);
            missing.fold((0, 0), |(lines, doubts), register| {
                let (unsaved, wanted, cached) = self.registers.reluctance(register);
                let extra =
                    usize::from(!self.registers.is_free(register)) + 2 * usize::from(unsaved);
                (lines + 1 + extra, doubts + 2 * usize::from(wanted) + usize::from(cached))
            })
        };
        let window = windows.min_by_key(price).expect("a file is longer than a window");
        window.iter().for_each(|&(register, _)| _ = self.registers.pin(register));
        for (&(register, _), &value) in
            window.iter().zip(values).filter(|((_, is_held), _)| !is_held)
        {
            self.vacate(register);
            self.fill(register, Content::Value(value));
        }
        window.into_iter().map(|(register, _)| register).collect()
    }

    /// A register of the window for each value, and whether it already holds that value.
    fn match_window(&self, first: usize, values: &[Value]) -> Vec<(Register, bool)> {
        let mut open: Vec<_> =
            (first..first + values.len()).map(|number| File::Vector.register(number)).collect();
        let take = |&value: &Value| {
            let held = open
                .iter()
                .position(|&register| self.registers.holds(register, &Content::Value(value)));
            held.map(|at| open.remove(at))
        };
        let held: Vec<_> = values.iter().map(take).collect();
        held.into_iter()
            .map(|held| (held.unwrap_or_else(|| open.remove(0)), held.is_some()))
            .collect()
    }
}

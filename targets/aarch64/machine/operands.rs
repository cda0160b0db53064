//! Brings one instruction's operands and constants to registers that it can use.

use lanewright_ir::{Operation, SelectMask, Value};

use super::Line;
use super::lowering::Lowering;
use super::registers::{Content, File, Register, Table};
use super::spelling::{self, Operands};
use super::timing::Timing;
use crate::aarch64::constants::{OUTSIDE, Ptrue};
use crate::aarch64::{Form, Instruction, Lookup, is_sve};

/// Most instructions can be governed only by p0 to p7.
const GOVERNING: usize = 8;

impl Lowering {
    pub fn execute(&mut self, instruction: &Instruction, args: &[Value]) {
        let mut operands = self.gather(instruction, args);
        let file = File::of(instruction.result_carrier());
        let result = match self.overwritten(instruction, args, &operands) {
            Some(operand) => {
                operands.args[operand] = self.overwritable(args[operand], operands.args[operand]);
                self.release_dead(args);
                operands.args[operand]
            }
            None if matches!(instruction, Instruction::Bsl { .. }) => {
                self.release_dead(args);
                operands.constant.expect("a select has a mask")
            }
            None => {
                self.make_room();
                self.release_dead(args);
                self.registers.unpin_all();
                self.destination(file)
            }
        };
        self.registers.unpin_all();
        self.registers.settle(Value::Node(self.now), result);
        let text = spelling::instruction(instruction, self.target, result, &operands);
        let reads: Vec<_> = operands.args.iter().copied().chain(operands.constant).collect();
        let line = Line::new(text, Timing::of(instruction, self.target), Some(result), &reads);
        self.lines.push(Line { node: Some(self.now), ..line });
    }

    fn gather(&mut self, instruction: &Instruction, args: &[Value]) -> Operands {
        use Instruction::*;
        if instruction.is_run_time() {
            return self.gather_at_run_time(instruction, args);
        }
        if let Tbl(lookup) | Tbx(lookup) = instruction {
            return self.gather_lookup(lookup, args);
        }
        let files = instruction.operands().iter().map(|&carrier| File::of(carrier));
        let fetch =
            |(&arg, file): (&Value, File)| self.fetch(Content::Value(arg), file, file.size());
        let mut operands =
            Operands { args: args.iter().zip(files).map(fetch).collect(), ..Operands::default() };
        let governed =
            |this: &mut Self, ptrue| this.fetch(Content::Ptrue(ptrue), File::Predicate, GOVERNING);
        operands.constant = match *instruction {
            Rev { within: Some(_), .. } | Cmpne {} if is_sve(self.target) => {
                Some(governed(self, Ptrue::ALL))
            }
            Splice { bits, lanes } => Some(governed(self, Ptrue { bits, lanes: Some(lanes) })),
            Sel { mask, form } => Some(self.gather_predicate(mask.0, form, &mut operands)),
            Bsl { mask, form } => Some(self.gather_mask(mask, form, args, &operands)),
            And { bits: 64, keep, .. } if !is_sve(self.target) => {
                Some(self.fetch(Content::Mask(keep), File::Vector, File::Vector.size()))
            }
            _ => None,
        };
        operands
    }

    /// The operand whose register the result takes, if the instruction needs one.
    fn overwritten(
        &self,
        instruction: &Instruction,
        args: &[Value],
        operands: &Operands,
    ) -> Option<usize> {
        match instruction {
            Instruction::Bsl { .. } => self.select_victim(args, operands),
            Instruction::Ext { .. } | Instruction::Splice { .. } if operands.is_pair() => None,
            _ => instruction.overwrites_first(self.target).then_some(0),
        }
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
    fn gather_predicate(&mut self, mask: u64, form: Form, operands: &mut Operands) -> Register {
        let (target, file) = (self.target, File::Predicate);
        let inverse = mask ^ u64::MAX >> (64 - target.register_bytes());
        let patterns = Ptrue::all(target)
            .flat_map(|ptrue| ptrue.selects(target, form).map(move |use_| (ptrue, use_)));
        let content = match patterns
            .into_iter()
            .find(|&(_, (_, active))| active == mask || active == inverse)
        {
            Some((ptrue, (bits, active))) => {
                operands.select_bits = bits;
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
        Operands {
            args,
            constant: Some(self.fetch(Content::Table(table), File::Vector, size)),
            ..Operands::default()
        }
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

//! x86's recipes: work out a vector of indices and look it up, in 16 bytes at a time where no
//! lookup reaches further. SSE2 has no lookup, so it selects among fixed layouts.

use lanewright_ir::recipes::{Builder, Window};
use lanewright_ir::{Amount, Carrier, Lane, Op, Problem, Recipes, Value};

use super::machine::parameter_places;
use super::{Instruction, X86};

struct Steps<'a, 'b, 'c> {
    builder: &'a mut Builder<'b, 'c>,
    width: usize,
    /// The bytes in a lane.
    size: usize,
}

impl<'a, 'b, 'c> Steps<'a, 'b, 'c> {
    fn new(builder: &'a mut Builder<'b, 'c>) -> Self {
        let (width, size) =
            (builder.instructions().target().register_bytes(), builder.lane_bytes());
        Self { builder, width, size }
    }

    fn has(&self, name: &str) -> bool {
        self.builder.instructions().has(&Op::from(Instruction::named(name, self.width)))
    }

    fn run(&mut self, name: &str, args: &[Value]) -> Value {
        self.builder.push(Instruction::named(name, self.width), args)
    }

    fn with(&mut self, name: &str, value: Value, table: impl Fn(usize) -> usize) -> Value {
        self.builder.push(Instruction::named(name, self.width).with_table(table), &[value])
    }

    fn plus(&mut self, value: Value, table: impl Fn(usize) -> usize) -> Value {
        if (0..self.width).all(|at| table(at).is_multiple_of(256)) {
            value
        } else {
            self.with("paddb", value, table)
        }
    }

    fn join(&mut self, so_far: Option<Value>, part: Value) -> Value {
        so_far.map_or(part, |so_far| self.run("por", &[so_far, part]))
    }

    /// All ones in each byte that is zero, and zero elsewhere.
    fn is_zero(&mut self, value: Value) -> Value {
        let saturated = self.with("paddusb", value, |_| 0xfe);
        self.plus(saturated, |_| 1)
    }

    fn amount(&mut self, amount: Amount) -> Value {
        self.builder.push(
            Instruction { amount: Some(amount.into()), ..Instruction::named("movd", 16) },
            &[],
        )
    }

    /// The first byte, in every byte.
    fn splat(&mut self, mut value: Value) -> Value {
        if self.has("vpbroadcastb") {
            return self.run("vpbroadcastb", &[value]);
        }
        if self.has("pshufb_by") {
            return self.with("pshufb", value, |_| 0);
        }
        value = self.run("punpcklbw", &[value; 2]);
        ["pshuflw", "pshufd"].into_iter().fold(value, |value, name| {
            self.builder.push(Instruction::named(name, 16).with_imm(0), &[value])
        })
    }

    /// Each lane shifted by whole bytes. `stem` is `psll` or `psrl`.
    fn shift(&mut self, stem: &str, value: Value, bytes: usize) -> Value {
        let name = format!("{stem}{}", ['w', 'd', 'q'][self.size.ilog2() as usize - 1]);
        self.builder.push(Instruction::named(&name, self.width).with_imm(8 * bytes), &[value])
    }

    /// Ors each byte into all those above it in its lane, or with `psrl` all those below.
    fn smear(&mut self, stem: &str, value: Value) -> Value {
        (0..self.size.ilog2()).fold(value, |value, power| {
            let shifted = self.shift(stem, value, 1 << power);
            self.run("por", &[value, shifted])
        })
    }

    /// Each lane's first byte, in all its bytes.
    fn spread(&mut self, value: Value) -> Value {
        match self.size {
            1 => value,
            size if self.has("pshufb_by") => self.with("pshufb", value, |at| at % 16 / size * size),
            size => {
                let first = self.with("pand", value, |at| if at % size == 0 { 0xff } else { 0 });
                self.smear("psll", first)
            }
        }
    }

    /// A register that repeats those lanes.
    fn repeated(&mut self, lanes: &[Lane], period: usize) -> Option<Value> {
        let lane = |at: usize| lanes.get(at % period).copied().unwrap_or(Lane::Zero);
        self.builder.lay_out(&Vec::from_iter((0..self.width / self.size).map(lane)))?.pop()
    }

    /// Looks each block of the table up in turn. `keys` count `each` to a block. `within` is each
    /// byte's place in its block, unless the keys count bytes.
    fn look_up(
        &mut self,
        table: &[Lane],
        keys: Value,
        each: usize,
        within: Option<Value>,
    ) -> Option<Value> {
        let mut joined = None;
        for (block, lanes) in table.chunks(16 / self.size).enumerate() {
            let (table, local) =
                (self.repeated(lanes, 16 / self.size)?, self.plus(keys, |_| 256 - block * each));
            // Any key outside the block gets its top bit set, for which the lookup gives zero.
            let mut indices = self.with("paddusb", local, |_| 0x80 - each);
            if let Some(within) = within {
                let outside = self.with("pand_bits", indices, |_| 0x80);
                indices = self.run("por", &[within, outside]);
            }
            let part = self.run("pshufb_by", &[table, indices]);
            joined = Some(self.join(joined, part));
        }
        joined
    }

    /// One register of a window, by lookups in the registers that it can reach.
    fn window_register(&mut self, window: &Window, offsets: &[usize]) -> Option<Value> {
        let (size, lanes) = (self.size, self.width / self.size);
        let (first, last) =
            (offsets.iter().min()? / lanes, (window.highest + offsets.iter().max()?) / lanes);
        let tables = &window.registers[first..=last];
        let offset = |at: usize| offsets.get(at / size).map_or(0, |offset| offset - first * lanes);
        let suffix = ['b', 'w', 'd', 'q'][size.ilog2() as usize];
        let two_tables = format!("vpermt2{suffix}_by");
        if tables.len() <= 2 && self.has(&two_tables) {
            let position = self.amount(window.position(1));
            let position = self.splat(position);
            let indices = self.plus(position, offset);
            return Some(self.run(&two_tables, &[tables[0], tables[tables.len() - 1], indices]));
        }
        if !self.has("pshufb_by") || tables.len() * self.width > 256 {
            return None;
        }
        let position = self.amount(window.position(size));
        let position = self.splat(position);
        let indices = self.plus(position, |at| offset(at) * size + at % size);
        if self.width == 16 && tables.len() <= 8 && tables.iter().all(|&table| table == tables[0]) {
            return Some(self.run("pshufb_by", &[tables[0], indices]));
        }
        let table = self.builder.adopt(
            tables.to_vec(),
            0..(window.highest + offsets.iter().max()? + 1 - first * lanes),
        );
        self.look_up(&table, indices, 16, None)
    }

    /// A barrel shifter: for each bit of the position, the lanes as they are or moved by its worth.
    fn shift_by_bits(&mut self, window: &Window) -> Option<Vec<Lane>> {
        let reach = window.offsets.iter().max()? + 1;
        let mut lanes = self.builder.adopt(window.registers.clone(), 0..window.highest + reach);
        for bit in (0..=window.highest.ilog2()).rev() {
            let (distance, position) = (1 << bit, window.position(1));
            let mut flag = self.amount(position.masked(distance));
            if bit >= 8 {
                flag = self.builder.push(Instruction::named("psrlw", 16).with_imm(8), &[flag]);
            }
            let flag = self.splat(flag);
            let stays = self.is_zero(flag);
            let needed = (reach + distance - 1).min(lanes.len());
            let moved = Vec::from_iter(
                (0..needed).map(|at| lanes.get(at + distance).copied().unwrap_or(Lane::Any)),
            );
            let pairs = self
                .builder
                .lay_out(&lanes[..needed])?
                .into_iter()
                .zip(self.builder.lay_out(&moved)?);
            let select = |(still, moved)| {
                let parts =
                    [self.run("pand_by", &[stays, still]), self.run("pandn_by", &[stays, moved])];
                self.run("por", &parts)
            };
            let registers = Vec::from_iter(pairs.map(select));
            lanes = self.builder.adopt(registers, 0..needed);
        }
        Some(window.offsets.iter().map(|&offset| lanes[offset]).collect())
    }

    fn gather(&mut self, table: &[Lane], indices: Value) -> Option<Value> {
        let (size, keys) = (self.size, self.spread(indices));
        let found = if self.has("pshufb_by") {
            let within = (size > 1).then(|| {
                let scaled =
                    (0..size.ilog2()).fold(keys, |value, _| self.run("paddb_by", &[value; 2]));
                let bytes = self.plus(scaled, |at| at % size);
                self.with("pand_bits", bytes, |_| 15)
            });
            self.look_up(table, keys, 16 / size, within)?
        } else {
            let mut joined = None;
            for (index, lane) in table.iter().enumerate() {
                let (lane, distance) =
                    (self.repeated(&[*lane], 1)?, self.plus(keys, |_| 256 - index));
                let is_named = self.is_zero(distance);
                let part = self.run("pand_by", &[is_named, lane]);
                joined = Some(self.join(joined, part));
            }
            joined?
        };
        if size == 1 {
            return Some(found);
        }
        let high = self.shift("psrl", indices, 1);
        let high = self.smear("psrl", high);
        let is_small = self.is_zero(high);
        let is_small = self.spread(is_small);
        Some(self.run("pand_by", &[is_small, found]))
    }
}

impl Recipes for X86 {
    fn window(&self, builder: &mut Builder, window: &Window) -> Option<Vec<Lane>> {
        let mut steps = Steps::new(builder);
        let each = window.offsets.chunks(steps.width / steps.size);
        match each.map(|offsets| steps.window_register(window, offsets)).collect() {
            Some(registers) => Some(builder.adopt(registers, 0..window.offsets.len())),
            None => steps.shift_by_bits(window),
        }
    }

    /// Lanes are told apart by the first byte of their index.
    fn gather(
        &self,
        builder: &mut Builder,
        table: Vec<Lane>,
        indices: &[Lane],
    ) -> Option<Vec<Value>> {
        let registers = builder.lay_out(indices).filter(|_| table.len() <= 256)?;
        let mut steps = Steps::new(builder);
        registers.into_iter().map(|indices| steps.gather(&table, indices)).collect()
    }

    fn enter(&self, builder: &mut Builder, _: Carrier, source: Value) -> Value {
        Steps::new(builder).run("vpmovm2b", &[source])
    }

    fn leave(&self, builder: &mut Builder, _: Carrier, vector: Value) -> Value {
        Steps::new(builder).run("vpmovb2m", &[vector])
    }

    fn parameter_places(&self, problem: &Problem) -> Vec<String> {
        parameter_places(problem.source_carrier).take(problem.parameter_count()).collect()
    }
}

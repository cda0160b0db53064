//! Latencies and throughputs of Arm's Neoverse V2, as LLVM 22's `llvm-mca` gives them.

use std::collections::BTreeMap;

use lanewright_ir::{Operation, Target};

use super::{Line, MachineCode};
use crate::aarch64::{Form, Instruction, Lookup, Tables, is_sve};

const DISPATCH_WIDTH: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Unit {
    Vector,
    Memory,
    Integer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timing {
    latency: u32,
    unit: Unit,
    /// The reciprocal throughput, in twelfths of a cycle.
    twelfths: u32,
}

impl Timing {
    pub const PERMUTE: Self = Self::new(2, Unit::Vector, 3);
    pub const PREDICATE: Self = Self::new(2, Unit::Integer, 6);
    pub const PREDICATE_LOGIC: Self = Self::new(1, Unit::Integer, 12);
    pub const ADDRESS: Self = Self::new(1, Unit::Integer, 3);
    pub const SCALAR: Self = Self::new(1, Unit::Integer, 2);
    pub const RETURN: Self = Self::new(1, Unit::Integer, 6);
    pub const LOAD: Self = Self::new(6, Unit::Memory, 4);
    pub const LOAD_LITERAL: Self = Self::new(7, Unit::Memory, 4);
    pub const LOAD_PREDICATE: Self = Self::new(6, Unit::Memory, 6);
    pub const STORE: Self = Self::new(2, Unit::Memory, 6);

    const fn new(latency: u32, unit: Unit, twelfths: u32) -> Self {
        Self { latency, unit, twelfths }
    }

    pub fn of(instruction: &Instruction, target: Target) -> Self {
        use Instruction::*;
        let on_predicates = instruction.form() == Form::Predicate;
        let (latency, twelfths) = match instruction {
            Sel { .. } if on_predicates => return Self::PREDICATE_LOGIC,
            _ if on_predicates => return Self::PREDICATE,
            Zero { .. } if !is_sve(target) => (0, 2),
            Tbl(Lookup { tables, .. }) | TblBy(Tables { tables, .. }) if !is_sve(target) => {
                [(2, 6), (2, 6), (4, 12), (4, 18)][usize::from(*tables) - 1]
            }
            Tbx(Lookup { tables, .. }) | TbxBy(Tables { tables, .. }) => {
                [(2, 3), (4, 6), (6, 9), (6, 15)][usize::from(*tables) - 1]
            }
            Index { step: 0, .. } => (3, 12),
            Index { bits: 64, .. } => (8, 24),
            Index { .. } => (7, 12),
            Uqshl { .. } => (4, 6),
            Shrn(resize) | Shrn2(resize) if resize.bytes == 0 => return Self::PERMUTE,
            Shl(_) | Ushr(_) | Sli(_) | Sri(_) | Shrn(_) | Shrn2(_) | Shrnb(_) | Shrnt(_) => (2, 6),
            Ushll(_) | Ushll2(_) | Ushllb(_) | Ushllt(_) => (2, 6),
            Insr { .. } | Splice { .. } => (3, 12),
            Cmpne {} => (4, 12),
            InsZero { .. } => (5, 12),
            _ => return Self::PERMUTE,
        };
        Self::new(latency, Unit::Vector, twelfths)
    }
}

impl Line {
    /// The kind of pipeline that it issues to.
    pub fn unit(&self) -> &'static str {
        self.timing.unit.into()
    }
}

impl MachineCode {
    /// The cycle in which each line starts, and the cycle by which it has finished.
    ///
    /// The core renames registers and runs out of order, so a line waits only for its dispatch,
    /// its operands, and its unit's share of the earlier lines.
    pub(in crate::aarch64) fn times(&self) -> Vec<(u32, u32)> {
        let (mut ready, mut busy) = (BTreeMap::new(), [0; 3]);
        let time = |(index, line): (u32, &Line)| {
            let operands = line.reads.iter().filter_map(|register| ready.get(register).copied());
            let busy = &mut busy[line.timing.unit as usize];
            let start = operands.fold((index / DISPATCH_WIDTH).max(*busy / 12), u32::max);
            let end = start + line.timing.latency.max(1);
            *busy += line.timing.twelfths;
            ready.extend(line.writes.map(|register| (register, end)));
            (start, end)
        };
        (0..).zip(&self.lines).map(time).collect()
    }

    /// Cycles for 100 runs of its ops.
    pub(in crate::aarch64) fn throughput(&self) -> u32 {
        let ops = self.lines.iter().filter(|line| line.node.is_some());
        (100 * ops.map(|line| line.timing.twelfths).sum::<u32>()).div_ceil(12)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::aarch64::{catalogue, constants};
    use lanewright_ir::{Carrier, Circuit, Op, Sources, Spans, Value};

    fn code_of(instruction: Instruction, target: Target) -> MachineCode {
        let carriers = instruction.operands();
        let carrier = carriers.first().copied().unwrap_or(instruction.result_carrier());
        let mut circuit = Circuit::default();
        let args: Vec<_> = (0..carriers.len()).rev().map(Value::Input).collect();
        circuit.push(Op::from(instruction), args);
        circuit.outputs.push(Value::Input(1));
        super::super::lowering::lower(
            target,
            &Sources { registers: Spans::equal(carriers.len().max(2), 1), carrier },
            &circuit,
            super::super::Masks::Immediate,
            |_| true,
        )
    }

    fn every_kind(target: Target) -> Vec<Instruction> {
        let mut all = catalogue::fixed(target).to_vec();
        let carriers = [Carrier::Vector, Carrier::Predicate];
        all.extend(carriers.map(|carrier| constants::select(target, carrier, 0x69, 0x96).unwrap()));
        all.extend(
            [0x96, 0x9600].map(|mask| {
                constants::select(target, Carrier::Vector, 0xffff ^ mask, mask).unwrap()
            }),
        );
        for (merging, indices) in
            [(false, &[Some(1); 16][..]), (false, &[Some(8)]), (true, &[Some(1); 16])]
        {
            let tables = 1..=constants::most_tables(target, merging);
            all.extend(
                tables.filter_map(|tables| constants::lookup(target, tables, merging, indices)),
            );
        }
        all
    }

    #[test]
    fn timings_are_those_of_llvm_mca() {
        let code = [crate::aarch64::NEON, crate::aarch64::SVE256].into_iter().flat_map(|target| {
            every_kind(target).into_iter().map(move |instruction| code_of(instruction, target))
        });
        let lines: Vec<_> = code.flat_map(|code| code.lines).collect();
        let mut mca = Command::new("llvm-mca-22")
            .args([
                "-mtriple=aarch64",
                "-mcpu=neoverse-v2",
                "-instruction-tables",
                "-resource-pressure=0",
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("llvm-mca-22 is installed");
        let text: String = lines.iter().map(|line| line.text.clone() + "\n").collect();
        writeln!(mca.stdin.take().unwrap(), "{text}1:").unwrap();
        let report = String::from_utf8(mca.wait_with_output().unwrap().stdout).unwrap();
        let rows: Vec<_> =
            report.lines().skip_while(|row| !row.ends_with("Instructions:")).skip(1).collect();
        assert_eq!(rows.len(), lines.len());
        for (row, line) in rows.iter().zip(&lines) {
            let figure =
                |column| row.split_whitespace().nth(column).unwrap().parse::<f32>().unwrap();
            let reported = (figure(1) as u32, (figure(2) * 12.0).round() as u32);
            assert_eq!((line.timing.latency, line.timing.twelfths), reported, "{}", line.text);
        }
    }
}

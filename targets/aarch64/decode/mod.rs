//! Reads AArch64 assembly, and LLVM's AArch64 intrinsics. A line is matched against every
//! spelling of the rows.

mod moves;
mod spelling;

use lanewright_codegen::decode::{Argument, Cell, Decoded, Decoder, Held, Machine, split};
use lanewright_ir::{Carrier, Operation, SelectMask, Target, Value};

use super::instruction::{Instruction, Lookup};
use super::row::{self, Ir, Slot, Tie};
use super::{Aarch64, is_sve};
use spelling::{Spelling, Spellings, register};

/// Gives a sample the table, the mask or the predicate that it reads, if it can take that.
fn with_constant(sample: &Instruction, bytes: &[u8], target: Target) -> Option<Instruction> {
    use Instruction::*;
    let set_bits = |bytes: &[u8]| {
        lanewright_codegen::decode::little_endian(bytes)
            & u64::MAX >> (64 - target.register_bytes())
    };
    let byte_mask = |bytes: &[u8]| {
        bytes.iter().take(16).enumerate().try_fold(0, |mask, (at, byte)| {
            [0, 0xff].contains(byte).then_some(mask | u64::from(byte & 1) << at)
        })
    };
    let lookup = |of: &Lookup| {
        let lanes = bytes.chunks(usize::from(of.bits / 8)).take(of.indices.len());
        Lookup {
            indices: lanes
                .map(|lane| lanewright_codegen::decode::little_endian(lane).min(255) as u8)
                .collect(),
            ..of.clone()
        }
    };
    // Only the first bit of each lane of a predicate counts.
    let active = |bits: u8| {
        (0..target.register_bytes())
            .step_by(usize::from(bits / 8))
            .map(|at| set_bits(bytes) >> at & 1 == 1)
    };
    Some(match *sample {
        Tbl(ref of) => Tbl(lookup(of)),
        Tbx(ref of) => Tbx(lookup(of)),
        Bsl { form, .. } => Bsl { mask: SelectMask(byte_mask(bytes)?), form },
        Sel { form, .. } => Sel { mask: SelectMask(set_bits(bytes)), form },
        And { bits, form, .. } => And {
            bits,
            keep: byte_mask(bytes).filter(|mask| bytes.len() == 8 || mask >> 8 == mask & 0xff)?
                as u8,
            form,
        },
        Splice { bits, lanes } => active(bits)
            .eq((0..active(bits).count()).map(|at| at < lanes.into()))
            .then(|| sample.clone())?,
        _ => active(sample.row(is_sve(target)).bits).all(|it| it).then(|| sample.clone())?,
    })
}

fn execute(machine: &mut Machine, line: &str) -> Option<()> {
    let target = machine.target;
    let (text, cells) = spelling::abstracted(&spelling::unaliased(line));
    let decode = |Spelling { sample, tie, slots }: &Spelling| {
        let cell = |slot: Slot| {
            let is_tied = match slot {
                Slot::Operand(at) => *tie == Tie::Operand(at),
                other => other == Slot::Constant && *tie == Tie::Constant,
            };
            slots
                .iter()
                .position(|&it| it == if is_tied { Slot::Result } else { slot })
                .map(|at| cells[at].clone())
        };
        let instruction = match cell(Slot::Constant) {
            Some(constant) => {
                with_constant(sample, &machine.constant(&machine.get(&constant))?, target)?
            }
            None => sample.clone(),
        };
        let operands = (0..instruction.row(is_sve(target)).operands.len())
            .map(|at| cell(Slot::Operand(at)))
            .collect::<Option<Vec<_>>>()?;
        Some((instruction, operands, cell(Slot::Result)?))
    };
    let (instruction, operands, to) =
        Spellings::of(target).assembly.get(&text)?.iter().find_map(decode)?;
    let row = instruction.row(is_sve(target));
    let size = |slot| if row.lanes(slot).1 { 8 } else { target.register_bytes() };
    let (bytes, widest) =
        (size(Slot::Result), (0..operands.len()).map(|at| size(Slot::Operand(at))).max());
    let args = operands
        .iter()
        .zip(instruction.operand_carriers(operands.len()))
        .map(|(cell, &carrier)| machine.value_at(cell, carrier))
        .collect::<Option<_>>()?;
    let step = machine.push(instruction, args, split(line).1.first()?, bytes)?;
    machine.widest = machine.widest.max(widest.unwrap_or(0));
    machine.set(to, Held::Result(step, 0));
    Some(())
}

impl Decoder for Aarch64 {
    fn marks(&self) -> &'static [&'static str] {
        &[".16b", ".8b", ".8h", ".4h", ".4s", ".2s", ".2d", "z0.", "p0.", "v0.", "v1."]
    }

    fn inert(&self) -> &'static [&'static str] {
        &["nop", "bti", "hint", "paciasp", "autiasp"]
    }

    fn run(&self, machine: &mut Machine, line: &str) {
        let (mnemonic, operands) = split(line);
        machine.has_branched = ["b", "bl", "blr", "br", "cbz", "cbnz", "tbz", "tbnz", "bne", "beq"]
            .contains(&mnemonic)
            || mnemonic.starts_with("b.");
        if execute(machine, line).or_else(|| moves::execute(machine, mnemonic, &operands)).is_none()
        {
            let cells = spelling::abstracted(&spelling::unaliased(line)).1;
            let results = if mnemonic.starts_with("st") {
                0
            } else {
                operands
                    .first()
                    .map_or(0, |it| spelling::abstracted(&spelling::unaliased(it)).1.len())
            }
            .min(cells.len());
            let accumulates = ["mla", "mls", "dot", "ins", "mov", "tbx", "bit", "bif", "bsl", "ra"]
                .iter()
                .any(|it| mnemonic.contains(it));
            let scalar = operands
                .first()
                .and_then(|it| register(it))
                .filter(|_| !mnemonic.starts_with("st"));
            let written = if results > 0 { &cells[..results] } else { scalar.as_slice() };
            let is_structured = matches!(mnemonic, "ld2" | "ld3" | "ld4" | "st2" | "st3" | "st4");
            machine.not_understood += usize::from(is_structured);
            machine.pass_over(mnemonic, &cells[if accumulates { 0 } else { results }..], written);
        }
    }

    fn read(&self, machine: &mut Machine, place: &str, carrier: Carrier) -> Option<Value> {
        let size =
            machine.target.register_bytes() / if carrier == Carrier::Predicate { 8 } else { 1 };
        machine
            .value_at(&register(place).or_else(|| moves::address(machine, place, size))?, carrier)
    }

    fn inline_register(
        &self,
        target: Target,
        number: usize,
        constraint: &str,
        modifier: Option<char>,
        _: usize,
    ) -> Option<(String, Cell)> {
        let usual = if constraint.contains("Up") {
            'p'
        } else if is_sve(target) {
            'z'
        } else {
            'v'
        };
        let name = format!("{}{number}", modifier.unwrap_or(usual));
        Some((name.clone(), register(&name)?))
    }

    fn intrinsic(
        &self,
        target: Target,
        name: &str,
        args: &[Argument],
        _: usize,
    ) -> Option<Decoded> {
        let (stem, kind) = name.strip_prefix("llvm.")?.rsplit_once('.')?;
        let decode = |sample: &Instruction| {
            let row = sample.row(is_sve(target));
            let Ir::Call(_, arguments) = row.llvm else { return None };
            let (mut instruction, mut operands, mut next) = (sample.clone(), Vec::new(), 0);
            for argument in arguments {
                let given = args.get(next)?;
                match argument {
                    row::Argument::Operands => {
                        operands = Vec::from_iter(next..next + row.operands.len());
                        next += operands.len() - 1;
                    }
                    row::Argument::Constant => {
                        instruction = with_constant(sample, given.constant.as_ref()?, target)?
                    }
                    row::Argument::I32 | row::Argument::I64 => {
                        (given.number()? as i64 == row.immediates[0]).then_some(())?
                    }
                    row::Argument::FirstOperand => {}
                    row::Argument::FirstLaneOfB | row::Argument::Lane | row::Argument::Lanes => {
                        return None;
                    }
                }
                next += 1;
            }
            (next == args.len() && instruction.check(target).is_ok())
                .then(|| Decoded::Step(instruction.into(), operands))
        };
        Spellings::of(target)
            .intrinsics
            .get(&format!("{stem}.{}", kind.replace("bf", "i").replace('f', "i")))?
            .iter()
            .find_map(decode)
    }
}

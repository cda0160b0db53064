//! Reads x86 assembly, in AT&T's syntax or Intel's, and LLVM's x86 intrinsics.

mod moves;
mod operands;

use lanewright_codegen::decode::{
    Argument, Cell, Decoded, Decoder, Held, Machine, little_endian, number, split,
};
use lanewright_ir::{Carrier, Operation, Target, Value};

use super::level::Level;
use super::row::Constant;
use super::{Instruction, Mnemonic, X86};
use moves::{expanded_table, frame, move_scalar};
use operands::{cell, from_intel, register};

/// Instructions for floats that move the same bytes as a row does, and others that a row does with
/// that immediate. Each is without the `v` of AVX.
const ALIASES: &str = "unpcklps=punpckldq unpckhps=punpckhdq unpcklpd=punpcklqdq unpckhpd=punpckhqdq movlhps=punpcklqdq \
orps=por orpd=por pord=por porq=por andps=pand andpd=pand pandd=pand pandq=pand xorps=pxor xorpd=pxor pxord=pxor pxorq=pxor \
permilps=pshufd permps=permd permpd=permq perm2f128=perm2i128 insertf128=inserti128 extractf128=extracti128 \
insertf32x4=inserti32x4 insertf64x4=inserti64x4 extractf32x4=extracti32x4 extractf64x4=extracti64x4 shuff32x4=shufi32x4 \
shuff64x2=shufi32x4 shufi64x2=shufi32x4 broadcastss=pbroadcastd broadcastsd=pbroadcastq permt2ps=permt2d permt2pd=permt2q \
movsldup=pshufd:160 movshdup=pshufd:245 movddup=pshufd:68 movaps=movdqu32 movups=movdqu32 movdqa32=movdqu32";

/// A part of an intrinsic's name, the row's mnemonic, and the order of its arguments.
const INTRINSICS: &str = "pshuf.b=pshufb:ac permd=permd:ac permps=permd:ac permvar.qi=permb:ac permvar.hi=permw:ac permvar.si=permd:ac \
permvar.sf=permd:ac permvar.di=permq:ac permvar.df=permq:ac vpermi2var.qi=permt2b:acb vpermi2var.hi=permt2w:acb \
vpermi2var.d=permt2d:acb vpermi2var.ps=permt2d:acb vpermi2var.q=permt2q:acb vpermi2var.pd=permt2q:acb \
packuswb=packuswb:ab packusdw=packusdw:ab packssdw=packssdw:ab pblendvb=pblendvb:abc insertps=insertps:abi \
pmultishift.qb=pmultishiftqb:ca pslli.w=psllw:ai pslli.d=pslld:ai pslli.q=psllq:ai psrli.w=psrlw:ai psrli.d=psrld:ai \
psrli.q=psrlq:ai psrai.d=psrad:ai";

fn looked_up(list: &str, is_it: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    let (_, meant) = list
        .split_whitespace()
        .filter_map(|entry| entry.split_once('='))
        .find(|(name, _)| is_it(name))?;
    Some(meant.split_once(':').unwrap_or((meant, "")))
}

fn rows(mnemonic: &str) -> impl Iterator<Item = Mnemonic> {
    Mnemonic::all().filter(move |op| {
        op.row().mnemonic.trim_start_matches('v') == mnemonic && !op.row().is_run_time
    })
}

impl Instruction {
    fn with_immediate(self, imm: u64) -> Self {
        let last = self.last_immediate();
        self.with_imm((imm as u8 & last).into())
    }

    /// Takes a table from memory, less the bits that the processor ignores.
    fn with_bytes(self, bytes: &[u8]) -> Option<Self> {
        let (row, width) = (self.row(), self.width());
        let Constant::Table(values) = row.constant else { return None };
        let (bytes, count) = (bytes.get(..width)?, values(width / row.size).len());
        Some(self.with_table(|lane| match (row.name, usize::from(bytes[lane * row.size])) {
            ("pshufb", entry) => {
                if entry < 0x80 {
                    entry % 16
                } else {
                    0x80
                }
            }
            ("pblendvb", entry) => entry / 0x80 * 0xff,
            ("pand" | "vpternlogd", entry) => entry,
            ("vpmultishiftqb", entry) => entry % 64,
            (_, entry) => entry % count,
        }))
    }
}

/// An and with the inverse of a table, which is an and with another table.
fn and_not(machine: &mut Machine, operands: &[&str], width: usize) -> Option<()> {
    let (&[from, table] | &[from, table, _], result) = (operands, operands.last()?) else {
        return None;
    };
    let table = machine.constant(&machine.get(&cell(machine, table)?))?;
    let inverse = Vec::from_iter(table.iter().map(|byte| !byte));
    let and = Instruction::named("pand", width).with_bytes(&inverse)?;
    let (to, value) =
        (register(result)?.0, machine.value_at(&cell(machine, from)?, Carrier::Vector)?);
    let step = machine.push(and, vec![value], result, width)?;
    machine.set(to, Held::Result(step, 0));
    Some(())
}

fn execute(machine: &mut Machine, written: &str, operands: &[&str]) -> Option<()> {
    let (&last, read) = operands.split_last()?;
    let (result, masking) = last.split_once('{').unwrap_or((last, ""));
    let width = operands
        .iter()
        .filter_map(|it| Some(register(it.split('{').next()?)?.1))
        .max()
        .unwrap_or(0);
    let (mnemonic, to) = (written.trim_start_matches('v'), cell(machine, result)?);
    let is_copy =
        ["movdq", "movap", "movup", "lddqu", "kmov"].iter().any(|it| mnemonic.starts_with(it))
            || width == 0
                && ["mov", "movl", "movq", "movabs", "movabsq", "movw", "movb"].contains(&mnemonic);
    if let (true, &[from], "") = (is_copy, read, masking) {
        if width == 0 {
            return move_scalar(machine, mnemonic, from, result);
        }
        machine.note_write(&to, width);
        machine.copy(&cell(machine, from)?, to, Some(width));
        return Some(());
    } else if mnemonic.contains("andn") && width > 0 && masking.is_empty() {
        return and_not(machine, operands, width);
    } else if let (true, &[from]) = (mnemonic.starts_with("lea"), read) {
        machine.set(to, Held::Address(cell(machine, from)?));
        return Some(());
    } else if let (&[from], "") = (read, masking)
        && let Some(table) = expanded_table(machine, mnemonic, from, width)
    {
        machine.set(to, Held::Constant(table));
        return Some(());
    }
    // Under a write mask, an alias may have lanes of another size.
    let (mnemonic, imm) = looked_up(ALIASES, |name| {
        name == mnemonic
            && (masking.is_empty() || !name.contains("64x2") && !name.ends_with(['q', 'p']))
    })
    .unwrap_or((mnemonic, ""));
    let (imm, mut operands) = (format!("${imm}"), [read, &[result]].concat());
    operands.splice(..0, (imm.len() > 1).then_some(&*imm));
    // A blend of doubles is one of floats, with each bit of its mask twice.
    let doubled = |mask: i64| {
        format!("${}", (0..4).map(|bit| (mask >> bit & 1) * (3 << (2 * bit))).sum::<i64>())
    };
    let mask = number(operands[0]).filter(|_| mnemonic == "blendpd").map(doubled);
    let mnemonic = mask.as_deref().map_or(mnemonic, |mask| {
        operands[0] = mask;
        "blendps"
    });
    // Two lookups differ only in which operand the result takes.
    let swapped = mnemonic
        .strip_prefix("permi2")
        .map(|size| format!("permt2{}", size.replace("ps", "d").replace("pd", "q")));
    if let (Some(_), [_, a, c]) = (&swapped, &mut operands[..]) {
        std::mem::swap(a, c);
    }
    let level = if written.starts_with('v') { Level::Avx2 } else { Level::Sse2 };
    let mask = match masking.split_once('}') {
        Some((mask, _)) => machine.constant(&machine.get(&register(mask)?.0)).map(Some)?,
        None => None,
    };
    let decode = |op: Mnemonic| {
        let mut instruction =
            Instruction::plain(op, if op.row().operands == 0 { 16 } else { width });
        if let Some(mask) = &mask {
            let lanes = instruction.full_mask(machine.target)?;
            (lanes.count_ones() as usize <= 8 * mask.len()).then_some(())?;
            instruction =
                instruction.with_mask(little_endian(mask) & lanes, masking.contains("{z}"));
        }
        with_operands(machine, instruction, level, &operands)
    };
    let (instruction, cells) = rows(swapped.as_deref().unwrap_or(mnemonic)).find_map(decode)?;
    let carrier = instruction.row().operand_carrier();
    let args = cells
        .iter()
        .map(|cell| machine.value(machine.load(cell, width), cell, carrier))
        .collect::<Option<_>>()?;
    let bytes = if instruction.result_carrier() == Carrier::Vector {
        register(result).map_or(16, |it| it.1)
    } else {
        width
    };
    let step = machine.push(instruction, args, result, bytes)?;
    machine.widest = machine.widest.max(width);
    machine.note_write(&to, bytes);
    machine.set(to, Held::Result(step, 0));
    Some(())
}

/// Matches operands to the row's spelling. Gives the cells of those that are values.
fn with_operands(
    machine: &Machine,
    mut instruction: Instruction,
    level: Level,
    operands: &[&str],
) -> Option<(Instruction, Vec<Cell>)> {
    let spelling = super::machine::step::operands(&instruction, level);
    let letters = Vec::from_iter(spelling.split(", ").map(|slot| slot.trim_start_matches('$')));
    (letters.len() == operands.len()).then_some(())?;
    let operand = |letter: &str| letters.iter().position(|&it| it == letter).map(|at| operands[at]);
    let result = operands[operands.len() - 1];
    let is_zeroing = instruction.row().operands == 0;
    (!is_zeroing || operands[0] == operands[1]).then_some(())?;
    (operand("x").is_none_or(|truth_table| number(truth_table) == Some(0xd8))).then_some(())?;
    if let Some(imm) = operand("i") {
        instruction = instruction.with_immediate(number(imm.strip_prefix('$')?)? as u64);
    }
    if let Some(table) = operand("c") {
        let held = machine.load(&cell(machine, table)?, instruction.width());
        instruction = instruction.with_bytes(&machine.constant(&held)?)?;
    }
    let own = ["a", "b"]
        .into_iter()
        .take(instruction.row().operands)
        .map(|letter| operand(letter).unwrap_or(result));
    let cells = instruction
        .merges()
        .then_some(result)
        .into_iter()
        .chain(own)
        .map(|it| cell(machine, it))
        .collect::<Option<_>>()?;
    instruction.check(machine.target).ok().map(|()| (instruction, cells))
}

impl Decoder for X86 {
    fn marks(&self) -> &'static [&'static str] {
        &["xmm", "ymm", "zmm"]
    }

    fn register_name(&self, cell: &str, bytes: usize) -> String {
        let name = lanewright_codegen::decode::unpadded(cell);
        if name.starts_with("mm") {
            format!("%{}{name}", ['x', 'y', 'z'][(bytes / 32).min(2)])
        } else {
            name
        }
    }

    fn word_bytes(&self) -> usize {
        2
    }

    fn inert(&self) -> &'static [&'static str] {
        &["nop", "endbr64"]
    }

    fn run(&self, machine: &mut Machine, line: &str) {
        let (mnemonic, written) =
            split(line.trim_start_matches("{disp32}").trim_start_matches("{vex}"));
        let is_intel = !line.contains('%');
        let mut operands = Vec::from_iter(
            written.iter().map(|it| if is_intel { from_intel(it) } else { it.replace(' ', "") }),
        );
        if is_intel {
            operands.reverse();
        }
        let operands = Vec::from_iter(operands.iter().map(String::as_str));
        machine.has_branched = mnemonic.starts_with('j') || mnemonic.starts_with("call");
        let followed =
            frame(machine, mnemonic, &operands).or_else(|| execute(machine, mnemonic, &operands));
        if followed.is_none() {
            let cells = Vec::from_iter(
                operands.iter().filter_map(|it| cell(machine, it.split('{').next()?)),
            );
            // With three operands, only a few instructions read the last.
            let is_overwritten =
                cells.len() > 2 && !mnemonic.starts_with("vf") && !mnemonic.contains("tern");
            machine.pass_over(
                mnemonic,
                &cells[..cells.len() - usize::from(is_overwritten)],
                &cells[cells.len().saturating_sub(1)..],
            );
        }
    }

    fn read(&self, machine: &mut Machine, place: &str, carrier: Carrier) -> Option<Value> {
        let place = if place.contains('%') { place.to_owned() } else { format!("%{place}") };
        machine.value_at(&cell(machine, &place)?, carrier)
    }

    fn inline_register(
        &self,
        _: Target,
        number: usize,
        constraint: &str,
        modifier: Option<char>,
        bytes: usize,
    ) -> Option<(String, Cell)> {
        let file = match (constraint.ends_with('k'), modifier, bytes) {
            (true, ..) => "k",
            (_, Some('x'), _) | (_, None, 16) => "xmm",
            (_, Some('t'), _) | (_, None, 32) => "ymm",
            _ => "zmm",
        };
        let name = format!("%{file}{number}");
        Some((name.clone(), register(&name)?.0))
    }

    fn intrinsic(
        &self,
        target: Target,
        name: &str,
        args: &[Argument],
        result_bytes: usize,
    ) -> Option<Decoded> {
        let (_, name) = name.strip_prefix("llvm.x86.")?.split_once('.')?;
        let (mnemonic, order) = looked_up(INTRINSICS, |stem| {
            name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') == stem
        })?;
        let decode = |op| {
            let mut instruction = Instruction::plain(op, result_bytes.min(64));
            if let Some(at) = order.find('i') {
                instruction =
                    instruction.with_immediate(args.get(at)?.number().filter(|&imm| imm < 256)?);
            }
            if let Some(at) = order.find('c') {
                instruction = instruction.with_bytes(args.get(at)?.constant.as_ref()?)?;
            }
            instruction.check(target).ok().map(|()| instruction)
        };
        Some(Decoded::Step(
            rows(mnemonic).find_map(decode)?.into(),
            ['a', 'b'].iter().filter_map(|&it| order.find(it)).collect(),
        ))
    }
}

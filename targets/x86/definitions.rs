//! x86 instructions, written from the manual's operations on lanes and whole registers.

use lanewright_ir::{Op, Target};
use lanewright_smt::Definitions;
use lanewright_smt::bits::{Ast, BV, field, join, lane, lanes, pick, repeat};

use super::{Instruction, X86};

impl Definitions for X86 {
    fn define(&self, op: &Op, args: &[BV], amount: u32, target: Target) -> Option<BV> {
        let (instruction, name): (&Instruction, _) = (op.get(), op.name());
        let (kept, args) = args.split_at(usize::from(instruction.merges()));
        let result = match name {
            "vpmovb2m" => return Some(each(&args[0], 8, |byte| lane(byte, 1, 7))),
            "vpmovm2b" => each(&args[0], 1, |bit| bit.sign_ext(7)),
            "pxor" => zeros(128),
            "movd" => BV::from_u64(amount.into(), 32),
            _ => {
                let args =
                    Vec::from_iter(args.iter().map(|arg| field(arg, 0, instruction.bits.into())));
                masked(instruction, execute(instruction, name, &args)?, kept.first(), target)
            }
        };
        Some(result.zero_ext(target.bits() - result.get_size()))
    }
}

fn zeros(bits: u32) -> BV {
    BV::from_u64(0, bits)
}

fn each(value: &BV, bits: u32, change: impl Fn(&BV) -> BV) -> BV {
    join(&Vec::from_iter(lanes(value, bits).iter().map(change)))
}

fn each_pair(a: &BV, b: &BV, bits: u32, combine: impl Fn(&BV, &BV) -> BV) -> BV {
    join(&Vec::from_iter(lanes(a, bits).iter().zip(&lanes(b, bits)).map(|(a, b)| combine(a, b))))
}

fn numbered(count: u32, make: impl Fn(u32) -> BV) -> BV {
    join(&Vec::from_iter((0..count).map(make)))
}

/// The bits in the lane that a letter of a mnemonic names, counting letters from its end.
fn suffix(name: &str, from_end: usize) -> u32 {
    match name.as_bytes()[name.len() - 1 - from_end] {
        b'b' => 8,
        b'w' => 16,
        b'd' => 32,
        _ => 64,
    }
}

fn masked(instruction: &Instruction, result: BV, kept: Option<&BV>, target: Target) -> BV {
    let name = instruction.row().name;
    let is_steered = name.starts_with("vpcompress") || name.starts_with("vpexpand");
    let mask = instruction.mask.filter(|_| !is_steered).zip(instruction.row().mask_bytes(target));
    let Some((mask, bytes)) = mask else { return result };
    let bits = 8 * bytes as u32;
    numbered(result.get_size() / bits, |at| match (mask.0 >> at & 1, kept) {
        (1, _) => lane(&result, bits, at),
        (_, Some(kept)) => lane(kept, bits, at),
        (_, None) => zeros(bits),
    })
}

/// `table[index]`, by the low bits of the index.
fn entry(table: &[BV], index: &BV) -> BV {
    let index = field(index, 0, table.len().ilog2()).simplify();
    index.as_u64().map_or_else(|| pick(&index, table), |known| table[known as usize].clone())
}

fn shuffle_bytes(block: &BV, indices: &BV) -> BV {
    let table = lanes(block, 8);
    each(indices, 8, |index| {
        let index = index.simplify();
        match index.as_u64() {
            Some(0x80..) => zeros(8),
            Some(_) => entry(&table, &index),
            None => lane(&index, 1, 7).eq(1u64).ite(&zeros(8), &entry(&table, &index)),
        }
    })
}

fn unpack(a: &BV, b: &BV, bits: u32, half: u32) -> BV {
    each_pair(a, b, 128, |a, b| {
        each_pair(&lane(a, 64, half), &lane(b, 64, half), bits, |a, b| b.concat(a))
    })
}

/// A signed lane in half its bits, or the nearest number that fits.
fn saturate(wide: &BV, is_signed: bool) -> BV {
    let bits = wide.get_size() / 2;
    let (low, is_negative) = (lane(wide, bits, 0), wide.bvslt(0i64));
    let (fits, least, most) = match is_signed {
        true => (low.sign_ext(bits).eq(wide), 1 << (bits - 1), (1 << (bits - 1)) - 1),
        false => (lane(wide, bits, 1).eq(0u64), 0, (1 << bits) - 1),
    };
    fits.ite(&low, &is_negative.ite(&BV::from_u64(least, bits), &BV::from_u64(most, bits)))
}

fn execute(instruction: &Instruction, name: &str, args: &[BV]) -> Option<BV> {
    let (width, imm) = (u32::from(instruction.bits), u32::from(instruction.imm.unwrap_or(0)));
    let table = || {
        join(&Vec::from_iter(
            instruction.table_bytes().iter().map(|&byte| BV::from_u64(byte.into(), 8)),
        ))
    };
    let (a, b) = (
        &args[0],
        args.get(1).cloned().unwrap_or_else(|| {
            if instruction.table.is_empty() { args[0].clone() } else { table() }
        }),
    );
    let (two_bits, bit) = (|at: u32| imm >> (2 * (at % 4)) & 3, |at: u32| imm >> (at % 8) & 1);
    let either = |is_second: u32| if is_second == 1 { &b } else { a };
    let four = |quad: &BV| numbered(4, |at| lane(quad, quad.get_size() / 4, two_bits(at)));
    let name = name.trim_end_matches("_by").trim_end_matches("_bits").trim_end_matches("_table");
    let chosen = || {
        (0..width / suffix(name, 0))
            .map(|at| instruction.mask.is_some_and(|mask| mask.0 >> at & 1 == 1))
    };
    let part = if name.ends_with("64x4") { 256 } else { 128 };
    Some(match name {
        "punpcklqdq" => unpack(a, &b, 64, 0),
        "punpckhqdq" => unpack(a, &b, 64, 1),
        "punpcklbw" | "punpcklwd" | "punpckldq" => unpack(a, &b, suffix(name, 1), 0),
        "punpckhbw" | "punpckhwd" | "punpckhdq" => unpack(a, &b, suffix(name, 1), 1),
        "pshufd" => each(a, 128, four),
        "vpermq" if instruction.imm.is_some() => each(a, 256, four),
        "pshuflw" => each(a, 128, |block| lane(block, 64, 1).concat(four(&lane(block, 64, 0)))),
        "pshufhw" => each(a, 128, |block| four(&lane(block, 64, 1)).concat(lane(block, 64, 0))),
        "shufps" => {
            numbered(width / 32, |at| lane(either(at % 4 / 2), 32, at / 4 * 4 + two_bits(at)))
        }
        "shufpd" => numbered(width / 64, |at| lane(either(at % 2), 64, at / 2 * 2 + bit(at))),
        "vpblendd" | "blendps" => numbered(width / 32, |at| lane(either(bit(at)), 32, at)),
        "pblendw" => numbered(width / 16, |at| lane(either(bit(at)), 16, at)),
        "pblendvb" => numbered(width / 8, |at| {
            lane(either((instruction.table[at as usize] >> 7).into()), 8, at)
        }),
        "vpternlogd" => {
            let choice = table();
            numbered(width / 8, |at| {
                let [a, b, choice] = [a, &b, &choice].map(|value| lane(value, 8, at));
                (b & &choice) | (a & choice.bvnot())
            })
        }
        "movss" => field(a, 32, 96).concat(field(&b, 0, 32)),
        "movsd" => field(a, 64, 64).concat(field(&b, 0, 64)),
        "movq" => field(a, 0, 64),
        "vmovdqu8" | "vmovdqu32" => a.clone(),
        "insertps" => numbered(4, |at| match bit(at) {
            1 => zeros(32),
            _ if at == two_bits(2) => lane(&b, 32, two_bits(3)),
            _ => lane(a, 32, at),
        }),
        "psllw" | "pslld" | "psllq" => each(a, suffix(name, 0), |x| x.bvshl(u64::from(imm))),
        "psrlw" | "psrld" | "psrlq" => each(a, suffix(name, 0), |x| x.bvlshr(u64::from(imm))),
        "psrad" => each(a, 32, |x| field(x, imm, 32 - imm).sign_ext(imm)),
        "pslldq" => each(a, 128, |x| field(x, 0, 128 - 8 * imm).concat(zeros(8 * imm))),
        "psrldq" => each(a, 128, |x| field(x, 8 * imm, 128 - 8 * imm).zero_ext(8 * imm)),
        "vprold" | "vprolq" | "vpshldw" | "vpshldd" | "vpshldq" => {
            let bits = suffix(name, 0);
            each_pair(a, &b, bits, |high, low| field(&high.concat(low), bits - imm, bits))
        }
        "palignr" => each_pair(a, &b, 128, |high, low| field(&high.concat(low), 8 * imm, 128)),
        "valignd" | "valignq" => field(&a.concat(&b), suffix(name, 0) * imm, width),
        "packuswb" | "packusdw" | "packssdw" => each_pair(a, &b, 128, |a, b| {
            each(&b.concat(a), suffix(name, 1), |x| saturate(x, name == "packssdw"))
        }),
        "por" => each_pair(a, &b, 8, |a, b| a | b),
        "pand" => each_pair(a, &b, 8, |a, b| a & b),
        "pandn" => each_pair(a, &b, 8, |a, b| a.bvnot() & b),
        "paddb" => each_pair(a, &b, 8, |a, b| a.bvadd(b)),
        "paddusb" => {
            each_pair(a, &b, 8, |a, b| a.bvadd(b).bvult(a).ite(&zeros(8).bvnot(), &a.bvadd(b)))
        }
        "pshufb" => each_pair(a, &b, 128, shuffle_bytes),
        "vpmultishiftqb" => numbered(width / 8, |at| {
            field(&lane(a, 64, at / 8), instruction.table[at as usize].into(), 8)
        }),
        "vpermb" | "vpermw" | "vpermd" | "vpermq" => {
            let entries = lanes(a, suffix(name, 0));
            each(&b, suffix(name, 0), |index| entry(&entries, index))
        }
        "vpermt2b" | "vpermt2w" | "vpermt2d" | "vpermt2q" => {
            let entries = [a, &b].map(|table| lanes(table, suffix(name, 0))).concat();
            each(&args.get(2).cloned().unwrap_or_else(table), suffix(name, 0), |index| {
                entry(&entries, index)
            })
        }
        "vperm2i128" => numbered(2, |at| match imm >> (4 * at) & 0xf {
            8.. => zeros(128),
            half => lane(&b.concat(a), 128, half & 3),
        }),
        "vshufi32x4" if width == 256 => lane(&b, 128, bit(1)).concat(lane(a, 128, bit(0))),
        "vshufi32x4" => numbered(4, |at| lane(either(at / 2), 128, two_bits(at))),
        "vinserti128" | "vinserti32x4" | "vinserti64x4" => {
            numbered(
                width / part,
                |at| if at == imm { lane(&b, part, 0) } else { lane(a, part, at) },
            )
        }
        "vextracti128" | "vextracti32x4" | "vextracti64x4" => lane(a, part, imm),
        _ if name.starts_with("vpbroadcast") => repeat(lane(a, suffix(name, 0), 0), width),
        _ if name.starts_with("pmovzx") => {
            let (from, to) = (suffix(name, 1), suffix(name, 0));
            numbered(width / to, |at| lane(a, from, at).zero_ext(to - from))
        }
        _ if name.starts_with("vpmov") => each(a, suffix(name, 1), |x| lane(x, suffix(name, 0), 0)),
        _ if name.starts_with("vpcompress") => {
            let kept = lanes(a, suffix(name, 0))
                .into_iter()
                .zip(chosen())
                .filter_map(|(x, is_kept)| is_kept.then_some(x));
            field(&join(&Vec::from_iter(kept.chain([zeros(width)]))), 0, width)
        }
        _ if name.starts_with("vpexpand") => {
            let mut next = lanes(a, suffix(name, 0)).into_iter();
            let placed = chosen().map(|is_set| {
                is_set.then(|| next.next()).flatten().unwrap_or_else(|| zeros(suffix(name, 0)))
            });
            join(&Vec::from_iter(placed))
        }
        _ => return None,
    })
}

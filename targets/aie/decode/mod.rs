//! Reads AIE assembly and Loom's Low IR, LLVM's AIE intrinsics, and aievec.

mod assembly;

use lanewright_codegen::decode::{Argument, Decoded, Decoder, Machine};
use lanewright_ir::{Carrier, SelectMask, Target, Value};

use super::Instruction::{self, *};
use super::{Aie, modes};

/// The select of that width, less the bits of the mask that have no lane.
fn select(bits: u8, mask: u64) -> Instruction {
    Select {
        bits,
        mask: SelectMask(
            mask & u64::MAX.unbounded_shr(64u32.saturating_sub(512 / u32::from(bits.max(1)))),
        ),
    }
}

fn splat(bits: u8, value: u64) -> Instruction {
    Splat { bits, value: value as u32 & u32::MAX.unbounded_shr(32u32.saturating_sub(bits.into())) }
}

impl Decoder for Aie {
    fn marks(&self) -> &'static [&'static str] {
        &["ret lr", "vshuffle", "vsel.", "vshift", "vextbcst"]
    }

    fn delay_slots(&self) -> usize {
        super::cost::RETURN_CYCLES as usize - 1
    }

    fn run(&self, machine: &mut Machine, line: &str) {
        assembly::run(machine, line);
    }

    fn read(&self, machine: &mut Machine, place: &str, carrier: Carrier) -> Option<Value> {
        assembly::read(machine, place, carrier)
    }

    fn intrinsic(
        &self,
        target: Target,
        name: &str,
        args: &[Argument],
        result_bytes: usize,
    ) -> Option<Decoded> {
        let name = name
            .strip_prefix(&format!("llvm.{target}."))
            .or_else(|| name.strip_prefix("aievec."))?;
        let stem = &name[..name
            .find(|it: char| it.is_ascii_digit() || it.is_ascii_uppercase())
            .unwrap_or(name.len())];
        let bits = name[stem.len()..].split('.').next()?.parse::<u8>().ok();
        let byte = |at: usize| u8::try_from(args.get(at)?.number()?).ok();
        // Where aievec leaves the width to the type, the last argument gives it.
        let lane_bits = || args.last()?.keyword.as_ref()?.parse::<u8>().ok();
        let step = |op: Instruction, operands: usize| {
            Some(Decoded::Step(op.into(), (0..operands).collect()))
        };
        let part = |index: u8| {
            Some(Decoded::Wiring(
                vec![0],
                (0..result_bytes).map(|at| usize::from(index) * result_bytes + at).collect(),
            ))
        };
        match stem.trim_end_matches('.').trim_end_matches(".bf") {
            "vshuffle" => step(Shuffle { mode: byte(2)?, into: None }, 2),
            "shuffle" => {
                let at = args.iter().position(|it| it.keyword.is_some())?;
                step(
                    Shuffle {
                        mode: modes::numbered(target, args[at].keyword.as_ref()?)?,
                        into: None,
                    },
                    at,
                )
            }
            "vshift" if byte(2)? != 0 => step(ShiftAlign { step: byte(2)?, bytes: byte(3)? }, 2),
            "vshift" | "shift" => match byte(if stem == "shift" { 2 } else { 3 })? {
                0 => part(0),
                bytes => step(Shift { bytes }, 2),
            },
            "vsel" | "sel" => match args.get(2)?.number() {
                Some(mask) => step(select(bits.or_else(lane_bits)?, mask), 2),
                None => step(SelectBy {}, 3).filter(|_| bits == Some(8)),
            },
            "vlt" if bits == Some(8) && byte(2)? == 0 => step(LessThan {}, 2),
            "veqz" if bits == Some(8) => step(IsZero {}, 1),
            "vextract.broadcast" => step(Broadcast { bits: bits?, lane: byte(1)? }, 1),
            "vbroadcast" | "broadcast_scalar" => {
                match (args.first()?.number(), bits.or_else(lane_bits)?) {
                    (Some(value), bits @ ..=32) => step(splat(bits, value), 0),
                    (_, bits) => Some(Decoded::Wiring(
                        vec![0],
                        (0..result_bytes).map(|at| at % usize::from(bits / 8).max(1)).collect(),
                    )),
                }
            }
            "ext" | "vextract.elem" => part(byte(1)?),
            "cast" => part(0),
            "concat" => Some(Decoded::Wiring(
                (0..args.len()).filter(|&at| args[at].keyword.is_none()).collect(),
                (0..result_bytes).collect(),
            )),
            "unpack" if byte(1)? == 0 && name.ends_with("I16.I8") && result_bytes == 64 => {
                step(Unpack { bits: 8, half: 0 }, 1)
            }
            _ => None,
        }
    }
}

//! Says what the wrong lane of a refuted program holds.

use std::collections::HashSet;

use lanewright_ir::Circuit;
use z3::ast::{Ast, BV, Dynamic};

use crate::bits::{join, lane, lanes};
use crate::claim::{Claim, WantedLane};
use crate::encode::Encoding;
use crate::solver::Session;
use crate::{NotProven, Refutation};

/// What one byte holds for every input.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Source {
        lane: usize,
        byte: usize,
    },
    Constant(u64),
    /// Bytes past a source's last lane, or of an operand that was not given.
    Unknown,
    Computed,
}

/// For a lane of the claim that is known to be wrong.
pub(crate) fn refute(
    session: &Session,
    claim: &Claim,
    circuit: &Circuit,
    wrong: &WantedLane,
) -> Result<Refutation, NotProven> {
    let encoding = &mut Encoding::new(claim);
    let output = circuit.outputs[wrong.position / claim.register_lanes()];
    encoding.run(circuit, &[output], session)?;
    let got = encoding.got(&circuit.outputs, std::slice::from_ref(wrong));
    let bytes = lanes(&got, claim.byte_bits());
    let held = bytes.iter().map(|byte| identify(session, encoding, &byte.simplify()));
    Ok(Refutation {
        result_index: wrong.result_index,
        lane: wrong.lane,
        wanted: wrong.source.map_or("zero".to_owned(), |lane| format!("source lane {lane}")),
        got: describe(&held.collect::<Result<Vec<_>, _>>()?),
    })
}

/// Guesses from runs on chosen inputs, then has the solver confirm the guess.
fn identify(session: &Session, encoding: &Encoding, byte: &BV) -> Result<Held, NotProven> {
    let (claim, inputs) = (encoding.claim, inputs_of(byte, encoding));
    let always = |value: BV| session.is_possible(&byte.eq(value).not()).map(|differs| !differs);
    let Some(on_zeros) = run(claim, &inputs, byte, |_| 0) else { return Ok(Held::Unknown) };
    if always(BV::from_u64(on_zeros, claim.byte_bits()))? {
        return Ok(Held::Constant(on_zeros));
    }
    // Run k gives each source byte bit k of its own number, so a copy spells out its origin.
    let width = claim.target.register_bytes();
    let runs = 0..=(inputs.len() * width).ilog2();
    let spelt = |k: u32| run(claim, &inputs, byte, |number| number >> k & 1).unwrap_or(0) & 1;
    let origin = runs.map(|k| spelt(k) << k).sum::<u64>() as usize;
    let place = origin % width;
    match inputs.get(origin / width) {
        Some(&(input, register)) if always(lane(register, claim.byte_bits(), place as u32))? => {
            Ok(source_byte(claim, input, place))
        }
        _ => Ok(Held::Computed),
    }
}

fn source_byte(claim: &Claim, input: usize, place: usize) -> Held {
    let lane = claim.source_lane(input, place / claim.lane_bytes);
    lane.map_or(Held::Unknown, |lane| Held::Source { lane, byte: place % claim.lane_bytes })
}

/// The source registers that occur in a term, of the thousands that a wide program can have.
fn inputs_of<'a>(term: &BV, encoding: &'a Encoding) -> Vec<(usize, &'a BV)> {
    let (mut seen, mut pending) = (HashSet::new(), vec![Dynamic::from_ast(term)]);
    while let Some(part) = pending.pop() {
        if seen.insert(part.clone()) {
            pending.extend(part.children());
        }
    }
    let inputs = encoding.inputs.iter().map(|(&input, register)| (input, register));
    inputs.filter(|(_, register)| seen.contains(&Dynamic::from_ast(*register))).collect()
}

/// The term's value when byte n of the inputs holds `data(n)`, if the inputs decide it.
fn run(
    claim: &Claim,
    inputs: &[(usize, &BV)],
    term: &BV,
    data: impl Fn(u64) -> u64,
) -> Option<u64> {
    let (width, bits) = (claim.target.register_bytes() as u64, claim.byte_bits());
    let register = |index: u64| {
        let bytes = (index * width..(index + 1) * width).map(|n| BV::from_u64(data(n), bits));
        join(&bytes.collect::<Vec<_>>())
    };
    let values: Vec<BV> = (0..inputs.len() as u64).map(register).collect();
    let pairs: Vec<(&BV, &BV)> = inputs.iter().map(|&(_, name)| name).zip(&values).collect();
    term.substitute(&pairs).simplify().as_u64()
}

fn describe(bytes: &[Held]) -> String {
    let is_whole = |lane| (0..).zip(bytes).all(|(byte, held)| *held == Held::Source { lane, byte });
    let is_uniform = bytes.iter().all(|held| *held == bytes[0]);
    match bytes[0] {
        Held::Source { lane, .. } if is_whole(lane) => format!("source lane {lane}"),
        Held::Constant(_) | Held::Unknown | Held::Computed if is_uniform => {
            describe_byte(&bytes[0])
        }
        _ => format!("[{}]", bytes.iter().map(describe_byte).collect::<Vec<_>>().join(", ")),
    }
}

fn describe_byte(held: &Held) -> String {
    match *held {
        Held::Source { lane, byte } => format!("byte {byte} of source lane {lane}"),
        Held::Constant(0) => "zero".to_owned(),
        Held::Constant(value) => format!("constant {value:#04x}"),
        Held::Unknown => "an unknown value".to_owned(),
        Held::Computed => "a value computed from the data".to_owned(),
    }
}

//! Seeded requests, for tests and benchmarks.

use lanewright_ir::{Element, InstructionSet, Lane, Pick, Question, Target};
use lanewright_request::Request;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Over one source with that many lanes. As in a mask, -1 is any lane and -2 is zero.
pub fn request(
    target: Target,
    element: Element,
    lanes: usize,
    mask: impl IntoIterator<Item = i64>,
) -> Request {
    let mask = mask.into_iter().map(|lane| Lane::from_number(lane).unwrap()).collect();
    let mut request = Request::new(target.into(), element, mask);
    request.vector_bits = target.vector_bits();
    request.source_lanes = Some(lanes as u32);
    request
}

pub fn question(request: &Request) -> Question {
    Question::try_from(request).unwrap()
}

pub fn scramble(target: Target, element: Element, lanes: usize, rng: &mut ChaCha8Rng) -> Request {
    let mut mask: Vec<i64> = (0..lanes as i64).collect();
    mask.shuffle(rng);
    request(target, element, lanes, mask)
}

/// What a random AIE program computes in its last `results` steps. Each reads the one before it.
pub fn planted(
    target: Target,
    steps: usize,
    sources: usize,
    results: usize,
    rng: &mut ChaCha8Rng,
) -> Request {
    let moves =
        InstructionSet::new(target, lanewright_ir::Profile::V1, &[]).unwrap().repertoire().moves;
    let mut values: Vec<Vec<i64>> =
        (0..sources as i64).map(|source| (64 * source..64 * source + 64).collect()).collect();
    for _ in 0..steps {
        let mut operands = [values.last().unwrap(), values.choose(rng).unwrap()];
        operands.shuffle(rng);
        let kind = *["shuffle", "shuffle", "shuffle", "shift", "broadcast", "select", "select"]
            .choose(rng)
            .unwrap();
        let of_kind: Vec<_> =
            moves.iter().filter(|step| step.op.name().starts_with(kind)).collect();
        let byte = |pick: &Pick| match *pick {
            Pick::Operand { operand, byte } => operands[usize::from(operand)][usize::from(byte)],
            _ => -1,
        };
        values.push(match of_kind.choose(rng) {
            Some(step) => step.picks.iter().map(byte).collect(),
            None => (0..64).map(|byte| operands[rng.random_range(0..2)][byte]).collect(),
        });
    }
    request(target, Element::I8, 64 * sources, values[values.len() - results..].concat())
}

//! The search over templates against a naive enumerator, on subsets of the toy's instructions.

use std::collections::{BTreeMap, BTreeSet};

use lanewright_ir::{Byte, Catalogue, Effort, InstructionSet, Label, Objective, Op, Pick};
use lanewright_search::{Options, Outcome, search};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::planted::asking;
use crate::toy::TOY;

const ZERO: u8 = 100;
const UNKNOWN: u8 = 101;
type Register = [u8; 4];

fn run(op: &Op, picks: Option<&[Pick]>, args: &[Register]) -> Register {
    let label = |byte: u8| match byte {
        ZERO => Label::Constant(0),
        UNKNOWN => Label::Unknown,
        _ => Label::Source(byte.into()),
    };
    let byte = |label: Label| match label {
        Label::Source(index) => index as u8,
        Label::Constant(_) => ZERO,
        _ => UNKNOWN,
    };
    let Some(picks) = picks else {
        let labels = op.run(TOY, &[&args[0].map(label), &args[1].map(label)], &[]);
        return std::array::from_fn(|at| byte(labels[at]));
    };
    std::array::from_fn(|at| {
        if let Pick::Operand { operand, byte } = picks[at] {
            args[usize::from(operand)][usize::from(byte)]
        } else {
            ZERO
        }
    })
}

/// The fewest steps, up to `depth`, that make each value.
fn lengths(set: &InstructionSet, sources: u8, depth: u32) -> BTreeMap<Register, u32> {
    let ops = TOY.interface::<dyn Catalogue>().samples(TOY).into_iter().filter(|op| set.has(op));
    let ops =
        Vec::from_iter(ops.map(|op| (op.operand_carriers(0).len() as u32, op.picks(TOY, 0), op)));
    let given = Vec::from_iter((0..sources).map(|source| [0, 1, 2, 3].map(|at| 4 * source + at)));
    let (mut lengths, mut programs) =
        (BTreeMap::from_iter(given.iter().map(|&it| (it, 0))), BTreeSet::from([given]));
    for steps in 1..=depth {
        for values in std::mem::take(&mut programs) {
            let mut made = rustc_hash::FxHashSet::default();
            for (operands, picks, op) in &ops {
                let args = |choice: usize| {
                    [0, 1, 2].map(|slot| values[choice / values.len().pow(slot) % values.len()])
                };
                made.extend(
                    (0..values.len().pow(*operands))
                        .map(|choice| run(op, picks.as_deref(), &args(choice))),
                );
            }
            for value in made {
                lengths.entry(value).or_insert(steps);
                if steps < depth && !values.contains(&value) {
                    programs.insert(
                        BTreeSet::from_iter(values.iter().copied().chain([value]))
                            .into_iter()
                            .collect(),
                    );
                }
            }
        }
    }
    lengths
}

/// Counts the tasks that take each length, or more.
fn compare(sources: u8, depth: u32, machines: &[&str]) -> Vec<usize> {
    let (rng, mut counts) = (&mut ChaCha8Rng::seed_from_u64(1), vec![0; depth as usize + 2]);
    for machine in machines {
        let mut without = InstructionSet::full(TOY).names();
        without.retain(|name| !machine.contains(name.as_str()));
        let set = InstructionSet::full(TOY).without(&without);
        let lengths = lengths(&set, sources, depth);
        let bytes = Vec::from_iter((0..4 * sources).chain([ZERO]));
        for _ in 0..60 {
            // Near a value that can be made, so that most tasks are just within reach or just beyond.
            let near = lengths.keys().choose(rng).unwrap();
            let wanted = near.map(|byte| match rng.random_range(0..10) {
                0 => UNKNOWN,
                1 => *bytes.choose(rng).unwrap(),
                _ => byte,
            });
            let meets =
                |held: &Register| (0..4).all(|at| [UNKNOWN, held[at]].contains(&wanted[at]));
            let least =
                lengths.iter().filter(|(held, _)| meets(held)).map(|(_, &steps)| steps).min();
            counts[least.unwrap_or(depth + 1) as usize] += 1;
            let byte = |byte: u8| match byte {
                ZERO => Byte::Zero,
                UNKNOWN => Byte::Any,
                _ => Byte::Source(byte.into()),
            };
            let question = asking(&set, Objective::Ops, sources.into(), wanted.map(byte));
            match (search(question.problem(), &Options::new(Effort::Quick)), least) {
                (Outcome::Found(found), Some(least)) => assert_eq!(
                    (found.cost, found.lower_bound),
                    (least, least),
                    "{machine}: {wanted:?}"
                ),
                (Outcome::Found(found), None) => {
                    assert!(found.lower_bound > depth, "{machine}: {wanted:?}")
                }
                (_, least) => assert_eq!(least, None, "{machine}: {wanted:?}"),
            }
        }
    }
    counts
}

#[test]
fn one_source_to_three_steps() {
    let counts = compare(
        1,
        3,
        &[
            "near halves",
            "near shift or",
            "halves shift pack",
            "high halves or",
            "zip shift",
            "near pack",
            "far high",
        ],
    );
    assert!(counts[1..].iter().all(|&count| count >= 10), "{counts:?}");
}

#[test]
fn two_sources_to_two_steps() {
    let counts = compare(
        2,
        2,
        &[
            "near far halves zip high shift or pack",
            "near halves or",
            "far halves",
            "zip high pack shift",
            "far zip",
        ],
    );
    assert!(counts[1..].iter().all(|&count| count >= 10), "{counts:?}");
}

#[test]
fn two_sources_to_three_steps() {
    let counts = compare(2, 3, &["halves shift or", "high shift pack", "high halves"]);
    assert!(counts[2..].iter().all(|&count| count >= 10), "{counts:?}");
}

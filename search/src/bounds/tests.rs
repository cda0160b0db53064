//! Every bound against a naive enumerator, on toy machines with four-byte registers.

use std::array::from_fn;

use lanewright_ir::Pick;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exhaustion::{Verdict, exhaust};
use super::feasibility::{self, Failure};
use super::{counting, entropy};
use crate::model::content::{Goal, Label};
use crate::model::machine::Machine;
use crate::model::meter::Meter;
use crate::model::moves::Move;
use crate::model::sequence::content_of;
use crate::model::simd::Simd;
use crate::model::task::{Context, Task};

const WIDTH: usize = 4;
/// Past every source's bytes.
const ZERO: u8 = 99;

/// Source bytes, numbered through the sources laid end to end.
type Register = [u8; WIDTH];
type Wanted = [Option<u8>; WIDTH];

struct Toy {
    /// Each result byte's place in the two operands laid end to end, or [`ZERO`].
    moves: Vec<[u8; WIDTH]>,
    select_bytes: Option<usize>,
    has_zero: bool,
}

impl Toy {
    fn random(rng: &mut ChaCha8Rng) -> Self {
        let mut pick = |places: u8| {
            let mut all: Vec<u8> = (0..places).collect();
            all.shuffle(rng);
            from_fn(|byte| all[byte])
        };
        let (unary, binary) = (pick(4), [pick(8), pick(8)]);
        let (broadcast, repeating) =
            ([rng.random_range(0..4); WIDTH], from_fn(|_| rng.random_range(0..8)));
        let mut moves = vec![unary, binary[0], binary[1], broadcast, repeating];
        // Like a shift that fills with zeros, or a zero extension. Half the toys have none.
        if rng.random() {
            for _ in 0..3 {
                moves[rng.random_range(0..5)][rng.random_range(0..WIDTH)] = ZERO;
            }
        }
        Self {
            moves,
            select_bytes: [Some(1), Some(1), Some(2), None][rng.random_range(0..4)],
            has_zero: rng.random(),
        }
    }

    fn machine(&self) -> Machine {
        let pick = |place: u8| match place {
            ZERO => Pick::Constant(0),
            _ => Pick::Operand { operand: place / 4, byte: place % 4 },
        };
        let moves = self.moves.iter().map(|places| Move::new(&places.map(pick))).collect();
        Machine::new(WIDTH, moves, Vec::new(), self.select_bytes, self.has_zero)
    }

    /// What any one instruction, with any mask, makes of any two of the values.
    fn next_values(&self, values: &[Register]) -> FxHashSet<Register> {
        let lane = self.select_bytes.unwrap_or(WIDTH);
        let selects = (0..1 << (WIDTH / lane))
            .map(|mask| from_fn(|byte| (byte + WIDTH * (mask >> (byte / lane) & 1)) as u8));
        let mut next = FxHashSet::from_iter(self.has_zero.then_some([ZERO; WIDTH]));
        for places in self.moves.iter().copied().chain(selects) {
            for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                next.insert(places.map(|place| match place {
                    ZERO => ZERO,
                    _ => [a, b][usize::from(place / 4)][usize::from(place % 4)],
                }));
            }
        }
        next
    }

    /// The fewest steps, up to `depth`, that make each list of that many results.
    fn lengths(&self, sources: usize, results: usize, depth: u32) -> FxHashMap<Vec<Register>, u32> {
        let given: Vec<Register> =
            (0..sources).map(|source| from_fn(|byte| (source * WIDTH + byte) as u8)).collect();
        let mut lengths = FxHashMap::default();
        let mut note = |values: &[Register], last: Register, steps: u32| {
            let pairs = values.iter().flat_map(|&other| [[last, other], [other, last]]);
            for pair in [[last; 2]].into_iter().chain(pairs.filter(|_| results == 2)) {
                if !lengths.contains_key(&pair[..results]) {
                    lengths.insert(pair[..results].to_vec(), steps);
                }
            }
        };
        given.iter().for_each(|&source| note(&given, source, 0));
        let mut programs = FxHashSet::from_iter([given]);
        for steps in 1..=depth {
            for values in std::mem::take(&mut programs) {
                for value in self.next_values(&values) {
                    note(&values, value, steps);
                    if steps < depth && !values.contains(&value) {
                        let mut longer = [values.as_slice(), &[value]].concat();
                        longer.sort_unstable();
                        programs.insert(longer);
                    }
                }
            }
        }
        lengths
    }
}

fn goal(wanted: &Wanted) -> Goal {
    let label =
        |byte: u8| if byte == ZERO { Label::ZERO } else { Label { from: byte / 4, at: byte % 4 } };
    wanted
        .iter()
        .enumerate()
        .filter_map(|(position, byte)| Some((position, label((*byte)?))))
        .collect()
}

/// Checks every length up to `depth`, and counts the tasks that take each, or more.
fn compare(sources: usize, results: usize, depth: u32, toys: u64) -> Vec<usize> {
    let mut counts = vec![0; depth as usize + 2];
    for seed in 0..toys {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let toy = Toy::random(rng);
        let mut lengths = Vec::from_iter(toy.lengths(sources, results, depth));
        lengths.sort_unstable_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)));
        let machine = toy.machine();
        let context = Context::new(&machine, Simd::fastest());
        for _ in 0..150 {
            // Near a reachable list, so that most tasks are just within reach or just beyond it.
            let most = depth - rng.random_range(0..2 * depth).saturating_sub(depth);
            let within = &lengths[..lengths.partition_point(|&(_, steps)| steps <= most)];
            let reachable = within.choose(rng).unwrap().0.clone();
            let mut blur = |byte| match rng.random_range(0..12) {
                0 => None,
                1 if rng.random_ratio(1, 4) => Some(ZERO),
                1 => Some(rng.random_range(0..(sources * WIDTH) as u8)),
                _ => Some(byte),
            };
            let wanted: Vec<Wanted> =
                reachable.iter().map(|register| register.map(&mut blur)).collect();
            let meets = |held: &[Register]| {
                let mut bytes = wanted.as_flattened().iter().zip(held.as_flattened());
                bytes.all(|(wanted, held)| wanted.is_none_or(|wanted| wanted == *held))
            };
            let least = lengths.iter().find(|(held, _)| meets(held)).map(|&(_, steps)| steps);
            counts[least.unwrap_or(depth + 1) as usize] += 1;
            check(
                context,
                &Task::new(sources, wanted.iter().map(goal).collect()),
                least,
                depth,
                &format!("toy {seed}, {wanted:?}"),
            );
        }
    }
    counts
}

fn check(context: Context, task: &Task, least: Option<u32>, depth: u32, case: &str) {
    if let Some(least) = least {
        assert!(counting::by_counting(context.simd, task, 2).ops() <= least, "{case}");
        assert!(entropy::by_entropy(task, WIDTH, 2).ops() <= least, "{case}");
        let any = feasibility::solve(context, task, &mut Meter::new(u64::MAX, &|| false));
        assert!(!matches!(any, Err(Failure::Impossible(_))), "{case}");
    }
    for ops in 0..=least.unwrap_or(depth) {
        match exhaust(context, task, ops, 1, &mut Meter::new(u64::MAX, &|| false)) {
            Verdict::Found(sequences) => {
                assert_eq!(Some(sequences[0].ops(context.machine, task)), least, "{case}");
                let contents = sequences[0].contents(context);
                for (goal, &output) in task.goals.iter().zip(&sequences[0].outputs) {
                    assert!(goal.is_met_by(context.simd, &content_of(&contents, output)), "{case}");
                }
            }
            Verdict::Impossible(bound) => {
                assert!(least.is_none_or(|least| bound.ops() <= least), "{case}")
            }
            Verdict::Undecided => panic!("{case}"),
        }
    }
}

fn assert_all_lengths_met(counts: &[usize]) {
    assert!(counts[1..].iter().all(|&count| count >= 5), "{counts:?}");
}

#[test]
fn one_result_of_one_source_to_four_steps() {
    assert_all_lengths_met(&compare(1, 1, 4, 24));
}

#[test]
fn one_result_of_two_sources_to_four_steps() {
    assert_all_lengths_met(&compare(2, 1, 4, 6));
}

#[test]
fn one_result_of_three_sources_to_three_steps() {
    assert_all_lengths_met(&compare(3, 1, 3, 12));
}

#[test]
fn two_results_of_one_source_to_four_steps() {
    assert_all_lengths_met(&compare(1, 2, 4, 12));
}

#[test]
fn two_results_of_two_sources_to_three_steps() {
    assert_all_lengths_met(&compare(2, 2, 3, 12));
}

/// Any step may put any bytes of any `fan_in` values anywhere, which no real machine can beat.
#[test]
fn entropy_holds_for_any_steps_of_several_operands() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut tight = 0;
    for round in 0..20_000 {
        let (fan_in, steps) = (2 + round % 3, rng.random_range(1..=8));
        let source = |source| from_fn(|byte| Some((source * WIDTH + byte) as u8));
        let mut values: Vec<Wanted> = (0..8).map(source).collect();
        for _ in 0..steps {
            let operands = values.choose_multiple(rng, fan_in);
            let mut bytes: Vec<Option<u8>> = operands.flatten().copied().collect();
            bytes.shuffle(rng);
            values.push(from_fn(|byte| bytes[byte]));
        }
        let results = values[values.len() - rng.random_range(1..=steps)..].iter();
        let task = Task::new(8, results.map(goal).collect());
        let bound = entropy::by_entropy(&task, WIDTH, fan_in as u32).ops() as usize;
        assert!(bound <= steps, "{values:?}");
        tight += usize::from(steps > 2 && bound == steps);
    }
    assert!(tight >= 100, "{tight}");
}

#[test]
fn entropy_counts_each_stage_of_a_transpose() {
    let column = |column| goal(&from_fn(|row| Some((row * WIDTH + column) as u8)));
    let task = Task::new(WIDTH, (0..WIDTH).map(column).collect());
    assert_eq!([2, 3, 4].map(|fan_in| entropy::by_entropy(&task, WIDTH, fan_in).ops()), [8, 6, 4]);
}

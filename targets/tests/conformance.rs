//! What every target must do. Running its code takes its own tools, so that is in its own folder.

use lanewright_codegen::{Function, formats};
use lanewright_ir::{Byte, Catalogue, Circuit, Effort, InstructionSet, Objective, Target, Value};
use lanewright_search::{Options, Outcome, search};
use lanewright_smt::{DEFAULT_TIMEOUT, prove};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use crate::planted::{asking, by_kind, planted, random_steps, varied, vector_instructions};

fn targets() -> impl Iterator<Item = Target> {
    lanewright_targets::all().iter().copied().chain([crate::toy::TOY])
}

#[test]
fn byte_maps_agree_with_the_definitions_that_z3_is_given() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for target in targets() {
        for kind in by_kind(vector_instructions(target)) {
            let (op, mut circuit) =
                (varied(target, kind.choose(rng).unwrap(), rng), Circuit::default());
            let operands = op.operand_carriers(2).len();
            let result = circuit.push(op.clone(), Vec::from_iter((0..operands).map(Value::Input)));
            circuit.outputs.push(result);
            let question = planted(target, Objective::Ops, operands.max(1), &circuit);
            let proof =
                prove(question.problem(), &question.in_canonical_terms(&circuit), DEFAULT_TIMEOUT);
            assert_eq!(proof.err(), None, "{target:?} {op:?}");
        }
    }
}

#[test]
fn no_bound_or_cost_floor_is_above_a_planted_program() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for target in targets() {
        let kinds = by_kind(vector_instructions(target));
        for &objective in Objective::VARIANTS.iter().cycle().take(32) {
            let (sources, steps) = (rng.random_range(1..=3), rng.random_range(1..=3));
            let mut circuit = random_steps(target, &kinds, sources, steps, rng);
            circuit.outputs =
                (0..steps).rev().take(rng.random_range(1..=2)).map(Value::Node).collect();
            let question = planted(target, objective, sources, &circuit);
            let (problem, known) = (
                question.problem(),
                question.problem().tidy(&question.in_canonical_terms(&circuit)),
            );
            if !problem.unconfirmed(&known).is_empty() {
                continue;
            }
            let Outcome::Found(found) = search(problem, &Options::new(Effort::Quick)) else {
                panic!("{target:?} {circuit:?}")
            };
            assert_eq!(
                prove(problem, &found.best, DEFAULT_TIMEOUT).err(),
                None,
                "{target:?} {:?}",
                found.best
            );
            let costs = [problem.cost(&known), question.cost(&known), question.cost(&found.best)];
            assert!(
                costs.iter().all(|cost| found.lower_bound <= cost.by(objective)),
                "{target:?} {objective} {found:?} {known:?}"
            );
        }
    }
}

#[test]
fn baselines_are_right_and_print_in_every_format() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for (target, sources) in targets().flat_map(|target| [(target, 1), (target, 3)]) {
        let bytes = (sources * target.register_bytes()) as u32;
        let byte = |_| match rng.random_range(0..bytes + 2) {
            index if index < bytes => Byte::Source(index),
            other => [Byte::Zero, Byte::Any][(other - bytes) as usize],
        };
        let question =
            asking(&InstructionSet::full(target), Objective::Ops, sources, (0..bytes).map(byte));
        let (problem, baseline) = (question.problem(), question.baseline());
        assert_eq!(prove(problem, &baseline, DEFAULT_TIMEOUT).err(), None, "{target:?}");
        let written = serde_json::to_string(&problem.program(&baseline)).unwrap();
        assert_eq!(
            problem.circuit(&serde_json::from_str(&written).unwrap()).as_ref(),
            Ok(&baseline)
        );
        for &format in formats(target) {
            assert!(
                Function::new("moved", &question, &baseline, 0)
                    .unwrap()
                    .text(format)
                    .unwrap()
                    .contains("moved")
            );
        }
    }
}

#[test]
fn samples_and_the_catalogue_name_the_same_instructions() {
    for target in targets() {
        let (catalogue, set) = (target.interface::<dyn Catalogue>(), InstructionSet::full(target));
        let samples = catalogue.samples(target);
        assert!(samples.iter().all(|op| set.has(op) && !op.summary().is_empty()), "{target:?}");
        let needed =
            std::collections::BTreeSet::from_iter(samples.iter().flat_map(|op| op.needs()));
        assert_eq!(
            needed,
            [catalogue.entries(target), catalogue.further_entries(target)]
                .concat()
                .into_iter()
                .collect(),
            "{target:?}"
        );
    }
}

//! The search against Z3 synthesizing the same programs.
//!
//! The encoding is kind to Z3. Programs only move bytes, so one run on labelled bytes stands for
//! all inputs, and there is no quantifier. Z3 is told the length, need not prove it shortest, and
//! is not timed while the formula is built.

use std::collections::BTreeMap;

use lanewright_ir::Effort::Standard;
use lanewright_ir::{Byte, Pick, Problem};
use lanewright_search::Options;
use lanewright_targets::aie::AIE2P;
use z3::ast::{BV, Bool};
use z3::{Params, SatResult, Solver};

use crate::cases::{planted, question, seeded};
use crate::{found, median, timed};

const CASES: usize = 5;
const CAP_SECONDS: u32 = 20;
/// Enough for the bytes of two sources, and a label for any other byte.
const LABEL_BITS: u32 = 8;

fn label(number: usize) -> BV {
    BV::from_u64(number as u64, LABEL_BITS)
}

fn register() -> Vec<BV> {
    (0..64).map(|_| BV::fresh_const("byte", LABEL_BITS)).collect()
}

/// At least one holds. If several do, any of them will serve.
fn choices(solver: &Solver, count: usize) -> Vec<Bool> {
    let choices = Vec::from_iter((0..count).map(|_| Bool::fresh_const("choice")));
    solver.assert(Bool::or(&choices));
    choices
}

fn operand(solver: &Solver, values: &[Vec<BV>]) -> Vec<BV> {
    let operand = register();
    for (chosen, value) in choices(solver, values.len()).iter().zip(values) {
        operand.iter().zip(value).for_each(|(a, b)| solver.assert(chosen.implies(a.eq(b))));
    }
    operand
}

/// Satisfiable if that many moves and selects make the problem's one result register.
fn encode(problem: &Problem, steps: usize) -> Solver {
    let (solver, moves) = (Solver::new_for_logic("QF_BV").unwrap(), problem.repertoire().moves);
    let source = |source| (0..64).map(|byte| label(64 * source + byte)).collect();
    let mut values: Vec<Vec<BV>> = (0..problem.source_registers()).map(source).collect();
    for _ in 0..steps {
        let operands = [(); 2].map(|()| operand(&solver, &values));
        let (result, opcodes) = (register(), choices(&solver, moves.len() + 1));
        for (position, made) in result.iter().enumerate() {
            // Moves that take this byte from one place share an equation.
            let mut takers = BTreeMap::<_, Vec<Bool>>::new();
            for (step, opcode) in moves.iter().zip(&opcodes) {
                let place = match step.picks[position] {
                    Pick::Operand { operand, byte } => Some((operand.into(), byte.into())),
                    _ => None::<(usize, usize)>,
                };
                takers.entry(place).or_default().push(opcode.clone());
            }
            for (place, opcodes) in takers {
                let taken = place.map_or(label(255), |(side, byte)| operands[side][byte].clone());
                solver.assert(Bool::or(&opcodes).implies(made.eq(taken)));
            }
            let either = operands.each_ref().map(|operand| made.eq(&operand[position]));
            solver.assert(opcodes[moves.len()].implies(Bool::or(&either)));
        }
        values.push(result);
    }
    for (made, wanted) in values.last().unwrap().iter().zip(problem.results().next().unwrap()) {
        if let Byte::Source(byte) = *wanted {
            solver.assert(made.eq(label(byte as usize)));
        }
    }
    let mut params = Params::new();
    params.set_u32("timeout", 1000 * CAP_SECONDS);
    solver.set_params(&params);
    solver
}

pub fn against_z3() {
    println!("{CASES} programs of each length on aie2p; Z3 is stopped after {CAP_SECONDS} s");
    let options = Options::new(Standard);
    for steps in [2, 3] {
        let rng = &mut seeded(steps as u64);
        let requests = (0..).map(|round| planted(AIE2P, steps, 1 + round % 2, 1, rng));
        let (mut ours, mut theirs, mut stopped) = (0.0, 0.0, 0);
        for request in
            requests.filter(|request| found(request, &options).cost == steps as u32).take(CASES)
        {
            let question = question(&request);
            if steps == 2 {
                assert_eq!(encode(question.problem(), 1).check(), SatResult::Unsat);
            }
            let solver = encode(question.problem(), steps);
            let (seconds, verdict) = timed(|| solver.check());
            assert_ne!(verdict, SatResult::Unsat, "{request:?}");
            stopped += usize::from(verdict == SatResult::Unknown);
            theirs += seconds;
            ours += median((0..5).map(|_| timed(|| found(&request, &options)).0).collect());
        }
        println!(
            "{steps} steps: {:.2} ms in all against {theirs:.1} s ({stopped} stopped): {:.0}x",
            1e3 * ours,
            theirs / ours
        );
    }
}

//! Proves a program with run-time operands: once for each combination of its parameters' values,
//! and each time for all data and all indices.

use crate::bits::pick;
use std::time::Duration;

use lanewright_ir::{Case, Circuit, Lane, RunTimeShapes, Value};
use z3::ast::{Ast, BV};

use crate::bits::join;
use crate::claim::Claim;
use crate::encode::Encoding;
use crate::parts::Prover;
use crate::solver::{self, Session};
use crate::{NotProven, Proof, Refutation, explain};

pub(crate) fn decide(
    shapes: &RunTimeShapes,
    circuit: &Circuit,
    timeout: Duration,
) -> Result<Proof, NotProven> {
    let (session, mut method) = (Session::new(timeout), "z3".to_owned());
    if shapes.parameters().len() > 0 {
        method += ", for every value of the parameters";
    }
    let mut prover = Prover::new(&session, shapes.target(), circuit);
    for case in shapes.cases() {
        let claim = Claim::of_case(shapes, &case);
        let Some(wrong) = prover.wrong_lane(&claim, &case.gathers)? else { continue };
        let wrong = &claim.lanes[wrong];
        let mut refutation = if case.gathers.is_empty() {
            explain::refute(&session, &claim, circuit, wrong)?
        } else {
            let wanted = match wrong.source {
                None => "zero".to_owned(),
                Some(lane) if lane < claim.source_lanes.total() => {
                    format!("source lane {lane}")
                }
                Some(_) => "the lane that its index picks".to_owned(),
            };
            let got = "another value for some input".to_owned();
            Refutation { result_index: wrong.result_index, lane: wrong.lane, wanted, got }
        };
        for (at, ((name, _), value)) in shapes.parameters().zip(&case.arguments).enumerate() {
            let link = if at == 0 { "when" } else { "and" };
            refutation.wanted += &format!(" {link} {name} is {value}");
        }
        return Err(refutation.into());
    }
    Ok(Proof::new(method, solver::name()))
}

/// An SMT-LIB script for each case.
pub(crate) fn scripts(shapes: &RunTimeShapes, circuit: &Circuit) -> Vec<String> {
    let script = |case| crate::script(encoding(&Claim::of_case(shapes, &case), &case), circuit);
    shapes.cases().map(script).collect()
}

/// An encoding in which the case's gathers are further inputs. If it has any, each lane of the
/// source registers is a variable of its own.
fn encoding<'a>(claim: &'a Claim, case: &Case) -> Encoding<'a> {
    let (mut encoding, bits) = (Encoding::new(claim), claim.lane_bits());

    let inputs = if case.gathers.is_empty() { 0 } else { claim.sources.registers.total() };
    let variables = |input: usize| {
        let (source, register) = claim.sources.registers.locate(input);
        let name = |lane| format!("src{source}_{register}_{lane}");
        Vec::from_iter((0..claim.register_lanes()).map(|lane| BV::new_const(name(lane), bits)))
    };
    let (mut lanes, zero) = (Vec::from_iter((0..inputs).map(variables)), BV::from_u64(0, bits));
    encoding.inputs.extend(lanes.iter().map(|lanes| join(lanes)).enumerate());
    let mut next = claim.source_lanes.total();
    for gather in &case.gathers {
        let mut term = |&lane: &Lane| match number(lane).map(|lane| claim.locate(lane)) {
            Some((input, place)) => encoding.span(Value::Input(input), place, 1).simplify(),
            None => zero.clone(),
        };
        let mut terms = |lanes: &[Lane]| Vec::from_iter(lanes.iter().map(&mut term));
        let (table, indices) = (terms(&gather.table), terms(&gather.indices));
        for (at, index) in indices.iter().enumerate() {
            let lane = if gather.is_nibbles {
                crate::bits::nibbles(&table[at / 2])[at % 2].clone()
            } else {
                pick(index, &table)
            };
            let (register, place) = claim.locate(next);
            lanes.resize(lanes.len().max(register + 1), vec![zero.clone(); claim.register_lanes()]);
            (lanes[register][place], next) = (lane, next + 1);
        }
        let gathered = lanes.iter().enumerate().skip(inputs);
        encoding.inputs.extend(gathered.map(|(register, lanes)| (register, join(lanes))));
    }
    encoding
}

fn number(lane: Lane) -> Option<usize> {
    usize::try_from(lane.number()).ok()
}

//! Proves a program with run-time operands: once for each combination of its parameters' values,
//! and each time for all data and all indices.

use std::collections::HashSet;
use std::time::Duration;

use lanewright_isa::{Case, Circuit, Lane, RunTimeShapes, Value};
use z3::ast::{Ast, BV, Bool};
use z3::{FuncDecl, Sort};

use crate::bits::join;
use crate::claim::Claim;
use crate::encode::Encoding;
use crate::solver::{self, Session};
use crate::{NotProven, Proof, Refutation, SHORT_STEPS, explain};

pub(crate) fn decide(
    shapes: &RunTimeShapes,
    circuit: &Circuit,
    timeout: Duration,
) -> Result<Proof, NotProven> {
    let (session, mut method) = (Session::new(timeout), "z3".to_owned());
    if shapes.parameters().len() > 0 {
        method += ", for every value of the parameters";
    }
    for case in shapes.cases() {
        let claim = Claim::of_case(shapes, &case);
        let (mut encoding, lanes) = encoding(&claim, &case);
        for node in &circuit.nodes {
            session.time_left()?;
            let term = encoding.execute(node);
            encoding.define(term);
        }
        let refutation = match case.gathers.is_empty() {
            true => wrong_fixed_lane(&session, &mut encoding, circuit)?,
            false => wrong_lane(&session, &mut encoding, circuit, &case, &lanes)?,
        };
        if let Some(mut refutation) = refutation {
            for (at, ((name, _), value)) in shapes.parameters().zip(&case.arguments).enumerate() {
                let link = if at == 0 { "when" } else { "and" };
                refutation.wanted += &format!(" {link} {name} is {value}");
            }
            return Err(refutation.into());
        }
    }
    Ok(Proof::new(method, solver::name()))
}

/// An SMT-LIB script for each case.
pub(crate) fn scripts(shapes: &RunTimeShapes, circuit: &Circuit) -> Vec<String> {
    let script = |case| crate::script(encoding(&Claim::of_case(shapes, &case), &case).0, circuit);
    shapes.cases().map(script).collect()
}

/// An encoding in which the case's gathers are further inputs. If it has any, each lane of the
/// source registers is a variable of its own, and those come too.
fn encoding<'a>(claim: &'a Claim, case: &Case) -> (Encoding<'a>, Vec<Vec<BV>>) {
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
        let pick = |index: &BV| {
            let choose = |rest: BV, (at, lane): (u64, &BV)| index.eq(at).ite(lane, &rest);
            (0..).zip(&table).fold(zero.clone(), choose)
        };
        for index in &indices {
            let (register, place) = claim.locate(next);
            lanes.resize(lanes.len().max(register + 1), vec![zero.clone(); claim.register_lanes()]);
            (lanes[register][place], next) = (pick(index), next + 1);
        }
        let gathered = lanes.iter().enumerate().skip(inputs);
        encoding.inputs.extend(gathered.map(|(register, lanes)| (register, join(lanes))));
    }
    (encoding, lanes)
}

fn number(lane: Lane) -> Option<usize> {
    usize::try_from(lane.number()).ok()
}

fn wrong_fixed_lane(
    session: &Session,
    encoding: &mut Encoding,
    circuit: &Circuit,
) -> Result<Option<Refutation>, NotProven> {
    let differs = encoding.differs(&circuit.outputs, &encoding.claim.lanes);
    let is_plain = circuit.nodes.len() <= SHORT_STEPS && session.rewrites_to_false(&differs)?;
    if is_plain || !session.is_possible(&differs)? {
        return Ok(None);
    }
    explain::refute(session, encoding, &circuit.outputs).map(Some)
}

/// Asks about one lane at a time. Most lanes pose the same question but for the name of their
/// index, so that is renamed, and each question is asked once.
fn wrong_lane(
    session: &Session,
    encoding: &mut Encoding,
    circuit: &Circuit,
    case: &Case,
    variables: &[Vec<BV>],
) -> Result<Option<Refutation>, NotProven> {
    let claim = encoding.claim;
    let fixed = claim.source_lanes.total();
    let indices = Vec::from_iter(case.gathers.iter().flat_map(|gather| &gather.indices));
    let conditions = claim.lanes.chunks(1).map(|lane| encoding.differs(&circuit.outputs, lane));
    let conditions = simplified(&Vec::from_iter(conditions));
    let (shared, mut asked) = (BV::fresh_const("index", claim.lane_bits()), HashSet::new());
    for (lane, mut condition) in claim.lanes.iter().zip(conditions) {
        let gathered = lane.source.and_then(|source| source.checked_sub(fixed));
        if let Some(index) = gathered.and_then(|at| number(*indices[at])) {
            let (input, place) = claim.locate(index);
            condition = condition.substitute(&[(&variables[input][place], &shared)]).simplify();
        }
        if asked.insert(condition.clone()) && session.is_possible(&condition)? {
            let wanted = match (gathered, lane.source) {
                (Some(_), _) => "the lane that its index picks".to_owned(),
                (_, Some(source)) => format!("source lane {source}"),
                _ => "zero".to_owned(),
            };
            let (result_index, got) = (lane.result_index, "another value for some input".into());
            return Ok(Some(Refutation { result_index, lane: lane.lane, wanted, got }));
        }
    }
    Ok(None)
}

/// As arguments of one function, they are simplified in one pass over the terms that they share.
fn simplified(conditions: &[Bool]) -> Vec<Bool> {
    let sort = Sort::bool();
    let list = FuncDecl::new("list", &vec![&sort; conditions.len()], &sort);
    let arguments = Vec::from_iter(conditions.iter().map(|condition| condition as &dyn Ast));
    let parts = list.apply(&arguments).simplify().children();
    assert_eq!(parts.len(), conditions.len(), "an uninterpreted function keeps its arguments");
    parts.iter().map(|part| part.as_bool().expect("a condition stays one")).collect()
}

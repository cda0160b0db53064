//! What a request with run-time operands may ask for.

use lanewright_ir::shape::{Node, RunTime, Shape};
use lanewright_ir::{Element, Lane, MAX_REGISTERS, Problem, Question, RequestError, RunTimeShapes};

use crate::masks::{Results, Written};
use crate::{Order, Request};

/// Predicates and parameters may have to share four pairs of argument registers.
const MAX_PREDICATES: usize = 3;
const MAX_PREDICATE_PARAMETERS: usize = 2;

pub(crate) fn question(
    request: &Request,
    blank: &Problem,
    results: &Results,
) -> Result<Question, RequestError> {
    let shape = |written: &Written| match written {
        Written::Shape(shape) => shape.clone(),
        Written::Mask(mask) => Shape::all_sources(&results.source_lanes).gather(mask.to_vec()),
    };
    let (parameters, each) = (request.parameters.clone(), results.each.iter().map(shape).collect());
    let sources = (results.source_lanes.clone(), blank.source_carrier);
    let shapes = RunTimeShapes::new(blank.target(), parameters, each, sources, request.element);
    check(&shapes, request, results.field)?;
    let question = Question::of_shapes(blank, request.element, shapes);
    // Loops hold each of their bodies to the rest.
    if request.form == crate::Form::Loops {
        return Ok(question);
    }
    let widens = question
        .run_time()
        .is_some_and(|shapes| operations(shapes).any(|(_, it)| *it == RunTime::Nibbles));
    if widens
        && (blank.target().lane_bytes(request.element) != 1
            || request.element == Element::I1
            || question.problem().run_time_baseline().is_none())
    {
        return Err(RequestError::invalid(
            results.field,
            "widening 4-bit lanes needs lanes of bytes, and `profile` v2 of a target that can unpack them",
        ));
    }
    if question.problem().run_time_baseline().is_none() {
        let detail = format!(
            "a run-time operation reaches more lanes than {} can index; narrow its range",
            blank.target()
        );
        return Err(RequestError::too_large(results.field, detail));
    }
    Ok(question)
}

/// The same request in bytes, if its results are 4-bit lanes widened with zeros.
pub(crate) fn widening(request: &Request, results: &Results) -> Option<Request> {
    let (lanes, bytes) = (&results.source_lanes, results.source_lanes.grouped(2));
    let widened = |pair: &[Lane]| match *pair {
        [_, Lane::Source(_)] => None,
        [Lane::Source(index), ..] => {
            let (source, lane) = lanes.locate(index as usize);
            Some(Lane::Source((2 * bytes.start(source) + lane) as u32))
        }
        [Lane::Any, Lane::Zero] => Some(Lane::Zero),
        _ => Some(pair[0]),
    };
    let shape = |mask: &Vec<Lane>| {
        let mask = mask.chunks(2).map(widened).collect::<Option<_>>()?;
        let each = (0..bytes.count())
            .map(|source| Shape::source(source, &bytes).run_time(RunTime::Nibbles));
        Some(crate::Layout::Shape(Shape::concat(each.collect()).gather(mask).to_string()))
    };
    let (source_lanes, sources) = crate::SourceList::spelling(&bytes);
    let results = Some(results.masks().iter().map(shape).collect::<Option<_>>()?);
    let element = if request.element == Element::U4 { Element::U8 } else { Element::I8 };
    Some(Request {
        element,
        mask: None,
        shape: None,
        results,
        source_lanes,
        sources: Some(sources),
        ..request.clone()
    })
}

fn check(shapes: &RunTimeShapes, request: &Request, field: &str) -> Result<(), RequestError> {
    let used =
        |name: &&String| operations(shapes).any(|(_, it)| it.parameter() == Some(name.as_str()));
    if let Some(unused) = request.parameters.keys().find(|name| !used(name)) {
        return Err(RequestError::invalid(format!("parameters.{unused}"), "no shape uses it"));
    }
    let (place, need) = match request {
        Request { order: Order::Any | Order::Shared, .. } => ("order", "a fixed order"),
        Request { element: Element::I4 | Element::U4, .. } => {
            ("element", "lanes of whole bytes, or i1")
        }
        Request { element: Element::I1, form: crate::Form::Loops, .. } => {
            ("element", "lanes of whole bytes in loop form")
        }
        _ => {
            if request.form == crate::Form::Flat {
                check_sizes(shapes, field)?;
            }
            return check_gathers(shapes).map_err(|cause| RequestError::invalid(field, cause));
        }
    };
    Err(RequestError::invalid(place, format!("run-time operands need {need}")))
}

/// Each run-time operation, and what it works on.
fn operations(shapes: &RunTimeShapes) -> impl Iterator<Item = (&Shape, &RunTime)> {
    shapes.shapes().iter().flat_map(Shape::parts).filter_map(|part| match part.node() {
        Node::RunTime { of, operand } => Some((of, operand)),
        _ => None,
    })
}

fn check_sizes(shapes: &RunTimeShapes, field: &str) -> Result<(), RequestError> {
    let registers = |lanes: usize| lanes.div_ceil(shapes.register_lanes());
    let results: usize = shapes.shapes().iter().map(|shape| registers(shape.lanes())).sum();
    let widest = operations(shapes).map(|(of, operand)| of.lanes().max(operand.lanes(of)));
    let mut limits = vec![
        (shapes.source_registers(), MAX_REGISTERS, "source registers"),
        (results, MAX_REGISTERS, "result registers"),
        (registers(widest.max().unwrap_or(0)), MAX_REGISTERS, "registers in one operation"),
        (operations(shapes).count(), RunTimeShapes::MAX_OPERATIONS, "run-time operations"),
    ];
    if shapes.element() == Element::I1 {
        limits.extend([
            (shapes.source_registers() + results, MAX_PREDICATES, "predicate registers"),
            (shapes.parameters().len(), MAX_PREDICATE_PARAMETERS, "parameters beside predicates"),
        ]);
    }
    match limits.into_iter().find(|(count, limit, _)| count > limit) {
        Some((count, limit, what)) => {
            let detail =
                format!("there are {count} {what}; with run-time operands the limit is {limit}");
            Err(RequestError::too_large(field, detail))
        }
        None => Ok(()),
    }
}

fn check_gathers(shapes: &RunTimeShapes) -> Result<(), &'static str> {
    let is_open = |part: &Shape| matches!(part.node(), Node::Gather { indices, .. } if indices.contains(&Lane::Any));
    let gathers =
        |part: &Shape| matches!(part.node(), Node::RunTime { operand: RunTime::Gather { .. }, .. });
    for (table, operand) in operations(shapes) {
        let RunTime::Gather { indices } = operand else { continue };
        if shapes.element() == Element::I1 {
            return Err("i1 lanes cannot hold the indices of a run-time gather");
        }
        if table.parts().chain(indices.parts()).any(is_open) {
            return Err("the operands of a run-time gather cannot have -1 lanes");
        }
        if indices.parts().any(gathers) {
            return Err("the indices of a run-time gather cannot come from another");
        }
    }
    Ok(())
}

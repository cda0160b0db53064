//! Checks a request, and fills in its defaults.

use lanewright_ir::{
    Carrier, Element, InstructionSet, Limits, Problem, Question, RequestError, Target, choices,
};
use lanewright_ir::{Lane, Spans};

use crate::masks::Results;
use crate::{Request, run_time, scalable};

/// Everything that a request says about its problem, but the bytes.
pub(crate) fn blank(request: &Request) -> Result<Problem, RequestError> {
    let (target, element) = (request.machine()?, request.element);
    let source_carrier = source_carriers(target, request)?
        .into_iter()
        .find(|&it| it != Carrier::Vector)
        .unwrap_or(Carrier::Vector);
    let result_carrier = request.result_carrier.or(Some(source_carrier));
    Ok(Problem {
        source_carrier,
        result_carrier: carrier(target, element, "result_carrier", result_carrier)?,
        instructions: InstructionSet::new(target, request.profile, &request.without)?,
        source_registers: 1,
        bytes: Vec::new(),
        longer: Vec::new(),
        run_time: None,
        vector_sources: Vec::new(),
        objective: request.objective(),
        limits: Limits {
            vector_registers: request.max_vector_registers,
            scalar_registers: request.max_scalar_registers,
        },
    })
}

impl TryFrom<&Request> for Question {
    type Error = RequestError;

    fn try_from(request: &Request) -> Result<Self, RequestError> {
        if request.scalable || request.longer_results.is_some() {
            return scalable::question(request);
        }
        let (blank, results) = (blank(request)?, Results::new(request)?);
        if results.has_run_time_operands() {
            return with_carriers(request, run_time::question(request, &blank, &results)?);
        }
        let (element, (masks, source_lanes)) = match request.element {
            Element::I4 | Element::U4 => match results.nibbles_as_bytes() {
                Ok(bytes) => {
                    (if request.element == Element::U4 { Element::U8 } else { Element::I8 }, bytes)
                }
                Err(error) if blank.instructions.edition() == lanewright_ir::Profile::V1 => {
                    return Err(error);
                }
                Err(error) => {
                    return Self::try_from(&run_time::widening(request, &results).ok_or(error)?);
                }
            },
            element => (element, (results.masks(), results.source_lanes.clone())),
        };

        let register_lanes = blank.target().register_bytes() / blank.target().lane_bytes(element);
        let masks = with_splats_in_place(request, masks, &source_lanes, register_lanes);
        with_carriers(
            request,
            Self::of_masks(&blank, element, source_lanes, masks).with_shape(results.only_shape()),
        )
    }
}

/// The carrier of each source in a request's list, or else the one of them all.
fn source_carriers(target: Target, request: &Request) -> Result<Vec<Carrier>, RequestError> {
    let usual = carrier(target, request.element, "carrier", request.carrier)?;
    let Some(listed) = request.listed_sources().filter(|listed| !listed.is_empty()) else {
        return Ok(vec![usual]);
    };
    let own = |(index, source): (usize, &crate::Source)| {
        carrier(
            target,
            request.element,
            &format!("sources[{index}].carrier"),
            source.carrier.or(Some(usual)),
        )
    };
    listed.iter().enumerate().map(own).collect()
}

/// Gives the question the sources' carriers, if they differ.
fn with_carriers(request: &Request, question: Question) -> Result<Question, RequestError> {
    let carriers = source_carriers(question.target(), request)?;
    let vectors = Vec::from_iter(
        (0..carriers.len()).filter(|&at| carriers[at] != question.sources().carrier),
    );
    if vectors.is_empty() {
        return Ok(question);
    }
    let is_plain = request.order == crate::Order::Fixed
        && request.form == crate::Form::Flat
        && question.run_time().is_none();
    if !is_plain || question.problem().is_wide() {
        let detail = "sources on two carriers need the flat form, a fixed order, no run-time operands, and at most 8 registers each way";
        return Err(RequestError::invalid("sources", detail));
    }
    Ok(question.with_vectors(vectors))
}

/// The masks with each lane of a splat taken in place, so that their spelling does not matter.
fn with_splats_in_place(
    request: &Request,
    mut masks: Vec<Vec<Lane>>,
    lanes: &Spans,
    register_lanes: usize,
) -> Vec<Vec<Lane>> {
    let Some(listed) = request.listed_sources() else { return masks };
    for (at, lane) in masks.iter_mut().flat_map(|mask| mask.iter_mut().enumerate()) {
        if let Lane::Source(index) = *lane
            && let (source, _) = lanes.locate(index as usize)
            && listed[source].splat
        {
            *lane = Lane::Source(
                (lanes.start(source) + at % register_lanes % lanes.length(source)) as u32,
            );
        }
    }
    masks
}

fn carrier(
    target: Target,
    element: Element,
    field: &str,
    chosen: Option<Carrier>,
) -> Result<Carrier, RequestError> {
    let valid = target.carriers(element);
    let Some(&default) = valid.first() else {
        return Err(RequestError::invalid("element", format!("{target} has no {element} lanes")));
    };
    match chosen.unwrap_or(default) {
        carrier if valid.contains(&carrier) => Ok(carrier),
        carrier => {
            let detail = format!("{carrier} cannot hold {element}; valid: {}", choices(valid));
            Err(RequestError::invalid(field, detail))
        }
    }
}

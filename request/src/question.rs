//! Checks a request, and fills in its defaults.

use lanewright_ir::{
    Carrier, Element, InstructionSet, Limits, Problem, Question, RequestError, Target, choices,
};

use crate::masks::Results;
use crate::{Request, run_time, scalable};

/// Everything that a request says about its problem, but the bytes.
pub(crate) fn blank(request: &Request) -> Result<Problem, RequestError> {
    let (target, element) = (request.machine()?, request.element);
    let source_carrier = source_carrier(target, request)?;
    let result_carrier = request.result_carrier.or(Some(source_carrier));
    Ok(Problem {
        source_carrier,
        result_carrier: carrier(target, element, "result_carrier", result_carrier)?,
        instructions: InstructionSet::new(target, request.profile, &request.without)?,
        source_registers: 1,
        bytes: Vec::new(),
        longer: Vec::new(),
        run_time: None,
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
            let question = scalable::question(request)?;
            let fixed = Some(question).filter(|question| question.run_time().is_none());
            let detail = "run-time operands need one vector length";
            return fixed.ok_or_else(|| RequestError::invalid("scalable", detail));
        }
        let (blank, results) = (blank(request)?, Results::new(request)?);
        if results.has_run_time_operands() {
            return run_time::question(request, &blank, &results);
        }
        let (element, (masks, source_lanes)) = match request.element {
            Element::I4 | Element::U4 => match results.nibbles_as_bytes() {
Ok(bytes) => (if request.element == Element::U4 { Element::U8 } else { Element::I8 }, bytes),
Err(error) if blank.instructions.edition() == lanewright_ir::Profile::V1 => return Err(error),
Err(error) => return Self::try_from(&run_time::widening(request, &results).ok_or(error)?),
},
            element => (element, (results.masks(), results.source_lanes.clone())),
        };

        Ok(Self::of_masks(&blank, element, source_lanes, masks).with_shape(results.only_shape()))
    }
}

/// The one carrier that all of a request's sources have.
fn source_carrier(target: Target, request: &Request) -> Result<Carrier, RequestError> {
    let usual = carrier(target, request.element, "carrier", request.carrier)?;
    let mut common = None;
    for (index, source) in request.listed_sources().into_iter().flatten().enumerate() {
        let field = format!("sources[{index}].carrier");
        let own = carrier(target, request.element, &field, source.carrier.or(Some(usual)))?;
        let first = *common.get_or_insert(own);
        if own != first {
            let detail = format!("is {own}, but the first source's is {first}; they must agree");
            return Err(RequestError::invalid(field, detail));
        }
    }
    Ok(common.unwrap_or(usual))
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

//! Checks a request in loop form.

use lanewright_ir::shape::Shape;
use lanewright_ir::{Element, Lane, Loops, MAX_REGISTERS, Outline, Question, RequestError, Spans};

use crate::masks::{Results, Written};
use crate::question::blank;
use crate::{Order, Request};
use crate::{run_time, scalable};

impl TryFrom<&Request> for Loops {
    type Error = RequestError;

    fn try_from(request: &Request) -> Result<Self, RequestError> {
        if request.order != Order::Fixed {
            return Err(RequestError::invalid("form", "`loops` needs a fixed `order`"));
        }
        let lengths = scalable::each_length(request)?;
        let lengths = lengths.iter().map(outline).collect::<Result<Vec<_>, _>>()?;
        let too_large =
            |detail: &str| RequestError::too_large("form", format!("in a loop's body, {detail}"));
        let loops = Self::new(&lengths).ok_or_else(|| {
            too_large("the run-time operations are too many or reach too far; narrow their ranges")
        })?;
        // Only a mask at one vector length can be cut into tiles.
        for body in loops.nests().iter().map(|nest| nest.body.problem()) {
            if body.run_time().is_some() || body.is_scalable() {
                Question::try_from(&Request::from(body))
                    .map_err(|error| too_large(&error.detail))?;
            }
        }
        Ok(loops)
    }
}

fn outline(request: &Request) -> Result<Outline, RequestError> {
    let (blank, results) = (blank(request)?, Results::new(request)?);
    let element = if request.element.is_nibble() { Element::I8 } else { request.element };
    let lanes = blank.target().register_bytes() / blank.target().lane_bytes(element);
    match shapes(request.element, &results, lanes) {
        Ok((source_lanes, shapes)) => Ok(Outline {
            blank,
            element,
            source_lanes,
            shapes,
            parameters: request.parameters.clone(),
        }),
        Err(error) => outline(&run_time::widening(request, &results).ok_or(error)?),
    }
}

/// Each result as a shape over lanes of whole bytes, with so many in a register.
fn shapes(
    element: Element,
    results: &Results,
    lanes: usize,
) -> Result<(Spans, Vec<Shape>), RequestError> {
    let of_mask = |mask: Vec<Lane>, source_lanes: &Spans| {
        // A recognized shape fills in the lanes that take any value, which pays only in long loops.
        let has_holes = mask.contains(&Lane::Any);
        let is_long = mask.len() > MAX_REGISTERS * lanes;
        let recognized =
            (is_long || !has_holes).then(|| Shape::recognize(&mask, source_lanes)).flatten();

        recognized.unwrap_or_else(|| Shape::all_sources(source_lanes).gather(mask))
    };
    let mut source_lanes = results.source_lanes.clone();
    let shapes = if element.is_nibble() {
        let masks;
        (masks, source_lanes) = results.nibbles_as_bytes()?;
        masks.into_iter().map(|mask| of_mask(mask, &source_lanes)).collect()
    } else {
        let shape = |written: &Written| match written {
            Written::Shape(shape) if !shape.is_list() || shape.varies() => shape.clone(),
            list => of_mask(list.mask(), &source_lanes),
        };
        results.each.iter().map(shape).collect()
    };
    Ok((source_lanes, shapes))
}

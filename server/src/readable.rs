//! A problem as a person would have asked it. The cache itself spells each in padded bytes.

use lanewright_ir::{Element, InstructionSet, Lane, Problem, Profile, Question};
use lanewright_request::{Request, SourceList};
use strum::VariantArray;

/// Each respelling is kept only if it leaves the problem as it is.
pub(crate) fn readable(problem: &Problem) -> Request {
    let is_same =
        |request: &Request| Question::try_from(request).is_ok_and(|it| it.problem() == problem);
    let mut request = Request::from(problem);
    let profiled = Profile::VARIANTS.iter().filter_map(|&it| with_profile(&request, problem, it));
    let shortest = profiled.filter(is_same).min_by_key(|one| one.without.len());
    request = shortest.unwrap_or(request);
    while let Some(wider) = widened(&request).filter(is_same) {
        request = wider;
    }
    trimmed(&request).filter(is_same).unwrap_or(request)
}

/// The request under a profile, with a `without` of only what that does not leave out already.
fn with_profile(request: &Request, problem: &Problem, profile: Profile) -> Option<Request> {
    let offered = InstructionSet::new(problem.target(), profile, &[]).ok()?.names();
    let left_out = problem.instructions().left_out().map(str::to_owned);
    let without = left_out.filter(|name| offered.contains(name)).collect();
    Some(Request { profile, without, ..request.clone() })
}

/// The request in lanes of twice the width, going by the first of each pair.
fn widened(request: &Request) -> Option<Request> {
    let widths = [Element::I8, Element::I16, Element::I32, Element::I64];
    let element = *widths.iter().skip_while(|&&width| width != request.element).nth(1)?;
    let halved = |lane: &Lane| match *lane {
        Lane::Source(index) => Lane::Source(index / 2),
        filler => filler,
    };
    let mask = request.mask.as_ref()?.iter().step_by(2).map(halved).collect();
    let source_lanes = request.source_lanes.map(|lanes| lanes / 2);
    Some(Request { element, mask: Some(mask), source_lanes, ..request.clone() })
}

/// The request without the lanes past the last that is read, or that is asked for.
fn trimmed(request: &Request) -> Option<Request> {
    let (mask, lanes) = (request.mask.as_ref()?, request.source_lanes?);
    let mask = &mask[..=mask.iter().rposition(|&lane| lane != Lane::Any).unwrap_or(0)];
    let indices = mask.iter().filter_map(|lane| u32::try_from(lane.number()).ok());
    let read = indices.map(|index| index % lanes + 1).max().unwrap_or(1);
    let renumbered = |lane: &Lane| match *lane {
        Lane::Source(index) => Lane::Source(index / lanes * read + index % lanes),
        filler => filler,
    };
    Some(Request {
        mask: Some(mask.iter().map(renumbered).collect()),
        source_lanes: Some(read).filter(|&read| read as usize != mask.len()),
        sources: request.sources.clone().filter(|sources| *sources != SourceList::Count(1)),
        result_carrier: request.result_carrier.filter(|&it| Some(it) != request.carrier),
        ..request.clone()
    })
}

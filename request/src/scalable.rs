//! One program for every vector length: the problem at the shortest, which carries the others.

use crate::Form;
use lanewright_ir::{MAX_REGISTERS, Question, RequestError, Target};

use crate::{Layout, Request, Source, SourceList};

pub(super) fn question(request: &Request) -> Result<Question, RequestError> {
    let lengths: Vec<Target> = request.target.shortest().lengths();
    check(request, &lengths)?;
    let mut shortest = Question::try_from(&at_length(request, &lengths, 0))?;
    let registers = shortest.sources().registers.total();
    let is_flat = request.form == Form::Flat;
    if is_flat && registers.max(shortest.problem().results().len()) > MAX_REGISTERS {
        let detail =
            format!("the sources may fill {MAX_REGISTERS} registers, and so may the results");
        return Err(RequestError::too_large("scalable", detail));
    }
    for index in 1..lengths.len() {
        let blame = |error: RequestError| {
            let detail =
                format!("at {} bits, {}", 8 * lengths[index].register_bytes(), error.detail);
            let field = request
                .longer_results
                .as_ref()
                .map_or(error.field, |_| format!("longer_results[{}]", index - 1));
            RequestError { field, detail, ..error }
        };
        let longer = Question::try_from(&at_length(request, &lengths, index)).map_err(blame)?;
        check_growth(&shortest, &longer, request.longer_results.is_some(), request.form)
            .map_err(blame)?;
        shortest.adopt(longer);
    }
    if is_flat && shortest.run_time().is_some() && shortest.problem().run_time_baseline().is_none()
    {
        let detail = "its run-time operations take other steps at another vector length; keep each range within the lanes of 128 bits, and each table within two registers";
        return Err(RequestError::invalid("scalable", detail));
    }
    Ok(shortest)
}

/// The plain request that it makes at each of its vector lengths, the shortest first.
pub(crate) fn each_length(request: &Request) -> Result<Vec<Request>, RequestError> {
    if !request.scalable && request.longer_results.is_none() {
        return Ok(vec![request.clone()]);
    }
    let lengths = request.target.shortest().lengths();
    check(request, &lengths)?;
    Ok((0..lengths.len()).map(|index| at_length(request, &lengths, index)).collect())
}

/// A shape whose count stays fixed is probably a mistake, unless it is spelt out again.
fn check_growth(
    shortest: &Question,
    longer: &Question,
    is_spelt_out: bool,
    form: Form,
) -> Result<(), RequestError> {
    let scale = longer.source_lanes().total() / shortest.source_lanes().total();
    let registers = |question: &Question| match form {
        Form::Flat => vec![question.problem().results().len()],
        Form::Loops => question.registers_of_results().collect(),
    };
    let (wanted, given) = (registers(shortest), registers(longer));
    let sum = |terms: Vec<usize>| Vec::from_iter(terms.iter().map(usize::to_string)).join(" + ");
    let mut pairs = shortest.masks().iter().zip(longer.masks());
    let detail = match pairs.find(|(short, long)| long.len() != scale * short.len()) {
        Some((short, long)) if !is_spelt_out => format!(
            "a result has {} lanes, not {}; give the results at each length in `longer_results`",
            long.len(),
            scale * short.len()
        ),
        _ if wanted != given => {
            format!("the results fill {} registers, not {}", sum(given), sum(wanted))
        }
        _ => return Ok(()),
    };
    Err(RequestError::invalid("scalable", detail))
}

fn check(request: &Request, lengths: &[Target]) -> Result<(), RequestError> {
    let others = lengths.len() - 1;
    let (field, detail) = match &request.longer_results {
        _ if !request.scalable => ("longer_results", "needs `scalable`".to_owned()),
        _ if others == 0 => ("scalable", format!("{} has only one vector length", request.target)),
        _ if request.vector_bits.is_some_and(|bits| Some(bits) != lengths[0].vector_bits()) => {
            let bits = 8 * lengths[0].register_bytes();
            (
                "vector_bits",
                format!("with `scalable`, lanes are counted at {bits} bits; leave it out"),
            )
        }
        None if request.mask.is_some()
            || request.results.iter().flatten().any(|result| matches!(result, Layout::Mask(_))) =>
        {
            (
                "scalable",
                "a mask has one length; give a `shape`, or add `longer_results`".to_owned(),
            )
        }
        Some(longer) if longer.len() != others => (
            "longer_results",
            format!("needs one list of results for each of {others} longer lengths"),
        ),
        _ => return Ok(()),
    };
    Err(RequestError::invalid(field, detail))
}

/// The plain request that a scalable one makes at one of its lengths.
fn at_length(request: &Request, lengths: &[Target], index: usize) -> Request {
    let scale = (lengths[index].register_bytes() / lengths[0].register_bytes()) as u32;
    let listed = request.listed_sources();
    let mask_lanes =
        request.mask.as_ref().filter(|_| listed.is_none()).map(|mask| mask.len() as u32);
    let source_lanes = request.source_lanes.or(mask_lanes);
    let grown = |&source: &Source| Source { lanes: source.lanes * scale, ..source };
    let listed = listed.map(|sources| SourceList::Each(sources.iter().map(grown).collect()));
    let plain = Request {
        scalable: false,
        longer_results: None,
        vector_bits: lengths[index].vector_bits(),
        source_lanes: if index == 0 {
            request.source_lanes
        } else {
            source_lanes.map(|lanes| lanes * scale)
        },
        sources: listed.or_else(|| request.sources.clone()),
        ..request.clone()
    };
    match request.longer_results.as_ref().filter(|_| index > 0) {
        Some(longer) => {
            Request { mask: None, shape: None, results: Some(longer[index - 1].clone()), ..plain }
        }
        None => plain,
    }
}

//! What a request's `parameters` may be.

use lanewright_ir::RequestError;

use crate::Request;

const MAX_PARAMETERS: usize = 4;

const MAX_NAME_BYTES: usize = 32;

/// The most lanes that a run-time operand can have.
const MAX_VALUE: u32 = 512;

/// Each combination of values is proven, and replayed on each read of the cache.
const MAX_CASES: usize = 1024;

/// Checks the names and ranges, which shapes are then read against.
pub(crate) fn check_parameters(request: &Request) -> Result<(), RequestError> {
    if request.parameters.len() > MAX_PARAMETERS {
        let detail = format!("has more than {MAX_PARAMETERS} entries");
        return Err(RequestError::too_large("parameters", detail));
    }
    for (name, range) in &request.parameters {
        let in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || !name.chars().all(in_word)
            || name.len() > MAX_NAME_BYTES
            || name.to_ascii_lowercase().starts_with("src")
        {
            let detail = format!(
                "{name:.64?} is not a name: one has up to {MAX_NAME_BYTES} ASCII letters, digits \
                 and `_`, and starts with a letter but not with `src`"
            );
            return Err(RequestError::invalid("parameters", detail));
        }
        let field = format!("parameters.{name}");
        if range.min > range.max {
            let detail = format!("its min, {}, is above its max, {}", range.min, range.max);
            return Err(RequestError::invalid(field, detail));
        }
        if range.min.unsigned_abs().max(range.max.unsigned_abs()) > MAX_VALUE {
            let detail = format!("a range must lie within -{MAX_VALUE}..{MAX_VALUE}");
            return Err(RequestError::too_large(field, detail));
        }
    }
    match request.parameters.values().map(|range| range.values() as u64).product::<u64>() {
        cases if cases > MAX_CASES as u64 => {
            let detail = format!("the values combine in {cases} ways; the limit is {MAX_CASES}");
            Err(RequestError::too_large("parameters", detail))
        }
        _ => Ok(()),
    }
}

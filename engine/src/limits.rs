//! Holds a request to the engine's limits.

use lanewright_ir::Question;
use lanewright_request::{Layout, Request};

use crate::{EngineSettings, Error, ErrorCode};

impl EngineSettings {
    /// Checks a request, and gives its question if it is within the limits.
    pub(crate) fn question(&self, request: &Request) -> Result<Question, Error> {
        let question = Question::try_from(request)?;
        let source_lanes = question.source_lanes().total();
        self.check_size(request, (source_lanes, question.masks().iter().map(Vec::len).sum()))?;
        Ok(question)
    }

    fn check_size(
        &self,
        request: &Request,
        (source_lanes, result_lanes): (usize, usize),
    ) -> Result<(), Error> {
        let layouts = request.results.iter().flatten();
        let shapes = layouts.filter_map(|layout| match layout {
            Layout::Shape(text) => Some(text),
            _ => None,
        });
        let depth = shapes.chain(&request.shape).map(|text| nesting(text)).max().unwrap_or(0);

        let field = match (&request.mask, &request.shape) {
            (Some(_), _) => "mask",
            (_, Some(_)) => "shape",
            _ => "results",
        };
        within(field, "levels of nesting", depth, self.max_nesting.into())?;
        within(field, "result lanes", result_lanes, self.max_lanes.into())?;
        let field = if request.listed_sources().is_some() { "sources" } else { "source_lanes" };
        within(field, "source lanes", source_lanes, self.max_lanes.into())
    }
}

pub(crate) fn within(field: &str, what: &str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit {
        return Ok(());
    }
    let detail = format!("there are {count} {what}; the limit is {limit}");
    Err(Error::new(ErrorCode::TooLarge, detail).at(field))
}

/// The depth of the calls and lists in a valid shape.
fn nesting(shape: &str) -> usize {
    let depths = shape.bytes().scan(0, |depth, byte| {
        *depth = *depth + usize::from(b"([".contains(&byte)) - usize::from(b")]".contains(&byte));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

//! Turns a request's `mask`, `shape` or `results` into checked masks.

use lanewright_ir::shape::Shape;
use lanewright_ir::{Lane, RequestError, Spans};

use crate::parameters::check_parameters;
use crate::{Layout, Order, Request, Source, SourceList};

/// The most lanes in the sources together, and in the results together.
pub const MAX_LANES: usize = 65_535;

/// One result, as it was written.
pub(crate) enum Written<'a> {
    Mask(&'a [Lane]),
    Shape(Shape),
}

/// A request's results, checked against its sources. Shapes are not yet expanded.
pub(crate) struct Results<'a> {
    pub field: &'static str,
    pub source_lanes: Spans,
    pub each: Vec<Written<'a>>,
    request: &'a Request,
}

impl Written<'_> {
    fn lanes(&self) -> usize {
        match self {
            Self::Mask(mask) => mask.len(),
            Self::Shape(shape) => shape.lanes(),
        }
    }

    pub fn mask(&self) -> Vec<Lane> {
        match self {
            Self::Mask(mask) => mask.to_vec(),
            Self::Shape(shape) => shape.mask(),
        }
    }

    /// The shape that it is, if that says more than a list of indices.
    pub fn shape(&self, source_lanes: &Spans) -> Option<Shape> {
        match self {
            Self::Shape(shape) if !shape.is_list() => Some(shape.clone()),
            _ => Shape::describe(&self.mask(), source_lanes),
        }
    }
}

impl<'a> Results<'a> {
    pub fn new(request: &'a Request) -> Result<Self, RequestError> {
        if request.order == Order::Fixed && request.order_lanes.is_some() {
            return Err(RequestError::invalid("order_lanes", "needs an `order` that is not fixed"));
        }
        let field = match (&request.mask, &request.shape, &request.results) {
            (Some(_), None, None) => "mask",
            (None, Some(_), None) => "shape",
            (None, None, Some(_)) => "results",
            _ => {
                let detail = "give exactly one of `mask`, `shape` and `results`";
                return Err(RequestError::invalid("mask", detail));
            }
        };
        check_parameters(request)?;
        let mut results =
            Self { field, source_lanes: source_lanes(request, field)?, each: Vec::new(), request };
        if let Some(mask) = &request.mask {
            results.push_mask(mask)?;
        }
        if let Some(text) = &request.shape {
            results.push_shape(text)?;
        }
        for layout in request.results.iter().flatten() {
            match layout {
                Layout::Mask(mask) => results.push_mask(mask)?,
                Layout::Shape(text) => results.push_shape(text)?,
            }
        }
        if results.each.is_empty() {
            return Err(RequestError::invalid(field, "is empty; give at least one mask or shape"));
        }
        if results.lanes() > MAX_LANES {
            return Err(RequestError::too_large(field, format!("has more than {MAX_LANES} lanes")));
        }

        Ok(results)
    }

    /// If so, they have no masks.
    pub fn has_run_time_operands(&self) -> bool {
        let varies = |written: &Written| matches!(written, Written::Shape(shape) if shape.varies());
        !self.request.parameters.is_empty() || self.each.iter().any(varies)
    }

    pub fn lanes(&self) -> usize {
        self.each.iter().map(Written::lanes).sum()
    }

    pub fn masks(&self) -> Vec<Vec<Lane>> {
        self.each.iter().map(Written::mask).collect()
    }

    /// The shape of the result, if there is just one.
    pub fn only_shape(&self) -> Option<Shape> {
        match self.each.as_slice() {
            [only] => only.shape(&self.source_lanes),
            _ => None,
        }
    }

    fn place(&self, result: usize) -> String {
        if self.field == "results" { format!("results[{result}]") } else { self.field.to_owned() }
    }

    fn push_shape(&mut self, text: &str) -> Result<(), RequestError> {
        lanewright_ir::checkpoint();

        let place = self.place(self.each.len());
        let shape =
            crate::shape::parse(&place, text, &self.source_lanes, &self.request.parameters)?;
        self.each.push(Written::Shape(shape));
        Ok(())
    }

    fn push_mask(&mut self, mask: &'a [Lane]) -> Result<(), RequestError> {
        let invalid = |detail| Err(RequestError::invalid(self.place(self.each.len()), detail));
        let lanes = self.source_lanes.total();
        if mask.is_empty() {
            return invalid("is empty; give at least one lane".to_owned());
        }
        if let Some(lane) = mask.iter().position(|lane| lane.number() >= lanes as i64) {
            return invalid(format!(
                "index {} at lane {lane} is out of range: the sources have lanes 0..{} \
                 (see `source_lanes` and `sources`)",
                mask[lane],
                lanes - 1
            ));
        }
        self.each.push(Written::Mask(mask));
        Ok(())
    }

    /// The masks of 4-bit lanes as masks of bytes, and the bytes in each source.
    pub fn nibbles_as_bytes(&self) -> Result<(Vec<Vec<Lane>>, Spans), RequestError> {
        let source_bytes = self.source_lanes.grouped(2);
        let pack = |(result, mask): (usize, Vec<Lane>)| {
            let bytes = mask.chunks(2).enumerate().map(|(byte, pair)| {
                whole_byte(pair, &self.source_lanes, &source_bytes).ok_or_else(|| {
                    let detail = format!(
                        "lane {} starts a byte that is neither a source's byte nor zero; \
                         i4 lanes must move in whole bytes",
                        2 * byte
                    );
                    RequestError::invalid(self.place(result), detail)
                })
            });
            bytes.collect::<Result<Vec<_>, _>>()
        };
        let masks = self.masks().into_iter().enumerate().map(pack).collect::<Result<_, _>>()?;
        Ok((masks, source_bytes))
    }
}

/// The byte that one or two 4-bit lanes agree on.
fn whole_byte(pair: &[Lane], source_lanes: &Spans, source_bytes: &Spans) -> Option<Lane> {
    let mut bytes = pair.iter().enumerate().filter_map(|(half, &lane)| match lane {
        Lane::Any => None,
        Lane::Zero => Some(Some(Lane::Zero)),
        Lane::Source(index) => {
            let (source, lane) = source_lanes.locate(index as usize);
            let byte = source_bytes.start(source) + lane / 2;
            Some((lane % 2 == half).then_some(Lane::Source(byte as u32)))
        }
    });
    let first = bytes.next().unwrap_or(Some(Lane::Any));
    first.filter(|_| bytes.all(|byte| byte == first))
}

fn source_lanes(request: &Request, field: &str) -> Result<Spans, RequestError> {
    let sources = match request.sources {
        Some(SourceList::Each(ref listed)) => return listed_lanes(listed, request.source_lanes),
        Some(SourceList::Count(sources)) => sources,
        None => 1,
    };
    let source_lanes = match (request.source_lanes, &request.mask) {
        (None, Some(mask)) if mask.len() > MAX_LANES => {
            return Err(RequestError::too_large(field, format!("has more than {MAX_LANES} lanes")));
        }
        (None, Some(mask)) => mask.len(),
        (None, None) => {
            let detail = format!("is required with `{field}`");
            return Err(RequestError::invalid("source_lanes", detail));
        }
        (Some(lanes), _) => count("source_lanes", lanes)?,
    };
    let sources = count("sources", sources)?;
    check_total("source_lanes", source_lanes.saturating_mul(sources))?;
    Ok(Spans::equal(sources, source_lanes))
}

fn listed_lanes(listed: &[Source], source_lanes: Option<u32>) -> Result<Spans, RequestError> {
    if listed.is_empty() {
        return Err(RequestError::invalid("sources", "is empty; give at least one source"));
    }
    for (index, &Source { lanes, .. }) in listed.iter().enumerate() {
        count(&format!("sources[{index}].lanes"), lanes)?;
        if source_lanes.is_some_and(|each| each != lanes) {
            let detail = format!("`sources[{index}]` has {lanes} lanes; with a list, leave it out");
            return Err(RequestError::invalid("source_lanes", detail));
        }
    }
    let lengths = listed.iter().map(|source| source.lanes as usize);
    check_total("sources", lengths.clone().fold(0, usize::saturating_add))?;
    Ok(Spans::new(lengths))
}

fn check_total(field: &str, lanes: usize) -> Result<(), RequestError> {
    if lanes > MAX_LANES {
        let detail = format!("the sources have more than {MAX_LANES} lanes in all");
        return Err(RequestError::too_large(field, detail));
    }
    Ok(())
}

fn count(field: &str, given: u32) -> Result<usize, RequestError> {
    match given {
        0 => Err(RequestError::invalid(field, "must be at least 1")),
        count => Ok(count as usize),
    }
}

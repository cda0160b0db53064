//! The way back from a problem to a request.

use lanewright_ir::{Byte, Carrier, Element, Lane, Objective, Problem, RunTimeShapes};

use crate::{Layout, Request, SourceList};

impl From<&Problem> for Request {
    /// A request that has this problem, and whose terms are the canonical ones.
    fn from(problem: &Problem) -> Self {
        let element = match (problem.source_carrier, problem.result_carrier) {
            (Carrier::Predicate, _) => Element::I1,
            (Carrier::Vector, Carrier::Vector) => Element::I8,
            _ => Element::I32,
        };
        let width = problem.target().lane_bytes(element);
        let lane = |byte: &Byte| match *byte {
            Byte::Source(index) => Lane::Source(index / width as u32),
            Byte::Zero => Lane::Zero,
            Byte::Any => Lane::Any,
        };
        let mask = problem.bytes.iter().step_by(width).map(lane).collect();
        let longer = |at: &Problem| {
            let Self { mask, results, .. } = at.into();
            results.unwrap_or_else(|| vec![Layout::from(mask.unwrap_or_default())])
        };
        let cpu = problem.target().cpu();
        let plain = Request {
            vector_bits: problem.target().vector_bits(),
            scalable: problem.is_scalable(),
            longer_results: problem
                .is_scalable()
                .then(|| problem.longer().iter().map(longer).collect()),
            source_lanes: Some((problem.target().register_bytes() / width) as u32),
            sources: Some(match problem.vector_sources.is_empty() {
                true => SourceList::Count(problem.source_registers as u32),
                false => SourceList::Each(
                    (0..problem.source_registers)
                        .map(|input| crate::Source {
                            lanes: (problem.target().register_bytes() / width) as u32,
                            carrier: Some(problem.input_carrier(input)),
                            splat: false,
                        })
                        .collect(),
                ),
            }),
            carrier: Some(problem.source_carrier),
            result_carrier: Some(problem.result_carrier),
            profile: problem.instructions.edition(),
            without: problem.instructions.left_out().map(str::to_owned).collect(),
            objective: Some(problem.objective).filter(|&it| it != Objective::Ops || cpu.is_some()),
            cpu: cpu.map(str::to_owned),
            max_vector_registers: problem.limits.vector_registers,
            max_scalar_registers: problem.limits.scalar_registers,
            ..Request::new(problem.target().into(), element, mask)
        };
        match problem.run_time() {
            Some(shapes) => with_shapes(plain, shapes),
            None => plain,
        }
    }
}

/// `plain` with these results in place of its mask.
fn with_shapes(plain: Request, shapes: &RunTimeShapes) -> Request {
    let (source_lanes, sources) = SourceList::spelling(shapes.source_lanes());
    Request {
        element: shapes.element(),
        mask: None,
        results: Some(shapes.expressions().map(Layout::Shape).collect()),
        parameters: shapes.parameters().map(|(name, range)| (name.to_owned(), range)).collect(),
        source_lanes,
        sources: Some(sources),
        ..plain
    }
}

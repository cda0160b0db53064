//! What a program is meant to do, lane by lane.

use lanewright_ir::{
    Byte, Carrier, Case, Lane, Problem, Question, RunTimeShapes, Sources, Spans, Target,
};

/// One result lane that matters.
pub(crate) struct WantedLane {
    pub result_index: usize,
    pub lane: usize,
    /// Its place among the lanes of the result registers, laid end to end.
    pub position: usize,
    /// A lane of the sources laid end to end, or `None` for zero.
    pub source: Option<usize>,
}

pub(crate) struct Claim {
    pub target: Target,
    pub sources: Sources,
    pub source_lanes: Spans,
    /// Bytes in a lane. A predicate's lane counts as one.
    pub lane_bytes: usize,
    pub lanes: Vec<WantedLane>,
    /// The value of each parameter.
    pub arguments: Vec<i32>,
}

impl Claim {
    /// Each byte is a lane, and each result register a result.
    pub fn of_problem(problem: &Problem) -> Self {
        let lane = |byte: &Byte| match *byte {
            Byte::Source(index) => Lane::Source(index),
            Byte::Zero => Lane::Zero,
            Byte::Any => Lane::Any,
        };
        let masks: Vec<Vec<Lane>> =
            problem.results().map(|bytes| bytes.iter().map(lane).collect()).collect();
        let target = problem.target();
        let sources = problem.sources();
        let bytes = Spans::new(sources.registers.lengths().map(|n| n * target.register_bytes()));
        Self::new(target, sources, bytes, 1, &masks)
    }

    pub fn of_question(question: &Question) -> Self {
        let target = question.target();
        let lane_bytes = target.lane_bytes(question.element());
        let (sources, lanes) = (question.sources().clone(), question.source_lanes().clone());
        Self::new(target, sources, lanes, lane_bytes, question.masks())
    }

    pub fn of_case(shapes: &RunTimeShapes, case: &Case) -> Self {
        let (target, sources) = (shapes.target(), shapes.sources().clone());
        let claim = Self::new(
            target,
            sources,
            shapes.source_lanes().clone(),
            shapes.lane_bytes(),
            &case.masks,
        );
        Self { arguments: case.arguments.clone(), ..claim }
    }

    fn new(
        target: Target,
        sources: Sources,
        source_lanes: Spans,
        lane_bytes: usize,
        masks: &[Vec<Lane>],
    ) -> Self {
        let (lanes, arguments) = Default::default();
        let mut claim = Self { target, sources, source_lanes, lane_bytes, lanes, arguments };
        let mut start = 0;
        for (result_index, mask) in masks.iter().enumerate() {
            for (lane, wanted) in mask.iter().enumerate() {
                let source = match *wanted {
                    Lane::Source(index) => Some(index as usize),
                    Lane::Zero => None,
                    Lane::Any => continue,
                };
                claim.lanes.push(WantedLane { result_index, lane, position: start + lane, source });
            }
            start += mask.len().next_multiple_of(claim.register_lanes());
        }
        claim
    }

    pub fn register_lanes(&self) -> usize {
        self.target.register_bytes() / self.lane_bytes
    }

    /// Bits that stand for one byte: a predicate has one for each lane.
    pub fn byte_bits(&self) -> u32 {
        if self.sources.carrier == Carrier::Predicate { 1 } else { 8 }
    }

    pub fn lane_bits(&self) -> u32 {
        self.byte_bits() * self.lane_bytes as u32
    }

    /// The input register that holds what a lane wants, and its place there; `None` for zero.
    pub fn place(&self, wanted: &WantedLane) -> Option<(usize, usize)> {
        wanted.source.map(|source| self.locate(source))
    }

    /// Lanes past the sources' are those of run-time gathers, in registers past the inputs.
    pub fn locate(&self, source_lane: usize) -> (usize, usize) {
        let (source, lane) = self.source_lanes.locate(source_lane);
        let register = self.sources.registers.start(source) + lane / self.register_lanes();
        (register, lane % self.register_lanes())
    }

    /// The source lane at a place in an input register, unless that lies past the source's end.
    pub fn source_lane(&self, input: usize, place: usize) -> Option<usize> {
        let (source, register) = self.sources.registers.locate(input);
        self.source_lanes.range(source).nth(register * self.register_lanes() + place)
    }
}

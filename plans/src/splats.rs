//! The plan of a request with splat sources, any of whose lanes will do for any other.

use std::collections::HashSet;

use lanewright_ir::{Label, Lane, Program, Question};

use crate::{Draft, Plan, counted_bound};

pub(crate) struct Splats {
    /// With each lane of a splat taken in place.
    pub question: Question,
    pub is_splat: Vec<bool>,
}

/// One lane of a result that a splat supplies.
struct Use {
    /// Among the lanes of the results' registers.
    position: usize,
    /// How many such lanes come before it in its register.
    rank: usize,
    /// Where in its register the last lane from another source came from.
    neighbour: usize,
    source: usize,
}

impl Splats {
    fn register_lanes(&self) -> usize {
        let target = self.question.target();
        target.register_bytes() / target.lane_bytes(self.question.element())
    }

    /// The question in which each use takes the lane of its splat that `choose` gives, or anything.
    fn taking(&self, choose: impl Fn(Use) -> Option<usize>) -> Question {
        let (question, each) = (&self.question, self.register_lanes());
        let (lanes, mut masks) = (question.source_lanes(), question.masks().to_vec());
        for (number, register) in
            masks.iter_mut().flat_map(|mask| mask.chunks_mut(each)).enumerate()
        {
            let (mut rank, mut neighbour) = (0, 0);
            for (at, lane) in register.iter_mut().enumerate() {
                let Lane::Source(index) = *lane else { continue };
                let (source, own) = lanes.locate(index as usize);
                if !self.is_splat[source] {
                    neighbour = own % each;
                    continue;
                }
                let chosen = choose(Use { position: number * each + at, rank, neighbour, source });
                *lane = chosen.map_or(Lane::Any, |it| {
                    Lane::Source((lanes.start(source) + it % lanes.length(source)) as u32)
                });
                rank += 1;
            }
        }
        Question::of_masks(question.problem(), question.element(), lanes.clone(), masks)
            .with_vectors(question.sources().vectors.clone())
    }
}

impl Plan for Splats {
    fn question(&self) -> &Question {
        &self.question
    }

    /// In place suits a select, a neighbour's lane an interleave, and lanes in order a shift.
    fn drafts(&self) -> Vec<Draft> {
        let choices: [fn(Use) -> usize; 3] = [|it| it.neighbour, |it| it.rank, |_| 0];
        let all = [self.question.clone()]
            .into_iter()
            .chain(choices.map(|choose| self.taking(|it| Some(choose(it)))));
        let mut seen = HashSet::new();
        all.filter(|question| seen.insert(question.problem().key())).map(Draft::from).collect()
    }

    fn question_of(&self, program: &Program) -> Option<Question> {
        let (question, each) = (&self.question, self.register_lanes());
        let (circuit, sources, width) = (
            question.circuit(program).ok()?,
            question.sources(),
            question.target().register_bytes(),
        );
        let labels = Vec::from_iter(
            (0..sources.registers.total() * width)
                .map(|byte| Label::of_source(sources.carrier, byte as u32)),
        );
        let values = circuit.run(question.target(), &labels, &[]);
        Some(self.taking(|Use { position, source, .. }| {
            let held = values[circuit.outputs[position / each].number(sources.registers.total())]
                [position % each * width / each];
            let (Label::Source(byte) | Label::Chosen { lane: byte, .. }) = held else {
                return Some(0);
            };
            Some(
                (byte as usize * each / width)
                    .saturating_sub(sources.registers.start(source) * each),
            )
        }))
    }

    fn is_exhaustive(&self) -> bool {
        false
    }

    fn lower_bound(&self) -> u32 {
        let (lanes, each) = (self.question.source_lanes(), self.register_lanes());
        let source = |lane: &Lane| {
            if let Lane::Source(index) = *lane {
                Some(lanes.locate(index as usize).0)
            } else {
                None
            }
        };
        let mixes = |register: &[Lane]| {
            register.iter().filter_map(source).collect::<HashSet<_>>().len() > 1
        };
        let joins = self.question.masks().iter().flat_map(|mask| mask.chunks(each)).any(mixes);
        let (rest, problem) = (self.taking(|_| None), self.question.problem());
        let is_plain = problem.source_carrier == problem.result_carrier
            && self.question.sources().vectors.is_empty();
        let ops = u32::from(joins).max(if is_plain { counted_bound(rest.problem()) } else { 0 });
        if problem.objective() == lanewright_ir::Objective::Ops { ops } else { 0 }
    }

    fn identity(&self) -> String {
        format!("{} splats {:?}", self.question.problem().key(), self.is_splat)
    }
}

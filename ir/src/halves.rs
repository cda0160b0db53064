//! Sources of half a register, which a register allocator can put in either half at no cost.

use std::collections::HashMap;

use crate::{AnyOp, Carrier, Lane, Program, ProgramError, Question, Spans, Step};

/// The free step whose low half is its first operand's, and whose high half is its second's low half.
pub const HALVES: &str = "halves";

impl Question {
    /// The same question with its sources two to a register, in order, if its instructions allow.
    pub fn paired(&self) -> Option<Self> {
        let (target, lanes, problem) = (self.target(), self.source_lanes(), self.problem());
        let half = target.register_bytes() / target.lane_bytes(self.element()) / 2;
        let is_plain = problem.source_carrier == Carrier::Vector && self.run_time().is_none();
        (is_plain
            && problem.instructions.edition() == crate::Profile::V2
            && lanes.count() > 1
            && lanes.lengths().all(|it| it <= half))
        .then_some(())?;
        let place = |&lane: &Lane| {
            let Lane::Source(index) = lane else { return lane };
            let (source, at) = lanes.locate(index as usize);
            Lane::Source((source * half + at) as u32)
        };
        let masks = self.masks().iter().map(|mask| mask.iter().map(place).collect()).collect();
        let pairs = Spans::equal(lanes.count().div_ceil(2), 2 * half);
        Some(Self::of_masks(problem, self.element(), pairs, masks).standing_for(self.clone()))
    }

    /// The caller's sources that one of its own holds, the low half first.
    pub fn held_by(&self, source: usize) -> std::ops::Range<usize> {
        match self.as_asked().sources().count() {
            count if count == self.sources().count() => source..source + 1,
            count => 2 * source..count.min(2 * source + 2),
        }
    }
}

fn renamed(mut program: Program, names: &HashMap<String, String>) -> Program {
    let uses =
        program.steps.iter_mut().flat_map(|step| &mut step.args).chain([&mut program.result]);
    for name in uses {
        if let Some(new) = names.get(name) {
            name.clone_from(new);
        }
    }
    program
}

impl Program {
    pub fn has_halves(&self) -> bool {
        self.steps.iter().any(|step| step.written.op == HALVES)
    }

    /// A program over a paired question's sources, as one over the caller's.
    pub(crate) fn joining_halves(self, paired: &Question) -> Self {
        let (mut names, mut joins) = (HashMap::new(), Vec::new());
        for pair in 0..paired.sources().count() {
            let (own, args) = (
                format!("src{pair}"),
                Vec::from_iter(paired.held_by(pair).map(|source| format!("src{source}"))),
            );
            let is_read =
                self.result == own || self.steps.iter().any(|step| step.args.contains(&own));
            let id = if args.len() == 1 { args[0].clone() } else { format!("h{pair}") };
            if args.len() == 2 && is_read {
                joins.push(Step {
                    id: id.clone(),
                    written: AnyOp { op: HALVES.to_owned(), fields: Default::default() },
                    args,
                });
            }
            names.insert(own, id);
        }
        let mut program = renamed(self, &names);
        program.steps.splice(..0, joins);
        program
    }

    /// The reverse, in which each `halves` becomes a `concat` of the one source that it stands for.
    /// A program for any other question stays as it is.
    pub fn over(&self, question: &Question) -> Result<Self, ProgramError> {
        let (count, mut program) = (question.as_asked().sources().count(), self.clone());
        if count == question.sources().count() {
            return Ok(program);
        }
        let source = |name: &String| {
            name.strip_prefix("src")?.parse().ok().filter(|&source: &usize| source < count)
        };
        let own = |names: &[String]| {
            let sources = Vec::from_iter(names.iter().map(source));
            let pair = (*sources.first()?)? / 2;
            question.held_by(pair).map(Some).eq(sources).then(|| format!("src{pair}"))
        };
        let fault = |place| {
            ProgramError { place, detail: "with `halves`, the sources are read only in pairs: src0 and src1, src2 and src3, and so on".to_owned() }
        };
        let alone = |name: &mut String| {
            if source(name).is_some() {
                own(std::slice::from_ref(name)).map(|own| *name = own)
            } else {
                Some(())
            }
        };
        for (index, step) in program.steps.iter_mut().enumerate() {
            let done = match step.written.op == HALVES {
                true => own(&step.args)
                    .map(|pair| (step.args, step.written.op) = (vec![pair], "concat".to_owned())),
                false => step.args.iter_mut().try_for_each(alone),
            };
            done.ok_or_else(|| fault(format!("steps[{index}]")))?;
        }
        alone(&mut program.result).ok_or_else(|| fault("result".to_owned()))?;
        Ok(program)
    }
}

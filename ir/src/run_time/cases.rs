//! What run-time shapes mean: their lanes for each combination of the parameters' values.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::RunTimeShapes;
use crate::Lane;
use crate::shape::{Origination, RunTime, Shape};

/// The results when each parameter has one value.
///
/// Lanes are numbered through the sources, and then through the result of each gather in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The value of each parameter.
    pub arguments: Vec<i32>,
    pub gathers: Vec<Gathered>,
    pub masks: Vec<Vec<Lane>>,
}

/// Lane i is the lane of `table` whose number `indices[i]` holds, or zero if there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gathered {
    pub table: Vec<Lane>,
    pub indices: Vec<Lane>,
    /// If set, lane i is instead half i of the table's bytes, and `indices` only gives the length.
    pub is_nibbles: bool,
}

impl Gathered {
    /// Whether some lane of it is the same whatever the sources' indices are.
    fn may_be_fixed(&self, reach: usize) -> bool {
        self.indices.contains(&Lane::Zero)
            || self.is_nibbles && self.table.iter().any(|lane| lane.number() < 0)
            || self.table.len() == reach && self.table.iter().all(|&lane| lane == self.table[0])
    }
}

struct Evaluator<'a> {
    shapes: &'a RunTimeShapes,
    case: Case,
    /// The operands of each gather so far, and its first lane.
    starts: Vec<((&'a Shape, Option<&'a Shape>), usize)>,
}

impl<'a> Evaluator<'a> {
    fn mask(&mut self, shape: &'a Shape, most: usize) -> Vec<Lane> {
        (0..shape.lanes().min(most)).map(|index| self.lane(shape, index)).collect()
    }

    fn lane(&mut self, shape: &'a Shape, index: usize) -> Lane {
        let (of, operand, index) = match shape.origination(index) {
            Origination::Fixed(lane) => return lane,
            Origination::RunTime { of, operand, lane } => (of, operand, lane),
        };
        let argument = |name: &str| {
            i64::from(self.case.arguments[self.shapes.position(name).expect("it was parsed")])
        };
        let taken = match operand {
            RunTime::Rotate { amount } => {
                (argument(amount) + index as i64).rem_euclid(of.lanes() as i64)
            }
            RunTime::Slice { start, stride, .. } => argument(start) + stride * index as i64,
            RunTime::Gather { indices } => {
                return Lane::Source((self.gather(of, Some(indices)) + index) as u32);
            }
            RunTime::Nibbles => return Lane::Source((self.gather(of, None) + index) as u32),
        };
        self.lane(of, taken as usize)
    }

    fn gather(&mut self, table: &'a Shape, indices: Option<&'a Shape>) -> usize {
        if let Some(&(_, start)) = self.starts.iter().find(|(known, _)| *known == (table, indices))
        {
            return start;
        }
        let gathered = match indices {
            Some(indices) => Gathered {
                table: self.mask(table, self.shapes.reach()),
                indices: self.mask(indices, usize::MAX),
                is_nibbles: false,
            },
            None => Gathered {
                table: self.mask(table, usize::MAX),
                indices: vec![Lane::Any; 2 * table.lanes()],
                is_nibbles: true,
            },
        };
        let earlier: usize = self.case.gathers.iter().map(|gather| gather.indices.len()).sum();
        let start = self.shapes.source_lanes.total() + earlier;
        self.case.gathers.push(gathered);
        self.starts.push(((table, indices), start));
        start
    }
}

impl RunTimeShapes {
    /// Every combination of the parameters' values, the last parameter changing fastest.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = Case> + DoubleEndedIterator {
        let count = self.parameters.values().map(|range| range.values()).product();
        (0..count).map(|number| self.case(number))
    }

    fn case(&self, mut number: usize) -> Case {
        let mut arguments = vec![0; self.parameters.len()];
        for (argument, range) in arguments.iter_mut().zip(self.parameters.values()).rev() {
            *argument = range.min + (number % range.values()) as i32;
            number /= range.values();
        }
        self.case_of(arguments)
    }

    pub(crate) fn case_of(&self, arguments: Vec<i32>) -> Case {
        crate::checkpoint();
        let case = Case { arguments, gathers: Vec::new(), masks: Vec::new() };
        let mut evaluator = Evaluator { shapes: self, case, starts: Vec::new() };
        let masks = self.shapes.iter().map(|shape| evaluator.mask(shape, usize::MAX)).collect();
        Case { masks, ..evaluator.case }
    }

    /// How many lanes of a table an index can name.
    pub(crate) fn reach(&self) -> usize {
        Self::reach_of(self.lane_bytes)
    }

    pub(crate) fn reach_of(lane_bytes: usize) -> usize {
        if lane_bytes == 1 { 256 } else { usize::MAX }
    }

    /// Its lines of a key's text. They list lanes, so they do not depend on how shapes simplify.
    pub fn write_key_text(&self, text: &mut String) -> fmt::Result {
        let line = |text: &mut String, label: &str, lanes: &[Lane]| {
            text.push_str(label);
            lanes.iter().try_for_each(|lane| write!(text, " {lane}"))?;
            writeln!(text)
        };
        write!(text, "run_time {} {}", self.lane_bytes, self.sources.count())?;
        match self.source_lanes.common_length() {
            Some(lanes) => write!(text, " {lanes}")?,
            None => self.source_lanes.lengths().try_for_each(|lanes| write!(text, " {lanes}"))?,
        }
        text.push('\n');
        for case in self.cases() {
            text.push_str("case");
            case.arguments.iter().try_for_each(|argument| write!(text, " {argument}"))?;
            text.push('\n');
            for gather in &case.gathers {
                if gather.is_nibbles {
                    line(text, "nibbles", &gather.table)?;
                    continue;
                }
                line(text, "table", &gather.table)?;
                line(text, "indices", &gather.indices)?;
            }
            case.masks.iter().try_for_each(|mask| line(text, "mask", mask))?;
        }
        Ok(())
    }

    /// A result register that no one source register satisfies in every case is some step's value,
    /// and so is each other that differs from it in some case. Gathers count only as not a source.
    pub(crate) fn least_ops(&self, converts: bool) -> usize {
        let (lanes, fixed) = (self.register_lanes(), self.source_lanes.total());
        let is_fixed = |lane: &Lane| lane.number() < fixed as i64;
        let holds = |register: usize, (at, lane): (usize, &Lane)| match *lane {
            Lane::Source(index) => {
                is_fixed(lane) && self.place(index as usize) == register * lanes + at
            }
            constant => constant == Lane::Any,
        };
        let (mut holders, mut first_lanes, mut all_differ) = (Vec::new(), Vec::new(), false);
        for case in self.cases() {
            if case.gathers.iter().any(|gather| gather.may_be_fixed(self.reach())) {
                return 0;
            }
            let registers = Vec::from_iter(case.masks.iter().flat_map(|mask| mask.chunks(lanes)));
            let all = 0..if converts { 0 } else { self.source_registers() };
            holders.resize(registers.len(), Vec::from_iter(all));
            for (holders, wanted) in holders.iter_mut().zip(&registers) {
                holders.retain(|&source| wanted.iter().enumerate().all(|it| holds(source, it)));
            }
            all_differ = matches!(&case.gathers[..], [only] if only.is_nibbles && HashSet::<&Lane>::from_iter(&only.table).len() == only.table.len());
            first_lanes = registers.iter().map(|wanted| wanted[0]).collect();
        }
        let computed = first_lanes.iter().zip(&holders).filter(|(_, holders)| holders.is_empty());
        let computed = computed.map(|(&lane, _)| lane);
        let distinct: HashSet<Lane> = computed
            .clone()
            .filter(|lane| *lane != Lane::Any && (all_differ || is_fixed(lane)))
            .collect();
        distinct.len().max(computed.count().min(1))
    }
}

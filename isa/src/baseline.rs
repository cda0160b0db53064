//! The program that a compiler falls back on, which answers are compared with.

use crate::{Byte, Circuit, Problem, Question};

impl Question {
    /// The baseline at the caller's element width, for the canonical problem. It may use
    /// instructions that the request leaves out.
    pub fn baseline(&self) -> Circuit {
        let lane_bytes = self.target().lane_bytes(self.element());
        self.problem().baseline(lane_bytes).expect("a mask moves whole lanes")
    }
}

impl Problem {
    /// The baseline with lanes of 1, 2, 4 or 8 bytes, or `None` if the map splits such lanes.
    pub fn baseline(&self, lane_bytes: usize) -> Option<Circuit> {
        match self.run_time() {
            Some(_) => self.run_time_baseline(),
            None => self.target().architecture().baseline(self, lane_bytes),
        }
    }

    /// The baseline with the widest lanes that the map does not split.
    pub fn widest_baseline(&self) -> Option<Circuit> {
        [8, 4, 2, 1].into_iter().find_map(|lane_bytes| self.baseline(lane_bytes))
    }

    /// The first source register that already holds these result bytes.
    pub fn alias(&self, bytes: &[Byte]) -> Option<usize> {
        let register = match bytes.iter().find(|&&byte| byte != Byte::Any) {
            Some(Byte::Source(index)) => *index as usize / bytes.len(),
            _ => 0,
        };
        let held = (register * bytes.len()..).map(|index| Byte::Source(index as u32));
        let agrees = |(&wanted, held)| wanted == Byte::Any || wanted == held;
        bytes.iter().zip(held).all(agrees).then_some(register)
    }
}

/// What a lane's first byte must hold, if the rest follow from it.
pub(crate) fn whole_lane(bytes: &[Byte]) -> Option<Byte> {
    let mut starts = bytes.iter().enumerate().filter_map(|(offset, &byte)| match byte {
        Byte::Source(index) if index as usize % bytes.len() != offset => Some(None),
        Byte::Source(index) => Some(Some(Byte::Source(index - offset as u32))),
        Byte::Zero => Some(Some(Byte::Zero)),
        Byte::Any => None,
    });
    let first = starts.next().unwrap_or(Some(Byte::Any));
    first.filter(|_| starts.all(|start| start == first))
}

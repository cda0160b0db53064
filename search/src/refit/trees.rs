//! Lists many of the shortest tree-shaped programs for one register, where a search wants just one.

use std::collections::HashMap;
use std::rc::Rc;

use lanewright_ir::{Byte, Circuit, Move, Op, Pick, Problem, Repertoire, Value};

use crate::cones::append;

const MAX_OPS: usize = 4;
/// How many moves may be undone for one register.
const UNDOS: usize = 100_000;
/// The most programs kept for an operand, and for a result.
const OPERAND_WAYS: usize = 6;
const RESULT_WAYS: usize = 96;

type Goal = Vec<Byte>;

pub(super) struct Trees<'a> {
    problem: &'a Problem,
    moves: Rc<[Move]>,
    repertoire: Repertoire,
    known: HashMap<(Goal, usize), Rc<[Circuit]>>,
    undos: usize,
}

impl<'a> Trees<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut repertoire = problem.repertoire();
        let lane_bytes =
            [8, 4, 2].into_iter().find(|&bytes| problem.baseline(bytes).is_some()).unwrap_or(1);
        // Halves of the widest lanes still help, as when two 32-bit moves make a 64-bit one.
        let moves = std::mem::take(&mut repertoire.moves)
            .into_iter()
            .filter(|known| keeps_lanes(known, lane_bytes.min(4)));
        Self { problem, moves: moves.collect(), repertoire, known: HashMap::new(), undos: 0 }
    }

    /// Programs of the fewest ops that it finds any for, up to `most_ops`.
    pub fn shortest(&mut self, goal: &[Byte], most_ops: usize) -> Vec<Circuit> {
        self.known.clear();
        self.undos = UNDOS;
        let mut levels = (0..=most_ops.min(MAX_OPS)).map(|ops| self.with_ops(goal, ops));
        spread(levels.find(|ways| !ways.is_empty()).unwrap_or_default(), RESULT_WAYS)
    }

    /// One select between two sources, or a source and zeros, if no byte has to move.
    pub fn select(&mut self, goal: &[Byte]) -> Option<Circuit> {
        let register = |byte: Byte| match byte {
            Byte::Source(index) => Some(index as usize / goal.len()),
            _ => None,
        };
        let first = goal.iter().copied().find_map(register);
        let [(a, from_a), (b, from_b)] = [true, false].map(|is_first| {
            let (mut part, mut mask) = (vec![Byte::Any; goal.len()], 0);
            for (at, &byte) in goal.iter().enumerate() {
                if byte != Byte::Any && (register(byte) == first) == is_first {
                    (part[at], mask) = (byte, mask | 1 << at);
                }
            }
            let ops = usize::from(
                part.contains(&Byte::Zero) && !part.iter().any(|&byte| register(byte).is_some()),
            );
            (self.with_ops(&part, ops).pop(), mask)
        });
        Some(apply(&self.repertoire.select(from_a, from_b)?, &[&a?, &b?]))
    }

    fn operand(&mut self, goal: &Goal, ops: usize) -> Rc<[Circuit]> {
        let key = (goal.clone(), ops);
        if let Some(ways) = self.known.get(&key) {
            return ways.clone();
        }
        let ways: Rc<[Circuit]> = spread(self.with_ops(goal, ops), OPERAND_WAYS).into();
        self.known.insert(key, ways.clone());
        ways
    }

    fn with_ops(&mut self, goal: &[Byte], ops: usize) -> Vec<Circuit> {
        if ops == 0 {
            let source = self.problem.alias(goal).map(Value::Input);
            return Vec::from_iter(
                source.map(|source| Circuit { nodes: Vec::new(), outputs: vec![source] }),
            );
        }
        if goal.iter().all(|byte| !matches!(byte, Byte::Source(_))) {
            return Vec::from_iter(
                self.repertoire.zero.as_ref().filter(|_| ops == 1).map(|zero| apply(zero, &[])),
            );
        }
        let mut ways = Vec::new();
        for known in self.moves.clone().iter().take(self.undos) {
            self.undos = self.undos.saturating_sub(1);
            // Both operands may be one value.
            if let Some([only, _]) = undo(known, goal, |_| 0).filter(|[only, _]| only != goal) {
                let operands = self.operand(&only, ops - 1);
                ways.extend(
                    operands.iter().map(|way| apply(&known.op, &vec![way; known.operands])),
                );
            }
            let is_needed = |goal: &Goal| goal.iter().any(|&byte| byte != Byte::Any);
            if let Some(goals) =
                undo(known, goal, usize::from).filter(|goals| goals.iter().all(is_needed))
            {
                self.extend_with_pairs(&mut ways, &known.op, &goals, ops - 1);
            }
        }
        ways
    }

    fn extend_with_pairs(
        &mut self,
        ways: &mut Vec<Circuit>,
        op: &Op,
        goals: &[Goal; 2],
        ops: usize,
    ) {
        for first_ops in 0..=ops {
            // The smaller operand is the quicker to rule out.
            if first_ops > ops - first_ops && self.operand(&goals[1], ops - first_ops).is_empty() {
                continue;
            }
            for first in self.operand(&goals[0], first_ops).iter() {
                let seconds = self.operand(&goals[1], ops - first_ops);
                ways.extend(seconds.iter().map(|second| apply(op, &[first, second])));
            }
        }
    }
}

fn keeps_lanes(known: &Move, lane_bytes: usize) -> bool {
    let follows = |start: Pick, offset: usize, pick: Pick| match start {
        Pick::Operand { operand, byte } => {
            usize::from(byte) % lane_bytes == 0
                && pick == Pick::Operand { operand, byte: byte + offset as u8 }
        }
        _ => pick == start,
    };
    known
        .picks
        .chunks(lane_bytes)
        .all(|lane| (0..).zip(lane).all(|(offset, &pick)| follows(lane[0], offset, pick)))
}

/// What the operands must hold for the move to give `goal`, with operand i as value `value_of(i)`.
fn undo(known: &Move, goal: &[Byte], value_of: impl Fn(u8) -> usize) -> Option<[Goal; 2]> {
    let mut goals = [(); 2].map(|()| vec![Byte::Any; goal.len()]);
    for (&wanted, &pick) in goal.iter().zip(&known.picks) {
        match (wanted, pick) {
            (Byte::Any, _) | (Byte::Zero, Pick::Constant(0)) => {}
            (_, Pick::Operand { operand, byte }) => {
                let before =
                    std::mem::replace(&mut goals[value_of(operand)][usize::from(byte)], wanted);
                if before != Byte::Any && before != wanted {
                    return None;
                }
            }
            _ => return None,
        }
    }
    Some(goals)
}

fn apply(op: &Op, operands: &[&Circuit]) -> Circuit {
    let mut whole = Circuit::default();
    let args: Vec<Value> =
        operands.iter().filter_map(|part| append(&mut whole, part, usize::MAX)).collect();
    let result = whole.push(op.clone(), args);
    whole.outputs.push(result);
    whole
}

/// At most `most` of them, evenly spaced, since neighbours are alike.
fn spread(ways: Vec<Circuit>, most: usize) -> Vec<Circuit> {
    let stride = ways.len().div_ceil(most).max(1);
    ways.into_iter().step_by(stride).collect()
}

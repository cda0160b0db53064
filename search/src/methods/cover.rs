//! Covers a goal greedily with values that take at most one instruction, joined by selects.
//!
//! Each such value is a piece. A cover is a program, so it both ranks a goal and completes it.

use lanewright_ir::{MAX_REGISTERS, Value};

use crate::model::content::{Goal, Label, bits};
use crate::model::machine::MoveId;
use crate::model::sequence::{Sequence, Step};
use crate::model::task::Context;
use crate::model::view::View;

/// The score of one instruction.
const OP_SCORE: u32 = 16;

/// The bytes of a goal that a value gives, and that value: a view's row on two sources, or zero.
type Piece = (u64, u32);
const ZERO_PIECE: u32 = u32::MAX;

fn tag(row: u32, sources: [usize; 2]) -> u32 {
    row << 8 | (sources[0] << 4 | sources[1]) as u32
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub ops: u32,
    /// False if the instruction set cannot join the pieces, and `ops` is only a guess.
    pub is_program: bool,
    /// Ranks by `ops`, and among equals by how much the first pieces cover.
    pub score: u32,
    /// The bytes that the first two pieces give.
    pub widest: [u64; 2],
}

pub(crate) struct Coverer<'a> {
    context: Context<'a>,
    view: &'a View,
    free_zero: bool,
    rows: Vec<Piece>,
    moved: Vec<Piece>,
    unmoved: Vec<Piece>,
    chosen: Vec<Piece>,
    pub work: u64,
}

impl<'a> Coverer<'a> {
    pub fn new(context: Context<'a>, view: &'a View, free_zero: bool) -> Self {
        let (moved, unmoved, chosen) = Default::default();
        let rows = vec![(0, 0); view.rows.len()];
        Self { context, view, free_zero, rows, moved, unmoved, chosen, work: 0 }
    }

    pub fn estimate(&mut self, goal: &Goal) -> Estimate {
        let left = self.choose(goal);
        let (view, can_select) = (self.view, self.context.machine.select_bytes.is_some());
        let (mut open, mut ops, mut tail) = (goal.cared, 0, 0);
        for &(mask, tag) in &self.chosen {
            open &= !mask;
            ops += 1 + u32::from(if tag == ZERO_PIECE { !self.free_zero } else { tag >> 8 != 0 });
            tail += open.count_ones();
        }
        let singles = left.count_ones().div_ceil(view.lane as u32);
        ops += singles * if view.has_inserts() { 1 } else { 2 };
        ops += u32::from(singles > 0 && left & goal.zeros(self.context.simd) != 0);
        tail += singles * singles.saturating_sub(1) / 2 * view.lane as u32;
        let ops = ops.saturating_sub(1);
        let places_singles = view.has_inserts() || view.places_any_lane;
        Estimate {
            ops,
            is_program: (left == 0 || places_singles) && (can_select || self.chosen.len() <= 1),
            score: OP_SCORE * ops + OP_SCORE * tail / goal.cared.count_ones().max(1),
            widest: [0, 1].map(|rank| self.chosen.get(rank).map_or(0, |piece| piece.0)),
        }
    }

    /// Adds the cover's steps to the sequence, and gives its value.
    pub fn build(&mut self, goal: &Goal, sequence: &mut Sequence) -> Option<Value> {
        let (left, Context { machine, .. }) = (self.choose(goal), self.context);
        let mut joined = None;
        let join = |sequence: &mut Sequence, joined: Option<Value>, mask: u64, value: Value| {
            match joined {
                None => Some(value),
                Some(so_far) => machine.select_bytes.map(|_| {
                    sequence.push(Step::Select(machine.whole_select_lanes(mask), [so_far, value]))
                }),
            }
        };
        for &(mask, tag) in &self.chosen {
            let sources = [tag >> 4, tag].map(|source| Value::Input(source as usize & 15));
            let value = match tag {
                ZERO_PIECE => sequence.push(Step::Zero),
                ..256 => sources[0],
                _ => sequence.push(Step::Move(self.view.moves[tag as usize >> 8], sources)),
            };
            joined = Some(join(sequence, joined, mask, value)?);
        }
        for to in bits(left).filter(|to| to.is_multiple_of(self.view.lane)) {
            let (source, from) = match goal.wanted.label(to) {
                Label::ZERO => (machine.has_zero.then(|| sequence.push(Step::Zero))?, 0),
                Label { from, at } => (Value::Input(from.into()), usize::from(at)),
            };
            joined = Some(match self.view.insert(to, from) {
                Some(id) => sequence.push(Step::Move(id, [joined.unwrap_or(source), source])),
                None => {
                    let keeps_lanes = |&id: &MoveId| machine.moves[id].keeps_lanes(self.view.lane);
                    let id = machine.routes(to, from).find(keeps_lanes)?;
                    let moved = self
                        .view
                        .places_any_lane
                        .then(|| sequence.push(Step::Move(id, [source; 2])))?;
                    join(sequence, joined, (u64::MAX >> (64 - self.view.lane)) << to, moved)?
                }
            });
        }
        joined.or(Some(Value::Input(0)))
    }

    /// Up to `count` of the widest pieces, and each that needs no move.
    pub fn pieces(&mut self, goal: &Goal, count: usize) -> Vec<(u64, MoveId)> {
        self.collect(goal);
        self.moved.sort_by_key(|piece| piece.0.count_zeros());
        let identity = self.context.machine.identity();
        let mut pieces: Vec<_> = self.unmoved.iter().map(|piece| (piece.0, identity)).collect();
        for &(mask, tag) in &self.moved {
            let is_new = pieces.iter().all(|&(wider, _)| mask & !wider != 0);
            if is_new && pieces.len() < self.unmoved.len() + count {
                pieces.push((mask, self.view.moves[tag as usize >> 8]));
            }
        }
        pieces
    }

    /// Pieces of at most this many bytes are no better than lanes placed one by one.
    fn least(&self) -> u32 {
        if self.view.has_inserts() || self.view.places_any_lane { self.view.lane as u32 } else { 0 }
    }

    /// Chooses the pieces, and gives the bytes that are left to place one lane at a time.
    fn choose(&mut self, goal: &Goal) -> u64 {
        let Context { machine, simd, .. } = self.context;
        let most = if machine.select_bytes.is_none() && self.view.has_inserts() { 1 } else { 64 };
        self.collect(goal);
        self.chosen.clear();
        let (mut open, mut twice) = (goal.cared, 0);
        while open != 0 && self.chosen.len() < most {
            let gain = |piece: &Piece| (piece.0 & open).count_ones();
            self.work += 25 + self.moved.len() as u64 * 3 / 2;
            let least = self.least();
            let moved = simd.widest(&mut self.moved, open, least);
            let unmoved =
                self.unmoved.iter().copied().filter(|piece| gain(piece) > 0).max_by_key(gain);
            // A piece that needs no move costs half as much, unless the other one would finish.
            let is_better = |unmoved: &Piece| match moved {
                _ if open & !unmoved.0 == 0 => true,
                Some(moved) if most == 1 => gain(unmoved) + least >= gain(&moved),
                Some(moved) => open & !moved.0 != 0 && 2 * gain(unmoved) >= gain(&moved),
                None => true,
            };
            let Some(piece) = unmoved.filter(is_better).or(moved) else { break };
            twice |= piece.0 & !open;
            open &= !piece.0;
            self.chosen.push(piece);
        }
        // Later pieces can make an early one needless.
        if let Some(needless) = self.chosen.iter().position(|piece| piece.0 & !twice == 0) {
            self.chosen.remove(needless);
        }
        open
    }

    fn collect(&mut self, goal: &Goal) {
        let Context { machine, simd, .. } = self.context;
        let sources = goal.sources();
        let mut from = [0; MAX_REGISTERS];
        bits(sources).for_each(|source| from[source] = simd.find(&goal.wanted.from, source as u8));
        let mut in_place = [0];
        simd.compare_rows(&self.view.rows[..1], &goal.wanted.at, &mut in_place);
        self.unmoved.clear();
        self.unmoved
            .extend(bits(sources).map(|source| (in_place[0] & from[source], tag(0, [source; 2]))));
        self.unmoved.extend(machine.has_zero.then(|| (goal.zeros(simd), ZERO_PIECE)));

        let least = self.least();
        let count =
            simd.matching_rows(&self.view.rows[1..], &goal.wanted.at, least, &mut self.rows);
        let any_source = sources.trailing_zeros() as usize % 64;
        self.moved.clear();
        if sources.count_ones() <= 1 {
            let rows = self.rows[..count].iter();
            self.moved.extend(rows.map(|&(mask, row)| (mask, tag(row + 1, [any_source; 2]))));
        } else {
            for &(mask, row) in &self.rows[..count] {
                let step = &machine.moves[self.view.moves[row as usize + 1]];
                let choices = step.takes.map(|taken| {
                    let gives =
                        |set, source| set | u64::from(from[source] & mask & taken != 0) << source;
                    bits(sources).fold(0, gives).max(u64::from(mask & taken == 0) << any_source)
                });
                for (a, b) in bits(choices[0]).flat_map(|a| bits(choices[1]).map(move |b| (a, b))) {
                    let given = step.takes[0] & from[a] | step.takes[1] & from[b] | step.zeros;
                    self.moved.push((mask & given, tag(row + 1, [a, b])));
                }
            }
            self.work += count as u64 * (8 + 3 * u64::from(sources.count_ones()));
        }
        if machine.select_bytes.is_some_and(|bytes| bytes > self.view.lane) {
            for (mask, _) in self.moved.iter_mut().chain(&mut self.unmoved) {
                *mask &= !machine.whole_select_lanes(goal.cared & !*mask);
            }
        }
        self.unmoved.retain(|piece| piece.0 != 0);
        self.work += 150 + self.view.rows.len() as u64 * 3 / 2 + self.moved.len() as u64;
    }
}

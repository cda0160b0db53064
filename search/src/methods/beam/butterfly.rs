//! Chooses the mask of `select(x, move(x))`, so that what is asked of `x` has wide pieces.

use crate::model::content::{Goal, bits};
use crate::model::moves::Move;
use crate::model::task::Context;
use crate::model::view::View;

/// How many of the widest pieces the mask is chosen for.
const ROUNDS: usize = 4;

pub(super) struct Butterflies<'a> {
    context: Context<'a>,
    view: &'a View,
    goal: &'a Goal,
    /// Where each row gives the goal, and where it gives the goal with the move undone.
    unmoved: Vec<u64>,
    moved: Vec<u64>,
    pub work: u64,
}

/// Which lanes of the goal come through the move, and which do not.
struct Sides<'a> {
    step: &'a Move,
    inverse: &'a [u8; 64],
    lane: usize,
    /// Bytes that, if moved, take the place in `x` that another byte needs to stay unmoved.
    displacing: u64,
    moved: u64,
    unmoved: u64,
}

impl Sides<'_> {
    fn lane_at(&self, byte: usize) -> u64 {
        (u64::MAX >> (64 - self.lane)) << byte
    }

    /// Moves a lane and all that it displaces, unless one of those is to stay.
    fn try_to_move(&mut self, mut byte: usize) {
        let mut chain = 0;
        while (self.moved | chain) >> byte & 1 == 0 {
            if self.unmoved >> byte & 1 == 1 {
                return;
            }
            chain |= self.lane_at(byte);
            if self.displacing >> byte & 1 == 1 {
                byte = self.step.index.0[byte].into();
            }
        }
        self.moved |= chain;
    }

    /// Keeps a lane in place, and all that would displace it.
    fn keep(&mut self, mut byte: usize) {
        while (self.moved | self.unmoved) >> byte & 1 == 0 {
            self.unmoved |= self.lane_at(byte);
            let taker = self.inverse[byte];
            if self.displacing.unbounded_shr(taker.into()) & 1 == 1 {
                byte = taker.into();
            }
        }
    }
}

impl<'a> Butterflies<'a> {
    pub fn new(context: Context<'a>, view: &'a View, goal: &'a Goal) -> Self {
        let mut unmoved = vec![0; view.rows.len()];
        context.simd.compare_rows(&view.rows, &goal.wanted.at, &mut unmoved);
        Self { context, view, goal, moved: unmoved.clone(), unmoved, work: 0 }
    }

    /// The bytes to take from the move, if some but not all of them.
    pub fn moved_bytes(&mut self, step: &Move) -> Option<u64> {
        let (Context { machine, simd, .. }, goal, lane) = (self.context, self.goal, self.view.lane);
        let inverse = step.joint_inverse.as_ref().filter(|_| machine.select_bytes <= Some(lane))?;
        let copied = step.takes[0] | step.takes[1];
        let agreeing = simd.permuted_same(&goal.wanted, &step.index, &goal.wanted);
        let displacing = goal.cared & simd.permuted_mask(goal.cared, &step.index) & !agreeing;
        let mut sides = Sides { step, inverse: &inverse.0, lane, displacing, moved: 0, unmoved: 0 };
        let lanes = |mask: u64| bits(mask).step_by(lane);
        lanes(goal.cared & !copied).for_each(|byte| sides.keep(byte));

        // With every lane on one cycle of the move, there is nothing to choose.
        sides.try_to_move(lanes(goal.cared & !sides.unmoved).next()?);
        self.work += 150;
        if std::mem::take(&mut sides.moved) == displacing
            && displacing.count_ones() as usize == machine.width
        {
            return None;
        }

        let undone = simd.permuted_goal(&goal.wanted, inverse);
        simd.compare_rows(&self.view.rows, &undone.wanted.at, &mut self.moved);
        let mut open = goal.cared;
        for _ in 0..ROUNDS {
            let may_stay = open & !sides.moved;
            let may_move = simd.permuted_mask(open & !sides.unmoved, inverse);
            let row = simd.widest_pair([&self.unmoved, &self.moved], [may_stay, may_move]);
            let (staying, moving) = (
                self.unmoved[row] & may_stay,
                simd.permuted_mask(self.moved[row] & may_move, &step.index),
            );
            lanes(staying).for_each(|byte| sides.keep(byte));
            lanes(moving & !staying).for_each(|byte| sides.try_to_move(byte));
            open &= !(staying | moving);
        }
        self.work += 400 + (1 + 2 * ROUNDS as u64) * self.view.rows.len() as u64;
        Some(sides.moved).filter(|&moved| moved != 0 && moved != goal.cared)
    }
}

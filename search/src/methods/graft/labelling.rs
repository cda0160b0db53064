//! A task in labels of a single plane, in which only the wanted source bytes have names.

use super::draft::Slot;
use crate::model::content::{Label, UNKNOWN, ZERO};
use crate::model::machine::MoveId;
use crate::model::simd::Bytes;
use crate::model::task::{Context, Task};
use crate::model::view::View;

pub(super) struct Labelling<'a> {
    pub context: Context<'a>,
    pub view: &'a View,
    /// Each result's labels, and the bytes that have one.
    pub results: Vec<(Bytes, u64)>,
    pub bytes_wanted: u32,
    /// The sources, then a register of zeros if one is of use.
    pub leaves: Vec<Bytes>,
    pub sources: usize,
    /// The leaves that take an instruction, one bit each.
    pub paid_leaves: u64,
    pub can_select: bool,
}

impl<'a> Labelling<'a> {
    /// `None` if the task wants more different bytes than there are names.
    pub fn new(context: Context<'a>, view: &'a View, task: &Task) -> Option<Self> {
        let (mut names, sources) = ((0..UNKNOWN).filter(|&name| name != ZERO), task.sources);
        let (mut results, mut leaves) = (Vec::new(), vec![Bytes([UNKNOWN; 64]); sources]);
        for goal in &task.goals {
            let mut wanted = goal.wanted.at;
            for (position, Label { from, at }) in
                goal.labels().filter(|&(_, label)| label != Label::ZERO)
            {
                let name = &mut leaves[usize::from(from)].0[usize::from(at)];
                if *name == UNKNOWN {
                    *name = names.next()?;
                }
                wanted.0[position] = *name;
            }
            results.push((wanted, goal.cared));
        }
        let bytes_wanted = task.goals.iter().map(|goal| goal.cared.count_ones()).sum();
        let has_zero = task.wants_zeros(context.simd) && context.machine.has_zero;
        leaves.extend(has_zero.then_some(Bytes([ZERO; 64])));
        let paid_leaves = u64::from(has_zero && !task.free_zero) << sources;
        let can_select = context.machine.select_bytes.is_some_and(|bytes| bytes <= view.lane);
        Some(Self {
            context,
            view,
            results,
            bytes_wanted,
            leaves,
            sources,
            paid_leaves,
            can_select,
        })
    }

    pub fn node_at(&self, slot: Slot) -> Option<usize> {
        usize::from(slot).checked_sub(self.leaves.len())
    }

    pub fn identity(&self) -> MoveId {
        self.context.machine.identity()
    }

    /// Those moves as a graft's.
    pub fn chain(&self, moves: impl IntoIterator<Item = MoveId>) -> [u16; 4] {
        let mut moves = moves.into_iter();
        std::array::from_fn(|_| moves.next().unwrap_or(self.identity()) as u16)
    }
}

//! An instruction set as tables, built once and shared by every search over it.

use std::any::Any;
use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::model::content::bits;
use crate::model::moves::Move;
use crate::model::view::View;

/// A move's place in [`Machine::moves`].
pub(crate) type MoveId = usize;

/// Lanes of 1, 2, 4, 8 and 16 bytes.
pub(crate) const LANE_SIZES: usize = 5;

pub(crate) struct Machine {
    /// Bytes in a register.
    pub width: usize,
    /// The repertoire's moves in its order, and then the identity.
    pub moves: Vec<Move>,
    /// The moves that no other makes needless, in order of preference.
    pub useful: Vec<MoveId>,
    /// The useful moves again, by falling [`Move::capacity`].
    pub by_capacity: Vec<MoveId>,
    /// The most different bytes that the result of a useful move holds, if it is not wide.
    pub narrow_capacity: u32,
    /// Finishers: moves that can write an accumulator, and so save a result its conversion. The
    /// identity is among them, and stands for that conversion.
    pub finishers: Vec<MoveId>,
    /// The narrowest lane that a select can take from either operand.
    pub select_bytes: Option<usize>,
    /// Whether one instruction makes a register of zeros.
    pub has_zero: bool,
    /// For each result byte and operand byte, the useful moves that copy one to the other.
    routes: Vec<Vec<u16>>,
    /// For each result byte, every move's index there.
    columns: Vec<Vec<u8>>,
    views: [[OnceLock<View>; 2]; LANE_SIZES],
    /// Tables that `methods` builds from the machine once. Their type is not known here.
    pub derived: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Machine {
    pub fn new(
        width: usize,
        mut moves: Vec<Move>,
        mut finishers: Vec<MoveId>,
        select_bytes: Option<usize>,
        has_zero: bool,
    ) -> Self {
        let useful = useful_moves(&moves, &Move::identity(width));
        finishers.push(moves.len());
        moves.push(Move::identity(width));
        let mut by_capacity = useful.clone();
        by_capacity.sort_by_key(|&id| Reverse(moves[id].capacity()));
        let mut routes = vec![Vec::new(); 64 * 64];
        for &id in &useful {
            for to in bits(moves[id].takes[0] | moves[id].takes[1]) {
                routes[to * 64 + usize::from(moves[id].index.0[to])].push(id as u16);
            }
        }
        let columns = (0..width).map(|to| moves.iter().map(|m| m.index.0[to]).collect()).collect();
        let narrow = useful.iter().map(|&id| &moves[id]).filter(|step| !step.is_wide(width));
        Self {
            narrow_capacity: narrow.map(Move::capacity).max().unwrap_or(0),
            width,
            moves,
            useful,
            by_capacity,
            finishers,
            select_bytes,
            has_zero,
            routes,
            columns,
            views: Default::default(),
            derived: OnceLock::new(),
        }
    }

    pub fn identity(&self) -> MoveId {
        self.moves.len() - 1
    }

    /// The moves that copy byte `from` of an operand to byte `to`.
    pub fn routes(&self, to: usize, from: usize) -> impl ExactSizeIterator<Item = MoveId> + '_ {
        self.routes[to * 64 + from].iter().map(|&id| id.into())
    }

    pub fn column(&self, to: usize) -> &[u8] {
        &self.columns[to]
    }

    /// Every byte of each select lane that the mask touches.
    #[inline]
    pub fn whole_select_lanes(&self, mut mask: u64) -> u64 {
        const LOWER_HALVES: [u64; 3] =
            [0x5555_5555_5555_5555, 0x3333_3333_3333_3333, 0x0f0f_0f0f_0f0f_0f0f];
        let doublings = self.select_bytes.unwrap_or(1).ilog2() as usize;
        for (level, lower) in LOWER_HALVES.into_iter().enumerate().take(doublings) {
            mask |= (mask & lower) << (1 << level) | (mask & !lower) >> (1 << level);
        }
        mask
    }

    /// The moves that keep lanes of that many bytes whole; all of them, or only the wide ones.
    pub fn view(&self, lane: usize, only_wide: bool) -> &View {
        self.views[lane.ilog2() as usize][usize::from(only_wide)]
            .get_or_init(|| View::new(self, lane, only_wide))
    }
}

/// Leaving out a move that another subsumes loses no program's length.
fn useful_moves(moves: &[Move], identity: &Move) -> Vec<MoveId> {
    let mut seen = FxHashSet::default();
    let is_new = |&id: &MoveId| seen.insert((moves[id].index, moves[id].takes));
    let distinct: Vec<MoveId> = (0..moves.len()).filter(is_new).collect();
    let is_needed = |&id: &MoveId| {
        let better =
            |other: &Move| other.defined() != moves[id].defined() && other.subsumes(&moves[id]);
        !identity.subsumes(&moves[id]) && !distinct.iter().any(|&other| better(&moves[other]))
    };
    distinct.iter().copied().filter(is_needed).collect()
}

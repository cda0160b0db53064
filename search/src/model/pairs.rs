//! The byte maps of two moves in a row, each reading one value.

use rustc_hash::FxHashSet;

use crate::model::machine::MoveId;
use crate::model::simd::Bytes;
use crate::model::task::Context;
use crate::model::view::View;

pub(crate) struct Pairs {
    /// The moves that the pairs are made of.
    pub parts: Vec<MoveId>,
    /// The first move and the second. No two pairs have one map, and no single move has any.
    pub moves: Vec<[MoveId; 2]>,
    pub rows: Vec<Bytes>,
}

impl Pairs {
    pub fn new(context: Context, view: &View) -> Self {
        let moves = &context.machine.moves;
        let is_part =
            |&id: &MoveId| moves[id].is_wide(context.machine.width) && !view.is_insert(id);
        let parts: Vec<MoveId> = view.moves[1..].iter().copied().filter(is_part).collect();
        let mut seen: FxHashSet<Bytes> = view.rows.iter().copied().collect();
        let pairs =
            parts.iter().flat_map(|&first| parts.iter().map(move |&second| [first, second]));
        let composed = pairs.map(|pair| {
            let [first, second] = pair.map(|id| &moves[id].index);
            (pair, context.simd.permute_planes(first, first, second, 0))
        });
        let (moves, rows) = composed.filter(|&(_, row)| seen.insert(row)).unzip();
        Self { parts, moves, rows }
    }
}

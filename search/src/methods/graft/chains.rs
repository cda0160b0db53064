//! Chains of three and four moves that get many bytes right, found from both ends.
//!
//! No part of such a chain need get any byte right, so a search that ranks drafts by their right
//! bytes would never build one.

use super::draft::{Draft, Graft, Slot};
use super::labelling::Labelling;
use super::shortlist::{Proposal, Shortlist};
use crate::model::machine::MoveId;
use crate::model::meter::Meter;

/// Endings that one thread takes at a time.
const CHUNK: usize = 128;

/// Proposes them as grafts on the empty draft, which must be the first.
pub(super) fn propose(
    labelling: &Labelling,
    empty: &Draft,
    shortlist: &mut Shortlist,
    room: usize,
    meter: &mut Meter,
) {
    let pairs = labelling.view.pairs(labelling.context);
    let singles: Vec<&[MoveId]> = pairs.parts.iter().map(std::slice::from_ref).collect();
    let doubles: Vec<&[MoveId]> = pairs.moves.iter().map(|pair| pair.as_slice()).collect();
    for endings in [singles, doubles] {
        let work =
            (endings.len() * labelling.results.len() * labelling.sources * (200 + pairs.rows.len())
                / 2) as u64;
        if work > meter.left() {
            return;
        }
        meter.charge(work);
        let chunks: Vec<_> = endings.chunks(CHUNK).collect();
        for round in chunks.chunks(8).take_while(|_| !meter.is_stopped()) {
            let scan = |endings: &&[&[MoveId]]| {
                let mut branch = shortlist.branch(room);
                for result in 0..labelling.results.len() {
                    let elsewhere = empty.bytes_met() - empty.met[result].count_ones();
                    endings.iter().for_each(|ending| {
                        scan_beginnings(labelling, result, elsewhere, ending, &mut branch)
                    });
                }
                branch.trimmed()
            };
            labelling
                .context
                .map(round, scan)
                .into_iter()
                .for_each(|branch| shortlist.merge(branch));
        }
    }
}

/// `elsewhere` counts the bytes that are right in the other results.
fn scan_beginnings(
    labelling: &Labelling,
    result: usize,
    elsewhere: u32,
    ending: &[MoveId],
    shortlist: &mut Shortlist,
) {
    let (machine, simd, pairs) = (
        labelling.context.machine,
        labelling.context.simd,
        labelling.view.pairs(labelling.context),
    );
    let undo = |(labels, at), &id: &MoveId| {
        let [(first, first_at), (second, second_at)] =
            [0, 1].map(|side| machine.moves[id].pull(simd, &labels, at, side));
        (simd.blend_planes(&second, &first, first_at), first_at | second_at)
    };
    let (labels, at) = ending.iter().rev().fold(labelling.results[result], undo);
    let (ops, mut found) = (2 + ending.len() as u32, Vec::new());
    for (source, value) in labelling.leaves[..labelling.sources].iter().enumerate() {
        simd.granting_rows(
            value,
            &pairs.rows,
            &[labels],
            at,
            shortlist.floor(ops).saturating_sub(elsewhere),
            &mut found,
        );
        for &(mask, row) in &found {
            let met = elsewhere + mask.count_ones();
            shortlist.offer(ops, met, || {
                let moves =
                    labelling.chain(pairs.moves[row as usize].iter().chain(ending).copied());
                let graft =
                    Graft { edges: 1 << result, kept: None, moves, args: [source as Slot; 2] };
                Proposal { parent: 0, graft, met }
            });
        }
    }
}

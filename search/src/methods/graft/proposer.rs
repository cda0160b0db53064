//! Finds the grafts that would put most bytes of a draft right.

use super::draft::{Draft, Graft, Slot, edge};
use super::labelling::Labelling;
use super::shortlist::{Proposal, Shortlist};
use super::wishes::Wishes;
use crate::model::content::bits;
use crate::model::simd::{Bytes, Tally};

/// Edges that carry one value, and could be given another.
struct Site {
    edges: u64,
    held: Slot,
    /// The site is one of two edges that bring a node the same value. No select is tried on it,
    /// since one on both edges does more.
    is_half: bool,
}

/// Its buffers are reused from one draft to the next.
pub(super) struct Proposer<'a> {
    labelling: &'a Labelling<'a>,
    values: Vec<Bytes>,
    /// Each of the view's moves on each value.
    moved: Vec<Bytes>,
    /// For each slot, itself and all that it is made from.
    ancestors: Vec<u64>,
    on_edges: Vec<Wishes>,
    united: Wishes,
    tally: Tally,
    found: Vec<(u64, u32)>,
    pub work: u64,
}

impl<'a> Proposer<'a> {
    pub fn new(labelling: &'a Labelling<'a>) -> Self {
        let (values, moved, ancestors, on_edges, found) = Default::default();
        let (united, tally) = (Wishes::NONE, Tally::new(&labelling.view.seconds));
        Self { labelling, values, moved, ancestors, on_edges, united, tally, found, work: 0 }
    }

    /// With `tries_pairs`, it tries two moves in a row as well.
    pub fn survey(
        &mut self,
        draft: &Draft,
        parent: u32,
        tries_pairs: bool,
        shortlist: &mut Shortlist,
    ) {
        self.evaluate(draft);
        let (labelling, simd) = (self.labelling, self.labelling.context.simd);
        let mut visit = |proposer: &mut Self, site: Site| {
            proposer.try_site(draft, parent, &site, tries_pairs, shortlist)
        };
        let mut readers = [0u64; 64];
        for (result, (wanted, cared)) in labelling.results.iter().enumerate() {
            let (wishes, held) = (&mut self.on_edges[result], draft.outputs[result]);
            wishes.clear();
            wishes.need(simd, wanted, draft.met[result]);
            wishes.wish(simd, wanted, *cared);
            readers[usize::from(held)] |= 1 << result;
            self.unite(1 << result);
            visit(self, Site { edges: 1 << result, held, is_half: false });
        }
        for (index, node) in draft.nodes.iter().enumerate().rev() {
            let slot = labelling.leaves.len() + index;
            let edges = readers[slot];
            self.unite(edges);
            let is_one_reader = edges.count_ones() == 1
                || edges >> edge(0, 0) != 0 && edges.ilog2() / 2 == edges.trailing_zeros() / 2;
            if !is_one_reader {
                visit(self, Site { edges, held: slot as Slot, is_half: false });
            }
            for side in 0..2 {
                self.on_edges[edge(index, side)].pull(labelling.context, node, side, &self.united);
                readers[usize::from(node.args[side])] |= 1 << edge(index, side);
            }
            let is_twice = node.args[0] == node.args[1];
            let is_unary = node
                .step
                .is_some_and(|id| !labelling.context.machine.moves[usize::from(id)].is_binary());
            let own = [(!is_unary, 1, 0), (!is_unary, 2, 1), (is_twice, 3, 0)];
            for (_, sides, side) in own.into_iter().filter(|&(is_site, ..)| is_site) {
                let edges = sides << edge(index, 0);
                self.unite(edges);
                visit(self, Site { edges, held: node.args[side], is_half: is_twice && sides != 3 });
            }
        }
    }

    fn unite(&mut self, edges: u64) {
        self.united
            .unite(self.labelling.context.simd, bits(edges).map(|edge| &self.on_edges[edge]));
    }

    fn evaluate(&mut self, draft: &Draft) {
        let (labelling, rows) = (self.labelling, &self.labelling.view.rows);
        draft.values(labelling, &mut self.values);
        let stride = self.tally.stride();
        let ready = (self.moved.len() / stride).min(labelling.leaves.len());
        self.moved.resize(self.moved.len().max(self.values.len() * stride), Bytes([0; 64]));
        for (value, moved) in self.values.iter().zip(self.moved.chunks_mut(stride)).skip(ready) {
            labelling.context.simd.permute_by_rows(value, rows, moved);
        }
        self.ancestors.clear();
        self.ancestors.extend((0..labelling.leaves.len()).map(|slot| 1 << slot));
        for node in &draft.nodes {
            let [a, b] = node.args.map(|arg| self.ancestors[usize::from(arg)]);
            self.ancestors.push(a | b | 1 << self.ancestors.len());
        }
        self.on_edges.resize(self.on_edges.len().max(edge(draft.nodes.len(), 0)), Wishes::NONE);
        self.work += 200 + draft.nodes.len() as u64 * (200 + rows.len() as u64 / 2);
    }

    /// The slots that are still read once the site's edges are cut.
    fn live_without(&self, draft: &Draft, site: &Site) -> u64 {
        let outputs =
            (0..self.labelling.results.len()).filter(|result| site.edges >> result & 1 == 0);
        let mut live = outputs.fold(0, |live, result| live | 1 << draft.outputs[result]);
        for (index, node) in draft.nodes.iter().enumerate().rev() {
            if live >> (self.labelling.leaves.len() + index) & 1 == 1 {
                for side in (0..2).filter(|&side| site.edges >> edge(index, side) & 1 == 0) {
                    live |= 1 << node.args[side];
                }
            }
        }
        live
    }

    fn try_site(
        &mut self,
        draft: &Draft,
        parent: u32,
        site: &Site,
        tries_pairs: bool,
        shortlist: &mut Shortlist,
    ) {
        let (labelling, wishes) = (self.labelling, &self.united);
        let (view, simd, leaves) = (labelling.view, labelling.context.simd, labelling.leaves.len());
        if wishes.open() == 0 {
            return;
        }
        let readers =
            bits(site.edges >> edge(0, 0)).fold(0, |set, edge| set | 1 << (leaves + edge / 2));
        let earlier = (0..self.values.len()).filter(|&slot| self.ancestors[slot] & readers == 0);
        let allowed = earlier.fold(0u64, |set, slot| set | 1 << slot);
        let (live, paid) =
            (self.live_without(draft, site), u64::MAX << leaves | labelling.paid_leaves);
        let (met, needed) = (draft.bytes_met(), wishes.needed.count_ones());
        let may_select = labelling.can_select && needed > 0 && !site.is_half;
        let ops_with = |slots: &[Slot]| {
            (slots.iter().fold(live, |live, &slot| live | self.ancestors[usize::from(slot)]) & paid)
                .count_ones()
        };
        // A new value must hold more right bytes than this: in place of the old, and selected with
        // it.
        let least = |shortlist: &Shortlist, moves: u32| {
            let gain = |ops| shortlist.floor(ops).saturating_sub(met);
            [
                needed + gain(ops_with(&[]) + moves),
                if may_select { gain(ops_with(&[site.held]) + moves + 1) } else { 64 },
            ]
        };
        let propose = |shortlist: &mut Shortlist,
                       selects: bool,
                       moves: &[usize],
                       args: [Slot; 2],
                       held: u32| {
            let kept = selects.then_some(site.held);
            let ops = ops_with(&[args[0], args[1], kept.unwrap_or(args[0])])
                + moves.len() as u32
                + u32::from(selects);
            let met = met + held - if selects { 0 } else { needed };
            let graft = || Graft {
                edges: site.edges,
                kept,
                moves: labelling.chain(moves.iter().copied()),
                args,
            };
            shortlist.offer(ops, met, || Proposal { parent, graft: graft(), met });
        };

        simd.tally_rows(&self.moved, allowed, wishes.planes(), wishes.needed, &mut self.tally);
        let scanned = u64::from(allowed.count_ones()) * (1 + wishes.planes().len() as u64);
        self.work += 120 + (4 + scanned) * view.rows.len() as u64 / 4 + 10 * scanned;
        for selects in [false, true].into_iter().take(1 + usize::from(may_select)) {
            let (args, held) = self.tally.row(selects, 0);
            if held > least(shortlist, 0)[usize::from(selects)] {
                propose(shortlist, selects, &[], args, held);
            }
            simd.rows_above(
                &self.tally,
                selects,
                least(shortlist, 1)[usize::from(selects)],
                &mut self.found,
            );
            self.work += 10 * self.found.len() as u64;
            for &(_, row) in self.found.iter().filter(|&&(_, row)| row != 0) {
                let (args, held) = self.tally.row(selects, row as usize);
                propose(shortlist, selects, &[view.moves[row as usize]], args, held);
            }
        }

        let bars = least(shortlist, 2);
        let is_reachable =
            bars[0] < needed + wishes.open().count_ones() || bars[1] < wishes.open().count_ones();
        if tries_pairs && is_reachable {
            let pairs = view.pairs(labelling.context);
            for slot in bits(allowed) {
                let bars = least(shortlist, 2);
                let fewest = (bars[0] - needed).min(bars[1]);
                simd.granting_rows(
                    &self.values[slot],
                    &pairs.rows,
                    wishes.planes(),
                    wishes.open(),
                    fewest,
                    &mut self.found,
                );
                self.work += pairs.rows.len() as u64 / 2 + 10 * self.found.len() as u64;
                for &(mask, row) in &self.found {
                    let counts = [mask.count_ones(), (mask & !wishes.needed).count_ones()];
                    for kind in (0..2).filter(|&kind| counts[kind] > bars[kind]) {
                        propose(
                            shortlist,
                            kind == 1,
                            &pairs.moves[row as usize],
                            [slot as Slot; 2],
                            counts[kind],
                        );
                    }
                }
            }
        }
    }
}

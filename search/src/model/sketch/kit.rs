//! A repertoire's templates as shapes, built once for each lane size and kept with its tables.

use std::cmp::Reverse;
use std::sync::OnceLock;

use lanewright_ir::{Objective, Repertoire, Rule, Template};

use super::shape::Shape;

/// Which shapes a walk tries. The fewer they are, the longer the sketches that it can afford.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tier {
    /// Those of the next tier whose constants choose where lanes come from.
    Flexible,
    /// Those of the next that only move lanes, and read at most two registers.
    Plain,
    /// Those that no other subsumes. Any program can be written with them, at the same length.
    Essential,
    /// Every one, the cheapest by that objective first.
    Priced(Objective),
}

struct View {
    shapes: Vec<Shape>,
    essential: OnceLock<Vec<usize>>,
}

/// For lanes of 1, 2, 4, 8 and 16 bytes.
#[derive(Default)]
pub(crate) struct Kit([OnceLock<View>; 5]);

/// A guess at what an instruction adds to a program's cost, by which walks order and prune.
pub(super) fn price(template: &Template, tier: Tier) -> u32 {
    let constants = (template.table_bytes + 10 * usize::from(template.merges)) as u32;
    match tier {
        Tier::Priced(Objective::Throughput) => 100 * template.weight + 100 + constants,
        Tier::Priced(Objective::Bytes | Objective::InlineCycles) => {
            1000 * (5 + constants) + template.weight
        }
        Tier::Priced(Objective::Ops) => 1_000_000 + 100 * template.weight + constants,
        Tier::Flexible | Tier::Plain | Tier::Essential => 0,
    }
}

impl Kit {
    pub(super) fn shapes(&self, repertoire: &Repertoire, size: usize, tier: Tier) -> Vec<&Shape> {
        let lanes = repertoire.register_bytes / size;
        let View { shapes, essential } = self.0[size.ilog2() as usize].get_or_init(|| {
            let shape = |(index, template)| Shape::new(index, template, size, lanes);
            View {
                shapes: repertoire.templates.iter().enumerate().filter_map(shape).collect(),
                essential: OnceLock::new(),
            }
        });
        if let Tier::Priced(_) = tier {
            let mut all = Vec::from_iter(shapes);
            all.sort_by_cached_key(|shape| price(&repertoire.templates[shape.template], tier));
            return all;
        }
        let is_plain = |shape: &Shape| {
            shape.rule == Rule::Always && !shape.merges() && !shape.makes_zeros(lanes)
        };
        let belongs = |shape: &&Shape| match tier {
            Tier::Flexible => is_plain(shape) && shape.is_flexible(),
            Tier::Plain => is_plain(shape),
            Tier::Essential | Tier::Priced(_) => true,
        };
        essential
            .get_or_init(|| unsubsumed(shapes, lanes))
            .iter()
            .map(|&at| &shapes[at])
            .filter(belongs)
            .collect()
    }
}

/// In the repertoire's order of preference.
fn unsubsumed(shapes: &[Shape], lanes: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..shapes.len());
    order.sort_by_cached_key(|&at| Reverse((shapes[at].freedom(), shapes[at].fields.len())));
    let mut kept: Vec<usize> = Vec::new();
    for at in order {
        if !kept.iter().any(|&other| shapes[other].subsumes(&shapes[at], lanes)) {
            kept.push(at);
        }
    }
    kept.sort_unstable();
    kept
}

//! Ways to find short sequences. None of them proves anything by failing.

pub(crate) mod algebra;
pub(crate) mod beam;
pub(crate) mod bit_moves;
pub(crate) mod cover;
pub(crate) mod graft;
pub(crate) mod incumbent;
pub(crate) mod midpoints;
pub(crate) mod network;
pub(crate) mod parts;
pub(crate) mod peephole;
pub(crate) mod perfect_shuffles;
pub(crate) mod portfolio;

pub(crate) mod resubstitution;
pub(crate) mod sketching;
pub(crate) mod widening;

use std::sync::OnceLock;

use crate::model::machine::Machine;
use bit_moves::BitMoves;
use network::Skeletons;

/// The tables that methods keep with a machine.
#[derive(Default)]
struct Derived {
    bit_moves: OnceLock<BitMoves>,
    skeletons: Skeletons,
}

impl Machine {
    fn derived(&self) -> &Derived {
        let derived = self.derived.get_or_init(|| Box::<Derived>::default());
        derived.downcast_ref().expect("nothing else is kept with a machine")
    }

    fn bit_moves(&self) -> &BitMoves {
        self.derived().bit_moves.get_or_init(|| BitMoves::new(self))
    }
}

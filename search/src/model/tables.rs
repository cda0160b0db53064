//! The repertoire and the machine of an instruction set, built when first needed and kept for the
//! process.

use crate::model::sketch::Kit;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use lanewright_ir::{Carrier, InstructionSet, Repertoire};
use rustc_hash::FxHashMap;

use crate::model::machine::Machine;
use crate::model::moves::Move;

/// Callers can name any number of instruction sets, and each set's tables take a few megabytes.
const MOST_SETS: usize = 16;

type Known = FxHashMap<(InstructionSet, Carrier), Arc<Tables>>;
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

pub(crate) struct Tables {
    /// Its moves are numbered as the machine's are.
    pub repertoire: Repertoire,
    machine: OnceLock<Machine>,
    pub kit: Kit,
    /// The tables of the same set with more of its templates' instances as moves.
    pub enlarged: OnceLock<Box<Self>>,
}

impl Tables {
    pub fn new(repertoire: Repertoire) -> Self {
        Self {
            repertoire,
            machine: OnceLock::new(),
            kit: Kit::default(),
            enlarged: OnceLock::new(),
        }
    }

    /// The tables for sources on that carrier.
    pub fn of(
        set: &InstructionSet,
        carrier: Carrier,
        repertoire: impl FnOnce() -> Repertoire,
    ) -> Arc<Self> {
        let known = || KNOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let key = (set.clone(), carrier);
        let cached = known().get(&key).cloned();
        cached.unwrap_or_else(|| {
            let tables = Self::new(repertoire());
            let mut known = known();
            if known.len() >= MOST_SETS {
                known.retain(|(set, _), _| set.left_out().next().is_none());
            }
            known.entry(key).or_insert(Arc::new(tables)).clone()
        })
    }

    pub fn machine(&self) -> &Machine {
        self.machine.get_or_init(|| self.build())
    }

    fn build(&self) -> Machine {
        let Repertoire { register_bytes, moves, select_bytes, zero, .. } = &self.repertoire;
        let finishers =
            (0..moves.len()).filter(|&id| moves[id].into_accumulator.is_some()).collect();
        let moves = moves.iter().map(|step| Move::new(&step.picks));
        Machine::new(*register_bytes, moves.collect(), finishers, *select_bytes, zero.is_some())
    }
}

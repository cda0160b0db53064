//! Programs for targets with table lookups, where one instruction does any map of a few registers.

use lanewright_ir::{Circuit, Repertoire, Value};

use crate::bounds::exhaustion::{Verdict, exhaust};
use crate::frame::Frame;
use crate::lowering::Lowering;
use crate::model::content::{Goal, Label, bits};
use crate::model::meter::Meter;
use crate::model::task::{Context, Task};

/// The index that gives zero, or keeps a byte.
const OUTSIDE: u8 = 255;

/// The most values that one instruction reads.
pub(crate) fn fan_in(repertoire: &Repertoire) -> u32 {
    repertoire.lookup_registers.max(repertoire.merging_lookup_registers + 1).max(2) as u32
}

pub(crate) fn are_available(repertoire: &Repertoire) -> bool {
    repertoire.lookup_registers + repertoire.merging_lookup_registers > 0
}

/// Makes each result by lookups, unless it takes at most `plain_ops` instructions without them.
pub(crate) fn circuit(
    context: Context,
    frame: &Frame,
    repertoire: &Repertoire,
    plain_ops: u32,
    meter: &mut Meter,
) -> Option<Circuit> {
    let mut lowering = Lowering::new(frame, repertoire, context.machine);
    let mut values = Vec::new();
    for goal in &frame.task.goals {
        let join =
            |joined: Goal, other: &Goal| joined.merged(context.simd, other).unwrap_or(joined);
        let goal = frame.task.goals.iter().fold(*goal, join);
        let alone = Task::new(frame.task.sources, vec![goal]);
        let plain = (1..=plain_ops).find_map(|ops| match exhaust(context, &alone, ops, 1, meter) {
            Verdict::Found(sequences) => sequences.into_iter().next(),
            _ => None,
        });
        values.push(match plain {
            Some(sequence) => lowering.add_sequence(&sequence, &alone)?[0],
            None => Chain { frame, repertoire, goal: &goal, lowering: &mut lowering }.build()?,
        });
    }
    lowering.finish(values)
}

struct Chain<'a, 'b> {
    frame: &'a Frame<'a>,
    repertoire: &'a Repertoire,
    goal: &'a Goal,
    lowering: &'a mut Lowering<'b>,
}

impl Chain<'_, '_> {
    /// One lookup on as many sources as it takes, then more that merge the other sources in.
    fn build(&mut self) -> Option<Value> {
        let Repertoire { lookup_registers, merging_lookup_registers, .. } = *self.repertoire;
        let sources: Vec<usize> = bits(self.goal.sources()).collect();
        let (first, rest) = sources.split_at(lookup_registers.min(sources.len()));
        let mut value = match first {
            [] => self.lowering.add(self.repertoire.zero.clone()?, &[])?,
            _ => self.lookup(None, first)?,
        };
        if merging_lookup_registers > 0 {
            return rest
                .chunks(merging_lookup_registers)
                .try_fold(value, |kept, tables| self.lookup(Some(kept), tables));
        }
        for tables in rest.chunks(lookup_registers) {
            let theirs =
                self.goal.labels().filter(|(_, label)| tables.contains(&label.from.into()));
            let taken = theirs.fold(0, |mask, (position, _)| mask | 1 << position);
            let args = [value, self.lookup(None, tables)?];
            value = self
                .lowering
                .add(self.repertoire.select(self.goal.cared & !taken, taken)?, &args)?;
        }
        Some(value)
    }

    fn lookup(&mut self, kept: Option<Value>, tables: &[usize]) -> Option<Value> {
        let width = self.repertoire.register_bytes;
        let mut indices = vec![None; width];
        for (position, Label { from, at }) in self.goal.labels() {
            let table = tables.iter().position(|&source| source == usize::from(from));
            indices[position] = Some(table.map_or(OUTSIDE, |table| (table * width) as u8 + at));
        }
        let op =
            self.frame.problem.instructions().lookup(tables.len(), kept.is_some(), &indices)?;
        let tables = tables.iter().map(|&source| self.lowering.source(source));
        let args = kept.map(Some).into_iter().chain(tables).collect::<Option<Vec<_>>>()?;
        self.lowering.add(op, &args)
    }
}

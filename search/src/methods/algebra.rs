//! Shortest paths among layouts that permute and complement index bits: transposes, interleaves,
//! reversals, bit reversals and tilings, over any number of registers.
//!
//! A layout says what each bit of a byte's place in its register is. Bits of the source index that
//! it does not name choose the register, and renaming registers is free.

use std::collections::BTreeMap;

use lanewright_ir::Value;
use rustc_hash::FxHashMap;

use crate::methods::bit_moves::{Bit, BitMove, MOST_BITS, fit};
use crate::model::content::{Label, bits};
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};

/// Keeps each direction's memory near 100 MB.
const MOST_LAYOUTS: usize = 1_700_000;

/// Its last entry is a spare, for the bit that chooses between two registers.
type Layout = [Bit; 7];

/// One move on every register, with the bits that come into them and go out.
#[derive(Clone, Copy)]
struct Edge {
    step: u8,
    incoming: Bit,
    outgoing: Bit,
}

#[derive(Default)]
struct Side {
    /// The cost of each layout, and its neighbour on the way back to the start.
    reached: FxHashMap<Layout, (u32, Option<(Layout, Edge)>)>,
    frontier: BTreeMap<u32, Vec<Layout>>,
}

impl Side {
    fn from(start: Layout) -> Self {
        let reached = [(start, (0, None))].into_iter().collect();
        Self { reached, frontier: [(0, vec![start])].into() }
    }

    fn way_back(&self, mut layout: Layout) -> Vec<Edge> {
        let mut edges = Vec::new();
        while let Some((previous, edge)) = self.reached[&layout].1 {
            edges.push(edge);
            layout = previous;
        }
        edges
    }
}

struct Layouts<'a> {
    moves: Vec<&'a BitMove>,
    register_bits: usize,
    /// The bits of the source index that differ among the wanted bytes.
    varying: u64,
}

/// Looks for a sequence of fewer than `to_beat` steps, if the task is such a layout.
pub(crate) fn search(
    context: Context,
    task: &Task,
    to_beat: u32,
    meter: &mut Meter,
) -> Option<Sequence> {
    let width = context.machine.width;
    let index = |label: Label| usize::from(label.from) * width + usize::from(label.at);
    let mut pairs = Vec::new();
    for (register, goal) in task.goals.iter().enumerate() {
        let copied = goal.labels().filter(|&(_, label)| label != Label::ZERO);
        pairs.extend(copied.map(|(to, label)| (register * width + to, index(label))));
    }
    meter.charge(20 * pairs.len() as u64);
    let map = fit(&pairs)?;
    let (table, lane) = (context.machine.bit_moves(), task.lane_bytes(width));
    let layouts = Layouts {
        moves: table.moves.iter().filter(|step| step.keeps_lanes(lane.min(2))).collect(),
        register_bits: table.register_bits,
        varying: map.iter().filter_map(|bit| bit.source()).fold(0, |set, bit| set | 1 << bit),
    };
    let start = layouts.layout(|bit| match layouts.varying >> bit & 1 {
        1 => Bit::copy_of(bit, false),
        _ => Bit::constant(pairs[0].1 >> bit & 1 == 1),
    });
    let path = layouts.shortest_path(start, layouts.layout(|bit| map[bit]), to_beat, meter)?;
    let mut sequence = Sequence::default();
    let mut registers = vec![Value::Input(0); 1 << MOST_BITS];
    let mut outside = layouts.outside(&start) as usize;
    pairs.iter().for_each(|&(_, from)| registers[from & outside] = Value::Input(from / width));
    path.iter().for_each(|edge| layouts.emit(edge, &mut outside, &mut registers, &mut sequence));
    sequence.outputs = vec![Value::Input(0); task.goals.len()];
    pairs.iter().for_each(|&(to, from)| sequence.outputs[to / width] = registers[from & outside]);
    sequence.with_zeros(context, task)
}

impl Layouts<'_> {
    fn layout(&self, bit: impl Fn(usize) -> Bit) -> Layout {
        std::array::from_fn(
            |index| if index < self.register_bits { bit(index) } else { Bit::default() },
        )
    }

    /// The bits that choose the register.
    fn outside(&self, layout: &Layout) -> u64 {
        let inside = layout[..self.register_bits].iter().filter_map(|bit| bit.source());
        inside.fold(self.varying, |set, bit| set & !(1 << bit))
    }

    /// Visits each layout one move after this one, or before it, with that move's cost.
    fn neighbours(&self, layout: &Layout, forward: bool, mut visit: impl FnMut(Layout, Edge, u32)) {
        let (spare, outside) = (self.register_bits, self.outside(layout));
        let choosers =
            bits(outside).map(|bit| Bit::copy_of(bit, false)).chain([Bit::constant(false)]);
        let choosers = choosers.flat_map(|bit| [bit, bit.flipped_if(true)]);
        for (number, step) in self.moves.iter().enumerate() {
            for chooser in choosers.clone().take(if step.is_exchange() { usize::MAX } else { 1 }) {
                let (mut known, mut other) = (*layout, Layout::default());
                known[spare] = chooser;
                for (to, bit) in step.map.iter().enumerate().take(spare + 1) {
                    match (bit.source(), forward) {
                        (Some(from), true) => other[to] = known[from].flipped_if(bit.is_flipped()),
                        (Some(from), false) => other[from] = known[to].flipped_if(bit.is_flipped()),
                        (None, _) => {}
                    }
                }
                let far_chooser = std::mem::take(&mut other[spare]);
                let (incoming, outgoing) =
                    if forward { (chooser, far_chooser) } else { (far_chooser, chooser) };
                let registers =
                    1 << if forward { self.outside(&other) } else { outside }.count_ones();
                visit(
                    other,
                    Edge { step: number as u8, incoming, outgoing },
                    registers * step.ops_per_register(),
                );
            }
        }
    }

    /// Dijkstra's search from both ends.
    fn shortest_path(
        &self,
        start: Layout,
        end: Layout,
        to_beat: u32,
        meter: &mut Meter,
    ) -> Option<Vec<Edge>> {
        let mut sides = [Side::from(start), Side::from(end)];
        let (mut best, mut meeting) = if start == end { (0, Some(start)) } else { (to_beat, None) };
        'search: while let [Some(ahead), Some(behind)] =
            sides.each_ref().map(|side| side.frontier.first_key_value())
        {
            if ahead.0 + behind.0 >= best {
                break;
            }
            let (forward, floors) = (ahead.1.len() <= behind.1.len(), [*ahead.0, *behind.0]);
            let [ahead, behind] = &mut sides;
            let (near, far, floor) =
                if forward { (ahead, behind, floors[1]) } else { (behind, ahead, floors[0]) };
            let (cost, layouts) = near.frontier.pop_first()?;
            for layout in layouts {
                if meter.is_out() || near.reached.len() > MOST_LAYOUTS {
                    break 'search;
                }
                if near.reached[&layout].0 < cost {
                    continue;
                }
                self.neighbours(&layout, forward, |next, edge, ops| {
                    meter.charge(60);
                    let (total, rest) = (cost + ops, far.reached.get(&next).map(|found| found.0));
                    let is_known = || near.reached.get(&next).is_some_and(|known| known.0 <= total);
                    if total + rest.map_or(floor, |rest| rest.min(floor)) >= best || is_known() {
                        return;
                    }
                    near.reached.insert(next, (total, Some((layout, edge))));
                    near.frontier.entry(total).or_default().push(next);
                    if let Some(rest) = rest.filter(|rest| total + rest < best) {
                        (best, meeting) = (total + rest, Some(next));
                    }
                });
            }
        }
        let mut path = sides[0].way_back(meeting?);
        path.reverse();
        path.extend(sides[1].way_back(meeting?));
        Some(path)
    }

    /// `registers` is indexed by the source index's bits in `outside`.
    fn emit(
        &self,
        edge: &Edge,
        outside: &mut usize,
        registers: &mut Vec<Value>,
        sequence: &mut Sequence,
    ) {
        let step = self.moves[usize::from(edge.step)];
        let chooser =
            |bit: Bit| bit.source().filter(|_| step.is_exchange()).map_or(0, |source| 1 << source);
        let choose = |bit: Bit, side: usize| chooser(bit) * (side ^ usize::from(bit.is_flipped()));
        let (others, mut next) = (*outside & !chooser(edge.incoming), registers.clone());
        for key in (0..=others).filter(|key| key & !others == 0) {
            let operands = [0, 1].map(|side| registers[key | choose(edge.incoming, side)]);
            for (side, value) in sequence.splice(&step.sequence, &operands).into_iter().enumerate()
            {
                let is_empty =
                    chooser(edge.outgoing) == 0 && side != usize::from(edge.outgoing.is_flipped());
                if !(step.is_exchange() && is_empty) {
                    next[key | choose(edge.outgoing, side)] = value;
                }
            }
        }
        (*outside, *registers) = (others | chooser(edge.outgoing), next);
    }
}

//! Beneš networks, which bound the length of any map, and shorter ones where a map happens to fit.

mod routing;
mod skeleton;
mod wiring;

use std::cmp::Reverse;

use lanewright_ir::Value;

use crate::methods::incumbent::Incumbent;
use crate::model::content::Label;
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};
use routing::Token;
use skeleton::{Shape, Skeleton};
use wiring::Wiring;

pub(crate) use skeleton::Skeletons;

/// A network seldom beats a sequence this short, so its skeletons need not be found.
const SHORTEST: u32 = 11;

struct Network<'a> {
    context: Context<'a>,
    task: &'a Task,
    shape: Shape,
    /// For each lane to copy, the index of its first byte in the sources and in the results.
    lanes: Vec<[usize; 2]>,
    has_repeats: bool,
}

pub(crate) fn search(context: Context, incumbent: &mut Incumbent, meter: &mut Meter) {
    let Some(mut network) = Network::new(context, incumbent.task, meter.left())
        .filter(|_| incumbent.to_beat > SHORTEST)
    else {
        return;
    };
    let mut skeletons = Skeletons::of(context.machine, network.shape);
    if skeletons.is_empty() && network.shape.registers == 1 {
        // Two half-empty registers have directions that one register lacks.
        network.shape.registers = 2;
        skeletons = Skeletons::of(context.machine, network.shape);
    }
    let Some(sure) = skeletons.iter().min_by_key(|skeleton| skeleton.network_ops(1)) else {
        return;
    };
    incumbent.offer(network.sequence(sure, 1, meter), meter);

    // Longer cores save stages but fit fewer maps, so each success leads on to a harder try.
    let cores = |skeleton| (1..=sure.basis.len()).map(move |core| (skeleton, core));
    let mut tries: Vec<(&Skeleton, usize)> = skeletons.iter().flat_map(cores).collect();
    tries.sort_by_cached_key(|&(skeleton, core)| (core, Reverse(skeleton.network_ops(core))));
    let registers = incumbent.task.goals.len().max(incumbent.task.sources) as u32;
    let mut dearest = sure.network_ops(1);
    for (skeleton, core) in tries {
        let ops = skeleton.network_ops(core);
        if meter.is_out() {
            return;
        }
        if ops < dearest
            && ops * registers < incumbent.to_beat
            && let Some(sequence) = network.sequence(skeleton, core, meter)
        {
            incumbent.offer(Some(sequence), meter);
            dearest = ops;
        }
    }
}

impl<'a> Network<'a> {
    fn new(context: Context<'a>, task: &'a Task, allowance: u64) -> Option<Self> {
        let width = context.machine.width;
        let lane = task.lane_bytes(width);
        context.machine.select_bytes.filter(|&bytes| bytes <= lane)?;
        let mut lanes = Vec::new();
        for (register, goal) in task.goals.iter().enumerate() {
            for (to, label) in
                goal.labels().step_by(lane).filter(|&(_, label)| label != Label::ZERO)
            {
                lanes.push([
                    usize::from(label.from) * width + usize::from(label.at),
                    register * width + to,
                ]);
            }
        }
        lanes.sort_unstable();
        let has_repeats = lanes.windows(2).any(|pair| pair[0][0] == pair[1][0]);
        let registers = task.sources.max(task.goals.len()).next_power_of_two();
        let variety = match allowance {
            ..10_000_000 => 12,
            10_000_000..500_000_000 => 400,
            _ => 3_000 / registers,
        };
        Some(Self { context, task, shape: Shape { lane, registers, variety }, lanes, has_repeats })
    }

    /// Routes the map through the skeleton, with that many stages passed only once.
    fn sequence(&self, skeleton: &Skeleton, core: usize, meter: &mut Meter) -> Option<Sequence> {
        let (machine, stages) = (self.context.machine, skeleton.basis.len());
        let mut indices = vec![0];
        for direction in &skeleton.basis {
            indices.extend_from_within(..);
            let half = indices.len() / 2;
            indices[half..].iter_mut().for_each(|index| *index ^= direction);
        }
        let mut coordinates = vec![0; self.shape.registers * machine.width];
        indices.iter().enumerate().for_each(|(place, &index)| coordinates[index] = place as u16);
        meter.charge(300 + 8 * indices.len() as u64);

        let token = |(number, &[from, to]): (usize, &[usize; 2])| Token {
            number: number as u16,
            from: coordinates[from],
            to: coordinates[to],
            via: 0,
        };
        let mut tokens: Vec<Token> = self.lanes.iter().enumerate().map(token).collect();
        let copies = self.has_repeats.then(|| routing::copy_pass(&mut tokens));
        if !routing::route(&mut tokens, 0, stages - core, stages, meter) {
            return None;
        }
        let registers =
            (0..self.shape.registers).map(|register| Value::Input(register % self.task.sources));
        let places = self.lanes.iter().map(|&[from, _]| (from, coordinates[from]));
        let mut wiring =
            Wiring::new(machine, self.shape.lane, registers.collect(), places.collect());
        if let Some(copies) = copies {
            wiring.pass(skeleton, &copies, stages - 1, false);
        }
        wiring.pass(skeleton, &tokens, stages - core, true);
        let mut sequence = wiring.finish();
        sequence.outputs.truncate(self.task.goals.len());
        sequence.with_zeros(self.context, self.task)
    }
}

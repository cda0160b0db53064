//! Strides that are not powers of two, as repeated perfect shuffles.
//!
//! A perfect shuffle interleaves the two halves of N lanes, which doubles each index modulo N - 1.
//! Some count of those, or of their inverse, multiplies it by 3, by 5, or by a transpose's row
//! length.

use lanewright_ir::Value;

use crate::methods::portfolio::solve_part;
use crate::model::content::{Goal, Label};
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::task::{Context, Task};

const MOST_REPEATS: usize = 12;

/// For each lane of the result, the lane that it takes.
type Order = Vec<usize>;

fn then(first: &Order, second: &Order) -> Order {
    second.iter().map(|&lane| first[lane]).collect()
}

/// The split into evens and odds, and its inverse, the perfect shuffle.
fn perfect_shuffles(lanes: usize) -> [Order; 2] {
    let unshuffle: Order = (0..lanes).step_by(2).chain((1..lanes).step_by(2)).collect();
    let mut inverse: Order = (0..lanes).collect();
    inverse.sort_by_key(|&lane| unshuffle[lane]);
    [unshuffle, inverse]
}

/// The registers that the shuffles start from, and which of their results each goal is.
pub(crate) struct Wiring {
    pub inputs: Vec<Value>,
    pub outputs: Vec<usize>,
}

struct Lanes<'a> {
    task: &'a Task,
    width: usize,
    lane: usize,
}

pub(crate) fn search(
    context: Context,
    task: &Task,
    to_beat: u32,
    meter: &mut Meter,
) -> Option<Sequence> {
    if context.within_perfect_shuffle {
        return None;
    }
    let (context, width) =
        (Context { within_perfect_shuffle: true, ..context }, context.machine.width);
    let lanes = Lanes { task, width, lane: task.lane_bytes(width) };
    let (shuffle, count, Wiring { inputs, outputs }) = lanes.find_repeats(to_beat, meter)?;
    let share = meter.left() / 2;
    let mut solve = |order: &Order| {
        meter.lend(share, |meter| solve_part(context, &lanes.task_of(order), meter))
    };
    let once = solve(&shuffle)?;
    let twice =
        solve(&then(&shuffle, &shuffle)).filter(|twice| twice.steps.len() < 2 * once.steps.len());
    let doubles = twice.iter().flat_map(|twice| std::iter::repeat_n(twice, count / 2));
    let singles = std::iter::repeat_n(&once, if twice.is_some() { count % 2 } else { count });
    let mut sequence = Sequence::default();
    sequence.outputs =
        doubles.chain(singles).fold(inputs, |registers, step| sequence.splice(step, &registers));
    sequence.outputs = outputs.iter().map(|&register| sequence.outputs[register]).collect();
    sequence.with_zeros(context, task)
}

/// A perfect shuffle that solves the task when it is repeated: its own task, how often it runs, and
/// the registers that it starts from.
pub(crate) fn repeats(
    task: &Task,
    width: usize,
    meter: &mut Meter,
) -> Option<(Task, usize, Wiring)> {
    let lanes = Lanes { task, width, lane: task.lane_bytes(width) };
    let (shuffle, count, inputs) = lanes.find_repeats(u32::MAX, meter)?;
    Some((lanes.task_of(&shuffle), count, inputs))
}

impl Lanes<'_> {
    /// The shuffle that solves the task in fewest repeats, their count, and the registers that it
    /// starts from.
    fn find_repeats(&self, to_beat: u32, meter: &mut Meter) -> Option<(Order, usize, Wiring)> {
        let (goals, per_register) = (&self.task.goals, self.width / self.lane);
        let last = goals.last()?.cared.checked_ilog2()? as usize / self.lane;
        let wanted = (goals.len() - 1) * per_register + last + 1;
        let whole = goals.len().max(self.task.sources) * per_register;
        // A result that is one part of a split has a whole number of such parts beside it.
        let sizes = (wanted..=whole).step_by(wanted).take(8).chain([whole]);
        let mut fits = Vec::new();
        for shuffle in sizes.filter(|lanes| !lanes.is_power_of_two()).flat_map(perfect_shuffles) {
            let mut order = shuffle.clone();
            for count in 2..=MOST_REPEATS.min(to_beat as usize / goals.len()) {
                meter.charge(50 + 2 * order.len() as u64);
                order = then(&order, &shuffle);
                if let Some(inputs) = self.inputs_for(&order) {
                    fits.push((shuffle, count, inputs));
                    break;
                }
            }
        }
        fits.into_iter()
            .min_by_key(|(shuffle, count, _)| count * shuffle.len().div_ceil(per_register))
    }

    /// The sources, laid out so that this order of their lanes meets the task.
    fn inputs_for(&self, order: &Order) -> Option<Wiring> {
        let (mut inputs, mut outputs) =
            (vec![None; (order.len() * self.lane).div_ceil(self.width)], Vec::new());
        for goal in &self.task.goals {
            let fit = |register: usize| {
                let mut inputs = inputs.clone();
                for (to, label) in
                    goal.labels().step_by(self.lane).filter(|&(_, label)| label != Label::ZERO)
                {
                    let from = order.get((register * self.width + to) / self.lane)? * self.lane;
                    let source = *inputs[from / self.width].get_or_insert(label.from);
                    (label == Label { from: source, at: (from % self.width) as u8 })
                        .then_some(())?;
                }
                Some((register, inputs))
            };
            // A task may want only some parts of a split.
            let register;
            (register, inputs) =
                (outputs.last().map_or(0, |last| last + 1)..inputs.len()).find_map(fit)?;
            outputs.push(register);
        }
        Some(Wiring {
            inputs: inputs
                .into_iter()
                .map(|source| Value::Input(source.unwrap_or(0).into()))
                .collect(),
            outputs,
        })
    }

    fn task_of(&self, order: &Order) -> Task {
        let label =
            |byte: usize| Label { from: (byte / self.width) as u8, at: (byte % self.width) as u8 };
        let goal = |lanes: &[usize]| -> Goal {
            lanes
                .iter()
                .flat_map(|lane| lane * self.lane..(lane + 1) * self.lane)
                .map(label)
                .enumerate()
                .collect()
        };
        let goals: Vec<Goal> = order.chunks(self.width / self.lane).map(goal).collect();
        Task::new(goals.len(), goals)
    }
}

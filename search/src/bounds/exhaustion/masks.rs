//! Chooses the masks of a sequence's selects, given everything else.

use lanewright_ir::Value;

use crate::model::content::{Label, ZERO};
use crate::model::machine::Machine;
use crate::model::meter::Meter;
use crate::model::sequence::{Sequence, Step};
use crate::model::task::Task;

/// For each step, the bytes that must come from its first operand, and from its second.
type Choices = Vec<[u64; 2]>;

/// One way for a byte to reach its place: a step, a select lane and an operand for each select.
type Route = Vec<(usize, u64, usize)>;

/// Sets the masks so that the ordered sequence meets the task, if any do and the meter lasts.
pub(super) fn solve(
    machine: &Machine,
    task: &Task,
    sequence: &mut Sequence,
    meter: &mut Meter,
) -> bool {
    let mut needs = Vec::new();
    for (&output, goal) in sequence.outputs.iter().zip(&task.goals) {
        for (position, label) in goal.labels() {
            let mut routes = Vec::new();
            Tracer { machine, sequence, label }.trace(
                output,
                position,
                &mut Vec::new(),
                &mut routes,
            );
            meter.charge(100);
            if routes.is_empty() {
                return false;
            }
            needs.push(routes);
        }
    }
    let Some(choices) = choose(needs.iter().collect(), vec![[0; 2]; sequence.steps.len()], meter)
    else {
        return false;
    };
    for (step, [_, second]) in sequence.steps.iter_mut().zip(choices) {
        if let Step::Select(mask, _) = step {
            *mask = second;
        }
    }
    true
}

struct Tracer<'a> {
    machine: &'a Machine,
    sequence: &'a Sequence,
    label: Label,
}

impl Tracer<'_> {
    fn trace(&self, value: Value, position: usize, route: &mut Route, routes: &mut Vec<Route>) {
        let held = match value {
            Value::Input(source) => Label { from: source as u8, at: position as u8 },
            Value::Node(node) => match self.sequence.steps[node] {
                Step::Zero => Label::ZERO,
                Step::Same(value) => return self.trace(value, position, route, routes),
                Step::Move(id, args) => {
                    let step = &self.machine.moves[id];
                    match step.index.0[position] {
                        special @ ZERO.. => Label { from: special, at: special },
                        read => {
                            let operand = args[(step.takes[1] >> position & 1) as usize];
                            return self.trace(operand, read.into(), route, routes);
                        }
                    }
                }
                Step::Select(_, args) => {
                    for (operand, arg) in args.into_iter().enumerate() {
                        route.push((node, self.machine.whole_select_lanes(1 << position), operand));
                        self.trace(arg, position, route, routes);
                        route.pop();
                    }
                    return;
                }
            },
        };
        if held == self.label {
            routes.push(route.clone());
        }
    }
}

fn is_open(route: &Route, choices: &Choices) -> bool {
    route.iter().all(|&(node, lane, operand)| choices[node][1 - operand] & lane == 0)
}

fn take(route: &Route, choices: &mut Choices) {
    route.iter().for_each(|&(node, lane, operand)| choices[node][operand] |= lane);
}

/// Takes every forced route, then branches on a byte that has a choice.
fn choose(mut needs: Vec<&Vec<Route>>, mut choices: Choices, meter: &mut Meter) -> Option<Choices> {
    loop {
        meter.charge(50 + 20 * needs.len() as u64);
        let (before, mut blocked) = (needs.len(), false);
        needs.retain(|routes| {
            let mut open = routes.iter().filter(|route| is_open(route, &choices));
            match (open.next(), open.next()) {
                (None, _) => blocked = true,
                (Some(only), None) => take(only, &mut choices),
                _ => return true,
            }
            false
        });
        if blocked || meter.is_out() {
            return None;
        }
        if needs.len() == before {
            break;
        }
    }
    // Staying near the choices made so far meets a contradiction before unrelated bytes branch.
    let touches = |routes: &&Vec<Route>| {
        routes
            .iter()
            .flatten()
            .any(|&(node, lane, _)| (choices[node][0] | choices[node][1]) & lane != 0)
    };
    if needs.is_empty() {
        return Some(choices);
    }
    let routes = needs.swap_remove(needs.iter().position(touches).unwrap_or(0));
    routes.iter().filter(|route| is_open(route, &choices)).find_map(|route| {
        let mut tried = choices.clone();
        take(route, &mut tried);
        choose(needs.clone(), tried, meter)
    })
}

//! Finds the constants of a sketch, by routing each wanted lane back to an input that holds it and
//! backtracking over the fields that the routes share.

use lanewright_ir::{Circuit, Instance, Moves, Pick, Repertoire, Rule, Value};

use super::puzzle::{Code, Puzzle, Wish, ZERO};
use super::shape::{KEPT, Lookup, SLOTS, Shape, first, reach_of, run_of};
use super::walk::LONGEST;
use crate::model::content::bits;

/// A step of a sketch. Values are numbered with the inputs first.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub shape: &'a Shape,
    pub args: [u8; SLOTS],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Open,
    Clear,
    Move { operand: u8, distance: i8 },
}

/// What is settled of one node.
#[derive(Clone, Copy)]
struct State {
    /// The lanes that something needs, and what each must hold.
    needed: u64,
    codes: [Code; 64],
    choices: [Choice; 64],
    /// The lanes that its write mask must write, and those that it must not.
    written: u64,
    kept: u64,
}

const BLANK: State =
    State { needed: 0, codes: [ZERO; 64], choices: [Choice::Open; 64], written: 0, kept: 0 };

#[derive(Clone, Copy)]
struct Demand {
    node: usize,
    at: usize,
    code: Code,
}

pub(super) enum Routed {
    Yes,
    No,
    Undecided,
}

pub(super) struct Router<'a> {
    puzzle: &'a Puzzle,
    pub nodes: Vec<Node<'a>>,
    /// The node that is each goal.
    pub outputs: Vec<usize>,
    /// Those that have failed most lately come first, so that the next sketch fails soon.
    wishes: Vec<Wish>,
    states: [State; LONGEST],
    agenda: Vec<Demand>,
    deepest: usize,
    pub steps: u64,
    limit: u64,
}

impl<'a> Router<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        let (nodes, outputs, agenda) = Default::default();
        Self {
            puzzle,
            nodes,
            outputs,
            wishes: puzzle.wishes.clone(),
            states: [BLANK; LONGEST],
            agenda,
            deepest: 0,
            steps: 0,
            limit: 0,
        }
    }

    /// Tries a few times, for at most `patience` steps in all. After `Yes`, call [`circuit`](Self::circuit).
    pub fn route(&mut self, patience: u64) -> Routed {
        self.steps = 0;
        for share in [64, 16, 4, 1] {
            (self.deepest, self.limit) =
                (0, self.steps + patience / share + 4 * self.wishes.len() as u64);
            if self.advance(0) {
                return Routed::Yes;
            }
            self.wishes[..=self.deepest].rotate_right(1);
            if self.steps <= self.limit {
                return Routed::No;
            }
        }
        Routed::Undecided
    }

    /// Meets the agenda, and then the wishes from `next` on. It leaves no trace if it fails.
    fn advance(&mut self, next: usize) -> bool {
        self.steps += 1;
        if self.steps > self.limit {
            return false;
        }
        if let Some(demand) = self.agenda.pop() {
            let is_met = self.hold(demand, next);
            self.agenda.extend((!is_met).then_some(demand));
            return is_met;
        }
        let Some(&Wish { goal, at, code }) = self.wishes.get(next) else { return true };
        self.deepest = self.deepest.max(next);
        self.hold(Demand { node: self.outputs[usize::from(goal)], at: at.into(), code }, next + 1)
    }

    fn hold(&mut self, demand: Demand, next: usize) -> bool {
        let Demand { node, at, code } = demand;
        let state = &mut self.states[node];
        if state.needed >> at & 1 == 1 {
            return state.codes[at] == code && self.advance(next);
        }
        (state.needed, state.codes[at]) = (state.needed | 1 << at, code);
        let is_met = self.pass_mask(demand, next);
        self.states[node].needed &= !(u64::from(!is_met) << at);
        is_met
    }

    fn pass_mask(&mut self, demand: Demand, next: usize) -> bool {
        let Demand { node, at, code } = demand;
        let Node { shape, args } = self.nodes[node];
        if at >= shape.width {
            return code == ZERO && self.advance(next);
        }
        let Some(lanes) = shape.mask_lanes else { return self.pass_field(demand, next) };
        let (lane, State { written, kept, .. }) =
            (run_of(at / lanes * lanes, lanes), &self.states[node]);
        let (written, kept) = (*written, *kept);
        // A lane that the mask alone can settle needs nothing of any field.
        let is_free = lanes == 1
            && if shape.merges() { self.is_settled(args[KEPT], at, code) } else { code == ZERO };
        let is_own = shape.field_of[at].is_some_and(|it| {
            shape.fields[usize::from(it)].bytes == lane && shape.fields[usize::from(it)].clears
        });
        if kept & lane == 0 && (!is_free || is_own && code == ZERO) {
            self.states[node].written = written | lane;
            if self.pass_field(demand, next) {
                return true;
            }
            self.states[node].written = written;
            if is_free {
                return false;
            }
        }
        if written & lane != 0 {
            return false;
        }
        self.states[node].kept = kept | lane;
        let is_met = if shape.merges() {
            self.require(&[(args[KEPT], at, code)], next)
        } else {
            code == ZERO && self.advance(next)
        };
        if !is_met {
            self.states[node].kept = kept;
        }
        is_met
    }

    fn pass_field(&mut self, demand: Demand, next: usize) -> bool {
        let Demand { node, at, code } = demand;
        let Node { shape, args } = self.nodes[node];
        let Some(number) = shape.field_of[at].map(usize::from) else { return false };
        if self.states[node].choices[number] != Choice::Open {
            return self.follow(demand, self.states[node].choices[number], next);
        }
        let field = &shape.fields[number];
        let try_choice = |this: &mut Self, choice| {
            this.states[node].choices[number] = choice;
            let is_met = this.follow(demand, choice, next);
            if !is_met {
                this.states[node].choices[number] = Choice::Open;
            }
            is_met
        };
        let take = |operand: usize, from: usize| Choice::Move {
            operand: operand as u8,
            distance: from as i8 - at as i8,
        };
        let is_alone = field.bytes == 1 << at && shape.rule == Rule::Always;
        if code == ZERO && field.clears {
            let is_met = try_choice(self, Choice::Clear);
            if is_met || is_alone {
                return is_met;
            }
        }
        let places = [0, 1].map(|operand| match reach_of(field, operand, at) {
            0 => 0,
            reach => reach & self.possible(args[operand], code),
        });
        let choices = |places: [u64; 2]| {
            (0..2).flat_map(move |operand| bits(places[operand]).map(move |from| (operand, from)))
        };
        // A field with one lane loses nothing by taking it from where it is sure to be.
        if is_alone
            && let Some((operand, from)) =
                choices(places).find(|&(operand, from)| self.is_settled(args[operand], from, code))
        {
            return try_choice(self, take(operand, from));
        }
        let distinct = [0, 1].map(|operand| {
            if places[operand] == 0 {
                0
            } else {
                places[operand] & self.distinct_places(node, args[operand])
            }
        });
        choices(distinct).any(|(operand, from)| try_choice(self, take(operand, from)))
    }

    fn follow(&mut self, Demand { node, at, code }: Demand, choice: Choice, next: usize) -> bool {
        let Choice::Move { operand, distance } = choice else {
            return code == ZERO && self.advance(next);
        };
        let Node { shape, args } = self.nodes[node];
        let (value, from) = (args[usize::from(operand)], at.wrapping_add_signed(distance.into()));
        let moved = (value, from, code);
        let zero_in = |wide: usize, offset: usize| (value, from / wide * wide + offset, ZERO);
        match shape.rule {
            Rule::Always | Rule::SignShift(_) => self.require(&[moved], next),
            Rule::Disjoint => {
                let other = args[1 - usize::from(operand)];
                self.require(&[moved, (other, from, ZERO)], next)
                    || operand == 0
                        && code != ZERO
                        && self.require(&[moved, (other, from, code)], next)
            }
            Rule::SignedPack(wide)
                if self
                    .node(value)
                    .is_some_and(|it| self.nodes[it].shape.rule == Rule::SignShift(wide)) =>
            {
                self.require(&[moved], next)
            }
            Rule::SignedPack(wide) => self.require(
                &[
                    moved,
                    zero_in(wide, wide / 2 - 1),
                    zero_in(wide, wide / 2),
                    zero_in(wide, wide - 1),
                ],
                next,
            ),
            Rule::Pack(wide) => {
                self.require(&[moved, zero_in(wide, wide / 2), zero_in(wide, wide - 1)], next)
            }
        }
    }

    /// Goes on, if those values can hold those codes in those lanes.
    fn require(&mut self, all: &[(u8, usize, Code)], next: usize) -> bool {
        let before = self.agenda.len();
        let is_met = all.iter().rev().all(|&(value, at, code)| match self.node(value) {
            Some(node) => {
                self.agenda.push(Demand { node, at, code });
                true
            }
            None => self.is_settled(value, at, code),
        }) && self.advance(next);
        self.agenda.truncate(before);
        is_met
    }

    fn node(&self, value: u8) -> Option<usize> {
        usize::from(value).checked_sub(self.puzzle.inputs)
    }

    /// Whether the choices so far already put the code there.
    fn is_settled(&self, value: u8, at: usize, code: Code) -> bool {
        let Some(node) = self.node(value) else {
            return self.puzzle.places[usize::from(code)][usize::from(value)] >> at & 1 == 1;
        };
        let (state, Node { shape, args }) = (&self.states[node], self.nodes[node]);
        if state.needed >> at & 1 == 1 {
            return state.codes[at] == code;
        }
        let is_written = shape.rule == Rule::Always
            && (shape.mask_lanes.is_none() || state.written >> at & 1 == 1);
        match shape.field_of[at]
            .filter(|_| is_written)
            .map(|number| state.choices[usize::from(number)])
        {
            Some(Choice::Move { operand, distance }) => self.is_settled(
                args[usize::from(operand)],
                at.wrapping_add_signed(distance.into()),
                code,
            ),
            Some(Choice::Clear) => code == ZERO,
            Some(Choice::Open) | None => false,
        }
    }

    /// The lanes of a value that could hold the code, were nothing else wanted.
    fn possible(&mut self, value: u8, code: Code) -> u64 {
        let Some(node) = self.node(value) else {
            return self.puzzle.places[usize::from(code)][usize::from(value)];
        };
        let Node { shape, args } = self.nodes[node];
        let mut lanes = if code == ZERO { shape.zeros } else { 0 };
        for &slot in &shape.slots {
            let places = self.possible(args[slot], code);
            self.steps += u64::from(places.count_ones() / 8);
            lanes = bits(places).fold(lanes, |lanes, from| lanes | shape.to[slot][from]);
        }
        lanes
    }

    /// Where one lookup alone reads another, the units of a block that nothing needs yet are all
    /// alike, so only the first is worth trying.
    fn distinct_places(&self, reader: usize, value: u8) -> u64 {
        let Some(node) = self.node(value) else { return u64::MAX };
        let (outer, inner) = (self.nodes[reader].shape, self.nodes[node].shape);
        let Some((a, b)) = outer.lookup.zip(inner.lookup) else { return u64::MAX };
        let Lookup { unit, block } =
            Lookup { unit: a.unit.max(b.unit), block: a.block.min(b.block) };
        let reads = |(at, other): (usize, &Node)| {
            other
                .shape
                .slots
                .iter()
                .any(|&slot| other.args[slot] == value && (at != reader || slot == KEPT))
        };
        if inner.merges()
            || inner.mask_lanes.is_some_and(|lanes| lanes > unit)
            || unit >= block
            || self.outputs.contains(&node)
            || self.nodes.iter().enumerate().any(reads)
        {
            return u64::MAX;
        }
        let needed = bits(self.states[node].needed)
            .fold(0, |units, at| units | run_of(at / unit * unit, unit));
        let first_free = |start: usize| run_of(first(run_of(start, block) & !needed), unit);
        (0..64).step_by(block).fold(needed, |places, start| places | first_free(start))
    }

    /// The routed sketch with its constants. It leaves the router ready for another.
    pub fn circuit(&mut self, repertoire: &Repertoire) -> Option<Circuit> {
        let (states, size) =
            (std::mem::replace(&mut self.states, [BLANK; LONGEST]), self.puzzle.size);
        let (set, mut circuit) = (&repertoire.instructions, Circuit::default());
        for (Node { shape, args }, state) in self.nodes.iter().zip(&states) {
            let pick = |byte: usize| {
                let field = shape.field_of[byte / size]
                    .filter(|_| (state.needed & !state.kept) >> (byte / size) & 1 == 1);
                match field.map_or(Choice::Open, |number| state.choices[usize::from(number)]) {
                    Choice::Open => Pick::Unknown,
                    Choice::Clear => Pick::Constant(0),
                    Choice::Move { operand, distance } => Pick::Operand {
                        operand,
                        byte: (byte as isize + isize::from(distance) * size as isize) as u8,
                    },
                }
            };
            let instance = Instance {
                template: repertoire.templates[shape.template].id,
                picks: (0..repertoire.register_bytes).map(pick).collect(),
                kept: bits(state.kept).fold(0, |bytes, lane| bytes | run_of(lane * size, size)),
            };
            let value = |&slot: &usize| {
                self.node(args[slot]).map_or(Value::Input(args[slot].into()), Value::Node)
            };
            let mut operands = Vec::from_iter(shape.slots.iter().map(value));
            operands.rotate_right(shape.merges().into());
            circuit
                .push(set.target().interface::<dyn Moves>().instantiate(set, &instance)?, operands);
        }
        circuit.outputs = self.outputs.iter().copied().map(Value::Node).collect();
        Some(circuit)
    }
}

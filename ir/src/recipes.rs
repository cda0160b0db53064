//! Builds a circuit for run-time shapes, from the sources outward.
//!
//! Each run-time operation is a short fixed recipe of its target, which needs its operand laid out
//! in whole registers. Laying it out is an ordinary problem, a *stage*, and so is arranging the
//! results at the end. The caller solves those.

use std::collections::HashMap;

use crate::shape::{Origination, RunTime, Shape};
use crate::{
    Amount, Carrier, Circuit, InstructionSet, Lane, Limits, MAX_REGISTERS, Node, Op, Problem,
    Question, RunTimeShapes, SharedSteps, Spans, Value,
};

/// A rotation of the widest operand slides over twice its registers.
const MAX_WINDOW_REGISTERS: usize = 2 * MAX_REGISTERS;

/// A family's fixed sequences for run-time operations. Each gives `None` if it cannot reach so far.
pub trait Recipes: Sync {
    /// Whether a window's cost depends on where in a register its lowest position lies.
    fn minds_alignment(&self) -> bool {
        false
    }

    /// Where the window's lanes are, once it has been taken.
    fn window(&self, _: &mut Builder, _: &Window) -> Option<Vec<Lane>> {
        None
    }

    /// Registers whose lane i is the lane of `table` that `indices[i]` names, or else zero.
    fn gather(&self, _: &mut Builder, _table: Vec<Lane>, _indices: &[Lane]) -> Option<Vec<Value>> {
        None
    }

    /// A register whose bytes are the halves of the bytes in one half of `bytes`.
    fn nibbles(&self, _: &mut Builder, _bytes: Value, _half: usize) -> Option<Value> {
        None
    }

    /// A source on another carrier as a vector. A predicate's clear lanes become zero.
    fn enter(&self, _: &mut Builder, carrier: Carrier, _source: Value) -> Value {
        unreachable!("a family with a {carrier} carrier has a way from it")
    }

    /// The reverse, for a result.
    fn leave(&self, _: &mut Builder, carrier: Carrier, _vector: Value) -> Value {
        unreachable!("a family with a {carrier} carrier has a way to it")
    }

    /// The name of the register in which each parameter arrives.
    fn parameter_places(&self, _: &Problem) -> Vec<String> {
        Vec::new()
    }
}

/// Gives a circuit for a stage, if it can.
type Solver<'a> = dyn FnMut(&Problem) -> Option<Circuit> + 'a;

/// Where in its first register a window's lowest position lies. A position that is never a
/// register's first lane may save a step, but may take a step to arrange.
#[derive(Clone, Copy)]
enum Start {
    AsInOperand,
    SecondLane,
    /// For a rotation, one whole turn in.
    OnePeriod,
}

const STARTS: [Start; 3] = [Start::AsInOperand, Start::SecondLane, Start::OnePeriod];

/// A rotation or a slice: its lane i is lane `position + offsets[i]` of the registers.
pub struct Window {
    pub registers: Vec<Value>,
    pub offsets: Vec<usize>,
    /// In lanes.
    position: Amount,
    /// The position's lowest and highest values. The lowest is in the first register.
    pub lowest: usize,
    pub highest: usize,
}

impl Window {
    /// The position, in units of which a lane has that many.
    pub fn position(&self, units: usize) -> Amount {
        let Amount { ref parameter, plus, mask, .. } = self.position;
        Amount {
            parameter: parameter.clone(),
            times: units as u8,
            plus: plus * units as i16,
            mask: mask.map(|mask| mask * units as u16),
        }
    }
}

pub struct Builder<'a, 's> {
    shapes: &'a RunTimeShapes,
    /// All that stages have in common.
    pattern: Problem,
    start: Start,
    solver: &'a mut Solver<'s>,
    steps: SharedSteps,
    /// The vectors whose lanes, end to end, the builder's masks number.
    registers: Vec<Value>,
    built: HashMap<(&'a Shape, &'a RunTime), Vec<Lane>>,
    /// The stages so far, and all those of each longer vector length.
    stages: Vec<Question>,
    longer: Vec<Vec<Question>>,
}

impl Problem {
    /// How many ways [`run_time_circuit`](Self::run_time_circuit) has to lay operands out.
    pub fn run_time_layouts(&self) -> usize {
        if self.target().interface::<dyn Recipes>().minds_alignment() { STARTS.len() } else { 1 }
    }

    /// A circuit for its run-time shapes, given a `solver` for plain problems. The caller must
    /// check that the instruction set has its steps.
    pub fn run_time_circuit(&self, layout: usize, solver: &mut Solver) -> Option<Circuit> {
        let (circuit, _) = self.built(layout, solver)?;
        // One recipe may not serve every length, as when a window reaches a further register.
        let serves = |longer: &Self| {
            longer.circuit(&self.program(&circuit)).is_ok() && longer.replay(&circuit).is_ok()
        };
        self.longer.iter().all(serves).then_some(circuit)
    }

    /// That circuit, and its stages.
    fn built(&self, layout: usize, solver: &mut Solver) -> Option<(Circuit, Vec<Question>)> {
        let pattern = Self {
            source_carrier: Carrier::Vector,
            result_carrier: Carrier::Vector,
            limits: Limits::default(),
            run_time: None,
            longer: Vec::new(),
            ..self.clone()
        };
        let (shapes, start) = (self.run_time()?, *STARTS.get(layout)?);
        let stages_of = |longer: &Self| {
            let built = longer.built(layout, &mut |stage| stage.baseline(shapes.lane_bytes));
            built.map(|(_, stages)| stages)
        };
        let longer = self.longer.iter().map(stages_of).collect::<Option<_>>()?;
        let (steps, registers, built, stages) = Default::default();
        let mut builder =
            Builder { shapes, pattern, start, solver, steps, registers, built, stages, longer };
        builder.build(self.result_carrier)?;
        Some((self.tidy(&builder.steps.circuit), builder.stages))
    }

    /// The recipes around each stage's baseline. It is `None` only if an operation reaches further
    /// than its target's recipe can.
    pub fn run_time_baseline(&self) -> Option<Circuit> {
        let lane_bytes = self.run_time()?.lane_bytes;
        self.unrestricted().run_time_circuit(0, &mut |stage| stage.baseline(lane_bytes))
    }

    fn unrestricted(&self) -> Self {
        let longer = self.longer.iter().map(Self::unrestricted).collect();
        Self { instructions: self.instructions.unrestricted(), longer, ..self.clone() }
    }
}

impl<'a> Builder<'a, '_> {
    pub fn lane_bytes(&self) -> usize {
        self.shapes.lane_bytes
    }

    pub fn register_lanes(&self) -> usize {
        self.shapes.register_lanes()
    }

    pub fn instructions(&self) -> &InstructionSet {
        &self.pattern.instructions
    }

    /// Every gather of the problem.
    pub fn gathers(&self) -> Vec<crate::Gathered> {
        self.shapes.cases().next().map(|case| case.gathers).unwrap_or_default()
    }

    fn recipes(&self) -> &'static dyn Recipes {
        self.shapes.target.interface()
    }

    pub fn push(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        self.steps.push(op, args)
    }

    /// Numbers the lanes of new registers, and gives the lane at each of those places in them.
    pub fn adopt(&mut self, new: Vec<Value>, places: impl Iterator<Item = usize>) -> Vec<Lane> {
        let first = self.registers.len() * self.register_lanes();
        self.registers.extend(new);
        places.map(|place| Lane::Source((first + place) as u32)).collect()
    }

    fn build(&mut self, result_carrier: Carrier) -> Option<()> {
        let inputs = self.shapes.source_registers();
        self.registers = (0..inputs).map(|input| self.enter(Value::Input(input))).collect();
        let mut lanes = Vec::new();
        for shape in &self.shapes.shapes {
            lanes.extend(self.mask(shape, usize::MAX)?);
            lanes.resize(lanes.len().next_multiple_of(self.register_lanes()), Lane::Any);
        }
        for vector in self.lay_out(&lanes)? {
            let source = self.registers[..inputs].iter().position(|&source| source == vector);
            let output = match source.filter(|_| result_carrier == self.shapes.sources.carrier) {
                Some(input) => Value::Input(input),
                None => self.leave(vector, result_carrier),
            };
            self.steps.circuit.outputs.push(output);
        }
        Some(())
    }

    fn enter(&mut self, source: Value) -> Value {
        match self.shapes.sources.carrier {
            Carrier::Vector => source,
            carrier => self.recipes().enter(self, carrier, source),
        }
    }

    fn leave(&mut self, vector: Value, carrier: Carrier) -> Value {
        if carrier == Carrier::Vector {
            vector
        } else {
            self.recipes().leave(self, carrier, vector)
        }
    }

    /// Where the first lanes of a shape are, once its run-time operations have been built.
    fn mask(&mut self, shape: &'a Shape, most: usize) -> Option<Vec<Lane>> {
        let lane = |index| match shape.origination(index) {
            Origination::Fixed(Lane::Source(lane)) => {
                Some(Lane::Source(self.shapes.place(lane as usize) as u32))
            }
            Origination::Fixed(constant) => Some(constant),
            Origination::RunTime { of, operand, lane } => {
                if !self.built.contains_key(&(of, operand)) {
                    let lanes = self.operation(of, operand)?;
                    self.built.insert((of, operand), lanes);
                }
                Some(self.built[&(of, operand)][lane])
            }
        };
        (0..shape.lanes().min(most)).map(lane).collect()
    }

    fn operation(&mut self, of: &'a Shape, operand: &'a RunTime) -> Option<Vec<Lane>> {
        match *operand {
            RunTime::Rotate { ref amount } => self.slide(of, amount, 1, of.lanes(), true),
            RunTime::Slice { ref start, stride, count } => {
                self.slide(of, start, stride, count, false)
            }
            RunTime::Nibbles => {
                let (bytes, count) = (self.mask(of, usize::MAX)?, 2 * of.lanes());
                let registers = self.lay_out(&bytes)?;
                let halves = 0..count.div_ceil(self.register_lanes());
                let widened = halves
                    .map(|half| self.recipes().nibbles(self, registers[half / 2], half % 2))
                    .collect::<Option<_>>()?;
                Some(self.adopt(widened, 0..count))
            }
            RunTime::Gather { ref indices } => {
                let table = self.mask(of, self.shapes.reach())?;
                let indices = self.mask(indices, usize::MAX)?;
                let registers = self.recipes().gather(self, table, &indices)?;
                Some(self.adopt(registers, 0..indices.len()))
            }
        }
    }

    /// Lanes `parameter + stride * i` of an operand, which repeats without end if it is `cyclic`.
    fn slide(
        &mut self,
        of: &'a Shape,
        parameter: &str,
        stride: i64,
        count: usize,
        cyclic: bool,
    ) -> Option<Vec<Lane>> {
        let (operand, range) = (self.mask(of, usize::MAX)?, self.shapes.parameters[parameter]);
        let period = operand.len();
        let wraps = cyclic && period.is_power_of_two() && range.values() > period;
        let (min, values) =
            if wraps { (0, period) } else { (i64::from(range.min), range.values()) };
        let back = (stride * (count as i64 - 1)).min(0);
        let offsets = Vec::from_iter((0..count as i64).map(|i| (stride * i - back) as usize));
        let lane = |at: usize| operand[(min + back + at as i64).rem_euclid(period as i64) as usize];
        if values == 1 {
            return Some(offsets.into_iter().map(lane).collect());
        }

        let in_operand = (min + back).rem_euclid(period as i64) as usize;
        let lowest = match self.start {
            _ if wraps => 0,
            Start::SecondLane => 1,
            Start::OnePeriod if cyclic => in_operand + period,
            _ => in_operand,
        } % self.register_lanes();
        let reached = values + offsets.iter().max()?;
        let mut lanes = vec![Lane::Any; lowest];
        lanes.extend((0..reached).map(lane));
        if lanes.len() > MAX_WINDOW_REGISTERS * self.register_lanes() {
            return None;
        }
        let position = Amount {
            parameter: parameter.to_owned(),
            times: 1,
            plus: (lowest as i64 - min) as i16,
            mask: wraps.then_some(period as u16 - 1),
        };
        let (registers, highest) = (self.lay_out(&lanes)?, lowest + values - 1);
        let window = Window { registers, offsets, position, lowest, highest };
        self.recipes().window(self, &window)
    }

    /// Registers that hold those lanes in order.
    pub fn lay_out(&mut self, lanes: &[Lane]) -> Option<Vec<Value>> {
        let wanted = Vec::from_iter(lanes.chunks(self.register_lanes()));
        let held = Vec::from_iter(wanted.iter().map(|lanes| self.holder(lanes)));
        let missing = wanted.iter().zip(&held).filter(|(_, held)| held.is_none());
        let missing = Vec::from_iter(missing.map(|(lanes, _)| lanes.to_vec()));
        let stages = missing.chunks(MAX_REGISTERS).map(|masks| self.stage(masks.to_vec()));
        let mut made = stages.collect::<Option<Vec<_>>>()?.into_iter().flatten();
        held.into_iter().map(|held| held.or_else(|| made.next())).collect()
    }

    fn holder(&self, lanes: &[Lane]) -> Option<Value> {
        let holds = |register: &usize| {
            let here = (register * self.register_lanes()..).map(|lane| Lane::Source(lane as u32));
            lanes.iter().zip(here).all(|(&lane, here)| lane == Lane::Any || lane == here)
        };
        (0..self.registers.len()).find(holds).map(|register| self.registers[register])
    }

    fn stage(&mut self, masks: Vec<Vec<Lane>>) -> Option<Vec<Value>> {
        let lanes = Spans::equal(self.registers.len(), self.register_lanes());
        let mut stage = Question::of_masks(&self.pattern, self.shapes.integer(), lanes, masks);
        let size = |stage: &Question| (stage.sources().count(), stage.masks().len());
        for longer in &self.longer {
            let longer = longer.get(self.stages.len()).filter(|it| size(it) == size(&stage))?;
            stage.adopt(longer.clone());
        }
        let circuit = stage.in_callers_terms(&(self.solver)(stage.problem())?);
        self.stages.push(stage);
        let (mut values, inputs) = (self.registers.clone(), self.registers.len());
        let find = |values: &[Value], names: &[Value]| -> Vec<Value> {
            names.iter().map(|name| values[name.number(inputs)]).collect()
        };
        for Node { op, args } in circuit.nodes {
            values.push(self.push(op, &find(&values, &args)));
        }
        Some(find(&values, &circuit.outputs))
    }
}

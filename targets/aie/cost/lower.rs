//! Lowers a circuit to bundles, twice: as it runs inside other code, and as a leaf function.

use super::machine::Generation;
use lanewright_ir::Node;
use std::borrow::Cow;
use std::collections::HashSet;

use lanewright_ir::{Carrier, Circuit, Cost, Value, peak_live};

use super::convention::{Convention, slot_operand};
use super::encoding::{Encoding, Style};
use super::frame;
use super::machine::{MachineOp, Operand, Unit};
use super::memory::Memory;
use super::run_time::RunTimeCode;
use super::scalars::{self, Leftovers, Need, Scalars};
use super::timeline::{RETURN_CYCLES, Timeline};
use super::values::{Uses, Values};
use crate::aie::Instruction;
use crate::aie::recipes::parameter_registers;

/// Inline code has as many registers as it has values. Its predicates are numbered from here, past
/// the real pairs, which hold constants.
const FIRST_VIRTUAL_SLOT: u32 = 16;

/// What a first attempt at a function suggests for a second.
#[derive(Clone, Copy, Default)]
struct Plan {
    returns_at: Option<u32>,
    /// Vector operations wait until then, so that loads can spread over the idle cycles before.
    first_operation: u32,
    /// A step whose constants load before the previous step, which then issues beside `ret`.
    early_constants: Option<usize>,
}

pub(super) struct Lowered {
    pub timeline: Timeline,
    constants: u32,
    constant_registers: u32,
    stack_bytes: u32,
}

pub(super) struct Lowering<'a> {
    convention: Convention<'a>,
    circuit: Cow<'a, Circuit>,
    encoding: Encoding,
    needs: Vec<[Option<Need>; 2]>,
    pool: Vec<u32>,
    predicate_registers: u32,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(convention: Convention<'a>, circuit: &'a Circuit, style: Style) -> Self {
        let problem = convention.problem;
        let encoding = Encoding::new(&problem.instructions, style);
        let mut circuit = Cow::Borrowed(circuit);
        let subtraction = encoding.subtraction(&circuit);
        if let Some((zero, ones)) = subtraction {
            circuit.to_mut().nodes[zero].args = vec![Value::Node(ones)];
        }
        let constants = circuit.nodes.iter().enumerate().map(|(step, node)| match subtraction {
            Some((zero, _)) if step == zero => [None, None],
            _ => encoding.constants(node.op.get()),
        });
        let needs = scalars::needs(constants, style);

        let predicate_registers = 2 * peak_live(problem, &circuit, Carrier::Predicate);
        let limit = problem.limits.scalar_registers.filter(|_| style == Style::Lanewright);
        let limit = limit.map(|limit| limit.saturating_sub(predicate_registers));
        let limit = limit.filter(|_| problem.run_time().is_none());
        let selects =
            circuit.nodes.iter().any(|node| matches!(node.op.get(), Instruction::SelectIf { .. }));
        let pool =
            scalars::pool(encoding.generation, &needs, (predicate_registers > 0, selects), limit);
        Self { convention, circuit, encoding, needs, pool, predicate_registers }
            .sparing(parameter_registers(problem))
    }

    pub(super) fn cost(&self) -> Cost {
        let (inline, function) = (self.lower(None, Plan::default()), self.function());
        let constant_registers = inline.constant_registers.max(function.constant_registers);
        let (cycles, bytes) = size(&function);
        let parameters = self.convention.problem.parameter_count() as u32;
        Cost {
            ops: self.circuit.ops(),
            throughput: 100 * busiest_slot(&self.circuit),
            constants: inline.constants,
            inline_cycles: inline.timeline.frontier,
            cycles,
            bytes,
            vector_registers: peak_live(self.convention.problem, &self.circuit, Carrier::Vector),
            scalar_registers: constant_registers + self.predicate_registers + parameters,
            stack_bytes: function.stack_bytes,
        }
    }

    pub(super) fn function(&self) -> Lowered {
        let mut function = self.layout();
        frame::reserve(&mut function.timeline, function.stack_bytes);
        function
    }

    /// Where `ret` goes is known only once the code has been laid out, so a layout that it spoils
    /// is tried again with its slot set aside.
    fn layout(&self) -> Lowered {
        let uses = Uses::new(&self.circuit, self.convention.problem.source_registers);
        let finish =
            |lowered: Lowered| Some(Lowered { timeline: lowered.timeline.finish()?, ..lowered });
        let first = self.lower(Some(&uses), Plan::default());
        let (end, plan) = (first.timeline.end, second_plan(&first.timeline));
        let first = finish(first).expect("a return that is added last comes late enough");
        if size(&first).0 == end.max(RETURN_CYCLES) && !first.timeline.has_loose_bundle() {
            return first;
        }
        let second = finish(self.lower(Some(&uses), plan));
        second.filter(|second| size(second) < size(&first)).unwrap_or(first)
    }

    /// Lowers to a function if given the `uses` that its allocator needs, else to inline code.
    fn lower(&self, uses: Option<&Uses>, plan: Plan) -> Lowered {
        lanewright_ir::checkpoint();

        let circuit = &*self.circuit;
        let mut timeline = Timeline::new(self.encoding.generation, circuit.nodes.len());
        if let Some(cycle) = plan.returns_at {
            timeline.return_at(cycle);
        }
        let mut scalars = Scalars::new(self.encoding, &self.pool, uses.is_some());
        let memory = &mut Memory::new(self.encoding.generation);
        let gathered = RunTimeCode::new(self.convention.problem, circuit).spilled_bytes;
        memory.reserve_for_gathers(&mut timeline, gathered);
        let values =
            uses.map(|uses| Values::enter(self.convention, circuit, uses, memory, &mut timeline));
        self.steps(&mut timeline, &mut scalars, values, plan);
        scalars.restore(&mut timeline);
        if uses.is_some() {
            frame::release(&mut timeline, memory.stack_bytes());
        }
        Lowered {
            timeline,
            constants: scalars.loads,
            constant_registers: scalars.registers_used(),
            stack_bytes: memory.stack_bytes(),
        }
    }

    /// Leaves those scalar registers alone.
    pub(super) fn sparing(mut self, registers: std::ops::Range<u32>) -> Self {
        self.pool.retain(|register| !registers.contains(register));
        self
    }

    /// Loads every constant, ahead of a loop, if the registers can hold them all at once.
    pub(super) fn hoist(
        &self,
        timeline: &mut Timeline,
        leftovers: &Leftovers,
    ) -> Option<Scalars<'_>> {
        let (mut trial, mut scalars) = (timeline.clone(), self.scalars(leftovers));
        let mut due = trial.end;
        for need in self.needs.iter().flat_map(|needs| needs.iter().rev()).flatten() {
            scalars.load(&mut trial, *need, &mut due)?;
        }
        *timeline = trial;
        Some(scalars)
    }

    pub(super) fn scalars(&self, leftovers: &Leftovers) -> Scalars<'_> {
        Scalars::new(self.encoding, &self.pool, true).inheriting(leftovers, &self.needs)
    }

    /// Adds one trip of a loop's body, with its loads and stores, and gives the scalar registers
    /// that hold its constants and predicates.
    pub(super) fn trip(
        &self,
        timeline: &mut Timeline,
        scalars: &mut Scalars,
        memory: &mut Memory,
    ) -> u32 {
        let uses = Uses::new(&self.circuit, self.convention.problem.source_registers);
        memory.clear_scratch();
        let values = Values::enter(self.convention, &self.circuit, &uses, memory, timeline);
        self.steps(timeline, scalars, Some(values), Plan::default());
        scalars.registers_used() + self.predicate_registers
    }

    fn steps(
        &self,
        timeline: &mut Timeline,
        scalars: &mut Scalars,
        mut values: Option<Values>,
        plan: Plan,
    ) {
        timeline.frontier = timeline.frontier.max(plan.first_operation);
        let mut settings: Vec<(Operand, i32)> = Vec::new();
        let mut run_time = RunTimeCode::new(self.convention.problem, &self.circuit);
        for (step, node) in self.circuit.nodes.iter().enumerate() {
            let waiting = usize::from(reads_kept_word_late(self.encoding.generation, node));
            if let (Some(values), 1) = (&mut values, waiting) {
                values.set_aside(timeline, node.args[0]);
            }
            let mut register_of = |timeline: &mut Timeline, arg| match &mut values {
                Some(values) => values.operand(timeline, arg, step),
                None => self.virtual_register(arg),
            };
            let in_registers = run_time.spill(timeline, node, &mut register_of);
            let mut args = [Operand::Immediate(0); 3];
            for (operand, &arg) in args.iter_mut().zip(in_registers).skip(waiting) {
                *operand = register_of(timeline, arg);
            }
            let result = match &mut values {
                Some(values) => values.result(timeline, step, waiting),
                None => self.virtual_register(Value::Node(step)),
            };
            let operation = if node.op.is_run_time() {
                run_time.prepare(timeline, scalars, node, [result, args[0], args[1]])
            } else {
                let with = |constants| {
                    self.encoding.instruction(
                        node.op.get(),
                        result,
                        &args[..node.args.len()],
                        constants,
                    )
                };
                let mut due = timeline.turn(&with([Operand::Immediate(0); 2]));
                if let Some(setting @ (register, value)) =
                    self.encoding.setting(node.op.get()).filter(|it| !settings.contains(it))
                {
                    settings.retain(|known| known.0 != register);
                    settings.push(setting);
                    let operands = [register, Operand::Immediate(value)];
                    due = timeline.place(&[MachineOp::new("mov", Unit::Move, &operands)], due);
                    scalars.loads += 1;
                }
                with(self.load_constants(scalars, timeline, step, due, plan))
            };
            scalars.release();
            timeline.operate(operation.carrying_out(step));
            if let (Some(values), 1) = (&mut values, waiting) {
                args[0] = values.late_operand(timeline, node.args[0], step);
            }
            let op: &Instruction = node.op.get();
            if let Some(word) = op.word()
                && let (Some(&kept), _) = op.kept_and_read(&args[..node.args.len()])
                && kept != result
                && values.is_some()
            {
                timeline.hoist(MachineOp::new(
                    "mov",
                    Unit::Move,
                    &[result, kept].map(|pair| pair.word(1 - word)),
                ));
            }
            if let Some(values) = &mut values {
                values.retire(timeline, step);
            }
        }
    }

    fn load_constants(
        &self,
        scalars: &mut Scalars,
        timeline: &mut Timeline,
        step: usize,
        mut due: u32,
        plan: Plan,
    ) -> [Operand; 2] {
        let mut operands = [Operand::Immediate(0); 2];
        // The second constant has the narrower choice of registers.
        for (operand, need) in operands.iter_mut().zip(self.needs[step]).rev() {
            if let Some(need) = need {
                let loaded = scalars.load(timeline, need, &mut due);
                *operand = loaded.expect("the pool has room for one step's constants");
            }
        }
        if plan.early_constants == Some(step + 1) {
            for need in self.needs[step + 1].into_iter().flatten() {
                scalars.load(timeline, need, &mut due);
            }
        }
        operands
    }

    fn virtual_register(&self, value: Value) -> Operand {
        let problem = self.convention.problem;
        let slot = FIRST_VIRTUAL_SLOT + value.number(problem.source_registers) as u32;
        slot_operand(problem.carrier_of(&self.circuit, value), slot)
    }
}

/// Cycles and bytes.
fn size(function: &Lowered) -> (u32, u32) {
    let sizes = function.timeline.bundle_sizes();
    (sizes.len() as u32, sizes.sum())
}

fn second_plan(first: &Timeline) -> Plan {
    let returns_at = first.end.saturating_sub(RETURN_CYCLES);
    let idle = RETURN_CYCLES.saturating_sub(first.end);
    let blocked = idle == 0 && first.is_long(returns_at);
    Plan {
        returns_at: Some(returns_at),
        first_operation: first.node_from(0).map_or(0, |(cycle, _)| cycle + idle),
        early_constants: first.node_from(returns_at).filter(|_| blocked).map(|(_, step)| step),
    }
}

/// The most steps in one issue slot. Each slot takes one a cycle, beside the others.
fn busiest_slot(circuit: &Circuit) -> u32 {
    let count = |is_in: fn(&Instruction) -> bool| {
        circuit.nodes.iter().filter(|node| is_in(node.op.get())).count() as u32
    };
    let (ldb, alu) =
        (count(|op| matches!(op, Instruction::Unpack { .. })), count(|op| op.word().is_some()));
    (circuit.ops() - ldb - alu).max(ldb).max(alu)
}

/// AIE2 works on two predicates at once, so a third, of which a step only keeps a word, has to wait.
fn reads_kept_word_late(generation: Generation, node: &Node) -> bool {
    let is_or = matches!(node.op.get(), Instruction::WordOr { .. });
    generation == Generation::Aie2
        && is_or
        && node.args.len() == 3
        && HashSet::<_>::from_iter(&node.args).len() == 3
}

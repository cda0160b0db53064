//! One search of a problem: each effort in turn, over each instruction set worth trying.

use crate::options::EFFORTS;
use crate::sketch_campaign;
use std::sync::Arc;

use lanewright_ir::{Carrier, Effort, InstructionSet, Objective, Problem};

use crate::bounds::feasibility::{self, Failure};
use crate::bounds::{Bound, counting, entropy};
use crate::frame::Frame;
use crate::lowering::Lowering;
use crate::methods::incumbent::{Improvement, Incumbent, UNBEATEN};
use crate::methods::portfolio;

use crate::model::machine::Machine;
use crate::model::meter::Meter;
use crate::model::sequence::Sequence;
use crate::model::tables::Tables;
use crate::model::task::Context;
use crate::options::{Options, Outcome};
use crate::ranking::Ranking;
use crate::{factoring, lookups};

/// Work spent, once the length is settled, on equally short programs that may cost less.
const ALTERNATIVES_WORK: u64 = 1_000_000;
/// Even a quick search spends this much before it gives up on having any answer.
const LAST_RESORT: u64 = 1_000_000_000;

/// The incumbent for one instruction set, kept from one effort to the next.
struct Front {
    tables: Arc<Tables>,
    best: Option<Sequence>,
    bound: Bound,
    next_exhaustion: u64,
    has_alternatives: bool,
}

impl Front {
    fn new(tables: Arc<Tables>) -> Self {
        Self {
            tables,
            best: None,
            bound: Bound::default(),
            next_exhaustion: 0,
            has_alternatives: false,
        }
    }
}

struct Campaign<'a> {
    options: &'a Options<'a>,
    frame: Frame<'a>,
    tables: Arc<Tables>,
    ranking: Ranking<'a>,
    is_parallel: bool,
}

pub(crate) fn run(problem: &Problem, options: &Options) -> Outcome {
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(options.threads).build().ok();
    // Entering the pool for each parallel step would wake two threads every time.
    match (options.effort > Effort::Quick && options.threads > 1).then(pool).flatten() {
        Some(pool) => pool.install(|| run_here(problem, options, true)),
        None => run_here(problem, options, false),
    }
}

fn run_here(problem: &Problem, options: &Options, is_parallel: bool) -> Outcome {
    let tables =
        Tables::of(problem.instructions(), problem.source_carrier(), || problem.repertoire());
    let frame = Frame::new(problem, &tables.repertoire, options.simd);
    let detour = problem.target().interface::<dyn lanewright_ir::Moves>().detour(problem);
    if let Some(missing) = frame.missing_conversion(&tables.repertoire).filter(|_| detour.is_none())
    {
        return Outcome::Infeasible(format!(
            "these carriers need {missing}, which the request leaves out"
        ));
    }
    if !tables.repertoire.templates.is_empty() {
        return sketch_campaign::run(&frame, &tables, options);
    }
    let ranking = Ranking::new(problem, options);
    ranking.offer(detour);
    Campaign { options, frame, tables, ranking, is_parallel }.run()
}

impl Campaign<'_> {
    fn run(self) -> Outcome {
        let mut whole = Front::new(self.tables.clone());

        let mut frugal = self.frugal_fronts();
        self.raise_bound(Bound::default());
        for (effort, allowance) in
            EFFORTS.into_iter().filter(|&(effort, _)| effort <= self.options.effort)
        {
            self.offer_lookups(allowance / 10);
            self.advance(&mut whole, self.plain_ceiling(), self.promised_length(effort), allowance);
            if effort == Effort::Quick {
                self.offer_baselines();
            }
            let lacks_selects =
                effort == Effort::Quick && self.tables.machine().select_bytes.is_none();
            let is_open = |ops| ops > whole.bound.ops() + self.frame.conversions;
            if self.ranking.shortest().is_none_or(|shortest| lacks_selects && is_open(shortest))
                && let Some(reason) = self.find_any_program(&mut whole, allowance)
            {
                return Outcome::Infeasible(reason);
            }

            let share = allowance / frugal.len().max(1) as u64;
            for front in &mut frugal {
                front.bound = front.bound.max(whole.bound);
                self.advance(front, self.frugal_ceiling(), 0, share);
                self.ranking.raise_frugal_bound(front.bound.ops());
            }
            if (self.options.stop)() {
                break;
            }
            self.ranking.complete(effort);
        }
        self.ranking.outcome()
    }

    fn context<'a>(&'a self, machine: &'a Machine) -> Context<'a> {
        Context { is_parallel: self.is_parallel, ..Context::new(machine, self.options.simd) }
    }

    fn metered<T>(&self, allowance: u64, work: impl FnOnce(&mut Meter) -> T) -> T {
        let mut meter = Meter::new(allowance, self.options.stop);
        let result = work(&mut meter);
        self.ranking.add_work(meter.spent());
        result
    }

    /// The length that this effort exhausts whatever it costs.
    fn promised_length(&self, effort: Effort) -> u32 {
        match (effort, self.frame.task.sources, self.frame.task.goals.len()) {
            (Effort::Thorough, ..=2, 1) => portfolio::LAST_PROMISED_LENGTH,
            (Effort::Standard | Effort::Thorough, ..=2, ..=2) => 3,
            _ => 0,
        }
    }

    /// One more than the shortest length so far: an equally long sequence may still cost less.
    fn plain_ceiling(&self) -> u32 {
        self.ranking
            .shortest()
            .map_or(UNBEATEN, |ops| (ops + 1).saturating_sub(self.frame.conversions))
    }

    /// The least length that cannot beat the best cost so far.
    fn frugal_ceiling(&self) -> u32 {
        let is_too_long = |&ops: &u32| {
            Some(self.frame.problem.cost_floor(ops + self.frame.conversions)) >= self.ranking.cost()
        };
        (0..UNBEATEN)
            .find(is_too_long)
            .filter(|_| self.ranking.cost().is_some())
            .unwrap_or(UNBEATEN)
    }

    fn frugal_fronts(&self) -> Vec<Front> {
        let problem = self.frame.problem;
        let sets = problem.instructions().frugal(problem.objective());
        let front = |set: &InstructionSet| {
            Front::new(Tables::of(set, Carrier::Vector, || set.repertoire()))
        };
        sets.iter()
            .filter(|_| self.tables.repertoire.carrier == Carrier::Vector)
            .map(front)
            .collect()
    }

    /// Searches for sequences shorter than `ceiling` on the front's machine.
    fn advance(&self, front: &mut Front, ceiling: u32, exhaust_to: u32, allowance: u64) {
        let (tables, task) = (&front.tables, &self.frame.task);
        let machine = tables.machine();
        let proves_bounds =
            Arc::ptr_eq(tables, &self.tables) && !lookups::are_available(&tables.repertoire);
        let listener = |improvement: Improvement| match improvement {
            Improvement::Sequence(sequence) => self.ranking.offer(
                Lowering::new(&self.frame, &tables.repertoire, machine).circuit_of(sequence),
            ),
            Improvement::Bound(bound) if proves_bounds => self.raise_bound(bound),
            Improvement::Bound(_) => {}
        };
        let context = self.context(machine);
        let mut incumbent = Incumbent::new(context, task, Some(&listener));
        incumbent.to_beat =
            front.best.as_ref().map_or(UNBEATEN, |best| best.ops(machine, task)).min(ceiling);
        (incumbent.best, incumbent.bound) = (front.best.take(), front.bound);
        incumbent.next_exhaustion = front.next_exhaustion;
        let factor =
            |meter: &mut Meter| factoring::search(context, tables, &self.frame, true, meter);
        self.metered(allowance, |meter| {
            portfolio::improve(context, &mut incumbent, exhaust_to, &factor, meter)
        });
        if incumbent.is_settled() && incumbent.best.is_some() && !front.has_alternatives {
            self.metered(ALTERNATIVES_WORK, |meter| {
                portfolio::offer_alternatives(context, &mut incumbent, 1, meter)
            });
            if self.frame.problem.objective() != Objective::Ops {
                self.metered(allowance / 2, |meter| {
                    portfolio::offer_alternatives(context, &mut incumbent, 16, meter)
                });
            }
            front.has_alternatives = true;
        }
        (front.best, front.bound) = (incumbent.best, incumbent.bound);
        front.next_exhaustion = incumbent.next_exhaustion;
    }

    /// Turns a bound on the task's steps into one on the problem's instructions.
    fn raise_bound(&self, bound: Bound) {
        let detour = self.tables.repertoire.detour_ops.unwrap_or(u32::MAX);
        self.ranking.raise_bound((bound.ops() + self.frame.conversions).min(detour));
    }

    fn offer_lookups(&self, allowance: u64) {
        let (repertoire, context) = (&self.tables.repertoire, self.context(self.tables.machine()));
        if lookups::are_available(repertoire) {
            let (task, fan_in) = (&self.frame.task, lookups::fan_in(repertoire));
            self.raise_bound(counting::by_counting(context.simd, task, fan_in));
            self.raise_bound(entropy::by_entropy(task, repertoire.register_bytes, fan_in));
            let longest = if self.frame.problem.objective() == Objective::Ops { 2 } else { 3 };
            for plain_ops in 1..=longest {
                let circuit = |meter: &mut Meter| {
                    lookups::circuit(context, &self.frame, repertoire, plain_ops, meter)
                };
                self.ranking.offer(self.metered(allowance, circuit));
            }
        }
    }

    /// Baselines keep few registers live, so one may fit limits that no short program does.
    fn offer_baselines(&self) {
        let problem = self.frame.problem;
        for circuit in [8, 4, 2, 1].into_iter().filter_map(|bytes| problem.baseline(bytes)) {
            let is_contender =
                self.ranking.cost().is_none_or(|cost| problem.cost_floor(circuit.ops()) <= cost);
            if is_contender && circuit.nodes.iter().all(|node| problem.instructions().has(&node.op))
            {
                self.ranking.offer(Some(circuit));
            }
        }
    }

    /// Finds a first program where the methods found none, or have no select to build with. Gives a
    /// reason if it proves that there is no program.
    fn find_any_program(&self, whole: &mut Front, allowance: u64) -> Option<String> {
        let (repertoire, machine, task) =
            (&self.tables.repertoire, self.tables.machine(), &self.frame.task);
        let context = self.context(machine);
        let least = if self.ranking.shortest().is_none() { LAST_RESORT } else { 0 };
        match self.metered(least.max(allowance), |meter| feasibility::solve(context, task, meter)) {
            Ok(sequence) => {
                let sequence = sequence.tidy(context, task);
                self.ranking
                    .offer(Lowering::new(&self.frame, repertoire, machine).circuit_of(&sequence));
                let ops = |sequence: &Sequence| sequence.ops(machine, task);
                if whole.best.as_ref().is_none_or(|best| ops(&sequence) < ops(best)) {
                    whole.best = Some(sequence);
                    self.advance(whole, self.plain_ceiling(), 0, allowance);
                }
            }
            Err(Failure::Impossible(goal))
                if !lookups::are_available(repertoire) && repertoire.detour_ops.is_none() =>
            {
                let register = self.frame.result_of(goal);
                return Some(format!(
                    "no sequence of the instructions that are left makes result register {register}"
                ));
            }
            Err(_) => {}
        }
        None
    }
}

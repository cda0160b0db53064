//! One search of a problem whose instructions are templates: each effort in turn.

use lanewright_ir::{Circuit, Effort, Moves, Objective, Problem};

use crate::bounds::sketches::{Verdict, exhaust};
use crate::bounds::{Bound, counting, entropy};
use crate::frame::Frame;
use crate::lowering::Lowering;
use crate::methods::midpoints::{Planner, Reach};
use crate::methods::perfect_shuffles;
use crate::methods::resubstitution::{self, Aim};
use crate::methods::sketching::Sketcher;
use crate::model::meter::Meter;
use crate::model::sketch::{Puzzle, Tier};
use crate::model::tables::Tables;
use crate::options::{EFFORTS, Options, Outcome};
use crate::ranking::Ranking;

/// Depths and breadths of factoring, which are tried in turn while the allowance lasts.
const REACHES: [(u32, usize); 7] = [(1, 0), (2, 2), (3, 2), (4, 3), (5, 4), (6, 6), (7, 10)];

const RESULT_WORK: u64 = 20_000_000;

struct Campaign<'a> {
    options: &'a Options<'a>,
    frame: &'a Frame<'a>,
    /// The frame's task.
    inner: &'a Problem,
    sketcher: Sketcher<'a>,
    ranking: Ranking<'a>,
    /// The best circuit for the task by its objective, and the fewest steps of any.
    best: Option<Circuit>,
    shortest: u32,
    bound: Bound,
}

pub(crate) fn run(frame: &Frame, tables: &Tables, options: &Options) -> Outcome {
    let (inner, ranking) = (frame.inner(), Ranking::new(frame.problem, options));
    let sketcher = Sketcher { tables, simd: options.simd, part_allowance: 0 };
    let mut campaign = Campaign {
        options,
        frame,
        inner: &inner,
        sketcher,
        ranking,
        best: None,
        shortest: u32::MAX,
        bound: Bound::default(),
    };
    let (target, width) = (inner.target(), tables.repertoire.register_bytes);
    let fan_in = target.interface::<dyn Moves>().fan_in(target) as u32;
    campaign.raise_bound(
        counting::by_counting(options.simd, &frame.task, fan_in).max(entropy::by_entropy(
            &frame.task,
            width,
            fan_in,
        )),
    );
    campaign.offer(if frame.task.goals.is_empty() {
        Some(Circuit::default())
    } else {
        inner.constructed()
    });
    for (effort, allowance) in EFFORTS.into_iter().filter(|&(effort, _)| effort <= options.effort) {
        if !frame.task.goals.is_empty() {
            campaign.spend(effort, allowance);
        }
        if (options.stop)() {
            break;
        }
        campaign.ranking.complete(effort);
    }
    campaign.ranking.outcome()
}

impl Campaign<'_> {
    fn offer(&mut self, circuit: Option<Circuit>) {
        let Some(circuit) = circuit else { return };
        let rank = |circuit: &Circuit| self.inner.cost(circuit).rank(self.inner.objective());
        self.shortest = self.shortest.min(circuit.ops());
        if self.best.as_ref() == Some(&circuit) {
            return;
        }
        let tables = self.sketcher.tables;
        self.ranking.offer(
            Lowering::new(self.frame, &tables.repertoire, tables.machine()).framed(&circuit),
        );
        if self.best.as_ref().is_none_or(|best| rank(&circuit) < rank(best)) {
            self.best = Some(circuit);
        }
    }

    fn raise_bound(&mut self, bound: Bound) {
        self.bound = self.bound.max(bound);
        self.ranking.raise_bound(self.bound.ops() + self.frame.conversions);
    }

    fn is_settled(&self) -> bool {
        self.shortest <= self.bound.ops()
    }

    fn metered(&mut self, allowance: u64, work: impl FnOnce(&mut Self, &mut Meter)) {
        let mut meter = Meter::new(allowance, self.options.stop);
        work(self, &mut meter);
        self.ranking.add_work(meter.spent());
    }

    fn spend(&mut self, effort: Effort, allowance: u64) {
        let was_settled = self.is_settled() && effort > Effort::Quick;
        if was_settled && (self.inner.objective() == Objective::Ops || self.ranking.is_optimal()) {
            return;
        }
        self.sketcher.part_allowance = (allowance / 500).clamp(100_000, 10_000_000);
        self.metered(allowance / 2, |this, meter| this.deepen(2, meter));
        if self.inner.results().len() == 1 {
            self.metered(allowance / 3, |this, meter| this.sketch(3, meter));
        }
        if !self.is_settled() || self.inner.objective() != Objective::Ops && self.shortest > 1 {
            // Each further result is a further problem, so even a quick search gives them some more.
            let share = if self.is_settled() { allowance / 20 } else { allowance / 2 };
            self.metered(
                share.max(RESULT_WORK * (self.inner.results().len() as u64 - 1)),
                Self::factor,
            );
        }
        self.resubstitute(Aim::Shorter(if effort == Effort::Quick { 3 } else { 4 }), allowance / 5);
        if self.inner.results().len() == 1 {
            self.metered(allowance / 3, |this, meter| this.sketch(usize::MAX, meter));
        }
        // An exhaustion that would settle the task is worth far more than one that lifts the bound.
        let would_settle = self.shortest == self.bound.ops() + 1;
        self.metered(if would_settle { allowance } else { allowance / 10 }, |this, meter| {
            this.deepen(u32::MAX, meter)
        });
        self.resubstitute(Aim::Cheaper(1), allowance.max(100_000_000));
        if self.inner.objective() != Objective::Ops || self.shortest == 2 {
            self.resubstitute(Aim::Cheaper(2), (allowance / 10).min(50_000_000));
        }
        if self.inner.objective() != Objective::Ops
            && self.shortest == 1
            && !self.ranking.is_optimal()
        {
            self.metered((allowance / 10).min(50_000_000), |this, meter| {
                let puzzle = Puzzle::widest(
                    &Puzzle::sources(this.inner),
                    &this.inner.bytes,
                    this.inner.target().register_bytes(),
                );
                this.offer(this.sketcher.walk(
                    &puzzle,
                    Tier::Priced(this.inner.objective()),
                    2,
                    meter,
                ));
            });
        }
    }

    /// Exhausts one length after another, up to `longest`.
    fn deepen(&mut self, longest: u32, meter: &mut Meter) {
        while !self.is_settled() && self.bound.ops() <= longest {
            match exhaust(self.sketcher.tables, self.inner, self.bound, meter) {
                Verdict::Found(circuit) => self.offer(Some(self.inner.tidy(&circuit))),
                Verdict::Impossible(bound) => self.raise_bound(bound),
                Verdict::Undecided => return,
            }
        }
    }

    fn sketch(&mut self, longest: usize, meter: &mut Meter) {
        let lengths =
            self.bound.ops() as usize..(self.shortest as usize).min(longest.saturating_add(1));
        if !lengths.is_empty() {
            let found = self.sketcher.shortest(
                &Puzzle::sources(self.inner),
                &self.inner.bytes,
                lengths,
                meter,
            );
            self.offer(found.map(|circuit| self.inner.tidy(&circuit)));
        }
    }

    fn factor(&mut self, meter: &mut Meter) {
        let (sketcher, inner) = (self.sketcher, self.inner);
        let mut planner = Planner::new(&sketcher, inner);
        for (depth, breadth) in REACHES {
            let reach = Reach { depth, breadth };
            if depth <= 2 {
                let repeated = meter.lend(meter.left() / 3, |meter| {
                    self.repeat_shuffle(&mut planner, reach, meter)
                });
                self.offer(repeated);
            }
            self.offer(planner.solve(&inner.bytes, reach, meter));
            if meter.is_out()
                || self.is_settled() && (depth > 1 || inner.objective() == Objective::Ops)
            {
                return;
            }
        }
    }

    fn repeat_shuffle(
        &self,
        planner: &mut Planner,
        reach: Reach,
        meter: &mut Meter,
    ) -> Option<Circuit> {
        let (task, width) = (&self.frame.task, self.inner.target().register_bytes());
        let (shuffle, count, perfect_shuffles::Wiring { inputs, outputs }) =
            perfect_shuffles::repeats(task, width, meter)
                .filter(|_| !task.wants_zeros(self.options.simd))?;
        let once = planner.solve(
            &Vec::from_iter(shuffle.goals.iter().flat_map(|goal| goal.bytes(width))),
            reach,
            meter,
        )?;
        let mut circuit = Circuit::default();
        circuit.outputs = (0..count).fold(inputs, |registers, _| circuit.splice(&once, &registers));
        circuit.outputs = outputs.iter().map(|&register| circuit.outputs[register]).collect();
        Some(self.inner.tidy(&circuit))
    }

    fn resubstitute(&mut self, aim: Aim, allowance: u64) {
        if let Some(best) =
            self.best.clone().filter(|_| !self.is_settled() || matches!(aim, Aim::Cheaper(_)))
        {
            self.metered(allowance, |this, meter| {
                this.offer(Some(resubstitution::improve(
                    &this.sketcher,
                    this.inner,
                    best,
                    aim,
                    meter,
                )))
            });
        }
    }
}

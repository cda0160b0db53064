//! One draft of a plan: its parts solved, costed together, and fitted to the caller's registers.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use lanewright_ir::{Circuit, Cost, Effort, Objective, Problem};
use lanewright_plans::Draft;

use crate::solution::{Solution, Solved};
use crate::terms::Terms;
use crate::{Caller, Engine, Error, ErrorCode, blocking};

/// A draft whose parts are all solved.
#[derive(Clone)]
pub(crate) struct Entrant {
    pub draft: Arc<Draft>,
    pub parts: Vec<Arc<Solution>>,
    /// To the caller.
    pub cost: Cost,
    pub cached: bool,
    pub complete: bool,
}

impl Entrant {
    pub fn circuits(&self) -> Vec<&Circuit> {
        self.parts.iter().map(|part| &part.circuit).collect()
    }

    pub fn satisfies(&self, effort: Effort) -> bool {
        let mut parts = self.parts.iter().zip(self.draft.efforts(effort));
        parts.all(|(part, effort)| part.satisfies(effort))
    }

    /// Takes these parts if they cost the caller less, and keeps what is proven of its own.
    fn consider(&mut self, others: &[Arc<Solution>], objective: Objective) {
        let cost = self.draft.cost(&Vec::from_iter(others.iter().map(|part| &part.circuit)));
        if cost.by(objective) >= self.cost.by(objective) {
            return;
        }
        self.cost = cost;
        for (own, other) in self.parts.iter_mut().zip(others) {
            let Solution { circuit, proof, tiles, .. } = Solution::clone(other);
            let cost = own.problem.cost(&circuit).by(objective);
            *own = Solution { circuit, proof, tiles, cost, ..Solution::clone(own) }.into();
        }
    }
}

impl Engine {
    /// Solves one problem for each part of the draft.
    async fn solve_each(
        &self,
        draft: &Draft,
        problems: Vec<&Problem>,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Vec<Solved>, Error> {
        if let [only] = problems[..] {
            return Ok(vec![Box::pin(self.solve(only, terms, caller)).await?]);
        }
        let caller = caller.clone().searching_once();
        let parts = problems.into_iter().zip(draft.efforts(terms.effort));
        let each = parts.map(|(part, effort)| self.solve(part, Terms { effort, ..terms }, &caller));
        let all = stream::iter(Vec::from_iter(each)).buffered(self.settings().workers.get());
        self.in_time(terms, all.try_collect()).await
    }

    /// Solves a draft's parts by the objective and, if they are to be joined, by ops as well.
    pub(crate) async fn enter(
        &self,
        draft: &Arc<Draft>,
        terms: Terms,
        caller: &Caller,
    ) -> Result<Entrant, Error> {
        let problems = Vec::from_iter(draft.parts().into_iter().map(|part| part.problem()));
        let objective = problems[0].objective();
        let joined = problems.iter().filter(|_| draft.is_joined());
        let by_ops = Vec::from_iter(joined.filter_map(|part| part.by_ops()));
        let own = self.solve_each(draft, problems, terms, caller).await?;
        let shortest = match self.solve_each(draft, by_ops.iter().collect(), terms, caller).await {
            Err(error) if error.code == ErrorCode::Infeasible => Vec::new(),
            shortest => shortest?,
        };
        let cached = own.iter().chain(&shortest).all(|part| part.cached);
        let complete = own.iter().chain(&shortest).all(|part| part.complete);
        let solutions =
            |parts: Vec<Solved>| Vec::from_iter(parts.into_iter().map(|it| it.solution));
        let (draft, parts, shortest) = (draft.clone(), solutions(own), solutions(shortest));
        let job = move || {
            let mut entrant = Entrant { draft, parts, cost: Cost::default(), cached, complete };
            entrant.cost = entrant.draft.cost(&entrant.circuits());
            if !shortest.is_empty() {
                entrant.consider(&shortest, objective);
            }
            entrant
        };
        self.in_time(terms, blocking(job)).await
    }

    /// Trades parts for others that suit the caller's registers better. The store never sees them.
    pub(crate) async fn refit(&self, mut entrant: Entrant, terms: Terms) -> Result<Entrant, Error> {
        let objective = entrant.parts[0].problem.objective();
        // A caller that would not wait for a search does not wait for this either.
        if objective == Objective::Ops || !entrant.complete || self.is_late(terms) {
            return Ok(entrant);
        }
        let (draft, mut parts) = (entrant.draft.clone(), entrant.parts.clone());
        let mut is_changed = false;
        for (number, part) in parts.iter_mut().enumerate().take_while(|_| !self.is_late(terms)) {
            let (draft, known) = (draft.clone(), part.clone());
            let job = move || lanewright_search::refit(draft.parts()[number], &known.circuit);
            if let Some(circuit) = blocking(job).await? {
                let proven = self.prove(&part.problem, &circuit).await?;
                *part = Solution::proven(&part.problem, &proven, part.cost, part.claims).into();
                is_changed = true;
            }
        }
        if !is_changed {
            return Ok(entrant);
        }
        let job = move || {
            entrant.consider(&parts, objective);
            entrant
        };
        self.in_time(terms, blocking(job)).await
    }
}

//! A request's way through the engine: validate, plan, solve, render.

use lanewright_plans::Plan;
use std::sync::Arc;

use bytes::Bytes;
use lanewright_ir::{Key, Question};
use lanewright_request::{Request, from_json};

use crate::entrant::Entrant;
use crate::solution::Solution;
use crate::solve::count_hit;
use crate::terms::Terms;
use crate::trial::Field;
use crate::{Answer, Caller, Engine, Error, ErrorCode, blocking};

/// An answer as JSON.
pub struct Reply {
    pub json: Bytes,
    /// Whether the store holds this program.
    pub stored: bool,
    /// Whether this very text was in memory.
    pub repeated: bool,
}

impl Engine {
    /// Answers a request from the cache or by a search. Dropping the future abandons the search.
    pub async fn answer(&self, request: &Request, caller: &Caller) -> Result<Answer, Error> {
        Ok(self.resolve(request.clone(), caller).await?.0)
    }

    /// [`answer`](Self::answer) from JSON to JSON, which spares a repeated hit all parsing.
    pub async fn answer_json(&self, text: &[u8], caller: &Caller) -> Result<Reply, Error> {
        if let Some((solution, json)) = self.rendered(text) {
            count_hit();
            self.note_request(solution.key, &solution.problem);
            return Ok(Reply { json, stored: true, repeated: true });
        }
        let (answer, row) = self.resolve(from_json(text)?, caller).await?;
        let json = serde_json::to_vec(&answer).expect("an answer is always valid JSON");
        let json = Bytes::from(json.into_boxed_slice());
        if let Some(row) = row.as_ref().filter(|_| answer.cached) {
            self.0.memory.remember_rendered(text, row, json.clone());
        }
        Ok(Reply { json, stored: row.is_some(), repeated: false })
    }

    /// The stored answer in canonical terms, with the request that it answers. It never searches.
    pub async fn stored_answer(&self, key: Key) -> Result<Answer, Error> {
        let miss = || Error::new(ErrorCode::CacheMiss, format!("no answer is stored under {key}"));
        let entry = self.store().ok_or_else(miss)?.get_by_key(&key).await?.ok_or_else(miss)?;
        blocking(move || {
            let request = Request::from(&entry.problem);
            let question = Question::try_from(&request)?;
            let (cost, draft) = (question.cost(&entry.circuit), Arc::new(question.clone().into()));
            let parts = vec![Arc::new(entry.into())];
            let entrant = Entrant { draft, parts, cost, cached: true, complete: true };
            let answer = Answer::bare(&question, &entrant.into());
            Ok(Answer { request: Some(request), ..answer })
        })
        .await?
    }

    /// The answer, and the row that it shows if it is just one row of the store.
    async fn resolve(
        &self,
        request: Request,
        caller: &Caller,
    ) -> Result<(Answer, Option<Arc<Solution>>), Error> {
        let (engine, terms) = (self.clone(), Terms::of(&request));
        let job = move || {
            let plan = lanewright_plans::plan(&request, engine.admit(&request)?)?;
            Ok::<_, Error>((request, Arc::<dyn Plan>::from(plan)))
        };
        let (request, plan) = self.in_time(terms, blocking(job)).await??;
        let field = if plan.is_direct() {
            Field::new(&*plan)
        } else {
            let plan = plan.clone();
            self.in_time(terms, self.0.tilers.run(move || Field::new(&*plan))).await?
        };
        let (winner, row) = Box::pin(self.hold_trial(&field, terms, caller)).await?;
        let job = move || {
            let replayed = winner.entrant.draft.replay(plan.question());
            replayed.map_err(|cause| Error::internal("loops were wired wrongly", cause))?;
            Answer::render(&request, &*plan, &winner)
        };
        Ok((self.in_time(terms, blocking(job)).await??, row))
    }

    /// Checks a request, and holds it to this engine's limits.
    pub fn admit(&self, request: &Request) -> Result<Question, Error> {
        let question = self.settings().question(request)?;
        request.check_emit()?;
        Ok(question)
    }
}

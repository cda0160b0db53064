//! A request's way through the engine: validate, solve, render.

use std::sync::Arc;

use bytes::Bytes;
use lanewright_ir::{Key, Question};
use lanewright_request::{Form, Order, Request, from_json};

use crate::solve::count_hit;
use crate::{Answer, Caller, Engine, Error, ErrorCode, Solution, Solved, Terms, blocking};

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
            let solved = Solved::cached(Arc::new(entry.into()));
            let answer = Answer::bare(&Question::try_from(&request)?, &solved);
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
        if request.form == Form::Loops {
            return Ok((self.answer_in_loops(request, caller).await?, None));
        }
        let engine = self.clone();
        let (question, request) = blocking(move || (engine.admit(&request), request)).await?;
        let question = question?;
        let terms = Terms::of(&request, &question);
        if request.order != Order::Fixed {
            return Ok((self.answer_in_any_order(request, question, terms, caller).await?, None));
        }
        let solved = self.solve_question(&question, terms, caller).await?;
        let row = solved.solution.stored.then(|| solved.solution.clone());
        let fitted = self.refit(&question, &solved).await?;
        let answer = blocking(move || Answer::render(&request, &question, &fitted));
        Ok((self.in_time(terms, answer).await??, row))
    }

    /// Checks a request, and holds it to this engine's limits.
    pub fn admit(&self, request: &Request) -> Result<Question, Error> {
        let question = self.settings().question(request)?;
        request.check_emit()?;
        Ok(question)
    }
}

//! The searches behind a request, for filling a cache ahead of it.

use crate::{
    Effort, Form, Freedom, Loops, Nest, Order, Problem, Question, Request, RequestError, Tiling,
};

impl Request {
    /// Problems that each fit one search, with their efforts: its own, or those of its tiles, its
    /// loop bodies or its orders. Once they are cached, it is answered with no search.
    pub fn searches(&self) -> Result<Vec<(Problem, Effort)>, RequestError> {
        let each = |question: &Question| {
            let plain = question.problem().by_ops().filter(Problem::is_wide);
            question.problem().searches_beside(plain, self.effort)
        };
        if self.form == Form::Loops {
            let loops = Loops::new(self)?;
            let each = |nest: &Nest| {
                let body = nest.body.problem();
                body.searches_beside(body.by_ops(), loops.effort(nest, self.effort))
            };
            return Ok(loops.nests().iter().flat_map(each).collect());
        }
        let question = Question::new(self)?;
        if self.order == Order::Fixed {
            return Ok(each(&question));
        }
        let arrangements = Freedom::new(self, &question)?.arrangements();
        Ok(arrangements.iter().flat_map(|arrangement| each(&arrangement.question)).collect())
    }
}

impl Problem {
    /// Where parts are joined, the shortest ones are tried beside the objective's own.
    fn searches_beside(&self, plain: Option<Self>, effort: Effort) -> Vec<(Self, Effort)> {
        std::iter::once(self).chain(&plain).flat_map(|problem| problem.searches(effort)).collect()
    }

    fn searches(&self, effort: Effort) -> Vec<(Self, Effort)> {
        if !self.is_wide() {
            return vec![(self.clone(), effort)];
        }
        let tiling = Tiling::new(self, effort);
        let tiles = tiling.tiles().iter().zip(tiling.efforts());
        tiles.filter_map(|(tile, &effort)| Some((tile.clone(), effort?))).collect()
    }
}

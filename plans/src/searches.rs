//! The searches behind a request, for filling a cache ahead of it.

use lanewright_ir::{Effort, Loops, Nest, Problem, Question, RequestError};
use lanewright_request::{Form, Order, Request};

use crate::{Freedom, Tiling};

/// Problems that each fit one search, with their efforts: its own, or those of its tiles, its
/// loop bodies or its orders. Once they are cached, it is answered with no search.
pub fn searches(request: &Request) -> Result<Vec<(Problem, Effort)>, RequestError> {
    let each = |question: &Question| {
        let plain = question.problem().by_ops().filter(Problem::is_wide);
        searches_beside(question.problem(), plain, request.effort)
    };
    if request.form == Form::Loops {
        let loops = Loops::try_from(request)?;
        let each = |nest: &Nest| {
            let body = nest.body.problem();
            searches_beside(body, body.by_ops(), loops.effort(nest, request.effort))
        };
        return Ok(loops.nests().iter().flat_map(each).collect());
    }
    let question = Question::try_from(request)?;
    if request.order == Order::Fixed {
        return Ok(each(&question));
    }
    let arrangements = Freedom::new(request, &question)?.arrangements();
    Ok(arrangements.iter().flat_map(|arrangement| each(&arrangement.question)).collect())
}

/// Where parts are joined, the shortest ones are tried beside the objective's own.
fn searches_beside(
    own: &Problem,
    plain: Option<Problem>,
    effort: Effort,
) -> Vec<(Problem, Effort)> {
    std::iter::once(own).chain(&plain).flat_map(|problem| of_problem(problem, effort)).collect()
}

fn of_problem(own: &Problem, effort: Effort) -> Vec<(Problem, Effort)> {
    if !own.is_wide() {
        return vec![(own.clone(), effort)];
    }
    let tiling = Tiling::new(own, effort);
    let tiles = tiling.tiles().iter().zip(tiling.efforts());
    tiles.filter_map(|(tile, &effort)| Some((tile.clone(), effort?))).collect()
}

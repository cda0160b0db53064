mod bounds;
mod carriers;
mod cases;
mod efforts;
mod lengths;
mod narrowed;

use lanewright_ir::Effort;
use lanewright_request::Request;
use lanewright_search::{Options, Outcome, Standing, search};

fn found_with(request: &Request, options: &Options) -> Standing {
    let question = cases::question(request);
    let problem = question.problem();
    let Outcome::Found(standing) = search(problem, options) else {
        panic!("no program for {request:?}")
    };
    problem.circuit(&problem.program(&standing.best)).unwrap();
    problem.replay(&standing.best).unwrap();
    standing
}

/// The length of a well-formed and right program, and the bound.
fn found(request: &Request, effort: Effort) -> (u32, u32) {
    let standing = found_with(request, &Options::new(effort));
    (standing.cost, standing.lower_bound)
}

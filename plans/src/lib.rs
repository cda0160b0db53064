//! How a request splits into problems that one search takes, and how their programs join.
//!
//! [`plan`] gives a request its [`Plan`], which offers [`Draft`]s: ways to answer it, each made of
//! parts. A part that is too wide for one search is cut up further by a [`Tiling`].

mod bound;
mod draft;
mod flat;
mod halves;
mod looped;
mod order;
mod plan;
mod splats;
mod wide;

use lanewright_ir::{Question, RequestError};
use lanewright_request::{Form, Order, Request};

pub use bound::counted_bound;
pub use draft::{Draft, Fault, Fitted, Frame};
pub use order::{Arrangement, Freedom};
pub use plan::Plan;
pub use wide::{Assembly, Tiling};

/// The plan for a request, given the request's own question.
pub fn plan(request: &Request, question: Question) -> Result<Box<dyn Plan>, RequestError> {
    let is_splat =
        Vec::from_iter(request.listed_sources().into_iter().flatten().map(|source| source.splat));
    let is_plain = question.run_time().is_none() && question.longer().is_empty();
    Ok(match (request.form, request.order) {
        (Form::Flat, Order::Fixed) if is_plain && is_splat.contains(&true) => {
            Box::new(splats::Splats { question, is_splat })
        }
        (Form::Flat, Order::Fixed) => match question.paired() {
            Some(paired) => Box::new(halves::Halves { apart: question, paired }),
            None => Box::new(flat::Flat(question)),
        },
        (Form::Flat, Order::Any | Order::Shared) => {
            Box::new(order::AnyOrder::new(request, question)?)
        }
        (Form::Loops, _) => Box::new(looped::Looped::new(request, question)?),
    })
}

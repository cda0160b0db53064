//! The plan of a request that leaves the order of its lanes open.

use lanewright_ir::{Question, RequestError};
use lanewright_request::Request;

use super::{Arrangement, Freedom};
use crate::draft::Draft;
use crate::plan::Plan;

pub(crate) struct AnyOrder {
    request: Request,
    listed: Question,
}

impl AnyOrder {
    pub fn new(request: &Request, listed: Question) -> Result<Self, RequestError> {
        Freedom::new(request, &listed)?;
        Ok(Self { request: request.clone(), listed })
    }

    fn freedom(&self) -> Freedom<'_> {
        Freedom::new(&self.request, &self.listed).expect("it was checked when the plan was made")
    }
}

fn draft(Arrangement { lanes, question }: Arrangement) -> Draft {
    Draft { order: Some(lanes), ..question.into() }
}

impl Plan for AnyOrder {
    fn question(&self) -> &Question {
        &self.listed
    }

    fn drafts(&self) -> Vec<Draft> {
        self.freedom().arrangements().into_iter().map(draft).collect()
    }

    fn drafts_in(&self, order: Option<&[Vec<usize>]>) -> Result<Vec<Draft>, RequestError> {
        let invalid = |detail| RequestError::invalid("order", detail);
        let lanes = order.ok_or_else(|| invalid("is required when the request's order is free"))?;
        let arrangement = self.freedom().arrangement(lanes);
        Ok(vec![draft(arrangement.ok_or_else(|| invalid("is not one that the request allows"))?)])
    }

    fn is_exhaustive(&self) -> bool {
        self.freedom().is_exhausted()
    }

    fn lower_bound(&self) -> u32 {
        self.freedom().lower_bound()
    }

    /// The problem's key, and all that decides which orders are allowed.
    fn identity(&self) -> String {
        let Request { order, element, order_lanes, .. } = self.request;
        let unit = order_lanes.map_or("auto".to_owned(), |lanes| lanes.to_string());
        let lengths = Vec::from_iter(self.listed.masks().iter().map(|mask| mask.len().to_string()));
        format!("{} {order} {element} {unit} {}", self.listed.problem().key(), lengths.join(","))
    }
}

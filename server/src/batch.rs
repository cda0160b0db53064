//! `/v1/batch`: many requests in one call.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use futures_util::{Stream, StreamExt, stream};
use lanewright_engine::{Answer, Caller, Engine, Error, ErrorCode};
use lanewright_request::{Request, from_json};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use tracing::{Instrument, Span};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::problem::{Body, Refusal};
use crate::{App, Routes};

/// How far the work may run ahead of an answer that is still being searched for.
const LOOKAHEAD: usize = 32;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(answer_batch))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `requests`")]
struct Batch<'a> {
    /// Each is read on its own, so that a bad one fails alone.
    #[serde(borrow)]
    #[schema(value_type = Vec<Request>)]
    requests: Vec<&'a RawValue>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes a body that is streamed")]
struct BatchAnswers {
    /// One for each request, in order.
    answers: Vec<BatchItem>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum BatchItem {
    Answered(Box<Answer>),
    Refused { error: Error },
}

/// Answers several requests. Those that share a key and an effort share one search.
#[utoipa::path(post, path = "/v1/batch", request_body = Batch, responses(
    (status = OK, description = "An answer or an error for each request", body = BatchAnswers),
))]
async fn answer_batch(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Body(body): Body,
) -> Result<impl IntoResponse, Refusal> {
    let Batch { requests } = from_json(&body)?;
    let (count, limit) = (requests.len(), app.settings.max_batch);
    if count > limit {
        let detail = format!("there are {count} requests; the limit is {limit}");
        return Err(Error::new(ErrorCode::TooLarge, detail).at("requests").into());
    }
    let requests = requests.into_iter().map(RawValue::to_owned).collect();
    let answers = Run::new(&app.engine, caller).json(requests).map(Ok::<_, Infallible>);
    Ok(([(CONTENT_TYPE, "application/json")], axum::body::Body::from_stream(answers)))
}

/// One batch under way.
struct Run {
    engine: Engine,
    caller: Caller,
    /// One for each worker, so that a batch never fills the queue by itself.
    turns: Semaphore,
    arrived: Instant,
    span: Span,
}

impl Run {
    fn new(engine: &Engine, caller: Caller) -> Arc<Self> {
        Arc::new(Self {
            engine: engine.clone(),
            caller: caller.searching_once(),
            turns: Semaphore::new(engine.settings().workers.get()),
            arrived: Instant::now(),
            span: Span::current(),
        })
    }

    /// The body, an answer at a time: a short request can have megabytes of answer.
    fn json(self: Arc<Self>, requests: Vec<Box<RawValue>>) -> impl Stream<Item = String> {
        let lookahead = LOOKAHEAD.max(self.turns.available_permits());
        let items = stream::iter(requests).map(move |request| self.clone().item(request));
        let texts = items.buffered(lookahead).enumerate().map(|(index, item)| {
            let json = serde_json::to_string(&item).expect("an answer is always valid JSON");
            if index == 0 { json } else { format!(",{json}") }
        });
        let text = |text: &str| stream::iter([text.to_owned()]);
        text("{\"answers\":[").chain(texts).chain(text("]}"))
    }

    async fn item(self: Arc<Self>, request: Box<RawValue>) -> BatchItem {
        match self.answer(&request).instrument(self.span.clone()).await {
            Ok(answer) => BatchItem::Answered(answer.into()),
            Err(error) => BatchItem::Refused { error },
        }
    }

    async fn answer(&self, text: &RawValue) -> Result<Answer, Error> {
        let _turn = self.turns.acquire().await;
        let mut request: Request = from_json(text.get().as_bytes())?;
        let waited = self.arrived.elapsed().as_millis() as u64;
        request.deadline_ms = request.deadline_ms.map(|ms| ms.saturating_sub(waited));
        self.engine.answer(&request, &self.caller).await
    }
}

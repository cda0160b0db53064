//! `/v1/sequences/stream`: a search, reported as it goes in server-sent events.

use std::convert::Infallible;

use axum::Extension;
use axum::extract::State;
use axum::response::Sse;
use axum::response::sse::{Event, KeepAlive};
use futures_util::{Stream, StreamExt, stream};
use lanewright_engine::{Answer, Caller, Error, Progress};
use lanewright_request::Request;
use serde::Serialize;
use tokio::sync::watch;
use tracing::Instrument;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::problem::{JsonBody, Refusal};
use crate::{App, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(stream_sequence))
}

/// The data of an event named `progress`, `answer` or `error`.
#[derive(Serialize, ToSchema, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(serialize_all = "snake_case")]
enum SearchEvent {
    Progress(Progress),
    Answer(Box<Answer>),
    Error(Error),
}

impl From<SearchEvent> for Event {
    fn from(event: SearchEvent) -> Self {
        let named = Self::default().event(<&str>::from(&event));
        named.json_data(event).expect("an event is always valid JSON")
    }
}

/// Finds a proven program, and reports the search as server-sent events.
///
/// A `progress` event comes whenever the best cost or the lower bound moves. The last event is an
/// `answer` or an `error`. Close the connection to cancel: a search that nobody waits for stops.
#[utoipa::path(post, path = "/v1/sequences/stream", request_body = Request, responses(
    (status = OK, description = "The events", body = SearchEvent, content_type = "text/event-stream"),
))]
async fn stream_sequence(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    JsonBody(request): JsonBody<Request>,
) -> Result<Sse<impl Stream<Item = Result<Event, Infallible>>>, Refusal> {
    app.engine.admit(&request)?;
    // A slow reader skips to the latest progress, so nothing piles up for it.
    let (sender, latest) = watch::channel(None);
    let caller = caller.watching(move |progress| {
        sender.send_if_modified(|last| last.replace(progress) != Some(progress));
    });
    // The stream owns the search, so a closed connection drops both.
    let search = async move { app.engine.answer(&request, &caller).await };
    let search = Box::pin(search.in_current_span());
    let events = stream::unfold(Some((search, latest)), |state| async move {
        let (mut search, mut latest) = state?;
        let (events, state) = tokio::select! {
            biased;
            Ok(()) = latest.changed() => {
                let progress = (*latest.borrow_and_update())?;
                ([Some(SearchEvent::Progress(progress)), None], Some((search, latest)))
            }
            result = &mut search => {
                // The search may have made its last report after the branch above looked.
                let report = latest.borrow();
                let unsent = report.filter(|_| report.has_changed()).map(SearchEvent::Progress);
                let answer = |answer| SearchEvent::Answer(Box::new(answer));
                ([unsent, Some(result.map_or_else(SearchEvent::Error, answer))], None)
            }
        };
        Some((stream::iter(events.into_iter().flatten()), state))
    });
    let events = events.flatten().map(|event| Ok(event.into()));
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

//! Adds to each route of the OpenAPI document an example, and the failures that it can have.

use std::collections::BTreeMap;

use lanewright_engine::ErrorCode;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::problem::PROBLEM_JSON;

/// An entry of `examples.json`, which has one under each route's `operationId`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    #[serde(default)]
    parameters: Map<String, Value>,
    body: Option<Value>,
    reply: Value,
    /// The route that takes this reply's `key`.
    key_for: Option<String>,
    /// Beside those that any route, or any body, can have.
    errors: Vec<ErrorCode>,
}

const OF_ANY_ROUTE: [ErrorCode; 2] = [ErrorCode::Forbidden, ErrorCode::Internal];
const OF_ANY_BODY: [ErrorCode; 3] =
    [ErrorCode::InvalidRequest, ErrorCode::RequestTimeout, ErrorCode::TooLarge];

pub(crate) fn illustrate(api: &mut Value) {
    let examples: BTreeMap<String, Example> =
        serde_json::from_str(include_str!("examples.json")).expect("the examples are well formed");
    for operation in members(&mut api["paths"]).flat_map(members) {
        if let Some(example) = operation["operationId"].as_str().and_then(|id| examples.get(id)) {
            example.add_to(operation);
        }
    }
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(Map::values_mut)
}

impl Example {
    fn add_to(&self, operation: &mut Value) {
        let parameters = operation.get_mut("parameters").and_then(Value::as_array_mut);
        for parameter in parameters.into_iter().flatten() {
            if let Some(value) = parameter["name"].as_str().and_then(|it| self.parameters.get(it)) {
                parameter["example"] = value.clone();
            }
        }
        if let Some(body) = &self.body {
            operation["requestBody"]["content"]["application/json"]["example"] = body.clone();
        }
        let responses = &mut operation["responses"];
        for content in members(&mut responses["200"]["content"]) {
            content["example"] = self.reply.clone();
        }
        if let Some(id) = &self.key_for {
            let link = json!({"operationId": id, "parameters": {"key": "$response.body#/key"}});
            responses["200"]["links"] = json!({id: link});
        }
        let content = json!({PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Error"}}});
        for (status, causes) in self.failures() {
            responses[status.to_string()] =
                json!({"description": causes.join(" "), "content": content});
        }
    }

    /// The causes of each HTTP status.
    fn failures(&self) -> BTreeMap<u16, Vec<String>> {
        let of_body = self.body.iter().flat_map(|_| OF_ANY_BODY);
        let mut failures = BTreeMap::<_, Vec<_>>::new();
        for code in OF_ANY_ROUTE.into_iter().chain(of_body).chain(self.errors.iter().copied()) {
            let cause = format!("`{}`: {}.", <&str>::from(code), cause(code));
            failures.entry(code.status()).or_default().push(cause);
        }
        failures
    }
}

fn cause(code: ErrorCode) -> &'static str {
    match code {
        ErrorCode::InvalidRequest => "the request is broken, and `field` says where",
        ErrorCode::Unauthorized => "a token is needed, or is wrong",
        ErrorCode::Forbidden => "it came from another site, or under an unknown host name",
        ErrorCode::NotFound => "there is no such route",
        ErrorCode::CacheMiss => "nothing is stored, and searching was not allowed",
        ErrorCode::MethodNotAllowed => "the route takes another method",
        ErrorCode::RequestTimeout => "the body arrived too slowly",
        ErrorCode::TooLarge => "it is past one of the service's limits",
        ErrorCode::Infeasible => "no program fits the instruction set and the register limits",
        ErrorCode::RateLimited => "one client sent too many requests",
        ErrorCode::Internal => "a bug, whose cause the log has under the reply's `x-request-id`",
        ErrorCode::Busy => "the queue is full",
        ErrorCode::Interrupted => "a deadline or a shutdown came before any proven program",
        ErrorCode::SolverTimeout => "Z3 gave no verdict in time",
        ErrorCode::StoreUnavailable => "it needs the cache, which cannot be read",
    }
}

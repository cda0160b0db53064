//! `/openapi.json`: what the handlers declare, and what holds for all of them.

use std::collections::BTreeMap;

use axum::Json;
use axum::routing::{MethodRouter, get};
use lanewright_engine::Error;
use lanewright_ir::{AnyOp, Catalogue, FreeOp};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OneOfBuilder, Ref, RefOr, ResponseBuilder, Schema};
use utoipa::{OpenApi, ToSchema};

use crate::App;
use crate::examples::illustrate;
use crate::problem::PROBLEM_JSON;

#[derive(OpenApi)]
#[openapi(
    info(title = "lanewright", description = "Short, proven programs for vector permutations"),
    components(schemas(Error))
)]
pub(crate) struct Preamble;

pub(crate) fn route(mut api: utoipa::openapi::OpenApi) -> MethodRouter<App> {
    let problem = ResponseBuilder::new()
        .description("A problem document, whose `code` names the failure")
        .content(PROBLEM_JSON, Content::new(Some(Ref::from_schema_name("Error"))))
        .build();
    for path in api.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post].into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    describe_steps(&mut api.components.get_or_insert_default().schemas);
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("token", bearer);
    let token = SecurityRequirement::new("token", Vec::<String>::new());
    api.security = Some(vec![SecurityRequirement::default(), token]);
    let mut api = serde_json::to_value(api).expect("the document is always valid JSON");
    illustrate(&mut api);
    let api = std::sync::Arc::new(api);
    get(move || async move { axum::response::IntoResponse::into_response(Json(&*api)) })
}

/// A step is any family's, which only the registry knows.
fn describe_steps(schemas: &mut BTreeMap<String, RefOr<Schema>>) {
    let families =
        lanewright_targets::families().map(|it| it.interface::<dyn Catalogue>().schemas());
    let mut any = OneOfBuilder::new().description(Some("Any target's op, as it is written."));
    for family in [lanewright_targets::schemas_of::<FreeOp>()].into_iter().chain(families) {
        any = any.item(Ref::from_schema_name(&family[0].0));
        schemas.extend(family);
    }
    schemas.insert(AnyOp::name().into_owned(), Schema::OneOf(any.build()).into());
}

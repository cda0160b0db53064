//! `/openapi.json`: what the handlers declare, and what holds for all of them.

use axum::Json;
use axum::routing::{MethodRouter, get};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};

use super::App;
use super::problem::PROBLEM_JSON;
use crate::Error;

#[derive(OpenApi)]
#[openapi(
    info(title = "lanewright", description = "Short, proven programs for vector permutations"),
    components(schemas(Error))
)]
pub(super) struct Preamble;

pub(super) fn route(mut api: utoipa::openapi::OpenApi) -> MethodRouter<App> {
    let problem = ResponseBuilder::new()
        .description("A problem document, whose `code` names the failure")
        .content(PROBLEM_JSON, Content::new(Some(Ref::from_schema_name("Error"))))
        .build();
    for path in api.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post].into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("token", bearer);
    let token = SecurityRequirement::new("token", Vec::<String>::new());
    api.security = Some(vec![SecurityRequirement::default(), token]);
    let api = std::sync::Arc::new(api);
    get(move || async move { axum::response::IntoResponse::into_response(Json(&*api)) })
}

//! `/v1/targets`: what can be asked of this service.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use axum::Json;
use axum::extract::State;
use lanewright_ir::{
    Carrier, Effort, Element, Format, InstructionSet, MAX_REGISTERS, Moves, Profile, Target,
};
use lanewright_request::TargetName;
use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{App, Routes};

const SEARCH_SPACE: &str = "Every straight-line program over the request's instruction set that \
    only moves bytes. A splat among the data is zero.";

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(list_targets))
}

#[derive(Serialize, ToSchema)]
struct TargetsResponse {
    /// One entry for each architecture at each of its vector lengths.
    targets: Vec<TargetDescription>,
    limits: ServiceLimits,
    /// The programs that `lower_bound` and `optimal` speak of.
    search_space: String,
    search_version: u32,
}

#[derive(Serialize, ToSchema)]
struct TargetDescription {
    name: TargetName,
    vector_bits: usize,
    /// The `cpu` that this entry is for, if the instructions depend on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu: Option<&'static str>,
    /// The names that `cpu` takes.
    cpus: Vec<&'static str>,
    model_version: u32,
    elements: Vec<ElementDescription>,
    carriers: Vec<Carrier>,
    /// Under the names that `without` takes.
    instructions: Vec<String>,
    /// The instructions that each profile leaves out.
    profiles: BTreeMap<Profile, Vec<String>>,
    /// The formats that `emit` takes.
    formats: &'static [Format],
    limits: TargetLimits,
}

#[derive(Serialize, ToSchema)]
struct ElementDescription {
    name: Element,
    /// Lanes in one register.
    lanes: usize,
    /// The carriers that can hold it, the default first.
    carriers: &'static [Carrier],
}

#[derive(Serialize, ToSchema)]
struct TargetLimits {
    max_lanes: u16,
    /// The most source registers, and the most result registers, in one search.
    max_search_registers: usize,
}

#[derive(Serialize, ToSchema)]
struct ServiceLimits {
    max_body_bytes: usize,
    max_lanes: u16,
    max_batch: usize,
    max_nesting: u8,
    max_steps: u32,
    max_effort: Effort,
    /// Searches of each effort that may wait.
    queue: u32,
    max_connections: u32,
    client_timeout_ms: u32,
    proof_timeout_ms: u32,
    /// Requests a second from one client, if that is limited.
    rate_limit: Option<u32>,
}

/// Lists each target's types, carriers, instructions and profiles, and this service's limits.
#[utoipa::path(get, path = "/v1/targets", responses(
    (status = OK, description = "The targets and limits", body = TargetsResponse),
))]
async fn list_targets(State(app): State<App>) -> Json<TargetsResponse> {
    let (engine, http) = (app.engine.settings(), &app.settings);
    let particulars = lanewright_targets::families()
        .map(|it| it.interface::<dyn Moves>().search_space())
        .filter(|it| !it.is_empty());
    Json(TargetsResponse {
        targets: lanewright_targets::all()
            .iter()
            .map(|&target| describe(target, engine.max_lanes))
            .collect(),
        limits: ServiceLimits {
            max_body_bytes: http.max_body_bytes,
            max_lanes: engine.max_lanes,
            max_batch: http.max_batch,
            max_nesting: engine.max_nesting,
            max_steps: engine.max_steps,
            max_effort: engine.max_effort,
            queue: engine.queue,
            max_connections: http.max_connections.get(),
            client_timeout_ms: http.client_timeout_ms.get(),
            proof_timeout_ms: engine.proof_timeout_ms,
            rate_limit: http.rate_limit.map(NonZeroU32::get),
        },
        search_space: Vec::from_iter([SEARCH_SPACE].into_iter().chain(particulars)).join(" "),
        search_version: lanewright_search::VERSION,
    })
}

fn describe(target: Target, max_lanes: u16) -> TargetDescription {
    let element = |&name: &Element| ElementDescription {
        name,
        lanes: match name {
            Element::I4 | Element::U4 => 2 * target.register_bytes(),
            _ => target.register_bytes() / target.lane_bytes(name),
        },
        carriers: target.carriers(name),
    };
    let mut elements: Vec<_> = Element::VARIANTS.iter().map(element).collect();
    elements.retain(|element| !element.carriers.is_empty());
    let is_used = |carrier: &Carrier| elements.iter().any(|each| each.carriers.contains(carrier));
    let profile = |&profile: &Profile| {
        let instructions = InstructionSet::new(target, profile, &[]).ok()?;
        Some((profile, instructions.left_out().map(str::to_owned).collect()))
    };
    TargetDescription {
        name: target.into(),
        vector_bits: target.register_bytes() * 8,
        cpu: target.cpu(),
        cpus: target.cpus(),
        model_version: target.model_version(),
        carriers: Carrier::VARIANTS.iter().copied().filter(is_used).collect(),
        elements,
        instructions: InstructionSet::full(target).names(),
        profiles: Profile::VARIANTS.iter().filter_map(profile).collect(),
        formats: lanewright_codegen::formats(target),
        limits: TargetLimits { max_lanes, max_search_registers: MAX_REGISTERS },
    }
}

//! `/v1/atlas`: a target's instructions, each as a program of one step.

use std::collections::{BTreeMap, HashSet};
use std::iter::repeat_n;

use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use lanewright_codegen::Printer;
use lanewright_engine::{Error, blocking};
use lanewright_ir::{
    Circuit, Element, Format, InstructionSet, Lane, Move, Op, Pick, Program, Question, Routing,
    ShapeName, Target, Value,
};
use lanewright_request::{Request, SourceList, TargetName};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::Routes;
use crate::problem::Refusal;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(get_atlas))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct AtlasQuery {
    #[param(inline)]
    target: TargetName,
    /// Required for a target that has several vector lengths.
    vector_bits: Option<u32>,
    /// Required for a target whose instructions depend on it.
    cpu: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Atlas {
    instructions: Vec<AtlasEntry>,
}

#[derive(Serialize, ToSchema)]
struct AtlasEntry {
    title: String,
    /// What it does, in a sentence.
    summary: String,
    /// How each language spells it.
    names: BTreeMap<Format, String>,
    /// The permutation that it does, in the widest lanes that it keeps whole.
    request: Request,
    /// What that permutation is, if it is recognized.
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<ShapeName>,
    routing: Routing,
}

/// Lists a target's fixed permutes, with their names in each language.
///
/// Every shuffle mode is listed. An instruction that takes an amount or a lane is shown with one.
#[utoipa::path(get, path = "/v1/atlas", params(AtlasQuery), responses(
    (status = OK, description = "The instructions", body = Atlas),
))]
async fn get_atlas(
    query: Result<Query<AtlasQuery>, QueryRejection>,
) -> Result<Json<Atlas>, Refusal> {
    let Query(AtlasQuery { target, vector_bits, cpu }) = query?;
    let target = target.shortest().choose(vector_bits, cpu.as_deref())?;
    let entries = move || specimens(target).iter().map(|one| entry(target, one)).collect();
    let instructions: Result<_, Error> = blocking(entries).await?;
    Ok(Json(Atlas { instructions: instructions? }))
}

/// What tells instructions apart in the atlas: their name, mode and widths, but no amount.
fn kind(op: &Op) -> String {
    let fields = serde_json::Value::from(op.fields());
    let variant = if is_mode(op) { "mode" } else { "within" };
    format!("{} {} {}", op.name(), fields["bits"], fields[variant])
}

/// Whether a mode is all that it takes.
fn is_mode(op: &Op) -> bool {
    op.fields().keys().eq(["mode"])
}

/// One move of each kind, in the repertoire's order, with shuffle modes first.
fn specimens(target: Target) -> Vec<Move> {
    let mut seen = HashSet::new();
    let samples =
        target.interface::<dyn lanewright_ir::Catalogue>().samples(target).into_iter().filter_map(
            |op| {
                let carriers = op.operand_carriers(2);
                let is_plain = carriers
                    .iter()
                    .chain([&op.result_carrier()])
                    .all(|&it| it == lanewright_ir::Carrier::Vector);
                let picks = op
                    .picks(target, carriers.len())
                    .filter(|_| is_plain && (1..=2).contains(&carriers.len()))?;
                let is_own_width = op
                    .fields()
                    .get("bits")
                    .is_none_or(|bits| target.cpu().is_none() || *bits == target.bits());
                let moves_bytes = picks
                    .iter()
                    .zip(0..)
                    .any(|(&pick, at)| pick != Pick::Operand { operand: 0, byte: at as u8 })
                    && picks.iter().any(|it| matches!(it, Pick::Operand { .. }));
                (is_own_width && moves_bytes).then(|| Move {
                    operands: carriers.len(),
                    op: op.clone(),
                    picks,
                    into_accumulator: None,
                })
            },
        );
    let mut moves = InstructionSet::full(target).repertoire().moves;
    let spelt = HashSet::<_>::from_iter(moves.iter().map(|it| (it.op.name(), it.picks.clone())));
    moves.extend(samples.filter(|it| !spelt.contains(&(it.op.name(), it.picks.clone()))));
    moves.retain(|one| seen.insert(kind(&one.op)));
    moves.sort_by_key(|one| !is_mode(&one.op));
    moves
}

/// The move as a mask of lanes that wide, if it keeps them whole.
fn mask(one: &Move, lane_bytes: usize) -> Option<Vec<Lane>> {
    let byte = |pick: &Pick| match *pick {
        Pick::Operand { operand, byte } => {
            Lane::Source(u32::from(operand) * one.picks.len() as u32 + u32::from(byte))
        }
        Pick::Constant(0) => Lane::Zero,
        _ => Lane::Any,
    };
    let width = lane_bytes as u32;
    let lane = |picks: &[Pick]| {
        let bytes = picks.iter().map(byte);
        match byte(&picks[0]) {
            Lane::Source(first) => {
                let whole = (0..width).map(|offset| Lane::Source(first / width * width + offset));
                bytes.eq(whole).then_some(Lane::Source(first / width))
            }
            filler => bytes.eq(repeat_n(filler, lane_bytes)).then_some(filler),
        }
    };
    one.picks.chunks(lane_bytes).map(lane).collect()
}

fn entry(target: Target, one: &Move) -> Result<AtlasEntry, Error> {
    let elements = [Element::I64, Element::I32, Element::I16, Element::I8];
    let request = |element| {
        Some(Request::new(target.into(), element, mask(one, target.lane_bytes(element))?))
    };
    let mut request = elements.into_iter().find_map(request).expect("a byte is always whole");
    (request.vector_bits, request.sources) =
        (target.vector_bits(), Some(SourceList::Count(one.operands as u32)));
    request.profile = InstructionSet::full(target).edition();
    request.cpu = target.cpu().map(str::to_owned);
    let question = Question::try_from(&request)?;

    let mut circuit = Circuit::default();
    let result = circuit.push(one.op.clone(), Vec::from_iter((0..one.operands).map(Value::Input)));
    circuit.outputs.push(result);
    let routing = question.routing(&Program::from_circuit(&circuit, question.sources()))?;
    let title = format!("{} {}", one.op.name(), one.op.describe(target));
    Ok(AtlasEntry {
        title,
        summary: one.op.summary().replace('\n', " "),
        names: target.interface::<dyn Printer>().spellings(target, &one.op),
        request,
        shape: question.shape(),
        routing,
    })
}

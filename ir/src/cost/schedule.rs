//! A leaf function as data: what issues in each cycle, and where its values arrive and leave.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A program lowered to machine instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Schedule {
    /// Where each entry of `source_map` arrives: a register, or an address such as `[p1, #64]`.
    pub sources: Vec<String>,
    /// Where each register of the result leaves.
    pub results: Vec<String>,
    /// One for each cycle.
    pub bundles: Vec<Bundle>,
}

/// The instructions that issue together. One with none is a `nop`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Bundle {
    pub bytes: u32,
    pub instructions: Vec<MachineInstruction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]

pub struct MachineInstruction {
    /// The issue slot, or the kind of pipeline, as the target names it.
    pub slot: String,
    /// Its assembly.
    pub text: String,
    /// The program step that it carries out, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

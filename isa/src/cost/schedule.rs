//! A leaf function as data: what issues in each cycle, and where its values arrive and leave.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A program lowered to machine instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Bundle {
    pub bytes: u32,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = MachineInstruction)]
#[non_exhaustive]
pub struct Instruction {
    /// The issue slot. On AIE it is `lda`, `st`, `alu`, `mv`, or `lng`, which fills `alu` and `mv`.
    pub slot: String,
    /// Its assembly.
    pub text: String,
    /// The program step that it carries out, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

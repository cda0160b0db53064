//! A target's instructions, less those that a caller's backend lacks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

use crate::aie::instructions;
use crate::error::choices;
use crate::request::choice;
use crate::{Op, RequestError, Target};

choice! {
    /// A named instruction set, which never changes: all of version 1, what Loom's Low IR can
    /// spell, or what is confirmed on hardware.
    #[derive(Default)]
    Profile { #[default] V1, Loom, Confirmed }
}

/// The instructions that a program may use. Equal sets compare equal, however they were spelt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InstructionSet {
    target: Target,
    left_out: BTreeSet<String>,
}

fn family(name: &str) -> &str {
    name.split_once(':').map_or(name, |(family, _)| family)
}

impl InstructionSet {
    pub fn full(target: Target) -> Self {
        Self { target, left_out: BTreeSet::new() }
    }

    pub fn new(target: Target, profile: Profile, without: &[String]) -> Result<Self, RequestError> {
        without.iter().enumerate().try_for_each(|(index, name)| {
            check_name(target, name)
                .map_err(|detail| RequestError::invalid(format!("without[{index}]"), detail))
        })?;
        Ok(Self::full(target).without(&instructions::left_out_by(profile, target)).without(without))
    }

    /// This set less the named instructions or variants. A name that it lacks changes nothing.
    pub fn without(mut self, names: &[impl AsRef<str>]) -> Self {
        if !names.is_empty() {
            let named = |entry: &String| {
                names.iter().map(AsRef::as_ref).any(|name| name == entry || name == family(entry))
            };
            self.left_out.extend(instructions::catalogue(self.target).into_iter().filter(named));
        }
        self
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// The variants that it has, under the names that `without` takes.
    pub fn names(&self) -> Vec<String> {
        let mut names = instructions::catalogue(self.target);
        names.retain(|name| !self.left_out.contains(name));
        names
    }

    /// The variants that it lacks, in byte order.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.left_out.iter().map(String::as_str)
    }

    /// Says why `op` cannot be used, if it cannot.
    pub fn check(&self, op: &Op) -> Result<(), String> {
        instructions::check(op, self.target)?;
        if self.left_out.is_empty() {
            return Ok(());
        }
        match instructions::needs(op).into_iter().find(|name| self.left_out.contains(name)) {
            Some(name) => Err(format!("the request's `profile` or `without` leaves out {name}")),
            None => Ok(()),
        }
    }

    pub fn has(&self, op: &Op) -> bool {
        self.check(op).is_ok()
    }
}

/// Accepts a name from either AIE generation, so that one `without` list serves both.
fn check_name(target: Target, name: &str) -> Result<(), String> {
    let known: BTreeSet<String> =
        [Target::AIE2P, Target::AIE2].into_iter().flat_map(instructions::catalogue).collect();
    if known.iter().any(|entry| entry == name || family(entry) == name) {
        return Ok(());
    }
    let own = instructions::catalogue(target);
    let variants: Vec<&str> = own
        .iter()
        .filter_map(|entry| entry.strip_prefix(family(name))?.strip_prefix(':'))
        .collect();
    if variants.is_empty() {
        let families: BTreeSet<&str> = own.iter().map(|entry| family(entry)).collect();
        return Err(format!("unknown instruction {name:?}; {target} has {}", choices(families)));
    }
    Err(format!("unknown variant {name:?}; {} has {}", family(name), choices(variants)))
}

//! A target's instructions, less those that a caller's backend lacks.

use std::collections::BTreeSet;

use utoipa::openapi::{RefOr, Schema};

use crate::error::choices;
use crate::{Op, Profile, RequestError, Target};

/// The instructions that a family has, and how programs write them.
pub trait Catalogue: Sync {
    /// Every instruction variant that `without` can leave out on its own.
    fn entries(&self, target: Target) -> Vec<String>;

    /// What a profile leaves out, or `None` if it does not apply here.
    fn left_out_by(&self, profile: Profile, _: Target) -> Option<Vec<String>> {
        matches!(profile, Profile::V1 | Profile::Confirmed).then(Vec::new)
    }

    /// Reads a step's `op` and constant operands.
    fn parse(&self, written: serde_json::Value) -> Result<Op, RequestError>;

    /// Every instruction that the target has. Where a constant has too many values to list, such as
    /// a mask or a table, there is one instruction for each of its sizes.
    fn samples(&self, target: Target) -> Vec<Op>;

    /// The schemas of its steps, the one for any step first.
    fn schemas(&self) -> Vec<(String, RefOr<Schema>)>;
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

fn catalogue(target: Target) -> Vec<String> {
    target.interface::<dyn Catalogue>().entries(target)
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
        let left_out =
            target.interface::<dyn Catalogue>().left_out_by(profile, target).ok_or_else(|| {
                RequestError::invalid("profile", format!("{target} has no profile {profile}"))
            })?;
        Ok(Self::full(target).without(&left_out).without(without))
    }

    /// This set less the named instructions or variants. A name that it lacks changes nothing.
    pub fn without(mut self, names: &[impl AsRef<str>]) -> Self {
        if !names.is_empty() {
            let named = |entry: &String| {
                names.iter().map(AsRef::as_ref).any(|name| name == entry || name == family(entry))
            };
            self.left_out.extend(catalogue(self.target).into_iter().filter(named));
        }
        self
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// The variants that it has, under the names that `without` takes.
    pub fn names(&self) -> Vec<String> {
        let mut names = catalogue(self.target);
        names.retain(|name| !self.left_out.contains(name));
        names
    }

    /// The variants that it lacks, in byte order.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.left_out.iter().map(String::as_str)
    }

    /// Says why `op` cannot be used, if it cannot.
    pub fn check(&self, op: &Op) -> Result<(), String> {
        op.check(self.target)?;
        if self.left_out.is_empty() {
            return Ok(());
        }
        match op.needs().into_iter().find(|name| self.left_out.contains(name)) {
            Some(name) => Err(format!("the request's `profile` or `without` leaves out {name}")),
            None => Ok(()),
        }
    }

    pub fn has(&self, op: &Op) -> bool {
        self.check(op).is_ok()
    }
}

/// Accepts a name from any target of the family, so that one `without` list serves them all.
fn check_name(target: Target, name: &str) -> Result<(), String> {
    let known: BTreeSet<String> = target.relatives().into_iter().flat_map(catalogue).collect();
    if known.iter().any(|entry| entry == name || family(entry) == name) {
        return Ok(());
    }
    let own = catalogue(target);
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

//! A target's instructions, less those that a caller's backend lacks.

use std::collections::BTreeSet;

use utoipa::openapi::{RefOr, Schema};

use crate::error::choices;
use crate::{Op, Profile, RequestError, Target};

/// The instructions that a family has, and how programs write them.
pub trait Catalogue: Sync {
    /// Every instruction variant that `without` can leave out on its own.
    fn entries(&self, target: Target) -> Vec<String>;

    /// Likewise, the variants that only profile `v2` has.
    fn further_entries(&self, _: Target) -> Vec<String> {
        Vec::new()
    }

    /// What a profile leaves out, or `None` if it does not apply here.
    fn left_out_by(&self, profile: Profile, _: Target) -> Option<Vec<String>> {
        matches!(profile, Profile::V1 | Profile::V2 | Profile::Confirmed).then(Vec::new)
    }

    /// Reads a step's `op` and constant operands.
    fn parse(&self, target: Target, written: serde_json::Value) -> Result<Op, RequestError>;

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
    /// Whether it has any of the instructions that `v2` adds.
    is_v2: bool,
}

fn family(name: &str) -> &str {
    name.split_once(':').map_or(name, |(family, _)| family)
}

fn catalogue(target: Target, is_v2: bool) -> Vec<String> {
    let mut entries = target.interface::<dyn Catalogue>().entries(target);
    entries.extend(if is_v2 { further(target) } else { Vec::new() });
    entries
}

fn further(target: Target) -> Vec<String> {
    target.interface::<dyn Catalogue>().further_entries(target)
}

impl InstructionSet {
    pub fn full(target: Target) -> Self {
        Self { target, left_out: BTreeSet::new(), is_v2: !further(target).is_empty() }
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
        let mut set = Self::full(target);
        set.is_v2 &= profile == Profile::V2;
        Ok(set.without(&left_out).without(without))
    }

    /// This set less the named instructions or variants. A name that it lacks changes nothing.
    pub fn without(mut self, names: &[impl AsRef<str>]) -> Self {
        if !names.is_empty() {
            let named = |entry: &String| {
                names.iter().map(AsRef::as_ref).any(|name| name == entry || name == family(entry))
            };
            self.left_out.extend(catalogue(self.target, self.is_v2).into_iter().filter(named));
            let further = further(self.target);
            if further.iter().all(|entry| self.left_out.contains(entry)) {
                self.left_out.retain(|entry| !further.contains(entry));
                self.is_v2 = false;
            }
        }
        self
    }

    /// The same edition, with nothing left out.
    pub fn unrestricted(&self) -> Self {
        Self { left_out: BTreeSet::new(), ..*self }
    }

    /// The profile that it is a subset of.
    pub fn edition(&self) -> Profile {
        if self.is_v2 { Profile::V2 } else { Profile::V1 }
    }

    /// Such as `aie2p, profile v1, without shift`.
    pub fn name(&self) -> String {
        let is_it = |profile: &&Profile| {
            Self::new(self.target, **profile, &[]).is_ok_and(|set| set == *self)
        };
        let machine = self
            .target
            .cpu()
            .map_or(self.target.to_string(), |cpu| format!("{} on {cpu}", self.target));
        match <Profile as strum::VariantArray>::VARIANTS.iter().find(is_it) {
            Some(profile) => format!("{machine}, profile {profile}"),
            None => format!(
                "{machine}, profile {}, without {}",
                self.edition(),
                Vec::from_iter(self.left_out()).join(" ")
            ),
        }
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// The variants that it has, under the names that `without` takes.
    pub fn names(&self) -> Vec<String> {
        let mut names = catalogue(self.target, self.is_v2);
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
        if op.is_further() && !self.is_v2 {
            return Err(format!("this {} needs `profile` v2", op.name()));
        }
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
    let known: BTreeSet<String> =
        target.relatives().into_iter().flat_map(|it| catalogue(it, true)).collect();
    if known.iter().any(|entry| entry == name || family(entry) == name) {
        return Ok(());
    }
    let own = catalogue(target, true);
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

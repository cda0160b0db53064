//! The machines that programs are written for.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Carrier, Element, RequestError, choices};

/// How often a released search has turned out to give bounds that are too high. Raising this
/// withdraws every stored bound on every target, and keeps the programs.
const BOUND_CORRECTIONS: u32 = 0;

/// Targets that share their instructions' spelling, a cost model and printers.
///
/// Each crate states what it needs of a family as a trait, and finds the family's implementation
/// with [`Target::interface`]. So no crate but the registry knows any family.
pub struct Family {
    /// Each is a `&'static dyn Trait`.
    pub interfaces: &'static [&'static (dyn Any + Sync)],
}

impl Family {
    /// Its implementation of the trait `T`.
    pub fn interface<T: ?Sized + 'static>(&self) -> &'static T {
        let mut all = self.interfaces.iter().map(|&it| it as &dyn Any);
        all.find_map(<dyn Any>::downcast_ref::<&T>).expect("the registry lists every interface")
    }
}

/// A family's targets, and the registers that they have.
pub trait Hardware: Sync {
    /// Each target at each of its vector lengths, the shortest first.
    fn targets(&self) -> Vec<Target>;

    /// The processors that a request for the target may name.
    fn cpus(&self, _: Target) -> Vec<&'static str> {
        Vec::new()
    }

    /// The target with that name and CPU, at a vector length that may be left out if it has only one.
    fn choose(&self, named: Target, vector_bits: Option<u32>) -> Result<Target, RequestError> {
        let lengths = named.lengths();
        let wanted =
            |target: &Target| vector_bits.map_or(lengths.len() == 1, |it| it == target.bits());
        lengths.iter().copied().find(wanted).ok_or_else(|| {
            let valid = choices(lengths.iter().map(|target| target.bits()));
            let detail = match vector_bits {
                Some(bits) => format!("{named} has no {bits}-bit vectors; valid: {valid}"),
                None => format!("is required for {named}; valid: {valid}"),
            };
            RequestError::invalid("vector_bits", detail)
        })
    }

    /// Whether compilers give it vectors whose length is known only at run time.
    fn is_scalable(&self, _: Target) -> bool {
        false
    }

    /// Bytes in an `index` or an `offset`.
    fn index_bytes(&self) -> usize {
        8
    }

    /// The carriers that can hold `element`, the default first; none if the target lacks it.
    fn carriers(&self, _: Target, element: Element) -> &'static [Carrier] {
        if element == Element::I1 { &[] } else { &[Carrier::Vector] }
    }

    /// It must rise whenever the meaning or the cost of one of the target's instructions changes.
    fn model_revision(&self, target: Target) -> u32;
}

/// An architecture at one vector length, and perhaps on one processor.
#[derive(Clone, Copy)]
pub struct Target {
    family: &'static Family,
    name: &'static str,
    register_bytes: usize,
    cpu: Option<&'static str>,
}

impl Target {
    pub const fn new(family: &'static Family, name: &'static str, register_bytes: usize) -> Self {
        Self { family, name, register_bytes, cpu: None }
    }

    pub const fn on(self, cpu: Option<&'static str>) -> Self {
        Self { cpu, ..self }
    }

    /// The processor that the request names, as LLVM spells it.
    pub fn cpu(self) -> Option<&'static str> {
        self.cpu
    }

    /// See [`Hardware::cpus`].
    pub fn cpus(self) -> Vec<&'static str> {
        self.hardware().cpus(self)
    }

    /// The target of the same name with a request's `vector_bits` and `cpu`.
    pub fn choose(self, vector_bits: Option<u32>, cpu: Option<&str>) -> Result<Self, RequestError> {
        let cpus = self.cpus();
        let known = |name: &str| {
            cpus.iter().copied().find(|&it| it == name).ok_or_else(|| {
                let valid = if cpus.is_empty() {
                    "leave it out".into()
                } else {
                    format!("valid: {}", choices(&cpus))
                };
                RequestError::invalid("cpu", format!("{self} has no CPU {name:.64?}; {valid}"))
            })
        };
        self.hardware().choose(self.on(cpu.map(known).transpose()?), vector_bits)
    }

    /// See [`Family::interface`].
    pub fn interface<T: ?Sized + 'static>(self) -> &'static T {
        self.family.interface()
    }

    /// As requests spell it.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Every target of its family.
    pub fn relatives(self) -> Vec<Self> {
        self.hardware().targets()
    }

    /// The same target at each of its vector lengths, the shortest first.
    pub fn lengths(self) -> Vec<Self> {
        let is_same = |other: &Self| {
            other.name == self.name && other.cpu.is_none_or(|it| Some(it) == self.cpu)
        };
        self.relatives().into_iter().filter(is_same).map(|other| other.on(self.cpu)).collect()
    }

    /// The `vector_bits` that a request for it needs, if any.
    pub fn vector_bits(self) -> Option<u32> {
        (self.lengths() != [self]).then(|| self.bits())
    }

    pub fn bits(self) -> u32 {
        self.register_bytes as u32 * 8
    }

    /// Bytes in a vector or accumulator register, and lanes in a predicate register.
    pub fn register_bytes(self) -> usize {
        self.register_bytes
    }

    /// What a bound holds for, in caches, exports and lockfiles.
    pub fn model_version(self) -> u32 {
        self.hardware().model_revision(self) + BOUND_CORRECTIONS
    }

    /// Bytes in a lane. A predicate's lane counts as one.
    pub fn lane_bytes(self, element: Element) -> usize {
        use Element::*;
        match element {
            I1 | I4 | U4 | I8 | U8 | F8E4M3 | F8E5M2 => 1,
            I16 | U16 | F16 | Bf16 => 2,
            I32 | U32 | F32 | Cint16 | Cbfloat16 => 4,
            I64 | U64 | F64 | Cint32 | Cfloat => 8,
            Index | Offset => self.hardware().index_bytes(),
        }
    }

    /// See [`Hardware::carriers`].
    pub fn carriers(self, element: Element) -> &'static [Carrier] {
        self.hardware().carriers(self, element)
    }

    fn hardware(self) -> &'static dyn Hardware {
        self.interface()
    }

    fn identity(&self) -> (&str, usize, Option<&str>) {
        (self.name, self.register_bytes, self.cpu)
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Target {}

impl Hash for Target {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.identity().fmt(f)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

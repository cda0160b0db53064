//! A permutation in loop form, as one function over buffers.

use lanewright_isa::{Circuit, Cost, Element, Family, Format, Loops, Nest, RequestError};

use super::{Function, aarch64, aie, check_format, check_name};

/// Loops under a name, with a program for each body, ready to print.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoopFunction<'a> {
    pub name: &'a str,
    pub loops: &'a Loops,
    /// One for each nest.
    pub bodies: Vec<Function<'a>>,
    pub cost: Cost,
    /// In the unit of the objective.
    pub lower_bound: u32,
}

impl<'a> LoopFunction<'a> {
    /// Takes a circuit for the canonical problem of each nest's body.
    pub fn new(
        name: &'a str,
        loops: &'a Loops,
        circuits: &[&'a Circuit],
        lower_bound: u32,
    ) -> Result<Self, RequestError> {
        check_name(name)?;
        assert_eq!(circuits.len(), loops.nests().len(), "each nest needs a circuit");
        let body =
            |(nest, circuit): (&'a Nest, &&'a Circuit)| Function::new(name, &nest.body, circuit, 0);
        let bodies = loops.nests().iter().zip(circuits).map(body).collect::<Result<_, _>>()?;
        Ok(Self { name, loops, bodies, cost: loops.cost(circuits), lower_bound })
    }

    /// The function, with whatever it needs to make a complete file.
    pub fn text(&self, format: Format) -> Result<String, RequestError> {
        let question = self.bodies[0].question;
        check_name(self.name)?;
        check_format(question.target(), format, self.name)?;
        check(question.element(), format)?;
        match question.target().family() {
            Family::Aarch64 => aarch64::loops(format, self),
            _ => Ok(aie::loops(format, self)),
        }
    }
}

/// Refuses the loops that a format cannot spell.
pub(super) fn check(element: Element, format: Format) -> Result<(), RequestError> {
    if (element, format) != (Element::I1, Format::Loom) {
        return Ok(());
    }
    let detail = "Loom's Low IR has no known load of a predicate, so `i1` needs the flat `form`";
    Err(RequestError::invalid("emit", detail))
}

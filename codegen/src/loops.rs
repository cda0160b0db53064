//! A permutation in loop form, as one function over buffers.

use lanewright_ir::{Circuit, Cost, Format, Loops, Nest, RequestError};

use crate::{Function, Printer, check_format, check_name};

/// Loops under a name, with a program for each body, ready to print.
#[derive(Clone, Debug)]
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

    pub fn pinned(mut self, is_pinned: bool) -> Self {
        self.bodies.iter_mut().for_each(|body| body.is_pinned = is_pinned);
        self
    }

    /// The function, with whatever it needs to make a complete file.
    pub fn text(&self, format: Format) -> Result<String, RequestError> {
        let question = self.bodies[0].question;
        check_name(self.name)?;
        check_format(question.target(), format, self.name)?;
        let printer = question.target().interface::<dyn Printer>();
        printer.check_loops(question.element(), format)?;
        let circuits = Vec::from_iter(self.bodies.iter().map(|body| body.circuit));
        let Some((loops, circuits)) = self.loops.hoisted(&circuits) else {
            return printer.loops(format, self);
        };
        let hoisted =
            LoopFunction::new(self.name, &loops, &Vec::from_iter(&circuits), self.lower_bound)?;
        printer.loops(format, &hoisted.pinned(self.bodies[0].is_pinned))
    }
}

//! What the printers of the loop form share.

use std::collections::HashSet;
use std::ops::Range;

use lanewright_codegen::LoopFunction;
use lanewright_ir::{Address, Format, RequestError};

use super::{Body, Place, acle, asm, llvm};
use crate::aarch64::Passing;

pub(super) fn loops(format: Format, function: &LoopFunction) -> Result<String, RequestError> {
    let nests = function.loops.nests().iter().zip(&function.bodies);
    let bodies = nests.map(|(nest, body)| Body {
        passing: Passing::Memory,
        nest: Some(nest),
        ..Body::new(body)
    });
    let looped = Looped { function, bodies: bodies.collect() };
    match format {
        Format::Asm => asm::loops(&looped),
        Format::Llvm => Ok(llvm::loops(&looped)),
        _ => Ok(acle::loops(&looped)),
    }
}

pub(super) struct Looped<'a> {
    pub function: &'a LoopFunction<'a>,
    /// One for each nest.
    pub bodies: Vec<Body<'a>>,
}

impl Looped<'_> {
    /// Each body, with the counts of the loops around it.
    pub fn nests(&self) -> impl Iterator<Item = (&Body<'_>, &[usize])> {
        self.bodies.iter().zip(self.function.loops.nests().iter().map(|nest| &nest.counts[..]))
    }

    pub fn sources(&self) -> Range<usize> {
        0..self.function.loops.sources().count()
    }

    pub fn unread_sources(&self) -> impl Iterator<Item = usize> {
        let nests = self.function.loops.nests().iter().zip(&self.bodies);
        let loads =
            nests.flat_map(|(nest, body)| body.inputs().into_iter().map(|n| &nest.loads[n]));
        let read: HashSet<usize> = loads.filter_map(|load| load.source).collect();
        self.sources().filter(move |source| !read.contains(source))
    }

    pub fn comment(&self, marker: &str) -> String {
        self.function.comment(marker, self.bodies[0].needs())
    }
}

impl<'a> Place<'a> {
    pub fn of(address: &'a Address) -> Self {
        let pointer = address.source.map_or("out".to_owned(), |source| format!("src{source}"));
        Self { pointer, register: address.register, steps: &address.steps }
    }

    /// Each loop that moves it, and by how many registers.
    pub fn terms(&self) -> impl Iterator<Item = (usize, i64)> + use<'a> {
        self.steps.iter().copied().enumerate().filter(|&(_, step)| step != 0)
    }
}

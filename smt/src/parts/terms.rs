//! Bytes as symbolic terms, and questions about them that do not depend on which bytes they read.

use std::collections::HashMap;

use z3::ast::{Ast, BV, Bool};

use super::meanings::Function;
use crate::NotProven;
use crate::bits::join;
use crate::solver::Session;

/// What one byte holds. Equal terms hold the same for every input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Free(u32),
    Constant(u8),
    /// The result of that [`Application`].
    Applied(u32),
}

/// A [`Function`]'s number, and its arguments.
type Application = (usize, Vec<Term>);

/// The terms of one run of a circuit.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Terms {
    /// How many variables there are.
    free: u32,
    /// Each reads only earlier ones.
    applications: Vec<Application>,
}

impl Terms {
    /// The first variables are the bytes of the source registers.
    pub fn new(source_bytes: usize) -> Self {
        Self { free: source_bytes as u32, applications: Vec::new() }
    }

    pub fn fresh(&mut self) -> Term {
        self.free += 1;
        Term::Free(self.free - 1)
    }

    pub fn apply(&mut self, function: usize, arguments: Vec<Term>) -> Term {
        self.applications.push((function, arguments));
        Term::Applied(self.applications.len() as u32 - 1)
    }

    /// Whether the two halves of `sides` are always equal, as a question with its variables
    /// numbered by first use. Most lanes of a program then pose the same question.
    ///
    /// With `apart`, a byte that serves both as an index and as data becomes two variables. That
    /// asks for more, so a yes still holds, and more lanes share the question.
    pub fn equation(&self, sides: &[Term], functions: &[Function], apart: bool) -> Equation {
        let (mut terms, mut renamed) = (Self::default(), HashMap::new());
        let mut pending = Vec::from_iter(sides.iter().map(|&term| (term, false)));
        while let Some(&(term, steers)) = pending.last() {
            if renamed.contains_key(&(term, steers)) {
                pending.pop();
                continue;
            }
            let new = match term {
                Term::Free(_) => terms.fresh(),
                Term::Constant(_) => term,
                Term::Applied(number) => {
                    let (function, arguments) = &self.applications[number as usize];
                    let roles = functions[*function].steers.iter().map(|&it| steers || apart && it);
                    let uses = arguments.iter().copied().zip(roles);
                    let waiting = pending.len();
                    pending.extend(uses.clone().filter(|used| !renamed.contains_key(used)));
                    if pending.len() > waiting {
                        continue;
                    }
                    terms.apply(*function, uses.map(|used| renamed[&used]).collect())
                }
            };
            renamed.insert((term, steers), new);
        }
        Equation { terms, sides: sides.iter().map(|&term| renamed[&(term, false)]).collect() }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Equation {
    terms: Terms,
    /// The bytes of one side, and then those of the other.
    sides: Vec<Term>,
}

impl Equation {
    /// True for the inputs on which the sides differ. Their bytes have `bits` bits.
    pub fn fails(
        &self,
        functions: &[Function],
        bits: u32,
        session: &Session,
    ) -> Result<Bool, NotProven> {
        let word = |applied: &[BV], term: Term, bits: u32| match term {
            Term::Free(number) => BV::new_const(format!("byte{number}"), bits),
            Term::Constant(value) => BV::from_u64(value.into(), bits),
            Term::Applied(number) => applied[number as usize].clone(),
        };
        let mut applied = Vec::new();
        for (function, arguments) in &self.terms.applications {
            session.time_left()?;
            let Function { parameters, body, .. } = &functions[*function];
            let values = arguments.iter().zip(parameters);
            let values = Vec::from_iter(values.map(|(&it, to)| word(&applied, it, to.get_size())));
            applied.push(body.substitute(&Vec::from_iter(parameters.iter().zip(&values))));
        }
        let bytes = Vec::from_iter(self.sides.iter().map(|&term| word(&applied, term, bits)));
        let (left, right) = bytes.split_at(bytes.len() / 2);
        Ok(join(left).eq(join(right)).not())
    }
}

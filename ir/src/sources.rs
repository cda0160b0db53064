//! The registers that a program is given.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Carrier, Spans, Value};

/// The most source registers that one search reads, and the most result registers that it fills.
pub const MAX_REGISTERS: usize = 8;

/// One of the caller's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SourceRegister {
    pub source: usize,
    pub register: usize,
}

/// The sources that a program is given. Its inputs are their registers, laid end to end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sources {
    pub registers: Spans,
    pub carrier: Carrier,
    /// Those that are vectors although `carrier` is another.
    pub vectors: Vec<usize>,
}

impl Sources {
    pub fn count(&self) -> usize {
        self.registers.count()
    }

    pub fn carrier_of(&self, source: usize) -> Carrier {
        if self.vectors.contains(&source) { Carrier::Vector } else { self.carrier }
    }

    /// The number of the input that a register is.
    pub fn input(&self, SourceRegister { source, register }: SourceRegister) -> usize {
        self.registers.start(source) + register
    }

    pub fn register(&self, input: usize) -> SourceRegister {
        let (source, register) = self.registers.locate(input);
        SourceRegister { source, register }
    }

    /// Which register of its source an input is, unless that source has only one.
    pub fn part(&self, input: usize) -> (usize, Option<usize>) {
        let (source, register) = self.registers.locate(input);
        (source, (self.registers.length(source) > 1).then_some(register))
    }

    pub(crate) fn inputs_of(&self, source: usize) -> impl Iterator<Item = Value> {
        self.registers.range(source).map(Value::Input)
    }
}

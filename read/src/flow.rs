//! The permutations of a file and the values that pass between them, in any compiler's language.

use std::rc::Rc;

use lanewright_ir::{Carrier, RequestError};

use crate::geometry::Mask;

/// The most lanes that the permutations of one file may read and write together. A line of text
/// can stand for 65,535 lanes, so the file's size alone would not bound memory.
pub const MAX_FILE_LANES: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ValueId(usize);

/// What is known of one lane of a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    /// An integer. Positive floating-point zero is `Bits(0)`.
    Bits(i64),
    Poison,
    Opaque,
}

#[derive(Clone, Debug)]
pub(crate) enum Constant {
    Splat(Scalar),
    Ramp { first: i64, step: i64 },
    Lanes(Vec<Scalar>),
}

impl Constant {
    pub fn lane(&self, lane: usize) -> Scalar {
        match self {
            Self::Splat(scalar) => *scalar,
            Self::Ramp { first, step } => (step.checked_mul(lane as i64))
                .and_then(|rise| rise.checked_add(*first))
                .map_or(Scalar::Opaque, Scalar::Bits),
            Self::Lanes(lanes) => lanes.get(lane).copied().unwrap_or(Scalar::Opaque),
        }
    }
}

#[derive(Default)]
pub(crate) struct Value {
    pub constant: Option<Constant>,
    pub read_by_permutation: bool,
    pub read_by_other_code: bool,
}

/// A value as one operation sees it.
#[derive(Clone)]
pub(crate) struct Operand {
    pub value: ValueId,
    pub name: Rc<str>,
    pub lanes: usize,
    /// Given only by a language that decides it.
    pub carrier: Option<Carrier>,
}

pub(crate) struct Permutation {
    /// As requests spell it, if the file says.
    pub element: Option<String>,
    pub operands: Vec<Operand>,
    /// For each result, its lanes among those of the operands laid end to end.
    pub masks: Vec<Mask>,
    pub result_carrier: Option<Carrier>,
}

impl Permutation {
    pub fn new(element: Option<String>, operands: Vec<Operand>, masks: Vec<Mask>) -> Self {
        Self { element, operands, masks, result_carrier: None }
    }
}

pub(crate) struct Operation {
    pub line: usize,
    pub function: Option<Rc<str>>,
    pub name: Option<String>,
    pub results: Vec<ValueId>,
    pub permutation: Result<Permutation, RequestError>,
}

#[derive(Default)]
pub(crate) struct Flow {
    /// The function being read.
    pub function: Option<Rc<str>>,
    pub operations: Vec<Operation>,
    pub is_big_endian: bool,
    values: Vec<Value>,
    lanes: usize,
    max_lanes: Option<usize>,
}

impl Flow {
    pub fn new(max_lanes: Option<usize>) -> Self {
        Self { max_lanes, ..Self::default() }
    }

    pub fn define(&mut self, constant: Option<Constant>) -> ValueId {
        self.values.push(Value { constant, ..Value::default() });
        ValueId(self.values.len() - 1)
    }

    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.0]
    }

    /// Notes that something other than a permutation needs the value.
    pub fn escape(&mut self, id: ValueId) {
        self.values[id.0].read_by_other_code = true;
    }

    /// Records an operation, and gives its results.
    pub fn push(
        &mut self,
        line: usize,
        name: Option<String>,
        mut permutation: Result<Permutation, RequestError>,
    ) -> Vec<ValueId> {
        lanewright_ir::checkpoint();
        let mut results = Vec::new();
        if let Ok(Permutation { operands, masks, .. }) = &permutation {
            for operand in operands {
                self.values[operand.value.0].read_by_permutation = true;
            }
            self.lanes += masks.iter().map(Vec::len).sum::<usize>();
            self.lanes += operands.iter().map(|operand| operand.lanes).sum::<usize>();
            results.extend(masks.iter().map(|_| self.define(None)));
        }
        permutation = self.check_room(self.lanes).and(permutation);
        let function = self.function.clone();
        self.operations.push(Operation {
            line,
            function,
            name,
            results: results.clone(),
            permutation,
        });
        results
    }

    /// Reading stops once this is true. The last operation then says why.
    pub fn is_full(&self) -> bool {
        self.check_room(self.lanes).is_err()
    }

    pub fn check_room(&self, lanes: usize) -> Result<(), RequestError> {
        let limit = self.max_lanes.unwrap_or(MAX_FILE_LANES).min(MAX_FILE_LANES);
        if lanes <= limit {
            return Ok(());
        }
        let detail = format!(
            "the permutations have over {limit} lanes in all, so the rest was not read; \
             split the file"
        );
        Err(RequestError::too_large("", detail))
    }
}

/// Many items may repeat one name, so a very long one is cut.
pub(crate) fn shortened(name: &str) -> Rc<str> {
    name[..name.floor_char_boundary(1_024)].into()
}

//! The permutations of a file and the values that pass between them, in any compiler's language.

use std::cell::OnceCell;
use std::rc::Rc;

use lanewright_ir::{Carrier, InstructionSet, Op, RequestError, Target};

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

    /// Its `lanes` of so many `bits`, as lanes of another width. Both are at most 64.
    pub fn recast(&self, lanes: usize, bits: usize, to: usize) -> Self {
        if bits == to || matches!(self, Self::Splat(Scalar::Bits(0) | Scalar::Poison)) {
            return self.clone();
        }
        let piece = bits.min(to);
        let lane = |lane: usize| {
            (0..to).step_by(piece).try_fold(0, |sum, low| {
                match self.lane((lane * to + low) / bits) {
                    Scalar::Bits(number) if bits.max(to) <= 64 => Ok(sum
                        | (number as u64 >> ((lane * to + low) % bits) & u64::MAX >> (64 - piece))
                            << low),
                    Scalar::Poison if to <= bits => Err(Scalar::Poison),
                    _ => Err(Scalar::Opaque),
                }
            })
        };
        Self::Lanes(
            (0..lanes * bits / to)
                .map(|at| lane(at).map_or_else(|unknown| unknown, |sum| Scalar::Bits(sum as i64)))
                .collect(),
        )
    }
}

#[derive(Default)]
pub(crate) struct Value {
    pub constant: Option<Constant>,
    pub read_by_permutation: bool,
    /// The first line on which something other than a permutation reads it.
    pub escapes_on: Option<usize>,
    /// The line on which other code makes it, or 0.
    pub made_on: usize,
    /// Whether its lanes are known to be equal.
    pub is_splat: bool,
    /// Which of its function's parameters it is.
    pub parameter: Option<usize>,
    /// Its place among results, in a language whose results have an order.
    pub rank: usize,
    /// What the file first calls it, if it has other names too.
    pub name: Option<Rc<str>>,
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

/// How an operation takes part in a region.
#[derive(Clone, PartialEq)]
pub(crate) enum Kind {
    /// A permutation in its own right, whose cost only a compiler knows.
    Shuffle,
    /// It moves lanes, but is read only as part of a region.
    Glue,
    /// Glue that puts its last operand, a scalar, in a vector.
    Insert,
    /// It moves bytes within lanes, which makes it a permutation only next to one.
    Arithmetic,
    /// The same for an or, which moves bytes where its other operand is zero.
    Or,
    /// One of the target's instructions. Its mask only gives the bytes that its result has.
    Step(Op, Target),
}

pub(crate) struct Permutation {
    pub kind: Kind,
    /// Whether its masks and its operands count bytes, whatever the element of its result is.
    pub is_in_bytes: bool,
    pub gives_scalar: bool,
    /// As requests spell it, if the file says.
    pub element: Option<String>,
    pub operands: Vec<Operand>,
    /// For each result, its lanes among those of the operands laid end to end.
    pub masks: Vec<Mask>,
    pub result_carrier: Option<Carrier>,
}

impl Permutation {
    pub fn new(element: Option<String>, operands: Vec<Operand>, masks: Vec<Mask>) -> Self {
        Self {
            kind: Kind::Shuffle,
            is_in_bytes: false,
            gives_scalar: false,
            element,
            operands,
            masks,
            result_carrier: None,
        }
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn in_bytes(
        kind: Kind,
        element: Option<String>,
        operands: Vec<Operand>,
        mask: Mask,
    ) -> Self {
        Self { kind, is_in_bytes: true, ..Self::new(element, operands, vec![mask]) }
    }

    pub fn step(
        op: Op,
        target: Target,
        element: Option<String>,
        operands: Vec<Operand>,
        bytes: usize,
    ) -> Self {
        let result_carrier = Some(op.result_carrier());
        Self {
            result_carrier,
            ..Self::in_bytes(
                Kind::Step(op, target),
                element,
                operands,
                vec![lanewright_ir::Lane::Any; bytes],
            )
        }
    }
}

pub(crate) struct Operation {
    pub line: usize,
    pub function: Option<Rc<str>>,
    /// Counts the basic blocks of the file.
    pub block: usize,
    pub name: Option<String>,
    pub results: Vec<ValueId>,
    pub permutation: Result<Permutation, RequestError>,
}

/// What a reader needs to know of the options.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting {
    pub fuse: bool,
    pub target: Option<Target>,
    /// How many times their least length scalable vectors are taken to be, if the target has them.
    pub vscale: Option<usize>,
    pub max_lanes: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Flow {
    pub setting: Setting,
    /// The line being read.
    pub line: usize,
    pub block: usize,
    /// The function of each operation that seems to move lanes, and that was not understood.
    pub not_understood: Vec<Option<Rc<str>>>,
    /// The function being read.
    pub function: Option<Rc<str>>,
    pub operations: Vec<Operation>,
    pub is_big_endian: bool,
    values: Vec<Value>,
    lanes: usize,
    zero: OnceCell<Option<Op>>,
}

impl Flow {
    pub fn new(setting: Setting) -> Self {
        Self { setting, ..Self::default() }
    }

    pub fn miss(&mut self) {
        self.not_understood.push(self.function.clone());
    }

    pub fn value_mut(&mut self, id: ValueId) -> &mut Value {
        &mut self.values[id.0]
    }

    pub fn define(&mut self, constant: Option<Constant>) -> ValueId {
        self.values.push(Value { constant, ..Value::default() });
        ValueId(self.values.len() - 1)
    }

    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.0]
    }

    /// The instruction that makes an operand, if that is all zeros.
    pub fn zero_for(&self, operand: &Operand) -> Option<Op> {
        let constant = self.value(operand.value).constant.as_ref()?;
        (0..operand.lanes).all(|lane| constant.lane(lane) == Scalar::Bits(0)).then_some(())?;
        self.zero
            .get_or_init(|| InstructionSet::full(self.setting.target?).repertoire().zero)
            .clone()
    }

    /// Notes that something other than a permutation needs the value.
    pub fn escape(&mut self, id: ValueId) {
        self.values[id.0].escapes_on.get_or_insert(self.line);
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
            block: self.block,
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
        let limit = self.setting.max_lanes.unwrap_or(MAX_FILE_LANES).min(MAX_FILE_LANES);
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

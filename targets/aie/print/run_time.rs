//! The steps that take run-time operands, in LLVM IR and MLIR.

use lanewright_codegen::parameters;
use lanewright_ir::{Amount, Arithmetic, Operation};

use super::intrinsics::Dialect;
use super::ssa::{Scalar, Type, Typed};
use crate::aie::Instruction;

/// Registers in memory, as an array of scalars.
#[derive(Clone)]
pub(super) struct Spill {
    pub name: String,
    /// All of it, as if it were a vector.
    pub of: Type,
}

/// What a language must be able to do with scalars. Arithmetic is on `i32`.
pub(super) trait ScalarDialect: Dialect {
    /// An operation by its names in LLVM IR and in MLIR.
    fn integer_op(&mut self, names: [&str; 2], a: &Typed, b: &Typed) -> Typed;

    fn arithmetic(&mut self, operation: Arithmetic, a: &Typed, b: &Typed) -> Typed {
        let names = match operation {
            Arithmetic::Add => ["add", "addi"],
            Arithmetic::And => ["and", "andi"],
            Arithmetic::ShiftLeft => ["shl", "shli"],
        };
        self.integer_op(names, a, b)
    }

    /// All ones if the compare, such as `ult`, holds, and else zero.
    fn mask_if(&mut self, compare: &str, a: &Typed, b: &Typed) -> Typed;

    /// Gives the lane in its own type.
    fn lane_at(&mut self, vector: &Typed, lane: &Typed) -> Typed;

    /// Takes the lane in its own type.
    fn with_lane(&mut self, vector: &Typed, lane: usize, value: &Typed) -> Typed;

    /// A vector of type `of` with the scalar in every lane.
    fn splat(&mut self, of: Type, scalar: Typed) -> Typed;

    /// Truncates or zero-extends to a different width.
    fn resize(&mut self, value: &Typed, to: Type) -> Typed;

    fn spill(&mut self, registers: &[Typed]) -> Spill;

    /// Gives the lane in its own type.
    fn reload(&mut self, spill: &Spill, lane: &Typed) -> Typed;

    fn shift_by(&mut self, pair: &[Typed], bytes: Typed) -> Typed {
        let rest = [self.word(0), bytes];
        self.intrinsic("vshift.I512.I512", Type::WORDS, (pair, Type::WORDS), &rest)
    }

    fn select_halves(&mut self, pair: &[Typed], mask: Typed) -> Typed {
        self.intrinsic("vsel16", Type::register(16), (pair, Type::register(16)), &[mask])
    }

    fn with_constant(&mut self, operation: Arithmetic, value: &Typed, constant: i32) -> Typed {
        let constant = self.word(constant);
        self.arithmetic(operation, value, &constant)
    }
}

/// The parameters of a signature, which come straight after the sources.
pub(super) fn declare(
    question: &lanewright_ir::Question,
    mut others: Vec<String>,
    declaration: fn(String) -> String,
) -> Vec<String> {
    let sources = question.sources().count();
    others.splice(sources..sources, parameters::identifiers(question).into_iter().map(declaration));
    others
}

pub(super) fn step(dialect: &mut impl ScalarDialect, op: &Instruction, args: &[Typed]) -> Typed {
    match (op, op.amount().map(|of| amount(dialect, of))) {
        (Instruction::ShiftBy { .. }, Some(bytes)) => dialect.shift_by(args, bytes),
        (Instruction::SelectIf { .. }, Some(amount)) => {
            let zero = dialect.word(0);
            let mask = dialect.mask_if("ne", &amount, &zero);
            dialect.select_halves(args, mask)
        }
        (&Instruction::BroadcastBy { bits, .. }, Some(lane)) => {
            broadcast(dialect, &args[0], bits, lane)
        }
        (&Instruction::LoadLane { bits, lane, table_lanes }, _) => {
            load_lane(dialect, args, bits.into(), lane.into(), table_lanes)
        }
        _ => unreachable!("{op:?} takes no run-time operand on AIE"),
    }
}

fn amount(dialect: &mut impl ScalarDialect, amount: &Amount) -> Typed {
    let name = format!("%{}", parameters::spelt(&amount.parameter));
    amount.steps().fold(Typed { name, of: Type::I32 }, |value, (operation, constant)| {
        dialect.with_constant(operation, &value, constant)
    })
}

/// Where each word of a lane is among the words. A lane of up to 32 bits is one word.
fn words(dialect: &mut impl ScalarDialect, lane: Typed, bits: usize) -> Vec<Typed> {
    if bits < 64 {
        return vec![lane];
    }
    let low = dialect.with_constant(Arithmetic::ShiftLeft, &lane, 1);
    let high = dialect.with_constant(Arithmetic::Add, &low, 1);
    vec![low, high]
}

fn broadcast(dialect: &mut impl ScalarDialect, a: &Typed, bits: u8, lane: Typed) -> Typed {
    let of = Type::register(usize::from(bits.min(32)));
    let vector = (std::slice::from_ref(a), of);
    if dialect.is_aie2() && bits == 64 {
        let rest = [lane, dialect.word(1)];
        let pair = dialect.intrinsic("vextract.elem64.I512", Type::PREDICATE, vector, &rest);
        return dialect.intrinsic("vbroadcast64.I512", of, (&[], of), &[pair]);
    } else if dialect.is_aie2() {
        return dialect.intrinsic(&format!("vextract.broadcast{bits}.I512"), of, vector, &[lane]);
    }
    // The backend pairs the two words of a 64-bit lane only at a constant index, so take it whole.
    let a = dialect.cast(a, Type::register(bits.into()));
    let scalar = dialect.lane_at(&a, &lane);
    let spread = dialect.splat(a.of, scalar);
    dialect.cast(&spread, of)
}

fn spilled(dialect: &mut impl ScalarDialect, registers: &[Typed], of: Type) -> Spill {
    let registers = Vec::from_iter(registers.iter().map(|register| dialect.cast(register, of)));
    let key = Vec::from_iter(registers.iter().map(|register| register.name.clone()));
    if let Some(spill) = dialect.body().spills.get(&key) {
        return spill.clone();
    }
    let spill = dialect.spill(&registers);
    dialect.body().spills.insert(key, spill.clone());
    spill
}

fn resized(dialect: &mut impl ScalarDialect, value: Typed, to: Type) -> Typed {
    if value.of == to { value } else { dialect.resize(&value, to) }
}

fn load_lane(
    dialect: &mut impl ScalarDialect,
    args: &[Typed],
    bits: usize,
    lane: usize,
    table_lanes: u16,
) -> Typed {
    let (of, count) = (Type::register(bits.min(32)), bits.div_ceil(32));
    let (table, indices) = (spilled(dialect, &args[2..], of), spilled(dialect, &args[1..2], of));
    let index = Vec::from_iter((count * lane..count * (lane + 1)).map(|at| {
        let at = dialect.word(at as i32);
        let word = dialect.reload(&indices, &at);
        resized(dialect, word, Type::I32)
    }));
    let limit = dialect.word(table_lanes);
    let mut keep = dialect.mask_if("ult", &index[0], &limit);
    if let Some(high) = index.get(1) {
        let zero = dialect.word(0);
        let fits = dialect.mask_if("eq", high, &zero);
        keep = dialect.arithmetic(Arithmetic::And, &keep, &fits);
    }
    let place = dialect.arithmetic(Arithmetic::And, &index[0], &keep);
    let (so_far, places) = (dialect.cast(&args[0], of), words(dialect, place, bits));
    (count * lane..).zip(places).fold(so_far, |so_far, (at, place)| {
        let word = dialect.reload(&table, &place);
        let word = resized(dialect, word, Type::I32);
        let word = dialect.arithmetic(Arithmetic::And, &word, &keep);
        let word = resized(dialect, word, Type::scalar(Scalar::Integer(bits.min(32))));
        dialect.with_lane(&so_far, at, &word)
    })
}

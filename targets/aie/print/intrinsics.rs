//! Steps as calls of the backend's intrinsics: all of LLVM IR's, and MLIR's where aievec has no op.

use lanewright_codegen::Function;
use lanewright_ir::{Carrier, Nest, Operation, Question, SourceRegister};

use super::nests::{Buffer, Index, Loop, LoopPrinter};
use super::run_time::{self, ScalarDialect};
use super::ssa::{Body, Type, Typed};
use super::walk::{Passed, StepPrinter, padded};
use crate::aie::{AIE2, Instruction};

/// What one of the two languages must be able to write.
pub(super) trait Dialect: Sized {
    fn question(&self) -> &Question;

    fn body(&mut self) -> &mut Body;

    fn bitcast(&mut self, value: &Typed, to: Type) -> Typed;

    /// A scalar or a vector with those lanes.
    fn constant(&mut self, of: Type, lanes: &[i32]) -> Typed;

    fn call(&mut self, intrinsic: &str, returns: Type, args: &[Typed]) -> Typed;

    fn shuffle(&mut self, a: &Typed, b: &Typed, mask: &[usize]) -> Typed;

    /// Reads or writes one register, of type `of`, of a value that lies in memory.
    fn load(&mut self, array: &str, of: Type, passed: Passed, index: Index) -> Typed;

    fn store(&mut self, array: &str, value: &Typed, passed: Passed, index: Index);

    fn open_loop(&mut self, of: &Loop);

    fn close_loop(&mut self, of: &Loop);

    /// The step in the language's own way, if it has one.
    fn native_step(&mut self, op: &Instruction, args: &[Typed]) -> Option<Typed>;

    /// One register of a wider value.
    fn part(&mut self, whole: &Typed, passed: Passed, register: usize) -> Typed {
        part(self, whole, passed, register)
    }

    /// Two values, end to end.
    fn join(&mut self, low: &Typed, high: &Typed, carrier: Carrier) -> Typed {
        join(self, low, high, carrier)
    }

    fn cast(&mut self, value: &Typed, to: Type) -> Typed {
        if value.of == to { value.clone() } else { self.bitcast(value, to) }
    }

    fn word(&mut self, value: impl Into<i32>) -> Typed {
        self.constant(Type::I32, &[value.into()])
    }

    fn is_aie2(&self) -> bool {
        self.question().target() == AIE2
    }

    /// What an access to one register in memory must claim, or the backend splits the access.
    fn alignment(&self, carrier: Carrier) -> usize {
        match carrier {
            Carrier::Predicate => 4,
            _ if self.is_aie2() => 32,
            _ => 64,
        }
    }

    /// Calls one of the target's intrinsics on `vectors`, cast to `of`, and then `rest`.
    fn intrinsic(
        &mut self,
        name: &str,
        returns: Type,
        (vectors, of): (&[Typed], Type),
        rest: &[Typed],
    ) -> Typed {
        let mut args: Vec<Typed> = vectors.iter().map(|vector| self.cast(vector, of)).collect();
        args.extend_from_slice(rest);
        self.call(&format!("llvm.{}.{name}", self.question().target()), returns, &args)
    }
}

fn step(dialect: &mut impl Dialect, op: &Instruction, args: &[Typed]) -> Typed {
    let words = crate::aie::cost::constant_words(dialect.question().problem().instructions(), op);
    let mut shift = |step: u8, bytes: u8| {
        let rest = [dialect.word(step), dialect.word(bytes)];
        dialect.intrinsic("vshift.I512.I512", Type::WORDS, (args, Type::WORDS), &rest)
    };
    match *op {
        Instruction::Shift { bytes } => shift(0, bytes),
        Instruction::ShiftAlign { step, bytes } => shift(step, bytes),
        Instruction::Shuffle { mode, .. } => vshuffle(dialect, args, mode),
        Instruction::Select { bits, .. } => {
            let of = Type::register(bits.into());
            let mask =
                dialect.constant(if bits == 8 { Type::PREDICATE } else { Type::I32 }, &words);
            dialect.intrinsic(&format!("vsel{bits}"), of, (args, of), &[mask])
        }
        Instruction::SelectBy {} => {
            dialect.intrinsic("vsel8", Type::BYTES, (&args[..2], Type::BYTES), &args[2..])
        }
        Instruction::LessThan {} => {
            let unsigned = dialect.word(0);
            dialect.intrinsic("vlt8", Type::PREDICATE, (args, Type::BYTES), &[unsigned])
        }
        Instruction::IsZero {} => {
            dialect.intrinsic("veqz8", Type::PREDICATE, (args, Type::BYTES), &[])
        }
        Instruction::Broadcast { bits, lane } => broadcast(dialect, &args[0], bits, lane),
        Instruction::Splat { bits, .. } => {
            let (of, value) = (Type::register(bits.into()), dialect.word(words[0]));
            dialect.intrinsic(&format!("vbroadcast{bits}.I512"), of, (&[], of), &[value])
        }
        Instruction::ToVector {} | Instruction::ToAccumulator {} => {
            dialect.cast(&args[0], Type::WORDS)
        }
        _ => unreachable!("{op:?} has no intrinsic"),
    }
}

pub(super) fn vshuffle(dialect: &mut impl Dialect, args: &[Typed], mode: u8) -> Typed {
    let (vectors, mode) = (padded(args, 2), dialect.word(mode));
    dialect.intrinsic("vshuffle", Type::WORDS, (&vectors, Type::WORDS), &[mode])
}

pub(super) fn broadcast(dialect: &mut impl Dialect, a: &Typed, bits: u8, lane: u8) -> Typed {
    let of = Type::register(usize::from(bits.min(32)));
    let vector = (std::slice::from_ref(a), of);
    match (bits, dialect.is_aie2()) {
        (64, true) => {
            let rest = [dialect.word(lane), dialect.word(1)];
            let pair = dialect.intrinsic("vextract.elem64.I512", Type::PREDICATE, vector, &rest);
            dialect.intrinsic("vbroadcast64.I512", of, (&[], of), &[pair])
        }
        (128, _) | (_, true) => {
            let lane = dialect.word(lane);
            dialect.intrinsic(&format!("vextract.broadcast{bits}.I512"), of, vector, &[lane])
        }
        _ => {
            let (a, width) = (dialect.cast(a, of), if bits == 64 { 2 } else { 1 });
            let mask = (0..of.lane_count()).map(|at| usize::from(lane) * width + at % width);
            dialect.shuffle(&a, &a, &mask.collect::<Vec<_>>())
        }
    }
}

/// AIE2's backend takes a `shufflevector` apart lane by lane, so it gets intrinsics.
pub(super) fn part(dialect: &mut impl Dialect, whole: &Typed, passed: Passed, at: usize) -> Typed {
    if !dialect.is_aie2() {
        let lanes = Type::passed(dialect.question(), passed.carrier).lane_count();
        return dialect.shuffle(whole, whole, &(at * lanes..(at + 1) * lanes).collect::<Vec<_>>());
    }
    let (name, of) = match passed.carrier {
        Carrier::Accumulator => ("ext.512.1024.acc", Type::register(64)),
        _ => ("ext.I512.I1024", Type::WORDS),
    };
    let half = dialect.word(at as i32);
    dialect.intrinsic(name, of, (std::slice::from_ref(whole), of.times(2)), &[half])
}

pub(super) fn join(dialect: &mut impl Dialect, low: &Typed, high: &Typed, on: Carrier) -> Typed {
    if !dialect.is_aie2() {
        let high = dialect.cast(high, low.of);
        return dialect.shuffle(low, &high, &(0..2 * low.of.lane_count()).collect::<Vec<_>>());
    }
    let (name, of) = match on {
        Carrier::Accumulator => ("concat.1024.512.acc", Type::register(64)),
        _ => ("concat.I1024.I512", Type::WORDS),
    };
    dialect.intrinsic(name, of.times(2), (&[low.clone(), high.clone()], of), &[])
}

fn joined(dialect: &mut impl Dialect, registers: &[Typed], carrier: Carrier) -> Typed {
    if let [only] = registers {
        return only.clone();
    }
    let (low, high) = registers.split_at(registers.len() / 2);
    let (low, high) = (joined(dialect, low, carrier), joined(dialect, high, carrier));
    dialect.join(&low, &high, carrier)
}

pub(super) struct Steps<'a, D>(pub &'a mut D);

impl<D: ScalarDialect> StepPrinter for Steps<'_, D> {
    type Register = Typed;

    fn source(&mut self, SourceRegister { source, register }: SourceRegister) -> Typed {
        let held = self.0.question().held_by(source);
        let source = held.start;
        let (name, passed) =
            (format!("%src{source}"), Passed::source(self.0.question().as_asked(), source));
        let of = Type::passed(self.0.question(), passed.carrier);
        if held.len() == 2 {
            let sources = [source, source + 1].map(|at| Typed { name: format!("%src{at}"), of });
            return super::further::halves(self.0, &sources);
        }
        let value = match passed.held_in {
            Some(1) => return Typed { name, of },
            Some(size) => self.0.part(&Typed { name, of: of.times(size) }, passed, register),
            None => self.0.load(&name, of, passed, Index::fixed(register)),
        };
        self.0.body().name(value, &format!("s{source}_{register}"))
    }

    fn step(&mut self, id: &str, op: &Instruction, args: &[Typed]) -> Typed {
        let value = match op.is_run_time() {
            true => run_time::step(self.0, op, args),
            false => super::further::step(self.0, op, args)
                .or_else(|| self.0.native_step(op, args))
                .unwrap_or_else(|| step(self.0, op, args)),
        };
        self.0.body().name(value, id)
    }
}

impl<D: ScalarDialect> LoopPrinter for Steps<'_, D> {
    fn open(&mut self, loops: &[Loop], _: &Nest) {
        loops.iter().for_each(|each| self.0.open_loop(each));
    }

    fn close(&mut self, loops: &[Loop], _: &Nest) {
        loops.iter().rev().for_each(|each| self.0.close_loop(each));
    }

    fn load(&mut self, id: &str, Buffer { name, passed }: &Buffer, index: Index) -> Typed {
        let of = Type::passed(self.0.question(), passed.carrier);
        let value = self.0.load(&format!("%{name}"), of, *passed, index);
        self.0.body().name(value, id)
    }

    fn store(&mut self, Buffer { name, passed }: &Buffer, index: Index, value: &Typed) {
        let value = self.0.cast(value, Type::passed(self.0.question(), passed.carrier));
        self.0.store(&format!("%{name}"), &value, *passed, index);
    }
}

/// Writes all of a function's body but its return, and gives the values to return. A result that
/// lies in memory is stored to `%result0`, `%result1` and so on instead.
pub(super) fn write_body(dialect: &mut impl ScalarDialect, function: &Function) -> Vec<Typed> {
    let results = Steps(dialect).walk(function);
    let mut returned = Vec::new();
    for (index, (passed, registers)) in
        Passed::results(function.question).into_iter().zip(results).enumerate()
    {
        let of = Type::passed(function.question, passed.carrier);
        if let Some(size) = passed.held_in {
            let whole = joined(dialect, &padded(&registers, size), passed.carrier);
            returned.push(dialect.cast(&whole, of.times(size)));
            continue;
        }
        for (register, value) in registers.iter().enumerate() {
            let value = dialect.cast(value, of);
            dialect.store(&format!("%result{index}"), &value, passed, Index::fixed(register));
        }
    }
    returned
}

/// A signature's parameters: each source, then each result that lies in memory.
pub(super) fn parameters(question: &Question) -> impl Iterator<Item = (String, Passed)> {
    let source = |index| (format!("%src{index}"), Passed::source(question.as_asked(), index));
    let sources = (0..question.as_asked().sources().count()).map(source);
    let results = Passed::results(question).into_iter().enumerate();
    let in_memory = results.filter(|(_, result)| result.held_in.is_none());
    sources.chain(in_memory.map(|(index, result)| (format!("%result{index}"), result)))
}

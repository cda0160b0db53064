//! The target's own instructions in LLVM IR and MLIR: intrinsics, operations and inline assembly.

use lanewright_codegen::Printer;
use lanewright_codegen::decode::{
    Argument, Decoded, Decoder, Held, Machine, Tables, seems_to_move_lanes,
};
use lanewright_ir::{Carrier, Lane, Target, Value};

use crate::flow::{Constant, Kind, Operand, Permutation, Scalar};
use crate::ssa::{Meaning, Scope};
use crate::trace::castable_bits;

pub(crate) fn decoder(target: Target) -> Option<&'static dyn Decoder> {
    target.interface::<dyn Printer>().decoder()
}

/// The bits in a lane of an element, where that is known.
pub(crate) fn bits_of(element: &str) -> Option<usize> {
    if element == "i1" { Some(1) } else { castable_bits(element) }
}

/// A call, with its operands as bytes.
pub(crate) struct Call {
    operands: Vec<Operand>,
    pub args: Vec<Argument>,
    element: String,
    result_bytes: usize,
}

impl Call {
    pub fn new(element: &str, lanes: usize) -> Option<Self> {
        Some(Self {
            operands: Vec::new(),
            args: Vec::new(),
            element: element.to_owned(),
            result_bytes: (bits_of(element)? * lanes).div_ceil(8),
        })
    }

    pub fn add(&mut self, mut operand: Operand, element: &str, scope: &mut Scope) -> Option<()> {
        let (bits, known) = (bits_of(element)?, scope.flow.value(operand.value).constant.clone());
        let (bytes, known) =
            ((operand.lanes * bits).div_ceil(8), known.map(|it| it.recast(operand.lanes, bits, 8)));
        let byte = |known: &Constant, at| {
            if let Scalar::Bits(byte) = known.lane(at) { Some(byte as u8) } else { None }
        };
        let constant =
            known.as_ref().and_then(|known| (0..bytes).map(|at| byte(known, at)).collect());
        if known.is_some() {
            operand.value = scope.flow.define(known);
        }
        self.args.push(Argument { bytes, constant, keyword: None });
        self.operands.push(Operand { lanes: bytes, ..operand });
        Some(())
    }

    fn meaning<'a>(self, decoded: Decoded, target: Target, scope: &Scope) -> Option<Meaning<'a>> {
        let chosen = |numbers: Vec<usize>| {
            numbers.into_iter().map(|at| self.operands.get(at).cloned()).collect::<Option<Vec<_>>>()
        };
        Some(Meaning::Permutation(match decoded {
            Decoded::Step(op, operands) => {
                (op.check(target).is_ok()
                    && op.operand_carriers(operands.len()).len() == operands.len())
                .then_some(())?;
                Permutation::step(
                    op,
                    target,
                    Some(self.element.clone()),
                    chosen(operands)?,
                    self.result_bytes,
                )
            }
            Decoded::Wiring(..) if !scope.flow.setting.fuse => return Some(Meaning::Other),
            Decoded::Wiring(operands, bytes) => {
                let operands = chosen(operands)?;
                let total: usize = operands.iter().map(|it| it.lanes).sum();
                let mask = bytes
                    .into_iter()
                    .map(|byte| (byte < total).then_some(Lane::Source(byte as u32)))
                    .collect::<Option<_>>()?;
                Permutation::in_bytes(Kind::Glue, Some(self.element.clone()), operands, mask)
            }
        }))
    }

    pub fn intrinsic<'a>(self, name: &str, scope: &Scope) -> Option<Meaning<'a>> {
        let target = scope.flow.setting.target.filter(|_| !scope.flow.is_big_endian)?;
        let decoded = decoder(target)?.intrinsic(target, name, &self.args, self.result_bytes)?;
        self.meaning(decoded, target, scope)
    }

    /// One instruction of inline assembly, with one result.
    pub fn inline<'a>(self, text: &str, constraints: &str, scope: &Scope) -> Option<Meaning<'a>> {
        let (target, tables) =
            (scope.flow.setting.target.filter(|_| !scope.flow.is_big_endian)?, Tables::default());
        let (decoder, mut machine) = (decoder(target)?, Machine::new(target, &tables));
        let constraints = Vec::from_iter(constraints.split(',').filter(|it| !it.starts_with('~')));
        (constraints.len() == 1 + self.args.len()).then_some(())?;
        let register = |number: usize, modifier| {
            let own = if *constraints.get(number)? == "0" { 0 } else { number };
            decoder.inline_register(
                target,
                own,
                constraints[own],
                modifier,
                number.checked_sub(1).map_or(self.result_bytes, |at| self.args[at].bytes),
            )
        };
        let mut cells = Vec::new();
        for (at, arg) in self.args.iter().enumerate() {
            let (_, cell) = register(1 + at, None)?;
            machine
                .cells
                .extend(arg.constant.clone().map(|bytes| (cell.clone(), Held::Constant(bytes))));
            cells.push(cell);
        }
        let mut line = String::new();
        for (at, part) in text.replace("$$", "\0").split('$').enumerate() {
            let end = if at == 0 {
                0
            } else if part.starts_with('{') {
                part.find('}')? + 1
            } else {
                part.find(|it: char| !it.is_ascii_digit()).unwrap_or(part.len())
            };
            if at > 0 {
                let mut operand = part[..end].trim_matches(['{', '}']).split(':');
                line += &register(
                    operand.next()?.parse().ok()?,
                    operand.next().and_then(|it| it.chars().next()),
                )?
                .0;
            }
            line += &part[end..].replace('\0', "$");
        }
        decoder.run(&mut machine, &line);
        let [node] = &machine.circuit.nodes[..] else { return None };
        let operand = |arg: &Value| {
            let ((origin, _), ..): &(_, Carrier, _) =
                machine.inputs.get(arg.number(machine.inputs.len()))?;
            cells.iter().position(|(name, _)| origin.split(' ').next() == Some(name))
        };
        let decoded =
            Decoded::Step(node.op.clone(), node.args.iter().map(operand).collect::<Option<_>>()?);
        self.meaning(decoded, target, scope)
    }
}

/// For a call that could not be read.
pub(crate) fn unread<'a>(name: &str) -> Meaning<'a> {
    if seems_to_move_lanes(name) { Meaning::NotUnderstood } else { Meaning::Other }
}

//! A target with four-byte registers, written as `docs/contributing/adding-a-target.md` says. It has one of each
//! kind of template, and is small enough for a naive enumerator.

use lanewright_codegen::{Function, Printer};
use lanewright_ir::*;
use lanewright_smt::Definitions;
use lanewright_smt::bits::{BV, join, lane, lanes};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::openapi::{RefOr, Schema};

static FAMILY: Family = lanewright_targets::family!(Toy);
pub const TOY: Target = Target::new(&FAMILY, "toy", 4);

struct Toy;

/// Table entries past the operands' eight bytes.
const ZERO: u8 = 8;
const KEPT: u8 = 9;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Kind {
    /// Any byte of the same half, or zero.
    Near,
    /// Any byte.
    Far,
    /// Any half of a or b.
    Halves,
    /// The low halves interleaved, under a merging write mask.
    Zip,
    /// The high halves interleaved, under a zeroing write mask of halves.
    High,
    Shift,
    Or,
    /// The low byte of each half of a and b, if the high one is zero.
    Pack,
}

impl Kind {
    fn template(self) -> Template {
        let byte = |at: usize, reach: [u64; 2]| Field {
            bytes: 1 << at,
            reach,
            clears: self == Self::Near || reach == [0; 2],
        };
        let each = |reach: &dyn Fn(usize) -> [u64; 2]| {
            Vec::from_iter((0..4).map(|at| byte(at, reach(at))))
        };
        let from = |operand: usize, at: usize| [0, 1].map(|own| u64::from(own == operand) << at);
        let (operands, fields) = match self {
            Self::Near => (1, each(&|at| [3 << (at & 2), 0])),
            Self::Far => (1, each(&|_| [15, 0])),
            Self::Halves => {
                (2, [3, 12].map(|bytes| Field { bytes, reach: [5; 2], clears: false }).into())
            }
            Self::Zip => (2, each(&|at| from(at % 2, at / 2))),
            Self::High => (2, each(&|at| from(at % 2, 2 + at / 2))),
            Self::Shift => (1, each(&|at| [2 << at & 15, 0])),
            Self::Or => (2, each(&|at| [1 << at; 2])),
            Self::Pack => (2, each(&|at| from(at / 2, at % 2 * 2))),
        };
        let (rule, mask_bytes) = match self {
            Self::Or => (Rule::Disjoint, None),
            Self::Pack => (Rule::Pack(2), None),
            Self::Zip => (Rule::Always, Some(1)),
            Self::High => (Rule::Always, Some(2)),
            Self::Near | Self::Far | Self::Halves | Self::Shift => (Rule::Always, None),
        };
        Template {
            id: self as usize,
            operands,
            fields,
            rule,
            mask_bytes,
            merges: self == Self::Zip,
            width: 4,
            weight: 100,
            table_bytes: 0,
        }
    }

    /// Every table that it can have.
    fn tables(self) -> Vec<[u8; 4]> {
        let template = self.template();
        let widen = |tables: Vec<[u8; 4]>, bytes: u64, options: Vec<Option<u8>>| {
            let with = |table: &[u8; 4], option: Option<u8>| {
                std::array::from_fn(|at| match (bytes >> at & 1, option) {
                    (1, Some(entry @ ZERO..)) => entry,
                    (1, Some(first)) => first + at as u8 - bytes.trailing_zeros() as u8,
                    _ => table[at],
                })
            };
            Vec::from_iter(
                tables
                    .iter()
                    .flat_map(|table| options.iter().map(move |&option| with(table, option))),
            )
        };
        let mut tables = vec![[0; 4]];
        for field in &template.fields {
            let places = (0..8).filter(|&at| field.reach[usize::from(at / 4)] >> (at % 4) & 1 == 1);
            tables = widen(
                tables,
                field.bytes,
                places.chain(field.clears.then_some(ZERO)).map(Some).collect(),
            );
        }
        for (size, start) in template
            .mask_bytes
            .into_iter()
            .flat_map(|size| (0..4).step_by(size).map(move |start| (size, start)))
        {
            tables = widen(
                tables,
                ((1 << size) - 1) << start,
                vec![None, Some(if template.merges { KEPT } else { ZERO })],
            );
        }
        tables.truncate(if template.rule == Rule::Always { usize::MAX } else { 1 });
        tables
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Instruction {
    op: Kind,
    table: [u8; 4],
}

impl Instruction {
    fn pick(&self, at: usize) -> Pick {
        match self.table[at] {
            ZERO => Pick::Constant(0),
            KEPT => Pick::Operand { operand: 0, byte: at as u8 },
            entry => Pick::Operand {
                operand: entry / 4 + u8::from(self.op == Kind::Zip),
                byte: entry % 4,
            },
        }
    }
}

impl Operation for Instruction {
    fn name(&self) -> &'static str {
        self.op.into()
    }

    fn summary(&self) -> &'static str {
        "Each byte as its table says."
    }

    fn check(&self, _: Target) -> Result<(), String> {
        self.op
            .tables()
            .contains(&self.table)
            .then_some(())
            .ok_or("it has no such table".to_owned())
    }

    fn operand_carriers(&self, _: usize) -> &'static [Carrier] {
        &[Carrier::Vector; 3][..self.op.template().operands + usize::from(self.op == Kind::Zip)]
    }

    fn picks(&self, _: Target, _: usize) -> Option<Vec<Pick>> {
        (!matches!(self.op, Kind::Or | Kind::Pack))
            .then(|| (0..4).map(|at| self.pick(at)).collect())
    }

    fn compute(&self, _: Target, args: &[&[Label]], _: u32) -> Vec<Label> {
        let byte = |at: usize| match (self.op, args[0][at], args[1][at]) {
            (Kind::Pack, ..) if args[at / 2][at % 2 * 2 + 1] == Label::Constant(0) => {
                self.pick(at).label(args)
            }
            (Kind::Or, only, Label::Constant(0)) | (Kind::Or, Label::Constant(0), only) => only,
            (Kind::Or, a, b) if a == b => a,
            _ => Label::Unknown,
        };
        (0..4).map(byte).collect()
    }

    fn is_bytewise(&self) -> bool {
        self.op == Kind::Or
    }
}

impl Hardware for Toy {
    fn targets(&self) -> Vec<Target> {
        vec![TOY]
    }

    fn model_revision(&self, _: Target) -> u32 {
        1
    }
}

impl Catalogue for Toy {
    fn entries(&self, _: Target) -> Vec<String> {
        Kind::VARIANTS.iter().map(|kind| <&str>::from(kind).to_owned()).collect()
    }

    fn parse(&self, _: Target, written: serde_json::Value) -> Result<Op, RequestError> {
        json::from_value::<Instruction>(&written).map(Op::from)
    }

    fn samples(&self, _: Target) -> Vec<Op> {
        Kind::VARIANTS
            .iter()
            .flat_map(|&op| {
                op.tables().into_iter().map(move |table| Instruction { op, table }.into())
            })
            .collect()
    }

    fn schemas(&self) -> Vec<(String, RefOr<Schema>)> {
        Vec::new()
    }
}

impl Moves for Toy {
    fn repertoire(&self, set: &InstructionSet, _: Carrier) -> Repertoire {
        let kinds = Kind::VARIANTS
            .iter()
            .filter(|&&op| set.has(&Instruction { op, table: op.tables()[0] }.into()));
        Repertoire {
            templates: kinds.map(|kind| kind.template()).collect(),
            ..Repertoire::empty(set)
        }
    }

    fn instantiate(&self, _: &InstructionSet, instance: &Instance) -> Option<Op> {
        let op = Kind::VARIANTS[instance.template];
        let gives = |table: &[u8; 4]| {
            (0..4).all(|at| match instance.picks[at] {
                _ if instance.kept >> at & 1 == 1 => table[at] >= ZERO,
                Pick::Operand { operand, byte } => {
                    op == Kind::Or || table[at] == 4 * operand + byte
                }
                Pick::Constant(_) => table[at] == ZERO,
                Pick::Unknown => true,
            })
        };
        Some(Instruction { op, table: op.tables().into_iter().find(gives)? }.into())
    }

    fn fan_in(&self, _: Target) -> usize {
        3
    }
}

impl Baseline for Toy {
    /// For each source: fetch its bytes, clear the others, and or them in.
    fn build(&self, problem: &Problem, _: usize) -> Option<Circuit> {
        let mut circuit = Circuit::default();
        for bytes in problem.results() {
            let parts = Vec::from_iter((0..problem.source_registers as u32).map(|source| {
                let place = |at: usize| {
                    if let Byte::Source(index) = bytes[at]
                        && index / 4 == source
                    {
                        Some(index as u8 % 4)
                    } else {
                        None
                    }
                };
                let fetched = circuit.push(
                    Instruction {
                        op: Kind::Far,
                        table: std::array::from_fn(|at| place(at).unwrap_or(0)),
                    },
                    [Value::Input(source as usize)],
                );
                circuit.push(
                    Instruction {
                        op: Kind::Near,
                        table: std::array::from_fn(|at| place(at).map_or(ZERO, |_| at as u8)),
                    },
                    [fetched],
                )
            }));
            let joined = parts.into_iter().reduce(|a, b| {
                circuit.push(Instruction { op: Kind::Or, table: [0, 1, 2, 3] }, [a, b])
            })?;
            circuit.outputs.push(joined);
        }
        Some(circuit)
    }
}

impl CostModel for Toy {
    fn cost(&self, _: &Problem, circuit: &Circuit) -> Cost {
        let ops = circuit.ops();
        Cost {
            ops,
            inline_cycles: ops,
            cycles: ops + 1,
            bytes: 4 * ops,
            throughput: 100 * ops,
            ..Cost::default()
        }
    }

    fn schedule(&self, _: &Question, _: &Circuit) -> Schedule {
        Schedule::default()
    }
}

impl Recipes for Toy {}

impl Definitions for Toy {
    fn define(&self, op: &Op, args: &[BV], _: u32, _: Target) -> Option<BV> {
        let Instruction { op, table } = op.get();
        let (kept, operands) = args.split_at(usize::from(*op == Kind::Zip));
        let bytes = lanes(&join(operands), 8);
        let byte = |at: usize| match (op, table[at]) {
            (Kind::Or, _) => &bytes[at] | &bytes[4 + at],
            (Kind::Pack, _) => {
                bytes[2 * at + 1].eq(0u64).ite(&bytes[2 * at], &BV::from_u64(0xff, 8))
            }
            (_, ZERO) => BV::from_u64(0, 8),
            (_, KEPT) => lane(&kept[0], 8, at as u32),
            (_, entry) => bytes[usize::from(entry)].clone(),
        };
        Some(join(&[0, 1, 2, 3].map(byte)))
    }
}

impl Printer for Toy {
    fn formats(&self, _: Target) -> &'static [Format] {
        &[Format::Asm]
    }

    fn module(&self, _: Format, functions: &[Function]) -> Result<String, RequestError> {
        Ok(functions
            .iter()
            .map(|it| it.comment("#", []) + &it.question.program(it.circuit).listing(TOY))
            .collect())
    }
}

//! Each instruction in GNU syntax.

use lanewright_ir::{Operation, Target};

use super::registers::Register;
use crate::aarch64::Instruction::{self, *};
use crate::aarch64::constants::Ptrue;
use crate::aarch64::{Constants, Form, Lookup, Resize, Shift, Tables, is_sve};

pub(super) struct Operands {
    pub args: Vec<Register>,
    /// The indices, the mask or the governing predicate.
    pub constant: Option<Register>,
    /// The lane width at which a `sel` reads its predicate.
    pub select_bits: u8,
}

impl Default for Operands {
    fn default() -> Self {
        Self { args: Vec::new(), constant: None, select_bits: 8 }
    }
}

impl Operands {
    /// Whether SVE2's constructive forms can name them.
    pub fn is_pair(&self) -> bool {
        self.args[1].number == self.args[0].number + 1
    }
}

pub(super) fn letter(bits: u8) -> char {
    ['b', 'h', 's', 'd', 'q'][(bits / 8).ilog2() as usize]
}

pub(super) fn ptrue(register: Register, Ptrue { bits, lanes }: Ptrue) -> String {
    let pattern = lanes.map(|lanes| format!(", vl{lanes}")).unwrap_or_default();
    format!("ptrue p{}.{}{pattern}", register.number, letter(bits))
}

pub(super) fn instruction(
    instruction: &Instruction,
    target: Target,
    result: Register,
    operands: &Operands,
) -> String {
    let (a, b) = (operands.args.first(), operands.args.last());
    let [a, b, constant] =
        [a.copied(), b.copied(), operands.constant].map(|register| register.unwrap_or(result));
    let speller = Speller { instruction, target, result, a, b, constant, operands };
    speller.shared().unwrap_or_else(|| if is_sve(target) { speller.sve() } else { speller.neon() })
}

struct Speller<'a> {
    instruction: &'a Instruction,
    target: Target,
    result: Register,
    /// The first operand and the last.
    a: Register,
    b: Register,
    constant: Register,
    operands: &'a Operands,
}

impl Speller<'_> {
    fn arranged(&self, register: Register, bits: u8, form: Form) -> String {
        let name = register.name(self.target);
        match (is_sve(self.target), form, bits) {
            (true, ..) => format!("{name}.{}", letter(bits)),
            (false, Form::Half, 64) => format!("d{}", register.number),
            (false, Form::Half, _) => format!("{name}.{}{}", 64 / bits, letter(bits)),
            (false, ..) => format!("{name}.{}{}", 128 / bits, letter(bits)),
        }
    }

    fn lanes(&self, register: Register, bits: u8) -> String {
        self.arranged(register, bits, self.instruction.form())
    }

    fn lane(&self, register: Register, bits: u8, lane: u8) -> String {
        format!("{}.{}[{lane}]", register.name(self.target), letter(bits))
    }

    fn list(&self, registers: &[Register], bits: u8) -> String {
        let each: Vec<_> =
            registers.iter().map(|&register| self.arranged(register, bits, Form::Full)).collect();
        format!("{{{}}}", each.join(", "))
    }

    /// The result and then those registers, in lanes of one width.
    fn same(&self, mnemonic: &str, bits: u8, registers: &[Register]) -> String {
        let each: Vec<_> = [self.result]
            .iter()
            .chain(registers)
            .map(|&register| self.lanes(register, bits))
            .collect();
        format!("{mnemonic} {}", each.join(", "))
    }

    fn shift(&self, mnemonic: &str, Shift { bits, bytes, .. }: Shift) -> String {
        format!("{}, #{}", self.same(mnemonic, bits, &[self.b]), 8 * bytes)
    }

    fn widen(&self, mnemonic: &str, Resize { bits, bytes }: Resize, form: Form) -> String {
        format!(
            "{mnemonic} {}, {}, #{}",
            self.lanes(self.result, 2 * bits),
            self.arranged(self.a, bits, form),
            8 * bytes
        )
    }

    fn narrow(&self, mnemonic: &str, Resize { bits, bytes }: Resize, form: Form) -> String {
        let amount = if bytes == 0 { String::new() } else { format!(", #{}", 8 * bytes) };
        format!(
            "{mnemonic} {}, {}{amount}",
            self.arranged(self.result, bits, form),
            self.lanes(self.b, 2 * bits)
        )
    }

    fn shared(&self) -> Option<String> {
        let Self { result, a, b, constant, .. } = *self;
        let name = self.instruction.name();
        Some(match *self.instruction {
            Zip1(of) | Zip2(of) | Uzp1(of) | Uzp2(of) | Trn1(of) | Trn2(of) => {
                self.same(name, of.bits, &[a, b])
            }
            Dup { bits, lane, .. } => {
                format!("dup {}, {}", self.lanes(result, bits), self.lane(a, bits, lane))
            }
            Sli(shift) | Sri(shift) => self.shift(name, shift),
            Tbx(Lookup { bits, .. }) | TbxBy(Tables { bits, .. }) if is_sve(self.target) => {
                self.same("tbx", bits, &[b, constant])
            }
            Tbl(Lookup { tables, bits, .. })
            | Tbx(Lookup { tables, bits, .. })
            | TblBy(Tables { tables, bits })
            | TbxBy(Tables { tables, bits }) => {
                let args = &self.operands.args;
                let tables = self.list(&args[args.len() - usize::from(tables)..], bits);
                let (result, indices) = (self.lanes(result, bits), self.lanes(constant, bits));
                format!("{} {result}, {tables}, {indices}", name.trim_end_matches("_by"))
            }
            Index { bits, step, .. } => {
                let start = format!("{}{}", if bits == 64 { 'x' } else { 'w' }, constant.number);
                match step {
                    0 => format!("dup {}, {start}", self.lanes(result, bits)),
                    _ => format!("index {}, {start}, #{step}", self.lanes(result, bits)),
                }
            }
            Orr(_) if is_sve(self.target) => self.same(name, 64, &[a, constant]),
            Sub(Constants { bits, .. }) | Orr(Constants { bits, .. }) => {
                self.same(name, bits, &[a, constant])
            }
            Uqshl { bits, by } => format!("{}, #{by}", self.same(name, bits, &[a])),
            _ => return None,
        })
    }

    fn neon(&self) -> String {
        let Self { result, a, b, constant, .. } = *self;
        let name = self.instruction.name();
        match *self.instruction {
            Ext { bytes, .. } => format!("{}, #{bytes}", self.same(name, 8, &[a, b])),
            Rev { bits, within: Some(within), .. } => {
                self.same(&format!("rev{within}"), bits, &[a])
            }
            DupScalar { bits, lane } => {
                format!("dup {}{}, {}", letter(bits), result.number, self.lane(a, bits, lane))
            }
            Ins { bits, to, from } => {
                format!("ins {}, {}", self.lane(result, bits, to), self.lane(b, bits, from))
            }
            InsZero { bits, lane } => {
                format!(
                    "ins {}, {}zr",
                    self.lane(result, bits, lane),
                    if bits == 64 { 'x' } else { 'w' }
                )
            }
            Bsl { .. } if result == constant => self.same("bsl", 8, &[b, a]),
            Bsl { .. } if result == a => self.same("bit", 8, &[b, constant]),
            Bsl { .. } => self.same("bif", 8, &[a, constant]),
            And { bits: 64, .. } => self.same(name, 8, &[a, constant]),
            And { bits, keep, .. } => format!(
                "bic {}, #0xff, lsl #{}",
                self.lanes(result, bits),
                8 * keep.trailing_ones()
            ),
            Shl(shift) | Ushr(shift) => self.shift(name, shift),
            Ushll(resize) if resize.bytes * 8 == resize.bits => {
                self.widen("shll", resize, Form::Half)
            }
            Ushll2(resize) if resize.bytes * 8 == resize.bits => {
                self.widen("shll2", resize, Form::Full)
            }
            Ushll(resize) => self.widen(name, resize, Form::Half),
            Ushll2(resize) => self.widen(name, resize, Form::Full),
            Shrn(resize) => {
                self.narrow(if resize.bytes == 0 { "xtn" } else { name }, resize, Form::Half)
            }
            Shrn2(resize) => {
                self.narrow(if resize.bytes == 0 { "xtn2" } else { name }, resize, Form::Full)
            }
            Zero { .. } => format!("movi {}, #0", self.lanes(result, 64)),
            _ => unreachable!("NEON has no {name}"),
        }
    }

    fn sve(&self) -> String {
        let Self { result, a, b, constant, .. } = *self;
        let (name, governing) = (self.instruction.name(), constant.name(self.target));
        let on_predicates = self.instruction.form() == Form::Predicate;
        let into = |bits| self.lanes(result, bits);
        let pair = |bits| match result == a {
            true => format!("{}, {}", self.lanes(a, bits), self.lanes(b, bits)),
            false => self.list(&[a, b], bits),
        };
        match *self.instruction {
            Ext { bytes, .. } => format!("ext {}, {}, #{bytes}", into(8), pair(8)),
            Splice { bits, .. } => format!("splice {}, {governing}, {}", into(bits), pair(bits)),
            Rev { bits, within: None, .. } => self.same(name, bits, &[a]),
            Rev { bits, within: Some(within), .. } => {
                let unit = if bits == 32 { 'w' } else { letter(bits) };
                format!("rev{unit} {}, {governing}/m, {}", into(within), self.lanes(a, within))
            }
            Insr { bits } => format!("insr {}, {}{}", into(bits), letter(bits), b.number),
            Sel { .. } => {
                let bits = self.operands.select_bits;
                format!(
                    "sel {}, {governing}, {}, {}",
                    into(bits),
                    self.lanes(b, bits),
                    self.lanes(a, bits)
                )
            }
            And { bits, keep, .. } => {
                format!("{}, #{:#x}", self.same(name, bits, &[a]), Instruction::byte_mask(keep))
            }
            Shl(shift) => self.shift("lsl", shift),
            Ushr(shift) => self.shift("lsr", shift),
            Ushllb(resize) | Ushllt(resize) => self.widen(name, resize, Form::Full),
            Shrnb(resize) | Shrnt(resize) => self.narrow(name, resize, Form::Full),
            Uunpklo(of) | Uunpkhi(of) => {
                let name = if on_predicates { name.replace("uu", "pu") } else { name.to_owned() };
                format!("{name} {}, {}", into(2 * of.bits), self.lanes(a, of.bits))
            }
            Zero { .. } if on_predicates => self.same("pfalse", 8, &[]),
            Zero { .. } => format!("mov {}, #0", into(8)),
            Cpy {} => format!("mov {}, p{}/z, #1", into(8), a.number),
            Cmpne {} => format!("cmpne {}, {governing}/z, {}, #0", into(8), self.lanes(a, 8)),
            _ => unreachable!("SVE has no {name}"),
        }
    }
}

//! An instruction as programs write it, and what the rest of lanewright asks of it.

use std::fmt;
use std::sync::LazyLock;

use lanewright_ir::{
    Amount, Carrier, Label, Operation, Pick, Rule, SelectMask, Target, is_default,
};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::row::{Constant, Kind, Row};
use super::rows::ROWS;

/// Names a row of the instruction table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mnemonic(pub(super) u8);

static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| ROWS.iter().map(|row| row.name).collect());

impl Mnemonic {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..ROWS.len() as u8).map(Self)
    }

    pub(super) fn find(name: &str) -> Option<Self> {
        Self::all().find(|op| op.row().name == name)
    }

    pub(super) fn row(self) -> &'static Row {
        &ROWS[usize::from(self.0)]
    }
}

impl fmt::Debug for Mnemonic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().name)
    }
}

impl Serialize for Mnemonic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.row().name)
    }
}

impl<'de> Deserialize<'de> for Mnemonic {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::find(&name).ok_or_else(|| D::Error::unknown_variant(&name, &NAMES))
    }
}

impl ToSchema for Mnemonic {}

impl PartialSchema for Mnemonic {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(Type::String)
            .enum_values(Some(NAMES.iter().copied()))
            .into()
    }
}

/// An x86 instruction with its constant operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = X86Op)]
pub struct Instruction {
    #[schema(inline)]
    pub op: Mnemonic,
    /// The size of the widest register that it names. It clears the rest of its result.
    pub bits: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imm: Option<u8>,
    /// The value of each lane of its constant register.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<u32>)]
    pub table: Vec<u8>,
    /// A write mask. Lanes whose bits are clear come from a further operand, before the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<SelectMask>,
    /// Those lanes are zero instead, and there is no further operand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub zeroing: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<Box<Amount>>,
}

impl Instruction {
    pub(super) fn plain(op: Mnemonic, width: usize) -> Self {
        let bits = 8 * width as u16;
        Self { op, bits, imm: None, table: Vec::new(), mask: None, zeroing: false, amount: None }
    }

    /// The instruction of that name, which must be in the table.
    pub(super) fn named(name: &str, width: usize) -> Self {
        Self::plain(Mnemonic::find(name).expect("the table has it"), width)
    }

    pub(super) fn with_imm(self, imm: usize) -> Self {
        Self { imm: Some(imm as u8), ..self }
    }

    pub(super) fn with_table(self, entry: impl Fn(usize) -> usize) -> Self {
        Self {
            table: (0..self.width() / self.row().size).map(|lane| entry(lane) as u8).collect(),
            ..self
        }
    }

    pub(super) fn with_mask(self, mask: u64, zeroing: bool) -> Self {
        Self { mask: Some(SelectMask(mask)), zeroing, ..self }
    }

    pub(super) fn row(&self) -> &'static Row {
        self.op.row()
    }

    pub(super) fn width(&self) -> usize {
        usize::from(self.bits / 8)
    }

    pub(super) fn merges(&self) -> bool {
        self.mask.is_some() && !self.zeroing
    }

    /// Its table as it lies in memory.
    pub(super) fn table_bytes(&self) -> Vec<u8> {
        let lane = |&entry: &u8| u64::from(entry).to_le_bytes().into_iter().take(self.row().size);
        self.table.iter().flat_map(lane).collect()
    }

    /// The write mask that writes every lane.
    pub(super) fn full_mask(&self, target: Target) -> Option<u64> {
        let lanes = self.row().written_bytes(self.width()) / self.row().mask_bytes(target)?;
        Some(u64::MAX >> (64 - lanes))
    }

    /// See [`Catalogue::samples`](lanewright_ir::Catalogue::samples).
    pub(super) fn samples(target: Target) -> Vec<Self> {
        let mut all = Vec::new();
        for (op, width) in
            Mnemonic::all().flat_map(|op| op.row().widths(target).map(move |width| (op, width)))
        {
            let (row, mut plain) = (op.row(), Self::plain(op, width));
            if matches!(row.kind, Kind::Amount) {
                plain.amount =
                    Some(Amount { parameter: "n".into(), times: 1, plus: 0, mask: None }.into());
            }
            let unmasked =
                match row.constant {
                    Constant::None => vec![plain],
                    Constant::Table(values) => {
                        let values = values(width / row.size);
                        vec![plain.with_table(|lane| {
                            values[values.len() - 1 - lane % values.len()].into()
                        })]
                    }
                    Constant::Each { .. } => row
                        .immediates(width)
                        .iter()
                        .map(|&(imm, _)| plain.clone().with_imm(imm.into()))
                        .collect(),
                    Constant::Packed(_) | Constant::Grouped(_) => (0..=plain.last_immediate())
                        .map(|imm| plain.clone().with_imm(imm.into()))
                        .collect(),
                };
            for each in unmasked {
                let masked = [true, false]
                    .map(|zeroing| Some(each.clone().with_mask(each.full_mask(target)?, zeroing)));
                all.extend(
                    [Some(each)]
                        .into_iter()
                        .chain(masked)
                        .flatten()
                        .filter(|it| it.check(target).is_ok()),
                );
            }
        }
        all
    }

    /// Compilers refuse an immediate with bits that choose for no lane.
    pub(super) fn last_immediate(&self) -> u8 {
        let Constant::Packed(bits) = self.row().constant else { return u8::MAX };
        let used = bits(self.width()) * (self.width() / self.row().size);
        u8::MAX >> 8usize.saturating_sub(used)
    }

    fn has_its_constant(&self) -> bool {
        let (row, width) = (self.row(), self.width());
        let is_valid = match (row.constant, self.imm) {
            (Constant::None, None) => true,
            (Constant::Table(values), None) => {
                let values = values(width / row.size);
                return self.table.len() == width / row.size
                    && self.table.iter().all(|it| values.contains(it));
            }
            (Constant::Each { .. }, Some(imm)) => {
                row.immediates(width).iter().any(|&(own, _)| own == imm)
            }
            (Constant::Packed(_) | Constant::Grouped(_), Some(imm)) => imm <= self.last_immediate(),
            _ => false,
        };
        is_valid && self.table.is_empty()
    }
}

impl Operation for Instruction {
    fn name(&self) -> &'static str {
        self.row().name
    }

    fn summary(&self) -> &'static str {
        self.row().summary
    }

    fn check(&self, target: Target) -> Result<(), String> {
        let (row, cpu) = (self.row(), target.cpu().unwrap_or_default());
        if !row.widths(target).any(|width| 8 * width == usize::from(self.bits)) {
            return Err(format!(
                "{cpu} with {}-bit vectors has no {} of {} bits",
                target.bits(),
                row.name,
                self.bits
            ));
        }
        self.amount.as_ref().map_or(Ok(()), |amount| amount.check())?;
        let has_its_mask = match self.mask {
            None => !self.zeroing && !row.needs_mask(),
            Some(mask) => {
                self.full_mask(target).is_some_and(|full| mask.0 <= full)
                    && (self.zeroing || row.can_merge())
            }
        };
        let is_valid = has_its_mask
            && self.has_its_constant()
            && self.amount.is_some() == matches!(row.kind, Kind::Amount);
        is_valid
            .then_some(())
            .ok_or_else(|| format!("{cpu} has no {} with {}", row.name, self.describe(target)))
    }

    fn needs(&self) -> Vec<String> {
        let own = (!self.row().is_run_time).then_some(self.name());
        own.into_iter().chain(self.row().within).map(str::to_owned).collect()
    }

    fn operand_carriers(&self, _: usize) -> &'static [Carrier] {
        match self.row().operand_carrier() {
            Carrier::Predicate => &[Carrier::Predicate],
            _ => &[Carrier::Vector; 3][..self.row().operands + usize::from(self.merges())],
        }
    }

    fn result_carrier(&self) -> Carrier {
        if matches!(self.row().kind, Kind::ToMask) { Carrier::Predicate } else { Carrier::Vector }
    }

    fn picks(&self, target: Target, _: usize) -> Option<Vec<Pick>> {
        let Kind::Map(Rule::Always, map) = self.row().kind else { return None };
        let moved = |at| match map(self.place(at)) {
            Pick::Operand { operand, byte } => {
                Pick::Operand { operand: operand + u8::from(self.merges()), byte }
            }
            constant => constant,
        };
        Some(
            (0..target.register_bytes())
                .map(|at| self.unwritten(at).unwrap_or_else(|| moved(at)))
                .collect(),
        )
    }

    fn compute(&self, target: Target, args: &[&[Label]], amount: u32) -> Vec<Label> {
        let computed = |at| self.label(at, &args[usize::from(self.merges())..], amount);
        let label = |at| self.unwritten(at).map_or_else(|| computed(at), |pick| pick.label(args));
        (0..target.register_bytes()).map(label).collect()
    }

    fn is_bytewise(&self) -> bool {
        !matches!(
            self.row().kind,
            Kind::Steered(_)
                | Kind::Map(Rule::Pack(_) | Rule::SignedPack(_) | Rule::SignShift(_), _)
        )
    }

    fn describe(&self, _: Target) -> String {
        match &self.amount {
            Some(amount) => format!("amount {amount}, bits {}", self.bits),
            None => self.fields_in_words(),
        }
    }

    fn amount(&self) -> Option<&Amount> {
        self.amount.as_deref()
    }

    fn amount_mut(&mut self) -> Option<&mut Amount> {
        self.amount.as_deref_mut()
    }

    fn is_run_time(&self) -> bool {
        self.row().is_run_time
    }
}

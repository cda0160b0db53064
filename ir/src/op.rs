//! An instruction of any target.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Amount, Carrier, Label, Target};

/// Where one byte of an instruction's result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pick {
    Operand { operand: u8, byte: u8 },
    Constant(u8),
    Unknown,
}

/// What a family's instructions say about themselves. Only [`check`](Self::check) takes one that
/// the target lacks.
pub trait Operation: PlainData {
    /// The `op` of a program's step.
    fn name(&self) -> &'static str;

    /// What it does, in one sentence. Its operands are called a, b, and so on.
    fn summary(&self) -> &'static str;

    /// Checks that the target has it, and that its constants are in range.
    fn check(&self, target: Target) -> Result<(), String>;

    /// The entries of the catalogue that it needs.
    fn needs(&self) -> Vec<String> {
        vec![self.name().to_owned()]
    }

    /// The carriers of its operands, when it is given that many.
    fn operand_carriers(&self, operands: usize) -> &'static [Carrier];

    fn result_carrier(&self) -> Carrier {
        Carrier::Vector
    }

    /// The source of each result byte, given that many operands; `None` if that depends on data.
    fn picks(&self, target: Target, operands: usize) -> Option<Vec<Pick>>;

    /// The result of an instruction that has no [`picks`](Self::picks), as far as labels can tell.
    /// `amount` is the value of its run-time [`amount`](Self::amount).
    fn compute(&self, target: Target, _args: &[&[Label]], _amount: u32) -> Vec<Label> {
        vec![Label::Unknown; target.register_bytes()]
    }

    /// Whether each byte of a result that it [computes](Self::compute) depends only on the operands'
    /// bytes in the same place.
    fn is_bytewise(&self) -> bool {
        true
    }

    /// Its constant operands in words, for a listing.
    fn describe(&self, _: Target) -> String {
        self.fields_in_words()
    }

    /// Each field's name and value, in the order of the names.
    fn fields_in_words(&self) -> String {
        let mut fields = self.fields();
        fields.sort_keys();
        let words = fields.into_iter().map(|(name, value)| match value {
            Value::String(text) => format!("{name} {text}"),
            other => format!("{name} {other}"),
        });
        Vec::from_iter(words).join(", ")
    }

    /// The number that it reads from a scalar register, if that depends on a parameter.
    fn amount(&self) -> Option<&Amount> {
        None
    }

    fn amount_mut(&mut self) -> Option<&mut Amount> {
        None
    }

    /// Whether only a request with run-time operands may use it.
    fn is_run_time(&self) -> bool {
        self.amount().is_some()
    }

    /// Whether only profile `v2` has it.
    fn is_further(&self) -> bool {
        false
    }

    /// Whether it needs registers that predicates are worked on in.
    fn excludes_predicates(&self) -> bool {
        false
    }
}

/// What every instruction gets from its derived traits.
pub trait PlainData: Any + fmt::Debug + Send + Sync {
    /// Its constant operands, as a program's step has them.
    fn fields(&self) -> Map<String, Value>;
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, state: &mut dyn Hasher);
    fn boxed(&self) -> Box<dyn Operation>;
}

impl<T: Operation + Serialize + Clone + Eq + Hash + fmt::Debug + Send + Sync> PlainData for T {
    fn fields(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(self) else {
            unreachable!("an instruction is written as an object")
        };
        fields.shift_remove("op");
        fields
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut state: &mut dyn Hasher) {
        self.hash(&mut state);
    }

    fn boxed(&self) -> Box<dyn Operation> {
        Box::new(self.clone())
    }
}

/// An instruction with its constant operands.
#[derive(Clone)]
pub struct Op(Arc<dyn Operation>);

impl Op {
    /// The family's own type, which the instruction must have.
    pub fn get<T: Operation>(&self) -> &T {
        self.as_any().downcast_ref().expect("a circuit has the instructions of one family")
    }

    /// The same instruction, with the parameter of its amount renamed.
    pub fn with_parameter(&self, name: String) -> Self {
        let mut renamed = self.boxed();
        if let Some(amount) = renamed.amount_mut() {
            amount.parameter = name;
        }
        Self(renamed.into())
    }

    /// Runs it on labels. `arguments` are the values of the parameters.
    pub fn run(&self, target: Target, args: &[&[Label]], arguments: &[i32]) -> Vec<Label> {
        let Some(picks) = self.picks(target, args.len()) else {
            return self.compute(target, args, self.amount().map_or(0, |it| it.value(arguments)));
        };
        picks.into_iter().map(|pick| pick.label(args)).collect()
    }

    fn as_any(&self) -> &dyn Any {
        &*self.0
    }
}

impl Pick {
    /// What it takes from those operands.
    pub fn label(self, args: &[&[Label]]) -> Label {
        match self {
            Self::Operand { operand, byte } => args[usize::from(operand)][usize::from(byte)],
            Self::Constant(value) => Label::Constant(value),
            Self::Unknown => Label::Unknown,
        }
    }
}

impl<T: Operation> From<T> for Op {
    fn from(instruction: T) -> Self {
        Self(Arc::new(instruction))
    }
}

impl Deref for Op {
    type Target = dyn Operation;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for Op {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other.as_any())
    }
}

impl Eq for Op {}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.feed(state);
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

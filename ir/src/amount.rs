//! A number that a program works out from one parameter, in scalar registers.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::is_default;

/// `(times * parameter + plus) & mask`, in 32 bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Amount {
    /// A name in the request's `parameters`.
    pub parameter: String,
    /// A power of two. The default is 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub times: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub plus: i16,
    /// One run of ones, below 1024. The default keeps every bit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<u16>,
}

fn one() -> u8 {
    1
}

fn is_one(times: &u8) -> bool {
    *times == 1
}

/// What one scalar instruction does with a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    ShiftLeft,
    Add,
    And,
}

/// What circuits and canonical requests call the parameter at that position.
pub fn canonical_name(position: usize) -> String {
    format!("p{position}")
}

impl Amount {
    /// Its parameter's position. The amount must come from a circuit.
    pub fn position(&self) -> usize {
        self.parameter[1..].parse().expect("circuits number their parameters")
    }

    /// The instructions that turn its parameter into it.
    pub fn steps(&self) -> impl Iterator<Item = (Arithmetic, i32)> + use<> {
        let shift = (self.times > 1).then(|| (Arithmetic::ShiftLeft, self.times.ilog2() as i32));
        let add = (self.plus != 0).then_some((Arithmetic::Add, self.plus.into()));
        let and = self.mask.map(|mask| (Arithmetic::And, mask.into()));
        [shift, add, and].into_iter().flatten()
    }

    pub fn value(&self, arguments: &[i32]) -> u32 {
        let sum = i32::from(self.times) * arguments[self.position()] + i32::from(self.plus);
        sum.cast_unsigned() & self.mask.map_or(u32::MAX, u32::from)
    }

    pub fn masked(self, mask: usize) -> Self {
        Self { mask: Some(self.mask.unwrap_or(u16::MAX) & mask as u16), ..self }
    }

    /// It as an expression of C, in which its parameter has that name.
    pub fn expression(&self, parameter: &str) -> String {
        let product = if self.times == 1 {
            parameter.into()
        } else {
            format!("{} * {parameter}", self.times)
        };
        let sum = match self.plus {
            0 => product,
            ..0 => format!("{product} - {}", self.plus.unsigned_abs()),
            plus => format!("{product} + {plus}"),
        };
        match self.mask {
            None => sum,
            Some(mask) if sum == parameter => format!("{sum} & {mask}"),
            Some(mask) => format!("({sum}) & {mask}"),
        }
    }

    /// Holds its constants to what one instruction can take.
    pub fn check(&self) -> Result<(), String> {
        let is_run = |mask: u16| {
            (1..1024).contains(&mask) && ((mask >> mask.trailing_zeros()) + 1).is_power_of_two()
        };
        if !self.times.is_power_of_two() {
            return Err(format!("times is {}, which is not a power of two", self.times));
        }

        match self.mask.filter(|&mask| !is_run(mask)) {
            Some(mask) => Err(format!("mask is {mask}, which is not one run of ones below 1024")),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.expression(&self.parameter))
    }
}

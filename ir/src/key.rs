//! The cache key. Its text is a public format, fixed for good: see `docs/cache.md`.

use std::fmt::{self, Write};
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::{Byte, Objective, Problem, RequestError};

/// The SHA-256 of a problem's text, written as 64 lower-case hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key([u8; 32]);

impl Key {
    pub fn of_text(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }

    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for Key {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        let bytes = hex::FromHex::from_hex(text);
        bytes.map(Self).map_err(|_| RequestError::invalid("key", "a key is 64 hexadecimal digits"))
    }
}

impl Problem {
    pub fn key(&self) -> Key {
        Key::of_text(&self.key_text())
    }

    /// The text that [`key`](Self::key) hashes.
    pub fn key_text(&self) -> String {
        let mut text = String::new();
        self.write_key_text(&mut text).expect("writing to a string cannot fail");
        text
    }

    fn write_key_text(&self, text: &mut String) -> fmt::Result {
        let target = self.target();
        writeln!(text, "lanewright-problem 1")?;
        writeln!(text, "target {} {}", target.name(), target.register_bytes() * 8)?;
        target.cpu().map_or(Ok(()), |cpu| writeln!(text, "cpu {cpu}"))?;
        writeln!(text, "carriers {} {}", self.source_carrier, self.result_carrier)?;
        for source in &self.vector_sources {
            writeln!(text, "vector_source {source}")?;
        }
        for register in self.results() {
            text.push_str("result");
            for byte in register {
                match byte {
                    Byte::Source(index) => write!(text, " {index}")?,
                    Byte::Zero => text.push_str(" z"),
                    Byte::Any => text.push_str(" u"),
                }
            }
            text.push('\n');
        }
        if self.objective != Objective::Ops {
            writeln!(text, "objective {}", self.objective)?;
        }
        if self.instructions.edition() != crate::Profile::V1 {
            writeln!(text, "profile {}", self.instructions.edition())?;
        }
        for name in self.instructions.left_out() {
            writeln!(text, "without {name}")?;
        }
        if let Some(limit) = self.limits.vector_registers {
            writeln!(text, "max_vector_registers {limit}")?;
        }
        if let Some(limit) = self.limits.scalar_registers {
            writeln!(text, "max_scalar_registers {limit}")?;
        }
        self.run_time().map_or(Ok(()), |shapes| shapes.write_key_text(text))?;
        self.longer.iter().try_for_each(|longer| longer.write_key_text(text))
    }
}

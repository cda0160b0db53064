//! Tells a big-endian module of LLVM IR or MLIR by its data layout or its target triple.

use winnow::combinator::{alt, preceded};
use winnow::prelude::*;

use crate::tokens::{sign, string};

/// Those whose names do not end in `_be` or `eb`.
const BIG_ENDIAN_ARCHITECTURES: &str = "lanai m68k mips mips64 mipsisa32r6 mipsisa64r6 powerpc \
    powerpc64 ppc ppc32 ppc64 riscv32be riscv64be s390x sparc sparc64 sparcv9 systemz";

/// Whether `key`, and the text after it, say that the module is big-endian.
pub(crate) fn says_big_endian(key: &str, rest: &str) -> bool {
    let is_big: fn(&str) -> bool = match key {
        "datalayout" | "llvm.data_layout" => |layout| layout.split('-').any(|part| part == "E"),
        "triple" | "llvm.target_triple" => is_big_endian_triple,
        "dlti.endianness" => |order| order == "big",
        _ => return false,
    };
    let value = preceded(alt((sign("="), sign(","))), string).parse_peek(rest);
    value.is_ok_and(|(_, value)| is_big(value))
}

fn is_big_endian_triple(triple: &str) -> bool {
    let architecture = triple.split('-').next().unwrap_or_default();
    ["_be", "eb"].iter().any(|ending| architecture.ends_with(ending))
        || BIG_ENDIAN_ARCHITECTURES.split(' ').any(|known| known == architecture)
}

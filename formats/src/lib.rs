//! Reads compilers' shuffles as requests, and prints programs in compilers' languages.

pub mod emit;
pub mod read;

//! Builds emitted x86 code with real toolchains, and runs it.

mod timings;

//! The LLVM pass, in the real clang, opt and lld.

#[path = "../../../../targets/aie/tests/intrinsics.rs"]
mod aie_intrinsics;
mod faults;
mod fuzz;
mod kernels;
pub mod toolchain;

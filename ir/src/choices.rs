//! The options of a request that problems, searches and printers depend on.

/// Declares an enum that callers choose from by name.
#[macro_export]
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub enum $name { $($variants)* }
    };
}

choice! {
    /// The search's budget, counted in work so that answers do not depend on the machine.
    #[derive(Default)]
    Effort { Quick, #[default] Standard, Thorough }
}

choice! {
    /// What to minimize: instructions in a loop, cycles when run once, code size, or cycles in a loop.
    #[derive(Default)]
    Objective { #[default] Ops, InlineCycles, Bytes, Throughput }
}

choice! {
    /// A language that programs are printed in.
    Format { Loom, Mlir, Llvm, Cpp, Asm, AieApi }
}

choice! {
    /// A named instruction set, which never changes: all of version 1, what Loom's Low IR can
    /// spell, what is confirmed on hardware, or version 1 with further instructions.
    #[derive(Default)]
    Profile { #[default] V1, Loom, Confirmed, V2 }
}

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

//! The registry of targets. Each family is one folder, and no code outside it names the family.

use std::sync::LazyLock;

use lanewright_ir::{Family, Hardware, Target};

/// A [`Family`] whose every interface is implemented by that value.
#[macro_export]
macro_rules! family {
    ($value:expr) => {
        lanewright_ir::Family {
            interfaces: &[
                &(&$value as &dyn lanewright_ir::Hardware),
                &(&$value as &dyn lanewright_ir::Catalogue),
                &(&$value as &dyn lanewright_ir::Moves),
                &(&$value as &dyn lanewright_ir::Baseline),
                &(&$value as &dyn lanewright_ir::CostModel),
                &(&$value as &dyn lanewright_ir::Recipes),
                &(&$value as &dyn lanewright_smt::Definitions),
                &(&$value as &dyn lanewright_codegen::Printer),
            ],
        }
    };
}

pub mod aarch64;
pub mod aie;
pub mod x86;

static FAMILIES: &[&Family] = &[&aie::FAMILY, &aarch64::FAMILY, &x86::FAMILY];

/// One target of each family.
pub fn families() -> impl Iterator<Item = Target> {
    FAMILIES.iter().map(|family| family.interface::<dyn Hardware>().targets()[0])
}

/// Every target, at each of its vector lengths.
pub fn all() -> &'static [Target] {
    static ALL: LazyLock<Vec<Target>> =
        LazyLock::new(|| families().flat_map(Target::relatives).collect());
    &ALL
}

/// The schema of a family's instructions, and then those that it refers to.
pub fn schemas_of<T: utoipa::ToSchema>()
-> Vec<(String, utoipa::openapi::RefOr<utoipa::openapi::Schema>)> {
    let mut schemas = vec![(T::name().into_owned(), T::schema())];
    T::schemas(&mut schemas);
    schemas
}

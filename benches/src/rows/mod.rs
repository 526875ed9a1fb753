//! The rows, grouped by the crate that they measure.

use crate::Row;

#[cfg(feature = "anim")]
pub mod anim;
#[cfg(feature = "glb")]
pub mod glb;
#[cfg(feature = "json")]
pub mod json;
#[cfg(feature = "obj")]
pub mod obj;
#[cfg(feature = "scene")]
pub mod scene;
#[cfg(feature = "vulkan")]
pub mod vulkan;

const GROUPS: &[&[Row]] = &[
    #[cfg(feature = "json")]
    json::ROWS,
    #[cfg(feature = "glb")]
    glb::ROWS,
    #[cfg(feature = "obj")]
    obj::ROWS,
    #[cfg(feature = "anim")]
    anim::ROWS,
    #[cfg(feature = "vulkan")]
    vulkan::ROWS,
    #[cfg(feature = "scene")]
    scene::ROWS,
];

/// Every row of the enabled groups.
pub fn all() -> impl Iterator<Item = &'static Row> {
    GROUPS.iter().copied().flatten()
}

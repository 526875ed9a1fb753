//! Models, instances, scenes and views, built from code.

mod building;
mod disposal;
mod editing;
mod fixtures;
mod math;
mod painting;
mod viewing;

//! Models, instances, scenes and views, built from code.

mod batching;
mod building;
mod disposal;
mod editing;
mod fixtures;
mod frames;
mod math;
mod oracle;
mod painting;
mod viewing;

//! The peers: what a good engine programmer writes with glam, with nothing allocated while it runs.

pub mod deform;
pub mod game;
mod ik;
pub mod pose;

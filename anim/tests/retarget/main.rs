//! Retargeting between humanoids.

mod motion;
mod person;
mod recognition;

#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod character;

pub use character::character;

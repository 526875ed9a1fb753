//! View, inspect, render, convert and script glTF and OBJ models.

mod character;

pub use character::character;

//! Draws small built models on a real device, under the validation layers, and looks at the pixels.

mod backdrop;
mod batching;
mod coverage;
mod custom;
mod glass;
mod lamps;
mod layers;
mod lifetime;
mod light;
mod materials;
mod meshes;
mod motion;
mod parameters;
mod pipelines;
mod shadows;
mod support;
mod views;

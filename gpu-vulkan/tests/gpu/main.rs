//! Draws small built models on a real device, under the validation layers, and looks at the pixels.

mod batching;
mod custom;
mod lifetime;
mod light;
mod materials;
mod meshes;
mod support;

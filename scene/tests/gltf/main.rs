//! Tests of glTF import.
#![cfg(feature = "gltf")]

mod animation;
mod codecs;
mod files;
mod fixture;
mod geometry;
mod layers;
mod limits;
mod lods;
#[cfg(feature = "export")]
mod lossless;
mod materials;
mod morphs;
mod nodes;
mod pointers;

//! Deterministic inputs of the shapes that the speed targets are stated on.

#[cfg(any(feature = "json", feature = "glb"))]
pub mod gltf;
pub mod grid;
pub mod obj;
mod random;
mod scratch;

pub use random::Random;
pub use scratch::Scratch;

/// A generated file.
#[derive(Debug)]
pub struct File {
    /// Its name, without a folder.
    pub name: &'static str,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// Each makes a few files that belong together. The `make-inputs` binary writes them all.
pub const GENERATORS: &[fn() -> Vec<File>] = &[
    #[cfg(any(feature = "json", feature = "glb"))]
    gltf::files,
    obj::files,
];

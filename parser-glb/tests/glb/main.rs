//! Tests of the public API.

mod accessors;
mod container;
mod damage;
mod refusals;
mod tables;
mod uris;

use proptest::test_runner::{Config, RngSeed};
use rigwork_glb::{Document, Error, write_glb};

/// A repeatable run of `cases` cases.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2017), failure_persistence: None, ..Config::default() }
}

/// A .gltf file with these top-level members besides `asset`.
fn gltf(members: &str) -> Vec<u8> {
    format!(r#"{{"asset": {{"version": "2.0"}}, {members}}}"#).into_bytes()
}

/// A .glb file whose one buffer is `binary`.
fn glb(members: &str, binary: &[u8]) -> Vec<u8> {
    write_glb(&gltf(&format!(r#""buffers": [{{"byteLength": {}}}], {members}"#, binary.len())), binary).unwrap()
}

fn refusal(file: &[u8]) -> Error {
    Document::parse(file).expect_err("the file should be refused")
}

fn warnings(document: &Document<'_>) -> Vec<String> {
    document.warnings().iter().map(ToString::to_string).collect()
}

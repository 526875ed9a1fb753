//! Tests of the public API.

mod grammar;
mod numbers;
mod writing;

use proptest::test_runner::{Config, RngSeed};

/// A repeatable run of `cases` cases.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8259), failure_persistence: None, ..Config::default() }
}

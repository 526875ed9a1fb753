//! Criterion timings of the `glb` rows.

mod common;

fn main() {
    common::run(rigwork_benches::rows::glb::ROWS);
}

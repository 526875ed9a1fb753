//! Criterion timings of the `scene` rows.

mod common;

fn main() {
    common::run(rigwork_benches::rows::scene::ROWS);
}

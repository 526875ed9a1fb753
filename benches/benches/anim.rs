//! Criterion timings of the `anim` rows.

mod common;

fn main() {
    common::run(rigwork_benches::rows::anim::ROWS);
}

//! Criterion timings of the `obj` rows.

mod common;

fn main() {
    common::run(rigwork_benches::rows::obj::ROWS);
}

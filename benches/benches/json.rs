//! Criterion timings of the `json` rows.

mod common;

fn main() {
    common::run(rigwork_benches::rows::json::ROWS);
}

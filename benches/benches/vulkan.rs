//! Criterion timings of the `vulkan` rows.

mod common;

fn main() {
    common::run(rigwork_benches::rows::vulkan::ROWS);
}

//! Five short scenes on the built-in character. Each writes its frames side by side to a PNG in the current folder.
//!
//! `cargo run --example animation`

mod face;
mod locomotion;
mod look_at;
mod planted_feet;
mod studio;
mod uneven_ground;

use std::path::Path;

use studio::Studio;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Example = fn(&mut Studio) -> Result;

const EXAMPLES: [(&str, Example); 5] = [
    ("locomotion", locomotion::run),
    ("look_at", look_at::run),
    ("face", face::run),
    ("planted_feet", planted_feet::run),
    ("uneven_ground", uneven_ground::run),
];

fn run_all(folder: &Path, frame_size: u32) -> Result {
    let mut studio = Studio::new(frame_size)?;
    for (name, run) in EXAMPLES {
        run(&mut studio)?;
        studio.finish(&folder.join(name).with_extension("png"))?;
    }
    Ok(())
}

fn main() -> Result {
    run_all(Path::new("."), 400)
}

#[test]
fn every_example_runs_and_moves() {
    run_all(tempfile::tempdir().unwrap().path(), 64).unwrap();
}

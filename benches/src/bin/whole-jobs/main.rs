//! Reports load time and peak memory at two sizes, and what a second core gains.
//!
//! `cargo run --release -p rigwork-benches --features parallel --bin whole-jobs`
//!
//! Every load runs in a fresh process, so that its memory is its own and no allocator is warm.

mod measure;
mod textured;

use std::error::Error;
use std::path::Path;

use rigwork_benches::inputs::{Scratch, gltf, obj};
use rigwork_benches::rows::scene::loading::peer_name;

use crate::measure::{Job, Measurement, best_of};

/// Vertices along each edge of the GLB's grid, which then has about 15 MB.
const GLB_SIDE: usize = 518;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [] => report(),
        [job, path] => measure::run_here(job, path.as_ref()),
        _ => Err("usage: whole-jobs".into()),
    }
}

fn report() -> Result<(), Box<dyn Error>> {
    let scratch = Scratch::new()?;
    let ten_times = |side: usize| (side as f64 * 10f64.sqrt()) as usize;
    scratch.write("scan.mtl", &obj::scan_mtl())?;
    let scan = scratch.write("scan.obj", &obj::scan(obj::SCAN_SIDE))?;

    println!("File to model on one thread. Memory is the peak resident size, mapped file pages included.\n");
    println!("| file | MB | Rigwork, ms | peer, ms | speed | Rigwork, MB | peer, MB | memory |");
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    compare(&scan)?;
    compare(&scratch.write("scan-10x.obj", &obj::scan(ten_times(obj::SCAN_SIDE)))?)?;
    compare(&scratch.write("terrain.glb", &gltf::terrain_glb(GLB_SIDE))?)?;
    compare(&scratch.write("terrain-10x.glb", &gltf::terrain_glb(ten_times(GLB_SIDE)))?)?;

    println!("\n| job | one thread, ms | two threads, ms | speed-up |\n| --- | --- | --- | --- |");
    scale("scan.obj to a model", &scan)?;
    scale(&format!("{} PNG images decoded", textured::IMAGES), &textured::write(&scratch)?)
}

fn compare(path: &Path) -> Result<(), Box<dyn Error>> {
    let [ours, peer] = best_of(3, path, [Job::Rigwork { threads: 1 }, Job::Peer])?;
    let name = path.file_name().unwrap_or_default().display();
    let size = path.metadata()?.len() as f64 / 1e6;
    let memory = match ours.megabytes.zip(peer.megabytes) {
        Some((ours, peer)) => format!("{ours:.1} | {peer:.1} | {:.2}x", ours / peer),
        None => "not known on this system | |".to_owned(),
    };
    let [ours, peer] = [ours, peer].map(|side| side.milliseconds);
    println!("| {name} | {size:.0} | {ours:.1} | {} {peer:.1} | {:.1}x | {memory} |", peer_name(path), peer / ours);
    Ok(())
}

fn scale(name: &str, path: &Path) -> Result<(), Box<dyn Error>> {
    let jobs = [1, 2].map(|threads| Job::Rigwork { threads });
    let [one, two] = best_of(15, path, jobs)?.map(|Measurement { milliseconds, .. }| milliseconds);
    println!("| {name} | {one:.1} | {two:.1} | {:.2}x |", one / two);
    Ok(())
}

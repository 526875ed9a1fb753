//! A model that is nearly all images.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

use rigwork_benches::inputs::{Random, Scratch};

pub const IMAGES: usize = 16;
const SIDE: u32 = 1024;

/// Gives the model's path.
pub fn write(scratch: &Scratch) -> Result<PathBuf, Box<dyn Error>> {
    let mut obj = String::from("mtllib textured.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n");
    let mut mtl = String::new();
    for index in 0..IMAGES {
        scratch.write(&format!("{index}.png"), &noisy_gradient(index as u64)?)?;
        writeln!(mtl, "newmtl paint{index}\nmap_Kd {index}.png")?;
        writeln!(obj, "usemtl paint{index}\nf 1 2 3")?;
    }
    scratch.write("textured.mtl", mtl.as_bytes())?;
    Ok(scratch.write("textured.obj", obj.as_bytes())?)
}

/// Compresses about as well as a photograph.
fn noisy_gradient(seed: u64) -> Result<Vec<u8>, png::EncodingError> {
    let mut random = Random::new(seed);
    let pixel =
        |index: u32| [index % SIDE, index / SIDE, index % 777].map(|ramp| (ramp / 5) as u8 + random.below(6) as u8);
    let samples: Vec<u8> = (0..SIDE * SIDE).flat_map(pixel).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, SIDE, SIDE);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&samples)?;
    Ok(bytes)
}
